"""Directions in OSRM's words."""

from routing.guidance.road_cache import road_cache_of
from routing.guidance.roundabouts import roundabout_exit
from routing.guidance.steps import SHUTTLE_TRAIN, Step
from routing.guidance.turns import TURNS
from routing.search.graph import NONE
from routing.server.osrm.lines import geometries_between
from routing.server.osrm.query import OsrmQuery
from routing.server.replies import Json
from routing.services.route.result import Route, RouteLeg
from routing.support.arrays import Array

_MODES = {"bike": "cycling", "foot": "walking"}
# Which of an intersection's two roads may be entered, by the position of the one that leads out.
_ENTRY_BY_OUT = (True, False), (False, True)

# A float of this size has no fraction. So adding it and taking it away again rounds a number,
# many times faster than `round` does.
_ROUNDER = 1.5 * 2**52


def tenths(value: float) -> float:
    """The value, rounded to one decimal."""
    return (value * 10.0 + _ROUNDER - _ROUNDER) / 10.0


def rounded_lon_lat(lat: float, lon: float) -> tuple[float, float]:
    """A location as OSRM gives it: with the longitude first, and six decimals."""
    return (lon * 1e6 + _ROUNDER - _ROUNDER) / 1e6, (lat * 1e6 + _ROUNDER - _ROUNDER) / 1e6


def step_objects(
    route: Route, leg: RouteLeg, stretches: Array, steps: list[Step], query: OsrmQuery
) -> list[Json]:
    """OSRM's RouteStep objects for the steps of a leg, which travels these `stretches`."""
    network, points, leg_row = route.network, route.coordinates, leg.points[0]
    mode, cache = _MODES.get(network.about.profile, "driving"), road_cache_of(network)
    # Only a leg knows its cost, so its steps share that in proportion to their length or time.
    is_by_length = route.metric in ("distance", "length")
    cost_per_unit = leg.cost / ((leg.distance_m if is_by_length else leg.duration_s) or 1)
    objects, rows = [], []
    for step in steps:
        # Unpacking is quicker than reading the fields by name.
        (
            action, turn, name, ref, road_class, distance_m, duration_s, exit_number, is_ferry, lat,
            lon, before_deg, after_deg, (first_row, last_row), _, _, _, exit_ref, _, toward_refs,
            toward, _, lanes, arrival, is_pushed, _, _, driving_side, classes, _,
        ) = step  # fmt: skip
        cost = cost_per_unit * (distance_m if is_by_length else duration_s)
        location = rounded_lon_lat(lat, lon)
        intersection = _intersection(action, location, (before_deg + 180) % 360, after_deg)
        maneuver = {
            "type": action,
            "location": location,
            "bearing_before": before_deg,
            "bearing_after": after_deg,
        }
        described = {
            "distance": tenths(distance_m),
            "duration": tenths(duration_s),
            "weight": tenths(cost),
            "name": name,
            "mode": mode,
            "driving_side": driving_side,
            "maneuver": maneuver,
            "intersections": (intersection,),
        }
        if action not in ("depart", "arrive"):
            maneuver["modifier"] = turn
        elif arrival and arrival.side:
            maneuver["modifier"] = arrival.side
        if lanes:
            intersection["lanes"] = [
                {"indications": indications, "valid": is_valid} for indications, is_valid in lanes
            ]
        if classes:
            intersection["classes"] = classes
        if is_pushed:
            described["mode"] = "pushing bike"
        elif is_ferry:
            described["mode"] = "ferry"
        elif road_class == SHUTTLE_TRAIN:
            described["mode"] = "train"
        if ref:
            described["ref"] = ref
        if exit_ref:
            described["exits"] = exit_ref
        if toward_refs or toward:
            lists = filter(None, (toward_refs, toward))
            described["destinations"] = ": ".join(map(", ".join, lists))
        objects.append(described)
        rows.append(first_row)
        if action != "roundabout":
            continue

        # Our step covers the ring and the road out of it. OSRM has a step for each.
        ring_exit = roundabout_exit(network, cache.bearings_deg, stretches, first_row - leg_row)
        rotary_name, exit_row, ring_m, ring_s, before_deg, after_deg, exit_turn = ring_exit
        exit_type = "exit roundabout" if rotary_name == NONE else "exit rotary"
        exit_row += leg_row
        if exit_number:  # There is none if the leg ends on the ring.
            maneuver["exit"] = exit_number
            if exit_row == first_row:  # The leg started on the ring.
                maneuver["type"] = exit_type
                continue
        if exit_number and first_row < exit_row <= last_row:  # No other step starts on the ring.
            location = rounded_lon_lat(points.item(exit_row, 0), points.item(exit_row, 1))
            exit_maneuver = {
                "type": exit_type,
                "location": location,
                "bearing_before": before_deg,
                "bearing_after": after_deg,
                "modifier": TURNS[exit_turn],
                "exit": exit_number,
            }
            ring_cost = cost_per_unit * (ring_m if is_by_length else ring_s)
            objects.append(_split_off(described, exit_maneuver, classes, ring_m, ring_s, ring_cost))
            rows.append(exit_row)
        if rotary_name != NONE:
            maneuver["type"], described["rotary_name"] = "rotary", cache.names[rotary_name]

    rows.append(last_row)
    for described, line in zip(objects, geometries_between(points, rows, query), strict=True):
        described["geometry"] = line
    return objects


def _split_off(
    step_object: Json,
    maneuver: Json,
    classes: tuple[str, ...],
    distance_m: float,
    duration_s: float,
    cost: float,
) -> Json:
    """Shorten a step to these figures, and return a step for its rest, with this `maneuver`."""
    back_deg, on_deg = (maneuver["bearing_before"] + 180) % 360, maneuver["bearing_after"]
    intersection = _intersection(maneuver["type"], maneuver["location"], back_deg, on_deg)
    if classes:
        intersection["classes"] = classes
    rest = step_object.copy()
    rest["maneuver"], rest["intersections"] = maneuver, (intersection,)
    for name, first_part in (("distance", distance_m), ("duration", duration_s), ("weight", cost)):
        step_object[name] = first_part = tenths(first_part)
        rest[name] = tenths(rest[name] - first_part)
    return rest


def _intersection(action: str, location: tuple[float, float], back_deg: int, on_deg: int) -> Json:
    """OSRM's Intersection object, with only the road that leads in and the one that leads out.

    `back_deg` and `on_deg` are their bearings, seen from the junction. OSRM lists them ascending.
    """
    if action == "depart":
        return {"location": location, "bearings": (on_deg,), "entry": (True,), "out": 0}
    if action == "arrive":
        return {"location": location, "bearings": (back_deg,), "entry": (True,), "in": 0}
    out = 1 if back_deg < on_deg else 0
    bearings = (back_deg, on_deg) if out else (on_deg, back_deg)
    return {
        "location": location,
        "bearings": bearings,
        "entry": _ENTRY_BY_OUT[out],
        "in": 1 - out,
        "out": out,
    }
