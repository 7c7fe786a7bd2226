"""A page about a model, for a colleague: what to expect of it, and what it goes by."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps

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
_DEFAULT_COLOURS = 10
_MIDDLE = 0.02, 0.98  # of a column's values, so that an outlier does not squeeze the rest


class _Series(NamedTuple):
    label: str
    colour: Any  # a class has the same one in every figure
    effects: np.ndarray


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
    # The figures are on one scale, so that a small effect looks small.
    reach = max(np.abs(curve.effects).max() for curve in curves) or 1
    blocks += [_figure(model, curve, 1.05 * reach) for curve in curves]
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


def _figure(model: ModelContents, curve: Curve, reach: float) -> Figure:
    column, caption = curve.column, f"The effect of {curve.column.name!r}"
    if model.positive_class is None:
        moving = np.argsort(-np.ptp(curve.effects, axis=0), kind="stable")[:_MOST_CLASSES]
        series = [
            _Series(model.labels[c], _colour(c, len(model.labels)), curve.effects[:, c])
            for c in sorted(moving)
        ]
        caption += ", on the classes that it moves most" * (len(model.labels) > _MOST_CLASSES)
    else:
        sign = toward(model, np.array(model.positive_class))
        series = [_Series("", "C0", sign * curve.effects[:, 0])]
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
    series: list[_Series],
    on_axis: np.ndarray,
    named: np.ndarray,
    reach: float,
    drawing: Any,
) -> None:
    """Numbers as a line, and beside it any categories, words or gap as points."""
    widths = [size for size in (8 * bool(len(on_axis)), len(named)) if size]
    panels = drawing.subplots(1, len(widths), sharey=True, squeeze=False, width_ratios=widths)[0]
    column, marks = curve.column, []
    for _, colour, effects in series:
        if len(on_axis):
            values = curve.values[on_axis]
            places = as_moments(values) if column.kind == Kind.DATE else values
            (mark,) = panels[0].plot(places, effects[on_axis], color=colour)
            panels[0].set_xlabel(_label(column.name + f" ({column.unit})" * bool(column.unit)))
        if len(named):
            (mark,) = panels[-1].plot(effects[named], "o", color=colour)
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
        drawing.legend(marks, [_label(own.label) for own in series], loc="outside right upper")


def _colour(code: int, n_classes: int) -> Any:
    return f"C{code}" if n_classes <= _DEFAULT_COLOURS else colormaps["turbo"](code / n_classes)


def _label(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
