"""Telling, without a long search, whether a trip has to pass through a restricted road.

A route pays a large penalty for passing through a private or destination-only road, so it does
that only where no other way exists, however long. A search that stops after some minutes cannot see
whether one does. So for each state we work out beforehand how many penalties are *forced*: on the
best path to it from the main network, and on the best path back.

Those counts are then used as potentials, as in Johnson's algorithm. Each arc's weight is lowered by
the penalties that it forces, which changes no shortest path. A trip's *reduced* weight is its true
one less the penalties that its two ends force, and tells what the trip is:

- from 0 up to one penalty, it pays just what is forced, and this is its weight without penalties;
- below 0, it stays near its ends, and pays less than a way by the main network would;
- above one penalty, a way with fewer penalties exists, so no route goes this way.
"""

from typing import NamedTuple

import numpy as np

from routing.network.model import Network
from routing.network.weights import Weights, search_graphs
from routing.search.graph import INFINITY, Graph, components
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Int8s, rows_of_items
from routing.support.jit import inline, kernel, signed

# This stands for the count of a state that has no such path at all.
_UNREACHABLE = 100


@stored(version=1)
class ForcedPenalties(NamedTuple):
    counts: Int8s
    """Two rows by state: on the way from the main network (FORWARD), and on the way to it."""


class ReducedGraph(NamedTuple):
    """What a search in one direction needs, in order to work with reduced weights."""

    graph: Graph
    potentials: Array
    """By state, the forced penalties that the graph's weights leave out up to there."""
    onward_counts: Array
    """By state, the forced penalties from there on, in the direction of the search."""
    penalty: int

    @classmethod
    def of(
        cls, network: Network, weights: Weights, forced: ForcedPenalties, direction: int
    ) -> "ReducedGraph":
        graph, potentials = search_graphs(network, weights)[direction], forced.counts[direction]
        if potentials.any():
            change = potentials.repeat(np.diff(graph.first_out)) - potentials[graph.head]
            arcs = np.flatnonzero(change)
            arcs = arcs[graph.arc_weights(arcs) < INFINITY]
            turn_weight = graph.turn_weight.copy()
            turn_weight[arcs] += change[arcs].astype(np.int64) * weights.penalty
            graph = graph._replace(turn_weight=turn_weight)
        return cls(graph, potentials, forced.counts[1 - direction], weights.penalty)


def find_forced_penalties(network: Network, weights: Weights) -> ForcedPenalties:
    graph = search_graphs(network, weights)[0]
    is_open = graph.arc_weights() < INFINITY
    penalties = weights.access.penalties[is_open]
    if not penalties.any():
        return ForcedPenalties(np.zeros((2, graph.size), np.int8))

    # States that reach each other without a penalty form a group. Of the groups that hang
    # together at all, the largest is the main network.
    tail, head, is_free = (
        rows_of_items(graph.first_out)[is_open],
        graph.head[is_open],
        penalties == 0,
    )
    group = components(graph.size, tail[is_free], head[is_free], connection="strong")
    sizes, between = np.bincount(group), group[tail] != group[head]
    tail, head, penalties = group[tail[between]], group[head[between]], penalties[between]
    island = components(len(sizes), tail, head, connection="weak")
    by_size = np.argsort(-sizes, kind="stable")
    main_groups = by_size[np.unique(island[by_size], return_index=True)[1]]
    return ForcedPenalties(
        np.array(
            [
                _least_counts(len(sizes), main_groups, tail, head, penalties)[group],
                _least_counts(len(sizes), main_groups, head, tail, penalties)[group],
            ],
            np.int8,
        )
    )


def _least_counts(size: int, sources: Array, tail: Array, head: Array, penalties: Array) -> Array:
    """Bellman and Ford's algorithm, which is quick here since few arcs lead between groups."""
    counts = np.full(size, _UNREACHABLE)
    counts[sources] = 0
    while len(arcs := np.flatnonzero(counts[tail] + penalties < counts[head])):
        np.minimum.at(counts, head[arcs], counts[tail[arcs]] + penalties[arcs])
    return counts


@inline
def forced_count(seeds: Array, counts: Array) -> int:
    """The penalties that an end forces, given its seeds and the `counts` from their states on."""
    least = signed(_UNREACHABLE)
    for seed in seeds:
        if seed.cost < INFINITY:
            least = min(least, signed(counts[seed.state]) + seed.penalties)
    return least


@kernel
def reduce_start_seeds(reduced: ReducedGraph, seeds: Array) -> int:
    """Give reduced costs to the seeds that a search starts from. Returns their `forced_count`."""
    count = forced_count(seeds, reduced.onward_counts)
    for seed in seeds:
        if seed.cost < INFINITY:
            seed.cost -= (count + reduced.potentials[seed.state]) * reduced.penalty
    return count


@inline
def reduce_end_seeds(reduced: ReducedGraph, seeds: Array) -> int:
    """Likewise for the seeds at which such a search ends."""
    count = forced_count(seeds, reduced.potentials)
    for seed in seeds:
        if seed.cost < INFINITY:
            seed.cost += (reduced.potentials[seed.state] - count) * reduced.penalty
    return count
