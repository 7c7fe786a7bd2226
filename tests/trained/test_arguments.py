"""Groups, weights and labels on their way from a user to the classifier."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, make_scorer, recall_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, GroupKFold, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import rogeo
from rogeo import GeometricEnsembleClassifier, RogeoError, TableClassifier
from tests.support.samples import noisy, patients, visits

pytestmark = pytest.mark.filterwarnings("ignore:(frame. )?Note")

X, Y, GROUPS = visits([6] * 25)
FRAME = pd.DataFrame(X).add_prefix("x").assign(who=[f"p{group}" for group in GROUPS], y=Y)


class NeedsGroups(DummyClassifier):
    def fit(self, X, y, groups):
        assert set(np.unique(groups, return_counts=True)[1]) == {6}
        assert len(groups) == len(X)
        return super().fit(X, y)


@pytest.mark.parametrize(
    "wrap", [lambda own: own, lambda own: make_pipeline(StandardScaler(), own)]
)
def test_groups_reach_every_fit_of_a_classifier_that_takes_them(wrap):
    by_column = TableClassifier(wrap(NeedsGroups()), group="who", estimate=True).fit(FRAME, "y")
    by_array = TableClassifier(wrap(NeedsGroups()), estimate=True).fit(X, Y, groups=GROUPS)
    assert by_column.estimate_.protocol == by_array.estimate_.protocol == "grouped"
    methods = {
        "Mine": {"model": wrap(NeedsGroups()), "calibrate": True},
        "Other": {"model": LogisticRegression()},
    }
    config = {"datasets": [{"frame": FRAME, "target": "y", "group": "who"}], "methods": methods}
    run = rogeo.run_experiment(config | {"cv": {"folds": 3, "repeats": 1}}, debug=True)
    assert run.failures.empty
    assert len(run.folds) == 6
    with pytest.raises(RogeoError, match="not both"):
        by_column.fit(FRAME, "y", groups=GROUPS)


def test_a_search_by_group_gets_the_groups():
    search = GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=GroupKFold(3))
    assert TableClassifier(search, group="who").fit(FRAME, "y").classifier_.n_splits_ == 3


def test_fit_suggests_a_group_uses_it_and_gives_one_result_at_any_jobs(cli):
    FRAME.to_csv("t.csv", index=False)
    fit = "fit", "t.csv", "--target", "y", "--out"
    assert "pass --group who" in cli(*fit, "plain", "--model", "oge").err
    outcomes = [cli(*fit, name, "--group", "who", "--jobs", name) for name in ("1", "3")]
    assert "pass --group" not in outcomes[0].err
    assert Path("1").read_bytes() == Path("3").read_bytes()
    ungrouped = TableClassifier(exclude=["who"]).fit(FRAME, "y")
    assert rogeo.load_model("1").score(FRAME) < ungrouped.score(FRAME) - 0.05


def suggestion(frame, capsys):
    TableClassifier(DummyClassifier(), estimate=True, verbose=True).fit(frame, "y")
    return capsys.readouterr().err.partition("--group ")[2].strip(".\n")


def test_a_subject_shows_by_its_name_or_its_rows_and_a_measurement_is_none(capsys):
    rng = np.random.default_rng(0)
    plain = pd.DataFrame(rng.random((150, 4))).add_prefix("x").assign(y=Y)
    assert suggestion(FRAME.assign(who=rng.permutation(25)[GROUPS]), capsys) == "who"
    assert suggestion(plain.assign(PatientID=GROUPS), capsys) == "PatientID"
    assert (
        suggestion(plain.assign(patient=[f"p{2 * i // 3}" for i in range(150)]), capsys)
        == "patient"
    )
    assert suggestion(plain.assign(town=[f"t{group}" for group in GROUPS]), capsys) == ""
    sizes = plain.assign(
        size=GROUPS, **{f"x{i}": GROUPS + 2 * rng.normal(size=150) for i in range(4)}
    )
    assert suggestion(sizes, capsys) == ""


def test_rows_of_weight_zero_are_as_if_absent():
    frame, extra = patients(100), patients(60, seed=1).assign(dose=1e3, site="Oslo")
    frame.loc[3, "dose"], extra.loc[0, "age"] = np.nan, np.nan
    weights = np.repeat([0, 1], [60, 100])
    weighted = TableClassifier(estimate=True).fit(
        pd.concat([extra, frame]), "outcome", sample_weight=weights
    )
    without = TableClassifier(estimate=True).fit(frame, "outcome")
    np.testing.assert_array_equal(weighted.predict_proba(frame), without.predict_proba(frame))
    pd.testing.assert_frame_equal(weighted.attributions(frame[:3]), without.attributions(frame[:3]))
    assert weighted.estimate_ == without.estimate_
    with pytest.raises(RogeoError, match="zero on all of the class 'sick'"):
        TableClassifier().fit(frame, "outcome", sample_weight=frame["outcome"] == "well")


RECALL_OF_1 = make_scorer(recall_score, pos_label=1)
FAVOURING_1 = [
    GridSearchCV(LogisticRegression(), {"class_weight": [{1: 20}]}),
    GridSearchCV(GeometricEnsembleClassifier(20), [{"class_weight": [{1: 20, 2: 1, 3: 5}]}], cv=2),
    GridSearchCV(
        make_pipeline(LogisticRegression()),
        {"logisticregression": [LogisticRegression(class_weight={1: 20})]},
    ),
    GridSearchCV(LogisticRegression(), {"class_weight": [{2: 20}, {1: 20}]}, scoring=RECALL_OF_1),
    FixedThresholdClassifier(LogisticRegression(), threshold=0.1, pos_label=1),
]


@pytest.mark.parametrize("classifier", FAVOURING_1)
def test_a_label_in_any_parameter_is_the_users(classifier):
    X, y = noisy(150)
    predicted = TableClassifier(classifier).fit(X, np.where(y > 0, 2, 1)).predict(X)
    assert np.mean(predicted == 1) > 0.65


@pytest.mark.parametrize(
    "classifier",
    [
        GridSearchCV(LogisticRegression(), {"C": [1]}),
        make_pipeline(StandardScaler(), LogisticRegression()),
        GridSearchCV(make_pipeline(LogisticRegression()), {"logisticregression__C": [1]}),
    ],
)
def test_weights_pass_through_searches_and_pipelines(classifier):
    X, y = noisy(150)
    model = TableClassifier(classifier).fit(X, y, sample_weight=np.where(y > 0, 20, 1))
    assert np.mean(model.predict(X) == 1) > 0.65


def piped():
    return make_pipeline(StandardScaler(), LogisticRegression())


def in_unit_range(n_rows):
    """Rows that a `TableClassifier` hands to its classifier unchanged."""
    X, y = noisy(n_rows)
    return MinMaxScaler().fit_transform(X), (y > 0).astype(int)


@pytest.mark.filterwarnings("ignore:Since Pipeline")
@pytest.mark.parametrize(
    "classifier",
    [
        CalibratedClassifierCV(piped()),
        CalibratedClassifierCV(LogisticRegression()),
        BaggingClassifier(piped(), random_state=0),
    ],
)
def test_weights_reach_a_wrapper_as_they_do_without_us(classifier):
    X, y = in_unit_range(150)
    weights = np.where(y, 10.0, 1.0)
    expected = clone(classifier).fit(X, y, sample_weight=weights).predict_proba(X)
    found = TableClassifier(classifier).fit(X, y, sample_weight=weights).predict_proba(X)
    np.testing.assert_allclose(found, expected, atol=1e-6)
    assert found[:, 1].mean() > 0.6


def test_groups_reach_the_classifier_inside_a_calibrator():
    class NotesGroups(LogisticRegression):
        def fit(self, X, y, groups=None):
            self.n_groups_ = len(set(groups))
            return super().fit(X, y)

    calibrator = CalibratedClassifierCV(NotesGroups(), ensemble=False)
    model = TableClassifier(calibrator).fit(X, Y, groups=GROUPS)
    assert model.classifier_.calibrated_classifiers_[0].estimator.n_groups_ == 25


@pytest.mark.parametrize(
    ("wrap", "takes_groups"),
    [
        (lambda inner: inner, False),
        (CalibratedClassifierCV, False),
        (lambda inner: CalibratedClassifierCV(inner, cv=GroupKFold(3)), True),
    ],
)
def test_with_metadata_routing_weights_and_groups_go_where_they_are_requested(wrap, takes_groups):
    X, y = in_unit_range(150)
    weights = np.where(y, 10.0, 1.0)
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        last = LogisticRegression().set_fit_request(sample_weight=True)
        classifier = wrap(make_pipeline(scaler, last))
        routed = {"groups": GROUPS} if takes_groups else {}
        expected = clone(classifier).fit(X, y, sample_weight=weights, **routed)
        model = TableClassifier(classifier).fit(X, y, sample_weight=weights, groups=GROUPS)
        np.testing.assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize(
    ("labels", "named"),
    [(("sick", "well"), "sick"), (("+1", "-1"), 1), (("7", "3"), 7), (("TRUE", "FALSE"), True)],
)
@pytest.mark.parametrize("metric", ["recall", "average_precision"])
def test_a_scorer_may_name_a_files_label_as_python_spells_it(labels, named, metric):
    X, y = in_unit_range(150)
    pd.DataFrame(X).add_prefix("x").assign(y=np.where(y, *labels)).to_csv("t.csv", index=False)
    scorer = {
        "recall": partial(make_scorer, recall_score),
        "average_precision": partial(
            make_scorer, average_precision_score, response_method="predict_proba"
        ),
    }[metric]

    def search(label):
        grid, folds = {"C": [1]}, KFold(3)
        scoring = scorer(pos_label=label)
        return GridSearchCV(
            LogisticRegression(), grid, scoring=scoring, cv=folds, error_score="raise"
        )

    found = TableClassifier(search(named)).fit("t.csv", "y").classifier_.best_score_
    assert found == pytest.approx(search(1).fit(X, y).best_score_, abs=1e-3)


def test_one_versus_rest_goes_by_scores_and_so_not_by_a_threshold():
    X, y = in_unit_range(150)
    model = TableClassifier(LogisticRegression(), threshold=0.01, positive=1)
    assert model.fit(X, y).predict(X).all()
    assert not OneVsRestClassifier(model).fit(X, y).predict(X).all()
