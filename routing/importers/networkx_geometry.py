"""Where the nodes and edges of a NetworkX graph lie.

A *link* is one of NetworkX's edges. The word *edge* is kept for the network's own edges, each of
which may stand for two opposite links.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
import shapely

from routing.errors import InputError, quoted
from routing.support.arrays import Array, offsets, positions_in_rows
from routing.support.sphere import E7

Link = tuple[Hashable, Hashable, dict[str, Any]]
"""The node that it leaves, the node that it enters, and its attributes."""

NO_LINK = -1

_MAX_COORDINATE = 1e15


def node_positions(graph: Any) -> tuple[Array | None, Array | None]:
    """The positions of the nodes, as a pair of which one half is None.

    For a graph on the Earth, the first half has rows of lat, lon in 1e-7 degrees. For any other,
    the second has rows of x, y, 0, which are all zero if the nodes have no coordinates.
    """
    plane_positions = np.zeros((len(graph), 3))
    for x_key, y_key in (("x", "y"), ("lon", "lat")):
        try:
            xy = np.array([(data[x_key], data[y_key]) for data in graph.nodes.values()], float)
        except (KeyError, TypeError, ValueError):
            continue
        if xy.ndim != 2 or not (np.abs(xy) < _MAX_COORDINATE).all():
            continue
        lat_lon = _to_lat_lon(graph, xy) if x_key == "x" else xy[:, ::-1]
        if _is_on_earth(lat_lon).all():
            return np.rint(lat_lon * E7).astype(np.int32), None
        plane_positions[:, :2] = xy
    return None, plane_positions


def link_lines(
    graph: Any, links: list[Link], ends_e7: Array, has_coordinates: bool
) -> tuple[Array, Array]:
    """The line of every link, from its first node to its second. Without a geometry it is straight.

    `ends_e7` has the positions of each link's two nodes. Returns `first_point` and `points_e7`,
    where link i has the points `points_e7[first_point[i]:first_point[i + 1]]`.
    """
    geometries = np.array([_geometry(*link) if has_coordinates else None for link in links], object)
    xy, link_of_vertex = shapely.get_coordinates(geometries, return_index=True)
    lat_lon = _to_lat_lon(graph, xy)
    bad_links = link_of_vertex[~_is_on_earth(lat_lon)]
    if len(bad_links):
        u, v, _ = links[bad_links[0]]
        raise InputError(
            f"The geometry of the edge from {quoted(u)} to {quoted(v)} is not in the graph's CRS."
        )
    vertices_e7 = np.rint(lat_lon * E7)
    vertex_counts = np.bincount(link_of_vertex, minlength=len(links))

    # Undirected graphs, and some tools, keep a geometry that runs against its link.
    with_geometry = np.flatnonzero(vertex_counts)
    starts_e7 = vertices_e7[offsets(vertex_counts)[with_geometry], None]
    gap_to_u, gap_to_v = np.abs(ends_e7[with_geometry] - starts_e7).sum(axis=2).T
    is_reversed = np.zeros(len(links), bool)
    is_reversed[with_geometry] = gap_to_v < gap_to_u
    from_start = positions_in_rows(vertex_counts)
    from_end = vertex_counts[link_of_vertex] - 1 - from_start
    index_in_line = np.where(is_reversed[link_of_vertex], from_end, from_start)

    first_point = offsets(np.maximum(vertex_counts, 2))
    points_e7 = np.zeros((first_point[-1], 2), np.int32)
    points_e7[first_point[link_of_vertex] + index_in_line] = vertices_e7
    points_e7[first_point[:-1]], points_e7[first_point[1:] - 1] = ends_e7[:, 0], ends_e7[:, 1]
    return first_point, points_e7


def pair_opposite_links(
    ends: Array, first_point: Array, points_e7: Array, labels: list[Any]
) -> Array:
    """For each edge to be made, its forward link, and its backward link or NO_LINK.

    Two links form a pair if they have equal `labels` and run opposite ways along the same line.
    """
    pairs: list[list[int]] = []
    unpaired: dict[Hashable, list[list[int]]] = {}
    first = first_point.tolist()
    for link, (u, v) in enumerate(ends.tolist()):
        line = points_e7[first[link] : first[link + 1]]
        if candidates := unpaired.get((v, u, line[::-1].tobytes(), labels[link])):
            candidates.pop()[1] = link
        else:
            pairs.append([link, NO_LINK])
            unpaired.setdefault((u, v, line.tobytes(), labels[link]), []).append(pairs[-1])
    return np.array(pairs, np.int64).reshape(-1, 2)


def _geometry(u: Hashable, v: Hashable, data: dict[str, Any]) -> Any:
    """A link's `geometry` attribute as a LineString, or None if it has none."""
    attribute = data.get("geometry")
    if not isinstance(attribute, str | shapely.Geometry):
        return None
    line = attribute
    if isinstance(attribute, str):  # GraphML holds it as WKT
        line = shapely.from_wkt(attribute, on_invalid="ignore")
    if isinstance(line, shapely.MultiLineString):
        line = shapely.line_merge(line)
    if not isinstance(line, shapely.LineString):
        raise InputError(
            f"The geometry of the edge from {quoted(u)} to {quoted(v)} is not one line."
        )
    return line


def _is_on_earth(lat_lon: Array) -> Array:
    return np.asarray((np.abs(lat_lon) <= (90, 180)).all(axis=1))


def _to_lat_lon(graph: Any, xy: Array) -> Array:
    """Rows of lat, lon from rows of x, y in the graph's `crs`, which is WGS 84 by default."""
    crs = graph.graph.get("crs")
    if crs is None or str(crs).lower() == "epsg:4326":
        return xy[:, ::-1]

    import pyproj

    try:
        transformer = pyproj.Transformer.from_crs(crs, "epsg:4326", always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise InputError(f"The graph's crs, {quoted(crs)}, cannot be used: {error}") from None
    lon, lat = transformer.transform(xy[:, 0], xy[:, 1])
    return np.column_stack([lat, lon])
