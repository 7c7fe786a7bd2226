"""A model's estimated performance on new rows."""

from dataclasses import dataclass, field

from rogeo.errors import counted, listing
from rogeo.tables.structure import Protocol

RATES = "recall", "precision", "flagged"
LOSSES = "cost", "log_loss"  # Unlike the other figures, these are no shares, and lower is better.
RECALL_OF = "recall of "  # With a class's label after it, this names that class's recall.
_MOST_RECALLS = 6


@dataclass(frozen=True)
class Estimate:
    accuracy: float
    balanced_accuracy: float
    majority: float
    standard_error: float  # It leaves out the variation between training sets.
    n_tested: int
    n_folds: int
    protocol: str = Protocol.STRATIFIED
    n_folds_lacking_a_class: int = 0  # These folds lack a class in their training rows.
    # A model file before version 3 has none of these.
    auc: float | None = None
    log_loss: float | None = None
    recalls: dict[str, float] = field(default_factory=dict)
    never_predicted: list[str] = field(default_factory=list)
    # A model file before version 4 has none of the rest.
    # This is the log loss of giving every row the classes' shares in training.
    shares_log_loss: float | None = None
    # This says whether the model's log loss is lower than that by more than chance.
    is_better: bool | None = None
    # Each group has its rows, mean probability and rate seen, for the positive or else the
    # predicted class.
    reliability: list[list[float]] | None = None
    # Of two classes, the positive one is the one that was named, or else the rarer.
    positive: str | None = None
    positive_share: float | None = None
    average_precision: float | None = None
    # The keys are the `RATES`. Each has a share and its 95% interval's ends.
    rates: dict[str, list[float]] | None = None
    # Where the table has copied rows, all of the above are for new rows, and these for repeats.
    n_repeated: int = 0
    repeated_accuracy: float | None = None
    repeated_log_loss: float | None = None
    # Since version 5, this has every figure by name, in the form that `rates` has.
    intervals: dict[str, list[float]] | None = None

    def __str__(self) -> str:
        tested = {
            Protocol.STRATIFIED: f"held out in {self.n_folds}-fold cross-validation",
            Protocol.GROUPED: f"held out by group in {self.n_folds}-fold cross-validation",
            Protocol.ORDERED: "that come after the rows trained on",
            Protocol.FIXED: "of the test table",
        }[Protocol(self.protocol)]
        lines = [
            f"Estimated accuracy: {self.accuracy:.1%} (standard error "
            f"{100 * self.standard_error:.1f} points), on {self.n_tested:,} rows {tested}.",
            f"Balanced accuracy: {self.balanced_accuracy:.1%}. Always naming the commonest class "
            f"would give an accuracy of {self.majority:.1%}.",
        ]
        figures = [] if self.auc is None else [f"AUC: {self.auc:.1%}."]
        if self.log_loss is not None:
            shares = self.shares_log_loss
            beside = "" if shares is None else f", against {shares:.3f} for the classes' shares"
            figures.append(f"Log loss: {self.log_loss:.3f}{beside}.")
        lines += [" ".join(figures)] if figures else []
        if self.average_precision is not None:
            lines.append(
                f"Average precision for {self.positive!r}: {self.average_precision:.1%}, against "
                f"{self.positive_share:.1%} for guessing."
            )
        if self.is_better is False:
            is_lower = (self.log_loss or 0) < (self.shares_log_loss or 0)
            lines.append(
                "The model is no better than the classes' shares, as far as this test shows"
                + ("; so small a lead in log loss may be chance." if is_lower else ".")
            )
        if self.recalls:
            recalls, order = list(self.recalls.items()), ""
            if len(recalls) > _MOST_RECALLS:
                recalls, order = sorted(recalls, key=lambda pair: pair[1]), ", lowest first"
            shown = (f"{label} {recall:.1%}" for label, recall in recalls)
            lines.append(f"Recall by class{order}: {listing(shown, _MOST_RECALLS)}.")
        if self.n_repeated:
            loss = self.repeated_log_loss
            lines += [
                "The table has copied rows, so the figures above are for new rows.",
                f"For rows that repeat a training row, the accuracy is {self.repeated_accuracy:.1%}"
                + ("" if loss is None else f" and the log loss {loss:.3f}")
                + f", on {counted(self.n_repeated, 'row')}.",
            ]
        if self.n_folds_lacking_a_class:
            lacking = counted(self.n_folds_lacking_a_class, "fold")
            lines.append(
                f"In {lacking}, a class had no training rows, so it counts as missed there. The "
                "folds' scores cannot then be pooled, so there is no AUC or log loss."
            )
        return "\n".join(lines)
