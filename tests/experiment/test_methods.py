from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import VotingClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import rogeo

START = "datasets: [hab]\ncv: {folds: 2, repeats: 1}\n"
SUPPORT = "tests.support.classifiers"
COMPOSED = """
methods:
  Steps:
    model: oge
    before: [{model: sklearn.decomposition.PCA, params: {n_components: 1}}]
  Searched: {model: oge, before: sklearn.decomposition.PCA, search: {pca__n_components: [1]}}
  Piped:
    model: sklearn.pipeline.Pipeline
    params:
      steps: [[p, {model: sklearn.decomposition.PCA}], [o, {model: oge}]]
      p__n_components: 1
  Votes:
    model: sklearn.ensemble.VotingClassifier
    params:
      estimators:
        - {model: oge}
        - {name: bayes, model: sklearn.naive_bayes.GaussianNB}
        - [logit, {model: sklearn.linear_model.LogisticRegression}]
  Plain: {model: mine.Threshold, params: {at: 0.2}}
"""
MINE = """
class Threshold:
    def __init__(self, at):
        self.at = at
    def fit(self, X, y):
        pass
    def predict(self, X):
        return X[:, 2] > self.at
"""


@pytest.mark.system
def test_steps_nested_lists_and_a_class_beside_the_config(cli):
    Path("study").mkdir()
    Path("study/mine.py").write_text(MINE)
    Path("study/c.yaml").write_text(START + COMPOSED)
    cli("run", "study/c.yaml", "--jobs", 1)
    folds = pd.read_csv("runs/c/folds.csv").set_index("method")
    data, split = (
        rogeo.load_dataset("hab", scaled=False),
        StratifiedKFold(2, shuffle=True, random_state=0),
    )

    def expected(*steps):
        return cross_val_score(make_pipeline(MinMaxScaler(), *steps), data.X, data.y, cv=split)

    for name in ("Steps", "Searched", "Piped"):
        np.testing.assert_allclose(
            folds.loc[name, "accuracy"], expected(PCA(1), rogeo.OGEClassifier())
        )
        assert folds.loc[name, ["nodes", "refit_seconds"]].notna().all(axis=None)
    voters = [("o", rogeo.OGEClassifier()), ("b", GaussianNB()), ("l", LogisticRegression())]
    np.testing.assert_allclose(folds.loc["Votes", "accuracy"], expected(VotingClassifier(voters)))
    assert folds.loc["Plain", "accuracy"].min() > 0.7
    assert "0 folds to fit" in cli("run", "runs/c/config.yaml").err


@pytest.mark.system
def test_no_method_can_end_hang_or_print_into_the_run_even_with_one_job(run_yaml):
    names = ("Exits", "Dies", "Crashes", "Hangs", "AnswersInWords", "Chatters")
    methods = ", ".join(f"{name}: {SUPPORT}.{name}" for name in names)
    # Long enough that only the hanging method reaches it, on a busy machine too.
    config = START + f"timeout: 4\nmethods: {{{methods}, OGE: oge}}"
    outcome = run_yaml(config, status=1)
    assert "10 folds failed" in outcome.err
    assert "chatter" not in outcome.out + outcome.err
    assert set(pd.read_csv("out/folds.csv")["method"]) == {"Chatters", "OGE"}
    failures = rogeo.load_run("out").failures.groupby("method").first()
    causes = {"Exits": "SystemExit", "Dies": "exit status 9", "Crashes": "died", "Hangs": "timeout"}
    for name, cause in (causes | {"AnswersInWords": "predict returned yes"}).items():
        assert cause in failures.loc[name, "error"]
    for name in ("Exits", "Crashes", "Hangs"):
        assert "classifiers.py" in failures.loc[name, "traceback"]
    run_yaml(START + "methods: {OGE: oge}")
    assert not Path("out/failures.log").exists()


@pytest.mark.parametrize("code", ["import sys; sys.exit()", "import os; os._exit(0)", "def (:"])
def test_a_module_that_cannot_be_imported_is_named_at_the_start(refusal, code):
    Path("mine.py").write_text(code)
    Path("config.yaml").write_text(START + "methods: {Mine: mine.Classifier}")
    assert "method 'Mine'" in refusal("run", "config.yaml")


def test_a_method_is_fitted_only_as_asked(run_yaml):
    run_yaml(START + f"methods: {{A: {{model: {SUPPORT}.NeedsItsSize, params: {{n_nodes: 128}}}}}}")
    assert pd.read_csv("out/folds.csv")["nodes"].tolist() == [128, 128]


def test_the_report_counts_how_often_a_search_ends_at_an_edge(run_yaml):
    run_yaml(
        START + "methods: {A: {model: oge, search: {lam: [2e-3, 1e-3, 30], fit_intercept: [no]}}}"
    )
    n_at_edge = (~pd.read_csv("out/folds.csv")["chosen"].str.contains("0.002")).sum()
    edges = pd.read_csv("out/tables/search-edges.csv")
    assert n_at_edge
    assert edges[["parameter", "at_edge", "folds"]].values.tolist() == [["lam", n_at_edge, 2]]


def test_a_search_reaches_a_model_inside_a_step():
    inner = {"model": "sklearn.linear_model.LogisticRegression"}
    step = {"model": "sklearn.feature_selection.RFE", "params": {"estimator": inner}}
    method = {"model": "oge", "before": [step], "search": {"rfe__estimator__C": [0.01, 10]}}
    config = {"datasets": ["liv"], "cv": {"folds": 2, "repeats": 1}, "timed_folds": 0}
    folds = rogeo.run_experiment(config | {"methods": {"A": method}}, debug=True).folds
    data = rogeo.load_dataset("liv", scaled=False)
    splits = StratifiedKFold(2, shuffle=True, random_state=0).split(data.X, data.y)
    for (train, test), fold in zip(splits, folds.itertuples(), strict=True):
        chooser = RFE(LogisticRegression(C=float(fold.chosen.removeprefix("rfe__estimator__C="))))
        model = make_pipeline(MinMaxScaler(), chooser, rogeo.OGEClassifier())
        model.fit(data.X[train], data.y[train])
        assert fold.accuracy == pytest.approx(model.score(data.X[test], data.y[test]), abs=0.01)
