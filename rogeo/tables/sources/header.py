"""Find all the rows of a header: rule 3 of docs/tables.md."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rogeo.errors import RogeoError, listing
from rogeo.tables.options import ReadOptions
from rogeo.tables.parsing.words import name_key, word_key
from rogeo.tables.schema import Schema
from rogeo.tables.sources.cell_forms import is_placeholder, is_rule, is_unit
from rogeo.tables.sources.column_names import Naming, ends_in_orange_flags, is_orange_types, spread
from rogeo.tables.sources.grid import Grid, Row
from rogeo.tables.sources.likeness import Likeness

_MOST_ROWS_BELOW = 3
_ENOUGH_RECORDS = 10  # Fewer do not show that a word is odd.


@dataclass(frozen=True)
class Header:
    rows: list[Row]
    naming: Naming
    words_below: tuple[str, ...]  # the words of the rows below its first
    notes: list[str]

    @property
    def has_gap_below(self) -> bool:
        """pandas leaves an empty row below several rows of names, for the name of its index."""
        return len(self.rows) > 1 and not self.naming.names[0]


def find_header(grid: Grid, main: Row, options: ReadOptions, schema: Schema | None) -> Header:
    """The header around its ``main`` row. In prediction, ``schema`` has what training decided."""
    position = grid.head.index(main)
    # A blank line is no row, but a row of empty cells is one.
    later = [row for row in grid.head[position + 1 :] if row.cells[1:] or row.span]
    later = [row for row in later if not is_rule(row.cells)]
    main, width = _with_width(main, later, grid.name)
    search = _Search(grid.name, width, [main], later, is_row_given=bool(options.header_row))
    notes = []
    while len(search.rows) <= _MOST_ROWS_BELOW and later and 0 < later[0].span <= width:
        if not (search.continues_for(schema) if schema else search.continues()):
            break
        search.rows.append(later.pop(0))
        notes.append(f"skipped row {search.rows[-1].number}, taken as {search.description()}")
    if position and search.starts_with(grid.head[position - 1]):
        search.rows.insert(0, grid.head[position - 1])
    rows = search.rows
    lower = (cell for row in rows[1:] for cell in row.cells)
    words = tuple(dict.fromkeys(filter(None, map(word_key, lower))))
    naming_rows = rows[:1] if schema and _was_named_by_one_row(schema, words) else rows
    return Header(rows, Naming.of(naming_rows, width), words, notes)


def _with_width(main: Row, later: Sequence[Row], table: str) -> tuple[Row, int]:
    """The main row and the table's width, which leaves out any empty columns at the end."""
    spans = Counter(row.span for row in (main, *later))
    usual = max(spans, key=lambda span: (span > 1, spans[span], span))
    if usual <= len(main.cells):
        return main, max(span for span in spans if span <= len(main.cells))
    # R writes the rows' numbers with no name above them.
    are_numbered = all(row.cells[0].strip() == str(n) for n, row in enumerate(later, 1))
    if usual > len(main.cells) + 1 or not are_numbered:
        raise RogeoError(
            f"{table}: the header in row {main.number} has {len(main.cells)} names but the rows "
            f"have {usual} cells; name every column and quote any decimal commas, or pass "
            "--header-row"
        )
    return main._replace(cells=["", *main.cells]), usual


def _was_named_by_one_row(schema: Schema, words: tuple[str, ...]) -> bool:
    """Whether the model has only one row's names for such a header, and not its cells.

    It has the other rows' words in their order, which must not have changed.
    """
    if schema.headers:
        return False
    stored = [word for word in schema.subheaders if word in words]
    return bool(stored) and stored == [word for word in words if word in schema.subheaders]


@dataclass
class _Search:
    """The header's rows so far, and the ``later`` ones, of which the first may continue it."""

    table: str
    width: int
    rows: list[Row]
    later: list[Row]
    is_row_given: bool  # If the user named the header's row, a row in doubt is a record.

    def continues(self) -> bool:
        """Whether the next row of a training table belongs to the header."""
        row = self.later[0]
        found = self._likeness()
        if self._only_tells_columns_apart():
            return True
        if found.values:
            return False
        if found.above_numbers or ends_in_orange_flags([*self.rows, row]):
            return True
        if not self._has_only_novel_words(found):
            return False
        words = [cell for cell in row.cells if cell.strip()]
        repeats_a_word = len(set(words)) < len(words)  # A survey's export repeats "Response".
        if repeats_a_word or is_orange_types(row) or not self._has_own_names(self.rows):
            return True
        raise self._could_be_either()

    def continues_for(self, schema: Schema) -> bool:
        """Whether the next of some new rows belongs to the header, as far as the model shows."""
        row = self.later[0]
        found = self._likeness()
        if found.numbers and not self._only_tells_columns_apart():
            return False
        words = [cell for cell in row.cells if not is_placeholder(cell)]
        known = [word for word in words if word_key(word) in schema.subheaders]
        if 2 * len(known) > len(words) and not all(map(schema.is_category, known)):
            return True
        if found.recurring or any(map(schema.is_category, words)):
            return False
        if found.above_numbers and any(map(is_unit, words)):
            return True
        if (self._keys([*self.rows, row]) - self._keys(self.rows)) & schema.by_key.keys():
            return True  # Some of the model's names are in this row.
        if not found.above_numbers and self._has_only_novel_words(found):
            raise self._could_be_either()
        return False

    def starts_with(self, row: Row) -> bool:
        """Whether the row above names groups of columns. A title starts in the first column."""
        if not 0 < row.span <= self.width:
            return False
        has_cells = (
            any(own.padded(self.width)[at].strip() for own in self.later) for at in range(row.span)
        )
        is_lone_at_front = row.n_filled == 1 and sum(has_cells) <= 1
        if is_lone_at_front or is_rule(row.cells):
            return False
        is_needed = not self._has_own_names(self.rows) and self._has_own_names([row, *self.rows])
        return is_needed or bool(row.merged)

    def description(self) -> str:
        """What the header's last row is."""
        cells = [cell.strip() for cell in self.rows[-1].padded(self.width)]
        if not ends_in_orange_flags(self.rows):
            return "units" if any(map(is_unit, cells)) else "part of the header"
        flags = zip(Naming.of(self.rows, self.width).names, cells, strict=True)
        unused = listing((repr(name) for name, flag in flags if flag not in ("", "class", "c")), 5)
        advice = f", which are not followed; to leave out {unused}, use --exclude" if unused else ""
        return f"Orange's flags{advice}"

    def _likeness(self) -> Likeness:
        return Likeness.of(self.later[0], self.later[1:])

    def _only_tells_columns_apart(self) -> bool:
        """Whether the next row has cells only under a shared name, as years under "Sales" are."""
        last, row = self.rows[-1], self.later[0]
        pairs = enumerate(zip(last.padded(self.width), row.padded(self.width), strict=True))
        filled = {at for at, (above, cell) in pairs if cell.strip() and cell != above}
        if len(filled) == self.width or self._has_own_names(self.rows):
            return False
        names = spread(last, row, self.width)
        counts = Counter(filter(None, names))
        if any(counts[names[at]] < 2 for at in filled):
            return False
        # Unlike this row, every record fills some other column.
        others = [at for at in range(self.width) if names[at] and at not in filled]
        records = [own.padded(self.width) for own in self.later[1 : 1 + _ENOUGH_RECORDS]]
        is_unlike = bool(records) and all(any(own[at].strip() for at in others) for own in records)
        return is_unlike and self._has_own_names([*self.rows, row])

    def _has_only_novel_words(self, found: Likeness) -> bool:
        """Such a row may be names, or a record of rare categories."""
        return found.novel > 1 and len(self.later) > _ENOUGH_RECORDS and not self.is_row_given

    def _could_be_either(self) -> RogeoError:
        number = self.later[0].number
        return RogeoError(
            f"{self.table}: row {number} could be a record or a second row of names; if it is a "
            f"record, pass --header-row {self.rows[0].number}, and if not, --header-row {number}"
        )

    def _has_own_names(self, rows: list[Row]) -> bool:
        """Whether these rows give every column that needs one a name of its own."""
        names = Naming.of(rows, self.width).names
        names = names[self._n_unnamed :] if not any(names[: self._n_unnamed]) else names
        return all(names) and len(set(names)) == len(names)

    @cached_property
    def _n_unnamed(self) -> int:
        """How many columns at the front need no name, as they are empty or an index."""
        records = [row.padded(self.width) for row in self.later if row.n_filled > 1]
        for at, name in enumerate(self.rows[0].padded(self.width)):
            cells = [own[at].strip() for own in records[:_ENOUGH_RECORDS]]
            if name.strip() or not all(cell.isdigit() for cell in filter(None, cells)):
                return at
        return self.width

    def _keys(self, rows: list[Row]) -> set[str]:
        """All that the columns can be found by."""
        names, cells = Naming.of(rows, self.width)
        return set(map(name_key, [*names, *(cell for own in cells for cell in own)]))
