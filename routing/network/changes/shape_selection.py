"""The edges that a polygon or a line stands for."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import EdgeParts
from routing.network.model import Network, require_coordinates
from routing.network.shapes import lines, linestrings, stretches_of
from routing.network.spatial import edges_in_box
from routing.support.arrays import Array
from routing.support.progress import notice
from routing.support.sphere import DEGREE_M

# How far a line may be from the roads that it follows. The first suits a line that is made of the
# roads' own points, and the second one that is drawn by hand.
_BESIDE_M = 0.5, 12
_LEAST_FOLLOWED_M = (
    25  # A line must follow this much of an edge, or half of a shorter edge or line.
)
_LEAST_PARALLEL_COSINE = 0.75  # That is an angle of some 40 degrees.


def edges_of_shapes(network: Network, shapes: Sequence[Any]) -> EdgeParts:
    """Both directions of the edges that each shapely polygon or line stands for.

    Raises:
        InputError: Something is no such shape, or none of them touches a road.
    """
    require_coordinates(network)
    edges_by_shape = [_edges_of(network, _checked(shape)) for shape in shapes]
    edge_counts = np.array([len(edges) for edges in edges_by_shape])
    where = f"road of this {network.about.profile} network"
    if not edge_counts.any():
        swapped = shapely.transform(shapes, np.fliplr)
        hint = "Check its place and its CRS."
        if any(len(_edges_of(network, shape)) for shape in swapped):
            hint = "Swap lat and lon? A shape's x is the longitude, and swapped it fits."
        raise InputError(f"The shape {quoted(shapes[0])} touches no {where}.", hint)
    if not edge_counts.all():
        notice(
            f"Shapes that touch no {where}: {np.sum(edge_counts == 0):,} of {len(edge_counts):,}."
        )
    return EdgeParts.both_ways(
        np.concatenate(edges_by_shape), np.arange(len(shapes)).repeat(edge_counts)
    )


def _checked(shape: Any) -> Any:
    if (
        not isinstance(shape, shapely.Geometry)
        or shapely.get_dimensions(shape) < 1
        or shape.is_empty
    ):
        raise InputError(
            f"{quoted(shape)} stands for no roads.",
            "Give way ids, street names, rows of Router.edges, or shapely polygons or lines.",
        )
    if not np.abs(shape.bounds).max() <= 360:
        raise InputError(f"Cannot use {quoted(shape)}: x and y must be longitude and latitude.")
    return shape


def _edges_of(network: Network, shape: Any) -> Array:
    """The edges that a polygon touches, or that a line follows, or else that the line crosses."""
    west, south, east, north = shape.bounds
    metres_per_degree = DEGREE_M * np.array([max(0.01, math.cos(math.radians(south))), 1])
    margin = _BESIDE_M[-1] / metres_per_degree[0]
    edges = edges_in_box(network.tree, south - margin, west - margin, north + margin, east + margin)
    roads = linestrings(*lines(network.shapes, stretches_of(2 * edges)), (west + east) / 2)
    if shapely.get_dimensions(shape) == 1:
        line, roads_m = (
            shapely.transform(geometry, lambda xy: (xy - (west, south)) * metres_per_degree)
            for geometry in (shape, roads)
        )
        for beside_m in _BESIDE_M:
            followed_m = _followed_m(line, roads_m, beside_m)
            if followed_m.sum() >= line.length / 2:
                return edges[followed_m > 0]
    area = shapely.make_valid(shape)
    shapely.prepare(area)
    return edges[shapely.intersects(area, roads)]  # type: ignore[no-any-return]


def _followed_m(line: Any, roads: Array, beside_m: float) -> Array:
    """By road, how far it runs alongside a line, or 0 if that is too little to count.

    The coordinates of both are in metres.
    """
    band, followed_m = line.buffer(beside_m, cap_style="flat"), np.zeros(len(roads))
    shapely.prepare(band)
    near = np.flatnonzero(shapely.intersects(band, roads))
    parts, road = shapely.get_parts(shapely.intersection(roads[near], band), return_index=True)
    xy, part = shapely.get_coordinates(parts, return_index=True)
    # A road that only crosses the band gets no further along the line.
    along_m = shapely.line_locate_point(line, shapely.points(xy))
    step_m, gain_m = np.hypot(*np.diff(xy, axis=0).T), np.abs(np.diff(along_m))
    is_parallel = (part[1:] == part[:-1]) & (gain_m >= _LEAST_PARALLEL_COSINE * step_m)
    np.add.at(followed_m, near[road[part[1:]]], step_m * is_parallel)
    least_m = np.minimum(min(_LEAST_FOLLOWED_M, line.length / 2), shapely.length(roads) / 2)
    return np.where(followed_m >= least_m, followed_m, 0)
