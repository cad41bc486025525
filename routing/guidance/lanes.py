"""Which lanes lead into a turn, by the arrows of OSM's `turn:lanes`."""

import functools
from typing import NamedTuple

_ARROWS = {
    "sharp_left": "sharp left", "left": "left", "slight_left": "slight left",
    "through": "straight", "slight_right": "slight right", "right": "right",
    "sharp_right": "sharp right", "reverse": "uturn",
}  # fmt: skip
_NO_ARROW = "none"


class Lane(NamedTuple):
    """A lane before a junction."""

    indications: tuple[str, ...]
    """Its arrows, in the words of `Step.turn`, or just "none"."""
    valid: bool
    """Whether it leads the way that the route goes."""


@functools.lru_cache(1024)
def lanes_for(turn_lanes: str, turn: str, *, back_side: str = "") -> tuple[Lane, ...]:
    """From left to right. There are none if no arrow fits, as then they are for another junction.

    `turn` is the first that is made. For a U-turn, `back_side` is that of the oncoming traffic.
    """
    arrows = [
        tuple(_ARROWS[word] for word in map(str.strip, lane.split(";")) if word in _ARROWS)
        or (_NO_ARROW,)
        for lane in turn_lanes.lower().split("|")
    ]
    turn = back_side if turn == "uturn" else turn
    side, ahead = turn.split()[-1], {"straight", _NO_ARROW}
    preferences = [{"uturn"}] if back_side else []
    if side != "straight":
        preferences += [{turn}, {side}, {f"slight {side}", f"sharp {side}"}]
    if side == "straight" or turn.startswith("slight"):  # at a fork, one branch is straight on
        preferences.append(ahead)
    for wanted in preferences:
        if any(wanted.intersection(own) for own in arrows):
            return tuple(Lane(own, not wanted.isdisjoint(own)) for own in arrows)
    return ()


def lane_advice(lanes: tuple[Lane, ...]) -> str:
    """Such as "the 2 right lanes". Empty if any lane will do."""
    numbers = [number for number, lane in enumerate(lanes, 1) if lane.valid]
    count = len(numbers)
    if count == len(lanes):
        return ""
    left_over = numbers[0] - 1, len(lanes) - numbers[-1]
    if count + sum(left_over) == len(lanes) and (0 in left_over or left_over[0] == left_over[1]):
        place = "left" if not left_over[0] else "right" if not left_over[1] else "middle"
        return f"the {place} lane" if count == 1 else f"the {count} {place} lanes"
    return f"lane {' or '.join(map(str, numbers))} from the left"
