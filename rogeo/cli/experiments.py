"""`run`, `compare`, `report` and `check`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rogeo.cli import options
from rogeo.cli.options import notify
from rogeo.errors import RogeoError, counted, listing

if TYPE_CHECKING:
    from rogeo.experiment.runner import Experiment

_HEADLINE_TABLES = ("failures", "table2", "per-set")


def run(
    config: Annotated[str, typer.Argument(help="A YAML file, or a shipped name such as table2.")],
    out: options.Out = None,
    jobs: options.Jobs = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    data_dir: options.DataDir = Path("data"),
    source: options.LocalSource = "auto",
) -> None:
    """Cross-validate a config's methods, resuming where it stopped."""
    from rogeo.experiment.config import find_config, load_config
    from rogeo.experiment.folder import is_run_folder
    from rogeo.experiment.inputs import load_input
    from rogeo.experiment.plan import variants_of
    from rogeo.experiment.runner import Experiment

    path = find_config(config)
    settings = load_config(path)
    variants_of(settings)  # names a wrong method before any download
    inputs = [load_input(s, path.parent, data_dir, source == "bundled") for s in settings.datasets]
    for data in inputs:
        for line in data.summary:
            notify(f"{data.name}: {line}")
    out = out or (path.parent if is_run_folder(path.parent) else Path("runs", path.stem))
    _carry_out(Experiment.of(settings, inputs), out, jobs, scheduler, config_path=path)


def compare(
    file: options.TableFile,
    target: options.Target,
    out: options.Out = None,
    exclude: options.Exclude = None,
    categorical: options.Categorical = None,
    numeric: options.Numeric = None,
    date: options.Date = None,
    missing: options.Missing = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    jobs: options.Jobs = None,
) -> None:
    """Compare OGE, ROGE and tuned baselines on your own table."""
    from joblib import cpu_count

    from rogeo.experiment.compare import propose
    from rogeo.experiment.config import DatasetSpec
    from rogeo.experiment.inputs import load_for_compare
    from rogeo.experiment.runner import Experiment
    from rogeo.runtime.files import require_writable
    from rogeo.tables.sources.files import table_name

    out = out or Path("runs", table_name(file))
    require_writable(out / "config.yaml")
    spec = DatasetSpec(
        path=str(file),
        target=target,
        exclude=exclude or [],
        categorical=categorical or [],
        numeric=numeric or [],
        date=date or [],
        missing=missing,
        header=header,
        decimal=decimal,
        day_first=day_first,
        encoding=encoding,
        sheet=sheet,
    )
    spec, data, copies = load_for_compare(spec, out)
    proposal = propose(spec, data, jobs or cpu_count())
    experiment, cv = Experiment.of(proposal.config, [data]), proposal.config.cv
    for line in data.summary:
        notify(line)
    lighter = ", lighter than usual as the table is large" if proposal.is_light else ""
    notify(f"Protocol: {cv.folds} folds, {counted(cv.repeats, 'repeat')}{lighter}.")
    costs = listing(f"{name} {seconds:,.0f}" for name, seconds in proposal.seconds.items())
    notify(f"Estimated seconds on one core: {costs}.")
    for name, reason in proposal.config.skipped.items():
        notify(f"Skipping {name}: {reason}.")
    _carry_out(experiment, out, jobs, copies=copies)


def _carry_out(
    experiment: "Experiment",
    out: Path,
    jobs: int | None,
    scheduler: str | None = None,
    config_path: Path | None = None,
    copies: dict[str, bytes] | None = None,
) -> None:
    """Run, save and print. With no ``config_path``, the config is `compare`'s own."""
    from joblib import cpu_count

    from rogeo.experiment.folder import claim, write_outputs
    from rogeo.experiment.store import RecordStore
    from rogeo.report.build import RENDERERS, build_report, report_files
    from rogeo.report.summary import ReportOptions

    with claim(out, notify):
        base = config_path.parent if config_path else Path()
        experiment = experiment.with_paths(lambda path: _relative(base / path.expanduser(), out))
        is_input = (
            config_path is not None and config_path.resolve() == (out / "config.yaml").resolve()
        )
        name = "config.resolved.yaml" if is_input else "config.yaml"
        config_file = {name: experiment.config.as_yaml().encode()}
        write_outputs(out, config_file | (copies or {}), notify, remove_stale=False)
        store = RecordStore(out / "records")
        stored = experiment.stored(store)
        n_stored = sum(step.key in stored for step in experiment.steps)
        notify(f"{len(experiment.steps) - n_stored:,} folds to fit, {n_stored:,} already stored.")
        try:
            finished = experiment.run(store, stored, jobs or cpu_count(), scheduler)
        except KeyboardInterrupt:
            notify("Stopped. Finished folds are kept, and the same command resumes.")
            raise
        finished.save(out)
        document = build_report(finished, ReportOptions())
        write_outputs(out, config_file | report_files(finished, document), notify)
    print(RENDERERS["text"](document if config_path else document.only(_HEADLINE_TABLES)), end="")
    notify(f"The full report is {out / 'report.html'}, with Markdown, LaTeX and CSV beside it.")
    if config_path is None:
        notify(f"To change the experiment, edit {out / name} and pass it to `rogeo run`.")
    if failures := finished.manifest["failures"]:
        first = failures[0]
        notify(
            f"{counted(len(failures), 'fold')} failed"
            + "; {method} on {dataset}: {error}".format(**first)
        )
        raise typer.Exit(1)


def _relative(path: Path, start: Path) -> str:
    try:
        return os.path.relpath(path.resolve(), start.resolve())
    except ValueError:  # on another drive
        return str(path.resolve())


def report(
    folder: Annotated[Path, typer.Argument(help="A finished run's folder.")],
    output_format: options.Format = "text",
    metric: Annotated[
        Literal["accuracy", "balanced_accuracy", "f1", "auc", "log_loss"],
        typer.Option(help="Computed from the stored predictions.", case_sensitive=False),
    ] = "accuracy",
    margin: Annotated[
        float | None,
        typer.Option(
            min=1e-9, max=100, help="For equivalence, in points.", show_default="the config's"
        ),
    ] = None,
    reference: Annotated[
        str | None, typer.Option(help="The method to compare with.", show_default="the first")
    ] = None,
    table: Annotated[str | None, typer.Option(help="Print one table, such as table2.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Also write every format and figure into this new folder.")
    ] = None,
) -> None:
    """Report a finished run again, with no refit."""
    from rogeo.experiment.folder import claim, write_outputs
    from rogeo.experiment.results import Run
    from rogeo.report.build import RENDERERS, build_report, report_files
    from rogeo.report.summary import ReportOptions

    finished = Run.load(folder)
    document = build_report(finished, ReportOptions(metric, margin, reference))
    if table and table not in (names := [found.name for found in document.tables]):
        raise RogeoError(f"this report has no table {table!r}; choose from {listing(names)}")
    if out:
        with claim(out, notify):
            write_outputs(out, report_files(finished, document), notify, remove_stale=False)
    print(RENDERERS[output_format](document.only([table]) if table else document), end="")
    if failures := finished.manifest["failures"]:
        notify(f"This run is incomplete: {counted(len(failures), 'fold')} failed.")


def check() -> None:
    """Recompute the paper's counts and our baseline; exit 1 on a drift."""
    from rogeo.experiment.check import run_checks

    groups = run_checks()
    for title, checks in groups.items():
        print(f"{title}: {sum(c.holds for c in checks)} of {len(checks)} hold")
        for drift in (c for c in checks if not c.holds):
            print(f"  DRIFT {drift.name}: expected {drift.expected:.8g}, got {drift.measured:.8g}")
    if not all(c.holds for checks in groups.values() for c in checks):
        raise typer.Exit(1)
