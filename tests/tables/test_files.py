"""Containers, encodings, quotes and limits."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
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


def sheet_with_formulas(rows_with_one):
    book = openpyxl.Workbook()
    book.active.append(["x", "twice", "y"])
    for row in range(2, 14):
        twice = f"=2*A{row}" if row in rows_with_one else row % 5 or None
        book.active.append([row % 7, twice, "ab"[row % 2]])
    book.save("t.xlsx")


def test_formulas_that_were_never_computed_are_named_and_gaps_are_not():
    sheet_with_formulas([])
    trained = read(None, name="t.xlsx")
    assert "twice" in kinds(trained) and "formula" not in said(trained)
    sheet_with_formulas(range(2, 14))
    assert "'twice' (formulas that were never computed" in said(read(None, name="t.xlsx"))
    sheet_with_formulas([5])
    for reading in (lambda: read(None, name="t.xlsx"), lambda: applied(trained, None, "t.xlsx")):
        with pytest.raises(RogeoError, match=r"'=2\*A5' in row 5 .* never computed"):
            reading()
