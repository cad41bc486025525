"""Joining the junctions that a traveller passes in one manoeuvre, so that each makes one step."""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from routing.guidance.junctions import judge_junctions
from routing.guidance.passages import (
    ARRIVE,
    CIRCLE,
    CONTINUE,
    DEPART,
    FORK,
    MERGE,
    NEW_NAME,
    NOTIFY,
    ON_RAMP,
    SHARP_DEG,
    SLIGHT_DEG,
    STRAIGHT,
    TURN,
    U_TURN,
    absorb,
    angle_between_deg,
    blank_records,
    continues,
    has_tag,
    is_named,
    is_one_way,
    passages_of,
    road_in,
    turn_by_angle,
    word,
)
from routing.guidance.sidepaths import name_sidepaths
from routing.guidance.squares import join_squares
from routing.guidance.wording import wording_of
from routing.network.exits import exit_row
from routing.network.model import Network
from routing.profiles.way_rules import FERRY, LINK, MINOR, MOTORWAY, ROUNDABOUT
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

SIGNAGE = [
    ("action", "i4"),
    ("turn", "i4"),
    ("first_turn", "i4"),
    ("takes_link", "i4"),  # whether it leaves a road by a slip road
    # The rest says where to look for signs, and is NONE where there are none.
    ("lanes_edge", "i4"),  # the directed edge whose lanes lead up to it
    ("signed_edge", "i4"),  # the directed edge whose destinations are shown
    ("exit_row", "i4"),  # of the network's exits
    ("leads_to_edge", "i4"),  # for a slip road without a name, the road at its end
]
MANOEUVRE = np.dtype(
    [
        ("distance_m", "f8"),  # to the next, like duration_s
        ("duration_s", "f8"),
        ("lat", "f8"),
        ("lon", "f8"),
        ("first_row", "i4"),  # of the route's points
        ("last_row", "i4"),
        ("name", "i4"),  # like ref and road_class, an index into the ways' texts, or NONE
        ("ref", "i4"),
        ("road_class", "i4"),
        ("road_flags", "i4"),
        ("passed_flags", "i4"),  # of all roads up to the next
        ("exit", "i4"),
        ("bearing_before_deg", "i4"),
        ("bearing_after_deg", "i4"),
        ("first_side", "i4"),
        ("is_sidepath", "?"),
        ("is_pushed", "?"),
        ("crosses_square", "?"),
        ("has_signs", "?"),
        *SIGNAGE,
    ]
)
# Python reads them much faster this way than as NumPy's records.
_FIELDS = struct.Struct(f"=4d11i4?{len(SIGNAGE)}i")

_MEDIAN_M = 60  # the widest gap between the halves of a divided road
_U_TURN_SLACK_DEG = 35
_SLIP_ROAD_M = 150  # a longer one is not taken in as a single turn
_TURNING_LANE_M = 60
_RAMP_M = 400  # after more, joining the motorway is a manoeuvre of its own
_STAGGER_M = 30
_CORNER_M = 15
_KINK_M = 8  # two turns that are closer than this are seen as one
_NAMELESS_M = 60  # a step that starts with less than this of unnamed road takes the next name

_DESTINATION, _EXIT_NUMBER = word("destination"), word("junction:ref")
_TURN_LANES, _ANYTHING = word("turn:lanes"), word("")


def find_manoeuvres(
    network: Network,
    levels: Array,
    stretches: Array,
    points: Array,
    rows: tuple[int, int],
    *,
    has_paths: bool,
) -> Iterator[tuple[Any, ...]]:
    """The fields of each MANOEUVRE of a leg, from its departure to its arrival.

    `rows` are those of `points` at which the leg starts, and at which it leaves the road.
    `has_paths` says that the traveller may be on a pavement, a cycle track or a square.
    """
    known_deg = wording_of(network).bearings_deg
    passages = passages_of(network, known_deg, stretches)
    if has_paths:
        name_sidepaths(network, stretches, passages)
    judge_junctions(network, known_deg, levels, passages)
    if has_paths:
        join_squares(passages)
    found = blank_records(len(passages), MANOEUVRE)
    count = _join(network, passages, stretches, points, *rows, found)
    return _FIELDS.iter_unpack(found[:count].tobytes())


@kernel
def _join(
    network: Network,
    passages: Array,
    stretches: Array,
    points: Array,
    first_row: int,
    last_row: int,
    found: Array,
) -> int:
    _join_roundabouts(passages)
    _join_u_turns(network, passages)
    _join_slip_roads(passages)
    _find_gradual_turns(passages)
    for index in range(1, len(passages) - 1):  # no join may hide where to get off or on
        own = passages[index]
        if own.is_pushed != passages[index - 1].is_pushed and own.action in (NONE, NEW_NAME):
            own.action = TURN if _size(own.turn) > 1 else NOTIFY
    _fold_names(passages)
    _join_close_turns(passages)
    count = 0
    for index in range(len(passages)):
        if passages[index].action != NONE:
            step = found[count]
            _write(passages, index, step)
            _locate_signs(network, passages, index, step)
            row = first_row + signed(stretches[index].point) if index < len(stretches) else last_row
            step.first_row = step.last_row = row
            step.lat, step.lon = points[row, 0], points[row, 1]
            if count:
                found[count - 1].last_row = row
            count += 1
        found[count - 1].passed_flags |= passages[index].road_flags
    return count


@helper
def _join_roundabouts(passages: Array) -> None:
    """One manoeuvre covers a roundabout, and is named after the road that leaves it."""
    entry, exits_passed = 0, 0
    for index in range(1, len(passages) - 1):
        own = passages[index]
        if own.action == CIRCLE:
            entry, exits_passed = index, 0
        elif passages[index - 1].road_flags & ROUNDABOUT and own.road_flags & ROUNDABOUT:
            exits_passed += own.has_choice
        elif passages[index - 1].road_flags & ROUNDABOUT and not own.road_flags & FERRY:
            # A trip that starts on the roundabout has no entry, and is told where it leaves.
            step = passages[entry] if entry else own
            own.action = NONE
            step.action, step.exit, step.named_by = CIRCLE, exits_passed + 1, index


@helper
def _join_u_turns(network: Network, passages: Array) -> None:
    for index in range(1, len(passages) - 1):
        last, own = passages[index - 1], passages[index]
        is_divided = is_one_way(network, signed(last.edge)) and not last.road_flags & (
            LINK | MOTORWAY
        )
        if not (is_divided and _is_turn(own)):
            continue
        reach_m = _SLIP_ROAD_M if own.road_flags & LINK else _MEDIAN_M
        turned_deg, heading_deg = 0.0, own.before_deg
        for end in range(index, len(passages) - 1):
            back = passages[end]
            is_other_kind = back.road_flags & ROUNDABOUT or back.is_pushed != last.is_pushed
            if back.start_m - own.start_m > reach_m or is_other_kind:
                break
            turned_deg += angle_between_deg(heading_deg, back.before_deg)
            turned_deg += angle_between_deg(back.before_deg, back.after_deg)
            heading_deg = back.after_deg
            # A loop that sets off to the other side must be told turn by turn.
            is_reversed = abs(turned_deg * _side(own.turn) - 180) <= _U_TURN_SLACK_DEG
            is_other_half = is_one_way(network, signed(back.edge)) and not back.road_flags & LINK
            if is_reversed and is_other_half and _is_same_road(back, last):
                absorb(passages, index, end)
                own.first_side = _side(own.turn)
                own.action, own.turn, own.after_deg = CONTINUE, U_TURN, back.after_deg
                break


@helper
def _join_slip_roads(passages: Array) -> None:
    """Where a slip road ends with nothing to decide, its start says where it leads."""
    for index in range(1, len(passages) - 1):
        own = passages[index]
        if own.action == NONE or not passages[own.named_by].road_flags & LINK:
            continue
        end = signed(own.named_by)
        while passages[end].road_flags & LINK and (
            end == own.named_by or passages[end].action in (NONE, NEW_NAME)
        ):
            end += 1
        joining = passages[end]
        is_join = joining.action in (NONE, NEW_NAME, MERGE) or _is_turn(joining)
        if joining.road_flags & LINK or not is_join:
            continue
        length_m = joining.start_m - passages[own.named_by].start_m
        turn = turn_by_angle(angle_between_deg(own.before_deg, joining.after_deg))
        is_one_turn = _is_turn(own) and _side(turn) == _side(own.turn) and length_m <= _SLIP_ROAD_M
        is_turning_lane = (
            is_one_turn and length_m <= _TURNING_LANE_M and _side(joining.turn) == _side(turn)
        )
        is_corner = joining.action != MERGE and _size(joining.turn) > 1 and not is_one_turn
        if length_m > _RAMP_M or is_corner or (joining.has_rival and not is_turning_lane):
            continue
        absorb(passages, index, end)
        if is_one_turn and _size(turn) > 1:
            own.action, own.turn, own.after_deg = TURN, turn, joining.after_deg
        elif own.action == FORK and not passages[index - 1].road_flags & LINK:
            own.action = ON_RAMP


@helper
def _find_gradual_turns(passages: Array) -> None:
    """A corner may be mapped as several slight bends, of which one brings a new name."""
    for index in range(1, len(passages) - 1):
        own, first, last = passages[index], index, index
        if own.action != NEW_NAME or not (own.has_choice or own.road_flags & MINOR):
            continue
        while first > 1 and _is_within_corner(passages[first - 1], own):
            first -= 1
        while _is_within_corner(passages[last + 1], own):
            last += 1
        angle_deg = angle_between_deg(passages[first].before_deg, passages[last].after_deg)
        if abs(angle_deg) >= SLIGHT_DEG:
            own.action, own.turn = TURN, turn_by_angle(angle_deg)
            own.before_deg, own.after_deg = passages[first].before_deg, passages[last].after_deg


@inline
def _is_within_corner(passage: np.record, corner: np.record) -> bool:
    return bool(passage.action == NONE and abs(passage.start_m - corner.start_m) < _CORNER_M)


@helper
def _fold_names(passages: Array) -> None:
    """A new name is worth a step only if it is the first, or a motorway begins there."""
    step = passages[0]
    for index in range(1, len(passages) - 1):
        own, first, last = passages[index], passages[step.named_by], passages[index - 1]
        starts_motorway = own.road_flags & ~last.road_flags & MOTORWAY
        ends_link_or_ferry = first.road_flags & last.road_flags & ~own.road_flags & (LINK | FERRY)
        if own.action == NEW_NAME and not (starts_motorway or ends_link_or_ferry):
            has_name = is_named(road_in(first)) or first.road_flags & ROUNDABOUT != 0
            is_brief = own.start_m - first.start_m < _NAMELESS_M
            # "Onto the steps" helps more than the name of a street that comes after them.
            is_telling = first.road_flags & MINOR and first.kind != own.kind
            if is_brief and not has_name and not is_telling:
                step.named_by = index
            if has_name or is_brief or own.is_sidepath:
                own.action = NONE
        if own.action != NONE:
            step = own


@helper
def _join_close_turns(passages: Array) -> None:
    """A staggered crossing, or one turn that is mapped as two."""
    for index in range(1, len(passages) - 1):
        own = passages[index]
        end = _next_manoeuvre(passages, index) if _is_turn(own) else index
        second, gap_m = passages[end], passages[end].start_m - own.start_m
        if end == index or not _is_turn(second) or gap_m > _STAGGER_M:
            continue
        if second.is_pushed != own.is_pushed:
            continue
        angle_deg = angle_between_deg(own.before_deg, second.after_deg)
        is_ahead = abs(angle_deg) < SLIGHT_DEG
        is_zigzag = _side(own.turn) * _side(second.turn) < 0
        is_staggered = is_zigzag and is_ahead and min(_size(own.turn), _size(second.turn)) > 1
        # Two forks in a row are two decisions, however little each turns.
        is_one_turn = SLIGHT_DEG <= abs(angle_deg) < SHARP_DEG and (
            gap_m < _KINK_M or not is_zigzag
        )
        if not (is_staggered or is_one_turn or (is_ahead and gap_m < _KINK_M)):
            continue
        stays = _is_same_road(passages[second.named_by], passages[index - 1])
        absorb(passages, index, end)
        own.first_side = _side(own.turn) if is_staggered else 0
        own.action = CONTINUE if stays and is_named(road_in(passages[index - 1])) else TURN
        own.turn, own.after_deg = turn_by_angle(angle_deg), second.after_deg


@inline
def _is_turn(passage: np.record) -> bool:
    """Whether it is an ordinary turn or fork, on land."""
    is_plain = passage.action in (TURN, CONTINUE, FORK) and passage.turn != U_TURN
    return is_plain and not (passage.road_flags & FERRY or passage.crosses_square)


@inline
def _is_same_road(passage: np.record, other: np.record) -> bool:
    road, before = road_in(passage), road_in(other)
    if is_named(road) or is_named(before):
        return continues(road, before) and passage.is_sidepath == other.is_sidepath
    return road.kind == before.kind


@inline
def _side(turn: int) -> int:
    return -1 if turn < STRAIGHT else 1 if turn > STRAIGHT else 0


@inline
def _size(turn: int) -> int:
    return abs(turn - STRAIGHT)


@inline
def _next_manoeuvre(passages: Array, index: int) -> int:
    index += 1
    while passages[index].action == NONE:
        index += 1
    return index


@helper
def _write(passages: Array, index: int, step: np.record) -> None:
    own = passages[index]
    onto = passages[own.named_by]
    following = own if own.action == ARRIVE else passages[_next_manoeuvre(passages, index)]
    step.action, step.turn, step.exit = own.action, own.turn, own.exit
    step.name, step.ref, step.road_class, step.road_flags, _ = road_in(onto)
    step.distance_m = following.start_m - own.start_m
    step.duration_s = following.start_s - own.start_s
    step.bearing_before_deg = round(own.before_deg) % 360
    step.bearing_after_deg = round(own.after_deg) % 360
    step.first_side, step.first_turn = own.first_side, own.first_turn
    step.is_sidepath, step.is_pushed = onto.is_sidepath, own.is_pushed
    step.crosses_square = own.crosses_square


@helper
def _locate_signs(network: Network, passages: Array, index: int, step: np.record) -> None:
    """Reading tags takes long in Python, so this finds the few ways that have any of use."""
    step.lanes_edge = step.signed_edge = step.exit_row = step.leads_to_edge = NONE
    own = passages[index]
    if own.action in (DEPART, ARRIVE, MERGE) or network.about.is_on_foot:
        return
    tags, ways, came_by = network.ways.tags, network.edges.way, passages[index - 1].edge
    if own.action != CIRCLE:
        way = signed(ways[came_by >> 1])
        if has_tag(tags, way, _TURN_LANES, _ANYTHING) and _ends_after(network, came_by):
            step.lanes_edge = came_by
        step.takes_link = own.road_flags & ~passages[index - 1].road_flags & LINK != 0
        step.exit_row = exit_row(network.exits, network.junctions.ids[network.edges.head[came_by]])

    # A sign may be mapped on any piece of a slip road, up to where it branches.
    for later in range(index, _next_manoeuvre(passages, index)):
        piece, way = passages[later], signed(ways[passages[later].edge >> 1])
        if piece.road_flags & ROUNDABOUT:
            continue
        if has_tag(tags, way, _DESTINATION, _ANYTHING) or has_tag(
            tags, way, _EXIT_NUMBER, _ANYTHING
        ):
            step.signed_edge = piece.edge
            break
        if not piece.road_flags & passages[later + 1].road_flags & LINK:
            break

    onto = passages[own.named_by]
    if onto.road_flags & LINK and not is_named(road_in(onto)):
        end = signed(own.named_by)
        while passages[end].road_flags & (LINK | ROUNDABOUT):
            end += 1
        step.leads_to_edge = passages[end].edge
    step.has_signs = max(step.lanes_edge, step.signed_edge, step.exit_row, step.leads_to_edge) >= 0


@inline
def _ends_after(network: Network, came_by: int) -> bool:
    """The arrows of a way are for the junction at its end, and not for those along it."""
    turns, ways, junction = network.turns, network.edges.way, network.edges.head[came_by]
    for index in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
        way_on = turns.exits[index]
        if way_on != came_by ^ 1 and ways[way_on >> 1] == ways[came_by >> 1]:
            return False
    return True
