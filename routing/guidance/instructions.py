"""Putting a step into words. Start with `instruction_for`.

Every instruction is one whole sentence of the catalogues, since the order of words differs between
languages. Advice on lanes and the like is a sentence too, with a placeholder for the instruction
that it goes with.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from routing.guidance.lanes import Lane
from routing.guidance.roads import OFF_ROAD, SHUTTLE_TRAIN
from routing.guidance.sentences import (
    COMPASS,
    MANOEUVRES,
    SQUARE_CROSSINGS,
    UNNAMED_ROADS,
    UNNAMED_SQUARES,
)
from routing.languages import Wording

if TYPE_CHECKING:
    from routing.guidance.steps import Arrival, Step

_MAX_SIGN_REFS, _MAX_SIGN_PLACES = 2, 3  # a driver takes in no more
_FAR_FROM_ROAD_M = 50  # from here on, an arrival says how far the stop is from the road
_RAMPS = ("on ramp", "off ramp")


def instruction_for(step: Step, wording: Wording) -> str:
    """The sentence for a step, without a full stop."""
    if step.action == "arrive":
        return _arrival(step, wording)
    if step.road_class == OFF_ROAD:
        heading = _heading(step, wording)
        if step.action == "depart":
            return wording.text("Head {heading} to the road", heading=heading)
        return wording.text("Leave the road and head {heading}", heading=heading)
    if step.ferry or step.road_class == SHUTTLE_TRAIN:
        return _boarding(step, wording)
    if step.crosses_square:
        instruction = _square_crossing(step, wording)
    elif step.action == "depart":
        instruction = _departure(step, wording)
    else:
        instruction = _manoeuvre(step, wording)
        if step.lanes:
            instruction = with_lane_advice(instruction, step.lanes, wording)
    if step.later_name:
        instruction = wording.text(
            "{instruction}, then continue on {road}", instruction=instruction, road=step.later_name
        )
    if step.pushed == step.was_pushed:
        return instruction
    return _with_pushing(instruction, step, wording)


def with_lane_advice(instruction: str, lanes: tuple[Lane, ...], wording: Wording) -> str:
    """An instruction with the lanes to use, or by itself if any lane will do."""
    numbers = [number for number, lane in enumerate(lanes, 1) if lane.valid]
    count = len(numbers)
    if count == len(lanes):
        return instruction
    lanes_to_left, lanes_to_right = numbers[0] - 1, len(lanes) - numbers[-1]
    are_adjacent = lanes_to_left + count + lanes_to_right == len(lanes)
    if are_adjacent and lanes_to_left == 0:
        return wording.plural(
            # Translators: {instruction} is a whole sentence, without its full stop.
            "{instruction}, using the left lane",
            "{instruction}, using the {count} left lanes",
            count,
            instruction=instruction,
        )
    if are_adjacent and lanes_to_right == 0:
        return wording.plural(
            "{instruction}, using the right lane",
            "{instruction}, using the {count} right lanes",
            count,
            instruction=instruction,
        )
    if are_adjacent and lanes_to_left == lanes_to_right:
        return wording.plural(
            "{instruction}, using the middle lane",
            "{instruction}, using the {count} middle lanes",
            count,
            instruction=instruction,
        )
    return wording.text(
        # Translators: {numbers} is one number, or a list such as "1 or 3".
        "{instruction}, using lane {numbers} from the left",
        instruction=instruction,
        numbers=wording.one_of([str(number) for number in numbers]),
    )


def _with_pushing(instruction: str, step: Step, wording: Wording) -> str:
    """An instruction for a step at which a cyclist gets off the bicycle, or back on it."""
    if wording.is_english:  # A translation may end its own sentence first, so it gets the capital.
        instruction = instruction[0].lower() + instruction[1:]
    if step.action == "depart":
        return wording.text("Push your bike: {instruction}", instruction=instruction)
    if step.pushed:
        return wording.text("Get off and push: {instruction}", instruction=instruction)
    return wording.text("Ride again: {instruction}", instruction=instruction)


def _departure(step: Step, wording: Wording) -> str:
    heading = _heading(step, wording)
    road = wording.text("the roundabout") if step.on_roundabout else _road(step, wording)
    if road:
        return wording.text("Head {heading} on {road}", heading=heading, road=road)
    return wording.text("Head {heading}", heading=heading)


def _boarding(step: Step, wording: Wording) -> str:
    line = _road(step, wording)
    if step.ferry and line:
        return wording.text("Take the ferry {line}", line=line)
    if step.ferry:
        return wording.text("Take the ferry")
    if line:
        return wording.text("Take the shuttle train {line}", line=line)
    return wording.text("Take the shuttle train")


def _square_crossing(step: Step, wording: Wording) -> str:
    square = step.name or wording.text(UNNAMED_SQUARES.get(step.road_class, UNNAMED_SQUARES[""]))
    if step.action == "depart":
        heading = _heading(step, wording)
        return wording.text("Head {heading} across {square}", heading=heading, square=square)
    sentence = SQUARE_CROSSINGS.get(step.turn, SQUARE_CROSSINGS["straight"])
    return wording.text(sentence, square=square)


def _manoeuvre(step: Step, wording: Wording) -> str:
    """What to do, onto which road and toward where, such as "Turn left onto Mill Lane"."""
    road, destinations = _road(step, wording), step.leads_to
    if step.toward_refs or step.toward:
        on_sign = [*step.toward_refs[:_MAX_SIGN_REFS], *step.toward[:_MAX_SIGN_PLACES]]
        if step.action in _RAMPS:
            road = ""  # The sign is all that can be seen.
        else:
            on_sign = [text for text in on_sign if text not in (step.name, step.ref)]
        destinations = ", ".join(on_sign) or destinations
    sentences = MANOEUVRES[_manoeuvre_kind(step)]
    if destinations:
        sentence = sentences.with_both if road else sentences.with_destinations
    else:
        sentence = sentences.with_road if road else sentences.alone
    exit_label = _exit_label(step) if step.action == "off ramp" else step.exit
    return wording.text(sentence, road=road, destinations=destinations, exit=exit_label)


def _manoeuvre_kind(step: Step) -> str:
    """The key of a step's sentences in `MANOEUVRES`."""
    action, turn = step.action, step.turn
    if action == "roundabout":
        if not step.exit:
            return "enter roundabout"
        return f"roundabout {step.first_side}" if step.first_side else "roundabout"
    if turn == "uturn":
        return "u-turn" if step.first_side else "turn back"
    if action in _RAMPS:
        return _ramp_kind(step)
    if action == "merge":
        return action
    if step.first_side:
        kind = f"staggered {step.first_side}"
    elif action in ("new name", "notification"):
        return action
    elif action != "turn" and turn.startswith("slight"):
        kind = f"keep {turn.split()[-1]}"
    else:
        kind = turn
    return f"{kind} to stay" if action == "continue" else kind


def _ramp_kind(step: Step) -> str:
    side = step.turn.split()[-1]
    if step.action == "on ramp":
        return f"ramp {side}"
    if step.exit_ref:
        # The number is enough to find an exit, unless it leaves from the fast lane.
        return f"numbered exit {'straight' if side == step.driving_side else side}"
    return f"named exit {side}" if _exit_label(step) else f"exit {side}"


def _exit_label(step: Step) -> str:
    """The number and the name of a motorway's exit. A sign with places makes the name needless."""
    name = "" if step.toward else step.exit_name
    return f"{step.exit_ref} ({name})" if step.exit_ref and name else step.exit_ref or name


def _arrival(step: Step, wording: Wording) -> str:
    stop, road = step.arrival, _road(step, wording)
    if stop is None:
        return wording.text("Arrive on {road}", road=road) if road else wording.text("Arrive")
    names_road = road and not (step.name and step.name in stop.label)
    values = {"number": stop.number, "total": stop.total, "place": stop.label, "road": road}
    if stop.total > 1 and names_road:
        arrival = wording.text("Arrive at stop {number} of {total}, {place} on {road}", **values)
    elif stop.total > 1:
        arrival = wording.text("Arrive at stop {number} of {total}, {place}", **values)
    elif names_road:
        arrival = wording.text("Arrive at {place} on {road}", **values)
    else:
        arrival = wording.text("Arrive at {place}", **values)
    return _with_position(arrival, stop, wording)


def _with_position(arrival: str, stop: Arrival, wording: Wording) -> str:
    """The sentence for an arrival, with where the stop is as seen from the road."""
    if stop.distance_m >= _FAR_FROM_ROAD_M:
        values = {"arrival": arrival, "distance": wording.short_distance(stop.distance_m)}
        if stop.side == "left":
            # Translators: {arrival} is a whole sentence, without its full stop.
            return wording.text("{arrival}, {distance} to the left", **values)
        if stop.side == "right":
            return wording.text("{arrival}, {distance} to the right", **values)
        return wording.text("{arrival}, {distance} away", **values)
    if stop.side == "left":
        return wording.text("{arrival}, on the left", arrival=arrival)
    if stop.side == "right":
        return wording.text("{arrival}, on the right", arrival=arrival)
    return arrival


def _road(step: Step, wording: Wording) -> str:
    """What to call the road of a step. It is empty for an ordinary road without a name."""
    name, ref = step.name, step.ref
    if step.sidepath:
        path = wording.text(UNNAMED_ROADS.get(step.road_class, UNNAMED_ROADS["path"]))
        # Translators: This takes the place of a road's name, as "the cycle path" does.
        return wording.text("{path} along {street}", path=path, street=name)
    if name:
        return name if ref in ("", name) else f"{name} ({ref})"
    if ref or step.road_class not in UNNAMED_ROADS:
        return ref
    return wording.text(UNNAMED_ROADS[step.road_class])


def _heading(step: Step, wording: Wording) -> str:
    """The point of the compass toward which a step sets off."""
    return wording.text(COMPASS[round(step.bearing_after_deg / 45) % 8])
