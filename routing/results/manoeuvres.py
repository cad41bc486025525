"""Where along a route the traveller has something to do."""

import math
from typing import NamedTuple

import numpy as np

from routing.arrays import Array
from routing.jit import inline, kernel, signed
from routing.network.model import Network
from routing.network.shapes import point_at
from routing.osm.rules import FERRY, LINK, MINOR, MOTORWAY, ROUNDABOUT
from routing.search.graph import NONE

# fmt: off
ACTIONS = (
    "depart", "arrive", "turn", "new name", "continue", "fork", "on ramp", "off ramp", "merge",
    "roundabout",
)
TURNS = (
    "sharp left", "left", "slight left", "straight", "slight right", "right", "sharp right",
    "uturn",
)
# fmt: on
_DEPART, _ARRIVE, _TURN, _NEW_NAME, _CONTINUE, _FORK, _ON_RAMP, _OFF_RAMP, _MERGE, _CIRCLE = range(
    10
)
_STRAIGHT, _U_TURN = TURNS.index("straight"), TURNS.index("uturn")

MANOEUVRE = np.dtype(
    [
        ("stretch", "i4"),  # the one that it leads into
        ("action", "i4"),
        ("turn", "i4"),
        ("name", "i4"),  # like ref, an index into the ways' texts, or NONE
        ("ref", "i4"),
        ("road_class", "i4"),
        ("road_flags", "i4"),
        ("exit", "i4"),
        ("bearing_before_deg", "i4"),
        ("bearing_after_deg", "i4"),
        ("distance_m", "f8"),  # to the next manoeuvre
        ("duration_s", "f8"),
    ]
)

_LOOK_AHEAD_M = 15  # a road's direction is judged over this distance, not by its first kink
_STRAIGHT_DEG, _SLIGHT_DEG, _SHARP_DEG = 20, 45, 135
_LEAST_NAMED_M = 30
_RIVAL_DEG = 25  # another road that is within this of being as straight could be taken by mistake


class _Road(NamedTuple):
    name: int
    ref: int
    road_class: int
    flags: int


@kernel
def find_manoeuvres(network: Network, stretches: Array, found: Array) -> int:
    """Write a leg's manoeuvres into zeroed records, from departure to arrival, and count them."""
    count, came_by = 0, NONE
    before = announced = _Road(signed(NONE), signed(NONE), signed(NONE), signed(0))
    for index in range(max(1, len(stretches)) + 1):
        edge = signed(stretches[index].edge) if index < len(stretches) else signed(NONE)
        road = before if edge == NONE else _road(network, edge)
        action, turn = NONE, _STRAIGHT
        if index == 0 or edge == NONE:
            action = _ARRIVE if index else _DEPART
        elif edge == came_by ^ 1:
            action, turn = _CONTINUE, _U_TURN
        elif before.flags & ROUNDABOUT and found[count - 1].action == _CIRCLE:
            # One manoeuvre covers the roundabout, and is named after the road that leaves it.
            found[count - 1].exit += not road.flags & ROUNDABOUT or _has_way_off(network, came_by)
            announced = _announce(found[count - 1], road)
        else:
            action, turn = _choice(network, came_by, edge, before, road, announced)

        if action != NONE and action != _ARRIVE and count and _is_fleeting(found[count - 1]):
            count -= 1
            found[count - 1].distance_m += found[count].distance_m
            found[count - 1].duration_s += found[count].duration_s
            found[count].distance_m = found[count].duration_s = 0
            announced = road
            if action == _NEW_NAME and road.name == found[count - 1].name:
                action = NONE
        if action != NONE:
            step = found[count]
            step.stretch, step.action, step.turn = min(index, len(stretches)), action, turn
            announced = _announce(step, road)
            if came_by != NONE:
                back = _bearing_deg(network, came_by ^ 1, 1 - stretches[index - 1].end)
                step.bearing_before_deg = round(back + 180) % 360
            if edge != NONE:
                step.bearing_after_deg = (
                    round(_bearing_deg(network, edge, stretches[index].start)) % 360
                )
            count += 1
        if edge != NONE:
            found[count - 1].distance_m += stretches[index].length_m
            found[count - 1].duration_s += stretches[index].duration_s
        came_by, before = edge, road
    return count


@kernel
def turn_by_angle(angle_deg: float) -> int:
    """An index into TURNS. The angle is positive to the right."""
    size_deg = abs(angle_deg)
    size = (size_deg >= _STRAIGHT_DEG) + (size_deg >= _SLIGHT_DEG) + (size_deg >= _SHARP_DEG)
    return _STRAIGHT + (size if angle_deg > 0 else -size)


@inline
def _choice(
    network: Network, came_by: int, edge: int, before: _Road, road: _Road, announced: _Road
) -> tuple[int, int]:
    """The action and turn at a junction. The action is NONE if the road just goes on."""
    gained, lost = road.flags & ~before.flags, before.flags & ~road.flags
    stays = _continues(road, before) or _continues(road, announced)
    heading_deg = _bearing_deg(network, came_by ^ 1, 0.0) + 180
    angle_deg = _angle_deg(network, heading_deg, edge)
    is_slight = abs(angle_deg) < _SLIGHT_DEG
    turn = turn_by_angle(angle_deg)
    if gained & ROUNDABOUT:
        return _CIRCLE, turn
    if (gained | lost) & FERRY or lost & ROUNDABOUT:
        return _TURN, turn
    if before.flags & road.flags & MOTORWAY and lost & LINK:
        return _MERGE, turn

    has_choice, gap_deg = False, math.inf  # from the nearest rival
    junction = network.edges.head[came_by]
    for index in range(network.turns.first_exit[junction], network.turns.first_exit[junction + 1]):
        way_on = signed(network.turns.exits[index])
        if way_on == edge or way_on == came_by ^ 1:
            continue
        has_choice, other = True, _road(network, way_on)
        is_lesser = other.flags & ~road.flags & (MINOR | LINK)
        # A named road that only curves at a junction is still plainly the way on.
        is_plain = stays and is_slight and not gained & LINK and not _continues(other, before)
        if not (is_lesser or is_plain):
            other_deg = _angle_deg(network, heading_deg, way_on)
            if abs(other_deg) < abs(angle_deg) + _RIVAL_DEG and abs(angle_deg - other_deg) < abs(
                gap_deg
            ):
                gap_deg = angle_deg - other_deg

    has_rival = gap_deg != math.inf
    if has_rival and is_slight:
        turn = _STRAIGHT + (1 if gap_deg > 0 else -1)
    if gained & LINK and (road.flags | before.flags) & MOTORWAY:
        return _OFF_RAMP if before.flags & MOTORWAY else _ON_RAMP, turn
    if has_rival:
        return _CONTINUE if stays else _FORK if is_slight else _TURN, turn
    if not stays and (_is_named(road) or (has_choice and not is_slight and _is_named(before))):
        return _NEW_NAME if is_slight else _TURN, turn
    return NONE, turn


@inline
def _is_fleeting(step: np.record) -> bool:
    """A name that lasts a few metres is not worth saying."""
    return bool(step.action == _NEW_NAME and step.distance_m < _LEAST_NAMED_M)


@inline
def _has_way_off(network: Network, came_by: int) -> bool:
    """Whether a road, not just a driveway or a path, leaves the roundabout after this edge."""
    junction = network.edges.head[came_by]
    for index in range(network.turns.first_exit[junction], network.turns.first_exit[junction + 1]):
        if not network.edges.flags[network.turns.exits[index] >> 1] & (ROUNDABOUT | MINOR):
            return True
    return False


@inline
def _announce(step: np.record, road: _Road) -> _Road:
    step.name, step.ref, step.road_class, step.road_flags = road
    return road


@inline
def _road(network: Network, directed_edge: int) -> _Road:
    ways, way = network.ways, network.edges.way[directed_edge >> 1]
    name, ref, first_byte = signed(ways.name[way]), signed(ways.ref[way]), ways.texts.first_byte
    return _Road(
        name if first_byte[name + 1] > first_byte[name] else NONE,
        ref if first_byte[ref + 1] > first_byte[ref] else NONE,
        signed(ways.road_class[way]),
        signed(network.edges.flags[directed_edge >> 1]),
    )


@inline
def _is_named(road: _Road) -> bool:
    return road.name != NONE or road.ref != NONE


@inline
def _continues(road: _Road, before: _Road) -> bool:
    if road.name != NONE and before.name != NONE:
        return road.name == before.name
    return road.ref != NONE and road.ref == before.ref


@inline
def _angle_deg(network: Network, heading_deg: float, directed_edge: int) -> float:
    """The turn into an edge, positive to the right."""
    return (_bearing_deg(network, directed_edge, 0.0) - heading_deg + 180) % 360 - 180


@inline
def _bearing_deg(network: Network, directed_edge: int, start: float) -> float:
    """The direction of an edge from a fraction of its length on."""
    end = start + _LOOK_AHEAD_M / max(network.edges.length_m[directed_edge], _LOOK_AHEAD_M)
    if directed_edge & 1:
        start, end = 1 - start, 1 - end
    lat, lon = point_at(network.shapes, directed_edge >> 1, start)
    next_lat, next_lon = point_at(network.shapes, directed_edge >> 1, end)
    east = ((next_lon - lon + 180) % 360 - 180) * math.cos(math.radians(lat))
    return math.degrees(math.atan2(east, next_lat - lat))
