"""Times that are written as plain numbers: counts of seconds, or the digits of a clock."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.services.matching.times.cells import as_texts, describe_cell, steps_in_traces
from routing.support.arrays import Array
from routing.support.time_text import DAY_S

_LARGEST_UNIX_TIME_S = 1e11  # a greater number counts milliseconds, or something finer still
_SHORTEST_STEP_S, _SHORTEST_CLOCK_STEP_S = 0.005, 0.09
_UNIT_S_BY_PATTERN = {
    "ms|msecs?|millis|milliseconds?": 1e-3,
    "us|usecs?|micros|microseconds?": 1e-6,
    "ns|nanos|nanoseconds?": 1e-9,
    "mins?|minutes": 60.0,
    "s|secs?|seconds": 1.0,
}
# Unix times from 1995 to 2096, in any unit, begin with digits between these.
_UNIX_TIME_RANGE_S = 8e8, 4e9
# By the largest clock that they can show: what hhmmss, hhmmsscc and hhmmssmmm are divided by.
_DIVISOR_BY_LIMIT = {24e4: 1, 24e6: 100, 24e7: 1000}
_MIN_VALID_SHARE, _SAMPLE_SIZE = 0.95, 1000
# Seconds would hardly avoid the endings 60 to 99 with so many others, over so many hundreds.
_TELLING_ENDING_COUNT, _TELLING_MINUTE_COUNT = 12, 3


def are_dates_and_times(numbers: Array) -> bool:
    """Whether numbers are digits such as 20270301080000, which as Unix time are no recent date."""
    middle = np.median(numbers[~np.isnan(numbers)][:_SAMPLE_SIZE])
    earliest_s, latest_s = _UNIX_TIME_RANGE_S
    is_unix_time = any(earliest_s <= middle / unit <= latest_s for unit in (1e3, 1e6, 1e9))
    return bool(middle >= 1e10 and not is_unix_time)


def as_dates_and_clocks(cells: pd.Series) -> pd.Series:
    """Such digits as text in which the date is apart from the clock, as in 20270301 08:00:00."""
    if cells.dtype.kind == "f":
        cells = cells.map("{:.3f}".format).str.removesuffix(".000")
    return (
        as_texts(cells)
        .str.replace(r"^(20(?:1[3-9]|[2-9]\d)\d{8})$", r"\g<1>00", regex=True)  # it has no seconds
        .str.replace(r"^(\d{14})(\d{2,3})$", r"\1.\2", regex=True)
        .str.replace(r"^(\d{5,8})(\d\d)(\d\d)(\d\d(?:\.\d+)?)$", r"\1 \2:\3:\4", regex=True)
    )


def read_counts_s(numbers: Array, column_name: Hashable) -> Array:
    """Seconds, from Unix time in any unit, or from a count in the unit that its column names."""
    seconds = numbers.copy()
    if not (numbers > _LARGEST_UNIX_TIME_S).any():
        seconds *= _unit_s(column_name) or 1
    while (is_finer := seconds > _LARGEST_UNIX_TIME_S).any():
        seconds[is_finer] /= 1000
    steps_s = np.abs(np.diff(seconds))
    if np.count_nonzero(steps_s >= _SHORTEST_STEP_S) < 0.1 * np.count_nonzero(steps_s > 0):
        raise InputError(
            f"The times in {quoted(column_name)} are too close together to be seconds.",
            "If they are a spreadsheet's days, format them as dates and times.",
        )
    return seconds


def read_clock_digits(
    cells: pd.Series, numbers: Array, row_trace: Array, *, has_dates: bool
) -> Array | None:
    """The seconds since midnight, if numbers are digits such as 080000, or else None.

    Raises:
        InputError: They may as well count seconds, and the steps between them would then differ.
    """
    filled = numbers[~np.isnan(numbers)]
    sample = np.sort(filled[:: 1 + len(filled) // _SAMPLE_SIZE])
    largest = sample[int(_MIN_VALID_SHARE * len(sample))]
    divisor = next((by for limit, by in _DIVISOR_BY_LIMIT.items() if largest < limit), None)
    if divisor is None:
        return None
    is_padded = False
    if cells.dtype.kind not in "iuf":
        padded = as_texts(cells).str.extract(r"^(0\d{5}|0\d{7,8})(?:[.,]|$)")[0].dropna()
        if is_padded := 100 * len(padded) > len(filled):
            divisor = 10 ** (len(padded.iloc[0]) - 6)
    if not is_padded and _unit_s(cells.name):
        return None
    if np.isnan(_as_clock_s(sample / divisor)).mean() > 1 - _MIN_VALID_SHARE:
        return None
    clock_s = _as_clock_s(numbers / divisor)
    is_valid = ~np.isnan(clock_s)
    is_telling = (
        len(np.unique(clock_s[is_valid] % 60 // 1)) >= _TELLING_ENDING_COUNT
        and len(np.unique(clock_s[is_valid] // 60)) > _TELLING_MINUTE_COUNT
        and is_valid.sum() == len(filled)
    )
    if is_padded or is_telling or "hhmm" in str(cells.name).lower():
        return clock_s
    if largest < 10_000 and not has_dates:
        return None

    clock_step_s = np.abs(steps_in_traces(clock_s, row_trace))
    has_step = clock_step_s > 0
    clock_step_s = np.minimum(clock_step_s, DAY_S - clock_step_s)[has_step]
    count_step_s = np.abs(steps_in_traces(numbers, row_trace))[has_step]
    if not has_step.any() or np.median(clock_step_s) < _SHORTEST_CLOCK_STEP_S:
        return None
    # The wrong reading has a jump wherever the digits of the minutes change.
    clock_spread, count_spread = np.log(clock_step_s).std(), np.log(count_step_s).std()
    if not np.isclose(clock_spread, count_spread, atol=1e-4):
        return clock_s if clock_spread < count_spread else None
    if has_dates and largest >= 10_000:
        return clock_s
    if np.allclose(clock_step_s, count_step_s):
        return None
    raise InputError(
        f"{describe_cell(cells, int(is_valid.argmax()))}, which may be a time of day or a number "
        "of seconds.",
        "Write times of day as 08:00:15, or call the column 'seconds'.",
    )


def _as_clock_s(hhmmss: Array) -> Array:
    """The seconds since midnight, or NaN for digits that no clock shows."""
    hour, rest = np.divmod(hhmmss, 10_000)
    minute, second = np.divmod(rest, 100)
    is_valid = (hour >= 0) & (hour < 24) & (minute < 60) & (second < 60)
    return np.where(is_valid, 3600 * hour + 60 * minute + second, np.nan)


def _unit_s(column_name: Hashable) -> float | None:
    """The unit in a name such as time_ms or "Time (s)", in seconds."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(column_name)).lower())
    for pattern, unit_s in _UNIT_S_BY_PATTERN.items():
        if any(re.fullmatch(pattern, word) for word in words):
            return unit_s
    return None
