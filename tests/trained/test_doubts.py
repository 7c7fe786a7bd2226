"""What the training table gives reason to doubt is said, saved, and shown beside the estimate."""

import hashlib
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

import rogeo
from rogeo.trained.report.page import model_page
from tests.support.pages import parsed
from tests.support.samples import accounts, claims, visits

FIT = ("fit", "t.csv", "--target", "y", "--out", "m", "--jobs", 1)


def notes_on(frame, **settings):
    with warnings.catch_warnings(record=True, action="always") as notes:
        rogeo.TableClassifier(DummyClassifier(), estimate=True, **settings).fit(frame, "y")
    return " ".join(str(note.message) for note in notes)


def stays(name="id"):
    X, y, groups = visits([6] * 50)
    return pd.DataFrame(X).add_prefix("x").assign(**{name: 100 + groups}, y=y)


def test_doubts_and_the_training_file_travel_with_the_model(cli):
    frame = claims(90).assign(id=np.arange(90) // 3)
    frame.assign(paid=frame["height"].where(frame["y"] == "ok")).to_csv("t.csv", index=False)
    outcome = cli(*FIT, "--exclude", "id")
    assert "The model goes most by 'paid'" in outcome.out
    rogeo.load_model("m").save("again")
    info, page = (
        cli("info", "again").out,
        parsed(cli("info", "again", "--format", "html").out).get_text(),
    )
    for shown in (outcome.err, info, page):
        assert "'paid' (by its gaps)" in " ".join(shown.split())
        assert "pass --group id" in " ".join(shown.split())
    for shown in (info, page):
        assert "Training file: 't.csv'" in shown
        assert hashlib.sha256(Path("t.csv").read_bytes()).hexdigest() in shown
    cli(*FIT, "--group", "id", "--exclude", "paid")
    assert "Caution" not in cli("info", "m").out


def test_the_file_is_named_without_its_folders_and_a_frame_is_not(cli):
    claims(60).to_csv("t.csv", index=False)
    rogeo.TableClassifier().fit(Path("t.csv").resolve(), "y").save("m")
    assert "Training file: 't.csv'" in cli("info", "m").out
    rogeo.TableClassifier().fit(claims(60), "y").save("m")
    assert "Training file" not in cli("info", "m").out


@pytest.mark.parametrize(
    "leak",
    [
        lambda is_rare, noise: 10 * is_rare + noise,
        lambda is_rare, noise: np.where(is_rare, noise / 100, 5 * np.sign(noise) + noise),
        lambda is_rare, noise: np.where(is_rare, "closed", np.where(noise > 0, "open", "new")),
        lambda is_rare, noise: np.where(is_rare, noise, np.nan),
        lambda is_rare, noise: np.where(is_rare, None, np.where(noise > 0, "a", "b")),
    ],
)
def test_a_column_that_gives_a_rare_outcome_away_is_asked_about(leak):
    frame = accounts(2000).rename(columns={"default": "y"})
    noise = np.random.default_rng(5).normal(size=2000)
    said = notes_on(frame.assign(later=leak(frame["y"] == "yes", noise)))
    assert "'later'" in said
    assert "gives the answer" in said
    assert "'balance'" not in said


def test_gaps_that_mark_one_of_several_classes_are_asked_about():
    frame = claims().rename(columns={"y": "outcome", "plan": "y"})
    assert "'height' (by its gaps)" in notes_on(
        frame.assign(height=frame["height"].mask(frame["y"] == "top"))
    )


def test_ordinary_columns_are_not_asked_about():
    frame = accounts(2000).rename(columns={"default": "y"}).sort_values("y")
    frame.loc[::40, "income"] = np.nan
    assert "answer" not in notes_on(frame)
    # A subject's own number, and a copied row's, has one label however little it says.
    rng = np.random.default_rng(0)
    subjects = pd.DataFrame(
        {"id": range(40), "height": rng.random(40), "y": rng.integers(2, size=40)}
    )
    repeated = subjects.iloc[np.arange(800) // 20]
    assert "answer" not in notes_on(repeated, group="id")
    assert "answer" not in notes_on(
        repeated.assign(**{f"x{n}": rng.random(40).repeat(20) for n in range(5)}), exclude=["id"]
    )


@pytest.mark.parametrize("name", ["id", "chart"])
def test_the_advice_on_subjects_stays_when_their_column_is_excluded(name):
    frame = stays(name)
    frame.loc[::17, "y"] = None
    assert f"--group {name}" in notes_on(frame, exclude=[name])


def test_an_excluded_column_that_names_no_repeated_subject_gives_no_advice():
    frame = claims().assign(id=range(400), month=np.arange(400) % 12, tags=[[1, 2]] * 400)
    assert notes_on(frame, exclude=["id", "month", "height", "tags"]) == ""


def test_too_few_groups_get_a_note():
    assert "worth only 1.0" in notes_on(claims(300).assign(site=[0] * 299 + [1]), group="site")
    assert notes_on(claims(300).assign(site=np.arange(300) % 5), group="site") == ""


@pytest.mark.filterwarnings("ignore:Note")
@pytest.mark.parametrize("structure", [{}, {"group": "site"}, {"order": "site"}])
def test_a_class_of_three_rows_leaves_the_others_their_auc_and_log_loss(structure):
    frame = claims(240).assign(site=np.arange(240) // 4)
    frame.loc[220:222, "y"] = "rare"
    model = rogeo.TableClassifier(LogisticRegression(), estimate=True, **structure).fit(frame, "y")
    estimate, lines = model.estimate_, model.out_of_fold_
    assert estimate.n_unscored == (3 if structure else 0)
    assert ("leave out 3 rows" in str(estimate)) == bool(structure)
    scored = lines[lines["truth"] != "rare"] if structure else lines
    chances = {label: scored[f"probability_{label}"] for label in set(scored["truth"])}
    losses = pd.concat(-np.log(own[scored["truth"] == label]) for label, own in chances.items())
    aucs = [roc_auc_score(scored["truth"] == label, own) for label, own in chances.items()]
    assert estimate.log_loss == pytest.approx(losses.mean())
    assert estimate.auc == pytest.approx(np.mean(aucs))


def test_a_fold_that_learnt_one_class_does_not_flatter_the_log_loss():
    frame = claims(240).assign(day=np.arange(240))
    frame.loc[:89, "y"] = "ok"
    model = rogeo.TableClassifier(LogisticRegression(), estimate=True, order="day").fit(frame, "y")
    later = model.out_of_fold_.query("fold >= 2")
    assert model.estimate_.n_unscored == 80
    assert model.estimate_.log_loss == pytest.approx(
        log_loss(later["truth"], later["probability_ok"])
    )


def test_a_column_of_codes_is_asked_about_and_not_called_a_subject():
    said = notes_on(stays("occupation"), categorical=["occupation"])
    assert "does 'occupation' name a subject" in said


def test_the_pages_curve_covers_the_positive_rows_in_log_odds():
    frame, small = accounts(3000), rogeo.GeometricEnsembleClassifier(max_nodes=300, random_state=0)
    rogeo.TableClassifier(small).fit(frame, "default").save("m")
    model = rogeo.load_model("m")
    (axes,) = model_page(model, model.shareable).figures[0].drawn().axes
    places = axes.lines[0].get_xdata()
    assert axes.get_ylabel() == "Effect (log-odds)"
    # The page must leave out the highest ten rows or more, which are mostly positive ones.
    assert 10 <= np.sum(frame["balance"] > places.max()) < 30
    assert frame["balance"].between(places.min(), places.max()).mean() > 0.9
