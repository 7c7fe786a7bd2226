from datetime import UTC, datetime, timedelta, timezone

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


@pytest.mark.parametrize("frequency", ["Y", "Q", "M", "W", "D", "h"])
def test_periods_are_dates_in_any_source(frequency):
    periods = pd.period_range("2020-01-01", periods=8, freq=frequency)
    frame = pd.DataFrame({"x": periods, "v": [1.5, 2] * 4, "y": [0, 1] * 4})
    frame.to_parquet("t.parquet")
    for table in (frame, None, pa.table(frame)):
        assert read(table, name="t.parquet").schema.dropped == {"x": "dates"}
        found = decoded(read(table, name="t.parquet", date=["x"]))["x"]
        assert found == pytest.approx(list(map(days, periods.to_timestamp())))


def test_durations_read_as_pandas_and_python_write_them():
    waits = pd.to_timedelta([214_000, 86_400, -3600, 59.5], "s")
    for cells in (list(map(str, waits)), list(map(str, waits.to_pytimedelta()))):
        assert decoded(column(cells * 3))["x"] == [214_000, 86_400, -3600, 59.5] * 3


def test_rows_are_ordered_by_the_instant():
    zones = [timezone(timedelta(hours=hours)) for hours in (9, -8, 5.5, 0)]
    instants = [datetime(2024, 11, 3, 4, tzinfo=UTC) + timedelta(minutes=40 * i) for i in range(12)]
    mixed = [instant.astimezone(zones[i % 4]) for i, instant in enumerate(instants)]
    put_back = pd.DatetimeIndex(instants).tz_convert("America/New_York")  # an hour comes twice
    for stamps in (mixed, [m.isoformat().replace("+00:00", "Z") for m in mixed], put_back):
        frame = pd.DataFrame({"x": stamps, "v": [1.5, 2] * 6, "y": [0, 1] * 6})
        for table in (frame, frame.to_csv(index=False)):
            minutes = np.diff(read(table, order="x").structure.order) * 24 * 60
            np.testing.assert_allclose(minutes, 40, atol=1e-4)
    with pytest.raises(RogeoError, match=r"row 14 .* has no time zone"):
        column([*mixed, "2024-11-04 10:00"], order="x")


def arff_date(pattern, value):
    head = f'@relation r\n@attribute x date "{pattern}"\n@attribute y {{a,b}}\n@data\n'
    return read(f'{head}"{value}",a\n?,b\n', name="t.arff", date=["x"]).values[0, 0]


@pytest.mark.parametrize("years_on", [-75, -30, 0, 15])
def test_a_two_digit_year_in_arff_is_within_80_years_before_and_20_after_now(years_on):
    day = datetime(datetime.now().year + years_on, 3, 4)
    assert arff_date("dd/MM/yy", day.strftime("%d/%m/%y")) == days(day)


def test_other_java_patterns_read_as_in_java_or_are_named():
    assert arff_date("HH:mm", "06:00") == 0.25
    assert arff_date("yyyy s.SSS", "1970 1.500") == pytest.approx(1.5 / 86_400)
    for pattern, value in (("yyyy s.S", "1970 1.5"), ("yyyy-ww", "2024-07"), ("kk:mm", "24:00")):
        with pytest.raises(RogeoError, match=f"not a date like {pattern}"):
            arff_date(pattern, value)
