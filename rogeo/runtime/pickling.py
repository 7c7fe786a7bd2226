"""Pickles that hold no cache, whose layout a later release may change."""

from dataclasses import fields
from typing import Any


class WithoutCaches:
    """For a dataclass with cached properties: a pickle keeps, and gives back, only its fields."""

    def __getstate__(self) -> dict[str, Any]:
        return _fields_among(self, vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_fields_among(self, state))


def _fields_among(instance: Any, state: dict[str, Any]) -> dict[str, Any]:
    return {field.name: state[field.name] for field in fields(instance) if field.name in state}
