"""Routes and isochrones as scenes: the JSON values that the scripts in `static/` draw.

A scene's `kind` chooses the script that draws it.

Long columns are packed as text, and every scene is capped. One that leaves something out says so
in its `note`. Bounds are south, west, north and east, and may reach past longitude 180.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from routing.errors import InputError
from routing.languages import ENGLISH, Wording
from routing.maps.algorithms import algorithm_fields
from routing.maps.changes import changes_around
from routing.maps.extents import box_around, end_points_deg
from routing.maps.packing import is_whole, pack, pack_lines, pack_points, pack_shapes
from routing.maps.protocols import DrawnIsochrone, DrawnRoute
from routing.maps.road_ranks import road_ranks, thinned, thinning_note
from routing.maps.searches import (
    drawn_algorithm,
    first_of_each_road,
    first_visits,
    hierarchy_columns,
    search_columns,
)
from routing.network.model import Network
from routing.network.spatial import NO_EDGES
from routing.network.trace import SearchTrace
from routing.place import Waypoint
from routing.support import sphere
from routing.support.arrays import Array, joined_ranges, positions

Scene = dict[str, Any]

MAX_EXPLORED_EDGES = 120_000
"""How many edges one search or isochrone may colour."""
MAX_LOCATIONS = 100_000
"""How many origins, and how many places, one map may show."""
MAX_AREAS = 1500
"""How many areas an isochrone may show if each origin has its own."""

_COST_UNITS = {"time": "s", "distance": "m"}
_STRAY_SHARE = 0.02  # the share of a search that the first view may leave out on each side


def route_scene(
    route: DrawnRoute, max_edges: int = MAX_EXPLORED_EDGES, base_edges: Array = NO_EDGES
) -> Scene:
    """A route with its figures, and its search if that was traced.

    `base_edges` are those of a base map that comes with the scene, whose shapes it can borrow.
    """
    near_lon, bounds = route.waypoints[0].lon, route_bounds(route)
    search, note = None, ""
    if route.trace is not None:
        search, note = _search_part(route, route.trace, max_edges, base_edges)
    changes, changes_note = changes_around(route.network, route.weights, bounds)
    # On foot, the line goes on from the road to the stop itself.
    stop_points = route.coordinates[[0, *(leg.points[1] for leg in route.legs)]].tolist()
    return algorithm_fields(drawn_algorithm(route)) | {
        "kind": "route",
        "optimal": route.optimal,
        "cost": route.cost,
        "cost_unit": _COST_UNITS.get(route.metric, ""),
        "restricted": route.restricted,
        "distance_m": _finite_or_none(route.distance_m),
        "duration_s": _finite_or_none(route.duration_s),
        "settled": route.stats.settled,
        "relaxed": route.stats.relaxed,
        "line": pack_points(route.coordinates, near_lon),
        "waypoints": [
            _pin(lat, lon, point, near_lon)
            for (lat, lon), point in zip(stop_points, route.waypoints, strict=True)
        ],
        "bounds": bounds,
        "search": search,
        "changes": changes,
        "note": f"{note} {changes_note}".strip(),
    }


def _step_fields(route: DrawnRoute, wording: Wording) -> list[Scene]:
    """What `static/directions.js` reads of each step."""
    instructions = route.directions(wording.language, wording.units)
    return [
        {name: getattr(step, name) for name in ("action", "lat", "lon")}
        | {
            "instruction": instruction,
            "distance_m": _finite_or_none(step.distance_m),
            "arrival": step.arrival and step.arrival._asdict(),
        }
        for step, instruction in zip(route.steps, instructions, strict=True)
    ]


def itinerary(
    route: DrawnRoute, title: str, times: Sequence[str] = (), wording: Wording = ENGLISH
) -> Scene:
    """The directions, after a list of the stops if there are via points or `times` for them."""
    stops = [
        {"label": point.label, "time": times[index] if times else ""}
        for index, point in enumerate(route.waypoints)
    ]
    return {
        "title": title,
        "caption": route.circumstances.caption(wording),
        "distance_m": _finite_or_none(route.distance_m),
        "duration_s": _finite_or_none(route.duration_s),
        "stops": stops if times or len(stops) > 2 else [],
        "steps": _step_fields(route, wording),
    }


def route_bounds(route: DrawnRoute) -> list[float]:
    """A box around a route and the bulk of its search, of which a few arms often reach far."""
    points, near_lon, network = route.coordinates, route.waypoints[0].lon, route.network
    if route.trace is not None:
        stretches = route.trace.stretches[route.trace.rows["settled"] >= 0]
        reached = end_points_deg(network, stretches[is_whole(stretches)])
        if len(reached):
            corners = np.reshape(box_around(reached, near_lon, _STRAY_SHARE), (2, 2))
            points = np.concatenate([points, corners])
    return box_around(points, near_lon)


def isochrone_scene(isochrone: DrawnIsochrone, base_edges: Array = NO_EDGES) -> Scene:
    """The areas of an isochrone, and its roads in the order in which they are reached."""
    network, near_lon = isochrone.network, isochrone.origin.lon
    rows = np.argsort(np.rint(isochrone.costs_of_stretches[1]), kind="stable")
    rows = rows[first_of_each_road(isochrone.stretches[rows])]
    drawn, note = _capped(network, isochrone.stretches[rows], MAX_EXPLORED_EDGES)
    stretches = isochrone.stretches[rows[drawn]]

    origins, area_note = _origins_and_areas(isochrone, near_lon)
    bounds = isochrone_bounds(isochrone)
    changes, changes_note = changes_around(network, isochrone.weights, bounds)
    return origins | {
        "kind": "isochrone",
        "title": "Reachable area",
        "unit": "m" if isochrone.distance_m else "s",
        "limits": _limits(isochrone),
        "direction": isochrone.direction,
        "origin": _pin(isochrone.origin.lat, near_lon, isochrone.origin, near_lon),
        "lines": pack_lines(network, stretches, near_lon, MAX_EXPLORED_EDGES, base_edges),
        **_cost_columns(isochrone, rows[drawn]),
        "bounds": bounds,
        "changes": changes,
        "note": " ".join(filter(None, [note, area_note, changes_note])),
    }


def isochrone_bounds(isochrone: DrawnIsochrone) -> list[float]:
    """A box around an isochrone's areas and origins."""
    return shape_bounds(np.append(_origin_points(isochrone), isochrone.polygons.geometry.array))


def shape_bounds(shapes: Array) -> list[float]:
    """A box around some of Shapely's shapes."""
    import shapely

    points_deg = shapely.get_coordinates(shapes)[:, ::-1]
    if not len(points_deg):
        raise InputError("There is nothing to draw: no row has a place on the map.")
    return box_around(points_deg, points_deg[0, 1])


def even_sample(rows: Array, limit: int, what: str) -> tuple[Array, str]:
    """At most `limit` of the rows, and a note that calls them `what` if some were left out."""
    if len(rows) <= limit:
        return rows, ""
    note = f"The map shows an even sample of {limit:,} of the {len(rows):,} {what}."
    return rows[np.arange(limit) * len(rows) // limit], note


def _limits(isochrone: DrawnIsochrone) -> list[float]:
    """In seconds or in metres."""
    return list(isochrone.distance_m) or [60 * minutes for minutes in isochrone.minutes]


def _origins_and_areas(isochrone: DrawnIsochrone, near_lon: float) -> tuple[Scene, str]:
    """The `origins` and `areas` of an isochrone's scene, and a note if some were left out.

    `origins` is None if there is only one. An area's `origin` is None if all origins share it.
    """
    import shapely

    limits = _limits(isochrone)
    bands, band_count = isochrone.polygons, len(limits)
    has_areas_by_origin, labels = "origin" in bands, [origin.label for origin in isochrone.origins]
    limit = MAX_AREAS // band_count if has_areas_by_origin else MAX_LOCATIONS
    drawn, note = even_sample(np.arange(len(labels)), limit, "places")
    if has_areas_by_origin:
        bands = bands.iloc[joined_ranges(drawn * band_count, np.full(len(drawn), band_count))]
        labels = [
            f"{origin_id}: {label}"
            for origin_id, label in zip(
                isochrone.polygons["origin"][::band_count], labels, strict=True
            )
        ]
    areas = [
        {
            "limit": limits[row % band_count],
            "km2": float(band.area_km2),
            "origin": row // band_count if has_areas_by_origin else None,
            "rings": [
                pack_points(shapely.get_coordinates(ring)[:, ::-1], near_lon)
                for ring in shapely.get_rings(shapely.get_parts(band.geometry))
            ],
        }
        for row, band in enumerate(bands.itertuples())
    ]
    marks = pack_shapes(_origin_points(isochrone)[drawn], [labels[row] for row in drawn], near_lon)
    return {"origins": marks if len(labels) > 1 else None, "areas": areas}, note


def _origin_points(isochrone: DrawnIsochrone) -> Array:
    import shapely

    return np.asarray(shapely.points([(origin.lon, origin.lat) for origin in isochrone.origins]))


def _search_part(
    route: DrawnRoute, trace: SearchTrace, max_edges: int, base_edges: Array
) -> tuple[Scene, str]:
    """The `search` of a route's scene, and a note if it was thinned."""
    near_lon, rows = route.waypoints[0].lon, first_visits(trace)
    drawn, note = _capped(route.network, trace.stretches[rows], max_edges)
    rows = rows[drawn]
    return search_columns(trace.rows[rows], trace.leg_ends, route.cost, trace.key_factors) | {
        "lines": pack_lines(route.network, trace.stretches[rows], near_lon, max_edges, base_edges),
        "landmarks": pack_points(trace.landmarks, near_lon),
        "hierarchy": trace.hierarchy
        and hierarchy_columns(trace.hierarchy, trace.leg_ends, near_lon),
        "has_two_bounds": trace.both_ways and bool(trace.rows["h"].any()),
        "preparation_s": trace.preparation_s,
        "preparation_bytes": trace.preparation_bytes,
    }, note


def _cost_columns(isochrone: DrawnIsochrone, rows: Array) -> Scene:
    """The columns from which the page works out the cost at any point of these stretches.

    Costs are whole seconds or metres. `end_costs` has that at which a stretch's far end is reached,
    and `costs` that of the stretch alone.

    A road may also be entered from its far end, though only one direction is drawn. Then
    `back_leads` is by how much that is less than `end_costs`, and `back_costs` is the cost of the
    way back. Otherwise both are 0.
    """
    stretches = isochrone.stretches
    starts, ends = np.rint(isochrone.costs_of_stretches)
    whole = np.flatnonzero(is_whole(stretches))
    whole = whole[np.lexsort((ends[whole], stretches["edge"][whole]))]
    back_positions = positions(stretches["edge"][whole], stretches["edge"][rows] ^ 1)
    back = np.append(whole, 0)[back_positions]  # where there is none, any row will do
    is_entered_from_both_ends = (
        (back_positions >= 0) & is_whole(stretches[rows]) & (starts[back] < ends[rows])
    )
    return {
        "end_costs": pack(ends[rows]),
        "costs": pack((ends - starts)[rows]),
        "back_leads": pack(np.where(is_entered_from_both_ends, ends[rows] - starts[back], 0)),
        "back_costs": pack(np.where(is_entered_from_both_ends, (ends - starts)[back], 0)),
    }


def _capped(network: Network, stretches: Array, max_edges: int) -> tuple[Array, str]:
    """The indexes of at most `max_edges` of the stretches, and a note if that is not all."""
    drawn = thinned(road_ranks(network, stretches["edge"] >> 1), max_edges, fill=True)
    return drawn, thinning_note("Colour shows", len(drawn), len(stretches), max_edges)


def _pin(lat: float, lon: float, point: Waypoint, near_lon: float) -> Scene:
    lon = float(sphere.near_deg(np.array(lon), near_lon))
    return {"lat": lat, "lon": lon, "label": point.label, "snap_m": point.snap_distance_m}


def _finite_or_none(value: float) -> float | None:
    return value if math.isfinite(value) else None
