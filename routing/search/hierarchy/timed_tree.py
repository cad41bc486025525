"""Growing time-dependent trees a period at a time, by sweeps in the hierarchy of each period.

Within a period the weights are fixed. A tree's *seeds* are the states that it reaches first in the
period. One upward search starts from all of them, and a sweep as in `phast.py` brings the ways
down, with a tree in each lane. Only the arcs on which the period ends are timed one by one, and
their heads are the seeds of the next period. Weights must be durations.

The sweep finds nothing but costs, which takes a quarter of the time. The few paths that are needed
are measured afterwards. A seed's tag is its lane. Its duration is a clock, as is that of a path.
"""

from typing import NamedTuple

import numpy as np

from routing.search.frontier import Frontier, clear, reached_count
from routing.search.graph import (
    INFINITY,
    MEASURE,
    NONE,
    Graph,
    add_measure,
    arc_weight,
    set_measure,
)
from routing.search.hierarchy.ancestors import list_ancestors
from routing.search.hierarchy.structure import Hierarchy, link_between, links_of
from routing.search.phast import LANES, Sweep
from routing.search.time_dependent import TimedGraph, pass_arc
from routing.support.arrays import Array
from routing.support.jit import helper, inline, local_record, select, signed, unsigned

_LANE_COSTS = np.dtype([("cost", "i8", LANES)])


class FixedPeriod(NamedTuple):
    """The weights of one period."""

    hierarchy: Hierarchy
    """It has an elimination tree and measures."""
    graph: Graph
    direction: int
    """That of the search, and of `graph`."""
    penalty: int
    sweep: Sweep
    """Its rows are states: all of them, unless the period is the last one."""
    ranks: Array
    """Like the two fields after it, by row."""
    states: Array
    longest_arcs: Array
    """The greatest weight, without penalties, of an open arc that leaves the state."""


class TreePaths(NamedTuple):
    """Paths to some states. Row r has the cells from r * `LANES` on."""

    cost: Array
    is_measured: Array
    measures: Array

    @classmethod
    def empty(cls, row_count: int) -> "TreePaths":
        count = row_count * LANES
        return cls(np.empty(count, np.int64), np.empty(count, bool), np.empty(count, MEASURE))


class TreeMemory(NamedTuple):
    upward: TreePaths
    """Its rows are the seeds' ancestors in a frontier, whose labels have the row as `parent`."""
    lower_rows: Array
    """By upward cell, the row that its path comes up from."""
    downward: TreePaths
    """Its rows are those of the sweep."""
    steps: Array
    """Memory for a path that is being measured: a cell and the link to it, for each step."""
    lane_costs: Array
    """One record, of the kind that is kept in registers."""

    @classmethod
    def empty(cls, state_count: int) -> "TreeMemory":
        return cls(
            upward=TreePaths.empty(state_count),
            lower_rows=np.empty(state_count * LANES, np.int64),
            downward=TreePaths.empty(state_count),
            steps=np.empty((2 * state_count, 2), np.int64),
            lane_costs=np.empty(1, _LANE_COSTS),
        )


@inline
def plain_weight(period: FixedPeriod, cost: int) -> int:
    """A path's cost without its penalties.

    This tells whether it ends in a period. Clocks are rounded otherwise, so two best ways to one
    state might disagree about that.
    """
    return cost if cost < period.penalty else cost % period.penalty


@helper
def sweep_period(period: FixedPeriod, frontier: Frontier, seeds: Array, memory: TreeMemory) -> None:
    """Find the costs from the seeds, as if the period lasted for ever."""
    sweep, cost, width, one = period.sweep, memory.downward.cost, unsigned(LANES), unsigned(1)
    _search_upward(period, frontier, seeds, memory)
    _clear(memory.downward, len(period.ranks))
    for upward_row in range(unsigned(reached_count(frontier))):
        sweep_row = sweep.row_of_rank[frontier.reached[upward_row]]
        if sweep_row != NONE:
            for lane in range(width):
                cost[unsigned(sweep_row) * width + lane] = memory.upward.cost[
                    upward_row * width + lane
                ]

    least = local_record(memory.lane_costs)
    for row in range(unsigned(len(period.ranks))):
        for lane in range(width):
            least.cost[lane] = cost[row * width + lane]
        for link in range(unsigned(sweep.first_link[row]), unsigned(sweep.first_link[row + one])):
            above, weight = sweep.higher[link] * width, sweep.weight[link]
            for lane in range(width):
                least.cost[lane] = min(least.cost[lane], cost[above + lane] + weight)
        for lane in range(width):
            cost[row * width + lane] = least.cost[lane]


@helper
def measure_path(period: FixedPeriod, frontier: Frontier, memory: TreeMemory, cell: int) -> None:
    """After `sweep_period`, write the measure of a downward cell whose cost is finite."""
    sweep, paths, steps = period.sweep, memory.downward, memory.steps
    lane, count = cell % LANES, signed(0)
    while not paths.is_measured[unsigned(cell)]:
        row, cost = unsigned(cell // LANES), paths.cost[unsigned(cell)]
        for link in range(
            signed(sweep.first_link[row]), signed(sweep.first_link[row + unsigned(1)])
        ):
            above = signed(sweep.higher[unsigned(link)]) * LANES + lane
            if paths.cost[unsigned(above)] + sweep.weight[unsigned(link)] == cost:
                steps[count, 0], steps[count, 1] = cell, link
                cell, count = above, count + 1
                break
        else:  # No link has given the cell its cost, so the path has its top here.
            top = signed(frontier.labels[period.ranks[row]].parent) * LANES + lane
            _measure_upward_path(period, frontier, memory, top, steps[count:])
            set_measure(paths.measures[unsigned(cell)], memory.upward.measures[top])
            paths.is_measured[unsigned(cell)] = True
    _add_up(paths, sweep.measures, cell, steps[:count])


@helper
def write_next_seeds(
    period: FixedPeriod,
    timed: TimedGraph,
    frontier: Frontier,
    seeds: Array,
    memory: TreeMemory,
    end_weights: Array,
    next_seeds: Array,
) -> int:
    """After `sweep_period`, write as many seeds of the next period as fit, and count them all.

    `end_weights` has, by lane, the plain weight of a path that ends just when the period does.
    """
    count, width, costs = signed(0), unsigned(LANES), memory.downward.cost
    for seed in seeds:
        if plain_weight(period, seed.cost) > end_weights[seed.tag]:
            if count < len(next_seeds):
                next_seeds[count] = seed
            count += 1
    for row in range(unsigned(len(period.longest_arcs))):
        # This test has no branches, so it takes all lanes at once. It rules out most rows.
        longest, may_end_period = unsigned(period.longest_arcs[row]), False
        for lane in range(width):
            cost = costs[row * width + lane]
            may_end_period |= unsigned(end_weights[lane] - cost) < longest
            may_end_period |= (cost >= period.penalty) & (cost < INFINITY)
        if not may_end_period:
            continue
        state = signed(period.states[row])
        for lane in range(width):
            cell = row * width + lane
            left_weight = end_weights[lane] - plain_weight(period, costs[cell])
            if unsigned(left_weight) >= longest or costs[cell] >= INFINITY:
                continue
            for arc in range(signed(timed.first_out[state]), signed(timed.first_out[state + 1])):
                weight = arc_weight(period.graph, arc)
                if weight >= INFINITY or plain_weight(period, weight) <= left_weight:
                    continue
                # The arc is of no use if a better way gets to its head within the period.
                head_row = period.sweep.row_of_rank[period.hierarchy.rank[timed.head[arc]]]
                if costs[unsigned(head_row) * width + lane] <= costs[cell] + left_weight:
                    continue
                if count < len(next_seeds):
                    measure_path(period, frontier, memory, signed(cell))
                    here, seed = memory.downward.measures[cell], next_seeds[count]
                    passage = pass_arc(timed, state, arc, here.duration)
                    seed.state, seed.tag = timed.head[arc], lane
                    seed.cost, seed.duration = costs[cell] + passage.weight, passage.clock_s
                    seed.length = here.length + timed.length_m[timed.edge[arc]]
                    seed.penalties = here.penalties + passage.penalties
                count += 1
    return count


@inline
def _search_upward(
    period: FixedPeriod, frontier: Frontier, seeds: Array, memory: TreeMemory
) -> None:
    """Relax the links of the seeds' ancestors, from the lowest on, for all lanes at once."""
    hierarchy, paths, width = period.hierarchy, memory.upward, unsigned(LANES)
    clear(frontier)
    for seed in seeds:
        list_ancestors(hierarchy.parent, frontier, signed(hierarchy.rank[seed.state]))
    row_count = reached_count(frontier)
    for row in range(row_count):
        frontier.labels[frontier.reached[row]].parent = row
    _clear(paths, row_count)
    for seed in seeds:
        cell = frontier.labels[hierarchy.rank[seed.state]].parent * LANES + seed.tag
        paths.cost[cell] = min(paths.cost[cell], seed.cost)

    for row in range(row_count - 1, -1, -1):
        rank = signed(frontier.reached[unsigned(row)])
        for lane in range(width):
            cost = paths.cost[unsigned(row) * width + lane]
            if cost >= INFINITY:  # Most low states are above the seeds of just one lane.
                continue
            for link in links_of(hierarchy, rank, period.direction):
                above = unsigned(frontier.labels[hierarchy.other[link]].parent) * width + lane
                old_cost, new_cost = paths.cost[above], cost + hierarchy.weight[link]
                memory.lower_rows[above] = select(
                    new_cost < old_cost, row, memory.lower_rows[above]
                )
                paths.cost[above] = min(new_cost, old_cost)
    for seed in seeds:
        cell = frontier.labels[hierarchy.rank[seed.state]].parent * LANES + seed.tag
        if paths.cost[cell] == seed.cost:
            set_measure(paths.measures[cell], seed)
            paths.is_measured[cell] = True


@inline
def _measure_upward_path(
    period: FixedPeriod, frontier: Frontier, memory: TreeMemory, cell: int, steps: Array
) -> None:
    count = signed(0)
    while not memory.upward.is_measured[cell]:
        lower_row = memory.lower_rows[cell]
        low, high = signed(frontier.reached[lower_row]), signed(frontier.reached[cell // LANES])
        steps[count, 0] = cell
        steps[count, 1] = link_between(period.hierarchy, low, period.direction, high)
        cell, count = lower_row * LANES + cell % LANES, count + 1
    _add_up(memory.upward, period.hierarchy.measures, cell, steps[:count])


@inline
def _add_up(paths: TreePaths, link_measures: Array, cell: int, steps: Array) -> None:
    """Measure the steps of a path, which are listed from its end back to a measured cell."""
    for index in range(len(steps) - 1, -1, -1):
        next_cell = signed(steps[index, 0])
        set_measure(paths.measures[unsigned(next_cell)], paths.measures[unsigned(cell)])
        add_measure(paths.measures[unsigned(next_cell)], link_measures[unsigned(steps[index, 1])])
        paths.is_measured[unsigned(next_cell)], cell = True, next_cell


@inline
def _clear(paths: TreePaths, row_count: int) -> None:
    for cell in range(unsigned(row_count * LANES)):
        paths.cost[cell] = INFINITY
    for cell in range(unsigned(row_count * LANES)):
        paths.is_measured[cell] = False
