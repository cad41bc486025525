"""The arrays that make up a road network.

An *edge* is a piece of road between two *junctions*. Edge e is travelled along its points as the
*directed edge* 2e, and against them as 2e + 1, so `d >> 1` is the edge and `d ^ 1` the way back.

A search *state* means "at this junction, having come this way". An *arc* is a permitted turn
together with the whole directed edge that it leads into. A *plain* junction, where it does not
matter how one came, has a single state.
"""

import zlib
from typing import NamedTuple

import numpy as np

from routing.arrays import Array, Texts, take_rows
from routing.errors import InputError
from routing.jit import inline
from routing.search.graph import Graph

FRAGMENT = 1 << 7
"""The edge flag, beside those of `osm.rules`, for roads that are cut off from the main network."""

_GRAIN = 2.0**28


class Junctions(NamedTuple):
    ids: Array
    by_id: Array
    """The order that sorts `ids`."""
    points_e7: Array
    key_reprs: Texts
    """By id, the `repr` of each node of an imported graph. Empty if the ids are the nodes."""


class Ways(NamedTuple):
    """What edges are called. An imported edge may stand for several OSM ways."""

    first_id: Array
    ids: Array
    name: Array
    """Like `ref` and `road_class`, an index into `texts`."""
    ref: Array
    road_class: Array
    texts: Texts


class Edges(NamedTuple):
    head: Array
    """By directed edge: the junction that it leads to."""
    way: Array
    flags: Array
    street_key: Array


class Shapes(NamedTuple):
    first_point: Array
    points_e7: Array
    fractions: Array
    """How far along its edge each point lies, from 0 to 1."""

    def take(self, edges: Array) -> "Shapes":
        first, points = take_rows(self.first_point, edges)
        return Shapes(first.astype(np.int32), self.points_e7[points], self.fractions[points])


class Costs(NamedTuple):
    """By directed edge. A closed direction has the weight INFINITY."""

    weight: Array
    length_m: Array
    duration_s: Array


class Turns(NamedTuple):
    first_state: Array
    """By junction, like `first_exit` and `is_plain`."""
    first_exit: Array
    is_plain: Array
    exits: Array
    """The open directed edges that leave each junction."""
    exit_state: Array
    """By row of `exits`: the state at its end, for a trip that starts on the junction."""
    entry_state: Array
    """By directed edge: the state at its end, for a trip that starts on it."""
    arc_edge: Array
    arc_delay_s: Array


class BoxTree(NamedTuple):
    """A packed R-tree over short runs of road. See `spatial.py`."""

    boxes_e7: Array
    """Rows of south, west, north, east: first the leaves, then each level above them."""
    first_box: Array
    """By level."""
    leaves: Array
    """Rows of edge, first point."""


class Meaning(NamedTuple):
    profile: str
    metric: str
    """time, distance, or the weight attribute of an imported graph."""
    weight_per_cost: float
    penalty: int
    """The weight of each step down from a private or destination-only road."""
    is_vehicle: bool
    has_coordinates: bool
    weight_is_length: bool
    skipped: dict[str, int]
    """How many of each kind of thing in the source could not be used."""


class Network(NamedTuple):
    meaning: Meaning
    junctions: Junctions
    ways: Ways
    edges: Edges
    shapes: Shapes
    costs: Costs
    turns: Turns
    tree: BoxTree
    forward: Graph
    backward: Graph
    backward_arc: Array
    """For each arc of `forward`, its twin in `backward`."""
    positions: Array
    """By state, a point in space, for the straight-line bound."""
    weight_per_distance: float
    max_seeds: int
    """The most states that one end of a trip can touch."""


def require_coordinates(network: Network) -> None:
    if not network.meaning.has_coordinates:
        raise InputError(
            "This graph has no coordinates. Give its nodes x and y, and the graph a crs if those "
            "are not longitude and latitude. Without them, route between routing.Node(...)s."
        )


def street_key(name: str) -> int:
    """A number that stands for a street's name, and is 0 for none."""
    return zlib.crc32(name.casefold().encode(errors="replace")) >> 1


def summable(values: Array) -> Array:
    """Round to a binary grain of a few billionths, so that sums are the same in any order."""
    return np.rint(values * _GRAIN) / _GRAIN


@inline
def share_of(value: float, share: float) -> float:
    """A part of a length or duration, on the grain of `summable`."""
    return np.rint(value * share * _GRAIN) / _GRAIN  # type: ignore[no-any-return]
