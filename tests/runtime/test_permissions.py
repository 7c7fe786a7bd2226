"""What is made from a table is no more readable than the table."""

import io
import os
import sys
from pathlib import Path

import pytest

import rogeo
from tests.support.samples import patients

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")

OPTIONS = "--target", "outcome", "--model", "oge", "--jobs", 1, "--out", "m", "--out-of-fold", "o"


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return Path(path).stat().st_mode & 0o777


def table(name, permissions, seed=0):
    patients(seed=seed).to_csv(name, index=False)
    Path(name).chmod(permissions)
    return name


@pytest.mark.parametrize(
    ("given", "expected"), [(0o600, 0o600), (0o400, 0o600), (0o640, 0o640), (0o666, 0o644)]
)
def test_a_model_its_copies_and_its_predictions(cli, given, expected):
    cli("fit", table("t.csv", given), *OPTIONS)
    rogeo.load_model("m").save("copy")
    rogeo.TableClassifier().fit("t.csv", "outcome").save("python")
    assert list(map(mode, ["m", "o", "copy", "python"])) == [expected] * 4


def test_a_replaced_model_is_closed_and_never_opened(cli):
    for given, expected in ((0o644, 0o644), (0o600, 0o600), (0o644, 0o600)):
        cli("fit", table("t.csv", given), *OPTIONS)
        assert mode("m") == mode("o") == expected


def test_a_test_table_limits_its_predictions(cli):
    cli("fit", table("t.csv", 0o644), *OPTIONS, "--test", table("test.csv", 0o600, seed=1))
    assert (mode("m"), mode("o")) == (0o644, 0o600)


def test_a_closed_folder_counts_unless_the_model_is_in_it_too():
    Path("private").mkdir(0o700)
    model = rogeo.TableClassifier().fit(table("private/t.csv", 0o644), "outcome")
    model.save("m")
    model.save("private/m")
    assert (mode("m"), mode("private/m")) == (0o600, 0o644)


def test_another_group_may_not_read_the_model():
    others = [1 + os.getegid()] if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not others:
        pytest.skip("This user has only one group.")
    os.chown(table("t.csv", 0o640), -1, min(others))
    rogeo.TableClassifier().fit("t.csv", "outcome").save("m")
    assert mode("m") == 0o600


def test_a_pipe_is_its_owners_alone(cli, monkeypatch):
    text = patients().to_csv(index=False).encode()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text)))
    cli("fit", "-", *OPTIONS)
    assert mode("m") == 0o600


@pytest.mark.parametrize(("given", "expected"), [(0o600, 0o700), (0o644, 0o755)])
def test_a_runs_folder(run_yaml, given, expected):
    table("t.csv", given)
    run_yaml(
        "datasets: [{path: t.csv, target: outcome}]\ncv: {folds: 2, repeats: 1}\nmethods: {A: oge}"
    )
    assert mode("out") == expected
