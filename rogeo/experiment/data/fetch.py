"""Fetch catalogue sets into a folder, checking each download against the bundled copy."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from rogeo.errors import RogeoError, listing
from rogeo.experiment.data.catalogue import Entry, look_up
from rogeo.experiment.data.download import Download, download
from rogeo.experiment.data.folder import DataFolder
from rogeo.experiment.data.recipes import MISSING, apply_recipe, bundled_arrays
from rogeo.tables.sources.text.arff import arff_rows

PATIENCE_SECONDS = 9  # The wait is short, as the bundled copies hold the same data.
ROUNDING = 1e-6  # Values count as equal within this share of their column's range.
# OpenML keeps six decimals, which moves bre's narrowest column by more than ROUNDING.
SIXTH_DECIMAL = 5e-7


@dataclass(frozen=True)
class Fetched:
    sources: dict[str, str]  # This gives each set's source by its code.
    notice: str | None


def fetch(codes: Sequence[str], source: str, server: str, data_dir: Path) -> Fetched:
    """Write sets into ``data_dir`` from "openml", "bundled", or "auto", which tries both."""
    entries = {code: look_up(code) for code in codes}
    sources = dict.fromkeys(entries, "bundled")
    failures: dict[str, list[str]] = {}
    if source != "bundled":
        ids = [entry.openml_id for entry in entries.values()]
        downloads = download(ids, server, PATIENCE_SECONDS, deadline=25 + 3 * len(ids))
        for code, entry in entries.items():
            try:
                sources[code] = _verify(entry, downloads[entry.openml_id])
            except RogeoError as error:
                failures.setdefault(str(error), []).append(code)
    causes = "; ".join(f"{listing(codes)}: {cause}" for cause, codes in failures.items())
    if failures and source == "openml":
        raise RogeoError(
            f"OpenML at {server} failed ({causes}); nothing was written, and --source bundled "
            "needs no network"
        )
    folder = DataFolder(data_dir)
    notice = None
    sets = {code: (*bundled_arrays(entry), sources[code]) for code, entry in entries.items()}
    if failures:
        notice = f"OpenML at {server} failed ({causes}); using the bundled copies instead."
        for code in chain.from_iterable(failures.values()):
            earlier = folder.source_if_intact(code)
            if earlier:
                sources[code] = f"kept from an earlier fetch ({earlier})"
                del sets[code]
    if sets:
        folder.write(sets)
    return Fetched(sources, notice)


def _verify(entry: Entry, result: Download | str) -> str:
    """Describe a download that agrees with the bundled copy; else raise with the cause."""
    if isinstance(result, str):
        raise RogeoError(result)
    try:
        names, rows = arff_rows(lambda: io.BytesIO(result.arff.encode()), "the download")
        order = sorted(range(len(names)), key=lambda at: names[at].upper() != entry.first_column)
        cells = [[row[at] for at in order] for row in rows]
        X, y = apply_recipe(entry, [[MISSING if v is None else v for v in row] for row in cells])
    except (ValueError, LookupError) as error:
        raise RogeoError("the download is not the expected ARFF table") from error
    bundled_X, bundled_y = bundled_arrays(entry)
    disagrees = "the download disagrees with the bundled copy"
    if X.shape != bundled_X.shape:
        raise RogeoError(f"{disagrees}: its shape is {X.shape}, not {bundled_X.shape}")
    gaps = np.abs(X - bundled_X)
    allowed = np.maximum(ROUNDING * np.ptp(bundled_X, axis=0), SIXTH_DECIMAL)
    differing = ~(gaps <= allowed).all(axis=1) | (y != bundled_y)
    if differing.any():
        raise RogeoError(f"{disagrees} in {differing.sum()} of {len(X)} sorted rows")
    # The bundled digits are stored, since even rounding could break a tie and change a result.
    rounded = f", {np.count_nonzero(gaps)} values set to the bundled rounding" if gaps.any() else ""
    deactivated = ", which OpenML has deactivated" if result.is_deactivated else ""
    return f"OpenML id {entry.openml_id}{deactivated}{rounded}"
