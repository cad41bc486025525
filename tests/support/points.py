"""Locations that are hard to snap."""

import numpy as np

from routing.profiles.way_rules import FRAGMENT


def awkward_points(router):
    """Anywhere, so also on fragments; on junctions; close together on one edge; and unusable."""
    rng, (south, west, north, east) = np.random.default_rng(0), router.bounds
    anywhere = rng.uniform((south, west), (north, east), (22, 2))
    junctions = rng.choice(router.network.junctions.points_e7, 6) / 1e7
    network = router.network
    adrift = network.edges.head[2 * np.flatnonzero(network.access.flags & FRAGMENT)[::50]]
    junctions[-2:] = network.junctions.points_e7[adrift[:2]] / 1e7
    beside = np.concatenate([anywhere[:4], junctions[:4]]) + 3e-5
    return np.concatenate([anywhere, junctions, beside, [(0, 0)]])
