"""A fold's footprint: the name and hash of the code that it ran, to tell when it is stale.

A worker notes each module as it loads it. A later run finds the same names without importing them.
"""

import os
import sys
from collections.abc import Iterable
from functools import cache
from importlib import invalidate_caches, metadata
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

import rogeo
from rogeo.errors import listing
from rogeo.experiment.storage.provenance import library_versions
from rogeo.runtime.files import digest, sha256

Footprint = dict[str, str]

# No fold runs the code in folders of these names, which only shows results.
_PRESENTATION = {"documents", "report", "commands"}
_OURS = "rogeo's fitting code"
_INSTALLED_IN = {"site-packages", "dist-packages"}
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


@cache
def own_footprint() -> Footprint:
    """The part that every fold has: rogeo's fitting code, and the numerical libraries' versions."""
    versions = library_versions() | {"pandas": metadata.version("pandas")}
    return {_OURS: _hash_files(fitting_files())} | versions


def outside_part(footprint: Footprint) -> Footprint:
    """The modules that a method brought, less any that it loaded by a path on its own machine."""
    own = own_footprint()
    return {name: h for name, h in footprint.items() if name not in own and not os.path.isabs(name)}


def fitting_files() -> list[Path]:
    """The files of rogeo that a fold could run, and so in which an edit could change its result."""
    package = Path(rogeo.__file__).parent
    files = sorted(package.rglob("*.py"))
    return [path for path in files if _PRESENTATION.isdisjoint(path.relative_to(package).parts)]


def find_module(name: str, search_path: Iterable[str]) -> ModuleSpec | None:
    """Find where a module would be imported from, without importing it."""
    top, *parts = name.split(".")
    specs = (
        finder.find_spec(top, list(search_path) if finder is PathFinder else None)
        for finder in sys.meta_path
    )
    spec = next(filter(None, specs), None)
    for part in parts:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or []))
    return spec


class CurrentCode:
    """The hashes of the code as it is now on this machine. Each is computed once."""

    def __init__(self, search_path: list[str]) -> None:
        invalidate_caches()
        self._search_path = search_path
        self._hashes: dict[str, str | None] = dict(own_footprint())
        self._distributions = cache(metadata.packages_distributions)

    def changed(self, footprint: Footprint) -> list[str]:
        return [name for name, then in footprint.items() if self.hash_of(name) != then]

    def mismatch(self, footprint: Footprint) -> str | None:
        """How the code that a worker has just run differs from this, if it does."""
        # A file that was loaded by its path may be a worker's own temporary one.
        names = [name for name in self.changed(footprint) if not os.path.isabs(name)]
        return f"the worker's {listing(names, 3)} differs from this machine's" if names else None

    def hash_of(self, name: str) -> str | None:
        """The hash of a module, or of a file that was loaded by its path, or None if it is gone."""
        if name not in self._hashes:
            try:
                is_path = os.path.isabs(name)
                self._hashes[name] = _hash_files([Path(name)]) if is_path else self._module(name)
            except OSError:
                self._hashes[name] = None
        return self._hashes[name]

    def _module(self, name: str) -> str | None:
        spec = find_module(name, self._search_path)
        if spec is None:
            return None
        folders = list(spec.submodule_search_locations or [])
        own = [Path(spec.origin)] if spec.origin and spec.has_location else []
        if not any(map(is_installed, [*own, *map(Path, folders)])):
            return _hash_files(own)
        # An installed package counts whole, and its version stands for its compiled parts.
        sources = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
        versions = sorted({metadata.version(d) for d in self._distributions().get(name, [])})
        return digest([versions, _hash_files(sources or own)])


class Recorder:
    """Records the footprint of all code that a worker loads after this is made."""

    def __init__(self) -> None:
        self._ignored = {name.partition(".")[0] for name in sys.modules}
        self._current = CurrentCode(sys.path.copy())
        self._search_path = sys.path.copy()
        self._footprint: Footprint = {}
        self._seen: set[str] = set()
        cached_code = SourceFileLoader.get_code

        def get_code(loader: Any, name: str) -> Any:
            if is_installed(loader.path) or is_standard(loader.path):
                return cached_code(loader, name)
            # A .pyc file is never used, as it misses an edit of the same size in the same second.
            source = loader.get_data(loader.path)
            if name.partition(".")[0] != "rogeo":
                self._note(name, loader.path, _hash_sources([source]))
            return loader.source_to_code(source, loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]

    def footprint(self) -> Footprint:
        for name in sys.modules.keys() - self._seen:
            self._seen.add(name)
            path = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            top = name.partition(".")[0]
            if not isinstance(path, str) or top in self._ignored or is_standard(path):
                continue
            if is_installed(path):
                found = self._current.hash_of(top)
                if found:
                    self._footprint[top] = found
            elif path.endswith(tuple(EXTENSION_SUFFIXES)):
                self._note(name, path, _hash_files([Path(path)]))
        return own_footprint() | self._footprint

    def _note(self, name: str, path: str, found: str) -> None:
        spec = find_module(name, self._search_path)
        self._footprint[name if spec and spec.origin == path else os.path.abspath(path)] = found


def is_standard(path: str) -> bool:
    return path.startswith(_STANDARD_LIBRARY) and not is_installed(path)


def is_installed(path: str | Path) -> bool:
    return not _INSTALLED_IN.isdisjoint(str(path).split(os.sep))


def _hash_files(paths: list[Path]) -> str:
    return _hash_sources(path.read_bytes() for path in paths)


def _hash_sources(sources: Iterable[bytes]) -> str:
    return digest([sha256(source.replace(b"\r\n", b"\n")) for source in sources])
