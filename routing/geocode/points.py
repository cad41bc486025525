"""Geometry of single points.

A look-up handles too few points for the array functions of `support/sphere.py` to pay off.
"""

import math

from routing.support.arrays import Array
from routing.support.sphere import DEGREE_M, E7

Point = tuple[float, float]
"""Latitude and longitude in degrees."""


def point_at(points_e7: Array, row: int) -> Point:
    return points_e7.item(row, 0) / E7, points_e7.item(row, 1) / E7


def distance_m(a: Point, b: Point) -> float:
    """The distance on a flat map, which is close to the truth for nearby points."""
    east_deg = math.remainder(b[1] - a[1], 360) * math.cos(math.radians(a[0]))
    return DEGREE_M * math.hypot(b[0] - a[0], east_deg)


def between(a: Point, b: Point, share: float) -> Point:
    """The point at this `share` of the way from `a` to `b`, also across the 180th meridian."""
    lon = math.remainder(a[1] + share * math.remainder(b[1] - a[1], 360), 360)
    return round(a[0] + share * (b[0] - a[0]), 7), round(lon, 7)
