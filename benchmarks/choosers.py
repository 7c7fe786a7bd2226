"""What distilled nodes cost and save: against ROGE, on the 12 sets and at scale."""

import pickle
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import rogeo
from benchmarks.tools import details, medians, seconds, synthetic
from rogeo.experiment.data.catalogue import TWELVE_SETS

SEEDS = range(3)


def one_set(code: str) -> list:
    data = rogeo.load_dataset(code)
    rows = data.X[np.random.default_rng(0).integers(len(data.X), size=100_000)]
    by_seed = []
    for seed in SEEDS:
        models = {
            "distilled": rogeo.PairEnsembleClassifier(random_state=seed),
            "roge": rogeo.ROGEClassifier(random_state=seed),
        }
        fits = medians({name: partial(m.fit, data.X, data.y) for name, m in models.items()}, 1)
        ours, roge = models["distilled"], models["roge"]
        uses = medians(
            {"ours": partial(ours.predict, rows), "roge": partial(roge.predict, rows)}, 3
        )
        size = len(pickle.dumps(ours)) / len(pickle.dumps(roge))
        slowdown = fits["distilled"] / fits["roge"]
        by_seed.append([roge.n_nodes_, size, uses["roge"] / uses["ours"], slowdown])
    return [code, *np.median(by_seed, axis=0).tolist()]


def at_scale(model) -> list[float]:
    """Seconds, and per cent right on 20,000 new rows."""
    taken = seconds(partial(model.fit, *synthetic(50_000)))
    return [taken, 100 * model.score(*synthetic(20_000, seed=1))]


def measure() -> list[str]:
    with threadpool_limits(1):
        rogeo.PairEnsembleClassifier().fit(*synthetic(2500))  # loads the kernels
        rows = [one_set(code) for code in TWELVE_SETS]
        distilled, uniform = (
            np.mean([at_scale(model(random_state=seed)) for seed in SEEDS], axis=0).tolist()
            for model in (
                partial(rogeo.PairEnsembleClassifier, n_nodes=256),
                partial(rogeo.ROGEClassifier, 1000),
            )
        )
    _, size, speed, slowdown = np.median([row[1:] for row in rows], axis=0)
    headers = "set roge_nodes bytes_over_roge predicting_speed_up fit_over_roge"
    return [
        f"As medians over [the 12 sets]({details('distilled', headers.split(), rows)}), the "
        f"distilled model has {size:.2f} of ROGE's bytes, predicts {speed:.1f} times as fast, and "
        f"takes {slowdown:.1f} times as long to fit.",
        f"On the 50,000 rows above, 256 distilled nodes gain {distilled[1] - uniform[1]:.1f} "
        f"points of accuracy over ROGE's 1000, and take {distilled[0] / uniform[0]:.1f} times as "
        "long to fit.",
    ]
