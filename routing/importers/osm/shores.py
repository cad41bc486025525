"""Areas from outlines that an extract has cut off. All shapes lie in a plane, in metres."""

from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from routing.support.arrays import Array

# The outward direction of each side of a box, in the order of shapely's bounds.
_OUTWARD = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])
_FRAME_MARGIN_M = 1
_MIN_OPEN_SEA_M = 5000
# A side of the frame that the coast heads for counts as nearer by this share of the frame's size.
# That is enough to decide between two sides at a corner.
_HEADING_WEIGHT = 0.02
_NUDGE_M = 0.01  # a step that is just enough to get off a line, or across it
_MAX_SAMPLED_SEGMENTS = 50_000
# A face is sea if this many times more of its shore has it on the right than on the left.
_MIN_SEA_TO_LAND_SHORE = 4
_MAX_LAND_SHARE_IN_SEA = 0.1
_STRAY_LAND_POINTS = 3  # so many may lie in any water, such as lamps on a bridge


def enclosed_area(lines: Array) -> tuple[Any, bool]:
    """The area within a multipolygon's ways, and whether gaps in them had to be bridged."""
    chains = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines)))
    ends = np.vstack(_end_points(chains[~shapely.is_closed(chains)]))
    bridges = []
    while len(ends):
        nearest = 1 + int(np.hypot(*(ends[1:] - ends[0]).T).argmin())
        bridges.append(shapely.LineString(ends[[0, nearest]]))
        ends = np.delete(ends, [0, nearest], axis=0)
    return shapely.build_area(shapely.union_all([*chains, *bridges])), bool(bridges)


def covers_land(area: Any, land_points: shapely.STRtree, share: float = 0) -> bool:
    """Whether an area covers more than `share` of the points that are known to be on land."""
    covered = len(land_points.query(area, "contains"))
    return covered > max(_STRAY_LAND_POINTS, share * len(land_points.geometries))


def sea(coastlines: Array, land_points: shapely.STRtree, bounds: Array) -> Array:
    """The polygons of the sea, which lies to the right of OSM's coastlines.

    The coast's loose ends are led to one another or to a frame around the data's `bounds`. That
    parts the frame into faces. One that is not clearly sea is left as land, since a town under
    water is worse than a missing bay.
    """
    chains = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(coastlines), True))
    if not len(chains):
        return np.zeros(0, object)
    closing_lines = _closing_lines(*_end_points(chains[~shapely.is_closed(chains)]), bounds)
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all([*chains, *closing_lines])]))
    right_m, left_m = _shore_lengths_m(faces, chains)
    sea_faces = faces[right_m > _MIN_SEA_TO_LAND_SHORE * left_m]
    is_sea = [not covers_land(face, land_points, _MAX_LAND_SHARE_IN_SEA) for face in sea_faces]
    return np.asarray(sea_faces[is_sea])


def _end_points(lines: Array) -> tuple[Array, Array]:
    """The first point of each line, and the last point of each."""
    first, last = (shapely.get_coordinates(shapely.get_point(lines, at)) for at in (0, -1))
    return first, last


def _closing_lines(starts: Array, ends: Array, bounds: Array) -> list[Any]:
    """The frame, and lines that leave no end of the coast loose.

    An end is joined to the nearest start of another piece of coast, if that is shorter than leading
    both to the frame. Every other one is led straight to a side of the frame.
    """
    frame = bounds + _FRAME_MARGIN_M * _OUTWARD.sum(axis=1)
    size_m = (frame[2:] - frame[:2]).max()
    loose_ends = np.vstack([starts, ends])
    to_sides_m = np.abs(np.tile(loose_ends, 2) - frame)
    headings = np.vstack([starts - ends, ends - starts])
    headings /= np.hypot(*headings.T)[:, None]
    sides = (to_sides_m - _HEADING_WEIGHT * size_m * headings @ _OUTWARD.T).argmin(axis=1)
    to_frame_m = to_sides_m[np.arange(len(loose_ends)), sides]

    closing_lines, is_loose = [], np.ones(len(loose_ends), bool)
    if len(starts):
        gaps_m, nearest = KDTree(starts).query(ends)
        for row in np.argsort(gaps_m):
            pair = np.array([len(starts) + row, nearest[row]], int)
            if is_loose[pair].all() and gaps_m[row] < to_frame_m[pair].sum():
                closing_lines.append(shapely.LineString(loose_ends[pair]))
                is_loose[pair] = False
    past_frame = loose_ends + (to_frame_m[:, None] + _NUDGE_M) * _OUTWARD[sides]
    closing_lines += map(shapely.LineString, np.stack([loose_ends, past_frame], axis=1)[is_loose])

    # Beyond a side that no coast crosses there is more of the same, such as an island's ocean.
    is_open = ~np.isin(range(len(frame)), sides[is_loose])
    frame += is_open * max(size_m / 2, _MIN_OPEN_SEA_M) * _OUTWARD.sum(axis=1)
    return [*closing_lines, shapely.box(*frame).exterior]


def _shore_lengths_m(faces: Array, chains: Array) -> list[Array]:
    """For each face: the length of sampled coast that has it on the right, and on the left."""
    points, chain = shapely.get_coordinates(chains, return_index=True)
    steps = np.diff(points, axis=0)
    rows = np.flatnonzero((np.diff(chain) == 0) & steps.any(axis=1))
    rows = rows[:: 1 + len(rows) // _MAX_SAMPLED_SEGMENTS]
    middles, lengths_m = points[rows] + steps[rows] / 2, np.hypot(*steps[rows].T)
    to_right = steps[rows, ::-1] * (1, -1) / lengths_m[:, None] * _NUDGE_M
    totals_m = []
    for beside in (middles + to_right, middles - to_right):
        face, segment = shapely.STRtree(shapely.points(beside)).query(faces, "contains")
        totals_m.append(np.bincount(face, lengths_m[segment], len(faces)))
    return totals_m
