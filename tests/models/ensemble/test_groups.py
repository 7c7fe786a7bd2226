"""With groups, the ensemble is a model for new subjects."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

from rogeo import GeometricEnsembleClassifier, RogeoError
from rogeo.models.ensemble.settings import Settings
from tests.support.samples import noisy, visits

NEW, TRUTH, _ = visits([1] * 3000, seed=99)


def loss(X, y, groups, **params):
    model = GeometricEnsembleClassifier(random_state=0, **params).fit(X, y, groups=groups)
    return log_loss(TRUTH, model.predict_proba(NEW))


@pytest.mark.parametrize("seed", range(3))
def test_it_does_not_learn_to_recognise_subjects(seed):
    X, y, groups = visits([10] * 60, seed)
    assert loss(X, y, groups) < min(0.7, loss(X, y, None) - 0.03)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("sizes", [[900, *[1, 2, 5] * 25], [40] * 4, [150, 150], [500, 3]])
def test_unequal_groups_or_only_a_few_give_no_false_confidence(sizes, seed):
    X, y, groups = visits(sizes, seed)
    # Two groups may both be untypical, which no method can know.
    assert loss(X, y, groups, max_nodes=200) < (0.75 if len(sizes) > 2 else 1)


def test_a_few_groups_that_do_not_matter_hide_no_signal():
    (X, y), (new, truth) = noisy(450), noisy(3000, seed=1)
    model = GeometricEnsembleClassifier(random_state=0).fit(X, y, groups=np.arange(450) % 3)
    assert log_loss(truth, model.predict_proba(new)) < 0.42


def test_rows_beyond_the_working_ones_leak_nothing(monkeypatch):
    settings = replace(Settings(), working_rows=500, large_rows=300, large_batch_rows=160)
    monkeypatch.setattr(GeometricEnsembleClassifier, "_settings", settings)
    assert loss(*visits([12] * 250), max_nodes=200) < 0.66


def test_groups_may_have_any_names_and_one_group_is_as_none():
    X, y, groups = visits([5] * 20)
    assert loss(X, y, groups) == loss(X, y, [f"p{99 - group}" for group in groups])
    assert loss(X, y, np.zeros(100)) == loss(X, y, None)
    for given, cause in ((groups[1:], "shape"), (["a", None] * 50, "no value in row 2")):
        with pytest.raises(RogeoError, match=cause):
            loss(X, y, given)
