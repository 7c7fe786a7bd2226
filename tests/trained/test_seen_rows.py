"""A model is never judged on its training rows, and new rows are never taken for them."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.migrations.trained_model import seen_among
from rogeo.rows.overlap import SeenRows, _matched, row_hashes
from tests.support.printed import figures
from tests.support.samples import accounts

pytestmark = pytest.mark.filterwarnings("ignore:Note")

TRAIN, QUARTER = accounts(2000), accounts(600, seed=1)
BROKEN = QUARTER.assign(balance=QUARTER["balance"].clip(upper=1000))
SCORE = "score", "m", "t.csv", "--format", "csv"


@pytest.fixture(scope="module")
def fitted():
    """It keeps only a twentieth of its rows."""
    small = rogeo.GeometricEnsembleClassifier(max_nodes=100, random_state=0)
    return rogeo.TableClassifier(small, recall=0.8).fit(TRAIN, "default")


def survey(n_rows, seed, n_columns=4):
    """A few discrete columns, so that most new rows equal a training row."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.poisson(1, (n_rows, n_columns))).add_prefix("q")
    return frame.assign(y=frame["q0"] + rng.normal(size=n_rows) > 1.5)


def overlap(old, new, n_known=None):
    hashes = [row_hashes(frame.drop(columns="y").to_numpy(float)) for frame in (old, new)]
    classes = [frame["y"].to_numpy(int) for frame in (old, new)]
    seen = SeenRows(hashes[0], classes[0])
    if n_known:  # An older model file has some distinct rows.
        known = np.sort(np.unique(hashes[0], return_index=True)[1])[:n_known]
        seen = SeenRows(hashes[0][known], classes[0][known], known)
    return seen.overlap_with(hashes[1], classes[1])


def test_a_cumulative_export_is_judged_by_its_new_rows_in_any_order_or_format(cli, fitted):
    fitted.save("m")
    BROKEN.to_csv("t.csv", index=False)
    expected = figures(cli(*SCORE, "--check", status=1))
    whole = pd.concat([TRAIN, BROKEN])
    whole.to_csv("t.csv", index=False)
    shuffled = whole.sample(frac=1, random_state=0).iloc[:, ::-1]
    shuffled.to_csv("shuffled.csv", sep=";", decimal=",", index=False)
    shuffled.astype({"balance": "float32"}).to_parquet("t.parquet")
    for name in ("t.csv", "shuffled.csv", "t.parquet"):
        outcome = cli("score", "m", name, "--format", "csv", "--check", status=1)
        assert "left out 2,000 rows" in outcome.err
        pd.testing.assert_frame_equal(figures(outcome), expected, rtol=1e-4)


def test_some_training_rows_are_left_out_also_if_repeated_and_only_those_are_refused(
    cli, refusal, fitted
):
    fitted.save("m")
    pd.concat([QUARTER, TRAIN[500:530], TRAIN[500:530]]).to_csv("t.csv", index=False)
    assert "Scores on 600 rows" in cli("score", "m", "t.csv").out
    TRAIN[100:120].to_csv("t.csv", index=False)
    assert "only training rows (20)" in refusal(*SCORE)


def test_a_test_table_with_training_rows_is_refused_with_their_count(refusal):
    TRAIN[:300].to_csv("t.csv", index=False)
    TRAIN[200:500].sample(frac=1, random_state=0).to_csv("test.csv", index=False)
    Path("c.yaml").write_text(
        "datasets: [{path: t.csv, target: default, test: test.csv}]\nmethods: {OGE: oge}\n"
    )
    for command in ("fit t.csv --out m", "compare t.csv"):
        given = *command.split(), "--target", "default", "--test"
        assert "300 of the 300 rows" in refusal(*given, "t.csv")
        assert "100 of the 300 rows" in refusal(*given, "test.csv")
    assert "100 of the 300 rows" in refusal("run", "c.yaml")
    with pytest.raises(rogeo.RogeoError, match="6 of the 6 rows"):
        rogeo.TableClassifier().fit(tiny := TRAIN.groupby("default").head(3), "default", tiny)


@pytest.mark.parametrize("n_columns", [1, 2, 4, 8])
@pytest.mark.parametrize(("n_old", "n_new"), [(50, 50), (1000, 30), (1000, 1000), (200, 5000)])
def test_rows_that_are_equal_by_chance_still_count(n_columns, n_old, n_new):
    for seed in range(10):
        old, new = survey(n_old, seed, n_columns), survey(n_new, 100 + seed, n_columns)
        assert overlap(old, new) is None
        assert overlap(old, new, n_known=200) is None


def test_a_tables_own_copies_and_a_repeated_experiment_still_count():
    rng = np.random.default_rng(0)
    distinct = pd.DataFrame({"x": rng.random(1500), "y": rng.integers(2, size=1500)})
    copied = pd.concat([distinct, distinct[:400]]).sample(frac=1, random_state=0)
    assert overlap(copied[:1000], copied[1000:]) is None
    design = pd.DataFrame(product(range(5), repeat=4))
    first, second = (design.assign(y=design[0] + rng.normal(size=625) > 2) for _ in range(2))
    assert overlap(first, second) is None
    assert overlap(first, first[::-1]).is_seen.all()


@pytest.mark.parametrize(("n_columns", "is_shuffled"), [(1, False), (4, False), (4, True)])
def test_among_discrete_rows_exactly_the_new_ones_remain(n_columns, is_shuffled):
    old, new = survey(1000, 0, n_columns), survey(300, 1, n_columns)
    whole = pd.concat([old, new])
    whole = whole.sample(frac=1, random_state=0) if is_shuffled else whole
    found = overlap(old, whole)
    assert found.is_exact
    assert sorted(whole[~found.is_seen].to_numpy(int).tolist()) == sorted(
        new.to_numpy(int).tolist()
    )


def test_a_table_is_refused_if_its_new_rows_cannot_be_told_apart(refusal):
    rogeo.TableClassifier(rogeo.ROGEClassifier(n_nodes=8)).fit(survey(1000, 0, 5), "y").save("m")
    pd.concat([survey(1000, 0, 5)[200:], survey(200, 1, 5)]).to_csv("t.csv", index=False)
    assert "cannot be told apart" in refusal(*SCORE)


def test_a_file_that_holds_only_some_rows_refuses_a_cumulative_export(cli, refusal, fitted):
    model = fitted._model
    some = seen_among(model.named_rows, model.scorer.nodes.end_rows, model.provenance.class_sizes)
    replace(model, seen_rows=some, shareable=None).save("m")
    pd.concat([TRAIN, QUARTER]).sample(frac=1, random_state=0).to_csv("t.csv", index=False)
    assert "cannot be told apart" in refusal(*SCORE)
    QUARTER.to_csv("t.csv", index=False)
    assert "knows only some" in cli(*SCORE).err


def test_hashes_never_change_and_ignore_only_rounding():
    rows = np.array([[0.1, -0.0, np.nan, 1e200], [0.1, 0.0, -np.nan, 1e200], [0.1, 0, 0, 1e200]])
    assert row_hashes(rows).tolist() == [5086482542814882652] * 2 + [-5853085169682987895]
    values = np.random.default_rng(0).normal(size=(5000, 20))
    assert (row_hashes(values) == row_hashes(values.astype("float32").astype(float))).all()
    assert (row_hashes(values) != row_hashes(values * 1.0001)).all()


@pytest.mark.parametrize("seed", range(5))
def test_each_training_row_is_matched_once(seed):
    codes, among = np.random.default_rng(seed).integers(8, size=(2, 30))
    left, expected = among.tolist(), []
    for code in codes:
        expected.append(code in left)
        if code in left:
            left.remove(code)
    assert _matched(codes, among).tolist() == expected
