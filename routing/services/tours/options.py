"""The arguments of `Router.tour`, checked and read into a `TourProblem`."""

import math
import sys
from collections.abc import Callable, Mapping
from datetime import timedelta
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, one_of, quoted
from routing.io.tables.numbers import read_number, read_numbers
from routing.network.timetable import read_departure
from routing.services.tours.problem import DAY_S, MAX_STOPS, MAX_VEHICLES, TourProblem
from routing.services.tours.time_windows import (
    BadValueError,
    seconds_after,
    time_of_day_s,
    within_horizon_s,
)
from routing.support.arguments import checked_count, is_number
from routing.support.arrays import Array


class TourOptions(NamedTuple):
    """The keywords of `Router.tour`, as the user gave them."""

    start: Any
    end: Any
    service_minutes: Any
    earliest: Any
    latest: Any
    demand: Any
    vehicles: Any
    capacity: Any
    max_minutes: Any
    seed: Any
    depart_at: Any


def read_problem(stops: Any, stop_count: int, options: TourOptions) -> TourProblem:
    """The problem that the options describe. They may name columns of `stops`."""
    if not 2 <= stop_count <= MAX_STOPS:
        raise InputError(f"A tour takes from 2 to {MAX_STOPS:,} stops, not {stop_count:,}.")
    start, end = _start_and_end(options, stop_count)
    departure = None if options.depart_at is None else read_departure(options.depart_at)
    reader = _StopValueReader(stops, stop_count, fixed_ends={start, end})

    read_time_s = partial(seconds_after, departure)
    earliest_s = reader.read("earliest", options.earliest, read_time_s, blank=-math.inf)
    latest_s = reader.read("latest", options.latest, read_time_s, blank=math.inf)
    # As in opening hours, a window from 22:00 to 02:00 ends on the next day.
    for stop, cell in reader.cells("latest", options.latest).items():
        if latest_s[stop] < earliest_s[stop] and time_of_day_s(cell) is not None:
            latest_s[stop] += DAY_S

    # With no demand given, a capacity counts stops.
    demand = 1 if options.demand is None and options.capacity is not None else options.demand
    return TourProblem(
        start=start,
        end=end,
        service_s=reader.read_amounts("service_minutes", options.service_minutes, _duration_s),
        earliest_s=earliest_s.clip(0),
        latest_s=latest_s,
        demand=reader.read_amounts("demand", demand, _amount),
        capacities=_capacities(options.vehicles, options.capacity),
        max_duration_s=_max_duration_s(options.max_minutes),
        departure=departure,
        seed=checked_count("seed", options.seed, 0, 2**32 - 1),
    )


class _StopValueReader(NamedTuple):
    """Reads the arguments that take one value for all stops, one for each, or a column's name."""

    stops: Any
    stop_count: int
    fixed_ends: set[int]

    def read(
        self, keyword: str, argument: Any, convert: Callable[[Any], float], blank: float
    ) -> Array:
        """The converted value of each stop, or `blank` if it has none, as has the dummy stop."""
        return self._converted(keyword, argument, self.cells(keyword, argument), convert, blank)

    def read_amounts(self, keyword: str, argument: Any, convert: Callable[[Any], float]) -> Array:
        """As `read`, for numbers. They may be typed as text, and a blank is 0."""
        cells = self.cells(keyword, argument)
        texts = {stop: cell for stop, cell in cells.items() if isinstance(cell, str)}
        if texts and self._is_one_value(argument):
            cells = dict.fromkeys(cells, _number_or_text(argument, keyword))
        elif texts:
            # They are read together, because one cell may show which decimal mark the others use.
            row_names = self.stops.index[list(texts)] if self._has_index else list(texts)
            numbers = read_numbers(list(texts.values()), keyword, row_names)
            cells |= dict(zip(texts, numbers.tolist(), strict=True))
            cells = {stop: cell for stop, cell in cells.items() if not _is_blank(cell)}
        return self._converted(keyword, argument, cells, convert, blank=0)

    def cells(self, keyword: str, argument: Any) -> dict[int, Any]:
        """The values that are not blank, by the position of their stop.

        One value for all stops is not meant for a fixed start or end.
        """
        if self._is_one_value(argument):
            if _is_blank(argument):
                return {}
            return {
                stop: argument for stop in range(self.stop_count) if stop not in self.fixed_ends
            }
        if isinstance(argument, str):
            argument = self.stops[argument].to_numpy(object)
        elif isinstance(argument, pd.Series) and self._has_index:
            argument = _aligned(keyword, argument, self.stops.index)
        values = list(argument)
        if isinstance(argument, Mapping | set) or len(values) != self.stop_count:
            raise InputError(
                f"{keyword} needs one value, a list of one for each of the {self.stop_count:,} "
                "stops, or the name of their column."
            )
        return {stop: value for stop, value in enumerate(values) if not _is_blank(value)}

    @property
    def _has_index(self) -> bool:
        return isinstance(self.stops, pd.DataFrame | pd.Series)

    def _is_one_value(self, argument: Any) -> bool:
        if isinstance(argument, str):
            return argument not in getattr(self.stops, "columns", ())
        return not pd.api.types.is_list_like(argument)

    def _converted(
        self,
        keyword: str,
        argument: Any,
        cells: dict[int, Any],
        convert: Callable[[Any], float],
        blank: float,
    ) -> Array:
        values = np.full(self.stop_count + 1, blank, float)
        for stop, cell in cells.items():
            try:
                values[stop] = convert(cell)
            except BadValueError as expected:
                if self._is_one_value(argument):
                    raise InputError(
                        f"{keyword} is {quoted(argument)}.",
                        f"Give {expected}, or the name of a column of the stops.",
                    ) from None
                where = (
                    f"in row {self.stops.index[stop]}" if self._has_index else f"at position {stop}"
                )
                cause = f"{keyword} is {quoted(cell)} {where}."
                raise InputError(cause, f"Give {expected}.") from None
        return values


def _start_and_end(options: TourOptions, stop_count: int) -> tuple[int, int]:
    """The positions of the two depots. One that may be anywhere is the dummy stop."""
    dummy_stop = stop_count
    starts = {"first": 0, "any": dummy_stop}
    ends = {"start": 0, "last": stop_count - 1, "any": dummy_stop}
    start, end = one_of("start", options.start, starts), one_of("end", options.end, ends)
    if (start, end) == ("any", "start"):
        raise InputError("A round trip starts at the first stop.", "Let it end at 'last' or 'any'.")
    return starts[start], ends[end]


def _aligned(keyword: str, values: pd.Series, stop_index: pd.Index) -> pd.Series:
    """The values in the order of the stops, matched by their index."""
    if values.index.equals(stop_index):
        return values
    if not (values.index.is_unique and values.index.isin(stop_index).any()):
        raise InputError(
            f"The index of {keyword} does not name the stops.", "Give it theirs, or a list."
        )
    return values.reindex(stop_index)


def _is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else pd.isna(value) is True


def _number_or_text(text: str, keyword: str) -> float | str:
    """The number in a text. Any other text comes back as it is: it may be a mistyped column."""
    try:
        return read_number(text, keyword)
    except InputError:
        return text


def _amount(value: Any) -> float:
    # A Decimal, as databases and Parquet files give, is not among the numbers of `is_number`.
    if (is_number(value) or isinstance(value, Decimal)) and 0 <= value <= sys.float_info.max:
        return float(value)
    raise BadValueError("a number from 0 on")


def _duration_s(minutes: Any) -> float:
    """The seconds in a number of minutes, or in a timedelta."""
    if isinstance(minutes, timedelta | np.timedelta64):
        minutes = pd.Timedelta(minutes).total_seconds() / 60
    return within_horizon_s(60 * _amount(minutes))


def _max_duration_s(max_minutes: Any) -> float:
    try:
        return math.inf if max_minutes is None else _duration_s(max_minutes)
    except BadValueError as expected:
        raise InputError(f"max_minutes is {quoted(max_minutes)}.", f"Give {expected}.") from None


def _capacities(vehicles: Any, capacity: Any) -> Array:
    """The capacity of each vehicle of the fleet."""
    count = None if vehicles is None else checked_count("vehicles", vehicles, 1, MAX_VEHICLES)
    if capacity is None:
        return np.full(count or 1, math.inf)
    is_list = pd.api.types.is_list_like(capacity)
    capacities = list(capacity) if is_list else [capacity] * (count or 1)
    are_valid = all(is_number(value) and 0 < value < math.inf for value in capacities)
    if isinstance(capacity, Mapping | set) or not are_valid:
        raise InputError(f"capacity is {quoted(capacity)}.", "Give numbers above 0.")
    if count is not None and len(capacities) != count:
        raise InputError(
            f"There are {count} vehicles and {len(capacities)} capacities.", "Give one each."
        )
    checked_count("The number of capacities", len(capacities), 1, MAX_VEHICLES)
    return np.array(capacities, float)
