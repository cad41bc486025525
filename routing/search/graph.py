"""The graph that every algorithm searches, and the ends of a search."""

import math
from typing import NamedTuple

import numpy as np

from routing.arrays import Array, group_offsets, owners
from routing.errors import InputError
from routing.jit import inline

INFINITY = 1 << 61
"""The cost of no path, and the weight of a closed arc. Three of them still fit in an int64."""

MAX_TOTAL_WEIGHT = 1 << 58
"""All weights of a graph sum to less than this, so no path's cost comes near INFINITY."""

NONE = -1

SEED = np.dtype(
    [("cost", "i8"), ("length", "f8"), ("duration", "f8"), ("state", "i4"), ("tag", "i4")]
)
"""A state where a path may start or end, and what that adds to it. `tag` is for the caller."""


class Graph(NamedTuple):
    """State s has the arcs `first_out[s]:first_out[s + 1]`."""

    first_out: Array
    head: Array
    weight: Array

    @classmethod
    def from_arcs(cls, size: int, tail: Array, head: Array, weight: Array) -> tuple["Graph", Array]:
        """The graph, and for each of its arcs the index of that arc in the input."""
        order = np.argsort(tail, kind="stable")
        heads, weights = head[order].astype(np.int32), weight[order].astype(np.int64)
        return cls(group_offsets(tail, size), heads, weights), order

    @property
    def size(self) -> int:
        return len(self.first_out) - 1

    def reversed(self) -> tuple["Graph", Array]:
        """The graph with every arc turned round, and for each of its arcs the original one."""
        return Graph.from_arcs(self.size, self.head, owners(self.first_out), self.weight)

    def components(self, below_weight: int = INFINITY) -> Array:
        """For each state, the number of its strongly connected component."""
        kept = self.weight < below_weight
        tail, head = owners(self.first_out)[kept], self.head[kept]
        return components(self.size, tail, head, connection="strong")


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


def to_whole_weights(costs: Array) -> tuple[Array, float]:
    """Finite, non-negative costs as whole weights, and the weight of one unit of cost."""
    positive = costs[costs > 0]
    if not len(positive):
        return np.zeros(len(costs), np.int64), 1.0
    # A power of two scales exactly. The spare bits leave room to slow arcs down later.
    total_bits = math.frexp(positive.max())[1] + math.log2((positive / positive.max()).sum())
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
def lightest_arc(graph: Graph, tail: int, head: int) -> int:
    best = NONE
    for arc in range(graph.first_out[tail], graph.first_out[tail + 1]):
        if graph.head[arc] == head and (best == NONE or graph.weight[arc] < graph.weight[best]):
            best = arc
    return best


@inline
def cheapest_seed(ends: Array, state: int) -> int:
    best = NONE
    for index in range(len(ends)):
        if ends[index].state == state and (best == NONE or ends[index].cost < ends[best].cost):
            best = index
    return best
