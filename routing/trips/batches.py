"""Ways from several nearby ends at once, side by side, which the processor extends in one step."""

from typing import NamedTuple

import numpy as np

from routing.search.graph import INFINITY
from routing.snapping.snapped_points import Side
from routing.support.arrays import Array
from routing.support.jit import inline, signed, unsigned

MAX_LANES = 32


class Lanes(NamedTuple):
    """The ends that are searched from. One that may move has a second lane, beside its first."""

    side: int
    """FORWARD if they are origins."""
    searched: Side
    ends: Array
    """By lane, like the others: its end among those of `searched`, and its snap among those."""
    indexes: Array
    snaps: Array

    @classmethod
    def of(cls, side: int, searched: Side) -> "Lanes":
        own = np.arange(len(searched.moved))
        ends = own.repeat(1 + (searched.moved != own))
        indexes = np.where(np.diff(ends, prepend=-1), ends, searched.moved[ends])
        return cls(side, searched, ends, indexes, searched.snaps.take(indexes))


class Ways(NamedTuple):
    """Rows of the cheapest ways so far to something, with a *lane* for each end of a group."""

    cost: Array
    duration: Array
    length: Array
    """Empty if nobody asks for it."""

    @classmethod
    def with_room(cls, size: int, has_lengths: bool) -> "Ways":
        return cls(np.empty(size, np.int64), np.empty(size), np.empty(size * has_lengths))


@inline
def clear_row(ways: Ways, row: int, width: int) -> None:
    for cell in range(unsigned(row * width), unsigned((row + 1) * width)):
        ways.cost[cell], ways.duration[cell] = INFINITY, np.inf


@inline
def set_way(ways: Ways, cell: int, cost: int, measure: np.record) -> None:
    ways.cost[cell], ways.duration[cell] = cost, measure.duration
    if len(ways.length):
        ways.length[cell] = measure.length


@inline
def least_improved(
    ways: Ways, row: int, cost: int, onward: Ways, onward_row: int, width: int
) -> int:
    """The least cost among the lanes that `extend` would improve, or INFINITY."""
    here, there, least = unsigned(row * width), unsigned(onward_row * width), signed(INFINITY)
    for lane in range(unsigned(width)):
        through = ways.cost[here + lane] + cost
        least = min(least, through if through < onward.cost[there + lane] else INFINITY)
    return least


@inline
def extend(
    ways: Ways, row: int, cost: int, step: np.record, onward: Ways, onward_row: int, width: int
) -> None:
    """Add a step to each way of a row, and keep those that beat another row's."""
    here, there = unsigned(row * width), unsigned(onward_row * width)
    length_m, duration_s = step.length, step.duration
    for lane in range(unsigned(width if len(ways.length) else 0)):
        is_better = ways.cost[here + lane] + cost < onward.cost[there + lane]
        new_m, old_m = ways.length[here + lane] + length_m, onward.length[there + lane]
        onward.length[there + lane] = new_m if is_better else old_m
    for lane in range(unsigned(width)):
        new, old = ways.cost[here + lane] + cost, onward.cost[there + lane]
        new_s, old_s = ways.duration[here + lane] + duration_s, onward.duration[there + lane]
        onward.cost[there + lane] = min(new, old)
        onward.duration[there + lane] = new_s if new < old else old_s


@inline
def dearest_in_time(ways: Ways, row: int, width: int, limit_s: float) -> int:
    """The greatest cost of a row's ways that take no longer, or -1."""
    here, dearest = unsigned(row * width), signed(-1)
    for lane in range(unsigned(width)):
        cost = ways.cost[here + lane]
        dearest = max(dearest, cost if ways.duration[here + lane] <= limit_s else -1)
    return dearest
