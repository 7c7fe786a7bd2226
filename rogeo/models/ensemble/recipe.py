"""The ensemble's fixed settings, named so that benchmarks/ablation.py can change each."""

from dataclasses import dataclass
from typing import NamedTuple


class Term(NamedTuple):
    """The starting values of one term of the similarity."""

    power: int  # 1 for city-block distance, 2 for squared Euclidean
    mean_distance: float
    height: float


@dataclass(frozen=True)
class Recipe:
    terms: tuple[Term, ...] = (Term(1, 2.0, 0.5), Term(1, 0.5, 0.5), Term(2, 0.5, 1.0))
    ridge: float = 0.3
    learnt: tuple[str, ...] = ("term", "feature", "bin", "height", "ridge")
    # The precisions of the priors on the logarithms of what is learnt.
    term_prior: float = 0.1
    ruler_prior: float = 8.0
    heavy_tails: bool = True
    batch_rows: int = 704  # both are multiples of the vector width
    local_batch_rows: int = 448
    steps: int = 27  # for a table of one batch
    local_batches: bool = True
    boundary_ends: bool = True
    squared_share: float = 0.5  # of the weights; the logistic fit has the rest
    working_rows: int = 20_000  # learn the similarity and give the nodes; all rows fit the weights
