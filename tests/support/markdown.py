"""Read the tables of the published Markdown pages."""

import re

from tests.support.processes import ROOT


def page(path):
    return (ROOT / path).read_text("utf-8")


class Table:
    """The first table after a landmark in a page. A cell is found by its row and its column."""

    def __init__(self, path, landmark):
        text = page(path).split(landmark, 1)[1]
        lines = re.search(r"(?m)(?:^\|.*\n)+", text)[0].splitlines()
        self.header, _, *self.rows = [
            [cell.strip() for cell in line.strip("|").split("|")] for line in lines
        ]

    def cell(self, column, *leading_cells):
        """The cell of the only row that starts with these cells."""
        (row,) = (row for row in self.rows if tuple(row[: len(leading_cells)]) == leading_cells)
        return row[self.header.index(column)]

    def number(self, column, *leading_cells):
        text = self.cell(column, *leading_cells)
        return float(re.search(r"-?\d[\d,]*\.?\d*", text)[0].replace(",", ""))
