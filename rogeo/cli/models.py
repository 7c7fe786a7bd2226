"""`fit`, `predict`, `score`, `explain` and `info`."""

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
    from rogeo.report.model_info import advice_on_missed_classes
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
    assert fitted.estimate_ is not None
    print(fitted.estimate_, *advice_on_missed_classes(fitted.estimate_, model, balanced), sep="\n")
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
    from rogeo.report.predictions import write_predictions
    from rogeo.tables.options import ReadOptions
    from rogeo.trained.model import load_model
    from rogeo.trained.predicting import Threshold

    trained = load_model(model)
    rule = Threshold.of(trained, threshold, positive)
    reading = ReadOptions(
        missing=missing,
        header=header,
        decimal=decimal,
        day_first=day_first,
        encoding=encoding,
        sheet=sheet,
    )
    batches = trained.preparation.rows(file, reading, keep or (), notify)
    if not write_predictions(trained, batches, proba, sys.stdout, notify, rule):
        raise RogeoError(f"{file} is empty: it has a header but no rows")
    if rule and positive is None:
        notify(
            f"Note: the threshold is for {trained.labels[1]!r}; --positive names the other class."
        )


def score(
    model: ModelFile,
    file: options.TableFile,
    target: Annotated[
        str | None, typer.Option(help="The column of true labels.", show_default="as in training")
    ] = None,
    output_format: options.Format = "text",
    missing: options.Missing = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
) -> None:
    """Judge a model on a table that has the true labels."""
    from rogeo.report.formats import render
    from rogeo.report.judgement import judgement_document
    from rogeo.tables.options import ReadOptions
    from rogeo.trained.judging import judge
    from rogeo.trained.model import load_model

    reading = ReadOptions(
        missing=missing,
        header=header,
        decimal=decimal,
        day_first=day_first,
        encoding=encoding,
        sheet=sheet,
    )
    judgement = judge(load_model(model), file, target, reading, notify)
    print(render(judgement_document(judgement, output_format == "html"), output_format), end="")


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
    missing: options.Missing = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
) -> None:
    """Show what moved one prediction, and similar training rows."""
    from rogeo.report.explanation import row_document
    from rogeo.report.formats import render
    from rogeo.tables.options import ReadOptions
    from rogeo.trained.model import load_model

    trained, n_rows, values = load_model(model), 0, None
    reading = ReadOptions(
        missing=missing,
        header=header,
        decimal=decimal,
        day_first=day_first,
        encoding=encoding,
        sheet=sheet,
    )
    for rows in trained.preparation.rows(file, reading, (), notify):  # to the end, for its notes
        if n_rows < row <= n_rows + len(rows.values):
            values = rows.values[row - 1 - n_rows].copy()
        n_rows += len(rows.values)
    if values is None:
        raise RogeoError(f"{file} has {counted(n_rows, 'row')}, so there is no row {row}")
    document = row_document(trained, values, row, top, is_whole=output_format == "csv")
    print(render(document, output_format), end="")


def info(model: ModelFile) -> None:
    """Show a model's target, estimate, columns and their importance."""
    from rogeo.report.model_info import describe_model
    from rogeo.trained.model import load_model

    print(describe_model(load_model(model)), end="")
