"""Python objects in a config: carried to workers as bytes, and told apart by their content."""

import io
import re
import sys
from copy import deepcopy
from dataclasses import dataclass, field
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import pandas as pd

from rogeo.errors import RogeoError, one_line
from rogeo.experiment.execution.footprint import find_module
from rogeo.runtime.files import digest, sha256

_SCALARS = (str, int, float, bool, type(None))


@dataclass(frozen=True)
class Packed:
    """An object as a pickle, with a hash of its content and a description."""

    content: bytes
    fingerprint: str
    text: str
    # The original stays in the process that packed it.
    original: Any = field(default=None, compare=False)

    def unpack(self) -> Any:
        """A copy of the object.

        Beside the original it is a deep copy, as unpickling there would rewrite a class that the
        user's script defines.
        """
        return cloudpickle.loads(self.content) if self.original is None else deepcopy(self.original)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"original": None}


def pack(value: Any) -> Any:
    """Replace every object inside plain data with its `Packed` form."""
    if type(value) in _SCALARS:
        return value
    if type(value) in (list, tuple):
        return type(value)(map(pack, value))
    if type(value) is dict and all(type(key) in _SCALARS for key in value):
        return {key: pack(item) for key, item in value.items()}
    try:
        # The order matters, as the first pickling of an object leaves a note on its class.
        content = _dump(_Packer, value)
        hashed = sha256(_dump(_Fingerprinter, value))
        return Packed(content, hashed, _text(value), value)
    except Exception as error:  # An object may refuse with any error.
        raise RogeoError(
            f"{_text(value)} cannot be sent to a worker process ({one_line(error)}); create that "
            "part inside its `fit`"
        ) from error


def as_plain(value: Any) -> Any:
    """Convert for YAML and JSON, with each object as its description in angle brackets."""
    if type(value) in _SCALARS:
        return value
    if isinstance(value, list | tuple):
        return list(map(as_plain, value))
    if isinstance(value, dict):
        return {k if type(k) in _SCALARS else str(k): as_plain(v) for k, v in value.items()}
    return f"<{value.text if isinstance(value, Packed) else _text(value)}>"


def fingerprint(value: Any) -> str:
    """A hash of packed data, in which the keys 0 and "0" differ."""

    def hashable(item: Any) -> Any:
        if isinstance(item, dict):
            return {repr(key): hashable(inner) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return list(map(hashable, item))
        return item.fingerprint if isinstance(item, Packed) else item

    return digest(hashable(value))


def _text(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        return "DataFrame"
    if isinstance(value, type | FunctionType):
        return value.__name__
    return re.sub(r" at 0x\w+", "", one_line(repr(value)))[:200]


class _Packer(cloudpickle.Pickler):
    """A pickler that includes the code of any module which a worker could not import."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.carried: list[ModuleType] = []

    def reducer_override(self, obj: Any) -> Any:
        name = obj.__module__ if isinstance(obj, type | FunctionType) else "__main__"
        module = sys.modules.get(name) if name != "__main__" else None
        is_new = module is not None and name not in cloudpickle.list_registry_pickle_by_value()
        if module and is_new and find_module(name.partition(".")[0], sys.path) is None:
            cloudpickle.register_pickle_by_value(module)
            self.carried.append(module)
        return super().reducer_override(obj)


class _Fingerprinter(_Packer):
    """A pickler for hashing, which leaves out what differs between two runs of the same code."""

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):  # The code's file and line numbers are left out.
            arguments = (obj.co_argcount, obj.co_kwonlyargcount, obj.co_varnames, obj.co_freevars)
            return (obj.co_code, obj.co_exceptiontable, obj.co_consts, obj.co_names, arguments)
        return sorted(obj, key=repr) if type(obj) in (set, frozenset) else None

    def reducer_override(self, obj: Any) -> Any:
        reduced = super().reducer_override(obj)
        if isinstance(obj, type) and isinstance(reduced, tuple) and len(reduced) > 2:
            # The random tag that cloudpickle gives a class is left out.
            return (tuple, ((obj.__name__, obj.__bases__),), *reduced[2:])
        return reduced


def _dump(cls: type[_Packer], value: Any) -> bytes:
    buffer = io.BytesIO()
    pickler = cls(buffer)
    try:
        pickler.dump(value)
    finally:
        for module in pickler.carried:
            cloudpickle.unregister_pickle_by_value(module)
    return buffer.getvalue()
