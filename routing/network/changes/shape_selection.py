"""The edges that a polygon or a line stands for."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import Pieces
from routing.network.model import Network, require_coordinates
from routing.network.shapes import lines, linestrings, stretches_of
from routing.network.spatial import edges_in_box
from routing.support.arrays import Array
from routing.support.progress import notice
from routing.support.sphere import DEGREE_M

_BESIDE_M = 0.5, 12  # a line made of the roads' own points, and one drawn by hand
_LEAST_FOLLOWED_M = 25  # of an edge, unless that is half of it
_LEAST_PARALLEL = 0.75  # the cosine of some 40 degrees


def edges_of_shapes(network: Network, shapes: Sequence[Any]) -> Pieces:
    """Refuses shapes of which none touches a road."""
    require_coordinates(network)
    found = [_edges_of(network, _checked(shape)) for shape in shapes]
    sizes = np.array([len(edges) for edges in found])
    where = f"road of this {network.about.profile} network"
    if not sizes.any():
        swapped = shapely.transform(shapes, np.fliplr)
        advice = "Check its place and its CRS."
        if any(len(_edges_of(network, shape)) for shape in swapped):
            advice = "Swap lat and lon? A shape's x is the longitude, and swapped it fits."
        raise InputError(f"The shape {quoted(shapes[0])} touches no {where}. {advice}")
    if not sizes.all():
        notice(f"Shapes that touch no {where}: {np.sum(sizes == 0):,} of {len(sizes):,}.")
    return Pieces.both_ways(np.concatenate(found), np.arange(len(shapes)).repeat(sizes))


def _checked(shape: Any) -> Any:
    if (
        not isinstance(shape, shapely.Geometry)
        or shapely.get_dimensions(shape) < 1
        or shape.is_empty
    ):
        raise InputError(
            f"{quoted(shape)} stands for no roads. Give way ids, street names, rows of "
            "Router.edges, or shapely polygons or lines."
        )
    if not np.abs(shape.bounds).max() <= 360:
        raise InputError(f"Cannot use {quoted(shape)}: x and y must be longitude and latitude.")
    return shape


def _edges_of(network: Network, shape: Any) -> Array:
    """Those that a polygon touches. Those that a line follows, or else those that it crosses."""
    west, south, east, north = shape.bounds
    scale = DEGREE_M * np.array([max(0.01, math.cos(math.radians(south))), 1])
    margin = _BESIDE_M[-1] / scale[0]
    edges = edges_in_box(network.tree, south - margin, west - margin, north + margin, east + margin)
    roads = linestrings(*lines(network.shapes, stretches_of(2 * edges)), (west + east) / 2)
    if shapely.get_dimensions(shape) == 1:
        line, flat = (
            shapely.transform(own, lambda xy: (xy - (west, south)) * scale)
            for own in (shape, roads)
        )
        for beside_m in _BESIDE_M:
            followed_m = _followed_m(line, flat, beside_m)
            if followed_m.sum() >= line.length / 2:
                return edges[followed_m > 0]
    area = shapely.make_valid(shape)
    shapely.prepare(area)
    return edges[shapely.intersects(area, roads)]  # type: ignore[no-any-return]


def _followed_m(line: Any, roads: Array, beside_m: float) -> Array:
    """By road: for how long it runs alongside a line, if that is enough to count. All in metres."""
    band, followed_m = line.buffer(beside_m, cap_style="flat"), np.zeros(len(roads))
    shapely.prepare(band)
    near = np.flatnonzero(shapely.intersects(band, roads))
    parts, road = shapely.get_parts(shapely.intersection(roads[near], band), return_index=True)
    xy, part = shapely.get_coordinates(parts, return_index=True)
    # A road that only crosses the band gets no further along the line.
    along_m = shapely.line_locate_point(line, shapely.points(xy))
    step_m, gain_m = np.hypot(*np.diff(xy, axis=0).T), np.abs(np.diff(along_m))
    is_parallel = (part[1:] == part[:-1]) & (gain_m >= _LEAST_PARALLEL * step_m)
    np.add.at(followed_m, near[road[part[1:]]], step_m * is_parallel)
    least_m = np.minimum(min(_LEAST_FOLLOWED_M, line.length / 2), shapely.length(roads) / 2)
    return np.where(followed_m >= least_m, followed_m, 0)
