"""Naming a pavement or a cycle track after the street that it runs along.

Few are tagged with their street, and many not even as pavements, so their geometry decides.
"""

import math

import numpy as np

from routing.guidance.passages import (
    STRAIGHT_DEG,
    angle_between_deg,
    bearing_deg,
    has_tag,
    road_of,
    starts_with,
    word,
)
from routing.guidance.squares import mark_square
from routing.network.model import Network
from routing.network.shapes import point_at
from routing.network.spatial import SNAP, new_stack, snap_within
from routing.profiles.way_rules import FERRY, MINOR, TUNNEL
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

_REACH_M = 16  # from the middle of a street to its pavement, with room for parked cars and trees
_TAGGED_REACH_M = 30
_PARALLEL_DEG = 30
_LEAST_ALONG_M = 25  # a shorter stretch is parallel by chance
_UNJUDGED_M = 20  # a path that goes straight on keeps its street this far, as over a crossing
_NEAREST_TRIED = 4  # at a corner, the nearest roads are those that cross

_FOOTWAY, _CYCLEWAY, _PATH = word("footway"), word("cycleway"), word("path")
_IS_SIDEPATH, _SIDE, _YES = word("is_sidepath"), word("side"), word("yes")


def name_sidepaths(network: Network, stretches: Array, passages: Array) -> None:
    """And mark the passages that are on squares, which run along no street."""
    scratch = new_stack(network.tree), np.zeros(1, SNAP), np.empty(_NEAREST_TRIED, np.int32)
    _name_sidepaths(network, stretches, passages, *scratch)


@kernel
def _name_sidepaths(
    network: Network, stretches: Array, passages: Array, stack: Array, snaps: Array, tried: Array
) -> None:
    street, street_key, judged_to_m = signed(NONE), signed(0), -math.inf
    for index in range(len(stretches)):
        own, end_m = passages[index], passages[index + 1].start_m
        is_straight = abs(angle_between_deg(own.before_deg, own.after_deg)) < STRAIGHT_DEG
        mark_square(network, own)
        if own.name != NONE or own.square or not _is_path(network, own.road_class):
            street, judged_to_m = signed(NONE), -math.inf
        elif not is_straight or end_m > judged_to_m + _UNJUDGED_M:
            street, judged_to_m = signed(NONE), end_m
            # Between two streets, the one that is being followed counts, even if it is further.
            if street_key:
                street = _street_along(network, stretches[index], street_key, stack, snaps, tried)
            if street == NONE:
                street = _street_along(network, stretches[index], signed(0), stack, snaps, tried)
        if street != NONE:
            own.name, own.is_sidepath = road_of(network, 2 * street).name, True
        street_key = signed(network.edges.street_key[own.edge >> 1 if street == NONE else street])

    first = 0
    for end in range(1, len(passages)):
        if passages[end].name != passages[first].name:
            if passages[end].start_m - passages[first].start_m < _LEAST_ALONG_M:
                for index in range(first, end):
                    if passages[index].is_sidepath:
                        passages[index].name, passages[index].is_sidepath = NONE, False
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
    network: Network, stretch: np.record, street_key: int, stack: Array, snaps: Array, tried: Array
) -> int:
    """An edge of the street that is parallel to a stretch, or NONE."""
    edge = signed(stretch.edge)
    tags, way = network.ways.tags, signed(network.edges.way[edge >> 1])
    is_tagged = (
        has_tag(tags, way, _FOOTWAY, _SIDE)
        or has_tag(tags, way, _CYCLEWAY, _SIDE)
        or has_tag(tags, way, _IS_SIDEPATH, _YES)
    )
    reach_m, street = float(_TAGGED_REACH_M if is_tagged else _REACH_M), signed(NONE)
    sample_count = 1 if stretch.length_m < _LEAST_ALONG_M else 2
    for sample in range(sample_count):
        fraction = stretch.start + (sample + 0.5) / sample_count * (stretch.end - stretch.start)
        street = _street_beside(network, edge, fraction, reach_m, street_key, stack, snaps, tried)
        if street == NONE:
            break
        street_key = signed(network.edges.street_key[street])
    return street


@inline
def _street_beside(
    network: Network,
    directed_edge: int,
    fraction: float,
    reach_m: float,
    street_key: int,
    stack: Array,
    snaps: Array,
    tried: Array,
) -> int:
    snap, flags = snaps[0], network.edges.flags
    along = 1 - fraction if directed_edge & 1 else fraction
    snap.lat, snap.lon = point_at(network.shapes, directed_edge >> 1, along)
    heading_deg = _axis_deg(network, directed_edge >> 1, along)
    underground = flags[directed_edge >> 1] & TUNNEL
    no_street = signed(MINOR | FERRY)
    for attempt in range(len(tried)):
        tried[attempt] = NONE
    for attempt in range(len(tried)):
        if not snap_within(network, flags, stack, snap, reach_m, no_street, street_key, tried):
            break
        tried[attempt] = street = signed(snap.edge)
        angle_deg = abs(angle_between_deg(heading_deg, _axis_deg(network, street, snap.fraction)))
        is_parallel = min(angle_deg, 180 - angle_deg) < _PARALLEL_DEG
        is_level = flags[street] & TUNNEL == underground
        if is_parallel and is_level and network.edges.street_key[street]:
            return street
    return signed(NONE)


@inline
def _axis_deg(network: Network, edge: int, fraction: float) -> float:
    """The direction of an edge or its opposite, whichever has more of the edge ahead."""
    if fraction < 0.5:
        return bearing_deg(network, 2 * edge, fraction)
    return bearing_deg(network, 2 * edge + 1, 1 - fraction)
