"""What is quick to derive from the rest of a network. In a saved file, those arrays are empty."""

from typing import Any

import numpy as np

from routing.network.model import IncomingArcs, Junctions, Network, Turns
from routing.network.spatial import build_tree
from routing.network.weights import Weights
from routing.search.graph import reversed_arcs
from routing.support.arrays import Array, rows_of_items
from routing.support.sphere import E7, to_xyz_m


def arrivals_of(turns: Turns) -> IncomingArcs:
    """The arcs by the state that they lead to."""
    first, tail, arc = reversed_arcs(turns.first_arc, turns.arc_head)
    return IncomingArcs(first, tail, arc, turns.arc_edge[arc])


def state_positions(junctions: Junctions, turns: Turns, positions: Array | None = None) -> Array:
    """By state, its point in space: that of its junction in `positions`, or else on the globe."""
    if positions is None:
        positions = to_xyz_m(junctions.points_e7 / E7)
    return np.asarray(positions[rows_of_items(turns.first_state)])


def without_derived(network: Network, weights: Weights) -> tuple[Network, Weights]:
    """The same records, with every array emptied that `with_derived` can fill again."""
    if network.about.is_from_osm:
        network = network._replace(positions=network.positions[:0])
    if np.array_equal(weights.duration_s, network.edges.duration_s):
        weights = weights._replace(duration_s=weights.duration_s[:0])
    if all(map(np.array_equal, weights.access, network.access)):
        weights = weights._replace(access=_emptied(weights.access))
    return (
        network._replace(arrivals=_emptied(network.arrivals), tree=_emptied(network.tree)),
        weights._replace(arrival_turn=weights.arrival_turn[:0]),
    )


def with_derived(network: Network, weights: Weights) -> tuple[Network, Weights]:
    """The inverse of `without_derived`."""
    if not len(network.positions):
        network = network._replace(positions=state_positions(network.junctions, network.turns))
    if not len(weights.duration_s):
        weights = weights._replace(duration_s=network.edges.duration_s)
    if not len(weights.access.cut_off):
        weights = weights._replace(access=network.access)
    arrivals = arrivals_of(network.turns)
    return (
        network._replace(arrivals=arrivals, tree=build_tree(network.shapes)),
        weights._replace(arrival_turn=weights.turn[arrivals.arc]),
    )


def _emptied(record: Any) -> Any:
    return record._make(array[:0] for array in record)
