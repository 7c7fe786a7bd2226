"""One prediction's explanation, as a document."""

from collections.abc import Iterator
from typing import Any

from rogeo.documents.document import Block, Column, Document, Paragraph, Table, text_column
from rogeo.errors import counted, listing
from rogeo.trained.explanation.pair_terms import PairTerms
from rogeo.trained.explanation.prediction import Explanation
from rogeo.trained.explanation.user_values import TrainingRow, as_cell, four_digits, shown
from rogeo.trained.report.pair_terms import pair_blocks

_SHOWN_COLUMNS, _SHOWN_DIFFERENCES, _SHOWN_CLASSES = 8, 4, 3
_COLUMN = Column("Column", ("column",), absent="", is_key=True)


def row_document(
    explanation: Explanation, pairs: PairTerms | None, row: int, is_whole: bool
) -> Document:
    """The explanation of one row. It is one screen unless it ``is_whole``."""
    title = f"Row {row}: the prediction is {explanation.prediction}"
    blocks: list[Block] = []
    probabilities = explanation.probabilities
    if probabilities:
        if explanation.decision.threshold is None:
            title += f", with probability {_per_cent(probabilities[explanation.prediction])}"
        if is_whole:
            blocks.append(_probabilities(probabilities))
        blocks += map(Paragraph, _on_probabilities(explanation, probabilities))
    if explanation.caution:
        blocks.append(Paragraph(f"This prediction is a guess ({explanation.caution})."))
    blocks.append(_effects(explanation, None if is_whole else _SHOWN_COLUMNS))
    others_are = repr(explanation.rival) if explanation.rival else "another class"
    sides = {
        "alike": (f"rows of {explanation.prediction!r}", explanation.alike),
        "unlike": (f"rows of {others_are}", explanation.unlike),
    }
    if not is_whole:
        nearest = explanation.alike[:1] + explanation.unlike[:1]
        sides = {"alike": (f"row of {explanation.prediction!r}, and of {others_are}", nearest)}
    for name, (kind, rows) in sides.items():
        caption = f"The most similar training {kind}"
        if rows:
            blocks.append(_neighbours(explanation, name, caption, rows, is_whole))
    if pairs:
        blocks += pair_blocks(pairs, explanation.values)
    return Document(title, blocks)


def effect_records(explanation: Explanation) -> list[dict[str, Any]]:
    """A line for each column, for CSV. What holds for the whole row is on every line."""
    of_row: dict[str, Any] = {
        "base": four_digits(explanation.base),
        "prediction": explanation.prediction,
    }
    if explanation.probabilities:
        of_row["probability"] = explanation.probabilities[explanation.prediction]
    of_row["caution"] = explanation.caution
    records = []
    for effect in explanation.effects:
        record: dict[str, Any] = {
            "column": effect.column,
            "value": as_cell(explanation.values[effect.column]),
            "typical": as_cell(explanation.typical[effect.column]),
            "effect": four_digits(effect.effect),
        }
        if effect.error is not None:
            record["standard_error"] = four_digits(effect.error)
        records.append(record | of_row)
    return records


def _on_probabilities(explanation: Explanation, by_class: dict[str, float]) -> Iterator[str]:
    positive, decision = explanation.positive, explanation.decision
    if positive is None:
        runners_up = list(by_class.items())[1 : 1 + _SHOWN_CLASSES]
        yield f"Next come {listing(f'{label} ({_per_cent(p)})' for label, p in runners_up)}."
    elif decision.threshold is not None or positive != explanation.prediction:
        rule = "" if decision.threshold is None else f" {decision}"
        yield f"The probability of {positive!r} is {_per_cent(by_class[positive])}.{rule}"


def _per_cent(probability: float) -> str:
    """A probability in per cent, never rounded to 0 or 100."""
    if 0.001 <= probability <= 0.999:
        return f"{probability:.1%}"
    return "over 99.9%" if probability > 0.5 else "under 0.1%"


def _probabilities(by_class: dict[str, float]) -> Table:
    rows = [{"class": label, "probability": p} for label, p in by_class.items()]
    columns = [text_column("Class"), Column("Probability", ("probability",), "{:.3f}")]
    return Table("probabilities", "Probabilities", columns, rows)


def _effects(explanation: Explanation, n_shown: int | None) -> Table:
    leading = explanation.effects[:n_shown]
    rows: list[dict[str, Any]] = [
        {
            "column": effect.column,
            "this_row": shown(explanation.values[effect.column]),
            "typical": shown(explanation.typical[effect.column]),
            "effect": effect.effect,
            "standard_error": effect.error,
        }
        for effect in leading
    ]
    rest = explanation.effects[len(leading) :]
    if rest:
        others = f"({counted(len(rest), 'other column')})"
        rows.append({"column": others, "effect": sum(effect.effect for effect in rest)})
    columns = [
        _COLUMN,
        text_column("This row", "this_row"),
        text_column("Typical"),
        Column("Effect", ("effect",), "{:+.2f}", has_bars=True),
    ]
    is_estimated = leading[0].error is not None
    if is_estimated:
        columns.append(Column("Standard error", ("standard_error",), "{:.2f}", absent=""))
    against = f"toward {explanation.rival!r}" if explanation.rival else "away from it"
    score = "the log-odds of" if explanation.is_log_odds else "the score for"
    predicted = repr(explanation.prediction)
    estimated = "estimated " if is_estimated else ""
    note = (
        f"A positive effect is toward {predicted}, and a negative one {against}. Together they "
        f"take {score} {predicted} from {explanation.base:+.2f} for an average row to "
        f"{explanation.score:+.2f}. They are {estimated}Shapley values, with "
        f"{explanation.background}. They describe the model, not causes."
    )
    return Table("columns", "The columns that moved it", columns, rows, [note])


def _neighbours(
    explanation: Explanation,
    name: str,
    caption: str,
    found: list[TrainingRow],
    is_whole: bool,
) -> Table:
    """A table of where similar training rows differ from this row, in the order of the effects."""
    own = explanation.values
    keys = ("first", "second")[: len(found)]
    names = [effect.column for effect in explanation.effects]
    differing = [
        column for column in names if any(row.values[column] != own[column] for row in found)
    ]
    listed = names if is_whole else differing[:_SHOWN_DIFFERENCES] or names[:1]
    rows = [
        {"column": column, "this_row": shown(own[column])}
        | {
            key: "same" if row.values[column] == own[column] else shown(row.values[column])
            for key, row in zip(keys, found, strict=True)
        }
        for column in listed
    ]
    columns = [_COLUMN, text_column("This row", "this_row")]
    headers = [row.name for row in found]
    columns += map(text_column, headers, keys)
    counts = (sum(row.values[column] != own[column] for column in names) for row in found)
    differences = f"{' and '.join(map(str, counts))} of {counted(len(names), 'column')}"
    note = f"This row differs from {'them' if len(found) > 1 else 'it'} in {differences}."
    if len(listed) < len(differing):
        note += " --full shows all."
    return Table(name, caption, columns, rows, [note])
