"""The steps of one leg of a route."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from routing import sphere
from routing.arrays import Array
from routing.network.model import Network
from routing.osm.rules import FERRY, ROUNDABOUT
from routing.results.directions.lanes import Lane, lanes_for
from routing.results.directions.manoeuvres import find_manoeuvres
from routing.results.directions.passages import ACTIONS, TURNS, turn_by_angle
from routing.results.directions.signs import directed_tags, read_sign, shown_name, tags_for_branch
from routing.results.steps import OFF_ROAD, SHUTTLE_TRAIN, Arrival, Step
from routing.search.graph import NONE

_LEAST_OFF_ROAD_M = 25  # less is a garden path, and gets no step of its own
_LEAST_ASIDE_M = 2  # a point that is nearer to the middle of the road is on neither side
_AHEAD_DEG = 30
_SIDES = {-1: "left", 0: "", 1: "right"}
_NO_SIGNS = [NONE] * 4


class Stop(NamedTuple):
    """Where a leg leads."""

    label: str
    number: int
    total: int
    snap: np.void


def leg_steps(
    network: Network,
    stretches: Array,
    points: Array,
    rows: Sequence[int],
    connectors_m: tuple[float, float],
    stop: Stop,
) -> list[Step]:
    """The steps of a leg between its first and last row of `points`.

    `connectors_m` are the lengths of the straight ways to and from the road, where those count.
    """
    (first, last), (in_m, out_m) = rows, connectors_m
    first_points = np.append(stretches["point"] + first, last - bool(out_m))
    *steps, arrival = _road_steps(network, stretches, points, first_points)
    side = _side(stop.snap, arrival.bearing_before_deg) if len(stretches) else ""
    if out_m:
        walk = _off_road(network, points, last - 1, out_m)
        if out_m < _LEAST_OFF_ROAD_M or not len(stretches):
            steps[-1] = _joined(steps[-1], walk)
        else:
            steps.append(_turned(walk, arrival.bearing_before_deg))
            side = ""
        lat, lon = points[last].tolist()
        arrival = arrival._replace(lat=lat, lon=lon, points=(last, last))
    left_m = 0.0 if out_m else float(stop.snap["distance_m"])
    steps.append(
        arrival._replace(arrival=Arrival(stop.label, stop.number, stop.total, side, left_m))
    )
    if in_m:
        walk, departure = _off_road(network, points, first, in_m), steps[0]
        if in_m < _LEAST_OFF_ROAD_M:
            steps[0] = _joined(departure, walk)._replace(lat=walk.lat, lon=walk.lon)
        else:
            steps[:1] = walk, _turned(departure, walk.bearing_after_deg)
    return steps


def _side(snap: np.void, heading_deg: int) -> str:
    lat, lon, *_, road_lat, road_lon, distance_m, _, _ = snap.item()
    if not distance_m >= _LEAST_ASIDE_M:
        return ""
    east = ((lon - road_lon + 180) % 360 - 180) * math.cos(math.radians(lat))
    angle_deg = (math.degrees(math.atan2(east, lat - road_lat)) - heading_deg + 180) % 360 - 180
    if not _AHEAD_DEG < abs(angle_deg) < 180 - _AHEAD_DEG:
        return ""
    return "right" if angle_deg > 0 else "left"


def _off_road(network: Network, points: Array, row: int, length_m: float) -> Step:
    bearing_deg = round(float(sphere.bearing_deg(points[row], points[row + 1]))) % 360
    duration_s, (lat, lon) = length_m * 3.6 / network.about.walking_kph, points[row].tolist()
    return Step(
        "depart", "straight", "", "", OFF_ROAD, length_m, duration_s, None, False, lat, lon,
        0, bearing_deg, (row, row + 1),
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
    network: Network, stretches: Array, points: Array, first_point: Array
) -> list[Step]:
    """`first_point` gives the row of `points` where each stretch starts, and the last ends."""
    found, figures = find_manoeuvres(network, stretches, has_paths=not _is_driven(network))
    rows = first_point.take(found[:, 0], mode="clip")
    starts = rows.tolist()
    ends = [*starts[1:], starts[-1]]
    names = _Names(network)
    steps = []
    for row, (distance_m, duration_s), (lat, lon), start, end in zip(
        found.tolist(), figures.tolist(), points[rows].tolist(), starts, ends, strict=True
    ):
        (
            _, action, turn, name, ref, road_class, flags, exit_number, before_deg, after_deg,
            first_side, is_sidepath, first_turn, takes_link, *signs,
        ) = row  # fmt: skip
        kind = names[road_class]
        step = Step(
            ACTIONS[action], TURNS[turn], names[name], names[ref], kind, distance_m, duration_s,
            exit_number or None, bool(flags & FERRY) and kind != SHUTTLE_TRAIN, lat, lon,
            before_deg, after_deg, (start, end), _SIDES[first_side], bool(is_sidepath),
            bool(flags & ROUNDABOUT),
        )  # fmt: skip
        if signs != _NO_SIGNS:
            step = _with_signs(network, names, step, TURNS[first_turn], bool(takes_link), *signs)
        steps.append(step)
    return steps


def _with_signs(
    network: Network,
    names: "_Names",
    step: Step,
    first_turn: str,
    takes_link: bool,
    lanes_edge: int,
    signed_edge: int,
    exit_row: int,
    leads_to_edge: int,
) -> Step:
    added: dict[str, Any] = {}
    if leads_to_edge != NONE:
        ways, way = network.ways, network.edges.way.item(leads_to_edge >> 1)
        added["leads_to"] = names[ways.ref.item(way)] or names[ways.name.item(way)]
    # A graph's edges need not run the way of their tags.
    if network.about.is_from_osm and not lanes_edge == signed_edge == exit_row == NONE:
        before, onto = directed_tags(network, lanes_edge), directed_tags(network, signed_edge)
        lanes: tuple[Lane, ...] = ()
        if "turn:lanes" in before and _is_driven(network):
            lanes = lanes_for(before["turn:lanes"], first_turn, turns_back=step.turn == "uturn")
        junction = tags_for_branch(network.exits.tags_in(exit_row), first_turn, takes_link)
        sign = read_sign(onto, before, lanes, junction)
        # Not only motorways have exits. But a number on a slip road may be that of an entrance.
        if junction and step.action in ("fork", "on ramp", "turn"):
            added["action"] = "off ramp"
        elif step.action != "off ramp":
            sign = sign._replace(exit_ref="")
        added |= sign._asdict() | {"lanes": lanes}
    return step._replace(**added)


def _is_driven(network: Network) -> bool:
    """Whether the profile is a motor vehicle's, or is not known to be any other's."""
    about = network.about
    access_keys = (about.settings or {}).get("access_keys", ())
    return not (about.is_on_foot or about.profile == "bike" or "bicycle" in access_keys)


class _Names(dict[int, str]):
    """The ways' texts by index, as they are shown. Most come several times in a route."""

    def __init__(self, network: Network) -> None:
        self[NONE] = ""
        self._first_byte, self._utf8 = (array.data for array in network.ways.texts)

    def __missing__(self, index: int) -> str:
        utf8 = self._utf8[self._first_byte[index] : self._first_byte[index + 1]]
        self[index] = text = shown_name(str(utf8, "utf-8"))
        return text
