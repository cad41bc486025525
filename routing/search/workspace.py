"""One thread's scratch memory for a graph, and the searches that run in it."""

import numpy as np

from routing.arrays import Array
from routing.jit import typed_once
from routing.search import best_first
from routing.search.best_first import STEP, Outcome, Rule
from routing.search.bounds import NO_BOUND, Aim, Bound
from routing.search.frontier import Frontier
from routing.search.graph import INFINITY, Graph, seeds
from routing.search.hierarchy import Hierarchy, query, unpack

NO_TRACE = np.zeros(0, STEP)
DIJKSTRA = Rule()
_NO_TARGETS = seeds([])
_search_both_ways = typed_once(best_first.search_both_ways)
_query, _unpack = typed_once(query), typed_once(unpack)


class Workspace:
    def __init__(self, state_count: int) -> None:
        self.frontiers = Frontier.of_size(state_count), Frontier.of_size(state_count)
        self.path = np.zeros(2 * state_count + 2, np.int32)
        """The arcs of the last path found. Two halves of a search may each visit every state."""
        self._unpacked = np.zeros(0, np.int32)
        self._is_target = np.zeros(state_count, bool)
        self._aims: dict[int, Aim] = {}

    def new_trace(self) -> Array:
        return np.zeros(len(self.path), STEP)

    def search(
        self,
        graph: Graph,
        sources: Array,
        targets: Array,
        bound: Bound = NO_BOUND,
        rule: Rule = DIJKSTRA,
        limit: int = INFINITY,
        trace: Array = NO_TRACE,
    ) -> Outcome:
        return best_first.search(
            graph, self.frontiers[0], bound, self.aim(bound), rule,
            sources, targets, self._is_target, limit, self.path, trace,
        )  # fmt: skip

    def search_both_ways(
        self,
        graphs: tuple[Graph, Graph],
        sources: Array,
        targets: Array,
        bound: Bound = NO_BOUND,
        limit: int = INFINITY,
        trace: Array = NO_TRACE,
    ) -> Outcome:
        return _search_both_ways(
            graphs,
            self.frontiers,
            bound,
            self.aim(bound),
            sources,
            targets,
            limit,
            self.path,
            trace,
        )

    def search_hierarchy(
        self, hierarchy: Hierarchy, sources: Array, targets: Array, limit: int, trace: Array
    ) -> tuple[Outcome, Array]:
        """The outcome, and the arcs of the graph that the path's shortcuts stand for."""
        found = _query(hierarchy, self.frontiers, sources, targets, limit, self.path, trace)
        links = self.path[: found.arc_count]
        while (count := _unpack(hierarchy, links, self._unpacked)) * 2 >= len(self._unpacked):
            self._unpacked = np.zeros(4 * count + 1, np.int32)
        return found, self._unpacked[:count]

    def costs_from(self, graph: Graph, sources: Array) -> Array:
        """The least cost to every state, which is INFINITY where there is no path."""
        self.search(graph, sources, _NO_TARGETS)
        states, costs = self.frontiers[0].reached_states, np.full(graph.size, INFINITY)
        costs[states] = self.frontiers[0].labels["cost"][states]
        return costs

    def aim(self, bound: Bound) -> Aim:
        width = bound.landmark_rows.shape[1]
        if width not in self._aims:
            self._aims[width] = Aim.of(bound)
        return self._aims[width]
