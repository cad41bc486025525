"""Where things lie. A box is south, west, north and east, and may reach past longitude 180."""

import numpy as np

from routing.network.model import Network
from routing.support import sphere
from routing.support.arrays import Array


def heads_deg(network: Network, stretches: Array) -> Array:
    junctions = network.edges.head[stretches["edge"]]
    return np.asarray(network.junctions.points_e7[junctions] / sphere.E7)


def box_around(points_deg: Array, near_lon: float, stray_share: float = 0) -> list[float]:
    points = np.column_stack([points_deg[:, 0], sphere.near_deg(points_deg[:, 1], near_lon)])
    return list(np.quantile(points, [stray_share, 1 - stray_share], axis=0).ravel().tolist())
