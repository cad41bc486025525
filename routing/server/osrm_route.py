"""A `Route` in OSRM's words: its geometry, legs, steps and annotations."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from routing import sphere
from routing.arrays import Array
from routing.network.model import Network
from routing.results.directions.signs import shown_name
from routing.results.route import Route, RouteLeg
from routing.results.steps import SHUTTLE_TRAIN, Step
from routing.server import polyline
from routing.server.osrm_query import Query
from routing.server.replies import Json

_MODES = {"bike": "cycling", "foot": "walking"}
_WEIGHT_NAMES = {"time": "routability"}  # OSRM's name for a duration with penalties in it


def route_object(route: Route, query: Query) -> Json:
    metric = route.metric
    described = _figures(route)
    if len(query.points) == 2 and not _wants_leg_details(query):
        described["legs"] = [described | {"summary": "", "steps": []}]
    else:
        described["legs"] = list(_legs(route, query))
    described["weight_name"] = _WEIGHT_NAMES.get(metric, metric)
    if query.overview == "full":
        described["geometry"] = _geometry(route.coordinates, query)
    elif query.overview == "simplified":
        described["geometry"] = _geometry(_simplified(route, query), query)
    return described


def location(lat: float, lon: float) -> tuple[float, float]:
    return round(lon * 1e6) / 1e6, round(lat * 1e6) / 1e6


def _wants_leg_details(query: Query) -> bool:
    return query.steps or bool(query.annotations) or query.overview == "by_legs"


def _figures(part: Route | RouteLeg) -> Json:
    return {
        "distance": round(part.distance_m, 1),
        "duration": round(part.duration_s, 1),
        "weight": round(part.cost, 1),
    }


def _simplified(route: Route, query: Query) -> Array:
    """Leg by leg, so that the line still touches every waypoint."""
    if len(query.points) == 2:
        return polyline.simplified(route.coordinates)
    parts = [polyline.simplified(_points_of(route, leg)) for leg in route.legs]
    return np.concatenate([parts[0], *(part[1:] for part in parts[1:])])


def _points_of(route: Route, part: RouteLeg | Step) -> Array:
    first, last = part.points
    # A line needs two points, even where it has no length.
    return route.coordinates[first : last + 1] if first < last else route.coordinates[[last, last]]


def _geometry(points: Array, query: Query) -> Any:
    if query.geometries == "geojson":
        return {"type": "LineString", "coordinates": points.take((1, 0), axis=1).round(6)}
    return polyline.encode(points, 6 if query.geometries == "polyline6" else 5)


def _legs(route: Route, query: Query) -> Iterator[Json]:
    steps_by_leg = _steps_by_leg(route.steps) if query.steps else [[]] * len(route.legs)
    annotations = _annotations(route, query.annotations) if query.annotations else {}
    stretches = route.stretches
    for leg, steps in zip(route.legs, steps_by_leg, strict=True):
        described = _figures(leg)
        own = stretches[slice(*stretches["point"].searchsorted(leg.points))]
        described["summary"] = _summary(route.network, own) if steps else ""
        described["steps"] = [_step(route, leg, step, query) for step in steps]
        if query.overview == "by_legs":
            described["geometry"] = _geometry(_points_of(route, leg), query)
        if annotations:
            described["annotation"] = {k: v[slice(*leg.points)] for k, v in annotations.items()}
            if "datasources" in annotations:
                described["annotation"]["metadata"] = {"datasource_names": ["profile"]}
        yield described


def _steps_by_leg(steps: list[Step]) -> list[list[Step]]:
    legs: list[list[Step]] = []
    for step in steps:
        if step.action == "depart":
            legs.append([])
        legs[-1].append(step)
    return legs


def _summary(network: Network, stretches: Array) -> str:
    """The two roads that are followed furthest, in the order of travel.

    A step may cover several, so they are taken from the edges.
    """
    ways, way = network.ways, network.edges.way[stretches["edge"] >> 1]
    name, first_byte = ways.name[way], ways.texts.first_byte
    text = np.where(first_byte[name + 1] > first_byte[name], name, ways.ref[way])
    starts = np.flatnonzero(text != np.append(-1, text[:-1]))
    lengths_m = np.add.reduceat(stretches["length_m"], starts).tolist()
    metres: dict[int, float] = {}
    for road, length_m in zip(text[starts].tolist(), lengths_m, strict=True):
        if first_byte.item(road + 1) > first_byte.item(road):
            metres[road] = metres.get(road, 0) + length_m
    longest = sorted(metres, key=metres.__getitem__)[-2:]
    return ", ".join(shown_name(ways.texts.at(road)) for road in metres if road in longest)


def _step(route: Route, leg: RouteLeg, step: Step, query: Query) -> Json:
    profile, where = route.network.about.profile, location(step.lat, step.lon)
    maneuver = {
        "type": step.action,
        "location": where,
        "bearing_before": step.bearing_before_deg,
        "bearing_after": step.bearing_after_deg,
    }
    if step.action not in ("depart", "arrive"):
        maneuver["modifier"] = step.turn
    elif step.arrival and step.arrival.side:
        maneuver["modifier"] = step.arrival.side
    if step.exit:
        maneuver["exit"] = step.exit
    # Only a leg knows its cost, so its steps share that by what was minimised.
    if route.metric in ("distance", "length"):
        share = step.distance_m / (leg.distance_m or 1)
    else:
        share = step.duration_s / (leg.duration_s or 1)
    described = {
        "distance": round(step.distance_m, 1),
        "duration": round(step.duration_s, 1),
        "weight": round(leg.cost * share, 1),
        "name": step.name,
        "mode": _mode(step, profile),
        "driving_side": "right",
        "geometry": _geometry(_points_of(route, step), query),
        "maneuver": maneuver,
        "intersections": [_intersection(step, where)],
    }
    if step.ref:
        described["ref"] = step.ref
    if step.exit_ref:
        described["exits"] = step.exit_ref
    if step.toward_refs or step.toward:
        lists = filter(None, (step.toward_refs, step.toward))
        described["destinations"] = ": ".join(map(", ".join, lists))
    return described


def _mode(step: Step, profile: str) -> str:
    if step.road_class == SHUTTLE_TRAIN:
        return "train"
    return "ferry" if step.ferry else _MODES.get(profile, "driving")


def _intersection(step: Step, where: tuple[float, float]) -> Json:
    """The manoeuvre's own junction, with the road that leads in and the one that leads out."""
    back_deg, on_deg = (step.bearing_before_deg + 180) % 360, step.bearing_after_deg
    if step.action == "depart":
        return {"location": where, "bearings": [on_deg], "entry": [True], "out": 0}
    if step.action == "arrive":
        return {"location": where, "bearings": [back_deg], "entry": [True], "in": 0}
    out = int(back_deg < on_deg)
    intersection = {
        "location": where,
        "bearings": sorted((back_deg, on_deg)),
        "entry": [out == 0, out == 1],
        "in": 1 - out,
        "out": out,
    }
    if step.lanes:
        intersection["lanes"] = [lane._asdict() for lane in step.lanes]
    return intersection


def _annotations(route: Route, names: Sequence[str]) -> dict[str, Array]:
    """By segment of the route's line. As in OSRM, turns are in none of them."""
    stretches, points = route.stretches, route.coordinates
    distance_m = sphere.distance_m(points[:-1], points[1:])
    # A leg of no length may have a segment but no stretch, and takes a neighbour's, or a blank one.
    along = np.append(stretches, np.zeros(1, stretches.dtype))
    along = along[stretches["point"].searchsorted(np.arange(len(distance_m)), "right") - 1]
    length_m, duration_s = along["length_m"], along["duration_s"] - along["turn_s"]
    share = distance_m / np.maximum(length_m, 1e-9)
    columns = {
        "distance": distance_m.round(3),
        "duration": (share * duration_s).round(3),
        "speed": (length_m / np.maximum(duration_s, 1e-9)).round(1),
        "weight": (share * along["cost"]).round(3),
        "datasources": np.zeros(len(distance_m), int),
    }
    return {name: columns[name] for name in names}
