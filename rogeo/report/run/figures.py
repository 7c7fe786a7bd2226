"""The report's figures. Matplotlib is imported only when one is drawn."""

import textwrap
from typing import Any

import numpy as np

from rogeo.evaluation.statistics import Ranking
from rogeo.report.document import Figure
from rogeo.report.run.study import condition_clause
from rogeo.report.run.summary import Summary

# This is Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_MARKERS = "osD^vP*X<"


def style_of(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def short(name: str) -> str:
    return textwrap.fill(name, 28)


def plain_log_axis(axes: Any, base: int = 10) -> None:
    """Make the x axis logarithmic with plain labels, as formulas are switched off."""
    from matplotlib import ticker

    axes.set_xscale("log", base=base)
    low, high = axes.get_xlim()
    if base == 10 and high < 1e6 * low:
        steps = (1,) if high > 300 * low else (1, 2, 5) if high > 5 * low else range(1, 10)
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=steps))
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_locator(ticker.NullLocator())


def axis_title(summary: Summary) -> str:
    return f"Test {summary.metric.title_with_unit}"


def lines_of(summary: Summary) -> dict[str, list[str]]:
    """The methods by their label in a figure. Those along a sweep's first parameter share one."""
    lines: dict[str, list[str]] = {}
    for name, method in summary.methods.items():
        others = [f"{key}={value}" for key, value in method.swept.items()][1:]
        lines.setdefault(" ".join([method.family, *others]), []).append(name)
    return lines


def time_figure(summary: Summary) -> Figure | None:
    means = summary.means().dropna(axis=1)
    if means.shape[1] < 2:
        return None

    datasets = list(summary.datasets)

    def seconds(method: str, *columns: str) -> float:
        times = [sum(summary.median(d, method, column) for column in columns) for d in datasets]
        return float(np.exp(np.log(times).mean()))

    sized = {method: seconds(method, "fit_seconds", "sizing_seconds") for method in means}

    def draw(drawing: Any) -> None:
        axes, drawn = drawing.subplots(), {}
        for index, (label, line) in enumerate(lines_of(summary).items()):
            if not (methods := [method for method in line if method in means]):
                continue
            style, y = style_of(index), means[methods].mean().to_numpy()
            x = [seconds(method, "fit_seconds") for method in methods]
            (drawn[label],) = axes.plot(
                x, y, ms=7 if len(x) == 1 else 4, lw=1.2 * (len(x) > 1), **style
            )
            for method, own_x, own_y in zip(methods, x, y, strict=True):
                faint = 1 if len(x) == 1 else 0.25  # Solid bars would hide a sweep's line.
                axes.vlines(
                    own_x,
                    *summary.band(datasets, method),
                    color=style["color"],
                    lw=1.2,
                    alpha=faint,
                )
                if not np.isnan(sized[method]):
                    axes.plot(
                        [own_x, sized[method]],
                        [own_y] * 2,
                        ls=":",
                        ms=7,
                        mfc="white",
                        markevery=[1],
                        **style,
                    )
        axes.set(xlabel="Training time with search (s)", ylabel=axis_title(summary))
        axes.margins(0.1)
        plain_log_axis(axes)
        axes.grid(alpha=0.3)
        drawing.legend(drawn.values(), map(short, drawn), loc="outside right upper", frameon=False)

    under = condition_clause(summary.condition)
    caption = f"Test {summary.metric.title} against training time on one thread{under}."
    caption += " Bars are 95% intervals of each mean; the tables' paired comparisons are sharper."
    if len(summary.datasets) > 1:
        caption += (
            " Each point is the mean over the sets against the geometric mean of their times."
        )
    if summary.swept():
        caption += " A line joins the points of a sweep."
    if not np.isnan(list(sized.values())).all():
        caption += " A hollow point adds the time of the ROGE fit that sized a control."
    return Figure(f"{summary.metric_name}-time", caption, (7.5, 3.6), draw)


def rank_figure(summary: Summary, ranking: Ranking) -> Figure:
    ranks, cliques = ranking.mean_ranks, ranking.cliques()
    count, half = len(ranks), (len(ranks) + 1) // 2
    top = 1 + 0.5 * len(cliques)

    def draw(drawing: Any) -> None:
        axes = drawing.subplots()
        axes.set(xlim=(1, count), ylim=(top + half - 0.5, 0), xticks=range(1, count + 1), yticks=[])
        axes.xaxis.tick_top()
        axes.set_title(f"Mean rank by {summary.metric.title} (1 is best)", fontsize=9)
        axes.spines[["left", "right", "bottom"]].set_visible(False)
        for place, (name, rank) in enumerate(ranks.items()):
            is_left = place < half
            level, edge = (top + place, 1) if is_left else (top + count - 1 - place, count)
            axes.plot([rank, rank, edge], [0, level, level], color="0.3", lw=0.8, clip_on=False)
            label = f" {short(str(name))} ({rank:.2f}) "
            axes.text(edge, level, label, ha="right" if is_left else "left", va="center")
        for row, clique in enumerate(cliques):
            ends, level = [ranks[clique[0]] - 0.02, ranks[clique[-1]] + 0.02], 0.5 + 0.5 * row
            axes.plot(ends, [level, level], color=COLOURS[0], lw=3.5, clip_on=False)

    caption = (
        f"Critical-difference diagram{condition_clause(summary.condition)}. A bar joins methods "
        "that Friedman's test and then Wilcoxon's tests with Holm's correction do not tell apart "
        "at 5%."
    )
    return Figure(f"{summary.metric_name}-ranks", caption, (7.5, 0.9 + 0.28 * (top + half)), draw)
