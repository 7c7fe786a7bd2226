"""A model's predictions for a table, as CSV."""

import csv
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any

from rogeo.errors import RogeoError
from rogeo.report.formats.spreadsheet import as_text
from rogeo.trained.predicting import PredictedRows


def write_predictions(
    batches: Iterable[PredictedRows], labels: list[str], out: IO[str], notify: Callable[[str], None]
) -> int:
    """Write any kept columns, the prediction and any probabilities. Return the number of rows."""
    is_any_guarded, n_rows = False, 0

    def guarded(cells: Sequence[str]) -> list[str]:
        nonlocal is_any_guarded
        texts = list(map(as_text, cells))
        is_any_guarded |= texts != cells
        return texts

    shown_labels = guarded(labels)
    # Spooled to disk: memory stays flat, and a fault in a late row leaves no partial output.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        writer = csv.writer(spool, lineterminator="\n")
        for rows in batches:
            kept = list(rows.kept.columns)
            if not n_rows:
                named = [] if rows.probabilities is None else labels
                ours = ["prediction", *(f"probability_{label}" for label in named)]
                if clash := set(kept).intersection(ours):
                    raise RogeoError(f"the output has its own {clash.pop()!r}; rename that column")
                writer.writerow([*guarded(kept), *ours])
            columns: list[Any] = [guarded(rows.kept[name].spelled()) for name in kept]
            columns.append([shown_labels[position] for position in rows.classes.tolist()])
            columns += [] if rows.probabilities is None else rows.probabilities.T.tolist()
            writer.writerows(zip(*columns, strict=True))
            n_rows += len(rows.classes)
        spool.seek(0)
        shutil.copyfileobj(spool, out)
    if is_any_guarded:
        notify("Note: text that a spreadsheet would run as a formula starts with an apostrophe.")
    return n_rows
