"""The kernels of `reducer.py`, whose docstring has the method."""

from typing import NamedTuple

import numpy as np

from routing.engine.scratch import Scratch, SearchSetup
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE, cheapest_seed
from routing.search.hierarchy.buckets import measured_upward_search
from routing.search.hierarchy.structure import Hierarchy, link_between
from routing.support.arrays import Array
from routing.support.jit import helper, kernel, signed, unsigned
from routing.trips.many_to_many.blocks import Block
from routing.trips.many_to_many.reducer import add_trip, finish_search
from routing.trips.many_to_many.trip_rules import write_end_seeds


class Loads(NamedTuple):
    """Demand, by where it lies for now."""

    edges: Array
    """By directed edge."""
    links: Array
    """By link of the hierarchy."""
    entries: Array
    """By entry of the targets' buckets."""
    states: Array
    """By rank. These are all zero between two upward searches."""


class BlockDemand(NamedTuple):
    """The accumulator of one block."""

    amounts: Array
    """By origin's row and target's row, like `is_routed`."""
    is_routed: Array
    loads: Loads


@add_trip.register(BlockDemand)
def _load_trip(demand: BlockDemand, block: Block, trip: np.record) -> None:
    if trip.weight >= INFINITY:
        return
    origins, targets = block.ends
    row = unsigned(origins.rows[unsigned(trip.origin)])
    column = unsigned(targets.rows[unsigned(trip.target)])
    amount, loads = demand.amounts[row, column], demand.loads
    demand.is_routed[row, column] = True
    if trip.bucket_entry != NONE:
        loads.states[unsigned(trip.meeting_state)] += amount
        loads.entries[unsigned(trip.bucket_entry)] += amount
    elif trip.direct_edge != NONE:
        loads.edges[trip.direct_edge] += amount


@finish_search.register(BlockDemand)
def _push_down_to_origin(
    demand: BlockDemand, scratch: Scratch, setup: SearchSetup, seeds: Array, state_count: int
) -> None:
    _push_down(scratch, setup.path_finder, signed(FORWARD), seeds, state_count, demand.loads)


@kernel
def load_targets(
    scratch: Scratch,
    setup: SearchSetup,
    connectors: bool,
    snaps: Array,
    first_entry: Array,
    states: Array,
    amounts: Array,
    loads: Loads,
) -> None:
    """Repeat each target's upward search, and push the loads of its bucket entries down it.

    The entries of snap i are `first_entry[i]:first_entry[i + 1]` of `states` and `amounts`.
    """
    direction = signed(BACKWARD)
    for snap in range(len(snaps)):
        if first_entry[snap] == first_entry[snap + 1]:
            continue
        seed_count = write_end_seeds(
            scratch, setup.weights, snaps[snap], direction, connectors, scratch.sources
        )
        seeds = scratch.sources[:seed_count]
        state_count = measured_upward_search(setup.path_finder, scratch.search, direction, seeds)
        for entry in range(first_entry[snap], first_entry[snap + 1]):
            loads.states[states[entry]] += amounts[entry]
        _push_down(scratch, setup.path_finder, direction, seeds, state_count, loads)


@helper
def _push_down(
    scratch: Scratch,
    hierarchy: Hierarchy,
    direction: int,
    seeds: Array,
    state_count: int,
    loads: Loads,
) -> None:
    """Move the loads from the states of the last upward search to its links and seeds' edges."""
    arc_edge = scratch.network.turns.arc_edge
    for index in range(state_count - 1, -1, -1):
        state = signed(scratch.search.trace[index].state)
        amount, loads.states[state] = loads.states[state], 0
        if not amount:
            continue
        parent = signed(scratch.search.frontiers[0].labels[state].parent)
        if parent != NONE:
            loads.links[link_between(hierarchy, parent, direction, state)] += amount
            loads.states[parent] += amount
            continue
        # The tag of an origin's seed is an edge, and that of a target's is an arc.
        tag = signed(seeds[cheapest_seed(seeds, state, hierarchy.rank)].tag)
        if tag != NONE:
            loads.edges[tag if direction == FORWARD else signed(arc_edge[tag])] += amount


@kernel
def unload_shortcuts(hierarchy: Hierarchy, arc_edge: Array, loads: Loads) -> None:
    """Hand each link's load to its two halves, or to its edge, until no link has any.

    Most halves are numbered below their shortcut, so going from the top down takes few rounds.
    """
    is_done = False
    while not is_done:
        is_done = True
        for link in range(len(loads.links) - 1, -1, -1):
            amount, halves = loads.links[link], hierarchy.halves[link]
            if amount and halves.second == NONE:
                loads.edges[arc_edge[halves.first]] += amount
            elif amount:
                loads.links[halves.first] += amount
                loads.links[halves.second] += amount
                is_done &= max(halves.first, halves.second) < link
            loads.links[link] = 0
