"""From snapped points to the seeds of a search.

A search knows only states, which stand at junctions, but a trip may start or end in the middle of
an edge. A *seed* (a SEED record) bridges that gap: it is a state, with the cost of the part of an
edge between that state and the trip's end. A seed that would pass anything closed costs INFINITY.
"""

from typing import NamedTuple

import numpy as np

from routing.engine.scratch import Scratch
from routing.network.closed_parts import first_part
from routing.network.model import Network, rounded_share
from routing.network.sections import duration_and_cost_shares
from routing.network.spatial import is_barred
from routing.network.weights import Weights
from routing.profiles.access import CLOSED
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE
from routing.snapping.boarding import boarding_wait_s
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed


class DirectWay(NamedTuple):
    """The way from one point to another along a single edge, which needs no search."""

    weight: int
    """INFINITY if there is no such way."""
    edge: int
    """The directed edge. It is NONE if both points are one junction, or there is no such way."""
    start: float
    """Like `end`, a share of that edge's length."""
    end: float


NO_DIRECT_WAY = DirectWay(INFINITY, NONE, 0.0, 0.0)


@kernel
def seed_both_ends(scratch: Scratch, weights: Weights, ends: Array) -> tuple[int, int, DirectWay]:
    """Write the sources and targets for two snaps. Returns their counts, and the direct way."""
    network, origin, target = scratch.network, ends[0], ends[1]
    return (
        write_seeds(network, weights, origin, signed(FORWARD), scratch.sources),
        write_seeds(network, weights, target, signed(BACKWARD), scratch.targets),
        direct_way(network, weights, origin, target),
    )


@helper
def write_seeds(
    network: Network, weights: Weights, snap: np.record, direction: int, seeds: Array
) -> int:
    """Write the seeds of an origin (FORWARD) or a target (BACKWARD), and count them."""
    if snap.edge == NONE and snap.junction == NONE:
        return 0
    if direction == FORWARD:
        return _seed_departure(network, weights, snap, seeds)
    return _seed_arrival(network, weights, snap, seeds)


@inline
def direct_way(
    network: Network, weights: Weights, origin: np.record, target: np.record
) -> DirectWay:
    """The cheapest way between two snaps that stays on the target's edge."""
    best = DirectWay(INFINITY, NONE, 0.0, 0.0)
    if origin.junction == NONE and origin.edge != target.edge:
        return best
    if target.junction != NONE:
        return DirectWay(0, NONE, 0.0, 0.0) if origin.junction == target.junction else best
    if target.edge == NONE:
        return best
    for edge in range(2 * target.edge, 2 * target.edge + 2):
        if origin.junction == NONE:
            start = share_along(origin, edge)
        elif origin.junction == network.edges.head[edge ^ 1]:
            start = 0.0
        else:
            continue
        if is_barred(origin, edge) or is_barred(target, edge):
            continue
        end = share_along(target, edge)
        if start <= end and weights.access.level[edge] < CLOSED:
            weight = _weight_of_part(
                weights, edge, start, end, boarding_wait_s(network, edge, start)
            )
            if weight <= best.weight:
                best = DirectWay(weight, edge, start, end)
    return best


@inline
def share_along(snap: np.record, directed_edge: int) -> float:
    """How far along a direction of its edge a snap lies, from 0 to 1."""
    return 1 - snap.fraction if directed_edge & 1 else snap.fraction  # type: ignore[no-any-return]


@inline
def measure_part(
    network: Network, weights: Weights, edge: int, start: float, end: float, measure: np.record
) -> None:
    """Set a measure to a part of a directed edge, or to nothing if the edge is NONE."""
    measure.length = measure.duration = measure.penalties = 0
    if edge != NONE:
        share, _ = duration_and_cost_shares(weights.sections, edge, start, end)
        measure.length = rounded_share(network.edges.length_m[edge], end - start)
        measure.duration = rounded_share(weights.duration_s[edge], share)


@inline
def measure_direct_way(
    network: Network, weights: Weights, direct: DirectWay, measure: np.record
) -> None:
    measure_part(network, weights, direct.edge, direct.start, direct.end, measure)
    if direct.edge != NONE:
        measure.duration += boarding_wait_s(network, direct.edge, direct.start)


@helper
def edge_weight_between(weights: Weights, edge: int, start: float, end: float) -> int:
    """A whole directed edge's weight, or INFINITY if it is closed anywhere between two shares."""
    parts, weight = weights.closed_parts, signed(weights.edge[edge])
    if weight == INFINITY:
        for part in range(first_part(parts, edge), first_part(parts, edge + 1)):
            if parts[part].start <= end and start <= parts[part].end:
                return signed(INFINITY)
            weight = parts[part].open_weight
    return weight


@inline
def add_turn(network: Network, weights: Weights, arc: int, measure: np.record) -> None:
    measure.duration += network.turns.arc_delay_s[arc]
    measure.penalties += weights.access.penalties[arc]


@inline
def _seed_departure(network: Network, weights: Weights, snap: np.record, seeds: Array) -> int:
    """Seed the states that a trip from here reaches first. A seed's tag is the edge to it."""
    turns, count = network.turns, 0
    if snap.junction == NONE:
        first, end = 2 * signed(snap.edge), 2 * signed(snap.edge) + 2
    elif turns.is_plain[snap.junction]:
        _set_costless_seed(seeds[0], signed(turns.first_state[snap.junction]))
        return 1
    else:
        first, end = turns.first_exit[snap.junction], turns.first_exit[snap.junction + 1]
    for index in range(first, end):
        edge = signed(index if snap.junction == NONE else turns.exits[index])
        if weights.access.level[edge] < CLOSED and not is_barred(snap, edge):
            start, state = share_along(snap, edge), turns.entry_state[edge]
            if snap.junction != NONE:
                start, state = 0.0, turns.exit_state[index]
            seed, wait_s = seeds[count], boarding_wait_s(network, edge, start)
            measure_part(network, weights, edge, start, 1.0, seed)
            seed.duration += wait_s
            seed.cost = _weight_of_part(weights, edge, start, 1.0, wait_s)
            seed.state, seed.tag = state, edge
            count += 1
    return count


@inline
def _seed_arrival(network: Network, weights: Weights, snap: np.record, seeds: Array) -> int:
    """Seed the states that a trip to here leaves last. A seed's tag is the arc on from it."""
    turns, count = network.turns, 0
    if snap.junction != NONE:
        for state in range(turns.first_state[snap.junction], turns.first_state[snap.junction + 1]):
            _set_costless_seed(seeds[count], signed(state))
            count += 1
        return count
    for edge in range(2 * snap.edge, 2 * snap.edge + 2):
        if is_barred(snap, edge):
            continue
        tail, share = network.edges.head[edge ^ 1], share_along(snap, edge)
        for state in range(turns.first_state[tail], turns.first_state[tail + 1]):
            for arc in range(signed(turns.first_arc[state]), signed(turns.first_arc[state + 1])):
                if turns.arc_edge[arc] == edge and weights.turn[arc] < INFINITY:
                    seed = seeds[count]
                    measure_part(network, weights, edge, 0.0, share, seed)
                    add_turn(network, weights, arc, seed)
                    seed.cost = weights.turn[arc] + _weight_of_part(weights, edge, 0.0, share, 0.0)
                    seed.state, seed.tag = state, arc
                    count += 1
    return count


@inline
def _weight_of_part(weights: Weights, edge: int, start: float, end: float, wait_s: float) -> int:
    """The weight of a wait, and then of travel between two shares of a directed edge."""
    weight = edge_weight_between(weights, edge, start, end)
    if weight == INFINITY:
        return weight
    if end - start < 1:
        _, share = duration_and_cost_shares(weights.sections, edge, start, end)
        weight = signed(np.rint(weight * share))
    return weight + signed(wait_s * weights.per_waited_s)


@inline
def _set_costless_seed(seed: np.record, state: int) -> None:
    seed.cost = seed.length = seed.duration = seed.penalties = 0
    seed.state, seed.tag = state, NONE
