"""What a model keeps of its predictions in testing, to compare new ones with."""

from dataclasses import dataclass

import numpy as np

from rogeo.trained.drift.profile import design_effect

# The spread of the probabilities is measured by the share of the rows above each of these.
CUTS = (0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97)


@dataclass(frozen=True)
class PredictionProfile:
    """Shares of rows: of each predicted class, and then, with probabilities, above each cut."""

    held_out: list[float]  # These are of the estimate's predictions.
    # These are of the final model's predictions for its own training rows, which are too sharp to
    # stand for new ones. They show how far that model may differ from those of the folds.
    trained: list[float] | None
    n_tested: int
    design_effects: list[float]  # how many grouped rows say as much as one independent row

    @classmethod
    def of(
        cls, tested: np.ndarray, groups: np.ndarray | None, trained: np.ndarray
    ) -> "PredictionProfile":
        """The profile of the `events` in testing, and of their shares in the training rows."""
        effects = [design_effect(line, groups) for line in tested]
        shares = tested.mean(axis=1).tolist(), trained[: len(tested)].tolist()
        return cls(*shares, tested.shape[1], effects)

    def with_classes_in(self, order: np.ndarray) -> "PredictionProfile":
        def reordered(shares: list[float]) -> list[float]:
            return [shares[code] for code in order] + shares[len(order) :]

        trained = None if self.trained is None else reordered(self.trained)
        effects = reordered(self.design_effects)
        return PredictionProfile(reordered(self.held_out), trained, self.n_tested, effects)


def events(
    classes: np.ndarray, probabilities: np.ndarray | None, n_classes: int, positive: int | None
) -> np.ndarray:
    """A mask with a line for each share of a `PredictionProfile`, and a column for each row.

    The probability is that of the positive class or, of more than two, that of the likeliest.
    """
    is_predicted = classes == np.arange(n_classes)[:, None]
    if probabilities is None:
        return is_predicted
    own = probabilities.max(axis=1) if positive is None else probabilities[:, positive]
    return np.vstack([is_predicted, own > np.array(CUTS)[:, None]])
