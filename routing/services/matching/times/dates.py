"""Dates in any order of day, month and year, where the column or its rows settle that order."""

import re

import numpy as np
import pandas as pd

from routing.errors import InputError
from routing.services.matching.times.cells import describe_cell, steps_in_traces
from routing.support.arrays import Array
from routing.support.time_text import DAY_S

# Each order has its formats. A date with points has its day first in every country that uses them.
_EVERY_ORDER = "%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y"
_FORMATS_BY_ORDER = {
    "dmy": ("%d-%m-%Y", "%d-%m-%y"),
    "mdy": ("%m-%d-%Y", "%m-%d-%y", "%m.%d.%Y"),
    "ymd": ("%y-%m-%d",),
}
_ORDER_IN_NAME = {"dmy": r"dd\W?mm|tt\W?mm", "mdy": r"(?<!y)(?<!y\W)mm\W?dd", "ymd": r"yy\W?mm"}
_YEARS = 1970, 2100
_SAME_DRIVE_S = 3600


def read_dates_s(texts: pd.Series, cells: pd.Series, clock_s: Array, row_trace: Array) -> Array:
    """The Unix time of each date's midnight, or NaN for a text that is no date.

    Args:
        texts: The dates, in capitals.
        cells: The user's column that they come from, for its name and for errors.
        clock_s: The time of day of each row.
        row_trace: The number of each row's trace.

    Raises:
        InputError: The dates have two readings.
    """
    codes, distinct = pd.factorize(texts)
    name = str(cells.name).lower()
    orders = [order for order, pattern in _ORDER_IN_NAME.items() if re.search(pattern, name)]
    readings = [
        np.array([_midnight_s(text, order) for text in distinct])[codes]
        for order in orders or _FORMATS_BY_ORDER
    ]
    faults = [_faults(date_s, clock_s, row_trace) for date_s in readings]
    best, *rivals = (
        date_s for date_s, fault in zip(readings, faults, strict=True) if fault == min(faults)
    )
    for rival in rivals:
        if (differs := np.abs(best - rival) > 0).any():
            row = int(differs.argmax())
            one, other = (pd.Timestamp(date_s[row], unit="s") for date_s in (best, rival))
            raise InputError(
                f"{describe_cell(cells, row)}, which may be on {one.day} {one:%B %Y} or on "
                f"{other.day} {other:%B %Y}.",
                "Write dates as 2027-03-01, or end the column's name in (dd/mm), (mm/dd) or "
                "(yy/mm/dd).",
            )
    return np.asarray(best)


def _faults(date_s: Array, clock_s: Array, row_trace: Array) -> tuple[int, int, int]:
    """What speaks against a reading, with the weightiest first.

    These are the dates that do not exist, the drives that are torn apart at midnight, and the
    changes of date that go against the order of the rows.
    """
    date_step_s = steps_in_traces(date_s, row_trace)
    clock_step_s = steps_in_traces(clock_s, row_trace)
    passes_midnight = np.abs(clock_step_s) > DAY_S - _SAME_DRIVE_S
    is_torn = passes_midnight & (np.abs(date_step_s) > DAY_S)
    against_order = min((date_step_s > 0).sum(), (date_step_s < 0).sum())
    return int(np.isnan(date_s).sum()), int(is_torn.sum()), int(against_order)


def _midnight_s(text: str, order: str) -> float:
    if re.search("[A-Z]{3}", text):  # a month's name leaves no doubt
        has_day_and_year = len(re.findall(r"\d+", text)) == 2
        dates = [pd.to_datetime(text, errors="coerce", format="mixed", dayfirst=True)]
        dates = dates if has_day_and_year else []
    else:
        text = _with_separators(text)
        formats = *_EVERY_ORDER, *_FORMATS_BY_ORDER[order]
        dates = [pd.to_datetime(text, errors="coerce", format=form) for form in formats]
    seconds = (date.timestamp() for date in dates if _YEARS[0] <= date.year <= _YEARS[1])
    return next(seconds, np.nan)


def _with_separators(text: str) -> str:
    """A date with hyphens between its parts, or with points if it had them and its year is last."""
    if not text.isdigit():
        separator = "." if re.match(r"\d\d?\.", text) else "-"
        return separator.join(re.findall(r"\d+", text))
    text = text.zfill(len(text) + len(text) % 2)  # as a number, it has lost its first zero
    if re.fullmatch(r"(19[7-9]\d|20\d\d)(0[1-9]|1[0-2])\d\d", text):
        return f"{text[:4]}-{text[4:6]}-{text[6:]}"
    return f"{text[:2]}-{text[2:4]}-{text[4:]}"
