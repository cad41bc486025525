"""The graph that every algorithm searches, and the ends of a search."""

import math
from typing import NamedTuple

import numpy as np

from routing.errors import InputError
from routing.support.arrays import Array, group_offsets, owners
from routing.support.jit import inline, signed

INFINITY = 1 << 61
"""The cost of no path, and the weight of a closed arc. Three of them still fit in an int64."""

MAX_TOTAL_WEIGHT = 1 << 58
"""All weights of a graph sum to less than this, so no path's cost comes near INFINITY."""

NONE = -1

MEASURE = np.dtype([("length", "f8"), ("duration", "f8"), ("penalties", "i4")])
"""What adds up along a path beside its cost."""

SEED = np.dtype([("cost", "i8"), *MEASURE.descr, ("state", "i4"), ("tag", "i4")])
"""A state where a path may start or end, and what that adds to it. `tag` is for the caller."""


class Graph(NamedTuple):
    """State s has the arcs `first_out[s]:first_out[s + 1]`. An arc is a turn and then an edge.

    The two keep their own weights, so that weighing an edge anew touches no arc.
    """

    first_out: Array
    head: Array
    edge: Array
    turn_weight: Array
    edge_weight: Array
    """By edge. The others are by arc."""

    @classmethod
    def without_turns(cls, first_out: Array, head: Array, weight: Array) -> "Graph":
        edge, turn_weight = np.arange(len(head), dtype=np.int32), np.zeros(len(head), np.int64)
        return cls(first_out, head, edge, turn_weight, weight)

    @property
    def size(self) -> int:
        return len(self.first_out) - 1

    def arc_weights(self, arcs: Array | slice = slice(None)) -> Array:
        weights = self.turn_weight[arcs] + self.edge_weight[self.edge[arcs]]
        return np.minimum(weights, INFINITY, out=weights)  # type: ignore[no-any-return]

    def reweighed(self, arc_weights: Array) -> "Graph":
        return Graph.without_turns(self.first_out, self.head, arc_weights)

    def reversed(self) -> "Graph":
        first_in, tail, arc = reversed_arcs(self.first_out, self.head)
        return Graph(first_in, tail, self.edge[arc], self.turn_weight[arc], self.edge_weight)

    def components(self, below_weight: int = INFINITY) -> Array:
        """For each state, the number of its strongly connected component."""
        kept = self.arc_weights() < below_weight
        tail, head = owners(self.first_out)[kept], self.head[kept]
        return components(self.size, tail, head, connection="strong")


def reversed_arcs(first_out: Array, head: Array) -> tuple[Array, Array, Array]:
    """The arcs by the state that they lead to: their `first` array, tails and numbers."""
    arcs = np.argsort(head, kind="stable").astype(np.int32)
    return group_offsets(head, len(first_out) - 1), owners(first_out)[arcs], arcs


def components(size: int, tail: Array, head: Array, *, connection: str) -> Array:
    """For each vertex, the number of its weak or strong component."""
    from scipy.sparse import csgraph, csr_array

    links = csr_array((np.ones(len(tail), bool), (tail, head)), shape=(size, size))
    return np.asarray(csgraph.connected_components(links, connection=connection)[1])


def seeds(states: Array | list[int]) -> Array:
    """Seeds that add nothing to a path."""
    made = np.zeros(len(states), SEED)
    made["state"] = states
    return made


def to_whole_weights(costs: Array, least_total: float = 0) -> tuple[Array, float]:
    """Finite, non-negative costs as whole weights, and the weight of one unit of cost.

    They are scaled as if they summed to `least_total` or more, for costs that are added later.
    """
    positive = costs[costs > 0]
    if not len(positive):
        return np.zeros(len(costs), np.int64), 1.0
    # A power of two scales exactly. The spare bits leave room to slow arcs down later.
    total_bits = math.frexp(positive.max())[1] + math.log2((positive / positive.max()).sum())
    if least_total:
        total_bits = max(total_bits, math.log2(least_total))
    scale = 2.0 ** min(1000, math.floor(math.log2(MAX_TOTAL_WEIGHT) - 2 - total_bits))
    scaled = costs * scale
    weights = np.rint(scaled)
    # A weight that is next to nothing may be rounded away, but not an ordinary or a typical one.
    is_spoilt = (np.abs(weights - scaled) > scaled / 1000) & (costs >= 0.001)
    if is_spoilt.any() or (np.median(positive) * scale < 1e6 and (weights != scaled).any()):
        raise InputError(
            f"The weights range from {positive.min():g} to {positive.max():g}, too widely to be "
            "added exactly. To close an edge, remove it or give it an infinite weight."
        )
    return weights.astype(np.int64), scale


@inline
def arc_weight(graph: Graph, arc: int) -> int:
    """INFINITY, or a little more, if its edge is closed."""
    return graph.turn_weight[arc] + graph.edge_weight[np.uint32(graph.edge[arc])]  # type: ignore[no-any-return]


@inline
def lightest_arc(graph: Graph, tail: int, head: int) -> int:
    best, least = NONE, INFINITY
    for arc in range(signed(graph.first_out[tail]), signed(graph.first_out[tail + 1])):
        if graph.head[arc] == head and arc_weight(graph, arc) < least:
            best, least = arc, arc_weight(graph, arc)
    return best


@inline
def set_measure(into: np.record, measure: np.record) -> None:
    into.length, into.duration = measure.length, measure.duration
    into.penalties = measure.penalties


@inline
def add_measure(into: np.record, measure: np.record) -> None:
    into.length += measure.length
    into.duration += measure.duration
    into.penalties += measure.penalties


@inline
def cheapest_seed(ends: Array, state: int, rank: Array | None) -> int:
    """With a hierarchy's `rank`, the state is known by its rank."""
    best = NONE
    for index in range(len(ends)):
        own = ends[index].state if rank is None else rank[ends[index].state]
        if own == state and (best == NONE or ends[index].cost < ends[best].cost):
            best = index
    return best
