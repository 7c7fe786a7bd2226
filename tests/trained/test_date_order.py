"""A date among the features orders the estimate's folds."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.neighbors import KNeighborsClassifier

import rogeo
from tests.support.printed import on_one_line, stated

pytestmark = pytest.mark.filterwarnings("ignore:Note")

FIT = "fit", "t.csv", "--target", "y", "--out", "m", "--jobs", 1, "--model", "oge"


def mail(n_rows=240):
    """Spam comes in waves, which a model can learn by their dates, and cannot foresee."""
    rng, days = np.random.default_rng(0), np.arange(n_rows) // 4
    return pd.DataFrame(
        {
            "born": pd.Timestamp("1970-01-01")
            + pd.to_timedelta(rng.integers(9000, size=n_rows), "D"),
            "sent": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"),
            "y": np.where(rng.random(days.max() + 1)[days] < 0.5, "spam", "ham"),
        }
    ).sample(frac=1, random_state=0, ignore_index=True)


def fitted(frame, groups=None, **settings):
    model = rogeo.TableClassifier(KNeighborsClassifier(1), estimate=True, **settings)
    return model.fit(frame, "y", groups=groups)


def test_the_estimate_is_not_flattered_by_days_that_it_has_learnt(cli, refusal):
    mail().drop(columns="born").to_csv("t.csv", index=False)
    ordered, shuffled = cli(*FIT, "--date", "sent"), cli(*FIT, "--date", "sent", "--no-order")
    assert stated(ordered.out, "accuracy") < 70 < 80 < stated(shuffled.out, "accuracy")
    assert "--no-order" in ordered.err
    assert "Note" not in shuffled.err
    assert cli(*FIT, "--date", "sent", "--order", "sent").out == ordered.out
    assert "contradict" in refusal(*FIT, "--order", "sent", "--no-order")


def test_the_first_date_named_orders_and_undated_rows_only_train():
    frame = mail()
    frame.loc[:29, "sent"] = None
    with pytest.warns(rogeo.RogeoWarning, match="30 rows with no date"):
        model = fitted(frame, date=["SENT", "born"])
    lines = model.out_of_fold_
    assert lines["row"].min() >= 30
    spans = frame["sent"][lines["row"]].groupby(lines["fold"].to_numpy()).agg(["min", "max"])
    assert (spans["min"].to_numpy()[1:] > spans["max"].to_numpy()[:-1]).all()
    assert len(lines) == pytest.approx(210 * 5 / 6, abs=5)


def test_another_kind_of_split_is_left_alone():
    frame = mail().assign(sender=np.arange(240) % 20)
    assert fitted(frame, date=["sent"], group="sender").estimate_.protocol == "grouped"
    assert fitted(frame, frame["sender"], date=["sent"]).estimate_.protocol == "grouped"
    assert fitted(frame, date=["sent"], order=False).estimate_.protocol == "stratified"
    assert fitted(frame, date=["sent"], exclude=["sent"]).estimate_.protocol == "stratified"


@pytest.mark.parametrize("n_later", [0, 5])
def test_a_table_that_cannot_be_ordered_is_shuffled_with_a_note(n_later):
    frame = mail().assign(x=np.linspace(0, 1, 240))
    frame.loc[n_later:, "sent"] = pd.Timestamp("2023-01-01")
    with pytest.warns(rogeo.RogeoWarning, match="folds are shuffled"):
        assert fitted(frame, date=["sent"]).estimate_.protocol == "stratified"


@pytest.mark.system
def test_compare_orders_its_folds_and_its_config_repeats_that(cli):
    frame = mail(80).assign(x=np.linspace(0, 1, 80).round(3))
    frame.loc[:4, "sent"] = None
    frame.to_csv("t.csv", index=False)
    compare = "compare", "t.csv", "--target", "y", "--date", "sent"
    assert "5 ordered folds" in on_one_line(cli(*compare).err)
    assert "0 folds to fit" in cli("run", "runs/t/config.yaml").err
    assert rogeo.load_run("runs/t").predictions("t", "OGE")["row"].min() >= 5
    frame.assign(y=["a"] * 3 + ["b"] * 77).to_csv("t.csv", index=False)
    assert "stratified folds" in on_one_line(cli(*compare, "--no-order", "--out", "shuffled").err)
    assert "order" not in yaml.safe_load(Path("shuffled/config.yaml").read_text())["datasets"][0]
