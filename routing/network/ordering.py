"""The order in which a customizable contraction hierarchy ranks a network's states.

Nested dissection cuts the map in two across few roads, and cuts each half again, and so on. The
part of the map that one cut divides is a *cell*. The states along the cut *separate* the two
halves, and rank above all the others in the cell.
"""

from collections.abc import Callable

import numpy as np

from routing.network.model import Network
from routing.search.graph import components
from routing.search.hierarchy.dissection import dissect
from routing.support.arrays import Array, rows_of_items


def dissection_order(network: Network, advance: Callable[[float], None]) -> Array:
    """The states, from the lowest rank to the highest.

    It is the junctions that are dissected, as there are fewer of them. `advance` is told of the
    progress, in steps that add up to one less than the number of junctions.
    """
    turns, ends = network.turns, network.edges.head.reshape(-1, 2)
    state_junction = rows_of_items(turns.first_state)
    x, y = _plane_coordinates(network, state_junction)
    capacity = network.edges.is_open.reshape(-1, 2).sum(axis=1)
    # By junction, its position in an order where every cell is a range. By edge, the cell that was
    # divided by cutting it.
    position, cells = dissect(
        ends[:, 0], ends[:, 1], capacity, np.array([x, y, x + y, x - y]), advance
    )
    position = position.astype(np.int64)

    # One end of each arc that was cut must rank above both halves. The head is best if it stands
    # for the edge, since it then separates all arcs into that edge. Of two plain junctions, the one
    # with more roads is best. Here and below, `a << 32 | b` sorts by a and then by b.
    tail, head = rows_of_items(turns.first_arc), turns.arc_head
    degree = np.bincount(ends.ravel(), minlength=len(position))
    priority = np.where(turns.is_plain, np.maximum(degree, 4) << 32 | position, 0)[state_junction]
    separator = np.where(priority[tail] > priority[head], tail, head)

    # A state belongs to the largest cell that it separates, or else to that of its junction alone.
    # A cell is written as its size and then its end.
    state_cell = 1 << 32 | (position[state_junction] + 1)
    edge_cell = (cells["end"] - cells["start"]).astype(np.int64) << 32 | cells["end"]
    np.maximum.at(state_cell, separator, edge_cell[turns.arc_edge >> 1])
    size, end = state_cell >> 32, state_cell & 0xFFFFFFFF
    return np.argsort(end << 32 | size, kind="stable")


def _plane_coordinates(network: Network, state_junction: Array) -> Array:
    """A row of x and a row of y for the junctions, in which neighbours lie close together."""
    points = np.zeros((len(network.junctions.ids), 3))
    centred = network.positions - network.positions.mean(axis=0)
    if not centred.any():
        return _hop_coordinates(len(points), *network.edges.head.reshape(-1, 2).T)
    points[state_junction] = centred
    # A junction that nothing leads to has no state, and so takes the position of a neighbour.
    tail = network.edges.tail
    leaves_stateless = np.flatnonzero(np.diff(network.turns.first_state)[tail] == 0)
    points[tail[leaves_stateless]] = points[network.edges.head[leaves_stateless]]
    widest_axes = np.linalg.eigh(centred.T @ centred)[1][:, 1:]
    return np.asarray(widest_axes.T @ points.T)


def _hop_coordinates(junction_count: int, tail: Array, head: Array) -> Array:
    """Coordinates for a graph that has none.

    Four far corners are found. Each coordinate says how many edges nearer a junction is to one
    corner than to the opposite one.
    """
    from scipy.sparse import csgraph, csr_array

    links = csr_array((np.ones(len(tail)), (tail, head)), shape=(junction_count, junction_count))
    component = components(junction_count, tail, head, connection="weak")
    last_of_component = np.cumsum(np.bincount(component)) - 1

    def hops_from_farthest(hops: Array) -> Array:
        corners = np.lexsort((hops, component))[last_of_component]
        return np.asarray(csgraph.dijkstra(links, False, corners, unweighted=True, min_only=True))

    west = hops_from_farthest(hops_from_farthest(np.zeros(junction_count)))
    east = hops_from_farthest(west)
    south = hops_from_farthest(np.minimum(west, east))
    north = hops_from_farthest(south)
    return np.array([west - east, south - north])
