"""Each claim of the paper beside what a run measured, with a verdict computed from it."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.spatial.distance import cdist

from rogeo.data.catalogue import TWELVE_SETS
from rogeo.data.datasets import load_dataset
from rogeo.experiment.storage.manifest import DatasetEntry
from rogeo.paper.claims import FEWER_CBPS_THAN_ROWS
from rogeo.report.document import Table, text_column
from rogeo.report.run.paper.ladder import Ladder, auto_match, off_the_ladder
from rogeo.report.run.paper.matching import Match, sets_text
from rogeo.report.run.paper.readings import Reading
from rogeo.report.run.paper.tuned import tuned_match
from rogeo.report.run.tables.bounds import REACHED, bound_counts

Claim = tuple[str, str, str]  # stated, measured, verdict
Finding = tuple[str, str, str]  # what was tested, measured, verdict
_VERY_SLOW = 3  # A fit is very slow if it takes this many times as long as OGE's.


def claims_table(reading: Reading) -> Table | None:
    """The paper's claims, one in each row, if the run has any of the paper's sets."""
    summary = reading.summary
    sets = [data for data in summary.datasets.values() if data.code in TWELVE_SETS]
    names, named = [data.name for data in sets], [d.name for d in sets if d.named_in_paper]
    if not sets or not (accuracy := list(_accuracy(reading, names))):
        return None
    claims = [*_counts(sets), _claim("ROGE's accuracy is on par with OGE's", accuracy)]
    claims += _costs(reading, names)
    columns = [
        text_column("Stated in the paper", "stated"),
        text_column("Measured here", "measured"),
        text_column("Verdict"),
    ]
    rows = [dict(zip(("stated", "measured", "verdict"), claim, strict=True)) for claim in claims]
    notes = [
        f"On par means that ROGE matches OGE: across {sets_text(names)}, the 90% interval of its "
        f"gain lies above minus {summary.margin_text}. That margin is our choice. A saving is "
        "supported when the median ratio is below 1 and ROGE saves on at least three quarters of "
        f"the sets. Very slow means at least {_VERY_SLOW} times OGE's time. The paper's own search "
        'for the size is unknown. The one timed here is n_nodes="auto", a leave-one-out sweep '
        "under a ceiling, which need not find a size that matches. The config sizes does find "
        "one, by cross-validating every size many times."
    ]
    if 1 < len(named) < len(names):
        _, measured, verdict = _claim("", list(_accuracy(reading, named)))
        notes.append(
            f"On the {len(named)} sets that the paper names, the gains are as follows. {measured}. "
            f"The verdict there reads: {verdict}."
        )
    return Table("claims", "The paper's claims", columns, rows, notes)


def _claim(stated: str, findings: list[Finding]) -> Claim:
    """Join several findings on one claim. Where their verdicts differ, each is named."""
    verdicts = {verdict for _, _, verdict in findings}
    named = "; ".join(f"{subject}: {verdict}" for subject, _, verdict in findings)
    measured = ". ".join(measured for _, measured, _ in findings)
    return stated, measured, verdicts.pop() if len(verdicts) == 1 else named


def _counts(sets: list[DatasetEntry]) -> Iterator[Claim]:
    by_code = {data.code: data for data in sets if data.cbps is not None}
    for code, data in by_code.items():
        if data.paper_cbps:
            caveat = ", with F22 as the label" if code == "sph" else ""
            verdict = "reproduced" if data.cbps == data.paper_cbps else "not reproduced"
            yield (f"{code} has {data.paper_cbps} CBPs", f"{data.cbps}{caveat}", verdict)
    for code, data in by_code.items():
        if code in FEWER_CBPS_THAN_ROWS and data.cbps and data.cbps_unscaled:
            counts = data.cbps, count_with_rounding(code), data.cbps_unscaled
            yield f"{code} has no more CBPs than rows", *against_rows(data.rows, *counts)
    if by_code.keys() == set(TWELVE_SETS):
        n_more = sum((data.cbps or 0) > data.rows for data in by_code.values())
        yield (
            "Ten of the 12 sets have more CBPs than rows",
            f"{n_more} of our 12 sets do, by the exact counts",
            "cannot be tested: seven sets are our choice",
        )


def against_rows(n_rows: int, exact: int, rounded: int, unscaled: int) -> tuple[str, str]:
    """What was measured and the verdict, on the claim that a set has no more CBPs than rows."""
    others = [f"{rounded} if rounding settles the ties"] * (rounded != exact)
    others += [f"{unscaled} unscaled"] * (unscaled != exact)
    measured = "; ".join([f"{exact} CBPs for {n_rows} rows", *others])
    if (exact <= n_rows) != (rounded <= n_rows):
        return measured, "turns on rounding: neither reproduced nor refuted"
    if exact <= n_rows:
        return measured, "reproduced"
    return measured, "holds only unscaled" if unscaled <= n_rows else "not reproduced"


@cache
def count_with_rounding(code: str) -> int:
    """A scaled set's CN by the ordinary test on squared distances, ``d_ik + d_jk < d_ij``.

    It has no tolerance, so rounding decides whether a row on the sphere blocks, and the count may
    differ by processor. It also gives the paper's three counts, so the paper may have used it.
    """
    data = load_dataset(code)
    squares, count = cdist(data.X, data.X, "sqeuclidean"), 0
    to_negatives = squares[data.y < 0]
    for i in np.flatnonzero(data.y > 0):
        is_blocked = (squares[i] + to_negatives < to_negatives[:, [i]]).any(axis=1)
        count += int((~is_blocked).sum())
    return count


def _accuracy(reading: Reading, datasets: list[str]) -> Iterator[Finding]:
    summary, ladder = reading.summary, Ladder.of(reading, datasets)
    for name in reading.sized_by_set():
        match = Match(summary, name, reading.oge, datasets)
        yield name, f"{name}: {match.gain_text()}", "no independent test"
    if ladder:
        rung, verdict = ladder.deciding_rung(), "not shown at any share"
        if ladder.matching():
            verdict = f"supported down to {ladder.smallest()} of the CBPs"
        verdict += ladder.other_seeds_clause()
        yield "one share for all sets", f"{rung.roge}: {rung.gain_text()}", verdict
    for match in off_the_ladder(reading, datasets):
        measured = f"{match.roge}: {match.gain_text()}{ceiling_clause(match)}"
        yield match.roge, measured, _on_par(match)


def ceiling_clause(match: Match) -> str:
    """Say how often ROGE's own choice of size ended on our ceiling, if it ever did."""
    for row in bound_counts(match.summary, match.datasets):
        if row["method"] == match.roge and row["bound"].startswith("max_nodes") and row["at_bound"]:
            return f", stopped by our {row['bound']} in {REACHED.text(row)}"
    return ""


def _on_par(match: Match) -> str:
    result = match.summary.against(match.oge, match.datasets).get((match.roge, match.oge))
    if result is None:
        return "not measured"
    if match.holds:
        kinds = {"equivalent": "equivalent", "better": "ROGE is better"}
        return f"supported ({kinds.get(result.verdict, 'no worse than the margin')})"
    return "not supported (ROGE is worse)" if result.verdict == "worse" else "inconclusive"


def _costs(reading: Reading, datasets: list[str]) -> Iterator[Claim]:
    """The claims of space and time, for the ROGE that is nearest to the paper's."""
    ladder = Ladder.of(reading, datasets)
    rungs = ladder.matching()[-1:] if ladder else []
    candidates = [tuned_match(reading, datasets), *rungs, *off_the_ladder(reading, datasets)]
    if match := next(filter(None, candidates), None):
        space = {"model_bytes": "stored model", "peak_bytes": "peak allocation"}
        for stated, costs in (
            ("ROGE needs less space", space),
            ("ROGE trains faster once its size is known", {"refit_seconds": "refit time"}),
        ):
            timed = {key: what for key, what in costs.items() if match.ratios[key].notna().any()}
            if findings := [_saving(match, key, what) for key, what in timed.items()]:
                yield _claim(stated, findings)
    auto = auto_match(reading, datasets)
    if auto and not np.isnan(median := auto.ratios["fit_seconds"].median(skipna=False)):
        yield (
            "Finding ROGE's size is very slow",
            f"{auto.roge}, fit with our search: median {median:.2f} of OGE's time with its own",
            "not with our search" if median < _VERY_SLOW else "supported",
        )


def _saving(match: Match, key: str, what: str) -> Finding:
    ratios = match.ratios[key]
    if ratios.isna().any():
        return what, f"{match.roge}, {what}: not measured on every set", "not measured"
    # With every node ROGE is OGE, and a ratio just below 1 is noise.
    wins = int(((ratios < 1) & (match.ratios["nodes"] < 1)).sum())
    saving = "supported" if wins >= 0.75 * len(ratios) else "mixed"
    measured = f"median {ratios.median():.2f} of OGE's, less on {wins} of {len(ratios)}"
    verdict = saving if wins and ratios.median() < 1 else "not supported"
    return what, f"{match.roge}, {what}: {measured}", verdict
