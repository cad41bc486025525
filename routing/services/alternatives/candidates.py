"""Trying one path as an alternative to the best route, and keeping it if it is good."""

from typing import NamedTuple

import numpy as np

from routing.engine.scratch import Plan, Scratch
from routing.network.model import Network
from routing.search.frontier import Frontier
from routing.search.graph import NONE, cheapest_seed
from routing.search.hierarchy.query import IN, OUT, Hierarchy, link_between
from routing.search.paths import find_path, write_arcs
from routing.support.arrays import Array
from routing.support.jit import helper, inline, pinned, signed, unsigned

MAX_STRETCH, MAX_SHARED, MAX_ROUTES = 1.25, 0.8, 8

CHOICE = np.dtype(
    [("weight", "i8"), ("source", "i4"), ("target", "i4"), ("first_arc", "i4"), ("arc_count", "i4")]
)
"""A path, from one of the trip's seeds along some of `Choosing.arcs` to another."""

# How far around its via state a route must be a best way.
_SOUND_SHARE_OF_DETOUR, _SOUND_SHARE_OF_BEST = 0.25, 0.1
_NEARLY = 0.98
ON_BEST = 0x80

CHOSEN, ARCS, TRIES, LACKS_ROOM = range(4)
_MOST_TRIES = ON_BEST - 1


class Choosing(NamedTuple):
    choices: Array
    arcs: Array
    users: Array
    """By edge: a bit for each route that travels it, of which the lowest is the best's."""
    visits: Array
    """By junction: the last try that came there, from 1 on, and ON_BEST."""
    tried: Array
    """By try: the weight of its path."""
    shared_m: Array
    """By route: how much of it the path that is being tried shares."""
    lengths_m: Array
    counts: Array

    @classmethod
    def of(cls, network: Network, arc_count: int) -> "Choosing":
        """Pinned."""
        return pinned(
            cls(
                choices=np.zeros(MAX_ROUTES - 1, CHOICE),
                arcs=np.empty(arc_count, np.int32),
                users=np.zeros(len(network.edges.way), np.uint8),
                visits=np.zeros(len(network.junctions.ids), np.uint8),
                tried=np.full(_MOST_TRIES + 1, NONE),
                shared_m=np.zeros(MAX_ROUTES),
                lengths_m=np.zeros(MAX_ROUTES),
                counts=np.zeros(4, np.int64),
            )
        )


class Trip(NamedTuple):
    source_count: int
    target_count: int
    least: int
    """The weight of the best route, and the most that another may have."""
    most: int
    is_short: bool


class Wish(NamedTuple):
    """How many others are wanted beside a best route."""

    wanted: int
    junction_of_rank: Array
    weight: int
    """The best route's, without penalties or connectors, like the rest."""
    penalties: int
    length_m: float
    measure: float
    """Its duration or length, if that is what it minimises, and otherwise infinity."""
    is_by_time: bool


@helper
def try_path(
    scratch: Scratch, spare: Scratch, plan: Plan, wish: Wish, work: Choosing, trip: Trip,
    tail: int, arc: int, head: int, weight: int,
) -> None:  # fmt: skip
    """Keep it if it is good: the best way to a rank, an arc or NONE, and the best from a rank."""
    hierarchy, counts, (ahead, behind) = plan.searcher, work.counts, scratch.space.frontiers
    if counts[CHOSEN] == wish.wanted or counts[TRIES] == _MOST_TRIES:
        return
    counts[TRIES] += 1
    work.tried[counts[TRIES]] = weight
    choice, arcs = work.choices[counts[CHOSEN]], work.arcs[counts[ARCS] :]
    sources, targets = scratch.sources[: trip.source_count], scratch.targets[: trip.target_count]
    start, before = _write_half(scratch, hierarchy, ahead, signed(OUT), tail, arcs)
    if before != NONE and arc != NONE:
        arcs[before], before = arc, before + 1
    end, after = _write_half(scratch, hierarchy, behind, signed(IN), head, arcs[max(0, before) :])
    if before == NONE or after == NONE:
        counts[LACKS_ROOM] = True
        return
    choice.weight, choice.first_arc, choice.arc_count = weight, counts[ARCS], before + after
    choice.source = cheapest_seed(sources, start, hierarchy.rank)
    choice.target = cheapest_seed(targets, end, hierarchy.rank)
    detour = _detour_weight(scratch, plan, wish, work, counts[CHOSEN], counts[TRIES])
    span = signed(max(_SOUND_SHARE_OF_DETOUR * detour, _SOUND_SHARE_OF_BEST * wish.weight))
    if detour and _is_sound(
        scratch, spare, plan, sources, targets, choice, arcs[: before + after], before, span
    ):
        counts[CHOSEN] += 1
        counts[ARCS] += choice.arc_count
        for edge in (
            signed(sources[choice.source].tag),
            _last_edge(scratch, targets[choice.target]),
        ):
            if edge != NONE:
                work.users[edge >> 1] |= 1 << counts[CHOSEN]
        for own in arcs[: choice.arc_count]:
            work.users[scratch.network.turns.arc_edge[own] >> 1] |= 1 << counts[CHOSEN]


@inline
def _last_edge(scratch: Scratch, target: np.record) -> int:
    return signed(NONE if target.tag == NONE else scratch.network.turns.arc_edge[target.tag])


@helper
def _write_half(
    scratch: Scratch, hierarchy: Hierarchy, frontier: Frontier, side: int, state: int, arcs: Array
) -> tuple[int, int]:
    """Write the arcs between a state and its seed. Returns that seed's rank, and as `unpack`."""
    links, count = scratch.space.path, 0
    while frontier.labels[state].parent != NONE:
        parent = signed(frontier.labels[state].parent)
        if parent < state:
            links[count] = link_between(hierarchy, parent, side, state)
        else:
            links[count] = link_between(hierarchy, state, 1 - side, parent)
        count, state = count + 1, parent
    for index in range(count // 2 if side == OUT else 0):
        links[index], links[count - 1 - index] = links[count - 1 - index], links[index]
    return state, write_arcs(hierarchy, links[:count], arcs)


@inline
def _detour_weight(
    scratch: Scratch, plan: Plan, wish: Wish, work: Choosing, index: int, attempt: int
) -> int:
    """Of the part of a choice that the best route lacks. 0 if it loops or is too like another."""
    network, weights, choice = scratch.network, plan.weights, work.choices[index]
    source, target = scratch.sources[choice.source], scratch.targets[choice.target]
    turns = network.turns
    length_m, duration_s, detour = 0.0, 0.0, 0
    work.shared_m[:] = 0
    for end, edge in ((source, signed(source.tag)), (target, _last_edge(scratch, target))):
        users = 1 if edge == NONE else work.users[edge >> 1]
        length_m += end.length
        duration_s += end.duration
        detour += 0 if users & 1 else end.cost
        for route in range(index + 1):
            work.shared_m[route] += end.length * (users >> route & 1)
    for position in range(choice.first_arc, choice.first_arc + choice.arc_count):
        arc = unsigned(work.arcs[position])
        edge = unsigned(turns.arc_edge[arc])
        users, head = work.users[edge >> unsigned(1)], unsigned(network.edges.head[edge])
        if position == choice.first_arc:
            tail = network.edges.head[edge ^ unsigned(1)]
            work.visits[tail] = work.visits[tail] & ON_BEST | attempt
        if work.visits[head] & ~ON_BEST == attempt and not users & 1:
            return 0
        work.visits[head] = work.visits[head] & ON_BEST | attempt
        length_m += network.edges.length_m[edge]
        duration_s += weights.duration_s[edge] + turns.arc_delay_s[arc]
        detour += 0 if users & 1 else weights.edge[edge]
        for route in range(index + 1):
            work.shared_m[route] += network.edges.length_m[edge] * (users >> route & 1)
    for route in range(index + 1):
        if not work.shared_m[route] <= MAX_SHARED * min(length_m, work.lengths_m[route]):
            return 0
    work.lengths_m[index + 1] = length_m
    measure = duration_s if wish.is_by_time else length_m
    return 0 if measure > MAX_STRETCH * wish.measure else signed(detour)


@inline
def _is_sound(
    scratch: Scratch, spare: Scratch, plan: Plan, sources: Array, targets: Array, choice: np.record,
    arcs: Array, middle: int, span: int,
) -> bool:  # fmt: skip
    """Whether no way is clearly cheaper between two states that lie `span` before and after it."""
    turns, weights = scratch.network.turns, plan.weights
    first = last = middle
    before = after = 0
    while first > 0:  # a way from the middle of an edge passes its end
        weight = weights.turn[arcs[first - 1]] + weights.edge[turns.arc_edge[arcs[first - 1]]]
        if before + weight > span:
            break
        first, before = first - 1, before + weight
    while last < len(arcs):
        weight = weights.turn[arcs[last]] + weights.edge[turns.arc_edge[arcs[last]]]
        if after + weight > span:
            break
        last, after = last + 1, after + weight
    starts, ends, weight = spare.sources[:1], spare.targets[:1], before + after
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
    found = find_path(
        plan.searcher, spare.space, starts, ends, signed(_NEARLY * weight), spare.space.trace[:0]
    )
    return bool(found.source == NONE)
