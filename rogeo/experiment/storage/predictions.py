"""A finished run's predictions, with a line for each test row of each fold."""

import numpy as np
import pandas as pd

from rogeo.errors import RogeoError
from rogeo.experiment.storage.results import Results
from rogeo.tables.labels import Labels


def predictions_of(results: Results, has_seeds: bool) -> pd.DataFrame:
    """The predictions of a run with one data set, in the user's own labels and row numbers."""
    (data,), methods = results.manifest.datasets, results.manifest.methods
    if results.table["source_rows"].null_count:
        raise RogeoError(
            f"this run did not note which rows of {data.name} it dropped; repeat the run to get "
            "its predictions"
        )
    folds = results.table.to_pandas()
    position = folds["method"].map({method.name: index for index, method in enumerate(methods)})
    folds = folds.assign(position=position).sort_values("position", kind="stable")
    sizes = np.array([len(rows) for rows in folds["rows"]], dtype=int)
    entries = [methods[index] for index in folds["position"]]
    labels = Labels(data.labels, data.labels_are_text).values()

    def flat(column: str) -> np.ndarray:
        return np.concatenate([np.empty(0, int), *folds[column]])

    def outputs(column: str, names: list[str]) -> dict[str, np.ndarray]:
        """A column for each name, if any method has such outputs. It is empty for the others."""
        if folds[column].isna().all():
            return {}
        parts = [
            np.full(size * len(names), np.nan) if given is None else given
            for given, size in zip(folds[column], sizes, strict=True)
        ]
        return dict(zip(names, np.concatenate(parts).reshape(-1, len(names)).T, strict=True))

    lines = {
        "method": np.repeat(np.array([entry.group for entry in entries], object), sizes),
        **{name: np.repeat(folds[name].to_numpy(), sizes) for name in ("repeat", "fold")},
        "row": flat("source_rows"),
        "truth": labels[flat("truth")],
        "prediction": labels[flat("predicted")],
    }
    lines |= outputs("probabilities", [f"probability_{label}" for label in data.labels])
    if has_seeds:
        lines["seed"] = np.repeat(np.array([entry.draw for entry in entries], int), sizes)
    lines |= {name: np.repeat(folds[name].to_numpy(), sizes) for name in results.conditions}
    by_class = [f"score_{label}" for label in data.labels]
    return pd.DataFrame(lines | outputs("scores", by_class if len(labels) > 2 else ["score"]))
