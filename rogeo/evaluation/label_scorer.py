"""Let a search's scorer, such as ``make_scorer(recall_score, pos_label="sick")``, name a label.

The classifier sees the classes 0, 1, ..., and a scorer has no public way to change its keywords. So
the scorer is shown the user's labels in place of those classes.
"""

import re
from ast import literal_eval
from typing import Any, Self

import numpy as np

from rogeo.tables.labels import Labels


class LabelScorer:
    """Calls ``scorer`` with ``labels[y]`` for y, and a classifier that predicts such labels."""

    def __init__(self, scorer: Any, labels: np.ndarray) -> None:
        self.scorer, self.labels = scorer, labels

    @classmethod
    def of(cls, scorer: Any, labels: Labels) -> Self | None:
        """None unless the scorer's description names one of the labels as its ``pos_label``."""
        named = re.search(r"^make_scorer\(.*pos_label=(.*?)(, \w+=|\)$)", repr(scorer))
        if not named:
            return None
        code = labels.class_named(named[1])
        if code < 0:
            return None
        if str(labels.values()[code]) == named[1]:
            return cls(scorer, labels.values())
        # A file's "+1" or "TRUE" is text, but the scorer has it as the user typed it in Python.
        return cls(scorer, labels.values_like([_as_typed(named[1])]))

    def __call__(self, classifier: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        return self.scorer(_WithLabels(classifier, self.labels), X, self.labels[y], **weights)

    def get_metadata_routing(self) -> Any:
        return self.scorer.get_metadata_routing()


class _WithLabels:
    """A fitted classifier whose classes are replaced by labels."""

    def __init__(self, classifier: Any, labels: np.ndarray) -> None:
        self._classifier, self._labels = classifier, labels
        self.classes_ = labels[classifier.classes_]

    def predict(self, X: Any) -> np.ndarray:
        return self._labels[self._classifier.predict(X)]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._classifier, name)


def _as_typed(text: str) -> Any:
    try:
        return literal_eval(text)
    except (ValueError, SyntaxError):
        return text
