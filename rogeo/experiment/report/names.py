"""Short names for the points of a sweep, such as "Near (64, k=5)", which are what people see.

The full names stay in CSV and as arguments.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from rogeo.documents.document import Block, Column, Document, Figure, Table
from rogeo.experiment.storage.manifest import MethodEntry


def line_name(method: MethodEntry, along: str) -> str:
    """The full name of the points of a sweep that differ only in the parameter ``along``."""
    return " ".join([method.family, *(f"{k}={v}" for k, v in method.swept.items() if k != along)])


def shortener(methods: Iterable[MethodEntry]) -> Callable[[str], str]:
    """A function that shortens, in any text, the names of these methods and of lines of them."""
    names = {}
    for method in methods:
        for along in ("", *method.swept):
            values = {key: value for key, value in method.swept.items() if key != along}
            settings = f" ({', '.join(_in_brief(values))})" if values else ""
            names[line_name(method, along)] = method.family + settings
    counts = Counter(names.values())
    # Names that would become alike stay as they are.
    names = {full: short if counts[short] == 1 else full for full, short in names.items()}
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?:{longest_first})(?![\w=]|\.\d)")
    return lambda text: pattern.sub(lambda found: names[found[0]], text) if "=" in text else text


def with_short_names(document: Document, short: Callable[[str], str]) -> Document:
    def shortened(block: Block) -> Block:
        if isinstance(block, Figure):
            return replace(block, caption=short(block.caption))
        if not isinstance(block, Table):
            return replace(block, text=short(block.text))
        columns: list[Column] = [
            replace(_Shortened(**vars(own), full=own, short=short), header=short(own.header))
            for own in block.columns
        ]
        words: dict[str, Any] = {
            "caption": short(block.caption),
            "notes": list(map(short, block.notes)),
        }
        return replace(
            block, columns=columns, reference=block.reference and short(block.reference), **words
        )

    return replace(
        document, title=short(document.title), blocks=list(map(shortened, document.blocks))
    )


@dataclass(frozen=True, kw_only=True)
class _Shortened(Column):
    full: Column
    short: Callable[[str], str]

    def text(self, row: dict[str, Any]) -> str:
        return self.short(self.full.text(row))


def _in_brief(values: dict[str, Any]) -> Iterator[str]:
    """The number of nodes, with no name, and then each other value by its innermost name."""
    if "n_nodes" in values:
        yield str(values["n_nodes"])
    for key, value in values.items():
        if isinstance(value, dict) and value:
            yield from _in_brief(value)
        elif key != "n_nodes":
            yield f"{str(key).rpartition('__')[2]}={value}"
