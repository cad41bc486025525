"""The one rule for where trips meet the road, for every kind of query. docs/usage.md states it.

Of the weights it reads only the rules of access and what is avoided. So closing or slowing a road
moves no end, and can make no trip cheaper.
"""

import math

import numpy as np

from routing.engine.scratch import Scratch
from routing.network.model import NO_WAY_IN, NO_WAY_OUT, share_of
from routing.network.spatial import BOTH_WAYS, EVEN_SHUT, ON_THE_SPOT_M, snap_within
from routing.network.weights import AVOIDED, Weights
from routing.profiles.way_rules import BRIDGE, FERRY, FRAGMENT, MOTORWAY, SHUT, TUNNEL
from routing.search.frontier import UNSEEN, clear, reach, reached_count
from routing.search.graph import INFINITY, NONE
from routing.search.heuristics import BACKWARD, FORWARD
from routing.snapping.seeds import direct_way, seed
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

_NO_DOORS = TUNNEL | BRIDGE | MOTORWAY | FERRY
_ON_ROAD_M = 10  # half a wide road, and a little for a finger or a GPS fix
_OWN_STREET_DETOUR_M = 100  # how much further than the nearest road a place's own street may be


@kernel
def place_stops(scratch: Scratch, weights: Weights, stops: Array, limit_m: float) -> None:
    """Put the stops of one trip on the road, and move those off fragments that must be."""
    for index in range(len(stops)):
        _place(scratch, weights, stops[index], limit_m)
    leg = 0
    while leg < len(stops) - 1:
        origin, target = stops[leg], stops[leg + 1]
        leg += 1
        if origin.cut_off or target.cut_off:
            flood(scratch, weights, origin, signed(FORWARD))
            moves = needed_moves(scratch, weights, origin, target, signed(FORWARD))
            if moves & NO_WAY_IN:
                _move_to_main(scratch, weights, target, limit_m)
            if moves & NO_WAY_OUT and _move_to_main(scratch, weights, origin, limit_m):
                leg = max(0, leg - 2)  # the leg before now ends elsewhere


@kernel
def place_apart(
    scratch: Scratch, weights: Weights, snaps: Array, limit_m: float, moves: bool
) -> None:
    """Put each snap on the road, with no trip in mind. Or if it `moves`, on the main network."""
    for index in range(len(snaps)):
        if moves:
            _move_to_main(scratch, weights, snaps[index], limit_m)
        else:
            _place(scratch, weights, snaps[index], limit_m)


@kernel
def snap_to_best(
    scratch: Scratch,
    flags: Array,
    snap: np.record,
    limit_m: float,
    shunned_flags: int,
    taken: Array,
) -> bool:
    """The nearest road, unless there is a better one. A look that finds none changes nothing."""
    network, stack, edges = scratch.network, scratch.stack, scratch.network.edges
    any_street, shunned_too = signed(0), shunned_flags | _NO_DOORS
    if not snap_within(network, flags, stack, snap, limit_m, shunned_flags, any_street, taken):
        return False
    if snap.takes_any_road:
        return True
    if flags[snap.edge] & _NO_DOORS and (snap.is_building or snap.distance_m > _ON_ROAD_M):
        snap_within(network, flags, stack, snap, limit_m, shunned_too, any_street, taken)
    if snap.street_key and snap.street_key != edges.street_key[snap.edge]:
        radius_m = min(limit_m, snap.distance_m + _OWN_STREET_DETOUR_M)
        snap_within(
            network, flags, stack, snap, radius_m, shunned_too, signed(snap.street_key), taken
        )
    return True


@helper
def flood(scratch: Scratch, weights: Weights, snap: np.record, side: int) -> None:
    """Mark the states that an origin (FORWARD) or target reaches without the main network.

    The marks are in the second frontier, and last until that is searched.
    """
    network, marks, seeds = scratch.network, scratch.space.frontiers[1], scratch.sources
    first, head, turn = network.turns.first_arc, network.turns.arc_head, weights.turn
    if side == BACKWARD:
        first, head, turn = network.arrivals.first, network.arrivals.tail, weights.arrival_turn
    clear(marks)
    for index in range(seed(network, weights, snap, side, seeds)):
        _mark(scratch, weights, signed(seeds[index].state))
    done = 0
    while done < reached_count(marks):
        for arc in range(first[marks.reached[done]], first[marks.reached[done] + 1]):
            if turn[arc] < INFINITY:
                _mark(scratch, weights, signed(head[arc]))
        done += 1


@inline
def needed_moves(
    scratch: Scratch, weights: Weights, origin: np.record, target: np.record, flooded_side: int
) -> int:
    """NO_WAY_OUT if the origin must move for this trip, and NO_WAY_IN if the target must.

    One of the two must have had its `flood`.
    """
    moves = (origin.cut_off & NO_WAY_OUT) | (target.cut_off & NO_WAY_IN)
    # A trip along a single edge fails by going the wrong way, not because an end is cut off.
    if not moves or origin.edge == target.edge:
        return 0
    return 0 if _are_joined(scratch, weights, origin, target, flooded_side) else signed(moves)


@inline
def is_one_spot(origin: np.record, target: np.record) -> bool:
    """Whether a trip ends where it starts, so that nobody need walk to the road and back."""
    is_same = origin.lat == target.lat and origin.lon == target.lon and origin.edge == target.edge
    # A heading may put one of them elsewhere on that edge, or forbid the other's direction.
    is_same = is_same and origin.fraction == target.fraction
    return bool(is_same and origin.barred | target.barred != BOTH_WAYS)


@inline
def add_connectors(
    scratch: Scratch, weights: Weights, origin: np.record, target: np.record, answer: np.record
) -> None:
    """Count the straight ways to and from the road."""
    if answer.weight < INFINITY and not is_one_spot(origin, target):
        on_road_m = answer.length
        answer.weight += add_walk(scratch, weights, origin, answer)
        answer.weight += add_walk(scratch, weights, target, answer)
        answer.walked_m = answer.length - on_road_m


@inline
def add_walk(scratch: Scratch, weights: Weights, snap: np.record, measure: np.record) -> int:
    """Add the straight way between a point and its road to a measure. Returns its weight."""
    length_m = share_of(connector_m(snap), 1.0)
    measure.length += length_m
    measure.duration += share_of(length_m, 3.6 / scratch.network.about.walking_kph)
    return signed(np.rint(length_m * weights.per_walked_m))


@inline
def connector_m(snap: np.record) -> float:
    return snap.distance_m if snap.distance_m > ON_THE_SPOT_M else 0.0


@helper
def _place(scratch: Scratch, weights: Weights, snap: np.record, limit_m: float) -> None:
    if math.isnan(snap.lat):
        return
    network, avoided = scratch.network, signed(AVOIDED)
    snap.edge = snap.junction = NONE
    snap.moved_off = snap.cut_off = 0
    if not snap_to_best(
        scratch, weights.access.flags, snap, limit_m, signed(EVEN_SHUT), scratch.arcs[:0]
    ):
        return
    passed_over = weights.access.flags[snap.edge] & (AVOIDED | SHUT)
    if passed_over:
        snap.edge = snap.junction = NONE
        lat, lon = snap.road_lat, snap.road_lon
        if not snap_to_best(
            scratch, weights.access.flags, snap, limit_m, avoided, scratch.arcs[:0]
        ):
            return
        if abs(snap.road_lat - lat) + abs(snap.road_lon - lon) > 1e-7:  # or it was on a junction
            snap.moved_off = passed_over
    if weights.access.flags[snap.edge] & FRAGMENT:
        snap.cut_off = NO_WAY_OUT | NO_WAY_IN
        for side in range(2):
            lack = NO_WAY_OUT if side == FORWARD else NO_WAY_IN
            for index in range(seed(network, weights, snap, side, scratch.sources)):
                if not weights.access.cut_off[scratch.sources[index].state] & lack:
                    snap.cut_off &= ~lack


@inline
def _move_to_main(scratch: Scratch, weights: Weights, snap: np.record, limit_m: float) -> bool:
    if not snap_to_best(
        scratch, weights.access.flags, snap, limit_m, signed(AVOIDED | FRAGMENT), scratch.arcs[:0]
    ):
        return False
    snap.moved_off, snap.cut_off = snap.moved_off | FRAGMENT, 0
    return True


@helper
def _are_joined(
    scratch: Scratch, weights: Weights, origin: np.record, target: np.record, flooded_side: int
) -> bool:
    network, seeds = scratch.network, scratch.targets
    direct = direct_way(network, weights, origin, target)
    if direct.edge != NONE or direct.weight == 0:
        return True
    if not reached_count(scratch.space.frontiers[1]):
        return False
    other = target if flooded_side == FORWARD else origin
    for index in range(seed(network, weights, other, 1 - flooded_side, seeds)):
        if scratch.space.frontiers[1].labels[seeds[index].state].slot != UNSEEN:
            return True
    return False


@inline
def _mark(scratch: Scratch, weights: Weights, state: int) -> None:
    marks = scratch.space.frontiers[1]
    if weights.access.cut_off[state] and marks.labels[state].slot == UNSEEN:
        reach(marks, state)
