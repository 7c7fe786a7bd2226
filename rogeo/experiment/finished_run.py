"""A finished run, and all that `rogeo report` does with one."""

import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rogeo.documents import formats
from rogeo.documents.document import Document
from rogeo.documents.formats import csv, html, text
from rogeo.documents.formats import fragment as latex_fragment
from rogeo.errors import RogeoError, listing
from rogeo.experiment.notices import Notices
from rogeo.experiment.report import brief
from rogeo.experiment.report.build import build_report, report_files
from rogeo.experiment.report.names import with_short_names
from rogeo.experiment.report.study import studies_of
from rogeo.experiment.report.summary import ReportOptions
from rogeo.experiment.storage.folder import claim, require_same_run, write_outputs
from rogeo.experiment.storage.joining import join
from rogeo.experiment.storage.results import Results
from rogeo.experiment.storage.selection import select
from rogeo.runtime.files import digest
from rogeo.tables.labels import Labels
from rogeo.tables.options import as_words

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Run:
    """A finished run, as `run_experiment` and `load_run` return it. Nothing here fits anything.

    In its methods, ``metric`` and ``margin`` are the config's by default, and ``reference`` is its
    first method. A metric is a name, or a scorer such as `make_scorer` gives. Printing a run shows
    one screen.

    Attributes
    ----------
    folds : DataFrame
        One row for each finished fold, as in `folds.csv`.
    failures : DataFrame
        One row for each failed fold, with its cause and its traceback.

    Examples
    --------
    >>> import rogeo
    >>> config = {"datasets": ["hab"], "cv": {"folds": 3, "repeats": 1}, "methods": {"OGE": "oge"}}
    >>> run = rogeo.run_experiment(config, jobs=1)
    >>> run.table("table1")[["dataset", "cbps"]].values.tolist()
    [['hab', 407]]
    """

    def __init__(self, results: Results, notices: Notices, choices: Iterable[str] = ()) -> None:
        self._results, self._notices = results, notices
        self._choices = list(choices)  # These are the joined folders and the selected names.

    @property
    def folds(self) -> pd.DataFrame:
        """A DataFrame with one row for each finished fold, as in `folds.csv`."""
        return self._results.csv_table().to_pandas()

    @property
    def failures(self) -> pd.DataFrame:
        """A DataFrame with one row for each failed fold, with its cause and its traceback."""
        columns = ["dataset", "method", "repeat", "fold", *self._results.conditions]
        failures = [failure.model_dump() for failure in self._results.manifest.failures]
        return pd.DataFrame(failures, columns=[*columns, "error", "traceback"])

    def select(
        self, methods: str | Iterable[str] = (), datasets: str | Iterable[str] = ()
    ) -> "Run":
        """The run as if it had only these methods, in this order, or only these data sets."""
        names = as_words(methods), as_words(datasets)
        return Run(select(self._results, *names), self._notices, chain(self._choices, *names))

    def predictions(self, dataset: str, method: str | None = None) -> pd.DataFrame:
        """A DataFrame with a line for each test row of each fold, for all methods or for one.

        Its columns are ``method``, ``repeat``, ``fold``, ``row``, ``truth``, ``prediction``, any
        ``probability_<label>``, the ``seed`` and conditions of a run that has them, and ``score``
        or, with more than two classes, ``score_<label>``. ``row`` counts the source's records from
        0, dropped ones too, so ``frame.iloc[row]`` is that record.
        """
        has_seeds = any(entry.name != entry.group for entry in self._results.manifest.methods)
        return predictions_of(select(self._results, as_words(method), [str(dataset)]), has_seeds)

    def table(
        self,
        name: str = "table2",
        metric: Any = None,
        *,
        margin: float | None = None,
        reference: str | None = None,
    ) -> pd.DataFrame:
        """Any table of the report, unrounded, as in `tables/NAME.csv`."""
        document = build_report(self._results, ReportOptions(metric, margin, reference))
        return pd.DataFrame(_only(document, name).tables[0].records())

    def figure(
        self,
        name: str,
        metric: Any = None,
        *,
        margin: float | None = None,
        reference: str | None = None,
    ) -> "Figure":
        """Any figure of the report, as in `figures/NAME.pdf`, as a new Matplotlib figure."""
        document = build_report(self._results, ReportOptions(metric, margin, reference))
        figures = {figure.name: figure for figure in document.figures}
        if name not in figures:
            choices = f"choose from {listing(figures)}" if figures else "it has none"
            raise RogeoError(f"this report has no figure {name!r}; {choices}")
        return figures[name].drawn()

    def report(
        self,
        format: str = "text",
        metric: Any = None,
        *,
        margin: float | None = None,
        reference: str | None = None,
        table: str | None = None,
        fragment: bool = False,
        out: str | os.PathLike[str] | None = None,
    ) -> str:
        """The report, or one ``table`` of it, as "text", "markdown", "csv", "latex" or "html".

        ``fragment`` gives the tables as LaTeX to input into a paper. ``out`` is a folder into
        which every format and figure is also written.
        """
        if fragment and format not in ("text", "latex"):
            raise RogeoError(f"a fragment is LaTeX, so it cannot be {format}; drop one of the two")
        document = build_report(self._results, ReportOptions(metric, margin, reference))
        shown = _only(document, table) if table else document
        if fragment:
            leading = metric if metric in self._results.manifest.config.lead_with else None
            choices = [*self._choices, *filter(None, [reference, margin, leading])]
            rendered = latex_fragment.render(shown, digest(choices)[:6] if choices else None)
        else:
            rendered = formats.render(shown, format)
        if out is not None:
            with claim(Path(out), self._notices.alert):
                require_same_run(Path(out), self._results)
                files = report_files(self._results, document)
                write_outputs(Path(out), files, self._notices.alert, remove_stale=False)
        return rendered

    def __repr__(self) -> str:
        """One screen: the main table and the findings."""
        return text.render(self._brief(), brief.WIDTH).rstrip("\n")

    def _repr_html_(self) -> str:
        return html.render_inline(self._brief())

    def _brief(self) -> Document:
        studies = studies_of(self._results, ReportOptions())
        return with_short_names(brief.brief(studies), studies[0].mildest.short)


def load_run(
    folder: str | os.PathLike[str], *more_folders: str | os.PathLike[str], verbose: bool = False
) -> Run:
    """Open a finished run, or join several: the parts of a study, or runs on the same splits.

    Parameters
    ----------
    folder, *more_folders : path
        Folders written by ``rogeo run`` or `run_experiment`, in this or an earlier release.
    verbose : bool, default=False
        Print on standard error what would otherwise be a warning.

    Returns
    -------
    Run
        The finished run, with its `folds`, its tables and its report.

    Examples
    --------
    >>> import rogeo
    >>> config = {"datasets": ["hab"], "cv": {"folds": 3, "repeats": 1}, "methods": {"OGE": "oge"}}
    >>> _ = rogeo.run_experiment(config, out="runs/hab", jobs=1)
    >>> len(rogeo.load_run("runs/hab").folds)
    3
    """
    runs = [(os.fspath(name), Results.load(Path(name))) for name in (folder, *more_folders)]
    notices = Notices(verbose)
    if not more_folders:
        return Run(runs[0][1], notices)
    results = join(runs, notices.alert)
    is_one_study = bool(results.manifest.whole.methods)
    return Run(results, notices, [] if is_one_study else [name for name, _ in runs])


def predictions_as_csv(run: Run, dataset: str) -> str:
    return csv.render_frame(run.predictions(dataset))


def _only(document: Document, table: str) -> Document:
    names = [found.name for found in document.tables]
    if table not in names:
        raise RogeoError(f"this report has no table {table!r}; choose from {listing(names)}")
    return document.only([table])


def predictions_of(results: Results, has_seeds: bool) -> pd.DataFrame:
    """The predictions of a run with one data set, in the user's own labels and row numbers."""
    (data,), methods = results.manifest.datasets, results.manifest.methods
    if results.table["source_rows"].null_count:
        raise RogeoError(
            f"this run did not note which rows of {data.name} it dropped; repeat the run to get "
            "its predictions"
        )
    folds = results.table.to_pandas()
    position = folds["method"].map({method.name: index for index, method in enumerate(methods)})
    folds = folds.assign(position=position).sort_values("position", kind="stable")
    sizes = np.array([len(rows) for rows in folds["rows"]], dtype=int)
    entries = [methods[index] for index in folds["position"]]
    labels = Labels(data.labels, data.labels_are_text).values()

    def flat(column: str) -> np.ndarray:
        return np.concatenate([np.empty(0, int), *folds[column]])

    def outputs(column: str, names: list[str]) -> dict[str, np.ndarray]:
        """A column for each name, if any method has such outputs. It is empty for the others."""
        if folds[column].isna().all():
            return {}
        parts = [
            np.full(size * len(names), np.nan) if given is None else given
            for given, size in zip(folds[column], sizes, strict=True)
        ]
        return dict(zip(names, np.concatenate(parts).reshape(-1, len(names)).T, strict=True))

    lines = {
        "method": np.repeat(np.array([entry.group for entry in entries], object), sizes),
        **{name: np.repeat(folds[name].to_numpy(), sizes) for name in ("repeat", "fold")},
        "row": flat("source_rows"),
        "truth": labels[flat("truth")],
        "prediction": labels[flat("predicted")],
    }
    lines |= outputs("probabilities", [f"probability_{label}" for label in data.labels])
    if has_seeds:
        lines["seed"] = np.repeat(np.array([entry.draw for entry in entries], int), sizes)
    lines |= {name: np.repeat(folds[name].to_numpy(), sizes) for name in results.conditions}
    by_class = [f"score_{label}" for label in data.labels]
    return pd.DataFrame(lines | outputs("scores", by_class if len(labels) > 2 else ["score"]))
