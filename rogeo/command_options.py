"""Options and output that several commands share."""

import errno
import inspect
import os
import sys
from collections.abc import Callable
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rogeo.errors import RogeoError, visible, wrapped
from rogeo.tables.options import ReadOptions, Roles

Format = Annotated[
    Literal["text", "markdown", "csv", "latex", "html"],
    typer.Option("--format", help="What to print.", case_sensitive=False),
]
Codes = Annotated[list[str] | None, typer.Argument(help="Data set codes.", show_default="the 12")]
DataDir = Annotated[Path, typer.Option(help="The folder of fetched data sets.")]
LocalSource = Annotated[
    Literal["auto", "bundled"],
    typer.Option(help="auto uses a fetched file when there is one, else the bundled copy."),
]
Out = Annotated[Path | None, typer.Option(help="The run's folder.", show_default="runs/NAME")]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Worker processes.", show_default="all cores")
]
Metric = Annotated[
    str | None,
    typer.Option(
        help="What the report is about: accuracy, balanced_accuracy, f1, auc, log_loss, or a "
        "scorer of scikit-learn's, such as matthews_corrcoef.",
        callback=lambda name: name and name.lower(),
        show_default="the run's",
    ),
]
Methods = Annotated[list[str] | None, typer.Option(help="Only this method; repeatable.")]
Datasets = Annotated[list[str] | None, typer.Option(help="Only this data set; repeatable.")]
Full = Annotated[bool, typer.Option("--full", help="Print the whole report, not one screen.")]
Refit = Annotated[list[str] | None, typer.Option(help="A method to fit again, or all; repeatable.")]

TableFile = Annotated[
    Path, typer.Argument(help="A CSV, TSV, ARFF, Parquet or workbook file; - is standard input.")
]
Target = Annotated[
    str, typer.Option(help="The label column: a name, or a position (1 first, -1 last).")
]
Test = Annotated[Path | None, typer.Option(help="A labelled table to test on, in place of folds.")]
NoOrder = Annotated[
    bool, typer.Option("--no-order", help="Shuffle the folds, though a --date is named.")
]


def require_one_order(roles: Roles, no_order: bool) -> None:
    if no_order and roles.order is not None:
        raise RogeoError("--order and --no-order contradict each other; give one")


def notify(message: str) -> None:
    print(visible(message), file=sys.stderr, flush=True)


def notify_wrapped(message: str) -> None:
    notify(wrapped(message))


def show(document: str) -> None:
    """Print a document. CSV keeps a user's text as it is, unless it goes to a terminal."""
    print(visible(document) if sys.stdout.isatty() else document, end="")


def is_closed_pipe(error: OSError) -> bool:
    """Whether the output's reader has gone. Windows reports that as an invalid argument."""
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_invalid)


def leave_closed_pipe() -> int:
    """Drop what is left to print, as in `rogeo predict ... | head`, and give SIGPIPE's status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 141


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one flag for each field of its `Roles` and `ReadOptions` parameters."""
    own = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in own.items() if p.annotation in (Roles, ReadOptions)}

    @wraps(command)
    def call(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{option.name: given.pop(option.name) for option in fields(group)})
        try:
            command(**given)
        except BrokenPipeError:  # typer would turn this error into exit status 1.
            raise typer.Exit(leave_closed_pipe()) from None

    parameters: list[inspect.Parameter] = []
    for name, parameter in own.items():
        if name in groups:
            parameters += map(_flag, fields(groups[name]))
        else:
            parameters.append(parameter)
    vars(call)["__signature__"] = inspect.Signature(parameters)
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call


def _flag(option: Field[Any]) -> inspect.Parameter:
    about = option.metadata
    flag = typer.Option(
        *filter(None, [about["flags"]]), help=about["help"], show_default=about["default"]
    )
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(
        option.name, kind, default=None, annotation=Annotated[option.type, flag]
    )
