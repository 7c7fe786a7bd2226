"""The inner loops of the ensemble's similarity."""

import numpy as np

from rogeo.runtime.compiling import helper, kernel, use_widest_vectors

ENDS_PER_TILE = 512  # so that a tile's places stay in the cache while the rows go by
_NEGLIGIBLE = 40.0  # a distance whose exp(-t) is below float64's rounding


@kernel()
def place(knots: np.ndarray, marks: np.ndarray, X: np.ndarray, out: np.ndarray) -> None:
    """Place values on rulers: ``out[t, row, f] = interp(X[row, f], knots[f], marks[t, f])``."""
    last = knots.shape[1] - 1
    for row in range(len(X)):
        for f in range(X.shape[1]):
            value, k, share = X[row, f], 0, 0.0
            if value >= knots[f, last]:
                k, share = last - 1, 1.0
            elif value > knots[f, 0]:
                while value >= knots[f, k + 1]:
                    k += 1
                share = (value - knots[f, k]) / (knots[f, k + 1] - knots[f, k])
            for t in range(len(marks)):
                out[t, row, f] = (1 - share) * marks[t, f, k] + share * marks[t, f, k + 1]


@helper(fastmath={"contract"})
def _decay(t: float) -> float:
    """``exp(-t)`` to within 1e-13, as ``exp(-t / 64) ** 64``. Unlike `exp`, this vectorises."""
    u = (t if t < _NEGLIGIBLE else _NEGLIGIBLE) * (-1 / 64)
    p = 1 / 24 + u * (1 / 120 + u * (1 / 720 + u * (1 / 5040)))
    p = 1 + u * (1 + u * (1 / 2 + u * (1 / 6 + u * p)))
    for _ in range(6):
        p *= p
    return p


@helper()
def _distance(a: float, b: float, power: int) -> float:
    return abs(a - b) if power == 1 else (a - b) * (a - b)


@kernel()
def list_steps(
    X: np.ndarray, common: np.ndarray, power: int, out: tuple[np.ndarray, np.ndarray, np.ndarray]
) -> None:
    """Write each row as a sparse list of differences from the usual row, for `add_term`.

    The usual row has each feature's commonest position. A row's distance to an end is the usual
    row's distance, plus an offset, plus some steps. A step (feature, position, factor) adds
    ``factor |end_f - position|^power``. A feature needs no step where the row has the usual
    position, as most of a category's indicators do.

    ``common`` holds each feature's usual position among the ends, and its only other position, or
    NaN for none. Each row's steps are padded to a multiple of four.
    """
    (offsets, starts, steps), n = out, 0
    for row in range(len(X)):
        offsets[row], starts[row] = 0.0, n
        for f in range(X.shape[1]):
            own, usual, other = X[row, f], common[0, f], common[1, f]
            if own == usual:
                continue
            gap = _distance(other, usual, power)
            if gap > 0:  # one step is right at both places
                at_usual = _distance(own, usual, power)
                factor = (_distance(own, other, power) - gap - at_usual) / gap
                offsets[row] += at_usual
                steps[n, 0], steps[n, 1], steps[n, 2] = f, usual, factor
            else:
                if usual == usual:
                    steps[n, 0], steps[n, 1], steps[n, 2] = f, usual, -1.0
                    n += 1
                steps[n, 0], steps[n, 1], steps[n, 2] = f, own, 1.0
            n += 1
        while n % 4:
            steps[n, 0], steps[n, 1], steps[n, 2] = 0.0, 0.0, 0.0
            n += 1
    starts[len(X)] = n


@kernel(fastmath={"contract"})
def add_term(
    ends: tuple[np.ndarray, np.ndarray],
    rows: tuple[np.ndarray, np.ndarray, np.ndarray],
    power: int,
    height: float,
    distances: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add one term of the similarity: ``out[row, end] += height exp(-distance(row, end))``.

    The distance is ``sum_f |row_f - end_f|^power``. ``ends`` holds their positions (tiles,
    features, tile) and their distances from the usual row (tiles, tile). ``rows`` is what
    `list_steps` filled, and ``distances`` is scratch space for one tile.
    """
    use_widest_vectors()
    (places, from_usual), (offsets, starts, steps), width = ends, rows, len(distances)
    for tile in range(len(places)):
        at, first = places[tile], tile * width
        for row in range(len(out)):
            offset = offsets[row]
            for e in range(width):
                distances[e] = from_usual[tile, e] + offset
            # Four steps a pass, since loading and storing the distances is the bottleneck.
            for s in range(starts[row], starts[row + 1], 4):
                fa, pa, sa = int(steps[s, 0]), steps[s, 1], steps[s, 2]
                fb, pb, sb = int(steps[s + 1, 0]), steps[s + 1, 1], steps[s + 1, 2]
                fc, pc, sc = int(steps[s + 2, 0]), steps[s + 2, 1], steps[s + 2, 2]
                fd, pd, sd = int(steps[s + 3, 0]), steps[s + 3, 1], steps[s + 3, 2]
                if power == 1:
                    for e in range(width):
                        a, b, c, d = at[fa, e] - pa, at[fb, e] - pb, at[fc, e] - pc, at[fd, e] - pd
                        distances[e] += sa * abs(a) + sb * abs(b) + sc * abs(c) + sd * abs(d)
                else:
                    for e in range(width):
                        a, b, c, d = at[fa, e] - pa, at[fb, e] - pb, at[fc, e] - pc, at[fd, e] - pd
                        distances[e] += sa * a * a + sb * b * b + sc * c * c + sd * d * d
            own = out[row, first : first + width]
            for e in range(len(own)):
                own[e] += height * _decay(distances[e])
