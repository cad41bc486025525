"""Which lanes lead into a turn, by the arrows of OSM's `turn:lanes`."""

import functools
from typing import NamedTuple

_TURN_BY_ARROW = {
    "sharp_left": "sharp left", "left": "left", "slight_left": "slight left",
    "through": "straight", "slight_right": "slight right", "right": "right",
    "sharp_right": "sharp right", "reverse": "uturn",
}  # fmt: skip
_NO_ARROW = "none"


class Lane(NamedTuple):
    """A lane before an intersection."""

    indications: tuple[str, ...]
    """Its arrows, in the words of `Step.turn`, or just "none"."""
    valid: bool
    """Whether it leads the way that the route goes."""


@functools.lru_cache(1024)
def lanes_for(turn_lanes: str, turn: str, *, u_turn_side: str = "") -> tuple[Lane, ...]:
    """The lanes before a manoeuvre, from left to right.

    Args:
        turn_lanes: The value of the tag, such as "left|through;right".
        turn: The first turn of the manoeuvre.
        u_turn_side: If the manoeuvre is a U-turn, the side of the oncoming traffic.

    Returns:
        No lanes at all if no arrow fits the turn, since the tag is then about another intersection.
    """
    arrows_by_lane = [_arrows_of(lane) for lane in turn_lanes.lower().split("|")]
    turn = u_turn_side if turn == "uturn" else turn
    side = turn.split()[-1]
    # These are the sets of arrows that could mean the turn, with the best fit first.
    candidates = [{"uturn"}] if u_turn_side else []
    if side != "straight":
        candidates += [{turn}, {side}, {f"slight {side}", f"sharp {side}"}]
    if side == "straight" or turn.startswith("slight"):  # at a fork, one branch is straight on
        candidates.append({"straight", _NO_ARROW})
    for fitting in candidates:
        lanes = tuple(Lane(arrows, not fitting.isdisjoint(arrows)) for arrows in arrows_by_lane)
        if any(lane.valid for lane in lanes):
            return lanes
    return ()


def _arrows_of(lane: str) -> tuple[str, ...]:
    """The arrows in one lane's part of the tag, as turns."""
    arrows = map(str.strip, lane.split(";"))
    turns = tuple(_TURN_BY_ARROW[arrow] for arrow in arrows if arrow in _TURN_BY_ARROW)
    return turns or (_NO_ARROW,)
