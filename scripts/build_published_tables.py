"""Build another paper's 17 tables, with its folds: build_published_tables.py RAW_FILES FOLDER

docs/datasets.md names the paper, and says where to get the raw files. The tables go into
FOLDER/published, and each must match its checksum in scripts/tables.sha256.
"""

import gzip
import io
import re
import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from sklearn.model_selection import StratifiedKFold

from rogeo.runtime.files import sha256, write_atomically

CHECKSUMS = Path(__file__).with_name("tables.sha256")
SPLITTER = StratifiedKFold(5, shuffle=True, random_state=21)  # that paper's


class Recipe(NamedTuple):
    """How a table is made from raw files. Columns count from 1."""

    files: str  # Several are separated by spaces.
    positive: str  # the label that becomes 1
    negative: str | None = None  # If it is given, rows with any third label are dropped.
    label: int | None = None  # None is the last column.
    drop: tuple[int, ...] = ()
    # A column of words, and those that each get a feature of 0 or 1. Several such go last.
    indicators: tuple[int, tuple[str, ...]] | None = None
    has_header: bool = False


RECIPES = {
    "abalone_18vs9": Recipe("abalone.data", "18", negative="9", indicators=(1, ("F", "I", "M"))),
    "appendicitis": Recipe("appendicitis.dat", "1"),
    "australian": Recipe("australian.dat", "1"),
    "banknote": Recipe("data_banknote_authentication.txt", "1"),
    "breastcancer_original": Recipe("breast-cancer-wisconsin.data", "4", drop=(1,)),
    "breastcancer_prognostic": Recipe("wpbc.data", "N", label=2, drop=(1, 3)),
    "climate": Recipe("pop_failures.dat", "1", drop=(1, 2), has_header=True),
    "fertility": Recipe("fertility_Diagnosis.txt", "N"),
    "glass_7vsall": Recipe("glass.data", "7", drop=(1,)),
    "haberman": Recipe("haberman.data", "1"),
    "heart": Recipe("heart.dat", "1"),
    "ilpd": Recipe("ilpd.csv", "1", indicators=(2, ("Female",))),
    "ionosphere": Recipe("ionosphere.data", "g"),
    "parkinsons": Recipe("parkinsons.data", "1", label=18, drop=(1,), has_header=True),
    "vehicle_vanvsall": Recipe(" ".join(f"xa{letter}.dat" for letter in "abcdefghi"), "van"),
    "yeast_5vsall": Recipe("yeast.data", "ME2", drop=(1,)),
    "yeast_9vs1": Recipe("yeast.data", "POX", negative="CYT", drop=(1,)),
}


def read_cells(folder: Path, recipe: Recipe) -> pd.DataFrame:
    """The cells as text, with the columns numbered from 1."""
    text = "\n".join((folder / name).read_text("utf-8") for name in recipe.files.split())
    text = re.sub(r"(?m)^@.*", "", text)  # KEEL's header
    frame = pd.read_csv(
        io.StringIO(text),
        sep="," if "," in text else r"\s+",
        header=0 if recipe.has_header else None,
        dtype=str,
        na_values="?",
    )
    return frame.set_axis(range(1, frame.shape[1] + 1), axis="columns")


def table_of(cells: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    label = recipe.label or cells.shape[1]
    cells = cells.drop(columns=list(recipe.drop)).dropna()
    if recipe.negative:
        cells = cells[cells[label].isin([recipe.positive, recipe.negative])]
    features = cells.drop(columns=label)
    if recipe.indicators:
        column, words = recipe.indicators
        if len(words) == 1:
            features[column] = features[column] == words[0]
        else:
            features = features.drop(columns=column).join(pd.get_dummies(cells[column])[[*words]])
    names = [f"x{number}" for number in range(1, features.shape[1] + 1)]
    table = features.astype(float).set_axis(names, axis="columns")
    table["label"] = (cells[label] == recipe.positive).astype(int)
    # A repeated row stays once, unless it has both labels.
    table = table.drop_duplicates().drop_duplicates(names, keep=False).reset_index(drop=True)
    table["fold"] = 0
    for number, (_, test) in enumerate(SPLITTER.split(table, table["label"]), 1):
        table.loc[test, "fold"] = number
    return table


def main(raw_files: Path, folder: Path) -> None:
    needed = dict.fromkeys(name for recipe in RECIPES.values() for name in recipe.files.split())
    missing = [name for name in needed if not (raw_files / name).is_file()]
    if missing:
        refuse(f"{raw_files} lacks {', '.join(missing)}; docs/datasets.md says where to get them")
    checksums = CHECKSUMS.read_text("utf-8")
    contents = {}
    for name, recipe in RECIPES.items():
        try:
            table = table_of(read_cells(raw_files, recipe), recipe)
        except (ValueError, KeyError):
            table = pd.DataFrame()
        content = table.to_csv(index=False, float_format="%.12g", lineterminator="\n").encode()
        if f"{sha256(content)}  published/{name}.csv" not in checksums:
            refuse(f"{recipe.files} in {raw_files} does not give the published table {name}")
        contents[name] = gzip.compress(content, 6, mtime=0)
    for name, content in contents.items():
        write_atomically(folder / "published" / f"{name}.csv.gz", content)
    print(f"Built and checked {len(contents)} tables in {folder / 'published'}.")


def refuse(cause: str) -> None:
    print(cause, file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        refuse("Name the folder of the raw files, and then the folder for the tables.")
    main(Path(sys.argv[1]), Path(sys.argv[2]))
