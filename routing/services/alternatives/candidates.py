"""Trying one path as an alternative to the best route, and keeping it if it is good."""

from typing import NamedTuple

import numpy as np

from routing.engine.scratch import Scratch, SearchSetup
from routing.network.model import Network
from routing.search.frontier import Frontier
from routing.search.graph import NONE, cheapest_seed
from routing.search.hierarchy.structure import IN, OUT, Hierarchy, link_between
from routing.search.paths import find_path, write_arcs
from routing.search.workspace import reverse_path
from routing.support.arrays import Array
from routing.support.jit import helper, inline, pinned, signed, unsigned

MAX_STRETCH = 1.25
"""An alternative costs at most this multiple of the best route."""
MAX_SHARED = 0.8
"""It has at most this share of its length in common with any earlier route."""
MAX_ROUTES = 8

CHOICE = np.dtype(
    [("weight", "i8"), ("source", "i4"), ("target", "i4"), ("first_arc", "i4"), ("arc_count", "i4")]
)
"""A path, from one of the trip's seeds along some of `Selection.arcs` to another."""

# Around its via state, a route must be a best path for the greater of these two shares.
_LOCAL_SHARE_OF_DETOUR, _LOCAL_SHARE_OF_BEST = 0.25, 0.1
# A route fails that test only if another path costs less than this share of its part there.
_CLEARLY_CHEAPER = 0.98
ON_BEST = 0x80
"""The bit of `Selection.visits` for a junction of the best route."""

CHOSEN_COUNT, ARC_COUNT, TRY_COUNT, OUT_OF_MEMORY = range(4)
_MAX_TRIES = ON_BEST - 1


class Selection(NamedTuple):
    """The alternatives that have been chosen so far, and the memory for trying others."""

    choices: Array
    """CHOICE records."""
    arcs: Array
    routes_on_edge: Array
    """By edge: a bit for each route that travels it, of which the lowest is the best's."""
    visits: Array
    """By junction: the last try that came there, from 1 on, and ON_BEST."""
    tried: Array
    """By try: the weight of its path."""
    shared_m: Array
    """By route: how much of it the path that is being tried shares."""
    lengths_m: Array
    """By route: its length."""
    counts: Array
    """CHOSEN_COUNT, ARC_COUNT, TRY_COUNT and OUT_OF_MEMORY index these."""

    @classmethod
    def of(cls, network: Network, arc_count: int) -> "Selection":
        """An empty selection with room for so many arcs of alternatives, pinned for kernels."""
        return pinned(
            cls(
                choices=np.zeros(MAX_ROUTES - 1, CHOICE),
                arcs=np.empty(arc_count, np.int32),
                routes_on_edge=np.zeros(len(network.edges.way), np.uint8),
                visits=np.zeros(len(network.junctions.ids), np.uint8),
                tried=np.full(_MAX_TRIES + 1, NONE),
                shared_m=np.zeros(MAX_ROUTES),
                lengths_m=np.zeros(MAX_ROUTES),
                counts=np.zeros(4, np.int64),
            )
        )


class Limits(NamedTuple):
    """What holds for all the candidates of one trip."""

    source_count: int
    target_count: int
    best_weight: int
    max_weight: int
    """The most that an alternative may weigh."""
    is_short: bool
    """Whether the best route has so few edges that every candidate can be tried."""
    max_choices: int
    """No more candidates are tried once so many have been chosen."""


class BestRoute(NamedTuple):
    """The route that alternatives are measured against."""

    wanted: int
    """How many alternatives to look for."""
    junction_of_rank: Array
    """The junction of each state of the hierarchy."""
    weight: int
    """This and the figures below leave out penalties and connectors."""
    penalties: int
    length_m: float
    measure: float
    """Its duration or length, if that is what it minimises, and otherwise infinity."""
    is_by_time: bool


@helper
def try_path(
    scratch: Scratch,
    second_scratch: Scratch,
    setup: SearchSetup,
    best_route: BestRoute,
    selection: Selection,
    limits: Limits,
    tail: int,
    arc: int,
    head: int,
    weight: int,
) -> None:
    """Keep a path if it is a good alternative.

    It is the best path to the rank `tail`, then an arc or NONE, then the best on from `head`.
    """
    hierarchy, counts, (forward, backward) = (
        setup.path_finder,
        selection.counts,
        scratch.search.frontiers,
    )
    if counts[CHOSEN_COUNT] == limits.max_choices or counts[TRY_COUNT] == _MAX_TRIES:
        return
    counts[TRY_COUNT] += 1
    selection.tried[counts[TRY_COUNT]] = weight
    choice, arcs = selection.choices[counts[CHOSEN_COUNT]], selection.arcs[counts[ARC_COUNT] :]
    sources, targets = (
        scratch.sources[: limits.source_count],
        scratch.targets[: limits.target_count],
    )
    start, before = _write_half(scratch, hierarchy, forward, signed(OUT), tail, arcs)
    if before != NONE and arc != NONE:
        arcs[before], before = arc, before + 1
    end, after = _write_half(scratch, hierarchy, backward, signed(IN), head, arcs[max(0, before) :])
    if before == NONE or after == NONE:
        counts[OUT_OF_MEMORY] = True
        return
    choice.weight, choice.first_arc, choice.arc_count = weight, counts[ARC_COUNT], before + after
    choice.source = cheapest_seed(sources, start, hierarchy.rank)
    choice.target = cheapest_seed(targets, end, hierarchy.rank)
    detour = _detour_weight(
        scratch, setup, best_route, selection, counts[CHOSEN_COUNT], counts[TRY_COUNT]
    )
    span = signed(max(_LOCAL_SHARE_OF_DETOUR * detour, _LOCAL_SHARE_OF_BEST * best_route.weight))
    if detour and _is_locally_optimal(
        scratch,
        second_scratch,
        setup,
        sources,
        targets,
        choice,
        arcs[: before + after],
        before,
        span,
    ):
        counts[CHOSEN_COUNT] += 1
        counts[ARC_COUNT] += choice.arc_count
        for edge in (
            signed(sources[choice.source].tag),
            _last_edge(scratch, targets[choice.target]),
        ):
            if edge != NONE:
                selection.routes_on_edge[edge >> 1] |= 1 << counts[CHOSEN_COUNT]
        for chosen_arc in arcs[: choice.arc_count]:
            selection.routes_on_edge[scratch.network.turns.arc_edge[chosen_arc] >> 1] |= (
                1 << counts[CHOSEN_COUNT]
            )


@inline
def _last_edge(scratch: Scratch, target: np.record) -> int:
    return signed(NONE if target.tag == NONE else scratch.network.turns.arc_edge[target.tag])


@helper
def _write_half(
    scratch: Scratch,
    hierarchy: Hierarchy,
    frontier: Frontier,
    direction: int,
    state: int,
    arcs: Array,
) -> tuple[int, int]:
    """Write the arcs between a state and its seed.

    Returns that seed's rank, and the number of arcs, which is NONE if they do not fit.
    """
    links, count = scratch.search.path, 0
    while frontier.labels[state].parent != NONE:
        parent = signed(frontier.labels[state].parent)
        if parent < state:
            links[count] = link_between(hierarchy, parent, direction, state)
        else:
            links[count] = link_between(hierarchy, state, 1 - direction, parent)
        count, state = count + 1, parent
    if direction == OUT:
        reverse_path(links, count)
    return state, write_arcs(hierarchy, links[:count], arcs)


@inline
def _detour_weight(
    scratch: Scratch,
    setup: SearchSetup,
    best_route: BestRoute,
    selection: Selection,
    index: int,
    attempt: int,
) -> int:
    """The weight of the part of a choice that the best route lacks.

    It is 0 if the choice has a loop, is too long, or shares too much with an earlier route.
    """
    network, weights, choice = scratch.network, setup.weights, selection.choices[index]
    source, target = scratch.sources[choice.source], scratch.targets[choice.target]
    turns = network.turns
    length_m, duration_s, detour = 0.0, 0.0, 0
    selection.shared_m[:] = 0
    for end, edge in ((source, signed(source.tag)), (target, _last_edge(scratch, target))):
        routes_on_edge = 1 if edge == NONE else selection.routes_on_edge[edge >> 1]
        length_m += end.length
        duration_s += end.duration
        detour += 0 if routes_on_edge & 1 else end.cost
        for route in range(index + 1):
            selection.shared_m[route] += end.length * (routes_on_edge >> route & 1)
    for position in range(choice.first_arc, choice.first_arc + choice.arc_count):
        arc = unsigned(selection.arcs[position])
        edge = unsigned(turns.arc_edge[arc])
        routes_on_edge, head = (
            selection.routes_on_edge[edge >> unsigned(1)],
            unsigned(network.edges.head[edge]),
        )
        if position == choice.first_arc:
            tail = network.edges.head[edge ^ unsigned(1)]
            selection.visits[tail] = selection.visits[tail] & ON_BEST | attempt
        if selection.visits[head] & ~ON_BEST == attempt and not routes_on_edge & 1:
            return 0
        selection.visits[head] = selection.visits[head] & ON_BEST | attempt
        length_m += network.edges.length_m[edge]
        duration_s += weights.duration_s[edge] + turns.arc_delay_s[arc]
        detour += 0 if routes_on_edge & 1 else weights.edge[edge]
        for route in range(index + 1):
            selection.shared_m[route] += network.edges.length_m[edge] * (
                routes_on_edge >> route & 1
            )
    for route in range(index + 1):
        if not selection.shared_m[route] <= MAX_SHARED * min(length_m, selection.lengths_m[route]):
            return 0
    selection.lengths_m[index + 1] = length_m
    measure = duration_s if best_route.is_by_time else length_m
    return 0 if measure > MAX_STRETCH * best_route.measure else signed(detour)


@inline
def _is_locally_optimal(
    scratch: Scratch,
    second_scratch: Scratch,
    setup: SearchSetup,
    sources: Array,
    targets: Array,
    choice: np.record,
    arcs: Array,
    middle: int,
    span: int,
) -> bool:
    """Whether no path is clearly cheaper between the states `span` before and after the middle."""
    turns, weights = scratch.network.turns, setup.weights
    first = last = middle
    before = after = 0
    while first > 0:  # A path from the middle of an edge passes its end.
        weight = weights.turn[arcs[first - 1]] + weights.edge[turns.arc_edge[arcs[first - 1]]]
        if before + weight > span:
            break
        first, before = first - 1, before + weight
    while last < len(arcs):
        weight = weights.turn[arcs[last]] + weights.edge[turns.arc_edge[arcs[last]]]
        if after + weight > span:
            break
        last, after = last + 1, after + weight
    starts, ends, weight = second_scratch.sources[:1], second_scratch.targets[:1], before + after
    if first == 0 and before + sources[choice.source].cost <= span:
        starts, weight = sources, weight + sources[choice.source].cost
    else:
        starts[0].state = turns.arc_head[arcs[first - 1]] if first else sources[choice.source].state
        starts[0].cost = 0
    if last == len(arcs) and after + targets[choice.target].cost <= span:
        ends, weight = targets, weight + targets[choice.target].cost
    else:
        ends[0].state = turns.arc_head[arcs[last - 1]] if last else sources[choice.source].state
        ends[0].cost = 0
    result = find_path(
        setup.path_finder,
        second_scratch.search,
        starts,
        ends,
        signed(_CLEARLY_CHEAPER * weight),
        second_scratch.search.trace[:0],
    )
    return bool(result.source == NONE)
