"""The ensemble's fixed settings, named so that benchmarks/ablation.py can change each."""

from dataclasses import dataclass, replace
from typing import NamedTuple

_TINY_ROWS, _FEW_INDEPENDENT_ROWS = 50, 30


class Term(NamedTuple):
    """The starting values of one term of the similarity."""

    power: int  # 1 for city-block distance, 2 for squared Euclidean
    mean_distance: float
    height: float


@dataclass(frozen=True)
class Recipe:
    terms: tuple[Term, ...] = (Term(1, 2.0, 0.5), Term(1, 0.5, 0.5), Term(2, 0.5, 1.0))
    ridge: float = 0.3
    shared: float = 0.1  # the variance of what the rows of one group share
    learnt: tuple[str, ...] = ("term", "feature", "bin", "height", "ridge", "shared")
    # The precisions of the priors on the logarithms of what is learnt.
    term_prior: float = 0.1
    ruler_prior: float = 8.0
    heavy_tails: bool = True
    batch_rows: int = 704  # both are multiples of the vector width
    large_batch_rows: int = 448
    large_rows: int = 2816  # in a table that gets such batches
    steps: int = 27  # for a table of one batch
    local_batches: bool = True
    boundary_ends: bool = True
    squared_share: float = 0.5  # of the weights; the logistic fit has the rest
    working_rows: int = 20_000  # learn the similarity and give the nodes; all rows fit the weights

    def for_groups(self, n_rows: int, design_effect: float) -> "Recipe":
        """The settings for groups whose rows are alike, and so say less than their number suggests.

        The start is smoother and is held more firmly, above all where few groups would let the
        rulers fit the groups' own quirks. Small batches hold few rows of each group.
        """
        fewness = min(1, _FEW_INDEPENDENT_ROWS / (n_rows / design_effect)) ** 2
        prior = 4 * (1 + (design_effect - 1) * fewness)
        smoother = replace(self, ridge=3.0, shared=3.0, term_prior=prior, ruler_prior=prior)
        return replace(smoother, batch_rows=192, steps=32, squared_share=0.25)

    def for_size(self, n_rows: float) -> "Recipe":
        """The same for a table of a few dozen rows, whose noise the terms could otherwise fit."""
        smallness = min(1, _TINY_ROWS / n_rows) ** 2
        ridge = self.ridge * max(1, 1 / self.ridge) ** smallness
        return replace(self, ridge=ridge, term_prior=self.term_prior + 6 * smallness)
