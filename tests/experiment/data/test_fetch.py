import csv
import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import rogeo
from rogeo.experiment.commands.check import EXPECTED
from rogeo.experiment.data.catalogue import CATALOGUE, TWELVE_SETS
from rogeo.experiment.data.download import Download, download
from rogeo.experiment.data.recipes import bundled_rows
from tests.support.openml_server import haberman, real_files, serve
from tests.support.programs import program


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
        ("dropped", "cut short"),
        ("database down", "busy"),
        (403, "HTTP 403 Forbidden)"),
    ],
)
@pytest.mark.system
def test_a_faulty_server_changes_nothing(cli, refusal, fault, cause):
    cli("fetch", "hab", "--source", "bundled")
    before = snapshot()
    with serve(haberman(), fault) as url:
        assert cause in refusal("fetch", "hab", "--source", "openml", "--server", url)
    assert snapshot() == before


@pytest.mark.parametrize("fault", ["dropped", "cut", "database down"])
@pytest.mark.system
def test_a_passing_fault_is_waited_out(cli, fault):
    with serve(haberman(), fault, once=True) as url:
        assert "OpenML id 43" in cli("fetch", "hab", "--source", "openml", "--server", url).out


@pytest.mark.system
def test_a_file_may_speak_of_a_database_error(cli):
    content = b"% Database connection errors of patients' records\n" + haberman()[43]
    with serve({43: content}) as url:
        assert "OpenML id 43" in cli("fetch", "hab", "--source", "openml", "--server", url).out


@pytest.mark.system
def test_an_unknown_certificate_is_named_with_the_setting_that_then_works(
    cli, refusal, monkeypatch
):
    request = (
        "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -out own.pem -keyout key.pem"
    )
    command = [program("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, check=True, capture_output=True)
    with serve(haberman(), tls=("own.pem", "key.pem")) as url:
        arguments = "fetch", "hab", "--source", "openml", "--server", url
        assert "REQUESTS_CA_BUNDLE" in refusal(*arguments)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(Path("own.pem").resolve()))
        assert "OpenML id 43" in cli(*arguments).out


@pytest.mark.system
def test_a_slow_start_does_not_count_against_the_servers_deadline(monkeypatch):
    Path("slow").mkdir()
    Path("slow/sitecustomize.py").write_text("import time\ntime.sleep(6)")
    monkeypatch.syspath_prepend(Path("slow").resolve())
    with serve(haberman()) as url:
        assert isinstance(download([43], url, patience=9, deadline=5)[43], Download)
    with serve(haberman(), pause=4) as url:
        assert "not finished" in download([43], url, patience=9, deadline=2)[43]


@pytest.mark.parametrize("position", [0, 22])
@pytest.mark.system
def test_spects_diagnosis_is_found_by_its_name(cli, position):
    names = ["OVERALL_DIAGNOSIS", *(f"F{number}" for number in range(1, 23))]
    table = [names, *bundled_rows(CATALOGUE["sph"])]
    names, *rows = ([*row[1 : position + 1], row[0], *row[position + 1 :]] for row in table)
    header = "".join(f"@attribute {name} {{0,1}}\n" for name in names)
    content = f"@relation r\n{header}@data\n" + "".join(",".join(row) + "\n" for row in rows)
    with serve({336: content.encode()}) as url:
        fetched = cli("fetch", "sph", "sph-diagnosis", "--source", "openml", "--server", url)
    assert fetched.out.count("OpenML id 336") == 2


def test_a_dead_server_gives_one_notice_and_the_bundled_copies(cli):
    outcome = cli("fetch")
    assert outcome.err.count("\n") == 1
    assert "cannot connect" in outcome.err
    assert outcome.out.count("; bundled") == 12


@pytest.mark.system
def test_a_silent_server_is_given_up_once_for_all_sets(cli, monkeypatch):
    monkeypatch.setattr("rogeo.experiment.data.fetch.PATIENCE_SECONDS", 1)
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
