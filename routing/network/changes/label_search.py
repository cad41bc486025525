"""The roads that labels stand for, in a network that has cut their ways at other junctions.

`network/edge_labels.py` says what a label is made of. Its way code leaves only a few ways. Each of
their nodes is tried as the first, which gives the code that the last must have. If the way has such
a node, it is followed from the one to the other.
"""

from typing import NamedTuple

import numpy as np

from routing.network.changes.edge_index import EdgeParts
from routing.network.edge_labels import (
    NODE_CODES,
    RoadHashes,
    end_codes,
    node_hashes,
    split_labels,
    way_codes,
)
from routing.network.model import Network
from routing.search.graph import NONE
from routing.support.arrays import Array, joined_ranges, positions, rows_of_items, take_rows

_LABELS_PER_SLICE = 1 << 13  # Each is paired with every node of its ways, which takes memory.


class _Nodes(NamedTuple):
    """The nodes at which a stretch may start, or those at which it may end."""

    points: Array
    """The node's point in `Shapes`."""
    edges: Array
    codes: Array
    """What it adds to the node code of a label."""


def search_labels(network: Network, labels: Array, *, ways_reversed: bool = False) -> EdgeParts:
    """The parts of edges, open or not, that the label in each row stands for.

    A label that fits two stretches by chance stands for neither. With `ways_reversed`, the labels
    are taken to come from data in which the ways were drawn in the opposite direction.
    """
    hashes = RoadHashes.of(network, ways_reversed=ways_reversed)
    label_ways, label_nodes = split_labels(labels)
    code_of_way, way = way_codes(hashes.ways), network.edges.way
    edges = np.flatnonzero(np.isin(code_of_way, label_ways)[way])
    starts, ends = _nodes_along(network, hashes, edges, ways_reversed)

    order = np.argsort(code_of_way[way[starts.edges]])
    start_ways = code_of_way[way[starts.edges[order]]]
    way_and_end = np.sort(_joined(way[ends.edges], ends.codes))
    matches = [np.zeros((3, 0), np.int64)]
    for first_row in range(0, len(labels), _LABELS_PER_SLICE):
        rows = np.arange(first_row, min(first_row + _LABELS_PER_SLICE, len(labels)))
        first = start_ways.searchsorted(label_ways[rows])
        counts = start_ways.searchsorted(label_ways[rows], "right") - first
        rows, start = rows.repeat(counts), order[joined_ranges(first, counts)]
        end_code = (label_nodes[rows] - starts.codes[start]) % NODE_CODES
        has_end = positions(way_and_end, _joined(way[starts.edges[start]], end_code)) != NONE
        matches.append(np.array([rows[has_end], start[has_end], end_code[has_end]]))
    rows, start, end_code = np.hstack(matches)

    starts = _Nodes(starts.points[start], starts.edges[start], end_code)
    parts, has_arrived = _follow_ways(network, edges, starts, ends)
    is_only_fit = has_arrived & (np.bincount(rows, has_arrived)[rows] == 1)
    parts = parts.take(is_only_fit[parts.rows])
    rows = rows[parts.rows]
    return parts._replace(edges=parts.edges + ((labels[rows] & 1) ^ ways_reversed), rows=rows)


def _nodes_along(
    network: Network, hashes: RoadHashes, edges: Array, ways_reversed: bool
) -> tuple[_Nodes, _Nodes]:
    """The known nodes of these edges: all but each edge's last, and all but each edge's first."""
    shapes = network.shapes
    first_point, points = take_rows(shapes.first_point, edges)
    first, last = first_point[:-1], first_point[1:] - 1
    edge = edges[rows_of_items(first_point)]
    # An imported graph, a new link and format version 1 have no ids between junctions.
    ids = shapes.node_ids[points] if len(shapes.node_ids) else np.zeros(len(points), np.int64)
    node = node_hashes(ids, shapes.points_e7[points])
    node[last], node[first] = hashes.junctions[network.edges.head.reshape(-1, 2)[edges].T]
    can_start, can_end = ids != 0, ids != 0
    can_start[first] = can_end[last] = True
    can_start[last] = can_end[first] = False

    departures = np.zeros(len(points), np.int32)
    departures[first] = hashes.departures[edges]
    way = hashes.ways[network.edges.way[edge]]
    codes = end_codes(way, node, departures), end_codes(way, node)
    start_codes, last_codes = codes[::-1] if ways_reversed else codes
    return (
        _Nodes(points[can_start], edge[can_start], start_codes[can_start]),
        _Nodes(points[can_end], edge[can_end], last_codes[can_end]),
    )


def _follow_ways(
    network: Network, edges: Array, starts: _Nodes, ends: _Nodes
) -> tuple[EdgeParts, Array]:
    """Follow the way from each start, to the first of the `ends` that has the start's `codes`.

    Returns:
        The parts passed, whose `rows` are positions in `starts`, and whether each start got there.
    """
    shapes, way = network.shapes, network.edges.way
    edge_and_end = _joined(ends.edges, ends.codes)
    order = np.argsort(edge_and_end)
    edge_and_end, end_points = edge_and_end[order], ends.points[order]
    next_edges, edge_counts = _next_edges(network, edges), np.bincount(way[edges])

    rows, edge, point = np.arange(len(starts.edges)), starts.edges, starts.points
    has_arrived, steps = np.zeros(len(rows), bool), []
    while len(rows):
        end = positions(edge_and_end, _joined(edge, starts.codes[rows]))
        arrives = (end != NONE) & (end_points[end] > point)
        last_point = np.where(arrives, end_points[end], shapes.first_point[edge + 1] - 1)
        start = shapes.fractions[point].astype(float)
        steps.append(EdgeParts(2 * edge, rows, start, shapes.fractions[last_point] - start))
        has_arrived[rows[arrives]] = True
        next_edge = next_edges[edges.searchsorted(edge)]
        # Counting the steps ends the search in a loop of the way that lacks the end.
        goes_on = ~arrives & (next_edge != NONE) & (len(steps) <= edge_counts[way[edge]])
        rows, edge = rows[goes_on], next_edge[goes_on]
        point = shapes.first_point[edge]
    return EdgeParts.joined(steps), has_arrived


def _next_edges(network: Network, edges: Array) -> Array:
    """For each of these edges, the next along its way, or NONE where the way ends or forks."""
    way, (head, tail) = network.edges.way[edges], network.edges.head.reshape(-1, 2)[edges].T
    departures, first, counts = np.unique(_joined(way, tail), return_index=True, return_counts=True)
    departure = positions(departures, _joined(way, head))
    return np.where((departure != NONE) & (counts[departure] == 1), edges[first[departure]], NONE)


def _joined(high: Array, low: Array) -> Array:
    """Pairs of 32-bit numbers as single ones, which can be sorted and looked up."""
    return np.asarray(high.astype(np.int64) << 32 | low)
