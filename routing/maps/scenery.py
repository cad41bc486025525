"""The water, green, railways and place names of a view, within a fixed share of a page's size."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.importers.osm.scenery_tags import ShapeKind
from routing.maps.packing import pack, pack_named_lines, pack_points
from routing.network.model import Network
from routing.network.scenery import E6, Scenery, SceneryPieces
from routing.support import sphere
from routing.support.arrays import Array, rows_of_items, take_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_POINTS = 80_000
"""How many points the shapes of one view may have. Each takes four to six bytes."""

MAX_LABEL_BYTES = 100_000

_LINE_COST_POINTS = 2  # a line takes as many bytes as this many points, beside its own
_LABEL_COST_BYTES = 16  # what a label takes beside its name
_FIGURE_COLOURS = {ShapeKind.WOOD: "#edf3e8", ShapeKind.PARK: "#e2efda", ShapeKind.WATER: "#d6e7f3"}


class _Lines(NamedTuple):
    """Lines and the rings of areas, in the order of painting."""

    piece: Array
    """For each line, its row of `Scenery.pieces`."""
    first_point: Array
    """Line i has the points `points_deg[first_point[i]:first_point[i + 1]]`."""
    points_deg: Array
    is_whole: bool
    """Whether a closer view would show no more."""


def scenery_scene(network: Network, bounds: list[float]) -> dict[str, Any] | None:
    """The `scenery` of a base map for `static/basemap.js`, or None if the network has none."""
    scenery = _scenery_of(network)
    if scenery is None:
        return None
    box_e6, near_lon = _aligned(scenery, bounds)
    lines, labels = _lines_in(scenery.pieces, box_e6), scenery.labels
    names = scenery.pieces.name[lines.piece]
    in_view = np.flatnonzero(_overlaps(labels.points_e6, labels.points_e6, box_e6))
    shown = in_view[: MAX_LABEL_BYTES // _LABEL_COST_BYTES]
    texts = scenery.texts.take(labels.name[shown])
    sizes = np.cumsum([len(json.dumps(text)) + _LABEL_COST_BYTES for text in texts])
    shown = shown[sizes <= MAX_LABEL_BYTES]
    return {
        "lines": pack_named_lines(
            lines.points_deg, lines.first_point, scenery.texts, names, near_lon
        ),
        "kind": pack(scenery.pieces.kind[lines.piece]),
        "labels": pack_points(labels.points_e6[shown] / E6, near_lon)
        | {
            "names": texts[: len(shown)],
            "kind": pack(labels.kind[shown]),
            "zoom": pack(labels.zoom[shown]),
        },
        "is_whole": lines.is_whole and len(shown) == len(in_view),
    }


def draw_scenery(axes: "Axes", network: Network, bounds: list[float]) -> None:
    """Paint the water, parks and woods of a box beneath all else, on axes of lon and lat."""
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    scenery = _scenery_of(network)
    if scenery is None:
        return
    box_e6, near_lon = _aligned(scenery, bounds)
    lines = _lines_in(scenery.pieces, box_e6)
    lat, lon = lines.points_deg.T
    xy = np.column_stack([sphere.near_deg(lon, near_lon), lat])
    codes = np.full(len(xy), Path.LINETO)
    codes[lines.first_point[:-1]] = Path.MOVETO
    kinds = scenery.pieces.kind[lines.piece][rows_of_items(lines.first_point)]
    for kind, colour in _FIGURE_COLOURS.items():
        is_of_kind = kinds == kind
        if is_of_kind.any():
            path = Path(xy[is_of_kind], codes[is_of_kind])
            axes.add_artist(PathPatch(path, facecolor=colour, linewidth=0, zorder=0))


def _scenery_of(network: Network) -> Scenery | None:
    return network.scenery.get() if network.scenery else None


def _aligned(scenery: Scenery, bounds: list[float]) -> tuple[Array, float]:
    """Reconcile a box with the scenery, which near longitude 180 may be 360 degrees away.

    Returns the box in the scenery's longitudes and units, and a longitude in the box's copy of the
    world near which to draw the scenery.
    """
    first_lons_e6 = np.append(scenery.pieces.points_e6[:1, 1], scenery.labels.points_e6[:1, 1])
    scenery_lon = first_lons_e6[0] / E6 if len(first_lons_e6) else 0
    near_lon = float(sphere.near_deg(np.array(scenery_lon), (bounds[1] + bounds[3]) / 2))
    return (bounds + (scenery_lon - near_lon) * np.array([0, 1, 0, 1])) * E6, near_lon


def _overlaps(low: Array, high: Array, box: Array) -> Array:
    """For each box with these southwest and northeast corners, whether it touches `box`."""
    south, west, north, east = box
    return np.asarray(
        (low[:, 0] <= north) & (low[:, 1] <= east) & (high[:, 0] >= south) & (high[:, 1] >= west)
    )


def _lines_in(pieces: SceneryPieces, box_e6: Array) -> _Lines:
    """The lines of a box, at the finest level of detail that loses no shape of a coarser one."""
    level = len(pieces.first_piece) - 2
    rows, left_out = _pieces_in(pieces, level, box_e6)
    while level > 0:
        finer_rows, finer_left_out = _pieces_in(pieces, level - 1, box_e6)
        if (pieces.last_level[finer_left_out] >= level).any():
            break
        level, rows, left_out = level - 1, finer_rows, finer_left_out
    rows = rows[np.argsort(pieces.kind[rows], kind="stable")]
    first_line, lines = take_rows(pieces.first_line, rows)
    first_point, points = take_rows(pieces.first_point, lines)
    points_deg = pieces.points_e6[points] / E6
    return _Lines(
        rows[rows_of_items(first_line)], first_point, points_deg, level == 0 and not len(left_out)
    )


def _pieces_in(pieces: SceneryPieces, level: int, box_e6: Array) -> tuple[Array, Array]:
    """The rows of a level's pieces in a box: the most prominent that fit, and the others."""
    start, end = pieces.first_piece[level : level + 2]
    boxes = pieces.boxes_e6[start:end]
    rows = start + np.flatnonzero(_overlaps(boxes[:, :2], boxes[:, 2:], box_e6))
    first, last = pieces.first_line[rows], pieces.first_line[rows + 1]
    costs = (
        pieces.first_point[last] - pieces.first_point[first] + _LINE_COST_POINTS * (last - first)
    )
    fits = np.cumsum(costs) <= MAX_POINTS
    return rows[fits], rows[~fits]
