"""A vehicle routing problem: the depots, the fleet, and what each stop asks for."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta
from typing import NamedTuple, TypeAlias

from routing.support.arrays import Array

MAX_STOPS = 1000
MAX_VEHICLES = 100
MAX_DAYS = 7
"""No time may lie further than this from the departure."""

# The forms in which `Router.tour` takes what the stops ask for.
Amounts: TypeAlias = "float | str | Iterable[float | str | None]"
"""One number for all stops, the name of a column of the stops, or a number for each stop."""
_Time: TypeAlias = "str | time | datetime | timedelta"
Times: TypeAlias = "_Time | Iterable[_Time | None]"
"""One time for all stops, the name of a column of the stops, or a time for each stop."""


class TourProblem(NamedTuple):
    """What a tour must satisfy. Times are in seconds since the departure.

    The arrays of the stops have an item for each, in the order given, and a last one for the
    `dummy_stop`.
    """

    start: int
    """The stop from which every vehicle leaves."""
    end: int
    """The stop at which every vehicle finishes. On a round trip it is the `start`."""
    service_s: Array
    """The time spent at each stop."""
    earliest_s: Array
    """When each stop's time window opens. Service must begin within the window."""
    latest_s: Array
    """When each stop's time window closes, or infinity."""
    demand: Array
    """What each stop takes of a vehicle's capacity."""
    capacities: Array
    """The capacity of each vehicle, or infinity."""
    max_duration_s: float
    """When every vehicle must be done, or infinity."""
    departure: datetime | None
    seed: int
    names: dict[int, str]
    """What the user calls some of the stops."""
    notices: tuple[str, ...]
    """How the user's columns and times were read."""

    @property
    def dummy_stop(self) -> int:
        """The stop that stands for a start or end that may be anywhere.

        It asks for nothing, and travel to and from it is free.
        """
        return len(self.demand) - 1

    @property
    def leave_start_s(self) -> float:
        """When the vehicles leave the start, after its service time."""
        return float(self.earliest_s[self.start] + self.service_s[self.start])

    @property
    def deadline_s(self) -> float:
        """When the vehicles must have reached the end."""
        last_service_s = 0 if self.end == self.start else self.service_s[self.end]
        return float(min(self.latest_s[self.end], self.max_duration_s - last_service_s))

    def describe_time(self, time_s: float) -> str:
        """A time for a message: by the clock if the departure is known, or else in minutes."""
        if self.departure is None:
            return f"minute {time_s / 60:.1f}"
        return f"{self.departure + timedelta(seconds=time_s):%Y-%m-%d %H:%M}"
