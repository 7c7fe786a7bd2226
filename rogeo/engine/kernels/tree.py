"""The inner loops of the search that walks a tree of boxes.

Seen from an anchor row, let u lead to any other row, the witness, and v to a partner. The witness
blocks the pair when ``u . v > |u|^2 + 1e-9 |v|^2``. So it casts a shadow on almost all of the
half-space behind it, and a box that lies in a shadow is dropped whole. A partner that no witness
shadows is then put to the tie rule, against the rows of every box that reaches into its ball.

Boxes are dropped only with a margin of half the tolerance or more, where rounding is a millionth of
it. So the tie rule itself decides every tie.
"""

from typing import NamedTuple

import numpy as np

from rogeo.engine.tie_rules import TIE_TOLERANCE, blocks, squared_length
from rogeo.runtime.compiling import helper, kernel

_UNDERFLOW = 1e-300  # Below this, products have too few digits for any margin to hold.
_NO_ROW = -1


class Tree(NamedTuple):
    """A k-d tree with leaves of equal size. Box 1 is the root, and box m holds 2m and 2m + 1."""

    X: np.ndarray  # (rows, features), in the order of the leaves
    ranks: np.ndarray  # (rows,): a row is paired with those of higher rank
    low: np.ndarray  # (boxes, features)
    high: np.ndarray
    top_ranks: np.ndarray  # (boxes,): the highest rank inside
    n_levels: int  # This counts the levels below the root.
    n_leaves: int
    leaf_size: int


class Room(NamedTuple):
    """Scratch space for one walk through the tree."""

    witnesses: np.ndarray  # (most witnesses, features + 1): u, and then |u|^2
    partner_stack: np.ndarray  # the boxes yet to visit
    blocker_stack: np.ndarray
    visits: np.ndarray  # (1,): how many rows and boxes were met


@helper()
def _is_shadowed(
    low: np.ndarray, high: np.ndarray, m: int, anchor: np.ndarray, witnesses: np.ndarray, count: int
) -> bool:
    """Whether one of ``count`` witnesses blocks every partner in box m, which may be one row."""
    d, box, farthest = len(anchor), np.uint64(m), 0.0
    for f in range(d):
        below, above = anchor[f] - low[box, f], high[box, f] - anchor[f]
        farthest += below * below if below > above else above * above
    margin = 2 * TIE_TOLERANCE * farthest + _UNDERFLOW
    for w in range(count):
        least = 0.0  # This will be the least value of u . v in the box.
        for f in range(d):
            one = witnesses[w, f] * (low[box, f] - anchor[f])
            other = witnesses[w, f] * (high[box, f] - anchor[f])
            least += one if one < other else other
        if least > witnesses[w, d] + margin:
            # The next box is near this one, so the same witness is tried first.
            for f in range(d + 1):
                witnesses[0, f], witnesses[w, f] = witnesses[w, f], witnesses[0, f]
            return True
    return False


@helper()
def _add_witness(row: np.ndarray, anchor: np.ndarray, witnesses: np.ndarray, count: int) -> int:
    """Add a witness, in place of the last if there is no room, and return the new count."""
    place, length = count if count < len(witnesses) else count - 1, 0.0
    for f in range(len(row)):
        witnesses[place, f] = row[f] - anchor[f]
        length += witnesses[place, f] * witnesses[place, f]
    witnesses[place, len(row)] = length
    return place + 1


@helper()
def _stack_outwards(tree: Tree, i: np.uint64, stack: np.ndarray) -> int:
    """Push boxes that together hold all rows, so that those nearest to row i are popped first."""
    leaf = tree.n_leaves + np.int64(i) // tree.leaf_size
    for level in range(tree.n_levels):
        stack[level] = leaf >> (tree.n_levels - 1 - level) ^ 1
    stack[tree.n_levels] = leaf
    return tree.n_levels + 1


@helper()
def _nearer_child(tree: Tree, m: int, anchor: np.ndarray) -> int:
    """The child of box m that is nearer to the anchor, by city-block distance.

    The distance from x to a range is half of ``|low - x| + |high - x| - width``.
    """
    lead, left = 0.0, np.uint64(2 * m)
    right = left + np.uint64(1)
    for f in range(len(anchor)):
        x = anchor[f]
        lead += abs(tree.low[left, f] - x) + abs(tree.high[left, f] - x)
        lead -= tree.high[left, f] - tree.low[left, f]
        lead -= abs(tree.low[right, f] - x) + abs(tree.high[right, f] - x)
        lead += tree.high[right, f] - tree.low[right, f]
    return 2 * m + (lead > 0)


@helper()
def _find_blocker(tree: Tree, i: np.uint64, j: np.uint64, room: Room) -> int:
    """Find a row inside the ball on rows i and j. One near i blocks the most other partners."""
    X, stack, length = tree.X, room.blocker_stack, squared_length(tree.X, i, j)
    depth = _stack_outwards(tree, i, stack)
    while depth:
        depth -= 1
        # `least` will be the least value of (x - xi) . (x - xj) in the box.
        m, least = stack[depth], 0.0
        room.visits[0] += 1
        for f in range(X.shape[1]):
            v = X[j, f] - X[i, f]
            low, high = tree.low[np.uint64(m), f] - X[i, f], tree.high[np.uint64(m), f] - X[i, f]
            t = low if low > v / 2 else v / 2
            t = high if high < t else t
            least += t * (t - v)
        if least >= _UNDERFLOW - TIE_TOLERANCE / 2 * length:
            continue
        if m < tree.n_leaves:
            nearer = _nearer_child(tree, m, X[i])
            stack[depth], stack[depth + 1] = nearer ^ 1, nearer
            depth += 2
            continue
        first = (m - tree.n_leaves) * tree.leaf_size
        room.visits[0] += tree.leaf_size // 4  # These tests are quick, so four count as one visit.
        for k in range(first, first + tree.leaf_size):
            if blocks(X, np.uint64(k), i, j, length):
                return k
    return _NO_ROW


@kernel()
def find_pairs(
    tree: Tree, anchors: np.ndarray, most_visits: int, room: Room, found: np.ndarray
) -> int:
    """Count the anchors' pairs with rows of higher rank, and write those that fit in ``found``.

    It gives up once ``room.visits`` passes ``most_visits``.
    """
    X, stack, witnesses, n_found = tree.X, room.partner_stack, room.witnesses, 0
    for a in range(len(anchors)):
        i = np.uint64(anchors[a])
        anchor, rank = X[i], tree.ranks[i]
        depth, n_witnesses = _stack_outwards(tree, i, stack), np.int64(0)
        while depth and room.visits[0] <= most_visits:
            depth -= 1
            m = stack[depth]
            room.visits[0] += 1
            if tree.top_ranks[m] <= rank:
                continue
            if _is_shadowed(tree.low, tree.high, m, anchor, witnesses, n_witnesses):
                continue
            if m < tree.n_leaves:
                nearer = _nearer_child(tree, m, anchor)
                stack[depth], stack[depth + 1] = nearer ^ 1, nearer
                depth += 2
                continue
            first = (m - tree.n_leaves) * tree.leaf_size
            room.visits[0] += tree.leaf_size
            for j in range(first, first + tree.leaf_size):
                if tree.ranks[j] <= rank or _is_shadowed(X, X, j, anchor, witnesses, n_witnesses):
                    continue
                witness = _find_blocker(tree, i, np.uint64(j), room)
                if witness == _NO_ROW:
                    if n_found < len(found):
                        found[n_found, 0], found[n_found, 1] = i, j
                    n_found += 1
                    witness = j
                n_witnesses = _add_witness(X[witness], anchor, witnesses, n_witnesses)
    return n_found
