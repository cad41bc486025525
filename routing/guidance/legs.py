"""The steps of one leg of a route: its manoeuvres on the road, and the ways to and from it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from routing.guidance.manoeuvres import SIGN_FIELDS, find_manoeuvres
from routing.guidance.road_cache import road_cache_of
from routing.guidance.roads import OFF_ROAD, SHUTTLE_TRAIN
from routing.guidance.signs import NO_SIGN
from routing.guidance.steps import Arrival, Step
from routing.guidance.turns import ACTIONS, LEFT, NO_SIDE, RIGHT, TURNS, turn_by_angle
from routing.network.model import Network
from routing.network.tolls import toll_free_directions
from routing.profiles.road_flags import FERRY, KEEPS_LEFT, MOTORWAY, ROUNDABOUT, TOLL, TUNNEL
from routing.snapping.waypoints import Gap
from routing.support import sphere
from routing.support.arrays import Array

_MIN_OFF_ROAD_M = 25  # a shorter way is a garden path, and gets no step of its own
_MIN_ASIDE_M = 2  # a stop that is nearer to the middle of the road is on neither side
_AHEAD_DEG = 30  # nor is one within this angle of straight ahead, or of straight behind
_SIDE_NAMES = {LEFT: "left", NO_SIDE: "", RIGHT: "right"}

_FLAG_BY_CLASS = {"toll": TOLL, "motorway": MOTORWAY, "ferry": FERRY, "tunnel": TUNNEL}
_CLASS_MASK = sum(_FLAG_BY_CLASS.values())
_CLASSES_BY_FLAGS = [
    tuple(name for name, flag in _FLAG_BY_CLASS.items() if flags & flag)
    for flags in range(_CLASS_MASK + 1)
]
"""The value of `Step.classes` for each combination of those flags."""

_NO_SIGNAGE = [(action, *NO_SIGN, "", ()) for action in ACTIONS]
"""By action, the fields of a `Signage` without signs. Plain tuples unpack faster."""


class LegTarget(NamedTuple):
    """The stop that a leg leads to. `Arrival` explains the first three fields."""

    label: str
    number: int
    total: int
    gap: Gap
    """Where the stop is, and where it meets the road."""


def leg_steps(
    network: Network,
    levels: Array,
    stretches: Array,
    points: Array,
    rows: Sequence[int],
    connectors_m: Sequence[float],
    stop: LegTarget,
) -> list[Step]:
    """The steps of a leg, from its departure to its arrival.

    Args:
        network: The network, pinned.
        levels: Each directed edge's level of access at the time of the trip.
        stretches: The leg's STRETCH records.
        points: The whole route's line, as rows of lat, lon.
        rows: The leg's first and last row of `points`.
        connectors_m: The lengths of the straight ways to the road and from it. Each is 0 unless
            it is walked as part of the leg.
        stop: The stop at the end of the leg.
    """
    first_row, last_row = rows
    to_road_m, from_road_m = connectors_m
    last_road_row = last_row - 1 if from_road_m else last_row
    *steps, arrival = _road_steps(network, levels, stretches, points, (first_row, last_road_row))
    if len(toll_free_directions(network)):
        steps = _without_unpaid_tolls(network, steps, stretches, first_row)
    side = _side_of_stop(stop.gap, arrival.bearing_before_deg) if len(stretches) else ""
    if from_road_m:
        walk = _off_road_step(network, points, last_road_row, from_road_m, arrival.driving_side)
        if from_road_m < _MIN_OFF_ROAD_M or not len(stretches):
            steps[-1] = _extended(steps[-1], walk)
        else:
            steps.append(_as_turn(walk, arrival.bearing_before_deg))
            side = ""
        lat, lon = points[last_row].tolist()
        arrival = arrival._replace(lat=lat, lon=lon, points=(last_row, last_row))
    remaining_m = 0.0 if from_road_m else stop.gap.distance_m
    steps.append(
        arrival._replace(arrival=Arrival(stop.label, stop.number, stop.total, side, remaining_m))
    )
    if to_road_m:
        departure = steps[0]
        walk = _off_road_step(network, points, first_row, to_road_m, departure.driving_side)
        if to_road_m < _MIN_OFF_ROAD_M:
            steps[0] = _extended(departure, walk)._replace(lat=walk.lat, lon=walk.lon)
        else:
            steps[:1] = walk, _as_turn(departure, walk.bearing_after_deg)
    return steps


def _without_unpaid_tolls(
    network: Network, steps: list[Step], stretches: Array, first_row: int
) -> list[Step]:
    """The steps, with the class "toll" only where one is charged in the direction of travel."""
    if not any("toll" in step.classes for step in steps):
        return steps
    edges = stretches["edge"]
    is_paid = network.edges.flags[edges >> 1] & TOLL > 0
    is_paid &= ~np.isin(edges, toll_free_directions(network))
    # Each stretch belongs to the last step that begins at or before it.
    first_rows = [step.points[0] for step in steps]
    paid_steps = np.searchsorted(first_rows, first_row + stretches["point"][is_paid], "right") - 1
    return [
        step
        if index in paid_steps
        else step._replace(classes=tuple(name for name in step.classes if name != "toll"))
        for index, step in enumerate(steps)
    ]


def _side_of_stop(gap: Gap, heading_deg: int) -> str:
    """Whether a stop is to the "left" or "right" of someone on the road, or on neither side."""
    lat, lon, road_lat, road_lon, distance_m = gap
    if math.isnan(distance_m) or distance_m < _MIN_ASIDE_M:
        return ""
    east = ((lon - road_lon + 180) % 360 - 180) * math.cos(math.radians(lat))
    angle_deg = (math.degrees(math.atan2(east, lat - road_lat)) - heading_deg + 180) % 360 - 180
    if not _AHEAD_DEG < abs(angle_deg) < 180 - _AHEAD_DEG:
        return ""
    return "right" if angle_deg > 0 else "left"


def _off_road_step(
    network: Network, points: Array, row: int, length_m: float, driving_side: str
) -> Step:
    """A departure on foot, in a straight line from one row of `points` to the next."""
    lat, lon = points[row].tolist()
    return Step(
        action="depart",
        turn="straight",
        name="",
        ref="",
        road_class=OFF_ROAD,
        distance_m=length_m,
        duration_s=length_m * 3.6 / network.about.walking_kph,
        exit=None,
        ferry=False,
        lat=lat,
        lon=lon,
        bearing_before_deg=0,
        bearing_after_deg=round(float(sphere.bearing_deg(points[row], points[row + 1]))) % 360,
        points=(row, row + 1),
        driving_side=driving_side,
    )


def _extended(step: Step, walk: Step) -> Step:
    """A step that also covers the short walk before or after it."""
    return step._replace(
        distance_m=step.distance_m + walk.distance_m,
        duration_s=step.duration_s + walk.duration_s,
        points=(min(*step.points, *walk.points), max(*step.points, *walk.points)),
    )


def _as_turn(departure: Step, heading_deg: int) -> Step:
    """A departure, as the turn that it is for someone who comes with this heading."""
    angle_deg = (departure.bearing_after_deg - heading_deg + 180) % 360 - 180
    turn = TURNS[turn_by_angle(float(angle_deg))]
    return departure._replace(action="turn", turn=turn, bearing_before_deg=heading_deg)


def _road_steps(
    network: Network, levels: Array, stretches: Array, points: Array, rows: tuple[int, int]
) -> list[Step]:
    """A step for each manoeuvre on the road.

    This loop takes most of the time of directions, so it passes fields by position: first in the
    order of MANOEUVRE, and then in that of `Step`.
    """
    cache = road_cache_of(network)
    names, steps, was_pushed = cache.names, [], False
    for manoeuvre in find_manoeuvres(
        network, levels, stretches, points, rows, has_paths=not cache.is_motor_vehicle
    ):
        (
            distance_m, duration_s, lat, lon, first_row, last_row, name, ref, class_index, flags,
            later_name, step_flags, roundabout_exit, before_deg, after_deg, first_side, is_sidepath,
            is_pushed, crosses_square, has_signs, action_index, turn, _, _, _, _, _, _,
        ) = manoeuvre  # fmt: skip
        road_class = names[class_index]
        driving_side = "left" if flags & KEEPS_LEFT else "right"
        is_ferry = flags & FERRY != 0 and road_class != SHUTTLE_TRAIN
        is_on_roundabout = flags & ROUNDABOUT != 0
        action, exit_ref, exit_name, toward_refs, toward, leads_to, lanes = (
            cache.signage(network, manoeuvre[-len(SIGN_FIELDS) :], driving_side)
            if has_signs
            else _NO_SIGNAGE[action_index]
        )
        fields = (
            action, TURNS[turn], names[name], names[ref], road_class, distance_m, duration_s,
            roundabout_exit or None, is_ferry, lat, lon, before_deg, after_deg,
            (first_row, last_row), _SIDE_NAMES[first_side], is_sidepath, is_on_roundabout,
            exit_ref, exit_name, toward_refs, toward, leads_to, lanes, None, is_pushed, was_pushed,
            crosses_square, driving_side, _CLASSES_BY_FLAGS[step_flags & _CLASS_MASK],
            names[later_name],
        )  # fmt: skip
        steps.append(tuple.__new__(Step, fields))  # in half the time of the constructor
        was_pushed = is_pushed
    return steps
