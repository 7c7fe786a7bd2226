"""Any layout gives the clean table's result or a refusal, and never another number of records."""

from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import rogeo
from rogeo import RogeoError
from rogeo.tables import cells
from tests.support.layouts import trial
from tests.support.processes import ROOT
from tests.support.samples import claims
from tests.support.tables import applied, decoded, kinds, read, said, written

pytestmark = pytest.mark.filterwarnings("ignore:Note")

FRAME = claims(60).rename(columns={"y": "label"})
NEW = claims(100, seed=1).drop(columns="y")
WORDS = pd.DataFrame(
    {"side": list("lr") * 30, "hue": ["red", "blue", "grey"] * 20, "label": list("ppqq") * 15}
)


def as_text(frame, **options):
    return frame.to_csv(index=False, **options)


def saved(rows, name, merged=()):
    if name.endswith("csv"):
        return written("".join(",".join(map(str, row)) + "\n" for row in rows), name)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    for cell_range in merged:
        book.active.merge_cells(cell_range)
    book.save(name)
    return name


@pytest.mark.parametrize("first", range(0, 300, 50))
def test_random_tables_in_random_layouts(first, monkeypatch):
    outcomes = Counter()
    for seed in range(first, first + 50):
        monkeypatch.setattr(cells, "MOST_ROWS_PER_BATCH", [3, 20, 1000][seed % 3])
        outcomes.update(trial(seed))
    assert outcomes["same"] > 75
    assert outcomes["refused"] > 0


@pytest.mark.parametrize("has_header", [True, False])
def test_a_wrong_target_is_an_error_and_never_another_layout(has_header):
    where = "'label'" if has_header else "'column 4'"
    for frame in (FRAME, FRAME.sort_values("label")):
        with pytest.raises(RogeoError, match=f"no column 'fraud'; it is a value of {where}"):
            read(as_text(frame, header=has_header), "fraud")


@pytest.mark.parametrize("frame", [FRAME, WORDS])
def test_joined_exports_are_one_table_only_under_the_same_header(frame):
    data, new = read(as_text(frame), "label"), frame.drop(columns="label")
    first, second = as_text(new[:35]), as_text(new[35:])
    values, notes = applied(data, first + second)
    np.testing.assert_array_equal(values, data.values)
    assert "skipped row 37" in notes
    renamed = as_text(new[:35].rename(columns={new.columns[0]: "other"}))
    for text in (
        renamed + second,
        first + as_text(new[35:].iloc[:, ::-1]),
        first + as_text(new[35:].assign(more=1)),
    ):
        with pytest.raises(RogeoError, match=r"row 37|lacks"):
            applied(data, text)


def test_an_export_of_fewer_columns_is_no_preamble_to_the_next():
    data = read(as_text(FRAME.drop(columns="plan")), "label")
    with pytest.raises(RogeoError, match="row 62 looks like another header"):
        applied(data, as_text(NEW[["amount", "height"]][:60]) + as_text(NEW[60:].assign(more=1)))


def test_each_joined_export_may_have_its_own_total():
    def export(rows):
        return as_text(rows[["plan", "amount"]]) + f"Total,{rows['amount'].sum()}\n"

    data = read(as_text(FRAME.drop(columns="height")), "label")
    assert len(applied(data, export(NEW[:60]) + export(NEW[60:]))[0]) == 100


def test_a_record_may_hold_its_columns_names():
    boxes = pd.DataFrame({"Baked": ["Baked", "Baked", None], "Fried": ["Fried", None, "Fried"]})
    data = read(as_text(pd.concat([boxes] * 8).assign(y=list("pq") * 12)))
    assert len(data.values) == 24
    assert len(applied(data, as_text(boxes[:1]))[0]) == 1


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("lower", [["before", "after"], [2019, 2020]])
def test_a_header_of_two_rows_names_each_column_from_both(name, lower):
    def table(order, rows):
        body = [[plan, *(own[at] for at in order), y] for *own, plan, y in rows.to_numpy().tolist()]
        header = [["plan", "Score", "", "label"], ["", *(lower[at] for at in order), ""]]
        return saved(header + body, name, ["B1:C1"])

    model = rogeo.TableClassifier(rogeo.OGEClassifier()).fit(table([0, 1], FRAME), "label")
    names = [f"Score {own}" for own in lower]
    assert list(model.feature_names_in_) == ["plan", *names]
    model.save("m")
    new = NEW.assign(label="ok")
    expected = model.decision_function(new.set_axis([*names, "plan", "label"], axis=1))
    for order in ([0, 1], [1, 0]):
        np.testing.assert_array_equal(
            rogeo.load_model("m").decision_function(table(order, new)), expected
        )
    with pytest.raises(RogeoError, match="could be"):
        model.predict(NEW.rename(columns={"amount": "Score"}))


def test_pandas_own_two_row_header_reads_as_its_frame():
    names = [("left", "low"), ("left", "high"), ("right", "low"), ("right", "high"), ("y", "")]
    values = np.random.default_rng(0).normal(size=(30, 4)).round(2)
    frame = pd.DataFrame(values).assign(y=list("pq") * 15)
    frame.columns = pd.MultiIndex.from_tuples(names)
    frame.to_excel("t.xlsx")
    frame.to_csv("t.csv")
    for name in ("t.xlsx", "t.csv"):
        data = read(None, name=name)
        assert list(kinds(data)) == [" ".join(own) for own in names[:4]]
        np.testing.assert_array_equal(applied(data, None, name)[0], values)


def test_new_rows_are_checked_against_each_columns_header():
    data = read(as_text(FRAME).replace("\n", "\n$,cm,,\n", 1), "label")
    assert list(kinds(data)) == ["amount", "height", "plan"]
    assert len(applied(data, as_text(NEW))[0]) == 100
    with pytest.raises(RogeoError, match="'height inches', but in training 'height cm'"):
        applied(data, as_text(NEW).replace("\n", "\n$,inches,\n", 1))


def test_a_row_of_new_words_among_categories_is_settled_by_the_user():
    text = as_text(WORDS).replace("\n", "\nhand,shade,kind\n", 1)
    with pytest.raises(RogeoError, match=r"row 2 could be a record.*--header-row 1"):
        read(text, "label")
    assert len(read(text, "label", header_row=1).values) == 61
    assert len(read(text, "kind", header_row=2).values) == 60


def test_a_stored_model_reads_its_two_row_header_and_refuses_it_swapped():
    folder = ROOT / "tests/stored/v5/header"
    model, text = rogeo.load_model(folder / "oge.rogeo"), (folder / "new.csv").read_text()
    expected = pd.read_csv(folder / "scores.csv")["score"]
    np.testing.assert_allclose(model.decision_function(folder / "new.csv"), expected, atol=1e-9)
    with pytest.raises(RogeoError, match="'Score' could be any of"):
        model.predict(written(text.replace("before,after", "after,before"), "swapped.csv"))


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("remark", ["Source: the registry", "Checked by the ward sister"])
@pytest.mark.parametrize("columns", [["amount", "height", "plan"], ["plan", "amount", "height"]])
def test_a_remark_under_new_rows_is_skipped(name, remark, columns):
    data = read(as_text(FRAME), "label")
    rows = [columns, *NEW[columns].to_numpy().tolist(), ["", "", ""], [remark, "", ""]]
    values, notes = applied(data, None, saved(rows, name))
    assert len(values) == 100
    assert "skipped row 103, a remark" in notes


@pytest.mark.parametrize(
    "words", [["Type: A", "Type: B"], ["out of the box", "made by hand today"]]
)
def test_a_last_record_that_is_only_such_words_is_kept(words):
    frame = FRAME.assign(plan=words * 30)[["plan", "amount", "height", "label"]]
    data, unseen = read(as_text(frame), "label"), words[0] + "x"
    for rows in (f"{words[0]},,\n", f"{words[0]},1,2\n{unseen},,\n"):
        assert len(applied(data, f"plan,amount,height\n{rows}")[0]) == rows.count("\n")


def test_a_file_of_labels_and_dates_with_no_header_keeps_its_first_row():
    text = "".join(f"{'pq'[day % 2]},April {day} 1990\n" for day in range(1, 23))
    data = read(text, "1", date=["2"])
    assert len(data.values) == len(applied(data, text)[0]) == 22


def test_a_header_of_years_is_one_where_the_target_has_a_name():
    text = as_text(FRAME.set_axis(["2019", "2020", "plan", "label"], axis=1))
    assert list(kinds(read(text, "label"))) == ["2019", "2020", "plan"]


def test_a_preamble_that_could_be_records_is_refused_with_the_option():
    text = "1.5,2.5,top,ok\n\n" + as_text(FRAME.assign(label=list("pq") * 30))
    with pytest.raises(RogeoError, match=r"row 1 could be a record.*--header-row 3"):
        read(text.replace("top", "none", 1), "label")
    assert len(read(text, "label", header_row=3).values) == 60


def test_a_mark_in_every_record_is_no_separator():
    frame = FRAME.assign(plan=["a;b", "c;d"] * 30)[["plan", "amount", "height", "label"]]
    assert decoded(read(as_text(frame), "label"))["plan"][:2] == ["a;b", "c;d"]


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1251", ["Москва", "Казань", "Самара"]),
        ("cp1253", ["Αθήνα", "Πάτρα", "Λάρισα"]),
        ("cp932", ["東京", "大阪", "さいたま"]),
        ("cp1252", ["São Paulo", "Málaga", "York"]),
        ("cp1252", ["£5 note", "coin", "card"]),
        ("utf-16", ["Αθήνα", "東京", "York"]),
    ],
)
def test_common_encodings_are_found(encoding, towns):
    data = read(as_text(FRAME.assign(plan=towns * 20)).encode(encoding), "label")
    assert decoded(data)["plan"][:3] == towns


def test_trainings_encoding_is_stored_and_tried():
    frame = FRAME.assign(plan=["Łódź", "Toruń", "Gdańsk"] * 20)
    Path("t.csv").write_bytes(as_text(frame).encode("cp1250"))
    rogeo.TableClassifier(rogeo.OGEClassifier(), encoding="windows-1250").fit(
        "t.csv", "label"
    ).save("m")
    model = rogeo.load_model("m")
    for encoding in ("cp1250", "utf-8", "utf-16"):
        Path("new.csv").write_bytes(as_text(frame[:2]).encode(encoding))
        np.testing.assert_array_equal(
            model.decision_function("new.csv"), model.decision_function(frame[:2])
        )


def test_an_encoding_that_cannot_be_tried_is_asked_for():
    content = as_text(FRAME.replace("top", "Köln")).encode("palmos")
    data = read(content, "label", encoding="palmos")
    with pytest.raises(RogeoError, match="palmos text; pass --encoding"):
        applied(data, content)


def test_a_late_accent_in_utf_8():
    text = "x,site,y\n" + "1.5,York,a\n2.5,Leeds,b\n" * 100_000 + "3.5,Köln,a\n"
    assert "Köln" in read(text).schema.columns[1].categories


@pytest.mark.parametrize("cell", [r'"5\" disk"', r'"say \"hi\", now"', r'"size 5\""'])
def test_a_quote_after_a_backslash_is_refused_by_name(cell):
    with pytest.raises(RogeoError, match=r'row 3 has \\"'):
        read(f'x,note,y\n1,"a",p\n2,{cell},q\n3,"b",p\n')


def test_a_cell_may_end_in_a_backslash_or_have_one_before_a_doubled_quote():
    texts = ["C:\\a,b\\", '{"k": "\\"v\\""}'] * 2
    data = read(as_text(pd.DataFrame({"x": texts, "y": list("ppqq")})))
    assert decoded(data)["x"] == texts


def test_a_config_may_drop_the_usual_words_for_a_gap(run_yaml):
    written(as_text(FRAME.assign(label=["NA", "ok", "fraud"] * 20)), "t.csv")
    for key, n_rows in (("missing: -99", 40), ("default_missing: false", 60)):
        datasets = f"datasets: [{{path: t.csv, target: label, {key}}}]\n"
        run_yaml(datasets + "cv: {folds: 2, repeats: 1}\nmethods: {A: oge}")
        assert len(rogeo.load_run("out").predictions("t")) == n_rows


def test_hidden_rows_and_columns_are_read_and_counted():
    FRAME.to_excel("t.xlsx", index=False)
    assert "hidden" not in said(read(None, "label", "t.xlsx"))
    book = openpyxl.load_workbook("t.xlsx")
    for number in (5, 6, 7, 500):
        book.active.row_dimensions[number].hidden = True
    for letter in "BZ":
        book.active.column_dimensions[letter].hidden = True
    book.save("t.xlsx")
    data = read(None, "label", "t.xlsx")
    assert data.values.shape == (60, 3)
    assert "3 hidden rows and 1 hidden column" in said(data)


def test_statas_file_is_read_and_others_are_refused_by_name(capfd):
    frame = FRAME.astype({"plan": "category"})
    frame.to_stata("t.dta", write_index=False)
    assert decoded(read(None, "label", "t.dta")) == decoded(read(frame, "label"))
    for name, program in (("t.sav", "SPSS"), ("t.sas7bdat", "SAS"), ("t.dta", "Stata")):
        with pytest.raises(RogeoError, match=program):
            read(b"$FL2@(#) \x00\x01" * 50, "label", name)
    assert capfd.readouterr().err == ""


def test_a_category_called_total_does_not_hide_the_total_in_the_column_beside_it():
    rows = [f"{20 + n},{('Total', 'partial')[n % 2]},{n + 0.5}" for n in range(12)]
    labelled = [f"{row},{'pq'[n % 3 > 0]}" for n, row in enumerate(rows)]
    written("\n".join(["Measured,,dose,label", "age,loss,,", *labelled]), "t.csv")
    written("\n".join(["Measured,,dose", "age,loss,", *rows, "Total,,72"]), "new.csv")
    assert len(applied(read(None, "label", "t.csv"), None, "new.csv")[0]) == 12
