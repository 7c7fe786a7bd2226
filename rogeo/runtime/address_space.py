"""Start safely under ``ulimit -v`` or ``-d``, before any scientific library is loaded.

Those libraries reserve far more addresses than they use, and OpenBLAS retries for ever when it is
denied some. So a cap that cannot hold them is refused, and a tight one gets fewer threads.
"""

import ctypes
import os
import sys

from rogeo.errors import LimitError

GIB = 2**30
# A thread's buffers and stacks take about 150 MiB, and the rest is for data.
_BYTES_PER_THREAD = GIB // 2
_M_ARENA_MAX = -8


def require_address_space() -> float:
    """Refuse a memory cap that the libraries cannot load in, and return the bytes to spare."""
    if sys.platform != "linux":  # Elsewhere such caps are absent or not enforced.
        return float("inf")
    import resource

    spare = float("inf")
    for flag, kind, needed in (
        ("v", resource.RLIMIT_AS, GIB),
        ("d", resource.RLIMIT_DATA, GIB / 2),
    ):
        cap = resource.getrlimit(kind)[0]
        if cap == resource.RLIM_INFINITY:
            continue
        if cap < needed:
            raise LimitError(
                f"`ulimit -{flag}` allows {cap / GIB:.2f} GiB of memory, and rogeo's libraries "
                f"need {needed / GIB:g} GiB; raise it to {needed // 1024:.0f} or more"
            )
        spare = min(spare, cap - needed)
    return spare


def fit_libraries_to_address_space() -> None:
    """Set the libraries' threads and allocators to fit a memory cap. Only commands call this."""
    spare = require_address_space()
    if spare == float("inf"):
        return
    # Arrow's own allocator reserves a gigabyte.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # glibc reserves 64 MiB for the heap of each thread, unless they share one.
    os.environ["MALLOC_ARENA_MAX"] = "1"  # This reaches the processes that this one starts.
    libc = ctypes.CDLL(None)
    if hasattr(libc, "mallopt"):
        libc.mallopt(_M_ARENA_MAX, 1)
    most = 1 + int(spare // _BYTES_PER_THREAD)
    if most >= (os.cpu_count() or 1):
        return
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        asked = os.environ.get(name) or os.environ.get("OMP_NUM_THREADS", "")
        os.environ[name] = str(min(most, int(asked) or most) if asked.isdecimal() else most)
