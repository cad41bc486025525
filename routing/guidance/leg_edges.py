"""The array that the compiled stages work on: a record for each edge of a leg.

A record describes an edge, and the intersection at its start. One more record, which has no edge,
stands for the arrival.
"""

import numpy as np

from routing.guidance.bearings import bearing_deg, start_bearing_deg
from routing.guidance.roads import Road, road_of
from routing.guidance.turns import ARRIVE, DEPART, STRAIGHT, angle_between_deg
from routing.network.model import Network
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, prefetch, signed

# All integers have 64 bits, since a helper would be compiled again for each other size.
LEG_EDGE = np.dtype(
    [
        ("edge", "i8"),  # the directed edge, or NONE
        # These five are the fields of the edge's `Road`.
        ("name", "i8"),
        ("ref", "i8"),
        ("road_class", "i8"),
        ("road_flags", "i8"),
        ("class_key", "i8"),
        ("square_part", "i8"),  # see `squares.part_of_square`
        ("square_id", "i8"),  # the OSM id of the square's outline
        ("start_m", "f8"),  # the distance from the start of the leg to the start of the edge
        ("start_s", "f8"),  # the time for that distance
        # From here on, the fields describe the intersection at the start of the edge.
        ("before_deg", "f8"),  # the bearing on arriving there
        ("after_deg", "f8"),  # the bearing on leaving
        ("action", "i8"),  # an index into ACTIONS, or NONE if no manoeuvre begins here
        ("turn", "i8"),  # an index into TURNS, for the whole manoeuvre
        ("first_turn", "i8"),  # the turn at this intersection alone
        ("first_side", "i8"),  # LEFT, RIGHT or NO_SIDE; see `Step.first_side`
        ("roundabout_exit", "i8"),  # which exit to take, from 1, or else 0
        ("onto_index", "i8"),  # the record whose road the manoeuvre is said to lead onto
        ("has_other_roads", "?"),  # whether another road leaves the intersection
        ("has_competing_road", "?"),  # whether one of those could be taken by mistake
        ("crosses_square", "?"),  # whether the manoeuvre leads across a square
        # These describe the edge again. They come last so that the numbers stay aligned.
        ("is_sidepath", "?"),  # whether `name` is that of the street beside it
        ("is_pushed", "?"),  # whether a bicycle is pushed on it
    ],
    align=True,
)


def blank_records(count: int, dtype: np.dtype[np.void]) -> Array:
    """As `np.zeros`, which takes four times as long for a few records with many fields."""
    return np.frombuffer(bytearray(count * dtype.itemsize), dtype)


def leg_edges_of(network: Network, bearing_cache: Array, stretches: Array) -> Array:
    """The LEG_EDGE records of a leg's stretches, with no action yet but departure and arrival.

    A leg of no length gets just those two records, neither of which has an edge.
    """
    leg_edges = blank_records(max(1, len(stretches)) + 1, LEG_EDGE)
    _describe_edges(network, bearing_cache, stretches, leg_edges)
    return leg_edges


@kernel
def _describe_edges(
    network: Network, bearing_cache: Array, stretches: Array, leg_edges: Array
) -> None:
    _prefetch_side_roads(network, bearing_cache, stretches)
    for index in range(len(leg_edges)):
        current = leg_edges[index]
        current.edge = current.name = current.ref = current.road_class = current.action = NONE
        current.turn, current.onto_index = STRAIGHT, index
    for index in range(len(stretches)):
        stretch, current, following = stretches[index], leg_edges[index], leg_edges[index + 1]
        current.edge = edge = signed(stretch.edge)
        road = road_of(network, edge)
        current.name, current.ref, current.road_class, current.road_flags, current.class_key = road
        current.is_pushed = following.is_pushed = network.edges.is_pushed[edge]
        if stretch.end - stretch.start == 1:
            current.after_deg = start_bearing_deg(network, bearing_cache, edge)
            following.before_deg = start_bearing_deg(network, bearing_cache, edge ^ 1) + 180
        else:
            current.after_deg = bearing_deg(network, edge, stretch.start)
            following.before_deg = bearing_deg(network, edge ^ 1, 1 - stretch.end) + 180
        following.start_m = current.start_m + stretch.length_m
        following.start_s = current.start_s + stretch.duration_s
    leg_edges[0].action, leg_edges[-1].action = DEPART, ARRIVE
    leg_edges[-1].onto_index = len(leg_edges) - 2


@inline
def _prefetch_side_roads(network: Network, bearing_cache: Array, stretches: Array) -> None:
    """Have the processor load all that `intersections` will read of the roads along the leg.

    That stage would otherwise spend most of its time waiting for memory, one road at a time.
    """
    turns, edges, ways = network.turns, network.edges, network.ways
    for index in range(len(stretches)):
        prefetch(turns.exits, signed(turns.first_exit[edges.head[stretches[index].edge]]))
    for index in range(len(stretches)):
        junction = edges.head[stretches[index].edge]
        for row in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
            exit_edge = signed(turns.exits[row])
            way = signed(edges.way[exit_edge >> 1])
            prefetch(bearing_cache, exit_edge)
            prefetch(edges.flags, exit_edge >> 1)
            prefetch(ways.name, way)
            prefetch(ways.ref, way)
            prefetch(ways.road_class, way)


@inline
def road_in(leg_edge: np.record) -> Road:
    """The road that a LEG_EDGE record describes."""
    return Road(
        leg_edge.name, leg_edge.ref, leg_edge.road_class, leg_edge.road_flags, leg_edge.class_key
    )


@inline
def turn_angle_deg(leg_edge: np.record) -> float:
    """The angle of the turn at the start of an edge, which is positive to the right."""
    return angle_between_deg(leg_edge.before_deg, leg_edge.after_deg)


@inline
def collapse(leg_edges: Array, first: int, last: int) -> None:
    """Make one manoeuvre of the intersections from index `first` to `last`, both included."""
    for index in range(first + 1, last + 1):
        leg_edges[index].action = NONE
    leg_edges[first].onto_index = leg_edges[last].onto_index


@inline
def next_manoeuvre(leg_edges: Array, index: int) -> int:
    """The index of the first manoeuvre after this one, which must not be the arrival."""
    index += 1
    while leg_edges[index].action == NONE:
        index += 1
    return index
