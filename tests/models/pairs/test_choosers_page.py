from pathlib import Path

import pytest

import rogeo
from tests.support.markdown import follow


@pytest.mark.system
def test_the_page_leads_from_a_function_to_a_report_against_roge():
    printed = follow("docs/choosers.md")
    assert "Longest (64)" in printed[0]
    assert [float(accuracy) > 0.85 for accuracy in printed[1].split()] == [True, True]
    assert Path("runs/longest/figures/accuracy-sweep-1.png").exists()
    folds = rogeo.load_run("runs/longest").folds
    assert len(folds) == 240
    assert set(folds["nodes"]) == {16, 64, 256}
