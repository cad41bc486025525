"""The OSM nodes at the ends of the straight segments that roads are made of."""

import numpy as np

from routing.network.model import Shapes
from routing.place import Waypoint
from routing.support import sphere
from routing.support.arrays import Array


def nodes_along(shapes: Shapes, stretches: Array, segment_count: int) -> Array:
    """One for each point of a leg's line. Those of its ends may lie beyond them."""
    edge, is_reversed = stretches["edge"] >> 1, stretches["edge"] & 1 == 1
    low, high = shapes.first_point[edge], shapes.first_point[edge + 1] - 1
    first = np.where(is_reversed, high, low)
    for row in np.flatnonzero(stretches["start"] > 0).tolist():
        inner = shapes.fractions[low[row] + 1 : high[row]].astype(float)
        start = stretches["start"][row]
        first[row] += -(inner >= 1 - start).sum() if is_reversed[row] else (inner <= start).sum()
    rows = np.arange(segment_count + 1)
    own = stretches["point"].searchsorted(rows, "right") - 1
    points = first[own] + np.where(is_reversed[own], -1, 1) * (rows - stretches["point"][own])
    return np.asarray(shapes.node_ids[points.clip(low[own], high[own])])


def nodes_around(shapes: Shapes, point: Waypoint) -> Array:
    """Those of the segment that a waypoint lies on, in a direction that is open."""
    assert point.edge is not None
    rows = slice(*shapes.first_point[point.edge >> 1 :][:2])
    corners = shapes.points_e7[rows] / sphere.E7
    away_m = sphere.distance_m(corners, np.array([point.lat, point.lon]))
    detours_m = away_m[:-1] + away_m[1:] - sphere.distance_m(corners[:-1], corners[1:])
    pair = shapes.node_ids[rows][detours_m.argmin() :][:2]
    return np.array(pair[::-1] if point.edge & 1 else pair)
