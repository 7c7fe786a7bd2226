import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

import rogeo
from rogeo.api.check import EXPECTED
from rogeo.data.catalogue import CATALOGUE, TWELVE_SETS
from rogeo.data.recipes import bundled_rows
from tests.support.openml_server import haberman, real_files, serve


def snapshot():
    return {path.name: path.read_bytes() for path in Path("data").iterdir()}


@pytest.mark.system
def test_the_real_files_agree_with_the_bundle(cli, openml_files):
    codes = [code for code in TWELVE_SETS if code not in ("sph", "bas")]
    with serve(real_files(openml_files)) as url:
        fetched = cli("fetch", *codes, "--source", "openml", "--server", url)
    assert fetched.out.count("OpenML id") == 10
    reference = {
        r["code"]: r for r in csv.DictReader(io.StringIO((EXPECTED / "reference.csv").read_text()))
    }
    rows = list(csv.DictReader(io.StringIO(cli("cbp", *codes, "--format", "csv").out)))
    assert [row["cbps"] for row in rows] == [reference[code]["cbps_scaled"] for code in codes]
    for code in codes:
        ours, theirs = (rogeo.load_dataset(code, False, folder) for folder in (None, "data"))
        assert theirs.source.startswith("fetched (OpenML")
        np.testing.assert_array_equal(ours.X, theirs.X)


def test_written_numbers_read_back_exactly(cli):
    cli("fetch", "brc", "--source", "bundled")
    values, data = np.loadtxt("data/brc.csv", delimiter=",", skiprows=1), rogeo.load_dataset("brc")
    np.testing.assert_array_equal(values, np.column_stack([data.X, data.y]))
    assert (data.X.min(), data.X.max(), set(data.y)) == (0, 1, {-1, 1})


@pytest.mark.system
def test_a_run_uses_and_records_a_download_made_with_no_home(cli, run_yaml, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("HOME", str(Path("file/home").resolve()))  # unwritable, even for root
    with serve(haberman()) as url:
        assert "OpenML id 43" in cli("fetch", "hab", "--server", url).out
    config = "{datasets: [hab], cv: {folds: 2, repeats: 1}, scaling: none, methods: {A: oge}}"
    run_yaml(config)
    (data,) = json.loads(Path("out/run.json").read_text())["datasets"]
    assert data["source"] == "fetched (OpenML id 43)"
    assert (
        data["sha256"]
        == json.loads(snapshot()["manifest.json"])["sets"]["hab"]["sha256"]["hab.unscaled.csv"]
    )
    assert "0 folds to fit" in run_yaml(config, "--source", "bundled").err


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("html", "not an OpenML"),
        ("cut", "cut short"),
        ("short file", "disagrees"),
        ("checksum", "checksum"),
    ],
)
@pytest.mark.system
def test_a_faulty_server_changes_nothing(cli, refusal, fault, cause):
    cli("fetch", "hab", "--source", "bundled")
    before = snapshot()
    with serve(haberman(), fault) as url:
        assert cause in refusal("fetch", "hab", "--source", "openml", "--server", url)
    assert snapshot() == before


def test_a_dead_server_gives_one_notice_and_the_bundled_copies(cli):
    outcome = cli("fetch")
    assert outcome.err.count("\n") == 1
    assert "cannot connect" in outcome.err
    assert outcome.out.count("; bundled") == 12


@pytest.mark.system
def test_a_silent_server_is_given_up_once_for_all_sets(cli, monkeypatch):
    monkeypatch.setattr("rogeo.data.fetch.PATIENCE_SECONDS", 1)
    with serve({}, "stall") as url:
        outcome = cli("fetch", "--server", url)
    assert f"({', '.join(TWELVE_SETS)}: no answer" in outcome.err


@pytest.mark.system
def test_a_changed_value_is_reported_and_not_used(cli):
    rows = bundled_rows(CATALOGUE["hab"])
    rows[0][2] = "2.01"
    with serve(haberman(rows)) as url:
        outcome = cli("fetch", "hab", "--server", url)
    assert "disagrees with the bundled copy" in outcome.err
    assert "; bundled" in outcome.out


@pytest.mark.parametrize("name", ["hab.csv", "manifest.json"])
def test_foreign_files_are_left_alone(cli, refusal, name):
    Path("data").mkdir()
    Path("data", name).write_text("mine")
    assert name in refusal("fetch", "hab", "--source", "bundled")
    assert Path("data", name).read_text() == "mine"
    assert "407" in cli("cbp", "hab").out


def test_an_edited_file_is_not_used_silently(cli, refusal):
    cli("fetch", "hab", "--source", "bundled")
    Path("data/hab.csv").write_text("edited")
    assert "was changed" in refusal("cbp", "hab")


@pytest.mark.system
def test_a_config_takes_an_openml_id_and_resumes_offline(run_yaml, monkeypatch):
    config = "{datasets: [{openml: 43}], cv: {folds: 2, repeats: 1}, methods: {A: oge}}"
    assert "cannot download OpenML id 43" in run_yaml(config, status=2).err
    with serve(haberman()) as url:
        monkeypatch.setenv("ROGEO_OPENML_SERVER", url)
        assert "Read 306 rows" in run_yaml(config).err
    assert "0 folds to fit" in run_yaml(config).err
