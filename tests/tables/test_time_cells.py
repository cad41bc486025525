"""Times, windows and durations as people and spreadsheets write them."""

from datetime import datetime, time, timedelta

import pytest

from routing import InputError
from routing.io.tables.time_cells import (
    BadValueError,
    ClockTime,
    TimeReader,
    window_ends,
    written_duration_s,
)
from routing.network.local_time import read_moment

MARCH_FIRST = datetime(2027, 3, 1, 9)
HOURS_BY_TEXT = {
    "9 AM": 9, "9am": 9, "9:00 p.m.": 21, "9:30\u202fPM": 21.5, "12 AM": 0, "12:30 pm": 12.5,
    "9h30": 9.5, "9 h 30": 9.5, "9h": 9, "9.30": 9.5, "9.30 Uhr": 9.5, "09:30:00": 9.5,
    "24:00": 24, "noon": 12,
}  # fmt: skip
DATES_AND_TIMES = [
    "01.03.2027 09:00", "1.3.27 9.00", "1. 3. 2027 9:00", "2027-03-01 9 AM", "2027/03/01 09:00",
    "2027-03-01T09:00:00", "2027-03-01 9.00", "1 March 2027, 9h", "Mon, Mar 1, 2027 at 9:00 AM",
    "01-Mar-27 09:00",
]  # fmt: skip


def read(cell, *others, near=None):
    return TimeReader([cell, *others], near, timedelta(days=7)).read(cell)


@pytest.mark.parametrize(("text", "hours"), HOURS_BY_TEXT.items())
def test_times_of_day(text, hours):
    assert read(text) == ClockTime(3600 * hours)
    assert read_moment(f"01.03.2027 {text}", "depart_at") == datetime(2027, 3, 1) + timedelta(
        hours=hours
    )


@pytest.mark.parametrize("text", DATES_AND_TIMES)
def test_dates_and_times(text):
    assert read(text) == read_moment(text, "depart_at") == MARCH_FIRST


def test_the_times_of_a_spreadsheet():
    for cell in (
        time(9),
        "0.375",
        "0,375",
        0.375,
        datetime(1899, 12, 30, 9),
        "1900-01-01 09:00:00",
    ):
        assert read(cell) == ClockTime(9 * 3600)
    assert read("46447.375") == MARCH_FIRST


def test_other_cells_or_the_departure_settle_two_readings():
    assert read("01/03/2027 09:00", "13/03/2027 09:00") == MARCH_FIRST
    assert read("03/01/2027 09:00", "02/28/2027 09:00") == MARCH_FIRST
    for text in ("01/03/2027 09:00", "3/1/27 9:00 AM"):
        assert read(text, near=datetime(2027, 2, 28)) == MARCH_FIRST
    assert read("0.25", "9.30") == ClockTime(25 * 60)
    assert read("0.25", "0.375") == ClockTime(6 * 3600)
    assert read("1430", "0900") == ClockTime(14.5 * 3600)


@pytest.mark.parametrize(
    "cell",
    ["01/03/2027 09:00", "0.25", "1430", "9", 9.3, "9.5", "24:01", "13 am", "2027-03-01",
     "31.02.2027 09:00", "2027-03-01 09:00-12:00"],
)  # fmt: skip
def test_what_has_two_readings_or_none_is_refused(cell):
    with pytest.raises(BadValueError):
        read(cell)


def test_a_departure_with_two_readings_is_refused():
    with pytest.raises(InputError, match="'2027-01-03 09:00' or '2027-03-01 09:00'"):
        read_moment("01/03/2027 09:00", "depart_at")
    assert read_moment("13/03/2027 09:00", "depart_at") == read_moment(
        "03/13/2027 09:00", "depart_at"
    )


@pytest.mark.parametrize(
    ("text", "hours"),
    {
        "09:00-12:00": (9, 12), "9.00 \u2013 12.00 Uhr": (9, 12), "9-12": (9, 12), "22-6": (22, 6),
        "0900-1200": (9, 12), "1-3 pm": (13, 15), "9-5pm": (9, 17), "9 AM to 5 PM": (9, 17),
        "von 9 bis 12 Uhr": (9, 12), "de 9h à 12h": (9, 12), "before 10:00": (None, 10),
        "after 2 pm": (14, None), "14:00-": (14, None), "any time": (None, None),
    }.items(),
)  # fmt: skip
def test_windows(text, hours):
    assert tuple(end and read(end).since_midnight_s / 3600 for end in window_ends(text)) == hours


@pytest.mark.parametrize("text", ["9-5", "09:00", "9-12, 14-17", "morning"])
def test_what_is_not_one_window_is_refused(text):
    with pytest.raises(BadValueError):
        window_ends(text)


def test_durations():
    for cell in (
        "90 min",
        "1h30",
        "1,5 h",
        "1 h 30 min",
        "5400s",
        "PT1H30M",
        "1:30:00",
        time(1, 30),
    ):
        assert written_duration_s(cell, None) == 5400
    assert written_duration_s("0:15", None) == 900
    assert written_duration_s("15", None) is None
    with pytest.raises(BadValueError, match="h:mm or mm:ss"):
        written_duration_s("5:30", None)
