"""Ways across squares, which OSM draws only as outlines.

The shortest paths between a square's entrances lie in its visibility graph, whose vertices are the
entrances and the corners that jut into it. A greedy spanner keeps only a few links of that graph.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from scipy.sparse import csgraph, csr_array

from routing.importers.osm.opl import MISSING_E7
from routing.importers.osm.reader import OsmWays
from routing.support.arrays import Array, group_offsets, positions
from routing.support.sphere import DEGREE_M, E7

# A link is added only if the best path so far is longer than it by this factor, plus this much.
_MAX_DETOUR_FACTOR, _MAX_DETOUR_M = 1.08, 2
_MAX_ENTRANCES, _MAX_CORNERS = 80, 60  # the work grows with the square of their sum
_MIN_CORNER_SINE = 0.15  # a corner that turns by a smaller angle is not worth a vertex
_MARGIN_M = 0.2  # how far a link may stray outside the square


def ways_across(ways: OsmWays, outlines: Sequence[Sequence[int]]) -> Iterator[tuple[int, int, int]]:
    """For each new way: the index of its square, and the two rows of `ways.node_ids` at its ends.

    `outlines` has, for each square, the rows of the ways around it and its holes. Its entrances
    are the nodes that it shares with other ways.
    """
    ids, counts = np.unique(ways.node_ids, return_counts=True)
    uses_by_all_ways = counts[positions(ids, ways.node_ids)]
    for square, way_rows in enumerate(outlines):
        rows_by_way = [np.arange(*ways.first_node[way : way + 2]) for way in way_rows]
        rows = np.concatenate(rows_by_way)
        _, first_use, node, uses_by_square = np.unique(
            ways.node_ids[rows], return_index=True, return_inverse=True, return_counts=True
        )
        row_of_node = rows[first_use]
        is_entrance = uses_by_all_ways[row_of_node] > uses_by_square
        if is_entrance.sum() < 2 or (ways.points_e7[rows] == MISSING_E7).any():
            continue
        origin_e7 = ways.points_e7[rows[0]]
        points_m = (ways.points_e7[row_of_node].astype(float) - origin_e7) * (DEGREE_M / E7)
        points_m[:, 1] *= math.cos(math.radians(origin_e7[0] / E7))
        lines = np.split(node, np.cumsum([len(way) for way in rows_by_way])[:-1])
        for a, b in _short_cuts(points_m, [line for line in lines if len(line) > 1], is_entrance):
            yield square, row_of_node[a], row_of_node[b]


def _short_cuts(points_m: Array, lines: list[Array], is_entrance: Array) -> list[tuple[int, int]]:
    """A few straight links by which all entrances are joined nearly as well as they could be.

    The `lines` of the outline, and the pairs that are returned, hold indexes into `points_m`.
    """
    entrances = np.flatnonzero(is_entrance)
    entrances = entrances[:: math.ceil(len(entrances) / _MAX_ENTRANCES)]
    tail, head = np.concatenate([np.column_stack([line[:-1], line[1:]]) for line in lines]).T
    outline_graph = _graph(points_m, tail, head)
    apart_m = np.linalg.norm(points_m[entrances, None] - points_m[entrances], axis=2)
    around_m = csgraph.dijkstra(outline_graph, indices=entrances)[:, entrances]
    if not _is_detour(around_m, apart_m).any():
        return []
    area = shapely.build_area(
        shapely.union_all([shapely.linestrings(points_m[line]) for line in lines])
    )
    if area.is_empty:
        return []
    corners = np.setdiff1d(_reflex_corners(area, points_m), entrances)
    vertices = np.append(entrances, corners).astype(int)
    a, b = _useful_links(area, points_m[vertices], len(entrances))
    straight_m = np.hypot(*(points_m[vertices[a]] - points_m[vertices[b]]).T)

    # `best_m` holds the shortest distance so far between every two vertices.
    best_m, added = csgraph.dijkstra(outline_graph, indices=vertices)[:, vertices], []
    for link in np.argsort(straight_m).tolist():
        start, end, length_m = a[link], b[link], straight_m[link]
        if _is_detour(best_m[start, end], length_m):
            through_m = best_m[:, start, None] + length_m + best_m[end]
            best_m = np.minimum(best_m, np.minimum(through_m, through_m.T))
            added.append((vertices[start], vertices[end]))
    return added


def _useful_links(
    area: shapely.Geometry, vertices_m: Array, entrance_count: int
) -> tuple[Array, Array]:
    """The two ends of each link that lies on a shortest path between entrances, within the area.

    The entrances are the first of the vertices.
    """
    a, b = np.triu_indices(len(vertices_m), 1)
    inside = area.buffer(_MARGIN_M, join_style="mitre")
    shapely.prepare(inside)
    is_visible = shapely.covers(inside, shapely.linestrings(vertices_m[np.column_stack([a, b])]))
    a, b = a[is_visible], b[is_visible]

    _, predecessor = csgraph.dijkstra(
        _graph(vertices_m, a, b), indices=range(entrance_count), return_predecessors=True
    )
    # Walk the paths between all pairs of entrances back to their sources, all at once.
    is_used = np.zeros((len(vertices_m), len(vertices_m)), bool)
    source, vertex = np.indices((entrance_count, entrance_count)).reshape(2, -1)
    while len(source):
        previous = predecessor[source, vertex]
        goes_on = previous >= 0
        is_used[vertex[goes_on], previous[goes_on]] = True
        source, vertex = source[goes_on], previous[goes_on]
    is_useful = is_used[a, b] | is_used[b, a]
    return a[is_useful], b[is_useful]


def _reflex_corners(area: shapely.Geometry, points_m: Array) -> Array:
    """The indexes of the points that jut into the area. A shortest path bends only at those."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area.simplify(_MARGIN_M))))
    corners_m, sines = [], []
    for ring in rings:
        xy = shapely.get_coordinates(ring)[:-1]
        (x_in, y_in), (x_out, y_out) = (xy - np.roll(xy, 1, 0)).T, (np.roll(xy, -1, 0) - xy).T
        sines.append(
            (y_in * x_out - x_in * y_out) / (np.hypot(x_in, y_in) * np.hypot(x_out, y_out) + 1e-9)
        )
        corners_m.append(xy)
    sine = np.concatenate(sines)
    sharpest = np.argsort(-sine)[: min(_MAX_CORNERS, np.count_nonzero(sine > _MIN_CORNER_SINE))]
    gaps_m = np.abs(np.concatenate(corners_m)[sharpest, None] - points_m).sum(axis=2)
    return np.asarray(gaps_m.argmin(axis=1))


def _is_detour(path_m: Array, straight_m: Array) -> Array:
    return path_m > _MAX_DETOUR_FACTOR * straight_m + _MAX_DETOUR_M


def _graph(points_m: Array, tail: Array, head: Array) -> csr_array:
    """A graph of straight links both ways, in the form that SciPy takes without converting it."""
    tail, head = np.append(tail, head), np.append(head, tail)
    order, size = np.argsort(tail), len(points_m)
    # A sparse matrix may take a length of 0 for no link, so none is quite 0.
    length_m = np.hypot(*(points_m[tail] - points_m[head]).T) + 1e-6
    first = group_offsets(tail, size)
    return csr_array((length_m[order], head[order].astype(np.int32), first), shape=(size, size))
