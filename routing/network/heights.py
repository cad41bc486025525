"""The heights along a line that follows edges."""

import numpy as np

from routing.network.model import Network, Shapes
from routing.support import sphere
from routing.support.arrays import Array, int32_offsets, rows_of_items

NO_NODE_ID = 0
"""The node id of a point that was put between two nodes to carry a height."""


def only_nodes(shapes: Shapes) -> Shapes:
    """The same lines, without the points that only carry a height."""
    if not (len(shapes.heights_m) and len(shapes.node_ids)):
        return shapes
    is_node = shapes.node_ids != NO_NODE_ID
    is_node[shapes.first_point[:-1]] = is_node[shapes.first_point[1:] - 1] = True
    first_point = int32_offsets(is_node)[shapes.first_point]
    return Shapes(first_point, *(column[is_node] for column in shapes[1:]))


def heights_at_m(shapes: Shapes, edges: Array, fractions: Array) -> Array:
    """The height at the given fraction of each of these edges."""
    distinct_edges, edge_row = np.unique(edges, return_inverse=True)
    lines = shapes.take(distinct_edges)
    # With the edges set apart along one axis, a single interpolation serves them all.
    axis = 2.0 * rows_of_items(lines.first_point) + lines.fractions
    if not len(axis):
        return np.zeros(0)
    return np.asarray(np.interp(2 * edge_row + fractions, axis, lines.heights_m))


def heights_along_m(network: Network, stretches: Array, points: Array) -> Array:
    """The height of each point of a line, given as rows of lat, lon, that follows `stretches`.

    A gap in the elevation data gets an even slope across it.
    """
    if not len(stretches):
        return np.full(len(points), np.nan)
    along_m = np.append(0, np.cumsum(sphere.distance_m(points[:-1], points[1:])))
    rows = (stretches["point"].searchsorted(np.arange(len(points)), "right") - 1).clip(0)
    stretch = stretches[rows]  # By point, the stretch that it lies on.
    edge_length_m = network.edges.length_m[stretch["edge"]].clip(1e-9)
    share = (along_m - along_m[stretch["point"]]) / edge_length_m
    fractions = (stretch["start"] + share).clip(stretch["start"], stretch["end"])
    fractions = np.where(stretch["edge"] & 1, 1 - fractions, fractions)
    heights_m = heights_at_m(network.shapes, stretch["edge"] >> 1, fractions)
    is_known = ~np.isnan(heights_m)
    if is_known.any():
        heights_m = np.interp(along_m, along_m[is_known], heights_m[is_known])
    return np.asarray(heights_m)
