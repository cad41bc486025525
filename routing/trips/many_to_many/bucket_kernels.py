"""The kernels of `bucket_search.py`."""

from typing import Any, NamedTuple

import numpy as np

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
from routing.search.hierarchy.buckets import BEST_WAY, Buckets, measured_upward_search, read_buckets
from routing.search.hierarchy.structure import Hierarchy
from routing.search.hub_labels.query import load_labels
from routing.search.hub_labels.structure import HubLabels
from routing.snapping.seeds import add_turn, measure_part
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, local_record, signed, singledispatch, unsigned
from routing.trips.many_to_many.blocks import Block
from routing.trips.many_to_many.reducer import finish_search
from routing.trips.many_to_many.special_trips import (
    KEYS_PER_SNAP,
    EndsByKey,
    mark_special,
    write_keys,
)
from routing.trips.many_to_many.trip_rules import hand_over, write_end_seeds

_best_first_search = inline(search)


class BucketIndex(NamedTuple):
    algorithm: str
    buckets: Buckets
    """Each entry's end is an index into the snaps of the pass's `others`."""
    by_key: EndsByKey


class BlockMemory(NamedTuple):
    """What the searches of one block write to. The first two are by snap of the other side."""

    best_paths: Array
    is_special: Array
    keys: Array
    """Those of the snap that is being searched from."""

    @classmethod
    def empty(cls, other_count: int) -> "BlockMemory":
        keys = np.empty(KEYS_PER_SNAP, np.int32)
        return cls(np.empty(other_count, BEST_WAY), np.zeros(other_count, bool), keys)


@kernel
def write_bucket_entries(
    scratch: Scratch,
    setup: SearchSetup,
    direction: int,
    connectors: bool,
    snaps: Array,
    order: Array,
    entries: Array,
) -> int:
    """Write as many entries as fit, of the snaps in `order`. Returns how many there are in all.

    An entry is a SEED record whose tag is its snap's index.
    """
    count, seeds = 0, scratch.sources
    for index in order:
        seed_count = write_end_seeds(
            scratch, setup.weights, snaps[index], direction, connectors, seeds
        )
        start = min(count, len(entries))
        count += _write_entries(
            setup.path_finder,
            scratch,
            setup.weights,
            direction,
            seeds[:seed_count],
            entries[start:],
        )
        for entry in entries[start:count]:
            entry.tag = index
    return count


@kernel
def reduce_by_buckets(
    scratch: Scratch,
    setup: SearchSetup,
    block: Block,
    index: BucketIndex,
    order: Array,
    memory: BlockMemory,
    needs_measures: bool,
    accumulator: Any,
) -> None:
    """Search from the snaps of one side, in this `order`, and hand over their trips."""
    weights, workspace, direction = setup.weights, scratch.search, block.direction
    ends, buckets, best_paths = block.ends[direction], index.buckets, memory.best_paths
    trip = local_record(block.trip)
    for searched in order:
        write_keys(scratch, weights, ends, searched, direction, memory.keys)
        mark_special(index.by_key, memory.keys, memory.is_special, True)
        seed_count = write_end_seeds(
            scratch, weights, ends.snaps[searched], direction, block.connectors != 0, block.seeds
        )
        seeds = block.seeds[:seed_count]
        state_count = _explore(setup.path_finder, scratch, weights, direction, seeds)
        for path in best_paths:
            path.cost = INFINITY
        labels, settled = workspace.frontiers[0].labels, workspace.trace[:state_count]
        read_buckets(buckets, labels, settled, best_paths)

        for other in range(len(best_paths)):
            path = best_paths[unsigned(other)]
            trip.origin = searched if direction == FORWARD else other
            trip.target = other if direction == FORWARD else searched
            trip.weight, trip.bucket_entry = path.cost, path.entry
            if path.cost < INFINITY:
                trip.meeting_state = buckets.states[path.entry]
                if needs_measures:
                    set_measure(trip, workspace.measures[buckets.states[path.entry]])
                    add_measure(trip, buckets.measures[path.entry])
            is_special = memory.is_special[unsigned(other)]
            hand_over(scratch, weights, block, trip, is_special, direction, accumulator)
        mark_special(index.by_key, memory.keys, memory.is_special, False)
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
        measure_part(network, weights, signed(network.turns.arc_edge[arc]), 0.0, 1.0, measure)
        add_turn(network, weights, arc, measure)
        add_measure(measure, workspace.measures[parent])
    return count


@_explore.register(Hierarchy)
def _explore_upward(
    hierarchy: Hierarchy, scratch: Scratch, weights: Weights, direction: int, seeds: Array
) -> int:
    return measured_upward_search(hierarchy, scratch.search, direction, seeds)


@_explore.register(HubLabels)
def _explore_labels(
    labels: HubLabels, scratch: Scratch, weights: Weights, direction: int, seeds: Array
) -> int:
    workspace = scratch.search
    return load_labels(labels, workspace, workspace.frontiers[0], direction, seeds, workspace.trace)


@singledispatch
def _write_entries(
    path_finder: Bidirectional,
    scratch: Scratch,
    weights: Weights,
    direction: int,
    seeds: Array,
    entries: Array,
) -> int:
    """Write as many of one snap's entries as fit, and count them all. A tree meets its seeds."""
    for index in range(min(len(seeds), len(entries))):
        entries[index] = seeds[index]
    return len(seeds)


@_write_entries.register(Hierarchy)
@_write_entries.register(HubLabels)
def _write_upward_entries(
    path_finder: Hierarchy | HubLabels,
    scratch: Scratch,
    weights: Weights,
    direction: int,
    seeds: Array,
    entries: Array,
) -> int:
    workspace = scratch.search
    count: int = _explore(path_finder, scratch, weights, direction, seeds)
    for index in range(min(count, len(entries))):
        entry, state = entries[index], workspace.trace[index].state
        entry.state, entry.cost = state, workspace.frontiers[0].labels[state].cost
        set_measure(entry, workspace.measures[state])
    return count
