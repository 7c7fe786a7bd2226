"""The definitions, transcribed with no thought for speed."""

from functools import cache
from itertools import product
from math import comb

import numpy as np


def pairs(X, y):
    X, found = np.asarray(X, dtype=float), []
    for i in range(len(X)):
        for j in np.flatnonzero(y[i] > y):
            products = ((X - X[i]) * (X - X[j])).sum(axis=1)
            if not (products < -1e-9 * ((X[i] - X[j]) ** 2).sum()).any():
                found.append([i, int(j)])
    return found


def nodes(X, y):
    return [[i, j] for i, j in pairs(X, y) if (X[i] != X[j]).any()]


def outputs(train, node_pairs, X):
    columns = []
    for i, j in node_pairs:
        normal = train[i] - train[j]
        product = ((X - (train[i] + train[j]) / 2) * normal).sum(axis=1)
        columns.append(np.where(np.abs(product) <= 1e-9 * normal @ normal, 0, np.sign(product)))
    return np.column_stack(columns)


def weights(A, labels, lam, fit_intercept, votes=1.0):
    """Weights and intercept, by least squares on the stacked system."""
    n_rows, n_nodes = A.shape
    top = np.column_stack([A, np.full(n_rows, float(fit_intercept))])
    bottom = lam * np.eye(n_nodes, n_nodes + 1)
    goal = np.concatenate([labels, lam * votes * np.ones(n_nodes) / n_nodes])
    solution = np.linalg.lstsq(np.vstack([top, bottom]), goal)[0]
    return solution[:-1], solution[-1]


def leave_one_out_error(A, labels, lam, fit_intercept, votes=1.0):
    total = 0.0
    for row in range(len(A)):
        rest = np.arange(len(A)) != row
        alpha, intercept = weights(A[rest], labels[rest], lam, fit_intercept, votes)
        total += (A[row] @ alpha + intercept - labels[row]) ** 2
    return total


def similarities(kernel, X, Z):
    """The geometric ensemble's, with shape (rows of X, rows of Z)."""
    total = 0
    for warped, power, amplitude in zip(
        kernel.warped_knots, kernel.powers, kernel.amplitudes, strict=True
    ):
        x, z = (np.array(list(map(np.interp, rows.T, kernel.knots, warped))).T for rows in (X, Z))
        total = total + amplitude * np.exp(-(np.abs(x[:, None] - z) ** power).sum(axis=2))
    return total


def shapley_values(worth, n_players):
    """``worth`` takes a tuple of booleans that says who takes part."""
    values, worth = np.zeros(n_players), cache(worth)
    for present in product((False, True), repeat=n_players):
        for player in np.flatnonzero(np.logical_not(present)):
            joined = (*present[:player], True, *present[player + 1 :])
            share = 1 / (n_players * comb(n_players - 1, sum(present)))
            values[player] += share * (worth(joined) - worth(present))
    return values
