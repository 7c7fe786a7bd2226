"""A model's estimated performance on new rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tabulate import tabulate

from rogeo.errors import counted, listing
from rogeo.migrations.estimate import current_estimate
from rogeo.tables.structure import Protocol

# These are in the order in which they are shown.
FIGURES = (
    "recall",
    "precision",
    "flagged",
    "cost",
    "accuracy",
    "balanced_accuracy",
    "auc",
    "average_precision",
    "log_loss",
)
LOSSES = "cost", "log_loss"  # Unlike the other figures, these are no shares, and lower is better.
RECALL_OF = "recall of "  # With a class's label after it, this names that class's recall.
_TITLES = {"auc": "AUC", "flagged": "share flagged", "cost": "cost per row"}
_MOST_RECALLS = 6


def figure_title(name: str) -> str:
    """The words for one of the names that `intervals_of` gives."""
    return name if name.startswith(RECALL_OF) else _TITLES.get(name, name.replace("_", " "))


def figure_in_words(name: str, value: float) -> str:
    return f"{value:.3f}" if name in LOSSES else f"{value:.1%}"


def interval_in_words(name: str, figure: list[float]) -> str:
    """A figure's value, with the ends of its interval if it has one."""
    value, *ends = (figure_in_words(name, number) for number in figure)
    return f"{value} ({' to '.join(ends)})" if ends else value


@dataclass(frozen=True, kw_only=True)
class Estimate:
    accuracy: float
    balanced_accuracy: float
    majority: float
    standard_error: float  # It leaves out the variation between training sets.
    n_tested: int
    n_folds: int
    protocol: str = Protocol.STRATIFIED
    # Folds that lack a class in their training rows leave this many test rows with no scores.
    n_unscored: int = 0
    # Each of the rest is None or empty if it was not measured.
    auc: float | None = None
    log_loss: float | None = None
    recalls: dict[str, float] = field(default_factory=dict)
    never_predicted: list[str] = field(default_factory=list)
    # This is the log loss of giving every row the classes' shares in training.
    shares_log_loss: float | None = None
    # This says whether the model's log loss is lower than that by more than chance.
    is_better: bool | None = None
    # A model with no `Shareable` may have its groups of test rows here, small ones too.
    reliability: list[list[float]] | None = None
    # Of two classes, the positive one is the one that was named, or else the rarer.
    positive: str | None = None
    positive_share: float | None = None
    average_precision: float | None = None
    # Where the table has copied rows, all of the above are for new rows, and these for repeats.
    n_repeated: int = 0
    repeated_accuracy: float | None = None
    repeated_log_loss: float | None = None
    # Each figure here has its value and the ends of its 95% interval.
    intervals: dict[str, list[float]] = field(default_factory=dict)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(current_estimate(state))

    @property
    def figures(self) -> dict[str, list[float]]:
        """The `intervals`, and the bare value of any figure that has none."""
        values: dict[str, Any] = {name: getattr(self, name, None) for name in FIGURES}
        values |= {RECALL_OF + label: recall for label, recall in self.recalls.items()}
        return {
            name: self.intervals.get(name) or [value]
            for name, value in values.items()
            if value is not None or name in self.intervals
        }

    @property
    def test_rows(self) -> str:
        """The rows that were tested, in words."""
        which = {
            Protocol.STRATIFIED: f"in {self.n_folds}-fold cross-validation",
            Protocol.GROUPED: f"held out by group in {self.n_folds} folds",
            Protocol.ORDERED: "later than those trained on",
            Protocol.FIXED: "of the test table",
        }[Protocol(self.protocol)]
        return f"{counted(self.n_tested, 'row')} {which}"

    def meaning(self, name: str) -> str:
        """What a figure counts, or what to set it against."""
        meanings = {
            "recall": "of the positive rows are found",
            "precision": "of the flagged rows are positive",
            "flagged": "of all rows are flagged",
            "cost": "counted in false alarms",
            "accuracy": f"the commonest class has {self.majority:.1%}",
            "balanced_accuracy": "the mean of the classes' recalls",
            "auc": "guessing gives 50%",
        }
        if self.positive_share is not None:
            meanings["average_precision"] = f"guessing gives {self.positive_share:.1%}"
        if self.shares_log_loss is not None:
            meanings["log_loss"] = f"the classes' shares give {self.shares_log_loss:.3f}"
        return meanings.get(name, "")

    def lines(self, names: Iterable[str]) -> Iterator[str]:
        """A heading, and an indented line for each of these figures that the estimate has."""
        yield f"Expect, with 95% intervals, from {self.test_rows}:"
        figures = self.figures
        rows = [
            (figure_title(name), interval_in_words(name, figures[name]), self.meaning(name))
            for name in names
            if name in figures
        ]
        for line in tabulate(rows, tablefmt="plain", disable_numparse=True).splitlines():
            yield f"  {line}"

    def recall_by_class(self) -> str:
        recalls = list(self.recalls.items())
        order = ""
        if len(recalls) > _MOST_RECALLS:
            recalls = sorted(recalls, key=lambda pair: pair[1])
            order = ", lowest first"
        shown = (f"{label} {recall:.1%}" for label, recall in recalls)
        return f"Recall by class{order}: {listing(shown, _MOST_RECALLS)}."

    def caveats(self, is_weighted: bool = False, with_counts: bool = True) -> Iterator[str]:
        """Sentences that limit the figures. Class weights worsen the log loss by design."""
        if self.is_better is False and not is_weighted:
            yield "The model is no better than the classes' shares, as far as this test shows."
        if self.n_repeated:
            yield "The table has copied rows, so these figures are for new rows."
        if self.n_repeated and with_counts:
            repeats = counted(self.n_repeated, "repeat")
            yield f"On {repeats} of training rows, the accuracy is {self.repeated_accuracy:.1%}."
        if self.n_unscored:
            rows = counted(self.n_unscored, "row") if with_counts else "some rows"
            yield (
                "Where a class had no training rows, it counts as missed. The AUC and the log "
                f"loss leave out {rows} for that reason."
            )

    def __str__(self) -> str:
        recalls = [self.recall_by_class()] if self.recalls else []
        return "\n".join([*self.lines(FIGURES), *recalls, *self.caveats()])
