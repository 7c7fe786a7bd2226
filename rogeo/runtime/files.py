"""Atomic writing and content hashes."""

import hashlib
import json
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from rogeo.errors import RogeoError
from rogeo.runtime.permissions import Readers


def write_atomically(path: Path, content: bytes | str, readers: Readers | None = None) -> None:
    """Write a file so that readers see the old one or the whole new one, even after a kill.

    A file that is replaced passes on its permissions, as far as ``readers`` allows.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with scratch.open("xb") as file:
            if path.is_file():
                # We may not belong to that group, and Windows has no groups.
                with suppress(OSError, AttributeError):
                    os.chown(scratch, -1, path.stat().st_gid)
                shutil.copymode(path, scratch)
            if readers:
                readers.restrict(scratch)
            file.write(content.encode() if isinstance(content, str) else content)
        os.replace(scratch, path)
    except OSError as error:
        raise RogeoError(f"cannot write {path}: {error.strerror}") from error
    finally:
        scratch.unlink(missing_ok=True)


def require_writable(path: Path, option: str = "--out") -> None:
    """Refuse a path that cannot be written, before the work whose result is to go there."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    try:
        try_writing_in(folder)
    except OSError as error:
        raise RogeoError(
            f"cannot write {path}: {error.strerror}; choose another {option}"
        ) from error


def try_writing_in(folder: Path) -> None:
    """Create a file and delete it, or raise `OSError`.

    This avoids `tempfile`, which on Windows before Python 3.13 retries a folder that denies access
    two billion times (CPython's issue 66305).
    """
    scratch = folder / f".{uuid.uuid4().hex}.tmp"
    scratch.touch(exist_ok=False)
    scratch.unlink()


def sha256(content: bytes | str) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: Any) -> str:
    """Hash JSON-like data, whatever the order of its keys."""
    return sha256(json.dumps(value, sort_keys=True))


def parse_versioned(content: bytes, kind: str, version: int, path: Path) -> dict[str, Any]:
    """Parse one of our JSON headers, refusing foreign files and newer formats."""
    try:
        header = json.loads(content)
    except ValueError:
        header = None
    if not (
        isinstance(header, dict)
        and header.get("format") == kind
        and isinstance(header.get("version"), int)
    ):
        raise RogeoError(f"{path} is not a {kind} file, or is damaged; choose another path")
    if header["version"] > version:
        raise RogeoError(
            f"{path} has format version {header['version']}, newer than the {version} that this "
            "release reads; upgrade rogeo"
        )
    return header
