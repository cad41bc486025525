"""The kernel that finds alternatives: best ways to some *via state*, and from there on.

A hierarchy's tree has a separator of the network above any two states, so every way between them
passes one of their common ancestors. Those are the via states that are tried, the cheapest first.
Where a bottleneck leaves only one, the states beside the best route are tried, and their ancestors.
"""

from routing.engine.scratch import Plan, Scratch
from routing.search.frontier import (
    UNSEEN,
    Frontier,
    empty_heap,
    open_count,
    pop,
    push,
    reached_count,
)
from routing.search.graph import INFINITY, NONE
from routing.search.hierarchy.query import Hierarchy, label_once, links_of, upward_search
from routing.services.alternatives.candidates import (
    CHOSEN,
    LACKS_ROOM,
    MAX_STRETCH,
    ON_BEST,
    TRIES,
    Choosing,
    Trip,
    Wish,
    try_path,
)
from routing.snapping.seeds import seed_leg
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

_TRIES_PER_ROUTE, _MOST_TRIES_PER_ROUND = 16, 48
_FEW_STRETCHES = 20  # beside so short a route, looking further takes no time


@kernel
def choose_vias(
    scratch: Scratch, spare: Scratch, plan: Plan, wish: Wish, stretches: Array, work: Choosing
) -> int:
    """For the trip in the first row of `ends`, whose best route has these stretches.

    Returns the number of choices, or NONE if their arcs need more room.
    """
    hierarchy, weights = plan.searcher, plan.weights
    source_count, target_count, _ = seed_leg(scratch, weights, scratch.ends[0])
    sources = scratch.sources[:source_count]
    targets = scratch.targets[:target_count]
    network = scratch.network
    work.users[:], work.visits[:], work.counts[:] = 0, 0, 0
    for stretch in stretches:
        work.users[stretch.edge >> 1] = 1
        work.visits[network.edges.head[stretch.edge]] = work.visits[
            network.edges.head[stretch.edge ^ 1]
        ] = ON_BEST
    work.lengths_m[0] = wish.length_m
    fines = wish.penalties * (weights.penalty if wish.penalties else 0)
    least, most = wish.weight + fines, signed(MAX_STRETCH * wish.weight) + fines
    for side in range(2):
        frontier = scratch.space.frontiers[side]
        upward_search(
            hierarchy,
            frontier,
            side,
            targets if side else sources,
            signed(len(frontier.labels)),
            scratch.space.trace[:0],
        )
        for index in range(reached_count(frontier) - 1, -1, -1):
            _pull_down(hierarchy, frontier, side, signed(frontier.reached[index]))

    is_short = len(stretches) <= _FEW_STRETCHES
    trip = Trip(source_count, target_count, least, most, is_short)
    _try_states(scratch, spare, plan, wish, work, trip, signed(False))
    if work.counts[CHOSEN] < (wish.wanted if is_short else min(1, wish.wanted)):
        _label_beside(scratch, hierarchy, stretches)
        _try_states(scratch, spare, plan, wish, work, trip, signed(True))
        _try_turns(scratch, spare, plan, wish, work, trip, stretches[: len(stretches) * is_short])
    return signed(NONE if work.counts[LACKS_ROOM] else work.counts[CHOSEN])


@helper
def _try_states(
    scratch: Scratch,
    spare: Scratch,
    plan: Plan,
    wish: Wish,
    work: Choosing,
    trip: Trip,
    is_beside: int,
) -> None:
    """Beside the route, the cheapest barely leave it. So there the highest go first."""
    ahead, behind = scratch.space.frontiers
    empty_heap(ahead)
    for state in ahead.reached[: reached_count(ahead)]:
        weight = ahead.labels[state].cost + behind.labels[state].cost
        if (
            behind.labels[state].slot != UNSEEN
            and weight <= trip.most
            and not ahead.labels[state].estimate
        ):
            push(ahead, signed(state), -signed(state) if is_beside else weight)
    last = work.counts[TRIES] + min(_MOST_TRIES_PER_ROUND, _TRIES_PER_ROUTE * wish.wanted)
    while open_count(ahead):
        via = pop(ahead)
        weight = ahead.labels[via].cost + behind.labels[via].cost
        visit = work.visits[wish.junction_of_rank[via]]
        # Most lie on a path that has been tried. On a short trip, equal ways are not passed over.
        is_known = weight == work.tried[visit & ~ON_BEST] or (
            visit & ON_BEST and weight <= trip.least + 1
        )
        if (trip.is_short or not is_known) and work.counts[TRIES] < last:
            try_path(scratch, spare, plan, wish, work, trip, via, signed(NONE), via, weight)
            ahead.labels[via].estimate = True


@inline
def _try_turns(
    scratch: Scratch,
    spare: Scratch,
    plan: Plan,
    wish: Wish,
    work: Choosing,
    trip: Trip,
    stretches: Array,
) -> None:
    """Off the route, since a road that leads straight back to it has no state of its own."""
    (ahead, behind) = scratch.space.frontiers
    turns = scratch.network.turns
    rank = plan.searcher.rank
    for stretch in stretches:
        junction = scratch.network.edges.head[stretch.edge ^ 1]
        for state in range(turns.first_state[junction], turns.first_state[junction + 1]):
            for arc in range(signed(turns.first_arc[state]), signed(turns.first_arc[state + 1])):
                tail = signed(rank[state])
                head = signed(rank[turns.arc_head[arc]])
                edge = turns.arc_edge[arc]
                if (
                    ahead.labels[tail].slot == UNSEEN
                    or behind.labels[head].slot == UNSEEN
                    or work.users[edge >> 1]
                ):
                    continue
                weight = min(plan.weights.turn[arc] + plan.weights.edge[edge], INFINITY)
                weight += ahead.labels[tail].cost + behind.labels[head].cost
                if weight <= trip.most:
                    try_path(scratch, spare, plan, wish, work, trip, tail, arc, head, weight)


@helper
def _pull_down(hierarchy: Hierarchy, frontier: Frontier, side: int, state: int) -> None:
    """Give a state its least cost, once its ancestors have theirs."""
    labels = frontier.labels
    least, parent = labels[state].cost, labels[state].parent
    for link in links_of(hierarchy, state, 1 - side):
        through = labels[hierarchy.other[link]].cost + hierarchy.weight[link]
        parent, least = (hierarchy.other[link] if through < least else parent), min(through, least)
    labels[state].cost, labels[state].parent = least, parent


@helper
def _label_beside(scratch: Scratch, hierarchy: Hierarchy, stretches: Array) -> None:
    """From both ends: the states that a turn at some of a route's junctions leads to."""
    network, stack = scratch.network, scratch.space.path
    for stretch in stretches[:: 1 + len(stretches) // _FEW_STRETCHES]:
        junction = network.edges.head[stretch.edge ^ 1]
        for row in range(
            network.turns.first_exit[junction], network.turns.first_exit[junction + 1]
        ):
            for side in range(2):
                frontier, size = scratch.space.frontiers[side], 0
                state = signed(hierarchy.rank[network.turns.entry_state[network.turns.exits[row]]])
                while state != NONE and frontier.labels[state].slot == UNSEEN:
                    label_once(frontier, state)
                    stack[size], size, state = state, size + 1, signed(hierarchy.parent[state])
                for index in range(size - 1, -1, -1):
                    _pull_down(hierarchy, frontier, side, signed(stack[index]))
