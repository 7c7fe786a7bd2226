import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import rogeo
from rogeo import RogeoError
from rogeo.experiment.commands.proposal import propose
from rogeo.experiment.config.schema import DatasetSpec
from rogeo.experiment.inputs import InputData
from rogeo.tables.dataset import Dataset
from rogeo.tables.labels import Labels
from rogeo.tables.structure import Structure
from tests.support.samples import noisy


def proposal_for(X, y, **structure):
    dataset = Dataset.of_numbers(X, (y > 0).astype(int), Labels(["a", "b"]))
    data = InputData("t", replace(dataset, structure=Structure(**structure)), "t", "")
    return propose(DatasetSpec(path="t.csv", target="y"), data, jobs=2).config


def test_a_small_table_gets_the_full_protocol():
    config = proposal_for(*noisy(500))
    assert (config.cv.folds, config.cv.repeats, config.skipped) == (10, 3, {})
    assert next(iter(config.methods)) == "Geometric"


def test_a_large_table_gets_a_light_one_without_oge():
    config = proposal_for(*noisy(20_000, 10))
    assert (config.cv.folds, config.cv.repeats, list(config.skipped)) == (5, 1, ["OGE"])
    assert {"ROGE", "Geometric", "SVM", "Forest"} <= set(config.methods)
    assert config.timed_folds == 0
    assert not config.methods["SVM"].calibrate


def test_groups_and_order_set_the_folds_and_the_most_neighbours():
    X, y = noisy(120)
    assert proposal_for(X, y, groups=np.arange(120) % 4).cv.folds == 4
    ordered = proposal_for(X, y, order=np.arange(120))  # an inner fold then trains on 5 rows
    assert ordered.cv.folds == 5
    assert ordered.methods["k-NN"].search["n_neighbors"] == [3, 1]
    with pytest.raises(RogeoError, match="differ in their group"):
        proposal_for(X, y, groups=np.zeros(120, dtype=int))


@pytest.mark.system
def test_a_column_of_folds_and_a_scorer_from_the_command_line(cli, refusal):
    X, y = noisy(60, 2)
    pd.DataFrame(X, columns=["a", "b"]).assign(y=y, part=np.arange(60) % 2).to_csv(
        "t.csv", index=False
    )
    options = "compare", "t.csv", "--target", "y", "--fold", "part"
    assert "remove order" in refusal(*options, "--order", "a")
    outcome = cli(*options, "--metric", "neg_brier_score")
    assert "2 given folds" in outcome.err
    assert "highest neg_brier_score" in outcome.out
    lines = rogeo.load_run("runs/t").predictions("t", "SVM")
    assert (lines["row"] % 2 == lines["fold"]).all()
    assert lines["probability_1"].notna().all()


def test_a_class_too_small_to_test_is_named():
    with pytest.raises(RogeoError, match="'b' has 2 row"):
        proposal_for(noisy(50)[0], np.arange(50) < 2)


@pytest.mark.system
def test_compare_three_classes_and_rerun_its_config(cli):
    iris = load_iris(as_frame=True)
    frame = iris.data.assign(species=iris.target_names[iris.target])
    frame.iloc[np.r_[0:3, 50:70, 100:120]].to_csv("iris.csv", index=False)
    outcome = cli("compare", "iris.csv", "--target", "Species", "--jobs", 1)
    assert "setosa (3), versicolor (20), virginica (20)" in outcome.err
    assert "Against Geometric" in " ".join(outcome.out.split())
    means = pd.read_csv("runs/iris/folds.csv").groupby("method")["accuracy"].mean()
    assert len(means) == 8
    assert means.min() > 0.75
    config = Path("runs/iris/config.yaml")
    edited = config.read_text() + "# my remark\n"
    config.write_text(edited)
    assert "0 folds to fit" in cli("run", config).err
    assert config.read_text() == edited
    assert "AUC" in cli("report", "runs/iris", "--metric", "auc").out


@pytest.mark.system
def test_three_rows_a_class_from_standard_input_are_enough_and_resume(cli, monkeypatch):
    text = b"x,z,y\n1.5,2,a\n2.5,3,a\n3.1,7,a\n5.5,1,b\n6.5,4,b\n7.7,3,b\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text)))
    cli("compare", "-", "--target", "y", "--jobs", 1)
    assert len(pd.read_csv("runs/stdin/folds.csv")) == 8 * 9
    assert "0 folds to fit" in cli("run", "runs/stdin/config.yaml").err


def test_a_lone_feature_that_one_fold_sees_as_constant_is_named_at_the_start(cli):
    Path("t.csv").write_text("x,y\n1,a\n" + "0,a\n0,b\n" * 10)
    said = cli("compare", "t.csv", "--target", "y", status=2).err
    assert "none to train on" in said
    assert "folds to fit" not in said


@pytest.mark.system
def test_a_rare_class_leads_with_auc_unless_a_metric_is_named(cli):
    X, _ = noisy(60)
    is_rare = X[:, 0] > np.sort(X[:, 0])[-4]
    assert proposal_for(X, is_rare).methods["SVM"].search_metric == "auc"
    assert proposal_for(*noisy(60)).lead_with == []
    pd.DataFrame(X).add_prefix("x").assign(y=is_rare).to_csv("t.csv", index=False)
    pd.DataFrame(X + 0.01).add_prefix("x").assign(y=is_rare).to_csv("new.csv", index=False)
    command = ("compare", "t.csv", "--target", "y", "--test", "new.csv", "--jobs", 1)
    printed = cli(*command).out
    assert printed.index("AUC") < printed.index("Balanced") < printed.index("Accuracy")
    assert max(map(len, printed.splitlines())) <= 80
    assert printed.count("\n") <= 40
    accuracy = pd.read_csv("runs/t/folds.csv", index_col="method")["accuracy"]
    stored = pd.read_csv("runs/t/tables/table2.csv")
    assert stored["OGE mean"].item() == pytest.approx(100 * accuracy["OGE"])
    assert Path("runs/t/tables/table2-auc.csv").exists()
    printed = cli(*command, "--metric", "f1").out
    assert "highest F1" in printed
    assert "AUC" not in printed
