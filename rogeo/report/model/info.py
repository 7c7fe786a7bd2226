"""Describe a model file, and advise on its estimate, in a terminal of 80 columns."""

import re
import shlex
import textwrap
from collections.abc import Iterator

import numpy as np
from tabulate import tabulate

from rogeo.errors import counted, listing
from rogeo.tables.parsing import durations
from rogeo.tables.parsing.words import MISSING_WORDS
from rogeo.tables.schema import NOT_STORED, InputColumn, Kind
from rogeo.trained.contents import ModelContents
from rogeo.trained.estimate import Estimate

_WIDTH, _NAME_WIDTH, _KIND_WIDTH = 80, 24, 8
_RANKED = 20
_HARDLY_FOUND = 0.05  # a class's recall
_MODEL_NAMES = {
    "geometric": "the geometric ensemble",
    "oge": "OGE",
    "roge": "ROGE",
    "pairs": "a pair ensemble",
}
_NOTATIONS = {".": "decimal point", ",": "decimal comma", NOT_STORED: "decimal mark not stored"}


def describe_model(model: ModelContents, importances: np.ndarray) -> str:
    schema = model.schema
    columns = [[c.name, c.kind, "; ".join(_details(c))] for c in schema.columns]
    dropped = [[name, "dropped", reason] for name, reason in schema.dropped.items()]
    widths = (_NAME_WIDTH, _KIND_WIDTH, _WIDTH - _NAME_WIDTH - _KIND_WIDTH - 4)
    cells = [list(map(_wrapped, row, widths)) for row in columns + dropped]
    table = tabulate(cells, ["Column", "Read as", "Details"], disable_numparse=True)
    facts = "\n".join(_wrapped(fact, _WIDTH, indent="  ") for fact in _facts(model))
    return f"{facts}\n\n{table}\n\n{_ranking(model, importances)}\n"


def advice_on_missed_classes(estimate: Estimate, model: str, is_balanced: bool) -> Iterator[str]:
    missed = [label for label, recall in estimate.recalls.items() if recall < _HARDLY_FOUND]
    if not missed:
        return
    is_never = set(missed) <= set(estimate.never_predicted)
    how_often = "never predicted" if is_never else "hardly ever found"
    yield f"Note: in testing, the model {how_often} {listing(map(repr, missed), 5)}."
    remedies = []
    if len(estimate.recalls) == 2:
        share, label = max(0.001, 1 - estimate.majority), shlex.quote(missed[0])
        remedies.append(f"  predict with --threshold {share:.2g} --positive {label}")
    if not is_balanced:
        remedies.append("  fit with --balanced")
    if remedies:
        first = "" if model == "geometric" else ", fit with --model geometric and"
        yield f"To find more, at the cost of false alarms{first}:"
        yield ", or\n".join(remedies)


def _ranking(model: ModelContents, importances: np.ndarray) -> str:
    order = np.argsort(-importances, kind="stable")
    shares = [(model.schema.columns[c].name, importances[c]) for c in order]
    if len(rest := shares[_RANKED:]) > 1:
        shares[_RANKED:] = [(f"({len(rest):,} other columns)", sum(share for _, share in rest))]
    cells = [[_wrapped(name, _WIDTH // 2), f"{share:.1%}"] for name, share in shares]
    table = tabulate(
        cells, ["Column", "Importance"], disable_numparse=True, colalign=["left", "right"]
    )
    return f"{table}\n\nImportance is a column's share of all the effects that `explain` gives."


def _facts(model: ModelContents) -> Iterator[str]:
    origin, n_named = model.origin, len(model.named_rows.values)
    yield (
        f"Model: {_MODEL_NAMES.get(origin.model, origin.model)}, with "
        f"{counted(len(model.scorer.nodes), 'node')} that hold {counted(n_named, 'training row')}."
    )
    yield f"Parameters: {listing(f'{name}={value!r}' for name, value in origin.params.items())}."
    yield f"Target: {model.schema.target!r}."
    if sizes := origin.class_sizes:
        classes = (f"{label} ({size:,})" for label, size in zip(model.labels, sizes, strict=True))
        yield f"Classes: {listing(classes, len(sizes))}."
        yield f"Training rows: {sum(sizes):,}."
    else:
        yield f"Classes: {listing(model.labels, len(model.labels))}."
        yield "Training rows: not recorded."
    yield from str(origin.estimate or "Estimated accuracy: not recorded.").splitlines()
    yield f"File: format version {origin.version}, written by rogeo {origin.written_by}."


def _details(column: InputColumn) -> Iterator[str]:
    if column.kind == Kind.CATEGORY:
        yield listing((repr(name) for name in column.categories if name), 8)
    elif mixed := column.besides_numbers():
        yield mixed
    if column.unit:
        yield f"{'a duration, as' if column.unit in durations.UNITS else 'in'} {column.unit}"
    if column.notation and column.unit not in durations.UNITS:
        yield _NOTATIONS.get(column.notation, column.notation)
    if column.has_gaps:
        yield "has gaps"
    if others := [word for word in column.missing if word not in MISSING_WORDS]:
        yield f"missing words: {listing(map(repr, others))}"


def _wrapped(text: str, width: int, indent: str = "") -> str:
    printable = re.sub(r"[\x00-\x1f\x7f]", " ", text)
    return textwrap.fill(printable, width, subsequent_indent=indent)
