"""Numbers and road geometry as short text. `static/lines.js` reads it back."""

import string
from collections.abc import Iterable
from typing import Any

import numpy as np

from routing.network.model import Network
from routing.network.shapes import lines
from routing.network.spatial import NO_EDGES
from routing.support import sphere
from routing.support.arrays import (
    Array,
    Texts,
    group_offsets,
    offsets,
    positions,
    positions_in_rows,
)

UNITS_PER_DEG = 250_000  # 44 cm, which is about a pixel at the closest zoom

# If the lines have more points than this for each edge that a scene may hold, they are smoothed.
_POINTS_PER_EDGE = 6
_MAX_SHAPE_POINTS = 1_000_000
_DIGITS = np.frombuffer(f"{string.ascii_letters}{string.digits}-_".encode(), np.uint8)
_DIGIT_BITS = 5
_MORE_DIGITS_BIT = 1 << _DIGIT_BITS


def pack(integers: Array) -> str:
    """Integers as text: the difference from each to the next, in a few base-64 digits.

    A difference has its sign in the lowest bit. Each digit holds five bits, lowest first, and a
    sixth that says whether more follow. No digit means anything to HTML, JSON or Jinja.
    """
    differences: Array = np.diff(integers.astype(np.int64), prepend=0)
    values = (differences << 1) ^ (differences >> 63)
    sizes = 1 + np.searchsorted(_MORE_DIGITS_BIT ** np.arange(1, 13), values, side="right")
    digits = np.repeat(values, sizes) >> _DIGIT_BITS * positions_in_rows(sizes)
    # Each of these still has the higher bits of its number, which show whether more digits follow.
    more_bits = _MORE_DIGITS_BIT * (digits >= _MORE_DIGITS_BIT)
    return str(_DIGITS[digits % _MORE_DIGITS_BIT + more_bits].tobytes(), "ascii")


def pack_points(points_deg: Array, near_lon: float) -> dict[str, str]:
    """Rows of lat, lon as two columns. Longitudes may pass 180, to stay near `near_lon`."""
    lat, lon = points_deg[:, 0], sphere.near_deg(points_deg[:, 1], near_lon)
    return {"lat": pack(np.rint(lat * UNITS_PER_DEG)), "lon": pack(np.rint(lon * UNITS_PER_DEG))}


def pack_lines(
    network: Network,
    stretches: Array,
    near_lon: float,
    max_edges: int,
    base_edges: Array = NO_EDGES,
) -> dict[str, Any]:
    """The shape and the name of each stretch of road.

    A stretch that the base map already draws, as one of the `base_edges`, borrows its shape. The
    column `borrowed` has twice its index there, plus one if it runs the other way, or else -1.
    """
    base_order = np.argsort(base_edges)
    base_rows = positions(base_edges[base_order], stretches["edge"] >> 1)
    is_borrowed = (base_rows >= 0) & is_whole(stretches)
    borrowed = np.full(len(stretches), -1)
    borrowed[is_borrowed] = (
        2 * base_order[base_rows[is_borrowed]] + stretches["edge"][is_borrowed] % 2
    )

    unborrowed = stretches[~is_borrowed]
    points, first = _coarsened(*lines(network.shapes, unborrowed), _POINTS_PER_EDGE * max_edges)
    ways, way = network.ways, network.edges.way[unborrowed["edge"] >> 1]
    is_named = np.diff(ways.texts.first_byte)[ways.name[way]] > 0
    names = np.where(is_named, ways.name[way], ways.ref[way])
    return pack_named_lines(points, first, ways.texts, names, near_lon) | {
        "borrowed": pack(borrowed) if is_borrowed.any() else None
    }


def pack_named_lines(
    points_deg: Array, first: Array, texts: Texts, names: Array, near_lon: float
) -> dict[str, Any]:
    """Lines, of which line i has `points_deg[first[i]:first[i + 1]]` and the text `names[i]`."""
    distinct, name = np.unique(names, return_inverse=True)
    return pack_points(points_deg, near_lon) | {
        "first": pack(first),
        "name": pack(name),
        "names": texts.take(distinct),
    }


def pack_shapes(shapes: Array, names: Iterable[Any], near_lon: float) -> dict[str, Any]:
    """Shapely's points, lines or areas, in the form of `pack_lines`.

    Each ring of an area is a line, and a point is a line of one. `name` is the shape of each line.
    """
    import shapely

    is_area = shapely.get_dimensions(shapes) == 2
    outlines = shapes.copy()
    outlines[is_area] = shapely.boundary(shapes[is_area])
    parts, owner = shapely.get_parts(outlines, return_index=True)
    points, part = shapely.get_coordinates(parts, return_index=True)
    points, first = _coarsened(points[:, ::-1], group_offsets(part, len(parts)), _MAX_SHAPE_POINTS)
    return pack_points(points, near_lon) | {
        "first": pack(first),
        "name": pack(owner),
        "names": list(map(str, names)),
    }


def pack_texts(texts: Iterable[str]) -> dict[str, Any]:
    """A column of texts, of which many may be the same."""
    code_of: dict[str, int] = {}
    codes = [code_of.setdefault(text, len(code_of)) for text in texts]
    return {"code": pack(np.array(codes)), "texts": list(code_of)}


def is_whole(stretches: Array) -> Array:
    """For each stretch, whether it covers all of its edge."""
    return np.asarray((stretches["start"] == 0) & (stretches["end"] == 1))


def _coarsened(points: Array, first: Array, max_points: int) -> tuple[Array, Array]:
    """Drop the smallest bends until the points are few enough, or only the lines' ends are left."""
    cell_deg = 8 / UNITS_PER_DEG
    while len(points) > max(max_points, 2 * (len(first) - 1)) and cell_deg < 360:
        is_retained = np.count_nonzero(np.diff(points // cell_deg, axis=0, prepend=0), axis=1) > 0
        is_retained[first[:-1]] = is_retained[first[1:] - 1] = True
        points, first = points[is_retained], offsets(is_retained)[first]
        cell_deg *= 2
    return points, first
