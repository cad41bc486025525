"""Joining the intersections that a traveller passes in one manoeuvre, so that they make one step.

Each rule is one pass over the leg's LEG_EDGE records. `manoeuvres` runs them in the order in which
they stand here.
"""

import numpy as np

from routing.guidance.leg_edges import collapse, next_manoeuvre, road_in, turn_angle_deg
from routing.guidance.roads import continues, is_named, is_one_way
from routing.guidance.turns import (
    CONTINUE,
    FORK,
    MERGE,
    NEW_NAME,
    NO_SIDE,
    NOTIFICATION,
    ON_RAMP,
    SHARP_DEG,
    SLIGHT_DEG,
    TAKE_ROUNDABOUT,
    TURN,
    U_TURN,
    angle_between_deg,
    is_full_turn,
    side_of,
    turn_by_angle,
)
from routing.network.model import Network
from routing.profiles.road_flags import FERRY, LINK, MINOR, MOTORWAY, ROUNDABOUT
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import helper, inline, signed

_MEDIAN_M = 60  # the widest gap between the halves of a divided road
_U_TURN_TOLERANCE_DEG = 35  # how far a U-turn may be from 180 degrees
_SLIP_ROAD_M = 150  # a longer slip road is not seen as a single turn
_TURNING_LANE_M = 60  # a slip road up to this length is only a lane for turning
_RAMP_M = 400  # after a longer ramp, joining the motorway is a manoeuvre of its own
_STAGGER_M = 30  # the longest offset between the two halves of a staggered crossing
_CORNER_M = 15  # bends within this distance of an intersection belong to its corner
_KINK_M = 8  # two turns that are closer than this are seen as one
_UNNAMED_M = 60  # a step that starts with less than this of unnamed road takes the next name
_NAME_M = 60  # a name that lasts less far, as that of a bridge or a square, is not worth a mention


@helper
def collapse_roundabouts(leg_edges: Array) -> None:
    """Make one manoeuvre of each roundabout, which counts its exits and names the road out."""
    entry_index, exits_passed = 0, 0
    for index in range(1, len(leg_edges) - 1):
        incoming, outgoing = leg_edges[index - 1], leg_edges[index]
        if outgoing.action == TAKE_ROUNDABOUT:
            entry_index, exits_passed = index, 0
        elif incoming.road_flags & outgoing.road_flags & ROUNDABOUT:
            if outgoing.has_other_roads:
                exits_passed += 1
        elif incoming.road_flags & ROUNDABOUT and not outgoing.road_flags & FERRY:
            # A trip that starts on the roundabout has no entry, and is told where it leaves.
            manoeuvre = leg_edges[entry_index] if entry_index else outgoing
            outgoing.action = NONE
            manoeuvre.action, manoeuvre.onto_index = TAKE_ROUNDABOUT, index
            manoeuvre.roundabout_exit = exits_passed + 1


@helper
def collapse_u_turns(network: Network, leg_edges: Array) -> None:
    """Make one U-turn of the turns from one half of a divided road onto its other half."""
    for index in range(1, len(leg_edges) - 1):
        incoming, start = leg_edges[index - 1], leg_edges[index]
        is_divided = is_one_way(network, incoming.edge) and not incoming.road_flags & (
            LINK | MOTORWAY
        )
        if not (is_divided and _is_ordinary_turn(start)):
            continue
        max_length_m = _SLIP_ROAD_M if start.road_flags & LINK else _MEDIAN_M
        turned_deg, heading_deg = 0.0, start.before_deg
        for end_index in range(index, len(leg_edges) - 1):
            end = leg_edges[end_index]
            is_too_far = end.start_m - start.start_m > max_length_m
            if is_too_far or end.road_flags & ROUNDABOUT or end.is_pushed != incoming.is_pushed:
                break
            turned_deg += angle_between_deg(heading_deg, end.before_deg)
            turned_deg += turn_angle_deg(end)
            heading_deg = end.after_deg
            # A loop that sets off to the other side must be told turn by turn.
            is_reversed = abs(turned_deg * side_of(start.turn) - 180) <= _U_TURN_TOLERANCE_DEG
            is_other_half = is_one_way(network, end.edge) and not end.road_flags & LINK
            if is_reversed and is_other_half and _is_same_road(end, incoming):
                collapse(leg_edges, index, end_index)
                start.first_side = side_of(start.turn)
                start.action, start.turn, start.after_deg = CONTINUE, U_TURN, end.after_deg
                break


@helper
def collapse_slip_roads(leg_edges: Array) -> None:
    """Where a slip road ends with nothing to decide, let its start say where it leads."""
    for index in range(1, len(leg_edges) - 1):
        start = leg_edges[index]
        slip_road = leg_edges[start.onto_index]
        if start.action == NONE or not slip_road.road_flags & LINK:
            continue
        end_index = start.onto_index + 1
        while leg_edges[end_index].road_flags & LINK and _is_at_most_new_name(leg_edges[end_index]):
            end_index += 1
        end = leg_edges[end_index]
        joins_road = _is_at_most_new_name(end) or end.action == MERGE or _is_ordinary_turn(end)
        if end.road_flags & LINK or not joins_road:
            continue
        length_m = end.start_m - slip_road.start_m
        turn = turn_by_angle(angle_between_deg(start.before_deg, end.after_deg))
        side = side_of(turn)
        is_one_turn = (
            _is_ordinary_turn(start) and side_of(start.turn) == side and length_m <= _SLIP_ROAD_M
        )
        is_turning_lane = is_one_turn and length_m <= _TURNING_LANE_M and side_of(end.turn) == side
        ends_in_corner = end.action != MERGE and is_full_turn(end.turn) and not is_one_turn
        if length_m > _RAMP_M or ends_in_corner or (end.has_competing_road and not is_turning_lane):
            continue
        collapse(leg_edges, index, end_index)
        if is_one_turn and is_full_turn(turn):
            start.action, start.turn, start.after_deg = TURN, turn, end.after_deg
        elif start.action == FORK and not leg_edges[index - 1].road_flags & LINK:
            start.action = ON_RAMP


@helper
def announce_gradual_turns(leg_edges: Array) -> None:
    """Make a turn of a corner that is mapped as several slight bends, one with a new name."""
    for index in range(1, len(leg_edges) - 1):
        corner = leg_edges[index]
        if corner.action != NEW_NAME or not (corner.has_other_roads or corner.road_flags & MINOR):
            continue
        first = last = index
        while first > 1 and _is_within_corner(leg_edges[first - 1], corner):
            first -= 1
        while _is_within_corner(leg_edges[last + 1], corner):
            last += 1
        before_deg, after_deg = leg_edges[first].before_deg, leg_edges[last].after_deg
        angle_deg = angle_between_deg(before_deg, after_deg)
        if abs(angle_deg) >= SLIGHT_DEG:
            corner.action, corner.turn = TURN, turn_by_angle(angle_deg)
            corner.before_deg, corner.after_deg = before_deg, after_deg


@helper
def announce_pushing(leg_edges: Array) -> None:
    """Make sure of a manoeuvre wherever a cyclist gets off or on, whatever was collapsed there."""
    for index in range(1, len(leg_edges) - 1):
        incoming, outgoing = leg_edges[index - 1], leg_edges[index]
        if outgoing.is_pushed != incoming.is_pushed and _is_at_most_new_name(outgoing):
            outgoing.action = TURN if is_full_turn(outgoing.turn) else NOTIFICATION


@helper
def suppress_new_names(leg_edges: Array) -> None:
    """Drop the manoeuvres at which only the name changes. `later_name` makes up for that.

    One stays where a motorway begins, or where a slip road, a ferry or a long unnamed road ends.
    """
    manoeuvre = leg_edges[0]  # the latest one that stays
    for index in range(1, len(leg_edges) - 1):
        incoming, outgoing = leg_edges[index - 1], leg_edges[index]
        announced = leg_edges[manoeuvre.onto_index]
        starts_motorway = outgoing.road_flags & ~incoming.road_flags & MOTORWAY
        ends_link_or_ferry = (
            announced.road_flags & incoming.road_flags & ~outgoing.road_flags & (LINK | FERRY)
        )
        if outgoing.action == NEW_NAME and not (starts_motorway or ends_link_or_ferry):
            had_name = is_named(road_in(announced)) or announced.road_flags & ROUNDABOUT != 0
            was_brief = outgoing.start_m - announced.start_m < _UNNAMED_M
            # "Onto the steps" helps more than the name of a street that comes after them.
            class_says_more = (
                announced.road_flags & MINOR and announced.class_key != outgoing.class_key
            )
            if was_brief and not had_name and not class_says_more:
                manoeuvre.onto_index = index
            if had_name or was_brief or outgoing.is_sidepath:
                outgoing.action = NONE
        if outgoing.action != NONE:
            manoeuvre = outgoing


@helper
def collapse_close_turns(leg_edges: Array) -> None:
    """Make one manoeuvre of a staggered crossing, and of one turn that is mapped as two."""
    for index in range(1, len(leg_edges) - 1):
        incoming, first = leg_edges[index - 1], leg_edges[index]
        if not _is_ordinary_turn(first):
            continue
        second_index = next_manoeuvre(leg_edges, index)
        second = leg_edges[second_index]
        gap_m = second.start_m - first.start_m
        if not _is_ordinary_turn(second) or gap_m > _STAGGER_M:
            continue
        if second.is_pushed != first.is_pushed:
            continue
        angle_deg = angle_between_deg(first.before_deg, second.after_deg)
        is_ahead, is_kink = abs(angle_deg) < SLIGHT_DEG, gap_m < _KINK_M
        is_zigzag = side_of(first.turn) * side_of(second.turn) < 0
        are_full_turns = is_full_turn(first.turn) and is_full_turn(second.turn)
        is_staggered = is_zigzag and is_ahead and are_full_turns
        # Two forks in a row are two decisions, however little each turns.
        is_one_turn = not is_ahead and abs(angle_deg) < SHARP_DEG and (is_kink or not is_zigzag)
        if not (is_staggered or is_one_turn or (is_ahead and is_kink)):
            continue
        stays_on_road = _is_same_road(leg_edges[second.onto_index], incoming)
        collapse(leg_edges, index, second_index)
        first.first_side = side_of(first.turn) if is_staggered else NO_SIDE
        first.action = CONTINUE if stays_on_road and is_named(road_in(incoming)) else TURN
        first.turn, first.after_deg = turn_by_angle(angle_deg), second.after_deg


@inline
def later_name(leg_edges: Array, index: int, end_index: int) -> int:
    """The name that the road takes on after a manoeuvre, or NONE if it keeps the one announced.

    Of several it is the last, since the traveller looks for the next turn on that road. The step
    ends at `end_index`.
    """
    onto_index = leg_edges[index].onto_index
    announced, name, since_m = leg_edges[onto_index], signed(NONE), 0.0
    for later_index in range(onto_index + 1, end_index):
        later = leg_edges[later_index]
        if later.name != leg_edges[later_index - 1].name:
            since_m = later.start_m
        is_long = leg_edges[later_index + 1].start_m - since_m >= _NAME_M
        # On a motorway one follows the number, whatever its bridges and tunnels are called.
        follows_number = later.road_flags & MOTORWAY and later.ref == announced.ref != NONE
        is_street = not later.road_flags & (LINK | ROUNDABOUT | FERRY)
        if later.name != NONE and is_long and is_street and not follows_number:
            name = later.name
    return NONE if name == announced.name else name


@inline
def _is_within_corner(leg_edge: np.record, corner: np.record) -> bool:
    return bool(leg_edge.action == NONE and abs(leg_edge.start_m - corner.start_m) < _CORNER_M)


@inline
def _is_at_most_new_name(leg_edge: np.record) -> bool:
    """Whether the traveller has nothing to do at the start of an edge."""
    return bool(leg_edge.action == NONE or leg_edge.action == NEW_NAME)


@inline
def _is_ordinary_turn(leg_edge: np.record) -> bool:
    """Whether an edge starts with a turn or fork: not a U-turn, nor onto a ferry or a square."""
    is_turn = leg_edge.action in (TURN, CONTINUE, FORK) and leg_edge.turn != U_TURN
    return is_turn and not (leg_edge.road_flags & FERRY or leg_edge.crosses_square)


@inline
def _is_same_road(leg_edge: np.record, earlier: np.record) -> bool:
    """Whether two edges look like one road: by name, or if neither has one, by class."""
    road, earlier_road = road_in(leg_edge), road_in(earlier)
    if is_named(road) or is_named(earlier_road):
        return continues(road, earlier_road) and leg_edge.is_sidepath == earlier.is_sidepath
    return road.class_key == earlier_road.class_key
