"""The tables of the pairs of training rows that weigh most in one prediction."""

from typing import Any

from rogeo.documents.document import Block, Column, Paragraph, Table, text_column
from rogeo.trained.explanation.pair_terms import PairTerm, PairTerms
from rogeo.trained.explanation.user_values import Values, four_digits, shown


def pair_blocks(found: PairTerms, values: Values) -> list[Block]:
    terms = [
        {"term": f"Pair {rank}", "side": _side(pair), "contribution": pair.contribution}
        for rank, pair in enumerate(found.pairs, 1)
    ]
    terms += [
        {"term": f"{found.n_other_pairs:,} other pairs", "contribution": found.other_pairs},
        {"term": "Intercept", "contribution": found.intercept},
        {"term": "Score (their sum)", "contribution": found.score},
    ]
    columns = [
        text_column("Term"),
        Column("Contribution", ("contribution",), "{:+.4f}"),
        text_column("This row is on the side of", "side"),
    ]
    return [
        Paragraph(
            f"Below, a positive contribution favours {found.score_for}. The weights are fitted "
            "together, so large ones cancel, and a pair can count against the side that a row "
            "falls on. They are the model's arithmetic, not its reasons."
        ),
        Table("contributions", "The pairs of training rows that weigh most", columns, terms),
        *(_pair_table(values, pair, rank) for rank, pair in enumerate(found.pairs, 1)),
    ]


def pair_records(found: PairTerms) -> list[dict[str, Any]]:
    """A line for each term of the score, for CSV."""
    terms: list[tuple[str, float, dict[str, str]]] = [
        (
            "pair",
            pair.contribution,
            {"side": pair.side, "first": pair.first.name, "second": pair.second.name},
        )
        for pair in found.pairs
    ]
    terms += [("other pairs", found.other_pairs, {}), ("intercept", found.intercept, {})]
    return [
        {"term": term, "contribution": four_digits(size), "score_for": found.score_for} | ends
        for term, size, ends in terms
    ]


def _side(pair: PairTerm) -> str:
    return pair.side if pair.side == "neither" else getattr(pair, pair.side).name


def _pair_table(values: Values, pair: PairTerm, rank: int) -> Table:
    sources = {"this_row": values, "first": pair.first.values, "second": pair.second.values}
    rows = [
        {"column": name} | {key: shown(source[name]) for key, source in sources.items()}
        for name in values
    ]
    columns = [
        text_column("Column"),
        text_column("This row", "this_row"),
        text_column(pair.first.name, "first"),
        text_column(pair.second.name, "second"),
    ]
    caption = f"Pair {rank}: {pair.contribution:+.4f}, on the side of {_side(pair)}"
    return Table(f"pair-{rank}", caption, columns, rows)
