"""The geometric ensemble's classes under the names that pickles of 1.0.0 and 1.1.0 give them."""

from typing import Any

from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.models.ensemble.warped_kernel import WarpedKernel

_NEW_NAMES = {"marks": "warped_knots", "heights": "amplitudes", "rulers": "kernel"}


class Rulers(WarpedKernel):
    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_renamed(state))


class RulerScorer(KernelScorer):
    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(_renamed(state))


class Landmarks:
    """A cache that release 1.0.0 pickled with a scorer. The scorer drops it."""


def _renamed(state: dict[str, Any]) -> dict[str, Any]:
    return {_NEW_NAMES.get(name, name): value for name, value in state.items()}
