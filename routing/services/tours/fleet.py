"""The keywords of `Router.tour` that are about vehicles, checked and read."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, one_of, quoted
from routing.io.tables.locations import as_rows, is_table_path
from routing.io.tables.time_cells import BadValueError, window_ends
from routing.languages import Sentence
from routing.network.local_time import TripTime
from routing.services.tours.amounts import minutes_in_s, read_argument
from routing.services.tours.demands import Capacity
from routing.services.tours.phrases import vehicle_title
from routing.services.tours.problem import MAX_VEHICLES, BreakRule, FleetVehicle, Window
from routing.services.tours.skills import read_skills
from routing.services.tours.stop_values import plain_name
from routing.services.tours.time_windows import WindowReader
from routing.services.tours.vehicle_table import VehicleTable, read_vehicle_table
from routing.services.tours.vehicles import Break, Vehicle
from routing.support.arguments import checked_count, is_number

if TYPE_CHECKING:
    from routing.services.tours.options import TourOptions

_MAX_BREAKS = 10
_ANYWHERE = -1  # This stands for the dummy stop until it is known how many depots come before it.


class Fleet(NamedTuple):
    """The vehicles. Their capacities are apart until they can be matched with the demands."""

    vehicles: list[FleetVehicle]
    capacities: list[Capacity]
    depots: list[Any]
    is_described: bool
    shifts: list[Window]
    """Those that the user gave, to which the stops' times by the clock belong."""
    details: list[dict[str, str]]
    notices: list[str]


def read_fleet(
    options: "TourOptions",
    stops: Any,
    stop_count: int,
    departure: TripTime | None,
    demand_names: list[str],
) -> Fleet:
    """The fleet. A table of vehicles may have a column of capacities for each of `demand_names`."""
    header = list(map(str, getattr(stops, "columns", ())))
    described, details, notices = _described_vehicles(options.vehicles, demand_names, header)
    if described and options.capacity is not None:
        raise InputError(
            "There is a capacity beside the vehicles' own.", "Give each vehicle its capacity."
        )
    vehicles = described or _counted_vehicles(options.vehicles, options.capacity)
    if options.depot is not None:
        vehicles = _from_depot(vehicles, options)
    deadline_s = read_argument("max_minutes", options.max_minutes, _limit_s)
    reader = _VehicleReader(options, stops, stop_count, departure)
    fleet, capacities = [], []
    for number, vehicle in enumerate(vehicles, 1):
        whose = f" of {vehicle.name or f'vehicle {number}'}" if described else ""
        fleet.append(
            reader.read(vehicle, whose, vehicle_title(vehicle.name and str(vehicle.name), number))
        )
        capacities.append(read_argument(f"capacity{whose}", vehicle.capacity, _capacity))
    names = [vehicle.name for vehicle in fleet if vehicle.name]
    repeated = {name for name in names if names.count(name) > 1}
    dummy_stop = stop_count + len(reader.depots)
    placed = [
        vehicle._replace(
            start=dummy_stop if vehicle.start == _ANYWHERE else vehicle.start,
            end=dummy_stop if vehicle.end == _ANYWHERE else vehicle.end,
            shift=vehicle.shift._replace(closes_s=min(vehicle.shift.closes_s, deadline_s)),
            name=f"{vehicle.name} ({number})" if vehicle.name in repeated else vehicle.name,
        )
        for number, vehicle in enumerate(fleet, 1)
    ]
    shifts = list(dict.fromkeys(vehicle.shift for vehicle in fleet))
    is_described = bool(described) or options.depot is not None
    details = details or [{} for _ in fleet]
    return Fleet(
        placed, capacities, reader.depots, is_described, shifts, details, notices + reader.notices
    )


def _described_vehicles(vehicles: Any, demand_names: list[str], header: list[str]) -> VehicleTable:
    """The `Vehicle`s that the keyword gives, of which a count gives none."""
    if isinstance(vehicles, pd.DataFrame) or is_table_path(vehicles):
        table = read_vehicle_table(vehicles, demand_names, header)
    elif isinstance(vehicles, Vehicle):
        table = VehicleTable([vehicles], [], [])
    elif pd.api.types.is_list_like(vehicles):
        table = VehicleTable(list(vehicles), [], [])
    else:
        return VehicleTable([], [], [])
    if not all(isinstance(vehicle, Vehicle) for vehicle in table.vehicles):
        raise InputError(
            f"vehicles is {quoted(vehicles)}.", "Give a count, a list of Vehicles, or a table."
        )
    checked_count("The number of vehicles", len(table.vehicles), 1, MAX_VEHICLES)
    return table


def _from_depot(vehicles: list[Vehicle], options: "TourOptions") -> list[Vehicle]:
    """The vehicles, with the keyword `depot` as the start of those that have none."""
    if _start_of(options) == "any" or all(each.start is not None for each in vehicles):
        raise InputError(
            "There is a depot, but no vehicle would start from it.",
            "Leave out either the depot or the start.",
        )
    return [replace(each, start=options.depot) if each.start is None else each for each in vehicles]


def _start_of(options: "TourOptions") -> str:
    return one_of("start", options.start, ("first", "any"))


def _counted_vehicles(vehicles: Any, capacity: Any) -> list[Vehicle]:
    """The vehicles that a count, and one capacity or a list of them, stand for."""
    count = None if vehicles is None else checked_count("vehicles", vehicles, 1, MAX_VEHICLES)
    is_list = pd.api.types.is_list_like(capacity) and not isinstance(capacity, Mapping | set)
    capacities = list(capacity) if is_list else [capacity] * (count or 1)
    if count is not None and len(capacities) != count:
        raise InputError(
            f"There are {count} vehicles and {len(capacities)} capacities.", "Give one each."
        )
    checked_count("The number of capacities", len(capacities), 1, MAX_VEHICLES)
    return [Vehicle(capacity=each) for each in capacities]


class _VehicleReader:
    """Reads one `Vehicle` after the other, and gathers their depots."""

    def __init__(
        self, options: "TourOptions", stops: Any, stop_count: int, departure: TripTime | None
    ) -> None:
        self._start = _start_of(options)
        self._end = one_of("end", options.end, ("start", "last", "any"))
        self._stops, self._stop_count, self._departure = stops, stop_count, departure
        self._point_by_depot: dict[tuple[str, float | None], int] = {}
        self.depots: list[Any] = []
        self.notices: list[str] = []

    def read(self, vehicle: Vehicle, whose: str, title: str) -> FleetVehicle:
        """`whose` follows the name of a value in errors, as in "shift of vehicle 2".

        `title` is what notices call the vehicle.
        """
        start = self._point(vehicle.start, 0 if self._start == "first" else _ANYWHERE)
        if start == _ANYWHERE and self._end == "start" and vehicle.end is None:
            raise InputError(
                "A round trip starts at the first stop.", "Let it end at 'last' or 'any'."
            )
        usual_end = {"start": start, "last": self._stop_count - 1, "any": _ANYWHERE}[self._end]
        shift = read_argument(f"The shift{whose}", vehicle.shift, self._shift)
        reload_s = read_argument(f"reload_minutes{whose}", vehicle.reload_minutes, minutes_in_s)
        reload = self._reload(vehicle, start, reload_s, whose)
        if reload_s and reload is None:
            self.notices.append(
                Sentence(
                    "{vehicle} may not reload, so its reload_minutes are not used.", vehicle=title
                )
            )
        return FleetVehicle(
            start=start,
            end=self._point(vehicle.end, usual_end),
            shift=shift,
            capacity=(),
            max_working_s=read_argument(f"max_minutes{whose}", vehicle.max_minutes, _limit_s),
            skills=read_argument(f"skills{whose}", vehicle.skills, read_skills),
            breaks=self._breaks(vehicle.breaks, shift, whose, title),
            reload=reload,
            reload_s=reload_s,
            name=None if vehicle.name is None else plain_name(vehicle.name),
        )

    def _point(self, location: Any, default: int) -> int:
        if location is None:
            return default
        if isinstance(location, str) and location.strip().casefold() == "any":
            return _ANYWHERE
        return self._depot(location, None)

    def _depot(self, location: Any, reload_s: float | None) -> int:
        """A place for reloading is a point of its own for each time that it takes."""
        key = repr(location), reload_s
        if key not in self._point_by_depot:
            self._point_by_depot[key] = self._stop_count + len(self.depots)
            self.depots.append(location)
        return self._point_by_depot[key]

    def _reload(self, vehicle: Vehicle, start: int, reload_s: float, whose: str) -> int | None:
        if not isinstance(vehicle.reload, bool | np.bool_ | None):
            return self._depot(vehicle.reload, reload_s)
        if not vehicle.reload:
            return None
        if start == _ANYWHERE or not self._stop_count:
            raise InputError(f"The place for the reload{whose} is not known.", "Give a location.")
        location = as_rows(self._stops)[0] if vehicle.start is None else vehicle.start
        return self._depot(location, reload_s)

    def _shift(self, shift: Any) -> Window:
        if shift is None:
            return Window()
        ends = window_ends(shift) if isinstance(shift, str) else shift
        if not (isinstance(ends, tuple | list) and len(ends) == 2):
            raise BadValueError("its start and its end, such as ('07:00', '15:00')")
        reader = WindowReader(list(ends), self._departure)
        opening, closing = map(reader.time, ends)
        opens_s, closes_s = reader.shift(opening, closing)
        if closes_s <= max(0, opens_s):
            raise BadValueError("a shift that ends after its start, and after depart_at")
        return Window(max(0.0, opens_s), closes_s)

    def _breaks(self, breaks: Any, shift: Window, whose: str, title: str) -> tuple[BreakRule, ...]:
        breaks = [breaks] if isinstance(breaks, Break) else breaks or []
        is_list = isinstance(breaks, list | tuple) and len(breaks) <= _MAX_BREAKS
        if not (is_list and all(isinstance(each, Break) for each in breaks)):
            raise InputError(
                f"The breaks{whose} are {quoted(breaks)}.",
                f"Give a list of up to {_MAX_BREAKS} Breaks.",
            )
        rules = []
        for rest in breaks:
            duration_s = read_argument(f"The length of a break{whose}", rest.minutes, minutes_in_s)
            window = read_argument(
                f"The time of a break{whose}",
                (rest.earliest, rest.latest),
                lambda ends: self._break_window(ends, shift),
            )
            if window.opens_s >= shift.closes_s or window.closes_s < shift.opens_s:
                self.notices.append(
                    Sentence(
                        "A break of {vehicle} lies outside its shift, and is not taken.",
                        vehicle=title,
                    )
                )
            elif duration_s:
                rules.append(BreakRule(duration_s, window))
        return tuple(sorted(rules, key=lambda rule: rule.window[::-1]))

    def _break_window(self, ends: tuple[Any, Any], shift: Window) -> Window:
        reader = WindowReader(list(ends), self._departure)
        opens_s, closes_s = reader.window(reader.time(ends[0]), reader.time(ends[1]), [shift])
        return Window(max(opens_s, shift.opens_s), min(closes_s, shift.closes_s))


def _limit_s(minutes: Any) -> float:
    return math.inf if minutes is None else minutes_in_s(minutes)


def _capacity(capacity: Any) -> Capacity:
    if capacity is None:
        return {}
    by_name = dict(capacity) if isinstance(capacity, Mapping) else {"": capacity}
    # With several kinds of load, a vehicle may well have no room for one of them.
    if not all(
        isinstance(name, str)
        and is_number(amount)
        and (0 <= amount < math.inf)
        and (amount or name)
        for name, amount in by_name.items()
    ):
        raise BadValueError("numbers above 0, with names if there are several: {'kg': 600}")
    return {name: float(amount) for name, amount in by_name.items()}
