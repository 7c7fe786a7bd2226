"""Errors that a user can fix, and their wording. The command line prints one line and exits 2."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

_METHOD_NOTE = "rogeo was "


class RogeoError(ValueError):
    """Bad input. It is a `ValueError`, whose message names the cause and the remedy.

    Examples
    --------
    >>> import rogeo
    >>> rogeo.OGEClassifier(lam=-1).fit([[0.0], [1.0]], [0, 1])
    Traceback (most recent call last):
    rogeo.errors.RogeoError: lam must be "auto" or above 0, not -1
    """


class LimitError(RogeoError):
    """A `RogeoError` for a job that would pass a limit, such as that on memory or on work.

    docs/python.md lists the limits.

    Examples
    --------
    >>> import rogeo
    >>> try:
    ...     rogeo.boundary_pairs([[0.0], [1.0]] * 10**6, [0, 1] * 10**6)
    ... except rogeo.LimitError as error:
    ...     print(str(error).partition(" needs")[0])
    a list of 1,000,000,000,000 boundary pairs
    """


@contextmanager
def raised_by_method(activity: str) -> Iterator[None]:
    """In a debugging run, add a note to any error that says what the run was doing."""
    try:
        yield
    except (Exception, SystemExit) as error:
        error.add_note(_METHOD_NOTE + activity)
        raise


def is_raised_by_method(error: BaseException) -> bool:
    """Whether `raised_by_method` marked the error, which then gets a traceback and not one line."""
    return any(note.startswith(_METHOD_NOTE) for note in getattr(error, "__notes__", ()))


def listing(names: Iterable[object], most: int = 30) -> str:
    """Join names for a one-line message, cutting a long list short."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def in_words(names: Sequence[str], most: int = 30) -> str:
    """Join names for a sentence, as in "a, b and c", cutting a long list short."""
    return (
        f"{listing(names[:-1])} and {names[-1]}" if 1 < len(names) <= most else listing(names, most)
    )


def one_line(text: object) -> str:
    """Collapse all white space, line breaks included, to single spaces."""
    return " ".join(str(text).split())


def counted(number: float, noun: str) -> str:
    """A number with its noun, such as "1 row" or "1,200 rows"."""
    return f"{number:,.10g} {noun}{'' if number == 1 else 's'}"
