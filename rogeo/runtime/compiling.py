"""Kernels: inner loops that Numba compiles on first use, and caches on disk.

A newcomer waits for the compiling, so kernels are plain loops over arrays that their callers
allocate. An array expression, an allocation or even `min` inside one takes longer to compile than
the loop.

The request for the widest vector instructions relies on a detail that llvmlite does not promise to
keep, which is why pyproject.toml gives Numba an upper bound.
"""

import inspect
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from rogeo.errors import RogeoError
from rogeo.runtime.files import try_writing_in
from rogeo.runtime.progress import announce

Function = Callable[..., Any]

_compile: Any = partial(numba.njit, nogil=True, error_model="numpy")
_kernels: set[Function] = set()


def helper(fastmath: set[str] | bool = False) -> Callable[[Function], Function]:
    """Compile a function that only kernels call."""
    return _compile(fastmath=fastmath)


def kernel(fastmath: set[str] | bool = False) -> Callable[[Function], Function]:
    """Compile a function that Python calls. It releases the GIL and checks no index."""

    def compile_lazily(function: Function) -> Function:
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return _refuse_to_interpret
        # Numba watches only a kernel's own file, and names the cache after the kernel.
        function.__qualname__ += f"_{_borrowed_code(function):08x}"
        compiled = _compile(function, fastmath=fastmath)
        _kernels.add(function)
        # Numba raises RuntimeError if neither the package's folder nor the home folder is writable.
        with suppress(RuntimeError, OSError):
            if sys.platform == "win32":  # Numba's own check would hang on a folder that is denied.
                try_writing_in(_cache_folder(function))
            compiled.enable_caching()
        return compiled

    return compile_lazily


def _cache_folder(function: Function) -> Path:
    """The first folder in which Numba tries to cache a kernel. It is created if it is missing."""
    beside_source = Path(inspect.getfile(function)).with_name("__pycache__")
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or beside_source)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _refuse_to_interpret(*_: Any) -> None:
    raise RogeoError("rogeo's inner loops run only when compiled; unset NUMBA_DISABLE_JIT")


def _widen(_: Any) -> Any:
    def mark(context: Any, builder: Any, *_: Any) -> Any:
        # It is added as to a plain set, since llvmlite's own `add` takes only the attributes that
        # it lists.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')
        return context.get_dummy_value()

    return numba.void(), mark


# Call it first in a kernel with long loops. LLVM leaves AVX-512's width unused unless it is asked.
use_widest_vectors: Any = numba.extending.intrinsic(_widen)


def _borrowed_code(function: Function) -> int:
    """A checksum of the files that define the helpers which ``function`` can see."""
    helpers = [v for v in function.__globals__.values() if numba.extending.is_jitted(v)]
    files = sorted({inspect.getfile(found.py_func) for found in helpers})
    return zlib.crc32(b"".join(map(_source, files)))


@cache
def _source(file: str) -> bytes:
    return Path(file).read_bytes()


class _Announcer(event.Listener):
    has_spoken = False

    def on_start(self, started: event.Event) -> None:
        if not self.has_spoken and started.data["dispatcher"].py_func in _kernels:
            self.has_spoken = announce("Compiling code on its first use, for a few seconds.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
