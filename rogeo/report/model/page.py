"""A page about a model, for a colleague: what to expect of it, and what it goes by."""

from functools import partial
from typing import Any

import numpy as np

from rogeo.errors import one_line
from rogeo.report.document import (
    Block,
    Column,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
    text_column,
)
from rogeo.report.model.estimate import RATE_MEANINGS, RECALL_CAVEAT
from rogeo.report.model.info import columns_table, facts, provenance
from rogeo.report.model.reliability import reliability_figure
from rogeo.tables.parsing.dates import as_moments
from rogeo.tables.schema import LARGEST_NUMBER, Kind
from rogeo.trained.contents import ModelContents
from rogeo.trained.explanation.attributions import toward
from rogeo.trained.explanation.effects import Curve
from rogeo.trained.explanation.user_values import in_user_unit, shown

_MOST_CLASSES, _MOST_CATEGORIES, _LONGEST_LABEL = 5, 10, 30
# A curve shows this middle part of a column's values, so that an outlier does not squeeze the rest.
_MIDDLE = 0.02, 0.98


def model_page(model: ModelContents, importances: np.ndarray, curves: list[Curve]) -> Document:
    estimate, positive = model.origin.estimate, model.positive_class
    blocks: list[Block] = [Paragraph(" ".join(facts(model, is_whole=True)))]
    blocks += [Heading("What to expect"), Paragraph(str(model.decision))]
    if estimate and estimate.rates and model.decision.threshold is not None:
        blocks.append(_rates(estimate.rates, [RECALL_CAVEAT] * bool(model.decision.recall)))
    blocks.append(Paragraph(str(estimate or "The model was saved with no estimate.")))
    if estimate and estimate.reliability:
        about = "the predicted class" if estimate.positive is None else repr(estimate.positive)
        blocks.append(reliability_figure(estimate.reliability, about))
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
    blocks += [columns_table(model, importances, is_whole=True), Paragraph(provenance(model))]
    return Document(f"A model of {model.schema.target!r}", blocks)


def _rates(rates: dict[str, list[float]], notes: list[str]) -> Table:
    rows = [
        {"rate": name.capitalize(), "meaning": f"This share {RATE_MEANINGS[name]}"}
        | dict(zip(("share", "low", "high"), rate, strict=True))
        for name, rate in rates.items()
    ]
    columns = [
        text_column("Rate"),
        Column("Expected", ("share",), "{:.1%}"),
        Column("95% interval", ("low", "high"), "{:.1%} to {:.1%}"),
        text_column("Meaning"),
    ]
    return Table("rates", "On new rows", columns, rows, notes)


def _figure(model: ModelContents, curve: Curve, classes: np.ndarray, reach: float) -> Figure:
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
    on_axis = np.flatnonzero(is_on_axis)
    if len(on_axis):
        ranks = np.cumsum(curve.shares[on_axis]) / curve.shares[on_axis].sum()
        first, last = ranks.searchsorted(_MIDDLE)
        on_axis = on_axis[first : last + 1] if last - first > 1 else on_axis
    draw = partial(_draw, curve, series, on_axis, named, reach)
    return Figure("effect", f"{caption}.", (6.4, 2.4), draw)


def _draw(
    curve: Curve,
    series: dict[str, np.ndarray],
    on_axis: np.ndarray,
    named: np.ndarray,
    reach: float,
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
    panels[0].set(ylabel="Effect", ylim=(-reach, reach))
    if len(series) > 1:
        drawing.legend(marks, list(map(_label, series)), loc="outside right upper")


def _label(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
