"""Which snaps lie on roads that a user has closed."""

import numpy as np

from routing.network.closed_parts import next_closed_share
from routing.network.model import Network
from routing.network.weights import Weights, without_closed_parts
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE
from routing.support.arrays import Array, joined_ranges


def is_on_closed_road(
    network: Network, weights: Weights, snaps: Array, direction: int | None = None
) -> Array:
    """Whether each snap lies where a road is closed both ways, or where only closed ones meet.

    With a `direction`, only the roads out of a junction (FORWARD) count, or those into it.
    """
    is_closed = np.zeros(len(snaps), bool)
    if not weights.has_closures:
        return is_closed
    parts, edge_weights = weights.closed_parts, without_closed_parts(weights).edge

    def is_open_at(edges: Array, shares: Array) -> Array:
        is_clear = next_closed_share(parts, edges, shares) > shares
        return np.asarray(is_clear & (edge_weights[edges] < INFINITY))

    mid_edge = np.flatnonzero((snaps["edge"] != NONE) & (snaps["junction"] == NONE))
    along, fractions = 2 * snaps["edge"][mid_edge], snaps["fraction"][mid_edge]
    is_closed[mid_edge] = ~(is_open_at(along, fractions) | is_open_at(along + 1, 1 - fractions))

    on_junction = np.flatnonzero(snaps["junction"] != NONE)
    has_road, has_open_road = np.zeros((2, len(snaps)), bool)
    for each_direction in (FORWARD, BACKWARD) if direction is None else (direction,):
        counts, edges = _edges_at(network, snaps["junction"][on_junction], each_direction)
        snap_of_edge = on_junction.repeat(counts)
        has_road[snap_of_edge] = True
        shares = np.full(len(edges), 0.0 if each_direction == FORWARD else 1.0)
        has_open_road[snap_of_edge[is_open_at(edges, shares)]] = True
    return np.asarray(is_closed | (has_road & ~has_open_road))


def _edges_at(network: Network, junctions: Array, direction: int) -> tuple[Array, Array]:
    """How many directed edges leave each junction (FORWARD) or reach it, and all those edges."""
    turns, arrivals, bounds = network.turns, network.arrivals, [junctions, junctions + 1]
    if direction == FORWARD:
        (start, end), edges = turns.first_exit[bounds], turns.exits
    else:
        (start, end), edges = arrivals.first[turns.first_state[bounds]], arrivals.edge
    return end - start, edges[joined_ranges(start, end - start)]
