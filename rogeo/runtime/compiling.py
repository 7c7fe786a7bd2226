"""Kernels: inner loops that Numba compiles on first use, and caches on disk.

A newcomer waits for the compiling, so kernels are plain loops over arrays that their callers
allocate. An array expression, an allocation or even `min` inside one takes longer to compile than
the loop.

Two things here rely on names that their libraries do not promise to keep, which is why
pyproject.toml gives Numba an upper bound. One is the check for a damaged cache, and the other is
the request for the widest vector instructions.
"""

import inspect
import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import IndexDataCacheFile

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
            compiled._cache._cache_file.__class__ = _CheckedCacheFile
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


class _CheckedCacheFile(IndexDataCacheFile):
    """A kernel's cache, in which a damaged or unwritable file only costs another compilation.

    Machine code carries a checksum, since running it with a block of zeros would crash.
    """

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError, ValueError):
            super().save(key, data)

    def _load_index(self) -> dict[Any, str]:
        try:
            return super()._load_index()
        except Exception:  # A damaged pickle may raise anything.
            return {}

    def _dump(self, obj: Any) -> bytes:
        content = super()._dump(obj)
        return content + zlib.crc32(content).to_bytes(4)

    def _load_data(self, name: str) -> Any:
        content = b"" if "\0" in name else Path(self._data_path(name)).read_bytes()
        is_whole = content[:-4] and content[-4:] == zlib.crc32(content[:-4]).to_bytes(4)
        return pickle.loads(content) if is_whole else None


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
