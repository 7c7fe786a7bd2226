"""Draw docs/boundaries.png: boundary points, and OGE's and ROGE's decisions, on 2-D data."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import make_moons

import rogeo
from rogeo.paper.method import min_max_scale
from rogeo.report.run.figures import COLOURS

X, y = make_moons(200, noise=0.27, random_state=1)
X = min_max_scale(X)
oge, roge = rogeo.OGEClassifier().fit(X, y), rogeo.ROGEClassifier(16, random_state=0).fit(X, y)
grid = np.stack(np.meshgrid(*[np.linspace(-0.04, 1.04, 500)] * 2), axis=-1)

figure = Figure(figsize=(10, 3.8), layout="constrained")
panels = {
    f"{oge.n_cbps_} characteristic boundary points": (oge, False),
    f"OGE: all {oge.n_nodes_} as nodes": (oge, True),
    f"ROGE: a random {roge.n_nodes_}": (roge, True),
}
for axes, (title, (model, shows_decision)) in zip(
    figure.subplots(1, 3), panels.items(), strict=True
):
    if shows_decision:
        decision = model.predict(grid.reshape(-1, 2)).reshape(grid.shape[:2])
        axes.contourf(
            grid[..., 0], grid[..., 1], decision, [-1, 0.5, 2], colors=COLOURS[:2], alpha=0.15
        )
        axes.contour(grid[..., 0], grid[..., 1], decision, [0.5], colors="black", linewidths=0.8)
    else:
        axes.plot(*X[model.pairs_].T, color="0.45", linewidth=0.8)
    for label, marker in enumerate("o^"):
        axes.scatter(*X[y == label].T, color=COLOURS[label], marker=marker, s=12, zorder=2)
    axes.scatter(*X[model.pairs_].mean(axis=1).T, color="black", marker="x", s=14, lw=0.9, zorder=3)
    axes.set(title=title, xticks=[], yticks=[], xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), aspect=1)
figure.savefig(Path(__file__).parents[1] / "docs" / "boundaries.png", dpi=120)
