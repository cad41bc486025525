"""A step of a route's directions, and its words."""

from typing import Any, NamedTuple

from routing.guidance.lanes import Lane, lane_advice

OFF_ROAD = "off_road"
"""The road class of the straight way between a location and the road."""
SHUTTLE_TRAIN = "shuttle_train"

_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_UNNAMED = {
    "cycleway": "the cycle path", "footway": "the footpath", "path": "the path",
    "track": "the track", "steps": "the steps", "service": "the service road",
    "pedestrian": "the pedestrian zone",
}  # fmt: skip
_OPEN_SPACES = {"platform": "the platform", "pier": "the pier", "service": "the yard"}
_MOST_REFS, _MOST_PLACES = 2, 3  # of a sign, since a driver takes in no more
_FAR_FROM_ROAD_M = 50


class Arrival(NamedTuple):
    """The stop that a leg ends at."""

    label: str
    number: int
    """From 1, not counting the origin."""
    total: int
    """Of the trip's stops, so the target's number."""
    side: str
    """left or right of the way that one comes. Empty if it lies on the road, or straight ahead."""
    distance_m: float
    """From the end of the leg."""


class Step(NamedTuple):
    """A manoeuvre, and the way from there to the next one."""

    action: str
    """depart, turn, new name, continue, fork, on ramp, off ramp, merge, roundabout or arrive. Or
    notification, where there is nothing to do but get off a bicycle, or on it."""
    turn: str
    """straight, uturn, or left or right, which may be slight or sharp."""
    name: str
    """Of the road that the manoeuvre leads onto. The name may change before the next step."""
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
    """Before the manoeuvre, from left to right."""
    arrival: Arrival | None = None
    pushed: bool = False
    """Whether the bicycle is pushed for the length of this step."""
    was_pushed: bool = False
    """Whether it is in the step before, in the same leg."""
    crosses_square: bool = False
    driving_side: str = "right"
    """The side of the road that traffic keeps to."""
    classes: tuple[str, ...] = ()
    """Those of toll, motorway, ferry and tunnel that any part of the step is."""

    @property
    def instruction(self) -> str:
        """The step as an English sentence."""
        if self.action == "arrive":
            return _arrival(self)
        if self.road_class == OFF_ROAD:
            if self.action == "depart":
                return f"Head {_heading(self)} to the road"
            return f"Leave the road and head {_heading(self)}"
        if self.ferry or self.road_class == SHUTTLE_TRAIN:
            return f"Take the {'ferry' if self.ferry else 'shuttle train'} {_road(self)}".rstrip()
        text = _on_road(self)
        if self.pushed == self.was_pushed:
            return text
        change = "Get off and push" if self.pushed else "Ride again"
        if self.action == "depart":
            change = "Push your bike"
        return f"{change}: {text[0].lower()}{text[1:]}"

    def to_dict(self) -> dict[str, Any]:
        """The fields and the instruction, as values that JSON can hold."""
        return self._asdict() | {
            "lanes": [lane._asdict() for lane in self.lanes],
            "arrival": self.arrival and self.arrival._asdict(),
            "instruction": self.instruction,
        }

    def __str__(self) -> str:
        return self.instruction


def _on_road(step: Step) -> str:
    if step.crosses_square:
        return _crossing(step)
    if step.action == "depart":
        road = "the roundabout" if step.on_roundabout else _road(step)
        return f"Head {_heading(step)}{_phrase('on', road)}"
    signed = [*step.toward_refs[:_MOST_REFS], *step.toward[:_MOST_PLACES]]
    toward = ", ".join(text for text in signed if text not in (step.name, step.ref))
    if step.action in ("on ramp", "off ramp") and signed:  # the sign is all that can be seen
        text = f"{_ramp(step)} toward {', '.join(signed)}"
    else:
        text = _manoeuvre(step) + _phrase("toward", toward or step.leads_to)
    advice = lane_advice(step.lanes)
    return f"{text}, using {advice}" if advice else text


def _crossing(step: Step) -> str:
    square = step.name or _OPEN_SPACES.get(step.road_class, "the square")
    if step.action == "depart":
        return f"Head {_heading(step)} across {square}"
    if step.turn == "straight" or step.turn.startswith("slight"):
        return f"Cross {square}"
    return f"Turn {'back' if step.turn == 'uturn' else step.turn} and cross {square}"


def _manoeuvre(step: Step) -> str:
    road = _road(step)
    onto = _phrase("to stay on" if step.action == "continue" else "onto", road)
    if step.action == "roundabout":
        if not step.exit:
            return "Enter the roundabout"
        way_round = f"go {step.first_side} and " if step.first_side else ""
        return f"At the roundabout, {way_round}take exit {step.exit}{onto}"
    if step.turn == "uturn":
        if step.first_side:
            return f"Make a U-turn{_phrase('onto', road)}"
        return f"Turn back{_phrase('on', road)}"
    if step.action in ("on ramp", "off ramp"):
        return _ramp(step) + onto
    if step.action == "merge":
        return f"Merge{onto}"
    if step.first_side:
        second_side = "right" if step.first_side == "left" else "left"
        return f"Turn {step.first_side} and at once {second_side}{onto}"
    if step.action == "new name":
        return f"Continue{onto}"
    if step.action == "notification":
        return f"Continue{_phrase('on', road)}"
    if step.turn == "straight":
        return f"Continue straight{onto}"
    if step.action != "turn" and step.turn.startswith("slight"):
        return f"Keep {step.turn.split()[-1]}{onto}"
    return f"Turn {step.turn}{onto}"


def _ramp(step: Step) -> str:
    side = step.turn.split()[-1]
    on_side = "" if side == "straight" else f" on the {side}"
    if step.action == "on ramp":
        return f"Take the ramp{on_side}"
    name = f" ({step.exit_name})" if step.exit_name and not step.toward else ""
    if step.exit_ref:  # the number finds it, but few expect one from the fast lane
        return f"Take exit {step.exit_ref}{name}{'' if side == step.driving_side else on_side}"
    return f"Take the exit{name}{on_side}"


def _arrival(step: Step) -> str:
    stop, road = step.arrival, _road(step)
    if stop is None:
        return f"Arrive{_phrase('on', road)}"
    number = f"stop {stop.number} of {stop.total}, " if stop.total > 1 else ""
    text = f"Arrive at {number}{stop.label}"
    if not (step.name and step.name in stop.label):
        text += _phrase("on", road)
    if stop.distance_m >= _FAR_FROM_ROAD_M:
        where = f"to the {stop.side}" if stop.side else "away"
        return f"{text}, {stop.distance_m:.0f} m {where}"
    return f"{text}, on the {stop.side}" if stop.side else text


def _road(step: Step) -> str:
    kind = _UNNAMED.get(step.road_class, "")
    if step.sidepath:
        return f"{kind} along {step.name}"
    if step.name and step.ref not in ("", step.name):
        return f"{step.name} ({step.ref})"
    return step.name or step.ref or kind


def _heading(step: Step) -> str:
    return _COMPASS[round(step.bearing_after_deg / 45) % 8]


def _phrase(words: str, what: str) -> str:
    """To append to a sentence. Empty if there is nothing to say."""
    return f" {words} {what}" if what else ""
