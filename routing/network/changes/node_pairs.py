"""The roads that the rows of a table stand for, when each names the nodes `u` and `v`.

Several roads may join the same two nodes. A row's other columns then pick among them.
"""

from typing import Any, NamedTuple

import numpy as np

from routing.network.changes.edge_index import EdgeIndex, EdgeParts
from routing.network.changes.label_search import search_labels
from routing.network.changes.summary import change_notice
from routing.network.edge_labels import RoadHashes, end_codes, make_labels, node_hashes
from routing.network.heights import only_nodes
from routing.network.model import Network
from routing.search.graph import NONE
from routing.support.arrays import Array, positions

_SAME_LENGTH_M = 1.0  # A table's lengths may have been rounded to whole metres.
# A later extract may have moved a road's nodes. A way across a square, which has the id of the
# outline, is shorter than that by more than this.
_SAME_LENGTH_SHARE = 0.05


class NodePairs(NamedTuple):
    """A user's columns, by row. Those that the table lacks are None."""

    tails: list[Any]
    heads: list[Any]
    way_id: Array | None
    key: Array | None
    """NetworkX's number among the parallel edges, from 0."""
    length_m: Array | None


def select_node_pairs(index: EdgeIndex, pairs: NodePairs) -> EdgeParts:
    """The open roads from each row's tail to its head. Rows without one are counted in a notice."""
    network, parts = index.network, index.of_node_pairs(pairs.tails, pairs.heads)
    parts = parts.take(np.lexsort((parts.edges, parts.rows)))
    if pairs.key is not None:
        parts = _preferring(parts, pairs.key[parts.rows] == _ranks(parts.rows))
    if pairs.way_id is not None:
        way_ids = pairs.way_id[parts.rows]
        is_on_way = way_ids == network.ways.first_ids(network.edges.way[parts.edges >> 1])
        # An edge of an imported graph may stand for several ways, and OSMnx gives those as a list.
        if network.about.is_from_osm:
            parts = parts.take(is_on_way | np.isnan(way_ids))
        else:
            parts = _preferring(parts, is_on_way)
    if pairs.length_m is not None:
        misfit_m = _misfit_m(network, parts, pairs.length_m)
        least_m = np.full(len(pairs.tails), np.inf)
        np.fmin.at(least_m, parts.rows, misfit_m)
        parts = _preferring(parts, misfit_m <= least_m[parts.rows] + 1e-6)
    if pairs.way_id is not None or pairs.length_m is not None:
        parts = _in_order(parts, pairs)
    elif pairs.key is None:  # As in OSRM, two nodes that follow each other mean their segment.
        is_straight_edge = np.diff(only_nodes(network.shapes).first_point)[parts.edges >> 1] == 2
        parts = _preferring(parts, is_straight_edge | (parts.shares < 1))
    if pairs.way_id is not None and network.about.is_from_osm:
        parts = _with_stretches(network, parts, pairs, pairs.way_id)
    index.report_missing_pairs(pairs.tails, pairs.heads, parts)
    return parts


def _preferring(parts: EdgeParts, is_preferred: Array) -> EdgeParts:
    """The preferred parts. A row that has none of those keeps all of its parts."""
    return parts.take(is_preferred | (np.bincount(parts.rows, is_preferred)[parts.rows] == 0))


def _ranks(sorted_values: Array) -> Array:
    """For each value, how many equal ones come before it."""
    return np.arange(len(sorted_values)) - sorted_values.searchsorted(sorted_values)


def _misfit_m(network: Network, parts: EdgeParts, length_m: Array) -> Array:
    """By part, how much its length differs from that which its row states."""
    parts_m = network.edges.length_m[parts.edges] * parts.shares
    return np.asarray(np.abs(parts_m - length_m[parts.rows]))


def _in_order(parts: EdgeParts, pairs: NodePairs) -> EdgeParts:
    """Where as many rows as roads are still alike, pair them in the order of `Router.edges`.

    They are the two directions of a loop, or the two sides of a ring.
    """
    road_counts = np.bincount(parts.rows, minlength=len(pairs.tails))
    rows = np.flatnonzero(road_counts > 1)
    first_edges = parts.edges[parts.rows.searchsorted(rows)]
    order = np.argsort(first_edges, kind="stable")
    rows, first_edges = rows[order], first_edges[order]
    is_paired = np.bincount(first_edges)[first_edges] == road_counts[rows]
    if is_paired.any():
        row = rows[is_paired][0]
        change_notice(
            f"Rows that fit several roads, and are taken in the order of edges(): "
            f"{is_paired.sum():,}, such as those from {pairs.tails[row]} to {pairs.heads[row]}. "
            "Keep the index of edges() if you sort its rows."
        )
    rank_of_row = np.full(len(road_counts), NONE)
    rank_of_row[rows[is_paired]] = _ranks(first_edges)[is_paired]
    return _preferring(parts, rank_of_row[parts.rows] == _ranks(parts.rows))


def _with_stretches(
    network: Network, parts: EdgeParts, pairs: NodePairs, way_ids: Array
) -> EdgeParts:
    """Add the rows whose ways were cut at other junctions, in another profile or extract."""
    has_road = np.bincount(parts.rows, minlength=len(way_ids)) > 0
    misfit_m = np.where(has_road, 0.0, np.inf)
    if pairs.length_m is not None:  # The edge that was found may be the other side of a ring.
        misfit_m[parts.rows] = _misfit_m(network, parts, pairs.length_m)
    rows = np.flatnonzero(misfit_m > _SAME_LENGTH_M)
    if not len(rows):
        return parts
    distinct_ids, first_way = np.unique(network.ways.ids, return_index=True)
    way = positions(distinct_ids, way_ids[rows])
    rows, way = rows[way != NONE], RoadHashes.of(network).ways[first_way[way[way != NONE]]]
    tail, head = (
        node_hashes(np.array(ids, np.int64)[rows], np.zeros((len(rows), 2), int))
        for ids in (pairs.tails, pairs.heads)
    )
    # Each row has two labels, since it may run along its way or against it.
    along = make_labels(way, end_codes(way, tail, 0), end_codes(way, head))
    against = make_labels(way, end_codes(way, head, 0), end_codes(way, tail)) + 1
    stretches = search_labels(network, np.column_stack([along, against]).ravel())

    is_fit = np.bincount(stretches.rows, minlength=2 * len(rows)).reshape(-1, 2) > 0
    if pairs.length_m is not None:
        parts_m = network.edges.length_m[stretches.edges] * stretches.shares
        length_m = np.bincount(stretches.rows, parts_m, 2 * len(rows)).reshape(-1, 2)
        new_misfit_m = np.where(is_fit, np.abs(length_m - pairs.length_m[rows, None]), np.inf)
        is_fit &= new_misfit_m < np.minimum(new_misfit_m[:, ::-1], misfit_m[rows, None])
        is_fit &= new_misfit_m <= _SAME_LENGTH_M + _SAME_LENGTH_SHARE * length_m
    is_fit &= ~is_fit[:, ::-1]  # Without lengths, nothing tells the two sides of a ring apart.
    stretches = stretches.take(is_fit.ravel()[stretches.rows])
    stretches = stretches._replace(rows=rows[stretches.rows >> 1])
    parts = EdgeParts.joined([parts.take(~np.isin(parts.rows, stretches.rows)), stretches])
    return parts.take(network.edges.is_open[parts.edges])
