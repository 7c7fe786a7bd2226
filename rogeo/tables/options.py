"""What a user can say about how to read a table."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from rogeo.errors import RogeoError


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """These concern one file, so they serve in training and in prediction."""

    header: bool | None = None
    decimal: str | None = None
    day_first: bool | None = None
    missing: Sequence[str] | None = None  # replaces the words that mean missing
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise RogeoError(f"decimal must be '.' or ',', not {self.decimal!r}")
        if self.missing is not None:
            object.__setattr__(self, "missing", as_words(self.missing))


@dataclass(frozen=True, kw_only=True)
class Roles:
    """These overrule what training would infer. A column is a name, or a position from 1."""

    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    date: Sequence[str] = ()
    group: Sequence[str] = ()  # these two name at most one column each
    order: Sequence[str] = ()

    def __post_init__(self) -> None:
        for role, columns in vars(self).items():
            object.__setattr__(self, role, as_words(columns))
        if len(self.group) > 1 or len(self.order) > 1:
            raise RogeoError("group and order each take one column; combine yours into one")


def options_of(settings: object) -> tuple[Roles, ReadOptions]:
    """From anything with attributes of the same names, such as a config's data set."""

    def values_for(cls: Any) -> dict[str, Any]:
        return {field.name: getattr(settings, field.name) for field in fields(cls)}

    return Roles(**values_for(Roles)), ReadOptions(**values_for(ReadOptions))


def as_words(given: object) -> tuple[str, ...]:
    """None, one name or number, or several, as a tuple of text."""
    if given is None:
        return ()
    several = hasattr(given, "__iter__") and not isinstance(given, str)
    return tuple(map(str, given if several else [given]))  # type: ignore[call-overload]
