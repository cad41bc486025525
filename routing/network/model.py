"""The topology of a road network: all that no metric, closure or speed changes.

An *edge* is a piece of road between two *junctions*. Edge e is travelled along its points as the
*directed edge* 2e, and against them as 2e + 1, so `d >> 1` is the edge and `d ^ 1` the way back.

A search *state* means "at this junction, having come this way". An *arc* is a permitted turn
together with the whole directed edge that it leads into. A *plain* junction, where it does not
matter how one came, has a single state.
"""

import zlib
from typing import Annotated, Any, NamedTuple

import numpy as np

from routing.errors import InputError
from routing.network.exits import NO_EXITS, Exits
from routing.network.scenery import LazyScenery
from routing.storage.artifacts import stored
from routing.support.arrays import (
    Array,
    Bools,
    Float32s,
    Float64s,
    Int8s,
    Int32s,
    Int64s,
    Texts,
    UInt16s,
    take_rows,
)
from routing.support.jit import inline

IMPORTED = "imported"
"""The profile of a graph whose edges come with their own costs."""

WALKING_KPH = 5.0

# The bits of `Access.cut_off`.
NO_WAY_OUT, NO_WAY_IN = 1, 2

BANNED = 127
"""In `Access.penalties`: an arc that cannot be taken for the time being."""

TRAITS = np.dtype(
    [
        ("shunning", "<f4"),
        ("stress", "<f4"),
        ("boarding_s", "<f4"),
        ("timed_rule", "<i4"),
        ("rank", "i1"),
    ]
)
"""Of a way: the two factors of `osm.preferences`, the wait for a ferry, its index into
`About.timed_rules` or -1, and its rank among the roads at a junction."""

_GRAIN = 2.0**28


class Junctions(NamedTuple):
    ids: Int64s
    by_id: Int32s
    """The order that sorts `ids`."""
    points_e7: Int32s
    key_reprs: Texts
    """By id, the `repr` of each node of an imported graph. Empty if the ids are the nodes."""


class WayTags(NamedTuple):
    """Way w has the tags `pairs[tag[first[w]:first[w + 1]]]`."""

    first: Int32s
    tag: Int32s
    pairs: Int32s
    """Rows of a key and a value, as indexes into `texts`."""
    texts: Texts


class Ways(NamedTuple):
    """What edges are called. An imported edge may stand for several OSM ways."""

    first_id: Int32s
    ids: Int64s
    name: Int32s
    """Like `ref` and `road_class`, an index into `texts`."""
    ref: Int32s
    road_class: Int32s
    texts: Texts
    tags: WayTags
    traits: Annotated[Array, TRAITS]

    def first_ids(self, ways: Array) -> Array:
        """0 for an imported edge that has none."""
        has_id = np.diff(self.first_id)[ways] > 0
        return np.asarray(np.append(self.ids, 0)[self.first_id[ways]] * has_id)


class Edges(NamedTuple):
    way: Int32s
    """By edge, like `flags`, which are those of `osm.rules`, and `street_key`."""
    flags: UInt16s
    street_key: Int32s
    head: Int32s
    """The junction that it leads to. This and the rest are by directed edge."""
    is_open: Bools
    """At some time."""
    level: Int8s
    """Of access, for a trip without a time."""
    is_pushed: Bools
    length_m: Float64s
    duration_s: Float64s
    """At the profile's own speed."""

    @property
    def tail(self) -> Array:
        return self.head.reshape(-1, 2)[:, ::-1].ravel()


class Shapes(NamedTuple):
    first_point: Int32s
    points_e7: Int32s
    fractions: Float32s
    """How far along its edge each point lies, from 0 to 1."""
    node_ids: Int64s
    """Of each point, if the network was built from an OSM file."""
    heights_m: Float32s
    """Likewise, if it was built with elevation. NaN where that does not reach."""

    def take(self, edges: Array) -> "Shapes":
        first, points = take_rows(self.first_point, edges)
        return Shapes(
            first.astype(np.int32), *(own[points] if len(own) else own for own in self[1:])
        )


class Turns(NamedTuple):
    first_state: Int32s
    """By junction, like `first_exit` and `is_plain`."""
    first_exit: Int32s
    is_plain: Bools
    exits: Int32s
    """The open directed edges that leave each junction."""
    exit_state: Int32s
    """By row of `exits`: the state at its end, for a trip that starts on the junction."""
    entry_state: Int32s
    """By directed edge: the state at its end, for a trip that starts on it."""
    first_arc: Int32s
    """By state, like the next two."""
    state_edge: Int32s
    """The directed edge that it comes by, or -1 at a plain junction."""
    is_twin: Bools
    """Whether it is for trips that start on a restricted road. See `build/zones.py`."""
    arc_head: Int32s
    arc_edge: Int32s
    arc_delay_s: Float32s
    timed_arcs: Int32s
    """Those that are banned at times, once for each rule that does so."""
    timed_arc_rule: Int32s
    timed_arc_level: Int8s
    """For a trip without a time."""

    @property
    def state_count(self) -> int:
        return len(self.first_arc) - 1


class Controls(NamedTuple):
    """What the turns were made from, so that they can be made again."""

    gate_level: Int8s
    """By junction, like the next two."""
    gate_rule: Int32s
    """An index into `About.timed_rules`, or -1."""
    has_signal: Bools
    first_edge: Int32s
    """By restriction, like the fields from `is_allowed` on."""
    path_edges: Int32s
    """Directed edges in the order of travel. The last is banned after the others, or is allowed."""
    is_allowed: Bools
    """If so, only what is allowed may follow those others."""
    timed_rule: Int32s
    """Like `gate_rule`, and -1 for one that always holds."""
    level: Int8s
    """Of the turns that it bans, for a trip without a time."""

    @classmethod
    def none(cls, junction_count: int) -> "Controls":
        return cls(
            gate_level=np.zeros(junction_count, np.int8),
            gate_rule=np.full(junction_count, -1, np.int32),
            has_signal=np.zeros(junction_count, bool),
            first_edge=np.zeros(1, np.int32),
            path_edges=np.zeros(0, np.int32),
            is_allowed=np.zeros(0, bool),
            timed_rule=np.zeros(0, np.int32),
            level=np.zeros(0, np.int8),
        )


class Access(NamedTuple):
    """What may be used at one time, or by a trip without a time."""

    level: Int8s
    """By directed edge, like `is_pushed`."""
    is_pushed: Bools
    flags: UInt16s
    """By edge: those of `Edges`, with FRAGMENT and SHUT."""
    penalties: Int8s
    """By arc: how many levels it steps down, in passing through a restricted road, or BANNED."""
    cut_off: Int8s
    """By state: whether it has NO_WAY_OUT to a main network, NO_WAY_IN from one, or both."""


class Arrivals(NamedTuple):
    """The arcs by the state that they lead to, for searching backward."""

    first: Int32s
    tail: Int32s
    arc: Int32s
    edge: Int32s


class BoxTree(NamedTuple):
    """A packed R-tree over short runs of road. See `spatial.py`."""

    boxes_e7: Int32s
    """Rows of south, west, north, east: first the leaves, then each level above them."""
    first_box: Int64s
    """By level."""
    leaves: Int32s
    """Rows of edge, first point."""


class About(NamedTuple):
    profile: str
    settings: dict[str, Any] | None
    """All of the profile's, where they are known."""
    is_from_osm: bool
    """Whether it has turns and access rules, which a graph or GraphML file cannot bring."""
    is_vehicle: bool
    """Whether it keeps to one-way streets and turns back only at dead ends."""
    is_on_foot: bool
    walking_kph: float
    """Between a location and the road."""
    street_kph: float
    """On a level residential street."""
    has_coordinates: bool
    has_tags: bool
    """And node ids and controls. A network that was saved in format version 1 has none."""
    skipped: dict[str, int]
    """How many of each kind of thing in the source could not be used."""
    timed_rules: list[dict[str, str]]
    """The tags of each kind of way, gate and turn that depends on the time."""


@stored(version=2)
class Network(NamedTuple):
    about: About
    junctions: Junctions
    ways: Ways
    edges: Edges
    shapes: Shapes
    tree: BoxTree
    controls: Controls
    turns: Turns
    arrivals: Arrivals
    access: Access
    """For a trip without a time."""
    positions: Float64s
    """By state, a point in space, for the straight-line bound."""
    max_seeds: int
    """The most states that one end of a trip can touch."""
    exits: Exits = NO_EXITS
    scenery: LazyScenery | None = None
    """For maps. An engine sets it. It is None where this is stored, being a part of its own."""


def require_coordinates(network: Network) -> None:
    if not network.about.has_coordinates:
        raise InputError(
            "This graph has no coordinates. Give its nodes x and y, and the graph a crs if those "
            "are not longitude and latitude. Without them, route between routing.Node(...)s."
        )


def both_directions(edges: Array) -> Array:
    """The two directed edges of each of these, side by side."""
    directed = edges.repeat(2) * 2
    directed[1::2] += 1
    return directed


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
