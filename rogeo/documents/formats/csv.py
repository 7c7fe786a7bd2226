"""CSV whose text a spreadsheet cannot mistake for a formula."""

import io
from typing import Any

import pandas as pd

from rogeo.documents.document import Document
from rogeo.documents.formats.spreadsheet import as_text, csv_writer


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return "" if pd.isna(value) else value


def render_records(records: list[dict[str, Any]], keys: list[str] | None = None) -> str:
    keys = keys or list(dict.fromkeys(key for record in records for key in record))
    buffer = io.StringIO()
    writer = csv_writer(buffer)
    writer.writerow(map(as_text, keys))
    writer.writerows([_cell(record.get(key)) for key in keys] for record in records)
    return buffer.getvalue()


def render_frame(frame: pd.DataFrame) -> str:
    words = {
        name: frame[name].map(_cell) for name in frame.select_dtypes(exclude=["number", "bool"])
    }
    return frame.assign(**words).rename(columns=as_text).to_csv(index=False, lineterminator="\n")


def render(document: Document) -> str:
    """The tables as one rectangle. With several, a first column says which table a row is from."""
    if len(document.tables) == 1:
        return render_records(document.tables[0].records())
    return render_records(
        [{"table": table.name} | record for table in document.tables for record in table.records()]
    )
