"""`fit`, `predict`, `score`, `explain` and `info`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from rogeo.cli import options
from rogeo.cli.options import notify
from rogeo.tables.options import ReadOptions, Roles

ModelFile = Annotated[Path, typer.Argument(help="A file written by `rogeo fit`.")]


def fit(
    file: options.TableFile,
    target: options.Target,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    model: Annotated[
        Literal["geometric", "oge", "roge", "pairs"],
        typer.Option(
            help="oge and roge are the paper's; pairs imitates oge with few nodes.",
            case_sensitive=False,
        ),
    ] = "geometric",
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Weigh all classes equally, however rare.")
    ] = False,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, help="For the nodes and the folds.")
    ] = 0,
    *,
    roles: Roles,
    test: options.Test = None,
    reading: ReadOptions,
    nodes: Annotated[
        str | None,
        typer.Option(
            metavar="COUNT|auto", help="How many nodes.", show_default="64 for pairs, else auto"
        ),
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Train a model on a table, estimate its accuracy and save it."""
    from rogeo.api.fitting import fit_model

    settings = {**vars(roles), **vars(reading)}
    print(fit_model(file, target, test, settings, out, model, seed, balanced, nodes, jobs))


def predict(
    model: ModelFile,
    file: options.TableFile,
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    keep: Annotated[
        list[str] | None, typer.Option(help="A column to copy before the predictions; repeatable.")
    ] = None,
    *,
    reading: ReadOptions,
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="P", help="Of two classes, predict the positive one from this probability up."
        ),
    ] = None,
    positive: Annotated[
        str | None,
        typer.Option(
            metavar="CLASS", help="The class that --threshold is for.", show_default="the second"
        ),
    ] = None,
) -> None:
    """Print CSV with one prediction for each row."""
    from rogeo.api.saved_models import predict_table

    predict_table(model, file, reading, keep or (), proba, threshold, positive, sys.stdout, notify)


def score(
    model: ModelFile,
    file: options.TableFile,
    target: Annotated[
        str | None, typer.Option(help="The column of true labels.", show_default="as in training")
    ] = None,
    output_format: options.Format = "text",
    *,
    reading: ReadOptions,
) -> None:
    """Judge a model on a table that has the true labels."""
    from rogeo.api.saved_models import score_table

    print(score_table(model, file, reading, target, output_format, notify), end="")


def explain(
    model: ModelFile,
    file: options.TableFile,
    row: Annotated[
        int, typer.Option(min=1, help="The row of data, from 1; the header is not counted.")
    ],
    top: Annotated[
        int | None,
        typer.Option(
            min=1, help="Also show this many of the pairs that weigh most.", show_default="3 in CSV"
        ),
    ] = None,
    output_format: options.Format = "text",
    *,
    reading: ReadOptions,
) -> None:
    """Show what moved one prediction, and similar training rows."""
    from rogeo.api.saved_models import explain_table_row

    print(explain_table_row(model, file, reading, row, top, output_format, notify), end="")


def info(model: ModelFile) -> None:
    """Show a model's target, estimate, columns and their importance."""
    from rogeo.api.saved_models import describe_saved_model

    print(describe_saved_model(model), end="")
