"""Directions, in words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from routing import sphere
from routing.arrays import Array
from routing.network.model import Network
from routing.osm.rules import FERRY, ROUNDABOUT
from routing.results.manoeuvres import ACTIONS, MANOEUVRE, TURNS, find_manoeuvres, turn_by_angle
from routing.search.graph import NONE

_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_UNNAMED = {
    "cycleway": "the cycle path", "footway": "the footpath", "path": "the path",
    "track": "the track", "steps": "the steps", "service": "the service road",
}  # fmt: skip
_OFF_ROAD = "off_road"  # the road class of the straight way between a location and the road
_LEAST_OFF_ROAD_M = 25  # less is a garden path, and gets no step of its own


class Step(NamedTuple):
    """A manoeuvre, and the way from there to the next one."""

    action: str
    """depart, turn, new name, continue, fork, on ramp, off ramp, merge, roundabout or arrive."""
    turn: str
    """straight, uturn, or left or right, which may be slight or sharp."""
    name: str
    ref: str
    road_class: str
    distance_m: float
    duration_s: float
    exit: int | None
    """Which exit of a roundabout to take."""
    ferry: bool
    lat: float
    lon: float
    bearing_before_deg: int
    bearing_after_deg: int
    points: tuple[int, int]
    """The first and last row of the route's coordinates that belong to this step."""

    @property
    def instruction(self) -> str:
        road = f"{self.name} ({self.ref})" if self.name and self.ref else self.name or self.ref
        road = road or _UNNAMED.get(self.road_class, "")
        on, onto = (f" on {road}", f" onto {road}") if road else ("", "")
        side, heading = self.turn.split()[-1], _COMPASS[round(self.bearing_after_deg / 45) % 8]
        if self.action == "arrive":
            return f"Arrive{on}"
        if self.road_class == _OFF_ROAD:
            is_first = self.action == "depart"
            return (
                f"Head {heading} to the road" if is_first else f"Leave the road and head {heading}"
            )
        if self.ferry:
            return f"Take the ferry {road}".rstrip()
        if self.action == "depart":
            return f"Head {heading}{on}"
        if self.action == "roundabout":
            return (
                f"At the roundabout, take exit {self.exit}{onto}"
                if self.exit
                else "Enter the roundabout"
            )
        if self.turn == "uturn":
            return f"Turn back{on}"
        if self.action in ("on ramp", "off ramp"):
            ramp = "exit" if self.action == "off ramp" else "ramp"
            return f"Take the {ramp}{'' if side == 'straight' else f' on the {side}'}{onto}"
        if self.action == "merge":
            return f"Merge{onto}"
        if self.action == "new name" or self.turn == "straight":
            return f"Continue{onto}"
        is_bend = self.action != "turn" and self.turn.startswith("slight")
        verb = f"Keep {side}" if is_bend else f"Turn {self.turn}"
        return verb + (f" to stay{on}" if self.action == "continue" else onto)

    def __str__(self) -> str:
        return self.instruction


def leg_steps(
    network: Network,
    stretches: Array,
    points: Array,
    rows: Sequence[int],
    connectors_m: tuple[float, float],
) -> list[Step]:
    """The steps of a leg between its first and last row of `points`.

    `connectors_m` are the lengths of the straight ways to and from the road, where those count.
    """
    (first, last), (in_m, out_m) = rows, connectors_m
    first_points = np.append(stretches["point"] + first, last - bool(out_m))
    steps = _road_steps(network, stretches, points, first_points)
    if out_m:
        *steps, final, arrival = steps
        walk = _off_road(network, points, last - 1, out_m)
        if out_m < _LEAST_OFF_ROAD_M or not len(stretches):
            steps.append(_joined(final, walk))
        else:
            steps += [final, _turned(walk, arrival.bearing_before_deg)]
        lat, lon = points[last].tolist()
        steps.append(arrival._replace(lat=lat, lon=lon, points=(last, last)))
    if in_m:
        walk, departure = _off_road(network, points, first, in_m), steps[0]
        if in_m < _LEAST_OFF_ROAD_M:
            steps[0] = _joined(departure, walk)._replace(lat=walk.lat, lon=walk.lon)
        else:
            steps[:1] = walk, _turned(departure, walk.bearing_after_deg)
    return steps


def _off_road(network: Network, points: Array, row: int, length_m: float) -> Step:
    bearing_deg = round(float(sphere.bearing_deg(points[row], points[row + 1]))) % 360
    duration_s, (lat, lon) = length_m * 3.6 / network.about.walking_kph, points[row].tolist()
    return Step(
        "depart", "straight", "", "", _OFF_ROAD, length_m, duration_s, None, False, lat, lon,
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
    found = np.zeros(len(stretches) + 2, MANOEUVRE)
    found = found[: find_manoeuvres(network, stretches, found)]
    rows = first_point[found["stretch"]]
    starts, text = rows.tolist(), network.ways.texts.at
    ends = [*starts[1:], starts[-1]]
    steps = []
    for row, (lat, lon), start, end in zip(
        found.tolist(), points[rows].tolist(), starts, ends, strict=True
    ):
        _, action, turn, name, ref, road_class, flags, exits, before, after, *figures = row
        names = ["" if index == NONE else text(index) for index in (name, ref, road_class)]
        exit_number, is_ferry = None if flags & ROUNDABOUT else exits or None, bool(flags & FERRY)
        where = lat, lon, before, after, (start, end)
        steps.append(
            Step._make(
                (ACTIONS[action], TURNS[turn], *names, *figures, exit_number, is_ferry, *where)
            )
        )
    return steps
