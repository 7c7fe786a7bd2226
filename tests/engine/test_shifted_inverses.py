import numpy as np
import pytest

from rogeo.engine.solver.shifted_inverses import ShiftedInverses
from rogeo.engine.solver.tikhonov import LAMBDAS


@pytest.mark.parametrize("make", [ShiftedInverses.diagonal, ShiftedInverses.tridiagonal])
@pytest.mark.parametrize(("size", "rank"), [(1, 1), (2, 1), (3, 3), (40, 7), (150, 300)])
def test_equals_an_inverse_for_each_lambda(make, size, rank):
    rng = np.random.default_rng(size)
    factor, vectors = rng.integers(-1, 2, (size, rank)), rng.normal(size=(size, 140))
    gram = (factor @ factor.T).astype(float)
    inverses = make(gram, LAMBDAS)
    solved, forms = (
        inverses.solve(vectors[:, :3]),
        inverses.quadratic_forms(inverses.basis.T @ vectors),
    )
    for index, lam in enumerate(LAMBDAS):
        expected = np.linalg.inv(gram + lam**2 * np.eye(size)) @ vectors
        np.testing.assert_allclose(inverses.basis @ solved[:, index], expected[:, :3], atol=1e-8)
        np.testing.assert_allclose(forms[:, index], (vectors * expected).sum(axis=0), rtol=1e-8)


def test_a_lambda_that_is_lost_in_rounding_gives_finite_values():
    inverses = ShiftedInverses.tridiagonal(np.full((50, 50), 1e6), np.array([1e-30]))
    assert (inverses.pivots > 0).all()
    assert np.isfinite(inverses.quadratic_forms(np.eye(50))).all()


@pytest.mark.parametrize(
    "gram", [np.ones((300, 300)), np.zeros((9, 9)), np.eye(16), np.kron(np.eye(5), np.ones((7, 7)))]
)
def test_the_basis_stays_orthogonal_where_columns_vanish(gram):
    inverses = ShiftedInverses.tridiagonal(gram, np.ones(1))
    np.testing.assert_allclose(inverses.basis @ inverses.basis.T, np.eye(len(gram)), atol=1e-12)
    expected = np.linalg.inv(gram + np.eye(len(gram))).diagonal()
    np.testing.assert_allclose(inverses.quadratic_forms(inverses.basis.T)[:, 0], expected)
