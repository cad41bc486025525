"""A leg as directions see it: a record for each edge travelled, and a last one for the arrival."""

import math
from typing import NamedTuple

import numpy as np

from routing.network.model import Network, WayTags
from routing.network.shapes import point_at
from routing.search.graph import NONE
from routing.support.arrays import Array, Texts
from routing.support.jit import helper, inline, kernel, prefetch, signed

# fmt: off
ACTIONS = (
    "depart", "arrive", "turn", "new name", "continue", "fork", "on ramp", "off ramp", "merge",
    "roundabout", "notification",
)
DEPART, ARRIVE, TURN, NEW_NAME, CONTINUE, FORK, ON_RAMP, OFF_RAMP, MERGE, CIRCLE, NOTIFY = range(11)
TURNS = (
    "sharp left", "left", "slight left", "straight", "slight right", "right", "sharp right",
    "uturn",
)
# fmt: on
STRAIGHT, U_TURN = TURNS.index("straight"), TURNS.index("uturn")
STRAIGHT_DEG, SLIGHT_DEG, SHARP_DEG = 20, 45, 135

PASSAGE = np.dtype(
    [
        ("edge", "i4"),  # directed, or NONE
        ("name", "i4"),  # like ref and road_class, an index into the ways' texts, or NONE
        ("ref", "i4"),
        ("road_class", "i4"),
        ("road_flags", "i4"),
        ("kind", "i4"),
        ("is_sidepath", "i4"),  # so that the name is that of the street beside it
        ("is_pushed", "i4"),
        ("square", "i4"),  # see `squares.part_of_square`
        ("square_id", "i8"),  # that of its way
        ("start_m", "f8"),  # since the start of the leg
        ("start_s", "f8"),
        # The rest is about the junction at which it starts.
        ("before_deg", "f8"),
        ("after_deg", "f8"),
        ("action", "i4"),  # NONE if there is nothing to say
        ("turn", "i4"),
        ("first_turn", "i4"),  # what `turn` was before later junctions were joined to this one
        ("first_side", "i4"),  # see Step; -1 is left and 1 right
        ("has_choice", "i4"),
        ("has_rival", "i4"),  # whether another road could be taken by mistake
        ("crosses_square", "i4"),
        ("exit", "i4"),
        ("named_by", "i4"),  # the passage whose road the manoeuvre is said to lead onto
    ]
)

_KIND_MASK = 2**31 - 1
_LOOK_AHEAD_M = 15  # a road's direction is judged over this distance, not by its first kink


class Road(NamedTuple):
    name: int
    ref: int
    road_class: int
    flags: int
    kind: int
    """The same for all roads of one class, as the index of its text need not be."""


def blank_records(count: int, dtype: np.dtype[np.void]) -> Array:
    """As `np.zeros`, which takes four times as long for a few records with many fields."""
    return np.frombuffer(bytearray(count * dtype.itemsize), dtype)


def passages_of(network: Network, known_deg: Array, stretches: Array) -> Array:
    """With their roads, bearings and distances. A leg of no length has two without an edge."""
    passages = blank_records(max(1, len(stretches)) + 1, PASSAGE)
    _describe(network, known_deg, stretches, passages)
    return passages


@kernel
def _describe(network: Network, known_deg: Array, stretches: Array, passages: Array) -> None:
    _fetch_side_roads(network, known_deg, stretches)
    for index in range(len(passages)):
        own = passages[index]
        own.edge = own.name = own.ref = own.road_class = own.action = NONE
        own.turn, own.named_by = STRAIGHT, index
    for index in range(len(stretches)):
        stretch, own, following = stretches[index], passages[index], passages[index + 1]
        own.edge = edge = signed(stretch.edge)
        own.name, own.ref, own.road_class, own.road_flags, own.kind = road_of(network, edge)
        own.is_pushed = following.is_pushed = network.edges.is_pushed[edge]
        if stretch.end - stretch.start == 1:
            own.after_deg = leaving_deg(network, known_deg, edge)
            following.before_deg = leaving_deg(network, known_deg, edge ^ 1) + 180
        else:
            own.after_deg = bearing_deg(network, edge, stretch.start)
            following.before_deg = bearing_deg(network, edge ^ 1, 1 - stretch.end) + 180
        following.start_m = own.start_m + stretch.length_m
        following.start_s = own.start_s + stretch.duration_s
    passages[0].action, passages[-1].action = DEPART, ARRIVE
    passages[-1].named_by = len(passages) - 2


@inline
def _fetch_side_roads(network: Network, known_deg: Array, stretches: Array) -> None:
    """Waiting for memory takes longer than judging the junctions, unless the waits overlap."""
    turns, edges, ways = network.turns, network.edges, network.ways
    for stretch in stretches:
        prefetch(turns.exits, signed(turns.first_exit[edges.head[stretch.edge]]))
    for stretch in stretches:
        junction = edges.head[stretch.edge]
        for index in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
            way_on = signed(turns.exits[index])
            way = signed(edges.way[way_on >> 1])
            prefetch(known_deg, way_on)
            prefetch(edges.flags, way_on >> 1)
            prefetch(ways.name, way)
            prefetch(ways.ref, way)
            prefetch(ways.road_class, way)


@inline
def road_of(network: Network, directed_edge: int) -> Road:
    ways, way = network.ways, network.edges.way[directed_edge >> 1]
    name, ref, first_byte = signed(ways.name[way]), signed(ways.ref[way]), ways.texts.first_byte
    road_class, kind = signed(ways.road_class[way]), signed(0)
    for byte in range(first_byte[road_class], first_byte[road_class + 1]):
        kind = (31 * kind + signed(ways.texts.utf8[byte])) & _KIND_MASK
    return Road(
        name if first_byte[name + 1] > first_byte[name] else NONE,
        ref if first_byte[ref + 1] > first_byte[ref] else NONE,
        road_class,
        signed(network.edges.flags[directed_edge >> 1]),
        kind,
    )


@inline
def road_in(passage: np.record) -> Road:
    name, ref = signed(passage.name), signed(passage.ref)
    road_class, flags = signed(passage.road_class), signed(passage.road_flags)
    return Road(name, ref, road_class, flags, signed(passage.kind))


@inline
def is_named(road: Road) -> bool:
    return road.name != NONE or road.ref != NONE


@inline
def continues(road: Road, before: Road) -> bool:
    if road.name != NONE and before.name != NONE:
        return road.name == before.name
    return road.ref != NONE and road.ref == before.ref


@inline
def is_one_way(network: Network, directed_edge: int) -> bool:
    """Pushing a bicycle the other way does not count."""
    edges, back = network.edges, directed_edge ^ 1
    return not edges.is_open[back] or edges.is_pushed[back] > edges.is_pushed[directed_edge]


@inline
def absorb(passages: Array, index: int, end: int) -> None:
    """Make the junctions up to `end` a part of the manoeuvre at `index`."""
    for later in range(index + 1, end + 1):
        passages[later].action = NONE
    passages[index].named_by = passages[end].named_by


@kernel
def turn_by_angle(angle_deg: float) -> int:
    """An index into TURNS. The angle is positive to the right."""
    size_deg = abs(angle_deg)
    size = (
        3
        if size_deg >= SHARP_DEG
        else 2
        if size_deg >= SLIGHT_DEG
        else int(size_deg >= STRAIGHT_DEG)
    )
    return STRAIGHT + (size if angle_deg > 0 else -size)


@inline
def angle_between_deg(before_deg: float, after_deg: float) -> float:
    """The turn from one bearing to another, positive to the right."""
    angle_deg = after_deg - before_deg
    return angle_deg - 360 * math.floor((angle_deg + 180) / 360)  # much quicker than %


@helper
def bearing_deg(network: Network, directed_edge: int, start: float) -> float:
    """The direction of an edge from a fraction of its length on."""
    end = start + _LOOK_AHEAD_M / max(network.edges.length_m[directed_edge], _LOOK_AHEAD_M)
    if directed_edge & 1:
        start, end = 1 - start, 1 - end
    lat, lon = point_at(network.shapes, directed_edge >> 1, start)
    next_lat, next_lon = point_at(network.shapes, directed_edge >> 1, end)
    east = angle_between_deg(lon, next_lon) * math.cos(math.radians(lat))
    return math.degrees(math.atan2(east, next_lat - lat))


@inline
def leaving_deg(network: Network, known_deg: Array, directed_edge: int) -> float:
    """The bearing at an edge's start. `known_deg` remembers those, and is 0 for the rest."""
    if known_deg[directed_edge] == 0:
        known_deg[directed_edge] = bearing_deg(network, directed_edge, 0.0)
    return float(known_deg[directed_edge])


def word(text: str) -> Array:
    """A text as kernels compare it."""
    return np.frombuffer(text.encode(), np.uint8)


@inline
def starts_with(texts: Texts, index: int, prefix: Array) -> bool:
    start = texts.first_byte[index]
    if texts.first_byte[index + 1] - start < len(prefix):
        return False
    offset = 0
    while offset < len(prefix) and texts.utf8[start + offset] == prefix[offset]:
        offset += 1
    return offset == len(prefix)


@helper
def has_tag(tags: WayTags, way: int, key_prefix: Array, value_prefix: Array) -> bool:
    for item in range(tags.first[way], tags.first[way + 1]):
        key, value = tags.pairs[tags.tag[item], 0], tags.pairs[tags.tag[item], 1]
        if starts_with(tags.texts, key, key_prefix) and starts_with(
            tags.texts, value, value_prefix
        ):
            return True
    return False
