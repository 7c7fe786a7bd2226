"""Figures with a panel for each data set, and the lines of points that they show."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Any, TypeVar

import numpy as np

from rogeo.documents.document import Figure
from rogeo.experiment.report.figures import (
    Legend,
    fitted_label,
    plain_log_axis,
    styles_of,
)
from rogeo.experiment.report.summary import Summary

Subject = TypeVar("Subject")

_LOG_AXIS_RATIO, _MOST_ACROSS = 16, 4
_BARS_APART = 1.3  # The intervals at one place stand this many points apart.


@dataclass(frozen=True)
class Point:
    x: Any  # None for a method that does not depend on the axis
    summary: Summary
    method: str
    against: str | None = None  # If a method is given, the point is the gain over it.


def lines_figure(
    name: str,
    caption: str,
    titles: tuple[str, str],
    summary: Summary,
    lines: dict[str, list[Point]],
) -> Figure:
    panels = [(dataset, [dataset]) for dataset in summary.datasets]
    if len(panels) > 1:
        panels.insert(0, (f"Mean of {len(panels)} sets", list(summary.datasets)))
    by_nodes = titles[0] == "n_nodes"
    styles = styles_of(summary, (points[0].method for points in lines.values()))

    def draw_panel(axes: Any, datasets: list[str]) -> list[Any]:
        return _draw_panel(axes, datasets, list(lines.values()), styles, by_nodes)

    titles = "Nodes" if by_nodes else titles[0], titles[1]
    legend = Legend.of(summary, lines, may_be_narrow=len(panels) == 1)
    return panel_figure(name, caption, titles, panels, legend=legend, draw_panel=draw_panel)


def panel_figure(
    name: str,
    caption: str,
    axis_titles: tuple[str, str],
    panels: list[tuple[str, Subject]],
    *,
    legend: Legend,
    draw_panel: Callable[[Any, Subject], list[Any]],
) -> Figure:
    """A grid of titled panels with one legend. ``draw_panel`` returns a line for each key."""
    down = ceil(len(panels) / _MOST_ACROSS)
    across = ceil(len(panels) / down)
    inches = legend.width, legend.height + max(2.2, 0.3 + 1.35 * down)

    def draw(drawing: Any) -> None:
        for place, (title, subject) in enumerate(panels, 1):
            axes = drawing.add_subplot(down, across, place)
            axes.set_title(textwrap.fill(title, int(14 * legend.width / across)))
            drawn = draw_panel(axes, subject)
            axes.grid(alpha=0.25)
        legend.draw(drawing, drawn)
        drawing.supxlabel(axis_titles[0])
        drawing.supylabel(
            textwrap.fill(axis_titles[1], int(15 * inches[1])), multialignment="center"
        )

    return Figure(name, caption, inches, draw)


def _draw_panel(
    axes: Any,
    datasets: list[str],
    lines: list[list[Point]],
    styles: list[dict[str, Any]],
    by_nodes: bool,
) -> list[Any]:
    places = []
    for points in lines:
        is_level = len(points) == 1 and points[0].x is None
        places.append([] if is_level else [_place(point, datasets, by_nodes) for point in points])
    values = [x for line in places for x in line]
    are_numbers = all(type(x) in (int, float) for x in values)
    words = [] if are_numbers else list(dict.fromkeys(map(str, values)))
    drawn: list[Any] = []
    last = len(words) - 1 if words else max(values)
    for index, (points, own, style) in enumerate(zip(lines, places, styles, strict=True)):
        x = np.array([words.index(str(x)) if words else x for x in own] or [last])
        low, mean, high = np.array([_bounds(point, datasets) for point in points])[x.argsort()].T
        x.sort()
        if own:
            drawn += axes.plot(x, mean, **style)
        else:  # The method does not depend on the axis.
            drawn.append(axes.axhline(*mean, **style | {"ls": "--"}))
        if points[0].against:
            shift = _BARS_APART * (index - (len(lines) - 1) / 2)
            _draw_bars(axes, x, low, high, colour=style["color"], shift=shift)
        else:  # Many bands are drawn fainter, or together they would hide the lines.
            alpha = min(0.12, 0.3 / len(lines))
            axes.fill_between(x, low, high, color=style["color"], alpha=alpha, lw=0)
    if words:
        slant = {"rotation": 30, "ha": "right"} if sum(map(len, words)) > 16 else {}
        axes.set_xticks(range(len(words)), map(fitted_label, words), **slant)
    elif 0 < _LOG_AXIS_RATIO * min(values) <= max(values):
        plain_log_axis(axes, base=4 if by_nodes else 10)
    return drawn


def _draw_bars(
    axes: Any, x: np.ndarray, low: np.ndarray, high: np.ndarray, *, colour: str, shift: float
) -> None:
    """Draw intervals ``shift`` points to the right of their places, so that none hides another."""
    from matplotlib.transforms import offset_copy

    shifted = offset_copy(axes.transData, axes.figure, shift, units="points")
    axes.vlines(x, low, high, color=colour, lw=0.7, alpha=0.6, transform=shifted)
    axes.update_datalim(np.column_stack([[*x, *x], [*low, *high]]))


def _place(point: Point, datasets: list[str], by_nodes: bool) -> Any:
    """A point's place on the x axis.

    For nodes it is the number used, as a sweep may ask for a share, or for more than there are.
    """
    if not by_nodes:
        return point.x
    used = float(np.median([point.summary.median(d, point.method, "nodes") for d in datasets]))
    return point.x if np.isnan(used) else used


def _bounds(point: Point, datasets: list[str]) -> tuple[float, float, float]:
    """A point's height, between the ends of its interval."""
    if point.against == point.method:
        return np.nan, 0, np.nan
    if point.against:
        gain = point.summary.gain((point.method, point.against), datasets)
        low, high = gain.interval() if gain else (np.nan, np.nan)
        return low, gain.mean if gain else np.nan, high
    low, high = point.summary.band(datasets, point.method)
    return low, float(np.mean([point.summary.mean(d, point.method) for d in datasets])), high
