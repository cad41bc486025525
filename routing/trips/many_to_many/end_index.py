"""An index of the ends that a search looks for, by where it meets them.

A search that settles only a part of the network must not look at every end of the other side. So
their seeds are worked out once, and they are listed at the junctions of their edges.
"""

from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.forced_penalties import ReducedGraph, reduce_end_seeds, reduce_start_seeds
from routing.engine.scratch import Scratch
from routing.engine.workspace import collect_seeds
from routing.network.model import Network
from routing.network.weights import Weights
from routing.search.graph import FORWARD, INFINITY, NONE
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, pinned, signed, unsigned, view
from routing.trips.many_to_many.trip_rules import write_end_seeds

_SEEDS_PER_SNAP = 4  # This is a first guess.


class EndsByJunction(NamedTuple):
    """The snaps on each junction or on one of its edges. A direct way may lead to them."""

    first: Array
    """Junction j has the snaps `snaps[first[j]:first[j + 1]]`."""
    snaps: Array

    @classmethod
    def of(cls, network: Network, snaps: Array) -> "EndsByJunction":
        first = np.zeros(len(network.junctions.ids) + 1, np.int32)
        listed_snaps = np.empty(2 * len(snaps), np.int32)
        _list_by_junction(network, snaps, first, listed_snaps)
        return cls(first, listed_snaps)


class EndIndex(NamedTuple):
    forced_counts: Array
    """By snap, the penalties that it forces. See `engine/forced_penalties.py`."""
    first_seed_of_snap: Array
    """Snap i has the seeds `seeds_by_snap[first_seed_of_snap[i]:first_seed_of_snap[i + 1]]`."""
    seeds_by_snap: Array
    """The open seeds of all snaps, with reduced costs and connectors. A tag is a seed's snap."""
    by_junction: EndsByJunction

    @classmethod
    def of(
        cls, context: QueryContext, direction: int, snaps: Array, search_direction: int
    ) -> "EndIndex":
        """The pinned index of origins (FORWARD) or targets, for searches in some direction."""
        scenario, network = context.scenario, context.scenario.network
        forced_counts, first_seed = np.zeros(len(snaps), int), np.zeros(len(snaps) + 1, int)
        with scenario.engine.workspace() as workspace:
            scratch, weights = workspace.scratch, scenario.pinned_weights
            reduced, starts_here = (
                scenario.reduced_graph(search_direction),
                direction == search_direction,
            )
            arguments = scratch, weights, reduced, direction, starts_here, context.connectors, snaps
            seeds = collect_seeds(
                lambda seeds: _write_open_seeds(*arguments, forced_counts, first_seed, seeds),
                _SEEDS_PER_SNAP * len(snaps),
            )
        return pinned(cls(forced_counts, first_seed, seeds, EndsByJunction.of(network, snaps)))


@kernel
def _write_open_seeds(
    scratch: Scratch,
    weights: Weights,
    reduced: ReducedGraph,
    direction: int,
    search_starts_here: bool,
    connectors: bool,
    snaps: Array,
    forced_counts: Array,
    first_seed: Array,
    seeds: Array,
) -> int:
    """Write as many seeds as fit, each tagged with its snap. Returns how many there are in all."""
    count = 0
    for snap in range(len(snaps)):
        seed_count = write_end_seeds(
            scratch, weights, snaps[snap], direction, connectors, scratch.sources
        )
        snap_seeds = scratch.sources[:seed_count]
        if search_starts_here:
            forced_counts[snap] = reduce_start_seeds(reduced, snap_seeds)
        else:
            forced_counts[snap] = reduce_end_seeds(reduced, snap_seeds)
        for seed in snap_seeds:
            if seed.cost < INFINITY:
                seed.tag = snap
                if count < len(seeds):
                    seeds[count] = seed
                count += 1
        first_seed[snap + 1] = count
    return count


@kernel
def _list_by_junction(network: Network, snaps: Array, first: Array, listed_snaps: Array) -> None:
    """Fill in the arrays of `EndsByJunction` by a counting sort. `first` must be all zeros."""
    for index in range(len(snaps)):
        for edge_end in range(2):
            junction = _junction_beside(network, snaps[index], edge_end)
            if junction != NONE:
                first[junction] += 1
    for position in range(1, len(first)):
        first[position] += first[position - 1]
    # Each junction's position now moves from the end of its list to the start.
    for index in range(len(snaps) - 1, -1, -1):
        for edge_end in range(2):
            junction = _junction_beside(network, snaps[index], edge_end)
            if junction != NONE:
                first[junction] -= 1
                listed_snaps[first[junction]] = index


@inline
def _junction_beside(network: Network, snap: np.record, edge_end: int) -> int:
    """The junction at end 0 or 1 of a snap's edge, or NONE. A snap on a junction has only end 0."""
    if snap.junction == NONE and snap.edge != NONE:
        return signed(network.edges.head[2 * snap.edge + edge_end])
    return signed(snap.junction if edge_end == 0 else NONE)


@view
def seeds_of_snap(index: EndIndex, snap: int) -> Array:
    first = index.first_seed_of_snap
    return index.seeds_by_snap[first[snap] : first[snap + 1]]


@view
def snaps_beside(network: Network, index: EndsByJunction, snap: np.record, edge_end: int) -> Array:
    """The indexed snaps near end 0 or 1 of a snap's edge."""
    junction = _junction_beside(network, snap, edge_end)
    start = stop = 0
    if junction != NONE:
        start, stop = index.first[junction], index.first[junction + 1]
    return index.snaps[start:stop]


@inline
def measure_arc(
    network: Network, weights: Weights, direction: int, arc: int, measure: np.record
) -> None:
    """Set a measure to that of an arc, which is numbered as in that direction's graph."""
    turn = unsigned(arc if direction == FORWARD else signed(network.arrivals.arc[unsigned(arc)]))
    edge = unsigned(network.turns.arc_edge[turn])
    measure.length = network.edges.length_m[edge]
    measure.duration = weights.duration_s[edge] + network.turns.arc_delay_s[turn]
    measure.penalties = weights.access.penalties[turn]
