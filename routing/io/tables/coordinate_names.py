"""Which names of columns stand for a latitude or a longitude."""

import re
from typing import NamedTuple

from anyascii import anyascii

LATITUDE_NAMES = ("lat", "latitude", "latitud", "latitudine", "breitengrad", "breedtegraad")
LONGITUDE_NAMES = (
    "lon", "lng", "long", "longitude", "longitud", "longitudine", "langengrad", "laengengrad",
    "lengtegraad",
)  # fmt: skip

_AXES = (
    dict.fromkeys(LATITUDE_NAMES, "lat")
    | dict.fromkeys(LONGITUDE_NAMES, "lon")
    | dict.fromkeys(("y", "ycoord", "northing"), "y")
    | dict.fromkeys(("x", "xcoord", "easting"), "x")
)
# Any word may stand beside "lat". Beside "x" it must be one of these: pandas ends the names that
# clash in a merge with _x and _y, and size_x is no place either.
_SPATIAL_WORDS = {
    "point", "coord", "coords", "coordinate", "coordinates", "koordinate", "gps", "geo", "wgs",
    "wgs84", "centroid", "pos", "position", "loc", "location", "stop", "station",
}  # fmt: skip
_MAX_CHARACTERS = 100


class CoordinateName(NamedTuple):
    """What the name of a column of coordinates says."""

    axis: str
    """lat, lon, y or x."""
    qualifiers: tuple[str, ...]
    """The other words of the name, such as "stop" in stop_lat. A pair of columns shares them."""


def words_of(name: str) -> list[str]:
    """A name's words in ASCII lower case, without what is in brackets.

    A capital starts a word, as in stopLat.
    """
    text = re.sub(r"\(.*?\)|\[.*?]", "", anyascii(name[:_MAX_CHARACTERS]))
    return re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())


def coordinate_named(name: str) -> CoordinateName | None:
    """What a column such as `start station latitude` or `POINT_X` holds, if it is a coordinate."""
    words = words_of(name)
    for axes in (("lat", "lon"), ("y", "x")):
        axis_words = [word for word in words if _AXES.get(word) in axes]
        qualifiers = tuple(word for word in words if word not in axis_words)
        is_spatial = "lat" in axes or not qualifiers or not _SPATIAL_WORDS.isdisjoint(qualifiers)
        if len(axis_words) == 1 and is_spatial:
            return CoordinateName(_AXES[axis_words[0]], qualifiers)
        if axis_words:
            return None
    return None


def coordinate_pairs(coordinates: dict[int, CoordinateName]) -> list[tuple[int, int]]:
    """The columns of latitude and longitude that belong together, of the plainest kind there is.

    So `lat` and `lon` count before `depot_lat` and `depot_lon`, and those before `y` and `x`.
    """
    for north, east in (("lat", "lon"), ("y", "x")):
        pairs = [
            (north_column, east_column)
            for north_column, (axis, qualifiers) in coordinates.items()
            if axis == north
            for east_column, other in coordinates.items()
            if other == (east, qualifiers)
        ]
        if pairs:
            return [pair for pair in pairs if not coordinates[pair[0]].qualifiers] or pairs
    return []
