"""A page about a model, for a colleague: what to expect of it, and what it goes by.

Every class, value and figure on it comes through a `Shareable`.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from rogeo.documents.document import (
    TWO_COLUMNS,
    Block,
    Column,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
    text_column,
)
from rogeo.errors import in_words, listing, one_line
from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.rows.crowds import FEWEST_ROWS
from rogeo.tables.parsing.dates import as_moments
from rogeo.tables.schema import LARGEST_NUMBER, InputColumn, Kind
from rogeo.trained.contents import Shareable
from rogeo.trained.estimation.estimate import RECALL_OF, figure_title, interval_in_words
from rogeo.trained.explanation.attributions import toward
from rogeo.trained.explanation.effects import Curve
from rogeo.trained.explanation.user_values import in_user_unit, shown
from rogeo.trained.model import TrainedModel
from rogeo.trained.report.estimate import SHORT_OF_RECALL, is_weighted, leading_figures
from rogeo.trained.report.info import MODEL_NAMES, doubts, provenance_lines
from rogeo.trained.report.reliability import reliability_figure

_MOST_CURVES, _MOST_CLASSES, _LONGEST_LABEL = 6, 5, 30
_POINTS_IN_A_LINES_WIDTH = 8
_SAFE_TO_SHARE = Paragraph(
    f"This page leaves out whatever would tell of fewer than {FEWEST_ROWS} rows, or of one "
    "subject, such as a patient. That includes rare classes and categories, the ends of each "
    "range, and all values of a column that may name people."
)


def model_page(model: TrainedModel, shareable: Shareable) -> Document:
    blocks: list[Block] = [Paragraph(" ".join(_facts(model, shareable))), _SAFE_TO_SHARE]
    if len(shareable.classes) < 2:
        blocks.append(Paragraph("The classes have too few rows or subjects for any figure."))
    else:
        blocks += [Heading("What to expect"), *_expectations(model, shareable)]
        blocks += [Heading("What the model goes by"), *_effects(model, shareable)]
    blocks.append(_columns_table(model, shareable))
    blocks += map(Paragraph, provenance_lines(model))
    return Document(f"A model of {model.schema.target!r}", blocks)


def _facts(model: TrainedModel, shareable: Shareable) -> Iterator[str]:
    name = MODEL_NAMES.get(model.provenance.model, model.provenance.model)
    sizes = model.provenance.class_sizes
    trained = f", trained on {sum(sizes):,} rows" if sizes and sum(sizes) >= FEWEST_ROWS else ""
    yield f"The model is {name}{trained}."
    classes = [repr(model.labels[code]) for code in shareable.classes]
    n_withheld = len(model.labels) - len(classes)
    if n_withheld:
        # The other classes' sizes would give these away.
        classes.append(f"{n_withheld} that cannot be shown")
    elif sizes:
        classes = [f"{label} ({size:,} rows)" for label, size in zip(classes, sizes, strict=True)]
    yield f"Its classes are {in_words(classes, len(classes))}."


def _expectations(model: TrainedModel, shareable: Shareable) -> Iterator[Block]:
    estimate, decision = model.estimate_, model.decision
    yield from map(Paragraph, [*doubts(model), str(decision)])
    if estimate is None:
        yield Paragraph("The model was saved with no estimate.")
        return
    names = leading_figures(model)
    if model.positive_class is None:
        names += [name for name in estimate.figures if name.startswith(RECALL_OF)]
    rows = [
        {
            "figure": figure_title(name),
            "expected": interval_in_words(name, estimate.figures[name]),
            "meaning": estimate.meaning(name),
        }
        for name in names
        if name in shareable.figures
    ]
    if not rows:
        yield Paragraph("Too few rows or subjects were tested for any figure.")
        return
    notes = [SHORT_OF_RECALL] if decision.recall else []
    notes += estimate.caveats(is_weighted(model), with_counts=False)
    columns = [text_column("Figure"), text_column("Expected"), text_column("Meaning")]
    caption = f"On new rows, with 95% intervals, from {estimate.test_rows}"
    yield Table("estimate", caption, columns, rows, notes)
    if len(shareable.reliability) > 1:
        about = "the predicted class" if decision.positive is None else repr(decision.positive)
        yield reliability_figure(shareable.reliability, about, decision.threshold)


def _effects(model: TrainedModel, shareable: Shareable) -> Iterator[Block]:
    leading = np.argsort(-model.importances, kind="stable")[:_MOST_CURVES].tolist()
    columns = model.schema.columns
    curves = []
    withheld = []
    for index in leading:
        values = np.array(shareable.values[index], float)
        if len(values) > 1:
            curves.append(Curve(columns[index], values, model.attributor.curve(index, values)))
        else:
            withheld.append(repr(columns[index].name))
    if curves:
        positive = model.decision.positive
        score = "each class's score" if positive is None else f"the score for {positive!r}"
        yield Paragraph(
            f"Each figure shows how {score} moves along one of the leading columns, on average "
            "over the others. At 0 it is that of an average row. The figures describe the model, "
            "not causes, and columns that say the same share their effect."
        )
        series = [_series(model, curve, _leading_classes(shareable, curves)) for curve in curves]
        # The figures share one scale, so that they can be compared.
        reach = max(np.abs(effects).max() for own in series for effects in own.values()) or 1
        for curve, own in zip(curves, series, strict=True):
            yield _figure(model, curve, own, 1.05 * reach)
    if withheld:
        remedy = "" if model.shareable else " A model that is fitted again may show more."
        yield Paragraph(f"There is no figure of {in_words(withheld)}, for privacy.{remedy}")


def _leading_classes(shareable: Shareable, curves: list[Curve]) -> list[int]:
    """Of more than two classes, those that may be shown and whose scores move most."""
    swings = np.sum([np.ptp(curve.effects, axis=0) for curve in curves], axis=0)
    by_swing = np.argsort(-swings, kind="stable").tolist()
    return sorted([code for code in by_swing if code in shareable.classes][:_MOST_CLASSES])


def _series(model: TrainedModel, curve: Curve, classes: list[int]) -> dict[str, np.ndarray]:
    if model.positive_class is None:
        return {model.labels[code]: curve.effects[:, code] for code in classes}
    return {"": toward(model, np.array(model.positive_class)) * curve.effects[:, 0]}


def _figure(
    model: TrainedModel, curve: Curve, series: dict[str, np.ndarray], reach: float
) -> Figure:
    column = curve.column
    caption = f"The effect of {curve.column.name!r}"
    if model.positive_class is None and len(series) < len(model.labels):
        caption += ", on the classes that move most"
    is_on_axis = (curve.values <= LARGEST_NUMBER) & (column.kind != Kind.CATEGORY)
    is_on_axis &= is_on_axis.sum() > 2
    named = np.flatnonzero(~is_on_axis)
    if column.kind == Kind.CATEGORY and len(named) < len(column.categories):
        caption += f", for the {len(named)} commonest categories that may be shown"
    named = named[curve.values[named].argsort(kind="stable")]
    unit = "score"
    if isinstance(model.scorer, KernelScorer):
        unit = "logit" if model.positive_class is None else "log-odds"
    draw = partial(
        _draw,
        curve=curve,
        series=series,
        on_axis=np.flatnonzero(is_on_axis),
        named=named,
        reach=reach,
        unit=unit,
    )
    return Figure("effect", f"{caption}.", (TWO_COLUMNS, 2.0), draw)


def _columns_table(model: TrainedModel, shareable: Shareable) -> Table:
    rows: list[dict[str, Any]] = [
        {"column": c.name, "importance": share, "kind": c.kind, "details": _details(c, values)}
        for c, share, values in zip(
            model.schema.columns, model.importances, shareable.values, strict=True
        )
    ]
    rows.sort(key=lambda row: -row["importance"])
    for name, why in model.schema.dropped.items():
        rows.append({"column": name, "kind": "not used", "details": why})
    columns = [
        Column("Column", ("column",), is_key=True),
        Column("Importance", ("importance",), "{:.1%}", absent=""),
        text_column("Read as", "kind"),
        text_column("Details"),
    ]
    note = "Importance is a column's share of all the columns' effects on the predictions."
    return Table("columns", "The columns, by importance", columns, rows, [note])


def _details(column: InputColumn, values: list[float | None]) -> str:
    """The column's unit, and those of its categories or words that may be shown."""
    is_category = column.kind == Kind.CATEGORY
    codes = [code for code in values if code is not None and (is_category or code > LARGEST_NUMBER)]
    names = filter(None, (in_user_unit(column, code) for code in codes))
    parts = [f"in {column.unit}" if column.unit else "", listing(map(repr, names))]
    if is_category and codes and len(codes) < len(column.categories):
        parts.append("and others")
    return " ".join(filter(None, parts))


def _draw(
    drawing: Any,
    *,
    curve: Curve,
    series: dict[str, np.ndarray],
    on_axis: np.ndarray,
    named: np.ndarray,
    reach: float,
    unit: str,
) -> None:
    """Numbers as a line, and beside it any categories, words or gap as points."""
    widths = []
    if len(on_axis):
        widths.append(_POINTS_IN_A_LINES_WIDTH)
    if len(named):
        widths.append(len(named))
    panels = drawing.subplots(1, len(widths), sharey=True, squeeze=False, width_ratios=widths)[0]
    column = curve.column
    marks = []
    for colour, effects in enumerate(series.values()):
        if len(on_axis):
            values = curve.values[on_axis]
            places = as_moments(values) if column.kind == Kind.DATE else values
            (mark,) = panels[0].plot(places, effects[on_axis], color=f"C{colour}")
            title = f"{column.name} ({column.unit})" if column.unit else column.name
            panels[0].set_xlabel(_label(title))
        if len(named):
            (mark,) = panels[-1].plot(effects[named], "o", color=f"C{colour}")
        marks.append(mark)
    if len(named):
        names = [_label(shown(in_user_unit(column, v))) for v in curve.values[named].tolist()]
        slant = {"rotation": 30, "ha": "right"} if sum(map(len, names)) > 50 else {}
        panels[-1].set_xticks(range(len(named)), names, **slant)
        panels[-1].set_xlim(-0.5, len(named) - 0.5)
    for axes in panels:
        axes.axhline(0, color="0.7", linewidth=1, zorder=0)
    panels[0].set(ylabel=f"Effect ({unit})", ylim=(-reach, reach))
    if len(series) > 1:
        drawing.legend(marks, list(map(_label, series)), loc="outside right upper")


def _label(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
