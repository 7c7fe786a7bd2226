"""Run tanh nodes through boundary points on the folds of the config `network`, into a folder.

They differ from that config's tanh network only in their hyperplanes.
"""

import sys

import numpy as np

import rogeo
from rogeo.experiment.config.file import load_config, shipped_configs
from rogeo.paper.method import hidden_layer


class SmoothBoundaryNetwork(rogeo.RVFLClassifier):
    def _draw_nodes(self, X: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pairs = rogeo.sample_boundary_pairs(X, classes, self.n_nodes, self.random_state)
        weights, biases = hidden_layer(X[pairs[:, 0]], X[pairs[:, 1]])
        # This is the root mean square length of the random network's weights.
        length = self.scale * np.sqrt(X.shape[1] / 3)
        return length * weights, length * biases


if __name__ == "__main__":
    config = load_config(shipped_configs()["network"]).resolved()
    method = config["methods"]["RVFL tanh"] | {"model": SmoothBoundaryNetwork()}
    config["methods"] = {"Boundary tanh": method}
    rogeo.run_experiment(config, sys.argv[1], source="bundled", verbose=True)
