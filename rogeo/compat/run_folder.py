"""Run folders of format version 1, whose folds did not note the code that they ran."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rogeo.runtime.files import file_sha256, write_atomically

# What version 1 meant where it had no key.
_CONFIG = {"metric": "accuracy"}
_ENTRIES: dict[str, dict[str, Any]] = {
    "datasets": {"content_hash": None, "protocol": "stratified", "group": None, "order": None},
    "methods": {"before": [], "search_metric": "accuracy"},
    "failures": {"traceback": ""},
}


def upgrade_manifest(stored: dict[str, Any]) -> dict[str, Any]:
    """Add the later keys. A damaged manifest is left for its validation to name."""
    with suppress(KeyError, TypeError):
        stored = stored | {"config": _CONFIG | stored["config"]}
        for key, defaults in _ENTRIES.items():
            stored[key] = [defaults | entry for entry in stored[key]]
    return stored


def upgrade_records(records: list[dict[str, Any]], stored: dict[str, Any]) -> list[dict[str, Any]]:
    """Add each fold's training size: it trained on all other rows, and so on every class."""
    datasets = {data["name"]: data for data in stored["datasets"]}
    for record in records:
        data = datasets[record["dataset"]]
        record["train_rows"] = data["rows"] - len(record["rows"])
        record["train_classes"] = len(data["labels"])
    return records


def keep_results(folder: Path, outputs: Iterable[str]) -> Path:
    """Copy the results and ``outputs`` into a subfolder, before a new run replaces them."""
    kept = folder / f"version-1-{file_sha256(folder / 'run.json')[:6]}"
    if not (kept / "run.json").is_file():  # copied last, so it marks a whole copy
        for name in [*outputs, "folds.csv", "folds.parquet", "run.json"]:
            if (folder / name).is_file() and (kept / name).resolve().is_relative_to(kept.resolve()):
                write_atomically(kept / name, (folder / name).read_bytes())
    return kept


def refit_notice(folder: Path, kept: Path | None, has_resumed: bool) -> str | None:
    """Why the folder's folds are fitted again, if that is because of its version."""
    record = None if has_resumed else next(folder.glob("records/*.json"), None)
    if not kept and not (record and record.read_bytes().startswith(b'{"version": 1,')):
        return None
    return (
        f"An earlier release made {folder} without noting which code each fold ran, so its folds "
        "are refitted." + (f" Its results are kept in {kept}." if kept else "")
    )
