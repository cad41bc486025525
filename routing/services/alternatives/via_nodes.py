"""The kernel that finds alternatives: best ways to some *via state*, and from there on.

A hierarchy's tree has a separator of the network above any two states, so every way between them
passes one of their common ancestors. Those are the via states that are tried, the cheapest first.
Where a bottleneck leaves only one, the states beside the best route are tried, and their ancestors.

The first alternatives must not depend on how many are wanted. So the search stops early only while
its candidates come in the order of their weights. Otherwise it finds all that it can, and the
caller takes the cheapest.
"""

from routing.engine.scratch import Scratch, SearchSetup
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
from routing.search.hierarchy.structure import Hierarchy, links_of
from routing.search.hierarchy.upward import ensure_label, upward_search
from routing.services.alternatives.candidates import (
    CHOSEN_COUNT,
    MAX_ROUTES,
    MAX_STRETCH,
    ON_BEST,
    OUT_OF_MEMORY,
    TRY_COUNT,
    BestRoute,
    Limits,
    Selection,
    try_path,
)
from routing.snapping.seeds import seed_both_ends
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

_MAX_TRIES_PER_ROUND = 48
# Beside a route of so few edges, trying every candidate takes no time.
_FEW_STRETCHES = 20


@kernel
def choose_alternatives(
    scratch: Scratch,
    second_scratch: Scratch,
    setup: SearchSetup,
    best_route: BestRoute,
    stretches: Array,
    selection: Selection,
) -> int:
    """Choose alternatives for the first trip of `scratch.ends`, given its best route's stretches.

    Returns the number of choices, or NONE if their arcs do not fit into the selection.
    """
    hierarchy, weights = setup.path_finder, setup.weights
    source_count, target_count, _ = seed_both_ends(scratch, weights, scratch.ends[0])
    sources = scratch.sources[:source_count]
    targets = scratch.targets[:target_count]
    network = scratch.network
    selection.routes_on_edge[:], selection.visits[:], selection.counts[:] = 0, 0, 0
    for stretch in stretches:
        selection.routes_on_edge[stretch.edge >> 1] = 1
        selection.visits[network.edges.head[stretch.edge]] = selection.visits[
            network.edges.head[stretch.edge ^ 1]
        ] = ON_BEST
    selection.lengths_m[0] = best_route.length_m
    penalty_weight = best_route.penalties * (weights.penalty if best_route.penalties else 0)
    best_weight, max_weight = (
        best_route.weight + penalty_weight,
        signed(MAX_STRETCH * best_route.weight) + penalty_weight,
    )
    for direction in range(2):
        frontier = scratch.search.frontiers[direction]
        upward_search(
            hierarchy,
            frontier,
            direction,
            targets if direction else sources,
            signed(len(frontier.labels)),
            scratch.search.trace[:0],
        )
        for index in range(reached_count(frontier) - 1, -1, -1):
            _relax_from_ancestors(hierarchy, frontier, direction, signed(frontier.reached[index]))

    is_short = len(stretches) <= _FEW_STRETCHES
    max_choices = MAX_ROUTES - 1 if is_short and best_route.wanted else best_route.wanted
    limits = Limits(source_count, target_count, best_weight, max_weight, is_short, max_choices)
    _try_states(scratch, second_scratch, setup, best_route, selection, limits, signed(False))
    if best_route.wanted and (is_short or not selection.counts[CHOSEN_COUNT]):
        max_choices = signed(MAX_ROUTES - 1)
        limits = Limits(source_count, target_count, best_weight, max_weight, is_short, max_choices)
        _label_beside(scratch, hierarchy, stretches)
        _try_states(scratch, second_scratch, setup, best_route, selection, limits, signed(True))
        _try_turns(
            scratch,
            second_scratch,
            setup,
            best_route,
            selection,
            limits,
            stretches[: len(stretches) * is_short],
        )
    return signed(NONE if selection.counts[OUT_OF_MEMORY] else selection.counts[CHOSEN_COUNT])


@helper
def _try_states(
    scratch: Scratch,
    second_scratch: Scratch,
    setup: SearchSetup,
    best_route: BestRoute,
    selection: Selection,
    limits: Limits,
    is_beside: int,
) -> None:
    """Try the states that both searches have labelled as via states, the cheapest first.

    Of the states beside the route, the cheapest barely leave it, so there the highest go first. A
    label's `estimate` marks a state that has been tried.
    """
    forward, backward = scratch.search.frontiers
    empty_heap(forward)
    for state in forward.reached[: reached_count(forward)]:
        weight = forward.labels[state].cost + backward.labels[state].cost
        if (
            backward.labels[state].slot != UNSEEN
            and weight <= limits.max_weight
            and not forward.labels[state].estimate
        ):
            push(forward, signed(state), -signed(state) if is_beside else weight)
    last = selection.counts[TRY_COUNT] + _MAX_TRIES_PER_ROUND
    while open_count(forward):
        via = pop(forward)
        weight = forward.labels[via].cost + backward.labels[via].cost
        visit = selection.visits[best_route.junction_of_rank[via]]
        # Most lie on a path that has been tried. On a short trip, equal ways are not passed over.
        is_known = weight == selection.tried[visit & ~ON_BEST] or (
            visit & ON_BEST and weight <= limits.best_weight + 1
        )
        if (limits.is_short or not is_known) and selection.counts[TRY_COUNT] < last:
            try_path(
                scratch,
                second_scratch,
                setup,
                best_route,
                selection,
                limits,
                via,
                signed(NONE),
                via,
                weight,
            )
            forward.labels[via].estimate = True


@inline
def _try_turns(
    scratch: Scratch,
    second_scratch: Scratch,
    setup: SearchSetup,
    best_route: BestRoute,
    selection: Selection,
    limits: Limits,
    stretches: Array,
) -> None:
    """Try each turn off the route, since a road straight back to it has no state of its own."""
    (forward, backward) = scratch.search.frontiers
    turns = scratch.network.turns
    rank = setup.path_finder.rank
    for stretch in stretches:
        junction = scratch.network.edges.head[stretch.edge ^ 1]
        for state in range(turns.first_state[junction], turns.first_state[junction + 1]):
            for arc in range(signed(turns.first_arc[state]), signed(turns.first_arc[state + 1])):
                tail = signed(rank[state])
                head = signed(rank[turns.arc_head[arc]])
                edge = turns.arc_edge[arc]
                if (
                    forward.labels[tail].slot == UNSEEN
                    or backward.labels[head].slot == UNSEEN
                    or selection.routes_on_edge[edge >> 1]
                ):
                    continue
                weight = min(setup.weights.turn[arc] + setup.weights.edge[edge], INFINITY)
                weight += forward.labels[tail].cost + backward.labels[head].cost
                if weight <= limits.max_weight:
                    try_path(
                        scratch,
                        second_scratch,
                        setup,
                        best_route,
                        selection,
                        limits,
                        tail,
                        arc,
                        head,
                        weight,
                    )


@helper
def _relax_from_ancestors(
    hierarchy: Hierarchy, frontier: Frontier, direction: int, state: int
) -> None:
    """Give a state its least cost, once its ancestors have theirs."""
    labels = frontier.labels
    least_cost, parent = labels[state].cost, labels[state].parent
    for link in links_of(hierarchy, state, 1 - direction):
        through = labels[hierarchy.other[link]].cost + hierarchy.weight[link]
        parent, least_cost = (
            (hierarchy.other[link] if through < least_cost else parent),
            min(through, least_cost),
        )
    labels[state].cost, labels[state].parent = least_cost, parent


@helper
def _label_beside(scratch: Scratch, hierarchy: Hierarchy, stretches: Array) -> None:
    """Label, from both ends, the states that turns at some of a route's junctions lead to."""
    network, stack = scratch.network, scratch.search.path
    for stretch in stretches[:: 1 + len(stretches) // _FEW_STRETCHES]:
        junction = network.edges.head[stretch.edge ^ 1]
        for row in range(
            network.turns.first_exit[junction], network.turns.first_exit[junction + 1]
        ):
            for direction in range(2):
                frontier, size = scratch.search.frontiers[direction], 0
                state = signed(hierarchy.rank[network.turns.entry_state[network.turns.exits[row]]])
                while state != NONE and frontier.labels[state].slot == UNSEEN:
                    ensure_label(frontier, state)
                    stack[size], size, state = state, size + 1, signed(hierarchy.parent[state])
                for index in range(size - 1, -1, -1):
                    _relax_from_ancestors(hierarchy, frontier, direction, signed(stack[index]))
