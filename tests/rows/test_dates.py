import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest

from steelyard import InputError
from steelyard.rows.containers import as_column, without_time_of_day
from steelyard.rows.dates import read_dates
from steelyard.rows.periods import PeriodCodes


def periods(values, unit=None):
    column = read_dates(as_column(without_time_of_day(values), "date"))
    found = PeriodCodes.of(np.array(column.categories), unit, "date")
    return [found.names[code] for code in found.codes[column.values]]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-01", "2026/3/1", "2026.3.1", "2026年3月1日", "２０２６年３月１日", "2026年3月1日 9时30分",
        "20260301", 20260301, 20260301093000,
        "1-Mar-26", "01MAR2026", "March 1st, 2026", "1 March 2026", "2026/3/1 9:30 PM",
        "2026-03-01T00:30:00+08:00", "2026-03-01T23:30:00-05:00", "20260301T093000Z", 46082, 46082.75,
        1772357400, 1772357400000, dt.date(2026, 3, 1), dt.datetime(2026, 3, 1, 9, 30),
    ],
)  # fmt: skip
def test_spellings_of_a_day(cell):
    assert periods([cell], "day") == ["2026-03-01"]


@pytest.mark.parametrize(
    "cell", ["2026-03", "2026/3", "2026年3月", 202603, "202603", "Mar-26", "03/2026", "2026M03"]
)
def test_spellings_of_a_month(cell):
    assert periods([cell]) == ["2026-03"]


def test_timestamps_count_on_their_own_clock():
    stamps = pd.Series(pd.to_datetime(["2026-02-28 23:30", "2026-03-01 00:30"])).dt.tz_localize(
        "Asia/Shanghai"
    )
    naive = stamps.dt.tz_localize(None)
    for values in (
        stamps,
        pd.DatetimeIndex(stamps),
        pl.from_pandas(stamps),
        list(stamps),
        naive,
        naive.to_numpy(),
    ):
        assert periods(values, "month") == ["2026-02", "2026-03"]


def test_units_agree_with_pandas():
    days = pd.Series(pd.date_range("1968-12-20", "1971-01-10"))
    assert periods(days, "week") == days.dt.strftime("%G-W%V").tolist()
    assert periods(days, "quarter") == days.dt.to_period("Q").dt.strftime("%Y-Q%q").tolist()
    assert periods(days, "year") == days.dt.strftime("%Y").tolist()
    for unit in ("week", "quarter"):
        assert periods(periods(days, unit)) == periods(
            periods(days, unit), "month" if unit == "week" else unit
        )


@pytest.mark.parametrize(
    ("count", "step", "first"),
    [
        (30, "D", "2026-01-01"),
        (90, "D", "2026-W01"),
        (365, "D", "2026-01"),
        (2000, "D", "2026-Q1"),
        (3, "MS", "2026-01"),
    ],
)
def test_chosen_unit(count, step, first):
    assert periods(pd.date_range("2026-01-01", periods=count, freq=step))[0] == first


def test_the_cells_settle_the_order_of_day_and_month():
    assert periods(["03/04/2026", "13/04/2026"], "month") == ["2026-04", "2026-04"]
    assert periods(["03/04/2026", "3/13/26"], "month") == ["2026-03", "2026-03"]
    with pytest.raises(InputError, match=r"date, such as 03/04/2026, could be day-first or month-first"):
        periods(["03/04/2026", "04/04/2026"])
    with pytest.raises(InputError, match=r"day-first dates such as 13/04/2026 and month-first"):
        periods(["13/04/2026", "04/13/2026"])


def test_an_index():
    assert periods([10, 2, -1]) == ["10", "2", "-1"]
    assert periods(np.arange(1, 366))[::364] == ["1–10", "361–365"]
    with pytest.raises(InputError, match="holds an index"):
        periods([1, 2], "month")


@pytest.mark.parametrize("cell", ["2026-02-30", "soon", "31/31/2026", 2026.1, True, float("inf"), "2026-W60"])
def test_what_is_no_date_is_refused(cell):
    with pytest.raises(InputError, match="1 unreadable date, at position 1"):
        periods(np.array(["2026-03-01", cell], object))


def test_months_cannot_be_cut_into_days():
    with pytest.raises(InputError, match="holds months"):
        periods(["2026-03"], "day")
