"""OGE and ROGE, step by step in the paper's order.

The rows X have the labels y, which are +1 and -1. The model is a network with one hidden layer:

    f(x) = sign( sum_k alpha_k sign(p_k(x)) - alpha_0 )

Each p_k is the signed distance to a hyperplane that lies halfway between a positive row and a
negative one. OGE, the optimized geometric ensemble, has a node for every such pair of neighbours.
ROGE, the random one, keeps a random subset of them.

The rules have three sources, and each says which is its own:

- "The paper" is Li, Meng and Gui (2012), of which we have the abstract, the introduction and the
  openings of the sections.
- "The inventors" are Pujol and Masip (2009), who introduced OGE and released MATLAB code for it.
- "Our choice" settles what neither of them does.
"""

from copy import copy, deepcopy
from typing import Any

import numpy as np

from rogeo.paper import sizing

# Our choice: lengths count as equal within this share of the pair's own length. Ties are common in
# discrete data, and rounding should not decide them.
TIE_TOLERANCE = 1e-9
# Our choice: lam="auto" tries these values. The inventors' notes suggest 10.
LAMBDAS = np.logspace(-1, 3, 17)


def min_max_scale(X: np.ndarray) -> np.ndarray:
    """Step 1: scale each feature linearly to [0, 1]. The caller does this before a fit.

    Our choices: a constant feature becomes 0, and the values stay in float64, as rounding them
    would break ties and so change the boundary pairs.
    """
    span = np.ptp(X, axis=0)
    return (X - X.min(axis=0)) / np.where(span > 0, span, 1)


class Ensemble:
    """Steps 2 to 7. `train` and `scores` call the others, so a subclass can change any one."""

    n_nodes: Any  # None for OGE; for ROGE a count, a fraction of CN, or "auto"
    lam: float | str  # Tikhonov's lambda, or "auto"
    fit_intercept: bool | str  # False, True or "midpoint"
    clip_weights: bool
    disagreement: float  # what "auto" tolerates

    def train(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> None:
        """Find the nodes and their weights, from scaled rows and labels of +1 and -1."""
        self.rows_ = X
        pairs = self.boundary_pairs(X, y)
        self.n_cbps_ = len(pairs)  # This is the paper's CN.
        # Our choice: two identical rows count toward CN, but have no hyperplane and are no node.
        is_distinct = (X[pairs[:, 0]] != X[pairs[:, 1]]).any(axis=1)
        self.disagreement_: float | None = None
        if self.n_nodes == "auto":
            self.pairs_, self.disagreement_ = self.find_size(pairs[is_distinct], y, rng)
        else:
            self.pairs_ = self.choose(pairs[is_distinct], rng)
        outputs = self.activation(self.signed_distances(X))
        self.weights_, self.intercept_ = self.fit_weights(outputs, y)

    def boundary_pairs(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Step 2: find the characteristic boundary points (CBPs), as row indices of shape (CN, 2).

        The paper: a CBP is the midpoint of a positive row xi and a negative row xj whose ball, with
        the two as its diameter, holds no other row. Such rows are called Gabriel neighbours. A row
        xk lies in the ball when the directions from it to the two make an obtuse angle:

            (xk - xi) . (xk - xj) < 0

        Our choice: a row on the sphere does not block the pair, and nor does a copy of xi or xj.
        So the product must be below ``-TIE_TOLERANCE |xi - xj|^2``. This rule gives the three
        values of CN that the paper states, and a closed ball does not.
        """
        pairs, negatives = [], np.flatnonzero(y < 0)
        for i in np.flatnonzero(y > 0):
            # With u = x - xi, the product is |uk|^2 - uk . uj. It has a row for each k, and a
            # column for each j.
            u = X - X[i]
            squares = (u**2).sum(axis=1)
            products = squares[:, None] - u @ u[negatives].T
            is_blocked = (products < -TIE_TOLERANCE * squares[negatives]).any(axis=0)
            pairs += [(i, j) for j in negatives[~is_blocked]]
        return np.array(pairs, dtype=int).reshape(-1, 2)

    def choose(self, pairs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Step 3: choose the pairs that become nodes. They are indices into ``self.rows_``.

        The paper: OGE keeps all of them, and ROGE a random subset.
        Our choice: that subset is drawn uniformly, without replacement.
        """
        count = self.n_nodes
        if count is None:
            return pairs
        if isinstance(count, float | np.floating):
            count = max(1, round(count * getattr(self, "n_cbps_", len(pairs))))
        return pairs[np.sort(rng.permutation(len(pairs))[:count])]

    def find_size(
        self, pairs: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, float]:
        """Our choice for "auto": repeat step 3 with more nodes, until `sizing` says that they do.

        It returns those nodes, and the share of rows on which they should differ from OGE.
        """
        trial = copy(self)
        trial.n_nodes = sizing.FIRST_SIZE
        while trial.n_nodes < len(pairs):
            trial.pairs_ = trial.choose(pairs, deepcopy(rng))  # Each size extends the same draw.
            A = trial.activation(trial.signed_distances(self.rows_))
            weights, lam = tikhonov(A, y, self._lams, self._has_intercept)
            scores, moves = sizing.jackknife(A, y, weights, lam, self._has_intercept)
            estimate = sizing.disagreement(scores, (moves**2).sum(axis=1), A.shape[1] / len(pairs))
            if estimate <= self.disagreement:
                return trial.pairs_, estimate
            trial.n_nodes = sizing.next_size(trial.n_nodes, estimate, self.disagreement, len(pairs))
        return trial.choose(pairs, rng), 0.0

    def signed_distances(self, X: np.ndarray) -> np.ndarray:
        """Step 4: measure each row's distance to each node's hyperplane, as rows by nodes.

        The paper: the hyperplane passes through the CBP, and its normal points to the positive row.

            p(x) = n . (x - (xi + xj) / 2),  where n = (xi - xj) / |xi - xj|

        Our choice: a distance within TIE_TOLERANCE |xi - xj| of 0 is 0.
        """
        distances = np.empty((len(self.pairs_), len(X)))
        for k, (i, j) in enumerate(self.pairs_):
            xi, xj = self.rows_[i], self.rows_[j]
            length = np.linalg.norm(xi - xj)
            p = (X - (xi + xj) / 2) @ ((xi - xj) / length)
            distances[k] = np.where(np.abs(p) <= TIE_TOLERANCE * length, 0, p)
        return distances.T

    def activation(self, distances: np.ndarray) -> np.ndarray:
        """Step 5: turn the signed distances into the nodes' outputs, both as rows by nodes.

        The paper: the output is the sign, which says on which side of the hyperplane the row lies.
        Our choice: a row on the hyperplane gets 0. The inventors' code gives it -1 in prediction.
        """
        return np.sign(distances)

    def fit_weights(self, outputs: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
        """Step 6: fit the weights alpha and the intercept, which is the paper's -alpha_0.

        The paper says that alpha comes from Tikhonov regularisation, and gives no value for
        alpha_0. The objective, in `tikhonov` below, is the inventors'. Their code then takes two
        more steps, and we do not know whether the paper's authors did:

        - ``clip_weights=True`` sets each negative weight to 0, with no refit.
        - ``fit_intercept="midpoint"`` puts alpha_0 halfway between the two classes' mean scores.

        Our choices: by default neither step is taken, and alpha_0 is fitted by least squares, with
        no penalty. ``fit_intercept=False`` sets it to 0, as the paper's text suggests. Lambda and
        the size are chosen before any clipping.
        """
        weights, self.lam_ = tikhonov(outputs, y, self._lams, self._has_intercept)
        if self.clip_weights:
            weights = np.maximum(weights, 0)
        votes = outputs @ weights
        if self.fit_intercept == "midpoint":
            return weights, -(votes[y > 0].mean() + votes[y < 0].mean()) / 2
        return weights, (y - votes).mean() if self._has_intercept else 0.0

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Step 7: take the weighted vote of the nodes. Its sign is the prediction.

        Our choice: a score of exactly 0 predicts the negative class.
        """
        return self.activation(self.signed_distances(X)) @ self.weights_ + self.intercept_

    @property
    def _lams(self) -> Any:
        return LAMBDAS if self.lam == "auto" else [self.lam]

    @property
    def _has_intercept(self) -> bool:
        return self.fit_intercept != "midpoint" and bool(self.fit_intercept)


def hidden_layer(xi: np.ndarray, xj: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Step 4 in the paper's other form: the weights w and biases b of the nodes with these ends.

    The paper: OGE is a single-hidden layer feedforward network (SLFN), whose activation g is the
    sign. That is so because p(x) = w . x + b, with

        w = (xi - xj) / |xi - xj|,   b = -w . (xi + xj) / 2
    """
    w = (xi - xj) / np.linalg.norm(xi - xj, axis=1, keepdims=True)
    return w, -(w * (xi + xj) / 2).sum(axis=1)


def tikhonov(
    A: np.ndarray, y: np.ndarray, lams: Any, has_intercept: bool
) -> tuple[np.ndarray, float]:
    """Solve for the weights, and return them with the best lambda among ``lams``.

    The inventors: with A the outputs of the N nodes, the weights minimise

        |A alpha - y|^2 + lambda^2 |alpha - 1/N|^2

    so a greater lambda pulls them toward a plain majority vote. With r = y - A 1/N for what that
    vote leaves unexplained, the minimum is at

        alpha = 1/N + A' (A A' + lambda^2 I)^-1 r

    Our choice: the best lambda has the least leave-one-out squared error. That needs no refit. The
    fit to r is H r, where H = A A' (A A' + lambda^2 I)^-1, and leaving row i out divides its
    residual by 1 - H_ii. One eigendecomposition, A A' = U diag(s) U', gives H for every lambda.
    """
    n_rows, n_nodes = A.shape
    if has_intercept:  # Centring removes the intercept from the objective, and adds 1/rows to H_ii.
        A, y = A - A.mean(axis=0), y - y.mean()
    prior = np.full(n_nodes, 1 / n_nodes)
    r = y - A @ prior
    s, U = np.linalg.eigh(A @ A.T)
    # The other singular values are 0 but for rounding.
    is_real = s > n_rows * np.finfo(float).eps * s.max()
    s, U = s[is_real], U[:, is_real]

    def leave_one_out_error(lam: float) -> float:
        shrinkage = s / (s + lam**2)
        residuals = r - U @ (shrinkage * (U.T @ r))
        leverages = U**2 @ shrinkage + has_intercept / n_rows
        return ((residuals / (1 - leverages)) ** 2).sum()

    lam = min(lams, key=leave_one_out_error) if len(lams) > 1 else lams[0]
    return prior + A.T @ (U @ (U.T @ r / (s + lam**2))), float(lam)
