"""The folder that `rogeo fetch` writes: two CSV files for each set, and a manifest."""

import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from rogeo.errors import RogeoError
from rogeo.paper.method import min_max_scale
from rogeo.runtime.files import parse_versioned, sha256, write_atomically

FORMAT, VERSION = "rogeo data manifest", 1


def as_csv(X: np.ndarray, y: np.ndarray) -> str:
    """The set as CSV, with numbers that read back exactly, since rounding would break ties."""
    header = [*(f"x{number}" for number in range(1, X.shape[1] + 1)), "label"]
    rows = ([*row, label] for row, label in zip(X.tolist(), y.tolist(), strict=True))
    return "".join(",".join(map(str, row)) + "\n" for row in (header, *rows))


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._manifest = path / "manifest.json"

    def read(self, code: str) -> tuple[np.ndarray, np.ndarray, str] | None:
        """A fetched set's unscaled values, labels and source, if there is one."""
        # `data/` is a common name: another program's manifest there is no reason to stop.
        if not self._manifest.is_file() or FORMAT.encode() not in self._manifest.read_bytes():
            return None
        entry = self._sets().get(code)
        if entry is None:
            return None
        paths = [self.path / name for name in _file_names(code)]
        if not any(path.exists() for path in paths):
            return None
        for path in paths:
            if not path.is_file() or sha256(path.read_bytes()) != entry["sha256"][path.name]:
                raise RogeoError(
                    f"{path} was changed or removed after it was fetched; move any edited copy "
                    f"away and run `rogeo fetch {code}`, or pass --source bundled"
                )
        values = np.loadtxt(io.BytesIO(paths[1].read_bytes()), delimiter=",", skiprows=1)
        return values[:, :-1].copy(), values[:, -1].astype(int), f"fetched ({entry['source']})"

    def source_if_intact(self, code: str) -> str | None:
        with suppress(RogeoError):
            if self.read(code):
                return self._sets()[code]["source"]
        return None

    def write(self, sets: dict[str, tuple[np.ndarray, np.ndarray, str]]) -> None:
        """Store each code's unscaled values, labels and source, or refuse and change nothing."""
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / ".lock"):
            listed = self._sets()
            contents: dict[str, str] = {}
            for code, (X, y, source) in sets.items():
                texts = (as_csv(min_max_scale(X), y), as_csv(X, y))
                files = dict(zip(_file_names(code), texts, strict=True))
                hashes = {name: sha256(text) for name, text in files.items()}
                for name, new_hash in hashes.items():
                    self._require_ours(
                        name, {new_hash, listed.get(code, {}).get("sha256", {}).get(name)}
                    )
                contents |= files
                listed[code] = {"source": source, "rows": len(X), "sha256": hashes}
            for name, text in contents.items():
                write_atomically(self.path / name, text)
            manifest = {"format": FORMAT, "version": VERSION, "sets": listed}
            write_atomically(self._manifest, json.dumps(manifest, indent=1) + "\n")

    def _sets(self) -> dict[str, Any]:
        if not self._manifest.exists():
            return {}
        return parse_versioned(self._manifest.read_bytes(), FORMAT, VERSION, self._manifest)["sets"]

    def _require_ours(self, name: str, our_hashes: set[str | None]) -> None:
        path = self.path / name
        if path.exists() and sha256(path.read_bytes()) not in our_hashes:
            raise RogeoError(
                f"{path} was edited or not written by rogeo, so it is left alone; move it away or "
                "choose another --data-dir"
            )


def _file_names(code: str) -> tuple[str, str]:
    return f"{code}.csv", f"{code}.unscaled.csv"
