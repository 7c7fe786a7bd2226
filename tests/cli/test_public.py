"""The public names are the documented ones."""

import re
from dataclasses import fields

import rogeo
from rogeo.tables.options import ReadOptions, Roles
from tests.support.markdown import page


def test_the_public_names_are_the_documented_ones():
    documented = set(re.findall(r"(?m)^- `(\w+)`:", page("docs/python.md")))
    assert documented == {*rogeo.__all__, "Run", "TrainedModel"}
    assert all(getattr(rogeo, name).__name__ == name for name in rogeo.__all__)


def test_table_classifier_takes_every_reading_option():
    options = {option.name for group in (Roles, ReadOptions) for option in fields(group)}
    assert {"exclude", "missing"} < options < set(rogeo.TableClassifier().get_params())
