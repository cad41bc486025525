"""Coordinates in a system that the user names."""

from collections.abc import Callable

from routing.errors import InputError, quoted
from routing.support.arrays import Array

ToDegrees = Callable[[Array, Array], tuple[Array, Array]]
"""From x and y to longitude and latitude."""


def to_degrees_from(crs: str) -> ToDegrees:
    """The transformation from a coordinate reference system, such as EPSG:3067."""
    import pyproj

    try:
        return pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform
    except pyproj.exceptions.ProjError:
        raise InputError(f"Unknown CRS {quoted(crs)}.", "Give a code such as EPSG:3067.") from None
