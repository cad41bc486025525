"""Directions: where along a route the traveller has something to do."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from routing import sphere
from routing.arrays import Array, owners, take_rows
from routing.network.model import Network
from routing.network.shapes import lines, stretches_of
from routing.osm.rules import FERRY, LINK, MOTORWAY, ROUNDABOUT

_LOOK_AHEAD_M = 15  # a road's direction is judged over this distance, not by its first kink
_STRAIGHT_DEG, _SLIGHT_DEG, _SHARP_DEG = 20, 45, 135
_RIVAL_DEG = 25  # another road that is within this of being as straight could be taken by mistake
_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_MINOR_CLASSES = frozenset(["service", "track"])


@dataclass(frozen=True, slots=True)
class Step:
    """A manoeuvre, and the way from there to the next one."""

    action: str
    """depart, turn, new name, continue, fork, on ramp, off ramp, merge, roundabout or arrive."""
    turn: str
    """straight, uturn, or left or right, which may be slight or sharp."""
    name: str
    ref: str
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
        on, onto = (f" on {road}", f" onto {road}") if road else ("", "")
        side = self.turn.split()[-1]
        if self.action == "arrive":
            return f"Arrive{on}"
        if self.ferry:
            return f"Take the ferry {road}".rstrip()
        if self.action == "depart":
            return f"Head {_COMPASS[round(self.bearing_after_deg / 45) % 8]}{on}"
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
        if self.action in ("fork", "merge"):
            return f"Keep {side}{onto}" if self.action == "fork" else f"Merge{onto}"
        if self.action == "new name" or self.turn == "straight":
            return f"Continue{onto}"
        return f"Turn {self.turn}{f' to stay{on}' if self.action == 'continue' else onto}"

    def __str__(self) -> str:
        return self.instruction


class _Road(NamedTuple):
    name: str
    ref: str
    is_minor: bool
    flags: int

    def continues(self, before: "_Road") -> bool:
        return (
            self.name == before.name if self.name and before.name else self.ref == before.ref != ""
        )


class _Choice(NamedTuple):
    """One way on from a junction."""

    road: _Road
    angle_deg: float
    """Positive to the right."""


def leg_steps(network: Network, stretches: Array, points: Array, first_point: Array) -> list[Step]:
    """The steps of one leg. `first_point` gives the row of `points` where each stretch starts."""
    edge, count = stretches["edge"], len(stretches)
    first_exit, rows = take_rows(network.turns.first_exit, network.edges.head[edge])
    exits = network.turns.exits[rows]
    bearings = _bearings_deg(network, np.concatenate([edge, edge ^ 1, exits]))
    leaving, arriving = bearings[:count], (bearings[count : 2 * count] + 180) % 360
    angles = sphere.signed_deg(bearings[2 * count :] - arriving[owners(first_exit)]).tolist()
    roads = _roads(network, np.concatenate([edge, exits]))

    # Each manoeuvre is the stretch that it leads into, its action, turn, road and exit number.
    nowhere = _Road("", "", False, 0)
    manoeuvres = [(0, "depart", "straight", roads[0] if count else nowhere, 0)]
    edges, exit_edges, first = edge.tolist(), exits.tolist(), first_exit.tolist()
    for index in range(1, count):
        came_by, before, road = edges[index - 1], roads[index - 1], roads[index]
        choices = {
            exit_edges[row]: _Choice(roads[count + row], angles[row])
            for row in range(first[index - 1], first[index])
        }
        taken = choices.pop(edges[index])
        choices.pop(came_by ^ 1, None)
        if edges[index] == came_by ^ 1:
            manoeuvres.append((index, "continue", "uturn", road, 0))
        elif before.flags & ROUNDABOUT and manoeuvres[-1][1] == "roundabout":
            start, action, turn, _, passed = manoeuvres[-1]
            can_leave = any(not c.road.flags & ROUNDABOUT for c in (taken, *choices.values()))
            manoeuvres[-1] = (start, action, turn, road, passed + can_leave)
        elif found := _manoeuvre(before, taken, list(choices.values()), manoeuvres[-1][3]):
            manoeuvres.append((index, *found, road, 0))
    manoeuvres.append((count, "arrive", "straight", roads[count - 1] if count else nowhere, 0))

    ends = [manoeuvre[0] for manoeuvre in manoeuvres[1:]] + [count]
    lengths_m, durations_s = stretches["length_m"].tolist(), stretches["duration_s"].tolist()
    if count:
        leaving[0] = sphere.bearing_deg(points[first_point[0]], points[first_point[0] + 1])
    before_deg, after_deg = [0, *arriving.tolist()], [*leaving.tolist(), 0]
    return [
        Step(
            action, turn, road.name, road.ref,
            sum(lengths_m[start:end], 0.0), sum(durations_s[start:end], 0.0),
            None if road.flags & ROUNDABOUT else passed or None,
            bool(road.flags & FERRY),
            float(points[first_point[start], 0]), float(points[first_point[start], 1]),
            round(before_deg[start]) % 360, round(after_deg[start]) % 360,
            (int(first_point[start]), int(first_point[end])),
        )
        for (start, action, turn, road, passed), end in zip(manoeuvres, ends, strict=True)
    ]  # fmt: skip


def _manoeuvre(
    before: _Road, taken: _Choice, others: list[_Choice], announced: _Road
) -> tuple[str, str] | None:
    """The action and turn at a junction, or None if the road just goes on."""
    road, angle_deg = taken
    turn = _turn(angle_deg)
    gained, lost = road.flags & ~before.flags, before.flags & ~road.flags
    if gained & ROUNDABOUT:
        return "roundabout", turn
    if (gained | lost) & FERRY or lost & ROUNDABOUT:
        return "turn", turn
    if before.flags & MOTORWAY and road.flags & MOTORWAY and lost & LINK:
        return "merge", turn

    stays = road.continues(before) or road.continues(announced)
    rivals = [
        other.angle_deg
        for other in others
        if abs(other.angle_deg) < abs(angle_deg) + _RIVAL_DEG
        and (road.is_minor or not other.road.is_minor)
        and (gained & LINK or road.flags & LINK or not other.road.flags & LINK)
        # A named road that only curves at a junction is still plainly the way on.
        and not (
            stays
            and abs(angle_deg) < _SLIGHT_DEG
            and not gained & LINK
            and not other.road.continues(before)
        )
    ]
    if rivals and abs(angle_deg) < _SLIGHT_DEG:
        nearest_deg = min(rivals, key=lambda rival_deg: abs(rival_deg - angle_deg))
        turn = "slight right" if angle_deg > nearest_deg else "slight left"
    if gained & LINK and (road.flags | before.flags) & MOTORWAY:
        return "off ramp" if before.flags & MOTORWAY else "on ramp", turn
    if rivals:
        return "fork" if abs(angle_deg) < _SLIGHT_DEG else "continue" if stays else "turn", turn
    is_renamed = bool(road.name or road.ref) and not stays
    is_turn = abs(angle_deg) >= _SLIGHT_DEG and bool(others)
    if is_renamed or (is_turn and not stays and bool(before.name or before.ref)):
        return "turn" if abs(angle_deg) >= _SLIGHT_DEG else "new name", turn
    return None


def _turn(angle_deg: float) -> str:
    side, size = "right" if angle_deg > 0 else "left", abs(angle_deg)
    if size < _SLIGHT_DEG:
        return "straight" if size < _STRAIGHT_DEG else f"slight {side}"
    return side if size < _SHARP_DEG else f"sharp {side}"


def _bearings_deg(network: Network, directed_edges: Array) -> Array:
    lengths_m = network.costs.length_m[directed_edges]
    ends = _LOOK_AHEAD_M / np.maximum(lengths_m, _LOOK_AHEAD_M)
    points, first = lines(network.shapes, stretches_of(directed_edges, 0, ends))
    return sphere.bearing_deg(points[first[:-1]], points[first[1:] - 1])


def _roads(network: Network, directed_edges: Array) -> list[_Road]:
    ways, edges = network.ways, directed_edges >> 1
    way = network.edges.way[edges]
    texts = ways.texts.take(np.concatenate([ways.name[way], ways.ref[way], ways.road_class[way]]))
    names, refs, classes = (texts[k * len(way) : (k + 1) * len(way)] for k in range(3))
    is_minor = map(_MINOR_CLASSES.__contains__, classes)
    return list(map(_Road, names, refs, is_minor, network.edges.flags[edges].tolist()))
