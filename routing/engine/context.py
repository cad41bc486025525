"""What all trips of one call share."""

from datetime import datetime
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from routing.engine.scenario import Scenario
from routing.errors import InputError, quoted
from routing.network.changes.reweighing import EdgeOverrides

MAX_SNAP_M = 1000.0


class QueryContext(NamedTuple):
    scenario: Scenario
    max_snap_m: float
    """For snapping."""
    connectors: bool
    departure: datetime | None = None
    """If rules depend on it. The scenario then has those of that moment."""

    def with_options(
        self,
        avoid: Any = None,
        close: Any = None,
        slow: Any = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
        depart_at: Any = None,
    ) -> "QueryContext":
        """What is None stays as it is."""
        if avoid is close is slow is max_snap_m is connectors is depart_at is None:
            return self
        scenario, limit_m, walks, departure = self if depart_at is None else self._at(depart_at)
        if avoid is not None or close is not None or slow is not None:
            found = EdgeOverrides.read(
                scenario.engine.edge_index, scenario.weights, avoid, close, slow
            )
            scenario = scenario.with_overrides(found) if found else scenario
        if max_snap_m is not None:
            if not (isinstance(max_snap_m, Real) and float(max_snap_m) >= 0):
                raise InputError(
                    f"The snap limit is {quoted(max_snap_m)}. Give a distance in metres."
                )
            limit_m = min(float(max_snap_m), 1e9)
        if connectors is not None:
            if not isinstance(connectors, bool | np.bool_):
                raise InputError(f"connectors is {quoted(connectors)}. Give True or False.")
            if connectors and not scenario.weights.unit:
                raise InputError(
                    f"The way to the road cannot be counted in {quoted(scenario.weights.metric)}. "
                    "Leave connectors out, or weigh the graph by travel_time or length."
                )
            walks = bool(connectors)
        return QueryContext(scenario, limit_m, walks, departure)

    def _at(self, depart_at: Any) -> "QueryContext":
        from routing.network.timetable import moment

        departure, usual = moment(depart_at), self.scenario
        if not len(timetable := usual.engine.timetable):
            return self
        holding = timetable.phases(departure).holding[0]
        scenario = usual.derived(
            timetable.key(holding), lambda: timetable.weights_at(usual.weights, holding)
        )
        return self._replace(scenario=scenario, departure=departure)
