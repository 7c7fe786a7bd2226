"""Read the tables of the published Markdown pages, and run their code."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.processes import ROOT


def page(path):
    return (ROOT / path).read_text("utf-8")


class Table:
    """The first table after a landmark in a page. A cell is found by its row and its column."""

    def __init__(self, path, landmark, header=""):
        text = page(path).split(landmark, 1)[1]
        tables = re.findall(r"(?m)(?:^\|.*\n)+", text)
        lines = next(table for table in tables if header in table.splitlines()[0]).splitlines()
        self.header, _, *self.rows = [
            [cell.strip() for cell in line.strip("|").split("|")] for line in lines
        ]

    def cell(self, column, *leading_cells):
        """The cell of the only row that starts with these cells."""
        (row,) = (row for row in self.rows if tuple(row[: len(leading_cells)]) == leading_cells)
        return row[self.header.index(column)]

    def number(self, column, *leading_cells):
        return first_number(self.cell(column, *leading_cells))

    def column(self, name):
        return [row[self.header.index(name)] for row in self.rows]


def first_number(text):
    return float(re.search(r"-?\d[\d,]*\.?\d*", text)[0].replace(",", ""))


def follow(path):
    """Save a page's named files and run its other code blocks. Return what each of those prints."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    printed = []
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page(path), re.DOTALL):
        if name := re.match(r"# (\S+)\n", code):
            Path(name[1]).write_text(code)
            continue
        command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        ended = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stderr
        printed.append(ended.stdout)
    return printed
