"""Figures of a metric against a swept parameter, a condition or the number of nodes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rogeo.documents.document import Figure
from rogeo.experiment.report.figures import (
    Legend,
    axis_title,
    lines_of,
    plain_log_axis,
    styles_of,
)
from rogeo.experiment.report.names import line_name
from rogeo.experiment.report.pairing import members, sole_opponents
from rogeo.experiment.report.panels import Point, lines_figure, panel_figure
from rogeo.experiment.report.sizes import SizeSearch
from rogeo.experiment.report.study import CONDITION_TITLES, Study, condition_clause
from rogeo.experiment.report.summary import Summary

_BANDS = "Bands are 95% intervals of each mean; the tables' paired comparisons are sharper."


def sweep_figures(summary: Summary) -> Iterator[Figure]:
    """Yield a figure of the gain over the reference, for each parameter that is swept first."""
    firsts = {m: next(iter(summary.methods[m].swept.items())) for m in summary.swept()}
    for number, parameter in enumerate(dict.fromkeys(key for key, _ in firsts.values()), 1):
        places = {method: value for method, (key, value) in firsts.items() if key == parameter}
        reference, lines = _gain_lines(summary, places)
        unit = " (points)" if summary.metric.unit == "%" else ""
        caption = (
            f"Paired gain in {summary.metric.title} over {reference}, against {parameter}"
            f"{condition_clause(summary.condition)}. Bars are 95% intervals, as in the "
            "tables of comparisons."
        )
        drawn = {point.method for points in lines.values() for point in points}
        if {*places, *summary.unswept()} - drawn:
            caption += " A method with no equal point in the reference is left out."
        titles = parameter, summary.short(f"Gain in {summary.metric.title} over {reference}{unit}")
        yield lines_figure(f"{summary.metric_name}-sweep-{number}", caption, titles, summary, lines)


def _gain_lines(summary: Summary, places: dict[str, Any]) -> tuple[str, dict[str, list[Point]]]:
    """What the gains are over, and the lines of the methods that have these places or none."""
    references = members(summary.methods, summary.reference)
    opponents = sole_opponents(summary.equal_pairs)
    # Gains at equal values need the reference on this axis, and no point with two opponents.
    is_on_axis = set(references) <= places.keys()
    if opponents and is_on_axis and len(opponents) == len(summary.equal_pairs):
        reference = summary.opponent_text(summary.equal_pairs[0])
        opponents |= {point: point for point in references}
        # An unswept method stands at the point whose value it has.
        unswept = {m: places[opponents[m]] for m in summary.unswept() if m in opponents}
    else:
        reference = references[-1]
        opponents = dict.fromkeys(summary.methods, reference)
        unswept = dict.fromkeys(summary.unswept())
    places = places | unswept
    lines = {
        label: [Point(places[m], summary, m, opponents[m]) for m in line if m in opponents]
        for label, line in lines_of(summary).items()
        if line[0] in places
    }
    return reference, {label: points for label, points in lines.items() if points}


def nodes_figure(summary: Summary) -> Figure | None:
    """The metric itself against the nodes, if they are swept. An unswept method is a level line."""
    lines: dict[str, list[Point]] = {}
    for name, method in summary.methods.items():
        sizes = [key for key in method.swept if key.rpartition("__")[2] == "n_nodes"]
        if sizes:
            point = Point(method.swept[sizes[0]], summary, name)
            lines.setdefault(line_name(method, sizes[0]), []).append(point)
        elif not method.swept:
            lines[name] = [Point(None, summary, name)]
    if lines.keys() <= set(summary.unswept()):
        return None
    caption = (
        f"Test {summary.metric.title} against the number of nodes"
        f"{condition_clause(summary.condition)}. {_BANDS}"
    )
    titles = "n_nodes", axis_title(summary)
    return lines_figure(f"{summary.metric_name}-nodes", caption, titles, summary, lines)


def condition_figures(study: Study) -> Iterator[Figure]:
    """Yield a figure for each condition that varies, at each value of the other condition."""
    varying = [name for name, values in study.conditions.items() if len(values) > 1]
    for name in varying:
        groups: dict[str, list[Summary]] = {}
        for summary in study.summaries:
            others = {key: value for key, value in summary.condition.items() if key != name}
            groups.setdefault(condition_clause(others), []).append(summary)
        for number, (under, summaries) in enumerate(groups.items(), 1):
            first, title = summaries[0], CONDITION_TITLES[name]
            lines = {m: [Point(s.condition[name], s, m) for s in summaries] for m in first.methods}
            caption = f"Test {first.metric.title} against {title.lower()}{under}. {_BANDS}"
            unit = "rows" if max(study.conditions[name]) > 1 else "share of the training rows"
            file = f"{first.metric_name}-{name.replace('_', '-')}-{number}"
            yield lines_figure(
                file, caption, (f"{title} ({unit})", axis_title(first)), first, lines
            )


def loss_figure(search: SizeSearch) -> Figure:
    """The paired loss to the reference against the nodes, with the number that each set needs."""
    summary, margin = search.summary, search.summary.margin
    numbers = {(row["dataset"], row["method"]): row["nodes"] for row in search.rows}
    beyond = {row["dataset"] for row in search.rows if row["more_than"] is not None}
    styles = styles_of(summary, (methods[0] for methods in search.curves.values()))

    def draw_panel(axes: Any, dataset: str) -> list[Any]:
        drawn = []
        for (label, methods), style in zip(search.curves.items(), styles, strict=True):
            points = search.by_size(dataset, methods)
            sizes = [size for size, _ in points]
            losses = [search.losses(dataset, name).mean() for _, name in points]
            drawn += axes.plot(sizes, losses, **style)
            # The axis spans every size, even if no loss is known.
            axes.update_datalim([(size, 0) for size in sizes])
            if len(search.curves) == 1 and numbers[dataset, label] is not None:
                gains = [summary.gain((name, search.reference), [dataset]) for _, name in points]
                ends = [gain.interval(0.9) if gain else (np.nan, np.nan) for gain in gains]
                axes.fill_between(sizes, *-np.transpose(ends), color=style["color"], alpha=0.12)
                if dataset not in beyond:
                    axes.axvline(numbers[dataset, label], color="black", lw=0.8)
        axes.autoscale_view()
        axes.axhline(0, color="0.3", lw=0.6)
        axes.axhline(margin / 2, color="0.3", lw=0.9, ls="--")
        axes.set_yscale("symlog", linthresh=2 * margin, linscale=1.2)
        ticks = [margin * step for step in (-20, -5, -1, 0, 1, 5, 20)]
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
            " The upright line is the set's number, if one was found. The band is the 90% interval "
            "on that one set, which includes the luck of the rows, so more repeats would hardly "
            "narrow it."
        )
    unit = " (points)" if summary.metric.unit == "%" else ""
    titles = "Nodes", summary.short(f"Loss in {summary.metric.title} to {search.reference}{unit}")
    name = f"{summary.metric_name}-nodes-needed"
    panels = [(d, d) for d in summary.datasets]
    return panel_figure(
        name,
        caption,
        titles,
        panels,
        legend=Legend.of(summary, search.curves, may_be_narrow=len(panels) == 1),
        draw_panel=draw_panel,
    )
