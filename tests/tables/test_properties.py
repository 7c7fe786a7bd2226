"""Seeded property tests of the whole layer."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.models.registry import MODELS
from rogeo.tables import cells
from rogeo.tables.options import ReadOptions
from rogeo.tables.sources import open_source
from rogeo.tables.sources.source import Expected
from tests.support.tables import applied, decoded, read

pytestmark = pytest.mark.filterwarnings("ignore:Note")

WORDS = ["total", "São Paulo", "a,b", "c;d", 'the "x"', "Sum", "it's", "---", "5%", "#1"]
# The separator, the decimal mark and the thousands separator.
NOTATIONS = [(",", ".", ""), (",", ".", ","), (";", ",", ""), (";", ",", "."), (",", ",", ".")]
NOTATIONS += [("\t", ".", "'"), ("\t", ",", "\u00a0"), ("|", ".", " "), ("\t", ",", ".")]


def random_frame(rng, n_rows):
    """Each `pay` is ambiguous when written with a thousands separator, and each `ratio` always."""
    frame = pd.DataFrame(
        {
            "word": rng.choice(WORDS, n_rows),
            "pay": rng.integers(1000, 99_999, n_rows).astype(float),
            "ratio": (2 * rng.integers(100, 499, n_rows) * 5 + 1) / 1000,
            "change": (rng.normal(size=n_rows) * 10.0 ** rng.integers(0, 6, n_rows)).round(2),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n_rows), "D"),
        }
    )
    frame = frame.mask((rng.random(frame.shape) < 0.15) & (frame.columns != "ratio"))
    frame = frame[rng.permutation(frame.columns)]
    return frame.assign(y=np.where(frame["ratio"] + rng.normal(size=n_rows) > 3, "up", "down"))


class Style:
    """One way to save a table as text."""

    def __init__(self, rng):
        self.separator, self.mark, self.group = NOTATIONS[rng.integers(len(NOTATIONS))]
        self.gap = rng.choice(["", "NA", "?", "null"])
        self.date = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
        self.ending = str(rng.choice(["\n", "\r\n"]))
        self.quoting = [csv.QUOTE_MINIMAL, csv.QUOTE_ALL][rng.integers(2)]
        self.encoding = str(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))

    def cell(self, value):
        if pd.isna(value):
            return self.gap
        if isinstance(value, float):
            marks = str.maketrans({",": self.group, ".": self.mark})
            return f"{value:,}".removesuffix(".0").translate(marks)
        return value if isinstance(value, str) else value.strftime(self.date)

    def bytes_of(self, frame):
        text = frame.map(self.cell).to_csv(
            index=False, sep=self.separator, lineterminator=self.ending, quoting=self.quoting
        )
        return text.encode(self.encoding)


def as_arff(frame):
    def cell(value):
        if isinstance(value, pd.Timestamp):
            return value.isoformat()
        return "?" if pd.isna(value) else repr(value)

    types = {"word": "string", "day": "date", "y": "{up,down}"}
    head = "".join(f"@attribute {name} {types.get(name, 'numeric')}\n" for name in frame.columns)
    rows = "".join(",".join(map(cell, row)) + "\n" for row in frame.to_numpy().tolist())
    return f"@relation r\n{head}@data\n{rows}"


def as_lists(frame):
    days = (frame["day"] - pd.Timestamp(0)) / pd.Timedelta(days=1)
    features = frame.assign(day=days).drop(columns="y").astype(object)
    return features.where(features.notna(), None).to_dict("list")


@pytest.mark.parametrize("seed", range(25))
def test_any_notation_and_format_reads_back_to_the_same_arrays(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(cells, "MOST_ROWS_PER_BATCH", int(rng.choice([7, 50, 1000])))
    frame = random_frame(rng, 80)
    frame.to_parquet("t.parquet")
    frame.to_excel("t.xlsx", index=False)
    Path("t.arff").write_text(as_arff(frame), "utf-8")
    for name in ("a.csv", "b.csv", "c.csv"):
        Path(name).write_bytes(Style(rng).bytes_of(frame))
    tables = [frame, *sorted(Path().iterdir())]
    for position, table in enumerate(tables):
        data = read(table, date=["day"])
        assert decoded(data) == as_lists(frame)
        assert data.labels.values()[data.classes].tolist() == frame["y"].tolist()
        np.testing.assert_array_equal(applied(data, tables[position - 1])[0], data.values)


@pytest.mark.parametrize("seed", range(24))
def test_a_rows_scores_owe_nothing_to_other_rows_their_order_or_the_chunk_size(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    style, new = Style(rng), random_frame(rng, 40).drop(columns="y")
    Path("train.csv").write_bytes(style.bytes_of(random_frame(rng, 120)))
    classifier = list(MODELS.values())[seed % len(MODELS)]()
    rogeo.TableClassifier(classifier, date=["day"]).fit("train.csv", "y").save("m")
    model = rogeo.load_model("m")
    expected = model.decision_function(new)
    for n_rows in (1, 1, 1, 2, 3, 10, 40):
        monkeypatch.setattr(cells, "MOST_ROWS_PER_BATCH", int(rng.choice([1, 3, 1000])))
        chosen = rng.permutation(len(new))[:n_rows]
        Path("new.csv").write_bytes(style.bytes_of(new.iloc[chosen]))
        for table in ("new.csv", new.iloc[chosen]):
            np.testing.assert_array_equal(model.decision_function(table), expected[chosen])


@pytest.mark.parametrize("seed", range(40))
def test_the_splitter_gives_what_pythons_csv_does(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(cells, "MOST_ROWS_PER_BATCH", int(rng.choice([1, 4, 1000])))
    separator, names = str(rng.choice(list(",;\t"))), ["id", "b", "c", "y"]
    pieces = ["a", "é", "7", "a b", separator, '"', "\n"][: rng.integers(4, 8)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(names)
    for number in range(60):
        others = ["".join(rng.choice(pieces, rng.integers(0, 5))) for _ in names[1:]]
        writer.writerow([number, *others])
        text.write("\n" * (rng.random() < 0.1))
    Path("t.csv").write_text(text.getvalue(), "utf-8")

    reader, expected, line = csv.reader(io.StringIO(text.getvalue()), delimiter=separator), [], 1
    for row in reader:
        expected += [(line, *row)] if row and line > 1 else []
        line = reader.line_num + 1
    with open_source("t.csv", ReadOptions(), Expected(is_by_name=True)) as source:
        found = [
            row
            for batch in source.batches(names, [])
            for row in zip(batch.rows, *(batch[name].spelled() for name in names), strict=True)
        ]
    assert found == expected


def test_a_table_long_enough_for_threads_reads_as_pandas_has_it():
    frame = random_frame(np.random.default_rng(0), 45_000)
    assert decoded(read(frame.to_csv(index=False), date=["day"])) == as_lists(frame)
