"""An OpenML id in a config, against a server with a real one's faults."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from rogeo import RogeoError
from rogeo.experiment.config.schema import DatasetSpec
from rogeo.experiment.data import download
from rogeo.experiment.inputs import load_input
from tests.support.openml_server import serve
from tests.support.tables import kinds, said

ARFF = (
    "@relation r\n@attribute x real\n@attribute town {Köln,York}\n@attribute c {p,q}\n"
    "@attribute y {a,b}\n@data\n" + "1.5,Köln,p,a\n2.5,York,q,b\n" * 6
)


@pytest.fixture
def server(monkeypatch):
    @contextmanager
    def start(*fault, encoding="utf-8", **settings):
        with serve({7: ARFF.encode(encoding)}, *fault, **settings) as url:
            monkeypatch.setenv("ROGEO_OPENML_SERVER", url)
            yield

    return start


def loaded(**keys):
    return load_input(DatasetSpec(openml=7, **keys), Path(), Path("data"), False).dataset


@pytest.mark.parametrize("refusal", [503, 429, 107])
@pytest.mark.system
def test_a_refusal_that_passes_is_retried(server, refusal):
    with server(refusal, once=True):
        assert len(loaded().values) == 12


@pytest.mark.system
def test_a_server_that_stays_busy_is_called_so(server, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", 2)
    with server(503), pytest.raises(RogeoError, match=r"the server is busy \(HTTP 503\)"):
        loaded()


@pytest.mark.system
def test_only_a_stall_times_out_and_progress_is_shown(server, monkeypatch, capsys):
    monkeypatch.setattr(download, "STALL_SECONDS", 3)
    monkeypatch.setattr("rogeo.runtime.progress._LOG_INTERVAL", 1)
    monkeypatch.delenv("ROGEO_PROGRESS")
    with server(pause=1.2):
        assert len(loaded().values) == 12
    assert "Downloading from OpenML" in capsys.readouterr().err
    with server(pause=30), pytest.raises(RogeoError, match="no answer in 3 s"):
        loaded()


@pytest.mark.system
def test_several_targets_need_a_choice_and_the_other_is_no_feature(server):
    with server(default_target_attribute="y,c"):
        with pytest.raises(RogeoError, match="states the targets 'y', 'c'; name one"):
            loaded()
        assert list(kinds(loaded(target="y"))) == ["x", "town"]


def test_a_deactivated_set_and_an_absent_column_to_ignore_get_notes(server):
    with server(status="deactivated", ignore_attribute="gone", row_id_attribute="c"):
        loaded()
    data = loaded()  # from the kept copy
    assert list(kinds(data)) == ["x", "town"]
    assert "has deactivated" in said(data)
    assert "ignore 'gone', which the set lacks" in said(data)


@pytest.mark.system
def test_a_login_page_is_never_kept(server):
    with server("html file", once=True):
        with pytest.raises(RogeoError, match="not valid ARFF at line 1"):
            loaded()
        assert not list(Path().glob("data/*"))
        assert len(loaded().values) == 12


@pytest.mark.system
def test_a_login_page_that_an_earlier_release_kept_is_replaced(server):
    with server():
        page = {"arff": "<html></html>", "target": "y", "ignore": []}
        kept = {"format": download.FORMAT, "version": 1, "download": page}
        Path("data").mkdir()
        download.download_path(7, Path("data")).write_text(json.dumps(kept))
        assert len(loaded().values) == 12


@pytest.mark.system
def test_a_latin_1_file_with_a_right_checksum_reads(server):
    with server(encoding="latin-1"):
        data = loaded()
    assert data.schema.columns[1].categories == ("Köln", "York")
    assert "deactivated" not in said(data)
