"""One prediction's explanation, as a document."""

from rogeo.report.document import (
    Block,
    Column,
    Document,
    Paragraph,
    Table,
    text_column,
)
from rogeo.trained.explanation import Explanation, PairTerm, TrainingRow


def explanation_document(explanation: Explanation, row: int) -> Document:
    terms = [
        {"term": f"Pair {rank}", "side": _side(pair), "contribution": pair.contribution}
        for rank, pair in enumerate(explanation.pairs, 1)
    ]
    others = f"{explanation.n_other_pairs:,} other pairs"
    terms += [
        {"term": others, "contribution": explanation.other_pairs},
        {"term": "Intercept", "contribution": explanation.intercept},
        {"term": "Score (their sum)", "contribution": explanation.score},
    ]
    columns = [
        text_column("Term"),
        Column("Contribution", ("contribution",), "{:+.4f}"),
        text_column("This row is on the side of", "side"),
    ]
    blocks: list[Block] = [
        Paragraph(
            f"A positive contribution favours {explanation.score_for}. The weights are fitted "
            "together, so a pair can count against the side that a row falls on."
        ),
        Table("contributions", "The pairs of training rows that weigh most", columns, terms),
        *(_pair_table(explanation, pair, rank) for rank, pair in enumerate(explanation.pairs, 1)),
    ]
    return Document(f"Row {row}: the prediction is {explanation.prediction}", blocks)


def _name(row: TrainingRow) -> str:
    return f"training row {row.number} ({row.label})"


def _side(pair: PairTerm) -> str:
    return {"first": _name(pair.first), "second": _name(pair.second)}.get(pair.side, pair.side)


def _pair_table(explanation: Explanation, pair: PairTerm, rank: int) -> Table:
    sources = {
        "this_row": explanation.values,
        "first": pair.first.values,
        "second": pair.second.values,
    }
    rows = [
        {"column": name} | {key: _shown(values[name]) for key, values in sources.items()}
        for name in explanation.values
    ]
    columns = [
        text_column("Column"),
        text_column("This row", "this_row"),
        text_column(_name(pair.first), "first"),
        text_column(_name(pair.second), "second"),
    ]
    caption = f"Pair {rank}: {pair.contribution:+.4f}, on the side of {_side(pair)}"
    return Table(f"pair-{rank}", caption, columns, rows)


def _shown(value: float | str | None) -> str:
    if value is None:
        return "(missing)"
    return value if isinstance(value, str) else repr(value).removesuffix(".0")
