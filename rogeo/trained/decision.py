"""How a model of two classes turns a probability into a prediction."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, in_words, listing
from rogeo.tables.labels import Labels


@dataclass(frozen=True)
class Decision:
    """A model's rule. With no threshold, the prediction is the most probable class."""

    positive: str | None = None  # Of two classes, this is the label of the one that matters.
    threshold: float | None = None  # The positive class is predicted from this probability up.
    # The threshold follows from one of these, if the user did not give it.
    miss_cost: float | None = None
    recall: float | None = None

    def __post_init__(self) -> None:
        self._check("threshold", lambda p: 0 <= p <= 1, "a probability from 0 to 1")
        self._check("miss_cost", lambda cost: 0 < cost < np.inf, "a number of false alarms above 0")
        self._check("recall", lambda r: 0 < r <= 1, "a share above 0 and up to 1, such as 0.8")

    def _check(self, name: str, holds: Callable[[Any], bool], expected: str) -> None:
        """Refuse a wrong number, and store a right one as a float, which JSON can hold."""
        value = getattr(self, name)
        if value is None:
            return
        if isinstance(value, bool) or not isinstance(value, Real) or not holds(value):
            raise RogeoError(f"{_flag(name)} is {expected}, not {value!r}")
        object.__setattr__(self, name, float(value))

    def positive_class(self, labels: Labels) -> int | None:
        return None if self.positive is None else labels.spellings.index(self.positive)

    def require_support(self, classifier: Any) -> None:
        """Refuse a scikit-learn classifier that cannot serve this choice."""
        needs_probabilities = self.threshold is not None or self.recall is not None
        if needs_probabilities and not hasattr(classifier, "predict_proba"):
            raise RogeoError(
                f"{type(classifier).__name__} gives no probabilities to set a threshold on; fit "
                "with --model geometric"
            )
        params = classifier.get_params()
        weights = (params[name] for name in params if name.endswith("class_weight"))
        if self.miss_cost is not None and any(own is not None for own in weights):
            raise RogeoError(
                "--miss-cost with class weights, such as --balanced, would count the cost twice; "
                "give only one"
            )

    def classes(self, probabilities: np.ndarray, labels: Labels) -> np.ndarray:
        """Apply the threshold to probabilities of shape (rows, classes)."""
        positive = labels.spellings.index(str(self.positive))
        return np.where(probabilities[:, positive] >= self.threshold, positive, 1 - positive)

    def __str__(self) -> str:
        if self.threshold is None:
            rule = "The prediction is the most probable class"
            if self.positive is None:
                return f"{rule}."
            return f"{rule}; {self.positive!r} is positive."
        rule = f"{self.positive!r} is predicted from a probability of {self.threshold:.3g} up"
        if self.miss_cost is not None:
            return f"{rule}, as a miss costs {self.miss_cost:g} times as much as a false alarm."
        return f"{rule}, for a recall of {100 * self.recall:g}%." if self.recall else f"{rule}."


@dataclass(frozen=True, kw_only=True)
class DecisionOptions:
    """What a user asks for, before the classes are known. One number at most may be given."""

    positive: Any = None  # a label, of any type
    threshold: float | None = None
    miss_cost: float | None = None
    recall: float | None = None

    def for_classes(self, labels: Labels, default: int | None) -> Decision:
        """The rule. Of two classes, ``default`` is the positive one unless another is named."""
        numbers = {"threshold": self.threshold, "miss_cost": self.miss_cost, "recall": self.recall}
        given = [_flag(name) for name, value in numbers.items() if value is not None]
        if len(given) > 1:
            raise RogeoError(f"{in_words(given)} each set the threshold; give only one")
        if default is None:
            if not given and self.positive is None:
                return Decision()
            flag = given[0] if given else "--positive"
            raise RogeoError(
                f"{flag} needs two classes, and this model has {len(labels)}; use --proba, or fit "
                "with --balanced"
            )
        code = default if self.positive is None else labels.class_named(self.positive)
        if code < 0:
            known = listing(map(repr, labels.spellings))
            raise RogeoError(f"--positive names {self.positive!r}, but the classes are {known}")
        decision = Decision(labels.spellings[code], **numbers)
        if decision.miss_cost is None:
            return decision
        # At this probability, both kinds of error have the same expected cost.
        return replace(decision, threshold=1 / (1 + decision.miss_cost))


def threshold_for_recall(probabilities: np.ndarray, recall: float) -> float:
    """The highest threshold that this share of the positive rows' ``probabilities`` reach."""
    found = np.arange(1, len(probabilities) + 1) / len(probabilities)
    return float(np.sort(probabilities)[::-1][found.searchsorted(recall)])


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
