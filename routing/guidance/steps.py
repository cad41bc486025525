"""A step of a route's directions."""

from typing import Any, NamedTuple

from routing.guidance.instructions import instruction_for
from routing.guidance.lanes import Lane
from routing.guidance.roads import OFF_ROAD, SHUTTLE_TRAIN
from routing.languages import ENGLISH, wording_for

__all__ = ["OFF_ROAD", "SHUTTLE_TRAIN", "Arrival", "Step"]


class Arrival(NamedTuple):
    """The stop that a leg ends at."""

    label: str
    number: int
    """The stop's number. The first after the origin is 1."""
    total: int
    """How many stops the trip has after its origin."""
    side: str
    """left or right, as the traveller comes. It is empty for a stop on the road, or ahead."""
    distance_m: float
    """How far the stop is from the end of the leg."""


class Step(NamedTuple):
    """A manoeuvre, and the way from there to the next one."""

    action: str
    """depart, turn, new name, continue, fork, on ramp, off ramp, merge, roundabout or arrive. Or
    notification, where there is nothing to do but get off a bicycle, or on it."""
    turn: str
    """straight, uturn, or left or right, which may be slight or sharp."""
    name: str
    """The name of the road that the manoeuvre leads onto."""
    ref: str
    """That road's number, such as A 1."""
    road_class: str
    """That road's class, such as residential."""
    distance_m: float
    """The distance to the next step."""
    duration_s: float
    """The time to the next step."""
    exit: int | None
    """Which exit of a roundabout to take."""
    ferry: bool
    """Whether the step is by ferry."""
    lat: float
    """With `lon`, where the manoeuvre starts."""
    lon: float
    bearing_before_deg: int
    """With `bearing_after_deg`, the headings around the manoeuvre, clockwise from north."""
    bearing_after_deg: int
    points: tuple[int, int]
    """The first and last row of the route's coordinates that belong to this step."""
    first_side: str = ""
    """left or right: the way to set off at a staggered crossing, in a U-turn across a divided
    road, or round a roundabout that may be passed either way."""
    sidepath: bool = False
    """Whether the road is a path that has its `name` from the street beside it."""
    on_roundabout: bool = False
    """Whether the step stays on a roundabout, as when a trip starts there."""
    exit_ref: str = ""
    """The number of a motorway's exit, as it is signed."""
    exit_name: str = ""
    toward_refs: tuple[str, ...] = ()
    """The road numbers on the sign."""
    toward: tuple[str, ...] = ()
    """The places and streets on the sign."""
    leads_to: str = ""
    """For a slip road without a name: the road by which the route leaves it."""
    lanes: tuple[Lane, ...] = ()
    """The lanes before the manoeuvre, from left to right."""
    arrival: Arrival | None = None
    """For an `arrive` step, the stop."""
    pushed: bool = False
    """Whether the bicycle is pushed for the length of this step."""
    was_pushed: bool = False
    """Whether the bicycle was pushed in the step before, within the same leg."""
    crosses_square: bool = False
    """Whether the step leads across a square, and not only along its outline."""
    driving_side: str = "right"
    """The side of the road that traffic keeps to."""
    classes: tuple[str, ...] = ()
    """Those of toll, motorway, ferry and tunnel that any part of the step is."""
    later_name: str = ""
    """The name that the road takes on before the next step, if that is not `name`."""

    @property
    def instruction(self) -> str:
        """The step as an English sentence. `Route.directions` has other languages."""
        return instruction_for(self, ENGLISH)

    def to_dict(self, *, language: str | None = None, units: str | None = None) -> dict[str, Any]:
        """The fields and the instruction, as values that JSON can hold.

        `language` and `units` are those of the instruction, as for `Route.directions`.
        """
        return self._asdict() | {
            "lanes": [lane._asdict() for lane in self.lanes],
            "arrival": self.arrival and self.arrival._asdict(),
            "instruction": instruction_for(self, wording_for(language, units)),
        }

    def __str__(self) -> str:
        return self.instruction
