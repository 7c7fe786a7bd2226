"""A page about a model, for a colleague: what to expect of it, and what it goes by."""

from functools import partial
from typing import Any

import numpy as np

from rogeo.errors import one_line
from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.report.document import (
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
from rogeo.report.model.estimate import DECISION_FIGURES, decision_figures, threshold_caveats
from rogeo.report.model.info import columns_table, doubts, facts, provenance
from rogeo.report.model.reliability import reliability_figure
from rogeo.tables.parsing.dates import as_moments
from rogeo.tables.schema import LARGEST_NUMBER, Kind
from rogeo.trained.explanation.attributions import toward
from rogeo.trained.explanation.effects import Curve, curve_of
from rogeo.trained.explanation.user_values import in_user_unit, shown
from rogeo.trained.model import TrainedModel

_MOST_CURVES, _MOST_CLASSES, _MOST_CATEGORIES, _LONGEST_LABEL = 6, 5, 10, 30
# A curve is drawn at these quantiles, so that an outlier does not squeeze the rest.
_MIDDLE = np.linspace(0.02, 0.98, 97)


def model_page(model: TrainedModel) -> Document:
    estimate, positive, decision = model.estimate_, model.positive_class, model.decision
    blocks: list[Block] = [Paragraph(" ".join(facts(model, is_whole=True)))]
    blocks += [Heading("What to expect"), *map(Paragraph, doubts(model)), Paragraph(str(decision))]
    if decision.threshold is not None and (figures := dict(decision_figures(estimate))):
        blocks.append(_decision_table(figures, list(threshold_caveats(estimate, decision))))
    blocks.append(Paragraph(str(estimate or "The model was saved with no estimate.")))
    if estimate and estimate.reliability:
        about = "the predicted class" if estimate.positive is None else repr(estimate.positive)
        blocks.append(reliability_figure(estimate.reliability, about, decision.threshold))
    leading = np.argsort(-model.importances, kind="stable")[:_MOST_CURVES]
    curves = [_curve(model, column) for column in leading.tolist()]
    score = (
        "each class's score" if positive is None else f"the score for {model.labels[positive]!r}"
    )
    blocks += [
        Heading("What the model goes by"),
        Paragraph(
            f"Each figure shows how {score} moves along one of the leading columns, on average "
            "over the others. At 0 it is that of an average row. The figures describe the model, "
            "not causes, and columns that say the same share their effect."
        ),
    ]
    # The figures share one scale and one set of classes, so that they can be compared.
    reach = max(np.abs(curve.effects).max() for curve in curves) or 1
    swings = np.sum([np.ptp(curve.effects, axis=0) for curve in curves], axis=0)
    listed = model.command_order.classes
    classes = listed[np.isin(listed, np.argsort(-swings, kind="stable")[:_MOST_CLASSES])]
    blocks += [_figure(model, curve, classes, 1.05 * reach) for curve in curves]
    blocks.append(columns_table(model, model.importances, is_whole=True))
    blocks += map(Paragraph, provenance(model))
    return Document(f"A model of {model.schema.target!r}", blocks)


def _decision_table(figures: dict[str, list[str]], notes: list[str]) -> Table:
    rows = [
        {"figure": name.capitalize(), "meaning": f"{texts[0]} {DECISION_FIGURES[name]}"}
        | dict(zip(("value", "low", "high"), texts, strict=True))
        for name, texts in figures.items()
    ]
    columns = [
        text_column("Figure"),
        Column("Expected", ("value",), "{!s}"),
        Column("95% interval", ("low", "high"), "{} to {}"),
        text_column("Meaning"),
    ]
    return Table("rates", "On new rows", columns, rows, notes)


def _curve(model: TrainedModel, index: int) -> Curve:
    """A column's curve over the middle of all its numbers, and of those in the positive rows."""
    column, named = model.schema.columns[index], model.named_rows
    if column.kind == Kind.CATEGORY:
        return curve_of(model, model.attributor, column.name)
    # A rare class may lie wholly beyond the middle of all the rows.
    of_positives = named.values[named.classes == model.positive_class, index]
    parts = [
        own[own <= LARGEST_NUMBER] for own in (model.background_values[:, index], of_positives)
    ]
    middles = [np.quantile(own, _MIDDLE, method="nearest") for own in parts if len(own)]
    numbers = np.unique(middles)
    return curve_of(model, model.attributor, column.name, numbers if len(numbers) > 2 else None)


def _figure(model: TrainedModel, curve: Curve, classes: np.ndarray, reach: float) -> Figure:
    column, caption = curve.column, f"The effect of {curve.column.name!r}"
    if model.positive_class is None:
        series = {model.labels[code]: curve.effects[:, code] for code in classes}
        caption += ", on the classes that move most" * (len(model.labels) > _MOST_CLASSES)
    else:
        series = {"": toward(model, np.array(model.positive_class)) * curve.effects[:, 0]}
    is_on_axis = (curve.values <= LARGEST_NUMBER) & (column.kind != Kind.CATEGORY)
    is_on_axis &= is_on_axis.sum() > 2
    named = np.flatnonzero(~is_on_axis)
    if len(named) > _MOST_CATEGORIES:
        named = np.sort(named[np.argsort(-curve.shares[named], kind="stable")[:_MOST_CATEGORIES]])
        caption += f", for the {_MOST_CATEGORIES} commonest categories"
    is_log_odds = isinstance(model.scorer, KernelScorer)
    unit = "score" if not is_log_odds else "logit" if model.positive_class is None else "log-odds"
    draw = partial(_draw, curve, series, np.flatnonzero(is_on_axis), named, reach, unit)
    return Figure("effect", f"{caption}.", (TWO_COLUMNS, 2.0), draw)


def _draw(
    curve: Curve,
    series: dict[str, np.ndarray],
    on_axis: np.ndarray,
    named: np.ndarray,
    reach: float,
    unit: str,
    drawing: Any,
) -> None:
    """Numbers as a line, and beside it any categories, words or gap as points."""
    widths = [size for size in (8 * bool(len(on_axis)), len(named)) if size]
    panels = drawing.subplots(1, len(widths), sharey=True, squeeze=False, width_ratios=widths)[0]
    column, marks = curve.column, []
    for colour, effects in enumerate(series.values()):
        if len(on_axis):
            values = curve.values[on_axis]
            places = as_moments(values) if column.kind == Kind.DATE else values
            (mark,) = panels[0].plot(places, effects[on_axis], color=f"C{colour}")
            panels[0].set_xlabel(_label(column.name + f" ({column.unit})" * bool(column.unit)))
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
