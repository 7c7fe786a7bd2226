"""A finished run, and its stored form: `run.json` and `folds.parquet`."""

import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rogeo.errors import RogeoError
from rogeo.runtime.files import parse_versioned, sha256, write_atomically

FORMAT, VERSION = "rogeo run", 1
MANIFEST, FOLDS = "run.json", "folds.parquet"

_SECONDS = ("fit", "refit", "listed", "sampled", "predict")
FOLD_COLUMNS = {
    "dataset": pa.string(),
    "method": pa.string(),
    "repeat": pa.int64(),
    "fold": pa.int64(),
    "accuracy": pa.float64(),
    **{f"{kind}_seconds": pa.float64() for kind in _SECONDS},
    "lam": pa.float64(),
    **dict.fromkeys(("cbps", "nodes", "model_bytes", "peak_bytes"), pa.int64()),
    **dict.fromkeys(("chosen", "warning", "machine"), pa.string()),
}
ROW_COLUMNS = {
    **dict.fromkeys(("rows", "truth", "predicted"), pa.list_(pa.int32())),
    **dict.fromkeys(("scores", "probabilities"), pa.list_(pa.float64())),
}
_SCHEMA = pa.schema(FOLD_COLUMNS | ROW_COLUMNS)


@dataclass(frozen=True)
class Run:
    manifest: dict[str, Any]  # config, datasets, methods, failures, software, finished
    table: pa.Table  # one row for each finished fold

    @classmethod
    def of(cls, manifest: dict[str, Any], records: list[dict[str, Any]]) -> "Run":
        return cls(manifest, pa.Table.from_pylist(records, _SCHEMA))

    def folds(self) -> pd.DataFrame:
        return self.table.to_pandas()

    def save(self, folder: Path) -> None:
        buffer = io.BytesIO()
        pq.write_table(self.table, buffer, compression="zstd")
        header = {"format": FORMAT, "version": VERSION, "folds_sha256": sha256(buffer.getvalue())}
        write_atomically(folder / FOLDS, buffer.getvalue())
        text = json.dumps(header | self.manifest, indent=1, ensure_ascii=False)
        write_atomically(folder / MANIFEST, text + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Run":
        if not (folder / MANIFEST).is_file():
            raise RogeoError(
                f"{folder} holds no finished run; start one, or finish it, with `rogeo run`"
            )
        path = folder / MANIFEST
        manifest = parse_versioned(path.read_bytes(), FORMAT, VERSION, path)
        content = (folder / FOLDS).read_bytes() if (folder / FOLDS).is_file() else b""
        if sha256(content) != manifest.pop("folds_sha256", None):
            raise RogeoError(
                f"{folder / FOLDS} is missing or damaged; repeat the run to restore it"
            )
        return cls(manifest, pq.ParquetFile(io.BytesIO(content)).read())
