"""Putting a step into English. Start with `instruction_for`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from routing.guidance.lanes import Lane
from routing.guidance.roads import OFF_ROAD, SHUTTLE_TRAIN

if TYPE_CHECKING:
    from routing.guidance.steps import Step

_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
# What a road or a square without a name is called, by its class.
_UNNAMED_ROADS = {
    "cycleway": "the cycle path", "footway": "the footpath", "path": "the path",
    "track": "the track", "steps": "the steps", "service": "the service road",
    "pedestrian": "the pedestrian zone",
}  # fmt: skip
_UNNAMED_SQUARES = {"platform": "the platform", "pier": "the pier", "service": "the yard"}
_MAX_SIGN_REFS, _MAX_SIGN_PLACES = 2, 3  # a driver takes in no more
_FAR_FROM_ROAD_M = 50  # from here on, an arrival says how far the stop is from the road


def instruction_for(step: Step) -> str:
    """The sentence for a step, without a full stop."""
    if step.action == "arrive":
        return _arrival(step)
    if step.road_class == OFF_ROAD:
        if step.action == "depart":
            return f"Head {_heading(step)} to the road"
        return f"Leave the road and head {_heading(step)}"
    if step.ferry or step.road_class == SHUTTLE_TRAIN:
        return f"Take the {'ferry' if step.ferry else 'shuttle train'} {_road(step)}".rstrip()
    text = _on_road(step)
    if step.pushed == step.was_pushed:
        return text
    change = "Get off and push" if step.pushed else "Ride again"
    if step.action == "depart":
        change = "Push your bike"
    return f"{change}: {text[0].lower()}{text[1:]}"


def lane_advice(lanes: tuple[Lane, ...]) -> str:
    """Which lanes to use, such as "the 2 right lanes". It is empty if any lane will do."""
    numbers = [number for number, lane in enumerate(lanes, 1) if lane.valid]
    count = len(numbers)
    if count == len(lanes):
        return ""
    lanes_to_left, lanes_to_right = numbers[0] - 1, len(lanes) - numbers[-1]
    are_adjacent = lanes_to_left + count + lanes_to_right == len(lanes)
    if are_adjacent and lanes_to_left == 0:
        position = "left"
    elif are_adjacent and lanes_to_right == 0:
        position = "right"
    elif are_adjacent and lanes_to_left == lanes_to_right:
        position = "middle"
    else:
        return f"lane {' or '.join(map(str, numbers))} from the left"
    return f"the {position} lane" if count == 1 else f"the {count} {position} lanes"


def _on_road(step: Step) -> str:
    """The sentence for a step on a road, with its sign and lanes."""
    if step.crosses_square:
        return _square_crossing(step)
    if step.action == "depart":
        road = "the roundabout" if step.on_roundabout else _road(step)
        return f"Head {_heading(step)}{_phrase('on', road)}"
    on_sign = [*step.toward_refs[:_MAX_SIGN_REFS], *step.toward[:_MAX_SIGN_PLACES]]
    toward = ", ".join(text for text in on_sign if text not in (step.name, step.ref))
    if step.action in ("on ramp", "off ramp") and on_sign:  # the sign is all that can be seen
        text = f"{_ramp(step)} toward {', '.join(on_sign)}"
    else:
        text = _manoeuvre(step) + _phrase("toward", toward or step.leads_to)
    advice = lane_advice(step.lanes)
    return f"{text}, using {advice}" if advice else text


def _square_crossing(step: Step) -> str:
    square = step.name or _UNNAMED_SQUARES.get(step.road_class, "the square")
    if step.action == "depart":
        return f"Head {_heading(step)} across {square}"
    if step.turn == "straight" or step.turn.startswith("slight"):
        return f"Cross {square}"
    return f"Turn {'back' if step.turn == 'uturn' else step.turn} and cross {square}"


def _manoeuvre(step: Step) -> str:
    """What to do and onto which road, such as "Turn left onto Mill Lane"."""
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
    if step.exit_ref:
        # The number is enough to find an exit, unless it leaves from the fast lane.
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
    """What to call the road of a step. It is empty for an ordinary road without a name."""
    description = _UNNAMED_ROADS.get(step.road_class, "")
    if step.sidepath:
        return f"{description} along {step.name}"
    if step.name and step.ref not in ("", step.name):
        return f"{step.name} ({step.ref})"
    return step.name or step.ref or description


def _heading(step: Step) -> str:
    """The point of the compass toward which a step sets off."""
    return _COMPASS[round(step.bearing_after_deg / 45) % 8]


def _phrase(words: str, what: str) -> str:
    """Words to append to a sentence, such as " onto Mill Lane", or none if `what` is empty."""
    return f" {words} {what}" if what else ""
