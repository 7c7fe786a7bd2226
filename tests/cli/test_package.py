import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import rogeo
from tests.support.processes import ROOT, started, wait_until
from tests.support.samples import patients


def test_help_loads_no_scientific_library():
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
    code += "from rogeo.__main__ import main; main()"
    words = subprocess.check_output([sys.executable, "-c", code, "--help"], text=True).split()
    assert "compare" in words
    assert not {"numpy", "pandas", "sklearn", "numba", "openml"} & set(words)


def test_every_public_name_exists():
    assert all(getattr(rogeo, name).__name__ == name for name in rogeo.__all__)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nothing", "No such command"),
        ("cbp xyz", "unknown data set"),
        ("run table9", "table2"),
        ("run quick --jobs 0", "--jobs"),
        ("compare t.csv", "--target"),
    ],
)
def test_a_wrong_command_line_gets_one_line(refusal, arguments, cause):
    assert cause in refusal(*arguments.split())


@pytest.mark.system
def test_the_wheel_runs_a_shipped_config_in_an_empty_folder(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        wheel.extractall("site")
    Path("empty").mkdir()
    code = "import rogeo.cli as m; assert '/site/' in m.__file__; m.main()"
    command = [sys.executable, "-c", code, "run", "quick", "--jobs", "1"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run(command, check=True, cwd="empty", env=environment, capture_output=True)
    assert "cvr has 5258 CBPs" in Path("empty/runs/quick/report.md").read_text("utf-8")


@pytest.mark.system
def test_ctrl_c_while_the_command_still_loads_gives_one_line():
    Path("typer.py").write_text("import time\nopen('loading', 'w').close()\ntime.sleep(60)")
    with started("rogeo", "run", "quick") as process:  # which finds that slow module first
        wait_until(Path("loading").exists)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("Stopped.\n", 130)


def test_the_version_is_shown_by_the_command_in_reports_and_in_models(cli, run_yaml):
    run_yaml("{datasets: [hab], cv: {folds: 2, repeats: 1}, methods: {A: oge}}")
    assert f"with rogeo {rogeo.__version__}," in Path("out/report.md").read_text("utf-8")
    rogeo.TableClassifier(rogeo.OGEClassifier()).fit(patients(), "outcome").save("m")
    assert f"written by rogeo {rogeo.__version__}." in cli("info", "m").out
    assert cli("--version").out == "rogeo 2.0.0\n"
