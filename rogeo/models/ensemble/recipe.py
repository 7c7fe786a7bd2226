"""The ensemble's fixed settings, named so that benchmarks/ablation.py can change each."""

from dataclasses import dataclass, replace
from typing import NamedTuple

_TINY_ROWS, _USUAL_ROWS, _VERY_MANY_ROWS = 50, 700, 10_000
_FEW_INDEPENDENT_ROWS = 30
_LEAST_FIRMNESS, _MOST_FIRMNESS = 0.375, 3.0


class Term(NamedTuple):
    """The starting values of one term of the similarity."""

    power: int  # 1 for city-block distance, 2 for squared Euclidean
    mean_distance: float
    height: float


@dataclass(frozen=True)
class Recipe:
    terms: tuple[Term, ...] = (Term(1, 1.0, 1.0), Term(2, 0.5, 1.0))
    # Few independent rows cannot move a term far, so they get a fine and a coarse city-block one.
    terms_for_few: tuple[Term, ...] = (Term(1, 2.0, 0.5), Term(1, 0.5, 0.5), Term(2, 0.5, 1.0))
    ridge: float = 0.3
    shared: float = 0.1  # the variance of what the rows of one group share
    learnt: tuple[str, ...] = ("term", "feature", "stretch", "height", "ridge", "shared")

    # The precisions of the priors on the logarithms of what is learnt.
    term_prior: float = 0.1
    feature_prior: float = 10.0
    stretch_prior: float = 5.0
    tails: float = 2.0  # how soon the last two give way; 0 is Gaussian
    prior_follows_size: bool = True

    batch_rows: int = 704  # all are multiples of the vector width
    large_rows: int = 2816  # a larger table gets local batches, of one of these sizes
    large_batch_rows: int = 448
    very_large_batch_rows: int = 576
    steps: int = 30  # for a table of one batch
    local_batches: bool = True
    working_rows: int = 20_000  # learn the similarity and give the nodes; all rows fit the weights

    boundary_ends: bool = True
    # The squared fit's possible shares of the weights; the logistic fit has the rest.
    squared_shares: tuple[float, ...] = (0, 0.25, 0.5, 0.75, 1)
    penalty: float = 1.0  # a factor on the logistic fit's
    penalty_follows_size: bool = True

    def for_groups(self, n_rows: int, design_effect: float) -> "Recipe":
        """The settings for groups whose rows are alike, and so say less than their number suggests.

        The start is smoother and is held more firmly, above all where few groups would let the
        rulers fit the groups' own quirks, as stretches would. Small batches hold few rows of each
        group. The logistic fit's left-out scores are too rough here to choose the blend by.
        """
        fewness = min(1, _FEW_INDEPENDENT_ROWS / (n_rows / design_effect)) ** 2
        prior = 4 * (1 + (design_effect - 1) * fewness)
        return replace(
            self,
            terms=self.terms_for_few,
            ridge=3.0,
            shared=3.0,
            learnt=tuple(name for name in self.learnt if name != "stretch"),
            term_prior=prior,
            feature_prior=prior,
            tails=1.0,
            prior_follows_size=False,
            batch_rows=192,
            steps=32,
            squared_shares=(0.25,),
            penalty_follows_size=False,
        )

    def for_size(self, n_rows: float) -> "Recipe":
        """The settings for a table of this size.

        Left-out scores reward any factor that happens to suit the training rows, so a small table
        needs firmer priors than a large one; with a few dozen rows, on the terms too. The ridge is
        learnt on batches, and is too strong for a table that is far denser than they are.
        """
        smallness = min(1, _TINY_ROWS / n_rows) ** 2
        sparseness = min(1, self.large_rows / min(n_rows, self.working_rows))
        firmness = min(max((_USUAL_ROWS / n_rows) ** 0.8, _LEAST_FIRMNESS), _MOST_FIRMNESS)
        sized = replace(
            self,
            terms=self.terms_for_few if n_rows <= _USUAL_ROWS else self.terms,
            ridge=self.ridge * max(1, 1 / self.ridge) ** smallness,
            term_prior=self.term_prior + 6 * smallness,
        )
        if n_rows > _VERY_MANY_ROWS:
            sized = replace(sized, large_batch_rows=self.very_large_batch_rows)
        if self.prior_follows_size:
            sized = replace(sized, feature_prior=self.feature_prior * firmness)
        if self.penalty_follows_size:
            sized = replace(sized, penalty=self.penalty * sparseness**0.35)
        return sized
