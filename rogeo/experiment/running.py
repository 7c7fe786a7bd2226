"""`run_experiment`: from a config to a finished run, with or without a folder."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from joblib import cpu_count

from rogeo.errors import RogeoError
from rogeo.evaluation.scorers import metric_name
from rogeo.experiment.config.file import find_config, load_config
from rogeo.experiment.config.schema import parse_config
from rogeo.experiment.execution.checks import check_own_methods
from rogeo.experiment.finished_run import Run
from rogeo.experiment.given_splits import with_suites_expanded
from rogeo.experiment.inputs import InputData, load_input
from rogeo.experiment.notices import Notices
from rogeo.experiment.plan import Plan, require_known_sets, variants_of
from rogeo.experiment.runner import Runner
from rogeo.experiment.storage import folder
from rogeo.experiment.storage.selection import datasets_named, methods_named
from rogeo.models.validation import is_count, require
from rogeo.runtime.files import digest
from rogeo.tables.options import as_words


def run_experiment(
    config: str | os.PathLike[str] | dict[str, Any],
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    *,
    scheduler: str | None = None,
    data_dir: str | os.PathLike[str] = "data",
    source: str = "auto",
    refit: str | Iterable[str] = (),
    metric: Any = None,
    verbose: bool = False,
    debug: bool = False,
    methods: str | Iterable[str] = (),
    datasets: str | Iterable[str] = (),
) -> Run:
    """Test a config's methods on its data sets, as `rogeo run` does.

    Parameters
    ----------
    config : path, shipped name or dict
        In a dict, a data set may hold a DataFrame as ``frame``, and a method's ``model`` may be a
        classifier object. That object is copied, never fitted. Folds run in other processes, so a
        class from a file runs as that file is now, and one from a script or notebook travels along.
    out : path, default=None
        The run's folder, from which a later call resumes. With None, no run is written.
    jobs : int, default=None
        Worker processes. None means one for each core.
    scheduler : str, default=None
        The address of a Dask scheduler, whose workers then fit the folds.
    data_dir : path, default="data"
        The folder of fetched sets.
    source : {"auto", "bundled"}, default="auto"
        "bundled" ignores the fetched sets.
    refit : str or list of str, default=()
        Methods whose stored folds are fitted again, or "all".
    metric : str or scorer, default=None
        What the report is about, in place of the config's ``metric``.
    verbose : bool, default=False
        Say on standard error how the tables were read and how much is left to fit.
    debug : bool, default=False
        Fit the folds in this process and in order, so that `print`, `breakpoint` and the first
        exception reach you. Every fold is fitted afresh, and nothing is written. ``out``, ``jobs``
        and the config's ``timeout`` then have no effect.
    methods, datasets : str or list of str, default=()
        Run only this part of the config. `load_run` joins the parts' folders.

    Returns
    -------
    Run
        The finished run, with its `folds`, its tables and its report.

    Examples
    --------
    >>> import rogeo
    >>> config = {"datasets": ["hab"], "cv": {"folds": 3, "repeats": 1}, "methods": {"OGE": "oge"}}
    >>> run = rogeo.run_experiment(config, jobs=1)
    >>> run.folds["fold"].tolist()
    [0, 1, 2]
    """
    require(jobs is None or is_count(jobs), "jobs", jobs, "None or a whole number from 1")
    require(source in ("auto", "bundled"), "source", source, '"auto" or "bundled"')
    if debug and scheduler:
        raise RogeoError("debugging runs every fold in this process; drop the scheduler")
    if isinstance(config, dict):
        path = None
        settings = parse_config(config, "the config")
    elif isinstance(config, str | os.PathLike):
        path = find_config(os.fspath(config))
        settings = load_config(path)
    else:
        raise RogeoError(f"config must be a path, a name or a dict, not {type(config).__name__}")
    if metric is not None:
        settings = settings.with_metric(metric_name(metric))
    base = path.parent if path else Path()
    notices = Notices(verbose)
    variants = variants_of(settings)
    chosen = {variant.name for variant in methods_named(variants, as_words(methods), "config")}
    variants = [variant for variant in variants if variant.name in chosen]
    check_own_methods(variants, {})  # A wrong method is named before any download starts.
    skipped_by_user = settings.skipped
    settings = with_suites_expanded(settings, Path(data_dir))
    for name, reason in settings.skipped.items():
        if name not in skipped_by_user:
            notices.alert(f"Skipping {name}: {reason}.")
    require_known_sets(settings)
    labels = datasets_named([s.label for s in settings.datasets], as_words(datasets), "config")
    specs = [spec for spec in settings.datasets if spec.label in labels]
    inputs = [load_input(spec, base, Path(data_dir), source == "bundled") for spec in specs]
    _say_how_read(inputs, notices)
    runner = Runner(
        plan=Plan.of(settings, variants, inputs),
        notices=notices,
        jobs=jobs or cpu_count(),
        scheduler=scheduler,
        debug=debug,
        config_path=path,
    )
    return runner.run(None if out is None or debug else Path(out), as_words(refit))


def default_folder(config: str, part: list[str]) -> Path:
    """The config's folder. A ``part`` has one of its own, so that parts can run side by side."""
    path = find_config(config)
    whole = path.parent if folder.is_run_folder(path.parent) else Path("runs", path.stem)
    if not part:
        return whole
    words = re.sub(r"[^A-Za-z0-9]+", "-", " ".join(part)).strip("-")[:60]
    tag = digest(part)[:6]  # Two different parts may give the same words.
    return Path("runs", f"{whole.resolve().name}-parts", f"{words}-{tag}")


def _say_how_read(inputs: list[InputData], notices: Notices) -> None:
    """Say how the tables were read. Of several, give only the guesses."""
    tables = [data for data in inputs if data.summary]
    if notices.verbose and len(tables) == 1:
        for line in tables[0].summary:
            notices.inform(f"{tables[0].name}: {line}")
    else:
        for data in tables:
            for note in data.dataset.notes:
                notices.alert(f"{data.name}: Note: {note}.")
