"""How a search from one end meets the few ends of the other side that are near it."""

from typing import NamedTuple

import numpy as np

from routing.engine.scratch import Scratch
from routing.network.model import Network
from routing.network.weights import Weights
from routing.search.graph import INFINITY, NONE, SEED, add_measure, set_measure
from routing.search.heuristics import FORWARD
from routing.snapping.placement import add_connectors, add_walk
from routing.snapping.seeds import direct_way, measure_part, seed
from routing.snapping.snapped_points import Side
from routing.support.arrays import Array, group_offsets, stable_order
from routing.support.jit import helper, inline, kernel, signed, unsigned, view
from routing.trips.rows import partner

PAIR = np.dtype(
    [
        ("cost", "f8"),
        ("length", "f8"),
        ("duration", "f8"),
        ("penalties", "i4"),
        ("origin", "i4"),
        ("target", "i4"),
    ],
    align=True,
)
"""A trip. Its ends are given by `Side.numbers`."""


class Anchored(NamedTuple):
    """The ends that are looked for, by where a search meets them."""

    side: Side
    connectors: bool
    """Whether the ways to the road count. Seeds then include them."""
    end_of_snap: Array
    is_cut_off: Array
    """By snap, but it goes by the snap's end."""
    first_of_snap: Array
    seeds_by_snap: Array
    """Each is tagged with its snap."""
    first_at_state: Array
    seeds_by_state: Array
    first_beside: Array
    snaps_beside: Array
    """By junction: those at it, or on one of its edges, which may need no search."""

    @classmethod
    def of(cls, network: Network, side: Side, seeds: Array, connectors: bool) -> "Anchored":
        """`seeds` are in the order of their snaps."""
        snaps, states = side.snaps, seeds["state"].copy()
        on_junction = np.flatnonzero(snaps["junction"] != NONE)
        midway = np.flatnonzero((snaps["junction"] == NONE) & (snaps["edge"] != NONE))
        ends = network.edges.head.reshape(-1, 2).take(snaps["edge"][midway], axis=0)
        junctions = np.append(snaps["junction"][on_junction], ends)
        end_of_snap = np.zeros(len(snaps), np.int64)
        end_of_snap[: len(side.moved)] = end_of_snap[side.moved] = np.arange(len(side.moved))
        return cls(
            side,
            connectors,
            end_of_snap,
            snaps["cut_off"][end_of_snap] != 0,
            group_offsets(seeds["tag"], len(snaps)),
            seeds,
            group_offsets(states, network.turns.state_count),
            seeds.take(stable_order(states)),
            group_offsets(junctions, len(network.junctions.ids)),
            np.append(on_junction, midway.repeat(2))[stable_order(junctions)],
        )


class Met(NamedTuple):
    """The memory of a search for anchored ends."""

    ways: Array
    """By snap: the best so far, as a seed whose `tag` says whether there is one."""
    snaps: Array
    """Those that have a way."""
    pairs: Array
    counts: Array
    """Of `snaps`, and of `pairs`."""

    @classmethod
    def of(cls, anchored: Anchored) -> "Met":
        """It has room for the trips of one end."""
        size = len(anchored.end_of_snap)
        pairs = np.empty(size, PAIR)
        return cls(np.zeros(size, SEED), np.empty(size, np.uint32), pairs, np.zeros(2, np.int64))


SNAPS, PAIRS = range(2)


@inline
def measure_arc(network: Network, weights: Weights, side: int, arc: int, into: np.record) -> None:
    """`arc` is numbered as in that side's graph."""
    turn = unsigned(arc if side == FORWARD else signed(network.arrivals.arc[unsigned(arc)]))
    edge = unsigned(network.turns.arc_edge[turn])
    into.length = network.edges.length_m[edge]
    into.duration = weights.duration_s[edge] + network.turns.arc_delay_s[turn]
    into.penalties = weights.access.penalties[turn]


@helper
def seed_from_door(
    scratch: Scratch, weights: Weights, snap: np.record, side: int, connectors: bool
) -> int:
    """Write a snap's seeds to the sources, with its way to the road if that counts."""
    count = seed(scratch.network, weights, snap, side, scratch.sources)
    for own in scratch.sources[: count if connectors else 0]:
        own.cost = min(INFINITY, own.cost + add_walk(scratch, weights, snap, own))
    return count


@kernel
def write_seeds(
    scratch: Scratch, weights: Weights, side: int, snaps: Array, connectors: bool,
    most_penalties: int, seeds: Array,
) -> int:  # fmt: skip
    """Write as many open seeds as there is room for, tagged with their snaps. Counts them all."""
    count = 0
    for snap in range(len(snaps)):
        own_count = seed_from_door(scratch, weights, snaps[snap], side, connectors)
        for own in scratch.sources[:own_count]:
            if own.cost < INFINITY and own.penalties <= most_penalties:
                own.tag = snap
                if count < len(seeds):
                    seeds[count] = own
                count += 1
    return count


@view
def seeds_of(others: Anchored, snap: int) -> Array:
    return others.seeds_by_snap[others.first_of_snap[snap] : others.first_of_snap[snap + 1]]


@view
def seeds_at(others: Anchored, state: int) -> Array:
    return others.seeds_by_state[others.first_at_state[state] : others.first_at_state[state + 1]]


@view
def beside(network: Network, others: Anchored, snap: np.record, end: int) -> Array:
    """The snaps beside an end of a snap's edge, or its junction, which is its end 0."""
    first = stop = 0
    if (snap.edge != NONE) if snap.junction == NONE else (end == 0):
        junction = (
            network.edges.head[2 * snap.edge + end] if snap.junction == NONE else snap.junction
        )
        first, stop = others.first_beside[junction], others.first_beside[junction + 1]
    return others.snaps_beside[first:stop]


@helper
def measure_direct_way(
    scratch: Scratch, weights: Weights, side: int, snap: np.record, others: Anchored, other: int,
    answer: np.record,
) -> None:  # fmt: skip
    """The whole trip along one edge from a snap of this side. It may weigh INFINITY."""
    origin, target = snap, others.side.snaps[other]
    if side != FORWARD:
        origin, target = target, origin
    direct = direct_way(scratch.network, weights, origin, target)
    answer.weight = direct.weight
    measure_part(scratch.network, weights, direct.edge, direct.end - direct.start, answer)
    if others.connectors:
        add_connectors(scratch, weights, origin, target, answer)


@inline
def meet(met: Met, snap: int, cost: int, first: np.record, second: np.record) -> None:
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
def add_pairs(
    scratch: Scratch, weights: Weights, side: int, searched: Side, row: int, own: int,
    others: Anchored, met: Met,
) -> None:  # fmt: skip
    """Turn the ways that were met from one of a row's snaps into whole trips, and forget them."""
    network, snap, answer = scratch.network, searched.snaps[own], scratch.answers[0]
    for end in range(2):
        for other in beside(network, others, snap, end):
            meet(met, signed(other), signed(INFINITY), answer, answer)

    for other in met.snaps[: met.counts[SNAPS]]:
        way, column = met.ways[other], others.end_of_snap[other]
        way.tag = False
        if partner(scratch, weights, side, searched, row, own, others.side, column) != other:
            continue
        measure_direct_way(scratch, weights, side, snap, others, signed(other), answer)
        if way.cost < answer.weight:
            answer.weight = way.cost
            set_measure(answer, way)
        if answer.weight < INFINITY:
            pair = met.pairs[met.counts[PAIRS]]
            numbers = (searched.numbers[own], others.side.numbers[other])
            pair.cost = answer.weight / weights.per_cost
            pair.origin = numbers[side]
            pair.target = numbers[1 - side]
            set_measure(pair, answer)
            met.counts[PAIRS] += 1
    met.counts[SNAPS] = 0
