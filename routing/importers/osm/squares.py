"""Ways across squares, which OSM draws only as their rims."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from scipy.sparse import csgraph, csr_array

from routing.importers.osm.reader import MISSING_E7, Ways
from routing.support.arrays import Array, group_offsets, positions
from routing.support.sphere import DEGREE_M, E7

_DETOUR, _DETOUR_M = 1.08, 2  # a way is added only where the best so far is longer than this
_MOST_ENTRANCES, _MOST_CORNERS = 80, 60
_LEAST_BEND = 0.15  # the sine of the angle of a corner that is worth walking round
_MARGIN_M = 0.2


def crossings(ways: Ways, squares: Sequence[Sequence[int]]) -> Iterator[tuple[int, int, int]]:
    """For each new way: its square, and the rows of `ways.node_ids` at its ends.

    A square is given as the rows of its rims. Its entrances are the nodes that other ways share.
    """
    ids, counts = np.unique(ways.node_ids, return_counts=True)
    uses = counts[positions(ids, ways.node_ids)]
    for square, rims in enumerate(squares):
        rings = [np.arange(*ways.first_node[rim : rim + 2]) for rim in rims]
        rows = np.concatenate(rings)
        _, first, node, own_uses = np.unique(
            ways.node_ids[rows], return_index=True, return_inverse=True, return_counts=True
        )
        is_entrance = uses[rows[first]] > own_uses
        if is_entrance.sum() < 2 or (ways.points_e7[rows] == MISSING_E7).any():
            continue
        points = ways.points_e7[rows[first]].astype(float) - ways.points_e7[rows[0]]
        points *= DEGREE_M / E7
        points[:, 1] *= math.cos(math.radians(ways.points_e7[rows[0], 0] / E7))
        lines = np.split(node, np.cumsum([len(ring) for ring in rings])[:-1])
        for a, b in _short_cuts(points, [line for line in lines if len(line) > 1], is_entrance):
            yield square, rows[first[a]], rows[first[b]]


def _short_cuts(points_m: Array, rims: list[Array], is_entrance: Array) -> list[tuple[int, int]]:
    """A few straight ways by which all entrances are joined nearly as well as they could be."""
    entrances = np.flatnonzero(is_entrance)
    entrances = entrances[:: -(-len(entrances) // _MOST_ENTRANCES)]
    tail, head = np.concatenate([np.column_stack([rim[:-1], rim[1:]]) for rim in rims]).T
    by_rim = _graph(points_m, tail, head)
    apart_m = np.linalg.norm(points_m[entrances, None] - points_m[entrances], axis=2)
    if not _is_detour(csgraph.dijkstra(by_rim, indices=entrances)[:, entrances], apart_m).any():
        return []
    area = shapely.build_area(
        shapely.union_all([shapely.linestrings(points_m[rim]) for rim in rims])
    )
    if area.is_empty:
        return []
    stops = np.append(entrances, np.setdiff1d(_corners(area, points_m), entrances)).astype(int)
    a, b = np.triu_indices(len(stops), 1)
    inside = area.buffer(_MARGIN_M, join_style="mitre")
    shapely.prepare(inside)
    is_free = shapely.covers(inside, shapely.linestrings(points_m[stops[np.column_stack([a, b])]]))
    a, b = a[is_free], b[is_free]
    straight_m = np.hypot(*(points_m[stops[a]] - points_m[stops[b]]).T)

    # Only what lies on a best way between two entrances is of use.
    across = _graph(points_m[stops], a, b)
    _, before = csgraph.dijkstra(across, indices=range(len(entrances)), return_predecessors=True)
    is_used = np.zeros((len(stops), len(stops)), bool)
    source, at = np.indices((len(entrances), len(entrances))).reshape(2, -1)
    while (goes_on := before[source, at] >= 0).any():
        source, at = source[goes_on], at[goes_on]
        is_used[at, before[source, at]] = True
        at = before[source, at]
    useful = np.flatnonzero(is_used[a, b] | is_used[b, a])

    best_m, added = csgraph.dijkstra(by_rim, indices=stops)[:, stops], []
    for pair in useful[np.argsort(straight_m[useful])].tolist():
        start, end, length_m = a[pair], b[pair], straight_m[pair]
        if _is_detour(best_m[start, end], length_m):
            through_m = best_m[:, start, None] + length_m + best_m[end]
            best_m = np.minimum(best_m, np.minimum(through_m, through_m.T))
            added.append((stops[start], stops[end]))
    return added


def _corners(area: shapely.Geometry, points_m: Array) -> Array:
    """The points that jut into the area, the sharpest first. A best way bends only at those."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area.simplify(_MARGIN_M))))
    corners, sines = [], []
    for ring in rings:
        xy = shapely.get_coordinates(ring)[:-1]
        (x_in, y_in), (x_out, y_out) = (xy - np.roll(xy, 1, 0)).T, (np.roll(xy, -1, 0) - xy).T
        sines.append(
            (y_in * x_out - x_in * y_out) / (np.hypot(x_in, y_in) * np.hypot(x_out, y_out) + 1e-9)
        )
        corners.append(xy)
    sine = np.concatenate(sines)
    sharpest = np.argsort(-sine)[: min(_MOST_CORNERS, np.count_nonzero(sine > _LEAST_BEND))]
    gaps_m = np.abs(np.concatenate(corners)[sharpest, None] - points_m).sum(axis=2)
    return np.asarray(gaps_m.argmin(axis=1))


def _is_detour(way_m: Array, straight_m: Array) -> Array:
    return way_m > _DETOUR * straight_m + _DETOUR_M


def _graph(points_m: Array, tail: Array, head: Array) -> csr_array:
    """Straight links both ways, in the form that SciPy takes without converting it."""
    tail, head = np.append(tail, head), np.append(head, tail)
    order, size = np.argsort(tail), len(points_m)
    length_m = np.hypot(*(points_m[tail] - points_m[head]).T) + 1e-6
    first = group_offsets(tail, size)
    return csr_array((length_m[order], head[order].astype(np.int32), first), shape=(size, size))
