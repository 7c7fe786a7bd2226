"""What calamine does not tell of an xlsx file, read from its XML. Rows and columns count from 0."""

import posixpath
import re
from dataclasses import dataclass
from functools import reduce
from typing import Self
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

# A sheet with none of these signs of a formula, or of hiding, need not be parsed for them.
_OF_FORMULAS = b"<f", b":f>", b":f ", b":f/"
_OF_HIDING = tuple(f"hidden={quote}{value}".encode() for quote in "'\"" for value in "1t")
_BYTES_PER_READ = 2**22


class Formula(str):
    """A spreadsheet's formula that has no stored value."""


@dataclass(frozen=True)
class XlsxPackage:
    """The parts of an xlsx file, in the usual form or the Strict one."""

    archive: ZipFile
    book: str  # This is the name of the part that lists the sheets.

    @classmethod
    def of(cls, archive: ZipFile) -> Self | None:
        """The package, or None for a workbook in another zipped format."""
        books = (name for name in archive.namelist() if name.lower().endswith("workbook.xml"))
        return next((cls(archive, book) for book in books), None)

    def uncomputed_formulas(self, title: str) -> dict[tuple[int, int], str]:
        """The formulas that were never computed.

        Such a formula has no stored value or, from a library such as XlsxWriter, a stored 0.
        """
        part = self._sheet(title)
        settings = self._xml(self.book).find("{*}calcPr")
        if not self._has_signs(part, _OF_FORMULAS):
            return {}
        # A library asks for its workbook to be computed on opening, and a spreadsheet does not.
        may_store_zeros = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
        found: dict[tuple[int, int], str] = {}
        zeros = {}
        computed = set()
        row = -1
        for _, element in iterparse(self.archive.open(part)):
            if not element.tag.endswith("}row"):
                continue
            row = _row_of(element, row)
            column = -1
            for cell in element:
                place = cell.get("r")
                column = _column_of(place) if place else column + 1
                # A formula that gave "" is marked as text, and one never computed is not.
                kind = cell.get("t", "n")
                if len(cell) and cell[0].tag.endswith("}f"):
                    stored = cell.findtext("{*}v") if kind == "n" else "text"
                    if not stored:
                        found[row, column] = Formula(f"={cell[0].text or ''}")
                    elif stored == "0" and may_store_zeros:
                        zeros[row, column] = Formula(f"={cell[0].text or ''}")
                    else:
                        computed.add(column)
            element.clear()
        return found | {place: own for place, own in zeros.items() if place[1] not in computed}

    def hidden(self, title: str) -> tuple[list[int], list[range]]:
        """The rows that are hidden or filtered out, and the hidden columns."""
        part = self._sheet(title)
        rows = list[int]()
        columns = list[range]()
        row = -1
        if not self._has_signs(part, _OF_HIDING):
            return rows, columns
        for _, element in iterparse(self.archive.open(part)):
            is_hidden = element.get("hidden") in ("1", "true")
            if element.tag.endswith("}col") and is_hidden:
                columns.append(range(int(element.attrib["min"]) - 1, int(element.attrib["max"])))
            elif element.tag.endswith("}row"):
                row = _row_of(element, row)
                if is_hidden:
                    rows.append(row)
                element.clear()
        return rows, columns

    def totals(self, title: str) -> list[tuple[int, range]]:
        """The row and the columns of the totals of each of the sheet's tables that has them."""
        found = []
        for part in self._linked(self._sheet(title), "table").values():
            table = self._xml(part)
            if int(table.get("totalsRowCount", 0)):
                first, last = table.attrib["ref"].split(":")
                columns = range(_column_of(first), _column_of(last) + 1)
                found.append((int(re.sub(r"\D", "", last)) - 1, columns))
        return found

    def _sheet(self, title: str) -> str:
        sheets = self._xml(self.book).iterfind("{*}sheets/{*}sheet")
        listed = next(sheet for sheet in sheets if sheet.get("name") == title)
        link = next(value for name, value in listed.items() if name.endswith("}id"))
        return self._linked(self.book, "worksheet")[link]

    def _linked(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part links to, by the links' identifiers."""
        folder, name = posixpath.split(part)
        # A part's name counts in any case, and some programs write backslashes.
        names = {own.replace("\\", "/").lower(): own for own in self.archive.namelist()}
        links = names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        if links is None:
            return {}
        targets = {
            link.attrib["Id"]: posixpath.normpath(
                posixpath.join("/", folder, link.attrib["Target"])
            )
            for link in self._xml(links)
            if link.attrib["Type"].endswith(f"/{kind}")
        }
        found = {link: names.get(target.lstrip("/").lower()) for link, target in targets.items()}
        return {link: name for link, name in found.items() if name}

    def _has_signs(self, part: str, signs: tuple[bytes, ...]) -> bool:
        with self.archive.open(part) as xml:
            text = b""
            while more := xml.read(_BYTES_PER_READ):
                text = text[-max(map(len, signs)) :] + more  # A sign may lie across two reads.
                if any(sign in text for sign in signs):
                    return True
        return False

    def _xml(self, part: str) -> Element:
        return fromstring(self.archive.read(part))


def _row_of(element: Element, previous: int) -> int:
    return int(float(element.get("r", previous + 2))) - 1


def _column_of(place: str) -> int:
    """The column of a place such as AB12."""
    letters = place.rstrip("0123456789").upper()
    return reduce(lambda number, letter: 26 * number + ord(letter) - ord("A") + 1, letters, 0) - 1
