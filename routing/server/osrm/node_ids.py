"""The ids of the OSM nodes at the ends of the straight segments that roads are made of.

A directed edge is numbered `2 * edge` along its shape, and `2 * edge + 1` against it.
"""

import numpy as np

from routing.network.edge_labels import EdgeLabels
from routing.network.heights import NO_NODE_ID, only_nodes
from routing.network.model import Shapes
from routing.place import Waypoint
from routing.support import sphere
from routing.support.arrays import Array


def nodes_along(shapes: Shapes, stretches: Array, segment_count: int) -> Array:
    """A node id for each point of a leg's line. `stretches` are the leg's parts of edges.

    A leg may start or end within a segment, and that end then gets the node beyond it. A point
    that only carries a height repeats the node before it.
    """
    # These arrays are indexed by stretch, and hold rows of the shapes' points.
    edge, is_reversed = stretches["edge"] >> 1, (stretches["edge"] & 1) == 1
    lowest_row, highest_row = shapes.first_point[edge], shapes.first_point[edge + 1] - 1
    start_row = np.where(is_reversed, highest_row, lowest_row)
    for stretch in np.flatnonzero(stretches["start"] > 0).tolist():
        # The stretch starts within its edge, so skip the shape's points that lie before that.
        fractions = shapes.fractions[lowest_row[stretch] + 1 : highest_row[stretch]].astype(float)
        start = stretches["start"][stretch]
        if is_reversed[stretch]:
            start_row[stretch] -= (fractions >= 1 - start).sum()
        else:
            start_row[stretch] += (fractions <= start).sum()

    # These are indexed by the points of the leg's line.
    points = np.arange(segment_count + 1)
    stretch_of = stretches["point"].searchsorted(points, "right") - 1
    steps_into_stretch = points - stretches["point"][stretch_of]
    rows = start_row[stretch_of] + np.where(is_reversed[stretch_of], -1, 1) * steps_into_stretch
    rows = rows.clip(lowest_row[stretch_of], highest_row[stretch_of])
    if len(shapes.heights_m):
        steps = np.where(is_reversed[stretch_of], 1, -1)
        steps[-1] *= -1
        ends = np.where(steps > 0, highest_row[stretch_of], lowest_row[stretch_of])
        while (is_between := (shapes.node_ids[rows] == NO_NODE_ID) & (rows != ends)).any():
            rows += steps * is_between
    return np.asarray(shapes.node_ids[rows])


def nodes_around(shapes: Shapes, labels: EdgeLabels, waypoint: Waypoint) -> Array:
    """The two node ids of the segment that a waypoint lies on, in a direction that is open."""
    assert waypoint.edge is not None
    edge, is_reversed = divmod(labels.find_one(waypoint.edge), 2)
    line = only_nodes(shapes.take(np.array([edge])))
    corners = line.points_e7 / sphere.E7
    # Going by way of the waypoint makes no detour on the segment that holds it.
    away_m = sphere.distance_m(corners, np.array([waypoint.lat, waypoint.lon]))
    detours_m = away_m[:-1] + away_m[1:] - sphere.distance_m(corners[:-1], corners[1:])
    segment = detours_m.argmin()
    pair = line.node_ids[segment : segment + 2]
    return np.array(pair[::-1] if is_reversed else pair)
