"""Classifiers that misbehave, for configs to name by import path."""

import ctypes
import os
import subprocess
import sys
import time
import warnings

import numpy as np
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


class GivesOutputs(DummyClassifier):
    def __init__(self, probabilities=(0.5, 0.5), score=0.0):
        super().__init__()
        self.probabilities, self.score = probabilities, score

    def predict_proba(self, X):
        return np.tile(self.probabilities, (len(X), 1))

    def decision_function(self, X):
        return np.full(len(X), self.score)


class PrintsAndRaises(DummyClassifier):
    def fit(self, X, y):
        print("about to fail", flush=True)
        raise RuntimeError("as promised")


class StartsAChild(DummyClassifier):
    """Notes its own and a child's process id, and then crashes or holds the GIL."""

    def fit(self, X, y):
        child = subprocess.Popen(["sleep", "600"])
        with open("pids", "a") as file:
            print(os.getpid(), child.pid, file=file)
        if self.strategy == "uniform":
            os._exit(3)
        ctypes.PyDLL(None).sleep(600)


class NamesAnUndecodableFile(DummyClassifier):
    """Python reads a byte of a file's name that is not UTF-8 as a lone surrogate."""

    def fit(self, X, y):
        message = "cannot find caf\udce9.txt"
        if self.strategy == "uniform":
            raise RuntimeError(message)
        warnings.warn(message, stacklevel=1)
        return super().fit(X, y)
