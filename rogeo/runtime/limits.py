"""The memory and work limits, checked before a job allocates or starts."""

import os
import sys
from contextlib import suppress

import psutil

from rogeo.errors import LimitError, RogeoError
from rogeo.runtime.address_space import GIB
from rogeo.runtime.cgroups import memory_left

DEFAULT_MAX_WORK = 2e10
# A job this small always fits, and asking the system would take longer than the job.
_ALWAYS_FITS = 32 * 2**20
_LARGEST_SETTING = 1e200  # This is still finite in bytes.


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
        room += memory_left()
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
