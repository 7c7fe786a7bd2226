"""Every hand-set number that shapes the geometric ensemble, each with its reason.

docs/benchmarks.md shows what each rule buys. Block sizes and guards against rounding do not shape
the model, and stay beside the code that they serve.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

# Solving for the weights takes time in the cube of the nodes. This many take about a second.
AUTO_NODES = 2000

# Input warping. Quantile bins follow a skewed feature, and 32 can place a threshold closely.
N_BINS = 32
# One bin holds too few rows to learn a factor from, so the bins share a few overlapping stretches.
N_STRETCHES = 8
# A two-valued feature starts at about the mean distance between two values of any other feature.
TWO_VALUES_APART = 0.35

# Adam. There are only a few dozen steps, so the rate is high and both memories are short.
LEARNING_RATE, MOMENTUM, SCALE_MOMENTUM = 0.25, 0.8, 0.95
# A local batch has several neighbourhoods, so that it holds both near and distant rows.
NEIGHBOURHOODS = 4
# A larger group would fill a neighbourhood, and leave no near row to predict it from.
LARGEST_LOCAL_GROUP = 50
# In learning, a row's weight divides its noise. These bounds keep the batch's matrix invertible.
NOISE_WEIGHT_BOUNDS = 1e-6, 10.0

# Inducing points. A pilot model only ranks the rows by its doubt, so a small one is enough.
PILOT_ROWS = 1000
# A row far from the boundary keeps this much of the mean chance, so that every region has ends.
LEAST_CHANCE = 0.1

# The logistic fit's passes over the working rows, before and after its curvatures are estimated.
FIRST_PASSES, LATER_PASSES = 9, 16
# Each pass over all the rows computes the kernel again, so a huge table gets fewer, to save time.
ROWS_IN_ALL_PASSES, FEWEST_PASSES = 2_000_000, 3

# Calibration. The logistic function has slope 1/4 at even odds, so a probability is scaled by 4.
USUAL_SLOPE = 4.0
# A slope and offsets need only this many left-out rows, or this many groups if those hold more.
SCORED_ROWS, SCORED_GROUPS = 4000, 50
# On n rows of noise, learning the kernel gains up to about LUCK / n in left-out log likelihood.
LUCK = 110
# Scores that may be all luck keep this much of their slope, so that they still rank the rows.
LEAST_CREDIT = 0.1
# Each class after the second gives a fit more room to suit its own rows. On n rows, the scores keep
# n / (n + this many rows for each such class) of their slope.
ROWS_PER_EXTRA_CLASS = 2
# The class frequencies of a few rows or groups are smoothed with this many of even classes.
EVEN_ROWS, EVEN_GROUPS = 8, 4

# Groups. The design effect's bounds lie this many standard errors from its estimate. The lower
# bound switches on `Settings.for_groups`, which harms independent rows, so it is the stricter.
DESIGN_EFFECT_ERRORS = -3, 2
# The model is for new groups, so no group of above the median size gets more of the total weight.
LARGEST_GROUP_WEIGHT = 0.1


class Term(NamedTuple):
    """The starting values of one term of the kernel."""

    power: int  # 1 is the city-block distance, and 2 the squared Euclidean one.
    mean_distance: float
    amplitude: float


@dataclass(frozen=True)
class Settings:
    """The numbers that follow the table's size and groups, or that a benchmark varies."""

    # The Laplacian term suits thresholds, and the Gaussian one smooth trends. Both start so that
    # two typical rows are partly alike, where the gradient is greatest.
    terms: tuple[Term, ...] = (Term(1, 1.0, 1.0), Term(2, 0.5, 1.0))
    # Up to `usual_rows` rows cannot move a term far, so they get a fine and a coarse Laplacian one.
    small_table_terms: tuple[Term, ...] = (Term(1, 2.0, 0.5), Term(1, 0.5, 0.5), Term(2, 0.5, 1.0))
    # The noise variance and a group's random effect start small beside the amplitudes.
    ridge: float = 0.3
    group_variance: float = 0.1
    learnt: tuple[str, ...] = ("term", "feature", "stretch", "amplitude", "ridge", "group_variance")

    # These are the precisions of the priors on the logarithms. Every row informs a term, so its
    # prior is weak. The many features and stretches could fit noise, so theirs are firm.
    term_prior: float = 0.1
    feature_prior: float = 10.0
    stretch_prior: float = 5.0
    # The last two are Student's t, which holds noise in check and still lets a real threshold
    # stretch a feature a hundredfold. With 0 they are Gaussian.
    tails: float = 2.0

    # Left-out scores reward any length scale that happens to suit the training rows, so the
    # features' prior is multiplied by (usual_rows / rows)^firmness_power.
    usual_rows: int = 700
    firmness_power: float = 0.8
    # A few dozen rows cannot even choose the terms, so their prior gains up to this precision.
    tiny_rows: int = 50
    tiny_term_prior: float = 6.0

    # A step takes time in the cube of its batch. These sizes are multiples of the vector width.
    batch_rows: int = 704
    # Beyond four batches of rows, a random batch is much sparser than the table, so batches are
    # local. Those can be smaller, and a table that takes seconds anyway can afford larger ones.
    local_batches: bool = True
    large_rows: int = 2816
    large_batch_rows: int = 448
    very_large_rows: int = 10_000
    very_large_batch_rows: int = 576
    # A table of several batches has more to teach, so the steps grow with a power of their number.
    steps: int = 30
    step_growth: float = 0.46
    # Only this many rows learn the kernel and give the ends, which bounds the memory.
    working_rows: int = 20_000

    # Ends near the boundary do the most for the classes, as in the paper's pairs.
    boundary_ends: bool = True
    # The squared fit's possible parts of the weights. The logistic fit has the rest.
    squared_parts: tuple[float, ...] = (0, 0.25, 0.5, 0.75, 1)

    # Groups of alike rows say less than their rows suggest, so their fit starts smoother and is
    # held more firmly, above all below this many independent rows.
    grouped_noise: float = 3.0
    grouped_term_prior: float = 4.0
    few_independent_rows: int = 30
    # Stretches would fit the groups' own quirks.
    unlearnt_in_groups: tuple[str, ...] = ("stretch",)
    # Leaving out whole groups makes a step dearer, and small batches more than halve a fit's time.
    grouped_batch_rows: int = 192

    def for_groups(self, n_rows: int, design_effect: float) -> "Settings":
        """The settings for groups whose rows are alike."""
        fewness = min(1, self.few_independent_rows / (n_rows / design_effect)) ** 2
        return replace(
            self,
            ridge=self.grouped_noise,
            group_variance=self.grouped_noise,
            learnt=tuple(name for name in self.learnt if name not in self.unlearnt_in_groups),
            term_prior=self.grouped_term_prior * (1 + (design_effect - 1) * fewness),
            batch_rows=self.grouped_batch_rows,
        )

    def for_size(self, n_rows: float) -> "Settings":
        """The settings for a table of this effective size."""
        smallness = min(1, self.tiny_rows / n_rows) ** 2
        firmness = (self.usual_rows / n_rows) ** self.firmness_power
        is_very_large = n_rows > self.very_large_rows
        return replace(
            self,
            terms=self.small_table_terms if n_rows <= self.usual_rows else self.terms,
            term_prior=self.term_prior + self.tiny_term_prior * smallness,
            feature_prior=self.feature_prior * firmness,
            large_batch_rows=self.very_large_batch_rows if is_very_large else self.large_batch_rows,
        )
