"""`fit`, `predict`, `explain` and `info`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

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
    nodes: Annotated[
        str | None,
        typer.Option(
            metavar="COUNT|auto", help="How many nodes.", show_default="64 for pairs, else auto"
        ),
    ] = None,
) -> None:
    """Train a model on a table, estimate its accuracy and save it."""
    from rogeo.trained.classifier import TableClassifier
    from rogeo.trained.file import require_replaceable

    classifier = _classifier(model, seed, balanced, nodes)
    require_replaceable(out)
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
    kept = fitted.classifier_.nodes_
    print(fitted.estimate_)
    print(f"Saved {out}: {len(kept):,} nodes, which hold {len(kept.ends):,} of the training rows.")


def _classifier(model: str, seed: int, balanced: bool, nodes: str | None) -> Any:
    from rogeo.models.registry import MODELS

    if balanced and model != "geometric":
        raise RogeoError(f"{model} weighs all rows equally; --balanced needs --model geometric")
    params: dict[str, Any] = {} if model == "oge" else {"random_state": seed}
    if balanced:
        params["class_weight"] = "balanced"
    if nodes is not None:
        if model == "oge":
            raise RogeoError("OGE keeps every node; --nodes needs --model pairs, roge or geometric")
        is_count = nodes.isdecimal() and len(nodes) < 10 and int(nodes) > 0
        if not is_count and nodes.lower() != "auto":
            raise RogeoError(f"--nodes takes a count such as 128, or auto, not {nodes!r}")
        name = "max_nodes" if model == "geometric" else "n_nodes"
        params[name] = int(nodes) if is_count else "auto"
    return MODELS[model](**params)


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
