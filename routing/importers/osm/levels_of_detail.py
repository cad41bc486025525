"""Scenery's shapes, simplified and cut up for every scale at which a map may show them."""

from collections.abc import Callable, Iterator

import numpy as np
import shapely

from routing.importers.osm.scenery_tags import Shape
from routing.network.scenery import Pieces
from routing.support.arrays import Array, offsets

_TOLERANCES_M = 0.5 * 4.0 ** np.arange(7)  # by level: the size of the bends that are smoothed
_LEAST_SIZE = 6  # of a shape, in tolerances of its level
# By kind, what a size counts for. Without its short links a railway would fall apart.
_PROMINENCE = {Shape.STREAM: 0.1, Shape.RIVER: 8, Shape.RAILWAY: 8, Shape.WATER: 2}
_MOST_PIECE_POINTS = 1000


def pieces_of(shapes: Array, kinds: Array, names: Array, to_e6: Callable[[Array], Array]) -> Pieces:
    """`shapes` are valid and in metres, which `to_e6` turns into the points of `Pieces`."""
    sizes_m = np.where(kinds <= Shape.WATER, np.sqrt(shapely.area(shapes)), shapely.length(shapes))
    sizes_m *= np.array([_PROMINENCE.get(kind, 1) for kind in Shape])[kinds]
    order = np.argsort(-sizes_m, kind="stable")
    last_level = np.searchsorted(_LEAST_SIZE * _TOLERANCES_M, sizes_m[order]) - 1
    levels = list(_levels(shapes[order], last_level, to_e6))
    feature, boxes_e6, line_counts, point_counts, points_e6 = map(
        np.concatenate, zip(*levels, strict=True)
    )
    return Pieces(
        first_piece=offsets(np.array([len(level[0]) for level in levels])),
        kind=kinds[order[feature]],
        name=names[order[feature]],
        last_level=last_level[feature],
        boxes_e6=boxes_e6,
        first_line=offsets(line_counts),
        first_point=offsets(point_counts),
        points_e6=points_e6,
    )


def _levels(
    shapes: Array, last_level: Array, to_e6: Callable[[Array], Array]
) -> Iterator[tuple[Array, ...]]:
    """Of each level's pieces: their shapes' rows, boxes, counts of lines and points, and points."""
    for level, tolerance_m in enumerate(_TOLERANCES_M):
        shapes = shapes[: np.count_nonzero(last_level >= level)]
        # Small holes go this way, and what is left of an area is valid.
        shapes = shapely.simplify(shapes, tolerance_m, preserve_topology=False)
        pieces, feature = _cut_small(shapes)
        is_area = shapely.get_dimensions(pieces) == 2
        rings, area = shapely.get_rings(shapely.orient_polygons(pieces), return_index=True)
        piece = np.append(area, np.flatnonzero(~is_area))
        lines = np.append(rings, pieces[~is_area])[np.argsort(piece, kind="stable")]
        yield (
            feature,
            to_e6(shapely.bounds(pieces).reshape(-1, 2)).reshape(-1, 4),
            np.bincount(piece, minlength=len(pieces)),
            shapely.get_num_coordinates(lines),
            to_e6(shapely.get_coordinates(lines)),
        )


def _cut_small(shapes: Array) -> tuple[Array, Array]:
    """Single polygons and lines of few points each, in order, and the row that each comes from."""
    dimensions, rows = shapely.get_dimensions(shapes), np.arange(len(shapes))
    pieces, sources = [], []
    while True:
        shapes, owner = shapely.get_parts(shapes, return_index=True)
        is_kept = shapely.get_dimensions(shapes) == dimensions[rows[owner]]
        is_kept &= ~shapely.is_empty(shapes)
        shapes, rows = shapes[is_kept], rows[owner[is_kept]]
        low, high = np.hsplit(shapely.bounds(shapes), 2)
        is_large = shapely.get_num_coordinates(shapes) > _MOST_PIECE_POINTS
        is_large &= (high - low).max(axis=1) > 1  # so that the halving is sure to end
        pieces.append(shapes[~is_large])
        sources.append(rows[~is_large])
        if not is_large.any():
            order = np.argsort(np.concatenate(sources), kind="stable")
            return np.concatenate(pieces)[order], np.concatenate(sources)[order]
        shapes, rows, low, high = shapes[is_large], rows[is_large], low[is_large], high[is_large]
        is_cut = np.eye(2, dtype=bool)[(high - low).argmax(axis=1)]
        middle = (low + high) / 2
        halves = (
            shapely.box(*(low - 1).T, *np.where(is_cut, middle, high + 1).T),
            shapely.box(*np.where(is_cut, middle, low - 1).T, *(high + 1).T),
        )
        shapes, rows = shapely.intersection(shapes, halves).ravel(), np.tile(rows, 2)
