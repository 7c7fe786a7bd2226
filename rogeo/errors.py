"""Errors that a user can fix, and their wording. The command line prints one line and exits 2."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_METHOD_NOTE = "rogeo was "


class RogeoError(ValueError):
    """Bad input; the message names the cause and the remedy."""


class LimitError(RogeoError):
    """The job would pass the memory limit or the work limit."""


@contextmanager
def raised_by_method(activity: str) -> Iterator[None]:
    """In a debugging run, note on any error what the run was doing."""
    try:
        yield
    except (Exception, SystemExit) as error:
        error.add_note(_METHOD_NOTE + activity)
        raise


def is_raised_by_method(error: BaseException) -> bool:
    """Whether it has that note, and so deserves a traceback and not one line."""
    return any(note.startswith(_METHOD_NOTE) for note in getattr(error, "__notes__", ()))


def listing(names: Iterable[object], most: int = 30) -> str:
    """Join names for a one-line message, cutting a long list short."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def one_line(text: object) -> str:
    return " ".join(str(text).split())


def counted(number: float, noun: str) -> str:
    return f"{number:,.10g} {noun}{'' if number == 1 else 's'}"
