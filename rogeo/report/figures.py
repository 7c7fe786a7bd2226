"""The report's figures. Matplotlib is imported only when one is drawn."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from rogeo.experiment.statistics import Ranking
from rogeo.report.document import Figure
from rogeo.report.score_tables import sweep_rows
from rogeo.report.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_MARKERS = "osD^vP*X<"


def _drawing(width: float, height: float) -> "Drawing":
    from matplotlib.figure import Figure as Drawing

    return Drawing(figsize=(width, height), layout="constrained")


def _short(name: str) -> str:
    return textwrap.fill(name, 28)


def _plain_log_axis(axes: Any, base: int = 10) -> None:
    """Matplotlib's own labels for a log axis are formulas, which are switched off."""
    from matplotlib import ticker

    axes.set_xscale("log", base=base)
    low, high = axes.get_xlim()
    if base == 10:
        steps = (1,) if high > 300 * low else (1, 2, 5) if high > 5 * low else range(1, 10)
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=steps))
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_locator(ticker.NullLocator())


def _axis_title(summary: Summary) -> str:
    return f"Test {summary.metric.title} ({summary.metric.unit})"


def time_figure(summary: Summary) -> Figure | None:
    means = summary.means()[summary.unswept()].dropna(axis=1)
    if means.shape[1] < 2:
        return None

    def draw() -> "Drawing":
        drawing = _drawing(7.5, 3.6)
        axes, points = drawing.subplots(), []
        for index, method in enumerate(means):
            times = [summary.median(dataset, method, "fit_seconds") for dataset in summary.datasets]
            style: Any = {"marker": _MARKERS[index % 9], "color": COLOURS[index % 8], "s": 60}
            points.append(axes.scatter(np.exp(np.log(times).mean()), means[method].mean(), **style))
        axes.set(xlabel="Training time with search (s)", ylabel=_axis_title(summary))
        axes.margins(0.1)
        _plain_log_axis(axes)
        axes.grid(alpha=0.3)
        drawing.legend(points, map(_short, means), loc="outside right upper", frameon=False)
        return drawing

    caption = f"Test {summary.metric.title} against training time on one thread."
    if len(summary.datasets) > 1:
        caption += (
            " Each point is the mean over the sets against the geometric mean of their times."
        )
    return Figure(f"{summary.metric_name}-time", caption, draw)


def rank_figure(summary: Summary, ranking: Ranking) -> Figure:
    def draw() -> "Drawing":
        ranks, cliques = ranking.mean_ranks, ranking.cliques()
        count, half = len(ranks), (len(ranks) + 1) // 2
        top = 1 + 0.5 * len(cliques)
        drawing = _drawing(7.5, 0.9 + 0.28 * (top + half))
        axes = drawing.subplots()
        axes.set(xlim=(1, count), ylim=(top + half - 0.5, 0), xticks=range(1, count + 1), yticks=[])
        axes.xaxis.tick_top()
        axes.set_title(f"Mean rank by {summary.metric.title} (1 is best)", fontsize=9)
        axes.spines[["left", "right", "bottom"]].set_visible(False)
        for place, (name, rank) in enumerate(ranks.items()):
            is_left = place < half
            level, edge = (top + place, 1) if is_left else (top + count - 1 - place, count)
            axes.plot([rank, rank, edge], [0, level, level], color="0.3", lw=0.8, clip_on=False)
            label = f" {_short(str(name))} ({rank:.2f}) "
            axes.text(edge, level, label, ha="right" if is_left else "left", va="center")
        for row, clique in enumerate(cliques):
            ends, level = [ranks[clique[0]] - 0.02, ranks[clique[-1]] + 0.02], 0.5 + 0.5 * row
            axes.plot(ends, [level, level], color=COLOURS[0], lw=3.5, clip_on=False)
        return drawing

    caption = (
        "Critical-difference diagram. A bar joins methods that Friedman's test and then Wilcoxon's "
        "tests with Holm's correction do not tell apart at 5%."
    )
    return Figure(f"{summary.metric_name}-ranks", caption, draw)


def sweep_figure(summary: Summary, number: int, family: str, methods: list[str]) -> Figure:
    parameter = next(iter(summary.methods[methods[0]]["swept"]))
    lines = summary.unswept()

    def draw_set(axes: Any, dataset: str) -> list[Any]:
        rows = sweep_rows(summary, dataset, methods)
        x, mean, fold_sd, seed_sd = (
            np.array([row[key] for row in rows]) for key in ("nodes", "mean", "fold_sd", "seed_sd")
        )
        by_nodes = parameter in ("n_nodes", "max_nodes") and np.isfinite(x).any()
        if not by_nodes:
            x = np.arange(len(methods))
            axes.set_xticks(x, [str(summary.methods[m]["swept"][parameter]) for m in methods])
        order = np.argsort(x)
        x, mean, fold_sd, seed_sd = x[order], mean[order], fold_sd[order], seed_sd[order]
        drawn = [
            *axes.plot(x, mean, color=COLOURS[0], marker="o", ms=2.5, lw=1),
            axes.fill_between(
                x, mean - fold_sd, mean + fold_sd, color=COLOURS[0], alpha=0.13, lw=0
            ),
            axes.errorbar(x, mean, seed_sd, fmt="none", color=COLOURS[0], capsize=2),
        ]
        for index, method in enumerate(lines, 1):
            level = summary.values(dataset, method).mean()
            drawn.append(axes.axhline(level, color=COLOURS[index % 8], ls="--", lw=1.2))
        if by_nodes:
            _plain_log_axis(axes, base=4)
        axes.set_title(_short(dataset), fontsize=10)
        return drawn

    def draw() -> "Drawing":
        across = min(4, len(summary.datasets))
        down = -(-len(summary.datasets) // across)
        drawing = _drawing(max(7.5, 2.5 * across), 1.3 + 2.1 * down)
        for place, dataset in enumerate(summary.datasets, 1):
            drawn = draw_set(drawing.add_subplot(down, across, place), dataset)
        labels = [family, "± 1 deviation across folds", "± 1 deviation across seeds", *lines]
        drawing.legend(
            drawn, map(_short, labels), loc="outside upper center", ncols=4, frameon=False
        )
        drawing.supxlabel("Nodes" if parameter == "n_nodes" else parameter, fontsize=10)
        drawing.supylabel(_axis_title(summary), fontsize=10)
        return drawing

    caption = f"Test {summary.metric.title} of {family} against {parameter}, for each data set."
    return Figure(f"{summary.metric_name}-sweep-{number}", caption, draw)
