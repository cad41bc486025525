"""A search from a group of nearby ends, which stops once nothing more can be reached in time.

Their ways mostly run together, so one pass of the open list serves them all. A state is opened
again when one of its lanes improves.
"""

from typing import NamedTuple

import numpy as np

from routing.engine.scratch import Plan, Scratch
from routing.network.model import Network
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
from routing.support.jit import inline, kernel, signed, unsigned
from routing.trips.batches import (
    Lanes,
    Ways,
    clear_row,
    dearest_in_time,
    extend,
    least_improved,
    set_way,
)
from routing.trips.meeting import Anchored, measure_arc, seed_from_door, seeds_at

# Of the distance that the time allows: the furthest apart that ends share a search. The further
# they are, the more often a state is opened again.
_GROUP_SHARE = 0.3
_ROUNDING_S = 1e-6
_LEAST_ROOM = 1 << 20  # memory costs nothing until it is touched


class Search(NamedTuple):
    """The bounds of such a search, and its memory."""

    limit_s: float
    spread_m: float
    """Of a group."""
    states: Ways
    """A row for each state, in the order in which they are reached."""
    soonest_s: Array
    """By row of `states`: no lane gets there in less time."""

    @classmethod
    def of(cls, network: Network, limit_s: float, has_lengths: bool) -> "Search":
        """It has room for every state in one lane."""
        count = network.turns.state_count
        spread_m = _GROUP_SHARE * limit_s * network.about.street_kph / 3.6
        states = Ways.with_room(max(2 * count, _LEAST_ROOM), has_lengths)
        return cls(limit_s + _ROUNDING_S, spread_m, states, np.empty(count))


@kernel
def search_within(
    scratch: Scratch, plan: Plan, lanes: Lanes, first: int, width: int, others: Anchored,
    search: Search,
) -> bool:  # fmt: skip
    """Dijkstra's search by cost, through no restricted road. False if it has too little room.

    What is cheaper but too slow is searched too, since a route would take that way.
    """
    frontier, horizon = scratch.space.frontiers[0], signed(0)
    clear(frontier)
    for lane in range(width):
        snap = lanes.snaps[first + lane]
        count = seed_from_door(scratch, plan.weights, snap, lanes.side, others.connectors)
        for own in scratch.sources[:count]:
            if own.cost < INFINITY and not own.penalties:
                row = _row_of(scratch, search, signed(own.state), width)
                if row == NONE:
                    return False
                if own.cost < search.states.cost[row * width + lane]:
                    set_way(search.states, row * width + lane, own.cost, own)
                    _open(scratch, signed(own.state), own.cost)
                search.soonest_s[row] = min(search.soonest_s[row], own.duration)
                horizon = max(horizon, own.cost)  # no direct way is dearer

    has_met_others = False
    while open_count(frontier):
        if least_key(frontier) > horizon:
            horizon = max(horizon, _dearest_open(scratch, search, width))
        if least_key(frontier) > horizon and not has_met_others:
            horizon, has_met_others = _dearest_met(scratch, others, search, width, horizon), True
        if least_key(frontier) > horizon:
            break
        if not _settle(scratch, plan, lanes.side, search, width):
            return False
    return True


@inline
def _settle(scratch: Scratch, plan: Plan, side: int, search: Search, width: int) -> bool:
    graph, step, ways = plan.searcher.graphs[side], scratch.answers[0], search.states
    state = pop(scratch.space.frontiers[0])
    row = _row_of(scratch, search, state, width)
    for arc in range(unsigned(graph.first_out[state]), unsigned(graph.first_out[state + 1])):
        head, cost = signed(graph.head[arc]), signed(arc_weight(graph, arc))
        if cost < INFINITY and graph.turn_weight[arc] < plan.weights.penalty:
            head_row = _row_of(scratch, search, head, width)
            if head_row == NONE:
                return False
            least = least_improved(ways, row, cost, ways, head_row, width)
            if least < INFINITY:
                measure_arc(scratch.network, plan.weights, side, signed(arc), step)
                extend(ways, row, cost, step, ways, head_row, width)
                soonest_s = search.soonest_s[row] + step.duration
                search.soonest_s[head_row] = min(search.soonest_s[head_row], soonest_s)
                _open(scratch, head, least)
    return True


@inline
def row_of_reached(scratch: Scratch, state: int) -> int:
    """NONE if the last search did not reach it."""
    label = scratch.space.frontiers[0].labels[unsigned(state)]
    return signed(NONE if label.slot == UNSEEN else label.parent)


@inline
def _row_of(scratch: Scratch, search: Search, state: int, width: int) -> int:
    """A label keeps it in place of a parent. NONE if there is no room for a new one."""
    frontier = scratch.space.frontiers[0]
    label = frontier.labels[unsigned(state)]
    if label.slot == UNSEEN:
        row = reached_count(frontier)
        if (row + 1) * width > len(search.states.cost):
            return signed(NONE)
        reach(frontier, state)
        label.parent, label.estimate, label.cost = row, 0, INFINITY
        clear_row(search.states, row, width)
        search.soonest_s[row] = np.inf
    return signed(label.parent)


@inline
def _open(scratch: Scratch, state: int, key: int) -> None:
    """A state keeps its least key, so that a late lane catches up before the others go far."""
    frontier = scratch.space.frontiers[0]
    label = frontier.labels[unsigned(state)]
    if label.slot == CLOSED or key < label.cost:
        label.cost = min(label.cost, key)
        push(frontier, state, label.cost)


@inline
def _dearest_open(scratch: Scratch, search: Search, width: int) -> int:
    """Of the ways that are in time, and have yet to be extended."""
    frontier, dearest = scratch.space.frontiers[0], signed(-1)
    for index in range(open_count(frontier)):
        row = signed(frontier.labels[open_state(frontier, index)].parent)
        dearest = max(dearest, dearest_in_time(search.states, row, width, search.limit_s))
    return dearest


@inline
def _dearest_met(scratch: Scratch, others: Anchored, search: Search, width: int, least: int) -> int:
    """Of the ways that meet another end in time. A cheaper one may yet displace such a way."""
    frontier, ways, dearest = scratch.space.frontiers[0], search.states, least
    for row in range(reached_count(frontier)):
        seeds = seeds_at(others, frontier.reached[row])
        if not len(seeds) or search.soonest_s[row] > search.limit_s:
            continue
        most = dearest_in_time(ways, row, width, search.limit_s)
        for seed in seeds:
            if most + seed.cost > dearest:
                cost = dearest_in_time(ways, row, width, search.limit_s - seed.duration)
                dearest = max(dearest, cost + seed.cost if cost >= 0 else 0)
    return dearest
