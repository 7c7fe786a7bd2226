"""The tables and the figure of benchmarks/rivals.py."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from benchmarks.contenders import CATBOOST, LIGHTGBM, MOST_TREES, N_BAGS, OURS
from benchmarks.suites import (
    GROUPED,
    HELD_OUT,
    LARGE,
    MANY_CATEGORIES,
    MID_SIZED,
    MORE_MID_SIZED,
    SMALL,
)
from benchmarks.tools import DOCS, details, table
from rogeo.evaluation.metrics import reliability

OTHERS = CATBOOST, LIGHTGBM
MODELS = OURS, *OTHERS
GROUPS = {
    SMALL: [SMALL],
    "Mid-sized, used in design": [MID_SIZED, MORE_MID_SIZED],
    "Mid-sized, held out": [HELD_OUT],
    GROUPED: [GROUPED],
    LARGE: [LARGE, MANY_CATEGORIES],
}
CURVES = [
    (MID_SIZED, "stroke"),
    (MID_SIZED, "lending-club"),
    (MORE_MID_SIZED, "caravan"),
    (GROUPED, "union"),
    (MID_SIZED, "letter"),
    (MORE_MID_SIZED, "marketing"),
]


def parts(found: pd.DataFrame) -> list[str]:
    logs = found.assign(log_loss=np.log(found["log_loss"]))
    means = logs.groupby(["group", "table", "model"], sort=False)[["accuracy", "auc", "log_loss"]]
    by_group = {
        name: means.mean().loc[groups].droplevel(0).unstack(sort=False)
        for name, groups in GROUPS.items()
    }
    _draw_curves(found)
    versions = found.groupby("model")["version"].first()
    bags = found[(found["model"] == CATBOOST) & ~found["group"].isin([LARGE, MANY_CATEGORIES])]
    return [
        _standings(by_group),
        _other_metrics(by_group),
        f"[Each table's scores]({_each_table(by_group)}) are in a CSV file. "
        f"CatBoost is version {versions[CATBOOST]}, and LightGBM {versions[LIGHTGBM]}. Of "
        f"CatBoost's {N_BAGS * len(bags):,} bagged fits, {bags['at_limit'].sum():.0f} reached our "
        f"limit of {MOST_TREES:,} trees.",
        "![Reliability curves](reliability.png)",
    ]


def _mean(values: pd.Series, shown: Callable[[float], str]) -> str:
    """A mean over the tables, with a 95% t interval if there are more than a few."""
    mean, reach = values.mean(), stats.sem(values) * stats.t.isf(0.025, len(values) - 1)
    return shown(mean) + f" ({shown(mean - reach)} to {shown(mean + reach)})" * (len(values) > 3)


def _ratio(log: float) -> str:
    return f"{np.exp(log):.3f}"


def _standings(by_group: dict[str, pd.DataFrame]) -> str:
    rows = []
    for (group, means), model in product(by_group.items(), OTHERS):
        logs = means["log_loss", OURS] - means["log_loss", model]
        won, worst = (
            f"{(logs < 0).sum()} / {(logs > 0).sum()}",
            f"{_ratio(logs.max())} ({logs.idxmax()})",
        )
        rows.append([group, model, _mean(logs, _ratio), won, worst])
    headers = [
        "Group",
        "Against",
        "Log loss ratio (below 1 favours ours)",
        "Tables won / lost",
        "Our worst ratio",
    ]
    return table(headers, rows)


def _other_metrics(by_group: dict[str, pd.DataFrame]) -> str:
    def cells(means: pd.DataFrame) -> list[str]:
        lead = _mean(means[OURS] - means[CATBOOST], "{:+.2f}".format)
        return [" / ".join(f"{means[model].mean():.2f}" for model in MODELS), lead]

    rows = [
        [group, *cells(means["accuracy"]), *cells(means["auc"])]
        for group, means in by_group.items()
    ]
    lead = "Our lead over CatBoost"
    return table(["Group", f"Accuracy (%): {' / '.join(MODELS)}", lead, "AUC (%)", lead], rows)


def _each_table(by_group: dict[str, pd.DataFrame]) -> str:
    rows = [
        [group, name, m, own["accuracy", m], own["auc", m], np.exp(own["log_loss", m])]
        for group, means in by_group.items()
        for (name, own), m in product(means.iterrows(), MODELS)
    ]
    return details("rivals", ["group", "table", "model", "accuracy", "auc", "log_loss"], rows)


def _draw_curves(found: pd.DataFrame) -> None:
    figure = Figure(figsize=(8.4, 5.8), layout="constrained")
    for axes, (group, name) in zip(figure.subplots(2, 3).flat, CURVES, strict=True):
        axes.axline((0, 0), slope=1, color="0.75", linewidth=1)
        own = found[(found["group"] == group) & (found["table"] == name) & (found["model"] == OURS)]
        probabilities = np.vstack(list(own["probabilities"]))
        truth = np.concatenate([split.test_classes for split in own["rows"]])
        if probabilities.shape[1] == 2 and truth.mean() > 0.5:  # show the rarer class
            probabilities, truth = probabilities[:, ::-1], 1 - truth
        _, expected, seen = 100 * np.transpose(reliability(probabilities, truth))
        axes.plot(expected, seen, "o-", markersize=4)
        n_classes = probabilities.shape[1]
        about = f"{truth.mean():.0%} positive" if n_classes == 2 else f"{n_classes} classes"
        axes.set_title(f"{name} ({about})", fontsize=9)
    figure.supxlabel("Mean probability (%), in ten groups of the test rows", fontsize=10)
    figure.supylabel("Seen (%)", fontsize=10)
    figure.savefig(DOCS / "reliability.png", dpi=110)
