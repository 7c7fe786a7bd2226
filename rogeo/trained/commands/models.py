"""`fit`, `predict`, `score`, `explain`, `drift` and `info`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from rogeo import command_options as options
from rogeo.command_options import notify_wrapped, show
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
    from joblib import cpu_count

    from rogeo.trained.commands.fitting import fit_and_save, named_classifier
    from rogeo.trained.decision import DecisionOptions
    from rogeo.trained.options import FitOptions

    options.require_one_order(roles, no_order)
    asked = FitOptions(
        classifier=named_classifier(model, seed=seed, balanced=balanced, nodes=nodes),
        roles=roles,
        reading=reading,
        decision=DecisionOptions(
            positive=positive, threshold=threshold, miss_cost=miss_cost, recall=recall
        ),
        may_order_by_date=not no_order,
        cross_validates=True,
        tests_every_fold=out_of_fold is not None,
        seed=seed,
        jobs=jobs or cpu_count(),
        verbose=True,
    )
    print(fit_and_save(file, target, asked, test=test, out=out, out_of_fold=out_of_fold))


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
    from rogeo.trained.commands.saved_models import predict_table
    from rogeo.trained.file.reading import load_model
    from rogeo.trained.predicting import OutputColumns

    opened = load_model(model).overruled(threshold, positive)
    if positive is not None and opened.threshold_ is None:
        raise RogeoError("--positive names the class for --threshold; give that too")
    columns = OutputColumns(
        kept=keep or (), probabilities=proba, n_reasons=reasons, cautions=caution
    )
    predict_table(opened, file, reading, columns, sys.stdout)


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
    from rogeo.trained.file.reading import load_model
    from rogeo.trained.report.scores import render_scores
    from rogeo.trained.scoring import score_table

    notes: list[str] = []  # They wait, so that a refusal is one line.
    scored = score_table(
        load_model(model).overruled(threshold, positive),
        file,
        reading,
        notes.append,
        target=target,
        has_other_threshold=threshold is not None,
    )
    if check and not scored.check.judged:
        raise RogeoError(f"--check has nothing to go by, as {scored.why_no_verdict}")
    for note in notes:
        notify_wrapped(note)
    show(render_scores(scored, output_format, full))
    if check and scored.check.shortfalls:
        raise typer.Exit(1)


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
    from rogeo.trained.commands.saved_models import explain_one, read_row
    from rogeo.trained.file.reading import load_model

    opened = load_model(model).overruled(threshold, positive)
    found = read_row(opened, file, reading, row)
    show(explain_one(opened, found, number=row, top=top, form=output_format, is_full=full))


def drift(
    model: ModelFile,
    file: options.TableFile,
    output_format: options.Format = "text",
    *,
    reading: ReadOptions,
    full: options.Full = False,
) -> None:
    """Name the columns that have changed since training; exit 1 if any."""
    from rogeo.documents.formats import render
    from rogeo.trained.file.reading import load_model
    from rogeo.trained.report.drift import drift_document

    found = load_model(model).drift_of(file, reading, notify_wrapped)
    show(render(drift_document(found, is_whole=full or output_format == "csv"), output_format))
    if found["drifted"].any():
        raise typer.Exit(1)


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
    from rogeo.documents.formats import render
    from rogeo.migrations.model_page import shareable_of_named_rows
    from rogeo.trained.file.reading import load_model
    from rogeo.trained.report.info import describe_model
    from rogeo.trained.report.page import model_page

    opened = load_model(model)
    if output_format == "text":
        show(describe_model(opened, is_whole=full))
    else:
        page = model_page(opened, opened.shareable or shareable_of_named_rows(opened))
        show(render(page, output_format))
