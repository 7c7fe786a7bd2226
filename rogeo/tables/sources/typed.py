"""Convert typed values, from Arrow or from Python, to a column's arrays."""

import datetime as dt
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rogeo.tables.cells import TEXT, UNCOMPUTED, Parts
from rogeo.tables.workbooks.xlsx import Formula


def _as_moment(value: Any) -> dt.datetime:
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    return value if isinstance(value, dt.datetime) else dt.datetime.combine(value, dt.time())


def _as_text(value: Any) -> str | None:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)) or None


# The order matters, since a bool is also an int and a Formula is also a str.
_PYTHON_TYPES: list[tuple[Any, pa.DataType, Callable[[Any], Any]]] = [
    (Formula, UNCOMPUTED, str.encode),
    (bool | np.bool_, pa.bool_(), bool),
    (dt.timedelta | np.timedelta64, pa.duration("us"), lambda value: value),
    (int | np.integer, pa.int64(), int),
    (np.float32 | np.float16, pa.float32(), float),
    (float | np.floating | Decimal, pa.float64(), float),
    (dt.date | np.datetime64, pa.timestamp("us"), _as_moment),
    (dt.time, pa.time64("us"), lambda value: value),
    (object, TEXT, _as_text),
]


def python_parts(values: Sequence[Any]) -> Parts:
    """Convert Python values to one Arrow array for each type among them. None is a gap."""
    by_type: dict[int, list[Any]] = {}
    for position, value in enumerate(values):
        if value is not None:
            # Only as text does a huge number keep its digits, and a time its own zone.
            is_huge = type(value) in (int, np.uint64) and abs(value) >= 2**63
            is_zoned = isinstance(value, dt.datetime) and value.tzinfo is not None
            found = _entry_for(str if is_huge or is_zoned else type(value))  # type: ignore[arg-type]
            if found not in by_type:
                by_type[found] = [None] * len(values)
            by_type[found][position] = _PYTHON_TYPES[found][2](value)
    return tuple(pa.array(by_type[found], _PYTHON_TYPES[found][1]) for found in sorted(by_type))


@cache
def _entry_for(kind: type) -> int:
    return next(i for i, entry in enumerate(_PYTHON_TYPES) if issubclass(kind, entry[0]))


def arrow_parts(array: pa.Array | pa.ChunkedArray) -> Parts:
    kind = array.type
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_integer(kind) or kind in (pa.float64(), pa.float32(), TEXT):
        return (array,)
    # pandas stores its periods and intervals so.
    if getattr(kind, "extension_name", "").startswith("pandas."):
        return python_parts(array.to_pandas().to_numpy(object, na_value=None))
    if pa.types.is_dictionary(kind):
        return tuple(pc.take(part, array.indices) for part in arrow_parts(array.dictionary))
    if pa.types.is_floating(kind):
        return (array.cast(pa.float32()),)
    if pa.types.is_string(kind) or pa.types.is_string_view(kind):
        return (array.cast(TEXT),)
    if pa.types.is_null(kind):
        return ()
    is_interval = pa.types.is_interval(kind)
    if pa.types.is_decimal(kind) or (pa.types.is_primitive(kind) and not is_interval):
        return (array,)
    return python_parts(array.to_pylist())  # Bytes, lists and the like can only be categories.
