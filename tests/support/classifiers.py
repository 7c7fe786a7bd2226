"""Classifiers that misbehave, for configs to name by import path."""

import ctypes
import os
import sys
import time

from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

import rogeo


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


class Exits(DummyClassifier):
    def fit(self, X, y):
        sys.exit()


class Crashes(DummyClassifier):
    def fit(self, X, y):
        ctypes.string_at(0)


class Hangs(DummyClassifier):
    def fit(self, X, y):
        time.sleep(600)


class Chatters(DummyClassifier):
    def fit(self, X, y):
        print("chatter")
        os.write(1, b"chatter from C\n")
        os.write(2, b"chatter on standard error\n")
        return super().fit(X, y)


class AnswersInWords(DummyClassifier):
    def predict(self, X):
        return ["yes"] * len(X)


class NeedsItsSize(rogeo.ROGEClassifier):
    def fit(self, X, y):
        assert self.n_nodes == 128
        return super().fit(X, y)
