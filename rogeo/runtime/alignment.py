"""Arrays aligned to the cache, for the kernels' vector instructions."""

import numpy as np
from numpy.typing import DTypeLike

_CACHE_LINE = 64


def aligned(size: int, dtype: DTypeLike) -> np.ndarray:
    """An empty array that starts on a cache line, so that no vector load straddles two lines."""
    n_bytes = size * np.dtype(dtype).itemsize
    room = np.empty(n_bytes + _CACHE_LINE, dtype=np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    return room[start : start + n_bytes].view(dtype)
