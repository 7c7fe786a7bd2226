"""Seeded random tables, saved in the many layouts that people and programs give them."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xlsxwriter

from rogeo import RogeoError
from tests.support.tables import applied, read

NAMES = ["age", "Body weight", "site", "dose", "score", "visit", "Région", "kind", "x1", "note"]
WORDS = [
    ["north", "south", "east"],
    ["yes", "no"],
    ["Köln", "São Paulo", "New York", "Málaga"],
    ["Total", "partial", "none"],
    ["a, b", 'the "x"', "c;d"],
    ["Type: A", "out of the box", "other"],
]
TITLES = [
    "Trial results",
    "Export of the spring survey",
    "# made today",
    "Table 1: all rows",
    "Data",
]
SETTINGS = [["Operator", "Ann"], ["Rate", 100], ["Exported", "2024-01-31"], ["label", "final"]]
FOOTNOTES = [
    "Source: the registry",
    "* provisional figures",
    "All values were checked twice",
    "(60 rows)",
]
TEXTS = [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", ".")]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
ORDINARY = [
    "title",
    "preamble",
    "two rows",
    "units",
    "rule",
    "total",
    "footnote",
    "repeat",
    "padding",
]
# With one of these, a file may be refused.
ODD = ["no header", "other header", "short row", "wide preamble", "unmarked footnote", "margin"]


@dataclass
class Table:
    names: list
    pools: list  # A column has its words, or None for numbers.
    rows: list

    @classmethod
    def random(cls, rng):
        width = rng.integers(2, 7)
        names = [str(name) for name in rng.choice(NAMES, width, replace=False)]
        share = rng.choice([0, 0.5, 0.8, 1])
        pools = [None if rng.random() < share else WORDS[rng.integers(len(WORDS))] for _ in names]
        place = rng.choice([0, width, width])
        names.insert(place, "label")
        pools.insert(place, ["spam", "ham"])
        return cls(names, pools, []).with_rows(rng.choice([24, 60, 230]), rng)

    def with_rows(self, n_rows, rng):
        share_of_gaps = rng.choice([0, 0.1])

        def cell(number, name, pool):
            if name != "label" and number >= 6 and rng.random() < share_of_gaps:
                return None
            if pool is None:
                return int(rng.integers(100, 9000)) / 100
            return pool[number % len(pool)] if 0 < number < 6 else pool[rng.integers(len(pool))]

        rows = [list(map(cell, [n] * 9, self.names, self.pools)) for n in range(n_rows)]
        # A row of nothing but gaps is an empty row, which has rules of its own.
        features = [at for at, name in enumerate(self.names) if name != "label"]
        rows = [row for row in rows if any(row[at] is not None for at in features)]
        return Table(self.names, self.pools, rows)

    def without_label(self):
        at = self.names.index("label")
        names, pools, *rows = (
            own[:at] + own[at + 1 :] for own in (self.names, self.pools, *self.rows)
        )
        return Table(names, pools, rows)


class Layout:
    def __init__(self, rng, is_plain=False):
        self.rng, self.is_sheet = rng, not is_plain and rng.random() < 0.15
        self.separator, self.mark = TEXTS[0 if is_plain else rng.integers(len(TEXTS))]
        self.encoding = ENCODINGS[0 if is_plain else rng.integers(len(ENCODINGS))]
        self.has = set() if is_plain else {own for own in ORDINARY if rng.random() < 0.25}
        self.is_odd = not is_plain and rng.random() < 0.25
        if self.is_odd:
            self.has.add(str(rng.choice(ODD)))

    def header(self, table):
        is_number = [pool is None for pool in table.pools]
        rows = [list(table.names)]
        if "two rows" in self.has:
            features = [at for at, name in enumerate(table.names) if name != "label"]
            group = features[:2]
            rows = [
                [None if at in group else n for at, n in enumerate(table.names)],
                [None] * len(rows[0]),
            ]
            rows[0][group[0]] = "Measured"
            for at in group:
                rows[1][at] = table.names[at]
        if "units" in self.has and any(is_number):
            rows.append(["kg" if own else None for own in is_number])
        return rows

    def rows(self, table):
        rng, has, width = self.rng, self.has, len(table.names)
        if "no header" in has:
            return table.rows
        header, body, top = self.header(table), list(table.rows), []
        if "title" in has:
            top += [[str(rng.choice(TITLES))], *[[]] * rng.integers(2)]
        if "preamble" in has and width > 2:
            top += [*SETTINGS[: rng.integers(1, 5)], *[[]] * rng.integers(2)]
        if "wide preamble" in has:
            top += [["Setting", *rng.integers(9, size=width - 1).tolist()], []]
        middle = max(1, len(body) // 2)
        if "repeat" in has and len(body) > 1:
            body[middle:middle] = header
        elif "other header" in has:
            other = [table.names[::-1], ["other", *table.names[1:]]][rng.integers(2) * (width > 2)]
            body[middle:middle] = [other]
        if "short row" in has and not self.is_sheet:
            body[0] = body[0][:-1]
        if (
            "total" in has
            and table.pools[0] != WORDS[3]
            and len(table.rows) > 6
            and None in table.pools[1:]
        ):
            columns = zip(table.pools, zip(*table.rows, strict=True), strict=True)
            sums = [None if pool else round(sum(filter(None, own)), 2) for pool, own in columns]
            body.append(["Total", *sums[1:]])
        # Beside such values, a remark could be a record.
        if "footnote" in has and width > 2 and table.pools[0] != WORDS[5]:
            body += [*[[]] * rng.integers(2), [str(rng.choice(FOOTNOTES))]]
        if "unmarked footnote" in has and table.pools[0] is None:
            body.append(["Confidential"])
        rows = [*top, *header, *[["-----"] * width] * ("rule" in has), *body]
        if "padding" in has:
            rows = [
                row
                if row in table.rows or "short row" in has
                else row + [None] * (width - len(row))
                for row in rows
            ]
        return [[None, *row] if row else row for row in rows] if "margin" in has else rows

    def saved(self, table, stem):
        rows = self.rows(table)
        if self.is_sheet:
            with xlsxwriter.Workbook(f"{stem}.xlsx") as book:
                sheet = book.add_worksheet()
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
                    if "Measured" in row:
                        at = row.index("Measured")
                        sheet.merge_range(number, at, number, at + 1, "Measured")
            return f"{stem}.xlsx"
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows(
            [str(c).replace(".", self.mark) if isinstance(c, float) else c for c in row]
            for row in rows
        )
        Path(f"{stem}.csv").write_bytes(text.getvalue().encode(self.encoding))
        return f"{stem}.csv"


def trial(seed):
    """Train and predict in random layouts. Yield "same" or "refused" for each, or fail."""
    rng = np.random.default_rng(seed)
    train, plain = Table.random(rng), Layout(rng, is_plain=True)
    new = train.with_rows(rng.choice([1, 3, 40]), rng)
    new = new.without_label() if rng.random() < 0.7 else new
    clean = read(None, "label", plain.saved(train, "clean"))
    expected = applied(clean, None, plain.saved(new, "clean"))[0]
    assert (len(clean.values), len(expected)) == (len(train.rows), len(new.rows))

    layout, data = Layout(rng), clean
    target = str(1 + train.names.index("label")) if "no header" in layout.has else "label"
    try:
        data = read(None, target, layout.saved(train, "train"))
    except RogeoError as error:
        assert layout.is_odd, f"training on {layout.has} was refused: {error}"
        yield "refused"
        layout = Layout(rng, is_plain=True)
    else:
        assert np.array_equal(data.values, clean.values, equal_nan=True), (
            f"training on {layout.has}"
        )
        assert np.array_equal(data.classes, clean.classes), f"training on {layout.has}"
        yield "same"

    # New rows have training's header, and are otherwise saved in any way.
    other = Layout(rng)
    shared = {"two rows", "no header"}
    other.has = other.has - {"two rows"} | layout.has & shared
    other.is_odd |= "no header" in other.has
    try:
        values = applied(data, None, other.saved(new, "new"))[0]
    except RogeoError as error:
        assert other.is_odd, f"predicting {other.has} was refused: {error}"
        yield "refused"
    else:
        assert np.array_equal(values, expected, equal_nan=True), f"predicting {other.has}"
        yield "same"
