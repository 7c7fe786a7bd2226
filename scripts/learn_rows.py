"""Do M nodes learn M rows? Fit each of the 12 sets, and write the errors: learn_rows.py FILE

The paper cites a theorem that a network needs at most M random nodes to learn M distinct rows.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import rogeo
from rogeo.data.catalogue import TWELVE_SETS
from rogeo.runtime.files import write_atomically

LAMBDA = 1e-5  # next to no smoothing
N_DRAWS = 10
TANH_SCALE = 10  # Flatter nodes are so nearly dependent that even this lambda smooths them.


def networks(n_nodes: int, seed: int) -> dict[str, tuple]:
    """Each kind of network, with its activation."""
    shared = {"n_nodes": n_nodes, "lam": LAMBDA, "random_state": seed}
    return {
        "boundary": (rogeo.ROGEClassifier(**shared), np.sign),
        "random sign": (rogeo.RVFLClassifier(activation="sign", **shared), np.sign),
        "random tanh": (rogeo.RVFLClassifier(activation="tanh", scale=TANH_SCALE, **shared), np.tanh),
    }


def hidden_layer(model, activation, X: np.ndarray) -> np.ndarray:
    if hasattr(model, "node_outputs"):  # This settles the rows that lie on a hyperplane.
        return model.node_outputs(X)
    return activation(X @ model.hidden_weights_.T + model.hidden_biases_)


def forced_errors(rows: np.ndarray, y: np.ndarray) -> int:
    """The errors of any function of these rows: among equal ones, those with the rarer label."""
    _, groups = np.unique(rows, axis=0, return_inverse=True)
    n_positive, n_negative = (np.bincount(groups, weights=y == label) for label in (1, -1))
    return int(np.minimum(n_positive, n_negative).sum())


def measure(code: str) -> list[dict]:
    data, records = rogeo.load_dataset(code), []
    n_distinct = len(np.unique(data.X, axis=0))
    for seed in range(N_DRAWS):
        for kind, (model, activation) in networks(n_distinct, seed).items():
            model.fit(data.X, data.y)
            outputs = hidden_layer(model, activation, data.X)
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
                    "forced_by_rows": forced_errors(data.X, data.y),
                    "forced_by_nodes": forced_errors(outputs, data.y),
                }
            )
    return records


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Name the CSV file to write.")
    table = pd.DataFrame([record for code in TWELVE_SETS for record in measure(code)])
    write_atomically(Path(sys.argv[1]), table.to_csv(index=False, lineterminator="\n"))
