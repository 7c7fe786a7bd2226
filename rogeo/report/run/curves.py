"""Figures of a metric against a swept parameter or a condition, with a panel for each data set."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from rogeo.report.document import Figure
from rogeo.report.run.figures import COLOURS, axis_title, lines_of, plain_log_axis, short, style_of
from rogeo.report.run.sizes import SizeSearch
from rogeo.report.run.study import CONDITION_TITLES, Study, condition_clause
from rogeo.report.run.summary import Summary

Subject = TypeVar("Subject")

_BANDS = "Bands are 95% intervals of each mean; the tables' paired comparisons are sharper."
_LOG_AXIS_RATIO = 16


@dataclass(frozen=True)
class _Point:
    x: Any  # None for a method that does not depend on the axis
    summary: Summary
    method: str


def sweep_figures(summary: Summary) -> Iterator[Figure]:
    """Yield a figure for each parameter that some method sweeps first."""
    lines: dict[str, dict[str, list[_Point]]] = {}
    for label, methods in lines_of(summary).items():
        for method in methods:
            if swept_values := summary.methods[method].swept:
                parameter, value = next(iter(swept_values.items()))
                line = lines.setdefault(parameter, {}).setdefault(label, [])
                line.append(_Point(value, summary, method))
    levels = {method: [_Point(None, summary, method)] for method in summary.unswept()}
    under = condition_clause(summary.condition)
    for number, (parameter, swept) in enumerate(lines.items(), 1):
        caption = f"Test {summary.metric.title} against {parameter}{under}. {_BANDS}"
        name = f"{summary.metric_name}-sweep-{number}"
        yield _figure(name, caption, parameter, summary, swept | levels)


def condition_figures(study: Study) -> Iterator[Figure]:
    """Yield a figure for each condition that varies, at each value of the other condition."""
    for name in (name for name, values in study.conditions.items() if len(values) > 1):
        groups: dict[str, list[Summary]] = {}
        for summary in study.summaries:
            others = {key: value for key, value in summary.condition.items() if key != name}
            groups.setdefault(condition_clause(others), []).append(summary)
        for number, (under, summaries) in enumerate(groups.items(), 1):
            first, title = summaries[0], CONDITION_TITLES[name]
            lines = {m: [_Point(s.condition[name], s, m) for s in summaries] for m in first.methods}
            caption = f"Test {first.metric.title} against {title.lower()}{under}. {_BANDS}"
            unit = "rows" if max(study.conditions[name]) > 1 else "share of the training rows"
            file = f"{first.metric_name}-{name.replace('_', '-')}-{number}"
            yield _figure(file, caption, f"{title} ({unit})", first, lines)


def loss_figure(search: SizeSearch) -> Figure:
    """The paired loss to the reference against the nodes, with the number that each set needs."""
    summary, margin = search.summary, search.summary.margin
    numbers = {(row["dataset"], row["method"]): row["nodes"] for row in search.rows}

    def draw_panel(axes: Any, dataset: str) -> list[Any]:
        drawn = []
        for index, (label, methods) in enumerate(search.curves.items()):
            style, points = style_of(index), search.by_size(dataset, methods)
            sizes = [size for size, _ in points]
            losses = [search.losses(dataset, name).mean() for _, name in points]
            drawn += axes.plot(sizes, losses, ms=3, lw=1.2, **style)
            # The axis spans every size, even if no loss is known.
            axes.update_datalim([(size, 0) for size in sizes])
            if len(search.curves) == 1 and numbers[dataset, label] is not None:
                gains = [summary.gain((name, search.reference), [dataset]) for _, name in points]
                ends = [gain.interval(0.9) if gain else (np.nan, np.nan) for gain in gains]
                axes.fill_between(sizes, *-np.transpose(ends), color=style["color"], alpha=0.12)
                axes.axvline(numbers[dataset, label], color=COLOURS[1], lw=1)
        axes.autoscale_view()
        axes.axhline(0, color="0.3", lw=0.6)
        axes.axhline(margin / 2, color="0.3", lw=0.9, ls="--")
        axes.set_yscale("symlog", linthresh=2 * margin, linscale=1.2)
        ticks = [margin * step for step in (-5, -1, 0, 1, 2, 5, 20)]
        low, high = axes.get_ylim()
        axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.set_ylim(min(low, -margin), max(high, 2 * margin))
        plain_log_axis(axes, base=4)
        return drawn

    caption = (
        f"Paired loss in {summary.metric.title} to {search.reference}, against the nodes used"
        f"{condition_clause(summary.condition)}. The dashed line is half the margin, and the "
        "scale is logarithmic beyond twice the margin."
    )
    if len(search.curves) == 1:
        caption += (
            " The upright line is the set's number. The band is the 90% interval on that one "
            "set, which includes the luck of the rows, so more repeats would hardly narrow it."
        )
    unit = " (points)" * (summary.metric.unit == "%")
    titles = "Nodes", f"Loss to {search.reference}{unit}"
    name, panels = f"{summary.metric_name}-nodes-needed", [(d, d) for d in summary.datasets]
    return _panel_figure(name, caption, titles, panels, list(search.curves), draw_panel)


def _figure(
    name: str, caption: str, x_title: str, summary: Summary, lines: dict[str, list[_Point]]
) -> Figure:
    panels = [(dataset, [dataset]) for dataset in summary.datasets]
    if len(panels) > 1:
        panels.insert(0, (f"Mean of {len(panels)} sets", list(summary.datasets)))

    def draw_panel(axes: Any, datasets: list[str]) -> list[Any]:
        return _draw_panel(axes, datasets, lines, by_nodes=x_title == "n_nodes")

    titles = "Nodes" if x_title == "n_nodes" else x_title, axis_title(summary)
    return _panel_figure(name, caption, titles, panels, list(lines), draw_panel)


def _panel_figure(
    name: str,
    caption: str,
    axis_titles: tuple[str, str],
    panels: list[tuple[str, Subject]],
    labels: list[str],
    draw_panel: Callable[[Any, Subject], list[Any]],
) -> Figure:
    """A grid of titled panels with one legend. ``draw_panel`` returns a line for each label."""
    across = min(len(panels), 4 if len(panels) % 4 == 0 or len(panels) < 9 else 5)
    n_keys = max(4, across)  # A row of the legend has this many keys.
    down, legend_rows = -(-len(panels) // across), -(-len(labels) // n_keys)
    inches = max(7.5, 2.4 * across), max(3.6, 1 + 2.1 * down) + 0.3 * legend_rows

    def draw(drawing: Any) -> None:
        for place, (title, subject) in enumerate(panels, 1):
            axes = drawing.add_subplot(down, across, place)
            axes.set_title(short(title), fontsize=10)
            drawn = draw_panel(axes, subject)
            axes.grid(alpha=0.25)
        drawing.legend(
            drawn, map(short, labels), loc="outside upper center", ncols=n_keys, frameon=False
        )
        drawing.supxlabel(axis_titles[0], fontsize=10)
        drawing.supylabel(axis_titles[1], fontsize=10)

    return Figure(name, caption, inches, draw)


def _draw_panel(
    axes: Any, datasets: list[str], lines: dict[str, list[_Point]], by_nodes: bool
) -> list[Any]:
    places = {
        label: [_place(point, datasets, by_nodes) for point in points]
        for label, points in lines.items()
        if points[0].x is not None or len(points) > 1
    }
    values = [x for line in places.values() for x in line]
    words = (
        [] if all(type(x) in (int, float) for x in values) else [*dict.fromkeys(map(str, values))]
    )
    drawn = []
    for index, (label, points) in enumerate(lines.items()):
        style = style_of(index)
        # Many bands are drawn fainter, or together they would hide the lines.
        band: Any = {"color": style["color"], "alpha": min(0.12, 0.3 / len(lines)), "lw": 0}
        low, mean, high = np.array([_bounds(point, datasets) for point in points]).T
        if label not in places:
            drawn.append(axes.axhline(mean[0], color=style["color"], ls="--", lw=1.2))
            if not np.isnan(low[0]):
                axes.axhspan(low[0], high[0], **band)
            continue
        x = np.array([words.index(str(x)) for x in places[label]] if words else places[label])
        order = np.argsort(x)
        drawn += axes.plot(x[order], mean[order], ms=3, lw=1.2, **style)
        axes.fill_between(x[order], low[order], high[order], **band)
    if words:
        axes.set_xticks(range(len(words)), map(short, words))
    elif 0 < _LOG_AXIS_RATIO * min(values) <= max(values):
        plain_log_axis(axes, base=4 if by_nodes else 10)
    return drawn


def _place(point: _Point, datasets: list[str], by_nodes: bool) -> Any:
    """A point's place on the x axis.

    For nodes it is the number used, as a sweep may ask for a share, or for more than there are.
    """
    if not by_nodes:
        return point.x
    used = float(np.median([point.summary.median(d, point.method, "nodes") for d in datasets]))
    return point.x if np.isnan(used) else used


def _bounds(point: _Point, datasets: list[str]) -> tuple[float, float, float]:
    low, high = point.summary.band(datasets, point.method)
    return low, float(np.mean([point.summary.mean(d, point.method) for d in datasets])), high
