"""Options and output that several commands share."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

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
    Literal["accuracy", "balanced_accuracy", "f1", "auc", "log_loss"] | None,
    typer.Option(help="What the report is about.", case_sensitive=False, show_default="the run's"),
]
Full = Annotated[bool, typer.Option("--full", help="Print the whole report, not one screen.")]
Refit = Annotated[list[str] | None, typer.Option(help="A method to fit again, or all; repeatable.")]

TableFile = Annotated[
    Path, typer.Argument(help="A CSV, TSV, ARFF, xlsx or Parquet table; - is standard input.")
]
Target = Annotated[
    str, typer.Option(help="The label column: a name, or a position (1 first, -1 last).")
]
Exclude = Annotated[list[str] | None, typer.Option(help="A column to leave out; repeatable.")]
Categorical = Annotated[
    list[str] | None, typer.Option(help="A column to read as categories; repeatable.")
]
Numeric = Annotated[list[str] | None, typer.Option(help="A column to keep as numbers; repeatable.")]
Date = Annotated[list[str] | None, typer.Option(help="A column of dates to use; repeatable.")]
Group = Annotated[
    str | None, typer.Option(help="A column, such as a patient, whose rows are tested together.")
]
Order = Annotated[
    str | None, typer.Option(help="A column of dates or numbers; tests always come after training.")
]
Test = Annotated[Path | None, typer.Option(help="A labelled table to test on, in place of folds.")]
Missing = Annotated[
    list[str] | None,
    typer.Option(help="A word that means missing, in place of NA, ? and the like; repeatable."),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header", help="Whether a row names the columns.", show_default="guess"
    ),
]
Decimal = Annotated[
    Literal[".", ","] | None, typer.Option(help="The decimal mark, where 1,234 leaves it open.")
]
DayFirst = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="The order, where 01/02/2024 leaves it open."),
]
Encoding = Annotated[
    str | None, typer.Option(help="A text file's encoding, such as cp1250.", show_default="guess")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet of an xlsx file.")]


def notify(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
