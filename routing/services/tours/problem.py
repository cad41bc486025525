"""A vehicle routing problem: the depots, the fleet, and what each stop asks for.

A *point* is a stop, a depot of a `Vehicle`, or the dummy stop, numbered in that order. A *client*
is a stop whose vehicle and place in the order are to be chosen. A *job* is a client, or a pickup
with its delivery. Times are in seconds since `depart_at`, as they really pass, whatever the clocks
do.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from routing.languages import Phrase
from routing.network.local_time import TripTime
from routing.services.tours.vehicles import Time
from routing.support.arrays import Array

MAX_STOPS = 1000
MAX_VEHICLES = 100
MAX_DAYS = 7
"""No time may lie further than this from the departure."""

# The forms in which `Router.tour` takes what the stops ask for.
Amounts: TypeAlias = "float | str | Iterable[float | str | None]"
"""One number for all stops, the name of a column of the stops, or a number for each stop."""
Times: TypeAlias = "Time | Iterable[Time | Iterable[Time] | None]"
"""One time for all stops, the name of a column of the stops, or a time or several for each stop."""
Texts: TypeAlias = "str | Iterable[Any]"
"""The name of a column of the stops, or a value for each stop."""

Orders: TypeAlias = dict[int, list[int]]
"""By the index of each vehicle that is used: its clients and reloads, in order."""


class Window(NamedTuple):
    """When something may begin."""

    opens_s: float = 0
    closes_s: float = math.inf


class BreakRule(NamedTuple):
    """A `Break`, with its times read."""

    duration_s: float
    window: Window


class FleetVehicle(NamedTuple):
    """A vehicle, with its places as points and its times read."""

    start: int
    end: int
    shift: Window
    """When it may leave its start, and when it must be done."""
    capacity: tuple[float, ...]
    """For each of the problem's `load_names`. Infinity is no limit."""
    max_working_s: float = math.inf
    skills: frozenset[str] = frozenset()
    breaks: tuple[BreakRule, ...] = ()
    """In the order in which they are taken."""
    reload: int | None = None
    """The point at which it may reload, which is never a start or an end."""
    reload_s: float = 0
    name: str | None = None


class Objective(NamedTuple):
    """What a plan minimises, as the price of each unit."""

    per_working_s: float = 0
    per_m: float = 0
    per_vehicle: float = 0
    per_route_cost: float = 0


class StopDetails(NamedTuple):
    """What the user's table says of a stop, for the driver to read."""

    address: str
    """As it was typed, or empty."""
    cells: dict[str, str | Phrase]
    """The filled cells of the other columns, such as a telephone number, by the column's name."""


class TourProblem(NamedTuple):
    """What a tour must satisfy. The arrays and lists have an item for each point."""

    stop_count: int
    depots: list[Any]
    """The locations of the points after the stops."""
    vehicles: list[FleetVehicle]
    has_described_vehicles: bool
    """Whether the user gave `Vehicle`s. Depots then count as no stops in the result."""
    service_s: Array
    windows: list[tuple[Window, ...]]
    """At least one for each point, from the earliest. Service must begin within one of them."""
    demand: Array
    """A column for each of the `load_names`. Both stops of a pair have its amount."""
    load_names: tuple[str, ...]
    """A single demand that has no name is called ""."""
    priority: Array
    skills: dict[int, frozenset[str]]
    """What some of the stops need."""
    delivery_of: dict[int, int]
    """The delivery of each stop that is a pickup."""
    pickup_of: dict[int, int]
    """The reverse of `delivery_of`."""
    objective: Objective
    balance: bool
    departure: TripTime | None
    seed: int
    names: dict[int, str]
    """What the user calls some of the stops."""
    details: dict[int, StopDetails]
    vehicle_details: list[dict[str, str]]
    """For each vehicle, its filled cells in the user's other columns, such as the driver."""
    notices: tuple[str, ...]
    """How the user's columns and times were read."""

    @property
    def dummy_stop(self) -> int:
        """The point that stands for a start or end that may be anywhere.

        It asks for nothing, and travel to and from it is free.
        """
        return self.stop_count + len(self.depots)

    @property
    def ends(self) -> set[int]:
        """The points at which any vehicle starts or ends."""
        return {point for vehicle in self.vehicles for point in (vehicle.start, vehicle.end)}

    @property
    def first_shift_s(self) -> float:
        """When the first vehicle may leave. The stops meet the roads that are open then."""
        return min(vehicle.shift.opens_s for vehicle in self.vehicles)

    @property
    def earliest_s(self) -> list[float]:
        """When each point's first window opens."""
        return [windows[0].opens_s for windows in self.windows]

    @property
    def latest_s(self) -> list[float]:
        """When each point's last window closes."""
        return [max(window.closes_s for window in windows) for windows in self.windows]

    @property
    def has_deadlines(self) -> bool:
        """Whether anything can be too late."""
        limits_s = self.latest_s
        for vehicle in self.vehicles:
            limits_s += [vehicle.shift.closes_s, vehicle.max_working_s]
            limits_s += [rule.window.closes_s for rule in vehicle.breaks]
        return min(limits_s) < math.inf

    @property
    def has_openings(self) -> bool:
        """Whether a vehicle may have to wait at a client."""
        ends = self.ends
        return any(time_s > 0 for stop, time_s in enumerate(self.earliest_s) if stop not in ends)

    def with_partner(self, stop: int) -> list[int]:
        """The stop, or the pickup and the delivery of its pair."""
        if stop in self.delivery_of:
            return [stop, self.delivery_of[stop]]
        return [self.pickup_of[stop], stop] if stop in self.pickup_of else [stop]

    def skills_needed(self, stops: Iterable[int]) -> frozenset[str]:
        """The skills that a vehicle must have to serve all of these stops."""
        return frozenset().union(*(self.skills.get(stop, ()) for stop in stops))

    def vehicle_label(self, vehicle: int) -> str:
        """What messages call the vehicle with this index."""
        return self.vehicles[vehicle].name or f"vehicle {vehicle + 1}"
