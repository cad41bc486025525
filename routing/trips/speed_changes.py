"""Speed limits that change while a trip is under way.

A search sees only the limits of the departure. A route that it has found is timed again with the
limits that hold when it gets to each road. Other queries say that they keep those of the departure.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.network.model import round_for_exact_sums
from routing.network.weights import Weights, edge_costs, weigh_like
from routing.support.arrays import Array, positions
from routing.trips.leg import Leg

# A slower limit makes a route longer, so it may meet a change that comes after its first arrival.
_MAX_SLOWING = 4


class SpeedChanges(NamedTuple):
    """The edges whose speed changes within some time after a departure."""

    context: QueryContext
    edges: Array
    """Directed edges, in rising order."""
    start_s: Array
    """By period, the seconds after the departure at which it begins. The first is 0."""
    factors: Array
    """By period and by edge, how many times as long as at the departure the edge then takes."""

    @classmethod
    def of(cls, context: QueryContext, duration_s: float) -> "SpeedChanges | None":
        """The changes for trips that take up to this long, or None if there are none."""
        if context.departure is None:
            return None
        timetable, weights = context.scenario.engine.timetable, context.scenario.weights
        periods = timetable.periods_after(context.departure)
        count = periods.start_s.searchsorted(duration_s)
        if count <= 1:
            return None
        factors = np.array(
            [timetable.duration_factors(weights, holding) for holding in periods.holding[:count]]
        )
        changes = (factors != factors[0]).any(axis=0)
        if not changes.any():
            return None
        factors = factors[:, changes] / factors[0, changes]
        return cls(context, timetable.edges[changes], periods.start_s[:count], factors)

    @property
    def first_change_s(self) -> float:
        """How long after the departure the first speed changes."""
        return float(self.start_s[(self.factors != 1).any(axis=1).argmax()])

    @property
    def notice(self) -> str:
        """What a result says that uses these edges, and is not timed again."""
        return (
            f"A speed limit on the way changes {self.first_change_s / 60:,.3g} min after the "
            "departure, but these figures keep the limits of the departure. Those of a single "
            "route follow the change."
        )

    def after_changes(self) -> QueryContext:
        """A context in which each of the edges has from the start the speed that differs most."""
        scenario = self.context.scenario
        periods = np.abs(np.log(self.factors)).argmax(axis=0)
        factors = self.factors[periods, np.arange(len(self.edges))]

        def make_weights() -> Weights:
            old = scenario.weights
            costs, duration_s = edge_costs(old), old.duration_s.copy()
            duration_s[self.edges] = round_for_exact_sums(duration_s[self.edges] * factors)
            if old.unit == "s":
                costs[self.edges] *= factors
            return weigh_like(scenario.network, old, costs, duration_s, old.access)

        key = "later speeds", self.edges.tobytes(), factors.tobytes()
        return self.context._replace(scenario=scenario.variant(key, make_weights))

    def retimed(self, leg: Leg, leaving_s: float) -> Leg:
        """A leg that starts so long after the departure, with the times that it really takes."""
        stretches = leg.stretches.copy()
        columns = positions(self.edges, stretches["edge"])
        driving_s = stretches["duration_s"] - stretches["turn_s"]
        enter_s = leaving_s + np.cumsum(stretches["duration_s"]) - driving_s
        delay_s = 0.0
        for row in np.flatnonzero(columns >= 0).tolist():
            added_s = self._added_s(columns[row], enter_s[row] + delay_s, driving_s[row])
            stretches["duration_s"][row] += added_s
            delay_s += added_s
        return leg._replace(duration_s=leg.duration_s + delay_s, stretch_bytes=stretches.tobytes())

    def _added_s(self, column: int, enter_s: float, driving_s: float) -> float:
        """How much longer a stretch takes. A vehicle changes its speed even in mid-edge."""
        now_s, added_s = enter_s, 0.0
        ends_s = [*self.start_s[1:].tolist(), np.inf]
        for end_s, factor in zip(ends_s, self.factors[:, column].tolist(), strict=True):
            done_s = min(driving_s, max(0.0, end_s - now_s) / factor)
            now_s, driving_s = now_s + done_s * factor, driving_s - done_s
            added_s += done_s * (factor - 1)
        return float(added_s)


def retimed_legs(context: QueryContext, legs: Sequence[Leg]) -> list[Leg]:
    """Legs that follow each other from the departure on, timed with the limits that they meet."""
    changes = SpeedChanges.of(context, _MAX_SLOWING * sum(leg.duration_s for leg in legs))
    if changes is None:
        return list(legs)
    retimed: list[Leg] = []
    for leg in legs:
        retimed.append(changes.retimed(leg, sum(before.duration_s for before in retimed)))
    return retimed
