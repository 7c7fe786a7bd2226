"""The tables and the figure of benchmarks/rivals.py."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from benchmarks.contenders import CATBOOST, LIGHTGBM, MOST_TREES, N_BAGS, OURS, RELEASE
from benchmarks.suites import CONFIRM, CONFIRM_2, DEVELOP, GROUPED, LARGE, MANY_CATEGORIES, SMALL
from benchmarks.tools import DOCS, table
from rogeo.evaluation.metrics import reliability

OTHERS = CATBOOST, LIGHTGBM, RELEASE
MODELS = OURS, *OTHERS
GROUPS = {
    SMALL: [SMALL],
    "Develop and confirm": [DEVELOP, CONFIRM],
    CONFIRM_2: [CONFIRM_2],
    GROUPED: [GROUPED],
    LARGE: [LARGE, MANY_CATEGORIES],
}
CURVES = [
    (DEVELOP, "stroke"),
    (DEVELOP, "lending-club"),
    (CONFIRM, "caravan"),
    (GROUPED, "union"),
    (DEVELOP, "letter"),
    (CONFIRM, "marketing"),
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
        "![Reliability curves](reliability.png)",
        "<details><summary>Accuracy / log loss on each table</summary>",
        _each_table(by_group),
        "</details>",
        f"CatBoost is version {versions[CATBOOST]}, and LightGBM {versions[LIGHTGBM]}. Of "
        f"CatBoost's {N_BAGS * len(bags):,} bagged fits, {bags['at_limit'].sum():.0f} reached our "
        f"limit of {MOST_TREES:,} trees.",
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
        "Our log loss over its",
        "Tables won / lost",
        "On the worst table",
    ]
    return table(headers, rows)


def _other_metrics(by_group: dict[str, pd.DataFrame]) -> str:
    def cells(means: pd.DataFrame, model: str) -> list[str]:
        both = f"{means[OURS].mean():.2f} / {means[model].mean():.2f}"
        return [both, _mean(means[OURS] - means[model], "{:+.2f}".format)]

    rows = [
        [group, model, *cells(means["accuracy"], model), *cells(means["auc"], model)]
        for (group, means), model in product(by_group.items(), OTHERS)
    ]
    headers = ["Accuracy (%), ours / its", "Lead in accuracy", "AUC (%), ours / its", "Lead in AUC"]
    return table(["Group", "Against", *headers], rows)


def _each_table(by_group: dict[str, pd.DataFrame]) -> str:
    def cell(own: pd.Series, model: str) -> str:
        return f"{own['accuracy', model]:.1f} / {np.exp(own['log_loss', model]):.3f}"

    rows = [
        [
            group,
            name,
            *(cell(own, model) for model in MODELS),
            _ratio(own["log_loss", OURS] - own["log_loss", CATBOOST]),
        ]
        for group, means in by_group.items()
        for name, own in means.iterrows()
    ]
    return table(["Group", "Table", *MODELS, "Ours over CatBoost's"], rows)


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
        axes.set_title(f"{name} ({group.lower()}; {about})", fontsize=9)
    figure.supxlabel("Mean probability (%), in ten groups of the test rows", fontsize=10)
    figure.supylabel("Seen (%)", fontsize=10)
    figure.savefig(DOCS / "reliability.png", dpi=110)
