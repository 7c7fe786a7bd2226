import baycomp
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rogeo.evaluation.statistics import (
    Measurement,
    compare_family,
    holm,
    over_folds,
    over_sets,
    rank_methods,
)


def compared(gain):
    return compare_family({"a": gain}, margin=1)["a"]


@pytest.mark.parametrize(("folds", "repeats"), [(10, 3), (5, 1)])
def test_corrected_intervals_agree_with_baycomp(folds, repeats):
    ours, theirs = np.random.default_rng(0).normal(80, 2, (2, folds * repeats))
    gain = over_folds(ours - theirs, 1 / (folds - 1), floor=0.1)
    posterior = baycomp.CorrelatedTTest(theirs, ours, rope=1, runs=repeats)
    reference = stats.t(posterior.df, posterior.mean, np.sqrt(posterior.var))
    np.testing.assert_allclose(gain.interval(0.95), reference.interval(0.95))
    np.testing.assert_allclose(gain.interval(0.90), reference.interval(0.90))
    below, _, above = posterior.probs()
    assert compared(gain).p_equivalence == pytest.approx(max(below, above))


def test_across_sets_is_a_plain_t_test():
    gaps = np.array([0.5, -1.0, 2.0, 0.1, 0.7])
    gain, reference = over_sets(gaps, np.full(5, 0.1)), stats.ttest_1samp(gaps, 0)
    np.testing.assert_allclose(gain.interval(), reference.confidence_interval())
    assert compared(gain).p_difference == pytest.approx(reference.pvalue)


@pytest.mark.parametrize(
    ("mean", "spread", "n_rows", "verdict"),
    [
        (0, 0, 1000, "equivalent"),
        (0, 0, 30, "inconclusive"),
        (0.5, 0.1, 1000, "equivalent"),
        (3, 0, 1000, "better"),
        (3, 0, 30, "inconclusive"),
        (-3, 1, 1000, "worse"),
        (0, 9, 1000, "inconclusive"),
    ],
)
def test_verdicts(mean, spread, n_rows, verdict):
    gain = over_folds(mean + spread * np.tile([-1, 1], 15), 1 / 9, floor=100 / n_rows)
    assert compared(gain).verdict == verdict


def test_sets_that_all_tie_are_not_certain():
    assert over_sets(np.zeros(4), np.full(4, 3.0)).error == pytest.approx(1.5)


def test_a_verdict_is_corrected_for_its_family():
    narrow_lead = Measurement(4.4, 2, np.inf)  # p = 0.028
    assert compared(narrow_lead).verdict == "better"
    family = compare_family({"a": narrow_lead, "b": Measurement(0, 2, np.inf)}, margin=1)
    assert family["a"].verdict == "inconclusive"
    assert family["a"].p_corrected == pytest.approx(4 * stats.norm.sf(2.2))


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
