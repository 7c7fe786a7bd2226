"""A model's predictions for a table, as CSV."""

import csv
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any

from rogeo.errors import RogeoError
from rogeo.report.formats.spreadsheet import as_text
from rogeo.tables.apply import ParsedRows
from rogeo.trained.model import TrainedModel
from rogeo.trained.predicting import Threshold


def write_predictions(
    model: TrainedModel,
    batches: Iterable[ParsedRows],
    with_probabilities: bool,
    out: IO[str],
    notify: Callable[[str], None],
    threshold: Threshold | None = None,
) -> int:
    """Write any kept columns, the prediction and any probabilities. Return the number of rows."""
    needs_them = with_probabilities or threshold is not None
    method = model.with_probabilities().probabilities if needs_them else model.scorer.classes
    ours = ["prediction", *(f"probability_{label}" for label in model.labels if with_probabilities)]
    is_any_guarded, n_rows = False, 0

    def guarded(cells: Sequence[str]) -> list[str]:
        nonlocal is_any_guarded
        texts = list(map(as_text, cells))
        is_any_guarded |= texts != cells
        return texts

    labels = guarded(model.labels)
    # Spooled to disk: memory stays flat, and a fault in a late row leaves no partial output.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        writer = csv.writer(spool, lineterminator="\n")
        for rows in batches:
            kept = list(rows.kept.columns)
            if not n_rows:
                if clash := set(kept).intersection(ours):
                    raise RogeoError(f"the output has its own {clash.pop()!r}; rename that column")
                writer.writerow([*guarded(kept), *ours])
            found = model.preparation.on_values(method, rows.values)
            if threshold:
                classes = threshold.classes(found)
            else:
                classes = found.argmax(axis=1) if with_probabilities else found
            columns: list[Any] = [guarded(rows.kept[name].spelled()) for name in kept]
            columns.append([labels[position] for position in classes.tolist()])
            columns += found.T.tolist() if with_probabilities else []
            writer.writerows(zip(*columns, strict=True))
            n_rows += len(found)
        spool.seek(0)
        shutil.copyfileobj(spool, out)
    if is_any_guarded:
        notify("Note: text that a spreadsheet would run as a formula starts with an apostrophe.")
    return n_rows
