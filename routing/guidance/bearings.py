"""The directions in which edges run, in degrees clockwise from north."""

import math

from routing.guidance.turns import angle_between_deg
from routing.network.model import Network
from routing.network.shapes import point_at
from routing.support.arrays import Array
from routing.support.jit import helper, inline

_LOOK_AHEAD_M = 15  # a road's direction is judged over this distance, not by its first kink


@helper
def bearing_deg(network: Network, directed_edge: int, start: float) -> float:
    """The direction of an edge, from the fraction `start` of its length on."""
    end = start + _LOOK_AHEAD_M / max(network.edges.length_m[directed_edge], _LOOK_AHEAD_M)
    if directed_edge & 1:
        start, end = 1 - start, 1 - end
    lat, lon = point_at(network.shapes, directed_edge >> 1, start)
    next_lat, next_lon = point_at(network.shapes, directed_edge >> 1, end)
    east = angle_between_deg(lon, next_lon) * math.cos(math.radians(lat))
    return math.degrees(math.atan2(east, next_lat - lat))


@inline
def start_bearing_deg(network: Network, bearing_cache: Array, directed_edge: int) -> float:
    """The direction in which an edge leaves its intersection.

    `bearing_cache` holds the result by directed edge, and 0 where it has not been worked out yet.
    """
    if bearing_cache[directed_edge] == 0:
        bearing_cache[directed_edge] = bearing_deg(network, directed_edge, 0.0)
    return float(bearing_cache[directed_edge])
