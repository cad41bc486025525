"""A search from a group of nearby ends, which stops once nothing more can be reached in time.

Their ways mostly run together, so one pass of the open list serves them all. A state is opened
again when one of its lanes improves.
"""

from typing import NamedTuple

import numpy as np

from routing.analysis.lanes import (
    MAX_LANES,
    Ways,
    clear_row,
    dearest_in_time,
    extend,
    least_improved,
    set_way,
)
from routing.analysis.meeting import Anchored, measure_arc
from routing.arrays import Array
from routing.jit import helper, inline, signed, unsigned
from routing.query.scratch import Plan, Scratch
from routing.query.seeds import seed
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


class Group(NamedTuple):
    """The memory of such a search."""

    snaps: Array
    """By lane, like the next three: indexes into those of the searched side."""
    ends: Array
    walks_m: Array
    limits_s: Array
    """What the walk to the road leaves of the time."""
    states: Ways
    """A row for each state, in the order in which they are reached."""
    spare_s: Array
    """By row of `states`: no lane has more of its time left."""

    @classmethod
    def of(cls, state_count: int, has_lengths: bool) -> "Group":
        """It has room for every state in the lanes of one end and of where it moves to."""
        states = Ways.with_room(2 * state_count, has_lengths)
        snaps, ends = np.zeros((2, MAX_LANES), np.int64)
        return cls(
            snaps, ends, np.zeros(MAX_LANES), np.zeros(MAX_LANES), states, np.empty(state_count)
        )


@helper
def search_within(
    scratch: Scratch,
    plan: Plan,
    side: int,
    snaps: Array,
    others: Anchored,
    group: Group,
    width: int,
) -> bool:
    """Dijkstra's search by cost, through no restricted road. False if it has too little room.

    What is cheaper but too slow is searched too, since a route would take that way.
    """
    frontier, horizon = scratch.space.frontiers[0], signed(0)
    clear(frontier)
    for lane in range(width):
        count = seed(scratch.network, plan.weights, snaps[group.snaps[lane]], side, scratch.sources)
        for own in scratch.sources[:count]:
            if own.cost < INFINITY and not own.penalties:
                row = _row_of(scratch, group, signed(own.state), width)
                if row == NONE:
                    return False
                if own.cost < group.states.cost[row * width + lane]:
                    set_way(group.states, row * width + lane, own.cost, own)
                    _open(scratch, signed(own.state), own.cost)
                group.spare_s[row] = max(group.spare_s[row], group.limits_s[lane] - own.duration)
                horizon = max(horizon, own.cost)  # no direct way is dearer

    has_met_others = False
    while open_count(frontier):
        if least_key(frontier) > horizon:
            horizon = max(horizon, _dearest_open(scratch, group, width))
        if least_key(frontier) > horizon and not has_met_others:
            horizon, has_met_others = _dearest_met(scratch, others, group, width, horizon), True
        if least_key(frontier) > horizon:
            break
        if not _settle(scratch, plan, side, group, width):
            return False
    return True


@inline
def _settle(scratch: Scratch, plan: Plan, side: int, group: Group, width: int) -> bool:
    graph, step, ways = plan.searcher.graphs[side], scratch.answers[0], group.states
    state = pop(scratch.space.frontiers[0])
    row = _row_of(scratch, group, state, width)
    for arc in range(unsigned(graph.first_out[state]), unsigned(graph.first_out[state + 1])):
        head, cost = signed(graph.head[arc]), signed(arc_weight(graph, arc))
        if cost < INFINITY and graph.turn_weight[arc] < plan.weights.penalty:
            head_row = _row_of(scratch, group, head, width)
            if head_row == NONE:
                return False
            least = least_improved(ways, row, cost, ways, head_row, width)
            if least < INFINITY:
                measure_arc(scratch.network, plan.weights, side, signed(arc), step)
                extend(ways, row, cost, step, ways, head_row, width)
                spare_s = group.spare_s[row] - step.duration
                group.spare_s[head_row] = max(group.spare_s[head_row], spare_s)
                _open(scratch, head, least)
    return True


@inline
def _row_of(scratch: Scratch, group: Group, state: int, width: int) -> int:
    """A label keeps it in place of a parent. NONE if there is no room for a new one."""
    frontier = scratch.space.frontiers[0]
    label = frontier.labels[unsigned(state)]
    if label.slot == UNSEEN:
        row = reached_count(frontier)
        if (row + 1) * width > len(group.states.cost):
            return signed(NONE)
        reach(frontier, state)
        label.parent, label.bound, label.cost = row, 0, INFINITY
        clear_row(group.states, row, width)
        group.spare_s[row] = -np.inf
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
def _dearest_open(scratch: Scratch, group: Group, width: int) -> int:
    """Of the ways that are in time, and have yet to be extended."""
    frontier, dearest = scratch.space.frontiers[0], signed(-1)
    for index in range(open_count(frontier)):
        row = signed(frontier.labels[open_state(frontier, index)].parent)
        dearest = max(dearest, dearest_in_time(group.states, row, width, group.limits_s, 0.0))
    return dearest


@inline
def _dearest_met(scratch: Scratch, others: Anchored, group: Group, width: int, least: int) -> int:
    """Of the ways that meet another end in time. A cheaper one may yet displace such a way."""
    frontier, ways, dearest = scratch.space.frontiers[0], group.states, least
    for row in range(reached_count(frontier)):
        state = frontier.reached[row]
        entries = others.entries[others.first_entry[state] : others.first_entry[state + 1]]
        if not len(entries) or group.spare_s[row] < 0:
            continue
        most = dearest_in_time(ways, row, width, group.limits_s, 0.0)
        for entry in entries:
            if most + entry.cost > dearest and entry.cost < INFINITY and not entry.penalties:
                cost = dearest_in_time(ways, row, width, group.limits_s, entry.duration)
                dearest = max(dearest, cost + entry.cost if cost >= 0 else 0)
    return dearest
