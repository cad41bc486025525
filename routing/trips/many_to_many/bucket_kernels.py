"""The kernels of `bucket_search.py`."""

from typing import Any

from routing.engine.scratch import Scratch, SearchSetup
from routing.network.weights import Weights
from routing.search.best_first import BY_SUM, Bidirectional, QueueRule, Unidirectional, search
from routing.search.graph import (
    FORWARD,
    INFINITY,
    NONE,
    add_measure,
    cheapest_seed,
    lightest_arc,
    set_measure,
)
from routing.search.hierarchy.buckets import Buckets, measured_upward_search, read_buckets
from routing.search.hierarchy.structure import Hierarchy
from routing.snapping.seeds import add_turn, measure_part
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed, singledispatch, unsigned
from routing.trips.many_to_many.blocks import Block
from routing.trips.many_to_many.reducer import add_trip, finish_search
from routing.trips.many_to_many.trip_rules import complete_trip, is_used, write_end_seeds

_best_first_search = inline(search)


@kernel
def write_bucket_entries(
    scratch: Scratch,
    setup: SearchSetup,
    direction: int,
    connectors: bool,
    snaps: Array,
    first_snap: int,
    entries: Array,
) -> int:
    """Write as many of these snaps' entries as fit, and return how many there are in all.

    An entry is a SEED record whose tag is its snap's number, counted from `first_snap`.
    """
    count, seeds = 0, scratch.sources
    for index in range(len(snaps)):
        seed_count = write_end_seeds(
            scratch, setup.weights, snaps[index], direction, connectors, seeds
        )
        start = min(count, len(entries))
        count += _write_entries(
            setup.path_finder, scratch, direction, seeds[:seed_count], entries[start:]
        )
        for entry in entries[start:count]:
            entry.tag = first_snap + index
    return count


@kernel
def reduce_by_buckets(
    scratch: Scratch,
    setup: SearchSetup,
    block: Block,
    buckets: Buckets,
    best_paths: Array,
    needs_measures: bool,
    accumulator: Any,
) -> None:
    """Search from each snap of one side, and hand over its trips to all of the other side.

    `best_paths` is memory for a BEST_WAY record for each snap of the other side.
    """
    weights, workspace, direction = setup.weights, scratch.search, block.direction
    snaps, trip = block.ends[direction].snaps, block.trip[0]
    for searched in range(len(snaps)):
        seed_count = write_end_seeds(
            scratch, weights, snaps[searched], direction, block.connectors != 0, block.seeds
        )
        seeds = block.seeds[:seed_count]
        state_count = _explore(setup.path_finder, scratch, weights, direction, seeds)
        for path in best_paths:
            path.cost = INFINITY
        labels, settled = workspace.frontiers[0].labels, workspace.trace[:state_count]
        read_buckets(buckets, labels, settled, best_paths)

        for other in range(len(best_paths)):
            origin, target = (searched, other) if direction == FORWARD else (other, searched)
            if not is_used(scratch, weights, block, origin, target, direction):
                continue
            path = best_paths[unsigned(other)]
            state, entry = path.via >> 32, path.via & 0xFFFFFFFF
            trip.origin, trip.target, trip.weight = origin, target, path.cost
            trip.meeting_state, trip.bucket_entry = state, entry
            if needs_measures and path.cost < INFINITY:
                set_measure(trip, workspace.measures[unsigned(state)])
                add_measure(trip, buckets.measures[unsigned(entry)])
            complete_trip(scratch, weights, block, trip)
            add_trip(accumulator, block, trip)
        finish_search(accumulator, scratch, setup, seeds, state_count)


@singledispatch
def _explore(
    path_finder: Bidirectional, scratch: Scratch, weights: Weights, direction: int, seeds: Array
) -> int:
    """Settle every state at which a bucket may lie. Without a hierarchy, that is a whole tree.

    The states are left in the trace, and their measures in the workspace. Returns their number.
    """
    network, workspace = scratch.network, scratch.search
    dijkstra = Unidirectional(
        path_finder.graphs[direction], path_finder.heuristic, QueueRule(BY_SUM, 1.0, INFINITY)
    )
    no_targets, trace = seeds[:0], workspace.trace
    count = _best_first_search(dijkstra, workspace, seeds, no_targets, INFINITY, trace).settled
    for step in trace[:count]:
        state, measure = signed(step.state), workspace.measures[step.state]
        parent = signed(workspace.frontiers[0].labels[state].parent)
        if parent == NONE:
            set_measure(measure, seeds[cheapest_seed(seeds, state, None)])
            continue
        tail, head = (parent, state) if direction == FORWARD else (state, parent)
        arc = lightest_arc(path_finder.graphs[FORWARD], tail, head)
        measure_part(network, weights, signed(network.turns.arc_edge[arc]), 1.0, measure)
        add_turn(network, weights, arc, measure)
        add_measure(measure, workspace.measures[parent])
    return count


@_explore.register(Hierarchy)
def _explore_upward(
    hierarchy: Hierarchy, scratch: Scratch, weights: Weights, direction: int, seeds: Array
) -> int:
    return measured_upward_search(hierarchy, scratch.search, direction, seeds)


@singledispatch
def _write_entries(
    path_finder: Bidirectional, scratch: Scratch, direction: int, seeds: Array, entries: Array
) -> int:
    """Write as many of one snap's entries as fit, and count them all. A tree meets its seeds."""
    for index in range(min(len(seeds), len(entries))):
        entries[index] = seeds[index]
    return len(seeds)


@_write_entries.register(Hierarchy)
def _write_upward_entries(
    hierarchy: Hierarchy, scratch: Scratch, direction: int, seeds: Array, entries: Array
) -> int:
    workspace = scratch.search
    count = measured_upward_search(hierarchy, workspace, direction, seeds)
    for index in range(min(count, len(entries))):
        entry, state = entries[index], workspace.trace[index].state
        entry.state, entry.cost = state, workspace.frontiers[0].labels[state].cost
        set_measure(entry, workspace.measures[state])
    return count
