"""What all trips of one call share."""

from datetime import datetime
from typing import Any, NamedTuple

from routing.engine.scenario import Scenario
from routing.errors import InputError, quoted
from routing.io.tables.road_files import shapes_if_path
from routing.network.changes.reweighing import EdgeOverrides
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
    departure: datetime | None = None
    """The time of departure, if any rule depends on it. The scenario has that moment's rules."""

    def with_options(
        self,
        avoid: Any = None,
        close: Any = None,
        slow: Any = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
        depart_at: Any = None,
    ) -> "QueryContext":
        """The context for a call with these keywords. What is None stays as it is."""
        if avoid is close is slow is max_snap_m is connectors is depart_at is None:
            return self
        scenario, departure = self.scenario, self.departure
        if depart_at is not None:
            scenario, departure = self._at(depart_at)
        if avoid is not None or close is not None or slow is not None:
            edge_index = scenario.engine.edge_index
            avoid, close = shapes_if_path(avoid), shapes_if_path(close)
            if overrides := EdgeOverrides.read(edge_index, scenario.weights, avoid, close, slow):
                scenario = scenario.with_overrides(overrides)
        return QueryContext(
            scenario,
            self.max_snap_m if max_snap_m is None else _checked_snap_limit_m(max_snap_m),
            self.connectors if connectors is None else _checked_connectors(scenario, connectors),
            departure,
        )

    def _at(self, depart_at: Any) -> tuple[Scenario, datetime | None]:
        """The scenario under the timed rules of a moment, and that moment if there are any."""
        from routing.network.timetable import read_departure

        departure, scenario = read_departure(depart_at), self.scenario
        timetable = scenario.engine.timetable
        if not len(timetable):
            return scenario, self.departure
        conditions = timetable.periods_after(departure).holding[0]
        variant = scenario.variant(
            timetable.key(conditions), lambda: timetable.weights_at(scenario.weights, conditions)
        )
        return variant, departure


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
