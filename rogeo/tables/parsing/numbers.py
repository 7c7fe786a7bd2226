"""Read a column as numbers: typed ones as they are, and text in a notation and a unit."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rogeo.errors import RogeoError
from rogeo.runtime.threads import spans
from rogeo.tables.cells import TEXT, Batch, Cells, as_mask, matches, may_hold
from rogeo.tables.parsing import durations
from rogeo.tables.parsing.bands import read_bands
from rogeo.tables.parsing.notation import Evidence
from rogeo.tables.parsing.odd_words import odd_words_in
from rogeo.tables.parsing.words import MISSING_WORDS, plain_text
from rogeo.tables.schema import LARGEST_NUMBER, WORD_STEP

_CURRENCY = "[$€£¥]"
# This is the text around a number that makes it a quantity, as in "$5", "5%" or "5 kg".
_QUANTITY = (
    rf"^(?:(?P<before>{_CURRENCY}) ?)?(?P<number>.*[\d.,])"
    rf" ?(?P<after>%|{_CURRENCY}|°?[A-Za-zµμ][A-Za-z/]*[23]?)?$"
)
_OTHER_MARK = {".": ",", ",": "."}


def _number_pattern(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:\{_OTHER_MARK[mark]}\d{{3}})+|(?:[ ']\d{{3}})+)"
    return rf"[+-]?(?:(?:\d+(?:\{mark}\d*)?|\{mark}\d+)(?:[eE][+-]?\d+)?|{grouped}(?:\{mark}\d*)?)"


NUMBER = {mark: _number_pattern(mark) for mark in ".,"}
ANY_NUMBER = "|".join(NUMBER.values())
_ONE_NUMBER = re.compile(ANY_NUMBER, re.ASCII)
# With one mark and nothing else, only this form could be a thousands separator.
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_CELLS_TO_PROBE = 8
_CELLS_PER_GROUP = 2**14


class PlainNumbers(NamedTuple):
    """A column of numbers such as 1.5, whose reading depends on no other column."""

    values: np.ndarray
    evidence: Evidence


def is_number(text: str) -> bool:
    return _ONE_NUMBER.fullmatch(plain_text(text)) is not None


def filled_text(text: pa.Array, missing: Sequence[str]) -> pa.Array:
    """Tidy text for reading as numbers or dates, and make the missing cells null."""
    if pc.string_is_ascii(text).false_count:
        encoded = text.dictionary_encode()
        tidied = pa.array([plain_text(cell) for cell in encoded.dictionary.to_pylist()], TEXT)
        text = tidied.take(encoded.indices)
    text = pc.ascii_trim_whitespace(text)
    is_missing = pc.is_in(pc.utf8_lower(text), pa.array(["", *missing], TEXT))
    return pc.if_else(is_missing, None, text) if is_missing.true_count else text


def split_units(text: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Split each cell into its signed number and its unit: ($5) is -5 in $. Else both are null."""
    for accountants, signed in (
        (rf"^({_CURRENCY} ?)?\((.*)\)(%?)$", r"\1-\2\3"),
        (rf"^([+-])({_CURRENCY}) ?", r"\2\1"),
    ):
        text = pc.replace_substring_regex(text, accountants, signed, max_replacements=1)
    before, number, after = pc.extract_regex(text, _QUANTITY).flatten()
    return number, pc.binary_join_element_wise(before, after, pa.scalar("", TEXT))


def in_singular(units: pa.Array) -> pa.Array:
    """Units without a plural's s, so that years is year. An s after one letter stays, as in ms."""
    return pc.replace_substring_regex(units, r"^([A-Za-z]?[a-z]{2,})s$", r"\1")


def read_numbers(text: pa.Array, unit: str | None) -> np.ndarray:
    """The text's values under a decimal point and a comma, with shape (2, n), or else NaN.

    A cell may have the ``unit``, or any unit if that is None.
    """
    number, own_unit = split_units(text)
    if unit is not None:
        allowed = in_singular(pa.array(["", unit], TEXT))
        number = pc.if_else(pc.is_in(in_singular(own_unit), allowed), number, None)
    readings = []
    for mark, other in _OTHER_MARK.items():
        fitting = pc.if_else(matches(number, NUMBER[mark]), number, None)
        digits = pc.replace_substring_regex(fitting, f"[ '{other}]", "")
        floats = pc.replace_substring(digits, ",", ".").cast(pa.float64())
        readings.append(floats.to_numpy(zero_copy_only=False))
    return np.array(readings)


def loose_readings(cells: Cells) -> np.ndarray:
    """`read_numbers` for cells of any type and unit, with no refusal."""
    words = cells.words()
    return read_numbers(filled_text(words.spellings, ()), None)[:, words.codes]


class NumberCells:
    """A column's cells as numbers. ``unit`` is that of a quantity, or one of `durations.UNITS`.

    ``words`` are those that belong among the numbers, and ``known`` is from `plain_columns`.
    """

    def __init__(
        self,
        cells: Cells,
        missing: Sequence[str],
        *,
        unit: str = "",
        is_flag: bool = False,
        has_bands: bool = False,
        words: Sequence[str] = (),
        known: PlainNumbers | None = None,
    ) -> None:
        self.cells = cells
        self.unit = unit
        self.words = tuple(words)
        self.text = cells.text
        self._missing = missing
        self._is_flag = is_flag
        self._has_bands = has_bands
        self._known = known
        self._word_values = None
        self._bands = dict[str, np.ndarray]()
        # Most columns hold only digits, signs and one mark, which Arrow converts with no pattern.
        self.plain: tuple[str, np.ndarray] | None = (".", known.values) if known else None
        if self.text is None or known:
            return
        may_be_plain = unit not in durations.UNITS
        # None of the usual missing words would pass as a number.
        if may_be_plain and missing == MISSING_WORDS:
            self.plain = _read_plain(self.text)
        if self.plain is None:
            self.text = filled_text(self.text, missing)
            if words:
                found = pc.index_in(pc.utf8_lower(self.text), pc.utf8_lower(pa.array(words, TEXT)))
                self._word_values = (1 + found.to_numpy(zero_copy_only=False)) * WORD_STEP
                self.text = pc.if_else(found.is_valid(), None, self.text)
            self.plain = _read_plain(self.text) if may_be_plain else None

    def bands(self, mark: str | None) -> tuple[tuple[str, float], ...]:
        """The bands that `values` met, with their values, in order."""
        found = {text: values.item(int(mark == ",")) for text, values in self._bands.items()}
        return tuple(sorted(found.items(), key=lambda band: band[::-1]))

    def evidence(self) -> Evidence:
        return self._evidence

    @cached_property
    def _evidence(self) -> Evidence:
        if self.text is None or self.unit in durations.UNITS:
            return Evidence()
        if self.plain:
            return self._known.evidence if self._known else self._plain_evidence(*self.plain)
        found = Evidence.of(self._readings, self._could_be_either)
        if found.unclear:  # Such a cell is smaller when it is read with a decimal comma.
            as_point, as_comma = (np.abs(self._readings[mark]) for mark in ".,")
            found.has_unclear_comma = bool((as_comma < as_point).any())
        return found

    def values(self, mark: str | None, remedy: str = "") -> np.ndarray:
        """The numbers, NaN where missing. The decimal ``mark`` may be None if no cell needs it."""
        values = None
        for part in self.cells.parts:
            if part.type == TEXT:
                found = self._text_values(mark or ".", remedy)
            else:
                found = self._typed_values(part, remedy)
            values = found if values is None else np.fmax(values, found)
        if values is None:
            return np.full(len(self.cells), np.nan)
        if self._missing != MISSING_WORDS:
            values = np.where(np.isin(values, self._sentinels()), np.nan, values)
        too_large = np.abs(values) > LARGEST_NUMBER
        if too_large.any():
            raise self._fault(too_large, "is too large", "correct it")
        return values if self._word_values is None else np.fmax(values, self._word_values)

    def _plain_evidence(self, mark: str, values: np.ndarray) -> Evidence:
        assert self.text is not None
        if not may_hold(self.text, mark):
            return Evidence()
        probed = (self.text[i].as_py() or "" for i in range(min(len(values), _CELLS_TO_PROBE)))
        if any(mark in cell and not _EITHER_WAY.fullmatch(cell) for cell in probed):
            return Evidence({mark: len(values)})
        marked = pc.match_substring(self.text, mark)
        if not marked.true_count:
            return Evidence()
        unclear = matches(self.text, _EITHER_WAY.pattern)
        n_proofs = marked.true_count - int(unclear.sum())
        proofs = {mark: n_proofs} if n_proofs else {}
        if not unclear.any():
            return Evidence(proofs)
        return Evidence(proofs, self._could_be_either(unclear), mark == ",")

    @cached_property
    def _readings(self) -> dict[str, np.ndarray]:
        """The text's values under each decimal mark, NaN where a cell does not fit."""
        assert self.text is not None
        encoded = self.text.dictionary_encode()
        texts = encoded.dictionary
        read = partial(read_numbers, unit=self.unit)
        if self._is_flag:
            truth = pc.index_in(pc.ascii_lower(texts), pa.array(["false", "true"]))
            texts = pc.coalesce(truth.cast(TEXT), texts)
        readings = read(texts)
        if self._has_bands:
            is_unread = np.isnan(readings).all(axis=0)
            unread = texts.filter(is_unread).to_pylist()
            readings[:, is_unread] = values = read_bands(unread, read)
            self._bands = dict(zip(unread, values.T, strict=True))
        by_cell = (pa.array(own).take(encoded.indices) for own in readings)
        return dict(zip(".,", (own.to_numpy(zero_copy_only=False) for own in by_cell), strict=True))

    def _sentinels(self) -> np.ndarray:
        """The missing words that are numbers, such as -999.9.

        They match by value, after rounding to the column's own kind of float.
        """
        found = []
        for word in self._missing:
            with suppress(ValueError):
                found.append(float(word))
        is_narrow = any(part.type == pa.float32() for part in self.cells.parts)
        with np.errstate(over="ignore"):
            return np.append(found, np.array(found, np.float32) if is_narrow else [])

    def _text_values(self, mark: str, remedy: str) -> np.ndarray:
        assert self.text is not None
        if self.plain and (
            self.plain[0] == mark or not pc.match_substring(self.text, self.plain[0]).true_count
        ):
            return self.plain[1]
        filled = as_mask(self.text.is_valid())
        if self.unit in durations.UNITS:
            values = durations.read_text(self.text, self.unit)
            self._refuse(filled & np.isnan(values), remedy)
            return values
        values = self._readings[mark]
        unfit = filled & np.isnan(values)
        self._refuse(unfit & np.isnan(self._readings[_OTHER_MARK[mark]]), remedy)
        if unfit.any():
            raise self._fault(unfit, "has another decimal mark than the rest", "correct it")
        return values

    def _typed_values(self, part: pa.Array, remedy: str) -> np.ndarray:
        kind = part.type
        if pa.types.is_decimal(kind):
            part = part.cast(TEXT)  # Arrow rounds correctly from digits, but not from a decimal.
        elif durations.is_typed(kind) and self.unit in durations.IN_SECONDS:
            return durations.read_typed(part)
        elif not (is_typed(kind) or (self._is_flag and pa.types.is_boolean(kind))):
            self._refuse(as_mask(part.is_valid()), remedy)
            return np.full(len(part), np.nan)
        if part.type != pa.float64():
            part = part.cast(pa.float64(), safe=False)
        return part.to_numpy(zero_copy_only=False)

    def _refuse(self, unfit: np.ndarray, remedy: str) -> None:
        if unfit.any():
            self.cells.require_computed()
            what = "a number"
            if self.unit:
                what = "a duration in " if self.unit in durations.UNITS else "a number in "
                what += repr(self.unit)
            problem = f"the numeric column {self.cells.name!r} is not {what}"
            raise odd_words_in(self.cells, unfit, problem, remedy)

    def _could_be_either(self, unclear: np.ndarray) -> RogeoError:
        problem = "could have a decimal mark or a thousands separator"
        return self._fault(unclear, problem, "pass --decimal . or --decimal ,")

    def _fault(self, faulty: np.ndarray, problem: str, remedy: str) -> RogeoError:
        return self.cells.fault(faulty, f"the numeric column {self.cells.name!r} {problem}", remedy)


def is_typed(kind: pa.DataType) -> bool:
    return pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind)


def point_by_convention(found: Evidence, separator: str | None) -> str | None:
    """The decimal mark to assume with no proof: a point, unless the file hints at commas."""
    return None if found.has_unclear_comma or separator == ";" else "."


def plain_columns(batch: Batch) -> dict[str, PlainNumbers]:
    """Some text columns that hold only numbers such as 1.5, with no leading zeros.

    A call of Arrow costs more than converting a short column, so these are tried in groups.
    """
    size = _CELLS_PER_GROUP // max(1, len(batch))
    if size <= 1:
        return {}
    names = [n for n, parts in batch.columns.items() if len(parts) == 1 and parts[0].type == TEXT]
    found: dict[str, PlainNumbers] = {}
    for group in spans(len(names), size):
        text = pa.concat_arrays([batch.columns[name][0] for name in names[group]])
        values = _as_floats(text)
        if values is None or (np.abs(values) > LARGEST_NUMBER).any():
            continue
        point, length = (
            numbers.to_numpy(zero_copy_only=False)
            for numbers in (pc.find_substring(text, "."), pc.binary_length(text))
        )
        is_code = as_mask(pc.starts_with(text, "0")) & (point < 0) & (length > 1)
        # A thousands separator has a whole number before it, and three digits after.
        is_proof = (point >= 0) & ((length - point != 4) | (np.abs(values) < 1))
        n_codes, n_points, n_proofs = (
            marks.reshape(-1, len(batch)).sum(axis=1).tolist()
            for marks in (is_code, point >= 0, is_proof)
        )
        columns = values.reshape(-1, len(batch))
        for i, name in enumerate(names[group]):
            if not n_codes[i] and (n_proofs[i] or not n_points[i]):
                found[name] = PlainNumbers(
                    columns[i], Evidence({".": n_proofs[i]} if n_proofs[i] else {})
                )
    return found


def _read_plain(text: pa.Array) -> tuple[str, np.ndarray] | None:
    """The decimal mark and the values, if every cell is a bare number with no unit or grouping."""
    # Arrow is slow to fail on a whole column of words, so one cell is asked first.
    first = text[0].as_py() if len(text) else None
    if first is not None and not _ONE_NUMBER.fullmatch(first):
        return None
    values = None if first and "," in first else _as_floats(text)
    if values is not None:
        return ".", values
    if pc.match_substring(text, ".").true_count:
        return None
    values = _as_floats(pc.replace_substring(text, ",", "."))
    return None if values is None else (",", values)


def _as_floats(text: pa.Array) -> np.ndarray | None:
    try:
        values = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    is_all_finite = np.count_nonzero(np.isfinite(values)) == len(text) - text.null_count
    return values if is_all_finite else None  # Arrow also takes "nan" and "inf" for numbers.
