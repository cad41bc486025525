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
from routing.support.arrays import Array, group_offsets, stable_order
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
        on_junction = np.flatnonzero(snaps["junction"] != NONE)
        mid_edge = np.flatnonzero((snaps["junction"] == NONE) & (snaps["edge"] != NONE))
        edge_ends = network.edges.head.reshape(-1, 2).take(snaps["edge"][mid_edge], axis=0)
        junctions = np.append(snaps["junction"][on_junction], edge_ends)
        return cls(
            group_offsets(junctions, len(network.junctions.ids)),
            np.append(on_junction, mid_edge.repeat(2))[stable_order(junctions)],
        )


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
        forced_counts = np.zeros(len(snaps), np.int64)
        with scenario.engine.workspace() as workspace:
            scratch, weights = workspace.scratch, scenario.pinned_weights
            reduced, starts_here = (
                scenario.reduced_graph(search_direction),
                direction == search_direction,
            )
            arguments = scratch, weights, reduced, direction, starts_here, context.connectors, snaps
            seeds = collect_seeds(
                lambda seeds: _write_open_seeds(*arguments, forced_counts, seeds),
                _SEEDS_PER_SNAP * len(snaps),
            )
        first_seed = group_offsets(seeds["tag"], len(snaps))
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
    return count


@view
def seeds_of_snap(index: EndIndex, snap: int) -> Array:
    first = index.first_seed_of_snap
    return index.seeds_by_snap[first[snap] : first[snap + 1]]


@view
def snaps_beside(network: Network, index: EndsByJunction, snap: np.record, edge_end: int) -> Array:
    """The indexed snaps near end 0 or 1 of a snap's edge. A snap on a junction has only end 0."""
    junction = NONE
    if snap.junction == NONE and snap.edge != NONE:
        junction = network.edges.head[2 * snap.edge + edge_end]
    elif edge_end == 0:
        junction = snap.junction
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
