"""A model's estimated performance on new rows."""

from dataclasses import dataclass, field

from rogeo.errors import counted, listing
from rogeo.tables.structure import Protocol


@dataclass(frozen=True)
class Estimate:
    accuracy: float
    balanced_accuracy: float
    majority: float
    standard_error: float  # it leaves out the variation between training sets
    n_tested: int
    n_folds: int
    protocol: str = Protocol.STRATIFIED
    n_folds_lacking_a_class: int = 0  # in their training rows
    # A model file before version 3 has none of these.
    auc: float | None = None
    log_loss: float | None = None
    recalls: dict[str, float] = field(default_factory=dict)
    never_predicted: list[str] = field(default_factory=list)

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
        if self.auc is not None:
            log_loss = "" if self.log_loss is None else f" Log loss: {self.log_loss:.3f}."
            lines.append(f"AUC: {self.auc:.1%}.{log_loss}")
        if self.recalls:
            recalls = [f"{label} {recall:.1%}" for label, recall in self.recalls.items()]
            lines.append(f"Recall by class: {listing(recalls, len(recalls))}.")
        if self.n_folds_lacking_a_class:
            lacking = counted(self.n_folds_lacking_a_class, "fold")
            lines.append(
                f"In {lacking}, a class had no training rows, so it counts as missed there."
            )
        return "\n".join(lines)
