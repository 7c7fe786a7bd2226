"""The tables of the pairs of training rows that weigh most in one prediction."""

from rogeo.report.document import Block, Column, Paragraph, Table, text_column
from rogeo.trained.explanation.pair_terms import PairTerm, PairTerms
from rogeo.trained.explanation.user_values import Values, shown


def pair_blocks(found: PairTerms, values: Values, is_exact: bool) -> list[Block]:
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
        *(_pair_table(values, pair, rank, is_exact) for rank, pair in enumerate(found.pairs, 1)),
    ]


def _side(pair: PairTerm) -> str:
    return pair.side if pair.side == "neither" else getattr(pair, pair.side).name


def _pair_table(values: Values, pair: PairTerm, rank: int, is_exact: bool) -> Table:
    sources = {"this_row": values, "first": pair.first.values, "second": pair.second.values}
    rows = [
        {"column": name} | {key: shown(source[name], is_exact) for key, source in sources.items()}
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
