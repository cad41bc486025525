"""The search graph, with one source and one target for each junction."""

from typing import NamedTuple

import numpy as np

from routing.network.model import Network
from routing.network.weights import Weights
from routing.profiles.access import CLOSED
from routing.search.graph import INFINITY, NONE, components
from routing.snapping.boarding import boarding_waits_s
from routing.support.arrays import Array, rows_of_items

# Costs tie if they differ by no more than a tolerance. The weights of OSM roads are exact, so any
# small fraction will do. Those of an imported graph were rounded, by up to half a unit for each
# edge, and 0.1 + 0.2 should tie with 0.3 all the same.
_OSM_TOLERANCE = 2.0**-8
_IMPORTED_TOLERANCE, _MAX_TOLERANCE_PER_WEIGHT = 1024.0, 1e-8
_FLOAT_ERROR_PER_WEIGHT = 1e-12
_NEGLIGIBLE_TOLERANCES = 4


class JunctionGraph(NamedTuple):
    """A directed graph whose shortest paths from sources to targets are the best routes.

    Its first vertices are the network's states. A plain junction's state is its source and its
    target. Any other junction gets two more vertices: a source with an arc along each of its
    exits, and a target with a free arc from each of its states.
    """

    tail: Array
    """By arc, in ascending order: the vertex that it leaves."""
    head: Array
    weight: Array
    """By arc: its weight, as a float."""
    edge: Array
    """By arc: the directed edge that it follows, or NONE if it leads to a target."""
    order: Array
    """The vertices in the order in which to contract them."""
    source: Array
    """By junction: the vertex at which its routes start."""
    target: Array
    """By junction: the vertex at which routes to it end."""
    tolerance: float
    """Paths tie if their weights differ by no more than this."""
    free_edge_count: int
    """How many directed edges were given a little weight, since they lie on a cycle of none.

    Loops are left out of this count, because no route would use them anyway.
    """


def junction_graph(network: Network, weights: Weights, state_rank: Array) -> JunctionGraph:
    """`state_rank` is by state, its place in a nested-dissection order."""
    turns, tolerance = network.turns, _tolerance(network, weights)
    state_count, has_turns = turns.state_count, ~turns.is_plain
    new_count = np.count_nonzero(has_turns)
    source, target = turns.first_state[:-1].copy(), turns.first_state[:-1].copy()
    source[has_turns] = state_count + np.arange(new_count)
    target[has_turns] = source[has_turns] + new_count

    edge_weight = np.where(weights.edge < INFINITY, weights.edge, np.inf)
    free_edges = _edges_of_free_cycles(network, edge_weight <= tolerance)
    edge_weight[free_edges] = _NEGLIGIBLE_TOLERANCES * tolerance
    turn_weight = np.where(weights.turn < INFINITY, weights.turn, np.inf)

    exit_junction, state_junction = map(rows_of_items, (turns.first_exit, turns.first_state))
    is_start = has_turns[exit_junction] & (weights.access.level[turns.exits] < CLOSED)
    exits = turns.exits[is_start]
    waits_s = boarding_waits_s(network, exits, np.zeros(len(exits)))
    ends = np.flatnonzero(has_turns[state_junction])
    # Each of these lists the turns, then the arcs from sources, and then those to targets.
    tail = np.concatenate([rows_of_items(turns.first_arc), source[exit_junction[is_start]], ends])
    head = np.concatenate(
        [turns.arc_head, turns.exit_state[is_start], target[state_junction[ends]]]
    )
    edge = np.concatenate([turns.arc_edge, exits, np.full(len(ends), NONE)])
    weight = np.concatenate(
        [
            turn_weight + edge_weight[turns.arc_edge],
            np.floor(waits_s * weights.per_waited_s) + edge_weight[exits],
            np.zeros(len(ends)),
        ]
    )
    arcs = np.flatnonzero(np.isfinite(weight) & (tail != head))
    arcs = arcs[np.argsort(tail[arcs], kind="stable")]
    # No path passes through a new vertex, so contracting those first adds no shortcut.
    order = np.append(state_count + np.arange(2 * new_count), np.argsort(state_rank))
    return JunctionGraph(
        tail=tail[arcs].astype(np.int32),
        head=head[arcs].astype(np.int32),
        weight=weight[arcs],
        edge=edge[arcs],
        order=order,
        source=source,
        target=target,
        tolerance=tolerance,
        free_edge_count=int(
            (network.edges.head[free_edges] != network.edges.head[free_edges ^ 1]).sum()
        ),
    )


def _tolerance(network: Network, weights: Weights) -> float:
    positive = weights.edge[(weights.edge > 0) & (weights.edge < INFINITY)]
    if network.about.is_from_osm or not len(positive):
        return _OSM_TOLERANCE
    for_typical_paths = _MAX_TOLERANCE_PER_WEIGHT * np.median(positive)
    # A float would lose so little beside a huge weight. Even then, the lightest must still count.
    for_heavy_paths = min(_FLOAT_ERROR_PER_WEIGHT * positive.max(), positive.min() / 64)
    return float(min(_IMPORTED_TOLERANCE, max(for_typical_paths, for_heavy_paths)))


def _edges_of_free_cycles(network: Network, is_free: Array) -> Array:
    """The directed edges on cycles that cost nothing, round which endless paths would tie."""
    edges = np.flatnonzero(is_free)
    if not len(edges):
        return edges
    tail, head = network.edges.head[edges ^ 1], network.edges.head[edges]
    component = components(len(network.junctions.ids), tail, head, connection="strong")
    return np.asarray(edges[component[tail] == component[head]])
