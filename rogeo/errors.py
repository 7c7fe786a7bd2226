"""Errors that a user can fix, and their wording. The command line prints one line and exits 2."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

_METHOD_NOTE = "rogeo was "
# These are the control characters, less the line feed; those that change the text's direction; and
# lone surrogates, which stand for undecodable bytes and cannot be written as UTF-8.
_CONTROLS = re.compile(
    r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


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

    docs/limits.md lists the limits.

    Examples
    --------
    >>> import rogeo
    >>> try:
    ...     rogeo.boundary_pairs([[0.0], [1.0]] * 10**6, [0, 1] * 10**6)
    ... except rogeo.LimitError as error:
    ...     print(str(error).partition(" needs")[0])
    a list of 1,000,000,000,000 boundary pairs
    """


class RogeoWarning(UserWarning):
    """The class of all of rogeo's notes, such as a guess in reading a table or a sign of drift.

    Examples
    --------
    >>> import rogeo
    >>> import warnings
    >>> with warnings.catch_warnings(record=True, action="ignore", category=rogeo.RogeoWarning):
    ...     model = rogeo.TableClassifier().fit([[0, "same"], [1, "same"]] * 5, [0, 1] * 5)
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


def listing(names: Iterable[object], most: int = 30, room: float = math.inf) -> str:
    """Join names for a one-line message, cut short at ``most`` names or ``room`` characters."""
    texts = [str(name) for name in names]
    while most > 1 and len(", ".join(texts[:most])) > room:
        most = min(most, len(texts)) - 1
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def in_words(names: Sequence[str], most: int = 30) -> str:
    """Join names for a sentence, as in "a, b and c", cutting a long list short."""
    return (
        f"{listing(names[:-1])} and {names[-1]}" if 1 < len(names) <= most else listing(names, most)
    )


def visible(text: str) -> str:
    """Write each character that would control a terminal as its code, as Python does."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: object) -> str:
    """Text that is safe to show, with all white space, line breaks included, as single spaces."""
    return visible(" ".join(str(text).split()))


def wrapped(text: str) -> str:
    """Text that is safe to show, in lines of 80 columns. An indented line is left whole."""
    wrapper = textwrap.TextWrapper(
        80, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )

    def filled(line: str) -> str:
        # A flag stays on one line with its value.
        joined = re.sub(r"(--[\w-]+) ", "\\1\0", one_line(line))
        return wrapper.fill(joined).replace("\0", " ")

    lines = text.split("\n")
    return "\n".join(visible(line) if line.startswith(" ") else filled(line) for line in lines)


def rounded(number: float, spread: float = 0) -> str:
    """A number to four digits, or enough to tell it from one that lies ``spread`` away."""
    if not 0 < abs(number) < 1e15:
        return f"{number:.4g}"
    whole = math.floor(math.log10(abs(number))) + 1
    apart = whole - math.floor(math.log10(spread)) + 1 if spread > 0 else 0
    return f"{number:.{max(4, whole, apart)}g}"


def counted(number: float, noun: str) -> str:
    """A number with its noun, such as "1 row" or "1,200 rows"."""
    return f"{number:,.10g} {noun}{'' if number == 1 else 's'}"
