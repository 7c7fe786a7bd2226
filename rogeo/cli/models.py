"""`fit`, `predict`, `explain` and `info`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from rogeo.cli import options
from rogeo.cli.options import notify
from rogeo.errors import RogeoError, counted

ModelFile = Annotated[Path, typer.Argument(help="A file written by `rogeo fit`.")]


def fit(
    file: options.TableFile,
    target: options.Target,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    model: Annotated[
        Literal["geometric", "oge", "roge"],
        typer.Option(
            help="geometric is this project's; the others are the paper's.", case_sensitive=False
        ),
    ] = "geometric",
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Weigh all classes equally, however rare.")
    ] = False,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, help="For the nodes and the folds.")
    ] = 0,
    exclude: options.Exclude = None,
    categorical: options.Categorical = None,
    numeric: options.Numeric = None,
    date: options.Date = None,
    group: options.Group = None,
    order: options.Order = None,
    test: options.Test = None,
    missing: options.Missing = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
) -> None:
    """Train a model on a table, estimate its accuracy and save it."""
    from rogeo.models.registry import MODELS
    from rogeo.trained.classifier import TableClassifier
    from rogeo.trained.file import require_replaceable

    if balanced and model != "geometric":
        raise RogeoError("OGE and ROGE weigh all rows equally; --balanced needs --model geometric")
    require_replaceable(out)
    classifier = MODELS[model]()
    if model != "oge":
        classifier.set_params(random_state=seed)
    if balanced:
        classifier.set_params(class_weight="balanced")
    fitted = TableClassifier(
        classifier,
        exclude=exclude,
        categorical=categorical,
        numeric=numeric,
        date=date,
        group=group,
        order=order,
        missing=missing,
        header=header,
        decimal=decimal,
        day_first=day_first,
        encoding=encoding,
        sheet=sheet,
        estimate=True,
        verbose=True,
        random_state=seed,
    ).fit(file, target, test)
    fitted.save(out)
    nodes = fitted.classifier_.nodes_
    print(fitted.estimate_)
    print(
        f"Saved {out}: {len(nodes):,} nodes, which hold {len(nodes.ends):,} of the training rows."
    )


def predict(
    model: ModelFile,
    file: options.TableFile,
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    keep: Annotated[
        list[str] | None, typer.Option(help="A column to copy before the predictions; repeatable.")
    ] = None,
    missing: options.Missing = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
) -> None:
    """Print CSV with one prediction for each row."""
    from rogeo.report.predictions import write_predictions
    from rogeo.tables.apply import read_rows
    from rogeo.tables.options import ReadOptions
    from rogeo.trained.file import load_model

    trained = load_model(model)
    reading = ReadOptions(
        missing=missing,
        header=header,
        decimal=decimal,
        day_first=day_first,
        encoding=encoding,
        sheet=sheet,
    )
    batches = read_rows(trained.schema, file, reading, notify, keep or ())
    if not write_predictions(trained, batches, proba, sys.stdout, notify):
        raise RogeoError(f"{file} is empty: it has a header but no rows")


def explain(
    model: ModelFile,
    file: options.TableFile,
    row: Annotated[
        int, typer.Option(min=1, help="The row of data, from 1; the header is not counted.")
    ],
    top: Annotated[int, typer.Option(min=1, help="How many pairs to show.")] = 3,
    output_format: options.Format = "text",
    missing: options.Missing = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
) -> None:
    """Show the pairs of training rows that weigh most in one prediction."""
    from rogeo.report.explanation import explanation_document
    from rogeo.report.formats import render
    from rogeo.tables.apply import read_rows
    from rogeo.tables.options import ReadOptions
    from rogeo.trained.explanation import explain_row
    from rogeo.trained.file import load_model

    trained, n_rows, explanation = load_model(model), 0, None
    reading = ReadOptions(
        missing=missing,
        header=header,
        decimal=decimal,
        day_first=day_first,
        encoding=encoding,
        sheet=sheet,
    )
    for rows in read_rows(trained.schema, file, reading, notify):  # to the end, for its notes
        if n_rows < row <= n_rows + len(rows.values):
            explanation = explain_row(trained, rows.values[row - 1 - n_rows], top)
        n_rows += len(rows.values)
    if explanation is None:
        raise RogeoError(f"{file} has {counted(n_rows, 'row')}, so there is no row {row}")
    print(render(explanation_document(explanation, row), output_format), end="")


def info(model: ModelFile) -> None:
    """Show a model's target, estimate and how it reads each column."""
    from rogeo.report.model_info import describe_model
    from rogeo.trained.file import load_model

    print(describe_model(load_model(model)), end="")
