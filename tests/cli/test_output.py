"""What the commands about a model write: to a terminal, a pipe, a page and over a file."""

import csv
import errno
import io
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.command_options import is_closed_pipe
from rogeo.runtime.files import require_writable
from rogeo.tables.options import ReadOptions
from rogeo.trained.commands.saved_models import predict_table
from rogeo.trained.predicting import OutputColumns
from tests.support.pages import parsed
from tests.support.processes import started
from tests.support.samples import claims, patients

FIT = ("fit", "t.csv", "--target", "y", "--out", "m", "--jobs", 1)


def screens(cli):
    for command in (
        FIT,
        ("info", "m"),
        ("score", "m", "new.csv"),
        ("explain", "m", "t.csv", "--row", 1),
    ):
        outcome = cli(*command)
        yield outcome.err + outcome.out


@pytest.mark.parametrize("n_classes", [2, 25])
def test_a_wide_table_and_many_classes_fit_one_screen(cli, monkeypatch, n_classes):
    monkeypatch.setenv("COLUMNS", "80")
    names = [f"measurement_of_some_quantity_{number}" for number in range(50)]
    frame = pd.DataFrame(np.random.default_rng(0).normal(5, 1, (150, 50)), columns=names)
    frame["y"] = [f"kind-of-thing-{c}" for c in pd.qcut(frame[names[0]], n_classes, labels=False)]
    frame.to_csv("t.csv", index=False)
    frame.assign(**(frame[names] + 0.01)).to_csv("new.csv", index=False)
    for shown in screens(cli):
        lines = shown.splitlines()
        assert len(lines) <= 40
        assert max(map(len, lines)) <= 80
        assert not re.search(r"\.\d{5}", shown)
        assert set(re.findall(r"measure\w*", shown)) <= set(names)
    for command in (("info", "m"), ("explain", "m", "t.csv", "--row", 1)):
        assert set(re.findall(r"measure\w*", cli(*command, "--full").out)) == set(names)
    assert set(re.findall(r"kind-of-thing-\d+", cli("score", "m", "new.csv", "--full").out)) == set(
        frame["y"]
    )


def test_control_characters_are_shown_as_text(cli):
    frame = claims(200).rename(columns={"amount": "a\x1b[2J\u202eb"})
    frame = frame.replace({"fraud": "<b>\x1b[31m\u202e\x9b", "top": "\x07top"})
    frame[:150].to_csv("t.csv", index=False)
    frame[150:].to_csv("new.csv", index=False)
    for shown in [*screens(cli), page := cli("info", "m", "--format", "html").out]:
        assert not re.search("[\x07\x1b\x9b\u202e]", shown)
        assert r"\x1b[31m\u202e\x9b" in shown
    assert parsed(page).find("b") is None


@pytest.mark.parametrize("target", ["y", "plan"])
def test_the_page_stands_alone_and_has_the_curves(cli, target):
    frame = claims(200).assign(day=pd.date_range("2024-01-01", periods=200))
    frame.loc[::7, "height"] = None
    rogeo.TableClassifier(estimate=True, date=["day"], order=False).fit(frame, target).save("m")
    page = parsed(cli("info", "m", "--format", "html").out)
    assert [tag["src"].partition(",")[0] for tag in page(src=True)] == ["data:image/png;base64"] * 5
    assert page(href=True) == []
    assert "accuracy" in page.get_text()
    assert "The effect of 'amount'" in page.get_text()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_kept_cell_has_its_carriage_returns(line_end):
    rogeo.TableClassifier().fit(patients(), "outcome").save("m")
    cells = ["a\rb", "a\r\nb", 'say "x"\r', "a\nb", "5'10\" tall", "plain"] * 3000
    typed = [c if c.startswith(("5", "p")) else '"' + c.replace('"', '""') + '"' for c in cells]
    lines = ["note,age,dose,site", *(f"{cell},30,2.5,York" for cell in typed), ""]
    Path("new.csv").write_bytes(line_end.join(lines).encode())
    model, printed = rogeo.load_model("m"), io.StringIO(newline="")
    predict_table(model, Path("new.csv"), ReadOptions(), OutputColumns(kept=["note"]), printed)
    printed.seek(0)
    assert [row[0] for row in csv.reader(printed)] == ["note", *cells]


def test_a_replaced_model_keeps_its_mode_and_its_link():
    model = rogeo.TableClassifier().fit(patients(), "outcome")
    model.save("kept/m")
    Path("kept/m").chmod(0o600)
    Path("link").symlink_to("kept/m")
    rogeo.TableClassifier().fit(claims(60), "y").save("link")
    assert Path("link").is_symlink()
    assert Path("kept/m").stat().st_mode & 0o777 == 0o600
    assert rogeo.load_model("kept/m").schema.target == "y"


def test_fit_says_each_figure_once_and_who_can_read_the_rows(cli):
    claims().to_csv("t.csv", index=False)
    shown = cli(*FIT, "--recall", 0.8).out
    assert len(shown.splitlines()) <= 10
    assert len(re.findall(r"(?im)^ *recall", shown)) == 1
    assert "accuracy" not in shown
    assert "can read 400 of the training rows" in " ".join(shown.split())
    assert "accuracy" in cli("info", "m", "--full").out


def test_a_range_is_in_the_users_numbers():
    frame = patients().assign(code=20_240_101 + np.arange(60) % 30, seen=[1, None] * 30)
    model = rogeo.TableClassifier().fit(frame, "outcome")
    with pytest.warns(rogeo.RogeoWarning, match=r"had 20240101 to 20240130\).*had only 1\)"):
        model.predict(frame[:1].assign(code=20_250_101, seen=9))


@pytest.mark.system
def test_a_closed_pipe_ends_predict_quietly():
    rogeo.TableClassifier().fit(patients(), "outcome").save("m")
    patients(20_000).to_csv("new.csv", index=False)
    with started("rogeo", "predict", "m", "new.csv", "--proba", stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith("prediction")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.parametrize(("platform", "is_closed"), [("win32", True), ("linux", False)])
def test_windows_reports_a_closed_pipe_as_an_invalid_argument(monkeypatch, platform, is_closed):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        of_pipe = is_closed_pipe(OSError(errno.EINVAL, "Invalid argument"))
        of_file = is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "a?.csv"))
    assert of_pipe == is_closed
    assert not of_file


@pytest.mark.skipif(sys.platform != "linux", reason="uses /proc as a folder that is denied")
def test_a_folder_that_is_denied_is_refused_without_tempfile(monkeypatch):
    monkeypatch.delattr(tempfile, "TemporaryFile")  # On Windows it would retry almost for ever.
    with pytest.raises(rogeo.RogeoError, match="cannot write /proc/m"):
        require_writable(Path("/proc/m"))
    require_writable(Path("new/m"))
    assert list(Path().iterdir()) == []
