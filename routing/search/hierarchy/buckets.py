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
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, pinned, signed, unsigned


class Buckets(NamedTuple):
    """The entries that many trip ends have left, grouped by state."""

    bucket_of_state: Array
    """By state, or in a hierarchy by rank: its bucket. Most have bucket 0, which is empty."""
    first_entry: Array
    """By bucket: its first entry. Bucket b has the entries `first_entry[b]:first_entry[b + 1]`."""
    states: Array
    """By entry: the state of its bucket."""
    costs: Array
    """By entry: the cost between that state and the trip end."""
    ends: Array
    """By entry: the index of the trip end that left it."""
    measures: Array
    """By entry: the MEASURE of the way between that state and the trip end."""

    @classmethod
    def of(cls, entries: Array, state_count: int) -> "Buckets":
        """Sort seeds into pinned buckets, in their order. A seed's `tag` is its trip end."""
        count = len(entries)
        buckets = pinned(
            cls(
                bucket_of_state=np.zeros(state_count, np.uint32),
                first_entry=np.zeros(min(count, state_count) + 3, np.uint32),
                states=np.empty(count, np.uint32),
                costs=np.empty(count, np.int64),
                ends=np.empty(count, np.uint32),
                measures=np.empty(count, MEASURE),
            )
        )
        _sort_into_buckets(entries, buckets)
        return buckets


@kernel
def _sort_into_buckets(entries: Array, buckets: Buckets) -> None:
    """A counting sort. Until the end, `first_entry[b + 1]` is the next free entry of bucket b."""
    bucket_of_state, first_entry, last_bucket = buckets.bucket_of_state, buckets.first_entry, 0
    for entry in entries:
        if not bucket_of_state[entry.state]:
            last_bucket += 1
            bucket_of_state[entry.state] = last_bucket
        first_entry[bucket_of_state[entry.state] + 2] += 1
    for bucket in range(last_bucket):
        first_entry[bucket + 2] += first_entry[bucket + 1]
    for entry in entries:
        index = first_entry[bucket_of_state[entry.state] + 1]
        first_entry[bucket_of_state[entry.state] + 1] += 1
        buckets.states[index], buckets.ends[index] = entry.state, entry.tag
        buckets.costs[index] = entry.cost
        set_measure(buckets.measures[index], entry)


BEST_WAY = np.dtype([("cost", "i8"), ("entry", "u8")])
"""The cheapest way so far to one trip end, and the entry of a bucket that gave it."""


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

    The processor guesses whether a way is cheaper. It guesses well, which makes this twice as fast,
    if neighbours follow each other, both among the searches and within each bucket.
    """
    for step in trace:
        bucket, cost_here = buckets.bucket_of_state[step.state], labels[step.state].cost
        first, end = buckets.first_entry[bucket], buckets.first_entry[bucket + 1]
        for entry in range(unsigned(first), unsigned(end)):
            way, cost = best[buckets.ends[entry]], cost_here + buckets.costs[entry]
            if cost < way.cost:
                way.cost, way.entry = cost, entry
