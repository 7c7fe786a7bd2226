"""`run`, `compare`, `report` and `check`."""

import traceback
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rogeo import command_options as options
from rogeo.command_options import notify
from rogeo.errors import RogeoError, counted, is_raised_by_method
from rogeo.tables.options import ReadOptions, Roles

if TYPE_CHECKING:
    from rogeo.experiment.finished_run import Run


def run(
    config: Annotated[str, typer.Argument(help="A YAML file, or a shipped name such as table2.")],
    out: options.Out = None,
    jobs: options.Jobs = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    data_dir: options.DataDir = Path("data"),
    source: options.LocalSource = "auto",
    metric: options.Metric = None,
    refit: options.Refit = None,
    full: options.Full = False,
    debug: Annotated[
        bool,
        typer.Option(
            "--debug",
            help="Fit every fold in this process, in order, and write nothing. print(), "
            "breakpoint() and the first exception then reach you.",
        ),
    ] = False,
    method: options.Methods = None,
    dataset: options.Datasets = None,
) -> None:
    """Cross-validate a config's methods, resuming where it stopped."""
    from rogeo.experiment.running import default_folder, run_experiment

    out = out or default_folder(config, [*(dataset or []), *(method or [])])
    with _traceback_of_methods():
        finished = run_experiment(
            config,
            out,
            jobs,
            scheduler=scheduler,
            data_dir=data_dir,
            source=source,
            refit=refit or (),
            metric=metric,
            verbose=True,
            debug=debug,
            methods=method or (),
            datasets=dataset or (),
        )
    _show(finished, None if debug else out, full)


@contextmanager
def _traceback_of_methods() -> Iterator[None]:
    """Show a method's error whole, even one of a type that would otherwise get one line."""
    try:
        yield
    except BdbQuit:
        raise typer.Abort from None
    except (Exception, SystemExit) as error:
        if not is_raised_by_method(error):
            raise
        traceback.print_exc()
        raise typer.Exit(1) from None


def compare(
    file: options.TableFile,
    target: options.Target,
    out: options.Out = None,
    *,
    roles: Roles,
    no_order: options.NoOrder = False,
    test: options.Test = None,
    fold: Annotated[
        str | None, typer.Option(help="A column whose values are the test folds.")
    ] = None,
    reading: ReadOptions,
    jobs: options.Jobs = None,
    metric: options.Metric = None,
    refit: options.Refit = None,
    full: options.Full = False,
) -> None:
    """Compare the model of `fit` with OGE, ROGE and tuned baselines."""
    from rogeo.experiment.commands.comparison import compare_on, default_folder
    from rogeo.experiment.config.schema import parse_dataset

    out = out or default_folder(file)
    options.require_one_order(roles, no_order)
    settings = {"path": file, "target": target, "test": test, "fold": fold}
    spec = parse_dataset(settings | vars(roles) | vars(reading))
    finished = compare_on(
        spec, out, may_order_by_date=not no_order, jobs=jobs, metric=metric, refit=refit or ()
    )
    _show(finished, out, full, f"To change it, edit and `rogeo run` {out / 'config.yaml'}")


def _show(finished: "Run", out: Path | None, full: bool, *advice: str) -> None:
    print(finished.report() if full else f"{finished}\n")
    where = f"The whole report is {out / 'report.html'}" if out else "--debug wrote no files."
    print(where, *advice, sep="\n")
    if len(finished.failures):
        raise typer.Exit(1)


def report(
    folder: Annotated[
        list[Path], typer.Argument(help="A finished run's folder; several are joined.")
    ],
    output_format: options.Format = "text",
    metric: options.Metric = None,
    margin: Annotated[
        float | None,
        typer.Option(
            min=1e-9,
            max=100,
            help="For equivalence, in the metric's unit.",
            show_default="the config's",
        ),
    ] = None,
    reference: Annotated[
        str | None, typer.Option(help="The method to compare with.", show_default="the first")
    ] = None,
    table: Annotated[str | None, typer.Option(help="Print one table, such as table2.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Also write every format and figure into this new folder.")
    ] = None,
    method: options.Methods = None,
    dataset: options.Datasets = None,
    fragment: Annotated[
        bool, typer.Option("--fragment", help="Print LaTeX tables to \\input into a paper.")
    ] = False,
    predictions: Annotated[
        str | None,
        typer.Option(metavar="DATASET", help="Print each row's prediction on this set, as CSV."),
    ] = None,
) -> None:
    """Report finished runs again, with no refit."""
    from rogeo.experiment.finished_run import load_run, predictions_as_csv

    finished = load_run(*folder, verbose=True).select(method or (), dataset or ())
    if predictions is None:
        printed = finished.report(
            output_format,
            metric,
            margin=margin,
            reference=reference,
            table=table,
            fragment=fragment,
            out=out,
        )
    elif table or fragment or out or output_format not in ("text", "csv"):
        raise RogeoError(
            "--predictions prints CSV alone; drop --table, --fragment, --out and --format"
        )
    else:
        printed = predictions_as_csv(finished, predictions)
    print(printed, end="")
    n_failed = len(finished.failures)
    if n_failed:
        notify(f"This run is incomplete: {counted(n_failed, 'fold')} failed.")


def check() -> None:
    """Test this installation on known results; exit 1 if any differ."""
    from rogeo.experiment.commands.check import run_checks

    groups = run_checks()
    for title, checks in groups.items():
        print(f"{title}: {sum(c.holds for c in checks)} of {len(checks)} hold")
        for own in checks:
            if not own.holds:
                print(f"  DRIFT {own.name}: expected {own.expected:.8g}, got {own.measured:.8g}")
    if not all(c.holds for checks in groups.values() for c in checks):
        raise typer.Exit(1)
