"""Where the nodes and edges of a NetworkX graph lie."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import shapely

from routing.errors import InputError, quoted
from routing.support.arrays import Array, offsets, spans
from routing.support.sphere import E7


def node_positions(graph: Any) -> tuple[Array | None, Array | None]:
    """Each node's lat, lon if the graph is on the Earth. If not, points in its plane instead."""
    plane = np.zeros((len(graph), 3))
    for x_key, y_key in (("x", "y"), ("lon", "lat")):
        try:
            xy = np.array([(data[x_key], data[y_key]) for data in graph.nodes.values()], float)
        except (KeyError, TypeError, ValueError):
            continue
        if xy.ndim != 2 or not (np.abs(xy) < 1e15).all():
            continue
        lat_lon = _to_lat_lon(graph, xy) if x_key == "x" else xy[:, ::-1]
        if (np.abs(lat_lon) <= (90, 180)).all():
            return np.rint(lat_lon * E7).astype(np.int32), None
        plane[:, :2] = xy
    return None, plane


def edge_points_e7(
    graph: Any, links: list[Any], ends_e7: Array, has_coordinates: bool
) -> tuple[Array, Array]:
    """Every link's line, from its first node to its second, as `first` and points."""
    lines = np.array([_line(*link) if has_coordinates else None for link in links], object)
    xy, link = shapely.get_coordinates(lines, return_index=True)
    lat_lon = _to_lat_lon(graph, xy)
    if len(astray := link[~(np.abs(lat_lon) <= (90, 180)).all(axis=1)]):
        u, v, _ = links[astray[0]]
        raise InputError(
            f"The geometry of the edge from {quoted(u)} to {quoted(v)} is not in the graph's CRS."
        )
    drawn_e7 = np.rint(lat_lon * E7)
    drawn_sizes = np.bincount(link, minlength=len(links))
    drawn_first = offsets(drawn_sizes)
    first = offsets(np.maximum(drawn_sizes, 2))

    # Undirected graphs, and some tools, keep a line that runs against its link.
    drawn = np.flatnonzero(drawn_sizes)
    gaps = np.abs(ends_e7[drawn] - drawn_e7[drawn_first[drawn], None]).sum(axis=2)
    is_backward = np.zeros(len(links), bool)
    is_backward[drawn] = gaps[:, 1] < gaps[:, 0]
    place = spans(0 * drawn_sizes, drawn_sizes)
    place = np.where(is_backward[link], drawn_sizes[link] - 1 - place, place)

    points_e7 = np.zeros((first[-1], 2), np.int32)
    points_e7[first[link] + place] = drawn_e7
    points_e7[first[:-1]], points_e7[first[1:] - 1] = ends_e7[:, 0], ends_e7[:, 1]
    return first, points_e7


def twins(ends: Array, first_point: Array, points_e7: Array, labels: list[Any]) -> Array:
    """Rows of a link, and the equally labelled one that runs back along its line, or else -1."""
    rows: list[list[int]] = []
    waiting: dict[Hashable, list[list[int]]] = {}
    first = first_point.tolist()
    for link, (u, v) in enumerate(ends.tolist()):
        line = points_e7[first[link] : first[link + 1]]
        if partners := waiting.get((v, u, line[::-1].tobytes(), labels[link])):
            partners.pop()[1] = link
        else:
            rows.append([link, -1])
            waiting.setdefault((u, v, line.tobytes(), labels[link]), []).append(rows[-1])
    return np.array(rows, np.int64).reshape(-1, 2)


def _line(u: Hashable, v: Hashable, data: dict[str, Any]) -> Any:
    line = given = data.get("geometry")
    if isinstance(given, str):  # as GraphML holds it
        line = shapely.from_wkt(given, on_invalid="ignore")
    if isinstance(line, shapely.MultiLineString):
        line = shapely.line_merge(line)
    if isinstance(given, str | shapely.Geometry) and not isinstance(line, shapely.LineString):
        raise InputError(
            f"The geometry of the edge from {quoted(u)} to {quoted(v)} is not one line."
        )
    return line if isinstance(line, shapely.LineString) else None


def _to_lat_lon(graph: Any, xy: Array) -> Array:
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
