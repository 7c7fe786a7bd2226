"""Splits that come with the data: a column of folds, and OpenML's tasks and suites."""

import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.naive_bayes import GaussianNB

import rogeo
from rogeo.experiment.data.openml_tasks import suite_tasks
from tests.support.openml_server import deprecated_task, serve, suite, task
from tests.support.samples import patients

pytestmark = pytest.mark.filterwarnings("ignore:.*Note")

METHODS = {"Bayes": "sklearn.naive_bayes.GaussianNB", "Dummy": "sklearn.dummy.DummyClassifier"}
LABELS = ["?" if row in (0, 5) else "ab"[row % 2] for row in range(20)]
ARFF = "@relation r\n@attribute x real\n@attribute y {a,b}\n@attribute z {p,q}\n@data\n" + "".join(
    f"{row * 0.37 % 1:.2f},{label},{'pq'[row % 3 > 0]}\n" for row, label in enumerate(LABELS)
)
HALVES = {(0, 0): (range(10), range(10, 20)), (0, 1): (range(12, 20), range(10))}


def run(*datasets, out=None, **rest):
    config = {"datasets": list(datasets), "methods": METHODS, "timed_folds": 0} | rest
    return rogeo.run_experiment(config, out, jobs=1)


def in_parts():
    return patients().drop(columns="site").assign(part=np.repeat([10, 2, 9], [10, 20, 30]))


@pytest.fixture
def server(monkeypatch):
    @contextmanager
    def start(replies):
        with serve({7: ARFF.encode()}, replies=replies) as url:
            monkeypatch.setenv("ROGEO_OPENML_SERVER", url)
            yield

    return start


def test_each_value_of_the_fold_column_is_tested_once_and_is_no_feature():
    frame = in_parts()
    finished = run({"frame": frame, "target": "outcome", "fold": "part"}, scaling="none")
    X, y = frame[["age", "dose"]], frame["outcome"]
    expected = cross_val_score(GaussianNB(), X, y, groups=frame["part"], cv=LeaveOneGroupOut())
    accuracy = finished.folds.pivot(index="fold", columns="method", values="accuracy")
    assert accuracy["Bayes"].tolist() == pytest.approx(expected)
    assert finished.table("table1")["features"].item() == 2
    assert "one value of 'part' (in order, '2', '9', '10')" in finished.report("markdown")
    gaps = 100 * (accuracy["Dummy"] - accuracy["Bayes"])
    half = stats.t.ppf(0.975, 2) * np.sqrt((1 / 3 + 1 / 2) * gaps.var())
    assert finished.table("per-set")["high_95"].item() == pytest.approx(gaps.mean() + half)


@pytest.mark.parametrize(
    ("change", "keys", "cause"),
    [
        ({"part": 1}, {}, "has 1 value"),
        ({"part": [None, *[1] * 29, *[2] * 30]}, {}, "row 1 has no fold in 'part'"),
        ({"ward": np.arange(60) % 7}, {"group": "ward"}, "the group '0' is on both sides"),
        ({}, {"order": "age"}, "brings its own splits, so remove order"),
        ({}, {"cv": {"folds": 5}}, "remove cv.folds"),
        ({}, {"fold": "outcome"}, "cannot be the fold"),
    ],
)
def test_a_fold_column_that_cannot_be_used_is_refused(change, keys, cause):
    with pytest.raises(rogeo.RogeoError, match=cause):
        run({"frame": in_parts().assign(**change), "target": "outcome", "fold": "part"} | keys)


def test_a_task_runs_on_its_target_and_rows_and_then_offline(server, cli):
    with server(task(3, 7, HALVES)):
        finished = run({"openml_task": 3}, out="out")
    tested = finished.predictions("openml-task-3", "Bayes")
    assert tested["row"].tolist() == [*range(10, 20), 1, 2, 3, 4, 6, 7, 8, 9]
    assert tested["truth"].tolist() == [LABELS[row] for row in tested["row"]]
    assert pd.read_parquet("out/folds.parquet")["train_rows"].tolist() == [8] * 4
    assert "published splits (2 folds, 1 repeat)" in finished.report("markdown")
    assert "0 folds to fit, 4 already stored" in cli("run", "out/config.yaml").err


@pytest.mark.system
def test_the_recorded_task_has_its_published_splits(openml_files, monkeypatch):
    ends = {"task.xml": "/task/1882", "splits.arff": "_splits.arff", "description.xml": "/data/2"}
    ends |= {"dataset.arff": "/phpFsFYVN", "features.xml": "/features/2"}
    replies = {
        end: (openml_files / "task-1882" / name).read_bytes().decode() for name, end in ends.items()
    }
    with serve({}, replies=replies) as url:
        monkeypatch.setenv("ROGEO_OPENML_SERVER", url)
        whole = run({"openml_task": 1882})
    lines = [
        line.split(",") for line in replies["_splits.arff"].splitlines() if line.startswith("TEST")
    ]
    published = sorted([int(repeat), int(fold), int(row)] for _, row, repeat, fold in lines)
    ours = whole.predictions("openml-task-1882", "Bayes")[["repeat", "fold", "row"]]
    assert sorted(ours.to_numpy().tolist()) == published
    assert len(published) == 8980
    first = run({"openml_task": 1882, "cv": {"repeats": 1}})
    assert first.folds["accuracy"].equals(whole.folds["accuracy"][:20])
    assert "anneal" in first.table("table1")["name"].item()
    assert len(run({"openml_task": 1882, "cv": {"seed": 1}}, out="out").folds) == 200
    assert len(rogeo.run_experiment("out/config.yaml", jobs=1).folds) == 200


@pytest.mark.system
def test_a_suite_skips_other_tasks_with_a_note_and_one_split_is_bootstrapped(server):
    replies = suite(99, [3, 4, 5]) | task(3, 7, HALVES) | task(5, 7, {(0, 0): HALVES[0, 0]})
    with (
        server(replies | task(4, 8, {}, (2, "Supervised Regression"))),
        pytest.warns(UserWarning, match="task 4"),
    ):
        online = run({"openml_suite": 99})
    with pytest.warns(UserWarning, match="task 4: .*Supervised Regression"):
        offline = run({"openml_suite": 99})
    assert offline.table().equals(online.table())
    assert offline.table()["dataset"][:2].tolist() == ["openml-task-3", "openml-task-5"]
    assert all(
        words in offline.report("markdown")
        for words in ("Skipped OpenML task 4", "paired bootstrap")
    )


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        (task(3, 7, {}, (5, "Clustering")), "task 3 is Clustering, not Supervised Classification"),
        ({}, "cannot download OpenML task 3 .*: Unknown task"),
        ({"/task/3": "<html>Please log in"}, "not an OpenML description"),
    ],
)
def test_a_task_that_cannot_run_is_named(server, replies, cause):
    with server(replies), pytest.raises(rogeo.RogeoError, match=cause):
        run({"openml_task": 3})


@pytest.mark.system
def test_splits_that_cannot_be_right_are_refused_and_a_login_page_is_not_kept(server):
    replies = task(1, 7, {(0, 0): (range(20), range(20))}) | task(2, 7, {(0, 0): (range(9), [20])})
    with server(replies | task(3, 7, HALVES) | {"/splits/3.arff": "<html>"}):
        for number, cause in enumerate(["apart from those", "beyond the 20", "not valid ARFF"], 1):
            with pytest.raises(rogeo.RogeoError, match=cause):
                run({"openml_task": number})
    assert not list(Path("data").glob("openml-splits-3-*"))


@pytest.mark.system
def test_a_suite_by_its_alias_skips_tasks_that_cannot_be_run(server):
    replies = suite(99, [3, 4, 5], alias="OpenML-CC18") | task(3, 7, HALVES) | deprecated_task(4)
    replies |= task(5, 7, {(0, 0): (range(20), range(20))})
    with server(replies), pytest.warns(UserWarning, match="Skipping"):
        report = run({"openml_suite": "OpenML-CC18"}).report("markdown")
    assert "OpenML task 4: it is deprecated" in report
    assert re.search("task 5: .* training rows", report)
    with pytest.raises(rogeo.RogeoError, match="OpenML task 4 is deprecated"):
        run({"openml_task": 4})
    with pytest.raises(rogeo.RogeoError, match="openml_suite"):
        run({"openml_suite": "../99"})


@pytest.mark.system
@pytest.mark.parametrize(("status", "later"), [("in_preparation", [3, 4]), ("active", [3])])
def test_only_an_open_suite_is_asked_for_again(monkeypatch, status, later):
    replies = suite(99, [3], status)
    with serve({}, replies=replies) as url:
        monkeypatch.setenv("ROGEO_OPENML_SERVER", url)
        assert suite_tasks(99, Path("data")) == [3]
        replies |= suite(99, [3, 4], status)
        assert suite_tasks(99, Path("data")) == later
    assert suite_tasks(99, Path("data")) == later


def test_a_metric_that_no_fold_can_measure_is_refused_before_fitting():
    alone = {"frame": patients(12).assign(part=range(12)), "target": "outcome", "fold": "part"}
    with pytest.raises(rogeo.RogeoError, match=r"no fold .* auc"):
        run(alone, out="out", metric="auc")
    assert not Path("out").exists()
