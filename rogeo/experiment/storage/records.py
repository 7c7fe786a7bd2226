"""Finished folds, one file each, named by the hash of the data and settings behind the result."""

import json
from pathlib import Path

from rogeo.experiment.task import Record
from rogeo.runtime.files import sha256, write_atomically

VERSION = 2


class RecordStore:
    def __init__(self, run_folder: Path) -> None:
        self._folder = run_folder / "records"

    def get(self, key: str) -> Record | None:
        """The stored record, or None if it is absent, damaged or another task's."""
        try:
            stored = json.loads((self._folder / f"{key}.json").read_bytes())
            is_whole = stored["checksum"] == _checksum(key, stored["record"])
            return stored["record"] if is_whole and stored["version"] == VERSION else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, record: Record) -> None:
        stored = {"version": VERSION, "checksum": _checksum(key, record), "record": record}
        write_atomically(self._folder / f"{key}.json", json.dumps(stored))

    def remove(self, key: str) -> None:
        (self._folder / f"{key}.json").unlink(missing_ok=True)


def _checksum(key: str, record: Record) -> str:
    return sha256(key + json.dumps(record))
