"""Making lines share a place wherever they are meant to meet. docs/road-data.md has the rules."""

import numpy as np
from scipy.spatial import KDTree

from routing.importers.lines.plane import norms
from routing.importers.lines.segments import find_crossings, find_gaps, groups_of_short_lines
from routing.importers.lines.vertices import Lines, Places, any_member
from routing.search.graph import components
from routing.support.arrays import Array, rows_of_items

SAME_POINT_M = 0.05
"""Vertices this close are one point that was rounded in two ways."""

_ROUNDING_M = 0.001


def with_crossings(lines: Lines, places: Places) -> tuple[Lines, Places]:
    """Give a shared vertex to lines that cross, where both are on the same level."""
    crossings = find_crossings(lines, places)
    levels = lines.level[np.hstack([crossings.segments, crossings.segments + 1])]
    is_level = np.ptp(levels, axis=1) == 0
    segments, shares, xy = (column[is_level] for column in crossings)
    places, new_places = places.with_points(xy)
    return lines.with_vertices(segments.ravel(), shares.ravel(), new_places.repeat(2)), places


def with_close_places_merged(lines: Lines, places: Places, tolerance_m: float) -> Lines:
    """Merge ends that are within the tolerance, and vertices of different lines that all but meet.

    The two ends of a very short line stay apart, so that it keeps its length and its cost.
    """
    end_counts = np.bincount(lines.place[lines.ends].ravel(), minlength=places.size)
    ends = np.flatnonzero(end_counts)
    end_pairs = ends[_close_pairs(places.xyz_m[ends], tolerance_m)]
    vertex_pairs = _close_pairs(places.xyz_m, min(tolerance_m, SAME_POINT_M))
    line = rows_of_items(lines.first)[any_member(lines.place, places.size)]
    # The vertices of a densely drawn curve stay apart, but not crossings that were found twice.
    gaps_m = norms(np.subtract(*places.xyz_m[vertex_pairs.T]))
    must_merge = np.not_equal(*line[vertex_pairs].T) | (gaps_m < _ROUNDING_M)
    must_merge &= (np.bincount(lines.place, minlength=places.size) > 0)[vertex_pairs].all(axis=1)
    pairs = np.vstack([end_pairs, vertex_pairs[must_merge]])
    group = groups_of_short_lines(lines, places.size, 2 * tolerance_m)
    pairs = pairs[np.not_equal(*group[pairs].T)]
    if not len(pairs):
        return lines

    merged = components(places.size, *pairs.T, connection="weak")
    # Of the places that merge, the one at which most lines end stays where it is.
    involved = np.unique(pairs)
    involved = involved[np.lexsort((-end_counts[involved], merged[involved]))]
    _, first, group_of_involved = np.unique(merged[involved], True, True)
    new_place = np.arange(places.size)
    new_place[involved] = involved[first][group_of_involved]
    return lines._replace(place=new_place[lines.place]).without_repeats()


def with_ends_on_lines(lines: Lines, places: Places, tolerance_m: float) -> Lines:
    """Give each line a vertex at the ends that lie on it.

    Only a dead end may be off by the whole tolerance. Where lines already meet, a line that passes
    close by is more likely a bridge over that junction.
    """
    ends, is_dead_end = distinct_ends(lines, places.size)
    limits_m = np.where(is_dead_end, tolerance_m, min(tolerance_m, SAME_POINT_M))
    gaps = find_gaps(lines, places, ends, limits_m)
    return lines.with_vertices(gaps.segment, gaps.share, lines.place[gaps.end])


def distinct_ends(lines: Lines, place_count: int) -> tuple[Array, Array]:
    """One vertex for each place at which lines end, and whether that is a dead end."""
    ends = lines.ends.ravel()
    end_places = lines.place[ends]
    ends = ends[any_member(end_places, place_count)[end_places] == np.arange(len(ends))]
    return ends, lines.neighbour_counts(place_count)[lines.place[ends]] == 1


def _close_pairs(xyz_m: Array, distance_m: float) -> Array:
    # Without these refinements, the tree is built in half the time.
    tree = KDTree(xyz_m, balanced_tree=False, compact_nodes=False)
    return np.asarray(tree.query_pairs(distance_m, output_type="ndarray"))
