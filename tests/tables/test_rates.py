"""A column with many categories informs a model by its class rates, and leaks no label."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import rogeo
from rogeo.tables.rates import learn_rates
from rogeo.tables.schema import Kind

pytestmark = pytest.mark.filterwarnings("ignore:Note")

KINDS = [Kind.CATEGORY, Kind.NUMBER]


def postcodes(n_rows, seed, n_classes=2, strength=1.5):
    rng = np.random.default_rng(seed)
    codes, effects = rng.integers(0, 300, n_rows), strength * rng.normal(size=(300, n_classes))
    y = (effects[codes] + rng.gumbel(size=(n_rows, n_classes))).argmax(axis=1)
    return np.column_stack([codes, rng.random(n_rows)]), y, effects[codes]


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_table_is_each_categorys_smoothed_rates_and_size(n_classes):
    values, y, _ = postcodes(3000, 0, n_classes)
    table = learn_rates(values, KINDS, y, None, None).tables[0]
    counts = np.vstack([pd.crosstab(values[:, 0], y), np.zeros(n_classes)])
    sizes = counts.sum(axis=1)
    assert table.shape == (2 if n_classes == 2 else 5, 301)

    def is_scaled(found, expected):
        inside = (found > 0) & (found < 1)
        return np.corrcoef(found[inside], expected[inside])[0, 1] > 1 - 1e-9

    rates = ((counts[:, -1] + m * np.mean(y == n_classes - 1)) / (sizes + m) for m in (1, 3, 9))
    assert any(is_scaled(table[-2], own) for own in rates)
    assert is_scaled(table[-1], np.log1p(sizes))


@pytest.mark.parametrize("seed", range(4))
def test_a_training_rows_rate_says_no_more_of_its_label_than_a_new_rows_does(seed):
    values, y, _ = postcodes(6000, seed)
    rates = learn_rates(values[:2000], KINDS, y[:2000], None, None)
    on_new = roc_auc_score(y[2000:], rates.tables[0][0, values[2000:, 0].astype(int)])
    assert roc_auc_score(y[:2000], rates.cross_fitted[:, 0]) < on_new + 0.025
    assert roc_auc_score(y[:2000], rates.tables[0][0, values[:2000, 0].astype(int)]) > on_new + 0.04


@pytest.mark.parametrize("seed", range(4))
def test_noise_gets_no_rates_though_copies_or_groups_share_labels(seed):
    values, y, _ = postcodes(1000, seed, strength=0)
    values = np.column_stack([values, np.random.default_rng(seed).random(1000)])
    rows, kinds = np.tile(np.arange(1000), 3), [*KINDS, Kind.NUMBER]
    assert not learn_rates(values, kinds, y, None, None).tables
    assert not learn_rates(values[rows], kinds, y[rows], None, None).tables
    jittered = values[rows] + np.outer(np.arange(3000), [0, 1e-6, 1e-6])
    assert not learn_rates(jittered, kinds, y[rows], rows, None).tables
    assert learn_rates(jittered, kinds, y[rows], None, None).tables


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_model_uses_them_and_is_saved_and_explained_by_column(n_classes):
    values, y, effects = postcodes(9000, 1, n_classes)
    frame = pd.DataFrame({"noise": values[:, 1], "code": [f"P{code:.0f}" for code in values[:, 0]]})
    classifier = rogeo.GeometricEnsembleClassifier(100, random_state=0)
    fitted = rogeo.TableClassifier(classifier).fit(frame[:6000], y[:6000])
    fitted.save("m")
    model, new = rogeo.load_model("m"), frame[6000:]
    np.testing.assert_array_equal(model.predict_proba(new), fitted.predict_proba(new))
    assert model.score(new, y[6000:]) > np.mean(effects.argmax(axis=1) == y) - 0.04
    shares, scores = model.attributions(new[:20]), model.decision_function(new[:20])
    assert list(shares) == ["noise", "code", "base"]
    assert shares.attrs["standard_error"] == 0
    np.testing.assert_allclose(shares.sum(axis=1), scores.reshape(20, -1).max(axis=1), atol=1e-8)
    unseen = model.predict_proba(new[:1].assign(code="elsewhere"))[0]
    np.testing.assert_allclose(unseen, np.bincount(y) / 9000, atol=0.12)
