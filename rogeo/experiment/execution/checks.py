"""Build each method once before anything is fitted, so that its mistakes come first."""

from collections.abc import Iterator

from rogeo.errors import RogeoError
from rogeo.experiment.execution.footprint import CurrentCode
from rogeo.experiment.execution.requests import TrialBuild
from rogeo.experiment.execution.workplace import Workplace
from rogeo.experiment.methods import check_method
from rogeo.experiment.plan import Plan, Variant
from rogeo.tables.labels import Labels


def check_own_methods(variants: list[Variant], labels: dict[str, Labels]) -> None:
    """Check the methods that have no outside code, and so need no worker.

    ``labels`` are those of each data set that has been loaded.
    """
    for name, trial in _trial_builds(variants, labels):
        if not trial.method.outside_code:
            try:
                check_method(trial.method, trial.label_sets)
            except RogeoError as error:
                raise RogeoError(f"method {name}: {error}") from error


def check_methods(plan: Plan, workplace: Workplace, code: CurrentCode) -> None:
    """Check every method on this machine, and each one's code on any other that would fit it."""
    labels = {data.name: data.dataset.labels for data in plan.inputs}
    check_own_methods(plan.variants, labels)
    trials = sorted(_trial_builds(plan.variants, labels), key=lambda t: t[1].method.outside_code)
    checked_elsewhere = set()
    for name, trial in trials:
        outside_code = trial.method.outside_code
        if outside_code:
            _check_here(name, trial, workplace)
        if outside_code not in checked_elsewhere:
            checked_elsewhere.add(outside_code)
            _check_elsewhere(name, trial, workplace, code)


def _trial_builds(
    variants: list[Variant], labels: dict[str, Labels]
) -> Iterator[tuple[str, TrialBuild]]:
    """Yield each form in which a method runs, with its name and the labels that it meets."""
    for variant in variants:
        if variant.method.draw > 0:  # Its other seeds have the same settings.
            continue
        others = [own for name, own in labels.items() if name not in variant.params_for]
        if others or not variant.params_for:
            yield repr(variant.family), TrialBuild(variant.method, others)
        for name in variant.params_for:
            own = [labels[name]] if name in labels else []
            yield f"{variant.family!r} on {name}", TrialBuild(variant.method_on(name), own)


def _check_here(name: str, trial: TrialBuild, workplace: Workplace) -> None:
    problem = workplace.build_here(trial).get("error")
    if problem:
        is_absent = "ModuleNotFoundError" in problem
        remedy = "; put that module beside the config, or install it" if is_absent else ""
        raise RogeoError(f"method {name}: {problem}{remedy}")


def _check_elsewhere(name: str, trial: TrialBuild, workplace: Workplace, code: CurrentCode) -> None:
    for address, answer in workplace.build_elsewhere(trial).items():
        problem = answer.get("error") or code.mismatch(answer["footprint"])
        if problem:
            raise RogeoError(
                f"method {name} on the Dask worker {address}: {problem}; give it the same "
                "versions, and your modules on its PYTHONPATH"
            )
