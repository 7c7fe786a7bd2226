"""The public surface is what tests/public.yaml lists."""

import inspect
from dataclasses import fields

import typer
import yaml

import rogeo
from rogeo.cli.main import app
from rogeo.experiment.config import schema
from rogeo.tables.options import ReadOptions, Roles
from tests.support.processes import ROOT

MODEL_METHODS = ("predict", "predict_proba", "decision_function", "score", "explain", "save")
MODEL_METHODS += ("attributions", "effects", "drift", "cautions")


def arguments(function):
    """In order, with any defaults."""
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return str(inspect.Signature(bare))


def surface():
    named = {name: getattr(rogeo, name) for name in rogeo.__all__}
    model = rogeo.load_model(ROOT / "tests/stored/v1/geometric.rogeo")
    named |= {f"model.{name}": getattr(model, name) for name in MODEL_METHODS}
    run = rogeo.load_run(ROOT / "tests/stored/v1/run")
    named |= {
        f"run.{name}": getattr(run, name)
        for name in ("table", "figure", "report", "select", "predictions")
    }
    steps = ("boundary_pairs", "choose", "activation", "fit_weights")
    named |= {f"textbook.{name}": getattr(rogeo.TextbookEnsemble(), name) for name in steps}
    commands = typer.main.get_command(app).commands
    sections = (schema.Config, schema.DatasetSpec, schema.MethodSpec, schema.CrossValidation)
    sections += (schema.Conditions,)
    return {
        "python": {
            name: "" if name.endswith(("Error", "Warning")) else arguments(found)
            for name, found in named.items()
        },
        "commands": {
            name: [word for p in command.params for word in (*p.opts, *p.secondary_opts)]
            for name, command in commands.items()
        },
        "config": {section.__name__: list(section.model_fields) for section in sections},
    }


def test_the_public_surface_is_the_listed_one():
    assert surface() == yaml.safe_load((ROOT / "tests/public.yaml").read_text())


def test_table_classifier_takes_every_reading_option():
    options = {option.name for group in (Roles, ReadOptions) for option in fields(group)}
    assert len(options) == 13
    assert options < set(rogeo.TableClassifier().get_params())
