import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rogeo
from tests.support.processes import ROOT


@pytest.mark.system
def test_the_page_leads_from_a_function_to_a_report_against_roge():
    page = (ROOT / "docs/choosers.md").read_text("utf-8")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    printed = []
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if name := re.match(r"# (\S+)\n", code):
            Path(name[1]).write_text(code)
            continue
        command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        ended = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stderr
        printed.append(ended.stdout)
    assert "Longest n_nodes=64" in printed[0]
    assert [float(accuracy) > 0.85 for accuracy in printed[1].split()] == [True, True]
    assert Path("runs/longest/figures/accuracy-sweep-1.png").exists()
    folds = rogeo.load_run("runs/longest").folds
    assert len(folds) == 240 and set(folds["nodes"]) == {16, 64, 256}
