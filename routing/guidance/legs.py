"""The steps of one leg of a route."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from routing.guidance.manoeuvres import SIGNAGE, find_manoeuvres
from routing.guidance.passages import ACTIONS, TURNS, turn_by_angle
from routing.guidance.signs import NO_SIGN
from routing.guidance.steps import OFF_ROAD, SHUTTLE_TRAIN, Arrival, Step
from routing.guidance.wording import wording_of
from routing.network.model import Network
from routing.profiles.way_rules import FERRY, KEEPS_LEFT, MOTORWAY, ROUNDABOUT, TOLL, TUNNEL
from routing.snapping.waypoints import Gap
from routing.support import sphere
from routing.support.arrays import Array

_LEAST_OFF_ROAD_M = 25  # less is a garden path, and gets no step of its own
_LEAST_ASIDE_M = 2  # a point that is nearer to the middle of the road is on neither side
_AHEAD_DEG = 30
_SIDES = {-1: "left", 0: "", 1: "right"}
_CLASS_FLAGS = {"toll": TOLL, "motorway": MOTORWAY, "ferry": FERRY, "tunnel": TUNNEL}
_CLASSED = sum(_CLASS_FLAGS.values())
_CLASSES = [
    tuple(name for name, flag in _CLASS_FLAGS.items() if flags & flag)
    for flags in range(_CLASSED + 1)
]
_UNSIGNED = [(action, *NO_SIGN, "", ()) for action in ACTIONS]
"""As `wording.Guidance`, but plain tuples unpack faster."""


class Stop(NamedTuple):
    """Where a leg leads."""

    label: str
    number: int
    total: int
    gap: Gap


def leg_steps(
    network: Network,
    levels: Array,
    stretches: Array,
    points: Array,
    rows: Sequence[int],
    connectors_m: Sequence[float],
    stop: Stop,
) -> list[Step]:
    """The steps of a leg between its first and last row of `points`.

    `levels` are those of access at the time of the trip. `connectors_m` are the lengths of the
    straight ways to and from the road, where those count.
    """
    (first, last), (in_m, out_m) = rows, connectors_m
    *steps, arrival = _road_steps(network, levels, stretches, points, (first, last - bool(out_m)))
    side = _side(stop.gap, arrival.bearing_before_deg) if len(stretches) else ""
    if out_m:
        walk = _off_road(network, points, last - 1, out_m, arrival)
        if out_m < _LEAST_OFF_ROAD_M or not len(stretches):
            steps[-1] = _joined(steps[-1], walk)
        else:
            steps.append(_turned(walk, arrival.bearing_before_deg))
            side = ""
        lat, lon = points[last].tolist()
        arrival = arrival._replace(lat=lat, lon=lon, points=(last, last))
    left_m = 0.0 if out_m else stop.gap.distance_m
    steps.append(
        arrival._replace(arrival=Arrival(stop.label, stop.number, stop.total, side, left_m))
    )
    if in_m:
        departure = steps[0]
        walk = _off_road(network, points, first, in_m, departure)
        if in_m < _LEAST_OFF_ROAD_M:
            steps[0] = _joined(departure, walk)._replace(lat=walk.lat, lon=walk.lon)
        else:
            steps[:1] = walk, _turned(departure, walk.bearing_after_deg)
    return steps


def _side(gap: Gap, heading_deg: int) -> str:
    lat, lon, road_lat, road_lon, distance_m = gap
    if not distance_m >= _LEAST_ASIDE_M:
        return ""
    east = ((lon - road_lon + 180) % 360 - 180) * math.cos(math.radians(lat))
    angle_deg = (math.degrees(math.atan2(east, lat - road_lat)) - heading_deg + 180) % 360 - 180
    if not _AHEAD_DEG < abs(angle_deg) < 180 - _AHEAD_DEG:
        return ""
    return "right" if angle_deg > 0 else "left"


def _off_road(network: Network, points: Array, row: int, length_m: float, on_road: Step) -> Step:
    bearing_deg = round(float(sphere.bearing_deg(points[row], points[row + 1]))) % 360
    duration_s, (lat, lon) = length_m * 3.6 / network.about.walking_kph, points[row].tolist()
    return Step(
        "depart", "straight", "", "", OFF_ROAD, length_m, duration_s, None, False, lat, lon,
        0, bearing_deg, (row, row + 1), driving_side=on_road.driving_side,
    )  # fmt: skip


def _joined(step: Step, walk: Step) -> Step:
    return step._replace(
        distance_m=step.distance_m + walk.distance_m,
        duration_s=step.duration_s + walk.duration_s,
        points=(min(*step.points, *walk.points), max(*step.points, *walk.points)),
    )


def _turned(step: Step, heading_deg: int) -> Step:
    """A departure, as the turn that it is for someone who comes with this heading."""
    angle_deg = (step.bearing_after_deg - heading_deg + 180) % 360 - 180
    turn = TURNS[turn_by_angle(float(angle_deg))]
    return step._replace(action="turn", turn=turn, bearing_before_deg=heading_deg)


def _road_steps(
    network: Network, levels: Array, stretches: Array, points: Array, rows: tuple[int, int]
) -> list[Step]:
    wording = wording_of(network)
    names, steps, was_pushed = wording.names, [], False
    for fields in find_manoeuvres(
        network, levels, stretches, points, rows, has_paths=not wording.is_driven
    ):
        (
            distance_m, duration_s, lat, lon, start, end, name, ref, road_class, flags,
            passed_flags, exit_number, before_deg, after_deg, first_side, is_sidepath, is_pushed,
            crosses_square, has_signs, action, turn, _, _, _, _, _, _,
        ) = fields  # fmt: skip
        kind, side = names[road_class], "left" if flags & KEEPS_LEFT else "right"
        verb, exit_ref, exit_name, toward_refs, toward, leads_to, lanes = (
            wording.guidance(network, fields[-len(SIGNAGE) :], side)
            if has_signs
            else _UNSIGNED[action]
        )
        fields = (
            verb, TURNS[turn], names[name], names[ref], kind, distance_m, duration_s,
            exit_number or None, flags & FERRY > 0 and kind != SHUTTLE_TRAIN, lat, lon, before_deg,
            after_deg, (start, end), _SIDES[first_side], is_sidepath, flags & ROUNDABOUT > 0,
            exit_ref, exit_name, toward_refs, toward, leads_to, lanes, None, is_pushed, was_pushed,
            crosses_square, side, _CLASSES[passed_flags & _CLASSED],
        )  # fmt: skip
        steps.append(tuple.__new__(Step, fields))  # in half the time of the constructor
        was_pushed = is_pushed
    return steps
