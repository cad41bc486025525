"""Naming a sidepath, which is a pavement or a cycle track, after the street that it runs along.

Few are tagged with their street, and many not even as pavements, so their geometry decides. A
street is known by its `street_key`, a number that stands for its name.
"""

import math

import numpy as np

from routing.guidance.bearings import bearing_deg
from routing.guidance.leg_edges import turn_angle_deg
from routing.guidance.roads import encoded, has_tag, road_of, starts_with
from routing.guidance.squares import NO_SQUARE, mark_square
from routing.guidance.turns import STRAIGHT_DEG, angle_between_deg
from routing.network.model import Network
from routing.network.shapes import point_at
from routing.network.spatial import SNAP, new_tree_stack, snap_within
from routing.profiles.road_flags import FERRY, MINOR, TUNNEL
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

_RADIUS_M = 16  # from the middle of a street to its pavement, past parked cars and trees
_TAGGED_RADIUS_M = 30  # for a path that is tagged as a sidepath
_PARALLEL_DEG = 30
_MIN_ALONGSIDE_M = 25  # a shorter stretch is parallel by chance
_UNCHECKED_M = 20  # a path that goes straight on keeps its street this far, as over a crossing
_MAX_CANDIDATES = 4  # more than one, since at a corner the nearest roads are those that cross
_ANY_STREET = 0  # the street key of an unnamed road, for which `snap_within` accepts any street

_FOOTWAY, _CYCLEWAY, _PATH = encoded("footway"), encoded("cycleway"), encoded("path")
_IS_SIDEPATH, _SIDE, _YES = encoded("is_sidepath"), encoded("side"), encoded("yes")


def name_sidepaths(network: Network, stretches: Array, leg_edges: Array) -> None:
    """Give each sidepath its street's name, and mark the edges on squares, which follow none."""
    # Kernels cannot allocate, so these are the arrays that the search for nearby roads works in.
    stack, snaps = new_tree_stack(network.tree), np.zeros(1, SNAP)
    tried_edges = np.empty(_MAX_CANDIDATES, np.int32)
    _name_sidepaths(network, stretches, leg_edges, stack, snaps, tried_edges)


@kernel
def _name_sidepaths(
    network: Network,
    stretches: Array,
    leg_edges: Array,
    stack: Array,
    snaps: Array,
    tried_edges: Array,
) -> None:
    any_street = signed(_ANY_STREET)
    street_edge, street_key, checked_to_m = signed(NONE), any_street, -math.inf
    for index in range(len(stretches)):
        stretch, current, end_m = stretches[index], leg_edges[index], leg_edges[index + 1].start_m
        is_straight = abs(turn_angle_deg(current)) < STRAIGHT_DEG
        mark_square(network, current)
        is_on_square = current.square_part != NO_SQUARE
        if current.name != NONE or is_on_square or not _is_path(network, current.road_class):
            street_edge, checked_to_m = NONE, -math.inf
        elif not is_straight or end_m > checked_to_m + _UNCHECKED_M:
            street_edge, checked_to_m = NONE, end_m
            # Between two streets, the one that is being followed counts, even if it is further.
            if street_key != any_street:
                street_edge = _street_along(network, stretch, street_key, stack, snaps, tried_edges)
            if street_edge == NONE:
                street_edge = _street_along(network, stretch, any_street, stack, snaps, tried_edges)
        if street_edge != NONE:
            current.name, current.is_sidepath = road_of(network, 2 * street_edge).name, True
        followed_edge = current.edge >> 1 if street_edge == NONE else street_edge
        street_key = signed(network.edges.street_key[followed_edge])
    _unname_short_sidepaths(leg_edges)


@inline
def _unname_short_sidepaths(leg_edges: Array) -> None:
    """Take a street's name back from the paths that follow it for too short a distance."""
    first = 0
    for end in range(1, len(leg_edges)):
        if leg_edges[end].name != leg_edges[first].name:
            if leg_edges[end].start_m - leg_edges[first].start_m < _MIN_ALONGSIDE_M:
                for index in range(first, end):
                    if leg_edges[index].is_sidepath:
                        leg_edges[index].name, leg_edges[index].is_sidepath = NONE, False
            first = end


@inline
def _is_path(network: Network, road_class: int) -> bool:
    texts = network.ways.texts
    return (
        starts_with(texts, road_class, _FOOTWAY)
        or starts_with(texts, road_class, _CYCLEWAY)
        or starts_with(texts, road_class, _PATH)
    )


@helper
def _street_along(
    network: Network,
    stretch: np.record,
    street_key: int,
    stack: Array,
    snaps: Array,
    tried_edges: Array,
) -> int:
    """An edge of a street that is parallel to a stretch, or NONE.

    A long stretch is sampled at two points, which must both lie beside the same street.
    """
    edge = signed(stretch.edge)
    tags, way = network.ways.tags, signed(network.edges.way[edge >> 1])
    is_tagged = (
        has_tag(tags, way, _FOOTWAY, _SIDE)
        or has_tag(tags, way, _CYCLEWAY, _SIDE)
        or has_tag(tags, way, _IS_SIDEPATH, _YES)
    )
    radius_m = float(_TAGGED_RADIUS_M if is_tagged else _RADIUS_M)
    street_edge = NONE
    sample_count = 1 if stretch.length_m < _MIN_ALONGSIDE_M else 2
    for sample in range(sample_count):
        fraction = stretch.start + (sample + 0.5) / sample_count * (stretch.end - stretch.start)
        street_edge = _street_beside(
            network, edge, fraction, radius_m, street_key, stack, snaps, tried_edges
        )
        if street_edge == NONE:
            break
        street_key = signed(network.edges.street_key[street_edge])
    return street_edge


@inline
def _street_beside(
    network: Network,
    directed_edge: int,
    fraction: float,
    radius_m: float,
    street_key: int,
    stack: Array,
    snaps: Array,
    tried_edges: Array,
) -> int:
    """The nearest edge of a named street that is parallel to a path at one point, or NONE."""
    snap, flags, edge = snaps[0], network.edges.flags, directed_edge >> 1
    forward_fraction = 1 - fraction if directed_edge & 1 else fraction
    snap.lat, snap.lon = point_at(network.shapes, edge, forward_fraction)
    path_deg = _axis_deg(network, edge, forward_fraction)
    no_street = signed(MINOR | FERRY)
    for attempt in range(len(tried_edges)):
        tried_edges[attempt] = NONE
    for attempt in range(len(tried_edges)):
        if not snap_within(
            network, flags, stack, snap, radius_m, no_street, street_key, tried_edges
        ):
            break
        tried_edges[attempt] = candidate = signed(snap.edge)
        angle_deg = abs(angle_between_deg(path_deg, _axis_deg(network, candidate, snap.fraction)))
        is_parallel = min(angle_deg, 180 - angle_deg) < _PARALLEL_DEG
        is_on_same_level = flags[candidate] & TUNNEL == flags[edge] & TUNNEL
        if is_parallel and is_on_same_level and network.edges.street_key[candidate]:
            return candidate
    return NONE


@inline
def _axis_deg(network: Network, edge: int, fraction: float) -> float:
    """The bearing of an edge at a point, in whichever direction has more of the edge ahead."""
    if fraction < 0.5:
        return bearing_deg(network, 2 * edge, fraction)
    return bearing_deg(network, 2 * edge + 1, 1 - fraction)
