"""Directions in OSRM's words."""

from typing import Any

from routing.guidance.steps import SHUTTLE_TRAIN, Step
from routing.server.replies import Json
from routing.services.route.result import Route, RouteLeg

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


def step_objects(route: Route, leg: RouteLeg, steps: list[Step], lines: list[Any]) -> list[Json]:
    """OSRM's RouteStep objects for the steps of a leg, whose geometries are in `lines`."""
    mode = _MODES.get(route.network.about.profile, "driving")
    # Only a leg knows its cost, so its steps share that in proportion to their length or time.
    is_by_length = route.metric in ("distance", "length")
    cost_per_unit = leg.cost / ((leg.distance_m if is_by_length else leg.duration_s) or 1)
    objects = []
    for step, line in zip(steps, lines, strict=True):
        # Unpacking is quicker than reading the fields by name.
        (
            action, turn, name, ref, road_class, distance_m, duration_s, exit_number, is_ferry, lat,
            lon, before_deg, after_deg, _, _, _, _, exit_ref, _, toward_refs, toward, _, lanes,
            arrival, is_pushed, _, _, driving_side, classes,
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
            "geometry": line,
            "maneuver": maneuver,
            "intersections": (intersection,),
        }
        if action not in ("depart", "arrive"):
            maneuver["modifier"] = turn
        elif arrival and arrival.side:
            maneuver["modifier"] = arrival.side
        if exit_number:
            maneuver["exit"] = exit_number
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
    return objects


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
