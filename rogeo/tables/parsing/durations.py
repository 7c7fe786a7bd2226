"""Durations and clock times, such as 12:35, 1:02:10 and 2 days 11:26:40, as numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rogeo.tables.cells import matches

# 12:35 is read as 755, which may be seconds or minutes. So if training had only two fields, or only
# three, a cell of the other kind is refused, as nothing says which field holds the minutes.
TWO_FIELDS, THREE_FIELDS, EITHER = "m:s", "h:m:s", "[h:]m:s"
_LAST_FIELD = r":[0-5]\d(?:[.,]\d+)?"
_HOURS = r"(?:-?\d+ days?,? \+?)?\d+"  # Days may come first, as pandas and Python write them.
_CLOCK = r"(?:0?[1-9]|1[0-2])(?::[0-5]\d){1,2} ?[AaPp]\.?[Mm]\.?"  # It starts with the hour.
_PATTERNS = {
    TWO_FIELDS: rf"\d+{_LAST_FIELD}",
    THREE_FIELDS: rf"{_HOURS}:[0-5]\d{_LAST_FIELD}|{_CLOCK}",
    EITHER: rf"(?:{_HOURS}:[0-5]\d|\d+){_LAST_FIELD}|{_CLOCK}",
}
UNITS = tuple(_PATTERNS)
IN_SECONDS = (THREE_FIELDS, EITHER)
_FIELDS = r"^(?:(?P<days>-?\d+) \D+)?(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>[\d.]+)$"
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def is_typed(kind: pa.DataType) -> bool:
    return pa.types.is_duration(kind) or pa.types.is_time(kind)


def is_duration(text: pa.Array) -> np.ndarray:
    return matches(text, _PATTERNS[EITHER])


def unit_of(text: pa.Array) -> str:
    """The narrowest unit that covers the cells that are durations."""
    found = [unit for unit in (TWO_FIELDS, THREE_FIELDS) if matches(text, _PATTERNS[unit]).any()]
    return found[0] if len(found) == 1 else EITHER


def read_text(text: pa.Array, unit: str) -> np.ndarray:
    """The durations in the unit of their last field, or NaN where a cell does not fit ``unit``."""
    fitting = pc.if_else(matches(text, _PATTERNS[unit]), text, None)
    is_clock = matches(fitting, _CLOCK)
    is_afternoon = matches(fitting, ".*[Pp].*")
    if is_clock.any():  # 1:55 PM becomes 1:55:00.
        fitting = pc.replace_substring_regex(fitting, r"^(\d+:\d+) ?[AaPp].*", r"\1:00")
        fitting = pc.replace_substring_regex(fitting, r" ?[AaPp]\.?[Mm].*", "")
    fields = pc.extract_regex(pc.replace_substring(fitting, ",", "."), _FIELDS).flatten()
    days, hours, minutes, seconds = map(field_values, fields)
    hours = np.where(is_clock, hours % 12 + 12 * is_afternoon, hours)
    return 3600 * (24 * days + hours) + 60 * minutes + seconds


def read_typed(part: pa.Array) -> np.ndarray:
    """An Arrow array of durations, times or timestamps, in seconds."""
    return ticks(part) / _PER_SECOND[part.type.unit]


def ticks(part: pa.Array) -> np.ndarray:
    """The raw counts that a temporal Arrow array stores, or NaN where null."""
    whole = part.view(pa.int32() if part.type.bit_width == 32 else pa.int64())
    return whole.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def field_values(digits: pa.Array) -> np.ndarray:
    """A regular expression's group as floats: 0 where it is empty, NaN where nothing matched."""
    return pc.ascii_lpad(digits, 1, "0").cast(pa.float64()).to_numpy(zero_copy_only=False)
