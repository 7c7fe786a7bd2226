"""The hidden layer of the ensembles in model files of versions 1 and 2."""

import numpy as np

from rogeo.engine.kernels.distances import distances_to
from rogeo.runtime.compiling import helper, kernel


@helper(fastmath={"contract"})
def _block_distances_to(point: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    """``out[k] = sum_f |point_f - row k_f|``"""
    d = len(point)
    for k in range(len(out)):
        out[k] = 0.0
    for half in range(d // 2):
        f = 2 * half
        pa, pb = point[f], point[f + 1]
        for k in range(len(out)):
            out[k] += abs(columns[f, k] - pa) + abs(columns[f + 1, k] - pb)
    if d % 2:
        pa = point[d - 1]
        for k in range(len(out)):
            out[k] += abs(columns[d - 1, k] - pa)


@kernel(fastmath={"contract"})
def soft_sides(
    ends: np.ndarray,
    pairs: np.ndarray,
    X: np.ndarray,
    scales: np.ndarray,
    room: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill ``out[row, node]`` with the row's similarity to the first end less that to the second.

    ``ends`` has shape (spaces, features, ends), X (spaces, rows, features) and ``room`` (2, ends).
    Each row of ``scales`` adds one term to the similarity: its space, whether its distance is the
    city-block one, a rate and a height. ``(1 + t / 16) ** -16`` stands in for ``exp(-t)``: it is as
    valid a kernel, and several times faster.
    """
    distances, similarity, n_ends = room[0], room[1], ends.shape[2]
    for row in range(X.shape[1]):
        for e in range(n_ends):
            similarity[e] = 0.0
        for s in range(len(scales)):
            space, is_city_block = int(scales[s, 0]), scales[s, 1]
            if s == 0 or space != scales[s - 1, 0] or is_city_block != scales[s - 1, 1]:
                if is_city_block:
                    _block_distances_to(X[space, row], ends[space], distances)
                else:
                    distances_to(X[space, row], ends[space], np.uint64(0), n_ends, distances)
            rate, height = scales[s, 2] / 16, scales[s, 3]
            for e in range(n_ends):
                power = 1 / (1 + rate * distances[e])
                power *= power
                power *= power
                power *= power
                similarity[e] += height * (power * power)
        for p in range(len(pairs)):
            out[row, p] = similarity[np.uint32(pairs[p, 0])] - similarity[np.uint32(pairs[p, 1])]
