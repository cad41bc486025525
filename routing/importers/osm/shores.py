"""Areas from outlines that an extract has cut off. All shapes lie in a plane, in metres."""

from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from routing.support.arrays import Array

_OUTWARD = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])  # by the sides of shapely's bounds
_LEAST_FRAME_MARGIN_M = 1
_LEAST_OPEN_SEA_M = 5000
_HEADING_WEIGHT = 0.02  # of the frame's size: enough to decide between two sides at a corner
_BESIDE_M = 0.01
_MOST_VOTERS = 50_000
_MAJORITY = 4
_MOST_FLOODED_SHARE = 0.1
_STRAY_LAND_POINTS = 3  # lamps on a bridge, say


def enclosed(lines: Array) -> tuple[Any, bool]:
    """The area within a multipolygon's ways, and whether gaps in them had to be bridged."""
    chains = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines)))
    ends = np.vstack(_tips(chains[~shapely.is_closed(chains)]))
    bridges = []
    while len(ends):
        nearest = 1 + int(np.hypot(*(ends[1:] - ends[0]).T).argmin())
        bridges.append(shapely.LineString(ends[[0, nearest]]))
        ends = np.delete(ends, [0, nearest], axis=0)
    return shapely.build_area(shapely.union_all([*chains, *bridges])), bool(bridges)


def floods(area: Any, land: shapely.STRtree, share: float = 0) -> bool:
    """Whether some water would cover more than this share of the points known to be on land."""
    covered = len(land.query(area, "contains"))
    return covered > max(_STRAY_LAND_POINTS, share * len(land.geometries))


def sea(coastlines: Array, land: shapely.STRtree, bounds: Array) -> Array:
    """The polygons of the sea, which lies to the right of OSM's coastlines.

    The coast's loose ends are led to one another or to a frame around the data's `bounds`. That
    parts the frame into faces. One that is not clearly sea stays dry, as a flooded town is worse
    than a missing bay.
    """
    chains = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(coastlines), True))
    if not len(chains):
        return np.zeros(0, object)
    closures = _closures(*_tips(chains[~shapely.is_closed(chains)]), bounds)
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all([*chains, *closures])]))
    right_m, left_m = _shore_lengths_m(faces, chains)
    wet = faces[right_m > _MAJORITY * left_m]
    return np.asarray(wet[[not floods(face, land, _MOST_FLOODED_SHARE) for face in wet]])


def _tips(lines: Array) -> tuple[Array, Array]:
    """The first points, and the last."""
    first, last = (shapely.get_coordinates(shapely.get_point(lines, at)) for at in (0, -1))
    return first, last


def _closures(starts: Array, ends: Array, bounds: Array) -> list[Any]:
    """Lines that leave no end of the coast loose, and the frame."""
    frame = bounds + _LEAST_FRAME_MARGIN_M * _OUTWARD.sum(axis=1)
    size_m = (frame[2:] - frame[:2]).max()
    tips = np.vstack([starts, ends])
    to_sides_m = np.abs(np.tile(tips, 2) - frame)
    headings = np.vstack([starts - ends, ends - starts])
    headings /= np.hypot(*headings.T)[:, None]
    sides = (to_sides_m - _HEADING_WEIGHT * size_m * headings @ _OUTWARD.T).argmin(axis=1)
    to_frame_m = to_sides_m[np.arange(len(tips)), sides]

    closures, is_loose = [], np.ones(len(tips), bool)
    if len(starts):
        gaps_m, nearest = KDTree(starts).query(ends)
        for row in np.argsort(gaps_m):
            pair = np.array([len(starts) + row, nearest[row]], int)
            if is_loose[pair].all() and gaps_m[row] < to_frame_m[pair].sum():
                closures.append(shapely.LineString(tips[pair]))
                is_loose[pair] = False
    past_frame = tips + (to_frame_m[:, None] + _BESIDE_M) * _OUTWARD[sides]
    closures += map(shapely.LineString, np.stack([tips, past_frame], axis=1)[is_loose])

    # Beyond a side that no coast crosses there is more of the same, such as an island's ocean.
    is_open = ~np.isin(range(len(frame)), sides[is_loose])
    frame += is_open * max(size_m / 2, _LEAST_OPEN_SEA_M) * _OUTWARD.sum(axis=1)
    return [*closures, shapely.box(*frame).exterior]


def _shore_lengths_m(faces: Array, chains: Array) -> list[Array]:
    """How much of a sample of the coast has each face on its right, and how much on its left."""
    points, chain = shapely.get_coordinates(chains, return_index=True)
    steps = np.diff(points, axis=0)
    rows = np.flatnonzero((np.diff(chain) == 0) & steps.any(axis=1))
    rows = rows[:: 1 + len(rows) // _MOST_VOTERS]
    middles, lengths_m = points[rows] + steps[rows] / 2, np.hypot(*steps[rows].T)
    to_right = steps[rows, ::-1] * (1, -1) / lengths_m[:, None] * _BESIDE_M
    totals_m = []
    for beside in (middles + to_right, middles - to_right):
        face, voter = shapely.STRtree(shapely.points(beside)).query(faces, "contains")
        totals_m.append(np.bincount(face, lengths_m[voter], len(faces)))
    return totals_m
