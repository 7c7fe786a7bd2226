"""A run's folder: claiming it, locking it, and replacing only the files that we wrote."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rogeo.errors import RogeoError, listing
from rogeo.experiment.storage import results
from rogeo.experiment.storage.manifest import Extent
from rogeo.migrations.run_folder import keep_results
from rogeo.runtime.files import file_sha256, parse_versioned, sha256, write_atomically

Notify = Callable[[str], None]
FAILURES = "failures.log"
# The ledger has each output's name and the hashes of what we wrote there.
_LEDGER = ".written.json"


def is_run_folder(folder: Path) -> bool:
    return (folder / _LEDGER).is_file() or _stored_version(folder) is not None


@contextmanager
def claim(folder: Path, notify: Notify) -> Iterator[None]:
    """Hold the folder for one run. A second run waits, and then finds the first one's folds."""
    if folder.exists() and not folder.is_dir():
        raise RogeoError(f"{folder} is a file; choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    # The files are listed first, as a run that starts beside this one writes its ledger before any
    # visible file.
    has_files = any(not path.name.startswith(".") for path in folder.iterdir())
    if has_files and not is_run_folder(folder):
        raise RogeoError(f"{folder} holds files that rogeo did not write; choose another --out")
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        notify(f"Another run is using {folder}; waiting for it to end.")
        lock.acquire()
    try:
        if _stored_version(folder) is not None:  # Reading the version refuses a newer format.
            manifest = folder / results.MANIFEST
            parse_versioned(manifest.read_bytes(), results.FORMAT, results.VERSION, manifest)
        if not (folder / _LEDGER).is_file():
            write_atomically(folder / _LEDGER, "{}")
        yield
    finally:
        lock.release()


def require_nothing_lost(folder: Path, extent: Extent) -> None:
    """Refuse to put a part or a selection in the place of a finished run that has more."""
    try:
        stored = results.Results.load(folder).manifest.extent
    except RogeoError:  # The folder has no finished run.
        return
    _require_within(folder, stored, extent)


def _require_within(folder: Path, stored: Extent, extent: Extent) -> None:
    lost = [name for name in stored.datasets if name not in extent.datasets]
    lost += [name for name in stored.methods if name not in extent.methods]
    if lost:
        raise RogeoError(
            f"{folder} also holds the results of {listing(lost, 5)}, which this would replace; "
            "choose another --out, or select nothing"
        )


def require_same_run(folder: Path, reported: results.Results) -> None:
    """Refuse to put a report into the folder of a run that has folds which the report lacks."""
    if not (folder / results.MANIFEST).is_file():
        return
    stored = results.Results.load(folder)
    _require_within(folder, stored.manifest.extent, reported.manifest.extent)
    if not _fits_in(stored) <= _fits_in(reported):
        raise RogeoError(
            f"{folder} holds another run, whose report this would replace; choose another --out"
        )


def _fits_in(run: results.Results) -> set[tuple[Any, ...]]:
    """What tells a run's folds from any other's. Their times do, even where their names agree."""
    columns = run.table.select(["dataset", "method", "repeat", "fold", "accuracy", "fit_seconds"])
    return set(zip(*columns.to_pydict().values(), strict=True))


def _stored_version(folder: Path) -> int | None:
    """The folder's format version, or None if its manifest is absent or damaged."""
    try:
        header = json.loads((folder / results.MANIFEST).read_bytes())
        return int(header["version"]) if header["format"] == results.FORMAT else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def set_aside_other_format(folder: Path) -> Path | None:
    """Copy any results of another format than a new run would write, and say where they are."""
    version = _stored_version(folder)
    if version is None or version >= results.VERSION:
        return None
    return keep_results(folder, version, [*_read_ledger(folder), _LEDGER])


def _read_ledger(folder: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / _LEDGER).read_bytes()))
    return {}


def write_outputs(
    folder: Path, files: dict[str, bytes], notify: Notify, remove_stale: bool = True
) -> None:
    """Write reports and configs. A file that the user has edited is kept under another name."""
    ledger = _read_ledger(folder)
    hashes = {name: [sha256(content)] for name, content in files.items()}
    # Both versions are ours until all are written, in case this process is killed in between.
    both = {name: [*ledger.get(name, []), *hashes.get(name, [])] for name in ledger | hashes}
    write_atomically(folder / _LEDGER, json.dumps(both))
    for name, ours in both.items():
        path = folder / name
        is_edited = path.is_file() and file_sha256(path) not in ours
        if name in files:
            if is_edited:
                kept = path.rename(path.with_stem(f"{path.stem}.edited-{file_sha256(path)[:6]}"))
                notify(f"{path} was edited; your version is now {kept}.")
            write_atomically(path, files[name])
        elif remove_stale and not is_edited and _is_optional(name):
            path.unlink(missing_ok=True)
    final = {name: ours for name, ours in (ledger | hashes).items() if (folder / name).exists()}
    write_atomically(folder / _LEDGER, json.dumps(final, indent=1) + "\n")


def _is_optional(name: str) -> bool:
    """Whether only some reports have this file, so that one from an earlier run may be stale."""
    in_subfolder = Path(name).parent.name in ("tables", "figures") and len(Path(name).parts) == 2
    return in_subfolder or name == FAILURES
