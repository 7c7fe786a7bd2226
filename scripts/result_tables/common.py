"""What several tables need."""

import pandas as pd
from tabulate import tabulate

from rogeo.experiment.finished_run import Run


def markdown(rows: list[list[object]], headers: list[str]) -> str:
    return tabulate(rows, headers, "pipe", disable_numparse=True)


def gain(row: pd.Series, level: int = 95) -> str:
    return f"{row['gain']:+.2f} ({row[f'low_{level}']:+.2f} to {row[f'high_{level}']:+.2f})"


def mean_scores(run: Run, metric: str) -> pd.Series:
    """By method, over all the sets."""
    table = run.table("table2", metric).set_index("dataset")
    row = table.loc[f"Mean of {run.folds['dataset'].nunique()}"].filter(like=" mean")
    return row.rename(lambda column: column.removesuffix(" mean"))


def times_over(run: Run, reference: str) -> pd.Series:
    """By method, the median across the sets of a fit's time over the reference's."""
    seconds = run.folds.groupby(["method", "dataset"])["fit_seconds"].median().unstack()
    return (seconds / seconds.loc[reference]).median(axis=1)
