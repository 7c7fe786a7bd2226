import baycomp
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rogeo.experiment.statistics import compare_folds, compare_sets, holm, rank_methods


@pytest.mark.parametrize(("folds", "repeats"), [(10, 3), (5, 1)])
def test_corrected_intervals_agree_with_baycomp(folds, repeats):
    ours, theirs = np.random.default_rng(0).normal(80, 2, (2, folds * repeats))
    result = compare_folds(ours - theirs, folds, margin=1)
    posterior = baycomp.CorrelatedTTest(theirs, ours, rope=1, runs=repeats)
    reference = stats.t(posterior.df, posterior.mean, np.sqrt(posterior.var))
    np.testing.assert_allclose(result.interval_95, reference.interval(0.95))
    np.testing.assert_allclose(result.interval_90, reference.interval(0.90))
    below, _, above = posterior.probs()
    assert result.p_equivalence == pytest.approx(max(below, above))


def test_across_sets_is_a_plain_t_test():
    gaps = np.array([0.5, -1.0, 2.0, 0.1, 0.7])
    result, reference = compare_sets(gaps, 1), stats.ttest_1samp(gaps, 0)
    np.testing.assert_allclose(result.interval_95, reference.confidence_interval())
    assert result.p_difference == pytest.approx(reference.pvalue)


@pytest.mark.parametrize(
    ("mean", "spread", "verdict"),
    [
        (0, 0, "equivalent"),
        (0.5, 0.1, "equivalent"),
        (3, 0, "better"),
        (-3, 1, "worse"),
        (0, 9, "inconclusive"),
    ],
)
def test_verdicts(mean, spread, verdict):
    assert compare_folds(mean + spread * np.tile([-1, 1], 15), 10, margin=1).verdict == verdict


def test_holm_by_hand():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.5])), [0.09, 0.04, 0.09, 0.5])


def test_ranking_by_hand():
    wobble = np.tile([0.1, -0.1], 4)
    scores = pd.DataFrame({"a": 90 + wobble, "b": 90 - wobble, "c": 70.0 + np.arange(8)})
    ranking = rank_methods(scores)
    assert ranking.mean_ranks.to_dict() == {"a": 1.5, "b": 1.5, "c": 3}
    assert ranking.p_friedman == pytest.approx(np.exp(-12 / 2))  # chi-square of 12 on 2 degrees
    assert ranking.p_holm["a", "c"] == pytest.approx(3 * 2 / 2**8)
    assert ranking.cliques() == [["a", "b"]]
    assert rank_methods(scores * 0).cliques() == [["a", "b", "c"]]
