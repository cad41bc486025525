"""Random trips between junctions, chosen by a seed. Every one of them has a route."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.errors import NoRouteError
from routing.network.weights import search_graphs
from routing.place import Node
from routing.search.graph import INFINITY
from routing.search.paths import shortest_path_tree
from routing.snapping.locations import requests_at_junctions, requests_at_points
from routing.snapping.snapped_points import snap_in_place
from routing.snapping.waypoints import ResolvedLocation
from routing.support.arrays import Array, rows_of_items
from routing.support.sphere import E7
from routing.trips.one_to_one import seeds_between

_RANK_ORIGIN_COUNT = 10
_MIN_RANK = 16

# A component with less than this share of the junctions would not stand for the network.
_MIN_COMPONENT_SHARE = 0.25


class SampleTrip(NamedTuple):
    """A trip on which the algorithms are timed."""

    stops: list[ResolvedLocation]
    rank: int = 0
    """Its Dijkstra rank, if it was chosen by that: the states settled before the target."""


class TripSampler:
    """Draws trips within the largest strongly connected component, if that is large enough."""

    def __init__(self, context: QueryContext, seed: int) -> None:
        self._context, self._rng = context, np.random.default_rng(seed)
        network, weights = context.scenario.network, context.scenario.weights
        self._junction_of_state = rows_of_items(network.turns.first_state)
        self._graph = graph = search_graphs(network, weights)[0]
        tails = self._junction_of_state[rows_of_items(graph.first_out)]
        heads = self._junction_of_state[graph.head]
        self._origins = np.unique(tails[(tails != heads) & (graph.arc_weights() < INFINITY)])
        if not len(self._origins):
            raise NoRouteError(
                "No two junctions are joined by a route, so there is no trip to time."
            )

        # Private roads are left out, since a search enters them only after all others.
        component = graph.components(below_weight=weights.penalty)
        is_main = component == np.bincount(component).argmax()
        main_junctions = np.unique(self._junction_of_state[is_main])
        min_size = max(2, _MIN_COMPONENT_SHARE * len(network.junctions.ids))
        self._has_main_component = len(main_junctions) >= min_size
        if self._has_main_component:
            self._origins = main_junctions

    def random_trips(self, count: int) -> list[SampleTrip]:
        """Trips between two different junctions, each drawn uniformly."""
        return [SampleTrip(self._stops(*pair)) for pair in islice(self._random_pairs(), count)]

    def rank_trips(self) -> list[SampleTrip]:
        """Trips from a few origins to the 16th, 32nd, 64th... state that Dijkstra settles."""
        trips = []
        for origin in self._rng.choice(self._origins, _RANK_ORIGIN_COUNT):
            ranks, junctions = self._junctions_by_rank(origin)
            rank = _MIN_RANK
            while rank <= ranks[-1]:
                target = junctions[ranks.searchsorted(rank)]
                trips.append(SampleTrip(self._stops(origin, target), rank))
                rank *= 2
        # A search clears the labels of the one before, so a short one must not follow a long one.
        return sorted(trips, key=lambda trip: trip.rank)

    def _random_pairs(self) -> Iterator[tuple[int, int]]:
        while True:
            origin = self._rng.choice(self._origins)
            if self._has_main_component:
                targets = self._origins
            else:  # as in an acyclic graph, it takes a search to know what can be reached
                _, targets = self._junctions_by_rank(origin)
            target = self._rng.choice(targets)
            if target != origin:
                yield origin, target

    def _junctions_by_rank(self, origin: int) -> tuple[Array, Array]:
        """The Dijkstra ranks at which a new junction is settled, ascending, and those junctions."""
        scenario = self._context.scenario
        ends = requests_at_junctions(scenario.network, np.array([origin, origin]))
        with scenario.engine.workspace() as workspace:
            sources = seeds_between(workspace, scenario.pinned_weights, ends)[0]
            settled = shortest_path_tree(self._graph, workspace.scratch.search, sources)
            visited = self._junction_of_state[settled]
        first_visits = np.sort(np.unique(visited, return_index=True)[1])
        return first_visits + 1, visited[first_visits]

    def _stops(self, origin: int, target: int) -> list[ResolvedLocation]:
        """Two junctions as coordinates, as users mostly give them, if those snap back to them."""
        engine, junctions = self._context.scenario.engine, np.array([origin, target])
        if engine.network.about.has_coordinates:
            points = engine.network.junctions.points_e7[junctions] / E7
            snaps = snap_in_place(self._context, requests_at_points(points))
            if (snaps["junction"] == junctions).all():
                return [(lat, lon) for lat, lon in points.tolist()]
        return [Node(key) for key in engine.nodes.of(junctions)]
