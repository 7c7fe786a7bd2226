"""A model's predictions for a table, as CSV."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np

from rogeo.documents.formats.spreadsheet import as_text, csv_writer
from rogeo.errors import RogeoError, visible
from rogeo.runtime.progress import progress
from rogeo.trained.explanation.user_values import four_digits
from rogeo.trained.predicting import PredictedRows, Reasons


def write_predictions(
    batches: Iterable[PredictedRows], labels: list[str], out: IO[str], notify: Callable[[str], None]
) -> int:
    """Write any kept columns, the prediction, and what else was asked for. Count the rows."""
    is_any_guarded, n_rows = False, 0

    def guarded(cells: Sequence[str]) -> list[str]:
        nonlocal is_any_guarded
        texts = list(map(as_text, cells))
        is_any_guarded |= texts != cells
        return list(map(visible, texts)) if out.isatty() else texts

    shown_labels = guarded(labels)
    # The output goes to disk first, so memory stays flat and a fault in a late row prints nothing.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        writer = csv_writer(spool)
        with progress("Rows predicted", None) as show:
            for rows in batches:
                kept = list(rows.kept.columns)
                if not n_rows:
                    writer.writerow(guarded(_header(rows, labels)))
                columns: list[Any] = [guarded(rows.kept[name].spelled()) for name in kept]
                columns.append([shown_labels[position] for position in rows.classes.tolist()])
                if rows.probabilities is not None:
                    columns += rows.probabilities.T.tolist()
                if rows.reasons:
                    for names, values, effects in _reasons(rows.reasons):
                        columns += [guarded(names), guarded(values), effects]
                if rows.cautions is not None:
                    columns.append(guarded(rows.cautions))
                writer.writerows(zip(*columns, strict=True))
                n_rows += len(rows.classes)
                show(n_rows)
        spool.seek(0)
        shutil.copyfileobj(spool, out)
    if is_any_guarded:
        notify("Note: text that a spreadsheet would run as a formula starts with an apostrophe.")
    return n_rows


def _header(rows: PredictedRows, labels: list[str]) -> list[str]:
    named = [] if rows.probabilities is None else labels
    n_reasons = rows.reasons.effects.shape[1] if rows.reasons else 0
    ours = ["prediction", *(f"probability_{label}" for label in named)]
    for number in range(1, n_reasons + 1):
        ours += [f"reason_{number}", f"value_{number}", f"effect_{number}"]
    if rows.cautions is not None:
        ours.append("caution")
    clash = [name for name in rows.kept.columns if name in ours]
    if clash:
        raise RogeoError(f"the output has its own {clash[0]!r}; rename that column")
    return [*rows.kept.columns, *ours]


def _reasons(reasons: Reasons) -> Iterator[tuple[list[str], list[str], list[float | str]]]:
    """Each reason's names, values and effects. They are empty where a row has no more reasons."""
    for names, values, effects in zip(
        reasons.columns.T, reasons.values.T, reasons.effects.T, strict=True
    ):
        yield (
            np.where(effects > 0, names, "").tolist(),
            np.where(effects > 0, values, "").tolist(),
            [four_digits(effect) if effect > 0 else "" for effect in effects.tolist()],
        )
