"""The plane in which lines were drawn, and where its points lie on the Earth.

Lines are joined in that plane, since only there is a segment straight: one of 10 km bends by metres
in another projection. Lengths and gaps are measured on the Earth.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pyproj

from routing.support.arrays import Array
from routing.support.sphere import EARTH_RADIUS_M, near_deg, signed_deg

_WGS_84 = pyproj.Geod(ellps="WGS84")


class Plane(NamedTuple):
    """A CRS, with its x scaled so that both axes have about the same unit."""

    to_wgs_84: pyproj.Transformer
    x_scale: float

    @classmethod
    def of(cls, crs: Any, coordinates: Array) -> tuple["Plane", Array]:
        """The plane of these rows of x, y, and the same points in it.

        Raises:
            ProjError: The CRS has no place on the Earth.
        """
        to_wgs_84 = pyproj.Transformer.from_crs(crs, "epsg:4326", always_xy=True)
        if not crs.is_geographic:
            return cls(to_wgs_84, 1), coordinates
        # Longitudes run on past 180, so that a line which crosses it stays in one piece.
        lon, lat = near_deg(coordinates[:, 0], coordinates[0, 0]), coordinates[:, 1]
        x_scale = max(math.cos(math.radians(lat.mean())), 0.01)
        return cls(to_wgs_84, x_scale), np.column_stack([lon * x_scale, lat])

    def to_degrees(self, xy: Array) -> Array:
        """Rows of lat, lon. They are not finite where the CRS puts a point nowhere."""
        lon, lat = self.to_wgs_84.transform(xy[:, 0] / self.x_scale, xy[:, 1])
        with np.errstate(invalid="ignore"):
            return np.column_stack([lat, signed_deg(lon)])


def on_ellipsoid_m(points_deg: Array) -> Array:
    """Points in space, on the ellipsoid on which a GIS measures. A sphere is up to 0.5% off."""
    lat, lon = np.radians(points_deg).T
    sin_lat = np.sin(lat)
    normal_m = _WGS_84.a / np.sqrt(1 - _WGS_84.es * sin_lat**2)
    from_axis_m, north_m = normal_m * np.cos(lat), normal_m * (1 - _WGS_84.es) * sin_lat
    return np.column_stack([from_axis_m * np.cos(lon), from_axis_m * np.sin(lon), north_m])


def surface_distances_m(a_m: Array, b_m: Array) -> Array:
    """The distances between points from `on_ellipsoid_m`, along the ground."""
    chords_m = norms(b_m - a_m)
    diameter_m = 2 * EARTH_RADIUS_M
    return np.asarray(diameter_m * np.arcsin(np.minimum(chords_m / diameter_m, 1)))


def norms(vectors: Array) -> Array:
    """The length of each row. It is several times quicker than `np.linalg.norm`."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))
