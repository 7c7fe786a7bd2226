"""The order in which a run hands its folds to the workers."""

from concurrent.futures import Future
from pathlib import Path

import pytest

from rogeo.experiment.config.schema import parse_config
from rogeo.experiment.execution.workplace import as_finished
from rogeo.experiment.inputs import load_input
from rogeo.experiment.plan import Plan, variants_of


def first_started(timed_folds, n_workers, other="roge", **options):
    """The fold and model of each task that starts at once. All must end, and only once."""
    methods = {"OGE": "oge", "Other": other}
    settings = {"datasets": ["hab"], "cv": {"folds": 3, "repeats": 1}, "methods": methods}
    config = parse_config(settings | {"timed_folds": timed_folds}, "a test")
    inputs = [load_input(spec, Path(), Path(), bundled_only=True) for spec in config.datasets]
    steps, started = Plan.of(config, variants_of(config), inputs).steps, []

    def submit(task):
        started.append((task.data.split.fold, task.method.model))
        future = Future()
        future.set_result({})
        return future

    ended = [step.key for step, _ in as_finished(submit, steps, n_workers, **options)]
    assert sorted(ended) == sorted(step.key for step in steps)
    return started[:n_workers]


@pytest.mark.parametrize(
    ("timed_folds", "n_workers", "expected"),
    [
        (3, 2, [(0, "oge"), (1, "oge")]),  # Each ROGE waits for its OGE's worker.
        (0, 2, [(0, "oge"), (0, "roge")]),
        (3, 4, [(0, "oge"), (0, "roge"), (1, "oge"), (1, "roge")]),  # No worker is left idle.
    ],
)
def test_a_timed_folds_oge_and_roge_run_one_after_the_other(timed_folds, n_workers, expected):
    assert first_started(timed_folds, n_workers) == expected


def test_a_worker_that_has_loaded_a_method_begins_with_its_folds():
    started = first_started(0, 2, other="mine.Mine", loaded_code=("mine",))
    assert started == [(0, "mine.Mine"), (0, "oge")]
