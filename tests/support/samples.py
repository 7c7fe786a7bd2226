"""Seeded data for the tests."""

import numpy as np
import pandas as pd

AWKWARD = (
    "smooth",
    "lattice",
    "copies",
    "offset",
    "outlier",
    "far clusters",
    "mixed units",
    "tiny",
)


def awkward(kind, seed, n_classes=2):
    """Rows of the kinds on which fast distances go wrong."""
    rng = np.random.default_rng(seed)
    n, d = rng.integers(5, 110), rng.integers(1, 10)
    X = rng.random((n, d))
    if kind == "lattice":
        X = np.floor(4 * X) / 3
    elif kind == "copies":
        X = X[rng.integers(0, n // 3 + 1, n)]
    elif kind == "offset":
        X = np.floor(5 * X) + 1e8
    elif kind == "outlier":
        X[n // 2] += 1e9
    elif kind == "far clusters":
        X = np.floor(4 * X) + 1e7 * rng.integers(0, 2, (n, 1))
    elif kind == "mixed units":
        X *= 10.0 ** rng.integers(-6, 7, d)
    elif kind == "tiny":
        X *= 1e-60
    return X, rng.permutation(np.arange(n) % n_classes)


def noisy(n_rows, n_features=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, n_features))
    return X, np.where(X[:, 0] - X[:, -1] + 0.25 * rng.normal(size=n_rows) > 0, 1, -1)


def patients(n_rows=60, seed=0):
    rng = np.random.default_rng(seed)
    dose, site = rng.uniform(0, 9, n_rows).round(2), rng.choice(["Köln", "Nîmes", "York"], n_rows)
    risk = dose + 2 * (site == "York") + rng.normal(size=n_rows)
    return pd.DataFrame(
        {
            "age": rng.integers(20, 50, n_rows),
            "dose": dose,
            "site": site,
            "outcome": np.where(risk > 5, "sick", "well"),
        }
    )
