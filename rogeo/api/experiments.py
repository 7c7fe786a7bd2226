"""`run_experiment`: from a config to a finished run, with or without a folder."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from joblib import cpu_count

from rogeo.api.finished_run import Run
from rogeo.api.notices import Notices
from rogeo.compat.run_folder import refit_notice
from rogeo.errors import RogeoError, counted, listing
from rogeo.experiment.config.file import find_config, load_config
from rogeo.experiment.config.schema import Config, parse_config
from rogeo.experiment.execution.runner import (
    Runner,
    check_own_methods,
    methods_to_refit,
    runner_for,
)
from rogeo.experiment.inputs import InputData, load_input
from rogeo.experiment.plan import Plan, variants_of
from rogeo.experiment.storage import folder
from rogeo.experiment.storage.records import RecordStore
from rogeo.paper.estimator.validation import is_count, require
from rogeo.report.run.build import build_report, report_files
from rogeo.report.run.summary import ReportOptions
from rogeo.tables.options import as_words


def run_experiment(
    config: str | os.PathLike[str] | dict[str, Any],
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    *,
    scheduler: str | None = None,
    data_dir: str | os.PathLike[str] = "data",
    source: str = "auto",
    refit: str | Iterable[str] = (),
    metric: str | None = None,
    verbose: bool = False,
) -> Run:
    """Test a config's methods on its data sets, as `rogeo run` does.

    Parameters
    ----------
    config : path, shipped name or dict
        In a dict, a data set may hold a DataFrame as ``frame``, and a method's ``model`` may be a
        classifier object.
    out : path, default=None
        The run's folder, from which a later call resumes. With None, no run is written.
    jobs : int, default=None
        Worker processes. None means one for each core.
    scheduler : str, default=None
        The address of a Dask scheduler, whose workers then fit the folds.
    data_dir, source
        Where fetched sets are, and "bundled" to ignore them.
    refit : str or list of str, default=()
        Methods whose stored folds are fitted again, or "all".
    metric : str, default=None
        What the report is about, in place of the config's ``metric``.
    verbose : bool, default=False
        Say on standard error how the tables were read and how much is left to fit.
    """
    require(jobs is None or is_count(jobs), "jobs", jobs, "None or a whole number from 1")
    require(source in ("auto", "bundled"), "source", source, '"auto" or "bundled"')
    if isinstance(config, dict):
        path, settings = None, parse_config(config, "the config")
    elif isinstance(config, str | os.PathLike):
        settings = load_config(path := find_config(os.fspath(config)))
    else:
        raise RogeoError(f"config must be a path, a name or a dict, not {type(config).__name__}")
    if metric is not None:
        ReportOptions(metric)  # refuses an unknown one
        settings = settings.model_copy(update={"metric": metric, "lead_with": []})
    base, notices = path.parent if path else Path(), Notices(verbose)
    variants = variants_of(settings)
    check_own_methods(variants, [])  # names a wrong method before any download
    inputs = [load_input(s, base, Path(data_dir), source == "bundled") for s in settings.datasets]
    _say_how_read(inputs, notices)
    job = Job(Plan.of(settings, variants, inputs), notices, base, path)
    return job.carry_out(None if out is None else Path(out), jobs, scheduler, as_words(refit))


def default_folder(config: str) -> Path:
    path = find_config(config)
    return path.parent if folder.is_run_folder(path.parent) else Path("runs", path.stem)


def _say_how_read(inputs: list[InputData], notices: Notices) -> None:
    """Of several tables only the guesses, as the report describes each."""
    tables = [data for data in inputs if data.summary]
    if notices.verbose and len(tables) == 1:
        for line in tables[0].summary:
            notices.inform(f"{tables[0].name}: {line}")
    else:
        for data in tables:
            for note in data.dataset.notes:
                notices.alert(f"{data.name}: Note: {note}.")


@dataclass(frozen=True)
class Job:
    plan: Plan
    notices: Notices
    base: Path = Path()  # where the config's relative paths start
    config_path: Path | None = None
    copies: dict[str, bytes] = field(default_factory=dict)  # for the run's folder to keep

    def carry_out(
        self, out: Path | None, jobs: int | None, scheduler: str | None, refit: tuple[str, ...]
    ) -> Run:
        refitted = methods_to_refit(self.plan.variants, refit)
        modules = (self.base / Path(self.plan.config.modules_in or "").expanduser()).resolve()
        plan = replace(self.plan, config=self._as_seen_from(out, modules)) if out else self.plan
        with runner_for(plan, [str(modules)], jobs or cpu_count(), scheduler) as runner:
            if out is None:
                run = Run(runner.run(), self.notices)
            else:
                with folder.claim(out, self.notices.alert):
                    run = self._run_into(out, plan.config, runner, refitted)
        if len(failures := run.failures):
            first = failures.iloc[0]
            place = out / folder.FAILURES if out else "the run's `failures`"
            self.notices.alert(
                f"{counted(len(failures), 'fold')} failed; {first['method']} on "
                f"{first['dataset']}: {first['error'].rstrip('.')}. The tracebacks are in {place}."
            )
        return run

    def _run_into(self, out: Path, config: Config, runner: Runner, refit: set[str]) -> Run:
        kept = folder.keep_earlier_version(out)
        is_input = (
            self.config_path and self.config_path.resolve() == (out / "config.yaml").resolve()
        )
        files = {"config.resolved.yaml" if is_input else "config.yaml": config.as_yaml().encode()}
        folder.write_outputs(out, files | self.copies, self.notices.alert, remove_stale=False)
        self._resume(out, runner, refit, kept)
        try:
            results = runner.run()
        except KeyboardInterrupt:
            self.notices.inform("Finished folds are kept, and the same command resumes.")
            raise
        results.save(out)
        files |= report_files(results, build_report(results, ReportOptions()))
        folder.write_outputs(out, files, self.notices.alert)
        return Run(results, self.notices)

    def _resume(self, out: Path, runner: Runner, refit: set[str], kept: Path | None) -> None:
        """``kept`` is where an earlier release's results now are."""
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
        needs_modules = any(variant.method.outside_code for variant in self.plan.variants)
        modules_in = _relative(modules, out) if needs_modules else None
        return config.model_copy(update={"datasets": datasets, "modules_in": modules_in})


def _relative(path: Path, start: Path) -> str:
    try:
        return os.path.relpath(path.resolve(), start.resolve())
    except ValueError:  # on another drive
        return str(path.resolve())
