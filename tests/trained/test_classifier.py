"""`TableClassifier` among scikit-learn's tools."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score

import rogeo
from rogeo import RogeoError, TableClassifier
from tests.support.samples import patients


def untidy(n_rows=150, seed=0):
    frame = patients(n_rows, seed)
    gaps = np.random.default_rng(seed).random((3, n_rows)) < 0.1
    X = frame.assign(
        age=frame["age"].astype("Int64").mask(gaps[0]),
        site=frame["site"].mask(gaps[1]),
        ward=pd.Categorical(np.arange(n_rows) % 3),
        smoker=gaps[2],
    )
    return X.drop(columns="outcome"), X["outcome"]


X, Y = untidy()


def test_cross_validation():
    assert cross_val_score(TableClassifier(), X, Y, cv=3).min() > 0.8
    assert cross_val_score(TableClassifier(), X, Y, cv=3, scoring="roc_auc").min() > 0.9
    probabilities = cross_val_predict(TableClassifier(), X, Y, cv=3, method="predict_proba")
    assert np.mean((probabilities[:, 0] > 0.5) == (Y == "sick")) > 0.8


def test_a_search_over_the_tables_options_and_the_default_classifiers():
    grid = {"exclude": [["dose"], ["age"]], "classifier__max_nodes": [20, 40]}
    search = GridSearchCV(TableClassifier(), grid, cv=2, error_score="raise").fit(X, Y)
    assert search.best_params_["exclude"] == ["age"]
    best = search.best_estimator_
    assert best.classifier_.n_nodes_ == search.best_params_["classifier__max_nodes"]


def test_permutation_importance_is_by_input_column():
    model = TableClassifier().fit(X, Y)
    found = permutation_importance(model, *untidy(400, 1), n_repeats=3, random_state=0)
    assert list(model.feature_names_in_[np.argsort(-found.importances_mean)[:2]]) == [
        "dose",
        "site",
    ]


def test_it_saves_the_file_that_the_command_writes(cli):
    X.assign(outcome=Y).to_parquet("t.parquet")
    cli("fit", "t.parquet", "--target", "outcome", "--out", "command.rogeo")
    TableClassifier(estimate=True).fit("t.parquet", "outcome").save("python.rogeo")
    assert Path("python.rogeo").read_bytes() == Path("command.rogeo").read_bytes()


def test_a_pickled_or_saved_copy_predicts_alike():
    model = TableClassifier().fit(X, Y)
    model.save("m")
    for copy in (pickle.loads(pickle.dumps(model)), rogeo.load_model("m")):
        np.testing.assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
        assert copy.score(X, Y) == np.mean(model.predict(X) == Y)


def test_any_classifier_fits_but_only_ours_is_saved():
    model = TableClassifier(LogisticRegression(C=100)).fit(X, Y)
    assert model.score(*untidy(seed=1)) > 0.8
    with pytest.raises(RogeoError, match="only rogeo's classifiers can be saved"):
        model.save("m")
    assert not hasattr(TableClassifier(rogeo.OGEClassifier()), "predict_proba")


def test_an_array_is_read_by_position():
    values = X[["dose", "age"]].to_numpy(float, na_value=np.nan)
    model = TableClassifier().fit(values, Y.to_numpy())
    assert model.score(values, Y) > 0.8
    with pytest.raises(ValueError, match="X has 3 features"):
        model.predict(np.ones((2, 3)))


def test_a_copy_of_the_labels_in_the_frame_is_no_feature():
    frame = X.assign(outcome=Y)
    assert "outcome" not in TableClassifier().fit(frame, frame["outcome"]).feature_names_in_


def test_class_weights_name_the_users_labels():
    def share_of_sick(weights):
        classifier = rogeo.GeometricEnsembleClassifier(class_weight=weights, random_state=0)
        return np.mean(TableClassifier(classifier).fit(X, Y).predict(X) == "sick")

    assert share_of_sick({"sick": 20, "well": 1}) > share_of_sick({"sick": 1, "well": 20})
    with pytest.raises(RogeoError, match="class_weight names 'ill'"):
        share_of_sick({"ill": 2})


def test_a_gap_can_decide_the_label():
    rng = np.random.default_rng(0)
    is_gap = rng.random(200) < 0.5
    for present in (1.0, rng.normal(size=200)):
        frame = pd.DataFrame({"x": np.where(is_gap, np.nan, present), "noise": rng.random(200)})
        assert cross_val_score(TableClassifier(), frame, is_gap, cv=3).min() > 0.97


@pytest.mark.parametrize("labels", [("TRUE", "FALSE"), ("-1", "+1"), ("01", "02"), ("1.50", "2")])
def test_labels_can_be_had_as_pandas_reads_them(cli, labels):
    frame = patients(150)
    frame["outcome"] = np.where(frame["outcome"] == "sick", *labels)
    frame.to_csv("t.csv", index=False)
    cli("fit", "t.csv", "--target", "outcome", "--out", "m")
    model, typed = rogeo.load_model("m"), pd.read_csv("t.csv")
    predicted = model.predict(typed, like=typed["outcome"])
    accuracy = np.mean(predicted == typed["outcome"])
    assert accuracy > 0.85
    assert predicted.dtype == typed["outcome"].dtype
    assert model.score(typed) == model.score("t.csv") == accuracy
    assert model.score(typed, typed["outcome"]) == accuracy


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (Y[:-1], "150 rows, but y has 149"),
        (Y.mask(Y.index == 4), "no label in row 5"),
        (X["dose"], "continuous"),
        (["a"] * 150, "only one class"),
        ("result", "no column 'result'"),
    ],
)
def test_a_fit_that_fails_names_the_cause_and_leaves_the_earlier_one(y, cause):
    model = TableClassifier().fit(X, Y)
    before = model.predict(X)
    with pytest.raises(RogeoError, match=cause):
        model.fit(X, y)
    np.testing.assert_array_equal(model.predict(X), before)


def test_before_a_fit_it_says_so():
    for call in (lambda m: m.predict(X), lambda m: m.score(X, Y), lambda m: m.save("m")):
        with pytest.raises(NotFittedError):
            call(TableClassifier())
