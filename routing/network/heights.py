"""The heights along a line that follows edges."""

import numpy as np

from routing import sphere
from routing.arrays import Array, owners
from routing.network.model import Network


def heights_along_m(network: Network, stretches: Array, points: Array) -> Array:
    """For each row of a line's lat, lon. A gap in the elevation gets an even slope across it."""
    if not len(stretches):
        return np.full(len(points), np.nan)
    along_m = np.append(0, np.cumsum(sphere.distance_m(points[:-1], points[1:])))
    index = (stretches["point"].searchsorted(np.arange(len(points)), "right") - 1).clip(0)
    own = stretches[index]
    share = (along_m - along_m[own["point"]]) / network.edges.length_m[own["edge"]].clip(1e-9)
    fractions = (own["start"] + share).clip(own["start"], own["end"])
    fractions = np.where(own["edge"] & 1, 1 - fractions, fractions)
    # With the edges set apart along one axis, a single interpolation serves them all.
    shapes = network.shapes.take(stretches["edge"] >> 1)
    axis = 2.0 * owners(shapes.first_point) + shapes.fractions
    heights_m = np.interp(2 * index + fractions, axis, shapes.heights_m)
    if (is_known := ~np.isnan(heights_m)).any():
        heights_m = np.interp(along_m, along_m[is_known], heights_m[is_known])
    return np.asarray(heights_m)
