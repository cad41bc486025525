"""How a search from one end meets the few ends of the other side that are near it."""

from typing import NamedTuple

import numpy as np

from routing.arrays import Array, group_offsets
from routing.jit import helper, inline, signed, unsigned, view
from routing.network.model import Network
from routing.network.spatial import ON_THE_SPOT_M
from routing.network.weights import Weights
from routing.query.ends import add_connectors
from routing.query.located import Side
from routing.query.rows import partner
from routing.query.scratch import Scratch
from routing.query.seeds import direct_way, measure_part
from routing.search.bounds import FORWARD
from routing.search.graph import INFINITY, NONE, SEED, add_measure, set_measure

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
    end_of_snap: Array
    walks_m: Array
    """By snap, like `is_cut_off`, which goes by its end: the way to the road, if that counts."""
    is_cut_off: Array
    first_entry: Array
    """By state, and then by junction: the ends at or beside it, which may need no search."""
    entries: Array
    """Seeds, each tagged with its snap."""

    @classmethod
    def of(cls, network: Network, side: Side, seeds: Array, connectors: bool) -> "Anchored":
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
        walks_m = np.where(
            connectors & (snaps["distance_m"] > ON_THE_SPOT_M), snaps["distance_m"], 0
        )
        is_cut_off = snaps["cut_off"][end_of_snap] != 0
        entries = entries.take(np.argsort(entries["state"]))
        return cls(side, end_of_snap, walks_m, is_cut_off, first, entries)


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


@view
def beside(network: Network, others: Anchored, snap: np.record, end: int) -> Array:
    """The entries at an end of a snap's edge, or at its junction, which is its end 0."""
    first = stop = 0
    if (snap.edge != NONE) if snap.junction == NONE else (end == 0):
        junction = (
            network.edges.head[2 * snap.edge + end] if snap.junction == NONE else snap.junction
        )
        key = len(network.turns.first_arc) - 1 + junction
        first, stop = others.first_entry[key], others.first_entry[key + 1]
    return others.entries[first:stop]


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
    others: Anchored, met: Met, connectors: bool,
) -> None:  # fmt: skip
    """Turn the ways that were met from one of a row's snaps into whole trips, and forget them."""
    network, snap, answer = scratch.network, searched.snaps[own], scratch.answers[0]
    for end in range(2):
        for entry in beside(network, others, snap, end):
            meet(met, signed(entry.tag), signed(INFINITY), entry, entry)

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
        if answer.weight < INFINITY:
            pair = met.pairs[met.counts[PAIRS]]
            numbers = (searched.numbers[own], others.side.numbers[other])
            pair.cost = answer.weight / weights.per_cost
            pair.origin = numbers[side]
            pair.target = numbers[1 - side]
            set_measure(pair, answer)
            met.counts[PAIRS] += 1
    met.counts[SNAPS] = 0
