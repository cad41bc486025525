"""The paths from several nearby ends, kept side by side in the lanes of a vector.

A *lane* is one position of a SIMD vector here, not a lane of a road. Each loop over lanes is free
of branches, so that the processor extends several paths in one instruction.
"""

from typing import NamedTuple

import numpy as np

from routing.support.arrays import Array
from routing.support.jit import inline, select, signed, unsigned

MAX_LANES = 32


class LanePaths(NamedTuple):
    """Rows of the cheapest paths so far. With w lanes, row r has the cells from r * w on."""

    cost: Array
    duration: Array
    length: Array
    """It is empty if the reducer needs no lengths."""

    @classmethod
    def empty(cls, cell_count: int, with_lengths: bool) -> "LanePaths":
        lengths = np.empty(cell_count if with_lengths else 0)
        return cls(np.empty(cell_count, np.int64), np.empty(cell_count), lengths)


class LaneTrips(NamedTuple):
    """The trips of all lanes to some consecutive ends, each of which has two seeds to choose from.

    An end in mid-edge is reached from either end of the edge. Choosing only where the trips are
    used spares writing them to memory. If there is no choice, both seeds are the same one.
    """

    paths: LanePaths
    cells: tuple[int, int]
    """For either seed, the first cell of the row that leads to it. These are unsigned."""
    seeds: Array
    """The SEED records of one end after another."""
    seeds_per_end: int
    positions: tuple[int, int]
    """Those of the two seeds among an end's."""


class LastStep(NamedTuple):
    """One seed of one end, and the first cell of the row that leads to it."""

    cell: int
    cost: int
    duration: float
    length: float


@inline
def last_steps(trips: LaneTrips, end: int) -> tuple[LastStep, LastStep]:
    """The two between which the trips to an end choose. The ends count from 0."""
    first = trips.seeds[unsigned(end * trips.seeds_per_end + trips.positions[0])]
    second = trips.seeds[unsigned(end * trips.seeds_per_end + trips.positions[1])]
    return (
        LastStep(trips.cells[0], first.cost, first.duration, first.length),
        LastStep(trips.cells[1], second.cost, second.duration, second.length),
    )


@inline
def takes_second_step(paths: LanePaths, steps: tuple[LastStep, LastStep], lane: int) -> bool:
    """Whether a lane's trip is cheaper by the second seed. Here and below, `lane` is unsigned."""
    first, second = steps
    saving = paths.cost[first.cell + lane] - paths.cost[second.cell + lane]
    return bool(saving > second.cost - first.cost)


@inline
def trip_duration_s(paths: LanePaths, steps: tuple[LastStep, LastStep], lane: int) -> float:
    """The duration of a lane's trip by the cheaper seed, or infinity if it has no trip."""
    first, second = steps
    first_s = paths.duration[first.cell + lane] + first.duration
    second_s = paths.duration[second.cell + lane] + second.duration
    return float(select(takes_second_step(paths, steps, lane), second_s, first_s))


@inline
def clear_row(paths: LanePaths, row: int, width: int, cost_limit: int) -> None:
    """Leave a row without paths. It will take only such as cost less than the limit."""
    for cell in range(unsigned(row * width), unsigned((row + 1) * width)):
        paths.cost[cell], paths.duration[cell] = cost_limit, np.inf


@inline
def set_path(paths: LanePaths, cell: int, cost: int, measure: np.record) -> None:
    paths.cost[cell], paths.duration[cell] = cost, measure.duration
    if len(paths.length):
        paths.length[cell] = measure.length


@inline
def improves_any_lane(paths: LanePaths, row: int, cost: int, onward_row: int, width: int) -> bool:
    """Whether `relax_lanes` would change the onward row."""
    here, there, differences = unsigned(row * width), unsigned(onward_row * width), signed(0)
    for lane in range(unsigned(width)):
        differences |= paths.cost[here + lane] + cost - paths.cost[there + lane]
    return differences < 0  # The sign bit is set if any difference is negative.


@inline
def fill_row(
    paths: LanePaths,
    row: int,
    cost: int,
    measure: np.record,
    onward_row: int,
    width: int,
    cost_limit: int,
) -> None:
    """Do for a new onward row what `clear_row` and then `relax_lanes` would."""
    here, there = unsigned(row * width), unsigned(onward_row * width)
    length_m, duration_s = measure.length, measure.duration
    for lane in range(unsigned(width if len(paths.length) else 0)):
        paths.length[there + lane] = paths.length[here + lane] + length_m
    for lane in range(unsigned(width)):
        new_cost, new_s = paths.cost[here + lane] + cost, paths.duration[here + lane] + duration_s
        paths.cost[there + lane] = min(new_cost, cost_limit)
        paths.duration[there + lane] = select(new_cost < cost_limit, new_s, np.inf)


@inline
def relax_lanes(
    paths: LanePaths,
    row: int,
    cost: int,
    measure: np.record,
    onward: LanePaths,
    onward_row: int,
    width: int,
) -> None:
    """Add a step to each path of a row, and keep those that beat the paths of an onward row."""
    here, there = unsigned(row * width), unsigned(onward_row * width)
    length_m, duration_s = measure.length, measure.duration
    for lane in range(unsigned(width if len(paths.length) else 0)):
        is_better = paths.cost[here + lane] + cost < onward.cost[there + lane]
        new_m, old_m = paths.length[here + lane] + length_m, onward.length[there + lane]
        onward.length[there + lane] = new_m if is_better else old_m
    for lane in range(unsigned(width)):
        new_cost, old_cost = paths.cost[here + lane] + cost, onward.cost[there + lane]
        new_s, old_s = paths.duration[here + lane] + duration_s, onward.duration[there + lane]
        onward.cost[there + lane] = min(new_cost, old_cost)
        onward.duration[there + lane] = new_s if new_cost < old_cost else old_s


@inline
def greatest_cost_in_time(paths: LanePaths, row: int, width: int, max_duration_s: float) -> int:
    """The greatest cost among a row's paths that take no longer, or -1."""
    here, greatest = unsigned(row * width), signed(-1)
    for lane in range(unsigned(width)):
        cost = paths.cost[here + lane]
        greatest = max(greatest, cost if paths.duration[here + lane] <= max_duration_s else -1)
    return greatest
