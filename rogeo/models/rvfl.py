"""The network that the paper argues from: OGE's, with hyperplanes that are drawn at random."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import Ridge, RidgeCV

from rogeo.engine.prediction import winning_classes
from rogeo.engine.weights import class_targets, lambda_bounds
from rogeo.models.validation import (
    check_lambda,
    copy_with,
    fitting,
    generator,
    is_auto,
    is_count,
    is_flag,
    is_positive,
    new_rows,
    require,
)
from rogeo.paper.method import LAMBDAS
from rogeo.runtime.limits import require_memory
from rogeo.runtime.threads import spans

_ACTIVATIONS = {"sign": np.sign, "tanh": np.tanh}
_ARRAYS_IN_A_FIT = 6  # The solver holds at most this many arrays of rows by nodes.
_OUTPUTS_PER_BLOCK = 2**22  # Prediction holds about this many node outputs at once.


class RVFLClassifier(ClassifierMixin, BaseEstimator):
    """Random vector functional-link network: OGE's network, with random hyperplanes as nodes.

    As in the paper's formula, the inputs have no direct links to the output. The output weights
    have OGE's objective, but are pulled toward 0, as a random node has no right side. The text
    that we have gives no distribution for the nodes, so that is our choice. X is taken as given,
    so scale its features to [0, 1] first.

    Parameters
    ----------
    n_nodes : int, default=256
        The number of nodes. Each passes through a uniform point of the training rows' bounding box.
    activation : {"sign", "tanh"}, default="sign"
        A node's output for ``w . x + b``. OGE's is the sign.
    scale : float, default=1.0
        Each w is uniform on ``[-scale, scale]`` in every feature. This sets how steep a tanh node
        is, and is worth a search. It changes no sign.
    lam : float or "auto", default="auto"
        Tikhonov's lambda, as in `OGEClassifier`.
    fit_intercept : bool, default=True
        Fit an unpenalised intercept.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the draw of the nodes.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    hidden_weights_ : ndarray of shape (n_nodes_, n_features)
        Each node's w.
    hidden_biases_ : ndarray of shape (n_nodes_,)
        Each node's b.
    weights_ : ndarray of shape (n_nodes_,), or (n_nodes_, n_classes) for more than two classes
        Each node's weight in the vote.
    intercept_ : float, or ndarray of shape (n_classes,)
        0 with ``fit_intercept=False``.
    n_nodes_ : int
        The number of nodes.
    lam_ : float
        The lambda that was used.

    References
    ----------
    Li, Meng and Gui, "Random optimized geometric ensembles", Neurocomputing 94 (2012), 159-163.
    doi:10.1016/j.neucom.2012.03.005

    Examples
    --------
    >>> import rogeo
    >>> data = rogeo.load_dataset("cvr")
    >>> model = rogeo.RVFLClassifier(64, "tanh", random_state=0).fit(data.X, data.y)
    >>> model.hidden_weights_.shape, model.score(data.X, data.y) > 0.95
    ((64, 16), True)
    """

    def __init__(
        self,
        n_nodes: int = 256,
        activation: str = "sign",
        scale: float = 1.0,
        lam: float | str = "auto",
        fit_intercept: bool = True,
        random_state: Any = None,
    ) -> None:
        self.n_nodes = n_nodes
        self.activation = activation
        self.scale = scale
        self.lam = lam
        self.fit_intercept = fit_intercept
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (n_rows, n_features) and labels y of shape (n_rows,)."""
        with fitting(self, X, y) as (rows, self.classes_, classes):
            n_rows, n_features = rows.shape
            n_nodes = int(self.n_nodes)
            n_bytes = 8 * n_nodes * (_ARRAYS_IN_A_FIT * n_rows + 3 * n_features)
            job = f"a fit of {n_rows:,} rows with {n_nodes:,} nodes"
            require_memory(n_bytes, job, "use a smaller n_nodes")
            self.hidden_weights_, self.hidden_biases_ = self._draw_nodes(rows, classes)
            self.n_nodes_ = len(self.hidden_biases_)
            self._fit_weights(self._outputs(rows), class_targets(classes).squeeze())
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Scores of shape (n_rows,), positive for ``classes_[1]``, or (n_rows, n_classes)."""
        rows = new_rows(self, X)
        blocks = spans(len(rows), _OUTPUTS_PER_BLOCK // self.n_nodes_)
        votes = [self._outputs(rows[block]) @ self.weights_ for block in blocks]
        return np.concatenate(votes) + self.intercept_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The predicted label of each row."""
        scores = self.decision_function(X)
        return self.classes_[winning_classes(scores)]

    def _draw_nodes(self, X: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Draw the hidden weights and biases, with no look at the classes."""
        rng = generator(self.random_state)
        shape = (self.n_nodes, X.shape[1])
        weights = self.scale * rng.uniform(-1, 1, shape)
        points = rng.uniform(X.min(axis=0), X.max(axis=0), shape)
        return weights, -(weights * points).sum(axis=1)

    def _outputs(self, X: np.ndarray) -> np.ndarray:
        return _ACTIVATIONS[self.activation](X @ self.hidden_weights_.T + self.hidden_biases_)

    def _fit_weights(self, outputs: np.ndarray, targets: np.ndarray) -> None:
        """Tikhonov regularisation toward 0 is ridge regression, whose alpha is lambda squared."""
        if is_auto(self.lam):  # RidgeCV takes the least leave-one-out squared error, as OGE does.
            ridge = RidgeCV(LAMBDAS**2, fit_intercept=self.fit_intercept).fit(outputs, targets)
            self.lam_ = float(np.sqrt(ridge.alpha_))
        else:
            self.lam_ = float(self.lam)
            # A small lambda can be lost in the rounding of the quicker solver.
            solver = "cholesky" if self.lam_ >= LAMBDAS[0] else "svd"
            ridge = Ridge(self.lam_**2, fit_intercept=self.fit_intercept, solver=solver)
            ridge.fit(outputs, targets)
        self.weights_ = ridge.coef_.T
        # With no intercept, scikit-learn gives one 0 for all the classes.
        self.intercept_ = ridge.intercept_ + np.zeros(targets.shape[1:])

    def check_parameters(self) -> None:
        """Raise `RogeoError` for a parameter value that `fit` cannot use."""
        require(is_count(self.n_nodes), "n_nodes", self.n_nodes, "a positive whole number")
        is_known = isinstance(self.activation, str) and self.activation in _ACTIVATIONS
        require(is_known, "activation", self.activation, '"sign" or "tanh"')
        require(is_positive(self.scale), "scale", self.scale, "above 0")
        check_lambda(self.lam)
        require(is_flag(self.fit_intercept), "fit_intercept", self.fit_intercept, "true or false")

    def refits(self, n_rows: int) -> dict[str, Any]:
        """An unfitted copy with the lambda that this fit chose, for the runner to time."""
        return {"refit": copy_with(self, lam=self.lam_)}

    def bounds(self) -> dict[str, bool]:
        """The ends of lambda's grid, and whether this fit chose each."""
        return lambda_bounds(self.lam_) if is_auto(self.lam) else {}
