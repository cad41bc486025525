"""What there is to do at each intersection of a leg, judged by that intersection alone.

The traveller is told something only where the way on is not obvious. Throughout, `incoming` and
`outgoing` are the LEG_EDGE records before and after the intersection, and the result is written to
`outgoing`. `levels` holds each directed edge's level of access at the time of the trip.
"""

import math
from typing import NamedTuple

import numpy as np

from routing.guidance.bearings import start_bearing_deg
from routing.guidance.leg_edges import road_in, turn_angle_deg
from routing.guidance.roads import Road, continues, encoded, has_tag, is_named, is_one_way, road_of
from routing.guidance.squares import part_of_square
from routing.guidance.turns import (
    CONTINUE,
    FORK,
    LEFT,
    MERGE,
    NEW_NAME,
    NO_SIDE,
    OFF_RAMP,
    ON_RAMP,
    RIGHT,
    SHARP_DEG,
    SLIGHT_DEG,
    STRAIGHT,
    STRAIGHT_DEG,
    TAKE_ROUNDABOUT,
    TURN,
    U_TURN,
    angle_between_deg,
    turn_by_angle,
)
from routing.network.model import Network
from routing.profiles.access import CLOSED
from routing.profiles.road_flags import FERRY, LINK, MINOR, MOTORWAY, ROUNDABOUT
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed

_COMPETING_DEG = 25  # another road that is within this of being as straight may be taken by mistake
_BEND_DEG = 60  # a street that bends off by less draws the traveller along with it
_ONEWAY, _YES = encoded("oneway"), encoded("yes")


class _OtherRoads(NamedTuple):
    """A summary of the roads that leave an intersection, and that the route does not take."""

    exist: bool
    competitor_angle_deg: float
    """The angle from the nearest road that could be taken by mistake to the road taken. It is
    positive to the right, and infinite if there is no such road."""
    has_main_road: bool
    """Whether one of them looks like the continuation of the road that the traveller came by."""


@kernel
def classify_intersections(
    network: Network, bearing_cache: Array, levels: Array, leg_edges: Array
) -> None:
    """Set the `action` and `turn` of every record between the departure and the arrival."""
    announced = road_in(leg_edges[0])  # the last road that the traveller was told of
    for index in range(1, len(leg_edges) - 1):
        incoming, outgoing = leg_edges[index - 1], leg_edges[index]
        previous, road = road_in(incoming), road_in(outgoing)
        outgoing.turn = turn_by_angle(turn_angle_deg(outgoing))
        if outgoing.edge == incoming.edge ^ 1:
            outgoing.action, outgoing.turn = CONTINUE, U_TURN
        elif previous.flags & road.flags & FERRY:
            changes_line = is_named(previous) and is_named(road) and not continues(road, previous)
            if changes_line and _has_exit_without(network, levels, incoming, signed(FERRY)):
                outgoing.action = TURN
        elif road.flags & FERRY:
            outgoing.action = TURN
        elif previous.flags & FERRY:
            outgoing.action = NEW_NAME if outgoing.turn == STRAIGHT else TURN
        elif previous.flags & ROUNDABOUT:
            # Driveways and paths are not counted as exits, unless the ring is itself a path.
            uncounted = ROUNDABOUT | (MINOR & ~previous.flags)
            outgoing.has_other_roads = _has_exit_without(network, levels, incoming, uncounted)
            outgoing.action = NONE if road.flags & ROUNDABOUT else TURN
        elif road.flags & ROUNDABOUT:
            outgoing.action = TAKE_ROUNDABOUT
            outgoing.first_side = _roundabout_side(network, bearing_cache, incoming, outgoing)
        elif previous.flags & road.flags & MOTORWAY and previous.flags & ~road.flags & LINK:
            outgoing.action = MERGE
        else:
            keeps_name = continues(road, previous) or continues(road, announced)
            others = _other_roads(network, bearing_cache, levels, incoming, outgoing, keeps_name)
            _classify_ordinary(network, incoming, outgoing, keeps_name, others)
        outgoing.first_turn = outgoing.turn
        if outgoing.action != NONE:
            announced = road


@inline
def _classify_ordinary(
    network: Network,
    incoming: np.record,
    outgoing: np.record,
    keeps_name: bool,
    others: _OtherRoads,
) -> None:
    """Classify an intersection that is no U-turn, ferry, roundabout or merge."""
    previous, road = road_in(incoming), road_in(outgoing)
    is_slight = abs(turn_angle_deg(outgoing)) < SLIGHT_DEG
    outgoing.has_other_roads = others.exist
    outgoing.has_competing_road = others.competitor_angle_deg != math.inf
    if outgoing.has_competing_road and is_slight:
        # At a fork, left and right are meant relative to the other branch.
        outgoing.turn = STRAIGHT + (RIGHT if others.competitor_angle_deg > 0 else LEFT)

    enters_link = road.flags & ~previous.flags & LINK
    if enters_link and previous.flags & MOTORWAY:
        outgoing.action = OFF_RAMP if others.exist else NONE
    elif enters_link and road.flags & MOTORWAY:
        outgoing.action = ON_RAMP
    elif outgoing.has_competing_road:
        has_sidepath = outgoing.is_sidepath or incoming.is_sidepath
        changes_path = has_sidepath and road.class_key != previous.class_key
        if keeps_name and not changes_path and not enters_link:
            outgoing.action = CONTINUE
        else:
            outgoing.action = FORK if is_slight else TURN
    elif keeps_name:
        outgoing.action = NONE
    elif is_slight and others.has_main_road:
        outgoing.action = TURN
    elif not is_slight and (
        others.exist or is_one_way(network, outgoing.edge) or road.flags & MINOR
    ):
        # One-way and minor roads often start at roads that the profile's network leaves out.
        if is_named(road) or (others.exist and is_named(previous)):
            outgoing.action = TURN
    elif is_named(road):
        outgoing.action = NEW_NAME


@inline
def _other_roads(
    network: Network,
    bearing_cache: Array,
    levels: Array,
    incoming: np.record,
    outgoing: np.record,
    keeps_name: bool,
) -> _OtherRoads:
    """Look at each road that the route does not take, for one that could mislead the traveller."""
    previous, road = road_in(incoming), road_in(outgoing)
    angle_deg = turn_angle_deg(outgoing)
    # A named road that only curves at an intersection is still plainly the way on.
    enters_link = road.flags & ~previous.flags & LINK
    only_curves = keeps_name and abs(angle_deg) < SLIGHT_DEG and not enters_link
    exist, competitor_angle_deg, has_main_road = False, math.inf, False
    turns, junction = network.turns, network.edges.head[incoming.edge]
    for row in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
        exit_edge = signed(turns.exits[row])
        if exit_edge == outgoing.edge or exit_edge == incoming.edge ^ 1:
            continue
        other = road_of(network, exit_edge)
        exit_bearing_deg = start_bearing_deg(network, bearing_cache, exit_edge)
        other_deg = angle_between_deg(outgoing.before_deg, exit_bearing_deg)
        if _is_other_carriageway(network, incoming, outgoing, exit_edge, other, other_deg):
            continue
        exist = True
        is_lesser_road = other.flags & ~(road.flags | previous.flags) & MINOR
        if is_lesser_road or other.flags & ~road.flags & LINK:
            continue
        is_main_road = _is_main_road(previous, road, other, other_deg)
        if outgoing.is_sidepath and only_curves:
            # A sidepath's name is on no sign, and may fit the other path just as well.
            competes = abs(other_deg) < abs(angle_deg)
        else:
            is_much_straighter = abs(other_deg) + STRAIGHT_DEG < abs(angle_deg)
            looks_like_way_on = other.class_key == road.class_key and is_much_straighter
            is_obvious = only_curves and not continues(other, previous) and not looks_like_way_on
            competes = not is_obvious and abs(other_deg) < abs(angle_deg) + _COMPETING_DEG
        if not ((competes or is_main_road) and _can_take(network, levels, outgoing, exit_edge)):
            continue
        if part_of_square(network, exit_edge):
            continue
        has_main_road |= is_main_road
        if competes and abs(angle_deg - other_deg) < abs(competitor_angle_deg):
            competitor_angle_deg = angle_deg - other_deg
    return _OtherRoads(exist, competitor_angle_deg, has_main_road)


@inline
def _is_main_road(previous: Road, road: Road, other: Road, other_deg: float) -> bool:
    """Whether someone who follows the previous road would take `other`, even if it bends more."""
    if abs(other_deg) >= SHARP_DEG:
        return False
    if road.flags & ~(previous.flags | other.flags) & MINOR:
        return True
    if previous.ref != NONE and other.ref == previous.ref and road.ref != previous.ref:
        return True
    keeps_class = other.class_key == previous.class_key and road.class_key != previous.class_key
    return continues(other, previous) and (keeps_class or abs(other_deg) < _BEND_DEG)


@inline
def _is_other_carriageway(
    network: Network,
    incoming: np.record,
    outgoing: np.record,
    exit_edge: int,
    other: Road,
    other_deg: float,
) -> bool:
    """Whether an exit is the opposite half of a divided road, where its halves part or join."""
    if abs(other_deg) >= SHARP_DEG:
        is_divided = is_one_way(network, incoming.edge) and is_one_way(network, exit_edge)
        return is_divided and other.name == incoming.name and other.class_key == incoming.class_key
    # A walker may take either half: one along its traffic, and one against it.
    runs_other_way = (exit_edge ^ outgoing.edge) & 1
    if not (network.about.is_on_foot and continues(other, road_in(outgoing)) and runs_other_way):
        return False
    tags, ways = network.ways.tags, network.edges.way
    return (
        abs(other_deg) < SLIGHT_DEG + _COMPETING_DEG
        and abs(turn_angle_deg(outgoing)) < SLIGHT_DEG + _COMPETING_DEG
        and has_tag(tags, signed(ways[exit_edge >> 1]), _ONEWAY, _YES)
        and has_tag(tags, signed(ways[outgoing.edge >> 1]), _ONEWAY, _YES)
    )


@inline
def _can_take(network: Network, levels: Array, leg_edge: np.record, exit_edge: int) -> bool:
    """Whether an exit is open now. For a cyclist who rides on `leg_edge`, it must allow riding."""
    is_open = levels[exit_edge] < CLOSED
    return bool(is_open and network.edges.is_pushed[exit_edge] <= leg_edge.is_pushed)


@inline
def _has_exit_without(network: Network, levels: Array, incoming: np.record, flags: int) -> bool:
    """Whether the traveller could leave the intersection by a road that has none of these flags."""
    turns, junction = network.turns, network.edges.head[incoming.edge]
    for row in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
        exit_edge = signed(turns.exits[row])
        has_flag = network.edges.flags[exit_edge >> 1] & flags
        if not has_flag and _can_take(network, levels, incoming, exit_edge):
            return True
    return False


@inline
def _roundabout_side(
    network: Network, bearing_cache: Array, incoming: np.record, outgoing: np.record
) -> int:
    """The side to which the route sets off round a roundabout, or NO_SIDE if it has no choice."""
    if is_one_way(network, outgoing.edge):
        return NO_SIDE
    turns, junction = network.turns, network.edges.head[incoming.edge]
    for row in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
        exit_edge = signed(turns.exits[row])
        if exit_edge != outgoing.edge and network.edges.flags[exit_edge >> 1] & ROUNDABOUT:
            exit_bearing_deg = start_bearing_deg(network, bearing_cache, exit_edge)
            other_deg = angle_between_deg(outgoing.before_deg, exit_bearing_deg)
            return RIGHT if turn_angle_deg(outgoing) > other_deg else LEFT
    return NO_SIDE
