"""Lower bounds on the cost from a state to the end of a search. The bound is chosen by data."""

import math
from typing import NamedTuple

import numpy as np

from routing.search.graph import MAX_TOTAL_WEIGHT
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed

ZERO, CHORD, LANDMARKS, TABLE = range(4)
FORWARD, BACKWARD = 0, 1
MAX_LANDMARKS = 256


class Heuristic(NamedTuple):
    kind: int
    scale: float
    """Cost per unit of distance (CHORD), or per unit of a landmark distance (LANDMARKS)."""
    positions: Array
    """CHORD: a point in space for each state."""
    landmark_rows: Array
    """LANDMARKS: for each state, minus its distances from the landmarks, then those to them."""
    table: Array
    """TABLE: for each state, its bound."""


ZERO_HEURISTIC = Heuristic(
    ZERO, 0.0, np.zeros((0, 3)), np.zeros((0, 0), np.int32), np.zeros(0, np.int64)
)


class HeuristicTarget(NamedTuple):
    """What a bound knows of one query's ends. Row FORWARD is the target, BACKWARD the source."""

    points: Array
    """x, y and z, and the amount to take off the bound to that point."""
    landmark_rows: Array

    @classmethod
    def blank(cls) -> "HeuristicTarget":
        return cls(np.zeros((2, 4)), np.zeros((2, 2 * MAX_LANDMARKS), np.int32))


@inline
def set_target(bound: Heuristic, aim: HeuristicTarget, side: int, ends: Array) -> None:
    """Aim one side's bound at several seeds at once, so that it holds for each of them."""
    if bound.kind == CHORD:
        point = aim.points[side]
        point[3] = 0
        for axis in range(3):
            point[axis] = 0
            for end in ends:
                point[axis] += bound.positions[end.state, axis] / len(ends)
        excess = -math.inf
        for end in ends:
            excess = max(excess, _chord_cost(bound, point, end.state) - end.cost)
        point[3] = excess
    elif bound.kind == LANDMARKS:
        sign = 1 if side == FORWARD else -1
        for column in range(bound.landmark_rows.shape[1]):
            most = -(1 << 30)
            for end in ends:
                units = end.cost // signed(bound.scale)
                most = max(most, sign * bound.landmark_rows[end.state, column] - units)
            aim.landmark_rows[side, column] = sign * most


@inline
def estimate(bound: Heuristic, aim: HeuristicTarget, side: int, state: int) -> int:
    """At most the cost from `state` to the targets (FORWARD), or from the sources to it."""
    if bound.kind == ZERO:
        return 0
    if bound.kind == CHORD:
        return int(min(max(0.0, _chord_cost(bound, aim.points[side], state)), MAX_TOTAL_WEIGHT))
    if bound.kind == TABLE:
        return bound.table[state]  # type: ignore[no-any-return]
    # By the triangle inequality. Staying in int32 lets the loop run on vector instructions.
    here, there = bound.landmark_rows[state], aim.landmark_rows[side]
    if side == BACKWARD:
        here, there = there, here
    most = np.int32(0)
    for column in range(bound.landmark_rows.shape[1]):
        most = max(most, np.int32(here[column] - there[column]))
    return most * signed(bound.scale)  # type: ignore[return-value]


@kernel
def estimate_all(bound: Heuristic, aim: HeuristicTarget, targets: Array, estimates: Array) -> None:
    """The bound of every state."""
    set_target(bound, aim, signed(FORWARD), targets)
    for state in range(len(estimates)):
        estimates[state] = estimate(bound, aim, signed(FORWARD), state)


@inline
def _chord_cost(bound: Heuristic, point: Array, state: int) -> float:
    here = bound.positions[state]
    x, y, z = here[0] - point[0], here[1] - point[1], here[2] - point[2]
    return bound.scale * math.sqrt(x * x + y * y + z * z) - point[3]  # type: ignore[no-any-return]
