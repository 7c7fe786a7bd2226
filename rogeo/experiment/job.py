"""Carry out a plan: run its folds, and keep the results in a folder if there is one."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rogeo.errors import counted, listing
from rogeo.experiment.config.file import as_yaml
from rogeo.experiment.config.schema import Config
from rogeo.experiment.execution.runner import Execution, Runner, methods_to_refit, runner_for
from rogeo.experiment.finished_run import Run
from rogeo.experiment.notices import Notices
from rogeo.experiment.plan import Plan
from rogeo.experiment.report.build import build_report, report_files
from rogeo.experiment.report.summary import ReportOptions
from rogeo.experiment.storage import folder
from rogeo.experiment.storage.records import RecordStore
from rogeo.experiment.storage.results import Results
from rogeo.migrations.run_folder import refit_notice


@dataclass(frozen=True)
class Job:
    """A plan, with where its config came from and how it talks to the user."""

    plan: Plan
    notices: Notices
    base: Path = Path()  # The config's relative paths start here.
    config_path: Path | None = None
    copies: dict[str, bytes] = field(default_factory=dict)  # The run's folder keeps these files.

    def carry_out(self, out: Path | None, where: Execution, refit: tuple[str, ...]) -> Run:
        refitted = methods_to_refit(self.plan.variants, refit)
        modules = (self.base / Path(self.plan.config.modules_in or "").expanduser()).resolve()
        plan = replace(self.plan, config=self._as_seen_from(out, modules)) if out else self.plan
        with runner_for(plan, [str(modules)], where) as runner:
            if out is None:
                run = Run(self._with_own_scorers(runner.run()), self.notices)
            else:
                with folder.claim(out, self.notices.alert):
                    for data in plan.inputs:  # The folder has each row's label.
                        data.readers.restrict(out)
                    run = self._run_into(out, plan.config, runner, refitted)
        if len(failures := run.failures):
            first = failures.iloc[0]
            place = out / folder.FAILURES if out else "the run's `failures`"
            self.notices.alert(
                f"{counted(len(failures), 'fold')} failed; {first['method']} on "
                f"{first['dataset']}: {first['error'].rstrip('.')}. The tracebacks are in {place}. "
                "To stop at the first, use `rogeo run --debug`, or debug=True in Python."
            )
        return run

    def _run_into(self, out: Path, config: Config, runner: Runner, refit: set[str]) -> Run:
        if self.plan.extent != self.plan.whole:
            folder.require_nothing_lost(out, self.plan.extent)
        kept = folder.keep_earlier_version(out)
        is_input = (
            self.config_path and self.config_path.resolve() == (out / "config.yaml").resolve()
        )
        files = {"config.resolved.yaml" if is_input else "config.yaml": as_yaml(config).encode()}
        folder.write_outputs(out, files | self.copies, self.notices.alert, remove_stale=False)
        self._resume(out, runner, refit, kept)
        try:
            results = runner.run()
        except KeyboardInterrupt:
            self.notices.inform("Finished folds are kept, and the same command resumes.")
            raise
        results.save(out)
        results = self._with_own_scorers(results)
        files |= report_files(results, build_report(results, ReportOptions()))
        folder.write_outputs(out, files, self.notices.alert)
        return Run(results, self.notices)

    def _with_own_scorers(self, results: Results) -> Results:
        """The results about the config's metrics, as scorer objects are never stored."""
        config, manifest = self.plan.config, results.manifest
        own = manifest.config.replace(
            metric=config.metric, lead_with=config.lead_with, margin=config.margin
        )
        return replace(results, manifest=manifest.replace(config=own))

    def _resume(self, out: Path, runner: Runner, refit: set[str], kept: Path | None) -> None:
        """Load the folds that ``out`` has stored. ``kept`` is where any older results now are."""
        store = RecordStore(out / "records")
        if changed := runner.resume(store, refit):
            self.notices.inform(f"Changed since its folds were stored: {listing(changed, 5)}.")
        if notice := refit_notice(out, kept, bool(runner.records)):
            self.notices.alert(notice)
        n_stored = sum(step.key in runner.records for step in self.plan.steps)
        n_left = len(self.plan.steps) - n_stored
        self.notices.inform(f"{n_left:,} folds to fit, {n_stored:,} already stored.")

    def _as_seen_from(self, out: Path, modules: Path) -> Config:
        """The config with its paths relative to the run's folder, so that it runs from there."""

        def moved(location: Any) -> Any:
            is_path = isinstance(location, str)
            return _relative(self.base / Path(location).expanduser(), out) if is_path else location

        config = self.plan.config
        datasets = [
            spec.model_copy(
                update={"path": moved(spec.path), "test": moved(spec.test)}
                | ({"name": spec.label} if spec.path else {})
            )
            for spec in config.datasets
        ]
        needs_modules = any(step.task.method.outside_code for step in self.plan.steps)
        modules_in = _relative(modules, out) if needs_modules else None
        return config.model_copy(update={"datasets": datasets, "modules_in": modules_in})


def _relative(path: Path, start: Path) -> str:
    try:
        return os.path.relpath(path.resolve(), start.resolve())
    except ValueError:  # On Windows, no relative path leads to another drive.
        return str(path.resolve())
