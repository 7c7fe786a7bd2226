"""Turn a pipe or a compressed file into a plain file, which can be read more than once."""

import lzma
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import pyarrow as pa

from rogeo.errors import RogeoError, listing, one_line

_STANDARD_INPUT = (Path("-"), Path("/dev/stdin"))
_DECOMPRESSORS: dict[str, Callable[[Path], IO[bytes]]] = {
    ".gz": partial(pa.input_stream, compression="gzip"),
    ".bz2": partial(pa.input_stream, compression="bz2"),
    ".zst": partial(pa.input_stream, compression="zstd"),
    ".xz": lzma.LZMAFile,
}
# RuntimeError is how zipfile reports a password, or a method that it lacks.
_DAMAGE = (OSError, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


class PlainFile(NamedTuple):
    path: Path  # a file, or a folder of Parquet parts
    name: str  # Messages call the file by this name.
    suffix: str  # The suffix gives the format.


def is_stream(path: Path) -> bool:
    """Whether the path is a pipe, which can be read only once."""
    return path in _STANDARD_INPUT or path.is_fifo()


def table_name(path: Path) -> str:
    """The table's name without suffixes: trial, for trial.csv and trial.csv.gz alike."""
    if path in _STANDARD_INPUT:
        return "stdin"
    is_packed = path.suffix.lower() in (*_DECOMPRESSORS, ".zip")
    return Path(path.stem).stem if is_packed else path.stem or path.resolve().name


@contextmanager
def plain_file(path: Path) -> Iterator[PlainFile]:
    """Yield the path as a plain file, copying or unpacking it to a temporary one if need be."""
    name = "standard input" if path in _STANDARD_INPUT else str(path)
    suffix = path.suffix.lower()
    with ExitStack() as stack:

        def copy_of(stream: IO[bytes]) -> Path:
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "table")
            with copy.open("wb") as file:
                shutil.copyfileobj(stream, file)
            return copy

        if path in _STANDARD_INPUT:
            path = copy_of(sys.stdin.buffer)
        elif path.is_fifo():
            path = copy_of(stack.enter_context(path.open("rb")))
        elif not (path.is_file() or path.is_dir()):
            raise RogeoError(f"{name} is not a file; check the path")
        try:
            if suffix == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                member = _only_table(archive, name)
                path = copy_of(stack.enter_context(archive.open(member)))
                suffix = Path(member).suffix.lower()
            elif suffix in _DECOMPRESSORS:
                path = copy_of(stack.enter_context(_DECOMPRESSORS[suffix](path)))
                suffix = Path(name).with_suffix("").suffix.lower()
        except _DAMAGE as error:
            raise RogeoError(f"cannot unpack {name}: {one_line(error)}") from error
        if path.is_file() and not path.stat().st_size:
            raise RogeoError(f"{name} is empty")
        yield PlainFile(path, name, suffix)


def _only_table(archive: zipfile.ZipFile, name: str) -> str:
    members = [
        member
        for member in archive.namelist()
        # macOS adds hidden files to an archive.
        if not member.endswith("/") and not Path(member).name.startswith(".")
    ]
    if len(members) != 1:
        raise RogeoError(
            f"{name} holds {listing(members, 5) or 'no file'}, not one table; unpack it first"
        )
    return members[0]
