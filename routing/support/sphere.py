"""Distances and directions on the Earth, taken as a sphere. Points are rows of lat, lon."""

import functools
import math

import numpy as np

from routing.support.arrays import Array

EARTH_RADIUS_M = 6_371_009  # This is the mean radius, as in OSMnx.
DEGREE_M = math.radians(EARTH_RADIUS_M)  # This is the length of a degree of latitude.
E7 = 10_000_000  # OSM stores whole multiples of 1e-7 degrees.

# The Hilbert curve fills a grid of 24 bits each way. One look-up in a table handles 6 of them.
_CURVE_BITS, _STEP_BITS = 24, 6


def distance_m(a_deg: Array, b_deg: Array) -> Array:
    """Great-circle distances, by the haversine formula."""
    a, b = np.radians(a_deg), np.radians(b_deg)
    haversine = np.sin((b - a) / 2) ** 2
    central = haversine[..., 0] + np.cos(a[..., 0]) * np.cos(b[..., 0]) * haversine[..., 1]
    return np.asarray(2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(np.minimum(central, 1))))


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


def to_degrees(xyz: Array) -> Array:
    """The inverse of `to_xyz_m`. Means taken in space are right across longitude 180."""
    x, y, z = xyz[..., 0], xyz[..., 1], xyz[..., 2]
    return np.asarray(
        np.degrees(np.stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)], axis=-1))
    )


def hilbert_order(points: Array) -> Array:
    """The order of points along a Hilbert curve, which keeps neighbours close in memory."""
    if not len(points):
        return np.zeros(0, np.int64)
    x, y = (axis.astype(np.float64) - axis.min() for axis in points.T)
    scale = (2**_CURVE_BITS - 1) / max(x.max(), y.max(), 1e-9)
    x, y = (x * scale).astype(np.int32), (y * scale).astype(np.int32)
    digits, orientations = _hilbert_tables()
    position, orientation, mask = np.zeros(len(x), np.int64), 0, 2**_STEP_BITS - 1
    for shift in range(_CURVE_BITS - _STEP_BITS, -1, -_STEP_BITS):
        square = orientation | (x >> shift & mask) << _STEP_BITS | y >> shift & mask
        position, orientation = (
            position << 2 * _STEP_BITS | digits.take(square),
            orientations.take(square),
        )
    return np.argsort(position, kind="stable")


@functools.cache
def _hilbert_tables() -> tuple[Array, Array]:
    """Two tables for a grid of 64 by 64 squares, indexed by `orientation | x << 6 | y`.

    The first has each square's position along the curve. The second has the orientation of the
    curve within that square: whether its axes are swapped and flipped, in the bits above x.
    """
    square, side = np.arange(4 << 2 * _STEP_BITS), 2**_STEP_BITS
    swapped, flipped = square // side**2 & 1, square // side**2 >> 1
    digits = np.zeros_like(square)
    for bit in reversed(range(_STEP_BITS)):
        x, y = (square // side >> bit & 1) ^ flipped, (square >> bit & 1) ^ flipped
        x, y = np.where(swapped, y, x), np.where(swapped, x, y)
        digits = digits << 2 | 3 * x ^ y
        swapped, flipped = swapped ^ (y == 0), flipped ^ (x > y)
    return digits, (flipped << 1 | swapped).astype(np.int32) * side**2
