"""Directions in OSRM's words."""

from typing import Any

from routing.results.route import Route, RouteLeg
from routing.results.steps import SHUTTLE_TRAIN, Step
from routing.server.replies import Json

_MODES = {"bike": "cycling", "foot": "walking"}
_ONLY_ENTRY, _ENTRIES = (True,), ((True, False), (False, True))

# A float of this size has no fraction, so adding it rounds: many times faster than `round` does.
_WHOLE = 1.5 * 2**52


def tenths(value: float) -> float:
    return (value * 10.0 + _WHOLE - _WHOLE) / 10.0


def location(lat: float, lon: float) -> tuple[float, float]:
    return (lon * 1e6 + _WHOLE - _WHOLE) / 1e6, (lat * 1e6 + _WHOLE - _WHOLE) / 1e6


def step_objects(route: Route, leg: RouteLeg, steps: list[Step], lines: list[Any]) -> list[Json]:
    """`lines` are the steps' geometries."""
    mode = _MODES.get(route.network.about.profile, "driving")
    # Only a leg knows its cost, so its steps share that by what was minimised.
    is_by_length = route.metric in ("distance", "length")
    cost_per_unit = leg.cost / ((leg.distance_m if is_by_length else leg.duration_s) or 1)
    objects = []
    for step, line in zip(steps, lines, strict=True):
        distance_m, duration_s = step.distance_m, step.duration_s
        cost = cost_per_unit * (distance_m if is_by_length else duration_s)
        maneuver, intersection = _junction(step)
        described = {
            "distance": tenths(distance_m),
            "duration": tenths(duration_s),
            "weight": tenths(cost),
            "name": step.name,
            "mode": mode,
            "driving_side": step.driving_side,
            "geometry": line,
            "maneuver": maneuver,
            "intersections": [intersection],
        }
        if step.pushed:
            described["mode"] = "pushing bike"
        elif step.ferry or step.road_class == SHUTTLE_TRAIN:
            described["mode"] = "ferry" if step.ferry else "train"
        if step.classes:
            intersection["classes"] = step.classes
        if step.ref:
            described["ref"] = step.ref
        if step.exit_ref:
            described["exits"] = step.exit_ref
        if step.toward_refs or step.toward:
            lists = filter(None, (step.toward_refs, step.toward))
            described["destinations"] = ": ".join(map(", ".join, lists))
        objects.append(described)
    return objects


def _junction(step: Step) -> tuple[Json, Json]:
    """The manoeuvre, and its intersection: the road that leads in and the one that leads out."""
    action, where = step.action, location(step.lat, step.lon)
    before_deg, on_deg = step.bearing_before_deg, step.bearing_after_deg
    back_deg = (before_deg + 180) % 360
    maneuver = {
        "type": action,
        "location": where,
        "bearing_before": before_deg,
        "bearing_after": on_deg,
    }
    if action == "depart":
        return maneuver, {"location": where, "bearings": [on_deg], "entry": _ONLY_ENTRY, "out": 0}
    if action == "arrive":
        if step.arrival and step.arrival.side:
            maneuver["modifier"] = step.arrival.side
        return maneuver, {"location": where, "bearings": [back_deg], "entry": _ONLY_ENTRY, "in": 0}
    maneuver["modifier"] = step.turn
    if step.exit:
        maneuver["exit"] = step.exit
    out = 1 if back_deg < on_deg else 0
    intersection = {
        "location": where,
        "bearings": (back_deg, on_deg) if out else (on_deg, back_deg),
        "entry": _ENTRIES[out],
        "in": 1 - out,
        "out": out,
    }
    if step.lanes:
        intersection["lanes"] = [{"indications": own, "valid": valid} for own, valid in step.lanes]
    return maneuver, intersection
