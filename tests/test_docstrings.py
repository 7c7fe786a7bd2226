"""The public names' docstrings are complete, and their examples run."""

import doctest
import inspect
import re

import pytest

import rogeo
from rogeo.experiment.finished_run import Run
from rogeo.trained.model import TrainedModel

NAMED = [getattr(rogeo, name) for name in rogeo.__all__]
RETURNED = [Run, TrainedModel]  # users never construct these
FROM_THE_PAPER = {"OGEClassifier", "ROGEClassifier", "RVFLClassifier", "TextbookEnsemble"}
FROM_THE_PAPER |= {"boundary_pairs", "sample_boundary_pairs"}
WITH_PARAMETERS = [public for public in NAMED if not public.__name__.endswith(("Error", "Warning"))]


@pytest.mark.parametrize("public", NAMED + RETURNED)
def test_the_example_gives_what_it_shows(public):
    example = doctest.DocTestParser().get_doctest(public.__doc__, {}, public.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > 1
    assert not failed


@pytest.mark.parametrize("public", WITH_PARAMETERS)
def test_every_parameter_and_the_result_are_described(public):
    text = inspect.getdoc(public)
    parameters, rest = text.split("Attributes\n" if inspect.isclass(public) else "Returns\n")
    entries = re.findall(r"^(\S.*?) : .*\n    \S", parameters, re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(entries))) == set(inspect.signature(public).parameters)
    assert ("doi:" in rest) == (public.__name__ in FROM_THE_PAPER)
