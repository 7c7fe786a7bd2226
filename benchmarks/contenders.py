"""Fit one model to one split of a raw table, on one thread."""

import time
import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

import rogeo


def load_kernels() -> None:
    rogeo.GeometricEnsembleClassifier().load_kernels(20_000, 4)


def _text_columns(frame: pd.DataFrame) -> list[str]:
    return list(frame.select_dtypes(exclude=["number", "bool"]))


def _ensemble(split):
    return rogeo.TableClassifier(), split.train, split.test


def _catboost(split):
    from catboost import CatBoostClassifier

    text = _text_columns(split.train)
    model = CatBoostClassifier(
        cat_features=text, thread_count=1, verbose=False, allow_writing_files=False
    )
    gaps = dict.fromkeys(text, "(missing)")  # it takes no gap in a category
    return model, split.train.fillna(gaps), split.test.fillna(gaps)


def _lightgbm(split):
    from lightgbm import LGBMClassifier

    types = {
        name: pd.CategoricalDtype(split.train[name].dropna().unique())
        for name in _text_columns(split.train)
    }
    names = [f"x{number}" for number in range(split.train.shape[1])]  # it refuses some characters
    frames = (part.astype(types).set_axis(names, axis=1) for part in (split.train, split.test))
    return LGBMClassifier(n_jobs=1, verbose=-1), *frames


CONTENDERS = {"ensemble": _ensemble, "catboost": _catboost, "lightgbm": _lightgbm}


def judge(contender: str, split) -> dict:
    with warnings.catch_warnings(action="ignore"):
        model, train, test = CONTENDERS[contender](split)
        # CatBoost predicts on every core unless it is told again.
        options = {"thread_count": 1} if contender == "catboost" else {}
        with threadpool_limits(1):
            started = time.perf_counter()
            model.fit(train, split.train_classes)
            fit_seconds, predict_seconds = time.perf_counter() - started, []
            for _ in range(3):
                started = time.perf_counter()
                probabilities = model.predict_proba(test, **options)
                predict_seconds.append(time.perf_counter() - started)
    truth = split.test_classes
    return {
        "table": split.table,
        "accuracy": 100 * np.mean(probabilities.argmax(axis=1) == truth),
        "log_loss": log_loss(truth, probabilities, labels=range(probabilities.shape[1])),
        "fit": fit_seconds,
        "predict": 1e6 * np.median(predict_seconds) / len(truth),
        "probabilities": probabilities,
    }
