"""The kinds of action and of turn. Kernels know each by its index in `ACTIONS` or `TURNS`."""

import math

from routing.support.jit import inline, kernel

# fmt: off
ACTIONS = (
    "depart", "arrive", "turn", "new name", "continue", "fork", "on ramp", "off ramp", "merge",
    "roundabout", "notification",
)
(
    DEPART, ARRIVE, TURN, NEW_NAME, CONTINUE, FORK, ON_RAMP, OFF_RAMP, MERGE,
    TAKE_ROUNDABOUT, NOTIFICATION,
) = range(len(ACTIONS))

TURNS = (
    "sharp left", "left", "slight left", "straight", "slight right", "right", "sharp right",
    "uturn",
)
"""They run from left to right, so a turn's distance from STRAIGHT is its sharpness."""
# fmt: on
STRAIGHT, U_TURN = TURNS.index("straight"), TURNS.index("uturn")

LEFT, NO_SIDE, RIGHT = -1, 0, 1

STRAIGHT_DEG = 20  # a smaller angle is straight on
SLIGHT_DEG = 45  # a smaller angle is at most a slight turn
SHARP_DEG = 135  # from this angle on, a turn is sharp


@kernel
def turn_by_angle(angle_deg: float) -> int:
    """The turn for an angle, which is positive to the right."""
    side = RIGHT if angle_deg > 0 else LEFT
    if abs(angle_deg) >= SHARP_DEG:
        return STRAIGHT + 3 * side
    if abs(angle_deg) >= SLIGHT_DEG:
        return STRAIGHT + 2 * side
    if abs(angle_deg) >= STRAIGHT_DEG:
        return STRAIGHT + side
    return STRAIGHT


@inline
def side_of(turn: int) -> int:
    """LEFT, RIGHT, or NO_SIDE for straight on."""
    if turn == STRAIGHT:
        return NO_SIDE
    return LEFT if turn < STRAIGHT else RIGHT


@inline
def is_full_turn(turn: int) -> bool:
    """Whether a turn is more than slight."""
    return abs(turn - STRAIGHT) > 1


@inline
def angle_between_deg(before_deg: float, after_deg: float) -> float:
    """The angle from one bearing to another, from -180 to 180 and positive to the right."""
    angle_deg = after_deg - before_deg
    return angle_deg - 360 * math.floor((angle_deg + 180) / 360)  # much quicker than %
