from inspect import signature
from pathlib import Path

import pandas as pd
import pytest
import yaml
from sklearn.utils import all_estimators

import rogeo
from rogeo.experiment.config.file import load_config, shipped_configs
from rogeo.experiment.config.schema import parse_config
from rogeo.experiment.methods import Method, build, check_method
from rogeo.experiment.plan import variants_of

SETS, METHODS = "datasets: [hab]\n", "methods: {A: oge}\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SETS + METHODS + "scale: fold", "unknown key 'scale'"),
        (SETS + METHODS + "cv: {fold: 3}", "cv: unknown key 'fold'"),
        (SETS + METHODS + "cv: {folds: 1}", "cv.folds"),
        (SETS + METHODS + "cv: {folds: 82}", "82 folds are more than the 81"),
        (SETS + METHODS + SETS, "line 3: the key 'datasets' is repeated"),
        (SETS + "methods: {A: oge, A: roge}", "'A' is repeated"),
        ("datasets: [hub]\n" + METHODS, "unknown data set 'hub'"),
        ("datasets: [hab, hab]\n" + METHODS, "hab is repeated"),
        ("datasets: [{path: a.csv}]\n" + METHODS, "needs a target"),
        ("datasets: [{path: a.csv, target: y}]\n" + METHODS, "a.csv is not a file"),
        (SETS, "methods: Field required"),
        (SETS + "methods: {A: {model: oge, params: {lambda: 1}}}", "unknown parameter 'lambda'"),
        (SETS + "methods: {A: {model: oge, params: {lam: -1}}}", "lam must be"),
        (SETS + "methods: {A: {model: roge, sweep: {n_nodes: [4, 0]}}}", "n_nodes must be"),
        (SETS + "methods: {A: {model: sklearn.svm.SVC, search: {C: [1, -1]}}}", "'C' parameter"),
        (SETS + "methods: {A: {model: geometric, params: {class_weight: {x: 2}}}}", "names 'x'"),
        (SETS + "methods: {A: {model: pairs, sweep: {choose: [uniform, best]}}}", "not 'best'"),
        (SETS + "methods: {A: {model: pairs, params: {choose: my.f}}}", "beside the config"),
        (SETS + "methods: {A: {model: pairs, sweep: {choose_params__k: [1]}}}", "list whole ones"),
        (SETS + METHODS + "metric: r2", "no metric 'r2'"),
        (SETS + METHODS + "metric: recall\nmargin: 1", "margin is in the unit of recall"),
        ("datasets: [{openml_task: 1, target: y}]\n" + METHODS, "remove target"),
        (SETS + "methods: {A: svm}", "unknown model 'svm'"),
        (SETS + "methods: {A: sklearn.svm.SVR}", "not a scikit-learn classifier"),
        (
            SETS + "methods: {A: {model: os.mkdir, params: {path: out}}}",
            "not a scikit-learn classifier",
        ),
        (SETS + "methods: {A: sklearn.nothing.Here}", "cannot import"),
        (SETS + "methods: {A: {model: oge, before: [sklearn.svm.SVC]}}", "has no `transform`"),
        (SETS + "methods: {A: sklearn.decomposition.PCA}", "not a scikit-learn classifier"),
        (SETS + METHODS + "conditions: {label_noise: [10]}", "label_noise.1"),
        (SETS + METHODS + "conditions: {train_size: [1, 50]}", "either shares"),
        (SETS + METHODS + "conditions: {train_size: [300]}", "a fold trains on 275"),
        (SETS + METHODS + "conditions: {noise: [0.1]}", "unknown key 'noise'"),
        (SETS + METHODS + "timeout: 0", "timeout"),
        ("datasets: [{code: hab, split: original}]\n" + METHODS, "only sph-diagnosis"),
        ("datasets: [{code: hab, group: x1}]\n" + METHODS, "cannot apply to a bundled set"),
        (
            SETS + "cv: {repeats: 1000}\nmethods: {A: {model: roge, seeds: 1000}}",
            "asks for 10,000,000 folds",
        ),
        (SETS + "methods: {A: mine.Classifier}", "put that module beside the config"),
        ("datasets: [hab\n", "correct the YAML"),
        ("- 1\n", "expected keys"),
        ("", "empty"),
    ],
)
def test_a_mistake_is_named_before_any_fitting(refusal, text, cause):
    Path("config.yaml").write_text(text)
    assert cause in refusal("run", "config.yaml", "--out", "out")
    assert not Path("out").exists()


def test_exponents_are_numbers(run_yaml):
    run_yaml(SETS + "cv: {folds: 2, repeats: 1}\nmethods: {A: {model: oge, params: {lam: 1e-3}}}")
    assert pd.read_csv("out/folds.csv")["lam"].tolist() == [0.001, 0.001]


@pytest.mark.parametrize("name", shipped_configs())
def test_shipped_configs_are_valid_and_resolve_to_themselves(name):
    config = load_config(shipped_configs()[name])
    assert variants_of(config)
    assert parse_config(config.resolved(), name) == config


def test_a_config_that_pyyaml_loaded_keeps_its_numbers_and_its_text():
    methods = """
      A: {model: oge, params: {lam: 1e-3}}
      B: {model: sklearn.svm.SVC, search: {C: [1e-1, 1e1]}}
    """
    config = yaml.safe_load(f"{SETS}cv: {{folds: 2, repeats: 1}}\nmethods:{methods}")
    folds = rogeo.run_experiment(config, jobs=1).folds
    assert len(folds) == 4
    assert folds["lam"].dropna().tolist() == [0.001, 0.001]
    takes_text = Method("sklearn.dummy.DummyClassifier", {"constant": "1e3"})
    assert build(takes_text, {}, seed=0).constant == "1e3"


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        ("{model: sklearn.svm.SVC, params: {C: -1}}", "'C' parameter of SVC"),
        ("{model: sklearn.svm.SVC, search: {kernel: [rbf, round]}}", "'kernel' parameter"),
        (
            "{model: oge, before: [{model: sklearn.decomposition.PCA, params: {whiten: 3}}]}",
            "'whiten' parameter of PCA",
        ),
    ],
)
def test_a_bad_value_for_scikit_learn_is_refused_before_any_fit(refusal, method, cause):
    Path("c.yaml").write_text(f"{SETS}methods: {{A: {method}}}")
    assert cause in refusal("run", "c.yaml")


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_no_classifier_of_scikit_learns_is_refused_at_its_defaults():
    names = [
        f"{cls.__module__}.{name}"
        for name, cls in all_estimators("classifier")
        if all(p.default is not p.empty for p in signature(cls).parameters.values())
        and "estimator" not in signature(cls).parameters
    ]
    assert len(names) > 20
    for name in names:
        check_method(Method(name), [])
