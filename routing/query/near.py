"""Kernels that find the ends of one side that are near an end of the other, and no others.

Those within a time are met by a search that stops there. The few nearest are read from labels that
one search from all of them has left on every state.
"""

from typing import NamedTuple

import numpy as np

from routing.arrays import Array, group_offsets
from routing.jit import helper, inline, kernel, signed, unsigned
from routing.network.model import NO_WAY_IN, NO_WAY_OUT, Network
from routing.network.weights import Weights
from routing.query.ends import add_connectors, connector_m, flood
from routing.query.located import Side
from routing.query.rows import partner
from routing.query.scratch import Plan, Scratch
from routing.query.seeds import direct_way, measure_part, seed
from routing.search.bounds import BACKWARD, FORWARD
from routing.search.frontier import UNSEEN, clear, least_key, open_count, pop, push, reach
from routing.search.graph import INFINITY, NONE, SEED, add_measure, arc_weight, set_measure

PAIR = np.dtype(
    [("cost", "f8"), ("length", "f8"), ("duration", "f8"), ("penalties", "i4"), ("origin", "i4"), ("target", "i4")],
    align=True,
)
"""A trip. Its ends are given by `Side.numbers`."""


class Anchored(NamedTuple):
    """The ends that are looked for, by where a search meets them."""

    side: Side
    end_of_snap: Array
    first_entry: Array
    """By state, and then by junction: the ends at or beside it, which may need no search."""
    entries: Array
    """Seeds, each tagged with its snap."""

    @classmethod
    def of(cls, network: Network, side: Side, seeds: Array) -> "Anchored":
        snaps, state_count = side.snaps, network.turns.state_count
        on_junction = np.flatnonzero(snaps["junction"] != NONE)
        midway = np.flatnonzero((snaps["junction"] == NONE) & (snaps["edge"] != NONE))
        beside = network.edges.head.reshape(-1, 2)[snaps["edge"][midway]].ravel()
        junctions = np.append(snaps["junction"][on_junction], beside)
        entries = np.zeros(len(seeds) + len(junctions), SEED)
        entries.view(np.uint8)[: seeds.nbytes] = seeds.view(np.uint8)
        rest = entries[len(seeds) :]
        rest["cost"], rest["state"] = INFINITY, state_count + junctions
        rest["tag"] = np.append(on_junction, midway.repeat(2))
        first = group_offsets(entries["state"], state_count + len(network.junctions.ids))
        end_of_snap = np.zeros(len(snaps), np.int64)
        end_of_snap[: len(side.moved)] = end_of_snap[side.moved] = np.arange(len(side.moved))
        return cls(side, end_of_snap, first, entries.take(np.argsort(entries["state"])))


class Met(NamedTuple):
    """The memory of a search for anchored ends."""

    ways: Array
    """By snap: the best so far, as a seed whose `tag` says whether there is one."""
    snaps: Array
    """Those that have a way."""
    pairs: Array
    counts: Array
    """Of `snaps`, of `pairs`, and of the states settled."""

    @classmethod
    def of(cls, anchored: Anchored, pair_count: int) -> "Met":
        """It has room for so many pairs, and those of one more search."""
        size = len(anchored.end_of_snap)
        pairs = np.empty(pair_count + size, PAIR)
        return cls(np.zeros(size, SEED), np.empty(size, np.uint32), pairs, np.zeros(3, np.int64))


SNAPS, PAIRS, SETTLED = range(3)


@kernel
def find_within(
    scratch: Scratch, plan: Plan, side: int, searched: Side, others: Anchored, met: Met,
    start: int, limit_s: float, connectors: bool,
) -> int:  # fmt: skip
    """Add the trips that take no longer, and pass through no restricted road, from a row on.

    Returns the first row for which there was no room.
    """
    network, weights = scratch.network, plan.weights
    for row in range(start, len(searched.moved)):
        if met.counts[PAIRS] + len(met.ways) > len(met.pairs):
            return row
        flood(scratch, weights, searched.snaps[row], side)
        for variant in range(1 if searched.moved[row] == row else 2):
            own = searched.moved[row] if variant else row
            snap = searched.snaps[own]
            walk_s = connectors * connector_m(snap) * 3.6 / network.about.walking_kph
            count = seed(network, weights, snap, side, scratch.sources)
            _search_within(scratch, plan, side, scratch.sources[:count], others, met, limit_s - walk_s + 1e-6)
            _add_pairs(scratch, weights, side, searched, row, own, others, met, limit_s, connectors)
    return len(searched.moved)


@inline
def _search_within(
    scratch: Scratch, plan: Plan, side: int, seeds: Array, others: Anchored, met: Met, limit_s: float
) -> None:
    """Dijkstra's search, by cost, for as long as a state or an end may yet be reached in time.

    What is cheaper but too slow is searched too, since a route would take that way.
    """
    network, weights, graph = scratch.network, plan.weights, plan.searcher.graphs[side]
    frontier, measures, step = scratch.space.frontiers[0], scratch.space.measures, scratch.answers[0]
    clear(frontier)
    in_time = horizon = signed(0)
    for own in seeds:
        if own.cost < INFINITY and not own.penalties and _improves(scratch, signed(own.state), own.cost):
            in_time += _open(scratch, signed(own.state), own.cost, own.length, own.duration, limit_s)
            horizon = max(horizon, own.cost)  # no direct way is dearer
    while open_count(frontier) and (in_time or least_key(frontier) < horizon):
        state = pop(frontier)
        cost, here = frontier.labels[state].cost, measures[state]
        in_time -= here.duration <= limit_s
        met.counts[SETTLED] += 1
        for index in range(unsigned(others.first_entry[state]), unsigned(others.first_entry[state + 1])):
            entry = others.entries[index]
            if entry.cost < INFINITY and not entry.penalties:
                _meet(met, signed(entry.tag), cost + entry.cost, here, entry)
                if here.duration + entry.duration <= limit_s:
                    horizon = max(horizon, cost + entry.cost)
        for arc in range(unsigned(graph.first_out[state]), unsigned(graph.first_out[state + 1])):
            head, onward = signed(graph.head[arc]), cost + arc_weight(graph, arc)
            if _improves(scratch, head, onward) and onward < INFINITY and graph.turn_weight[arc] < weights.penalty:
                _measure_arc(network, weights, side, signed(arc), step)
                in_time += _open(scratch, head, onward, here.length + step.length, here.duration + step.duration, limit_s)


@inline
def _improves(scratch: Scratch, state: int, cost: int) -> bool:
    label = scratch.space.frontiers[0].labels[unsigned(state)]
    return bool((label.slot == UNSEEN) | (cost < label.cost))


@inline
def _open(scratch: Scratch, state: int, cost: int, length_m: float, duration_s: float, limit_s: float) -> int:
    """Returns by how many the open states that are in time grow."""
    frontier, measure = scratch.space.frontiers[0], scratch.space.measures[unsigned(state)]
    label, more = frontier.labels[unsigned(state)], signed(duration_s <= limit_s)
    if label.slot == UNSEEN:
        reach(frontier, state)
    else:
        more -= measure.duration <= limit_s
    label.cost, label.bound = cost, 0
    measure.length, measure.duration, measure.penalties = length_m, duration_s, 0
    push(frontier, state, cost)
    return more


@inline
def _measure_arc(network: Network, weights: Weights, side: int, arc: int, into: np.record) -> None:
    """`arc` is numbered as in that side's graph."""
    turn = unsigned(arc if side == FORWARD else signed(network.arrivals.arc[unsigned(arc)]))
    edge = unsigned(network.turns.arc_edge[turn])
    into.length = network.edges.length_m[edge]
    into.duration = weights.duration_s[edge] + network.turns.arc_delay_s[turn]
    into.penalties = weights.access.penalties[turn]


@inline
def _meet(met: Met, snap: int, cost: int, first: np.record, second: np.record) -> None:
    """Take a way of two parts to a snap, if it is the first or a cheaper one."""
    way = met.ways[unsigned(snap)]
    if not way.tag:
        met.snaps[met.counts[SNAPS]] = snap
        met.counts[SNAPS] += 1
    elif cost >= way.cost:
        return
    way.tag, way.cost = True, cost
    set_measure(way, first)
    add_measure(way, second)


@helper
def _add_pairs(
    scratch: Scratch, weights: Weights, side: int, searched: Side, row: int, own: int,
    others: Anchored, met: Met, limit_s: float, connectors: bool,
) -> None:  # fmt: skip
    """Turn the ways that were met from one of a row's snaps into whole trips, and forget them."""
    network, snap, answer = scratch.network, searched.snaps[own], scratch.answers[0]
    if snap.junction == NONE and snap.edge == NONE:
        return
    for end in range(2 if snap.junction == NONE else 1):
        junction = network.edges.head[2 * snap.edge + end] if snap.junction == NONE else snap.junction
        key = len(network.turns.first_arc) - 1 + junction
        for entry in others.entries[others.first_entry[key] : others.first_entry[key + 1]]:
            _meet(met, signed(entry.tag), signed(INFINITY), entry, entry)

    for other in met.snaps[: met.counts[SNAPS]]:
        way, column = met.ways[other], others.end_of_snap[other]
        way.tag = False
        if partner(scratch, weights, side, searched, row, own, others.side, column) != other:
            continue
        origin, target = snap, others.side.snaps[other]
        if side != FORWARD:
            origin, target = target, origin
        direct = direct_way(network, weights, origin, target)
        answer.weight = min(direct.weight, way.cost)
        if direct.weight <= way.cost:
            measure_part(network, weights, direct.edge, direct.end - direct.start, answer)
        else:
            set_measure(answer, way)
        if connectors:
            add_connectors(scratch, weights, origin, target, answer)
        if answer.weight < INFINITY and not answer.duration > limit_s:
            pair, numbers = met.pairs[met.counts[PAIRS]], (searched.numbers[own], others.side.numbers[other])
            pair.cost, pair.origin, pair.target = answer.weight / weights.per_cost, numbers[side], numbers[1 - side]
            set_measure(pair, answer)
            met.counts[PAIRS] += 1
    met.counts[SNAPS] = 0


class Nearest(NamedTuple):
    """By state: the ways to its few nearest targets."""

    labels: Array
    """Rows of seeds, the cheapest first, each tagged with its snap. Costs include `walks`."""
    counts: Array
    """Rows of how many there are, and how many of those are final."""
    walks: Array
    """By snap: the weight of its way to the road."""


@kernel
def start_labels(scratch: Scratch, targets: Anchored, nearest: Nearest) -> None:
    clear(scratch.space.frontiers[0])
    for entry in targets.entries:
        snap, end = signed(entry.tag), targets.end_of_snap[entry.tag]
        # A target moves only for want of a way in.
        if entry.cost < INFINITY and (snap == end or targets.side.snaps[end].cut_off & NO_WAY_IN):
            _offer_label(scratch, nearest, signed(entry.state), entry.cost + nearest.walks[snap], snap, entry)


@kernel
def spread_labels(scratch: Scratch, plan: Plan, nearest: Nearest, most_steps: int) -> bool:
    """Dijkstra's search backward, which settles a state once for each label. False if unfinished."""
    frontier, graph, step = scratch.space.frontiers[0], plan.searcher.graphs[BACKWARD], scratch.answers[0]
    for _ in range(most_steps):
        if not open_count(frontier):
            return True
        state = pop(frontier)
        counts, labels = nearest.counts[state], nearest.labels[state]
        label = labels[counts[1]]
        counts[1] += 1
        if counts[1] < counts[0]:
            push(frontier, state, labels[counts[1]].cost)
        for arc in range(signed(graph.first_out[state]), signed(graph.first_out[state + 1])):
            head, cost = signed(graph.head[arc]), label.cost + arc_weight(graph, arc)
            if cost < INFINITY and nearest.counts[head, 1] < len(labels):
                _measure_arc(scratch.network, plan.weights, signed(BACKWARD), arc, step)
                add_measure(step, label)
                _offer_label(scratch, nearest, head, cost, signed(label.tag), step)
    return False


@inline
def _offer_label(scratch: Scratch, nearest: Nearest, state: int, cost: int, snap: int, measure: np.record) -> None:
    labels, counts, frontier = nearest.labels[state], nearest.counts[state], scratch.space.frontiers[0]
    slot = signed(counts[0])
    for index in range(counts[0]):
        slot = index if labels[index].tag == snap else slot
    if slot == counts[0] and slot < len(labels):
        counts[0] += 1
    else:  # it must beat its own label, or else the dearest
        slot = min(slot, len(labels) - 1)
        if cost >= labels[slot].cost:
            return
    while slot > counts[1] and labels[slot - 1].cost > cost:
        labels[slot] = labels[slot - 1]
        slot -= 1
    labels[slot].cost, labels[slot].tag = cost, snap
    set_measure(labels[slot], measure)
    if slot == counts[1]:
        if frontier.labels[state].slot == UNSEEN:
            reach(frontier, state)
        push(frontier, state, cost)


@kernel
def read_labels(
    scratch: Scratch, weights: Weights, origins: Side, targets: Anchored, nearest: Nearest, met: Met,
    connectors: bool, found: Array, is_sure: Array,
) -> None:  # fmt: skip
    """Fill in each origin's row of `found` with its cheapest trips, as far as it has any.

    It is not sure if a label was of no use to it, and so may have kept a better one out.
    """
    network, side, count = scratch.network, signed(FORWARD), nearest.labels.shape[1]
    for row in range(len(origins.moved)):
        flood(scratch, weights, origins.snaps[row], side)
        met.counts[PAIRS], unseen = 0, signed(INFINITY)  # the least that one without a label costs
        moves = origins.moved[row] != row and origins.snaps[row].cut_off & NO_WAY_OUT
        for variant in range(2 if moves else 1):
            own = origins.moved[row] if variant else row
            walk = signed(connectors and connector_m(origins.snaps[own]) * weights.per_walked_m)
            for start in scratch.sources[: seed(network, weights, origins.snaps[own], side, scratch.sources)]:
                size = nearest.counts[start.state, 0] if start.cost < INFINITY else 0
                for label in nearest.labels[start.state, :size]:
                    _meet(met, signed(label.tag), start.cost + label.cost - nearest.walks[label.tag], start, label)
                if size == count:
                    unseen = min(unseen, walk + start.cost + nearest.labels[start.state, -1].cost)
            _add_pairs(scratch, weights, side, origins, row, own, targets, met, np.inf, connectors)

        pairs = met.pairs[: met.counts[PAIRS]]
        for rank in range(min(count, len(pairs))):
            best = 0
            for index in range(1, len(pairs)):
                best = index if pairs[index].cost < pairs[best].cost else best
            found[row, rank], pairs[best].cost = pairs[best], np.inf
        # Walks are rounded in two ways.
        is_sure[row] = unseen == INFINITY or found[row, -1].cost * weights.per_cost <= unseen + 3
