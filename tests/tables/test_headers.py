"""Long preambles, `header_row`, repeated names, and other exports as they really come."""

import datetime as dt
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rogeo
from rogeo import RogeoError
from tests.support.tables import applied, column, decoded, kinds, read, said, written

SETTINGS = [[f"setting {number}", f"{number}.5"] for number in range(40)]
RECORDS = [[row / 4, row * row % 7 + 0.5, "ab"[row % 2]] for row in range(12)]
EXPECTED = {"u": [row[0] for row in RECORDS], "v": [row[1] for row in RECORDS]}


def saved(rows, name):
    if name.endswith("xlsx"):
        pd.DataFrame([dict(enumerate(row)) for row in rows]).to_excel(
            name, header=False, index=False
        )
        return name
    return written("".join(",".join(map(str, row)) + "\n" for row in rows), name)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_header_is_found_below_any_preamble_even_one_that_names_the_target(name):
    preamble = [*SETTINGS, ["y", "axis"]]
    data = read(None, name=saved([*preamble, ["u", "v", "y"], *RECORDS], name))
    assert decoded(data) == EXPECTED
    assert "skipped 41 rows above row 42" in said(data)
    values, _ = applied(data, None, saved([*preamble, ["v", "u"], [1, 2]], name))
    assert values.tolist() == [[2, 1]]


@pytest.mark.parametrize(("target", "word"), [("y", "y"), ("last", "last")])
def test_a_late_record_that_holds_the_targets_word_is_no_header(target, word):
    rows = [[row / 4, word if row > 50 else "other", "ab"[row % 2]] for row in range(60)]
    header = [["u", "v", "y"]] * (target == "y")
    assert len(read(None, target, saved(header + rows, "t.csv")).classes) == 60


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_header_row_settles_what_cannot_be_guessed(cli, refusal, name):
    preamble = [['5" probe', "y", "z"], ['"open', 1, 2]] * 150
    saved([*preamble, ["u", "v", "y"], *RECORDS], name)
    data = read(None, name=name, header_row=301)
    assert decoded(data) == EXPECTED
    assert list(data.rows) == list(range(302, 314))
    rogeo.TableClassifier(header_row=301).fit(name, "y").save("m")
    assert len(rogeo.load_model("m").predict(name, header_row=301)) == 12
    assert len(cli("predict", "m", name, "--header-row", 301).out.split()) == 13
    for options, cause in (
        ("0", "counted from 1"),
        ("999", "no names in row 999"),
        ("301 --no-header", "contradict"),
    ):
        assert cause in refusal("predict", "m", name, "--header-row", *options.split())


def test_a_config_takes_header_row(run_yaml):
    saved([["u", "v", "y"], ["u", "v", "y"], *RECORDS], "t.csv")
    dataset = "{path: t.csv, target: y, header_row: 2}"
    run_yaml(f"datasets: [{dataset}]\ncv: {{folds: 2, repeats: 1}}\nmethods: {{A: oge}}")
    assert len(rogeo.load_run("out").predictions("t")) == 12


def test_columns_of_one_name_are_numbered_as_pandas_does():
    text = "x,x.1,x,x,y\n" + "".join(
        f"{r / 4},{r % 3},{r % 5},{r % 4},{'ab'[r % 2]}\n" for r in range(12)
    )
    data, frame = read(text), pd.read_csv(io.StringIO(text))
    assert decoded(data) == frame.drop(columns="y").to_dict("list")
    assert "numbered in order: 'x', 'x.2' and 'x.3'" in said(data)
    for table in (text, frame, frame.set_axis(["x", "x.1", "x", "x", "y"], axis=1)):
        values, notes = applied(data, table)
        np.testing.assert_array_equal(values, data.values)
        assert ("numbered in order" in notes) == (table is not frame)


def test_a_repeated_name_is_refused_where_it_is_unclear_which_is_meant():
    with pytest.raises(RogeoError, match=r"2 columns .* 'y'.* target"):
        read(None, name=saved([["u", "y", "y"], *RECORDS], "t.csv"))
    data = read(None, name=saved([["u", "v", "y"], *RECORDS], "t.csv"))
    # A join has added a second u, and either could be the one that the model knows.
    with pytest.raises(RogeoError, match="2 columns are named 'u'"):
        applied(data, "u,v,u\n1,2,3\n")
    assert applied(data, "id,u,v,id\n7,1,2,8\n")[0].tolist() == [[1, 2]]


@pytest.mark.parametrize("others", [[], ["K1A0B", "M5V3L", "H2X1Y"], ["none"]])
def test_postcodes_are_codes_whatever_stands_among_them(others):
    data = column([f"{1000 + 997 * (n % 15):05}" for n in range(300)] + others)
    assert kinds(data)["x"] == "category"
    assert "is read as codes" in said(data)


def test_one_padded_number_among_fractions_and_words_makes_no_codes():
    assert kinds(column(["05", "1.5", "2.25", "7", "refused"] * 8))["x"] == "number"


@pytest.mark.parametrize(
    ("band", "plain"),
    [
        ("<1e-04", "<0.0001"),
        ("<2.2e-16", "<0.00000000000000022"),
        (">1E+3", ">1000"),
        ("<1.25e1", "<12.5"),
    ],
)
def test_a_band_with_an_exponent_is_read_as_one_without(band, plain):
    found, expected = (
        decoded(column([own, "0.5", "0.25", "0.75"] * 5))["x"] for own in (band, plain)
    )
    assert found == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("types", ["c\tcontinuous\tstring\td", "c\tc\ts\ta b"])
def test_oranges_types_and_flags_are_no_records(types):
    rows = "".join(f"{u}\t{v}\tn{int(v)}\t{y}\n" for u, v, y in RECORDS)
    text = f"u\tv\tname\ty\n{types}\n\t\tmeta\tclass\n{rows}"
    data = read(text, name="t.tab", exclude=["name"])
    assert decoded(data) == EXPECTED
    assert "to leave out 'name', use --exclude" in said(data)
    np.testing.assert_array_equal(applied(data, text, "new.tab")[0], data.values)


def test_a_record_below_units_that_looks_like_oranges_flags_is_kept():
    rows = [[u, v, "cm"[y == "a"]] for u, v, y in RECORDS]
    data = read(
        None, name=saved([["u", "v", "y"], ["kg", "cm", ""], ["", "", "m"], *rows], "t.csv")
    )
    assert len(data.classes) == 13


def test_sparks_timestamps_reach_the_year_9999():
    days = [dt.datetime(2020, 1, 1), dt.datetime(9999, 12, 31)] * 2
    pq.write_table(
        pa.table({"day": days, "y": list("aabb")}),
        "t.parquet",
        use_deprecated_int96_timestamps=True,
    )
    found = decoded(read(None, name="t.parquet", date=["day"]))["day"]
    assert found == [(day - dt.datetime(1970, 1, 1)).days for day in days]


def test_a_class_of_one_row_gets_a_note():
    X, y = np.arange(21.0)[:, None] / 2, ["well", "ill"] * 10 + ["well."]
    with pytest.warns(rogeo.RogeoWarning, match="one row may be a typing slip: 'well.'"):
        rogeo.TableClassifier(rogeo.OGEClassifier()).fit(X, y)


def test_a_column_of_wide_integers_does_not_stop_a_polars_frame():
    frame = pl.DataFrame(RECORDS, ["u", "v", "y"], orient="row")
    frame = frame.with_columns(key=pl.Series([2**100 + row for row in range(12)], dtype=pl.Int128))
    assert decoded(read(frame, exclude=["key"])) == EXPECTED
    assert len(read(frame, group="key").group_names) == 12


@pytest.mark.parametrize("line", ["Sample rate = {} Hz", "the y axis is at {}"])
def test_a_preamble_in_another_style_does_not_choose_the_separator(line):
    preamble = [[line.format(number)] for number in range(40)]
    assert (
        decoded(read(None, name=saved([*preamble, ["u", "v", "y"], *RECORDS], "t.csv"))) == EXPECTED
    )


def test_the_targets_name_in_a_late_cell_does_not_choose_the_separator():
    rows = "".join(f"{u}\t{v}\t{'x,y,z' if u > 2 else 'none'}\t{y}\n" for u, v, y in RECORDS)
    assert list(kinds(read(f"u\tv\taxes\ty\n{rows}"))) == ["u", "v", "axes"]


def test_a_header_that_is_one_name_short_is_kept_above_records_that_hold_the_targets_word():
    rows = [["Results"], ["u", "y"], [0.5, "y"], *([u, "yn"[y == "a"], v] for u, v, y in RECORDS)]
    assert len(read(None, name=saved(rows, "t.xlsx")).classes) == 13
