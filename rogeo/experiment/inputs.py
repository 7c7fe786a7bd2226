"""Load a config's data sets, whatever their source, into one form."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rogeo.data.catalogue import CATALOGUE, look_up
from rogeo.data.datasets import load_dataset
from rogeo.data.download import download_once
from rogeo.data.openml_table import read_download
from rogeo.data.recipes import original_test_rows
from rogeo.errors import RogeoError, listing
from rogeo.experiment.config.schema import DatasetSpec
from rogeo.experiment.storage.manifest import DatasetFacts
from rogeo.paper.claims import NAMED_SETS, STATED_CBPS
from rogeo.paper.search.listing import list_pairs
from rogeo.runtime.files import digest, file_sha256, sha256
from rogeo.tables.dataset import Dataset
from rogeo.tables.fixed_split import with_test_rows
from rogeo.tables.infer.table import read_dataset
from rogeo.tables.labels import Labels
from rogeo.tables.options import options_of
from rogeo.tables.sources.files import is_stream, plain_file
from rogeo.tables.sources.parquet import parquet_parts
from rogeo.tables.structure import Structure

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
        structure = [a if a is None else sha256(a.tobytes()) for a in vars(data.structure).values()]
        layout = [data.values.shape, data.schema.kinds, data.labels.spellings]
        return digest([layout, arrays, structure])

    def describe(self) -> DatasetFacts:
        data = self.dataset
        X = data.encoded()
        can_count = len(X) <= _MOST_ROWS_TO_COUNT
        return DatasetFacts(
            name=self.name,
            code=self.code,
            rows=len(X),
            features=X.shape[1],
            cbps=len(list_pairs(X, data.classes)) if can_count else None,
            cbps_unscaled=len(list_pairs(data.values, data.classes)) if self.code else None,
            paper_cbps=STATED_CBPS.get(self.code or ""),
            named_in_paper=self.code in NAMED_SETS,
            labels=data.labels.spellings,
            class_sizes=np.bincount(data.classes).tolist(),
            source=self.source,
            sha256=self.sha256,
            content_hash=self.content_hash,
            summary=self.summary,
        )


def load_input(spec: DatasetSpec, base: Path, data_dir: Path, bundled_only: bool) -> InputData:
    """Load one data set of a config. ``base`` is the folder that a relative path starts from."""
    if spec.code is not None:
        return _from_catalogue(spec, spec.code, None if bundled_only else data_dir)
    if spec.openml is not None:
        download, source = download_once(spec.openml, data_dir), f"OpenML id {spec.openml}"
        data = read_download(download, source, spec.target, *options_of(spec))
        checksum = sha256(download.arff)
    elif spec.frame is not None:
        data = read_dataset(spec.frame, spec.target or "", *options_of(spec))
        source, checksum = "a DataFrame", sha256(data.values.tobytes() + data.classes.tobytes())
    else:
        path = _lasting(base, spec.path or "")
        data = read_dataset(path, spec.target or "", *options_of(spec))
        parts = list(map(file_sha256, parquet_parts(path))) if path.is_dir() else None
        source, checksum = path.name, digest(parts) if parts else file_sha256(path)
    return InputData(spec.label, _with_test_table(data, spec, base), source, checksum)


def _from_catalogue(spec: DatasetSpec, code: str, data_dir: Path | None) -> InputData:
    if spec.split and look_up(code).n_training_rows is None:
        offered = listing(name for name, entry in CATALOGUE.items() if entry.n_training_rows)
        raise RogeoError(f"{code} has no original split; only {offered} has one")
    # Only the bundled file says which rows its collectors held out.
    found = load_dataset(code, scaled=False, data_dir=None if spec.split else data_dir)
    data = Dataset.of_numbers(found.X, (found.y > 0).astype(int), Labels(["-1", "1"]))
    if spec.split:
        data = replace(data, structure=Structure(is_test=original_test_rows(look_up(code))))
    return InputData(spec.label, data, found.source, found.sha256, code)


def _lasting(base: Path, location: str) -> Path:
    path = base / Path(location).expanduser()
    if is_stream(path):
        raise RogeoError(f"{path} can be read only once, so a run cannot resume; give a file")
    return path


def _with_test_table(data: Dataset, spec: DatasetSpec, base: Path) -> Dataset:
    if spec.test is None:
        return data
    table = _lasting(base, spec.test) if isinstance(spec.test, str) else spec.test
    return with_test_rows(data, table, options_of(spec)[1])


def load_for_compare(
    spec: DatasetSpec, run_folder: Path
) -> tuple[DatasetSpec, InputData, dict[str, bytes]]:
    """Load the table of `rogeo compare`. Return the spec to record, the data, and any copy to keep.

    A pipe can be read only once, so the recorded config names a copy of it.
    """
    path = Path(spec.path or "")
    if not is_stream(path):
        return spec, load_input(spec, Path(), Path(), bundled_only=True), {}
    with plain_file(path) as table:
        data = read_dataset(table, spec.target or "", *options_of(spec))
        name, content = f"input{table.suffix or '.csv'}", table.path.read_bytes()
    recorded = spec.model_copy(update={"path": str(run_folder / name), "name": spec.label})
    data = _with_test_table(data, spec, Path())
    return recorded, InputData(spec.label, data, table.name, sha256(content)), {name: content}
