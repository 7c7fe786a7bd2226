"""Containers, encodings, quotes and limits."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pytest

from rogeo import LimitError, RogeoError
from rogeo.tables.sources.source import MOST_COLUMNS
from rogeo.tables.sources.text.lines import MOST_CELL_CHARACTERS
from tests.support.samples import patients
from tests.support.tables import applied, column, decoded, kinds, read, said

FRAME = patients().rename(columns={"outcome": "y"})
TEXT = FRAME.to_csv(index=False)
EXPECTED = FRAME.drop(columns="y").to_dict("list")
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_file_reads_and_a_cut_one_is_named(suffix):
    packed = PACKERS[suffix](TEXT.encode("cp1252"))
    assert decoded(read(packed, name=f"t.csv.{suffix}")) == EXPECTED
    with pytest.raises(RogeoError, match=f"cannot unpack t.csv.{suffix}"):
        read(packed[:-30], name=f"t.csv.{suffix}")


def test_a_zip_must_hold_one_table():
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("export/t.parquet", FRAME.to_parquet())
        archive.writestr("__MACOSX/export/._t.parquet", "what macOS adds")
    assert decoded(read(None, name="t.zip")) == EXPECTED
    with zipfile.ZipFile("t.zip", "a") as archive:
        archive.writestr("test.csv", TEXT)
    with pytest.raises(RogeoError, match=r"test.csv, not one table"):
        read(None, name="t.zip")


def test_a_folder_of_parquet_parts_reads_in_the_order_of_their_numbers():
    Path("parts").mkdir()
    Path("parts/_SUCCESS").touch()
    for number in range(12):
        FRAME[5 * number : 5 * number + 5].to_parquet(f"parts/part-{number}.parquet")
    assert decoded(read(None, name="parts")) == EXPECTED
    FRAME.drop(columns="age").to_parquet("parts/part-12.parquet")
    with pytest.raises(RogeoError, match=r"part-12.parquet has other columns"):
        read(None, name="parts")


def test_a_partitions_key_is_a_column():
    FRAME.to_parquet("parts", partition_cols=["site"])
    found = decoded(read(None, name="parts"))
    assert sorted(zip(*found.values(), strict=True)) == sorted(zip(*EXPECTED.values(), strict=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_short_file_with_one_accent(encoding):
    data = read("x,y\nSão Paulo,a\nRio,b\nRio,a\n".encode(encoding))
    assert decoded(data)["x"] == ["São Paulo", "Rio", "Rio"]


def test_encoding_overrules_the_guess_which_is_said():
    content = "x,y\nŁódź,a\nRio,b\nRio,a\n".encode("cp1250")
    assert "--encoding overrules" in said(read(content))
    assert decoded(read(content, encoding="cp1250"))["x"][0] == "Łódź"
    for encoding, cause in (("utf-8", "is not all utf-8"), ("klingon", "unknown encoding")):
        with pytest.raises(RogeoError, match=cause):
            read(content, encoding=encoding)


@pytest.mark.parametrize(
    "cell", ["12 High St, Flat 2, Leeds,\nWest Yorkshire, UK", "long" * 50_000, 'a 5" disk']
)
def test_any_closed_cell_reads(cell):
    assert decoded(column([cell, "b", "b"] * 2))["x"] == [" ".join(cell.split()), "b", "b"] * 2


def test_a_message_counts_the_lines_of_a_quoted_cell():
    with pytest.raises(RogeoError, match="'high' in row 6"):
        read('x,note,y\n1,"a\nb\nc",a\n2,,b\nhigh,,a\n3,,b\n')


def test_past_a_limit_the_refusal_names_it():
    with pytest.raises(LimitError, match="row 3 is past the limit of 10,000,000"):
        read(f"x,note,y\n1,a,a\n2,{'x' * (MOST_CELL_CHARACTERS + 1)},b\n")
    row = ",".join(map(str, range(MOST_COLUMNS)))
    with pytest.raises(LimitError, match="100,001 columns and the limit is 100,000"):
        read(f"{row},y\n{row},a\n{row},b\n")


def test_a_wide_table_reads_whole():
    values = np.random.default_rng(0).integers(0, 1000, (6, 4000))
    rows = [",".join(map(str, [*row, "ab"[i % 2]])) for i, row in enumerate(values)]
    data = read("\n".join([",".join([*(f"g{n}" for n in range(4000)), "y"]), *rows]))
    np.testing.assert_array_equal(data.values, values)
    np.testing.assert_array_equal(applied(data, None, "table.csv")[0], values)


@pytest.mark.parametrize("name", ["t.parq", "t.data"])
def test_parquet_reads_under_any_suffix(name):
    assert decoded(read(FRAME.to_parquet(), name=name)) == EXPECTED
    assert list(kinds(read("PAR1,y\n1.5,a\n2,b\n"))) == ["PAR1"]


@pytest.mark.parametrize(
    ("mark", "named"),
    [
        ("_delta_log/0.json", "Delta"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/a", "Hudi"),
    ],
)
def test_a_table_format_over_parquet_is_refused(mark, named):
    FRAME.to_parquet("lake/data", partition_cols=["site"])
    Path("lake", mark).parent.mkdir()
    Path("lake", mark).touch()
    for folder in ("lake", "lake/data"):
        with pytest.raises(RogeoError, match=f"{folder} is in the {named}"):
            read(None, name=folder)


def test_a_partitions_numbers_are_numbers_and_its_codes_are_codes():
    keys = {"year": [2001, 2002, 2010] * 20, "rate": [0.5, 2] * 30, "zip": ["02134", "90210"] * 30}
    FRAME.assign(**keys).to_parquet("parts", partition_cols=list(keys))
    found = decoded(read(None, name="parts"))
    assert {key: set(found[key]) for key in keys} == {key: set(own) for key, own in keys.items()}


def test_single_quotes_are_quotes():
    text = "'age','side','n','y'\n" + "'40-49','left, low','1.5','yes'\n'50-59','it\\'s',?,no\n" * 3
    data = read(text)
    assert data.labels.spellings == ["no", "yes"]
    assert decoded(data) == {
        "age": ["40-49", "50-59"] * 3,
        "side": ["left, low", "it's"] * 3,
        "n": [1.5, None] * 3,
    }
    np.testing.assert_array_equal(applied(data, None, "table.csv")[0], data.values)


@pytest.mark.parametrize("cells", [["'80s", "Jones'"], ["'t Zandt", "5'"], ["a", "\"b,'c',d\""]])
def test_an_apostrophe_is_no_quote(cells):
    data = read("p,q,y\n" + f"{cells[0]},{cells[1]},a\nx,z,b\n" * 3)
    assert [own[0] for own in decoded(data).values()] == [cell.strip('"') for cell in cells]


@pytest.mark.parametrize(
    "rows",
    ["+1 1:0.7 2:1\n-1 2:3\n", "1 1:10 2:35\n0 1:12 2:40\n", "2 qid:1 4:1 # a\n1 qid:1 9:1\n"],
)
def test_libsvm_is_refused_by_name(rows):
    with pytest.raises(RogeoError, match="LIBSVM"):
        read(rows * 5, "1")


def test_times_after_a_label_are_not_libsvm():
    assert read("1 9:30 17:45\n0 8:15 16:00\n" * 5, "1").values[0].tolist() == [570, 1065]
