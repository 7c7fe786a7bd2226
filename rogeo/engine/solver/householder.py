"""Householder's reduction of a symmetric matrix to tridiagonal form, as LAPACK's `dsytrd` does it.

This is the largest part of choosing lambda. While the matrix is near the cache's size, one pass
that both applies a step's reflection and prepares the next takes a third less time than LAPACK.
"""

import numpy as np
from scipy.linalg import lapack

from rogeo.runtime.alignment import aligned
from rogeo.runtime.compiling import helper, kernel, use_widest_vectors

LAPACK_BLOCK = 32
_MOST_ROWS_FOR_ONE_PASS = 1200
_NEGLIGIBLE = 1e-280  # a sum of squares that is near underflow, and nothing beside a Gram matrix


def reduce(matrix: np.ndarray) -> tuple[np.ndarray, ...]:
    """As LAPACK gives them: the reflectors, the diagonal, the entries beside it, and the scales."""
    n = len(matrix)
    if n > _MOST_ROWS_FOR_ONE_PASS:
        return lapack.dsytrd(matrix.T, lower=True, lwork=LAPACK_BLOCK * n)[:4]
    padded = (n // 8 + 1) * 8  # so that every row starts on a cache line
    room = aligned((padded + 5) * padded, np.float64).reshape(-1, padded)
    room.fill(0)
    work, (u, p, v, w, scales) = room[:padded], room[padded:]
    work[:n, :n] = matrix
    _reduce(work, n, u, p, v, w, scales)
    return work[:n, :n].T, work.diagonal()[:n], work.diagonal(1)[: n - 1], scales[: n - 1]


@helper(fastmath={"contract", "reassoc"})
def _update_and_multiply(
    A: np.ndarray, step: int, u: np.ndarray, p: np.ndarray, v: np.ndarray, w: np.ndarray
) -> None:
    """``A -= v w' + w v'`` and then ``p += A u``, on the upper triangle after row ``step``."""
    use_widest_vectors()
    first, n_bands = (step + 1) // 4, len(A) // 4
    for turn in range(n_bands - first):
        # Up and down by turns, as the rows that were read last are still in the cache.
        band = n_bands - 1 - turn if step % 2 else first + turn
        i0, start = np.uint64(4 * band), np.uint64(band // 2 * 8)
        i1, i2, i3 = i0 + np.uint64(1), i0 + np.uint64(2), i0 + np.uint64(3)
        u0, u1, u2, u3 = u[i0], u[i1], u[i2], u[i3]
        v0, v1, v2, v3 = v[i0], v[i1], v[i2], v[i3]
        w0, w1, w2, w3 = w[i0], w[i1], w[i2], w[i3]
        s0, s1, s2, s3 = 0.0, 0.0, 0.0, 0.0
        for j in range(start, np.uint64(len(A))):
            uj, vj, wj = u[j], v[j], w[j]
            a0, a1 = A[i0, j] - v0 * wj - w0 * vj, A[i1, j] - v1 * wj - w1 * vj
            a2, a3 = A[i2, j] - v2 * wj - w2 * vj, A[i3, j] - v3 * wj - w3 * vj
            A[i0, j], A[i1, j], A[i2, j], A[i3, j] = a0, a1, a2, a3
            s0, s1, s2, s3 = s0 + a0 * uj, s1 + a1 * uj, s2 + a2 * uj, s3 + a3 * uj
            p[j] += a0 * u0 + a1 * u1 + a2 * u2 + a3 * u3
        p[i0], p[i1], p[i2], p[i3] = p[i0] + s0, p[i1] + s1, p[i2] + s2, p[i3] + s3
        # The 8 by 8 blocks on the diagonal are stored whole, so they were counted twice.
        for j in range(start, start + np.uint64(8)):
            p[j] -= A[i0, j] * u0 + A[i1, j] * u1 + A[i2, j] * u2 + A[i3, j] * u3


@kernel()
def _reduce(
    A: np.ndarray,
    n: int,
    u: np.ndarray,
    p: np.ndarray,
    v: np.ndarray,
    w: np.ndarray,
    scales: np.ndarray,
) -> None:
    """Step k reflects by ``I - scale u u'``, and leaves the update ``v w' + w v'`` to the next."""
    for k in range(n):
        rest = 0.0
        for j in range(k, n):
            A[k, j] -= v[k] * w[j] + w[k] * v[j]
            rest += A[k, j] * A[k, j] if j > k + 1 else 0.0
        lead, shrink = A[k, k + 1], 0.0
        if rest > _NEGLIGIBLE:
            beside = np.sqrt(lead * lead + rest) * (-1.0 if lead > 0 else 1.0)
            A[k, k + 1], scales[k], shrink = beside, (beside - lead) / beside, 1 / (lead - beside)
        u[k], u[k + 1], v[k], w[k], p[k + 1] = 0.0, 1.0, 0.0, 0.0, 0.0
        for j in range(k + 2, n):
            A[k, j] *= shrink
            u[j], p[j] = A[k, j], 0.0
        _update_and_multiply(A, k, u, p, v, w)
        overlap = 0.0
        for j in range(k + 1, n):
            overlap += p[j] * u[j]
        for j in range(k + 1, n):
            v[j], w[j] = u[j], scales[k] * (p[j] - scales[k] * overlap / 2 * u[j])
