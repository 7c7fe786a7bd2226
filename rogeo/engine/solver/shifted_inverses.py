"""The inverse ``(G + lam^2 I)^-1`` of a Gram matrix G, for many lambdas at once.

Leave-one-out errors need it for each lambda, and one orthogonal Q with ``G = Q T Q'`` serves them
all. A tridiagonal T costs little over half of a diagonal one. Then ``T + lam^2 I = L D L'``, with L
bidiagonal.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from rogeo.runtime.compiling import kernel, use_widest_vectors
from rogeo.runtime.threads import spans

# A shift below this share of the trace may leave a singular T with no factors.
ROUNDING = 2.0**-46
_ROWS_IN_CACHE = 64
_LAPACK_BLOCK = 32  # LAPACK needs room for this many columns to use its faster, blocked code.


@dataclass(frozen=True)
class ShiftedInverses:
    basis: np.ndarray  # Q
    pivots: np.ndarray  # (n_lams, n): D
    multipliers: np.ndarray | None  # (n_lams, n - 1): L below its diagonal; None for a diagonal T

    @classmethod
    def diagonal(cls, gram: np.ndarray, lams: np.ndarray) -> "ShiftedInverses":
        """Factorise by eigendecomposition: slower to make, but quicker to apply to many vectors."""
        values, vectors = linalg.eigh(gram, driver="evd", check_finite=False)
        return cls(vectors, np.maximum(values, 0) + lams[:, None] ** 2, None)

    @classmethod
    def tridiagonal(cls, gram: np.ndarray, lams: np.ndarray) -> "ShiftedInverses":
        """Factorise by reduction to tridiagonal form."""
        if len(gram) < 3:  # SciPy's wrappers refuse so small a matrix.
            return cls.diagonal(gram, lams)
        room = _LAPACK_BLOCK * len(gram)
        reflectors, middle, beside, scales, _ = lapack.dsytrd(gram.T, lower=True, lwork=room)
        # A symmetric matrix's tridiagonal form is its Hessenberg form, and is stored alike.
        basis, _ = lapack.dorghr(reflectors, scales, lwork=room, overwrite_a=True)
        shifts = np.maximum(lams**2, ROUNDING * middle.sum())
        factors = (lapack.dpttrf(middle + shift, beside) for shift in shifts)
        pivots, multipliers, _ = zip(*factors, strict=True)
        return cls(basis, np.array(pivots), np.array(multipliers))

    def solve(self, right_side: np.ndarray) -> np.ndarray:
        """``Q' (G + lam^2 I)^-1 right_side``, with shape (n, n_lams, n_outputs)."""
        turned = self.basis.T @ right_side
        if self.multipliers is None:
            return turned[:, None, :] / self.pivots.T[:, :, None]
        factors = zip(self.pivots, self.multipliers, strict=True)
        return np.stack([lapack.dpttrs(*factor, turned)[0] for factor in factors], axis=1)

    def quadratic_forms(self, turned: np.ndarray) -> np.ndarray:
        """``a' (G + lam^2 I)^-1 a`` with shape (vectors, n_lams), from the columns ``Q' a``."""
        if self.multipliers is None:
            return np.square(turned).T @ (1 / self.pivots.T).astype(turned.dtype)
        forms, inverses = np.empty((turned.shape[1], len(self.pivots))), 1 / self.pivots
        turned = np.ascontiguousarray(turned, dtype=np.float64)
        for part in spans(len(forms), _ROWS_IN_CACHE):
            room = np.zeros((2, len(self.pivots), part.stop - part.start))
            _substitute(turned, part.start, self.multipliers, inverses, room)
            forms[part] = room[1].T
        return forms


@kernel(fastmath={"contract"})
def _substitute(
    turned: np.ndarray, start: int, multipliers: np.ndarray, inverses: np.ndarray, room: np.ndarray
) -> None:
    """Solve ``L z = t`` for the columns t from ``start`` on; ``room[1]`` sums ``z' D^-1 z``."""
    use_widest_vectors()
    offset, n = np.uint64(start), len(turned)
    # Each pass takes two steps, as loading and storing is the bottleneck.
    for pair in range((n + 1) // 2):
        k = 2 * pair
        after = k + 1 if k + 1 < n else k
        for lam in range(len(inverses)):
            multiplier, inverse = multipliers[lam, k - 1] if k else 0.0, inverses[lam, k]
            next_multiplier, next_inverse = multipliers[lam, after - 1], inverses[lam, after]
            next_inverse *= after > k
            for c in range(room.shape[2]):
                z = turned[k, offset + np.uint64(c)] - multiplier * room[0, lam, c]
                next_z = turned[after, offset + np.uint64(c)] - next_multiplier * z
                room[0, lam, c] = next_z
                room[1, lam, c] += z * z * inverse + next_z * next_z * next_inverse
