"""How many nodes ROGE needs. The paper leaves this open, so all that is here is our choice.

ROGE's nodes are a random sample of OGE's, so its scores differ from OGE's by a sampling error. A
jackknife over ROGE's own nodes estimates that error, without fitting OGE. ``n_nodes="auto"`` takes
more nodes until the error would flip few enough predictions.
"""

import math

import numpy as np

FIRST_SIZE = 128  # Fewer nodes can pass by luck.
DISAGREEMENT = 0.025  # By default, ROGE may expect to differ from OGE on this share of new rows.
EPSILON = np.finfo(float).eps  # This keeps a divisor above 0 when lambda is nearly 0.


def jackknife(
    A: np.ndarray, y: np.ndarray, weights: np.ndarray, lam: float, has_intercept: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's score from a fit without that row, and about how far each node moves that score.

    A has the nodes' outputs, and w their Tikhonov weights. With K = (A A' + lambda^2 I)^-1 and
    H = A A' K, dropping node k moves row i's score by about

        r_ik w_k / (1 - g_k)

    Here g_k = a_k' K a_k is the node's leverage, and r_ik = [(I - H) a_k]_i / (1 - H_ii) is what
    the other rows cannot tell of its output at row i. The moves have shape (rows, nodes).
    """
    n_rows, residuals = len(A), y - A @ weights
    if has_intercept:  # Centring removes the intercept, and adds 1/rows to H_ii.
        A, residuals = A - A.mean(axis=0), residuals - residuals.mean()
    K = np.linalg.pinv(A @ A.T + lam**2 * np.eye(n_rows), hermitian=True)
    H = A @ A.T @ K
    freedom = np.maximum(1 - np.diag(H) - has_intercept / n_rows, EPSILON)
    r = (A - H @ A) / freedom[:, None]
    g = (A * (K @ A)).sum(axis=0)
    return y - residuals / freedom, r * weights / np.maximum(1 - g, EPSILON)


def disagreement(scores: np.ndarray, variances: np.ndarray, share_of_nodes: float) -> float:
    """The share of rows whose score s a normal error of variance v would flip.

        sqrt(1 - m/N) mean_i Phi(-|s_i| / sqrt(v_i))

    A row's variance is the sum of its squared moves. The root is a rough allowance for having m of
    only N nodes: with all of them, ROGE is OGE.
    """
    deviations = np.abs(scores) / np.sqrt(np.maximum(variances, EPSILON))
    chances = [math.erfc(z / math.sqrt(2)) / 2 for z in deviations.tolist()]
    return math.sqrt(1 - share_of_nodes) * float(np.mean(chances))


def next_size(size: int, estimate: float, tolerated: float, n_all: float) -> int:
    """The size to try after one whose estimate is too high. It may be more than all the nodes.

    The error of a sample of m among N falls as sqrt(1/m - 1/N). So the size doubles until that law
    says that it might pass, which saves the fits in between. The law is rough, so one step is at
    most sixteenfold.
    """
    needed = 1 / ((tolerated / estimate) ** 2 * (1 / size - 1 / n_all) + 1 / n_all)
    return next((size * step for step in (2, 4, 8) if size * step >= needed), size * 16)
