"""Carry out a plan: fit its folds, and keep the results in a folder if there is one."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from rogeo.errors import counted
from rogeo.experiment.config.file import as_yaml
from rogeo.experiment.config.schema import Config
from rogeo.experiment.execution.checks import check_methods
from rogeo.experiment.execution.cluster import Cluster
from rogeo.experiment.execution.debugging import borrowed_process
from rogeo.experiment.execution.footprint import CurrentCode, outside_part
from rogeo.experiment.execution.requests import WorkerSettings
from rogeo.experiment.execution.workplace import LocalCores, Workplace
from rogeo.experiment.finished_run import Run
from rogeo.experiment.notices import Notices
from rogeo.experiment.plan import Plan
from rogeo.experiment.report.build import build_report, report_files
from rogeo.experiment.report.summary import ReportOptions
from rogeo.experiment.resuming import methods_to_refit, resume
from rogeo.experiment.storage import folder
from rogeo.experiment.storage.manifest import DatasetEntry, Failure, Manifest, Settings
from rogeo.experiment.storage.provenance import software
from rogeo.experiment.storage.records import RecordStore
from rogeo.experiment.storage.results import Results
from rogeo.experiment.task import Record
from rogeo.runtime.clock import CLOCK_NAME
from rogeo.runtime.progress import progress


@dataclass(frozen=True, kw_only=True)
class Runner:
    plan: Plan
    notices: Notices
    # Folds run in this many local workers, or on a Dask cluster, or with `debug` in this process.
    jobs: int
    scheduler: str | None = None
    debug: bool = False
    config_path: Path | None = None
    copies: dict[str, bytes] = field(default_factory=dict)  # The run's folder keeps these files.

    def run(self, out: Path | None, refit: Collection[str]) -> Run:
        refitted = methods_to_refit(self.plan.variants, refit)
        with self._workplace() as workplace:
            check_methods(self.plan, workplace, self._code)
            if out is None:
                records = self._fit_folds(workplace, stored={}, store=None)
                results = self._with_own_scorers(_gathered(self.plan, self.plan.config, records))
            else:
                with folder.claim(out, self.notices.alert):
                    results = self._run_into(out, workplace, refitted)
        self._say_what_failed(results.manifest.failures, out)
        return Run(results, self.notices)

    def _run_into(self, out: Path, workplace: Workplace, refit: set[str]) -> Results:
        for data in self.plan.inputs:  # The folder has each row's label.
            data.readers.restrict(out)
        stored = resume(self.plan, out, refit, self._code, self.notices)

        config = self._config_as_seen_from(out)
        own_config = (out / "config.yaml").resolve()
        is_rerun = self.config_path is not None and self.config_path.resolve() == own_config
        files = {"config.resolved.yaml" if is_rerun else "config.yaml": as_yaml(config).encode()}
        folder.write_outputs(out, files | self.copies, self.notices.alert, remove_stale=False)

        try:
            records = self._fit_folds(workplace, stored, RecordStore(out))
        except KeyboardInterrupt:
            self.notices.inform("Finished folds are kept, and the same command resumes.")
            raise

        results = _gathered(self.plan, config, records)
        results.save(out)
        results = self._with_own_scorers(results)
        files |= report_files(results, build_report(results, ReportOptions()))
        folder.write_outputs(out, files, self.notices.alert)
        return results

    def _fit_folds(
        self, workplace: Workplace, stored: dict[str, Record], store: RecordStore | None
    ) -> dict[str, Record]:
        """The ``stored`` records and those of all other steps, which also go into any ``store``."""
        records = dict(stored)
        # Methods with the same settings share their keys, and are fitted once.
        steps = list({s.key: s for s in self.plan.steps if s.key not in stored}.values())
        with progress("Fitting folds", len(steps), delay=0 if steps else 2) as show:
            show(0)
            for n_done, (step, record) in enumerate(workplace.run(steps), 1):
                mismatch = "error" not in record and self._code.mismatch(record["footprint"])
                if mismatch:
                    record = {"error": f"{mismatch}, or was edited during the run", "traceback": ""}
                if store and "error" not in record:
                    store.put(step.key, record)
                records[step.key] = record
                show(n_done)
        return records

    @contextmanager
    def _workplace(self) -> Iterator[Workplace]:
        settings = WorkerSettings(str(self._module_folder), self.plan.config.timeout)
        if self.debug:
            with borrowed_process(settings.module_folder) as here:
                yield here
        elif self.scheduler:
            with closing(Cluster(self.scheduler, settings)) as cluster:
                yield cluster
        else:
            with closing(LocalCores(settings, self.jobs, self.plan.steps)) as cores:
                yield cores

    @property
    def _base(self) -> Path:
        """The folder from which the config's relative paths start."""
        return self.config_path.parent if self.config_path else Path()

    @property
    def _module_folder(self) -> Path:
        return (self._base / Path(self.plan.config.modules_in or "").expanduser()).resolve()

    @cached_property
    def _code(self) -> CurrentCode:
        return CurrentCode([str(self._module_folder), *sys.path])

    def _config_as_seen_from(self, out: Path) -> Config:
        """The config with its paths relative to the run's folder, so that it runs from there."""

        def moved(location: Any) -> Any:
            if not isinstance(location, str):
                return location
            return _relative(self._base / Path(location).expanduser(), out)

        datasets = []
        for spec in self.plan.config.datasets:
            changes = {"path": moved(spec.path), "test": moved(spec.test)}
            if spec.path:
                changes["name"] = spec.label
            datasets.append(spec.model_copy(update=changes))
        needs_modules = any(step.task.method.outside_code for step in self.plan.steps)
        modules_in = _relative(self._module_folder, out) if needs_modules else None
        return self.plan.config.model_copy(update={"datasets": datasets, "modules_in": modules_in})

    def _with_own_scorers(self, results: Results) -> Results:
        """The results about the config's metrics, as scorer objects are never stored."""
        config, manifest = self.plan.config, results.manifest
        own = manifest.config.replace(
            metric=config.metric, lead_with=config.lead_with, margin=config.margin
        )
        return replace(results, manifest=manifest.replace(config=own))

    def _say_what_failed(self, failures: list[Failure], out: Path | None) -> None:
        if not failures:
            return
        first = failures[0]
        place = out / folder.FAILURES if out else "the run's `failures`"
        self.notices.alert(
            f"{counted(len(failures), 'fold')} failed; {first.method} on {first.dataset}: "
            f"{first.error.rstrip('.')}. The tracebacks are in {place}. To stop at the first, use "
            "`rogeo run --debug`, or debug=True in Python."
        )


def _gathered(plan: Plan, config: Config, records: dict[str, Record]) -> Results:
    """The records in the plan's order, with a manifest that has ``config``."""
    source_rows = {data.name: data.dataset.records for data in plan.inputs}
    code = {variant.name: dict[str, str]() for variant in plan.variants}
    rows, failures = [], []
    for step in plan.steps:
        record = records[step.key]
        if "error" in record:
            cause = {"error": record["error"], "traceback": record["traceback"]}
            failures.append(Failure(**step.place(), **cause))
        else:
            tested = source_rows[step.dataset][step.task.data.split.test]
            rows.append(step.place() | record | {"source_rows": tested})
            code[step.method] |= outside_part(record["footprint"])
    manifest = Manifest(
        config=Settings(**config.resolved()),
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


def _relative(path: Path, start: Path) -> str:
    try:
        return os.path.relpath(path.resolve(), start.resolve())
    except ValueError:  # On Windows, no relative path leads to another drive.
        return str(path.resolve())
