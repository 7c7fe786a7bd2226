"""Load a config's data sets, whatever their source, into one form."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rogeo.data.catalogue import look_up
from rogeo.data.datasets import load_dataset
from rogeo.data.download import download_once
from rogeo.data.openml_table import read_download
from rogeo.errors import RogeoError
from rogeo.experiment.config import DatasetSpec
from rogeo.geometry.search import list_pairs
from rogeo.runtime.files import digest, file_sha256, sha256
from rogeo.tables.dataset import Dataset
from rogeo.tables.infer import read_dataset
from rogeo.tables.labels import Labels
from rogeo.tables.options import options_of
from rogeo.tables.sources.files import is_stream, plain_file
from rogeo.tables.sources.parquet import parquet_parts

_MOST_ROWS_TO_COUNT = 5000


@dataclass(frozen=True)
class InputData:
    """A dataset, and where it came from."""

    name: str
    dataset: Dataset
    source: str
    sha256: str
    code: str | None = None

    @property
    def summary(self) -> list[str]:
        return [] if self.code else list(self.dataset.summary())

    @cached_property
    def content_hash(self) -> str:
        data = self.dataset
        arrays = [sha256(array.tobytes()) for array in (data.values, data.classes.astype(np.int64))]
        return digest([data.values.shape, data.schema.kinds, data.labels.spellings, arrays])

    def describe(self) -> dict[str, Any]:
        data = self.dataset
        X = data.encoded()
        can_count = len(X) <= _MOST_ROWS_TO_COUNT
        return {
            "name": self.name,
            "code": self.code,
            "rows": len(X),
            "features": X.shape[1],
            "cbps": len(list_pairs(X, data.classes)) if can_count else None,
            "cbps_unscaled": len(list_pairs(data.values, data.classes)) if self.code else None,
            "paper_cbps": look_up(self.code).paper_cbps if self.code else None,
            "named_in_paper": bool(self.code and look_up(self.code).named_in_paper),
            "labels": data.labels.spellings,
            "class_sizes": np.bincount(data.classes).tolist(),
            "source": self.source,
            "sha256": self.sha256,
            "summary": self.summary,
        }


def load_input(spec: DatasetSpec, base: Path, data_dir: Path, bundled_only: bool) -> InputData:
    """``base`` is the folder that a relative path starts from."""
    if spec.code is not None:
        found = load_dataset(spec.code, scaled=False, data_dir=None if bundled_only else data_dir)
        data = Dataset.of_numbers(found.X, (found.y > 0).astype(int), Labels(["-1", "1"]))
        return InputData(spec.label, data, found.source, found.sha256, spec.code)
    if spec.openml is not None:
        download, name = download_once(spec.openml, data_dir), f"OpenML id {spec.openml}"
        data = read_download(download, name, spec.target, *options_of(spec))
        return InputData(spec.label, data, name, sha256(download.arff))
    path = base / Path(spec.path or "").expanduser()
    if is_stream(path):
        raise RogeoError(f"{path} can be read only once, so a run cannot resume; give a file")
    data = read_dataset(path, spec.target or "", *options_of(spec))
    checksum = digest(list(map(file_sha256, parquet_parts(path)))) if path.is_dir() else None
    return InputData(spec.label, data, path.name, checksum or file_sha256(path))


def load_for_compare(
    spec: DatasetSpec, run_folder: Path
) -> tuple[DatasetSpec, InputData, dict[str, bytes]]:
    """The spec to record, the data, and by name any copy that the run's folder must keep.

    A pipe can be read only once, so the recorded config names a copy of it.
    """
    path = Path(spec.path or "")
    if not is_stream(path):
        return spec, load_input(spec, Path(), Path(), bundled_only=True), {}
    with plain_file(path) as table:
        data = read_dataset(table, spec.target or "", *options_of(spec))
        name, content = f"input{table.suffix or '.csv'}", table.path.read_bytes()
    recorded = spec.model_copy(update={"path": str(run_folder / name), "name": spec.label})
    return recorded, InputData(spec.label, data, table.name, sha256(content)), {name: content}
