"""Read a column as dates, in days since 1970. A time counts as its clock was written."""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rogeo.errors import RogeoError
from rogeo.tables.cells import TEXT, Cells, as_mask, matches
from rogeo.tables.parsing import durations
from rogeo.tables.parsing.notation import Evidence
from rogeo.tables.parsing.numbers import filled_text
from rogeo.tables.parsing.odd_words import odd_words_in

DAY_FIRST, MONTH_FIRST = "day first", "month first"
_DAY_SECONDS, _EPOCH = 86_400, dt.datetime(1970, 1, 1)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
MONTH_NAME = rf"(?:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in _MONTHS)}|sept)"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:,?[ t](?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|[a-z]{2,3}t)?(?:[+-]\d\d?:?(?:\d\d)?)?)?"
)
# A zone's name, such as EST, does not give its offset.
_ZONE = (
    r":[\d.]+ ?(?:[ap]m)? ?"
    r"(?:z|utc|gmt|(?:utc|gmt)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d*))$"
)
_EITHER_ORDER = rf"(?P<day>\d\d?)[-/ ](?P<month>\d\d?)[-/ ]{_YEAR}"
_FORMS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?(?:/\d{4}-\d\d-\d\d)?",
    # A year, quarter or week stands for its first day.
    r"(?P<year>\d{4})(?P<month>-?q[1-4]|)(?P<day>)",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",  # Nobody puts the month first with points.
    rf"(?P<day>\d\d?)[-/. ]+(?P<month>[a-z]{{3,9}})[-/., ]+{_YEAR}",
    r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    _EITHER_ORDER,
)
# With a month's name and a whole year, no order can be mistaken, so dateutil may read any form.
_WITH_MONTH_NAME = (
    rf"(?i:(?:[a-z]+,? )?(?:\d\d?(?:st|nd|rd|th)?(?: of)?\W?)?{MONTH_NAME}\W*"
    rf"(?:\d\d?(?:st|nd|rd|th)?\W+(?:[\d:]+ (?:[a-z]+ )?)?)?\d{{4}}"
    rf"|\d{{4}}\W?{MONTH_NAME}(?:\W?\d\d?)?)"
    r"(?:,? (?:at )?\d\d?:.*)?"
)
# This matches more than can be read, since a date in any language can leak the label. Two-digit
# years count only in forms that no version number or score has.
_SHAPE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](?:\d\d?|\pL{3,9})[-/. ]\d{4}"
    r"|\pL{3,9}\.? \d\d?,? \d{4}|\d\d?/\d\d?/\d\d|[0-3]\d\.[01]\d\.\d\d|\d\d?-\pL{3}-\d\d)"
    r"(?:,?[ T].*)?"
)


def is_typed(kind: pa.DataType) -> bool:
    return pa.types.is_timestamp(kind) or pa.types.is_date(kind)


def looks_like_date(text: pa.Array) -> np.ndarray:
    # This quick test comes first, as the full pattern is slow to compile.
    is_date = matches(text, r"(?s).*\d\d.*")
    return matches(text, f"{_SHAPE}|{_WITH_MONTH_NAME}") if is_date.any() else is_date


def order_of(day_first: bool | None) -> str | None:
    if day_first is None:
        return None
    return DAY_FIRST if day_first else MONTH_FIRST


def as_moments(days: np.ndarray) -> np.ndarray:
    """Convert days since 1970 to NumPy's datetimes, to the nearest second."""
    return np.round(days * _DAY_SECONDS).astype("datetime64[s]")


class DateCells:
    """A column's cells as dates, with the day or the month first."""

    def __init__(self, cells: Cells, missing: Sequence[str]) -> None:
        self.cells = cells
        self._typed = [part for part in cells.parts if is_typed(part.type)]
        # The rest is read by its spelling, so that a typed 20240131 is a date too.
        others = tuple(part for part in cells.parts if not is_typed(part.type))
        words = Cells(cells.table, cells.name, cells.rows, others).words()
        self._codes = words.codes
        self._text = pc.utf8_lower(filled_text(words.spellings, missing))

    def evidence(self) -> Evidence:
        return Evidence.of(self._readings, self._could_be_either)

    def values(self, order: str | None, remedy: str = "") -> np.ndarray:
        """Days since 1970, NaN where missing. ``order`` may be None if no cell needs it."""
        self.cells.require_computed()
        values = self._readings[order or DAY_FIRST]
        unfit = as_mask(self._text.is_valid())[self._codes] & np.isnan(values)
        no_date = unfit & np.isnan(np.fmax(*self._readings.values()))
        if no_date.any():
            problem = f"the date column {self.cells.name!r} is not a date such as 2024-01-31"
            raise odd_words_in(self.cells, no_date, problem, remedy)
        if unfit.any():
            raise self._fault(unfit, f"does not have the {order}, as the rest do", "correct it")
        for part in self._typed:
            values = np.fmax(values, _typed_days(part))
        return values

    def zone_offsets(self) -> np.ndarray:
        """How many days each clock is ahead of UTC, or NaN where it has no zone."""
        sign, hours, minutes = pc.extract_regex(self._text, _ZONE).flatten()
        size = (durations.field_values(hours) + durations.field_values(minutes) / 60) / 24
        offsets = np.where(as_mask(pc.equal(sign, "-")), -size, size)[self._codes]
        for part in self._typed:
            if getattr(part.type, "tz", None):
                local = durations.read_typed(pc.local_timestamp(part))
                seconds = local - durations.read_typed(part)
                offsets = np.fmax(offsets, np.round(seconds) / _DAY_SECONDS)
        return offsets

    @cached_property
    def _readings(self) -> dict[str, np.ndarray]:
        readings = {order: np.full(len(self._text), np.nan) for order in (DAY_FIRST, MONTH_FIRST)}
        has_text = self._text.null_count < len(self._text)
        forms = _FORMS if has_text else ()  # Each pattern takes time to compile.
        for form in forms:
            found = pc.extract_regex(self._text, rf"^{form}(?:\.0)?{_TIME}$")
            if found.null_count == len(found):
                continue
            fields = dict(zip((field.name for field in found.type), found.flatten(), strict=True))
            swapped = {"day": fields["month"], "month": fields["day"]}
            for order, days in readings.items():
                is_swapped = order == MONTH_FIRST and form == _EITHER_ORDER
                np.fmax(days, _days(fields | swapped if is_swapped else fields), out=days)
        is_unread = np.isnan(np.fmax(*readings.values())) & as_mask(self._text.is_valid())
        if is_unread.any():
            is_unread &= matches(self._text, _WITH_MONTH_NAME)
            parsed = list(map(_by_dateutil, self._text.filter(is_unread).to_pylist()))
            for days in readings.values():
                days[is_unread] = parsed
        return {order: days[self._codes] for order, days in readings.items()}

    def _could_be_either(self, unclear: np.ndarray) -> RogeoError:
        problem = "could have the day or the month first"
        return self._fault(unclear, problem, "pass --day-first or --month-first")

    def _fault(self, faulty: np.ndarray, problem: str, remedy: str) -> RogeoError:
        return self.cells.fault(faulty, f"the date column {self.cells.name!r} {problem}", remedy)


def _by_dateutil(text: str) -> float:
    """The days since 1970, or NaN. A month alone stands for its first day."""
    from dateutil import parser

    try:
        # It knows a zone's name only in capitals.
        moment = parser.parse(text.upper(), default=_EPOCH, ignoretz=True)
        return (moment - _EPOCH) / dt.timedelta(days=1)
    except (ValueError, OverflowError):
        return np.nan


def _days(fields: dict[str, pa.Array]) -> np.ndarray:
    """The days since 1970, or NaN where the fields are absent or impossible, as 31 April is."""
    year, hour, minute, second = (
        durations.field_values(fields[name]) for name in ("year", "hour", "minute", "second")
    )
    has_no_day = as_mask(pc.equal(fields["day"], ""))
    day = durations.field_values(fields["day"]) + has_no_day
    month = _month_numbers(fields["month"])
    is_short_year = as_mask(pc.equal(pc.binary_length(fields["year"]), 2))
    year = year + is_short_year * np.where(year < 69, 2000, 1900)  # POSIX has the same rule.
    is_am, is_pm = (as_mask(pc.equal(fields["half"], half)) for half in ("am", "pm"))
    is_valid = hour <= np.where(is_am | is_pm, 12, 23)
    hour = np.where(is_am | is_pm, hour % 12 + 12 * is_pm, hour)

    months = np.nan_to_num(12 * (year - 1970) + month - 1).astype("datetime64[M]")
    first, following = ((months + step).astype("datetime64[D]").astype(float) for step in (0, 1))
    is_valid &= (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    seconds = (first + day - 1) * _DAY_SECONDS + 3600 * hour + 60 * minute + second
    return np.where(is_valid, seconds / _DAY_SECONDS, np.nan)


def _month_numbers(months: pa.Array) -> np.ndarray:
    numbers = {"sept": 9, "": 1}
    for quarter in range(1, 5):
        numbers |= dict.fromkeys((f"q{quarter}", f"-q{quarter}"), 3 * quarter - 2)
    for number, name in enumerate(_MONTHS, 1):
        numbers |= dict.fromkeys((name, name[:3], str(number), f"{number:02}"), number)
    found = pc.index_in(months, pa.array(numbers, TEXT))
    return pa.array(numbers.values(), pa.float64()).take(found).to_numpy(zero_copy_only=False)


def _typed_days(part: pa.Array) -> np.ndarray:
    if pa.types.is_date32(part.type):
        return durations.ticks(part)
    if pa.types.is_date64(part.type):
        part = part.cast(pa.timestamp("ms"))
    if part.type.tz:
        part = pc.local_timestamp(part)
    return durations.read_typed(part) / _DAY_SECONDS
