import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo import NodeFeatures, PairEnsembleClassifier
from rogeo.models.pairs import shortest
from rogeo.models.pairs.choosers import CHOOSERS, DISTILLED, DISTILLED_ANY
from tests.support import naive
from tests.support.samples import awkward, noisy

NAMES = [*CHOOSERS, DISTILLED, DISTILLED_ANY]


def all_nodes(X, classes, n_nodes, rng):
    return rogeo.boundary_pairs(X, classes)[:n_nodes]


def lengths(X, pairs):
    pairs = np.asarray(pairs)
    return np.sort(((X[pairs[:, 0]] - X[pairs[:, 1]]) ** 2).sum(axis=1))


@pytest.mark.parametrize("choose", [all_nodes, f"{__name__}.all_nodes"])
def test_a_function_that_takes_every_pair_gives_oge(choose):
    data = rogeo.load_dataset("hab")  # which has pairs of identical rows
    ours = PairEnsembleClassifier(choose, 10**6).fit(data.X, data.y)
    oge = rogeo.OGEClassifier().fit(data.X, data.y)
    np.testing.assert_array_equal(ours.pairs_, oge.pairs_)
    np.testing.assert_array_equal(ours.weights_, oge.weights_)


@pytest.mark.parametrize(("n_rows", "n_nodes"), [(300, 40), (300, 256), (2500, 40)])
def test_uniform_is_roge(n_rows, n_nodes):
    X, y = noisy(n_rows)
    ours = PairEnsembleClassifier("uniform", n_nodes, random_state=3).fit(X, y)
    roge = rogeo.ROGEClassifier(n_nodes, random_state=3).fit(X, y)
    np.testing.assert_array_equal(ours.pairs_, roge.pairs_)
    np.testing.assert_array_equal(ours.weights_, roge.weights_)


@pytest.mark.parametrize("kind", ["smooth", "lattice", "copies", "mixed units", "tiny"])
def test_the_shortest_pairs_are_those_of_the_definition(kind, monkeypatch):
    monkeypatch.setattr(shortest, "_DISTANCES_PER_BLOCK", 100)
    for seed in range(6):
        X, y = awkward(kind, seed, n_classes=2 + seed % 2)
        opposite = [[i, j] for i, j in np.argwhere(y[:, None] > y).tolist() if (X[i] != X[j]).any()]
        for choose, among in (("shortest", naive.nodes(X, y)), ("shortest-any", opposite)):
            pairs = NodeFeatures(choose, 20, seed).fit(X, y).pairs_.tolist()
            assert all(pair in among for pair in pairs)
            assert len(set(map(tuple, pairs))) == len(pairs)
            np.testing.assert_allclose(lengths(X, pairs), lengths(X, among)[:20], rtol=1e-9)


@pytest.mark.parametrize("choose", ["shortest", "shortest-any"])
def test_equal_lengths_are_drawn_by_lot(choose):
    X, y = np.arange(41)[:, None] / 7, np.arange(41) % 2
    drawn = [NodeFeatures(choose, 5, seed).fit(X, y).pairs_.min(axis=1) for seed in range(80)]
    assert set(np.concatenate(drawn)) == set(range(40))


@pytest.mark.parametrize("choose", NAMES)
def test_each_named_chooser_keeps_to_the_rule_or_not_as_it_says(choose):
    X, _ = noisy(150, 2)
    y = np.array(["c", "a", "b"])[(3 * X[:, 0]).astype(int)]
    model = PairEnsembleClassifier(choose, 60, random_state=0).fit(X, y)
    assert (y[model.pairs_[:, 0]] > y[model.pairs_[:, 1]]).all()
    assert model.score(X, y) > 0.8
    boundary = naive.nodes(X, np.unique(y, return_inverse=True)[1])
    keeps_to_it = all(pair in boundary for pair in model.pairs_.tolist())
    assert keeps_to_it == (choose in ("uniform", "shortest", DISTILLED))
    features = NodeFeatures(choose, 60, random_state=0).fit(X, y)
    assert sorted(features.pairs_.tolist()) == model.pairs_.tolist()
    np.testing.assert_array_equal(features.transform(X), naive.outputs(X, features.pairs_, X))


def test_a_function_gets_coded_classes_a_seeded_generator_and_its_own_arrays():
    X, y = noisy(30)
    calls = []

    def vandal(rows, classes, n_nodes, rng):
        calls.append((classes.tolist(), n_nodes, rng.random()))
        rows[:], classes[:] = 0, 0
        return [(0, 1), (2, 3)]

    for _ in range(2):
        model = PairEnsembleClassifier(vandal, 7, random_state=5).fit(X, np.where(y > 0, "b", "a"))
    assert calls[0] == calls[1]
    assert calls[0][:2] == ((y > 0).tolist(), 7)
    np.testing.assert_array_equal(X, noisy(30)[0])
    assert model.n_nodes_ == 2


def test_pairs_are_turned_to_their_classes_and_repeats_and_identical_rows_dropped():
    X, y = np.array([[0.0], [0], [1], [2]]), [0, 1, 1, 0]
    given = np.array([[0, 2], [2, 0], [0, 1], [3, 3], [3, 2], [0, 3]], dtype=np.uint8)
    features = NodeFeatures(lambda *_: given).fit(X, y)
    assert features.pairs_.tolist() == [[2, 0], [2, 3], [0, 3]]


@pytest.mark.parametrize("cls", [PairEnsembleClassifier, NodeFeatures])
@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        (None, "returned None"),
        ((pair for pair in []), "returned a generator"),
        ([], "no pairs"),
        ([0, 1], r"shape \(2,\)"),
        ([[0, 1, 2], [3, 4, 5]], r"shape \(2, 3\)"),
        ((np.array([0, 1]), np.array([2, 3])), "two arrays.*column_stack"),
        ([[0, 1], [2]], "unequal length"),
        ([[0.0, 1.0]], "float64"),
        ([[True, False]], "bool"),
        ([[0, 1]] * 5, "5 pairs, but n_nodes is 4"),
        ([[0, 20]], "index 20.*0 to 19"),
        ([[0, -1]], "index -1"),
        ([[3, 3]], "identical rows"),
    ],
)
def test_what_is_wrong_with_a_functions_answer_is_named(cls, returned, cause):
    def mine(X, classes, n_nodes, rng):
        return returned

    with pytest.raises(rogeo.RogeoError, match=f"the chooser mine .*{cause}"):
        cls(mine, 4).fit(*noisy(20))


@pytest.mark.parametrize("cls", [PairEnsembleClassifier, NodeFeatures])
@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"choose": "best"}, "choose must be uniform, .*'best'"),
        ({"choose": ["uniform"]}, "choose must be"),
        ({"choose": "math.pi"}, "choose must be"),
        ({"choose": "absent.chooser"}, "cannot import absent.chooser"),
        ({"choose": lambda X, y: None}, r"must take \(X, classes, n_nodes, rng\)"),
        ({"n_nodes": 0}, "n_nodes"),
        ({"n_nodes": 0.5}, "n_nodes"),
    ],
)
def test_a_bad_parameter_is_named(cls, params, cause):
    with pytest.raises(rogeo.RogeoError, match=cause):
        cls(**params).fit(*noisy(20))


@pytest.mark.parametrize("choose", ["shortest", "shortest-any"])
def test_a_search_past_the_work_limit_is_refused(choose, monkeypatch):
    monkeypatch.setenv("ROGEO_MAX_WORK", "1000")
    with pytest.raises(rogeo.LimitError, match="ROGEO_MAX_WORK"):
        PairEnsembleClassifier(choose).fit(*noisy(500, 20))


@pytest.mark.parametrize("choose", ["uniform", "distilled", "shortest"])
def test_more_nodes_than_fit_are_refused_before_any_is_chosen(choose, monkeypatch):
    monkeypatch.setenv("ROGEO_MAX_MEMORY_GB", "1")
    monkeypatch.setenv("ROGEO_MAX_WORK", "10")  # which any choosing would run into
    with pytest.raises(rogeo.LimitError, match=r"a fit of 20,000 rows.*smaller n_nodes"):
        PairEnsembleClassifier(choose, 10_000).fit(*noisy(20_000, 10))


def test_node_features_names_its_columns():
    X, y = noisy(40)
    frame = pd.DataFrame(X, index=range(100, 140)).add_prefix("x")
    table = NodeFeatures(n_nodes=3).set_output(transform="pandas").fit_transform(frame, y)
    assert list(table) == ["nodefeatures0", "nodefeatures1", "nodefeatures2"]
    assert table.index.equals(frame.index)


def test_a_model_with_a_function_is_saved_without_it():
    X, y = noisy(80)
    frame = pd.DataFrame(X).add_prefix("x")
    fitted = rogeo.TableClassifier(PairEnsembleClassifier(all_nodes)).fit(frame, y)
    fitted.save("m.rogeo")
    model = rogeo.load_model("m.rogeo")
    np.testing.assert_array_equal(model.decision_function(frame), fitted.decision_function(frame))
    assert model.provenance.params["choose"] == "<all_nodes>"


def every_kth(X, classes, n_nodes, rng, k, seen=None):
    (seen or []).clear()
    return rogeo.boundary_pairs(X, classes)[::k][:n_nodes]


@pytest.mark.parametrize("cls", [rogeo.PairEnsembleClassifier, rogeo.NodeFeatures])
def test_a_chooser_gets_copies_of_its_parameters(cls):
    data, params = rogeo.load_dataset("hab"), {"k": 3, "seen": [1]}
    model = cls(every_kth, n_nodes=8, choose_params=params).fit(data.X, data.y)
    np.testing.assert_array_equal(model.pairs_, rogeo.boundary_pairs(data.X, data.y)[::3][:8])
    assert params == {"k": 3, "seen": [1]}
    for choose, wrong, cause in (
        (every_kth, {"k": 1, "j": 2}, "unexpected keyword argument 'j'"),
        (every_kth, None, "missing a required argument: 'k'"),
        (every_kth, [3], "choose_params must be a dict"),
        ("distilled", {"k": 3}, "'distilled' takes none"),
    ):
        with pytest.raises(rogeo.RogeoError, match=cause):
            cls(choose, choose_params=wrong).fit(data.X, data.y)


def test_a_choosers_parameters_are_swept_and_searched():
    base = {"model": "pairs", "params": {"choose": every_kth, "n_nodes": 500}}
    grid = {"choose_params": [{"k": 1000}, {"k": 2}]}
    methods = {"Swept": base | {"sweep": grid}, "Searched": base | {"search": grid}}
    config = {"datasets": ["brc"], "cv": {"folds": 2, "repeats": 1}, "methods": methods}
    folds = rogeo.run_experiment(config, jobs=1).folds.set_index("method")
    assert folds.loc["Swept choose_params={'k': 1000}", "nodes"].tolist() == [1, 1]
    assert folds.loc["Searched", "chosen"].tolist() == ["choose_params={'k': 2}"] * 2
    assert (
        folds.loc["Searched", "nodes"].tolist()
        == folds.loc["Swept choose_params={'k': 2}", "nodes"].tolist()
    )


def test_random_pairs_past_the_memory_limit_are_refused(monkeypatch):
    monkeypatch.setenv("ROGEO_MAX_MEMORY_GB", "0.01")
    X = np.random.default_rng(0).random((4000, 2))
    with pytest.raises(rogeo.LimitError, match="1,000,000 opposite-class pairs"):
        rogeo.NodeFeatures("random-pairs", n_nodes=10**6).fit(X, np.arange(4000) % 2)
