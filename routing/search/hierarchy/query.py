"""The query of a contraction hierarchy: an upward search from each end, and their best meeting.

If the hierarchy has a core, the searches stop there, and may also be joined through its table.

Geisberger, Sanders, Schultes and Delling, "Contraction Hierarchies: Faster and Simpler
Hierarchical Routing in Road Networks", 2008.
"""

from routing.search.best_first import SearchResult
from routing.search.frontier import UNSEEN, Frontier, reached_count
from routing.search.graph import BACKWARD, FORWARD, NONE, cheapest_seed
from routing.search.hierarchy.core import choose_entrances, write_path_in_core
from routing.search.hierarchy.structure import (
    Hierarchy,
    link_between,
    lowest_core_rank,
)
from routing.search.hierarchy.upward import upward_search
from routing.search.workspace import Workspace, reverse_path
from routing.support.arrays import Array
from routing.support.jit import inline, signed


def query(
    hierarchy: Hierarchy,
    workspace: Workspace,
    sources: Array,
    targets: Array,
    limit: int,
    trace: Array,
) -> SearchResult:
    """Find a path cheaper than `limit`, and write its links to the workspace's `path`."""
    core_start, path = lowest_core_rank(hierarchy), workspace.path
    forward, backward = workspace.frontiers
    # The path is written last, so until then its memory can list the ways into and out of the core.
    entrances, exits = path[: len(path) // 2], path[len(path) // 2 :]

    from_source = upward_search(hierarchy, forward, signed(FORWARD), sources, core_start, trace)
    settled = from_source.settled
    entrance_count = choose_entrances(
        hierarchy, forward, signed(FORWARD), entrances, trace[settled:]
    )
    settled += entrance_count
    from_target = upward_search(
        hierarchy, backward, signed(BACKWARD), targets, core_start, trace[settled:]
    )
    settled += from_target.settled
    exit_count = choose_entrances(hierarchy, backward, signed(BACKWARD), exits, trace[settled:])
    settled += exit_count
    relaxed = from_source.relaxed + from_target.relaxed
    peak_open = max(from_source.peak_open, from_target.peak_open)

    # The best path has a highest state in each search. Either the two are one state, which both
    # searches have reached, or the core's table joins them.
    best_cost, forward_top, backward_top = limit, NONE, NONE
    for index in range(reached_count(backward)):
        state = signed(backward.reached[index])
        to_state, from_state = forward.labels[state], backward.labels[state]
        if to_state.slot != UNSEEN and to_state.cost + from_state.cost < best_cost:
            best_cost, forward_top, backward_top = to_state.cost + from_state.cost, state, state
    for entrance in entrances[:entrance_count]:
        costs_across = hierarchy.core_costs[entrance - core_start]
        cost_to_core = forward.labels[entrance].cost
        for way_out in exits[:exit_count]:
            cost = cost_to_core + costs_across[way_out - core_start] + backward.labels[way_out].cost
            if cost < best_cost:
                best_cost, forward_top, backward_top = cost, entrance, way_out
    if forward_top == NONE:
        return SearchResult(best_cost, NONE, NONE, 0, settled, relaxed, peak_open, 0)

    first_state, count = _write_path_down(hierarchy, forward, signed(FORWARD), forward_top, path)
    reverse_path(path, count)  # The trip takes those links from the bottom up.
    count += write_path_in_core(hierarchy, forward_top, backward_top, path[count:])
    last_state, falling_count = _write_path_down(
        hierarchy, backward, signed(BACKWARD), backward_top, path[count:]
    )
    count += falling_count
    source = cheapest_seed(sources, first_state, hierarchy.rank)
    target = cheapest_seed(targets, last_state, hierarchy.rank)
    return SearchResult(best_cost, source, target, count, settled, relaxed, peak_open, 0)


@inline
def _write_path_down(
    hierarchy: Hierarchy, frontier: Frontier, direction: int, state: int, link_path: Array
) -> tuple[int, int]:
    """Write the links from a state down to its seed. Returns that seed's rank, and their number."""
    count = 0
    while frontier.labels[state].parent != NONE:
        parent = signed(frontier.labels[state].parent)
        link_path[count] = link_between(hierarchy, parent, direction, state)
        count, state = count + 1, parent
    return state, count
