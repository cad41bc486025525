"""Scenery's shapes, simplified and cut up for every scale at which a map may show them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import shapely

from routing.importers.osm.scenery_tags import ShapeKind
from routing.network.scenery import SceneryPieces
from routing.support.arrays import Array, offsets

# For each level, from the finest on: how far a simplified line may stray from the true one.
_TOLERANCES_M = 0.5 * 4.0 ** np.arange(7)
_MIN_SIZE_IN_TOLERANCES = 6  # a smaller shape is left out of a level
# The size of a shape is multiplied by this. A railway would fall apart without its short links.
_PROMINENCE = {ShapeKind.STREAM: 0.1, ShapeKind.RIVER: 8, ShapeKind.RAILWAY: 8, ShapeKind.WATER: 2}
_MAX_PIECE_POINTS = 1000


class _Level(NamedTuple):
    """The pieces at one level of detail. A piece has one line, or one for each ring of an area."""

    shape_rows: Array
    """For each piece, the shape that it is a part of."""
    boxes_e6: Array
    line_counts: Array
    """For each piece, how many lines it has."""
    point_counts: Array
    """For each line, how many points it has."""
    points_e6: Array


def pieces_of(
    shapes: Array, kinds: Array, names: Array, to_e6: Callable[[Array], Array]
) -> SceneryPieces:
    """The pieces of all shapes at every level, the most prominent first.

    The `shapes` must be valid, and in metres. `to_e6` turns their points into those of
    `SceneryPieces`.
    """
    sizes_m = np.where(
        kinds <= ShapeKind.WATER, np.sqrt(shapely.area(shapes)), shapely.length(shapes)
    )
    sizes_m *= np.array([_PROMINENCE.get(kind, 1) for kind in ShapeKind])[kinds]
    order = np.argsort(-sizes_m, kind="stable")
    last_level = np.searchsorted(_MIN_SIZE_IN_TOLERANCES * _TOLERANCES_M, sizes_m[order]) - 1
    levels = list(_levels(shapes[order], last_level, to_e6))
    joined = _Level(*map(np.concatenate, zip(*levels, strict=True)))
    return SceneryPieces(
        first_piece=offsets(np.array([len(level.shape_rows) for level in levels])),
        kind=kinds[order[joined.shape_rows]],
        name=names[order[joined.shape_rows]],
        last_level=last_level[joined.shape_rows],
        boxes_e6=joined.boxes_e6,
        first_line=offsets(joined.line_counts),
        first_point=offsets(joined.point_counts),
        points_e6=joined.points_e6,
    )


def _levels(shapes: Array, last_level: Array, to_e6: Callable[[Array], Array]) -> Iterator[_Level]:
    """Each level, simplified from the one before. The `shapes` come in descending order of size."""
    for level, tolerance_m in enumerate(_TOLERANCES_M):
        shapes = shapes[: np.count_nonzero(last_level >= level)]
        # Without `preserve_topology` small holes vanish, and what is left of an area is valid.
        shapes = shapely.simplify(shapes, tolerance_m, preserve_topology=False)
        pieces, shape_rows = _cut_into_pieces(shapes)
        is_area = shapely.get_dimensions(pieces) == 2
        rings, area = shapely.get_rings(shapely.orient_polygons(pieces), return_index=True)
        piece = np.append(area, np.flatnonzero(~is_area))
        lines = np.append(rings, pieces[~is_area])[np.argsort(piece, kind="stable")]
        yield _Level(
            shape_rows=shape_rows,
            boxes_e6=to_e6(shapely.bounds(pieces).reshape(-1, 2)).reshape(-1, 4),
            line_counts=np.bincount(piece, minlength=len(pieces)),
            point_counts=shapely.get_num_coordinates(lines),
            points_e6=to_e6(shapely.get_coordinates(lines)),
        )


def _cut_into_pieces(shapes: Array) -> tuple[Array, Array]:
    """Halve the shapes until each piece is one polygon or line with few enough points.

    Returns the pieces in the order of their shapes, and the row of the shape of each.
    """
    dimensions, rows = shapely.get_dimensions(shapes), np.arange(len(shapes))
    pieces, sources = [], []
    while True:
        shapes, owner = shapely.get_parts(shapes, return_index=True)
        # Cutting an area can leave stray lines, and cutting a line stray points.
        is_kept = shapely.get_dimensions(shapes) == dimensions[rows[owner]]
        is_kept &= ~shapely.is_empty(shapes)
        shapes, rows = shapes[is_kept], rows[owner[is_kept]]
        low, high = np.hsplit(shapely.bounds(shapes), 2)
        is_large = shapely.get_num_coordinates(shapes) > _MAX_PIECE_POINTS
        is_large &= (high - low).max(axis=1) > 1  # so that the halving is sure to end
        pieces.append(shapes[~is_large])
        sources.append(rows[~is_large])
        if not is_large.any():
            order = np.argsort(np.concatenate(sources), kind="stable")
            return np.concatenate(pieces)[order], np.concatenate(sources)[order]
        shapes, rows, low, high = shapes[is_large], rows[is_large], low[is_large], high[is_large]
        is_long_axis = np.eye(2, dtype=bool)[(high - low).argmax(axis=1)]
        middle = (low + high) / 2
        halves = (
            shapely.box(*(low - 1).T, *np.where(is_long_axis, middle, high + 1).T),
            shapely.box(*np.where(is_long_axis, middle, low - 1).T, *(high + 1).T),
        )
        shapes, rows = shapely.intersection(shapes, halves).ravel(), np.tile(rows, 2)
