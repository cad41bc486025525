"""Kernels that put the demand of trips on the edges of their routes.

In a matrix no route is unpacked. Demand is put where two climbs meet and is pushed down both, and
the load of each shortcut is handed to its halves once, at the end.
"""

from typing import NamedTuple

from routing.engine.scratch import Plan, Scratch
from routing.search.graph import INFINITY, NONE, cheapest_seed
from routing.search.heuristics import BACKWARD, FORWARD
from routing.search.hierarchy.buckets import Buckets, measured_upward_search, read_buckets
from routing.search.hierarchy.query import Hierarchy, link_between
from routing.snapping.placement import flood
from routing.snapping.seeds import direct_way, seed
from routing.snapping.snapped_points import Side
from routing.support.arrays import Array
from routing.support.jit import helper, kernel, signed
from routing.trips.rows import partner


class Loads(NamedTuple):
    edges: Array
    """By directed edge."""
    links: Array
    entries: Array
    """By entry of the targets' buckets."""
    ranks: Array
    """Zero between two climbs."""


@kernel
def load_rows(
    scratch: Scratch, plan: Plan, origins: Side, targets: Side, buckets: Buckets, best: Array,
    demand: Array, loads: Loads, is_routed: Array,
) -> None:  # fmt: skip
    network, weights, space, side = scratch.network, plan.weights, scratch.space, signed(FORWARD)
    for row in range(len(origins.moved)):
        flood(scratch, weights, origins.snaps[row], side)
        for variant in range(1 if origins.moved[row] == row else 2):
            own = origins.moved[row] if variant else row
            origin = origins.snaps[own]
            seeds = scratch.sources[: seed(network, weights, origin, side, scratch.sources)]
            size = measured_upward_search(plan.searcher, space, side, seeds)
            for way in best:
                way.cost = INFINITY
            read_buckets(buckets, space.frontiers[0].labels, space.trace[:size], best)
            for column in range(len(targets.moved)):
                other = partner(scratch, weights, side, origins, row, own, targets, column)
                if other == NONE:
                    continue
                way = best[other]
                direct = direct_way(network, weights, origin, targets.snaps[other])
                is_routed[row, column] = min(way.cost, direct.weight) < INFINITY
                if way.cost < direct.weight:
                    loads.ranks[way.via >> 32] += demand[row, column]
                    loads.entries[way.via & 0xFFFFFFFF] += demand[row, column]
                elif direct.weight < INFINITY and direct.start < direct.end:
                    loads.edges[direct.edge] += demand[row, column]
            _push_down(scratch, plan.searcher, side, seeds, size, loads)


@kernel
def load_targets(
    scratch: Scratch,
    plan: Plan,
    snaps: Array,
    first: Array,
    ranks: Array,
    amounts: Array,
    loads: Loads,
) -> None:
    """Snap i has had `amounts[first[i]:first[i + 1]]` put on its entries, at those `ranks`."""
    side = signed(BACKWARD)
    for index in range(len(snaps)):
        if first[index] < first[index + 1]:
            seeds = scratch.sources[
                : seed(scratch.network, plan.weights, snaps[index], side, scratch.sources)
            ]
            size = measured_upward_search(plan.searcher, scratch.space, side, seeds)
            for entry in range(first[index], first[index + 1]):
                loads.ranks[ranks[entry]] += amounts[entry]
            _push_down(scratch, plan.searcher, side, seeds, size, loads)


@helper
def _push_down(
    scratch: Scratch, hierarchy: Hierarchy, side: int, seeds: Array, size: int, loads: Loads
) -> None:
    """From the states of the last climb to its links, and to the edges of its seeds."""
    arc_edge = scratch.network.turns.arc_edge
    for index in range(size - 1, -1, -1):
        state = signed(scratch.space.trace[index].state)
        amount, loads.ranks[state] = loads.ranks[state], 0
        if not amount:
            continue
        parent = signed(scratch.space.frontiers[0].labels[state].parent)
        if parent != NONE:
            loads.links[link_between(hierarchy, parent, side, state)] += amount
            loads.ranks[parent] += amount
            continue
        tag = signed(seeds[cheapest_seed(seeds, state, hierarchy.rank)].tag)
        if tag != NONE:
            loads.edges[tag if side == FORWARD else signed(arc_edge[tag])] += amount


@kernel
def unload_links(hierarchy: Hierarchy, arc_edge: Array, loads: Loads) -> None:
    """From the top down, since most halves come before their shortcut, until none is left."""
    is_done = False
    while not is_done:
        is_done = True
        for link in range(len(loads.links) - 1, -1, -1):
            amount, halves = loads.links[link], hierarchy.halves[link]
            if amount and halves.second == NONE:
                loads.edges[arc_edge[halves.first]] += amount
            elif amount:
                loads.links[halves.first] += amount
                loads.links[halves.second] += amount
                is_done &= max(halves.first, halves.second) < link
            loads.links[link] = 0
