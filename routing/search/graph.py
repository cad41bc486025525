"""The graph that every algorithm searches, and the seeds at which a path starts and ends.

Its vertices are called *states*, because on roads one junction may be several: which turns are
permitted there depends on how one came. Weights are whole numbers, so that sums are exact and all
exact algorithms agree to the last unit.
"""

import math
from typing import NamedTuple

import numpy as np

from routing.errors import InputError
from routing.support.arrays import Array, group_offsets, rows_of_items
from routing.support.jit import inline, signed

INFINITY = 1 << 61
"""The cost of no path, and the weight of a closed arc. Three of them still fit in an int64."""

MAX_TOTAL_WEIGHT = 1 << 58
"""All weights of a graph sum to less than this, so no path's cost comes near INFINITY."""

NONE = -1
"""The index that stands for no state, arc or row."""

BANNED = 127
"""In place of an arc's count of penalties, this says that it cannot be taken at some time."""

FORWARD, BACKWARD = 0, 1
"""The directions of a search: from the source along the arcs, or from the target against them."""

MEASURE = np.dtype([("length", "f8"), ("duration", "f8"), ("penalties", "i4")])
"""What adds up along a path beside its cost: metres, seconds, and the number of penalties."""

SEED = np.dtype([("cost", "i8"), *MEASURE.descr, ("state", "i4"), ("tag", "i4")])
"""A state at which a path may start or end, and the cost and MEASURE that doing so adds.

A trip that starts in the middle of a street has a seed for each way of leaving it. No search reads
`tag`, by which the caller tells its seeds apart.
"""


class Graph(NamedTuple):
    """A directed graph as adjacency arrays. An arc is a turn and then an edge.

    The turn and the edge keep their own weights, so that weighing an edge anew touches no arc.
    """

    first_out: Array
    """By state: its first arc. State s has the arcs `first_out[s]:first_out[s + 1]`."""
    head: Array
    """By arc: the state that it leads to. The state that it leaves is called its tail."""
    edge: Array
    """By arc: the edge that it follows."""
    turn_weight: Array
    """By arc: the weight of its turn."""
    edge_weight: Array
    """By edge: its weight, which is INFINITY if it is closed."""

    @classmethod
    def without_turns(cls, first_out: Array, head: Array, weight: Array) -> "Graph":
        """A graph in which each arc is an edge of its own, with this `weight`."""
        edge, turn_weight = np.arange(len(head), dtype=np.int32), np.zeros(len(head), np.int64)
        return cls(first_out, head, edge, turn_weight, weight)

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.first_out) - 1

    def arc_weights(self, arcs: Array | slice = slice(None)) -> Array:
        """The weight of each of the `arcs`, turn and edge together. It is at most INFINITY."""
        weights = self.turn_weight[arcs] + self.edge_weight[self.edge[arcs]]
        return np.minimum(weights, INFINITY, out=weights)  # type: ignore[no-any-return]

    def reweighed(self, arc_weights: Array) -> "Graph":
        """The same arcs with other weights."""
        return Graph.without_turns(self.first_out, self.head, arc_weights)

    def reversed(self) -> "Graph":
        """The graph with every arc turned round, which is what a backward search follows."""
        first_in, tail, arc = reversed_arcs(self.first_out, self.head)
        return Graph(first_in, tail, self.edge[arc], self.turn_weight[arc], self.edge_weight)

    def components(self, below_weight: int = INFINITY) -> Array:
        """By state: its strongly connected component, among the arcs that are `below_weight`."""
        is_light = self.arc_weights() < below_weight
        tail, head = rows_of_items(self.first_out)[is_light], self.head[is_light]
        return components(self.size, tail, head, connection="strong")


def reversed_arcs(first_out: Array, head: Array) -> tuple[Array, Array, Array]:
    """Group the arcs by their head.

    Returns where each state's incoming arcs begin, and the tail and the index of each of those.
    """
    arcs = np.argsort(head, kind="stable").astype(np.int32)
    return group_offsets(head, len(first_out) - 1), rows_of_items(first_out)[arcs], arcs


def components(size: int, tail: Array, head: Array, *, connection: str) -> Array:
    """By vertex: the number of its component. `connection` is "weak" or "strong"."""
    from scipy.sparse import csgraph, csr_array

    adjacency = csr_array((np.ones(len(tail), bool), (tail, head)), shape=(size, size))
    return np.asarray(csgraph.connected_components(adjacency, connection=connection)[1])


def seeds(states: Array | list[int]) -> Array:
    """A seed at each of the `states`, which adds nothing to a path."""
    new_seeds = np.zeros(len(states), SEED)
    new_seeds["state"] = states
    return new_seeds


def to_whole_weights(costs: Array, least_total: float = 0) -> tuple[Array, float]:
    """Scale finite, non-negative costs to whole weights. Returns those, and the weight per cost.

    They are scaled as if they summed to `least_total` or more, for costs that are added later.

    Raises:
        InputError: The costs range so widely that rounding would distort the small ones.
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
    is_distorted = (np.abs(weights - scaled) > scaled / 1000) & (costs >= 0.001)
    if is_distorted.any() or (np.median(positive) * scale < 1e6 and (weights != scaled).any()):
        raise InputError(
            f"The weights range from {positive.min():g} to {positive.max():g}, too widely to be "
            "added exactly.",
            "To close an edge, remove it or give it an infinite weight.",
        )
    return weights.astype(np.int64), scale


@inline
def arc_weight(graph: Graph, arc: int) -> int:
    """The weight of an arc's turn and edge. It is INFINITY or more if the edge is closed."""
    return graph.turn_weight[arc] + graph.edge_weight[np.uint32(graph.edge[arc])]  # type: ignore[no-any-return]


@inline
def lightest_arc(graph: Graph, tail: int, head: int) -> int:
    """The lightest open arc from `tail` to `head`, or NONE."""
    best, least = NONE, INFINITY
    for arc in range(signed(graph.first_out[tail]), signed(graph.first_out[tail + 1])):
        if graph.head[arc] == head and arc_weight(graph, arc) < least:
            best, least = arc, arc_weight(graph, arc)
    return best


@inline
def set_measure(into: np.record, measure: np.record) -> None:
    """Copy the fields of MEASURE between any two records that have them."""
    into.length, into.duration = measure.length, measure.duration
    into.penalties = measure.penalties


@inline
def add_measure(into: np.record, measure: np.record) -> None:
    """Add the fields of MEASURE to those of `into`."""
    into.length += measure.length
    into.duration += measure.duration
    into.penalties += measure.penalties


@inline
def cheapest_seed(ends: Array, state: int, rank: Array | None) -> int:
    """The index of the cheapest of the seeds `ends` that is at `state`, or NONE.

    If a hierarchy's `rank` array is given, `state` is a rank.
    """
    best = NONE
    for index in range(len(ends)):
        seed_state = ends[index].state if rank is None else rank[ends[index].state]
        if seed_state == state and (best == NONE or ends[index].cost < ends[best].cost):
            best = index
    return best
