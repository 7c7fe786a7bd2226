"""A model's predictions for a table, as CSV."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any

import numpy as np

from rogeo.errors import RogeoError, visible
from rogeo.report.formats.spreadsheet import as_text, csv_writer
from rogeo.runtime.progress import progress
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
                columns += [] if rows.probabilities is None else rows.probabilities.T.tolist()
                if rows.reasons:
                    names, effects, values = _reasons(rows.reasons)
                    for own_names, own_effects in zip(names, effects, strict=True):
                        columns += [guarded(own_names), own_effects]
                    columns += map(guarded, values)
                columns += [] if rows.cautions is None else [guarded(rows.cautions)]
                writer.writerows(zip(*columns, strict=True))
                show(n_rows := n_rows + len(rows.classes))
        spool.seek(0)
        shutil.copyfileobj(spool, out)
    if is_any_guarded:
        notify("Note: text that a spreadsheet would run as a formula starts with an apostrophe.")
    return n_rows


def _header(rows: PredictedRows, labels: list[str]) -> list[str]:
    named = [] if rows.probabilities is None else labels
    n_reasons = rows.reasons.effects.shape[1] if rows.reasons else 0
    ours = ["prediction", *(f"probability_{label}" for label in named)]
    ours += [f"{what}_{n + 1}" for n in range(n_reasons) for what in ("reason", "effect")]
    if clash := set(rows.kept.columns).intersection(ours):
        raise RogeoError(f"the output has its own {clash.pop()!r}; rename that column")
    header = [*rows.kept.columns, *ours]
    # Earlier releases let a kept column have one of these names, so ours makes way for it.
    for name in [f"value_{n + 1}" for n in range(n_reasons)] + ["caution"] * bool(rows.cautions):
        while name in header:
            name += "_"
        header.append(name)
    return header


def _reasons(reasons: Reasons) -> list[list[list[Any]]]:
    """Each reason's names, effects and values. They are empty where a row has no more reasons."""
    parts = reasons.columns, reasons.effects.astype(object), reasons.values
    return [np.where(reasons.effects > 0, part, "").T.tolist() for part in parts]
