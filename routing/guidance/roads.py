"""The names, classes and tags of roads, in the form in which kernels can compare them."""

from typing import NamedTuple

import numpy as np

from routing.network.model import Network, WayTags
from routing.search.graph import NONE
from routing.support.arrays import Array, Texts
from routing.support.jit import helper, inline, signed

OFF_ROAD = "off_road"
"""The road class of the straight way between a location and the road."""
SHUTTLE_TRAIN = "shuttle_train"
"""The road class of a train that carries vehicles. Its edges have the flag of a ferry."""


class Road(NamedTuple):
    """The road that an edge belongs to."""

    name: int
    """An index into `network.ways.texts`, or NONE if the road has no name."""
    ref: int
    """The road's number, such as A 1, in the same form as `name`."""
    road_class: int
    """An index into `network.ways.texts`."""
    flags: int
    """The edge's flags, such as LINK and ROUNDABOUT."""
    class_key: int
    """A hash of the class's text. Compare classes by this, since a text may be stored twice."""


@inline
def road_of(network: Network, directed_edge: int) -> Road:
    """Look up the road of an edge."""
    ways, way = network.ways, network.edges.way[directed_edge >> 1]
    name, ref, first_byte = signed(ways.name[way]), signed(ways.ref[way]), ways.texts.first_byte
    road_class, class_key = signed(ways.road_class[way]), 0
    for byte in range(first_byte[road_class], first_byte[road_class + 1]):
        class_key = 31 * class_key + ways.texts.utf8[byte]
    return Road(
        name if first_byte[name + 1] > first_byte[name] else NONE,
        ref if first_byte[ref + 1] > first_byte[ref] else NONE,
        road_class,
        signed(network.edges.flags[directed_edge >> 1]),
        class_key,
    )


@inline
def is_named(road: Road) -> bool:
    """Whether a road has a name or a number."""
    return road.name != NONE or road.ref != NONE


@inline
def continues(road: Road, previous: Road) -> bool:
    """Whether a road goes on under the previous one's name, or failing names, under its number."""
    if road.name != NONE and previous.name != NONE:
        return road.name == previous.name
    return road.ref != NONE and road.ref == previous.ref


@inline
def is_one_way(network: Network, directed_edge: int) -> bool:
    """Whether the opposite direction is closed, or open only to those who push their bicycle."""
    edges, opposite = network.edges, directed_edge ^ 1
    return not edges.is_open[opposite] or edges.is_pushed[opposite] > edges.is_pushed[directed_edge]


def encoded(text: str) -> Array:
    """A text as UTF-8 bytes, for `starts_with` and `has_tag`."""
    return np.frombuffer(text.encode(), np.uint8)


@inline
def starts_with(texts: Texts, index: int, prefix: Array) -> bool:
    """Whether the text at an index begins with an `encoded` prefix."""
    start = texts.first_byte[index]
    if texts.first_byte[index + 1] - start < len(prefix):
        return False
    offset = 0
    while offset < len(prefix) and texts.utf8[start + offset] == prefix[offset]:
        offset += 1
    return offset == len(prefix)


@helper
def has_tag(tags: WayTags, way: int, key_prefix: Array, value_prefix: Array) -> bool:
    """Whether a way has a tag whose key and value begin with these `encoded` prefixes."""
    texts = tags.texts
    for row in range(tags.first[way], tags.first[way + 1]):
        key, value = signed(tags.pairs[tags.tag[row], 0]), signed(tags.pairs[tags.tag[row], 1])
        if starts_with(texts, key, key_prefix) and starts_with(texts, value, value_prefix):
            return True
    return False
