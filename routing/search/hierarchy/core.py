"""The core of a hierarchy: its few highest states, with a table of all the costs between them.

Nearly every long query would search the same top of the hierarchy. Instead, each upward search
stops at its *entrances* to the core, and the table joins the entrances of both. They play the part
of the access nodes in Arz, Luxen and Sanders, "Transit Node Routing Reconsidered", 2013.
"""

import math

import numpy as np

from routing.search.frontier import Frontier, reached_count
from routing.search.graph import FORWARD, INFINITY
from routing.search.hierarchy.structure import IN, OUT, Hierarchy, links_of, lowest_core_rank
from routing.search.workspace import record_step
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, pinned, signed

_MAX_CORE_SIZE = 4096
_FEW_ENTRANCES = 64  # Up to here, trying every pair is quicker than ruling some out.


def best_core_size(state_count: int) -> int:
    """How many states the core should have.

    Its table then takes 128 bytes for each state of the graph, or up to 8 MB in a small town.
    """
    size = max(int(4 * math.sqrt(state_count)), min(1024, state_count // 8))
    return min(size, state_count, _MAX_CORE_SIZE)


def with_core(hierarchy: Hierarchy, size: int) -> Hierarchy:
    """The hierarchy with a table for its `size` highest ranks, whose links must all lead upward."""
    costs, transposed = (np.full((size, size), INFINITY) for _ in range(2))
    hierarchy = hierarchy._replace(core_costs=costs)
    _fill_core(pinned(hierarchy), (costs, transposed))
    return hierarchy


@kernel
def _fill_core(hierarchy: Hierarchy, tables: tuple[Array, Array]) -> None:
    """Fill the table of costs and its transpose, from the highest rank down.

    A best path from a state to a higher one begins with an upward link, and the costs from that
    link's end are known by then. The transpose lets the paths down to a state be read by rows too.
    """
    size, core_start = len(hierarchy.core_costs), lowest_core_rank(hierarchy)
    for low in range(size - 1, -1, -1):
        for direction in range(2):
            table = tables[direction]
            row = table[low, low + 1 :]
            table[low, low] = 0
            for link in links_of(hierarchy, core_start + low, direction):
                onward_costs = table[hierarchy.other[link] - core_start, low + 1 :]
                weight = hierarchy.weight[link]
                for index in range(len(row)):
                    row[index] = min(row[index], weight + onward_costs[index])
            for high in range(low + 1, size):
                tables[1 - direction][high, low] = table[low, high]


@helper
def choose_entrances(
    hierarchy: Hierarchy, frontier: Frontier, direction: int, entrances: Array, trace: Array
) -> int:
    """Write to `entrances` the core states that an upward search reached. Returns their number.

    Where there are many, one is left out if the way to it through another costs no more.
    """
    core_start = lowest_core_rank(hierarchy)
    # The search has emptied its heap, so that memory can list the candidates. Each is always
    # written, and counted only if it qualifies, which saves a branch that cannot be predicted.
    candidates, candidate_count = frontier.heap, 0
    for state in frontier.reached[: reached_count(frontier) if len(hierarchy.core_costs) else 0]:
        cost = frontier.labels[state].cost
        candidates[candidate_count].key = cost
        candidates[candidate_count].state = state - core_start
        candidate_count += (state >= core_start) & (cost < INFINITY)
    if candidate_count <= _FEW_ENTRANCES:
        for index in range(candidate_count):
            entrances[index] = core_start + candidates[index].state
            record_step(trace, index, frontier, direction, signed(entrances[index]))
        return candidate_count

    entrance_count = 0
    while candidate_count:  # Take the cheapest, and drop all that it serves, itself included.
        least_cost, cheapest = INFINITY, 0
        for candidate in candidates[:candidate_count]:
            if candidate.key < least_cost:
                least_cost, cheapest = candidate.key, signed(candidate.state)
        record_step(trace, entrance_count, frontier, direction, core_start + cheapest)
        entrances[entrance_count] = core_start + cheapest
        entrance_count += 1
        remaining = 0
        for index in range(candidate_count):
            cost, other = candidates[index].key, signed(candidates[index].state)
            start, end = (cheapest, other) if direction == FORWARD else (other, cheapest)
            candidates[remaining].key, candidates[remaining].state = cost, other
            remaining += least_cost + hierarchy.core_costs[start, end] > cost
        candidate_count = remaining
    return entrance_count


@inline
def write_path_in_core(hierarchy: Hierarchy, start: int, end: int, link_path: Array) -> int:
    """Write the links of a best path between two core states. Returns their number.

    The path rises and then falls, so the lower of its two ends has an upward link on it: the one
    whose weight agrees with the table. That end moves up, until both ends meet. Meanwhile the
    rising links gather at the front of `link_path`, and the falling ones at its back.
    """
    core_start, costs = lowest_core_rank(hierarchy), hierarchy.core_costs
    rising_count, first_falling = 0, len(link_path)
    while start != end:
        remaining_cost = costs[start - core_start, end - core_start]
        direction = OUT if start < end else IN
        link = signed(hierarchy.first_link[2 * min(start, end) + direction])
        while True:
            higher = signed(hierarchy.other[link])
            new_start, new_end = (higher, end) if direction == OUT else (start, higher)
            onward_cost = costs[new_start - core_start, new_end - core_start]
            if hierarchy.weight[link] + onward_cost == remaining_cost:
                break
            link += 1
        start, end = new_start, new_end
        if direction == OUT:
            link_path[rising_count] = link
            rising_count += 1
        else:
            first_falling -= 1
            link_path[first_falling] = link
    falling_count = len(link_path) - first_falling
    for index in range(falling_count):
        link_path[rising_count + index] = link_path[first_falling + index]
    return rising_count + falling_count
