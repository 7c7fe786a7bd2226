"""The 13 data sets: where each comes from, and the recipe that turns its table into arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rogeo.errors import RogeoError, listing


@dataclass(frozen=True)
class Entry:
    title: str
    table: str  # the bundled file, named as on OpenML
    openml_id: int
    positive: str | float  # the positive label, or the least positive value of a numeric one
    # The column goes by position, as some of OpenML's names are unconfirmed.
    label_column: int = -1
    unused_columns: tuple[int, ...] = ()
    # A word that has no number here gets a column of its own.
    words: Mapping[str, float] = field(default_factory=dict)
    # This counts the training rows of the collectors' own split, which come first in the bundled
    # file.
    n_training_rows: int | None = None
    # The bundled file has this column first, wherever a download has it.
    first_column: str | None = None


_DIAGNOSIS = "OVERALL_DIAGNOSIS"
CATALOGUE = {
    "sph": Entry("SPECT heart, F22 as label", "spect", 336, 1, first_column=_DIAGNOSIS),
    "cvr": Entry(
        "Congressional voting records", "vote", 56, "republican", words={"n": 0, "y": 1, "?": 0.5}
    ),
    "bas": Entry("Balance scale", "balance-scale", 11, "L"),
    "bre": Entry("Wisconsin diagnostic breast cancer", "wdbc", 1510, 2),
    "brc": Entry("Wisconsin breast cancer", "breast-w", 15, "malignant"),
    "ion": Entry("Ionosphere", "ionosphere", 59, "g"),
    "son": Entry("Sonar", "sonar", 40, "Mine"),
    "pim": Entry("Pima diabetes", "diabetes", 37, "tested_positive"),
    "liv": Entry("BUPA liver disorders", "liver-disorders", 8, 3, 5, unused_columns=(6,)),
    "hab": Entry("Haberman's survival", "haberman", 43, 2),
    "ger": Entry("German credit", "credit-g", 31, "bad"),
    "ttt": Entry("Tic-tac-toe", "tic-tac-toe", 50, "positive", words={"x": 1, "o": 0, "b": 0.5}),
    "sph-diagnosis": Entry(
        "SPECT heart, diagnosis as label",
        "spect",
        336,
        1,
        label_column=0,
        n_training_rows=80,
        first_column=_DIAGNOSIS,
    ),
}
TWELVE_SETS = [code for code in CATALOGUE if code != "sph-diagnosis"]


def look_up(code: str) -> Entry:
    if code not in CATALOGUE:
        raise RogeoError(f"unknown data set {code!r}; choose from {listing(CATALOGUE)}")
    return CATALOGUE[code]
