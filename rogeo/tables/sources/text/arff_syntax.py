"""Parse ARFF's lines, as Weka specifies them. No regular expression here can backtrack."""

import re
from dataclasses import dataclass, field

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s{{}},%'"][^\s{{}},%]*+|\S""")
_NEEDS_TOKENS = re.compile(r"""[\s{}%'"]""")
_ESCAPE = re.compile(r"\\([0-7]{3}|u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"', "%": "%"}
_TYPES = {"numeric": "numeric", "real": "numeric", "integer": "integer"} | {
    kind: kind for kind in ("string", "date")
}
DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"


class SyntaxProblem(ValueError):
    """What is wrong with one line."""


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str  # numeric, integer, string, date or nominal
    # These are a nominal attribute's values, or a date's format.
    values: list[str] = field(default_factory=list)

    @property
    def omitted(self) -> str | None:
        """The value that a sparse row leaves out."""
        if self.kind == "nominal":
            return self.values[0] if self.values else None
        return "0" if self.kind in ("numeric", "integer") else None


def tokens_of(line: str) -> list[str]:
    """Words, quoted strings, commas and braces, without any comment."""
    tokens = _TOKEN.findall(line)
    if "'" in tokens or '"' in tokens:
        raise SyntaxProblem("a quote is never closed")
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def attribute_of(tokens: list[str]) -> Attribute:
    """Parse an attribute from the tokens that follow the word @attribute."""
    if len(tokens) < 2:
        raise SyntaxProblem("an attribute needs a name and a type")
    name = _unquoted(tokens[0])
    kind = tokens[1].lower()
    rest = tokens[2:]
    if kind == "{":
        if rest[-1:] != ["}"]:
            raise SyntaxProblem(f"the values of {name!r} do not end with }}")
        values = _values(rest[:-1], spaces_separate="," not in rest)
        return Attribute(name, "nominal", ["?" if value is None else value for value in values])
    if kind not in _TYPES:
        raise SyntaxProblem(
            f"the type of {name!r} is {tokens[1]!r}, not numeric, string, date or a list in braces"
        )
    is_date = kind == "date"
    date_format = " ".join(map(_unquoted, rest)) or DEFAULT_DATE_FORMAT
    return Attribute(name, _TYPES[kind], [date_format] if is_date else [])


def row_of(line: str, attributes: list[Attribute]) -> list[str | None] | None:
    """A line's values, with None for a missing one; or None if it is blank or a comment."""
    line = line.strip()
    if line and not _NEEDS_TOKENS.search(line):
        values = [None if value in ("?", "") else value for value in line.split(",")]
    else:
        tokens = tokens_of(line)
        if not tokens:
            return None
        # A row may end with its weight in braces.
        if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
            tokens = tokens[: -4 if tokens[-4] == "," else -3]
        if tokens[:1] == ["{"]:
            return _sparse_row(tokens, attributes)
        values = _values(tokens, spaces_separate=True)
    if len(values) == len(attributes) + 1 and line.endswith(","):
        values.pop()
    if len(values) != len(attributes):
        raise SyntaxProblem(
            f"it has {len(values)} values for {len(attributes)} attributes; quote any value that "
            "has a space or a comma"
        )
    return values


def _sparse_row(tokens: list[str], attributes: list[Attribute]) -> list[str | None]:
    entries = [token for token in tokens[1:-1] if token != ","]
    values = [attribute.omitted for attribute in attributes]
    if tokens[-1] != "}" or len(entries) % 2:
        raise SyntaxProblem("a sparse row is pairs of an index and a value, in braces")
    for index, token in zip(entries[::2], entries[1::2], strict=True):
        if not index.isdecimal() or int(index) >= len(values):
            raise SyntaxProblem(f"{index!r} is not an attribute's index, from 0")
        values[int(index)] = None if token == "?" else _unquoted(token)
    return values


def _values(tokens: list[str], spaces_separate: bool) -> list[str | None]:
    values: list[str | None] = []
    previous = ","
    for token in tokens:
        if token == ",":
            if previous == ",":
                values.append(None)
        elif previous != "," and not spaces_separate:
            raise SyntaxProblem(f"'{previous} {token}' has a space, so it needs quotes")
        else:
            values.append(None if token == "?" else _unquoted(token))
        previous = token
    return [*values, None] if tokens and previous == "," and spaces_separate else values


def _unquoted(token: str) -> str:
    return _ESCAPE.sub(_unescaped, token[1:-1]) if token[0] in "'\"" else token


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) > 1:
        return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))
    # An unknown escape is left as it is, so that 'C:\data' keeps its backslash.
    return _ESCAPED.get(code, escape[0])
