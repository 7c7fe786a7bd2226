"""Classifiers that misbehave, for configs to name by import path."""

import os
import time

from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression


class FailsOnOddSizes(DummyClassifier):
    def fit(self, X, y):
        if len(X) % 2:
            raise RuntimeError("an odd number of rows")
        return super().fit(X, y)


class Dies(DummyClassifier):
    def fit(self, X, y):
        os._exit(9)


class Slow(LogisticRegression):
    def fit(self, X, y):
        time.sleep(0.1)
        return super().fit(X, y)
