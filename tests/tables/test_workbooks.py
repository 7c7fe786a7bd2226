"""What a workbook holds besides plain values."""

import re
import struct
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt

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


def save_rows(rows, formats=None, name="t.xlsx", **settings):
    """Write rows with XlsxWriter. ``formats`` has a number format for some columns."""
    with xlsxwriter.Workbook(name, settings) as book:
        sheet = book.add_worksheet()
        styles = {at: book.add_format({"num_format": own}) for at, own in (formats or {}).items()}
        for number, row in enumerate(rows):
            for at, cell in enumerate(row):
                sheet.write(number, at, cell, styles.get(at))


def edit(change, name="t.xlsx"):
    with zipfile.ZipFile(name) as old:
        parts = {part: change(old.read(part)) for part in old.namelist()}
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as new:
        for part, content in parts.items():
            new.writestr(part, content)


def labelled(values):
    return [["x", "y"], *([value, "ab"[at % 2]] for at, value in enumerate(values))]


def as_strict(xml):
    for usual in (b"spreadsheetml/2006/main", b"officeDocument/2006/relationships"):
        strict = b"purl.oclc.org/ooxml/" + usual.replace(b"2006/", b"")
        xml = xml.replace(b"schemas.openxmlformats.org/" + usual, strict)
    return xml


def with_prefixes(xml):
    if b"<worksheet" not in xml:
        return xml
    return re.sub(rb"<(/?)(?=[a-z])", rb"<\1x:", xml).replace(b" xmlns=", b" xmlns:x=")


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: xml.replace(b'<fill><patternFill patternType="none"/></fill>', b"<fill/>"),
        lambda xml: xml.replace(b'<color theme="1"/>', b'<color rgb="red"/>'),
        lambda xml: xml.replace(
            b"</sheetData>", b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
        ),
        as_strict,
        with_prefixes,
    ],
)
def test_odd_styles_and_forms_are_read_quietly_with_their_errors(change, capfd):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(labelled([1.5, 0, 3, 4.5])):
            sheet.write_row(number, 0, row)
        sheet.write_formula("A3", "=1/0", value="#DIV/0!")
    edit(lambda xml: xml)
    plain = Path("t.xlsx").stat().st_size
    edit(change)
    assert Path("t.xlsx").stat().st_size != plain
    data = read(None, name="t.xlsx")
    assert decoded(data) == {"x": [1.5, None, 3, 4.5]}
    assert "are gaps: 'x' (1)" in said(data)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("has_totals", [True, False])
def test_a_tables_totals_are_skipped_and_its_last_record_is_not(has_totals):
    rows = labelled([1.5, 2, 3, 6.5])[1:]
    columns = [{"header": "x", "total_function": "average", "total_value": 3.25}]
    columns.append({"header": "y", "total_function": "count", "total_value": 4})
    with xlsxwriter.Workbook("t.xlsx") as book:
        table = {
            "data": rows,
            "total_row": has_totals,
            "columns": columns if has_totals else [{"header": "x"}, {"header": "y"}],
        }
        book.add_worksheet().add_table(1, 1, 5 + has_totals, 2, table)
    data = read(None, name="t.xlsx")
    assert decoded(data) == {"x": [1.5, 2, 3, 6.5]}
    assert ("skipped row 7, a table's totals" in said(data)) == has_totals
    assert len(applied(data, None, "t.xlsx")[0]) == 4


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize("hours", [[0.5, 23, 24, 25.25, 2000], [30, 48, 100.5, 26]])
def test_times_of_a_day_or_more_are_durations(hours, date_1904):
    save_rows(labelled([own / 24 for own in hours]), {0: "h:mm"}, date_1904=date_1904)
    assert decoded(read(None, name="t.xlsx"))["x"] == pytest.approx([3600 * own for own in hours])


@pytest.mark.parametrize("days", [[1, 45000.5, 45001.25, 1], [1, 2, 100, 200]])
def test_real_dates_in_1900_stay_dates(days):
    save_rows(labelled(days), {0: "yyyy-mm-dd"})
    assert kinds(read(None, name="t.xlsx", date=["x"])) == {"x": "date"}


def test_the_built_in_east_asian_formats_are_dates():
    formats = [*range(27, 37), *range(50, 59)]
    rows = [[45000 + row + 0.5] * len(formats) + [row / 3, "ab"[row % 2]] for row in range(4)]
    save_rows([[*map("f{}".format, formats), "x", "y"], *rows], dict(enumerate(formats)))
    assert read(None, name="t.xlsx").schema.dropped == {f"f{own}": "dates" for own in formats}


def save_xls(rows, merged=()):
    sheet = (book := xlwt.Workbook()).add_sheet("data", cell_overwrite_ok=True)
    for (number, at), cell in np.ndenumerate(np.array(rows, dtype=object)):
        sheet.write(number, at, cell)
    for corners in merged:
        sheet.merge(*corners)
    book.save("t.xls")


def save_xlsb(rows, merged=()):
    """The few records of the binary format that a sheet of numbers and text needs."""

    def record(kind, content=b""):
        return (
            bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128])
            + bytes([len(content)])
            + content
        )

    def text(string):
        return struct.pack("<I", len(string)) + string.encode("utf-16-le")

    sheet = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1)) + record(145)
    for number, row in enumerate(rows):
        sheet += record(0, struct.pack("<I", number) + bytes(21))
        for at, cell in enumerate(row):
            value = text(cell) if isinstance(cell, str) else struct.pack("<d", cell)
            sheet += record(6 if isinstance(cell, str) else 5, struct.pack("<2I", at, 0) + value)
    ranges = b"".join(record(176, struct.pack("<4I", *corners)) for corners in merged)
    sheet += record(146) + record(177, struct.pack("<I", len(merged))) + ranges + record(178)
    link = '<Relationship Id="rId1" Type="{0}/officeDocument/2006/relationships/{1}" Target="{2}"/>'
    links = f'<Relationships xmlns="{{0}}/package/2006/relationships">{link}</Relationships>'
    host = "http://schemas.openxmlformats.org"
    with zipfile.ZipFile("t.xlsb", "w") as book:
        listed = record(156, bytes(8) + text("rId1") + text("data"))
        book.writestr("xl/workbook.bin", listed + record(144) + record(132))
        book.writestr("_rels/.rels", links.format(host, "officeDocument", "xl/workbook.bin"))
        book.writestr(
            "xl/_rels/workbook.bin.rels", links.format(host, "worksheet", "worksheets/sheet1.bin")
        )
        book.writestr("xl/worksheets/sheet1.bin", sheet + record(130))


@pytest.mark.parametrize("suffix", ["xls", "ods", "xlsb"])
def test_other_formats_read_as_xlsx_does_and_say_what_they_cannot_tell(suffix):
    rows = [
        ["x", "site", "y"],
        *([row / 4, "Köln" if row % 3 else "7 Dials", row % 2] for row in range(8)),
    ]
    save_rows(rows)
    if suffix == "ods":
        pd.DataFrame(rows).to_excel("t.ods", header=False, index=False)
    elif suffix == "xls":
        save_xls(rows)
    else:
        save_xlsb(rows)
    expected, found = read(None, name="t.xlsx"), read(None, name=f"t.{suffix}")
    assert decoded(found) == decoded(expected)
    assert found.labels.spellings == ["0", "1"]
    assert "never computed counts as a gap" in said(found)
    assert ("merged cells" in said(found)) == (suffix == "ods")
    assert "counts as a gap" not in said(expected)


@pytest.mark.parametrize(("suffix", "save"), [("xls", save_xls), ("xlsb", save_xlsb)])
def test_a_merged_range_fills_its_rows_in_excels_other_formats(suffix, save):
    sites = ["York"] * 3 + ["Hull"] * 5
    rows = [["x", "site", "y"], *([row / 4, site, row % 2] for row, site in enumerate(sites))]
    save_rows(rows)
    rows[2][1] = rows[3][1] = ""
    corners = 1, 3, 1, 1  # the first and last row, and the first and last column
    save(rows, [corners])
    assert decoded(read(None, name=f"t.{suffix}")) == decoded(read(None, name="t.xlsx"))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps a process's memory.")
@pytest.mark.parametrize("column", [b"XFD", b"CA"])
def test_a_small_workbook_that_spreads_is_refused(refusal, column):
    save_rows(labelled([1.5, 2]))
    stray = b'<row r="1048576"><c r="%s1048576"><v>1</v></c></row></sheetData>' % column
    edit(lambda xml: xml.replace(b"</sheetData>", stray))
    assert "delete any stray cells" in refusal("fit", "t.xlsx", "--target", "y", "--out", "m")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps a process's memory.")
def test_a_stray_cell_on_another_sheet_is_named_with_the_way_round_it():
    with xlsxwriter.Workbook("t.xlsx") as book:
        data, scratch = book.add_worksheet("data"), book.add_worksheet("scratch")
        for number, row in enumerate(labelled([1.5, 2, 3, 4])):
            data.write_row(number, 0, row)
        scratch.write("A1", 1)
        scratch.write("XFD1048576", 1)
    with pytest.raises(RogeoError, match=r"sheet 'scratch' .* --sheet"):
        read(None, name="t.xlsx")
    assert len(read(None, name="t.xlsx", sheet="data").values) == 4


def test_error_cells_are_counted_in_xls_and_ods():
    sheet = (book := xlwt.Workbook()).add_sheet("data", cell_overwrite_ok=True)
    for (number, at), cell in np.ndenumerate(np.array(labelled([1.5, 0, 3, 4.5]), dtype=object)):
        sheet.write(number, at, cell)
    sheet.row(2).set_cell_error(0, "#DIV/0!")
    book.save("t.xls")
    pd.DataFrame(labelled([1.5, "failed", 3, 4.5])).to_excel("t.ods", header=False, index=False)
    # LibreOffice marks an error in an attribute of its own.
    marked = (
        b'<table:table-cell table:formula="of:=1/0" office:value-type="string"'
        b' office:string-value=""'
        b' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
        b' calcext:value-type="error"><text:p>#DIV/0!'
    )
    edit(lambda xml: re.sub(rb"<table:table-cell[^>]*><text:p>failed", marked, xml), "t.ods")
    for name in ("t.xls", "t.ods"):
        data = read(None, name=name)
        assert decoded(data) == {"x": [1.5, None, 3, 4.5]}
        assert "are gaps: 'x' (1)" in said(data)


def test_a_workbook_that_unpacks_past_the_limit_or_is_damaged_is_refused(refusal, monkeypatch):
    fit = "fit", "t.xlsx", "--target", "y", "--out", "m"
    monkeypatch.setenv("ROGEO_MAX_MEMORY_GB", "0.05")
    save_rows(labelled([1.5, 2, 3, 4]))
    assert len(read(None, name="t.xlsx").classes) == 4
    edit(lambda xml: xml.replace(b"</sheetData>", b" " * 2**26 + b"</sheetData>"))
    assert "needs more than its limit" in refusal(*fit)
    Path("t.xlsx").write_bytes(Path("t.xlsx").read_bytes()[:900])
    assert "not a readable workbook" in refusal(*fit)
