"""Fit one model to one split of a raw table, on one thread."""

import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from threadpoolctl import threadpool_limits

import rogeo

OURS, CATBOOST, LIGHTGBM = "Ensemble", "CatBoost", "LightGBM"
MOST_BAGGED_ROWS, N_BAGS, RATE, MOST_TREES, PATIENCE = 10_000, 8, 0.05, 2000, 50
MOST_COMBINED_COLUMNS, MOST_FINELY_CUT_CLASSES = 50, 30


def _text_columns(frame: pd.DataFrame) -> list[str]:
    return list(frame.select_dtypes(exclude=["number", "bool"]))


def _ensemble(split, classifier=None):
    model = rogeo.TableClassifier(classifier)
    return model.fit(split.train, split.train_classes, groups=split.subjects).predict_proba


def _catboost(split):
    """Eight models, each stopped early on its fold, or for a large table one at its defaults."""
    from catboost import CatBoostClassifier

    text, y = _text_columns(split.train), split.train_classes
    gaps = dict.fromkeys(text, "(missing)")  # it takes no gap in a category
    X, quiet = split.train.fillna(gaps), {"verbose": False, "allow_writing_files": False}
    # Its search among combinations of so many columns would take a quarter of an hour a split.
    quicker = {"one_hot_max_size": 10} if len(text) > MOST_COMBINED_COLUMNS else {}
    if y.max() >= MOST_FINELY_CUT_CLASSES:  # and with so many classes, about an hour
        quicker = {"one_hot_max_size": 10, "border_count": 32}
    new = partial(CatBoostClassifier, cat_features=text, thread_count=1, **quiet, **quicker)
    if len(X) > MOST_BAGGED_ROWS:
        models = [new().fit(X, y)]
    else:
        folds = StratifiedKFold if split.subjects is None else StratifiedGroupKFold
        models = [
            new(learning_rate=RATE, iterations=MOST_TREES, early_stopping_rounds=PATIENCE).fit(
                X.iloc[train], y[train], eval_set=(X.iloc[held_out], y[held_out])
            )
            for train, held_out in folds(N_BAGS, shuffle=True, random_state=0).split(
                X, y, split.subjects
            )
        ]

    def predict(test: pd.DataFrame) -> np.ndarray:
        # CatBoost predicts on every core unless it is told again.
        return np.mean([m.predict_proba(test.fillna(gaps), thread_count=1) for m in models], axis=0)

    predict.n_at_limit = sum(m.tree_count_ > MOST_TREES - PATIENCE for m in models)
    return predict


def _lightgbm(split):
    from lightgbm import LGBMClassifier

    types = {
        name: pd.CategoricalDtype(split.train[name].dropna().unique())
        for name in _text_columns(split.train)
    }
    names = [f"x{number}" for number in range(split.train.shape[1])]  # it refuses some characters

    def prepared(frame: pd.DataFrame) -> pd.DataFrame:
        known = {
            name: frame[name].where(frame[name].isin(t.categories)) for name, t in types.items()
        }
        return frame.assign(**known).astype(types).set_axis(names, axis=1)

    model = LGBMClassifier(n_jobs=1, verbose=-1).fit(prepared(split.train), split.train_classes)
    return lambda test: model.predict_proba(prepared(test))


FITS = {OURS: _ensemble, CATBOOST: _catboost, LIGHTGBM: _lightgbm}


def judge(contender: str, split, **settings) -> dict:
    """The contender's scores, seconds to fit and microseconds to predict a row."""
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        started = time.perf_counter()
        predict = FITS[contender](split, **settings)
        fitted = time.perf_counter()
        probabilities = predict(split.test)
        predicted = time.perf_counter()
    truth, classes = split.test_classes, range(probabilities.shape[1])
    ranked = probabilities[:, 1] if len(classes) == 2 else probabilities
    return {
        "accuracy": 100 * np.mean(probabilities.argmax(axis=1) == truth),
        "auc": 100 * roc_auc_score(truth, ranked, multi_class="ovr"),
        "log_loss": log_loss(truth, probabilities, labels=classes),
        "at_limit": getattr(predict, "n_at_limit", 0),
        "fit": fitted - started,
        "predict": 1e6 * (predicted - fitted) / len(truth),
        "probabilities": probabilities,
    }
