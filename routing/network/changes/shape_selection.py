"""The edges that a polygon or a line stands for, and the parts of them that it closes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import EdgeParts
from routing.network.changes.summary import change_notice
from routing.network.closed_parts import parts_both_ways
from routing.network.model import Network, both_directions, require_coordinates
from routing.network.shapes import lines, linestrings, stretches_of
from routing.network.spatial import SAME_POINT_M, edges_in_box
from routing.support.arrays import Array, rows_of_items
from routing.support.sphere import DEGREE_M

# How far a line may be from the roads that it follows. The first suits a line that is made of the
# roads' own points, and the second one that is drawn by hand.
_BESIDE_M = 0.5, 12
# A line must follow this much of an edge, or half of a shorter edge or line.
_LEAST_FOLLOWED_M = 25
_LEAST_PARALLEL_COSINE = 0.75  # That is an angle of some 40 degrees.
_ROUNDING_M = 0.001  # A road that runs along a shape's outline is inside it, by this margin.


class _Selection(NamedTuple):
    """What one shape stands for."""

    edges: Array
    area: Any
    """The shape itself, or the band beside a line that follows the edges."""
    is_crossing: bool = False
    """Whether it is a line that only crosses the edges, and so covers no length of them."""


def edges_of_shapes(network: Network, shapes: Sequence[Any]) -> EdgeParts:
    """Both directions of the parts of edges that each shapely polygon or line stands for.

    A line that only crosses an edge stands for all of it.

    Raises:
        InputError: Something is no such shape, or none of them touches a road.
    """
    groups = []
    for row, selection in enumerate(_selections(network, shapes)):
        whole_edges = selection.edges
        if len(whole_edges) and not selection.is_crossing:
            whole_edges, edges, starts, ends = _covered_parts(network, selection, _ROUNDING_M)
            parts = EdgeParts.both_ways(edges, np.full(len(edges), row))
            groups.append(parts._replace(starts=starts.repeat(2), shares=(ends - starts).repeat(2)))
        groups.append(EdgeParts.both_ways(whole_edges, np.full(len(whole_edges), row)))
    return EdgeParts.joined(groups)


def closures_of_shapes(
    network: Network, shapes: Sequence[Any], *, is_avoided: bool
) -> tuple[Array, Array]:
    """The directed edges that shapes cover from end to end, and the covered parts of others.

    Raises:
        InputError: As for `edges_of_shapes`.
    """
    # The margin gives a crossing line a width, and puts a point on the outline inside the area.
    covered = [
        _covered_parts(network, selection, SAME_POINT_M)
        for selection in _selections(network, shapes)
        if len(selection.edges)
    ]
    whole_edges, edges, starts, ends = map(np.concatenate, zip(*covered, strict=True))
    return both_directions(whole_edges), parts_both_ways(edges, starts, ends, is_avoided)


def _selections(network: Network, shapes: Sequence[Any]) -> list[_Selection]:
    """One for each shape. Shapes that touch no road are reported."""
    require_coordinates(network)
    selections = [_selection(network, _checked(shape)) for shape in shapes]
    edge_counts = np.array([len(selection.edges) for selection in selections])
    where = f"road of this {network.about.profile} network"
    if not edge_counts.any():
        swapped = shapely.transform(shapes, np.fliplr)
        hint = "Check its place and its CRS."
        if any(len(_selection(network, shape).edges) for shape in swapped):
            hint = "Swap lat and lon? A shape's x is the longitude, and swapped it fits."
        raise InputError(f"The shape {quoted(shapes[0])} touches no {where}.", hint)
    if not edge_counts.all():
        change_notice(
            f"Shapes that touch no {where}: {np.sum(edge_counts == 0):,} of {len(edge_counts):,}."
        )
    return selections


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


def _selection(network: Network, shape: Any) -> _Selection:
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
                band = line.buffer(_BESIDE_M[-1], cap_style="flat")
                area = shapely.transform(band, lambda xy: xy / metres_per_degree + (west, south))
                return _Selection(edges[followed_m > 0], area)
    area = shapely.make_valid(shape)
    shapely.prepare(area)
    return _Selection(
        edges[shapely.intersects(area, roads)], area, shapely.get_dimensions(shape) == 1
    )


def _covered_parts(
    network: Network, selection: _Selection, margin_m: float
) -> tuple[Array, Array, Array, Array]:
    """What the area covers, once it has grown by a margin.

    Returns:
        The edges that are covered from end to end. Then, for each part of another edge, that edge
        and the fractions at which the part starts and ends.
    """
    area = selection.area.buffer(margin_m / DEGREE_M, quad_segs=1)
    shapely.prepare(area)
    west, _, east, _ = area.bounds
    whole_lines = lines(network.shapes, stretches_of(2 * selection.edges))
    roads = linestrings(*whole_lines, (west + east) / 2)
    is_partly_covered = ~shapely.covers(area, roads)
    edges = selection.edges[is_partly_covered]
    xy = shapely.get_coordinates(roads[is_partly_covered])

    # Each segment is cut by itself, since a point on a line that loops may lie at two fractions.
    shapes = network.shapes.take(edges)
    edge_of_point = rows_of_items(shapes.first_point)
    points = np.flatnonzero(edge_of_point[:-1] == edge_of_point[1:])
    segments = shapely.linestrings(np.stack([xy[points], xy[points + 1]], axis=1))
    segment, start_shares, end_shares = _covered_shares(segments, area)
    point, fractions = points[segment], shapes.fractions.astype(float)
    before, after = fractions[point], fractions[point + 1]
    starts, ends = (before * (1 - shares) + after * shares for shares in (start_shares, end_shares))
    return selection.edges[~is_partly_covered], edges[edge_of_point[point]], starts, ends


def _covered_shares(segments: Array, area: Any) -> tuple[Array, Array, Array]:
    """The segment of each piece inside an area, and the shares of it where that starts and ends."""
    touched = np.flatnonzero(shapely.intersects(area, segments) & (shapely.length(segments) > 0))
    insides = segments[touched]
    crosses_outline = ~shapely.covers(area, insides)
    insides[crosses_outline] = shapely.intersection(insides[crosses_outline], area)
    pieces, row = shapely.get_parts(insides, return_index=True)
    xy, piece = shapely.get_coordinates(pieces, return_index=True)
    segment = touched[row]
    shares = shapely.line_locate_point(
        segments[segment[piece]], shapely.points(xy), normalized=True
    )
    starts, ends = np.full(len(pieces), np.inf), np.full(len(pieces), -np.inf)
    np.minimum.at(starts, piece, shares)
    np.maximum.at(ends, piece, shares)
    is_piece = starts <= ends  # An empty intersection has no points.
    return segment[is_piece], starts[is_piece], ends[is_piece]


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
