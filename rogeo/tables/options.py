"""The options by which a user says how to read a table.

Each is declared once, here. The commands' flags and a config's keys are made from these fields.
"""

from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, Literal

from rogeo.errors import RogeoError


def option(meaning: str, flags: str | None = None, shown_default: str | bool = True) -> Any:
    """A dataclass field that is unset by default, with its help text and any special flags."""
    return field(default=None, metadata={"help": meaning, "flags": flags, "default": shown_default})


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Options about one file, which serve in training and in prediction."""

    missing: list[str] | None = option("One more word that means missing; repeatable.")
    default_missing: bool | None = option(
        "Whether NA, ? and the like mean missing.", "--default-missing/--no-default-missing", "yes"
    )
    header: bool | None = option(
        "Whether a row names the columns.", "--header/--no-header", "guess"
    )
    decimal: Literal[".", ","] | None = option("The decimal mark, where 1,234 leaves it open.")
    day_first: bool | None = option(
        "The order, where 01/02/2024 leaves it open.", "--day-first/--month-first"
    )
    encoding: str | None = option("A text file's encoding, such as cp1250.", shown_default="guess")
    sheet: str | None = option("The sheet of a workbook.")
    header_row: int | None = option(
        "The line or row, from 1, that names the columns.", shown_default="guess"
    )

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise RogeoError(f"decimal must be '.' or ',', not {self.decimal!r}")
        row = self.header_row
        if row is not None:
            if isinstance(row, bool) or not isinstance(row, Integral) or not 0 < row < 2**31:
                raise RogeoError(f"--header-row is a row's number, counted from 1, not {row!r}")
            if self.header is False:
                raise RogeoError("--header-row and --no-header contradict each other; give one")
        if self.missing is not None:
            object.__setattr__(self, "missing", list(as_words(self.missing)))


@dataclass(frozen=True, kw_only=True)
class Roles:
    """Options that overrule what training would infer. A column is a name, or a position from 1."""

    exclude: list[str] = option("A column to leave out; repeatable.")
    categorical: list[str] = option("A column to read as categories; repeatable.")
    numeric: list[str] = option("A column to keep as numbers; repeatable.")
    date: list[str] = option("A column of dates to use; repeatable. The first orders the folds.")
    group: str | None = option("A column, such as a patient, whose rows are tested together.")
    order: str | None = option("A column of dates or numbers; tests always come after training.")

    def __post_init__(self) -> None:
        if self.order is False:  # That forbids an order, and names no column.
            object.__setattr__(self, "order", None)
        for role in fields(self):
            columns = list(as_words(getattr(self, role.name)))
            takes_several = role.type == list[str]
            if len(columns) > 1 and not takes_several:
                raise RogeoError("group and order each take one column; combine yours into one")
            object.__setattr__(
                self, role.name, columns if takes_several else next(iter(columns), None)
            )


def options_of(settings: object) -> tuple[Roles, ReadOptions]:
    """Gather the options from an object with attributes of their names, like `DatasetSpec`."""

    def values_for(cls: Any) -> dict[str, Any]:
        return {item.name: getattr(settings, item.name) for item in fields(cls)}

    return Roles(**values_for(Roles)), ReadOptions(**values_for(ReadOptions))


def as_words(given: object) -> tuple[str, ...]:
    """Turn None, one name or number, or several, into a tuple of text."""
    if given is None:
        return ()
    several = hasattr(given, "__iter__") and not isinstance(given, str)
    return tuple(map(str, given if several else [given]))  # type: ignore[call-overload]
