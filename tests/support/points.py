"""Locations that are hard to snap."""

import numpy as np

from routing.profiles.road_flags import FRAGMENT


def awkward_points(router):
    """Rows of lat, lon that cover the special cases of snapping.

    There are random points, junctions (two of them cut off from the main network), points a few
    metres from some of the others, and last a point that is far outside the map.
    """
    rng, network = np.random.default_rng(0), router.network
    south, west, north, east = router.bounds
    anywhere = rng.uniform((south, west), (north, east), (22, 2))
    junctions = rng.choice(network.junctions.points_e7, 6) / 1e7
    cut_off_junctions = network.edges.head[
        2 * np.flatnonzero(network.access.flags & FRAGMENT)[::50]
    ]
    junctions[-2:] = network.junctions.points_e7[cut_off_junctions[:2]] / 1e7
    close_neighbours = np.concatenate([anywhere[:4], junctions[:4]]) + 3e-5
    return np.concatenate([anywhere, junctions, close_neighbours, [(0, 0)]])
