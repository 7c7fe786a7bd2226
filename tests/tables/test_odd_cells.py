"""Suffixes, plurals, lists, more spellings of dates, and one refusal for all odd words."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo import RogeoError
from rogeo.tables import cells
from tests.support.samples import claims
from tests.support.tables import applied, column, decoded, kinds, read, said

FIT = "fit", "t.csv", "--target", "y", "--out", "m", "--model", "oge", "--jobs", 1


@pytest.mark.parametrize(
    "forms",
    [
        ("20{:02} Spring", "20{:02} Fall"),
        ("{} PM", "{} AM"),
        ("19{:02}PASS", "19{:02}FAIL"),
        ("${}K", "${}.5M"),
    ],
)
@pytest.mark.parametrize("every", [2, 10])
def test_a_suffix_on_many_rows_is_no_slip(forms, every):
    texts = [forms[row % every == 0].format(1 + row % 23) for row in range(300)]
    assert decoded(column(texts))["x"] == texts


def test_a_singular_and_a_plural_are_one_unit():
    data = column([f"{n} year{'s' * (n > 1)}" for n in range(1, 31)] * 2)
    assert decoded(data)["x"] == list(range(1, 31)) * 2
    assert applied(data, "x,other\n1 year,0\n40 years,0\n")[0][:, 0].tolist() == [1, 40]
    with pytest.raises(RogeoError, match="'5 m'"):
        applied(column([f"{n}.5 ms" for n in range(30)]), "x,other\n5 m,0\n")


def test_ticked_boxes_beside_a_decimal_point_are_categories_and_measurements_are_not():
    data = column(["1,5", "3", "2,4"] * 10)
    assert decoded(data)["x"][:3] == ["1,5", "3", "2,4"]
    assert "--numeric" in said(data)
    assert decoded(column(["1,5", "3", "2,4"] * 10, numeric=["x"]))["x"][:3] == [1.5, 3, 2.4]
    text = "kg;version;y\n" + "".join(f"{60 + n % 9},5;3.{n % 2 + 1};{n % 2}\n" for n in range(40))
    assert decoded(read(text))["kg"][:2] == [60.5, 61.5]


@pytest.mark.parametrize(
    "form",
    [
        "%d%b%Y",
        "%b-%Y",
        "%B %Y",
        "%A, %d %B %Y",
        "%Y-%b-%d",
        "%a %b %d %H:%M:%S UTC %Y",
        "%Y/%m/%d %I:%M:%S %p GMT+1",
        "%Y/%m/%d %I:%M:%S %p EST",
        "%m/%d/%Y %I:%M %p CEST",
    ],
)
def test_a_date_that_is_advised_is_read(form):
    days = pd.date_range("2015-01-10 13:55", periods=40, freq="33D")
    texts = [text.upper() if form == "%d%b%Y" else text for text in days.strftime(form)]
    assert "pass --date x" in said(column(texts))
    if "%M" not in form:
        days = days.normalize() if "%d" in form else days.to_period("M").to_timestamp()
    expected = (days - pd.Timestamp(0)) / pd.Timedelta(days=1)
    assert decoded(column(texts, date=["x"]))["x"] == pytest.approx(list(expected), abs=1e-6)


def test_what_cannot_be_read_as_it_is_is_not_advised():
    assert "--date" not in said(column([f"{day} Februar 2023" for day in range(1, 25)]))
    assert "--day-first" in said(column([f"0{1 + n % 9}/10/2023" for n in range(25)]))
    assert kinds(column(["MAX-2015", "ABC-2016"] * 9))["x"] == "category"


def test_a_time_of_day_is_seconds():
    data = column(["1:55 PM", "12:05 AM", "12:30:15 pm", "9:00AM"] * 4)
    assert decoded(data)["x"][:4] == [50_100, 300, 45_015, 32_400]


def test_one_refusal_lists_every_odd_word_with_options_that_work(cli, refusal, monkeypatch):
    monkeypatch.setattr(cells, "MOST_ROWS_PER_BATCH", 10)
    frame = claims(200).astype(str)
    frame.to_csv("t.csv", index=False)
    cli(*FIT)
    frame.loc[3, "amount"], frame.loc[90, "amount"], frame.loc[150, "height"] = (
        "Unknown",
        "not asked",
        ".",
    )
    frame.to_csv("t.csv", index=False)
    for command in (("predict", "m", "t.csv"), FIT):
        message = refusal(*command)
        for part in ("'Unknown' in row 5", "'not asked' in row 92", "'.' in row 152"):
            assert part in message
        cli(*command, *shlex.split(re.search("pass (.*), and otherwise", message)[1]))


def test_a_whole_column_in_another_form_is_not_listed_as_gaps():
    with pytest.raises(RogeoError, match=r"'45000' in row 2 .*11 more") as refused:
        column(range(45_000, 45_012), date=["x"])
    assert "--missing" not in str(refused.value)


def test_a_class_of_one_row_gets_a_note_and_an_estimate(cli):
    frame = claims(80)
    frame.loc[7, "y"] = "okay"
    frame.to_csv("t.csv", index=False)
    assert "slip: 'okay'" in cli(*FIT).err
    estimate = rogeo.load_model("m").estimate_
    assert (estimate.n_tested, estimate.n_folds, estimate.recalls["okay"]) == (80, 5, 0)
    assert np.isfinite(estimate.auc)
