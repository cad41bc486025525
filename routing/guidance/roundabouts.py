"""Where a leg leaves a roundabout, for those who announce that apart from entering it.

A `Step` covers a roundabout together with the road out of it. OSRM has a step for each.
"""

from routing.guidance.bearings import start_bearing_deg
from routing.guidance.roads import encoded, has_tag, road_of
from routing.guidance.turns import angle_between_deg, turn_by_angle
from routing.network.model import Network
from routing.profiles.road_flags import ROUNDABOUT
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import helper, kernel, signed

_MIN_ROTARY_M = 94  # once round a ring with a radius of 15 m, which is OSRM's threshold
_MAX_RING_EDGES = 100  # a ring that is mapped wrongly may never lead back to its start
_JUNCTION, _CIRCULAR = encoded("junction"), encoded("circular")


@kernel
def roundabout_exit(
    network: Network, bearing_cache: Array, stretches: Array, start_row: int
) -> tuple[int, int, float, float, int, int, int]:
    """Follow a leg from the manoeuvre at a roundabout to the place where it leaves the ring.

    Args:
        network: The network, pinned.
        bearing_cache: As for `start_bearing_deg`.
        stretches: The leg's STRETCH records.
        start_row: The row at which the manoeuvre starts, among the leg's own points.

    Returns:
        The result of `_rotary_name`; the exit's row, or NONE if the leg ends on the ring; the
        distance and the time to there; the bearings before and after it; and its turn.
    """
    index, distance_m, duration_s = 0, 0.0, 0.0
    while index < len(stretches) and stretches[index].point < start_row:
        index += 1
    while index < len(stretches) and network.edges.flags[stretches[index].edge >> 1] & ROUNDABOUT:
        distance_m += stretches[index].length_m
        duration_s += stretches[index].duration_s
        index += 1
    if index == 0:
        return NONE, NONE, 0.0, 0.0, 0, 0, 0
    ring_edge = signed(stretches[index - 1].edge)
    name = _rotary_name(network, ring_edge)
    if index == len(stretches):
        return name, NONE, 0.0, 0.0, 0, 0, 0
    before_deg = start_bearing_deg(network, bearing_cache, ring_edge ^ 1) + 180
    after_deg = start_bearing_deg(network, bearing_cache, signed(stretches[index].edge))
    turn = turn_by_angle(angle_between_deg(before_deg, after_deg))
    row = signed(stretches[index].point)
    return name, row, distance_m, duration_s, round(before_deg) % 360, round(after_deg) % 360, turn


@helper
def _rotary_name(network: Network, ring_edge: int) -> int:
    """The ring's name as an index into the ways' texts if it is a rotary, and otherwise NONE.

    A rotary is a large ring whose name none of its roads has, or a named `junction=circular`.
    """
    turns, edges, name = network.turns, network.edges, road_of(network, ring_edge).name
    way = signed(edges.way[ring_edge >> 1])
    if name == NONE or has_tag(network.ways.tags, way, _JUNCTION, _CIRCULAR):
        return name
    edge, length_m = ring_edge, 0.0
    for _ in range(_MAX_RING_EDGES):
        length_m += edges.length_m[edge]
        junction, next_edge = edges.head[edge], ring_edge
        for row in range(turns.first_exit[junction], turns.first_exit[junction + 1]):
            exit_edge = signed(turns.exits[row])
            if not edges.flags[exit_edge >> 1] & ROUNDABOUT:
                if network.ways.name[edges.way[exit_edge >> 1]] == name:
                    return NONE
            elif exit_edge != edge ^ 1:
                next_edge = exit_edge
        if next_edge == ring_edge:
            break
        edge = next_edge
    return name if length_m > _MIN_ROTARY_M else NONE
