"""Each step of the geometric ensemble's fit, against a plain transcription of its definition."""

import numpy as np
import pytest
from scipy import optimize
from scipy.special import log_softmax, softmax

from rogeo.models.ensemble import weights
from rogeo.models.ensemble.calibration import calibrate
from rogeo.models.ensemble.groups import Precision
from rogeo.models.ensemble.learning.leave_one_out import LEAST_RIDGE, left_out_gradient
from rogeo.models.ensemble.learning.parameters import Parameters
from rogeo.models.ensemble.rows import WeightedRows
from rogeo.models.ensemble.settings import Settings
from rogeo.models.ensemble.weights import Fit, _blend
from tests.support import naive
from tests.support.samples import mixed_features, random_kernel

# Each row's group: none, pairs, very unequal ones, and only two.
GROUPINGS = {
    "rows": None,
    "pairs": np.arange(40) // 2,
    "unequal": np.repeat(np.arange(7), [22, 1, 1, 2, 3, 3, 8]),
    "two": np.arange(40) // 25,
}


def some_rows(n_rows, n_classes, rng, groups=None):
    X = mixed_features(n_rows, 5, rng)
    order = (X[:, 0] + X[:, 1] / 2 + 0.2 * rng.normal(size=n_rows)).argsort().argsort()
    return WeightedRows.of(X, order * n_classes // n_rows, 0.5 + rng.random(n_rows), groups)


def groups_of(rows):
    return np.arange(len(rows)) if rows.groups is None else rows.groups


def refitted_scores(kernel, ridge, shared, rows):
    """Kernel ridge with a free intercept and a random effect, fitted without each group in turn."""
    targets, scores, groups = rows.indicators() - rows.prior, [], groups_of(rows)
    noise = np.diag(ridge / rows.weights)
    if rows.groups is not None:
        noise += shared * (groups[:, None] == groups)
    for row in range(len(rows)):
        rest = groups != groups[row]
        system = np.pad((kernel + noise)[rest][:, rest], (0, 1))
        system[-1, :-1] = system[:-1, -1] = 1
        solved = np.linalg.solve(system, np.pad(targets[rest], ((0, 1), (0, 0))))
        scores.append(np.append(kernel[row, rest], 1) @ solved)
    return np.array(scores)


def log_loss(logits, rows):
    return -rows.weights @ (rows.indicators() * log_softmax(logits, axis=1)).sum(axis=1)


@pytest.mark.parametrize("grouping", GROUPINGS)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_gradient_is_that_of_the_log_loss_of_refits(n_classes, grouping):
    rng = np.random.default_rng(n_classes)
    rows = some_rows(40, n_classes, rng, GROUPINGS[grouping])[rng.permutation(40)]
    parameters = Parameters(rows, np.array([rows.X.min(axis=0), rows.X.max(axis=0)]), Settings())
    for logs in parameters.logs.values():
        logs += 0.3 * rng.normal(size=logs.shape)
    found = left_out_gradient(
        parameters.kernel(), parameters.ridge(), rows, None, parameters.group_variance()
    )

    def loss():
        kernel = parameters.kernel()
        ridge = parameters.ridge() + LEAST_RIDGE * kernel.amplitudes.sum()
        scores = refitted_scores(
            naive.similarities(kernel, rows.X, rows.X), ridge, parameters.group_variance(), rows
        )
        return log_loss(found.calibration.logits(scores), rows)

    for name, gradient in parameters.gradient(found, rows.X).items():
        step, before = 1e-6 * rng.normal(size=gradient.shape), loss()
        parameters.logs[name] += step
        assert loss() - before == pytest.approx((gradient * step).sum(), rel=0.01, abs=1e-10), name


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_the_squared_fit_is_kernel_ridge_and_its_left_out_scores_equal_refits(grouping):
    rng = np.random.default_rng(0)
    rows, kernel = some_rows(40, 3, rng, GROUPINGS[grouping]), random_kernel(5, rng)
    basis, precision = weights.Basis(kernel, rows.X), Precision(rows.weights, rows.groups, 2)
    design = basis.design(rows.X)
    fit, slope = weights.squared_fit(design, basis.factor(design, precision, 0.3), rows, precision)
    expected = slope * refitted_scores(naive.similarities(kernel, rows.X, rows.X), 0.3, 0.6, rows)
    assert np.ptp(fit.left_out - expected, axis=0).max() < 0.01  # they differ by the offsets


def test_a_group_larger_than_the_basis_is_left_out_exactly():
    rng = np.random.default_rng(0)
    rows = some_rows(40, 2, rng, GROUPINGS["unequal"])
    basis = weights.Basis(random_kernel(5, rng), rows.X[:6])
    design, targets = basis.design(rows.X), rows.indicators()

    def solved(kept):
        precision = Precision(rows.weights[kept], rows.groups[kept], 2)
        factor = basis.factor(design[kept], precision, 0.3)
        return (
            precision,
            factor,
            np.linalg.solve(factor @ factor.T, design[kept].T @ precision.times(targets[kept])),
        )

    precision, factor, found = solved(slice(None))
    shifts = precision.left_out_shifts(factor, design, precision.times(design @ found - targets))
    refits = [design[row] @ solved(rows.groups != rows.groups[row])[2] for row in range(40)]
    np.testing.assert_allclose(design @ found + shifts, refits, atol=1e-6)


@pytest.mark.parametrize(("n_classes", "n_working"), [(2, 600), (4, 600), (2, 200), (4, 200)])
def test_the_logistic_fit_finds_the_minimum_also_beyond_the_working_rows(n_classes, n_working):
    rng = np.random.default_rng(0)
    rows, kernel = some_rows(600, n_classes, rng), random_kernel(5, rng)
    basis, working = weights.Basis(kernel, rows.X[:12]), rows.sample(n_working, rng)
    design, start = basis.design(rows.X), np.zeros((12, n_classes))

    def objective(flat):
        found = flat.reshape(start.shape)
        logits, pull = design @ found + np.log(rows.prior), 0.1 * basis.penalty @ found
        misses = rows.weights[:, None] * (softmax(logits, axis=1) - rows.indicators())
        return log_loss(logits, rows) + (found * pull).sum() / 2, (design.T @ misses + pull).ravel()

    least = optimize.minimize(objective, start.ravel(), jac=True).fun
    fit = weights.logistic_fit(
        basis, basis.design(working.X), working, rows, ridge=0.1, start=start
    )
    assert objective(fit.weights)[0] == pytest.approx(least, rel=0.003)


@pytest.mark.parametrize("groups", [None, np.arange(80) // 4])
def test_logistic_left_out_scores_are_close_to_refits(groups):
    rng = np.random.default_rng(0)
    rows, kernel = some_rows(80, 2, rng, groups), random_kernel(5, rng)
    basis = weights.Basis(kernel, rows.X)
    design = basis.design(rows.X)

    def fitted(kept, start):
        return weights.logistic_fit(
            basis, design[kept], rows[kept], rows[kept], ridge=0.2, start=start
        )

    everything = np.ones(80, dtype=bool)
    fit = fitted(everything, fitted(everything, np.zeros((80, 2))).weights)
    refits = np.array(
        [
            design[i] @ fitted(groups_of(rows) != groups_of(rows)[i], fit.weights).weights
            for i in range(9)
        ]
    )
    flattery = np.abs(design[:9] @ fit.weights - refits).max()
    assert np.abs(fit.left_out[:9] - refits).max() < 0.1 * flattery


def test_calibration_recovers_the_slope_and_a_rare_classs_offset():
    rng = np.random.default_rng(0)
    scores, offsets = rng.normal(size=(20_000, 3)), np.array([0, 1, -4])
    classes = (2.5 * scores + offsets + rng.gumbel(size=scores.shape)).argmax(axis=1)
    found = calibrate(scores, WeightedRows.of(scores, classes, np.ones(20_000)), 1.0)
    assert found.slope == pytest.approx(2.5, abs=0.1)
    np.testing.assert_allclose(found.offsets - found.offsets[0], offsets, atol=0.2)


@pytest.mark.parametrize(("n_rare", "n_kept"), [(100, 4), (110, 5), (1, 1)])
def test_a_sample_has_every_class_at_its_frequency(n_rare, n_kept):
    classes = (np.arange(10_000) < n_rare).astype(int)
    rows = WeightedRows.of(np.arange(10_000.0)[:, None], classes, np.ones(10_000))
    sample = rows.sample(400, np.random.default_rng(0))
    assert sample.classes.sum() == n_kept
    assert (sample.X[:, 0] == sample.index).all()
    assert np.average(sample.classes, weights=sample.weights) == pytest.approx(n_rare / 10_000)
    assert (rows.weights == 1).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("informative", [0, 1])
def test_the_blend_goes_to_the_fit_that_predicts_left_out_rows(seed, informative):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(2, 2000, 1)) * [-1, 1]
    classes = (2 * scores[informative, :, 1] + rng.logistic(size=2000) > 0).astype(int)
    rows = WeightedRows.of(np.zeros((2000, 1)), classes, np.ones(2000))
    # The weights after the intercept's show how much of each fit the blend has.
    fits = [Fit(np.outer(np.eye(3)[1 + i], [1, 1]), own) for i, own in enumerate(scores)]
    shares = _blend(*fits, np.linspace(0, 1, 5), rows).weights[1:, 0]
    assert shares[informative] == pytest.approx(1, abs=0.2)
    assert shares[1 - informative] < 0.1


@pytest.mark.parametrize(("n_rows", "powers"), [(700, [1, 1, 2]), (701, [1, 2])])
def test_a_small_table_gets_a_second_laplacian_term(n_rows, powers):
    assert [term.power for term in Settings().for_size(n_rows).terms] == powers
