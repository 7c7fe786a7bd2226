"""Columns that mix numbers with bands or words on purpose, beside ones with a slip."""

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo import RogeoError
from rogeo.tables.encoding import Encoder
from rogeo.trained.explanation.user_values import in_user_units
from tests.support.tables import applied, column, decoded, kinds, read, said

pytestmark = pytest.mark.filterwarnings("ignore:Note")

COUNTS = [str(n) for n in range(11)] * 20


def shown(data, values=None):
    rows = data.values if values is None else values
    return [in_user_units(data.schema.columns, row)["x"] for row in rows]


@pytest.mark.parametrize(
    ("band", "value"),
    [
        *[("11+", 11.5), ("11 or more", 11.5), ("≥ 12", 12.5), (">10", 10.5), ("Over 20", 20.5)],
        *[("<1", 0.5), ("<0.1", 0.05), ("<0,1", 0.05), ("under 3", 2.5), ("<-2", -2.5)],
        *[("11-20", 15.5), ("11 to 15", 13), ("1,000.5+", 1000.55)],
    ],
)
def test_a_band_keeps_its_place_among_the_numbers_even_if_it_is_rare(band, value):
    data = column([*COUNTS, band])
    assert decoded(data)["x"] == pytest.approx([*map(float, COUNTS), value])
    assert f"{band!r} as {value:g}" in said(data)
    assert shown(data)[-1] == band
    np.testing.assert_array_equal(applied(data, None, "table.csv")[0], data.values)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0", "1-2", "3-5", "6+"], [0, 1.5, 4, 6.5]),
        (["$10", "$25", "$30", "$50+"], [10, 25, 30, 50.5]),
        (["4 kg", "<2 kg", "7 kg", "3 kg", "9+ kg"], [4, 1.5, 7, 3, 9.5]),
    ],
)
def test_bands_may_be_most_cells_and_have_a_unit(cells, values):
    assert decoded(column(cells * 6))["x"] == values * 6


def test_new_bands_are_read_only_where_training_had_some():
    new = "x,other\n<2,1\n14,1\n"
    assert applied(column([*COUNTS, "11+"]), new)[0][:, 0].tolist() == [1.5, 14]
    with pytest.raises(RogeoError, match="'<2' in row 2"):
        applied(column(COUNTS), new)


def test_frequent_words_stay_apart_from_each_other_and_from_gaps():
    data = column(["some", "refused", "", "Some", *COUNTS[:11]] * 4)
    assert shown(data)[:6] == ["some", "refused", None, "some", 0, 1]
    assert "'some' and 'refused' as categories" in said(data)
    X = Encoder.fit(data.values, data.schema.kinds).scaled_to(data.values).transform(data.values)
    assert X[[0, 1, 2, 14], :4].tolist() == [
        [0.5, 0, 1, 0],
        [0.5, 0, 0, 1],
        [0.5, 1, 0, 0],
        [1, 0, 0, 0],
    ]
    assert shown(data, applied(data, pd.DataFrame({"x": ["SOME", 3], "other": 1}))[0]) == [
        "some",
        3,
    ]
    with pytest.raises(RogeoError, match="'lots' in row 2"):
        applied(data, "x,other\nlots,1\n")


def test_a_frequent_word_among_durations_or_quantities_is_meant():
    times = [f"{minutes}:30" for minutes in range(10, 50)]
    assert shown(column(["DNF"] * 3 + times))[2:4] == ["DNF", 630]
    assert shown(column(["free"] * 3 + [f"${n}" for n in range(40)]))[2:4] == ["free", 0]


@pytest.mark.parametrize("others", [[], ["11+"] * 9, ["some"] * 30])
@pytest.mark.parametrize("slip", ["1O", "abc", "9-3", "5 kg"])
def test_a_rare_stray_word_is_refused_whatever_else_is_meant(slip, others):
    cells = [*COUNTS * 4, *others, slip]
    with pytest.raises(RogeoError, match=f"'{slip}' in row {len(cells) + 1} "):
        column(cells)


def test_a_frequent_second_unit_is_still_refused():
    with pytest.raises(RogeoError, match="'500 g'"):
        column([f"{n}.5 kg" for n in range(60)] + ["500 g"] * 9)


@pytest.mark.parametrize(
    "cells",
    [
        ["01", "02", "03", "XX"],
        ["10-19", "20-29", "30+"],
        ["2-1", "0-3", "1-1", "0"],
        [f"{n}.01" for n in range(250, 290)] + [f"V{n}" for n in range(6)],
    ],
)
def test_codes_and_scores_are_categories(cells):
    assert decoded(column(cells * 8))["x"] == cells * 8


def test_a_word_has_no_order():
    with pytest.raises(RogeoError, match="row 2 has no order in 'x'"):
        column(["some"] * 5 + COUNTS, order="x")


def test_a_model_learns_from_the_order_and_the_word_and_keeps_them(cli):
    rng = np.random.default_rng(0)
    x = rng.choice([*"012345", "6+", "some"], 200)
    frame = pd.DataFrame({"x": x, "noise": rng.random(200), "y": np.isin(x, ["5", "6+", "some"])})
    assert kinds(read(frame))["x"] == "number"
    model = rogeo.TableClassifier().fit(frame, "y")
    model.save("m")
    new, loaded = (
        pd.DataFrame({"x": ["2", "some", "6+", "7", "<1"], "noise": 0.5}),
        rogeo.load_model("m"),
    )
    assert loaded.predict(new).tolist() == [False, True, True, True, False]
    np.testing.assert_allclose(loaded.attributions(new).sum(axis=1), model.decision_function(new))
    new.to_csv("new.csv", index=False)
    assert "far outside" not in cli("predict", "m", "new.csv").err
    assert "some" in cli("explain", "m", "new.csv", "--row", 2).out
    assert "'6+' as 6.5" in " ".join(cli("info", "m").out.split())
