"""Each claim of the paper beside what a run measured, with a verdict computed from it."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.spatial.distance import cdist

from rogeo.documents.document import Table, text_column
from rogeo.errors import counted
from rogeo.experiment.data.catalogue import TWELVE_SETS
from rogeo.experiment.data.datasets import load_dataset
from rogeo.experiment.report.paper.matching import Match, matches, sets_text
from rogeo.experiment.report.paper.readings import Reading
from rogeo.experiment.report.tables.costs import is_saving
from rogeo.experiment.storage.manifest import DatasetEntry
from rogeo.paper.claims import FEWER_CBPS_THAN_ROWS

Claim = tuple[str, str, str]  # stated, measured, verdict
Finding = tuple[str, str, str]  # what was tested, measured, verdict
_VERY_SLOW = 3  # A fit is very slow if it takes this many times as long as OGE's.


def claims_table(reading: Reading) -> Table | None:
    """The paper's claims, one in each row, if the run has any of the paper's sets."""
    summary = reading.summary
    sets = [data for data in summary.datasets.values() if data.code in TWELVE_SETS]
    names = [data.name for data in sets]
    named = [d.name for d in sets if d.named_in_paper]
    tested = _tested(reading, names)
    if not sets or not tested:
        return None
    accuracy = [_accuracy(reading, match) for match in tested]
    claims = [*_counts(sets), _claim("ROGE's accuracy is on par with OGE's", accuracy)]
    claims += _costs(tested[0])
    if reading.self_sized():
        claims.append(_search(tested[0]))
    columns = [
        text_column("Stated in the paper", "stated"),
        text_column("Measured here", "measured"),
        text_column("Verdict"),
    ]
    rows = [dict(zip(("stated", "measured", "verdict"), claim, strict=True)) for claim in claims]
    notes = [
        f"On par means that ROGE matches OGE: across {sets_text(names)}, the 90% interval of its "
        f"gain lies above minus {summary.margin_text}. That margin is our choice. A saving of "
        f"under a tenth is no saving, and very slow means at least {_VERY_SLOW} times OGE's time. "
        "The paper's own search for the size is unknown."
    ]
    if 1 < len(named) < len(names):
        _, measured, verdict = _claim("", [_accuracy(reading, m) for m in _tested(reading, named)])
        notes.append(
            f"On the {len(named)} sets that the paper names ({measured}), it is {verdict}."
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
    measured = f"{exact} CBPs for {n_rows} rows"
    if rounded != exact:
        measured += f"; {rounded} if rounding settles the ties"
    if unscaled != exact:
        measured += f"; {unscaled} unscaled"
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
    squares = cdist(data.X, data.X, "sqeuclidean")
    count = 0
    to_negatives = squares[data.y < 0]
    for i in np.flatnonzero(data.y > 0):
        is_blocked = (squares[i] + to_negatives < to_negatives[:, [i]]).any(axis=1)
        count += int((~is_blocked).sum())
    return count


def _tested(reading: Reading, datasets: list[str]) -> list[Match]:
    """The ROGEs on which the verdict rests: the one that sizes itself, if the run has it."""
    roges = reading.self_sized()[:1] or reading.sized_by_rule() or reading.sized_by_set()
    return matches(reading, roges, datasets)


def _accuracy(reading: Reading, match: Match) -> Finding:
    measured = f"{match.roge}: {match.gain_text()}"
    verdict = "no independent test" if match.roge in reading.sized_by_set() else _on_par(match)
    return match.roge, measured, verdict


def _on_par(match: Match) -> str:
    result = match.summary.against(match.oge, match.datasets).get((match.roge, match.oge))
    if result is None:
        return "not measured"
    if match.holds:
        kinds = {"equivalent": "equivalent", "better": "ROGE is better"}
        return f"supported ({kinds.get(result.verdict, 'no worse than the margin')})"
    return "not supported (ROGE is worse)" if result.verdict == "worse" else "inconclusive"


def _costs(match: Match) -> Iterator[Claim]:
    yield "ROGE needs less space", *_saving(match, "nodes", "nodes")
    if match.ratios["refit_seconds"].notna().any():
        yield "ROGE trains faster once its size is known", *_saving(match, "refit_seconds", "time")


def _saving(match: Match, key: str, what: str) -> tuple[str, str]:
    """What was measured of one cost, and the verdict."""
    ratios = match.ratios[key]
    if ratios.isna().any():
        return f"{match.roge}: not measured on every set", "not measured"
    # With about all the nodes ROGE is OGE, and a lower time is no saving of the method's.
    n_saving = int((is_saving(ratios) & is_saving(match.ratios["nodes"])).sum())
    measured = (
        f"{match.roge}: a median {ratios.median():.2f} of OGE's {what}, and a saving on "
        f"{n_saving} of {counted(len(ratios), 'set')}"
    )
    if not n_saving or not is_saving(ratios.median()):
        return measured, "no saving"
    return measured, "supported" if n_saving == len(ratios) else "supported, but not on every set"


def _search(match: Match) -> Claim:
    stated = "Finding ROGE's size is very slow"
    median = match.ratios["fit_seconds"].median(skipna=False)
    if np.isnan(median):
        return stated, f"{match.roge}: not measured on every set", "not measured"
    measured = f"{match.roge}: a median {median:.2f} times OGE's time, each with its searches"
    return stated, measured, "not with our search" if median < _VERY_SLOW else "supported"
