"""`drift` names a column that has changed, and no other."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import rogeo
from rogeo.trained.explanation.user_values import in_user_units
from tests.support.processes import ROOT
from tests.support.samples import claims

pytestmark = pytest.mark.filterwarnings("ignore:Note")

NUMBERS = ["normal", "centred", "heavy", "sparse", "count", "flag", "gappy"]


def rows(n_rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "normal": rng.normal(170, 10, n_rows),
            "centred": rng.normal(size=n_rows),
            "heavy": rng.lognormal(0, 2.5, n_rows),
            "sparse": rng.lognormal(3, 1, n_rows) * (rng.random(n_rows) < 0.004),
            "count": rng.poisson(2, n_rows),
            "flag": (rng.random(n_rows) < 0.1).astype(int),
            "gappy": np.where(rng.random(n_rows) < 0.6, np.nan, rng.random(n_rows)),
            "plan": rng.choice(["a", "b", "c", None], n_rows, p=[0.6, 0.2, 0.1, 0.1]),
            "town": [f"t{n}" for n in rng.zipf(1.5, n_rows)],
        }
    )


def fitted(frame, **told):
    """Drift does not depend on the classifier."""
    return rogeo.TableClassifier(DummyClassifier()).fit(frame, np.arange(len(frame)) % 2, **told)


def named(model, frame):
    found = model.drift(frame)
    return found.loc[found["drifted"], "evidence"].to_dict()


@pytest.fixture(scope="module")
def model():
    return fitted(rows(6000, 0))


@pytest.mark.parametrize(("n_train", "n_new"), [(60, 30), (60, 5000), (3000, 30), (3000, 5000)])
def test_fresh_rows_are_seldom_flagged(n_train, n_new):
    trials = [named(fitted(rows(n_train, seed)), rows(n_new, 100 + seed)) for seed in range(30)]
    assert sum(map(bool, trials)) <= 1


@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize("name", NUMBERS)
def test_a_unit_is_named_from_twenty_values_that_are_not_zero(model, name, factor):
    for seed in range(3):
        frame = rows(9000, seed + 1)
        frame = frame[(frame[name].abs() > 0).cumsum() <= 20]
        found = named(model, frame.assign(**{name: frame[name] * factor}))
        assert ("larger" if factor > 1 else "smaller") in found[name]


@pytest.mark.parametrize("name", [*NUMBERS, "plan", "town"])
def test_an_emptied_column_is_named(model, name):
    assert named(model, rows(30, 1).assign(**{name: None})) == {name: "empty"}


def test_a_column_that_was_nearly_empty_needs_enough_rows():
    def table(n_rows, seed):
        return rows(n_rows, seed).replace({"sparse": {0: np.nan}})

    model = fitted(table(6000, 0))
    few = model.drift(table(30, 1).assign(sparse=None)).loc["sparse"]
    assert not few["drifted"]
    assert "by chance" in few["evidence"]
    assert named(model, table(3000, 1).assign(sparse=None)) == {"sparse": "empty"}


def test_distributions_gaps_and_categories_and_their_sizes(model):
    frame = rows(20_000, 1)
    frame["centred"] += 0.1  # beyond chance, but too small to matter
    frame["normal"] += 5
    frame.loc[::4, "count"] = np.nan
    frame.loc[::5, "town"] = "new"
    frame["plan"] = frame["plan"].replace({"a": "b", "b": "a"})
    found = model.drift(frame)
    assert set(found.index[found["drifted"]]) == {"normal", "count", "town", "plan"}
    assert found.loc["normal", "shift"] == pytest.approx(0.197, abs=0.03)  # 2 Phi(1/4) - 1
    assert found.loc["plan", "shift"] == pytest.approx(0.4, abs=0.03)
    assert found.loc["count", "evidence"] == "25% empty, against 0% in training"
    assert "unseen" in found.loc["town", "evidence"]
    assert found.loc["town", "unseen"] > 0.2


@pytest.mark.parametrize("seed", range(10))
def test_what_predict_cautions_is_drift_and_the_new_values_are_named(seed):
    def people(n_rows, seed):
        rng = np.random.default_rng(seed)
        bands = rng.choice(["young", "middle", "55+"], n_rows, p=[0.5, 0.45, 0.05])
        return pd.DataFrame({"age": rng.integers(16, 98, n_rows), "band": bands})

    model, new = fitted(people(2000, seed)), people(400, 100 + seed)
    assert named(model, new) == {}
    new = new.replace({"55+": "55 or more"})
    new.loc[::12, "age"] = 999
    found, cautions = model.drift(new), model.cautions(new)
    assert found["drifted"].all()
    assert "'999'" in found.loc["age", "evidence"]
    assert "'55 or more'" in found.loc["band", "evidence"]
    assert list(cautions.str.contains("'55 or more'")) == list(new["band"] == "55 or more")
    for name in new:
        assert found.loc[name, "cautioned"] == cautions.str.contains(repr(name)).mean()


def test_new_subjects_are_no_drift():
    def visits(seed):
        return rows(60, seed).iloc[np.arange(900) // 15]

    groups = np.arange(900) // 15
    trials = [named(fitted(visits(s), groups=groups), visits(50 + s)) for s in range(20)]
    assert sum(map(bool, trials)) <= 1
    changed = visits(1).assign(normal=lambda frame: frame["normal"] / 100)[:30]
    assert "normal" in named(fitted(visits(0), groups=groups), changed)


def test_the_command_and_the_hint(cli, refusal):
    fitted = rogeo.TableClassifier().fit(claims(), "y")
    fitted.save("m")
    new = claims(60, seed=1).drop(columns="y")
    new.to_csv("same.csv", index=False)
    new.assign(amount=new["amount"] / 100).to_csv("changed.csv", index=False)
    assert "None of 3 columns" in cli("drift", "m", "same.csv").out
    assert "has the unit changed?" in " ".join(
        cli("drift", "m", "changed.csv", status=1).out.split()
    )
    printed = cli("drift", "m", "changed.csv", "--format", "csv", status=1).out
    expected = fitted.drift("changed.csv")
    assert list(expected["drifted"]) == [True, False, False]
    assert expected["drifted"].dtype == bool
    pd.testing.assert_frame_equal(expected, rogeo.load_model("m").drift("changed.csv"))
    found = pd.read_csv(io.StringIO(printed), index_col="column").fillna({"evidence": ""})
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    hint = cli("predict", "m", "changed.csv").err
    assert "'amount'" in hint
    assert "rogeo drift" in hint
    assert "outside" not in hint
    assert cli("predict", "m", "same.csv").err == ""
    new[:0].to_csv("empty.csv", index=False)
    assert "no rows" in refusal("drift", "m", "empty.csv")


@pytest.mark.parametrize(
    ("version", "lack"), [(1, "no quantiles"), (2, "no quantiles"), (3, "256")]
)
def test_an_older_file_is_checked_as_far_as_it_allows(version, lack):
    rogeo.load_model(path := ROOT / f"tests/stored/v{version}/geometric.rogeo").save("again")
    for model in map(rogeo.load_model, (path, "again")):
        name = model.schema.columns[0].name
        frame = pd.DataFrame(
            in_user_units(model.schema.columns, v) for v in model.named_rows.values
        )
        with warnings.catch_warnings(record=True, action="always") as notes:
            assert name not in named(model, frame)
        assert any(
            lack in str(n.message) and "could not be checked" in str(n.message) for n in notes
        )
        assert "larger" in named(model, frame.assign(**{name: frame[name] * 100}))[name]
        assert named(model, frame.assign(**{name: None}))[name] == "empty"


def shops(codes):
    return pd.DataFrame({"shop": [f"s{code}" for code in codes]})


@pytest.mark.parametrize(("n_shops", "n_rows"), [(150, 1000), (500, 3000), (2000, 6000)])
def test_fresh_rows_of_many_categories_are_no_drift(n_shops, n_rows):
    rng = np.random.default_rng(0)
    models = [fitted(shops(rng.integers(n_shops, size=n_rows))) for _ in range(5)]
    trials = [
        named(m, shops(rng.integers(n_shops, size=n))) for m in models for n in (30, 1000, 9000)
    ]
    assert sum(map(bool, trials)) <= 1


@pytest.mark.parametrize("n_shops", [200, 500])
@pytest.mark.parametrize("n_each", [5, 100])
def test_vanished_categories_are_named_also_by_a_saved_model(n_shops, n_each):
    train, small = shops(np.arange(n_shops).repeat(5)), rogeo.ROGEClassifier(n_nodes=4)
    rogeo.TableClassifier(small).fit(train, np.arange(len(train)) // 5 % 2).save("m")
    found = named(rogeo.load_model("m"), shops(np.arange(0, n_shops, 2).repeat(n_each)))
    assert f"{n_shops // 2} are absent" in found["shop"]


def test_categories_that_belong_to_subjects_are_no_drift():
    def visits(seed):
        rng = np.random.default_rng(seed)
        groups = np.arange(400).repeat(rng.geometric(0.2, 400))
        return shops(rng.integers(150, size=400)[groups]), groups

    trials = [
        named(fitted(visits(s)[0], groups=visits(s)[1]), visits(50 + s)[0]) for s in range(10)
    ]
    assert sum(map(bool, trials)) <= 1


def test_rounding_is_no_drift():
    doses = pd.DataFrame({"dose": [0.1, 0.2, 0.3] * 200})
    model = fitted(doses)
    for same in (doses.astype("float32"), doses.replace(0.3, 0.1 + 0.2), doses * (1 - 1e-9)):
        assert named(model, same) == {}
    assert named(model, doses.replace(0.3, 0.31)) == {
        "dose": "33% are above 0.3, against 0% in training"
    }


def test_words_and_bands_among_numbers_are_described_as_such():
    def answers(n_refused, n_many):
        cells = ["refused"] * n_refused + ["6+"] * n_many + list("012345") * 100
        return pd.DataFrame({"children": cells})

    model = fitted(answers(20, 20))
    assert named(model, answers(420, 20)) == {
        "children": "40% are 'refused', against 3.1% in training"
    }
    assert named(model, answers(20, 400))["children"].startswith("40% of the numbers are ")
    assert "6+" not in named(model, answers(20, 400))["children"]
