"""The kernels of `timed_sweeps.py`. Their `setup` is that of a window's tree."""

from typing import NamedTuple

import numpy as np

from routing.engine.scratch import Scratch, SearchSetup
from routing.search.graph import FORWARD, INFINITY, NONE
from routing.search.hierarchy.timed_tree import (
    FixedPeriod,
    TreeMemory,
    measure_path,
    plain_weight,
    sweep_period,
    write_next_seeds,
)
from routing.search.phast import LANES
from routing.snapping.connectors import add_connectors
from routing.snapping.seeds import direct_way, write_seeds
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed, unsigned
from routing.trips.timed_kernels import (
    connector_s,
    finish_if_cheaper,
    time_direct_way,
    write_timed_seeds,
)


class LaneTrees(NamedTuple):
    """The trips of up to `LANES` near ends."""

    near_snaps: Array
    far_snaps: Array
    is_wanted: Array
    """By near and far snap, whether that trip is searched."""
    answers: Array
    """Likewise, the ANSWER record of its best way so far."""
    connectors: bool
    clock_s: float
    """When the trips leave or reach their near locations."""
    end_weights: Array
    """Memory for a number for each lane."""


@kernel
def start_trees(scratch: Scratch, setup: SearchSetup, trees: LaneTrees, seeds: Array) -> int:
    """Write the seeds of the first period and count them. Each answer becomes the direct way."""
    count, is_forward = signed(0), setup.path_finder.graph.direction == FORWARD
    for lane in range(len(trees.near_snaps)):
        snap, first = trees.near_snaps[lane : lane + 1], count
        count += write_timed_seeds(
            scratch, setup, snap, trees.connectors != 0, trees.clock_s, seeds[count:]
        )
        for seed in seeds[first:count]:
            seed.tag = lane
        near, clock_s = snap[0], _clock_on_road_s(scratch, trees, lane)
        for index in range(len(trees.far_snaps)):
            if trees.is_wanted[lane, index]:
                far = trees.far_snaps[index]
                origin, target = (near, far) if is_forward else (far, near)
                direct = direct_way(scratch.network, setup.weights, origin, target)
                time_direct_way(scratch, setup, direct, clock_s, trees.answers[lane, index])
    return count


@kernel
def grow_trees(
    scratch: Scratch,
    setup: SearchSetup,
    trees: LaneTrees,
    period: FixedPeriod,
    end_clock_s: float,
    memory: TreeMemory,
    seeds: Array,
    next_seeds: Array,
) -> int:
    """Grow the trees to the end of a period. Returns what `write_next_seeds` does.

    The last period ends at infinity, and completes the answers.
    """
    for lane in range(len(trees.near_snaps)):
        weight = (end_clock_s - _clock_on_road_s(scratch, trees, lane)) * setup.weights.per_cost
        trees.end_weights[lane] = signed(max(-1.0, min(weight, INFINITY)))
    graph, frontier = setup.path_finder.graph, scratch.search.frontiers[FORWARD]
    sweep_period(period, frontier, seeds, memory)
    for index in range(len(trees.far_snaps)):
        _reach_far_end(scratch, setup, trees, period, memory, index)
    if end_clock_s < np.inf:
        return write_next_seeds(
            period, graph, frontier, seeds, memory, trees.end_weights, next_seeds
        )
    for lane in range(len(trees.near_snaps) if trees.connectors else 0):
        for index in range(len(trees.far_snaps)):
            near, far = trees.near_snaps[lane], trees.far_snaps[index]
            add_connectors(scratch, setup.weights, near, far, trees.answers[lane, index])
    return signed(0)


@inline
def _reach_far_end(
    scratch: Scratch,
    setup: SearchSetup,
    trees: LaneTrees,
    period: FixedPeriod,
    memory: TreeMemory,
    index: int,
) -> None:
    """Try the ways to a far snap that pass their last state within the period."""
    far, seeds, graph = trees.far_snaps[index], scratch.targets, setup.path_finder.graph
    count = write_seeds(scratch.network, setup.weights, far, 1 - graph.direction, seeds)
    for seed in seeds[:count]:
        row = signed(period.sweep.row_of_rank[period.hierarchy.rank[seed.state]])
        for lane in range(0 if row == NONE else len(trees.near_snaps)):
            cell, answer = unsigned(row * LANES + lane), trees.answers[lane, index]
            cost, there = memory.downward.cost[cell], memory.downward.measures[cell]
            if (
                trees.is_wanted[lane, index]
                and cost < answer.weight
                and plain_weight(period, cost) <= trees.end_weights[lane]
            ):
                measure_path(period, scratch.search.frontiers[FORWARD], memory, signed(cell))
                clock_s = _clock_on_road_s(scratch, trees, lane)
                finish_if_cheaper(graph, cost, there, seed, clock_s, answer)


@inline
def _clock_on_road_s(scratch: Scratch, trees: LaneTrees, lane: int) -> float:
    if trees.connectors:
        return trees.clock_s + connector_s(scratch, trees.near_snaps[lane])
    return trees.clock_s
