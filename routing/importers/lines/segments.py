"""Geometric searches among the segments of lines: what an end lies near, and what crosses."""

from typing import NamedTuple

import numpy as np
import shapely

from routing.importers.lines.box_search import PointIndex
from routing.importers.lines.plane import norms, on_ellipsoid_m
from routing.importers.lines.vertices import Lines, Places
from routing.search.graph import components
from routing.support.arrays import Array, joined_ranges, positions_in_rows, rows_of_items

_SEGMENTS_PER_BOX = 8
_QUERIES_PER_SLICE = 1 << 14  # This bounds the memory of the pairs that are examined.
# A plane's scale differs with the direction and the place, so searches in it reach further.
_SCALE_MARGIN = 2
# An end near another line is no gap if short lines already join the two, by a way of up to about
# this many times the largest gap allowed.
_DETOUR_FACTOR = 2


class Gaps(NamedTuple):
    """Ends that lie near a line. Every field is by pair of an end and a line."""

    end: Array
    """The vertex at which a line ends."""
    segment: Array
    """The nearest segment of the line that it lies near."""
    share: Array
    """How far along that segment the nearest point lies."""
    gap_m: Array

    def take(self, rows: Array) -> "Gaps":
        return Gaps._make(column[rows] for column in self)

    def shortest_by(self, groups: Array) -> "Gaps":
        """Only the shortest gap of each group."""
        order = np.lexsort((self.gap_m, groups))
        return self.take(order[np.diff(groups[order], prepend=-1) != 0])


class Crossings(NamedTuple):
    """Points at which segments cross. Every field has a row for each crossing."""

    segments: Array
    """The two segments."""
    shares: Array
    """How far along each of the two it lies."""
    xy: Array


def find_gaps(lines: Lines, places: Places, ends: Array, limits_m: Array) -> Gaps:
    """The lines within some distance of each of the `ends`, apart from those it already leads to.

    An end may lie near its own line, as that of a turning loop does.
    """
    slices = [Gaps(*np.zeros((2, 0), np.int64), *np.zeros((2, 0)))]
    if not len(ends):
        return slices[0]
    line, xy = rows_of_items(lines.first), places.xy.take(lines.place, axis=0)
    own_segment = np.where(ends == lines.first[line[ends]], ends, ends - 1)
    reaches = _SCALE_MARGIN * limits_m * _units_per_metre(lines, places, own_segment)
    detour_m = _DETOUR_FACTOR * limits_m.max()
    group = groups_of_short_lines(lines, places.size, detour_m)
    first_segment, segment_counts, low, high = _boxes_of_segments(lines, xy)
    index, margin, end_places = PointIndex(xy[ends]), reaches.max(), lines.place[ends]

    for start in range(0, len(low), _QUERIES_PER_SLICE):
        boxes = slice(start, start + _QUERIES_PER_SLICE)
        box, row = index.in_boxes(low[boxes] - margin, high[boxes] + margin)
        counts = segment_counts[boxes][box]
        row, segment = row.repeat(counts), joined_ranges(first_segment[boxes][box], counts)
        # Most segments that are found merely begin or end at the end's own place.
        end_place = end_places[row]
        is_other = (lines.place[segment] != end_place) & (lines.place[segment + 1] != end_place)
        row, segment = row[is_other], segment[is_other]

        tail = xy.take(segment, axis=0)
        step, to_end = xy.take(segment + 1, axis=0) - tail, xy.take(ends[row], axis=0) - tail
        share = (np.einsum("ij,ij->i", to_end, step) / norms(step) ** 2).clip(0, 1)
        offset = share[:, None] * step
        near = np.flatnonzero(norms(to_end - offset) <= reaches[row])
        row, end = row[near], ends[row[near]]
        nearest_m = on_ellipsoid_m(places.plane.to_degrees(tail[near] + offset[near]))
        gaps = Gaps(
            end, segment[near], share[near], norms(nearest_m - places.xyz_m[lines.place[end]])
        )
        is_joined = _is_close_along_lines(lines, line, group, gaps, detour_m)
        slices.append(gaps.take((gaps.gap_m <= limits_m[row]) & ~is_joined))
    gaps = Gaps._make(map(np.concatenate, zip(*slices, strict=True)))
    return gaps.shortest_by(gaps.end << 32 | line[gaps.segment])


def find_crossings(lines: Lines, places: Places) -> Crossings:
    """Where segments that share no place cross or touch. Those that overlap do not count."""
    segments = lines.segments
    ends = np.column_stack([lines.place[segments], lines.place[segments + 1]])
    tail, head = places.xy[ends[:, 0]], places.xy[ends[:, 1]]
    shapes, step = shapely.linestrings(np.stack([tail, head], axis=1)), head - tail
    tree, slices = shapely.STRtree(shapes), []
    for start in range(0, len(segments), _QUERIES_PER_SLICE):
        a, b = tree.query(shapes[start : start + _QUERIES_PER_SLICE])
        a += start
        a, b = a[a < b], b[a < b]
        are_apart = (ends[a, :, None] != ends[b, None, :]).all(axis=(1, 2))
        a, b = a[are_apart], b[are_apart]
        between, sine = tail[b] - tail[a], _cross(step[a], step[b])
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = np.column_stack([_cross(between, step[b]), _cross(between, step[a])])
            shares /= sine[:, None]
        # The margin keeps rounding from losing a crossing that falls on a vertex.
        is_crossing = (np.abs(shares - 0.5) <= 0.5 + 1e-9).all(axis=1)
        is_crossing &= np.abs(sine) > 1e-6 * norms(step[a]) * norms(step[b])
        a, b, shares = a[is_crossing], b[is_crossing], shares[is_crossing].clip(0, 1)
        xy = tail[a] + shares[:, :1] * step[a]
        slices.append((segments[np.column_stack([a, b])], shares, xy))
    return Crossings._make(map(np.concatenate, zip(*slices, strict=True)))


def groups_of_short_lines(lines: Lines, place_count: int, max_length_m: float) -> Array:
    """By place, a number that it shares with those that short lines lead to."""
    short_ends = lines.place[lines.ends[lines.lengths_m <= max_length_m]]
    return components(place_count, *short_ends.T, connection="weak")


def _is_close_along_lines(
    lines: Lines, line: Array, group: Array, gaps: Gaps, detour_m: float
) -> Array:
    """Whether the far side of each gap is only a short way from its end, along the lines.

    `line` is by vertex, and `group` is from `groups_of_short_lines`.
    """
    before_m, after_m = lines.along_m[gaps.segment], lines.along_m[gaps.segment + 1]
    along_m = before_m + gaps.share * (after_m - before_m)
    other_line = line[gaps.segment]
    other_ends = np.array([lines.first[other_line], lines.first[other_line + 1] - 1])
    is_close = np.abs(lines.along_m[other_ends] - along_m) <= detour_m
    is_linked = group[lines.place[other_ends]] == group[lines.place[gaps.end]]
    return np.asarray((is_close & is_linked).any(axis=0))


def _boxes_of_segments(lines: Lines, xy: Array) -> tuple[Array, Array, Array, Array]:
    """Short runs of segments: the first of each, how many it has, and the corners of its box."""
    segment_counts = np.diff(lines.first) - 1
    box_counts = -(-segment_counts // _SEGMENTS_PER_BOX)
    segments_before = positions_in_rows(box_counts) * _SEGMENTS_PER_BOX
    first = lines.first[:-1].repeat(box_counts) + segments_before
    counts = np.minimum(segment_counts.repeat(box_counts) - segments_before, _SEGMENTS_PER_BOX)
    last_xy = xy.take(first + counts, axis=0)
    low = np.minimum(np.minimum.reduceat(xy, first), last_xy)
    high = np.maximum(np.maximum.reduceat(xy, first), last_xy)
    return first, counts, low, high


def _units_per_metre(lines: Lines, places: Places, segments: Array) -> Array:
    """The scale of the plane along each of these segments."""
    tail, head = lines.place[segments], lines.place[segments + 1]
    lengths_m = norms(places.xyz_m[head] - places.xyz_m[tail]).clip(1e-3)
    return np.asarray(norms(places.xy[head] - places.xy[tail]) / lengths_m)


def _cross(a: Array, b: Array) -> Array:
    return np.asarray(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])
