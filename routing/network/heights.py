"""The heights along a line that follows edges."""

import numpy as np

from routing.network.model import Network, Shapes
from routing.support import sphere
from routing.support.arrays import Array, owners


def heights_at_m(shapes: Shapes, edges: Array, fractions: Array) -> Array:
    """So far along each of these edges."""
    distinct, index = np.unique(edges, return_inverse=True)
    own = shapes.take(distinct)
    # With the edges set apart along one axis, a single interpolation serves them all.
    axis = 2.0 * owners(own.first_point) + own.fractions
    return np.asarray(np.interp(2 * index + fractions, axis, own.heights_m)) if len(axis) else axis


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
    heights_m = heights_at_m(network.shapes, own["edge"] >> 1, fractions)
    if (is_known := ~np.isnan(heights_m)).any():
        heights_m = np.interp(along_m, along_m[is_known], heights_m[is_known])
    return np.asarray(heights_m)
