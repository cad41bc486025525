"""Heuristics for A*: lower bounds on the cost from a state to the target.

A heuristic is a record, and not a function, so that one compiled loop serves every kind. A query
calls `set_target` once, and then `estimate` for each state that it reaches. The perfect heuristic
in `hierarchy/potentials.py` has a record of its own, and registers its own two functions.

A*: Hart, Nilsson and Raphael, "A Formal Basis for the Heuristic Determination of Minimum Cost
Paths", 1968. ALT, which stands for A*, landmarks and the triangle inequality: Goldberg and
Harrelson, "Computing the Shortest Path: A* Search Meets Graph Theory", 2005.
"""

import math
from typing import NamedTuple

import numpy as np

from routing.search.frontier import Frontier
from routing.search.graph import BACKWARD, FORWARD, MAX_TOTAL_WEIGHT
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed, singledispatch

# The kinds of heuristic.
ZERO = 0  # always 0, which makes A* Dijkstra's algorithm
STRAIGHT_LINE = 1  # the straight line to the target
LANDMARKS = 2  # the triangle inequality, as in ALT
TABLE = 3  # estimates that were worked out before the search, such as a user's

MAX_LANDMARKS = 256

_OFFSET = 3  # the column of `HeuristicTarget.points` that follows x, y and z


class Heuristic(NamedTuple):
    """A kind of heuristic, and what it knows of a graph. Arrays of other kinds are empty."""

    kind: int
    scale: float
    """The least cost of a unit of straight distance, or the cost of a unit in `landmark_rows`."""
    positions: Array
    """For `STRAIGHT_LINE`, by state: its x, y and z."""
    landmark_rows: Array
    """For `LANDMARKS`, by state: -d(L, state) for each landmark L, and then d(state, L) for each.

    Here d is the least cost. `triangle_inequality` explains the minus sign.
    """
    table: Array
    """For `TABLE`, by state: its estimate."""


ZERO_HEURISTIC = Heuristic(
    ZERO, 0.0, np.zeros((0, 3)), np.zeros((0, 0), np.int32), np.zeros(0, np.int64)
)


class HeuristicTarget(NamedTuple):
    """What a heuristic knows of one query, by direction. A backward search heads for the source."""

    points: Array
    """For `STRAIGHT_LINE`: the target's x, y and z, and an offset to take off the cost to there."""
    landmark_rows: Array
    """For `LANDMARKS`: the target's row, like those of `Heuristic.landmark_rows`."""
    frontier: Frontier
    """For a heuristic that searches: the frontier that a search from one end leaves idle."""

    @classmethod
    def blank(cls, frontier: Frontier | None = None) -> "HeuristicTarget":
        """Memory for `set_target` to fill."""
        landmark_rows = np.zeros((2, 2 * MAX_LANDMARKS), np.int32)
        return cls(np.zeros((2, 4)), landmark_rows, frontier or Frontier.of_size(0))


@singledispatch
def estimate(
    heuristic: Heuristic, heuristic_target: HeuristicTarget, direction: int, state: int
) -> int:
    """The textbook's h: at most the cost from `state` to the targets.

    In a backward search it is at most the cost from the sources to `state`.
    """
    if heuristic.kind == ZERO:
        return 0
    if heuristic.kind == STRAIGHT_LINE:
        cost = straight_line_cost(heuristic, heuristic_target.points[direction], state)
        return int(min(max(0.0, cost), MAX_TOTAL_WEIGHT))
    if heuristic.kind == TABLE:
        return heuristic.table[state]  # type: ignore[no-any-return]
    start_row, end_row = heuristic.landmark_rows[state], heuristic_target.landmark_rows[direction]
    if direction == BACKWARD:
        start_row, end_row = end_row, start_row
    column_count = heuristic.landmark_rows.shape[1]
    return triangle_inequality(start_row, end_row, column_count) * signed(heuristic.scale)


@inline
def straight_line_cost(heuristic: Heuristic, point: Array, state: int) -> float:
    """The cost of going straight from a state to a point at the best rate that any arc has.

    No path is shorter than the straight line, so none costs less. On the Earth that line is the
    chord, which never exceeds the great circle and needs no trigonometry. The point's offset is
    taken off the result.
    """
    position = heuristic.positions[state]
    x, y, z = position[0] - point[0], position[1] - point[1], position[2] - point[2]
    return heuristic.scale * math.sqrt(x * x + y * y + z * z) - point[_OFFSET]  # type: ignore[no-any-return]


@inline
def triangle_inequality(start_row: Array, end_row: Array, column_count: int) -> int:
    """A lower bound on the least cost d(s, t), from the landmark rows of a start s and an end t.

    A detour never costs less than the best way. So for each landmark L:

        d(L, t) <= d(L, s) + d(s, t),   which gives   d(s, t) >= d(L, t) - d(L, s)
        d(s, L) <= d(s, t) + d(t, L),   which gives   d(s, t) >= d(s, L) - d(t, L)

    The rows hold -d(L, state) and d(state, L), so both bounds are an entry of the start's row
    minus the same entry of the end's. The greatest of them is the tightest.
    """
    greatest = np.int32(0)  # Staying in int32 lets the loop run on vector instructions.
    for column in range(column_count):
        greatest = max(greatest, np.int32(start_row[column] - end_row[column]))
    return greatest  # type: ignore[return-value]


@singledispatch
def set_target(
    heuristic: Heuristic, heuristic_target: HeuristicTarget, direction: int, ends: Array
) -> None:
    """Prepare one direction's heuristic for a search that may finish at any of the seeds `ends`.

    They are merged into one target, to which the estimate is no more than to any of them.
    """
    if heuristic.kind == STRAIGHT_LINE:
        # The target is the seeds' centre. Its offset is the least that leaves no seed with an
        # estimate above that seed's own cost.
        centre = heuristic_target.points[direction]
        centre[_OFFSET] = 0
        for axis in range(3):
            centre[axis] = 0
            for end in ends:
                centre[axis] += heuristic.positions[end.state, axis] / len(ends)
        offset = -math.inf
        for end in ends:
            offset = max(offset, straight_line_cost(heuristic, centre, end.state) - end.cost)
        centre[_OFFSET] = offset
    elif heuristic.kind == LANDMARKS:
        # Each column is taken from the seed for which it gives the lowest bound.
        sign = 1 if direction == FORWARD else -1
        for column in range(heuristic.landmark_rows.shape[1]):
            greatest = -(1 << 30)
            for end in ends:
                units = end.cost // signed(heuristic.scale)
                greatest = max(greatest, sign * heuristic.landmark_rows[end.state, column] - units)
            heuristic_target.landmark_rows[direction, column] = sign * greatest


@kernel
def estimate_all(
    heuristic: Heuristic, heuristic_target: HeuristicTarget, targets: Array, estimates: Array
) -> None:
    """Write to `estimates`, by state, the estimate of the cost from there to the `targets`."""
    set_target(heuristic, heuristic_target, signed(FORWARD), targets)
    for state in range(len(estimates)):
        estimates[state] = estimate(heuristic, heuristic_target, signed(FORWARD), state)
