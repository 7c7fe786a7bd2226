"""`rogeo cbp`: count the catalogue sets' characteristic boundary points."""

from pathlib import Path

from rogeo.documents.document import Document
from rogeo.documents.formats import render
from rogeo.experiment.config.schema import DatasetSpec
from rogeo.experiment.inputs import load_input
from rogeo.experiment.report.tables.datasets import data_table


def count_boundary_points(codes: list[str], data_dir: Path, source: str, form: str) -> str:
    """Table 1, in the format ``form``."""
    specs = [DatasetSpec(code=code) for code in codes]
    inputs = [load_input(spec, Path(), data_dir, source == "bundled") for spec in specs]
    table = data_table([data.describe(must_count=True) for data in inputs])
    return render(Document("Characteristic boundary points", [table]), form)
