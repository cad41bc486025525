"""Squares, and other open areas that can be crossed in any direction.

The importer lays straight ways across each square. A traveller cannot see or follow those, so the
directions say only to cross the square, and where to leave it.
"""

import numpy as np

from routing.guidance.leg_edges import collapse, turn_angle_deg
from routing.guidance.roads import encoded, has_tag
from routing.guidance.turns import CONTINUE, FORK, NEW_NAME, TURN, U_TURN, turn_by_angle
from routing.network.model import Network
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

NO_SQUARE, OUTLINE, ACROSS = range(3)

_MIN_CROSSING_M = 20  # a shorter way only cuts a corner of the square
_PATH_ON_SQUARE_M = 40  # this much unnamed path may lie between two parts of one crossing
_AREA, _YES = encoded("area"), encoded("yes")


@helper
def part_of_square(network: Network, directed_edge: int) -> int:
    """Whether an edge is on a square's OUTLINE, leads ACROSS one, or is on NO_SQUARE.

    The importer stores the ways across a square right after its outline, under the same OSM id.
    """
    ways, way = network.ways, signed(network.edges.way[directed_edge >> 1])
    row = ways.first_id[way]
    if network.about.is_from_osm and row < ways.first_id[way + 1]:
        if row > 0 and ways.ids[row - 1] == ways.ids[row]:
            return ACROSS
        if row + 1 < len(ways.ids) and ways.ids[row + 1] == ways.ids[row]:
            return OUTLINE
    return OUTLINE if has_tag(ways.tags, way, _AREA, _YES) else NO_SQUARE


@inline
def mark_square(network: Network, leg_edge: np.record) -> None:
    """Set the `square_part` and `square_id` of a LEG_EDGE record."""
    leg_edge.square_part = part_of_square(network, leg_edge.edge)
    ways, way = network.ways, network.edges.way[leg_edge.edge >> 1]
    if leg_edge.square_part != NO_SQUARE and ways.first_id[way] < ways.first_id[way + 1]:
        leg_edge.square_id = ways.ids[ways.first_id[way]]


@kernel
def collapse_squares(leg_edges: Array) -> None:
    """Make one manoeuvre of the way over each square, and another of leaving it."""
    last = -1
    for first in range(len(leg_edges) - 1):
        entering = leg_edges[first]
        if first <= last or entering.square_part == NO_SQUARE:
            continue
        last, is_across = _end_of_square(leg_edges, first)
        collapse(leg_edges, first, last)
        entering.onto_index = first
        leaving = leg_edges[last + 1]
        if leaving.start_m - entering.start_m < _MIN_CROSSING_M:
            continue
        if is_across:
            entering.crosses_square = True
            _announce_as_turn(entering)
        if is_across or leaving.name != entering.name:
            _announce_as_turn(leaving)


@inline
def _end_of_square(leg_edges: Array, first: int) -> tuple[int, bool]:
    """The index of the last edge on the same square, and whether any of them leads across it."""
    entering, last, is_across = leg_edges[first], first, False
    for index in range(first, len(leg_edges) - 1):
        later = leg_edges[index]
        if later.is_pushed != entering.is_pushed:
            break
        is_same_square = later.name == entering.name and (
            entering.name != NONE or later.square_id == entering.square_id
        )
        if later.square_part != NO_SQUARE and is_same_square:
            last = index
            is_across |= later.square_part == ACROSS
        elif later.name == NONE:
            if leg_edges[index + 1].start_m - leg_edges[last + 1].start_m > _PATH_ON_SQUARE_M:
                break
        elif later.name != entering.name:
            break
    return last, is_across


@inline
def _announce_as_turn(leg_edge: np.record) -> None:
    """Make a plain turn of an intersection, unless it already has a more telling action."""
    if leg_edge.action in (NONE, NEW_NAME, FORK, CONTINUE) and leg_edge.turn != U_TURN:
        leg_edge.action, leg_edge.turn = TURN, turn_by_angle(turn_angle_deg(leg_edge))
