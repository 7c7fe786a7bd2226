"""Do M nodes learn M rows? Fit each of the 12 sets, and write the errors: learn_rows.py FILE

The paper cites a theorem that a network needs at most M random nodes to learn M distinct rows.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import rogeo
from rogeo.experiment.data.catalogue import TWELVE_SETS
from rogeo.runtime.files import write_atomically

LAMBDA = 1e-5  # next to no smoothing
N_DRAWS = 5
# Flat tanh nodes are nearly dependent, and steep ones are nearly signs. Each fit takes the scale
# with the fewest training errors, as the question is what a network can learn.
TANH_SCALES = 1, 3, 10


def fitted_networks(X: np.ndarray, y: np.ndarray, n_nodes: int, seed: int) -> dict[str, tuple]:
    """Each kind of network, with its nodes' outputs on the training rows."""
    shared = {"n_nodes": n_nodes, "lam": LAMBDA, "random_state": seed}
    boundary = rogeo.ROGEClassifier(**shared).fit(X, y)
    sign = rogeo.RVFLClassifier(activation="sign", **shared).fit(X, y)
    smooth = [
        rogeo.RVFLClassifier(activation="tanh", scale=scale, **shared).fit(X, y)
        for scale in TANH_SCALES
    ]
    tanh = max(smooth, key=lambda model: model.score(X, y))
    return {
        "boundary": (boundary, boundary.node_outputs(X)),
        "random sign": (sign, np.sign(X @ sign.hidden_weights_.T + sign.hidden_biases_)),
        "random tanh": (tanh, np.tanh(X @ tanh.hidden_weights_.T + tanh.hidden_biases_)),
    }


def forced_errors(rows: np.ndarray, y: np.ndarray) -> int:
    """The errors of any function of these rows: among equal ones, those with the rarer label."""
    _, groups = np.unique(rows, axis=0, return_inverse=True)
    n_positive, n_negative = (np.bincount(groups, weights=y == label) for label in (1, -1))
    return int(np.minimum(n_positive, n_negative).sum())


def measure(code: str) -> list[dict]:
    data, records = rogeo.load_dataset(code), []
    n_distinct = len(np.unique(data.X, axis=0))
    n_forced = forced_errors(data.X, data.y)
    for seed in range(N_DRAWS):
        for kind, (model, outputs) in fitted_networks(data.X, data.y, n_distinct, seed).items():
            records.append(
                {
                    "dataset": code,
                    "kind": kind,
                    "seed": seed,
                    "rows": len(data.y),
                    "distinct_rows": n_distinct,
                    "nodes": model.n_nodes_,
                    # With the intercept's column, this many rows can have any labels.
                    "rank": np.linalg.matrix_rank(np.column_stack([outputs, np.ones(len(data.y))])),
                    "errors": int((model.predict(data.X) != data.y).sum()),
                    "forced_by_rows": n_forced,
                }
            )
    return records


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Name the CSV file to write.")
    table = pd.DataFrame([record for code in TWELVE_SETS for record in measure(code)])
    write_atomically(Path(sys.argv[1]), table.to_csv(index=False, lineterminator="\n"))
