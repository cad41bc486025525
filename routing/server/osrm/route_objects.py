"""A `Route` in OSRM's words: its geometry, legs, steps and annotations."""

from collections.abc import Iterator, Sequence

import numpy as np

from routing.guidance.road_cache import road_cache_of
from routing.guidance.steps import Step
from routing.network.model import Network
from routing.network.sections import NO_SECTIONS, shares_between
from routing.search.graph import NONE
from routing.server import polyline
from routing.server.osrm.lines import geometry, points_between
from routing.server.osrm.node_ids import nodes_along, nodes_around
from routing.server.osrm.query import OsrmQuery
from routing.server.osrm.step_objects import step_objects, tenths
from routing.server.replies import Json
from routing.services.route.notices import notices_apart_from_time
from routing.services.route.result import Route, RouteLeg
from routing.support import sphere
from routing.support.arrays import Array
from routing.support.jit import kernel

# The length that a leg travels on one road, whose name or number is given as an index of a text.
_ROAD_LENGTH = np.dtype([("text", "i8"), ("length_m", "f8")])
_WEIGHT_NAMES = {"time": "routability"}  # That is OSRM's name for a duration with penalties.


def route_object(route: Route, query: OsrmQuery) -> Json:
    """OSRM's Route object, with the details that the request asks for."""
    metric = route.metric
    described = _figures(route)
    if len(query.points) == 2 and not _wants_leg_details(query):
        described["legs"] = [described | {"summary": "", "steps": []}]
    else:
        described["legs"] = list(_legs(route, query))
    described["weight_name"] = _WEIGHT_NAMES.get(metric, metric)
    if query.overview == "full":
        described["geometry"] = geometry(route.coordinates, query)
    elif query.overview == "simplified":
        described["geometry"] = geometry(_simplified(route, query), query)
    if notices := notices_apart_from_time(route):  # This protocol has no time of departure.
        described["notices"] = notices
    return described


def _wants_leg_details(query: OsrmQuery) -> bool:
    return query.steps or bool(query.annotations) or query.overview == "by_legs"


def _figures(part: Route | RouteLeg) -> Json:
    return {
        "distance": tenths(part.distance_m),
        "duration": tenths(part.duration_s),
        "weight": tenths(part.cost),
    }


def _simplified(route: Route, query: OsrmQuery) -> Array:
    """The route's line, simplified leg by leg so that it still touches every waypoint."""
    if len(query.points) == 2:
        return polyline.simplified(route.coordinates)
    lines = (points_between(route.coordinates, *leg.points) for leg in route.legs)
    parts = list(map(polyline.simplified, lines))
    return np.concatenate([parts[0], *(part[1:] for part in parts[1:])])


def _legs(route: Route, query: OsrmQuery) -> Iterator[Json]:
    steps_by_leg = _steps_by_leg(route) if query.steps else [[]] * len(route.legs)
    annotations = _annotations(route, query.annotations) if query.annotations else {}
    has_nodes = "nodes" in query.annotations and len(route.network.shapes.node_ids) > 0
    parts = zip(route.legs, steps_by_leg, route.leg_stretches, strict=True)
    for index, (leg, steps, stretches) in enumerate(parts):
        described: Json = _figures(leg) | {"summary": "", "steps": []}
        if steps:
            described["summary"] = _summary(route.network, stretches)
            described["steps"] = step_objects(route, leg, stretches, steps, query)
        if query.overview == "by_legs":
            described["geometry"] = geometry(points_between(route.coordinates, *leg.points), query)
        if query.annotations:
            described["annotation"] = {
                name: values[slice(*leg.points)] for name, values in annotations.items()
            }
            if has_nodes:
                described["annotation"]["nodes"] = (
                    nodes_along(route.network.shapes, stretches, leg.points[1] - leg.points[0])
                    if len(stretches)
                    else nodes_around(
                        route.network.shapes,
                        route._network_view.edge_labels,
                        route.waypoints[index],
                    )
                )
            if "datasources" in annotations:
                described["annotation"]["metadata"] = {"datasource_names": ["profile"]}
        yield described


def _steps_by_leg(route: Route) -> list[list[Step]]:
    if len(route.legs) == 1:
        return [route.steps]
    legs: list[list[Step]] = []
    for step in route.steps:
        if step.action == "depart":
            legs.append([])
        legs[-1].append(step)
    return legs


def _summary(network: Network, stretches: Array) -> str:
    """The two roads that are followed furthest, in the order of travel.

    A step may cover several roads, so they are taken from the edges.
    """
    roads = _longest_roads(network, stretches, np.empty(len(stretches), _ROAD_LENGTH))
    names = road_cache_of(network).names
    return ", ".join([names[road] for road in roads if road != NONE])


@kernel
def _longest_roads(network: Network, stretches: Array, roads: Array) -> tuple[int, int]:
    """The two longest roads in the order of travel, as indexes into the ways' texts, or NONE.

    A road is known by its name, or else by its number. `roads` is scratch memory for their lengths.
    """
    ways, first_byte, count = network.ways, network.ways.texts.first_byte, 0
    for stretch in stretches:
        way = network.edges.way[stretch.edge >> 1]
        name = ways.name[way]
        text = name if first_byte[name + 1] > first_byte[name] else ways.ref[way]
        if first_byte[text + 1] > first_byte[text]:
            row = count - 1
            while row >= 0 and roads[row].text != text:
                row -= 1
            if row < 0:
                row, count = count, count + 1
                roads[row].text, roads[row].length_m = text, 0
            roads[row].length_m += stretch.length_m
    if count < 2:
        return roads[0].text if count else NONE, NONE
    early, late = 0, 1
    for row in range(2, count):
        longer, shorter = (
            (early, late) if roads[early].length_m > roads[late].length_m else (late, early)
        )
        if roads[row].length_m >= roads[shorter].length_m:
            early, late = longer, row
    return roads[early].text, roads[late].text


def _annotations(route: Route, names: Sequence[str]) -> dict[str, Array]:
    """The named annotations, each with a value for every segment of the route's line.

    As in OSRM, the time of turns is in none of them.
    """
    stretches, points = route.stretches, route.coordinates
    distance_m = sphere.distance_m(points[:-1], points[1:])
    # A leg of no length may have a segment but no stretch, and takes a neighbour's, or a blank one.
    padded = np.append(stretches, np.zeros(1, stretches.dtype))
    stretch_of = padded[stretches["point"].searchsorted(np.arange(len(distance_m)), "right") - 1]
    length_m, duration_s = stretch_of["length_m"], stretch_of["duration_s"] - stretch_of["turn_s"]
    share = distance_m / np.maximum(length_m, 1e-9)
    sections = route.weights.sections if route.weights else NO_SECTIONS
    slowness, costliness = (
        _relative_rates(sections, field, stretch_of, share) for field in ("duration", "cost")
    )
    columns = {
        "distance": distance_m.round(3),
        "duration": (share * slowness * duration_s).round(3),
        "speed": (length_m / np.maximum(slowness * duration_s, 1e-9)).round(1),
        "weight": (share * costliness * stretch_of["cost"]).round(3),
        "datasources": np.zeros(len(distance_m), int),
    }
    return {name: columns[name] for name in names if name != "nodes"}


def _relative_rates(sections: Array, field: str, stretches: Array, shares: Array) -> Array | float:
    """By segment, the duration or the cost of a metre of it, relative to that of its stretch.

    Each segment has its STRETCH record in `stretches`, and its share of that length in `shares`.
    """
    if not len(sections):
        return 1.0
    edges, starts, ends = stretches["edge"], stretches["start"], stretches["end"]
    passed = np.cumsum(shares.clip(0, 1)) - shares.clip(0, 1)
    passed -= passed[stretches["point"].searchsorted(stretches["point"])]
    bounds = (starts + share.clip(0, 1) * (ends - starts) for share in (passed, passed + shares))
    if_even = shares * shares_between(sections, field, edges, starts, ends)
    real = shares_between(sections, field, edges, *bounds)
    return np.asarray(np.divide(real, if_even, out=np.ones(len(real)), where=if_even > 1e-9))
