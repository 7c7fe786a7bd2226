"""Decode bytes as text, for tables, configs and downloads alike."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from rogeo.errors import RogeoError

OpenBytes = Callable[[], IO[bytes]]
_BLOCK = 2**20


@contextmanager
def open_text(
    open_bytes: OpenBytes, name: str, encoding: str | None, newline: str | None = None
) -> Iterator[IO[str]]:
    """Open bytes as text. By default every kind of line end reads as a line feed."""
    with open_bytes() as stream:
        encoding = encoding or encoding_of(open_bytes)
        try:
            text = io.TextIOWrapper(stream, encoding, newline=newline)
        except LookupError as error:
            raise RogeoError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from error
        try:
            yield text
        except UnicodeError as error:
            raise RogeoError(
                f"{name} is not all {encoding} text; save it as UTF-8, or pass --encoding"
            ) from error


def encoding_of(open_bytes: OpenBytes) -> str:
    """Guess the encoding with Beautiful Soup, from the first block that is not plain ASCII."""
    with open_bytes() as stream:
        blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(_BLOCK), b"")
        sample = next((block for block in blocks if not block.isascii()), None)
    if sample is None:
        return "utf-8"
    from bs4 import UnicodeDammit

    whole_units = sample + b"\n" * (len(sample) % 2)  # A line end in UTF-16 is two bytes.
    return str(UnicodeDammit(whole_units, user_encodings=["utf-8", "cp1252"]).original_encoding)


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    with open_text(lambda: io.BytesIO(content), name, encoding) as text:
        return text.read().removeprefix("\ufeff")
