"""Dijkstra's search from a *group* of nearby ends, until nothing more can be reached in time.

The paths of such ends mostly run together, so one priority queue serves them all, and each has a
lane (see `lanes.py`). A state is queued again when one of its lanes improves.

The search is ordered by cost but limited by duration. What is cheaper but too slow is searched
too, since a route would take that way. Costs are the reduced weights of
`engine/forced_penalties.py`, so a path that costs a whole penalty or more is no route's.
"""

import math
from typing import NamedTuple

import numpy as np

from routing.engine.forced_penalties import ReducedGraph, reduce_start_seeds
from routing.engine.scenario import Scenario
from routing.engine.scratch import Scratch
from routing.network.weights import Weights
from routing.search.frontier import (
    CLOSED,
    UNSEEN,
    clear,
    least_key,
    open_count,
    open_state,
    pop,
    push,
    reach,
    reached_count,
)
from routing.search.graph import INFINITY, NONE, arc_weight
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, local_record, pinned, signed, unsigned
from routing.support.sphere import DEGREE_M
from routing.trips.many_to_many.blocks import Block
from routing.trips.many_to_many.end_index import measure_arc
from routing.trips.many_to_many.end_runs import EndRuns, near_fragment, seeds_at_state
from routing.trips.many_to_many.lanes import (
    MAX_LANES,
    LanePaths,
    clear_row,
    fill_row,
    greatest_cost_in_time,
    improves_any_lane,
    relax_lanes,
    set_path,
)
from routing.trips.many_to_many.trip_rules import write_end_seeds

# Ends share a search if they are within this share of the distance that the time allows. The
# further apart they are, the more often a state is queued again.
_GROUP_RADIUS_SHARE = 0.4
_LANES_PER_STEP = 4
_ROUNDING_S = 1e-6
_MIN_CELLS = 1 << 20  # Memory costs nothing until it is touched.


class GroupSearch(NamedTuple):
    """The limits of such a search, and its memory."""

    reduced: ReducedGraph
    max_duration_s: float
    cost_limit: int
    """No path of any use costs this much. It is one penalty, unless costs are in step with time."""
    group_radius_m: float
    paths: LanePaths
    """A row for each state that is reached, in the order in which that happens."""
    least_duration_s: Array
    """By row of `paths`, a time before which no lane gets there."""
    forced_counts: Array
    """By lane, the penalties that its end forces."""
    is_near_fragment: Array
    """By lane, as in `EndRuns`."""

    @classmethod
    def of(
        cls, scenario: Scenario, direction: int, max_duration_s: float, with_lengths: bool
    ) -> "GroupSearch":
        """A pinned search, with enough memory to give every state at least one lane."""
        network, reduced = scenario.network, scenario.reduced_graph(direction)
        state_count = network.turns.state_count
        radius_m = _GROUP_RADIUS_SHARE * max_duration_s * network.about.street_kph / 3.6
        paths = LanePaths.empty(max(2 * state_count, _MIN_CELLS), with_lengths)
        by_lane = np.zeros(MAX_LANES, np.int64), np.zeros(MAX_LANES, bool)
        memory = paths, np.empty(state_count), *by_lane
        cost_limit = min(
            scenario.weight_bounds.max_weight_within(max_duration_s) + 1, reduced.penalty
        )
        return pinned(cls(reduced, max_duration_s + _ROUNDING_S, cost_limit, radius_m, *memory))


@kernel
def group_width(snaps: Array, first: int, radius_m: float) -> int:
    """How many snaps, from this one on, lie near enough to it to share a search."""
    lat, lon = snaps[first].road_lat, snaps[first].road_lon
    lon_scale, width = math.cos(math.radians(lat)), signed(1)
    for snap in snaps[first + 1 : first + MAX_LANES]:
        distance_m = DEGREE_M * math.hypot(snap.road_lat - lat, (snap.road_lon - lon) * lon_scale)
        if not distance_m <= radius_m:
            break
        width += 1
    # The lanes that do not fill a vector would be handled one by one.
    return width if width < 2 * _LANES_PER_STEP else width - width % _LANES_PER_STEP


@kernel
def search_from_group(
    scratch: Scratch,
    weights: Weights,
    block: Block,
    first: int,
    width: int,
    runs: EndRuns,
    search: GroupSearch,
) -> bool:
    """Search from `width` of a block's snaps. Returns False if so many lanes do not fit.

    Afterwards, every path in time to an end of the `runs` is a cheapest one.
    """
    frontier, direction = scratch.search.frontiers[0], block.direction
    snaps, connectors = block.ends[direction].snaps, block.connectors != 0
    clear(frontier)
    # No key beyond the horizon need be settled. Where the cost limit does not tell it, it rises as
    # paths in time turn up.
    horizon = search.cost_limit if search.cost_limit < weights.penalty else signed(0)
    for lane in range(width):
        seed_count = write_end_seeds(
            scratch, weights, snaps[first + lane], direction, connectors, block.seeds
        )
        seeds = block.seeds[:seed_count]
        search.forced_counts[lane] = reduce_start_seeds(search.reduced, seeds)
        search.is_near_fragment[lane] = near_fragment(
            weights, block.ends[direction], first + lane, seeds
        )
        for seed in seeds:
            if seed.cost < weights.penalty:
                row = row_if_reached(scratch, signed(seed.state))
                if row == NONE:
                    row = _add_row(scratch, search, signed(seed.state), width)
                    if row == NONE:
                        return False
                    clear_row(search.paths, row, width, search.cost_limit)
                if seed.cost < search.paths.cost[row * width + lane]:
                    set_path(search.paths, row * width + lane, seed.cost, seed)
                    _queue(scratch, signed(seed.state), seed.cost)
                search.least_duration_s[row] = min(search.least_duration_s[row], seed.duration)
                # No direct way costs more than this.
                horizon = max(horizon, seed.cost % weights.penalty)

    has_checked_ends = False
    while open_count(frontier):
        # Before it stops, the search raises its horizon to the queued paths that are still in
        # time, and then once to the paths that have reached an end in time.
        if least_key(frontier) > horizon:
            horizon = max(horizon, _greatest_queued_cost(scratch, search, width))
        if least_key(frontier) > horizon and not has_checked_ends:
            horizon = _greatest_cost_to_ends(scratch, runs, search, width, horizon)
            has_checked_ends = True
        if least_key(frontier) > horizon:
            break
        if not _settle_next(scratch, weights, direction, search, width):
            return False
    return True


@inline
def row_if_reached(scratch: Scratch, state: int) -> int:
    """A state's row of the paths, or NONE if the last search did not reach it."""
    label = scratch.search.frontiers[0].labels[unsigned(state)]
    return signed(NONE if label.slot == UNSEEN else label.parent)


@inline
def _settle_next(
    scratch: Scratch, weights: Weights, direction: int, search: GroupSearch, width: int
) -> bool:
    """Relax the arcs of the first state in the queue. Returns False if memory runs out."""
    graph, measure, paths = search.reduced.graph, local_record(scratch.answers), search.paths
    least_cost = least_key(scratch.search.frontiers[0])
    state = pop(scratch.search.frontiers[0])
    row, least_s = row_if_reached(scratch, state), search.least_duration_s
    # An arc whose penalty is not forced is of use only to a path whose cost is below 0, and no
    # arc is of use that takes even the cheapest lane to the limit.
    max_arc_cost = search.cost_limit - least_cost
    for arc in range(unsigned(graph.first_out[state]), unsigned(graph.first_out[state + 1])):
        head, cost = signed(graph.head[arc]), signed(arc_weight(graph, arc))
        if cost >= max_arc_cost:
            continue
        head_row = row_if_reached(scratch, head)
        if head_row == NONE:
            head_row = _add_row(scratch, search, head, width)
            if head_row == NONE:
                return False
            measure_arc(scratch.network, weights, direction, signed(arc), measure)
            fill_row(paths, row, cost, measure, head_row, width, search.cost_limit)
        elif improves_any_lane(paths, row, cost, head_row, width):
            measure_arc(scratch.network, weights, direction, signed(arc), measure)
            relax_lanes(paths, row, cost, measure, paths, head_row, width)
        else:
            continue
        least_s[head_row] = min(least_s[head_row], least_s[row] + measure.duration)
        _queue(scratch, head, least_cost + cost)
    return True


@inline
def _add_row(scratch: Scratch, search: GroupSearch, state: int, width: int) -> int:
    """Give a new state a row of the paths, which is left unset. NONE if memory has run out.

    This search needs no parents, so a label keeps its row in that field.
    """
    frontier = scratch.search.frontiers[0]
    row, label = reached_count(frontier), frontier.labels[unsigned(state)]
    if (row + 1) * width > len(search.paths.cost):
        return signed(NONE)
    reach(frontier, state)
    label.parent, label.estimate, label.cost = row, 0, INFINITY
    search.least_duration_s[row] = np.inf
    return row


@inline
def _queue(scratch: Scratch, state: int, key: int) -> None:
    """A state keeps its least key, so that a late lane catches up before the others go far."""
    frontier = scratch.search.frontiers[0]
    label = frontier.labels[unsigned(state)]
    if label.slot == CLOSED or key < label.cost:
        label.cost = min(label.cost, key)
        push(frontier, state, label.cost)


@inline
def _greatest_queued_cost(scratch: Scratch, search: GroupSearch, width: int) -> int:
    """The greatest cost among the paths that are in time and have yet to be extended, or -1."""
    frontier, greatest = scratch.search.frontiers[0], signed(-1)
    for position in range(open_count(frontier)):
        row = signed(frontier.labels[open_state(frontier, position)].parent)
        cost = greatest_cost_in_time(search.paths, row, width, search.max_duration_s)
        greatest = max(greatest, cost)
    return greatest


@inline
def _greatest_cost_to_ends(
    scratch: Scratch, runs: EndRuns, search: GroupSearch, width: int, at_least: int
) -> int:
    """The greatest cost among the paths that reach an end in time, or `at_least` if that is more.

    The search must go so far, since a cheaper but slower path may yet replace one of those.
    """
    frontier, paths, greatest = scratch.search.frontiers[0], search.paths, at_least
    for row in range(reached_count(frontier)):
        seeds = seeds_at_state(runs, frontier.reached[row])
        if not len(seeds) or search.least_duration_s[row] > search.max_duration_s:
            continue
        greatest_here = greatest_cost_in_time(paths, row, width, search.max_duration_s)
        for seed in seeds:
            # No route ends by a seed that costs a whole penalty, so the search need not go so far.
            if seed.cost < search.reduced.penalty and greatest_here + seed.cost > greatest:
                time_left_s = search.max_duration_s - seed.duration
                cost = greatest_cost_in_time(paths, row, width, time_left_s)
                greatest = max(greatest, cost + seed.cost if cost >= 0 else 0)
    return greatest
