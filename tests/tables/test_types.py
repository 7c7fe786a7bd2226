"""Each guess about a column, beside an ordinary column on which that guess would be wrong."""

import numpy as np
import pandas as pd
import pytest

from rogeo import RogeoError
from rogeo.tables.infer import columns
from tests.support.tables import applied, column, decoded, kinds, read, said

RNG = np.random.default_rng(0)
MEASURED = [f"{value:.2f}" for value in RNG.normal(50, 10, 60)]


@pytest.mark.parametrize(
    ("cells", "numbers", "note"),
    [
        (["$620.00", "($310.00)", "$1,200.50"], [620, -310, 1200.5], "brackets as a minus"),
        (["-$5", "$(6)", "$ 7"], [-5, -6, 7], "in '$'"),
        (["1.5", "(2.25)", "3"], [1.5, -2.25, 3], "brackets as a minus"),
        (["5,50 €", "1.200,00 €", "3 €"], [5.5, 1200, 3], "in '€'"),
        (["5%", "12.5%", "0"], [5, 12.5, 0], "in '%'"),
        (["12:35", "0:07", "75:00"], [755, 7, 4500], "seconds, or minutes"),
        (["1:02:10", "12:35", "0:00:01.5"], [3730, 755, 1.5], "read as seconds"),
        (["\u22122", "1\u00a0200", "1'300"], [-2, 1200, 1300], ""),
        (["0", "10", "200"], [0, 10, 200], ""),
        (["0.5", "01.5", "2"], [0.5, 1.5, 2], ""),
    ],
)
def test_numbers_as_people_write_them(cells, numbers, note):
    data = column(cells * 4)
    assert decoded(data)["x"] == numbers * 4
    assert note in said(data)
    assert decoded(data, applied(data, None, "table.csv")[0])["x"] == numbers * 4


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "00501", "90210"],
        ["(1)", "(2)", "(3)"],
        ["1:10", "1:100", "1:1000"],
        ["1st", "2nd", "3rd"],
        ["1", "2", "more"],
        ["1.2.3", "1.10.2", "2.0.1"],
    ],
)
def test_codes_that_look_like_numbers_are_categories(cells):
    assert decoded(column(cells * 8))["x"] == cells * 8


def test_numeric_overrules_a_leading_zero():
    assert "--numeric overrules" in said(column(["07", "12", "09"] * 4))
    assert decoded(column(["07", "12", "09"] * 4, numeric=["x"]))["x"] == [7, 12, 9] * 4


def test_numeric_blames_the_cell_that_is_no_number():
    with pytest.raises(RogeoError, match="'free' in row 4"):
        column(["$620.00", "($310.00)", "free", "$5.00"], numeric=["x"])


def test_a_second_unit_is_named_and_never_read_as_the_first():
    with pytest.raises(RogeoError, match=r"'500 g' in row 62 .* not a number in 'kg'"):
        column([*(f"{cell} kg" for cell in MEASURED), "500 g"])
    with pytest.raises(RogeoError, match="'5 lb' in row 2"):
        applied(column([f"{cell} kg" for cell in MEASURED]), "x,other\n5 lb,1\n")
    with pytest.raises(RogeoError, match=r"'1:02:03' in row 2 .* not a duration"):
        applied(column(["12:35", "0:07"] * 4), "x,other\n1:02:03,1\n")


def test_tickets_are_dropped_but_a_typing_error_is_refused():
    tickets = [f"PC {n}" if i % 4 == 0 else n for i, n in enumerate(RNG.integers(1e4, 1e6, 80))]
    assert column(tickets).schema.dropped == {"x": "an identifier or free text"}
    with pytest.raises(RogeoError, match=r"'4O.5' in row 62"):
        column([*MEASURED, "4O.5"])


def test_a_column_of_ones_and_gaps_is_kept_and_a_constant_one_is_not():
    assert decoded(column(["1", ""] * 6))["x"] == [1, None] * 6
    assert decoded(column(["x", ""] * 6))["x"] == ["x", None] * 6
    assert column(["1"] * 12).schema.dropped == {"x": "constant"}
    assert column(["", "NA"] * 6).schema.dropped == {"x": "empty"}


def sorted_noise():
    frame = pd.DataFrame(np.random.default_rng(1).random((300, 2)), columns=["a", "b"])
    return frame.assign(y=np.arange(300) // 150).sample(150, random_state=0)


def test_a_saved_index_is_no_feature():
    frame = sorted_noise()
    frame.to_parquet("plain.parquet")
    frame.rename_axis("case").to_parquet("named.parquet")
    frame.to_excel("sheet.xlsx")
    tables = [read(None, name=name) for name in ("plain.parquet", "named.parquet", "sheet.xlsx")]
    tables += [read(frame.to_csv()), read(pd.read_csv("table.csv").to_csv())]
    for data in tables:
        assert list(kinds(data)) == ["a", "b"]
        assert "(an index)" in said(data)


def test_an_unnamed_measurement_is_kept_with_a_note():
    data = read(sorted_noise().set_index("a").rename_axis(None).to_csv())
    assert list(kinds(data)) == ["column 1", "b"]
    assert "pass --exclude if" in said(data)


def test_distinct_whole_numbers_are_no_identifier_without_the_name():
    assert "x" in kinds(column(RNG.choice(10**6, 50, replace=False)))


def test_na_among_capital_codes_stays_unless_the_user_says_otherwise():
    cells = ["EU", "NA", "", "APAC"] * 3
    data = column(cells)
    assert decoded(data)["x"] == ["EU", "NA", None, "APAC"] * 3
    assert "kept as a code" in said(data)
    assert decoded(data, applied(data, "x,other\nNA,1\n?,1\n")[0])["x"] == ["NA", None]
    assert decoded(column(cells, missing=["NA"]))["x"] == ["EU", None, None, "APAC"] * 3


@pytest.mark.parametrize("others", [["M", "F"], ["TRUE", "FALSE"], ["red", "blue"]])
def test_na_as_r_writes_it_is_a_gap(others):
    assert decoded(column([*others, "NA"] * 4))["x"] == [*others, None] * 4


def test_a_typed_na_is_a_value():
    frame = pd.DataFrame({"x": ["north", "NA", None] * 4, "y": ["NA", "null"] * 6})
    frame.to_parquet("t.parquet")
    for data in (read(frame), read(None, name="t.parquet")):
        assert decoded(data)["x"] == ["north", "NA", None] * 4
        assert data.labels.spellings == ["NA", "null"]


def test_missing_adds_to_the_usual_words_in_training_and_to_a_models_own_later():
    text = "x,region,y\n" + "1,EU,a\n-99,NA,b\nNA,US,a\n4,EU,NA\n5,EU,-99\n7,-99,b\n" * 3
    data = read(text, missing=["-99"])
    assert data.labels.spellings == ["a", "b"]
    assert decoded(data)["x"][:4] == [1, None, None, 7]
    assert decoded(data)["region"][:4] == ["EU", "NA", "US", None]
    assert decoded(read(text, missing=["-99", "NA"]))["region"][:4] == ["EU", None, "US", None]
    new = "x,region\n-99,NA\n?,EU\nnone,US\n"
    assert decoded(data, applied(data, new, missing=["none"])[0]) == {
        "x": [None] * 3,
        "region": ["NA", "EU", "US"],
    }
    with pytest.raises(RogeoError, match=r"'\?'"):
        applied(data, new, missing=["none"], default_missing=False)


def test_the_usual_words_can_be_dropped_and_that_is_stored():
    data = column(["null", "-", "ok"] * 4, missing=["-"], default_missing=False)
    assert decoded(data)["x"] == ["null", None, "ok"] * 4
    assert decoded(data, applied(data, "x,other\n-,-\nnull,1\n")[0]) == {
        "x": [None, "null"],
        "other": [None, 1],
    }


def test_a_sentinel_is_named_and_can_be_made_a_gap():
    cells = [*MEASURED[:30], "-9999", *MEASURED[30:]]
    assert "has -9999 in row 32" in said(column(cells))
    assert "pass --missing -9999" in said(column(cells))
    data = column(cells, missing=["-9999"])
    assert decoded(data)["x"][30] is None
    assert "far from" not in said(data)
    assert np.isnan(applied(data, pd.DataFrame({"x": [-9999.0], "other": [1]}))[0][0, 0])


@pytest.mark.parametrize("cells", [RNG.lognormal(0, 2, 400).round(3), [0] * 399 + [1]])
def test_a_skewed_column_or_a_rare_flag_gets_no_such_note(cells):
    assert "far from" not in said(column(cells))


def test_typed_sources_keep_their_types():
    frame = pd.DataFrame(
        {
            "code": ["1", "2", "10"] * 4,
            "level": pd.Categorical([1, 2, 3] * 4),
            "count": pd.array([1, None, 3] * 4, "Int64"),
            "flag": [True, False] * 6,
            "wait": pd.to_timedelta([1, 90, 4000] * 4, "s"),
            "exact": [0.1 + 0.2, 1e-300, 6.1] * 4,
            "y": [0, 1] * 6,
        }
    )
    found = {name: cells[:3] for name, cells in decoded(read(frame)).items()}
    assert found == {
        "code": ["1", "2", "10"],
        "level": ["1", "2", "3"],
        "count": [1, None, 3],
        "flag": ["True", "False", "True"],
        "wait": [1, 90, 4000],
        "exact": [0.1 + 0.2, 1e-300, 6.1],
    }


def test_whole_numbers_are_classes_unless_they_thin_out():
    def labelled(labels, **options):
        return read(pd.DataFrame({"x": RNG.random(len(labels)), "y": labels}).to_csv(), **options)

    assert labelled(np.arange(1000) % 50).labels.values().tolist() == list(range(50))
    ages = RNG.normal(45, 12, 600).round().astype(int)
    with pytest.raises(RogeoError, match=r"continuous.*--categorical"):
        labelled(ages)
    assert len(labelled(ages, categorical=["y"]).labels) == len(set(ages))


def test_the_summary_names_each_type_and_the_cut_of_rare_categories():
    towns = [f"town {n}" for n in [*range(100)] * 3 + [*range(100, 120)]]
    summary = said(column(towns))
    assert "Numeric: 'other'. Categorical: 'x'." in summary
    for fact in ("120 categories", "100 commonest", "20 rows"):
        assert fact in summary


@pytest.mark.parametrize("seed", range(20))
def test_columns_converted_in_groups_read_as_they_do_alone(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    pools = [["1", "20", "3", "0"], ["0.5", "6.100", "", "1e3"], ["+1", "-2", ".5", "6."]]
    odd = [["007", "12"], ["nan", "1", "2"], ["a", "b"], ["1", "2", " 3"], ["1,5", "2"], [""]]
    chosen = [pools[i] for i in rng.integers(0, 3, 6)] + [odd[seed % 6]] * (seed < 12)
    frame = pd.DataFrame({f"c{i}": rng.choice(pool, 30) for i, pool in enumerate(chosen)})
    text = frame.assign(y=np.arange(30) % 2).to_csv(index=False)
    grouped = read(text)
    monkeypatch.setattr(columns, "plain_columns", lambda batch: {})
    alone = read(text)
    assert (grouped.schema, grouped.notes) == (alone.schema, alone.notes)
    np.testing.assert_array_equal(grouped.values, alone.values)


@pytest.mark.parametrize("code", ["-99", "99", "-9", "-9999", "1000000"])
@pytest.mark.parametrize("n_codes", [1, 25, 300])
def test_a_code_for_missing_gets_the_note_however_frequent(code, n_codes):
    assert f"pass --missing {code}" in said(column([*"12345" * 20, *[code] * n_codes]))


@pytest.mark.parametrize(
    "cells", [[*range(18, 100)], [*range(-9, 9)], [0] * 40 + [*range(1990, 2010)]]
)
def test_a_nine_in_the_range_or_many_zeros_are_no_such_code(cells):
    assert "far from" not in said(column(cells * 2))
