"""Labels and categories keep their identity through each type that a source has for them."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import cross_val_score

import rogeo
from rogeo import OGEClassifier, RogeoError, TableClassifier
from tests.support.processes import ROOT
from tests.support.samples import patients
from tests.support.tables import applied, column, decoded, read, said

pytestmark = pytest.mark.filterwarnings("ignore:(frame. )?Note")

WORDS = ["benign", "Malignant", "_other", "Éclair", "10", "9", " padded"]
# scikit-learn takes these, and a model file gives them back.
PLAIN = {
    **{kind: np.array([10, 9, 0, 100], kind) for kind in ("int8", "uint64", ">i4", "float32")},
    "huge": np.array([2**53 + 1, 2**53, 2**64 - 1], "uint64"),
    "fractions": np.array([0.1, 0.2, 0.7], "float32"),
    "bool": np.array([True, False]),
    "str": np.array(WORDS),
    "object": np.array(WORDS, object),
    "bytes": np.char.encode(WORDS, "utf-8"),
    "days": np.array(["2024-01-31", "1999-12-01", "2024-02-01"], "datetime64[D]"),
    "nanoseconds": np.array([1, 2, 10**18], "datetime64[ns]"),
    "durations": np.array([10, 2, 1], "timedelta64[D]"),
    "string": pd.array(WORDS, "string"),
    "Int64": pd.array([10, 9, -1], "Int64"),
    "boolean": pd.array([True, False], "boolean"),
    "category": pd.Categorical(WORDS, WORDS, ordered=True),
    "arrow": pd.array([10, 9, -1], pd.ArrowDtype(pa.int16())),
}
OBJECTS = {
    "intervals": pd.cut([1, 7, 15], [0, 5, 10, 20]),
    "periods": pd.period_range("2020Q3", periods=3, freq="Q").array,
    "zoned": pd.date_range("2020-01-01", periods=3, tz="Asia/Tokyo").array,
    "dates": np.array([dt.date(2020, 1, day) for day in (9, 10, 1)]),
    "decimals": np.array([Decimal("10.5"), Decimal("9.1")]),
}


@pytest.mark.parametrize("kind", PLAIN | OBJECTS)
@pytest.mark.parametrize("seed", range(3))
def test_labels_make_the_round_trip(kind, seed):
    rng, pool = np.random.default_rng(seed), (PLAIN | OBJECTS)[kind]
    chosen = rng.permutation(len(pool))[: rng.integers(2, len(pool) + 1)]
    classes = np.arange(80) % len(chosen)
    X, y = pd.DataFrame({"x": classes + rng.normal(0, 0.3, 80)}), pool[chosen[classes]]
    column = y.astype(y.dtype.newbyteorder("=")) if isinstance(y, np.ndarray) else y
    frame = X.assign(y=column.astype(object) if kind == "bytes" else column)
    for fitted in (
        TableClassifier(OGEClassifier()).fit(X, y),
        TableClassifier(OGEClassifier()).fit(frame, "y"),
    ):
        fitted.save("m")
        loaded = rogeo.load_model("m")
        for model in (fitted, loaded) if kind in PLAIN else [fitted]:
            np.testing.assert_array_equal(model.classes_, np.unique(np.asarray(y)))
            share = np.mean(model.predict(X) == np.asarray(y))
            assert share > 0.6
            assert model.score(X, y) == model.score(frame, "y") == share
        np.testing.assert_array_equal(loaded.classes_, np.unique(loaded.classes_))
        assert loaded.score(X, y) == fitted.score(X, y)


def test_labels_that_print_the_same_are_refused():
    with pytest.raises(RogeoError, match="differ but print the same"):
        TableClassifier().fit(np.eye(4), np.array([b"\xff", b"\xfe"] * 2))


@pytest.mark.parametrize("names", [["benign", "Malignant"], ["a", "B", "c"], ["-1", "+1"]])
def test_python_and_the_commands_sort_the_classes_as_numpy_does(cli, names):
    classes = np.arange(90) % len(names)
    x = classes + np.random.default_rng(0).normal(0, 0.1, 90)
    frame = pd.DataFrame({"x": x, "y": np.array(names)[classes]})
    frame.to_csv("t.csv", index=False)
    cli("fit", "t.csv", "--target", "y", "--out", "m")
    fitted, loaded = TableClassifier().fit("t.csv", "y"), rogeo.load_model("m")
    assert list(fitted.classes_) == list(loaded.classes_) == sorted(names) != names
    Path("out.csv").write_text(cli("predict", "m", "t.csv", "--proba").out)
    printed = pd.read_csv("out.csv", dtype={"prediction": str})
    assert list(printed)[1:] == [f"probability_{name}" for name in sorted(names)]
    assert list(printed["prediction"]) == list(frame["y"])
    by_name = printed[[f"probability_{name}" for name in loaded.classes_]]
    np.testing.assert_allclose(by_name, loaded.predict_proba(frame), atol=1e-12)
    if len(names) == 2:
        assert get_scorer("roc_auc")(fitted, frame, frame["y"]) == 1
        assert roc_auc_score(frame["y"], loaded.decision_function(frame)) == 1
        # The classes are equally common, so the second is positive, in the order that ignores case.
        assert fitted.positive_ == loaded.positive_ == names[1]
        assert set(cli("predict", "m", "t.csv", "--threshold", 0).out.split()[1:]) == {names[1]}


def test_an_older_file_keeps_its_order_and_its_readings():
    folder = ROOT / "tests/stored/v3/readings"
    rogeo.load_model(folder / "geometric.rogeo").save("m")
    for model in map(rogeo.load_model, (folder / "geometric.rogeo", "m")):
        assert list(model.classes_) == ["benign", "Malignant"]
        new = pd.read_parquet(folder / "new.parquet")
        for table in (new, folder / "new.csv"):
            np.testing.assert_allclose(model.decision_function(table), new["score"], atol=1e-9)
        with pytest.raises(ValueError, match="sorted classes"):  # rather than a wrong figure
            get_scorer("roc_auc")(model, new, model.predict(new))


def test_codes_that_differ_in_a_last_zero_stay_apart():
    codes = ["3.1", "3.10", "3.9", "4", "4.0"] * 4
    data = column(codes, categorical=["x"])
    assert decoded(data)["x"][:5] == ["3.1", "3.10", "3.9", "4", "4"]
    assert "'3.1' and '3.10' in 'x' are kept apart" in said(data)
    new = applied(data, "x,other\n3.10,0\n3.1,0\n3.90,0\n3.100,0\n")[0]
    assert decoded(data, new)["x"] == ["3.10", "3.1", "3.9", None]
    labels = read(None, "x", categorical=["x"]).labels
    assert labels.values().tolist() == ["3.1", "3.10", "3.9", "4"]


def floats(kind):
    return pd.Series([0.1, 0.2, -0.0], dtype="float32" if kind == "widened" else kind).astype(
        float if kind == "widened" else kind
    )


SAME_VALUES = [
    [floats(kind) for kind in ("float64", "float32", "float16", "Float32", "widened")]
    + [["0.1", "0.2", "0"], [Decimal("0.10"), Decimal("0.20"), 0]],
    [pd.to_timedelta([1, 30, 50], "h").as_unit(unit) for unit in ("s", "ns")]
    + [["0 days 01:00:00", "1 days 06:00:00", "2 days 02:00:00"]],
    [
        pd.to_datetime(["2020-01-01", "2021-01-01", "2022-01-01"]),
        [dt.date(year, 1, 1) for year in (2020, 2021, 2022)],
    ],
    [["a", "b", "é"], [b"a", b"b", "é".encode()], pd.Categorical(["a", "b", "é"])],
]


@pytest.mark.parametrize("forms", SAME_VALUES)
def test_a_category_is_found_in_any_other_type(forms):
    frames = [pd.DataFrame({"x": form, "y": [0, 1, 1]}) for form in forms]
    for frame in frames:
        data = read(frame, categorical=["x"])
        assert len(set(data.values[:, 0])) == 3
        for other in frames:
            np.testing.assert_array_equal(applied(data, other)[0], data.values)


def test_a_narrow_float_matches_what_the_user_typed():
    x = np.array([*np.linspace(0, 1, 19), -999.9], "float32")
    frame = pd.DataFrame({"x": x, "y": np.arange(20) % 2})
    assert "pass --missing -999.9" in said(read(frame))
    assert decoded(read(frame, missing=["-999.9"]))["x"][-1] is None


@pytest.mark.parametrize("huge", [[-1e20], [1e20], [-1e100, 1e30], [-1e12] * 9])
def test_a_huge_value_does_not_round_the_rest_together(huge):
    x = np.random.default_rng(0).normal(size=300) / 1e4
    frame = pd.DataFrame({"x": x, "y": x > 0})
    frame.loc[: len(huge) - 1, "x"] = huge
    TableClassifier().fit(frame[:150], "y").save("m")
    model = rogeo.load_model("m")
    assert model.score(frame[150:]) > 0.9
    assert not model.preparation.is_far(frame[["x"]].to_numpy()).any()


FRAME = patients(90).assign(
    ward=pd.Categorical(list("abc") * 30), seen=pd.date_range("2024-01-01", periods=90)
)
FRAME = FRAME.mask((np.arange(90)[:, None] == 3) & (FRAME.columns != "outcome"))


def as_polars(frame):
    table = pl.from_pandas(frame)
    return pl.concat([table[:40], table[40:]], rechunk=False)


@pytest.mark.parametrize("convert", [as_polars, pa.table, lambda f: pa.table(f).to_reader(40)])
def test_other_dataframes_work_as_pandas_does(convert):
    expected = TableClassifier(date=["seen"]).fit(FRAME, "outcome")
    model = TableClassifier(date=["seen"]).fit(convert(FRAME), "outcome")
    assert list(model.classes_) == ["sick", "well"]
    np.testing.assert_array_equal(
        model.predict_proba(convert(FRAME)), expected.predict_proba(FRAME)
    )
    assert model.score(convert(FRAME)) == expected.score(FRAME)
    pd.testing.assert_frame_equal(model.attributions(convert(FRAME)), expected.attributions(FRAME))

    def accuracy(table, test):
        config = {"datasets": [{"frame": table, "test": test, "target": "outcome"}]}
        run = rogeo.run_experiment(config | {"methods": {"OGE": "oge"}}, debug=True)
        return run.predictions("frame")

    parts = FRAME[:45], FRAME[45:]
    pd.testing.assert_frame_equal(accuracy(*map(convert, parts)), accuracy(*parts))


def test_polars_labels_work_in_scikit_learns_tools_and_are_no_feature():
    table = as_polars(FRAME)
    assert "outcome" not in TableClassifier().fit(table, table["outcome"]).feature_names_in_
    assert (
        cross_val_score(TableClassifier(), table.drop("outcome"), table["outcome"], cv=2).min()
        > 0.7
    )
    with pytest.raises(RogeoError, match="cannot read this Series as a table"):
        TableClassifier().fit(table["dose"], table["outcome"])


@pytest.mark.parametrize("kind", [">f8", ">f4", ">i2", "longdouble"])
def test_any_byte_order_or_width_reads(kind):
    X, y = np.random.default_rng(0).integers(0, 50, (30, 2)), np.arange(30) % 2
    expected = TableClassifier(OGEClassifier()).fit(X, y).decision_function(X)
    for table in (X.astype(kind), pd.DataFrame(X.astype(kind))):
        model = TableClassifier(OGEClassifier()).fit(table, y)
        np.testing.assert_array_equal(model.decision_function(table), expected)


def test_labels_that_a_file_holds_as_text_are_sorted_as_text_in_every_output():
    frame = patients(80)
    frame["y"] = pd.cut(np.where(frame.pop("outcome") == "sick", 7, 15), [5, 10, 20])
    fitted = TableClassifier().fit(frame, "y")
    fitted.save("m")
    loaded = rogeo.load_model("m")
    assert list(loaded.classes_) == ["(10, 20]", "(5, 10]"]
    np.testing.assert_allclose(loaded.predict_proba(frame), fitted.predict_proba(frame)[:, ::-1])
    scores = loaded.decision_function(frame)
    np.testing.assert_allclose(scores, -fitted.decision_function(frame))
    np.testing.assert_allclose(loaded.attributions(frame).sum(axis=1), scores, atol=1e-9)
    assert loaded.explain(frame[:1])["contribution"].sum() == pytest.approx(scores[0])
    np.testing.assert_allclose(loaded.effects("dose")["effect"], -fitted.effects("dose")["effect"])
