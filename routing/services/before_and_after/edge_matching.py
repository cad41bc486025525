"""Which edge before a change is which edge after it.

Nearly all have the same label on both sides. The exception is an edge that a new link has cut into
pieces, on either side or on both. Those are matched by where they lie along their way.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from shapely.ops import substring

from routing.engine.network_view import NetworkView
from routing.network.edge_labels import split_labels
from routing.network.model import Network
from routing.network.shapes import lines, linestrings, stretches_of
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.sphere import DEGREE_M

_SAME_PLACE_M = 0.1  # Junctions are rounded to a centimetre, and no piece is under half a metre.


class EdgeMatch(NamedTuple):
    """Stretches of road that lie within one directed edge on each side. Arrays go by stretch."""

    edges: Array
    """Two rows: its edge before and its edge after, or NONE where it does not exist."""
    shares: Array
    """Two rows: the share of each of those edges that it covers."""
    labels: Array
    piece_lines: Array
    """Its line if it is only a piece of an edge on some side, or else None."""

    @classmethod
    def of(cls, before: NetworkView, after: NetworkView) -> "EdgeMatch":
        old, new = (np.flatnonzero(view.network.edges.is_open) for view in (before, after))
        old_of_new = before.edge_labels.find(after.edge_labels.by_edge[new]).copy()
        if before.link_columns and after.link_columns:
            old_of_new = _by_end_nodes(before, after, old, new, old_of_new)
        old, is_matched = old[~np.isin(old, old_of_new)], old_of_new != NONE
        pieces = _pieces(before, after, old, new[~is_matched])
        is_whole = ~np.isin(new, pieces.edges[1])
        removed = old[~np.isin(old, pieces.edges[0])]
        parts = (
            cls._whole(
                old_of_new[is_whole], new[is_whole], after.edge_labels.by_edge[new[is_whole]]
            ),
            pieces,
            cls._whole(removed, np.full(len(removed), NONE), before.edge_labels.by_edge[removed]),
        )
        return cls._make(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True))

    @classmethod
    def _whole(cls, old: Array, new: Array, labels: Array) -> "EdgeMatch":
        return cls(np.array([old, new]), np.ones((2, len(old))), labels, np.full(len(old), None))

    def on_sides(self, before: Array, after: Array) -> Array:
        """Two rows by stretch, from values by directed edge, with NaN where it does not exist."""
        sides = zip((before, after), self.edges, strict=True)
        return np.array([np.where(edges == NONE, np.nan, values[edges]) for values, edges in sides])

    def rises(self, totals: Array) -> Array:
        """By stretch, how much a figure such as the duration has risen, from `on_sides` of it.

        It may be spread unevenly along an edge, so the pieces of a cut edge are judged together.
        """
        rises = np.asarray(totals[1] * self.shares[1] - totals[0] * self.shares[0])
        pieces = np.flatnonzero(pd.notna(self.piece_lines) & np.isfinite(rises))
        _, road = np.unique(_way_and_direction(self.labels[pieces]), return_inverse=True)
        rises[pieces] = np.bincount(road, rises[pieces])[road]
        return rises


def stretch_lines(network: Network, stretches: Array) -> Array:
    """A Shapely line for each STRETCH record."""
    return linestrings(*lines(network.shapes, stretches))


def _by_end_nodes(
    before: NetworkView, after: NetworkView, old: Array, new: Array, old_of_new: Array
) -> Array:
    """Match the remaining links of two TNTP files, where editing a length changes the label."""

    def by_ends(view: NetworkView, edges: Array) -> pd.Series:
        ends = [view.nodes.column(view.network.edges.head[each]) for each in (edges ^ 1, edges)]
        return pd.Series(edges, pd.MultiIndex.from_arrays(ends))

    rows = np.flatnonzero(old_of_new == NONE)
    candidates, wanted = by_ends(before, old[~np.isin(old, old_of_new)]), by_ends(after, new[rows])
    candidates = candidates[~candidates.index.duplicated()]
    is_first = ~wanted.index.duplicated()
    old_of_new[rows[is_first]] = candidates.reindex(wanted.index[is_first], fill_value=NONE)
    return old_of_new


def _pieces(before: NetworkView, after: NetworkView, old: Array, new: Array) -> EdgeMatch:
    """The stretches of those `new` edges that overlap any of the `old` ones."""
    has_coordinates = before.network.about.has_coordinates and after.network.about.has_coordinates
    if not (len(old) and len(new) and has_coordinates):
        return EdgeMatch._whole(old[:0], new[:0], np.zeros(0, np.int64))
    old_labels, new_labels = before.edge_labels.by_edge[old], after.edge_labels.by_edge[new]
    old_ways, new_ways = _way_and_direction(old_labels), _way_and_direction(new_labels)
    old_lines = stretch_lines(before.network, stretches_of(old))
    new_lines = stretch_lines(after.network, stretches_of(new))

    # Cut each new edge wherever an old one of its way begins or ends.
    tips = np.concatenate([shapely.get_point(old_lines, 0), shapely.get_point(old_lines, -1)])
    tip, line = _lines_through(tips, np.tile(old_ways, 2), new_lines, new_ways)
    cuts = shapely.line_locate_point(new_lines[line], tips[tip], normalized=True)
    line = np.concatenate([line, np.arange(len(new)).repeat(2)])
    cuts = np.append(cuts, np.tile([0.0, 1.0], len(new)))
    order = np.lexsort((cuts, line))
    line, start, end = line[order][:-1], cuts[order][:-1], cuts[order][1:]
    length_m = (end - start) * after.network.edges.length_m[new[line]]
    is_piece = length_m > _SAME_PLACE_M
    line, start, end, length_m = (each[is_piece] for each in (line, start, end, length_m))

    middles = shapely.line_interpolate_point(new_lines[line], (start + end) / 2, normalized=True)
    piece, old_line = _lines_through(middles, new_ways[line], old_lines, old_ways)
    old_of_piece = np.full(len(line), NONE)
    old_of_piece[piece] = old_line
    overlaps = np.isin(line, line[piece])
    line, start, end, length_m, old_line = (
        each[overlaps] for each in (line, start, end, length_m, old_of_piece)
    )
    old_shares = length_m / before.network.edges.length_m[old[old_line]].clip(_SAME_PLACE_M)
    # A stretch goes by the label of the edge that it is the whole of, if there is one.
    is_only_piece = np.bincount(line)[line] == 1
    is_old_edge = (old_line != NONE) & (np.bincount(old_line + 1)[old_line + 1] == 1)
    bounds = zip(new_lines[line], start, end, strict=True)
    return EdgeMatch(
        np.array([np.where(old_line == NONE, NONE, old[old_line]), new[line]]),
        np.array([old_shares, end - start]),
        np.where(is_old_edge & ~is_only_piece, old_labels[old_line], new_labels[line]),
        np.fromiter((substring(*each, normalized=True) for each in bounds), object, len(line)),
    )


def _way_and_direction(labels: Array) -> Array:
    return np.asarray(2 * split_labels(labels)[0] + labels % 2)


def _lines_through(
    points: Array, point_ways: Array, edge_lines: Array, line_ways: Array
) -> tuple[Array, Array]:
    """The pairs of a point and a line of the same way and direction that passes through it."""
    point, line = shapely.STRtree(edge_lines).query(points, "dwithin", _SAME_PLACE_M / DEGREE_M)
    is_same_way = point_ways[point] == line_ways[line]
    return point[is_same_way], line[is_same_way]
