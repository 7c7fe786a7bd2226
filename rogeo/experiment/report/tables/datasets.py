"""Table 1: the data sets and their characteristic boundary points."""

from collections.abc import Sequence

from rogeo.documents.document import DATASET, Column, Table, number_column, text_column
from rogeo.experiment.data.catalogue import CATALOGUE
from rogeo.experiment.storage.manifest import DatasetFacts


def data_table(datasets: Sequence[DatasetFacts]) -> Table:
    columns = [
        DATASET,
        Column("Name", ("name",), absent=""),
        number_column("Rows", "rows"),
        number_column("Features", "features"),
        number_column("CN measured here", "cbps", ".0f"),
    ]
    notes = [
        "CN is the number of characteristic boundary points (CBPs) of the whole set, with each "
        "feature scaled to [0, 1]."
    ]
    if any(data.cbps is None for data in datasets):
        notes[0] += " It is not counted where a set is too large."
    if any(data.code for data in datasets):
        columns += [
            number_column("CN stated in the paper", "paper_cbps", ".0f"),
            number_column("CN unscaled", "cbps_unscaled", ".0f"),
            text_column("Remark"),
        ]
        notes.append(
            "The paper's text names five of its 12 sets. The other seven, the protocol and the "
            "layouts of all tables are our choice: we do not have the paper's tables."
        )
    rows = [
        dict(data) | {"dataset": data.name, "name": _name(data), "remark": _remark(data)}
        for data in datasets
    ]
    return Table(
        "table1", "Table 1. Data sets and boundary points", columns, rows, notes, csv_keys=("name",)
    )


def _name(data: DatasetFacts) -> str:
    return CATALOGUE[data.code].title if data.code in CATALOGUE else data.source


def _remark(data: DatasetFacts) -> str:
    if data.code == "sph":
        return "needs F22, not the diagnosis, as the label"
    if data.code in ("bre", "brc"):
        return "which set the code means is our guess"
    return "our choice of set" if data.code and not data.named_in_paper else ""
