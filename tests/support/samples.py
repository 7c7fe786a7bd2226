"""Seeded data for the tests."""

import numpy as np
import pandas as pd

from rogeo.models.ensemble.warped_kernel import WarpedKernel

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


def mixed_features(n_rows, n_features, rng):
    """In [0, 1]: by turns a number, an indicator, a number that is mostly 0, and a constant."""
    X = rng.random((n_rows, n_features))
    X[:, 1::4] = X[:, 1::4] > 0.7
    X[:, 2::4] *= rng.random(X[:, 2::4].shape) > 0.8
    X[:, 3::4] = 0.5
    return X


def random_kernel(n_features, rng):
    knots = np.sort(rng.random((n_features, 6)))
    knots[:, 0], knots[:, -2:] = 0, 1  # the last knot repeats, as where a feature has few values
    warped = np.cumsum(rng.random((3, n_features, 6)), axis=2) / n_features
    warped[:, :, -1] = warped[:, :, -2]
    return WarpedKernel(knots, warped, np.array([1, 1, 2]), rng.random(3))


def visits(sizes, seed=0):
    """Several rows for each subject, who is easy to recognise and has a risk of their own.

    Only the first column says anything of a new subject.
    """
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    X = rng.normal(size=(len(sizes), 5))[groups] + 0.05 * rng.normal(size=(len(groups), 5))
    X[:, 0] = rng.normal(size=len(groups))
    risks = 1.5 * X[:, 0] + 3 * rng.normal(size=len(sizes))[groups]
    return X, (risks + rng.logistic(size=len(groups)) > 0).astype(int), groups


def claims(n_rows=400, seed=0):
    """A rare class that sorts first, so it is neither the second class nor the commoner."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "amount": rng.lognormal(5, 1, n_rows).round(2),
            "height": rng.normal(170, 10, n_rows).round(1),
            "plan": rng.choice(["basic", "plus", "top"], n_rows),
        }
    )
    risk = 1.5 * (np.log(frame["amount"]) - 5) + (frame["plan"] == "top") - 3
    return frame.assign(y=np.where(risk + rng.logistic(size=n_rows) > 0, "fraud", "ok"))


def accounts(n_rows, seed=0):
    """About 3% default, which the balance decides. The income hardly matters."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "balance": rng.normal(835, 480, n_rows).clip(0).round(2),
            "income": rng.uniform(5000, 70_000, n_rows).round(),
            "student": rng.choice(["no", "yes"], n_rows),
        }
    )
    risk = 0.0055 * frame["balance"] - 10.6 + rng.logistic(size=n_rows)
    return frame.assign(default=np.where(risk > 0, "yes", "no"))
