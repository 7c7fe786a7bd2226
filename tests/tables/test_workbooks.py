"""What a workbook holds besides plain values."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from rogeo import RogeoError
from tests.support.tables import applied, decoded, kinds, read, said


def sheet_with_formulas(rows_with_one):
    book = openpyxl.Workbook()
    book.active.append(["x", "twice", "y"])
    for row in range(2, 14):
        twice = f"=2*A{row}" if row in rows_with_one else row % 5 or None
        book.active.append([row % 7, twice, "ab"[row % 2]])
    book.save("t.xlsx")


def test_formulas_that_were_never_computed_are_named_and_gaps_are_not():
    sheet_with_formulas([])
    trained = read(None, name="t.xlsx")
    assert "twice" in kinds(trained)
    assert "formula" not in said(trained)
    sheet_with_formulas(range(2, 14))
    assert "'twice' (formulas that were never computed" in said(read(None, name="t.xlsx"))
    sheet_with_formulas([5])
    for reading in (lambda: read(None, name="t.xlsx"), lambda: applied(trained, None, "t.xlsx")):
        with pytest.raises(RogeoError, match=r"'=2\*A5' in row 5 .* never computed"):
            reading()


def sheet_by_xlsxwriter(stored):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "twice", "y"])
        for row in range(1, 13):
            sheet.write_row(row, 0, [row % 3, None, "ab"[row % 2]])
            sheet.write_formula(row, 1, f"=2*A{row + 1}", value=stored * (row % 3))


def test_a_librarys_stored_zeros_are_no_results_but_real_zeros_are():
    sheet_by_xlsxwriter(2)
    trained = read(None, name="t.xlsx")
    assert decoded(trained)["twice"] == [2, 4, 0] * 4
    sheet_by_xlsxwriter(0)
    assert "'twice' (formulas that were never computed" in said(read(None, name="t.xlsx"))
    with pytest.raises(RogeoError, match=r"'=2\*A2' in row 2 .* never computed"):
        applied(trained, None, "t.xlsx")
    # A spreadsheet program drops the request to compute, so its zeros are results.
    with zipfile.ZipFile("t.xlsx") as old, zipfile.ZipFile("saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b' fullCalcOnLoad="1"', b""))
    assert not applied(trained, None, "saved.xlsx")[0][:, 1].any()


@pytest.mark.parametrize("name", ["t.xlsx", "t.csv"])
def test_escapes_are_decoded_and_errors_are_gaps(name):
    x = [1.5, "#DIV/0!", 2.5, 3, 4, 5, 6]
    frame = pd.DataFrame({"x": x, "tag": ["#1", "_x0041_"] * 3 + ["#1"]})
    frame["y"] = ["no", "yes", "no\r", "yes", "#VALUE!", "no\r", "yes"]
    frame.to_excel("t.xlsx", index=False, engine="xlsxwriter")
    frame.to_csv("t.csv", index=False, quoting=1)
    data = read(None, name=name)
    assert data.labels.spellings == ["no", "yes"]
    assert "are gaps: 'x' (1), 'y' (1)" in said(data)
    assert decoded(data)["x"] == [1.5, None, 2.5, 3, 5, 6]
    assert data.schema.columns[1].categories == ("#1", "_x0041_")


def test_each_row_of_a_merged_range_has_its_value_and_a_merged_title_is_one():
    sites = np.repeat(["York", "Leeds", "Hull"], [5, 1, 4]).tolist()
    frame = pd.DataFrame({"site": sites, "x": np.arange(10) / 4, "y": [0, 1] * 5})
    frame.set_index(["site", "x"]).to_excel("t.xlsx", startrow=2)
    book = openpyxl.load_workbook("t.xlsx")
    book.active["A1"] = "Results"
    book.active.merge_cells("A1:C2")
    book.save("t.xlsx")
    assert decoded(read(None, name="t.xlsx")) == frame[["site", "x"]].to_dict("list")


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(state):
    with pd.ExcelWriter("t.xlsx", engine="openpyxl") as book:
        for name in ("lists", "data"):
            pd.DataFrame({name: [1.5, 2], "y": [0, 1]}).to_excel(book, sheet_name=name, index=False)
        book.sheets["lists"].sheet_state = state
    assert list(kinds(read(None, name="t.xlsx"))) == ["data"]
    assert list(kinds(read(None, name="t.xlsx", sheet="lists"))) == ["lists"]
