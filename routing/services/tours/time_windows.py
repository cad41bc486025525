"""Reading the times at which a stop's time window opens and closes."""

import re
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
import pandas as pd

from routing.errors import InputError
from routing.network.timetable import read_departure
from routing.services.tours.problem import DAY_S, MAX_DAYS

_TIME_OF_DAY = re.compile(
    r"(?P<hours>\d\d?)[:.h](?P<minutes>\d\d)(?::(?P<seconds>\d\d))? ?(?:(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE,
)
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d")


class BadValueError(Exception):
    """A value cannot be used. The message is a phrase that says what to give instead.

    The caller knows which argument and stop it came from, and turns this into an `InputError`.
    """


def seconds_after(departure: datetime | None, value: Any) -> float:
    """The seconds from the departure to a timedelta, a time on that day, or a date and time."""
    if isinstance(value, timedelta | np.timedelta64):
        return within_horizon_s(pd.Timedelta(value).total_seconds())
    since_midnight_s = time_of_day_s(value)
    has_date = isinstance(value, datetime | np.datetime64) or (
        isinstance(value, str) and _DATE_AND_TIME.match(value.strip())
    )
    if since_midnight_s is None and not has_date:
        raise BadValueError("a time such as '09:30' or '2027-03-01 09:30'")
    if departure is None:
        raise BadValueError("the time of departure too (depart_at, --depart-at)")
    if since_midnight_s is not None:
        midnight = datetime.combine(departure, time())
        return since_midnight_s - (departure - midnight).total_seconds()
    try:
        return within_horizon_s((read_departure(value) - departure).total_seconds())
    except InputError:
        raise BadValueError("the map's local time, without a zone: '2027-03-01 09:30'") from None


def time_of_day_s(value: Any) -> float | None:
    """The seconds since midnight, or None if the value is not a time of day."""
    text = f"{value:%H:%M:%S}" if isinstance(value, time) and not value.tzinfo else value
    parts = _TIME_OF_DAY.fullmatch(text.strip()) if isinstance(text, str) else None
    if parts is None:
        return None
    hours, minutes, seconds = int(parts["hours"]), int(parts["minutes"]), int(parts["seconds"] or 0)
    if parts["half"] and hours <= 12:
        hours = hours % 12 + (12 if parts["half"].lower() == "p" else 0)
    total_s = 3600 * hours + 60 * minutes + seconds
    return total_s if max(minutes, seconds) < 60 and total_s <= DAY_S else None


def within_horizon_s(time_s: float) -> float:
    """The same time, unless it is too far from the departure to plan for."""
    if abs(time_s) > MAX_DAYS * DAY_S:
        raise BadValueError(f"a time within {MAX_DAYS} days of the departure")
    return time_s
