"""The tables and the figure of benchmarks/rivals.py."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from benchmarks.suites import CONFIRM, DEVELOP, LARGE, SMALL
from benchmarks.tools import DOCS, geometric_mean, table
from rogeo.evaluation.metrics import reliability

MODELS = OURS, CATBOOST, LIGHTGBM = "Ensemble", "CatBoost", "LightGBM"
GROUPS = SMALL, DEVELOP, CONFIRM, LARGE
CURVES = [
    (DEVELOP, "stroke"),
    (DEVELOP, "lending-club"),
    (CONFIRM, "caravan"),
    (LARGE, "adult"),
    (DEVELOP, "letter"),
    (CONFIRM, "marketing"),
]


def parts(found: pd.DataFrame) -> list[str]:
    keys = ["group", "table", "model"]
    means = found.groupby(keys, sort=False)[["accuracy", "log_loss", "fit", "predict"]].mean()
    by_group = {group: means.loc[group].unstack(sort=False) for group in GROUPS}
    _draw_curves(found)
    return [
        _standings(by_group),
        _large_tables(found),
        "![Reliability curves](reliability.png)",
        _stroke_by_age(found),
        "<details><summary>Accuracy / log loss on each table</summary>",
        _each_table(by_group),
        "</details>",
    ]


def _with_interval(differences: pd.Series | np.ndarray, digits: int) -> str:
    mean, reach = (
        np.mean(differences),
        stats.sem(differences) * stats.t.isf(0.025, len(differences) - 1),
    )
    return f"{mean:+.{digits}f} ({mean - reach:+.{digits}f} to {mean + reach:+.{digits}f})"


def _standings(by_group: dict[str, pd.DataFrame]) -> str:
    rows = []
    for group, means in by_group.items():
        accuracy, log_loss = means["accuracy"], means["log_loss"]
        for model in MODELS:
            row = [group, model, f"{accuracy[model].mean():.2f}", f"{log_loss[model].mean():.3f}"]
            lead = accuracy[OURS] - accuracy[model]
            leads = [
                _with_interval(lead, 2),
                f"{(lead > 1e-9).sum()} / {(lead < -1e-9).sum()}",
                _with_interval(log_loss[OURS] - log_loss[model], 3),
            ]
            rows.append(
                [*row, geometric_mean(means["fit", model]), *(leads if model != OURS else [""] * 3)]
            )
    headers = ["Group", "Model", "Accuracy", "Log loss", "Fit (s)", "Ensemble's lead"]
    return table([*headers, "Tables won / lost", "Ensemble's log loss less this"], rows)


def _pooled(found: pd.DataFrame, group: str, name: str, model: str) -> tuple:
    """The probabilities, the true classes and the rows of all the splits' tests."""
    own = found[(found["group"] == group) & (found["table"] == name) & (found["model"] == model)]
    truth = np.concatenate([split.test_classes for split in own["split"]])
    return np.vstack(list(own["probabilities"])), truth, pd.concat(s.test for s in own["split"])


def _large_tables(found: pd.DataFrame) -> str:
    rows = []
    for name, own in found[found["group"] == LARGE].groupby("table", sort=False):
        ours, truth, tested = _pooled(found, LARGE, name, OURS)
        theirs = _pooled(found, LARGE, name, CATBOOST)[0]
        leads = 100.0 * (ours.argmax(axis=1) == truth) - 100.0 * (theirs.argmax(axis=1) == truth)
        by_row = pd.Series(leads, tested.index).groupby(level=0).mean()  # a row may be in two tests
        reach, means = 1.96 * by_row.sem(), own.groupby("model")[["fit", "predict"]].mean()
        lead = f"{leads.mean():+.2f} ({leads.mean() - reach:+.2f} to {leads.mean() + reach:+.2f})"
        costs = (" / ".join(f"{means.loc[m, cost]:.1f}" for m in MODELS) for cost in means)
        slower = means.loc[OURS, "predict"] / means.loc[CATBOOST, "predict"]
        rows.append([name, lead, *costs, f"{slower:.1f}"])
    costs = [f"Fit (s): {' / '.join(MODELS)}", "Predicting a row (µs)", "Ours over CatBoost's"]
    return table(["Large table", "Lead over CatBoost", *costs], rows)


def _stroke_by_age(found: pd.DataFrame) -> str:
    rows = []
    for band, ages in (("up to 40", (0, 40)), ("over 70", (70, 200))):
        _, truth, tested = _pooled(found, DEVELOP, "stroke", OURS)
        inside = tested["age"].between(*ages, inclusive="right").to_numpy()
        rates = [truth, *(_pooled(found, DEVELOP, "stroke", model)[0][:, 1] for model in MODELS)]
        rows.append([band, *(f"{rate[inside].mean():.1%}" for rate in rates)])
    return table(["Strokes, by age", "Seen", *MODELS], rows)


def _each_table(by_group: dict[str, pd.DataFrame]) -> str:
    rows = [
        [group, name, *(f"{own['accuracy', m]:.1f} / {own['log_loss', m]:.3f}" for m in MODELS)]
        for group, means in by_group.items()
        for name, own in means.iterrows()
    ]
    return table(["Group", "Table", *MODELS], rows)


def _draw_curves(found: pd.DataFrame) -> None:
    figure = Figure(figsize=(8.4, 5.8), layout="constrained")
    for axes, (group, name) in zip(figure.subplots(2, 3).flat, CURVES, strict=True):
        axes.axline((0, 0), slope=1, color="0.75", linewidth=1)
        for model, style in ((OURS, "o-"), (CATBOOST, "s--")):
            probabilities, truth, _ = _pooled(found, group, name, model)
            if probabilities.shape[1] == 2 and truth.mean() > 0.5:  # show the rarer class
                probabilities, truth = probabilities[:, ::-1], 1 - truth
            _, expected, seen = 100 * np.transpose(reliability(probabilities, truth))
            axes.plot(expected, seen, style, markersize=4, label=model, zorder=3 - (model != OURS))
        n_classes = probabilities.shape[1]
        about = f"{truth.mean():.0%} positive" if n_classes == 2 else f"{n_classes} classes"
        axes.set_title(f"{name} ({group.lower()}; {about})", fontsize=9)
    figure.axes[0].legend(frameon=False, fontsize=9)
    figure.supxlabel("Mean probability (%), in tenths of the test rows", fontsize=10)
    figure.supylabel("Seen (%)", fontsize=10)
    figure.savefig(DOCS / "reliability.png", dpi=110)
