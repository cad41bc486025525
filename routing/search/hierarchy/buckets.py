"""Costs between many trip ends on one side and many on the other.

Each end of one side leaves an entry in a *bucket* at every state by which it can be joined. A
search from an end of the other side then reads the buckets of the states that it settles. With a
hierarchy both are short climbs; without one, the entries are just seeds and the search is a tree.
"""

from typing import NamedTuple

import numpy as np

from routing.search.graph import MEASURE, NONE, add_measure, cheapest_seed, set_measure
from routing.search.hierarchy.query import Hierarchy, link_between, stall_tree, upward_search
from routing.search.workspace import Workspace
from routing.support.arrays import Array, stable_order
from routing.support.jit import inline, signed, unsigned


class Buckets(NamedTuple):
    states: Array
    """Ascending."""
    first_entry: Array
    costs: Array
    ends: Array
    measures: Array

    @classmethod
    def of(cls, entries: list[Array]) -> "Buckets":
        """`entries` are seeds, each tagged with the index of its end."""

        def column(field: str) -> Array:
            return np.concatenate([block[field] for block in entries])

        order = stable_order(states := column("state"))
        states = states[order].astype(np.int64)
        first = np.flatnonzero(np.diff(states, prepend=-1, append=-1))
        measures = np.empty(len(order), MEASURE)
        for field in MEASURE.names or ():
            measures[field] = column(field)[order]
        ends = column("tag")[order].astype(np.uint32)
        return cls(states[first[:-1]], first, column("cost")[order], ends, measures)


BEST = np.dtype([("cost", "i8"), ("via", "i8")])
"""The cheapest way to one end so far. `via` holds a state above its lowest 32 bits, and an entry.

As one number, they are chosen without a branch.
"""


@inline
def measured_upward_search(hierarchy: Hierarchy, space: Workspace, side: int, ends: Array) -> int:
    """Climb to the very top. Leaves the states that are not stalled in the trace, and counts them.

    Their costs are in the first frontier.
    """
    frontier, trace, measures = space.frontiers[0], space.trace, space.measures
    top, count = len(hierarchy.rank), 0
    settled = upward_search(hierarchy, frontier, side, ends, top, trace).settled
    if len(hierarchy.parent):
        stall_tree(hierarchy, frontier, side, trace[:settled])
    for index in range(settled):
        state = signed(trace[index].state)
        label = frontier.labels[state]
        if label.estimate:
            continue
        if label.parent == NONE:
            set_measure(measures[state], ends[cheapest_seed(ends, state, hierarchy.rank)])
        else:
            link = link_between(hierarchy, signed(label.parent), side, state)
            set_measure(measures[state], measures[label.parent])
            add_measure(measures[state], hierarchy.measures[link])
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
        state, cost_here = signed(step.state) << 32, labels[step.state].cost
        first, end = buckets.first_entry[low], buckets.first_entry[low + 1]
        for entry in range(unsigned(first), unsigned(end)):
            way, cost = best[buckets.ends[entry]], cost_here + buckets.costs[entry]
            via, before = state | signed(entry), way.via
            way.via, way.cost = (via if cost < way.cost else before), min(cost, way.cost)
