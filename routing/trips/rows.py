"""The kernels that answer all trips between one end and many: a row of a matrix, or a column."""

import math
from typing import NamedTuple

from routing.engine.scratch import Plan, Scratch
from routing.network.model import NO_WAY_IN, NO_WAY_OUT
from routing.network.weights import Weights
from routing.search.best_first import BY_SUM, Bidirectional, Rule, Unidirectional, search
from routing.search.graph import (
    INFINITY,
    NONE,
    add_measure,
    cheapest_seed,
    lightest_arc,
    set_measure,
)
from routing.search.heuristics import FORWARD
from routing.search.hierarchy.buckets import Buckets, measured_upward_search, read_buckets
from routing.search.hierarchy.query import Hierarchy
from routing.snapping.placement import add_connectors, flood, needed_moves
from routing.snapping.seeds import add_turn, direct_way, measure_part, seed
from routing.snapping.snapped_points import Side
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed, singledispatch
from routing.trips.trip_table import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED


class Cells(NamedTuple):
    """By end that is searched from, and by end in the buckets."""

    figures: Array
    """Three planes: cost, length and duration, with NaN where there is no route."""
    remarks: Array


@kernel
def write_entries(
    scratch: Scratch, plan: Plan, side: int, snaps: Array, first_end: int, entries: Array
) -> int:
    """Write as many of these ends' bucket entries as there is room for. Returns their number."""
    count = 0
    for index in range(len(snaps)):
        seeds = scratch.sources[
            : seed(scratch.network, plan.weights, snaps[index], side, scratch.sources)
        ]
        start = min(count, len(entries))
        count += _leave_entries(plan.searcher, scratch, side, seeds, entries[start:])
        for entry in entries[start:count]:
            entry.tag = first_end + index
    return count


@kernel
def answer_rows(
    scratch: Scratch,
    plan: Plan,
    side: int,
    searched: Side,
    others: Side,
    buckets: Buckets,
    connectors: bool,
    best: Array,
    cells: Cells,
) -> None:
    """Search from some origins (FORWARD) or targets, and read the buckets of the other side."""
    network = scratch.network
    weights = plan.weights
    space = scratch.space
    answer = scratch.answers[0]
    for row in range(len(searched.moved)):
        flood(scratch, weights, searched.snaps[row], side)
        for variant in range(1 if searched.moved[row] == row else 2):
            own = searched.moved[row] if variant else row
            seeds = scratch.sources[
                : seed(network, weights, searched.snaps[own], side, scratch.sources)
            ]
            size = _explore(plan.searcher, scratch, weights, side, seeds)
            for way in best:
                way.cost = INFINITY
            read_buckets(buckets, space.frontiers[0].labels, space.trace[:size], best)

            for column in range(len(others.moved)):
                other = partner(scratch, weights, side, searched, row, own, others, column)
                if other == NONE:
                    continue
                origin, target = searched.snaps[own], others.snaps[other]
                origin_moved, target_moved = own != row, other != column
                if side != FORWARD:
                    origin, target = target, origin
                    origin_moved, target_moved = target_moved, origin_moved

                way, direct = best[other], direct_way(network, weights, origin, target)
                answer.weight = min(direct.weight, way.cost)
                if direct.weight <= way.cost:
                    measure_part(network, weights, direct.edge, direct.end - direct.start, answer)
                else:
                    set_measure(answer, space.measures[way.via >> 32])
                    add_measure(answer, buckets.measures[way.via & 0xFFFFFFFF])
                if connectors:
                    add_connectors(scratch, weights, origin, target, answer)
                known = 1.0 if answer.weight < INFINITY else math.nan
                cells.figures[0, row, column] = known * answer.weight / weights.per_cost
                cells.figures[1, row, column] = known * answer.length
                cells.figures[2, row, column] = known * answer.duration
                cells.remarks[row, column] = (
                    ORIGIN_MOVED * origin_moved
                    + TARGET_MOVED * target_moved
                    + RESTRICTED * (answer.penalties > 0)
                )


@inline
def partner(
    scratch: Scratch,
    weights: Weights,
    side: int,
    searched: Side,
    row: int,
    own: int,
    others: Side,
    column: int,
) -> int:
    """The snap of a column that its trip with a row uses, or NONE if that is not from `own`.

    The row must have had its `flood`.
    """
    origin, target = searched.snaps[row], others.snaps[column]
    own_move, other_move = NO_WAY_OUT, NO_WAY_IN
    if side != FORWARD:
        origin, target, own_move, other_move = target, origin, other_move, own_move
    moves = needed_moves(scratch, weights, origin, target, side)
    if own != (searched.moved[row] if moves & own_move else row):
        return signed(NONE)
    return signed(others.moved[column] if moves & other_move else column)


def _climb(hierarchy: Hierarchy, scratch: Scratch, _: Weights, side: int, seeds: Array) -> int:
    return measured_upward_search(hierarchy, scratch.space, side, seeds)


def _grow_tree(
    searcher: Bidirectional, scratch: Scratch, weights: Weights, side: int, seeds: Array
) -> int:
    network, space = scratch.network, scratch.space
    one_way = Unidirectional(searcher.graphs[side], searcher.heuristic, Rule(BY_SUM, 1.0, INFINITY))
    count = _search(one_way, space, seeds, seeds[:0], INFINITY, space.trace).settled
    for step in space.trace[:count]:
        state, measure = signed(step.state), space.measures[step.state]
        parent = signed(space.frontiers[0].labels[state].parent)
        if parent == NONE:
            set_measure(measure, seeds[cheapest_seed(seeds, state, None)])
            continue
        tail, head = (parent, state) if side == FORWARD else (state, parent)
        arc = lightest_arc(searcher.graphs[0], tail, head)
        measure_part(network, weights, signed(network.turns.arc_edge[arc]), 1.0, measure)
        add_turn(network, weights, arc, measure)
        add_measure(measure, space.measures[parent])
    return count


def _leave_climb(
    hierarchy: Hierarchy, scratch: Scratch, side: int, seeds: Array, entries: Array
) -> int:
    space = scratch.space
    count = measured_upward_search(hierarchy, space, side, seeds)
    for index in range(min(count, len(entries))):
        entry, state = entries[index], space.trace[index].state
        entry.state, entry.cost = state, space.frontiers[0].labels[state].cost
        set_measure(entry, space.measures[state])
    return count


def _leave_seeds(
    _: Bidirectional, scratch: Scratch, side: int, seeds: Array, entries: Array
) -> int:
    for index in range(min(len(seeds), len(entries))):
        entries[index] = seeds[index]
    return len(seeds)


_search = inline(search)


@singledispatch
def _explore(record: object) -> None:
    pass


_explore.register(Hierarchy)(_climb)
_explore.register(Bidirectional)(_grow_tree)
"""Search as far as a row needs. Leaves the states, measured, in the trace, and counts them."""


@singledispatch
def _leave_entries(record: object) -> None:
    pass


_leave_entries.register(Hierarchy)(_leave_climb)
_leave_entries.register(Bidirectional)(_leave_seeds)
