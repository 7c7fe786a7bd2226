"""Decode bytes as text, for tables, configs and downloads alike."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from rogeo.errors import RogeoError

OpenBytes = Callable[[], IO[bytes]]
_BLOCK, _LONGEST_LINE = 2**20, 2**26
_UNICODE = "utf-8", "utf-8-sig", "utf-16"
# Windows-1250 is left out, as it would be taken for Windows-1252 and the other way round.
_OTHERS = "cp1252", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949"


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


def encoding_of(open_bytes: OpenBytes, trained_on: str | None = None) -> str:
    """Ask chardet about the first block that is not plain ASCII.

    If a model was ``trained_on`` an encoding that is not Unicode, no other such one is tried.
    """
    with open_bytes() as stream:
        blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(_LONGEST_LINE), b"")
        sample = next((block for block in blocks if not block.isascii()), None)
    if sample is None:
        return "utf-8"
    if b"\0" in sample:  # A unit of UTF-16 has two bytes, of which its line end has only the first.
        sample = sample[: len(sample) // 2 * 2]
    else:  # A table repeats a few words among many digits, which misleads a model of prose.
        sample = b",".join(dict.fromkeys(re.findall(rb"[\x40-\xff]+", sample))) + b"\n"
    import chardet

    others = _OTHERS if trained_on is None or trained_on in _UNICODE else (trained_on,)
    try:
        found = chardet.detect(
            sample,
            max_bytes=len(sample),
            include_encodings=[*_UNICODE, *others],
            no_match_encoding=others[0],
            compat_names=False,
        )
    except ValueError as error:  # Python has a few encodings that chardet lacks.
        raise RogeoError(f"the model was trained on {trained_on} text; pass --encoding") from error
    return found["encoding"] or "cp1252"  # It gives None for what is not text.


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    with open_text(lambda: io.BytesIO(content), name, encoding) as text:
        return text.read().removeprefix("\ufeff")
