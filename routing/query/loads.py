"""Kernels that put the demand of trips on the edges of their routes.

In a matrix no route is unpacked. Demand is put where two climbs meet and is pushed down both, and
the load of each shortcut is handed to its halves once, at the end.
"""

from typing import NamedTuple

from routing.arrays import Array
from routing.jit import helper, kernel, signed
from routing.query.ends import flood
from routing.query.legs import LINE, answer_trips
from routing.query.located import Side
from routing.query.rows import partner
from routing.query.scratch import Plan, Scratch
from routing.query.seeds import along, direct_way, seed
from routing.search.bounds import BACKWARD, FORWARD
from routing.search.buckets import Buckets, measured_climb, read_buckets
from routing.search.graph import INFINITY, NONE, cheapest_seed
from routing.search.hierarchy import Hierarchy, link_between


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
            size = measured_climb(plan.searcher, space, side, seeds)
            for way in best:
                way.cost = INFINITY
            read_buckets(buckets, space.frontiers[0].labels, space.trace[:size], best)
            for column in range(len(targets.moved)):
                other = partner(scratch, weights, side, origins, row, own, targets, column)
                if other == NONE:
                    continue
                way, direct = best[other], direct_way(network, weights, origin, targets.snaps[other])
                is_routed[row, column] = min(way.cost, direct.weight) < INFINITY
                if way.cost < direct.weight:
                    loads.ranks[way.via >> 32] += demand[row, column]
                    loads.entries[way.via & 0xFFFFFFFF] += demand[row, column]
                elif direct.weight < INFINITY and direct.start < direct.end:
                    loads.edges[direct.edge] += demand[row, column]
            _push_down(scratch, plan.searcher, side, seeds, size, loads)


@kernel
def load_targets(
    scratch: Scratch, plan: Plan, snaps: Array, first: Array, ranks: Array, amounts: Array, loads: Loads
) -> None:
    """Snap i has had `amounts[first[i]:first[i + 1]]` put on its entries, at those `ranks`."""
    side = signed(BACKWARD)
    for index in range(len(snaps)):
        if first[index] < first[index + 1]:
            seeds = scratch.sources[: seed(scratch.network, plan.weights, snaps[index], side, scratch.sources)]
            size = measured_climb(plan.searcher, scratch.space, side, seeds)
            for entry in range(first[index], first[index + 1]):
                loads.ranks[ranks[entry]] += amounts[entry]
            _push_down(scratch, plan.searcher, side, seeds, size, loads)


@helper
def _push_down(scratch: Scratch, hierarchy: Hierarchy, side: int, seeds: Array, size: int, loads: Loads) -> None:
    """From the states of the last climb to its links, and to the edges of its seeds."""
    for index in range(size - 1, -1, -1):
        state = signed(scratch.space.trace[index].state)
        amount, loads.ranks[state] = loads.ranks[state], 0
        if not amount:
            continue
        parent = signed(scratch.space.frontiers[0].labels[state].parent)
        if parent != NONE:
            loads.links[link_between(hierarchy, parent, side, state)] += amount
            loads.ranks[parent] += amount
        elif (tag := seeds[cheapest_seed(seeds, state, hierarchy.rank)].tag) != NONE:
            loads.edges[tag if side == FORWARD else scratch.network.turns.arc_edge[tag]] += amount


@kernel
def unload_links(hierarchy: Hierarchy, arc_edge: Array, loads: Loads) -> None:
    """A shortcut's halves start from a lower state, so their lists come before its own."""
    for link in range(len(loads.links) - 1, -1, -1):
        if amount := loads.links[link]:
            halves = hierarchy.halves[link]
            if halves.second == NONE:
                loads.edges[arc_edge[halves.first]] += amount
            else:
                loads.links[halves.first] += amount
                loads.links[halves.second] += amount


@kernel
def load_trips(scratch: Scratch, plan: Plan, start: int, stop: int, limit_m: float, demand: Array, edge_loads: Array) -> int:
    """As `answer_trips`, one route at a time."""
    for trip in range(start, stop):
        if answer_trips(scratch, plan, trip, trip + 1, limit_m, signed(LINE)) == trip:
            return trip
        for stretch in scratch.stretches[: scratch.answers[trip].stretch_count]:
            edge_loads[stretch.edge] += demand[trip] * (stretch.start < stretch.end)
    return stop
