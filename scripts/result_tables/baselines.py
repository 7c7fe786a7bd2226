"""The tables that set our classifiers against others: tuned here, or published elsewhere."""

import numpy as np
import pandas as pd

from benchmarks.published_folds import OURS, STATED
from result_tables.common import gain, markdown, mean_scores, times_over
from rogeo.evaluation.statistics import compare_family, over_sets
from rogeo.experiment.finished_run import Run

# These overlap tables that we designed on.
SEEN_IN_DESIGN = ["australian", "banknote", "breastcancer_original", "haberman", "heart"]
SEEN_IN_DESIGN += ["ionosphere", "vehicle_vanvsall"]
GABRIEL_CLASSIFIERS = "chipclass", "gmm_gg", "rbf_gg", "ssv"


def sets_with(verdict: str, method: str, per_set: pd.DataFrame) -> str:
    chosen = per_set[(per_set["method"] == method) & (per_set["verdict"] == verdict)]
    return ", ".join(chosen["dataset"])


def standings(run: Run, reference: str) -> str:
    accuracy, log_loss = mean_scores(run, "accuracy"), mean_scores(run, "log_loss")
    across = run.table("across-sets", reference=reference).set_index("method")
    per_set = run.table("per-set", reference=reference)
    times, rows = times_over(run, reference), []
    for method in accuracy.sort_values(ascending=False).index:
        row = [method, f"{accuracy[method]:.1f}"]
        row.append("-" if np.isnan(log_loss[method]) else f"{log_loss[method]:.3f}")
        row.append(f"{times[method]:.2g}")
        if method != reference:
            row += [gain(across.loc[method]), across.loc[method, "verdict"]]
            row += [sets_with(verdict, method, per_set) for verdict in ("better", "worse")]
        rows.append(row + [""] * (8 - len(row)))
    headers = ["Method", "Accuracy", "Log loss", "Time", f"Gain over {reference}", "Verdict"]
    return markdown(rows, [*headers, "Better on", "Worse on"])


def pairs(run: Run) -> str:
    wanted = [("OGE", "SVM"), ("OGE", "Forest"), ("OGE", "Boosting")]
    rows = []
    for method, against in wanted:
        row = run.table("across-sets", reference=against).set_index("method").loc[method]
        rows.append([method, against, gain(row), row["verdict"]])
    return markdown(rows, ["Method", "Against", "Gain", "Verdict"])


def edges(run: Run) -> str:
    rows = [
        [row["method"], row["parameter"], f"{row['at_edge']} of {row['folds']}"]
        for _, row in run.table("search-edges").iterrows()
    ]
    return markdown(rows, ["Method", "Parameter", "Folds at an end"])


def with_stated(run: Run) -> pd.DataFrame:
    """Each table's mean AUC, for that paper's methods and for ours."""
    ours = run.table().set_index("dataset")[[f"{name} mean" for name in OURS]]
    return STATED.join(ours.set_axis(list(OURS), axis="columns"))


def published(run: Run) -> str:
    every = with_stated(run)
    unseen = every.drop(SEEN_IN_DESIGN)
    rows = []
    for method in every.mean().sort_values(ascending=False).index:
        kind = "Gabriel classifier" if method in GABRIEL_CLASSIFIERS else "baseline"
        row = [method, "measured here" if method in OURS else f"published {kind}"]
        for scores in (every, unseen):
            ranks = scores.round(4).rank(axis="columns", ascending=False)
            row += [f"{scores[method].mean():.1f}", f"{ranks[method].mean():.1f}"]
        rows.append(row)
    headers = ["AUC, all 17", "Mean rank", "AUC, the 10 unseen", "Mean rank"]
    return markdown(rows, ["Method", "Source", *headers])


def published_verdicts(run: Run) -> str:
    """Each of ours against that paper's ten methods, which are one family of comparisons."""
    every, rows = with_stated(run), []
    for label, scores in (("All 17", every), ("The 10 unseen", every.drop(SEEN_IN_DESIGN))):
        floors = np.zeros(len(scores))  # No two methods tie on every table, so none is needed.
        for method in OURS:
            gains = {
                other: over_sets((scores[method] - scores[other]).to_numpy(), floors)
                for other in STATED
            }
            family = compare_family(gains, margin=1)
            rows.append(row := [label, method])
            for verdict in ("better", "equivalent", "worse"):
                row.append(", ".join(name for name in family if family[name].verdict == verdict))
    return markdown(rows, ["Tables", "Method", "Better than", "Equivalent to", "Worse than"])
