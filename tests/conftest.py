import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from rogeo.cli import invoke
from tests.support.processes import ROOT, free_port


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has an empty folder, the same luck, and no way to reach the real OpenML."""
    np.random.seed(0)  # from which every estimator with no random_state draws
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROGEO_OPENML_SERVER", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("ROGEO_PROGRESS", "0")


@pytest.fixture
def openml_files():
    if not (folder := os.environ.get("ROGEO_OPENML_FILES")):
        pytest.skip("ROGEO_OPENML_FILES is not set")
    return ROOT / folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    def call(*arguments, status=0):
        outcome = Outcome(invoke([str(a) for a in arguments]), *capfd.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return call


@pytest.fixture
def refusal(cli):
    """The one line with which a command refuses."""

    def call(*arguments):
        outcome = cli(*arguments, status=2)
        assert outcome.out == ""
        assert outcome.err.count("\n") == 1, outcome.err
        return outcome.err

    return call


@pytest.fixture
def run_yaml(cli):
    def call(text, *arguments, out="out", status=0):
        Path("config.yaml").write_text(text, "utf-8")
        return cli("run", "config.yaml", "--out", out, "--jobs", 1, *arguments, status=status)

    return call
