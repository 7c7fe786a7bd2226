"""One record gives one prediction, or the file is refused with the row's number."""

import csv
import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rogeo import RogeoError
from rogeo.tables import cells
from rogeo.tables.schema import Kind
from tests.support.tables import applied, decoded, read, said

NUMBERS = "a,b,y\n" + "1.5,2,p\n3,4.25,q\n" * 5
REGIONS = "k,u,w,y\n" + "East,1,0.5,p\nWest,3,0.25,q\n" * 5
ODD_CELLS = ["", "", "-", "--", "---", "?", ".", "n/a", "n.a.", "none", "unknown", "xx"]
ODD_CELLS += ["Total", "total", "Sum", "Oslo", "New York", "0"]


def random_case(rng):
    """A data set, and new records for it. No number is the sum of others."""
    is_number = rng.random(rng.integers(1, 5)) < rng.choice([0, 0.5, 1])
    names, has_header = [f"c{i}" for i in range(len(is_number))], rng.random() < 0.6

    def record(share_odd):
        usual = [
            str(rng.integers(60, 99) + 0.5) if own else rng.choice(["a", "b"]) for own in is_number
        ]
        return [rng.choice(pool) if rng.random() < share_odd else cell for cell in usual]

    pool = rng.choice(ODD_CELLS, rng.integers(1, 4))
    train = pd.DataFrame([record(0) for _ in range(30)], columns=names).assign(y=["p", "q"] * 15)
    data = read(train.to_csv(index=False, header=has_header), "last", header=has_header)
    records = [record(rng.choice([0, 0.5, 1])) for _ in range(rng.integers(1, 6))]
    return data, [names] * has_header, records


@pytest.mark.parametrize("seed", range(8))
def test_no_record_of_a_random_table_is_lost(seed, monkeypatch):
    rng, n_predicted = np.random.default_rng(seed), 0
    for _ in range(60):
        monkeypatch.setattr(cells, "MOST_ROWS_PER_BATCH", int(rng.choice([1, 2, 1000])))
        data, header, records = random_case(rng)
        is_padded = len(records[0]) > 1 and not any(map(any, records[-2:]))
        if is_padded or not any("".join(row).strip("-") for row in header + records):
            continue
        # Distinct words in every column are how a header looks, as another test shows.
        if not header and {"Oslo", "New York"} == set(records[0]):
            continue
        text = io.StringIO()
        csv.writer(text).writerows(header + records)
        try:
            values, _ = applied(data, text.getvalue())
        except RogeoError as error:
            assert re.search(r"row \d", str(error)), text.getvalue()
            continue
        n_predicted += 1
        assert len(values) == len(records), text.getvalue()
        for column, own, typed in zip(
            data.schema.columns, values.T, zip(*records, strict=True), strict=True
        ):
            if column.kind == Kind.NUMBER:
                np.testing.assert_array_equal(own, pd.to_numeric(typed, errors="coerce"))
    assert n_predicted > 20


@pytest.mark.parametrize("first", ["-,-", "---,---", "none,none", "n.a.,tbd", "high,low", "M,M"])
def test_placeholders_are_no_units(first):
    with pytest.raises(RogeoError, match="in row 2 of the numeric column 'a'"):
        applied(read(NUMBERS), f"a,b\n{first}\n1,2\n3,4\n")


@pytest.mark.parametrize("units", ["kg,cm", "[mg/dL],-", "years,", "(°C),%", "µg/m3,score"])
def test_units_are_skipped_with_a_note(units):
    values, notes = applied(read(NUMBERS), f"a,b\n{units}\n1,2\n3,4\n")
    assert values.tolist() == [[1, 2], [3, 4]]
    assert "skipped row 2, taken as units" in notes


@pytest.mark.parametrize(
    ("rows", "n_records"),
    [
        ("East,1,0.5\nTotal,40,0.2\n", 2),
        ("East,1,0.5\nTotal,1,0.2\n", 2),
        ("East,0,0.5\nWest,0,0.5\nTotal,0,0.2\n", 3),
        ("East,1,0.5\nWest,2,0.25\nTotal,,\n", 3),
        ("East,1,0.5\n,,\nTotal,40,0.2\n", 3),
        ("East,1,0.5\nTotal,1,0.5\n", 1),
        ("East,1,0.5\nWest,2,0.25\nTotal,3,0.375\n", 2),
        ("East,1,0.5\nWest,2,0.25\n,,\nTotal,,0.75\n", 2),
        ("East,1,0.5\nWest,2,0.25\nTotal,3\n", 2),
        ('East,"1,200.5",0.5\nWest,2,0.25\nSum,"$1,202.50",\n', 2),
    ],
)
def test_a_total_is_a_row_that_sums_a_column(rows, n_records):
    values, notes = applied(read(REGIONS), f"k,u,w\n{rows}")
    assert len(values) == n_records
    assert ("a total" in notes) == (n_records < rows.count("\n"))


@pytest.mark.parametrize("short", ["Total,9", "Total", "Oslo", "New York", "-"])
def test_a_short_row_with_no_evidence_is_refused(short):
    with pytest.raises(RogeoError, match=r"row 3 has . cell"):
        applied(read(REGIONS), f"k,u,w\nEast,1,0.5\n{short}\n")


def test_a_sheets_total_may_be_a_formula_that_was_never_computed():
    book = openpyxl.Workbook()
    for row in (["k", "u", "w"], ["East", 1, 2], ["West", 3, 4], ["Total", "=SUM(B2:B3)"]):
        book.active.append(row)
    book.save("new.xlsx")
    values, notes = applied(read(REGIONS), None, "new.xlsx")
    assert len(values) == 2
    assert "skipped row 4, a total" in notes


@pytest.mark.parametrize(("ending", "n_records"), [(",\n", 2), (",\n,\n", 1), ("\n\n", 1)])
def test_only_a_run_of_empty_rows_is_padding(ending, n_records):
    assert len(applied(read(NUMBERS), f"a,b\n1,2\n{ending}")[0]) == n_records


@pytest.mark.parametrize(("text", "n_records"), [("x\n1\n\n2\n\n", 3), ('x\n1\n""\n""\n', 3)])
def test_one_columns_gaps_are_records(text, n_records):
    assert len(applied(read("x,y\n1.5,a\n2.5,b\n"), text)[0]) == n_records


def test_with_no_names_a_first_row_is_a_header_only_on_evidence():
    numbers, words = read(NUMBERS.partition("\n")[2], "last"), read("a,c,p\nb,d,q\n" * 5, "last")
    assert len(applied(numbers, "# exported today\nheight,weight\n1,2\n")[0]) == 1
    assert len(applied(words, "-,-\na,c\n")[0]) == 2
    with pytest.raises(RogeoError, match="row 1 could be a header or a record"):
        applied(words, "e,f\na,c\n")
    counts = read("5,1,7,2,p\n3,6,2,9,q\n" * 5, "last")
    assert len(applied(counts, "0,1,2,7\n1,1,1,1\n")[0]) == 2
    with pytest.raises(RogeoError, match="row 1 could be a header or a record"):
        applied(counts, "0,1,2,3\n1,1,1,1\n")


@pytest.mark.parametrize("ages", [["18-29", "30-44"], ["23", "41"]])
def test_a_second_header_is_skipped_in_training_and_then_in_prediction(ages):
    rows = f"Yes,{ages[0]},often\nNo,{ages[1]},never\n" * 8
    data = read("Do you cook?,Age,y\nResponse,Response,Response\n" + rows)
    assert data.labels.spellings == ["never", "often"]
    assert "skipped row 2" in said(data)
    values, notes = applied(data, None, "table.csv")
    assert decoded(data, values) == decoded(data)
    assert "skipped row 2" in notes


def test_a_first_record_with_rare_words_is_no_second_header():
    data = read("home,away,y\nFiji,Fiji,won\n" + "Peru,Chad,won\nChad,Peru,lost\n" * 8)
    assert len(data.values) == 17
    with pytest.raises(RogeoError, match="'ten' in row 2"):
        read(NUMBERS.replace("\n", "\nten,six,p\n", 1))


def test_training_vouches_for_its_own_units_but_not_for_their_dashes():
    data = read(NUMBERS.replace("\n", "\nfurlongs,-,\n", 1))
    assert len(applied(data, "a,b\nfurlongs,-\n1,2\n")[0]) == 1
    with pytest.raises(RogeoError, match="'-' in row 2"):
        applied(data, "a,b\n-,-\n1,2\n")


def test_a_second_header_may_repeat_a_columns_one_answer():
    data = read(
        "Cook?,Age,How?,y\nResponse,Response,Baked,Response\n" + "Yes,a,Baked,p\nNo,b,,q\n" * 8
    )
    assert len(data.values) == len(applied(data, None, "table.csv")[0]) == 16
