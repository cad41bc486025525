"""The one rule for where trips meet the road, for every kind of query. See docs/locations.md.

A location is snapped to the nearest suitable road. That road may lie on a *fragment*: a few roads
that are cut off from the main network, at least in one direction. An end then *moves* to the main
network, but only for the trips that its fragment cannot serve.

Of the weights, the rule reads only the access rules and what is avoided. So closing or slowing a
road moves no end, and can make no trip cheaper.
"""

import math

import numpy as np

from routing.engine.scratch import Scratch
from routing.network.closed_parts import first_part
from routing.network.model import NO_WAY_IN, NO_WAY_OUT, Network
from routing.network.segment_grid import prefetch_cell, prefetch_cells, snap_by_grid
from routing.network.spatial import INCLUDE_TEMPORARILY_CLOSED, snap_within
from routing.network.weights import AVOIDED, Weights
from routing.profiles.road_flags import (
    BRIDGE,
    FERRY,
    FRAGMENT,
    MINOR,
    MOTORWAY,
    TEMPORARILY_CLOSED,
    TUNNEL,
)
from routing.search.frontier import UNSEEN, clear, reach, reached_count
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE
from routing.snapping.seeds import direct_way, write_seeds
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

# No building is entered from a road with one of these flags.
_WITHOUT_ENTRANCES = TUNNEL | BRIDGE | MOTORWAY | FERRY
# The nearest road is the one to snap to, and all is settled, unless it has one of these flags.
_NEEDS_SECOND_LOOK = _WITHOUT_ENTRANCES | AVOIDED | TEMPORARILY_CLOSED | FRAGMENT
# A point this near a road is on it: half a wide road, and a little for a finger or a GPS fix.
_ON_ROAD_M = 10
# A new link is a mere line, and only a point that was taken from that line is on it.
_ON_NEW_BRIDGE_M = 1
# A point over a tunnel is in it only if it lies on its very line, as one from a route does.
_IN_TUNNEL_M = 0.1
# A point on a ferry's line, or over a road's tunnel, is on the ground if a road is this near.
ON_GROUND_M = 30.0
# An address is snapped to its own street if that is at most this much further than the nearest.
_ADDRESS_STREET_MARGIN_M = 100
_SAME_POINT_DEG = 1e-7


@kernel
def snap_stops(scratch: Scratch, weights: Weights, stops: Array, max_snap_m: float) -> None:
    """Snap the stops of one route, and move those that must leave their fragments."""
    prefetch_cell(scratch.grid, stops[len(stops) - 1])
    for index in range(len(stops)):
        _snap(scratch, weights, stops[index], max_snap_m)
    leg = 0
    while leg < len(stops) - 1:
        origin, target = stops[leg], stops[leg + 1]
        leg += 1
        if origin.cut_off or target.cut_off:
            explore_fragment(scratch, weights, origin, signed(FORWARD))
            moves = needed_moves(scratch, weights, origin, target, signed(FORWARD))
            if moves & NO_WAY_IN:
                _move_to_main_network(scratch, weights, target, max_snap_m)
            if moves & NO_WAY_OUT and _move_to_main_network(scratch, weights, origin, max_snap_m):
                leg = max(0, leg - 2)  # The leg before now ends elsewhere, so it is checked again.


@kernel
def snap_each(
    scratch: Scratch, weights: Weights, snaps: Array, max_snap_m: float, to_main_network: bool
) -> None:
    """Snap points that belong to no trip yet, or move points that have been snapped."""
    for index in range(len(snaps)):
        if to_main_network:
            _move_to_main_network(scratch, weights, snaps[index], max_snap_m)
        else:
            prefetch_cells(scratch.grid, snaps, index)
            _snap(scratch, weights, snaps[index], max_snap_m)


@helper
def snap_to_best_road(
    scratch: Scratch,
    flags: Array,
    snap: np.record,
    max_snap_m: float,
    excluded_flags: int,
    excluded_edges: Array,
) -> bool:
    """Snap to the nearest road, unless a better one is near. Returns whether there was any.

    A better road is one that buildings can be entered from, or the street of an address. A search
    that finds no road leaves the snap as it was.
    """
    network, stack, any_street = scratch.network, scratch.stack, signed(0)
    if not snap_within(
        network, flags, stack, snap, max_snap_m, excluded_flags, any_street, excluded_edges
    ):
        return False
    if snap.takes_any_road:
        return True
    unsuitable = excluded_flags | _WITHOUT_ENTRANCES
    if flags[snap.edge] & _WITHOUT_ENTRANCES:
        radius_m = min(max_snap_m, _ordinary_road_radius_m(network, signed(flags[snap.edge]), snap))
        if radius_m:
            snap_within(
                network, flags, stack, snap, radius_m, unsuitable, any_street, excluded_edges
            )
    if snap.street_key and snap.street_key != network.edges.street_key[snap.edge]:
        radius_m = min(max_snap_m, snap.distance_m + _ADDRESS_STREET_MARGIN_M)
        street = signed(snap.street_key)
        snap_within(network, flags, stack, snap, radius_m, unsuitable, street, excluded_edges)
    return True


@inline
def _ordinary_road_radius_m(network: Network, edge_flags: int, snap: np.record) -> float:
    """How far off an ordinary road may be, to be preferred to the snap's road without entrances."""
    ways, way = network.ways, network.edges.way[snap.edge]
    if snap.is_building or snap.distance_m > _ON_ROAD_M:
        return math.inf
    is_new = way >= len(ways.name) - ways.added_count
    if edge_flags & BRIDGE and is_new and snap.distance_m > _ON_NEW_BRIDGE_M:
        return math.inf
    # One who has a heading is on the move, and may well be underground.
    if edge_flags & TUNNEL and snap.distance_m > _IN_TUNNEL_M and not snap.tolerance_deg:
        # Service tunnels and underpasses run under squares and blocks, far from any street.
        return math.inf if edge_flags & MINOR else ON_GROUND_M
    return ON_GROUND_M if edge_flags & FERRY else 0.0


@helper
def explore_fragment(scratch: Scratch, weights: Weights, snap: np.record, direction: int) -> None:
    """Mark the cut-off states that an origin reaches (FORWARD), or that lead to a target.

    The marks are the labels of the second frontier, and last until that is next searched.
    """
    network, marks, seeds = scratch.network, scratch.search.frontiers[1], scratch.sources
    first_arc, head, turn_weight = network.turns.first_arc, network.turns.arc_head, weights.turn
    if direction == BACKWARD:
        first_arc, head = network.arrivals.first, network.arrivals.tail
        turn_weight = weights.arrival_turn
    clear(marks)
    for index in range(write_seeds(network, weights, snap, direction, seeds)):
        _mark_if_cut_off(scratch, weights, signed(seeds[index].state))
    done = 0
    while done < reached_count(marks):
        for arc in range(first_arc[marks.reached[done]], first_arc[marks.reached[done] + 1]):
            if turn_weight[arc] < INFINITY:
                _mark_if_cut_off(scratch, weights, signed(head[arc]))
        done += 1


@inline
def needed_moves(
    scratch: Scratch, weights: Weights, origin: np.record, target: np.record, direction: int
) -> int:
    """The bit NO_WAY_OUT if the origin must move for this trip, and NO_WAY_IN if the target must.

    `explore_fragment` must have been called for the origin if `direction` is FORWARD, and
    otherwise for the target.
    """
    moves = (origin.cut_off & NO_WAY_OUT) | (target.cut_off & NO_WAY_IN)
    # A trip along a single edge fails by going the wrong way, not because an end is cut off.
    if not moves or origin.edge == target.edge:
        return 0
    return 0 if _fragment_joins(scratch, weights, origin, target, direction) else signed(moves)


@helper
def _snap(scratch: Scratch, weights: Weights, snap: np.record, max_snap_m: float) -> None:
    """Snap one point, and note whether it lies on a fragment. A node needs no snapping."""
    if math.isnan(snap.lat):
        return
    flags, no_edges = weights.access.flags, scratch.arcs[:0]
    snap.moved_off = snap.cut_off = 0
    if (
        not (snap.street_key or snap.tolerance_deg or snap.side)
        and snap_by_grid(scratch.network, scratch.grid, snap, max_snap_m)
        and not flags[snap.edge] & _NEEDS_SECOND_LOOK
    ):
        return
    snap.edge = snap.junction = NONE
    if not snap_to_best_road(
        scratch, flags, snap, max_snap_m, signed(INCLUDE_TEMPORARILY_CLOSED), no_edges
    ):
        return
    unusable_flags = flags[snap.edge] & (AVOIDED | TEMPORARILY_CLOSED)
    if unusable_flags & AVOIDED and _is_clear_of_avoided_parts(weights.closed_parts, snap):
        unusable_flags &= TEMPORARILY_CLOSED
    if unusable_flags:
        snap.edge = snap.junction = NONE
        lat, lon = snap.road_lat, snap.road_lon
        if not snap_to_best_road(scratch, flags, snap, max_snap_m, signed(AVOIDED), no_edges):
            return
        # On a junction, another road may be found at the very same point. That is no move.
        if abs(snap.road_lat - lat) + abs(snap.road_lon - lon) > _SAME_POINT_DEG:
            snap.moved_off = unusable_flags
    if flags[snap.edge] & FRAGMENT:
        snap.cut_off = NO_WAY_OUT | NO_WAY_IN
        seeds = scratch.sources
        for direction in range(2):
            missing_way = NO_WAY_OUT if direction == FORWARD else NO_WAY_IN
            for index in range(write_seeds(scratch.network, weights, snap, direction, seeds)):
                if not weights.access.cut_off[seeds[index].state] & missing_way:
                    snap.cut_off &= ~missing_way


@inline
def _is_clear_of_avoided_parts(parts: Array, snap: np.record) -> bool:
    """For a snap on an AVOIDED edge. An edge that has no parts is avoided as a whole."""
    edge = 2 * signed(snap.edge)
    first, end = first_part(parts, edge), first_part(parts, edge + 1)
    for part in range(first, end):
        if parts[part].is_avoided and parts[part].start <= snap.fraction <= parts[part].end:
            return False
    return first < end


@inline
def _move_to_main_network(
    scratch: Scratch, weights: Weights, snap: np.record, max_snap_m: float
) -> bool:
    """Returns False, and leaves the snap as it is, if the main network is too far away."""
    excluded_flags, no_edges = signed(AVOIDED | FRAGMENT), scratch.arcs[:0]
    if not snap_to_best_road(
        scratch, weights.access.flags, snap, max_snap_m, excluded_flags, no_edges
    ):
        return False
    snap.moved_off, snap.cut_off = snap.moved_off | FRAGMENT, 0
    return True


@helper
def _fragment_joins(
    scratch: Scratch, weights: Weights, origin: np.record, target: np.record, direction: int
) -> bool:
    """Whether a way leads from the origin to the target without using the main network."""
    network, seeds, marks = scratch.network, scratch.targets, scratch.search.frontiers[1]
    direct = direct_way(network, weights, origin, target)
    if direct.edge != NONE or direct.weight == 0:
        return True
    if not reached_count(marks):
        return False
    unexplored_end = target if direction == FORWARD else origin
    for index in range(write_seeds(network, weights, unexplored_end, 1 - direction, seeds)):
        if marks.labels[seeds[index].state].slot != UNSEEN:
            return True
    return False


@inline
def _mark_if_cut_off(scratch: Scratch, weights: Weights, state: int) -> None:
    marks = scratch.search.frontiers[1]
    if weights.access.cut_off[state] and marks.labels[state].slot == UNSEEN:
        reach(marks, state)
