"""Each claim of the paper beside what a run measured, with a verdict computed from it."""

from collections.abc import Iterator

from rogeo.data.catalogue import TWELVE_SETS
from rogeo.errors import counted
from rogeo.evaluation.statistics import Measurement
from rogeo.experiment.storage.manifest import DatasetEntry
from rogeo.paper.claims import FEWER_CBPS_THAN_ROWS
from rogeo.report.document import Table, text_column
from rogeo.report.run.ladder import Ladder
from rogeo.report.run.summary import Summary
from rogeo.report.run.tables.bounds import REACHED, bound_counts
from rogeo.report.run.tables.costs import ratios

Claim = tuple[str, str, str]  # stated, measured, verdict
_STATED_ON_PAR = "ROGE's accuracy is on par with OGE's"
_VERY_SLOW = 3  # times OGE
_ON_PAR = {
    "equivalent": "supported (equivalent)",
    "better": "supported (ROGE is better)",
    "worse": "not supported (ROGE is worse)",
    "inconclusive": "inconclusive",
}


def claims_table(summary: Summary) -> Table | None:
    """The paper's claims, if the run tests them: OGE against ROGE, by accuracy, on its sets."""
    oges, roges = summary.with_model("oge"), summary.with_model("roge")
    sets = [data for data in summary.datasets.values() if data.code in TWELVE_SETS]
    if not (oges and roges and sets and summary.is_plain_accuracy):
        return None
    claims = [*_counts(sets)]
    ladder = Ladder.of(summary, [data.name for data in sets])
    if ladder:
        claims += _ladder(summary, sets)
        for rung in ladder.matching()[-1:]:
            claims += _costs(summary, sets, oges[0], rung.method)
    rungs = [rung.method for rung in ladder.rungs] if ladder else []
    for roge in (roge for roge in roges if roge not in rungs):
        claims += _accuracy(summary, sets, oges[0], roge)
        claims += _costs(summary, sets, oges[0], roge)
    columns = [
        text_column("Stated in the paper", "stated"),
        text_column("Measured here", "measured"),
        text_column("Verdict"),
    ]
    rows = [dict(zip(("stated", "measured", "verdict"), claim, strict=True)) for claim in claims]
    note = (
        f"On par means equivalent within {summary.margin_text} across sets. Its interval is the "
        "90% one and is not corrected, so it may exclude 0 where no difference is shown. A saving "
        "is supported when the median ratio is below 1 and ROGE saves on at least three quarters "
        f"of the sets. Very slow means at least {_VERY_SLOW} times OGE's time. The paper's own "
        "search for the size is unknown; ours is one leave-one-out sweep."
    )
    return Table("claims", "The paper's claims", columns, rows, [note])


def _counts(sets: list[DatasetEntry]) -> Iterator[Claim]:
    for data in sets:
        if data.paper_cbps and data.cbps is not None:
            caveat = ", with F22 as the label" if data.code == "sph" else ""
            verdict = "reproduced" if data.cbps == data.paper_cbps else "not reproduced"
            yield (f"{data.code} has {data.paper_cbps} CBPs", f"{data.cbps}{caveat}", verdict)
    counted_sets = [data for data in sets if None not in (data.cbps, data.cbps_unscaled)]
    for data in (data for data in counted_sets if data.code in FEWER_CBPS_THAN_ROWS):
        scaled, unscaled = ((count or 0) <= data.rows for count in (data.cbps, data.cbps_unscaled))
        yield (
            f"{data.code} has no more CBPs than rows",
            f"{data.cbps} CBPs ({data.cbps_unscaled} unscaled) for {data.rows} rows",
            "reproduced" if scaled else "holds only unscaled" if unscaled else "not reproduced",
        )
    if {data.code for data in counted_sets} == set(TWELVE_SETS):
        yield (
            "Ten of the 12 sets have more CBPs than rows",
            f"{sum((data.cbps or 0) > data.rows for data in sets)} of our {len(sets)} sets do",
            "cannot be tested: seven sets are our choice",
        )


def _groups(sets: list[DatasetEntry]) -> dict[str, list[str]]:
    """All the sets, and apart from them those that the paper names."""
    named = [data.name for data in sets if data.named_in_paper]
    groups = {counted(len(sets), "set"): [data.name for data in sets]}
    return groups | ({f"the {len(named)} named sets": named} if 1 < len(named) < len(sets) else {})


def _gain_text(gain: Measurement | None) -> str:
    if gain is None:
        return "folds are missing"
    return "{:+.2f} points (90% interval {:+.2f} to {:+.2f})".format(
        gain.mean, *gain.interval(0.90)
    )


def _ladder(summary: Summary, sets: list[DatasetEntry]) -> Iterator[Claim]:
    for label, group in _groups(sets).items():
        if ladder := Ladder.of(summary, group):
            matching = ladder.matching()
            rung = matching[-1] if matching else ladder.rungs[0]
            verdict = (
                f"supported down to {rung.text} of the CBPs"
                if matching
                else "not shown at any share"
            )
            yield _STATED_ON_PAR, f"{rung.method} on {label}: {_gain_text(rung.gain)}", verdict


def _accuracy(summary: Summary, sets: list[DatasetEntry], oge: str, roge: str) -> Iterator[Claim]:
    for label, group in _groups(sets).items():
        result = summary.against(oge, group).get((roge, oge))
        measured = f"{roge} on {label}: {_gain_text(result.gain if result else None)}"
        for row in bound_counts(summary, group):
            if row["method"] == roge and row["bound"].startswith("max_nodes") and row["at_bound"]:
                measured += f", stopped by our {row['bound']} in {REACHED.text(row)}"
        yield _STATED_ON_PAR, measured, _ON_PAR[result.verdict] if result else "not measured"


def _costs(summary: Summary, sets: list[DatasetEntry], oge: str, roge: str) -> Iterator[Claim]:
    names = [data.name for data in sets]
    table = ratios(summary, roge, oge).loc[names]
    for stated, key, what in (
        ("ROGE needs less space", "model_bytes", "stored model"),
        ("ROGE needs less space", "peak_bytes", "peak allocation"),
        ("ROGE trains faster once its size is known", "refit_seconds", "refit time"),
    ):
        if table[key].isna().all():
            continue
        if table[key].isna().any():
            yield stated, f"{roge}, {what}: not measured on every set", "not measured"
            continue
        median, wins = table[key].median(), int((table[key] < 1).sum())
        saving = "supported" if wins >= 0.75 * len(names) else "mixed"
        measured = f"{roge}, {what}: median {median:.2f} of OGE's, less on {wins} of {len(names)}"
        yield stated, measured, saving if median < 1 else "not supported"
    searches = summary.methods[roge].params.get("n_nodes", "auto") == "auto"
    if searches and not table["fit_seconds"].isna().any():
        median = table["fit_seconds"].median()
        yield (
            "Finding ROGE's size is very slow",
            f"{roge}, fit with our search: median {median:.2f} of OGE's time with its own",
            "not with our search" if median < _VERY_SLOW else "supported",
        )
