"""Checks on the arrays and parameters that callers pass."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from rogeo.errors import RogeoError

_LARGEST_VALUE = 1e150  # Its square, summed over the features, still fits in float64.
_SMALLEST_VALUE = 1e-150  # Its square does not underflow.


def check_magnitude(X: np.ndarray) -> None:
    if max(X.max(), -X.min()) > _LARGEST_VALUE:
        raise RogeoError(f"X holds values beyond {_LARGEST_VALUE:g}; scale the features first")


def check_resolution(X: np.ndarray, tolerated_share: float = 0) -> None:
    """Refuse rows that differ only in values so small that their distances underflow to 0."""
    is_tiny = (X > -_SMALLEST_VALUE) & (X < _SMALLEST_VALUE) & (X != 0)
    if is_tiny.any():
        n_distinct, n_apart = (len(np.unique(rows, axis=0)) for rows in (X, X * ~is_tiny))
        if n_apart < (1 - tolerated_share) * n_distinct:
            raise RogeoError(
                f"rows of X differ only in values below {_SMALLEST_VALUE:g}, which is too close to "
                "tell apart; scale the features first"
            )


def encode_labels(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted labels, and each row's position among them."""
    labels = np.unique(y)
    if len(labels) < 2:
        raise RogeoError(f"y has only one class, {labels[0]}; at least two are needed")
    return labels, labels.searchsorted(y)


@contextmanager
def fitting(estimator: Any, X: ArrayLike, y: ArrayLike) -> Iterator[tuple[np.ndarray, ...]]:
    """Start a fit: check its input, and yield the rows, the sorted labels and each row's class.

    If the fit fails, the estimator is left as it was, so that an earlier fit stays whole.
    """
    estimator.check_parameters()
    before = vars(estimator).copy()
    try:
        rows, given = validate_data(estimator, X, y, dtype=np.float64, order="C")
        if len(set(given[:1000].tolist())) != 2 or len(np.unique(given)) != 2:
            check_classification_targets(given)  # Any two labels work, even 0.5 and 1.5.
        check_magnitude(rows)
        # A few rows that cannot be told apart only act as copies.
        check_resolution(rows, tolerated_share=0.5)
        labels, classes = encode_labels(given)
        if not np.ptp(rows, axis=0).any():
            raise RogeoError("no usable node: all training rows are identical")
        yield np.require(rows, requirements="W"), labels, classes
    except BaseException:
        vars(estimator).clear()
        vars(estimator).update(before)
        raise


def row_weights(weights: ArrayLike | None, n_rows: int) -> np.ndarray:
    """Validate ``sample_weight``, and return it as an array."""
    if weights is None:
        return np.ones(n_rows)
    given = check_array(weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if given.shape != (n_rows,):
        raise RogeoError(f"sample_weight has shape {given.shape}, but there are {n_rows:,} rows")
    if given.min() < 0 or not given.any():
        raise RogeoError("sample_weight must have no negative weight, and not be all zero")
    return given


def group_codes(groups: ArrayLike | None, n_rows: int) -> np.ndarray | None:
    """Validate ``groups``, and number them from 0 in the order in which they first occur."""
    if groups is None:
        return None
    import pandas as pd

    given = np.asarray(groups, dtype=object if isinstance(groups, list) else None)
    if given.shape not in ((n_rows,), (n_rows, 1)):
        raise RogeoError(f"groups has shape {given.shape}, but there are {n_rows:,} rows")
    codes = pd.factorize(given.ravel().astype(given.dtype.newbyteorder("=")))[0]
    if codes.min() < 0:
        raise RogeoError(f"groups has no value in row {codes.argmin() + 1}; give each row a group")
    return codes


def new_rows(estimator: Any, X: ArrayLike) -> np.ndarray:
    """Validate the rows that a fitted estimator is to predict."""
    check_is_fitted(estimator)
    rows = validate_data(estimator, X, dtype=np.float64, order="C", reset=False)
    check_magnitude(rows)
    return np.require(rows, requirements="W")  # Numba would compile again for a read-only array.


def generator(random_state: Any) -> np.random.Generator:
    """A NumPy `Generator`, from one or from any ``random_state`` that scikit-learn takes."""
    if isinstance(random_state, np.random.Generator | Integral):
        return np.random.default_rng(random_state)  # type: ignore[arg-type]
    return np.random.default_rng(check_random_state(random_state).randint(2**31, size=4))


def is_count(value: object) -> TypeGuard[int]:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1


def is_fraction(value: object) -> TypeGuard[float]:
    return isinstance(value, float | np.floating) and 0 < float(value) <= 1


def is_positive(value: object) -> TypeGuard[float]:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < 1e150


def is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"


def is_roge_size(value: object) -> bool:
    return is_auto(value) or is_count(value) or is_fraction(value)


def require(holds: bool, name: str, value: object, expected: str) -> None:
    if not holds:
        raise RogeoError(f"{name} must be {expected}, not {value!r}")


def is_flag(value: object) -> bool:
    return isinstance(value, bool | np.bool_)


def is_midpoint(value: object) -> bool:
    return isinstance(value, str) and value == "midpoint"


def check_lambda(value: object) -> None:
    require(is_auto(value) or is_positive(value), "lam", value, '"auto" or above 0')


def check_weight_parameters(model: Any) -> None:
    """Check the ``lam``, ``fit_intercept`` and ``clip_weights`` of one of the paper's models."""
    check_lambda(model.lam)
    intercept = model.fit_intercept
    is_known = is_flag(intercept) or is_midpoint(intercept)
    require(is_known, "fit_intercept", intercept, 'true, false or "midpoint"')
    require(is_flag(model.clip_weights), "clip_weights", model.clip_weights, "true or false")


def check_disagreement(value: object) -> None:
    is_share = is_positive(value) and value < 1
    require(is_share, "disagreement", value, "a share above 0 and below 1, such as 0.025")


def require_two_classes(classes: np.ndarray, remedy: str) -> None:
    n_classes = classes.max() + 1
    if n_classes > 2:
        # scikit-learn's checks look for this first sentence.
        raise RogeoError(
            f"Only binary classification is supported. The target has {n_classes} classes; {remedy}"
        )


def copy_with(estimator: Any, **settled: Any) -> Any:
    """An unfitted copy with these settings, also where a subclass has no parameter for one."""
    copy = clone(estimator)
    vars(copy).update(settled)
    return copy


def checked_arrays(X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Validate X and y for a search, and return float64 rows and each row's class."""
    # This avoids scikit-learn's check_X_y, which on a small set takes as long as the search itself.
    rows = np.require(X, np.float64, ["C", "W", "E"])
    labels = np.asarray(y)
    if rows.ndim != 2 or not rows.size or labels.shape != (len(rows),):
        raise RogeoError(
            "X must have shape (n_rows, n_features) and y shape (n_rows,), neither empty; "
            f"got {rows.shape} and {labels.shape}"
        )
    extremes = np.array([rows.min(), rows.max()])  # Both are NaN if any value is.
    if not np.isfinite(extremes).all():
        raise RogeoError("X contains NaN or infinity; drop or impute those values")
    if (labels != labels).any() or (labels.dtype == object and None in labels):
        raise RogeoError("y contains NaN or None; drop the rows with no label")
    check_magnitude(extremes)
    check_resolution(rows)
    return rows, encode_labels(labels)[1]
