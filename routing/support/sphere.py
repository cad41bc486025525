"""Distances and directions on the Earth, taken as a sphere. Points are rows of lat, lon."""

import functools
import math

import numpy as np

from routing.support.arrays import Array

EARTH_RADIUS_M = 6_371_009  # the mean radius, as in OSMnx
DEGREE_M = math.radians(EARTH_RADIUS_M)
E7 = 10_000_000  # OSM stores whole multiples of 1e-7 degrees

_CURVE_BITS, _STEP_BITS = 24, 6


def distance_m(a_deg: Array, b_deg: Array) -> Array:
    """Great-circle distances, by the haversine formula."""
    a, b = np.radians(a_deg), np.radians(b_deg)
    haversine = np.sin((b - a) / 2) ** 2
    both = haversine[..., 0] + np.cos(a[..., 0]) * np.cos(b[..., 0]) * haversine[..., 1]
    return np.asarray(2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(np.minimum(both, 1))))


def bearing_deg(a_deg: Array, b_deg: Array) -> Array:
    """Compass directions from a to a nearby b: 0 is north, 90 east."""
    east = signed_deg(b_deg[..., 1] - a_deg[..., 1]) * np.cos(np.radians(a_deg[..., 0]))
    return np.asarray(np.degrees(np.arctan2(east, b_deg[..., 0] - a_deg[..., 0])) % 360)


def signed_deg(angle_deg: Array) -> Array:
    """The same angles, between -180 and 180."""
    return near_deg(angle_deg, 0)


def near_deg(lon_deg: Array, centre_deg: Array | float) -> Array:
    """The same longitudes, moved by whole turns to lie within half a turn of a centre."""
    return np.asarray(lon_deg - 360 * np.rint((lon_deg - centre_deg) / 360))


def to_xyz_m(points_deg: Array) -> Array:
    """Points in space. The chord between two never exceeds their great-circle distance."""
    lat, lon = np.radians(points_deg[..., 0]), np.radians(points_deg[..., 1])
    unit = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)
    return np.asarray(EARTH_RADIUS_M * unit)


def hilbert_order(points: Array) -> Array:
    """An order along a space-filling curve, which keeps neighbours close in memory."""
    if not len(points):
        return np.zeros(0, np.int64)
    x, y = (axis.astype(np.float64) - axis.min() for axis in points.T)
    scale = (2**_CURVE_BITS - 1) / max(x.max(), y.max(), 1e-9)
    x, y = (x * scale).astype(np.int32), (y * scale).astype(np.int32)
    digits, turns = _curve_steps()
    place, turn, mask = np.zeros(len(x), np.int64), 0, 2**_STEP_BITS - 1
    for shift in range(_CURVE_BITS - _STEP_BITS, -1, -_STEP_BITS):
        square = turn | (x >> shift & mask) << _STEP_BITS | y >> shift & mask
        place, turn = place << 2 * _STEP_BITS | digits.take(square), turns.take(square)
    return np.argsort(place, kind="stable")


@functools.cache
def _curve_steps() -> tuple[Array, Array]:
    """By the curve's turn and a square of a small grid: its place, and the turn within it."""
    square, side = np.arange(4 << 2 * _STEP_BITS), 2**_STEP_BITS
    swapped, flipped = square // side**2 & 1, square // side**2 >> 1
    digits = np.zeros_like(square)
    for bit in reversed(range(_STEP_BITS)):
        x, y = (square // side >> bit & 1) ^ flipped, (square >> bit & 1) ^ flipped
        x, y = np.where(swapped, y, x), np.where(swapped, x, y)
        digits = digits << 2 | 3 * x ^ y
        swapped, flipped = swapped ^ (y == 0), flipped ^ (x > y)
    return digits, (flipped << 1 | swapped).astype(np.int32) * side**2
