"""The arguments of `Router.tour`, checked and read into a `TourProblem`."""

import math
import sys
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, one_of, quoted
from routing.io.tables.stop_columns import duration_unit_s
from routing.io.tables.time_cells import BadValueError, written_duration_s
from routing.network.timetable import read_departure
from routing.services.tours.problem import MAX_STOPS, MAX_VEHICLES, TourProblem
from routing.services.tours.stop_values import StopTable, StopValues
from routing.services.tours.time_windows import read_time_windows, within_horizon_s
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
    table = StopTable(stops, stop_count, fixed_ends={start, end})
    earliest, latest = table.window_values(options.earliest, options.latest)
    windows = read_time_windows(earliest, latest, departure)
    service = table.values("service_minutes", options.service_minutes)
    demand = table.values("demand", options.demand)
    if options.capacity is not None and demand.is_absent:  # The capacity then counts stops.
        demand = table.values("demand", 1)
    return TourProblem(
        start=start,
        end=end,
        service_s=_by_stop(_service_times_s(service), stop_count, blank=0),
        earliest_s=_by_stop(windows.opens_s, stop_count, blank=0).clip(0),
        latest_s=_by_stop(windows.closes_s, stop_count, blank=math.inf),
        demand=_by_stop(demand.as_numbers().converted(_amount), stop_count, blank=0),
        capacities=_capacities(options.vehicles, options.capacity),
        max_duration_s=_max_duration_s(options.max_minutes),
        departure=departure,
        seed=checked_count("seed", options.seed, 0, 2**32 - 1),
        names=table.names(),
        notices=(*table.notices(), *windows.notices),
    )


def _by_stop(values: dict[int, float], stop_count: int, blank: float) -> Array:
    """The value of each stop, or `blank` if it has none, as has the dummy stop."""
    array = np.full(stop_count + 1, blank, float)
    array[list(values)] = list(values.values())
    return array


def _service_times_s(service: StopValues) -> dict[int, float]:
    """The unit is a cell's own, or else that in its column's name, or else that of the keyword."""
    unit_s = duration_unit_s(service.column or "")
    written_s = service.converted(partial(written_duration_s, unit_s=unit_s))
    with_unit = {stop: time_s for stop, time_s in written_s.items() if time_s is not None}
    bare = {stop: cell for stop, cell in service.cells.items() if stop not in with_unit}
    amounts = service._replace(cells=bare).as_numbers().converted(_amount)
    if unit_s is None and service.is_found_by_name and any(amounts.values()):
        stop = next(stop for stop, amount in amounts.items() if amount)
        raise service.error(
            stop,
            f"its unit too, by naming the column {quoted(f'{service.column} (min)')}, or with (s) "
            "or (h). Or say that it has minutes by giving its name as service_minutes "
            "(--service-minutes)",
        )
    times_s = with_unit | {stop: amount * (unit_s or 60) for stop, amount in amounts.items()}
    return service.converted(lambda time_s: within_horizon_s(_amount(time_s)), times_s)


def _start_and_end(options: TourOptions, stop_count: int) -> tuple[int, int]:
    """The positions of the two depots. One that may be anywhere is the dummy stop."""
    dummy_stop = stop_count
    starts = {"first": 0, "any": dummy_stop}
    ends = {"start": 0, "last": stop_count - 1, "any": dummy_stop}
    start, end = one_of("start", options.start, starts), one_of("end", options.end, ends)
    if (start, end) == ("any", "start"):
        raise InputError("A round trip starts at the first stop.", "Let it end at 'last' or 'any'.")
    return starts[start], ends[end]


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
