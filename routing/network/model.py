"""The topology of a road network: everything that no metric, closure or speed changes.

A network is two graphs. The first is the map as one sees it, and the second is what is searched.

The map
    A *junction* is a point where roads meet or end, or that has a barrier or a signal. An *edge*
    is the piece of road from one junction to the next. A *way* is a road as OpenStreetMap (OSM)
    has it, with one name and one set of tags, and is cut into one or more edges.

    Edge `e` gives two *directed edges*: `2 * e` runs along its points, and `2 * e + 1` against
    them. So for a directed edge `d`, `d >> 1` is its edge and `d ^ 1` is the opposite direction.
    Both exist even on a one-way street, where one is not open. A directed edge leads from its
    *tail* to its *head*.

The search graph
    Where one may go from a junction, and how long the turn takes, depends on how one came. So a
    search does not visit junctions but *states*, which mean "at this junction, having come by
    this directed edge". An *arc* leads from one state to another. It is a permitted turn together
    with the whole directed edge that follows it. A banned turn simply has no arc, so no search
    algorithm needs to know about turns. The literature calls this an edge-based graph.

              c            With no left turn from a to c, the state "at b, from a" has one arc,
              |            which leads to "at d, from b". The state "at b, from d" has two, which
        a --- b --- d      lead to "at a, from b" and to "at c, from b".

    At a *plain* junction it does not matter how one came, so it has a single state. Most
    junctions of a walking network are plain, and all those of an imported graph but its *zones*.
    Those have a closed gate, so that trips may start and end there but not pass through.

Access levels
    Each direction of a road, each gate and each timed turn has a *level*: OPEN, DESTINATION,
    PRIVATE or CLOSED, from 0 to 3. A road of one of the two middle levels is *restricted*. Trips
    may start and end on it, but pay a large penalty for passing through. A *timed rule* makes a
    level or a speed depend on the time, as "no entry from 7 to 19" does.

How to read the arrays
    Everything is numbered from 0, and a record holds one array for each attribute, so that
    compiled code can read it and a file can be mapped into memory. "By edge" means that the array
    is indexed by the number of an edge. An array whose name begins with `first` parts another
    into rows: the arcs of state `s` are `first_arc[s]:first_arc[s + 1]`. The number -1, or NONE,
    stands for no such item. `points_e7` are rows of latitude and longitude, in 1e-7 degrees.

`Network`, at the end, puts the records together. What the arcs cost is in `weights.py`. The names
and types of all these fields are the saved format: see docs/saved-format.md before changing one.
"""

import zlib
from typing import Annotated, Any, NamedTuple

import numpy as np

from routing.errors import InputError
from routing.network.exits import NO_MOTORWAY_EXITS, MotorwayExits
from routing.network.scenery import LazyScenery
from routing.storage.artifacts import Artifact, stored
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

IMPORTED_PROFILE = "imported"
"""The name of the profile of a graph whose edges come with their own costs."""

WALKING_KPH = 5.0

# The bits of `Access.cut_off`.
NO_WAY_OUT, NO_WAY_IN = 1, 2

WAY_TRAITS = np.dtype(
    [
        # A factor on the way's cost in any metric, for roads that the profile dislikes.
        ("shunning", "<f4"),
        # A factor in the time metric, for the traffic that a cyclist or a walker shares it with.
        ("stress", "<f4"),
        # The wait for a ferry.
        ("boarding_s", "<f4"),
        # An index into `NetworkInfo.timed_rules`, or NONE.
        ("timed_rule", "<i4"),
        # Its importance. At a junction, a road gives way to those of higher rank.
        ("rank", "i1"),
    ]
)
"""What the profile made of a way's tags, apart from its speed and its access."""

_STEPS_PER_UNIT = 2.0**28


class Junctions(NamedTuple):
    """The points where edges end."""

    ids: Int64s
    """By junction, the id of its OSM node, or its node's number in an imported graph."""
    by_id: Int32s
    """The junctions in the order of their ids, for finding one by bisection."""
    points_e7: Int32s
    """By junction, its position."""
    key_reprs: Texts
    """By id, the `repr` of each node of an imported graph. It is empty if the ids are the nodes."""


class WayTags(NamedTuple):
    """The tags of the ways. Way `w` has the tags `pairs[tag[first[w]:first[w + 1]]]`."""

    first: Int32s
    """By way, where its items of `tag` begin."""
    tag: Int32s
    """The tags of one way after another, as rows of `pairs`."""
    pairs: Int32s
    """A row for each distinct tag: its key and its value, as indexes into `texts`."""
    texts: Texts


class Ways(NamedTuple):
    """The ids, names and tags that the edges of one road share."""

    first_id: Int32s
    """By way, where its `ids` begin. An edge of an imported graph may have several, or none."""
    ids: Int64s
    """The OSM ids of one way after another. Those of a user's new links are negative."""
    name: Int32s
    """By way, its name, as an index into `texts`."""
    ref: Int32s
    """By way, its road number, such as "A1", as an index into `texts`."""
    road_class: Int32s
    """By way, its class, such as "residential", as an index into `texts`."""
    texts: Texts
    tags: WayTags
    traits: Annotated[Array, WAY_TRAITS]
    """By way, a WAY_TRAITS record."""
    added_count: int = 0
    """How many of them, at the end, are a user's new links. A file may have negative ids too."""

    def are_added(self, ways: Array) -> Array:
        """Whether each of these ways is one of a user's new links."""
        return ways >= len(self.name) - self.added_count

    def first_ids(self, ways: Array) -> Array:
        """The first OSM id of each of these ways, or 0 for one that has none."""
        has_id = np.diff(self.first_id)[ways] > 0
        return np.where(has_id, np.append(self.ids, 0)[self.first_id[ways]], 0)


class Edges(NamedTuple):
    """The roads between junctions. Three fields are by edge, and the rest by directed edge."""

    way: Int32s
    """By edge, the way that it is a piece of."""
    flags: UInt16s
    """By edge, bits such as TOLL, FERRY and TUNNEL, which `profiles/road_flags.py` defines."""
    street_key: Int32s
    """By edge, the `street_key` of its name, by which an address finds its own street."""
    head: Int32s
    """By directed edge, the junction that it leads to."""
    is_open: Bools
    """By directed edge, whether the profile may use it, at least at some times."""
    level: Int8s
    """By directed edge, the access level that its tags give to a trip without a time."""
    is_pushed: Bools
    """By directed edge, whether a cyclist must get off and push."""
    length_m: Float64s
    """By directed edge, its length. It is NaN where an imported graph does not say."""
    duration_s: Float64s
    """By directed edge, the time at the profile's own speed. `Weights` has a user's speeds."""

    @property
    def tail(self) -> Array:
        """By directed edge, the junction that it leaves. Each use makes a new array."""
        return self.head.reshape(-1, 2)[:, ::-1].ravel()


class Shapes(NamedTuple):
    """The line of each edge, with both of its junctions and every bend between them."""

    first_point: Int32s
    """By edge, where its points begin."""
    points_e7: Int32s
    """By point, its position."""
    fractions: Float32s
    """By point, how far along its edge it lies, from 0 to 1."""
    node_ids: Int64s
    """By point, the id of its OSM node, or 0. It is empty unless the network is from OSM."""
    heights_m: Float32s
    """By point, its height, or NaN where that is unknown. It is empty without elevation data."""

    def take(self, edges: Array) -> "Shapes":
        """The shapes of only these edges, in this order."""
        first_point, points = take_rows(self.first_point, edges)
        columns = (column[points] if len(column) else column for column in self[1:])
        return Shapes(first_point.astype(np.int32), *columns)


class Turns(NamedTuple):
    """The search graph: its states and arcs, and the states in which trips start.

    A junction that is not plain has a state for each open directed edge into it. There are two
    reasons for more. A restriction over several edges, such as a ban on a U-turn across a median,
    needs a state for each of its beginnings. And each state on a restricted road has a twin.
    """

    first_state: Int32s
    """By junction, where its states begin. A junction that nothing leads to may have none."""
    first_exit: Int32s
    """By junction, where its items of `exits` begin."""
    is_plain: Bools
    """By junction, whether it has a single state, because it does not matter how one came."""
    exits: Int32s
    """The open directed edges that leave one junction after another."""
    exit_state: Int32s
    """By item of `exits`, the state at its head, for a trip that starts on the junction."""
    entry_state: Int32s
    """By directed edge, the state at its head, for a trip that starts on the edge."""
    first_arc: Int32s
    """By state, where the arcs that leave it begin."""
    state_edge: Int32s
    """By state, the directed edge by which one came, or NONE at a plain junction."""
    is_twin: Bools
    """By state, whether it is the copy of the state before it for trips that start there.

    Leaving a restricted road is penalised, to keep through traffic out. A trip that starts on such
    a road must leave it free of charge, so it travels through these copies until it is out. See
    `topology/restricted_roads.py`.
    """
    arc_head: Int32s
    """By arc, the state that it leads to."""
    arc_edge: Int32s
    """By arc, the directed edge that it turns into and follows."""
    arc_delay_s: Float32s
    """By arc, the time that its turn takes, with any wait at a signal or for a ferry."""
    timed_arcs: Int32s
    """The arcs whose turns are banned at times. An arc is listed once for each such rule."""
    timed_arc_rule: Int32s
    """By item of `timed_arcs`, its rule, as an index into `NetworkInfo.timed_rules`."""
    timed_arc_level: Int8s
    """By item of `timed_arcs`, its access level for a trip without a time."""

    @property
    def state_count(self) -> int:
        return len(self.first_arc) - 1


class TrafficControls(NamedTuple):
    """The gates, signals and turn restrictions from which `Turns` was built.

    They are stored so that the turns can be built again when a user adds links. A restriction is a
    path of directed edges, whose last is either banned after the others or the only one allowed.
    """

    gate_level: Int8s
    """By junction, the access level of its barrier for a trip without a time, or else OPEN."""
    gate_rule: Int32s
    """By junction, its barrier's index into `NetworkInfo.timed_rules`, or NONE."""
    has_signal: Bools
    """By junction, whether it has traffic signals."""
    first_edge: Int32s
    """By restriction, where its items of `path_edges` begin."""
    path_edges: Int32s
    """The directed edges of one restriction after another, each in the order of travel."""
    is_allowed: Bools
    """By restriction, whether it bans every other way on (OSM's `only_*`), not its own (`no_*`)."""
    timed_rule: Int32s
    """By restriction, an index into `NetworkInfo.timed_rules`, or NONE if it always holds."""
    level: Int8s
    """By restriction, the access level of the turns that it bans, for a trip without a time."""

    @classmethod
    def none(cls, junction_count: int) -> "TrafficControls":
        """The controls of a network that has no gates, signals or restrictions."""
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
    """What may be used at one time of departure, or by a trip without a time.

    A *main network* is a large part of the search graph in which every state can reach every
    other. An edge outside all main networks is a *fragment*.
    """

    level: Int8s
    """By directed edge, its access level. A few public roads behind a restricted one share its."""
    is_pushed: Bools
    """By directed edge, whether a cyclist must get off and push."""
    flags: UInt16s
    """By edge, the bits of `Edges.flags`, and also FRAGMENT and TEMPORARILY_CLOSED (both ways)."""
    penalties: Int8s
    """By arc, how many penalties it incurs for passing through what is restricted, or BANNED."""
    cut_off: Int8s
    """By state, the bits NO_WAY_OUT, if it reaches no main network, and NO_WAY_IN, the reverse."""


class IncomingArcs(NamedTuple):
    """The arcs again, sorted by the state that they lead to, for searching backward."""

    first: Int32s
    """By state, where the arcs that lead to it begin in the three other arrays."""
    tail: Int32s
    """The state that each arc leaves."""
    arc: Int32s
    """The number of each arc in `Turns`."""
    edge: Int32s
    """The directed edge of each arc."""


class BoxTree(NamedTuple):
    """The spatial index: a packed R-tree, whose leaves are short runs of one edge's segments.

    `spatial.py` builds and searches it.
    """

    boxes_e7: Int32s
    """Rows of south, west, north and east: first of the leaves, then of each level above them."""
    first_box: Int64s
    """By level of the tree, where its boxes begin."""
    leaves: Int32s
    """By leaf, a row of its edge and the point of `Shapes` at which it starts."""


class NetworkInfo(NamedTuple):
    """What a network was built from and for. JSON can hold all of these values."""

    profile: str
    """The name of the profile, such as "car", or IMPORTED_PROFILE."""
    settings: dict[str, Any] | None
    """All the settings of that profile, or None if they are not known."""
    is_from_osm: bool
    """Whether it has turns and access rules, which a graph or GraphML file cannot bring."""
    is_vehicle: bool
    """Whether its traveller keeps to one-way streets and turns back only at dead ends."""
    is_on_foot: bool
    walking_kph: float
    """The speed between a location and the road."""
    street_kph: float
    """The profile's speed on a level residential street."""
    has_coordinates: bool
    """Whether the junctions have positions, which those of an imported graph may lack."""
    has_tags: bool
    """Whether it has tags, node ids and controls. A file of format version 1 has none of them."""
    skipped: dict[str, int]
    """How many things in the source could not be used, by a description of their kind."""
    timed_rules: list[dict[str, str]]
    """Each distinct set of tags that makes a way, a gate or a turn depend on the time."""
    is_from_lines: bool = False
    """Whether it was made from GIS lines, whose ids change whenever their table is edited."""
    has_osm_lines: bool = False
    """Whether those lines are an export of OSM, which must then be credited."""

    @property
    def has_motor(self) -> bool:
        """As `Profile.has_motor`. Without settings, only the profile's name can tell."""
        if self.settings:
            return "motor_vehicle" in self.settings["access_keys"]
        return self.profile not in ("bike", "foot")


def _from_version_2(old: Artifact) -> Artifact:
    """Version 2 had no GIS lines, and marked new links only by negative ids at the end."""
    added_count = int(np.logical_and.accumulate(old.arrays["ways.ids"][::-1] < 0).sum())
    info = {
        "about.is_from_lines": False,
        "about.has_osm_lines": False,
        "ways.added_count": added_count,
    }
    return old._replace(info=old.info | info)


@stored(version=3, migrate=_from_version_2)
class Network(NamedTuple):
    """The roads of one area for one profile. It is never changed, so threads can share it."""

    about: NetworkInfo
    junctions: Junctions
    ways: Ways
    edges: Edges
    shapes: Shapes
    tree: BoxTree
    controls: TrafficControls
    turns: Turns
    arrivals: IncomingArcs
    access: Access
    """What a trip without a time may use. `Weights.access` is what a given query may."""
    positions: Float64s
    """By state, a row of coordinates in space, from which A* takes its straight-line distances."""
    max_seeds: int
    """The most states in which a search from or to one point on a road can start."""
    exits: MotorwayExits = NO_MOTORWAY_EXITS
    """The signs at motorway junctions."""
    scenery: LazyScenery | None = None
    """The water and parks for maps. The engine sets it, since it is stored apart from the rest."""


def require_coordinates(network: Network) -> None:
    """Raise an `InputError` for an imported graph whose nodes have no positions."""
    if not network.about.has_coordinates:
        raise InputError(
            "This graph has no coordinates.",
            "A DIMACS or TNTP file needs its node file (--node-file), and perhaps that file's CRS "
            "(--node-crs). A NetworkX graph needs x and y, and a crs unless those are degrees. "
            "Without coordinates, route between nodes, as in 'node 17' or routing.Node(17).",
        )


def both_directions(edges: Array) -> Array:
    """The two directed edges of each of these edges, side by side."""
    directed = edges.repeat(2) * 2
    directed[1::2] += 1
    return directed


def street_key(name: str) -> int:
    """A hash of a street's name in any letter case, which kernels can compare. It is 0 for none."""
    return zlib.crc32(name.casefold().encode(errors="replace")) >> 1


def round_for_exact_sums(values: Array) -> Array:
    """Round lengths or durations to multiples of 2**-28, a few billionths.

    Floats add such numbers without error. So a route has the very same length and duration in
    whatever order an algorithm adds up its edges.
    """
    return np.rint(values * _STEPS_PER_UNIT) / _STEPS_PER_UNIT


@inline
def rounded_share(value: float, share: float) -> float:
    """A share of a length or a duration, rounded as `round_for_exact_sums` rounds."""
    return np.rint(value * share * _STEPS_PER_UNIT) / _STEPS_PER_UNIT  # type: ignore[no-any-return]
