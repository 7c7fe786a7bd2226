"""What rogeo is measured against."""

import numpy as np
from scipy import linalg
from scipy.spatial import Delaunay, cKDTree
from scipy.spatial.distance import cdist

import rogeo


def cubic_scan(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Every pair against every row, on a distance matrix and with no allocation in the loop."""
    distances = cdist(X, X, "sqeuclidean")
    positives, negatives = np.flatnonzero(y > 0), np.flatnonzero(y <= 0)
    from_negatives, found = distances[negatives], []
    detours = np.empty_like(from_negatives)
    for i in positives:
        shortest = np.add(from_negatives, distances[i], out=detours).min(axis=1)
        partners = negatives[shortest >= distances[i, negatives] * (1 - 2e-9)]
        found.append(np.column_stack([np.full(len(partners), i), partners]))
    return np.concatenate(found)


def delaunay_pairs(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A triangulation's opposite-class edges whose ball is empty. Right only if no rows tie."""
    starts, second = Delaunay(X).vertex_neighbor_vertices
    first = np.repeat(np.arange(len(X)), np.diff(starts))
    pairs = np.column_stack([first, second])[y[first] > y[second]]
    nearest = cKDTree(X).query(X[pairs].mean(axis=1))[1]
    pairs = pairs[(nearest[:, None] == pairs).any(axis=1)]
    return pairs[np.lexsort(pairs.T[::-1])]


def nglpy_graph(X: np.ndarray):
    import nglpy

    graph = nglpy.EmptyRegionGraph(max_neighbors=len(X), relaxed=False, beta=1.0)
    graph.build(X)
    return graph


def nglpy_pairs(X: np.ndarray, y: np.ndarray) -> set[tuple[int, int]]:
    neighbours = nglpy_graph(X).neighbors()
    return {(i, j) for i, others in neighbours.items() for j in others if y[i] > y[j]}


def distance_matrix_in_blocks(X: np.ndarray) -> None:
    """Through BLAS, into one reused block."""
    norms, doubled, block = (X * X).sum(axis=1), -2 * X.T, np.empty((128, len(X)))
    for start in range(0, len(X), len(block)):
        rows = slice(start, start + len(block))
        part = np.matmul(X[rows], doubled, out=block[: len(X[rows])])
        part += norms
        part += norms[rows, None]


def dense_oge(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The whole hidden layer and a nodes-by-nodes solve. It is given rogeo's search for free."""
    first, second = (X[rows] for rows in rogeo.boundary_pairs(X, y).T)
    normals = first - second
    lengths = (normals**2).sum(axis=1)
    products = (X @ normals.T - (normals * (first + second) / 2).sum(axis=1))[:, lengths > 0]
    A = np.where(np.abs(products) <= 1e-9 * lengths[lengths > 0], 0, np.sign(products))
    gram = A.T @ A
    gram.flat[:: len(gram) + 1] += lam**2
    factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, A.T @ y + lam**2 / len(gram), check_finite=False)
