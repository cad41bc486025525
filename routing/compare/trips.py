"""Seeded trips between junctions. Every one of them has a route."""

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

_RANK_ORIGINS = 10
_LEAST_RANK = 16
_LEAST_CORE_SHARE = 0.25  # of all junctions; a smaller core would not stand for the network


class Trip(NamedTuple):
    stops: list[ResolvedLocation]
    rank: int = 0
    """For a rank query, how many states Dijkstra's algorithm settles before the target."""


class TripSampler:
    def __init__(self, context: QueryContext, seed: int) -> None:
        self._context, self._rng = context, np.random.default_rng(seed)
        network, weights = context.scenario.network, context.scenario.weights
        self._junction_of = rows_of_items(network.turns.first_state)
        self._graph = graph = search_graphs(network, weights)[0]
        tails, heads = (
            self._junction_of[rows_of_items(graph.first_out)],
            self._junction_of[graph.head],
        )
        self._origins = np.unique(tails[(tails != heads) & (graph.arc_weights() < INFINITY)])
        if not len(self._origins):
            raise NoRouteError(
                "No two junctions are joined by a route, so there is no trip to time."
            )

        # The core leaves out private roads, which a search enters only after all others.
        component = graph.components(below_weight=weights.penalty)
        core = np.unique(self._junction_of[component == np.bincount(component).argmax()])
        self._has_core = len(core) >= max(2, _LEAST_CORE_SHARE * len(network.junctions.ids))
        if self._has_core:
            self._origins = core

    def random_trips(self, count: int) -> list[Trip]:
        return [Trip(self._stops(*pair)) for pair in islice(self._pairs(), count)]

    def rank_trips(self) -> list[Trip]:
        """From a few origins, to the 16th, 32nd, 64th... state that Dijkstra settles."""
        trips = []
        for origin in self._rng.choice(self._origins, _RANK_ORIGINS):
            steps, junctions = self._first_visits(origin)
            rank = _LEAST_RANK
            while rank <= steps[-1]:
                trips.append(Trip(self._stops(origin, junctions[steps.searchsorted(rank)]), rank))
                rank *= 2
        # A search clears the labels of the one before, so a short one must not follow a long one.
        return sorted(trips, key=lambda trip: trip.rank)

    def _pairs(self) -> Iterator[tuple[int, int]]:
        while True:
            origin = self._rng.choice(self._origins)
            # Without a core, as in an acyclic graph, it takes a search to know what can be reached.
            targets = self._origins if self._has_core else self._first_visits(origin)[1]
            if (target := self._rng.choice(targets)) != origin:
                yield origin, target

    def _first_visits(self, origin: int) -> tuple[Array, Array]:
        """After how many states each junction is first settled, ascending, and those junctions."""
        scenario = self._context.scenario
        ends = requests_at_junctions(scenario.network, np.array([origin, origin]))
        with scenario.engine.workspace() as query:
            sources = seeds_between(query, scenario.pinned_weights, ends)[0]
            visited = self._junction_of[
                shortest_path_tree(self._graph, query.scratch.search, sources)
            ]
        steps = np.sort(np.unique(visited, return_index=True)[1])
        return steps + 1, visited[steps]

    def _stops(self, origin: int, target: int) -> list[ResolvedLocation]:
        """Coordinates, as users mostly give them, unless those would lead to other junctions."""
        engine, junctions = self._context.scenario.engine, np.array([origin, target])
        if engine.network.about.has_coordinates:
            points = engine.network.junctions.points_e7[junctions] / E7
            snaps = snap_in_place(self._context, requests_at_points(points))
            if (snaps["junction"] == junctions).all():
                return [(lat, lon) for lat, lon in points.tolist()]
        return [Node(key) for key in engine.nodes.of(junctions)]
