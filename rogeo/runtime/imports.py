"""Find what a dotted name such as ``mine.Classifier`` refers to."""

from importlib import import_module
from typing import Any, TypeGuard

from rogeo.errors import RogeoError, one_line


def is_import_path(value: object) -> TypeGuard[str]:
    parts = value.split(".") if isinstance(value, str) else []
    return len(parts) > 1 and all(part.isidentifier() and part != "__main__" for part in parts)


def import_named(path: str) -> Any:
    module, _, name = path.rpartition(".")
    try:
        return getattr(import_module(module), name)
    except (Exception, SystemExit) as error:  # Importing runs the module, which may do anything.
        cause = f"{type(error).__name__}: {one_line(error)}"
        raise RogeoError(f"cannot import {path}: {cause}") from error
