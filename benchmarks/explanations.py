"""Whether attributions are faithful, how long they take, and the error of estimated ones."""

import tempfile
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import rogeo
from benchmarks.start_up import call
from benchmarks.suites import DEVELOPMENT_SEED, MID_SIZED, Split, splits
from benchmarks.tools import ROOT, details, geometric_mean, seconds

N_ROWS, N_DRAWS, N_REPLACED = 200, 8, 3


def faithfulness(split: Split) -> list:
    """The score's mean change when some columns take the values of random training rows."""
    warnings.simplefilter("ignore")
    rng, model = (
        np.random.default_rng(0),
        rogeo.TableClassifier().fit(split.train, split.train_classes),
    )
    rows = split.test[:N_ROWS]
    sizes = model.attributions(rows).drop(columns="base").abs()

    def scores(frame: pd.DataFrame) -> np.ndarray:
        found = model.decision_function(frame)
        return found if found.ndim == 1 else found[np.arange(len(rows)), model.predict(rows)]

    def change(priorities: np.ndarray) -> float:
        is_replaced, changed = (-priorities).argsort().argsort() < N_REPLACED, rows.copy()
        for name, where in zip(sizes, is_replaced.T, strict=True):
            changed[name] = rows[name].mask(where, rng.choice(split.train[name], len(rows)))
        return np.abs(scores(changed) - scores(rows)).mean()

    leading = np.mean([change(sizes.to_numpy()) for _ in range(N_DRAWS)])
    random = np.mean([change(rng.random(sizes.shape)) for _ in range(N_DRAWS)])
    return [split.table, sizes.shape[1], leading, random, leading / random]


def costs() -> dict[str, tuple[float, float]]:
    """By model: seconds for 1,000 rows, and the greatest standard error over the greatest value."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((3500, 20))).add_prefix("x")
    y = np.sin(4 * frame["x0"]) + frame["x1"] - frame["x2"] + 0.5 * rng.normal(size=3500) > 0.4
    found = {}
    for name, classifier in (
        ("The geometric ensemble", None),
        ("ROGE", rogeo.ROGEClassifier(random_state=0)),
    ):
        model = rogeo.TableClassifier(classifier).fit(frame[1000:], y[1000:])
        few = model.attributions(frame[:100])
        taken = seconds(lambda model=model: model.attributions(frame[:1000]))
        found[name] = (
            taken,
            few.attrs["standard_error"] / few.drop(columns="base").abs().max(axis=None),
        )
    return found


def reasons() -> float:
    """Seconds for the command to give three reasons for 10,000 rows of 20 columns."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((12_500, 20))).add_prefix("x")
    y = frame["x0"] + frame["x1"] + 0.3 * rng.normal(size=len(frame)) > 1
    with tempfile.TemporaryDirectory() as folder:
        model, new = f"{folder}/model.rogeo", f"{folder}/new.csv"
        rogeo.TableClassifier().fit(frame[10_000:], y[10_000:]).save(model)
        frame[:10_000].to_csv(new, index=False)
        return seconds(lambda: call(["-m", "rogeo", "predict", model, new, "--reasons", "3"], ROOT))


def measure() -> list[str]:
    rows = Parallel(-1)(map(delayed(faithfulness), splits(MID_SIZED, DEVELOPMENT_SEED, 1)))
    (exact, _), (estimated, error) = costs().values()
    ratios = [row[-1] for row in rows]
    headers = ["table", "columns", "leading_three", "random_three", "ratio"]
    return [
        f"Replacing the three leading columns moves the score {geometric_mean(ratios):.1f} times "
        f"as much as replacing three at random, as a geometric mean, and at least "
        f"{min(ratios):.1f} times [on each table]({details('explanations', headers, rows)}).",
        f"The exact values for 1,000 rows of 20 columns, with 2,000 "
        f"nodes, take {exact:.1f} s, and `rogeo predict --reasons 3` takes {reasons():.0f} s for "
        "10,000. Estimating ROGE's values for the 1,000 takes "
        f"{estimated:.0f} s, and their greatest standard error is {error:.0%} of the greatest "
        "value.",
    ]
