"""From snapped points to the seeds of a search, and from its path back to stretches of road."""

from typing import NamedTuple

import numpy as np

from routing.arrays import Array
from routing.jit import inline, kernel, signed
from routing.network.model import Costs, Network, Turns, share_of
from routing.search.graph import INFINITY, NONE, Graph


class RoadGraph(NamedTuple):
    """The parts of a network that tie its edges to its search graph."""

    graph: Graph
    turns: Turns
    costs: Costs
    head: Array

    @classmethod
    def of(cls, network: Network) -> "RoadGraph":
        return cls(network.forward, network.turns, network.costs, network.edges.head)

    def arc_measures(self) -> Array:
        """The length and duration of each arc."""
        edge = self.turns.arc_edge
        duration_s = self.costs.duration_s[edge] + self.turns.arc_delay_s
        return np.column_stack([self.costs.length_m[edge], duration_s])


class Direct(NamedTuple):
    """The way from one point to another along a single edge, which needs no search."""

    cost: int
    edge: int
    """NONE if the two points are one, or there is no such way."""
    start: float
    end: float


@kernel
def seed_leg(
    roads: RoadGraph, snaps: Array, leg: int, sources: Array, targets: Array
) -> tuple[int, int, Direct]:
    """Seed the search from one snap to the next. Returns both counts, and the direct way."""
    origin, destination = snaps[leg], snaps[leg + 1]
    source_count = seed_departure(roads, origin, sources)
    return (
        source_count,
        seed_arrival(roads, destination, targets),
        direct_way(roads, origin, destination),
    )


@inline
def seed_departure(roads: RoadGraph, snap: np.record, seeds: Array) -> int:
    """The states that a trip from here reaches first. A seed's tag is the edge that leads there."""
    turns, count = roads.turns, 0
    if snap.junction == NONE:
        first, end = 2 * signed(snap.edge), 2 * signed(snap.edge) + 2
    elif turns.is_plain[snap.junction]:
        _set_free(seeds[0], turns.first_state[snap.junction])
        return 1
    else:
        first, end = turns.first_exit[snap.junction], turns.first_exit[snap.junction + 1]
    for index in range(first, end):
        edge = index if snap.junction == NONE else turns.exits[index]
        if roads.costs.weight[edge] < INFINITY:
            share, state = 1 - along(snap, edge), turns.entry_state[edge]
            if snap.junction != NONE:
                share, state = 1.0, turns.exit_state[index]
            _set_part(seeds[count], roads.costs, edge, share)
            seeds[count].state, seeds[count].tag = state, edge
            count += 1
    return count


@inline
def seed_arrival(roads: RoadGraph, snap: np.record, seeds: Array) -> int:
    """The states that a trip to here leaves last. A seed's tag is the arc that it ends on."""
    graph, turns, count = roads.graph, roads.turns, 0
    if snap.junction != NONE:
        for state in range(turns.first_state[snap.junction], turns.first_state[snap.junction + 1]):
            _set_free(seeds[count], state)
            count += 1
        return count
    for edge in range(2 * snap.edge, 2 * snap.edge + 2):
        if roads.costs.weight[edge] >= INFINITY:
            continue
        tail = roads.head[edge ^ 1]
        for state in range(turns.first_state[tail], turns.first_state[tail + 1]):
            for arc in range(graph.first_out[state], graph.first_out[state + 1]):
                if turns.arc_edge[arc] == edge:
                    seed = seeds[count]
                    _set_part(seed, roads.costs, edge, along(snap, edge))
                    seed.cost += graph.weight[arc] - roads.costs.weight[edge]  # the turn
                    seed.duration += turns.arc_delay_s[arc]
                    seed.state, seed.tag = state, arc
                    count += 1
    return count


@inline
def direct_way(roads: RoadGraph, origin: np.record, destination: np.record) -> Direct:
    best = Direct(INFINITY, NONE, 0.0, 0.0)
    if destination.junction != NONE:
        return Direct(0, NONE, 0.0, 0.0) if origin.junction == destination.junction else best
    for edge in range(2 * destination.edge, 2 * destination.edge + 2):
        if origin.junction == NONE and origin.edge == destination.edge:
            start = along(origin, edge)
        elif origin.junction == roads.head[edge ^ 1]:
            start = 0.0
        else:
            continue
        end = along(destination, edge)
        if start <= end and roads.costs.weight[edge] < INFINITY:
            cost = signed(np.rint(roads.costs.weight[edge] * (end - start)))
            if cost < best.cost:
                best = Direct(cost, edge, start, end)
    return best


@kernel
def write_stretches(
    roads: RoadGraph,
    first_point: Array,
    snaps: Array,
    leg: int,
    sources: Array,
    source: int,
    arcs: Array,
    targets: Array,
    target: int,
    direct: Direct,
    stretches: Array,
) -> tuple[int, int, float, float]:
    """A leg as stretches: from a source seed along arcs to a target seed, or else the direct way.

    Returns their number, the most points that they can have, and their length and duration.
    """
    turns, costs = roads.turns, roads.costs
    count = point_count = 0
    length_m = duration_s = 0.0
    for index in range(-1, len(arcs) + (source != NONE)):
        edge, start, end, delay_s = direct.edge, direct.start, direct.end, 0.0
        if index >= 0:
            arc = arcs[index] if index < len(arcs) else targets[target].tag
            if arc == NONE:
                continue
            edge, start, delay_s = turns.arc_edge[arc], 0.0, turns.arc_delay_s[arc]
            end = 1.0 if index < len(arcs) else along(snaps[leg + 1], edge)
        elif source != NONE:
            edge, end = sources[source].tag, 1.0
            start = along(snaps[leg], edge) if snaps[leg].junction == NONE else 0.0
        if edge == NONE:
            continue
        stretch = stretches[count]
        stretch.edge, stretch.start, stretch.end = edge, start, end
        stretch.length_m = share_of(costs.length_m[edge], end - start)
        stretch.duration_s = share_of(costs.duration_s[edge], end - start) + delay_s
        length_m, duration_s = length_m + stretch.length_m, duration_s + stretch.duration_s
        point_count += first_point[(edge >> 1) + 1] - first_point[edge >> 1]
        count += 1
    return count, point_count, length_m, duration_s


@inline
def along(snap: np.record, directed_edge: int) -> float:
    """How far along a direction of its edge a snap lies."""
    return 1 - snap.fraction if directed_edge & 1 else snap.fraction  # type: ignore[no-any-return]


@inline
def _set_part(seed: np.record, costs: Costs, edge: int, share: float) -> None:
    weight = costs.weight[edge]
    seed.cost = weight if share == 1 else signed(np.rint(weight * share))
    seed.length = share_of(costs.length_m[edge], share)
    seed.duration = share_of(costs.duration_s[edge], share)


@inline
def _set_free(seed: np.record, state: int) -> None:
    seed.cost, seed.length, seed.duration, seed.state, seed.tag = 0, 0, 0, state, NONE
