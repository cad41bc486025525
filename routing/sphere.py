"""Distances and directions on the Earth, taken as a sphere. Points are rows of lat, lon."""

import math

import numpy as np

from routing.arrays import Array

EARTH_RADIUS_M = 6_371_009  # the mean radius, as in OSMnx
DEGREE_M = math.radians(EARTH_RADIUS_M)
E7 = 10_000_000  # OSM stores whole multiples of 1e-7 degrees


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


def morton_order(points: Array) -> Array:
    """An order along a space-filling curve, which keeps neighbours close in memory."""
    if not len(points):
        return np.zeros(0, np.int64)
    shifted = points.astype(np.float64) - points.min(axis=0)
    cells = (shifted * ((2**31 - 1) / max(shifted.max(), 1e-9))).astype(np.int64)
    for shift, mask in _BIT_SPREADING:
        cells = (cells | cells << shift) & mask
    return np.argsort(cells[:, 0] << 1 | cells[:, 1], kind="stable")


_BIT_SPREADING = (
    (16, 0x0000FFFF0000FFFF),
    (8, 0x00FF00FF00FF00FF),
    (4, 0x0F0F0F0F0F0F0F0F),
    (2, 0x3333333333333333),
    (1, 0x5555555555555555),
)
