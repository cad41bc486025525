"""The ways in which logs write their times and accuracies, and what is wrong with a few of them."""

import numpy as np
import pandas as pd
import pytest

from routing import InputError
from tests.support.drawings import Drawing
from tests.support.gps_traces import drive_through, junctions_passed

TOWN = Drawing("a 1 b   c 2 d\n\ne   f   g   h", dict.fromkeys(["abcd", "efgh", "bf", "cg"], ""))
TRACE = drive_through(TOWN, "1bfgc2", every_s=2).round({"time": 0})  # 600 m in 60 s
PLACES = TRACE[["lat", "lon"]]
MORNING, NOON, MIDNIGHT = "2027-03-01 08:00:30", "2027-03-14 12:59:30", "2027-03-01 23:59:30"


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    return TOWN.router(tmp_path_factory.mktemp("town"))


def log(start, forms):
    """The drive, with a column for each format of `strftime`."""
    times = pd.Timestamp(start) + pd.to_timedelta(TRACE["time"], "s")
    return PLACES.assign(**{name: times.dt.strftime(form) for name, form in forms.items()})


def assert_is_the_drive(match, elapsed_s=60):
    assert [junctions_passed(route) for route in match.routes] == ["bfgc"]
    assert match.summary["distance_m"].tolist() == pytest.approx([600], abs=1)
    assert match.summary["elapsed_s"].tolist() == pytest.approx([elapsed_s])


@pytest.mark.parametrize(
    ("start", "forms", "hours_ahead"),
    [
        (MORNING, {"time": "%Y%m%d%H%M%S"}, 0),
        (MORNING, {"time": "%Y%m%d_%H%M%S"}, 0),
        (MORNING, {"time": "%Y%m%d%H%M%S000"}, 0),
        (MORNING, {"time": "%Y-%m-%d %H:%M:%S GMT+0200"}, 2),
        (MORNING, {"time": "%Y-%m-%d %H:%M:%S UTC-5"}, -5),
        (MORNING, {"time": "%Y-%m-%d %H:%M:%S CET"}, 1),
        (MORNING, {"time": "%a %b %d %Y %H:%M:%S GMT+0530 (India Standard Time)"}, 5.5),
        (MORNING, {"time": "%a %b %d %H:%M:%S %Y"}, 0),
        (MORNING, {"time": "%a %b %d %H:%M:%S +0100 %Y"}, 1),
        (MORNING, {"time": "%d-%b-%y %H:%M:%S"}, 0),
        (MORNING, {"time": "%Y:%m:%d %H:%M:%S"}, 0),
        (MORNING, {"time": "%d.%m.%Y %H.%M.%S"}, 0),
        (MORNING, {"time (dd/mm/yyyy)": "%d/%m/%Y %H:%M:%S"}, 0),
        (MORNING, {"time (mm/dd/yyyy)": "%m/%d/%Y %H:%M:%S"}, 0),
        (NOON, {"time": "%m/%d/%Y %I:%M:%S %p"}, 0),
        (NOON, {"time": "%d/%m/%Y %H:%M:%S"}, 0),
        (MIDNIGHT, {"time": "%d/%m/%Y %H:%M:%S"}, 0),
        (MIDNIGHT, {"time": "%m/%d/%y %H:%M:%S"}, 0),
        (MIDNIGHT, {"date": "%Y-%m-%d", "time": "%H:%M:%S"}, 0),
        (MIDNIGHT, {"date": "2027-03-01", "time": "%H:%M:%S"}, 0),
        (MIDNIGHT, {"Date": "%d%m%y", "Time": "%H%M%S00"}, 0),
        (MORNING, {"Datum": "%Y%m%d", "Uhrzeit": "%H%M%S"}, 0),
        (MORNING, {"local date": "2027-03-02", "UTC date": "%Y/%m/%d", "UTC time": "%X"}, 0),
        (MORNING, {"year": "%Y", "month": "%m", "day": "%d",
                   "hour": "%H", "min": "%M", "sec": "%S"}, 0),
        (MORNING, {"gps_timestamp": "%Y-%m-%d %X", "received_at": "%Y-%m-%d %H:%M:00"}, 0),
        (MORNING, {"trip_start_time": "2027-03-01 07:00:00", "created_at": "%Y-%m-%d %X"}, 0),
        (MORNING, {"date": "%Y-%m-%d %X"}, 0),
        (MORNING, {"wann": "%Y-%m-%d %X"}, 0),
    ],
)  # fmt: skip
def test_dates_and_times_as_text_or_numbers_and_in_either_order(router, start, forms, hours_ahead):
    table = log(start, forms)
    digits = [name for name in forms if table[name].str.isdigit().all()]
    for variant in (table, table[::-1].astype(dict.fromkeys(digits, "int64"))):
        match = router.match(variant)
        assert_is_the_drive(match)
        expected = pd.Timestamp(start, tz="UTC") - pd.Timedelta(hours=hours_ahead)
        assert match.summary["start_time"][0] == expected


@pytest.mark.parametrize(
    ("table", "start_s"),
    [
        (log(MORNING, {"time": "%H%M%S"}), 28_830),
        (log(MORNING, {"time": "%H%M%S"}).astype({"time": int}), 28_830),
        (log(NOON, {"time": "%H%M%S.00"}), 46_770),
        (log(MIDNIGHT, {"time": "%H%M%S"}).astype({"time": int}), 86_370),
        (log(MIDNIGHT, {"time": "%H:%M:%S"})[::-1], 86_370),
        (PLACES.assign(time=(86_370 + TRACE["time"]) % 86_400), 86_370),
        (PLACES.assign(time=80_030 + TRACE["time"]), 80_030),
        (PLACES.assign(time_ms=1000 * TRACE["time"]), 0),
        (PLACES.assign(gps_timestamp=1.8e9 + TRACE["time"])[::-1], 1.8e9),
        (PLACES.assign(created_at=1.8e12 + 1000 * TRACE["time"])[::-1], 1.8e9),
    ],
)
def test_times_without_dates_are_seconds(router, table, start_s):
    match = router.match(table)
    assert_is_the_drive(match)
    assert match.summary["start_time"][0] == start_s


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (log(MORNING, {"time": "%d/%m/%Y %X"}), "row 0.*1 March 2027 or on 3 January 2027"),
        (log(MORNING, {"date": "%d%m%y", "time": "%X"}), "'010327', which may be"),
        (log(MORNING, {"date": "soon", "time": "%X"}), "'soon', which is no date"),
        (log(MORNING, {"time": "%Y-%m-%d %X IST"}), "IST', which is no time"),
        (log(MORNING, {"time": "%M:%S"}), "or minutes and seconds"),
        (PLACES.assign(time=80_000 + 100 * PLACES.index), "time of day or a number of seconds"),
        (log(NOON, {"sent_at": "%Y-%m-%d %X", "saved_at": "%Y-%m-%d %H:%M"}), "any of the columns"),
    ],
)
def test_times_with_two_readings_or_none_are_refused(router, table, message):
    with pytest.raises(InputError, match=message):
        router.match(table)


def test_a_column_that_cannot_be_the_times_is_named(router):
    match = router.match(PLACES.assign(time_step=2 + PLACES.index % 3, accuracy=5))
    assert junctions_passed(match.routes[0]) == "bfgc"
    assert ["'time_step'" in match.notices[0], "'accuracy'" in match.notices[1]] == [True, True]


def test_newest_first_with_rounded_times(router):
    assert_is_the_drive(router.match(TRACE.assign(time=TRACE["time"] // 10 * 10)[::-1]))


@pytest.mark.parametrize(
    ("rows", "shift_s", "elapsed_s"),
    [
        ([8, 15, 22], -1.8e9, 60),
        ([8, 9, 10], 3600, 60),
        ([20, 21], -31, 60),
        (range(15, 26), -3600, 60),
        ([1, 2], -3600, 60),
        ([29], 3600, 60),
        ([0, 1], -1.8e9, 56),
        ([30], 2e9, 58),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_a_few_impossible_times_change_no_road(router, rows, shift_s, elapsed_s, step):
    trace = TRACE.assign(time=1.8e9 + TRACE["time"] + shift_s * TRACE.index.isin(rows))
    match = router.match(trace[::step])
    assert_is_the_drive(match, elapsed_s)
    assert match.notices[0].startswith(f"Fixes with impossible times: {len(rows)},")


@pytest.mark.parametrize("rows", [range(12), range(9, 22), range(19, 31)])
@pytest.mark.parametrize("shift_s", [-1.8e9, -1024 * 7 * 86_400, -3600, 3600])
@pytest.mark.parametrize("step", [1, -1])
def test_a_clock_that_is_wrong_for_long_is_put_right(router, rows, shift_s, step):
    trace = TRACE.assign(time=1.8e9 + TRACE["time"] + shift_s * TRACE.index.isin(rows))
    match = router.match(trace[::step])
    assert_is_the_drive(match)
    assert match.summary["start_time"].tolist() == [1.8e9]
    (notice,) = match.notices
    assert notice.startswith(f"Fixes with impossible times: {len(rows)},")


def test_a_clock_that_was_set_late_is_the_right_one(router):
    match = router.match(TRACE.assign(time=TRACE["time"] + 1.8e9 * (TRACE.index > 20)))
    assert_is_the_drive(match)
    assert match.summary["start_time"].tolist() == [1.8e9]


def test_a_stop_is_no_wrong_clock(router):
    match = router.match(TRACE.assign(time=TRACE["time"] + 500 * (TRACE.index > 18)))
    assert_is_the_drive(match, 560)
    assert match.notices == []


@pytest.mark.parametrize(
    ("zone", "hours_ahead"),
    [("Europe/Helsinki", 2), ("+05:30", 5.5), ("UTC-5", -5), ("-0330", -3.5), ("CET", 1), (2, 2)],
)
def test_a_column_of_zones_is_applied(router, zone, hours_ahead):
    match = router.match(log(MORNING, {"time": "%Y-%m-%d %X"}).assign(time_zone=zone))
    assert_is_the_drive(match)
    expected = pd.Timestamp(MORNING, tz="UTC") - pd.Timedelta(hours=hours_ahead)
    assert (match.summary["start_time"][0], match.notices) == (expected, [])


@pytest.mark.parametrize("start", ["2027-03-28 00:59:50", "2027-10-31 00:59:50"])
@pytest.mark.parametrize("form", ["%z", "Europe/Berlin"])
@pytest.mark.parametrize("step", [1, -1])
def test_a_drive_while_the_clocks_change(router, start, form, step):
    times = pd.Timestamp(start, tz="UTC") + pd.to_timedelta(TRACE["time"], "s")
    local = times.dt.tz_convert("Europe/Berlin").dt
    table = PLACES.assign(time=local.strftime("%Y-%m-%d %X"), tz=local.strftime(form))
    match = router.match(table[::step])
    assert_is_the_drive(match)
    assert (match.summary["start_time"][0], match.notices) == (times[0], [])


@pytest.mark.parametrize("forms", [{"time": "%Y-%m-%dT%XZ"}, {"time_utc": "%Y-%m-%d %X"}])
def test_times_with_a_zone_of_their_own_keep_it(router, forms):
    match = router.match(log(MORNING, forms).assign(timezone="Asia/Tokyo"))
    assert match.summary["start_time"][0] == pd.Timestamp(MORNING, tz="UTC")
    assert match.notices == ["The column 'timezone' is not used: the times name their own zone."]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "IST", -120])
def test_a_zone_with_two_readings_or_none_is_refused(router, zone):
    with pytest.raises(InputError, match=r"In row 0, the column 'tz' holds .* which is no zone"):
        router.match(log(MORNING, {"time": "%Y-%m-%d %X"}).assign(tz=zone))


@pytest.mark.parametrize(
    "rows", [np.r_[:8, 11:20, 8:11, 20:31], np.r_[18:31, :18], np.r_[:5, 17:28, 5:17, 28:31]]
)
def test_rows_that_came_late_are_put_where_their_times_say(router, rows):
    match = router.match(TRACE.iloc[rows])
    assert_is_the_drive(match)
    assert match.notices == []


@pytest.mark.parametrize(
    ("odd_m", "status"), [(np.nan, "ok"), ("n/a", "ok"), (-1, "ok"), (1500, "inaccurate")]
)
def test_one_odd_accuracy(router, odd_m, status):
    match = router.match(TRACE.assign(error=[5] * 12 + [odd_m] + [5] * 18), "error")
    assert_is_the_drive(match)
    assert match.points["status"].tolist() == ["ok"] * 12 + [status] + ["ok"] * 18
    assert len(match.notices) == 1


def test_a_column_that_tells_traces_apart_is_named_unless_it_is_used(router):
    table = TRACE.assign(trip_id=np.arange(len(TRACE)) // 16, vehicle="van")
    (notice,) = router.match(table).notices
    assert "'trip_id' has several values" in notice
    assert router.match(table, by="trip_id").notices == []
