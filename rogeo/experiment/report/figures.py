"""The report's figures. Matplotlib is imported only when one is drawn."""

import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from rich.cells import cell_len

from rogeo.documents.document import ONE_COLUMN, TWO_COLUMNS, Figure
from rogeo.evaluation.statistics import Ranking
from rogeo.experiment.report.names import line_name
from rogeo.experiment.report.study import condition_clause
from rogeo.experiment.report.summary import Summary

# This is Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_MARKERS = "osD^vP*X<"
_LONGEST_LABEL, _MOST_TICKS = 28, 4
_INCHES_PER_CHARACTER, _MOST_NARROW_LEGEND, _LEAST_AXIS = 0.06, 0.75, 1.1  # These are in inches.


def styles_of(summary: Summary, methods: Iterable[str]) -> list[dict[str, Any]]:
    """A style for each method. Its colour and marker are the same in every figure of a report.

    The points along a sweep share those, so where several are lines of one figure, dashes differ.
    """
    places = {name: at for at, line in enumerate(lines_of(summary).values()) for name in line}
    styles = []
    n_drawn = Counter[int]()
    for place in map(places.__getitem__, methods):
        dashes = (0, (1 + 5 * (n_drawn[place] % 2), 1) + (1, 1) * (n_drawn[place] // 2))
        style = {"color": COLOURS[place % len(COLOURS)], "marker": _MARKERS[place % len(_MARKERS)]}
        styles.append(style | {"ls": dashes if n_drawn[place] else "-", "lw": 1, "ms": 3})
        n_drawn[place] += 1
    return styles


def fitted_label(name: str) -> str:
    return textwrap.fill(name, _LONGEST_LABEL)


@dataclass(frozen=True)
class Legend:
    """The keys above a figure, in as many columns as its width has room for."""

    labels: list[str]
    width: float

    @classmethod
    def of(cls, summary: Summary, names: Iterable[str], may_be_narrow: bool) -> "Legend":
        """A figure takes one column only if its legend then stays small."""
        narrow = cls([fitted_label(summary.short(name)) for name in names], ONE_COLUMN)
        is_narrow = may_be_narrow and narrow.height <= _MOST_NARROW_LEGEND
        return narrow if is_narrow else cls(narrow.labels, TWO_COLUMNS)

    @property
    def height(self) -> float:
        n_lines = max(label.count("\n") + 1 for label in self.labels)
        return 0.1 + (0.05 + 0.11 * n_lines) * ceil(len(self.labels) / self._n_columns)

    def draw(self, drawing: Any, marks: list[Any]) -> None:
        spacing = {"ncols": self._n_columns, "columnspacing": 1, "handletextpad": 0.5}
        drawing.legend(marks, self.labels, loc="outside upper center", frameon=False, **spacing)

    @property
    def _n_columns(self) -> int:
        return max(1, int(self.width / (0.35 + text_width(self.labels))))


def text_width(labels: Iterable[str]) -> float:
    """About how many inches the longest line of these labels takes."""
    return _INCHES_PER_CHARACTER * max(cell_len(line) for own in labels for line in own.split("\n"))


def plain_log_axis(axes: Any, base: int = 10) -> None:
    """Make the x axis logarithmic with plain labels, as formulas are switched off."""
    from matplotlib import ticker

    axes.set_xscale("log", base=base)
    low, high = axes.get_xlim()
    if base == 10 and high < 1e6 * low:
        if high > 100 * low:
            steps = [1]
        elif high > 10 * low:
            steps = [1, 3]
        else:
            steps = [1, 2, 3, 5, 7]
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=steps))
    elif base != 10:  # Matplotlib would label only the ends of a small panel.
        axes.xaxis.set_major_locator(ticker.LogLocator(base, numticks=_MOST_TICKS))
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_locator(ticker.NullLocator())


def axis_title(summary: Summary) -> str:
    return f"Test {summary.metric.title_with_unit}"


def lines_of(summary: Summary) -> dict[str, list[str]]:
    """The methods by their label in a figure. Those along a sweep's first parameter share one."""
    lines: dict[str, list[str]] = {}
    for name, method in summary.methods.items():
        lines.setdefault(line_name(method, next(iter(method.swept), "")), []).append(name)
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

    lines = {label: [m for m in line if m in means] for label, line in lines_of(summary).items()}
    lines = {label: methods for label, methods in lines.items() if methods}
    legend = Legend.of(summary, lines, may_be_narrow=True)

    def draw(drawing: Any) -> None:
        axes = drawing.subplots()
        drawn = []
        styles = styles_of(summary, (methods[0] for methods in lines.values()))
        for methods, style in zip(lines.values(), styles, strict=True):
            x = [seconds(m, "fit_seconds") for m in methods]
            y = means[methods].mean().to_numpy()
            if len(x) == 1:
                style |= {"ms": 5, "ls": ""}
            drawn += axes.plot(x, y, **style)
            for method, own_x, own_y in zip(methods, x, y, strict=True):
                faint = 1 if len(x) == 1 else 0.25  # Solid bars would hide a sweep's line.
                low, high = summary.band(datasets, method)
                axes.vlines(own_x, low, high, color=style["color"], lw=1, alpha=faint)
                if not np.isnan(sized[method]):
                    hollow = style | {"ls": ":", "mfc": "white", "markevery": [1]}
                    axes.plot([own_x, sized[method]], [own_y] * 2, **hollow)
        axes.set(xlabel="Training time with search (s)", ylabel=axis_title(summary))
        axes.margins(0.1)
        plain_log_axis(axes)
        axes.grid(alpha=0.3)
        legend.draw(drawing, drawn)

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
    return Figure(f"{summary.metric_name}-time", caption, (legend.width, 2.3 + legend.height), draw)


def rank_figure(summary: Summary, ranking: Ranking) -> Figure:
    ranks = ranking.mean_ranks
    cliques = ranking.cliques()
    count = len(ranks)
    half = (len(ranks) + 1) // 2
    top = 1 + 0.5 * len(cliques)
    labels = [f" {fitted_label(str(name))} ({rank:.2f}) " for name, rank in ranks.items()]
    # The labels stand on both sides of the axis.
    is_narrow = text_width(labels[:half]) + text_width(labels[half:]) < ONE_COLUMN - _LEAST_AXIS
    row_height = 0.06 + 0.11 * max(label.count("\n") + 1 for label in labels)

    def draw(drawing: Any) -> None:
        axes = drawing.subplots()
        axes.set(xlim=(1, count), ylim=(top + half - 0.5, 0), xticks=range(1, count + 1), yticks=[])
        axes.xaxis.tick_top()
        axes.set_title(f"Mean rank by {summary.metric.title} (1 is best)")
        axes.spines[["left", "right", "bottom"]].set_visible(False)
        for place, (label, rank) in enumerate(zip(labels, ranks, strict=True)):
            is_left = place < half
            level, edge = (top + place, 1) if is_left else (top + count - 1 - place, count)
            axes.plot([rank, rank, edge], [0, level, level], color="0.3", lw=0.8, clip_on=False)
            axes.text(edge, level, label, ha="right" if is_left else "left", va="center", size=7)
        for row, clique in enumerate(cliques):
            ends = [ranks[clique[0]] - 0.02, ranks[clique[-1]] + 0.02]
            level = 0.5 + 0.5 * row
            axes.plot(ends, [level, level], color="black", lw=2.5, clip_on=False)

    caption = (
        f"Critical-difference diagram{condition_clause(summary.condition)}. A bar joins methods "
        "that Friedman's test and then Wilcoxon's tests with Holm's correction do not tell apart "
        "at 5%."
    )
    inches = ONE_COLUMN if is_narrow else TWO_COLUMNS, 0.55 + row_height * (top + half)
    return Figure(f"{summary.metric_name}-ranks", caption, inches, draw)
