"""Where things lie. A box is south, west, north and east, and may reach past longitude 180."""

from collections.abc import Sequence

import numpy as np

from routing.network.model import Network
from routing.support import sphere
from routing.support.arrays import Array


def end_points_deg(network: Network, stretches: Array) -> Array:
    """The lat, lon of the junction that each stretch's edge leads to."""
    junctions = network.edges.head[stretches["edge"]]
    return np.asarray(network.junctions.points_e7[junctions] / sphere.E7)


def outer_corners(boxes: Sequence[Sequence[float]]) -> tuple[Array, Array]:
    """The southwest and the northeast corner of the box around some boxes, each as lat, lon."""
    corners = np.reshape(boxes, (-1, 2))
    return corners.min(axis=0), corners.max(axis=0)


def box_around(points_deg: Array, near_lon: float, stray_share: float = 0) -> list[float]:
    """The box around some rows of lat, lon, in the copy of the world that holds `near_lon`.

    On each side, it may leave out `stray_share` of the points.
    """
    points = np.column_stack([points_deg[:, 0], sphere.near_deg(points_deg[:, 1], near_lon)])
    return list(np.quantile(points, [stray_share, 1 - stray_share], axis=0).ravel().tolist())
