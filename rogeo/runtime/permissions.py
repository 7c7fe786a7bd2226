"""Keep what is made from a user's table no more readable than that table."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_GROUP, _OTHERS = stat.S_IRWXG, stat.S_IRWXO


class _Gate(NamedTuple):
    """A file, or a folder on the way to it, that not everyone may pass."""

    identity: tuple[int, int] | None  # its device and inode
    group: int | None  # This group may pass, beside the owner.


@dataclass(frozen=True)
class Readers:
    """Who may read some files. By default that is anyone."""

    gates: tuple[_Gate, ...] = ()

    @classmethod
    def of(cls, files: Iterable[Path]) -> "Readers":
        paths = {path for file in files for path in (file.resolve(), *file.resolve().parents)}
        return cls(tuple(filter(None, map(_gate, paths))))

    @classmethod
    def only_owner(cls) -> "Readers":
        return cls((_Gate(None, None),))

    def __and__(self, other: "Readers") -> "Readers":
        return Readers(self.gates + other.gates)

    def restrict(self, path: Path) -> None:
        """Take away any permissions that would let others read the file, or enter the folder."""
        # A closed folder that holds this path too keeps people from both.
        above = {_identity(folder.stat()) for folder in path.resolve().parents}
        gates = [gate for gate in self.gates if gate.identity not in above]
        if not gates:
            return
        status = path.stat()
        has_same_group = all(gate.group == status.st_gid for gate in gates)
        is_open_to_group = has_same_group and not _has_access_list(path)
        removed = _OTHERS if is_open_to_group else _GROUP | _OTHERS
        if status.st_mode & removed:
            path.chmod(stat.S_IMODE(status.st_mode) & ~removed)


def _gate(path: Path) -> _Gate | None:
    try:
        status = path.stat()
    except PermissionError:  # A relative path can lead into a folder that is closed from above.
        return _Gate(None, None)
    needed = 0o111 if path.is_dir() else 0o444
    granted = status.st_mode & needed
    if granted & _GROUP and granted & _OTHERS:
        return None
    is_open_to_group = granted & _GROUP and not _has_access_list(path)
    return _Gate(_identity(status), status.st_gid if is_open_to_group else None)


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _has_access_list(path: Path) -> bool:
    """With an access control list, the group's bits say what it may grant, but not to whom."""
    try:
        return "system.posix_acl_access" in os.listxattr(path)
    except (OSError, AttributeError):  # Only Linux, on most file systems, has such attributes.
        return False
