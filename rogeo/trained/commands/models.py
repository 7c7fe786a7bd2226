"""`fit`, `predict`, `score`, `explain`, `drift` and `info`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from rogeo import command_options as options
from rogeo.command_options import notify, notify_wrapped, show
from rogeo.errors import RogeoError
from rogeo.tables.options import ReadOptions, Roles

ModelFile = Annotated[Path, typer.Argument(help="A file written by `rogeo fit`.")]
Threshold = Annotated[
    float | None,
    typer.Option(
        metavar="P",
        help="Of two classes, predict the positive one from this probability up.",
        show_default="the model's",
    ),
]
Positive = Annotated[
    str | None,
    typer.Option(
        metavar="CLASS",
        help="The class that matters, which --threshold is for.",
        show_default="the model's",
    ),
]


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
    no_order: options.NoOrder = False,
    test: options.Test = None,
    reading: ReadOptions,
    nodes: Annotated[
        str | None,
        typer.Option(
            metavar="COUNT|auto", help="How many nodes.", show_default="64 for pairs, else auto"
        ),
    ] = None,
    jobs: options.Jobs = None,
    positive: Annotated[
        str | None,
        typer.Option(
            metavar="CLASS", help="Of two, the class that matters.", show_default="the rarer"
        ),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="P", help="Predict that class from this probability up.")
    ] = None,
    miss_cost: Annotated[
        float | None,
        typer.Option(metavar="C", help="Set the threshold for a miss that costs C false alarms."),
    ] = None,
    recall: Annotated[
        float | None,
        typer.Option(metavar="R", help="Set the threshold to find this share of that class."),
    ] = None,
    out_of_fold: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each row's test prediction as CSV.")
    ] = None,
) -> None:
    """Train a model on a table, estimate its accuracy and save it."""
    from rogeo.trained.commands.fitting import fit_model

    choice = {
        "positive": positive,
        "threshold": threshold,
        "miss_cost": miss_cost,
        "recall": recall,
    }
    settings = options.with_order(roles, no_order) | vars(reading) | choice
    print(
        fit_model(
            file, target, test, settings, out, model, seed, balanced, nodes, jobs, out_of_fold
        )
    )


def predict(
    model: ModelFile,
    file: options.TableFile,
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    keep: Annotated[
        list[str] | None, typer.Option(help="A column to copy before the predictions; repeatable.")
    ] = None,
    *,
    reading: ReadOptions,
    threshold: Threshold = None,
    positive: Positive = None,
    reasons: Annotated[
        int,
        typer.Option(
            min=0,
            metavar="N",
            help="Add the N columns that most favour each prediction, and their values.",
            show_default=False,
        ),
    ] = 0,
    caution: Annotated[
        bool, typer.Option("--caution", help="Add a column that says why a prediction is a guess.")
    ] = False,
) -> None:
    """Print CSV with one prediction for each row."""
    from rogeo.trained.commands.saved_models import overruled_model, predict_table

    opened = overruled_model(model, threshold, positive)
    if positive is not None and opened.threshold_ is None:
        raise RogeoError("--positive names the class for --threshold; give that too")
    predict_table(opened, file, reading, keep or (), proba, reasons, caution, sys.stdout, notify)


def score(
    model: ModelFile,
    file: options.TableFile,
    target: Annotated[
        str | None, typer.Option(help="The column of true labels.", show_default="as in training")
    ] = None,
    output_format: options.Format = "text",
    *,
    reading: ReadOptions,
    threshold: Threshold = None,
    positive: Positive = None,
    full: options.Full = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 if it does clearly worse than `fit` stated.")
    ] = False,
) -> None:
    """Judge a model on new labelled rows, against what `fit` stated."""
    from rogeo.trained.commands.saved_models import overruled_model, score_table

    account, falls_short = score_table(
        overruled_model(model, threshold, positive),
        file,
        reading,
        target,
        output_format,
        full,
        threshold is not None,
        check,
        notify_wrapped,
    )
    show(account)
    raise typer.Exit(int(check and falls_short))


def explain(
    model: ModelFile,
    file: options.TableFile,
    row: Annotated[
        int, typer.Option(min=1, help="The row of data, from 1; the header is not counted.")
    ],
    top: Annotated[
        int | None,
        typer.Option(
            min=1, help="Also show this many of the pairs that weigh most. CSV then has only those."
        ),
    ] = None,
    output_format: options.Format = "text",
    *,
    reading: ReadOptions,
    threshold: Threshold = None,
    positive: Positive = None,
    full: options.Full = False,
) -> None:
    """Show what moved one prediction, and similar training rows."""
    from rogeo.trained.commands.saved_models import explain_table_row, overruled_model

    opened = overruled_model(model, threshold, positive)
    show(explain_table_row(opened, file, reading, row, top, output_format, full, notify_wrapped))


def drift(
    model: ModelFile,
    file: options.TableFile,
    output_format: options.Format = "text",
    *,
    reading: ReadOptions,
    full: options.Full = False,
) -> None:
    """Name the columns that have changed since training; exit 1 if any."""
    from rogeo.trained.commands.saved_models import check_drift

    account, has_drifted = check_drift(model, file, reading, output_format, full, notify_wrapped)
    show(account)
    raise typer.Exit(int(has_drifted))


def info(
    model: ModelFile,
    output_format: Annotated[
        Literal["text", "html"],
        typer.Option(
            "--format", help="html is a page to share, with figures.", case_sensitive=False
        ),
    ] = "text",
    full: options.Full = False,
) -> None:
    """Show a model's target, estimate, columns and their importance."""
    from rogeo.trained.commands.saved_models import describe_saved_model

    show(describe_saved_model(model, output_format, full))
