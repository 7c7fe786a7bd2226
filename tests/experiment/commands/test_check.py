import shutil

import pytest

from rogeo.experiment.commands import check
from rogeo.experiment.data.catalogue import CATALOGUE


def test_the_papers_counts_and_every_reference_value():
    assert [c.measured for c in check.paper_counts()] == [17270, 5258, 2887]
    checks = list(check.reference_values())
    assert len(checks) == 9 * len(CATALOGUE)
    assert [c for c in checks if not c.holds] == []


@pytest.mark.parametrize(
    ("name", "old", "new", "drift"),
    [
        ("reference.csv", "0.26924956", "0.26926956", "sph weight_norm"),
        ("accuracies.json", '"cvr OGE": 0.95', '"cvr OGE": 0.94', "cvr OGE accuracy"),
    ],
)
def test_check_fails_when_a_number_is_off(cli, monkeypatch, tmp_path, name, old, new, drift):
    folder = shutil.copytree(check.EXPECTED, tmp_path / "expected")
    (folder / "reference.csv").write_text(
        "".join((folder / "reference.csv").read_text().splitlines(True)[:2])
    )
    (folder / name).write_text((folder / name).read_text().replace(old, new))
    monkeypatch.setattr(check, "EXPECTED", folder)
    printed = cli("check", status=1).out
    assert printed.count("DRIFT") == 1
    assert f"DRIFT {drift}" in printed


def test_check_fails_when_the_plain_code_and_the_fast_code_part(monkeypatch):
    assert [c for c in check.against_textbook() if not c.holds] == []
    monkeypatch.setattr("rogeo.paper.method.TIE_TOLERANCE", 0.2)  # far more rows count as ties
    failed = {c.name for c in check.against_textbook() if not c.holds}
    assert "cvr, OGE: nodes that only one has" in failed
    assert "cvr, OGE: greatest gap in a score" in failed
