"""Run a plan: check its methods, fit the folds that are not current, and gather the results."""

import os
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from rogeo.errors import RogeoError, listing
from rogeo.experiment.execution.cluster import Cluster
from rogeo.experiment.execution.debugging import borrowed_process
from rogeo.experiment.execution.footprint import CurrentCode, outside_part
from rogeo.experiment.execution.local import LocalCores, Workplace
from rogeo.experiment.execution.worker import TrialBuild, WorkerSettings
from rogeo.experiment.methods import check_method
from rogeo.experiment.plan import Plan, Variant
from rogeo.experiment.storage.manifest import DatasetEntry, Failure, Manifest, Settings
from rogeo.experiment.storage.provenance import software
from rogeo.experiment.storage.records import RecordStore
from rogeo.experiment.storage.results import Results
from rogeo.experiment.task import Record
from rogeo.runtime.clock import CLOCK_NAME
from rogeo.runtime.progress import progress
from rogeo.runtime.workers.pool import Pool
from rogeo.tables.labels import Labels

EVERY_METHOD = "all"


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


def _trial_builds(
    variants: list[Variant], labels: dict[str, Labels]
) -> Iterator[tuple[str, TrialBuild]]:
    """Yield each form in which a method runs, with its name and the labels that it meets."""
    for variant in (variant for variant in variants if variant.method.draw == 0):
        others = [own for name, own in labels.items() if name not in variant.params_for]
        if others or not variant.params_for:
            yield repr(variant.family), TrialBuild(variant.method, others)
        for name in variant.params_for:
            own = [labels[name]] if name in labels else []
            yield f"{variant.family!r} on {name}", TrialBuild(variant.method_on(name), own)


def methods_to_refit(variants: list[Variant], names: Collection[str]) -> set[str]:
    by_variant = {v.name: {EVERY_METHOD, *v.names} for v in variants}
    for name in names:
        if not any(name in known for known in by_variant.values()):
            families = listing(dict.fromkeys(variant.family for variant in variants))
            raise RogeoError(f"no method {name!r} to refit; choose {EVERY_METHOD} or {families}")
    return {variant for variant, known in by_variant.items() if known.intersection(names)}


@dataclass(frozen=True)
class Execution:
    """Where folds run: in local workers, on a Dask cluster, or with ``debug`` in this process."""

    jobs: int
    scheduler: str | None = None
    debug: bool = False


@contextmanager
def runner_for(plan: Plan, module_folders: list[str], where: Execution) -> Iterator["Runner"]:
    """Yield a runner whose methods have all been checked, so mistakes come before any fitting."""
    settings = WorkerSettings(tuple(module_folders), plan.config.timeout)
    workplace: Workplace
    build: Callable[[TrialBuild], Record]
    with ExitStack() as stack:
        if where.debug:
            here = stack.enter_context(borrowed_process(module_folders))
            workplace, build = here, here.build
        else:
            pool = stack.enter_context(closing(Pool()))
            build = partial(settings.ask, pool)
            if where.scheduler:
                workplace = Cluster(where.scheduler, settings)
            else:
                workplace = LocalCores(pool, settings, where.jobs)
        stack.callback(workplace.close)
        runner = Runner(plan, workplace, CurrentCode([*module_folders, *sys.path]))
        runner.check_methods(build)
        yield runner


class Runner:
    def __init__(self, plan: Plan, workplace: Workplace, code: CurrentCode) -> None:
        self._plan, self._workplace, self._code = plan, workplace, code
        self._store: RecordStore | None = None
        self.records: dict[str, Record] = {}

    def check_methods(self, build: Callable[[TrialBuild], Record]) -> None:
        labels = {data.name: data.dataset.labels for data in self._plan.inputs}
        check_own_methods(self._plan.variants, labels)
        asked_elsewhere, trials = set(), _trial_builds(self._plan.variants, labels)
        for name, request in sorted(trials, key=lambda named: named[1].method.outside_code):
            code = request.method.outside_code
            if code:
                self._check_here(name, build(request))
            if code not in asked_elsewhere:
                asked_elsewhere.add(code)
                self._check_elsewhere(name, self._workplace.check(request))

    def _check_here(self, name: str, answer: Record) -> None:
        if problem := answer.get("error"):
            is_absent = "ModuleNotFoundError" in problem
            remedy = "; put that module beside the config, or install it" if is_absent else ""
            raise RogeoError(f"method {name}: {problem}{remedy}")

    def _check_elsewhere(self, name: str, answers: dict[str, Record]) -> None:
        for address, answer in answers.items():
            if problem := answer.get("error") or self._mismatch(answer):
                raise RogeoError(
                    f"method {name} on the Dask worker {address}: {problem}; give it the same "
                    "versions, and your modules on its PYTHONPATH"
                )

    def resume(self, store: RecordStore, refit: set[str]) -> list[str]:
        """Load the stored folds that are current. Return the code that outdated the rest."""
        self._store, changed = store, set()
        for step in self._plan.steps:
            # They are removed now, or a run that is stopped would resume with them.
            if step.method in refit:
                store.remove(step.key)
        for step in self._plan.steps:
            if record := store.get(step.key):
                if outdated_by := self._code.changed(record["footprint"]):
                    changed.update(outdated_by)
                else:
                    self.records[step.key] = record
        return sorted(changed)

    def run(self) -> Results:
        steps = list({s.key: s for s in self._plan.steps if s.key not in self.records}.values())
        with progress("Fitting folds", len(steps), delay=0 if steps else 2) as show:
            show(0)
            for done, (step, record) in enumerate(self._workplace.run(steps), 1):
                if "error" not in record and (problem := self._mismatch(record)):
                    record = {"error": f"{problem}, or was edited during the run", "traceback": ""}
                if self._store and "error" not in record:
                    self._store.put(step.key, record)
                self.records[step.key] = record
                show(done)
        return self._gather()

    def _mismatch(self, record: Record) -> str | None:
        # A file that was loaded by its path may be a worker's own temporary one.
        names = [n for n in self._code.changed(record["footprint"]) if not os.path.isabs(n)]
        return f"the worker's {listing(names, 3)} differs from this machine's" if names else None

    def _gather(self) -> Results:
        plan = self._plan
        places = {data.name: data.dataset.records for data in plan.inputs}
        rows, code = [], {variant.name: dict[str, str]() for variant in plan.variants}
        failures = []
        for step in plan.steps:
            record = self.records[step.key]
            if "error" in record:
                cause = {"error": record["error"], "traceback": record["traceback"]}
                failures.append(Failure(**step.place(), **cause))
            else:
                source_rows = places[step.dataset][step.task.data.split.test]
                rows.append(step.place() | record | {"source_rows": source_rows})
                code[step.method] |= outside_part(record["footprint"])
        manifest = Manifest(
            config=Settings(**plan.config.resolved()),
            datasets=[
                DatasetEntry(**dict(data.describe()), **dict(splitting))
                for data, splitting in zip(plan.inputs, plan.splittings, strict=True)
            ],
            methods=[variant.describe(code[variant.name]) for variant in plan.variants],
            whole=plan.whole,
            failures=failures,
            software=software(),
            clock=CLOCK_NAME,
            finished=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        return Results.of(manifest, rows)
