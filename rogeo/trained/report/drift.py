"""The columns that have drifted, as a document."""

import pandas as pd

from rogeo.documents.document import Block, Column, Document, Paragraph, Table, text_column
from rogeo.errors import counted, listing

_SCREEN_COLUMNS, _FEW_ROWS = 15, 100


def drift_document(found: pd.DataFrame, is_whole: bool) -> Document:
    """``found`` is what a model's `drift` gives. One screen has only the drifted columns."""
    n_rows, drifted = found.attrs["rows"], found[found["drifted"]]
    verb = "has" if len(drifted) < 2 else "have"
    title = (
        f"{len(drifted) or 'None'} of {counted(len(found), 'column')} {verb} drifted from "
        f"training, in {counted(n_rows, 'row')}"
    )
    blocks: list[Block] = []
    listed = found if is_whole else drifted[:_SCREEN_COLUMNS]
    columns = [Column("Column", ("column",), is_key=True), text_column("Evidence")]
    if is_whole:
        columns.insert(1, text_column("Drifted"))
    notes = []
    rest = drifted.index[_SCREEN_COLUMNS:]
    if len(rest) and not is_whole:
        notes.append(f"So have {listing(map(repr, rest), room=100)}; --full lists them.")
    if len(listed):
        rows = listed.reset_index().to_dict("records")
        caption = "What has changed"
        keys = ("column", *found.columns)
        blocks.append(Table("drift", caption, columns, rows, notes, csv_keys=keys))
    predictions = found.attrs["predictions"]
    if predictions:
        blocks.append(Paragraph(predictions))
    if len(drifted):
        advice = (
            "The model's estimate may not hold for these rows. If the file is at fault, mend it. "
            "If the world has changed, `rogeo score` on new labels tells whether to fit again."
        )
    else:
        advice = (
            "This needs no labels, so it cannot see a change in the outcome; `rogeo score` can."
        )
    if n_rows < _FEW_ROWS:
        advice += " So few rows show only a large change."
    return Document(title, [*blocks, Paragraph(advice)])
