"""Load a config's data sets, whatever their source, into one form."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rogeo.data.catalogue import look_up
from rogeo.data.datasets import load_dataset
from rogeo.data.download import download_once
from rogeo.data.encoding import Encoder
from rogeo.data.tables.formats import open_table, read_arff
from rogeo.data.tables.labelled import ReadOptions, read_labelled
from rogeo.errors import RogeoError
from rogeo.experiment.config import DatasetSpec
from rogeo.geometry.search import list_pairs
from rogeo.runtime.files import digest, file_sha256, sha256

_MOST_ROWS_TO_COUNT = 5000


@dataclass(frozen=True)
class InputData:
    name: str
    values: np.ndarray
    categorical: np.ndarray
    classes: np.ndarray
    labels: list[str]
    source: str
    sha256: str
    code: str | None = None
    summary: tuple[str, ...] = ()

    @cached_property
    def content_hash(self) -> str:
        arrays = (self.values, self.categorical, self.classes.astype(np.int64))
        return digest([self.values.shape, self.labels, [sha256(a.tobytes()) for a in arrays]])

    def encoded(self) -> np.ndarray:
        """The whole set, scaled: for describing it, never for testing a method."""
        encoder = Encoder.fit(self.values, self.categorical).scaled_to(self.values)
        return encoder.transform(self.values)

    def describe(self) -> dict[str, Any]:
        X = self.encoded()
        can_count = len(X) <= _MOST_ROWS_TO_COUNT
        return {
            "name": self.name,
            "code": self.code,
            "rows": len(X),
            "features": X.shape[1],
            "cbps": len(list_pairs(X, self.classes)) if can_count else None,
            "cbps_unscaled": len(list_pairs(self.values, self.classes)) if self.code else None,
            "paper_cbps": look_up(self.code).paper_cbps if self.code else None,
            "named_in_paper": bool(self.code and look_up(self.code).named_in_paper),
            "labels": self.labels,
            "class_sizes": np.bincount(self.classes).tolist(),
            "source": self.source,
            "sha256": self.sha256,
            "summary": list(self.summary),
        }


def load_input(spec: DatasetSpec, base: Path, data_dir: Path, bundled_only: bool) -> InputData:
    """``base`` is the folder that a relative path starts from."""
    if spec.code is not None:
        data = load_dataset(spec.code, scaled=False, data_dir=None if bundled_only else data_dir)
        is_categorical, classes = np.zeros(data.X.shape[1], dtype=bool), (data.y > 0).astype(int)
        return InputData(
            spec.label,
            data.X,
            is_categorical,
            classes,
            ["-1", "1"],
            data.source,
            data.sha256,
            spec.code,
        )
    target, exclude = spec.target, spec.exclude
    if spec.openml is not None:
        download = download_once(spec.openml, data_dir)
        name = source = f"OpenML id {spec.openml}"
        raw = read_arff(iter(download.arff.splitlines()), name)
        checksum, target = sha256(download.arff), target or download.target
        exclude = [*exclude, *(column for column in download.ignore if column != target)]
    else:
        path = base / Path(spec.path or "").expanduser()
        raw = open_table(path, spec.sheet)
        name, source, checksum = str(path), path.name, file_sha256(path)
    if target is None:
        raise RogeoError(f"{name} states no target; name one in the config")
    options = ReadOptions(
        target, exclude, spec.categorical, spec.numeric, spec.header, spec.decimal
    )
    table = read_labelled(raw, name, options)
    return InputData(
        spec.label,
        table.values,
        table.categorical,
        table.classes,
        table.labels,
        source,
        checksum,
        summary=tuple(table.summary()),
    )
