"""New rows are read by the stored schema."""

import numpy as np
import pandas as pd
import pytest

from rogeo import RogeoError
from rogeo.tables import cells
from tests.support.tables import applied, column, decoded, read

GERMAN = "kg\tpay\ty\n" + "71,5\t6.100\ta\n80\t850\tb\n64,25\t12.000\ta\n90,5\t3.000\tb\n"


def new_rows(data, content, **options):
    values, notes = applied(data, content, **options)
    return decoded(data, values), notes


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_the_stored_decimal_mark_reads_an_ambiguous_cell(options):
    data = read(GERMAN, **options)
    assert applied(data, "kg\tpay\n70\t6.100\n")[0].tolist() == [[70, 6100]]
    assert applied(data, "kg\tpay\n70\t6.100\n71,5\t3.000\n")[0][0].tolist() == [70, 6100]


def test_a_file_that_proves_the_other_mark_is_read_in_it_throughout(monkeypatch):
    monkeypatch.setattr(cells, "MOST_ROWS_PER_BATCH", 4)
    values, notes = applied(read(GERMAN), "kg,pay\n" + "70,6.100\n" * 500 + "71.5,2\n")
    assert values[0].tolist() == [70, 6.1]
    assert values[-1].tolist() == [71.5, 2]
    assert "shows a decimal point" in notes
    assert "not as in training" in notes


def test_decimal_overrules_the_stored_mark():
    assert applied(read(GERMAN), "kg,pay\n70,6.100\n", decimal=".")[0].tolist() == [[70, 6.1]]


def test_a_column_with_both_marks_is_refused():
    with pytest.raises(RogeoError, match=r"'71.5' in row 3 .* another decimal mark"):
        applied(read(GERMAN), "kg\tpay\n70,5\t1\n71.5\t1\n72,5\t1\n")


def test_a_mark_that_training_never_saw_is_not_guessed():
    data = read("x,other,y\n" + "850,3,a\n1200,5,b\n" * 4)
    with pytest.raises(RogeoError, match=r"'1,200' in row 2 .*--decimal"):
        applied(data, 'x,other\n"1,200",1\n')
    assert applied(data, 'x,other\n"1,200",1.5\n')[0].tolist() == [[1200, 1.5]]


def test_a_dataframes_numbers_owe_nothing_to_the_notation():
    frame = pd.DataFrame({"pay": [6.1], "kg": [70.125]})
    assert applied(read(GERMAN), frame)[0].tolist() == [[70.125, 6.1]]


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        (["True", "False"], [1, 0]),
        (["True", "False"], [1.0, 0.0]),
        (["TRUE", "FALSE"], [True, False]),
        (["02116", "00501"], [2116, 501]),
        (["02116", "00501"], [2116.0, 501.0]),
        (["New York", "Köln"], [" new  york", "KO\u0308LN"]),
    ],
)
def test_a_category_is_found_after_its_type_drifts(trained, given):
    data, frame = column(trained * 4), pd.DataFrame({"x": given, "other": 1})
    for table in (frame, frame.to_csv(index=False)):
        found, notes = new_rows(data, table)
        assert found["x"] == trained
        assert not notes


def test_true_and_false_stand_for_a_flags_numbers_but_not_for_a_count():
    frame = pd.DataFrame({"x": [True, False], "other": 1})
    for table in (frame, frame.to_csv(index=False)):
        assert new_rows(column([0, 1, 1] * 4), table)[0]["x"] == [1, 0]
        with pytest.raises(RogeoError, match=r"'True' in row . of the numeric column 'x'"):
            applied(column([0, 1, 2] * 4), table)


def test_categories_that_would_collide_are_not_guessed_between():
    found, notes = new_rows(column(["01", "001", "02"] * 4), "x,other\n1,0\n001,0\n2,0\n")
    assert found["x"] == [None, "001", "02"]
    assert "match no category: 'x' (1)" in notes


def test_a_category_stays_one_when_the_new_cells_are_all_numbers():
    assert new_rows(column(["A", "B", "7"] * 4), "x,other\n7,0\n7,1\n")[0]["x"] == ["7", "7"]


@pytest.mark.parametrize("names", ["0,1", "2019,2020", "0.5,1.5"])
def test_a_header_of_numbers_is_no_record(names):
    data = read(f"{names},y\n" + "0.3,2.5,a\n3.1,0.2,b\n" * 5)
    assert applied(data, f"{names}\n0.3,2.5\n3.1,0.2\n")[0].tolist() == [[0.3, 2.5], [3.1, 0.2]]


def test_a_first_record_is_no_header():
    data = read("red,2.5,a\nblue,0.2,b\n" * 5, "last")
    assert applied(data, "green,2.5\nred,1\n")[0].tolist() == [[-1, 2.5], [1, 1]]
    numbered = read("0,1,y\n" + "0.3,2.5,a\n3.1,0.2,b\n" * 5)
    assert applied(numbered, "0,1\n1,1\n", header=False)[0].tolist() == [[0, 1], [1, 1]]


KINDS = "kind,v,note,y\n" + "partial,1,x,a\ntotal,2,,b\npartial,3,z,b\ntotal,4,,a\n" * 3


@pytest.mark.parametrize("order", [[0, 1, 2], [0, 2, 1], [1]])
def test_a_category_called_total_is_a_record_anywhere(order):
    data, rows = read(KINDS), np.array(["partial,2,x\n", "total,2,\n", "partial,1,x\n"])
    assert len(data.values) == 12
    assert len(applied(data, "kind,v,note\n" + "".join(rows[order]))[0]) == len(order)


def test_a_real_total_ends_the_table_and_is_no_category():
    data = read(KINDS.replace("total", "full") + "Total,30,,\n")
    assert len(data.values) == 12
    assert "skipped row 14, a total" in data.notes
    values, notes = applied(data, "kind,v,note\nfull,2,x\npartial,1,x\nTotal,3,\n")
    assert len(values) == 2
    assert "skipped row 4, a total" in notes
    assert len(applied(data, "kind,v,note\nfull,2,x\nTotal,3,\npartial,1,x\n")[0]) == 3


def test_a_record_cut_short_is_refused_and_a_remark_is_skipped():
    data = read(KINDS)
    for short in ("partial", "17", "P-17", "partial,2"):
        with pytest.raises(RogeoError, match=r"row 3 has . cell"):
            applied(data, f"kind,v,note\ntotal,1,x\n{short}\ntotal,1,x\n")
    values, notes = applied(data, "kind,v,note\ntotal,1,x\nSource: our survey\n")
    assert len(values) == 1
    assert "skipped row 3, a remark" in notes


def test_one_column_with_gaps_keeps_every_record():
    frame = pd.DataFrame({"x": [None, 1.5, None, 2.5]})
    data = read("x,y\n1.5,a\n2.5,b\n,a\n")
    assert new_rows(data, frame.to_csv(index=False))[0]["x"] == [None, 1.5, None, 2.5]
