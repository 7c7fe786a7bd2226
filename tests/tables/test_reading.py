import numpy as np
import pandas as pd
import pytest

from rogeo import RogeoError
from rogeo.tables.encoding import Encoder
from rogeo.tables.schema import Kind
from tests.support import tables
from tests.support.samples import patients

FRAME = patients().astype({"dose": object})
FRAME.loc[4, "dose"] = None
CLEAN = FRAME.to_csv(index=False)


def read(content, target="outcome", name="table.csv", **options):
    return tables.read(content, target, name, **options)


def assert_clean(table):
    np.testing.assert_array_equal(table.values[:, 0], FRAME["age"])
    np.testing.assert_array_equal(table.values[:, 1], FRAME["dose"].astype(float))
    assert [table.schema.columns[2].categories[int(code)] for code in table.values[:, 2]] == list(
        FRAME["site"]
    )
    assert [table.labels.spellings[code] for code in table.classes] == list(FRAME["outcome"])
    assert table.values.shape == (60, 3)


SAME = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Trial 7, final export\n\n" + CLEAN,
    "padded title": "Outcome,,,\n,,,\n" + CLEAN,
    "pasted from Markdown": f"```csv\n{CLEAN}```\n",
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("well\n", "well\n\n,,,\n"),
    "units, a rule and a total": CLEAN.replace("\n", "\nyr,mg,,\n---,---,---,---\n", 1)
    + f"Total,{FRAME['dose'].sum()},,all\n",
    "padded cells": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "target first": FRAME[["outcome", "age", "dose", "site"]].to_csv(index=False),
    "target's case": CLEAN.replace("outcome", " OUTCOME"),
    "labels' case": CLEAN.replace("well", " Well ", 3),
    "question mark": FRAME.to_csv(index=False, na_rep="?"),
    "NA": FRAME.to_csv(index=False, na_rep="NA"),
    "pandas' index": FRAME.to_csv(),
    "R's row numbers": FRAME.set_axis(range(1, 61)).to_csv()[1:],
    "identifier": FRAME.assign(PatientID=np.arange(60) * 37 % 1009).to_csv(index=False),
    "names": FRAME.assign(name=[f"p{i}" for i in range(60)]).to_csv(index=False),
    "unlabelled row": CLEAN + "33,1.5,York,\n",
    "units": FRAME.assign(age=FRAME["age"].astype(str) + " yr").to_csv(index=False),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(form):
    assert_clean(read(SAME[form]))


def test_other_formats_read_as_the_clean_one():
    frame = FRAME.astype({"dose": float})
    frame.to_parquet("table.parquet")
    frame.to_excel("table.xlsx", index=False, startrow=2, startcol=1)
    header = "@relation r\n@attribute age integer\n@attribute dose real\n@attribute site string\n"
    rows = FRAME.to_csv(index=False, header=False, na_rep="?")
    assert_clean(read(None, name="table.parquet"))
    assert_clean(read(None, name="table.xlsx"))
    assert_clean(
        read(f"{header}@attribute outcome {{well,sick}}\n@data\n{rows}", name="table.arff")
    )


def test_two_sheets_need_a_choice():
    with pd.ExcelWriter("table.xlsx") as book:
        patients(seed=1).to_excel(book, sheet_name="old", index=False)
        FRAME.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(RogeoError, match="'old', 'new'; choose one with --sheet"):
        read(None, name="table.xlsx")
    assert_clean(read(None, name="table.xlsx", sheet="new"))


@pytest.mark.parametrize("target", ["4", "-1", "last"])
@pytest.mark.parametrize("separator", [",", " "])
def test_a_headerless_file_takes_a_position(target, separator):
    text = FRAME.to_csv(index=False, header=False, sep=separator, na_rep="?")
    assert_clean(read(text, target, "uci.data"))


def test_a_position_works_with_a_header_and_with_only_words():
    assert_clean(read(CLEAN, "4"))
    words = "x,o,win\no,x,loss\nx,x,win\no,o,loss\n"
    assert len(read(words, "3").values) == 4
    assert len(read("left,right,result\n" + words, "3").values) == 4


def test_an_accent_late_in_a_long_file():
    text = "x,site,y\n" + "1.5,York,a\n2.5,Leeds,b\n" * 60_000 + "3.5,Köln,a\n"
    assert read(text.encode("cp1252"), "y").schema.columns[1].categories == (
        "Köln",
        "Leeds",
        "York",
    )


def test_numbers_are_read_exactly():
    numbers = np.random.default_rng(0).normal(size=50) * 10.0 ** np.arange(-25, 25)
    table = read("x,y\n" + "".join(f"{x!r},{i % 2}\n" for i, x in enumerate(numbers.tolist())), "y")
    np.testing.assert_array_equal(table.values[:, 0], numbers)


def test_thousands_separators_need_evidence_or_an_option():
    text = 'x,y\n"1,234",a\n850,b\n"2,500",a\n7,b\n'
    with pytest.raises(RogeoError, match=r"'1,234' in row 2 .*--decimal"):
        read(text, "y")
    assert read(text, "y", decimal=".").values[:, 0].tolist() == [1234, 850, 2500, 7]
    assert read("x;z;y\n1.234;0,5;a\n850;1,25;b\n", "y").values.tolist() == [
        [1234, 0.5],
        [850, 1.25],
    ]


@pytest.mark.parametrize(
    ("content", "target", "cause"),
    [
        (
            CLEAN + "thirty,1.5,York,well\n",
            "outcome",
            r"'thirty' in row 62 of the numeric column 'age'",
        ),
        (CLEAN + "30,inf,York,well\n", "outcome", r"'inf' in row 62"),
        (CLEAN + "30,1e999,York,well\n", "outcome", "too large"),
        (CLEAN + '30,"1,5",York,well\n', "outcome", "another decimal mark"),
        (CLEAN + "30,1,5,York,well\n", "outcome", "row 62 has 5 cells"),
        (CLEAN + "30,York,well\n", "outcome", "row 62 has 3 cells"),
        (CLEAN.replace(",well", ',"well', 1), "outcome", "quote"),
        ("x,y\n1,5,a\n7,5,b\n3,25,a\n", "y", "2 names but the rows have 3"),
        (CLEAN, "result", "no column 'result'.*age, dose, site, outcome"),
        (CLEAN, "dose", "continuous"),
        (CLEAN.replace("sick", "well"), "outcome", "only one class"),
        (CLEAN.replace("dose", "outcome"), "outcome", "2 columns are named 'outcome'"),
        ("", "outcome", "empty"),
        ("\n\n", "outcome", "empty"),
        ("age,outcome\n", "outcome", "no rows"),
        (b"\x89PNG\x00\x01\x02", "outcome", "NUL"),
    ],
)
def test_a_fault_is_named(content, target, cause):
    with pytest.raises(RogeoError, match=cause):
        read(content, target)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.arff"])
def test_a_file_that_is_not_its_format(name):
    with pytest.raises(RogeoError, match=f"{name} is not"):
        read(CLEAN, name=name)


def test_what_was_dropped_is_said():
    text = FRAME.assign(id=range(100, 160)).to_csv(index=False) + "33,1.5,York,,999\n"
    said = " ".join(read(text, exclude=["AGE"]).summary())
    assert "Read 60 rows with 1 numeric and 1 categorical" in said
    assert "1 row with no label: 62" in said
    assert "'age' (excluded), 'id' (an identifier)" in said


def test_options_overrule_the_types():
    table = read(
        FRAME.assign(id=range(60)).to_csv(index=False), categorical=["age"], numeric=["id"]
    )
    assert table.schema.kinds == [Kind.CATEGORY, Kind.NUMBER, Kind.CATEGORY, Kind.NUMBER]


@pytest.mark.parametrize(
    ("name", "shape", "n_categorical", "sizes"),
    [("credit-g", (1000, 20), 13, [300, 700]), ("vote", (435, 16), 16, [267, 168])],
)
def test_openmls_files(openml_files, name, shape, n_categorical, sizes):
    table = read(None, "class", str(openml_files / f"{name}.arff"))
    assert (table.values.shape, table.schema.kinds.count(Kind.CATEGORY)) == (shape, n_categorical)
    assert np.bincount(table.classes).tolist() == sizes


def test_encoding_learns_from_training_rows_alone():
    train, test = np.array([[1, 0], [3, 2], [9, 0], [np.nan, 2]]), np.array([[np.nan, 1], [17, 2]])
    encoder = Encoder.fit(train, [Kind.NUMBER, Kind.CATEGORY]).scaled_to(train)
    assert encoder.transform(test).tolist() == [[0.25, 1, 0, 0], [2, 0, 0, 1]]
