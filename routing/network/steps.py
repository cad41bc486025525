"""Directions, in words."""

from typing import NamedTuple

import numpy as np

from routing.arrays import Array
from routing.jit import typed_once
from routing.network.manoeuvres import ACTIONS, MANOEUVRE, TURNS, Streets, find_manoeuvres
from routing.network.model import Network
from routing.osm.rules import FERRY, ROUNDABOUT
from routing.search.graph import NONE

_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_UNNAMED = {
    "cycleway": "the cycle path", "footway": "the footpath", "path": "the path",
    "track": "the track", "steps": "the steps", "service": "the service road",
}  # fmt: skip
_find_manoeuvres = typed_once(find_manoeuvres)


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
        if self.action == "merge":
            return f"Merge{onto}"
        if self.action == "new name" or self.turn == "straight":
            return f"Continue{onto}"
        is_bend = self.action != "turn" and self.turn.startswith("slight")
        verb = f"Keep {side}" if is_bend else f"Turn {self.turn}"
        return verb + (f" to stay{on}" if self.action == "continue" else onto)

    def __str__(self) -> str:
        return self.instruction


def leg_steps(network: Network, stretches: Array, points: Array, first_point: Array) -> list[Step]:
    """The steps of one leg. `first_point` gives the row of `points` where each stretch starts."""
    found = np.zeros(len(stretches) + 2, MANOEUVRE)
    found = found[: _find_manoeuvres(Streets.of(network), stretches, found)]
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
