"""Read what the commands about a model print."""

import io
import re

import pandas as pd


def stated(printed, title):
    """A figure of `fit` or `info`, in per cent."""
    return float(re.search(rf"(?m)^  {title} +([\d.]+)%", printed)[1])


def figures(outcome):
    """The CSV of `score`, by figure."""
    return pd.read_csv(io.StringIO(outcome.out), index_col="figure")


def on_one_line(printed):
    return " ".join(printed.split())
