"""What there is to do at each junction of a leg, judged by that junction alone."""

import math
from typing import NamedTuple

import numpy as np

from routing.guidance.passages import (
    CIRCLE,
    CONTINUE,
    FORK,
    MERGE,
    NEW_NAME,
    OFF_RAMP,
    ON_RAMP,
    SHARP_DEG,
    SLIGHT_DEG,
    STRAIGHT,
    STRAIGHT_DEG,
    TURN,
    U_TURN,
    Road,
    angle_between_deg,
    continues,
    has_tag,
    is_named,
    is_one_way,
    leaving_deg,
    road_in,
    road_of,
    turn_by_angle,
    word,
)
from routing.guidance.squares import part_of_square
from routing.network.model import Network
from routing.profiles.access import CLOSED
from routing.profiles.way_rules import FERRY, LINK, MINOR, MOTORWAY, ROUNDABOUT
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed

_RIVAL_DEG = 25  # another road that is within this of being as straight could be taken by mistake
_BEND_DEG = 60  # a street that bends off by less draws the traveller along with it
_ONEWAY, _YES = word("oneway"), word("yes")


class _Others(NamedTuple):
    """What the roads that are not taken amount to."""

    exist: bool
    gap_deg: float
    """From the nearest rival to the road taken, positive to the right. Infinite without one."""
    carry_road_on: bool
    """Whether the road that one came by goes on as one of them."""


@kernel
def judge_junctions(network: Network, known_deg: Array, levels: Array, passages: Array) -> None:
    """`levels` are those of access at the time of the trip, by directed edge."""
    announced = road_in(passages[0])
    for index in range(1, len(passages) - 1):
        last, own = passages[index - 1], passages[index]
        before, road = road_in(last), road_in(own)
        own.turn = turn_by_angle(angle_between_deg(own.before_deg, own.after_deg))
        if own.edge == last.edge ^ 1:
            own.action, own.turn = CONTINUE, U_TURN
        elif before.flags & road.flags & FERRY:
            is_other = is_named(before) and is_named(road) and not continues(road, before)
            if is_other and _has_exit_without(network, levels, last, signed(FERRY)):
                own.action = TURN
        elif road.flags & FERRY:
            own.action = TURN
        elif before.flags & FERRY:
            own.action = NEW_NAME if own.turn == STRAIGHT else TURN
        elif before.flags & ROUNDABOUT:
            # Driveways and paths are not counted as exits, unless the ring is itself a path.
            uncounted = ROUNDABOUT | (MINOR & ~before.flags)
            own.has_choice = _has_exit_without(network, levels, last, uncounted)
            own.action = NONE if road.flags & ROUNDABOUT else TURN
        elif road.flags & ROUNDABOUT:
            own.action, own.first_side = CIRCLE, _way_round(network, known_deg, last.edge, own)
        elif before.flags & road.flags & MOTORWAY and before.flags & ~road.flags & LINK:
            own.action = MERGE
        else:
            _judge_choice(network, known_deg, levels, last, own, announced)
        own.first_turn = own.turn
        if own.action != NONE:
            announced = road


@inline
def _judge_choice(
    network: Network,
    known_deg: Array,
    levels: Array,
    last: np.record,
    own: np.record,
    announced: Road,
) -> None:
    before, road = road_in(last), road_in(own)
    stays = continues(road, before) or continues(road, announced)
    angle_deg = angle_between_deg(own.before_deg, own.after_deg)
    is_slight = abs(angle_deg) < SLIGHT_DEG
    others = _survey(network, known_deg, levels, last, own, stays)
    own.has_choice, own.has_rival = others.exist, others.gap_deg != math.inf
    if own.has_rival and is_slight:
        own.turn = STRAIGHT + (1 if others.gap_deg > 0 else -1)

    gains_link = road.flags & ~before.flags & LINK
    if gains_link and before.flags & MOTORWAY:
        own.action = OFF_RAMP if others.exist else NONE
    elif gains_link and road.flags & MOTORWAY:
        own.action = ON_RAMP
    elif own.has_rival:
        changes_kind = (own.is_sidepath or last.is_sidepath) and road.kind != before.kind
        is_same_road = stays and not changes_kind and not gains_link
        own.action = CONTINUE if is_same_road else FORK if is_slight else TURN
    elif stays:
        own.action = NONE
    elif is_slight:
        own.action = TURN if others.carry_road_on else NEW_NAME if is_named(road) else NONE
    elif others.exist or is_one_way(network, signed(own.edge)) or road.flags & MINOR:
        # These may be at a junction with roads that the profile cannot take, and we do not see.
        own.action = TURN if is_named(road) or (others.exist and is_named(before)) else NONE
    elif is_named(road):
        own.action = NEW_NAME


@inline
def _survey(
    network: Network, known_deg: Array, levels: Array, last: np.record, own: np.record, stays: bool
) -> _Others:
    before, road = road_in(last), road_in(own)
    angle_deg = angle_between_deg(own.before_deg, own.after_deg)
    # A named road that only curves at a junction is still plainly the way on.
    curves = stays and abs(angle_deg) < SLIGHT_DEG and not road.flags & ~before.flags & LINK
    exist, gap_deg, carry_road_on = False, math.inf, False
    turns, junction = network.turns, network.edges.head[last.edge]
    for index in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
        way_on = signed(turns.exits[index])
        if way_on == own.edge or way_on == last.edge ^ 1:
            continue
        other = road_of(network, way_on)
        other_deg = angle_between_deg(own.before_deg, leaving_deg(network, known_deg, way_on))
        if _is_other_carriageway(network, last, own, way_on, other, other_deg):
            continue
        exist = True
        if other.flags & ~(road.flags | before.flags) & MINOR or other.flags & ~road.flags & LINK:
            continue
        carries_on = _carries_on(before, road, other, other_deg)
        if own.is_sidepath and curves:  # the name is on no sign, and may be the other's as well
            is_rival = abs(other_deg) < abs(angle_deg)
        else:
            looks_main = other.kind == road.kind and (
                abs(other_deg) + STRAIGHT_DEG < abs(angle_deg)
            )
            is_plain = curves and not continues(other, before) and not looks_main
            is_rival = not is_plain and abs(other_deg) < abs(angle_deg) + _RIVAL_DEG
        if not ((is_rival or carries_on) and _is_option(network, levels, own, way_on)):
            continue
        if part_of_square(network, way_on):
            continue
        carry_road_on |= carries_on
        if is_rival and abs(angle_deg - other_deg) < abs(gap_deg):
            gap_deg = angle_deg - other_deg
    return _Others(exist, gap_deg, carry_road_on)


@inline
def _carries_on(before: Road, road: Road, other: Road, other_deg: float) -> bool:
    """Whether someone who follows the road would take the other, though it is no straighter."""
    if abs(other_deg) >= SHARP_DEG:
        return False
    if road.flags & ~(before.flags | other.flags) & MINOR:
        return True
    keeps_ref = before.ref != NONE and other.ref == before.ref != road.ref
    keeps_class = other.kind == before.kind != road.kind
    return keeps_ref or (continues(other, before) and (keeps_class or abs(other_deg) < _BEND_DEG))


@inline
def _is_other_carriageway(
    network: Network, last: np.record, own: np.record, way_on: int, other: Road, other_deg: float
) -> bool:
    """Whether a way on is the opposite half of a divided road, where its halves part or join."""
    edge = signed(own.edge)
    if abs(other_deg) >= SHARP_DEG:
        is_divided = is_one_way(network, signed(last.edge)) and is_one_way(network, way_on)
        return is_divided and other.name == last.name and other.kind == last.kind
    # A walker may take either half: one along its traffic, and one against it.
    if not (network.about.is_on_foot and continues(other, road_in(own)) and (way_on ^ edge) & 1):
        return False
    tags, ways = network.ways.tags, network.edges.way
    return (
        abs(other_deg) < SLIGHT_DEG + _RIVAL_DEG
        and abs(angle_between_deg(own.before_deg, own.after_deg)) < SLIGHT_DEG + _RIVAL_DEG
        and has_tag(tags, signed(ways[way_on >> 1]), _ONEWAY, _YES)
        and has_tag(tags, signed(ways[edge >> 1]), _ONEWAY, _YES)
    )


@inline
def _is_option(network: Network, levels: Array, passage: np.record, way_on: int) -> bool:
    """Whether a way on is open now, to someone who travels as on this passage."""
    return bool(levels[way_on] < CLOSED and network.edges.is_pushed[way_on] <= passage.is_pushed)


@inline
def _has_exit_without(network: Network, levels: Array, last: np.record, flags: int) -> bool:
    """Whether a road that has none of these flags leaves the junction after a passage."""
    turns, junction = network.turns, network.edges.head[last.edge]
    for index in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
        way_on = signed(turns.exits[index])
        if not network.edges.flags[way_on >> 1] & flags and _is_option(
            network, levels, last, way_on
        ):
            return True
    return False


@inline
def _way_round(network: Network, known_deg: Array, came_by: int, own: np.record) -> int:
    """The side on which one goes round a roundabout, or 0 if there is only one way round."""
    if is_one_way(network, signed(own.edge)):
        return 0
    turns, junction = network.turns, network.edges.head[came_by]
    angle_deg = angle_between_deg(own.before_deg, own.after_deg)
    for index in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
        way_on = signed(turns.exits[index])
        if way_on != own.edge and network.edges.flags[way_on >> 1] & ROUNDABOUT:
            other_deg = angle_between_deg(own.before_deg, leaving_deg(network, known_deg, way_on))
            return 1 if angle_deg > other_deg else -1
    return 0
