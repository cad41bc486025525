"""Seeded trips between junctions. Every one of them has a route."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from routing.arrays import Array, owners
from routing.engine import locations
from routing.engine.algorithms import Method
from routing.engine.core import Engine
from routing.engine.legs import Searcher
from routing.engine.locations import Resolved
from routing.errors import NoRouteError
from routing.network.spatial import NO_EDGES, snap_all
from routing.place import Node
from routing.search.graph import INFINITY, seeds
from routing.sphere import E7

_RANK_ORIGINS = 10
_LEAST_RANK = 16
_LEAST_CORE_SHARE = 0.25  # of all junctions; a smaller core would not stand for the network


class Trip(NamedTuple):
    stops: list[Resolved]
    rank: int = 0
    """For a rank query, how many states Dijkstra's algorithm settles before the target."""


class TripSampler:
    def __init__(self, engine: Engine, seed: int) -> None:
        self._engine, self._rng = engine, np.random.default_rng(seed)
        network = engine.network
        self._junction_of = owners(network.turns.first_state)
        graph = network.forward
        tails, heads = self._junction_of[owners(graph.first_out)], self._junction_of[graph.head]
        self._origins = np.unique(tails[(tails != heads) & (graph.weight < INFINITY)])
        if not len(self._origins):
            raise NoRouteError(
                "No two junctions are joined by a route, so there is no trip to time."
            )

        # The core leaves out private roads, which a search enters only after all others.
        component = graph.components(below_weight=network.meaning.penalty or INFINITY)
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
        engine = self._engine
        with engine.scratch.borrow() as scratch:
            searcher = Searcher(Method("dijkstra"), scratch, scratch.view(None))
            ends = locations.at_junctions(engine.network, np.array([origin, origin]))
            sources, trace = searcher.seed(ends, 0)[0], scratch.buffers.trace
            found = scratch.workspace.search(
                engine.network.forward, sources, seeds([]), trace=trace
            )
            visited = self._junction_of[trace["state"][: found.settled]]
        steps = np.sort(np.unique(visited, return_index=True)[1])
        return steps + 1, visited[steps]

    def _stops(self, origin: int, target: int) -> list[Resolved]:
        """Coordinates, as users mostly give them, unless those would lead to other junctions."""
        engine, junctions = self._engine, np.array([origin, target])
        if engine.network.meaning.has_coordinates:
            points = engine.network.junctions.points_e7[junctions] / E7
            snaps = locations.at_points(points)
            with engine.scratch.borrow() as scratch:
                snap_all(scratch.view(None).snapper, snaps, engine.max_snap_m, NO_EDGES)
            if (snaps["junction"] == junctions).all():
                return [(lat, lon) for lat, lon in points.tolist()]
        return [Node(key) for key in engine.nodes.of(junctions)]
