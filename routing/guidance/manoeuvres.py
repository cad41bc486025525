"""The manoeuvres of a leg: running the compiled stages, and handing their result to Python."""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from routing.guidance.collapsing import (
    announce_gradual_turns,
    announce_pushing,
    collapse_close_turns,
    collapse_roundabouts,
    collapse_slip_roads,
    collapse_u_turns,
    later_name,
    suppress_new_names,
)
from routing.guidance.intersections import classify_intersections
from routing.guidance.leg_edges import blank_records, leg_edges_of, next_manoeuvre, road_in
from routing.guidance.road_cache import road_cache_of
from routing.guidance.roads import encoded, has_tag, is_named
from routing.guidance.sidepaths import name_sidepaths
from routing.guidance.squares import collapse_squares
from routing.guidance.turns import ARRIVE, DEPART, MERGE, TAKE_ROUNDABOUT
from routing.network.exits import exit_row
from routing.network.model import Network
from routing.profiles.road_flags import LINK, ROUNDABOUT
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

SIGN_FIELDS = [
    ("action", "i4"),
    ("turn", "i4"),
    ("first_turn", "i4"),
    ("enters_link", "i4"),  # whether the manoeuvre leaves a road by a slip road
    # The rest say where to look for signs, and are NONE where there are none.
    ("lanes_edge", "i4"),  # the directed edge whose lanes lead up to the manoeuvre
    ("destination_edge", "i4"),  # the directed edge whose destinations are on the sign
    ("exit_row", "i4"),  # the row of a motorway junction in `network.exits`
    ("leads_to_edge", "i4"),  # for a slip road without a name, the directed edge at its end
]
"""The last fields of a MANOEUVRE. They alone decide its signs and lanes, so they key a cache."""

MANOEUVRE = np.dtype(
    [
        ("distance_m", "f8"),  # to the next manoeuvre
        ("duration_s", "f8"),
        ("lat", "f8"),
        ("lon", "f8"),
        ("first_row", "i4"),  # the row of the route's points at which the step starts
        ("last_row", "i4"),
        # These four are fields of the `Road` that the manoeuvre leads onto.
        ("name", "i4"),
        ("ref", "i4"),
        ("road_class", "i4"),
        ("road_flags", "i4"),
        ("later_name", "i4"),
        ("step_flags", "i4"),  # the flags of all edges up to the next manoeuvre, combined
        ("roundabout_exit", "i4"),
        ("bearing_before_deg", "i4"),
        ("bearing_after_deg", "i4"),
        ("first_side", "i4"),
        ("is_sidepath", "?"),
        ("is_pushed", "?"),
        ("crosses_square", "?"),
        ("has_signs", "?"),  # whether SIGN_FIELDS name any place to look
        *SIGN_FIELDS,
    ]
)
"""What kernels find out about a step. Fields without a comment are as in LEG_EDGE or `Step`."""

# Python reads the records much faster as a struct than through NumPy.
_MANOEUVRE_STRUCT = struct.Struct(
    "=" + "".join(MANOEUVRE[name].char for name in MANOEUVRE.names or ())
)

_DESTINATION, _EXIT_NUMBER = encoded("destination"), encoded("junction:ref")
_TURN_LANES, _ANY_VALUE = encoded("turn:lanes"), encoded("")


def find_manoeuvres(
    network: Network,
    levels: Array,
    stretches: Array,
    points: Array,
    rows: tuple[int, int],
    *,
    has_paths: bool,
) -> Iterator[tuple[Any, ...]]:
    """The manoeuvres of a leg, from its departure to its arrival.

    Args:
        network: The network, pinned.
        levels: Each directed edge's level of access at the time of the trip.
        stretches: The leg's STRETCH records.
        points: The whole route's line, as rows of lat, lon.
        rows: The rows of `points` at which the leg starts, and at which it leaves the road.
        has_paths: Whether the traveller may be on a pavement, a cycle track or a square.

    Returns:
        For each manoeuvre, a tuple of the fields of MANOEUVRE.
    """
    bearing_cache = road_cache_of(network).bearings_deg
    leg_edges = leg_edges_of(network, bearing_cache, stretches)
    if has_paths:
        name_sidepaths(network, stretches, leg_edges)
    classify_intersections(network, bearing_cache, levels, leg_edges)
    if has_paths:
        collapse_squares(leg_edges)
    manoeuvres = blank_records(len(leg_edges), MANOEUVRE)
    count = _collapse_and_write(network, leg_edges, stretches, points, *rows, manoeuvres)
    return _MANOEUVRE_STRUCT.iter_unpack(manoeuvres[:count].tobytes())


@kernel
def _collapse_and_write(
    network: Network,
    leg_edges: Array,
    stretches: Array,
    points: Array,
    first_row: int,
    last_row: int,
    manoeuvres: Array,
) -> int:
    """Apply the rules of `collapsing`, fill the start of `manoeuvres`, and return their number."""
    collapse_roundabouts(leg_edges)
    collapse_u_turns(network, leg_edges)
    collapse_slip_roads(leg_edges)
    announce_gradual_turns(leg_edges)
    announce_pushing(leg_edges)
    suppress_new_names(leg_edges)
    collapse_close_turns(leg_edges)

    count = 0
    for index in range(len(leg_edges)):
        if leg_edges[index].action != NONE:
            manoeuvre = manoeuvres[count]
            _write_manoeuvre(leg_edges, index, manoeuvre)
            _locate_signs(network, leg_edges, index, manoeuvre)
            row = first_row + stretches[index].point if index < len(stretches) else last_row
            manoeuvre.first_row = manoeuvre.last_row = row
            manoeuvre.lat, manoeuvre.lon = points[row, 0], points[row, 1]
            if count:
                manoeuvres[count - 1].last_row = row
            count += 1
        manoeuvres[count - 1].step_flags |= leg_edges[index].road_flags
    return count


@helper
def _write_manoeuvre(leg_edges: Array, index: int, manoeuvre: np.record) -> None:
    """Fill a MANOEUVRE record from the LEG_EDGE record at which it starts."""
    start = leg_edges[index]
    onto = leg_edges[start.onto_index]
    end_index = index if start.action == ARRIVE else next_manoeuvre(leg_edges, index)
    end = leg_edges[end_index]
    manoeuvre.action, manoeuvre.turn = start.action, start.turn
    manoeuvre.first_side, manoeuvre.first_turn = start.first_side, start.first_turn
    manoeuvre.roundabout_exit = start.roundabout_exit
    manoeuvre.name, manoeuvre.ref = onto.name, onto.ref
    manoeuvre.later_name = later_name(leg_edges, index, end_index)
    manoeuvre.road_class, manoeuvre.road_flags = onto.road_class, onto.road_flags
    manoeuvre.distance_m = end.start_m - start.start_m
    manoeuvre.duration_s = end.start_s - start.start_s
    manoeuvre.bearing_before_deg = round(start.before_deg) % 360
    manoeuvre.bearing_after_deg = round(start.after_deg) % 360
    manoeuvre.is_sidepath, manoeuvre.is_pushed = onto.is_sidepath, start.is_pushed
    manoeuvre.crosses_square = start.crosses_square


@helper
def _locate_signs(network: Network, leg_edges: Array, index: int, manoeuvre: np.record) -> None:
    """Note which ways have tags about a manoeuvre's signs and lanes.

    Reading tags takes long in Python, so `signs` is asked only about these few ways.
    """
    manoeuvre.lanes_edge = manoeuvre.destination_edge = NONE
    manoeuvre.exit_row = manoeuvre.leads_to_edge = NONE
    start = leg_edges[index]
    if start.action in (DEPART, ARRIVE, MERGE) or network.about.is_on_foot:
        return
    tags, ways, incoming = network.ways.tags, network.edges.way, leg_edges[index - 1]
    if start.action != TAKE_ROUNDABOUT:
        has_arrows = has_tag(tags, signed(ways[incoming.edge >> 1]), _TURN_LANES, _ANY_VALUE)
        # A way's arrows are for the intersection at its end, and not for those along it.
        if has_arrows and _is_end_of_way(network, incoming.edge):
            manoeuvre.lanes_edge = incoming.edge
        manoeuvre.enters_link = start.road_flags & ~incoming.road_flags & LINK != 0
        node_id = network.junctions.ids[network.edges.head[incoming.edge]]
        manoeuvre.exit_row = exit_row(network.exits, node_id)

    # A sign may be mapped on any piece of a slip road, up to where it branches.
    for piece_index in range(index, next_manoeuvre(leg_edges, index)):
        piece = leg_edges[piece_index]
        if piece.road_flags & ROUNDABOUT:
            continue
        way = signed(ways[piece.edge >> 1])
        has_destination = has_tag(tags, way, _DESTINATION, _ANY_VALUE)
        if has_destination or has_tag(tags, way, _EXIT_NUMBER, _ANY_VALUE):
            manoeuvre.destination_edge = piece.edge
            break
        if not piece.road_flags & leg_edges[piece_index + 1].road_flags & LINK:
            break

    onto = leg_edges[start.onto_index]
    if onto.road_flags & LINK and not is_named(road_in(onto)):
        end_index = start.onto_index
        while leg_edges[end_index].road_flags & (LINK | ROUNDABOUT):
            end_index += 1
        manoeuvre.leads_to_edge = leg_edges[end_index].edge
    manoeuvre.has_signs = (
        manoeuvre.lanes_edge != NONE
        or manoeuvre.destination_edge != NONE
        or manoeuvre.exit_row != NONE
        or manoeuvre.leads_to_edge != NONE
    )


@inline
def _is_end_of_way(network: Network, directed_edge: int) -> bool:
    """Whether an edge's way goes no further than the intersection that the edge leads to."""
    turns, ways, junction = network.turns, network.edges.way, network.edges.head[directed_edge]
    for row in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
        exit_edge = turns.exits[row]
        if exit_edge != directed_edge ^ 1 and ways[exit_edge >> 1] == ways[directed_edge >> 1]:
            return False
    return True
