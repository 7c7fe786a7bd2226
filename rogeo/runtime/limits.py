"""The memory and work limits, checked before a job allocates or starts."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from rogeo.errors import LimitError, RogeoError
from rogeo.runtime.address_space import GIB

DEFAULT_MAX_WORK = 2e10
# A job this small always fits, and asking the system would take longer than the job.
_ALWAYS_FITS = 32 * 2**20
_LARGEST_SETTING = 1e200  # This is still finite in bytes.

_MEMBERSHIP, _MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For cgroups v2 and v1: the cap, the use, and the part of that use which is only a cache of files.
_MEMORY_NAMES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def work_limit() -> float:
    """The most tests that one search may make: pairs of rows in a scan, or visits in a tree."""
    return _setting("ROGEO_MAX_WORK") or DEFAULT_MAX_WORK


def memory_limit() -> float:
    """The most bytes that one job may allocate: the user's setting, else 80% of what is free."""
    setting = _setting("ROGEO_MAX_MEMORY_GB")
    if setting:
        return setting * GIB
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            cap = process.rlimit(resource)[0]
            if cap != psutil.RLIM_INFINITY:
                room.append(cap - taken)
        room += _left_under_cgroups()
    return 0.8 * max(0, min(room))


def fits_in_memory(n_bytes: float) -> bool:
    if n_bytes <= _ALWAYS_FITS and "ROGEO_MAX_MEMORY_GB" not in os.environ:
        return True
    return n_bytes <= memory_limit()


def require_memory(n_bytes: float, job: str, remedy: str) -> None:
    """Raise `LimitError` if the job needs more memory than the limit allows."""
    if not fits_in_memory(n_bytes):
        raise LimitError(
            f"{job} needs about {n_bytes / GIB:,.2f} GiB of memory and the limit is "
            f"{memory_limit() / GIB:,.2f} GiB; {remedy}, or raise ROGEO_MAX_MEMORY_GB"
        )


def _setting(name: str) -> float | None:
    text = os.environ.get(name)
    if not text:
        return None
    with suppress(ValueError):
        if 0 < float(text) < _LARGEST_SETTING:
            return float(text)
    raise RogeoError(f"{name} must be a finite number above 0, with no unit, not {text!r}")


def _left_under_cgroups() -> Iterator[int]:
    """Yield the bytes left under each cap of Linux's control groups, as in a container."""
    for folder in _cgroup_folders():
        for cap_file, used_file, reclaimable_name in _MEMORY_NAMES:
            with suppress(OSError, ValueError):  # The files are absent, or the cap says "max".
                cap, used = (int((folder / name).read_text()) for name in (cap_file, used_file))
                yield cap - used + _memory_statistics(folder).get(reclaimable_name, 0)


def _memory_statistics(folder: Path) -> dict[str, int]:
    try:
        lines = (folder / "memory.stat").read_text().splitlines()
    except OSError:  # Some sandboxes offer only the cap and the use.
        return {}
    return {name: int(count) for name, count in map(str.split, lines)}


def _cgroup_folders() -> Iterator[Path]:
    """Yield the folders of this process's group and of all above it, whose limits bind it too."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)  # Version 2 names no controller.
            if not controllers or "memory" in controllers.split(","):
                own = Path(group.lstrip("/"))
                yield from (_MOUNT / controllers / level for level in (own, *own.parents))
