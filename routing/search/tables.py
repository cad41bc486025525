"""Costs from many sources to many targets.

Each target leaves a note in a *bucket* at every state from which it can be finished. A search
from a source then reads the buckets of the states that it settles. With a hierarchy both are
short climbs; without one, the notes are just the targets' seeds and the search is a whole tree.
"""

from typing import NamedTuple

import numpy as np

from routing.arrays import Array
from routing.jit import inline, kernel, signed, unsigned
from routing.search.frontier import Frontier
from routing.search.graph import NONE
from routing.search.hierarchy import Hierarchy, climb, link_between, seed_at


class Buckets(NamedTuple):
    states: Array
    """Ascending."""
    first_note: Array
    costs: Array
    targets: Array
    measures: Array
    """The length and duration of each note."""

    @classmethod
    def of(cls, notes: list[Array]) -> "Buckets":
        """`notes` are seeds, each tagged with the index of its target."""
        state = np.concatenate([block["state"] for block in notes])
        # Sorting numbers is several times quicker than asking for their order.
        keys = np.sort(state.astype(np.int64) << 32 | np.arange(len(state)))
        states, order = keys >> 32, keys & 0xFFFFFFFF
        first = np.flatnonzero(np.diff(states, prepend=-1, append=-1))
        cost, target, length, duration = (
            np.concatenate([block[field] for block in notes])[order]
            for field in ("cost", "tag", "length", "duration")
        )
        measures = np.column_stack([length, duration])
        return cls(states[first[:-1]], first, cost, target.astype(np.uint32), measures)


BEST = np.dtype([("cost", "i8"), ("state", "i4"), ("note", "u4")])
"""The cheapest way to one target so far."""


@kernel
def measured_climb(
    hierarchy: Hierarchy, frontier: Frontier, side: int, ends: Array, trace: Array, measures: Array
) -> int:
    """Climb to the very top. Leaves the states that are not stalled in `trace`, and counts them."""
    top, unused = len(hierarchy.rank), hierarchy.rank[:0]
    count = 0
    for index in range(climb(hierarchy, frontier, side, ends, top, unused, trace).settled):
        state = signed(trace[index].state)
        label = frontier.labels[state]
        if label.bound:
            continue
        if label.parent == NONE:
            measure_seed(measures, state, ends[seed_at(hierarchy, ends, state)])
        else:
            link = link_between(hierarchy, signed(label.parent), side, state)
            for column in range(2):
                added = hierarchy.link_measures[link, column]
                measures[state, column] = measures[label.parent, column] + added
        trace[count].state = state
        count += 1
    return count


@inline
def read_buckets(buckets: Buckets, labels: Array, trace: Array, best: Array) -> None:
    """Improve on `best` through the states in a trace."""
    for step in trace:
        low, high = 0, len(buckets.states)
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if buckets.states[middle] < step.state else (low, middle)
        if low == len(buckets.states) or buckets.states[low] != step.state:
            continue
        state, cost_here = step.state, labels[step.state].cost
        for note in range(unsigned(buckets.first_note[low]), unsigned(buckets.first_note[low + 1])):
            way, cost = best[buckets.targets[note]], cost_here + buckets.costs[note]
            if cost < way.cost:
                way.cost, way.state, way.note = cost, state, note


@inline
def measure_seed(measures: Array, state: int, seed: np.record) -> None:
    measures[state, 0], measures[state, 1] = seed.length, seed.duration
