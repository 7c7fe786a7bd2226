"""The caps that Linux's control groups put on this process's memory, as in a container."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP, _MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For versions 2 and 1: the cap, the use, and the part of that use which is only a cache of files.
_MEMORY_NAMES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def memory_left() -> Iterator[int]:
    """Yield the bytes left under each cap, which all processes of its group share."""
    for folder in _folders():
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


def _folders() -> Iterator[Path]:
    """Yield the folders of this process's group and of all above it, whose limits bind it too."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)  # Version 2 names no controller.
            if not controllers or "memory" in controllers.split(","):
                own = Path(group.lstrip("/"))
                yield from (_MOUNT / controllers / level for level in (own, *own.parents))
