"""The order in which a customizable hierarchy removes a network's states."""

from collections.abc import Callable

import numpy as np

from routing.network.model import Network
from routing.search.graph import components
from routing.search.hierarchy.dissection import dissect
from routing.support.arrays import Array, owners


def dissection_order(network: Network, advance: Callable[[float], None]) -> Array:
    """The states, lowest first. The junctions are dissected, as there are fewer of them.

    `advance` hears of one step fewer than there are junctions.
    """
    turns, ends = network.turns, network.edges.head.reshape(-1, 2)
    junction = owners(turns.first_state)
    x, y = _plane(network, junction)
    capacity = network.edges.is_open.reshape(-1, 2).sum(axis=1)
    place, cells = dissect(
        ends[:, 0], ends[:, 1], capacity, np.array([x, y, x + y, x - y]), advance
    )

    # One end of each arc that was cut must rank above both halves. A state that stands for an edge
    # takes all arcs into that edge out of the way. Of two whole junctions, the busier does more.
    tail, head = owners(turns.first_arc), turns.arc_head
    # Here and below, `a << 32 | b` is a number that sorts by a and then by b.
    place = place.astype(np.int64)
    degree = np.bincount(ends.ravel(), minlength=len(place))
    merit = np.where(turns.is_plain, np.maximum(degree, 4) << 32 | place, 0)[junction]
    separator = np.where(merit[tail] > merit[head], tail, head)
    # A state belongs to the largest cell that it separates, and ranks above all within that.
    cell = 1 << 32 | place[junction] + 1
    cut = (cells["end"] - cells["start"]).astype(np.int64) << 32 | cells["end"]
    np.maximum.at(cell, separator, cut[turns.arc_edge >> 1])
    size, end = cell >> 32, cell & 0xFFFFFFFF
    return np.argsort(end << 32 | size, kind="stable")


def _plane(network: Network, junction: Array) -> Array:
    """Two rows of coordinates for the junctions, in which neighbours lie close together."""
    points = np.zeros((len(network.junctions.ids), 3))
    centred = network.positions - network.positions.mean(axis=0)
    if not centred.any():
        return _hop_coordinates(len(points), *network.edges.head.reshape(-1, 2).T)
    points[junction] = centred
    # One that nothing leads to has no state, and so no position of its own.
    unplaced = np.flatnonzero(np.diff(network.turns.first_state)[network.edges.tail] == 0)
    points[network.edges.tail[unplaced]] = points[network.edges.head[unplaced]]
    widest_axes = np.linalg.eigh(centred.T @ centred)[1][:, 1:]
    return np.asarray(widest_axes.T @ points.T)


def _hop_coordinates(size: int, tail: Array, head: Array) -> Array:
    """For a graph without positions: how much nearer to one far corner than to the opposite."""
    from scipy.sparse import csgraph, csr_array

    links = csr_array((np.ones(len(tail)), (tail, head)), shape=(size, size))
    component = components(size, tail, head, connection="weak")
    last = np.cumsum(np.bincount(component)) - 1

    def hops_from_farthest(hops: Array) -> Array:
        corners = np.lexsort((hops, component))[last]
        return np.asarray(csgraph.dijkstra(links, False, corners, unweighted=True, min_only=True))

    west = hops_from_farthest(hops_from_farthest(np.zeros(size)))
    east = hops_from_farthest(west)
    south = hops_from_farthest(np.minimum(west, east))
    return np.array([west - east, south - hops_from_farthest(south)])
