"""Squares. The ways across them are the importer's, so none can be seen or followed."""

import numpy as np

from routing.guidance.passages import (
    CONTINUE,
    FORK,
    NEW_NAME,
    TURN,
    U_TURN,
    absorb,
    angle_between_deg,
    has_tag,
    turn_by_angle,
    word,
)
from routing.network.model import Network
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

RIM, ACROSS = 1, 2

_LEAST_M = 20  # less only cuts a corner of the square
_PATH_ON_SQUARE_M = 40  # so much of a path without a name may lie between two parts of a crossing
_AREA, _YES = word("area"), word("yes")


@helper
def part_of_square(network: Network, directed_edge: int) -> int:
    """RIM, ACROSS or 0. The ways across follow the rim that they are named after, with its id."""
    ways, way = network.ways, signed(network.edges.way[directed_edge >> 1])
    row = ways.first_id[way]
    if network.about.is_from_osm and row < ways.first_id[way + 1]:
        if row > 0 and ways.ids[row - 1] == ways.ids[row]:
            return ACROSS
        if row + 1 < len(ways.ids) and ways.ids[row + 1] == ways.ids[row]:
            return RIM
    return RIM if has_tag(ways.tags, way, _AREA, _YES) else 0


@inline
def mark_square(network: Network, passage: np.record) -> None:
    passage.square = part_of_square(network, signed(passage.edge))
    ways, way = network.ways, network.edges.way[passage.edge >> 1]
    if passage.square and ways.first_id[way] < ways.first_id[way + 1]:
        passage.square_id = ways.ids[ways.first_id[way]]


@kernel
def join_squares(passages: Array) -> None:
    """The way over a square is one manoeuvre, and leaving it is another."""
    last = -1
    for first in range(len(passages) - 1):
        own = passages[first]
        if first <= last or not own.square:
            continue
        last, is_across = _end_of_square(passages, first)
        absorb(passages, first, last)
        own.named_by, onward = first, passages[last + 1]
        if onward.start_m - own.start_m < _LEAST_M:
            continue
        if is_across:
            own.crosses_square = True
            _announce(own)
        if is_across or onward.name != own.name:
            _announce(onward)


@inline
def _end_of_square(passages: Array, first: int) -> tuple[int, bool]:
    """The last passage on the same square, and whether any of them is off its rim."""
    own, last, is_across = passages[first], first, False
    for index in range(first, len(passages) - 1):
        later = passages[index]
        if later.is_pushed != own.is_pushed:
            break
        is_same = later.name == own.name and (own.name != NONE or later.square_id == own.square_id)
        if later.square and is_same:
            last, is_across = index, is_across or later.square == ACROSS
        elif later.name == NONE:
            if passages[index + 1].start_m - passages[last + 1].start_m > _PATH_ON_SQUARE_M:
                break
        elif later.name != own.name:
            break
    return last, is_across


@inline
def _announce(passage: np.record) -> None:
    if passage.action in (NONE, NEW_NAME, FORK, CONTINUE) and passage.turn != U_TURN:
        passage.action = TURN
        passage.turn = turn_by_angle(angle_between_deg(passage.before_deg, passage.after_deg))
