"""`fit`, `predict` and `explain`."""

import csv
import shutil
import sys
import tempfile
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
    header: options.Header = None,
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
) -> None:
    """Train a model on a table, estimate its accuracy and save it."""
    from rogeo.data.tables.formats import open_table
    from rogeo.data.tables.labelled import ReadOptions, read_labelled
    from rogeo.models.registry import MODELS
    from rogeo.trained.file import require_replaceable, save_model
    from rogeo.trained.training import estimate_accuracy, train

    if balanced and model != "geometric":
        raise RogeoError("OGE and ROGE weigh all rows equally; --balanced needs --model geometric")
    require_replaceable(out)
    reading = ReadOptions(target, exclude or [], categorical or [], numeric or [], header, decimal)
    table = read_labelled(open_table(file, sheet), str(file), reading)
    for line in table.summary():
        notify(line)
    classifier = MODELS[model]()
    if model != "oge":
        classifier.set_params(random_state=seed)
    if balanced:
        classifier.set_params(class_weight="balanced")
    estimate = estimate_accuracy(table, classifier, seed)
    trained = train(table, classifier)
    save_model(trained, out)
    print(
        f"Estimated accuracy: {estimate.accuracy:.1%} (standard error "
        f"{100 * estimate.standard_error:.1f} points), on {estimate.n_tested:,} rows held out in "
        f"{estimate.n_folds}-fold cross-validation.\n"
        f"Balanced accuracy: {estimate.balanced_accuracy:.1%}. Always naming the commonest class "
        f"would give an accuracy of {estimate.majority:.1%}.\n"
        f"Saved {out}: {trained.classifier.n_nodes_:,} nodes, which hold "
        f"{len(trained.end_values):,} of the training rows."
    )


def predict(
    model: ModelFile,
    file: options.TableFile,
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    header: options.Header = None,
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
) -> None:
    """Print CSV with one prediction for each row."""
    from rogeo.data.tables.formats import open_table
    from rogeo.report.formats.csv import as_text
    from rogeo.trained.file import load_model

    trained = load_model(model)
    soft = trained.with_probabilities() if proba else None
    labels = [as_text(label) for label in trained.labels]
    # Spooled to disk: memory stays flat, and a fault in a late row leaves no partial output.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        writer = csv.writer(spool, lineterminator="\n")
        writer.writerow(["prediction", *(f"probability_{name}" for name in trained.labels if soft)])
        n_rows = 0
        for values in trained.schema.read(
            open_table(file, sheet), str(file), notify, header, decimal
        ):
            X = trained.encoder.transform(values)
            if soft:
                rows = soft.predict_proba(X).tolist()
                writer.writerows([labels[row.index(max(row))], *row] for row in rows)
            else:
                writer.writerows([labels[code]] for code in trained.classifier.predict(X))
            n_rows += len(X)
        if not n_rows:
            raise RogeoError(f"{file} is empty: it has a header but no rows")
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout)
    if labels != trained.labels:
        notify("Note: labels that a spreadsheet would run as formulas start with an apostrophe.")


def explain(
    model: ModelFile,
    file: options.TableFile,
    row: Annotated[
        int, typer.Option(min=1, help="The row of data, from 1; the header is not counted.")
    ],
    top: Annotated[int, typer.Option(min=1, help="How many pairs to show.")] = 3,
    output_format: options.Format = "text",
    header: options.Header = None,
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
) -> None:
    """Show the pairs of training rows that weigh most in one prediction."""
    from rogeo.data.tables.formats import open_table
    from rogeo.report.build import RENDERERS
    from rogeo.report.explanation import explanation_document
    from rogeo.trained.file import load_model

    trained, n_before = load_model(model), 0
    for values in trained.schema.read(open_table(file, sheet), str(file), notify, header, decimal):
        if row <= n_before + len(values):
            explanation = trained.explain_values(values[row - 1 - n_before], top)
            print(RENDERERS[output_format](explanation_document(explanation, row)), end="")
            return
        n_before += len(values)
    raise RogeoError(f"{file} has {counted(n_before, 'row')}, so there is no row {row}")
