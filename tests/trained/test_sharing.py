"""The page about a model tells of no few rows and of no one subject. Its own data shows that."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.documents.formats import render
from rogeo.migrations.model_page import shareable_of_named_rows
from rogeo.trained.report.page import model_page
from tests.support.pages import parsed
from tests.support.samples import claims

pytestmark = pytest.mark.filterwarnings("ignore:Note")

NAMES = [" ".join(name) for name in product(["Ann", "Bo", "Cy", "Di", "Ed"], "KLMNOPQR")]


class Page:
    """A model's page, as its text and as what each figure draws. An older file decides nothing."""

    def __init__(self, frame, is_older=False, test=None, **settings):
        small = rogeo.GeometricEnsembleClassifier(max_nodes=len(frame), random_state=0)
        rogeo.TableClassifier(small, estimate=True, **settings).fit(frame, "y", test).save("m")
        self.model = rogeo.load_model("m")
        model = replace(self.model, shareable=None) if is_older else self.model
        document = model_page(model, model.shareable or shareable_of_named_rows(model))
        self.tables = {table.name: pd.DataFrame(table.rows) for table in document.tables}
        self.text = parsed(render(document, "html")).get_text(" ")
        self.numbers, self.names = {}, {}
        for figure in document.figures:
            drawing = figure.drawn()
            self.text += " ".join(t.get_text() for own in drawing.legends for t in own.texts)
            for axes in drawing.axes if figure.name == "effect" else ():
                column = figure.caption.split("'")[1]
                if axes.get_xlabel():
                    self.numbers[column] = axes.lines[0].get_xdata()
                else:
                    self.names[column] = [label.get_text() for label in axes.get_xticklabels()]
                    self.text += " ".join(self.names[column])


def stays(n_each, column, values=NAMES):
    """Each patient has an outcome of their own, and nothing else gives a patient away."""
    frame = claims(len(values) * n_each)
    patient = np.arange(len(frame)) // n_each
    return frame.assign(**{column: np.array(values)[patient]}, y=np.where(patient % 3, "ok", "ill"))


@pytest.mark.parametrize("is_older", [False, True])
@pytest.mark.parametrize(
    ("n_each", "column", "values"),
    [
        (5, "who", NAMES),
        (12, "who", NAMES[:20]),
        (12, "patient name", [f"zq{number}" for number in range(20)]),
        (12, "patient", list(range(7000, 7020))),
    ],
)
def test_no_patient_is_named_or_plotted(n_each, column, values, is_older):
    page = Page(stays(n_each, column, values), is_older)
    assert page.tables["columns"]["column"][0] == column
    assert column not in page.names | page.numbers
    words = page.text.replace("'", " ")
    assert [value for value in values if f" {value}" in words] == []


@pytest.mark.parametrize("settings", [{"group": "patient"}, {"exclude": ["patient"]}, {}])
def test_what_only_one_patient_has_is_not_shown(settings):
    frame = stays(12, "patient", list(range(30)))
    frame["age"] = np.where(frame["patient"] == 0, 104, 40 + frame["patient"])
    frame.loc[frame["patient"] == 3, "plan"] = "astronaut"
    page = Page(frame, **settings)
    assert "astronaut" not in page.text
    assert sorted(page.names["plan"]) == ["basic", "plus", "top"]
    beyond = frame[frame["age"] >= page.numbers["age"].max()]
    assert beyond["patient"].nunique() >= 3
    assert "astronaut" not in Page(frame, is_older=True, **settings).text


@pytest.mark.parametrize("is_older", [False, True])
def test_every_value_class_and_figure_has_ten_rows(is_older):
    frame = claims(300).astype({"height": object})
    frame.loc[:8, "plan"] = "secret"
    frame.loc[10:18, "y"] = "hidden"
    frame.loc[20:28, "height"] = "refused"
    frame.loc[30:33, "height"] = None
    frame.loc[40, "amount"] = 1e6
    page = Page(frame, is_older)
    for word in ("secret", "hidden", "refused", "missing", "gaps", " 9 ", "balanced"):
        assert word not in page.text
    assert set(page.numbers) == {"amount", "height"}
    for column, places in page.numbers.items():
        values = pd.to_numeric(frame[column], errors="coerce")
        assert min(np.sum(values <= places.min()), np.sum(values >= places.max())) >= 10
    assert not set(page.numbers["amount"]) & set(frame["amount"])
    assert set(page.tables["estimate"]["figure"]) == {
        "accuracy",
        "AUC",
        "recall of fraud",
        "recall of ok",
    }
    sizes = [group[0] for group in page.model.shareable.reliability]
    assert len(sizes) > 1
    assert min(sizes) >= 10


def test_a_few_positives_or_flagged_rows_get_no_figure():
    frame = claims(200)
    page = Page(frame.assign(y=["rare"] * 7 + ["usual"] * 193))
    assert "'rare'" not in page.text
    assert list(page.tables) == ["columns"]
    assert not page.numbers
    page = Page(frame, threshold=0.9)
    assert set(page.tables["estimate"]["figure"]) == {"recall", "AUC"}
    assert "estimate" not in Page(frame, test=claims(30, seed=1)).tables


def test_the_commonest_categories_are_the_ones_shown():
    sizes = {f"town {number}": 15 + (7 * number) % 25 for number in range(25)}
    towns = np.repeat(list(sizes), list(sizes.values()))
    page = Page(claims(len(towns)).assign(town=towns))
    assert set(page.names["town"]) == set(sorted(sizes, key=sizes.get)[-10:])


def test_ordinary_columns_are_not_taken_for_people():
    frame = claims(300)
    cities = np.resize(["New York", "Los Angeles", "San Diego"], 300)
    frame = frame.assign(city=cities, **{"patient age": 20 + np.arange(300) % 60})
    page = Page(frame)
    assert set(page.names["city"]) == set(cities)
    assert "patient age" in page.numbers
