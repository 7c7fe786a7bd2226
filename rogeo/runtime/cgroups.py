"""The limits that Linux's control groups put on this process, as containers and job queues do."""

from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path

_MEMBERSHIP, _MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def memory_caps() -> Iterator[int]:
    """Yield each cap on this process's memory, in bytes."""
    for folder in _folders("memory"):
        # Versions 2 and 1 name the file differently.
        for name in ("memory.max", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # The file is absent, or it says "max".
                yield int((folder / name).read_text())


def core_count() -> int:
    """The cores that this process may keep busy. joblib alone sees only the top group's quota."""
    from joblib import cpu_count  # This is slow to import, and predicting does not need it.

    counts = [cpu_count()]
    for folder in _folders("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((folder / n).read_text() for n in names).split())
                counts += [ceil(quota / period)] if quota > 0 else []
    return min(counts)


def _folders(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's group and of all above it, whose limits bind it too."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)  # Version 2 names no controller.
            if not controllers or controller in controllers.split(","):
                own = Path(group.lstrip("/"))
                yield from (_MOUNT / controllers / level for level in (own, *own.parents))
