"""Many-to-many costs, by buckets.

Each target leaves an entry in a *bucket* at every state by which it can be reached. A search from a
source then reads the buckets of the states that it settles. Sources and targets may swap roles.
With a hierarchy both steps are short upward searches. Without one, a target's entries are just its
seeds, and the search from a source is Dijkstra's algorithm.

Knopp, Sanders, Schultes, Schulz and Wagner, "Computing Many-to-Many Shortest Paths Using Highway
Hierarchies", 2007.
"""

from typing import NamedTuple

import numpy as np

from routing.search.graph import MEASURE, NONE, add_measure, cheapest_seed, set_measure
from routing.search.hierarchy.structure import Hierarchy, link_between
from routing.search.hierarchy.upward import mark_stalled, upward_search
from routing.search.workspace import Workspace
from routing.support.arrays import Array, stable_order
from routing.support.jit import inline, signed, unsigned


class Buckets(NamedTuple):
    """The entries that many trip ends have left, grouped by state."""

    states: Array
    """By bucket: its state, or in a hierarchy its rank. They are in ascending order."""
    first_entry: Array
    """By bucket: its first entry. Bucket b has the entries `first_entry[b]:first_entry[b + 1]`."""
    costs: Array
    """By entry: the cost between the bucket's state and the trip end."""
    ends: Array
    """By entry: the index of the trip end that left it."""
    measures: Array
    """By entry: the MEASURE of the way between the bucket's state and the trip end."""

    @classmethod
    def of(cls, entries: list[Array]) -> "Buckets":
        """Sort blocks of seeds into buckets. A seed's `tag` is the index of its trip end."""

        def column(field: str) -> Array:
            return np.concatenate([block[field] for block in entries])

        states = column("state")
        order = stable_order(states)
        states = states[order].astype(np.int64)
        first = np.flatnonzero(np.diff(states, prepend=-1, append=-1))
        measures = np.empty(len(order), MEASURE)
        for field in MEASURE.names or ():
            measures[field] = column(field)[order]
        ends = column("tag")[order].astype(np.uint32)
        return cls(states[first[:-1]], first, column("cost")[order], ends, measures)


BEST_WAY = np.dtype([("cost", "i8"), ("via", "i8")])
"""The cheapest way so far to one trip end.

`via` is `state << 32 | entry`: the state whose bucket gave that way, and the entry in it. As one
number, both can be replaced without a branch.
"""


@inline
def measured_upward_search(
    hierarchy: Hierarchy, workspace: Workspace, direction: int, ends: Array
) -> int:
    """Search from the seeds `ends` to the very top, and add up the measures on the way.

    Returns how many states were settled and not stalled. The workspace's `trace` lists them, its
    first frontier has their costs, and its `measures` the rest.
    """
    frontier, trace, measures = workspace.frontiers[0], workspace.trace, workspace.measures
    state_count, count = len(hierarchy.rank), 0
    settled = upward_search(hierarchy, frontier, direction, ends, state_count, trace).settled
    if len(hierarchy.parent):
        mark_stalled(hierarchy, frontier, direction, trace[:settled])
    for index in range(settled):
        state = signed(trace[index].state)
        label = frontier.labels[state]
        if label.estimate:  # The state is stalled.
            continue
        if label.parent == NONE:
            set_measure(measures[state], ends[cheapest_seed(ends, state, hierarchy.rank)])
        else:
            link = link_between(hierarchy, signed(label.parent), direction, state)
            set_measure(measures[state], measures[label.parent])
            add_measure(measures[state], hierarchy.measures[link])
        trace[count].state = state
        count += 1
    return count


@inline
def read_buckets(buckets: Buckets, labels: Array, trace: Array, best: Array) -> None:
    """Read the bucket of each state in a `trace`, and keep any cheaper way that it gives.

    `labels` has the search's costs, by state. `best` has a `BEST_WAY` record for each trip end.
    """
    for step in trace:
        low, high = 0, len(buckets.states)  # Find the state's bucket by binary search.
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if buckets.states[middle] < step.state else (low, middle)
        if low == len(buckets.states) or buckets.states[low] != step.state:
            continue
        state_bits, cost_here = signed(step.state) << 32, labels[step.state].cost
        first, end = buckets.first_entry[low], buckets.first_entry[low + 1]
        for entry in range(unsigned(first), unsigned(end)):
            way, cost = best[buckets.ends[entry]], cost_here + buckets.costs[entry]
            via, old_via = state_bits | signed(entry), way.via
            way.via = via if cost < way.cost else old_via
            way.cost = min(cost, way.cost)
