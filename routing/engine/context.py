"""What all trips of one call share."""

import math
from typing import Any, NamedTuple

from routing.engine.network_view import NetworkView
from routing.engine.scenario import Scenario
from routing.errors import InputError, quoted
from routing.io.tables.road_files import shapes_if_path
from routing.network.changes.reweighing import NO_OVERRIDES, EdgeOverrides
from routing.network.changes.summary import NoticeRecorder
from routing.network.local_time import TripTime
from routing.search.graph import BACKWARD, FORWARD
from routing.support.arguments import checked_flag, is_number

DEFAULT_MAX_SNAP_M = 1000.0
ANYWHERE_M = 1e9
"""A distance that is further than any road, and still finite when it is squared."""


class QueryContext(NamedTuple):
    """A scenario, and the options that every kind of query takes. A `Router` holds one."""

    scenario: Scenario
    max_snap_m: float
    """How far a location may be from a road."""
    connectors: bool
    """Whether the straight way between a location and its road counts."""
    departure: TripTime | None = None
    """When the trips depart. The scenario then has the speeds and the rules of that moment."""
    arrival: TripTime | None = None
    """Or else by when they arrive."""

    @property
    def time(self) -> TripTime | None:
        return self.departure or self.arrival

    @property
    def network_view(self) -> NetworkView:
        """The scenario's view with this query's time, so that the result can say when it is for."""
        view, time = self.scenario.network_view, self.time
        return view._replace(time=time) if time else view

    @property
    def steady_s(self) -> float:
        """How long a trip may take before the scenario's weights stop being true."""
        time = self.departure or self.arrival
        return time.steady_s if time else math.inf

    def with_options(
        self,
        avoid: Any = None,
        close: Any = None,
        slow: Any = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
        depart_at: Any = None,
        arrive_by: Any = None,
    ) -> "QueryContext":
        """The context for a call with these keywords. What is None stays as it is."""
        if avoid is close is slow is max_snap_m is connectors is depart_at is arrive_by is None:
            return self
        scenario, time = self.scenario.without_time, self.time
        if depart_at is not None and arrive_by is not None:
            raise InputError("A trip has both depart_at and arrive_by.", "Give only one of them.")
        if depart_at is not None:
            time = TripTime.read(depart_at, FORWARD, scenario.timeline.zone)
        elif arrive_by is not None:
            time = TripTime.read(arrive_by, BACKWARD, scenario.timeline.zone)
        if time:  # The changes are then made once, and not again without the preferences.
            scenario = scenario.for_trips_at_a_time
        if avoid is not None or close is not None or slow is not None:
            scenario = _with_changed_roads(scenario, avoid, close, slow)
        settings = (
            self.max_snap_m if max_snap_m is None else _checked_snap_limit_m(max_snap_m),
            self.connectors if connectors is None else _checked_connectors(scenario, connectors),
        )
        return _context_at(scenario, *settings, time) if time else QueryContext(scenario, *settings)

    def at(self, time: TripTime) -> "QueryContext":
        """The same query at another time."""
        scenario = self.scenario.without_time.for_trips_at_a_time
        return _context_at(scenario, self.max_snap_m, self.connectors, time)

    def departing_after(self, later_s: float) -> "QueryContext":
        """The same query, for a departure so many seconds after its own time."""
        assert self.time
        return self.at(self.time.later(later_s)._replace(direction=FORWARD))

    def under(self, scenario: Scenario) -> "QueryContext":
        """The same query without a time, under weights that hold throughout."""
        return QueryContext(scenario, self.max_snap_m, self.connectors)


def _context_at(
    scenario: Scenario, max_snap_m: float, connectors: bool, time: TripTime
) -> QueryContext:
    """The `scenario` is one `for_trips_at_a_time`."""
    if scenario.timeline.has_changes:
        period, steady_s = scenario.timeline.period_at(time.timestamp, time.direction)
        scenario, time = scenario.during(period), TripTime(*time[:-1], steady_s)
    times = (time, None) if time.direction == FORWARD else (None, time)
    return QueryContext(scenario, max_snap_m, connectors, *times)


def _with_changed_roads(scenario: Scenario, avoid: Any, close: Any, slow: Any) -> Scenario:
    """Looking a road up takes longer than a route, so the overrides of the last names are kept."""
    names = _plain_names(avoid), _plain_names(close)
    are_names = slow is None and None not in names
    last_names, overrides = scenario.last_named_overrides
    if are_names and names == last_names:
        return scenario.with_overrides(overrides) if overrides else scenario
    avoided, closed = shapes_if_path(avoid), shapes_if_path(close)
    with NoticeRecorder() as notices:
        index = scenario.engine.edge_index
        overrides = EdgeOverrides.read(index, scenario.weights, avoided, closed, slow)
    # A name may be that of a file, which can change before the next query.
    if are_names and avoided is avoid and closed is close and not notices:
        scenario.last_named_overrides = names, overrides
    if overrides or notices:
        return scenario.with_overrides(overrides or NO_OVERRIDES, notices)
    return scenario


def _plain_names(roads: Any) -> str | int | list[str | int] | None:
    """A copy of the roads if they are just names or way ids, and otherwise None."""
    if roads is None:
        return []
    if type(roads) is list:
        return roads.copy() if set(map(type, roads)) <= {str, int} else None
    return roads if type(roads) in (str, int) else None


def _checked_snap_limit_m(max_snap_m: float) -> float:
    if not (is_number(max_snap_m) and max_snap_m >= 0):
        raise InputError(f"The snap limit is {quoted(max_snap_m)}.", "Give a distance in metres.")
    return float(min(max_snap_m, ANYWHERE_M))


def _checked_connectors(scenario: Scenario, connectors: bool) -> bool:
    if checked_flag("connectors", connectors) and not scenario.weights.unit:
        raise InputError(
            f"The way to the road cannot be counted in {quoted(scenario.weights.metric)}.",
            "Leave connectors out, or weigh the graph by travel_time or length.",
        )
    return bool(connectors)
