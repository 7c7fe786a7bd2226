from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rogeo import RogeoError
from rogeo.tables.encoding import Encoder, Feature
from tests.support.tables import applied, column, decoded, kinds, read, said

EPOCH = datetime(1970, 1, 1)
HOURS = np.random.default_rng(0).integers(0, 24 * 365 * 60, 200).tolist()
MOMENTS = [EPOCH + timedelta(hours=hours) for hours in HOURS]
FORMS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y"),
    *("%d %B %Y", "%b %d, %Y", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S+02:00"),
    *("%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M"),
]


def days(moment):
    return (moment.replace(tzinfo=None) - EPOCH) / timedelta(days=1)


@pytest.mark.parametrize("form", FORMS)
def test_dates_are_dropped_unless_asked_for_and_then_read_as_strptime_does(form):
    cells = [moment.strftime(form) for moment in MOMENTS]
    assert column(cells).schema.dropped == {"x": "dates"}
    assert "pass --date x" in said(column(cells))
    expected = [days(datetime.strptime(cell, form)) for cell in cells]
    assert decoded(column(cells, date=["x"]))["x"] == pytest.approx(expected, abs=1e-9)


def test_the_order_of_day_and_month_is_proved_or_given_and_then_stored():
    unclear = ["01/02/2024", "03/04/2024"] * 2
    with pytest.raises(RogeoError, match=r"'01/02/2024' in row 2 .*--day-first or --month-first"):
        column(unclear, date=["x"])
    for data, month in (
        (column(unclear, date=["x"], day_first=False), 5),
        (column([*unclear, "31/01/2024"], date=["x"]), 6),
    ):
        value = applied(data, "x,other\n05/06/2024,1\n")[0][0, 0]
        assert value == days(datetime(2024, month, 11 - month))


@pytest.mark.parametrize("cell", ["2024-04-31", "2023-02-29", "2024-01-01 25:00", "soon"])
def test_an_impossible_date_is_named(cell):
    with pytest.raises(RogeoError, match=f"'{cell}' in row 3 of the date column 'x'"):
        column(["2024-01-31", cell], date=["x"])


def test_typed_dates_and_written_ones_agree():
    frame = pd.DataFrame({"x": MOMENTS, "y": np.arange(200) % 2})
    data = read(frame, date=["x"])
    zoned = frame.assign(x=frame["x"].dt.tz_localize("Asia/Tokyo"))
    frame.to_excel("t.xlsx", index=False)
    for table, name in ((zoned, ""), (frame.to_csv(), "t.csv"), (None, "t.xlsx")):
        np.testing.assert_allclose(applied(data, table, name)[0], data.values, atol=1e-9, rtol=0)


def features_of(cells):
    data = column(cells, date=["x"], exclude=["other"])
    return data, Encoder.fit(data.values, data.schema.kinds).scaled_to(data.values)


@pytest.mark.parametrize(
    ("cells", "cycles"),
    [
        (["2024-01-01", "2024-01-08"], []),
        (["2024-01-01", "2024-01-02"], [Feature.WEEKDAY_X]),
        (["2024-01-01", "2024-02-05"], [Feature.MONTH_X]),
        (["2024-01-01 08:00", "2024-01-01 17:30"], [Feature.HOUR_X]),
    ],
)
def test_a_cycle_is_a_feature_only_where_it_varies(cells, cycles):
    expected = [Feature.TREND, *(cycle + axis for cycle in cycles for axis in (0, 1))]
    assert features_of(cells)[1].feature.tolist() == expected


def test_the_trend_is_clamped_and_the_cycles_go_on():
    data, encoder = features_of(["2024-01-01", "2024-07-03"])
    values, _ = applied(data, "x\n1990-01-01\n2024-04-02\n2030-07-03\n")  # Mon, Tue, Wed
    X, trained = encoder.transform(values), encoder.transform(data.values)
    assert X[:, 0].tolist() == [0, 0.5, 1]
    np.testing.assert_array_equal(X[[0, 2]], trained)


@pytest.mark.parametrize("options", [{}, {"exclude": ["x"]}, {"date": ["x"]}])
def test_a_parquet_date_past_9999_reads(options):
    dates = pa.array([0, 4_000_000] * 3, pa.date32())
    pq.write_table(pa.table({"x": dates, "v": [1.5, 2, 3] * 2, "y": [0, 1] * 3}), "t.parquet")
    assert ("x" in kinds(read(None, name="t.parquet", **options))) == ("date" in options)
