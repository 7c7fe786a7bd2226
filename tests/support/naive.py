"""The definitions, transcribed with no thought for speed."""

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


def leave_one_out_error(A, labels, lam, fit_intercept):
    total = 0.0
    for row in range(len(A)):
        rest = np.arange(len(A)) != row
        alpha, intercept = weights(A[rest], labels[rest], lam, fit_intercept)
        total += (A[row] @ alpha + intercept - labels[row]) ** 2
    return total
