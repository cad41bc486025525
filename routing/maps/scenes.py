"""Routes, isochrones and roads as the JSON values that the drawing code reads.

Long columns are packed as text, and every scene is capped. One that leaves something out says so
in its `note`. Bounds are south, west, north and east, and may reach past longitude 180.
"""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from routing import sphere
from routing.arrays import Array
from routing.maps.classes import ranks_of, thinned
from routing.maps.packing import pack, pack_lines, pack_points
from routing.network.model import Network, require_coordinates
from routing.network.shapes import stretches_of
from routing.network.spatial import edges_in_box

if TYPE_CHECKING:
    from routing.engine.locations import Waypoint
    from routing.engine.trace import Trace
    from routing.isochrone import Isochrone
    from routing.route import Route

Scene = dict[str, Any]

MAX_EXPLORED_EDGES = 120_000
"""In one search or isochrone."""
MAX_COMPARED_EDGES = 300_000
"""In all the searches of one page."""
MAX_PAGE_ROADS = 100_000
"""In the base map of a saved page."""
MAX_VIEW_ROADS = 40_000
"""In the base map of one view of the served page."""

_POINTS_PER_EDGE = 5  # what a cap on edges allows in points, before bends are smoothed
_WHOLE_NETWORK_EDGES = 25_000  # a network up to this size is drawn whole, wherever the trip is
_LEAST_MARGIN_M = 1500
_COST_DIGITS = 4
_COST_UNITS = {"time": "s", "distance": "m"}


def route_scene(route: "Route", max_edges: int = MAX_EXPLORED_EDGES) -> Scene:
    """A route with its figures, and its search if that was traced."""
    points, near_lon = route.coordinates, route.waypoints[0].lon
    scene: Scene = {
        "kind": "route",
        "title": route.algorithm,
        "optimal": route.optimal,
        "cost": route.cost,
        "cost_unit": _COST_UNITS.get(route.network.meaning.metric, ""),
        "distance_m": _known(route.distance_m),
        "duration_s": _known(route.duration_s),
        "settled": route.stats.settled,
        "time_s": route.stats.time_s,
        "line": pack_points(points, near_lon),
        "waypoints": [_waypoint(point, near_lon) for point in route.waypoints],
        "search": None,
        "note": "",
    }
    if route.trace is not None:
        rows = _first_visits(route.trace)
        drawn, scene["note"] = _capped(route.network, route.trace.stretches[rows], max_edges)
        scene["search"] = _search(route, route.trace, rows[drawn], max_edges)
        # Only what was settled counts: one open ferry or shortcut can reach very far.
        is_settled = route.trace.rows["settled"] >= 0
        reached = _far_ends_deg(route.network, route.trace.stretches[is_settled])
        points = np.concatenate([points, reached])
    return scene | {"bounds": _bounds(points, near_lon)}


def comparison_scenes(routes: "Mapping[str, Route]") -> list[Scene]:
    """A scene for each route. Small searches leave their share of the cap to the large ones."""
    sizes = {
        title: len(_first_visits(route.trace)) if route.trace else 0
        for title, route in routes.items()
    }
    scenes, room = {}, MAX_COMPARED_EDGES
    for title in sorted(sizes, key=sizes.__getitem__):
        share = min(MAX_EXPLORED_EDGES, room // (len(sizes) - len(scenes)))
        scenes[title] = route_scene(routes[title], share) | {"title": str(title)}
        room -= min(share, sizes[title])
    return [scenes[title] for title in routes]


def isochrone_scene(isochrone: "Isochrone") -> Scene:
    """The areas of an isochrone, and its roads in the order in which they are reached."""
    import shapely

    network, near_lon = isochrone.network, isochrone.origin.lon
    seconds = np.rint(60 * np.asarray(isochrone.minutes_at_end))
    rows = np.argsort(seconds, kind="stable")
    rows = rows[_first_of_each_road(isochrone.stretches[rows])]
    drawn, note = _capped(network, isochrone.stretches[rows], MAX_EXPLORED_EDGES)
    rows = rows[drawn]

    areas = []
    for minutes, area in zip(
        isochrone.polygons["minutes"], isochrone.polygons.geometry, strict=True
    ):
        rings = shapely.get_rings(shapely.get_parts(area))
        packed = [pack_points(shapely.get_coordinates(ring)[:, ::-1], near_lon) for ring in rings]
        areas.append({"minutes": float(minutes), "rings": packed})
    outline = shapely.get_coordinates(isochrone.polygons.geometry)[:, ::-1]
    max_points = _POINTS_PER_EDGE * MAX_EXPLORED_EDGES
    return {
        "kind": "isochrone",
        "title": "Isochrone",
        "origin": _waypoint(isochrone.origin, near_lon),
        "areas": areas,
        "lines": pack_lines(network, isochrone.stretches[rows], near_lon, max_points),
        "seconds": pack(seconds[rows]),
        "bounds": _bounds(np.vstack([outline, [isochrone.origin.lat, near_lon]]), near_lon),
        "note": note,
    }


def roads_scene(
    network: Network,
    south: float,
    west: float,
    north: float,
    east: float,
    max_edges: int = MAX_VIEW_ROADS,
) -> Scene:
    """The roads in a box, for a base map."""
    require_coordinates(network)
    edges = edges_in_box(network.tree, south, west, north, east)
    ranks = ranks_of(network, edges)
    drawn = thinned(ranks, max_edges)
    drawn = drawn[np.argsort(-ranks[drawn], kind="stable")]  # main roads are painted last
    stretches = stretches_of(2 * edges[drawn].astype(np.int64))
    return {
        "lines": pack_lines(network, stretches, (west + east) / 2, _POINTS_PER_EDGE * max_edges),
        "rank": pack(ranks[drawn]),
        "count": len(drawn),
        "note": _thinning_note("The base map shows", len(drawn), len(edges), max_edges),
    }


def roads_around(network: Network, scenes: Sequence[Scene]) -> Scene:
    """The base map of a saved page: what lies around its scenes."""
    corners = np.reshape([scene["bounds"] for scene in scenes], (-1, 2))
    low, high = corners.min(axis=0), corners.max(axis=0)
    # A window is seldom the shape of the trip, so the margin goes by the trip's longer side.
    degree_m = sphere.DEGREE_M * np.array([1, max(0.01, math.cos(math.radians(low[0])))])
    margin_deg = max(_LEAST_MARGIN_M, 0.75 * ((high - low) * degree_m).max()) / degree_m
    edge_count = len(network.edges.way)
    if edge_count <= _WHOLE_NETWORK_EDGES:
        margin_deg = np.array([180, 180])
    (south, west), (north, east) = low - margin_deg, high + margin_deg
    roads = roads_scene(network, south, west, north, east, MAX_PAGE_ROADS)
    if roads["count"] < edge_count and not roads["note"]:
        roads["note"] = "The base map shows only the roads nearby."
    return roads


def _search(route: "Route", trace: "Trace", drawn: Array, max_edges: int) -> Scene:
    rows, near_lon = trace.rows[drawn], route.waypoints[0].lon
    cost_grain = 10.0 ** (math.floor(math.log10(route.cost or 1)) + 1 - _COST_DIGITS)
    max_points = _POINTS_PER_EDGE * max_edges
    return {
        "step_count": trace.step_count,
        "lines": pack_lines(route.network, trace.stretches[drawn], near_lon, max_points),
        "side": pack(rows["side"]),
        "opened": pack(rows["opened"]),
        # The number of steps after which a row is settled: more than there are, if it never is.
        "closed": pack(np.where(rows["settled"] < 0, trace.step_count, rows["settled"]) + 1),
        "cost_grain": cost_grain,
        "g": pack(np.rint(rows["g"] / cost_grain)),
        "h": pack(np.rint(rows["h"] / cost_grain)),
        "landmarks": pack_points(trace.landmarks, near_lon),
    }


def _first_visits(trace: "Trace") -> Array:
    """The rows in which each side of a search first came to each road."""
    return _first_of_each_road(trace.stretches, trace.rows["side"])


def _first_of_each_road(stretches: Array, side: Array | int = 0) -> Array:
    """The indexes, in order, of the stretches that an earlier one of their side does not hide."""
    is_whole = (stretches["start"] == 0) & (stretches["end"] == 1)
    keys = np.where(is_whole, (stretches["edge"] & ~1) + side, -1 - np.arange(len(stretches)))
    return np.sort(np.unique(keys, return_index=True)[1])


def _capped(network: Network, stretches: Array, max_edges: int) -> tuple[Array, str]:
    drawn = thinned(ranks_of(network, stretches["edge"] >> 1), max_edges)
    return drawn, _thinning_note("Coloured are", len(drawn), len(stretches), max_edges)


def _thinning_note(opening: str, drawn: int, total: int, limit: int) -> str:
    if drawn == total:
        return ""
    return f"{opening} {drawn:,} of {total:,} edges, main roads first (the cap is {limit:,})."


def _far_ends_deg(network: Network, stretches: Array) -> Array:
    edges = stretches["edge"][stretches["end"] == 1]
    return np.asarray(network.junctions.points_e7[network.edges.head[edges]] / sphere.E7)


def _bounds(points_deg: Array, near_lon: float) -> list[float]:
    lat, lon = points_deg[:, 0], sphere.near_deg(points_deg[:, 1], near_lon)
    return [float(lat.min()), float(lon.min()), float(lat.max()), float(lon.max())]


def _waypoint(point: "Waypoint", near_lon: float) -> Scene:
    lon = float(sphere.near_deg(np.array(point.lon), near_lon))
    return {"lat": point.lat, "lon": lon, "label": point.label}


def _known(value: float) -> float | None:
    return value if math.isfinite(value) else None
