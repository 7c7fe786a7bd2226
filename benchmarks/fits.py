"""Whole fits at fixed parameters, against a dense OGE and an RBF SVM, on one thread."""

from functools import partial

import numpy as np
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import rogeo
from benchmarks.peers import dense_oge
from benchmarks.tools import details, large_files, medians, table
from rogeo.experiment.data.catalogue import TWELVE_SETS

MOST_DENSE_NODES = 12_000  # a Gram matrix of 1.1 GiB
MOST_OGE_ROWS = 6000


def one_set(name: str, X: np.ndarray, y: np.ndarray) -> list:
    y = np.where(y > 0, 1, -1)
    jobs = {
        "listed": partial(
            rogeo.ROGEClassifier(512, lam=10, fit_intercept=False, selection="list").fit, X, y
        ),
        "sampled": partial(
            rogeo.ROGEClassifier(512, lam=10, fit_intercept=False, selection="sample").fit, X, y
        ),
        "svc": partial(SVC().fit, X, y),
    }
    if len(X) <= MOST_OGE_ROWS:
        oge = rogeo.OGEClassifier(lam=10, fit_intercept=False).fit(X, y)
        jobs["oge"] = partial(oge.fit, X, y)
        if oge.n_nodes_ <= MOST_DENSE_NODES:
            jobs["dense"] = partial(dense_oge, X, y, 10)
            if name in TWELVE_SETS:
                np.testing.assert_allclose(jobs["dense"](), oge.weights_, atol=1e-8)
    taken = medians(jobs, repeats=7, budget=1)
    order = ("dense", "oge", "listed", "sampled", "svc")
    ratios = [taken[way] / taken["oge"] if "oge" in taken else "-" for way in order[2:4]]
    return [name, *(1e3 * taken[job] if job in taken else "-" for job in order), *ratios]


def measure() -> list[str]:
    sets = {data.code: (data.X, data.y) for data in map(rogeo.load_dataset, TWELVE_SETS)}
    with threadpool_limits(1):
        small = [one_set(name, *data) for name, data in sets.items()]
        large = [one_set(name, *data) for name, data in large_files().items()]
    times = [f"{job} (ms)" for job in ("Dense OGE", "OGE", "ROGE listed", "ROGE sampled", "SVC")]
    headers = ["Set", *times, "Listed / OGE", "Sampled / OGE"]
    *_, listed, sampled = zip(*small, strict=True)
    summary = (
        f"On [the 12 sets]({details('fits', headers, small)}), ROGE takes {min(listed):.2f} to "
        f"{max(listed):.2f} of OGE's time listed, and {min(sampled):.2f} to {max(sampled):.2f} "
        "sampled."
    )
    return [summary, table(headers, large)] if large else [summary]
