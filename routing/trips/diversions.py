"""Notices for the trips that a ban diverts although it may not be in force.

That is a ban under an undecidable condition, such as `no @ wet`, and for a trip without a time
also any ban that holds only at times. Such a ban counts as in force, so a route may go round a road
that is in fact open. To find out, the trip is searched again with the roads in doubt opened. A
lower bound spares that search for trips that are too far from all of them.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.scenario import Scenario
from routing.errors import quoted
from routing.languages import Sentence, translatable
from routing.network.model import Network
from routing.network.road_labels import road_label
from routing.network.timetable import Conditions, TimedEdges
from routing.network.weights import edge_costs
from routing.search.graph import NONE
from routing.support.arrays import Array

SOME_TRIPS_AVOID = "Some trips avoid"
"""How the notices of a result with many trips begin."""

_MAX_NOTICES = 3
_ROUTES_WITHOUT_BOUNDS = 8
_ROUTE_AVOIDS = "The route avoids"
_OBSTACLES = {
    "gate": translatable("a barrier on {road}"),
    "turn": translatable("a turn into {road}"),
}

_bounds_by_scenario: WeakKeyDictionary[Scenario, Array] = WeakKeyDictionary()
_route_counts_by_scenario: WeakKeyDictionary[Scenario, int] = WeakKeyDictionary()


class Doubts(NamedTuple):
    """The timed elements that are restricted for some trips, though they may be open."""

    if_open: QueryContext
    """The context in which they are open. It has no time."""
    is_in_doubt: Array
    """By timed element."""
    is_about_time: bool
    """Whether a time of departure would settle them. If not, their conditions are undecidable."""

    @classmethod
    def both_kinds(cls, context: QueryContext, duration_s: float) -> list["Doubts"]:
        """What `of_conditions` and `of_times` give, as far as there are such doubts."""
        return list(filter(None, [cls.of_conditions(context, duration_s), cls.of_times(context)]))

    @classmethod
    def of_conditions(cls, context: QueryContext, duration_s: float) -> "Doubts | None":
        """The undecidable bans for trips that take up to this long, or None if there are none."""
        if not context.scenario.network.about.timed_rules:
            return None
        timetable = context.scenario.engine.timetable
        if not len(timetable.undecidable_elements):
            return None
        holding: list[Conditions | None] = [None]
        if context.time:
            periods = timetable.periods_after(context.time.local_departure(duration_s))
            holding = [*periods.holding[: periods.start_s.searchsorted(duration_s, "right")]]
        # Both have a row for each period. A ban counts if it holds at any point of the trip.
        assumed, best = np.stack([timetable.assumed_and_best_levels(each) for each in holding], 1)
        return cls._between(context, assumed.max(axis=0), best.max(axis=0), is_about_time=False)

    @classmethod
    def of_times(cls, context: QueryContext) -> "Doubts | None":
        """The bans that hold only at times, or None if there are none or the trips have a time."""
        if context.time or not context.scenario.network.about.timed_rules:
            return None
        timetable = context.scenario.engine.timetable
        assumed, _ = timetable.assumed_and_best_levels(None)
        return cls._between(context, assumed, timetable.levels_at_best_time, is_about_time=True)

    @classmethod
    def _between(
        cls, context: QueryContext, assumed: Array, levels: Array, *, is_about_time: bool
    ) -> "Doubts | None":
        """The doubts about the elements whose `levels` may be more lenient than is `assumed`."""
        scenario, is_in_doubt = context.scenario, levels < assumed
        if not is_in_doubt.any():
            return None
        variant = scenario.variant(
            ("doubts opened", levels.tobytes(), is_in_doubt.tobytes()),
            lambda: scenario.engine.timetable.weights_opened_to(scenario.weights, levels),
        )
        return cls(context.under(variant), is_in_doubt, is_about_time)

    def may_divert(self, snaps: Array, cost: float) -> bool:
        """Whether a route through these SNAP records must be searched again to find that out."""
        # The bounds take SciPy and a search of the whole network, which a few routes do not repay.
        scenario = self.if_open.scenario
        _route_counts_by_scenario[scenario] = count = _route_counts_by_scenario.get(scenario, 0) + 1
        if count <= _ROUTES_WITHOUT_BOUNDS and scenario not in _bounds_by_scenario:
            return True
        least_costs = self.least_costs(snaps)
        return bool((least_costs[:-1] + least_costs[1:]).min() < cost)

    def least_costs(self, snaps: Array) -> Array:
        """By SNAP record, a lower bound on the cost between it and any element in doubt."""
        scenario = self.if_open.scenario
        if scenario not in _bounds_by_scenario:
            junctions = scenario.engine.timetable.junctions[self.is_in_doubt]
            _bounds_by_scenario[scenario] = undirected_costs_from(
                scenario.network, edge_costs(scenario.weights), junctions
            )
        return least_costs_at(scenario.network, _bounds_by_scenario[scenario], snaps)

    def notices(
        self, better: TimedEdges, taken: TimedEdges | None = None, opening: str = _ROUTE_AVOIDS
    ) -> list[str]:
        """What to say of the edges that are `taken`, since `if_open` has `better` ones."""
        timetable = self.if_open.scenario.engine.timetable
        passed_anyway = timetable.elements_on(taken) if taken else {}
        notices: list[str] = [
            self._notice(element, edge)
            for element, edge in timetable.elements_on(better).items()
            if self.is_in_doubt[element] and element not in passed_anyway
        ]
        if opening != _ROUTE_AVOIDS:  # Only the notices of single routes are ever translated.
            notices = [opening + notice.removeprefix(_ROUTE_AVOIDS) for notice in notices]
        return list(dict.fromkeys(notices))[:_MAX_NOTICES]

    def _notice(self, element: int, edge: int) -> Sentence:
        obstacle = obstacle_name(self.if_open.scenario, element, edge)
        timetable = self.if_open.scenario.engine.timetable
        if self.is_about_time:
            return Sentence(
                "The route avoids {obstacle}, where access depends on the time. With a time of "
                "departure (depart_at, --depart-at), the way may be open.",
                obstacle=obstacle,
            )
        return Sentence(
            "The route avoids {obstacle}, where access depends on {condition}. The map cannot tell "
            "when that holds, so the way may be open.",
            obstacle=obstacle,
            condition=quoted(timetable.undecidable_condition(element)),
        )


def least_costs_at(network: Network, junction_costs: Array, snaps: Array) -> Array:
    """By SNAP record, the cost of its junction, or else the lesser of its edge's two."""
    edge_ends = network.edges.head.reshape(-1, 2)[snaps["edge"]]
    from_edge, is_on_junction = junction_costs[edge_ends].min(axis=-1), snaps["junction"] != NONE
    return np.asarray(np.where(is_on_junction, junction_costs[snaps["junction"]], from_edge))


def undirected_costs_from(network: Network, directed_costs: Array, junctions: Array) -> Array:
    """By junction, its cost from the nearest of these, without turns, bans or one-way streets."""
    from scipy.sparse import csgraph, csr_array

    costs = directed_costs.reshape(-1, 2).min(axis=1)
    ends, count = network.edges.head.reshape(-1, 2).astype(np.int64), len(network.junctions.ids)
    # A sparse matrix would add up parallel edges, so only the cheapest of them is entered.
    by_cost = np.argsort(costs)
    edges = by_cost[np.unique((ends[:, 0] * count + ends[:, 1])[by_cost], return_index=True)[1]]
    graph = csr_array((costs[edges], tuple(ends[edges].T.astype(np.int32))), shape=(count, count))
    sources = np.unique(junctions)
    return np.asarray(csgraph.dijkstra(graph, directed=False, indices=sources, min_only=True))


def obstacle_name(scenario: Scenario, element: int, edge: int) -> str:
    """What a notice calls a timed road, barrier or turn, which a route meets at this edge."""
    road = road_label(scenario.network, edge)
    message = _OBSTACLES.get(scenario.engine.timetable.kind_of(element))
    return Sentence(message, road=road) if message else road
