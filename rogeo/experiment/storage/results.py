"""A finished run, and its stored form: `run.json` and `folds.parquet`."""

import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import ValidationError

from rogeo.errors import RogeoError
from rogeo.evaluation.conditions import NAMES, Condition
from rogeo.experiment.storage.manifest import Manifest
from rogeo.migrations.run_folder import upgrade
from rogeo.runtime.files import parse_versioned, sha256, write_atomically

FORMAT, VERSION = "rogeo run", 4
MANIFEST, FOLDS = "run.json", "folds.parquet"

_SECONDS = ("fit", "refit", "listed", "sampled", "predict")
_CSV_COLUMNS = {
    "dataset": pa.string(),
    "method": pa.string(),
    "repeat": pa.int64(),
    "fold": pa.int64(),
    "accuracy": pa.float64(),
    **{f"{kind}_seconds": pa.float64() for kind in _SECONDS},
    "lam": pa.float64(),
    **dict.fromkeys(("cbps", "nodes", "model_bytes", "peak_bytes"), pa.int64()),
    **dict.fromkeys(("chosen", "warning", "machine"), pa.string()),
    "disagreement": pa.float64(),
}
_OTHER_COLUMNS = {
    **dict.fromkeys(("rows", "truth", "predicted"), pa.list_(pa.int32())),
    **dict.fromkeys(("scores", "probabilities"), pa.list_(pa.float64())),
    **dict.fromkeys((*NAMES, "sizing_seconds"), pa.float64()),
    **dict.fromkeys(("train_rows", "train_classes"), pa.int64()),
    **dict.fromkeys(("at_edge", "bounds", "at_bounds"), pa.list_(pa.string())),
    "source_rows": pa.list_(pa.int32()),
}
_SCHEMA = pa.schema(_CSV_COLUMNS | _OTHER_COLUMNS)


@dataclass(frozen=True)
class Results:
    manifest: Manifest
    table: pa.Table  # one row for each finished fold

    @classmethod
    def of(cls, manifest: Manifest, records: list[dict[str, Any]]) -> "Results":
        return cls(manifest, pa.Table.from_pylist(records, _SCHEMA))

    @property
    def conditions(self) -> dict[str, list[float]]:
        return self.manifest.config.conditions

    def csv_table(self) -> pa.Table:
        return self.table.select([*_CSV_COLUMNS, *self.conditions])

    def folds_under(self, condition: Condition) -> pd.DataFrame:
        table = self.table
        for name, value in condition.items():
            table = table.filter(pc.field(name) == value)
        return table.to_pandas().sort_values(["repeat", "fold"], kind="stable")

    def save(self, folder: Path) -> None:
        buffer = io.BytesIO()
        # Scores seldom repeat, so a dictionary would only add to their size.
        pq.write_table(self.table, buffer, compression="zstd", use_dictionary=False)
        header = {"format": FORMAT, "version": VERSION, "folds_sha256": sha256(buffer.getvalue())}
        write_atomically(folder / FOLDS, buffer.getvalue())
        text = json.dumps(header | self.manifest.model_dump(), indent=1, ensure_ascii=False)
        # A path may have a lone surrogate, for a byte that is not UTF-8. JSON reads its code back.
        write_atomically(folder / MANIFEST, f"{text}\n".encode(errors="backslashreplace"))

    @classmethod
    def load(cls, folder: Path) -> "Results":
        path = folder / MANIFEST
        if not path.is_file():
            raise RogeoError(
                f"{folder} holds no finished run; start one, or finish it, with `rogeo run`"
            )
        stored = parse_versioned(path.read_bytes(), FORMAT, VERSION, path)
        content = (folder / FOLDS).read_bytes() if (folder / FOLDS).is_file() else b""
        if sha256(content) != stored.get("folds_sha256"):
            raise RogeoError(
                f"{folder / FOLDS} is missing or damaged; repeat the run to restore it"
            )
        table = pq.ParquetFile(io.BytesIO(content)).read()
        if stored["version"] < VERSION:
            stored, records = upgrade(stored, table.to_pylist())
            table = pa.Table.from_pylist(records, _SCHEMA)
        try:
            manifest = Manifest.model_validate(stored)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or first["msg"].removeprefix("Value error, ")
            raise _damaged(path, place) from error
        for column, entries in (("dataset", manifest.datasets), ("method", manifest.methods)):
            if set(table[column].unique().to_pylist()) - {entry.name for entry in entries}:
                raise _damaged(path, f"{column}s")
        return cls(manifest, table)


def _damaged(path: Path, place: str) -> RogeoError:
    return RogeoError(f"{path} is damaged ({place}); repeat the run to restore it")
