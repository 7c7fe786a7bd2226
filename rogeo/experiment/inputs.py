"""Load a config's data sets, whatever their source, into one form."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rogeo.engine.search.listing import list_pairs
from rogeo.errors import LimitError, RogeoError, listing
from rogeo.evaluation.splits import Split
from rogeo.experiment.config.schema import DatasetSpec
from rogeo.experiment.data.catalogue import CATALOGUE, look_up
from rogeo.experiment.data.datasets import load_dataset
from rogeo.experiment.data.download import Download, download_once
from rogeo.experiment.data.openml_tasks import describe_task, published_splits
from rogeo.experiment.data.recipes import original_test_rows
from rogeo.experiment.given_splits import splits_by_column, splits_of_task
from rogeo.experiment.storage.manifest import DatasetFacts
from rogeo.paper.claims import NAMED_SETS, STATED_CBPS
from rogeo.runtime.files import digest, file_sha256, sha256
from rogeo.runtime.permissions import Readers
from rogeo.tables.dataset import Dataset
from rogeo.tables.fixed_split import with_test_rows
from rogeo.tables.infer.table import infer, read_dataset
from rogeo.tables.labels import Labels
from rogeo.tables.options import ReadOptions, Roles, options_of
from rogeo.tables.sources.files import is_stream, plain_file
from rogeo.tables.sources.parquet import parquet_parts
from rogeo.tables.sources.readers import readers_of
from rogeo.tables.sources.source import Source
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
    splits: list[Split] | None = None  # These are given only if they come with the data.
    positive: int = 1  # Of two classes, F1, precision and the like count this one.
    readers: Readers = field(default_factory=Readers)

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

    def describe(self, must_count: bool = False) -> DatasetFacts:
        """The set's facts. CN is left out where it is too costly, unless ``must_count``."""
        data = self.dataset
        X = data.encoded()

        def count(rows: np.ndarray) -> int | None:
            try:
                return len(list_pairs(rows, data.classes))
            except LimitError:
                if must_count:
                    raise
                return None

        return DatasetFacts(
            name=self.name,
            code=self.code,
            rows=len(X),
            features=X.shape[1],
            cbps=count(X) if len(X) <= _MOST_ROWS_TO_COUNT else None,
            cbps_unscaled=count(data.values) if self.code else None,
            paper_cbps=STATED_CBPS.get(self.code or ""),
            named_in_paper=self.code in NAMED_SETS,
            labels=data.labels.spellings,
            labels_are_text=data.labels.is_text,
            positive=self.positive,
            class_sizes=np.bincount(data.classes).tolist(),
            source=self.source,
            sha256=self.sha256,
            content_hash=self.content_hash,
            summary=self.summary,
        )


def load_input(spec: DatasetSpec, base: Path, data_dir: Path, bundled_only: bool) -> InputData:
    """Load one data set of a config. ``base`` is the folder that a relative path starts from."""
    if spec.code is not None:
        found = _from_catalogue(spec, spec.code, None if bundled_only else data_dir)
    elif spec.openml_task is not None:
        found = _from_task(spec, spec.openml_task, data_dir)
    else:
        found = _from_table(spec, *_read_table(spec, base, data_dir), base)
    return replace(found, positive=_positive_class(spec, found.dataset.labels))


def _read_table(spec: DatasetSpec, base: Path, data_dir: Path) -> tuple[Dataset, str, str]:
    """Return the table, the name of its source, and that source's checksum."""
    roles, options = options_of(spec)
    if spec.openml is not None:
        download = download_once(spec.openml, data_dir)
        source = f"OpenML id {spec.openml}"
        data = read_download(download, source, spec.target, roles, options, fold=spec.fold)
        return data, source, sha256(download.arff)
    if spec.frame is not None:
        data = read_dataset(spec.frame, spec.target or "", roles, options, fold=spec.fold)
        return data, "a DataFrame", sha256(data.values.tobytes() + data.classes.tobytes())
    path = _lasting(base, spec.path or "")
    data = read_dataset(path, spec.target or "", roles, options, fold=spec.fold)
    parts = list(map(file_sha256, parquet_parts(path))) if path.is_dir() else None
    return data, path.name, digest(parts) if parts else file_sha256(path)


def _from_table(
    spec: DatasetSpec, data: Dataset, source: str, checksum: str, base: Path
) -> InputData:
    readers = readers_of(spec.path and base / Path(spec.path).expanduser())
    if spec.test is not None:
        table = _lasting(base, spec.test) if isinstance(spec.test, str) else spec.test
        data = with_test_rows(data, table, options_of(spec)[1])
        readers &= readers_of(table)
    splits = splits_by_column(data)
    return InputData(spec.label, data, source, checksum, splits=splits, readers=readers)


def _from_task(spec: DatasetSpec, task_id: int, data_dir: Path) -> InputData:
    task = describe_task(task_id, data_dir)
    name = f"OpenML task {task_id}"
    if task.data_id is None:
        raise RogeoError(f"{name} {task.why_unusable}; choose another")
    download = download_once(task.data_id, data_dir)
    data = read_download(download, name, task.target, *options_of(spec))
    assert data.is_labelled is not None
    splits = splits_of_task(published_splits(task_id, data_dir), data, len(data.is_labelled), name)
    source = f"{name}, on {download.title or 'the set'} (id {task.data_id})"
    return InputData(spec.label, data, source, sha256(download.arff), splits=splits)


def _positive_class(spec: DatasetSpec, labels: Labels) -> int:
    if spec.positive is None:
        return 1
    classes = listing(map(repr, labels.spellings), 5)
    if len(labels) > 2:
        raise RogeoError(f"{spec.label}: positive is for two classes, but there are {classes}")
    position = labels.position_of(spec.positive)
    if position < 0:
        raise RogeoError(
            f"{spec.label}: positive is {spec.positive!r}, but the classes are {classes}"
        )
    return position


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
        data = read_dataset(table, spec.target or "", *options_of(spec), fold=spec.fold)
        name = f"input{table.suffix or '.csv'}"
        content = table.path.read_bytes()
    recorded = spec.model_copy(update={"path": str(run_folder / name), "name": spec.label})
    return recorded, _from_table(spec, data, table.name, sha256(content), Path()), {name: content}


def read_download(
    download: Download,
    name: str,
    target: str | None,
    roles: Roles,
    options: ReadOptions,
    *,
    fold: str | None = None,
) -> Dataset:
    source = download.source(name)
    notes = []
    if download.is_deactivated:
        notes.append("OpenML has deactivated this set, which often means that it has a fault")
    targets = _columns_in(download.target, source)
    if target is None and len(targets) != 1:
        stated = f"the targets {listing(map(repr, targets))}" if targets else "no target"
        raise RogeoError(f"{name} states {stated}; name one as `target` in the config")
    chosen = source.resolve(target or targets[0])
    ignored = [column for entry in download.ignore for column in _columns_in(entry, source)]
    if chosen in map(source.find, targets):  # The other targets would give this one away.
        ignored += targets
    absent = [column for column in ignored if not source.find(column)]
    if absent:
        notes.append(f"OpenML says to ignore {listing(map(repr, absent))}, which the set lacks")
    excluded = [column for column in map(source.find, ignored) if column and column != chosen]
    data = infer(source, chosen, replace(roles, exclude=[*roles.exclude, *excluded]), options, fold)
    return replace(data, notes=notes + data.notes)


def _columns_in(entry: str | None, source: Source) -> list[str]:
    """The columns that a description's entry names: one, or several separated by commas."""
    if not entry or source.find(entry):
        return [entry] if entry else []
    return [name.strip(' "') for name in entry.split(",")]
