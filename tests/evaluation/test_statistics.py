from itertools import product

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
    signed_rank_test,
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


def test_across_five_sets_is_a_plain_t_test():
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


@pytest.mark.parametrize("seed", range(12))
def test_signed_ranks_equal_a_count_over_every_choice_of_signs(seed):
    gaps = np.random.default_rng(seed).integers(-2, 5, 11) / 10  # with ties and zeros
    ranks = stats.rankdata(np.abs(gaps[gaps != 0]))
    seen = ranks @ np.sign(gaps[gaps != 0])
    sums = np.array(list(product((-1, 1), repeat=len(ranks)))) @ ranks
    p_value, is_ahead = signed_rank_test(gaps + 1e-14 * np.arange(11))  # as rounding leaves them
    assert p_value == pytest.approx(np.mean(np.abs(sums) >= abs(seen)))
    assert is_ahead == (seen > 0)


@pytest.mark.parametrize("n_sets", [9, 40, 150])
def test_signed_ranks_equal_scipys_without_ties(n_sets):
    gaps = np.random.default_rng(n_sets).normal(0.2, 1, n_sets)
    assert signed_rank_test(gaps)[0] == pytest.approx(stats.wilcoxon(gaps).pvalue)


def test_a_method_that_loses_on_every_set_is_worse_though_one_loss_is_huge():
    gaps = -np.array([*np.linspace(1, 3, 11), 60])
    assert stats.ttest_1samp(gaps, 0).pvalue > 0.1
    result = compared(over_sets(gaps, np.full(12, 0.1)))
    assert result.verdict == "worse"
    assert result.p_difference == pytest.approx(2 / 2**12)


def test_the_ranks_decide_the_direction():
    gain = over_sets(np.array([*np.linspace(2, 3, 19), -90]), np.full(20, 0.1))
    assert gain.mean < 0
    assert compared(gain).verdict == "better"


@pytest.mark.parametrize(
    ("n_sets", "n_methods", "is_by_ranks"),
    [(6, 1, True), (6, 2, False), (8, 6, True), (8, 7, False)],
)
def test_the_t_test_is_for_too_few_sets_to_pass_the_correction(n_sets, n_methods, is_by_ranks):
    gaps = np.linspace(4, 5, n_sets)
    gains = dict.fromkeys(range(n_methods), over_sets(gaps, np.full(n_sets, 0.01)))
    result = compare_family(gains, margin=1)[0]
    expected = 2 / 2**n_sets if is_by_ranks else stats.ttest_1samp(gaps, 0).pvalue
    assert result.p_difference == pytest.approx(expected)
    assert result.verdict == "better"


def test_only_the_sets_that_differ_count_toward_a_test_by_ranks():
    gaps = np.array([4.8, 4.9, 5, 5.1, 5.2, 0, 1e-14])  # By ranks, p would be 2 / 2**5 at best.
    result = compared(over_sets(gaps, np.full(7, 0.1)))
    assert result.p_difference == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)
    assert result.verdict == "better"


def test_a_method_that_always_ties_leaves_the_others_their_test_by_ranks():
    floors, losses = np.full(12, 0.1), -np.array([*np.linspace(1, 3, 11), 60])
    gains = {"same": over_sets(np.zeros(12), floors), "loser": over_sets(losses, floors)}
    family = compare_family(gains, margin=1)
    assert [result.verdict for result in family.values()] == ["equivalent", "worse"]
    assert family["loser"].p_difference == pytest.approx(2 / 2**12)
