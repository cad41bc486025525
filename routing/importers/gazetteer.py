"""The tables of all that can be looked up in a map, from which `routing.geocode` builds its index.

A *feature* is a point with a description and an address. `osm/addresses.py` fills these tables from
an OSM file, and `lines/street_index.py` from the names of a network's streets.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from routing.importers.osm.names import FeatureKind
from routing.support.arrays import Array

# The columns of a feature's `address`.
(
    ADDR_NUMBER,
    ADDR_STREET_NUMBER,
    ADDR_STREET,
    ADDR_PLACE,
    ADDR_TOWN,
    ADDR_POSTCODE,
    ADDR_SUBURB,
    ADDR_DISTRICT,
    ADDR_STATE,
) = range(9)


class StringPool(dict[str, int]):
    """Gives each distinct string a number, in order of arrival."""

    def __missing__(self, string: str) -> int:
        self[string] = len(self)
        return self[string]

    def numbered(self, strings: Sequence[str]) -> Array:
        return np.array([self[string] for string in strings], np.int32)


class Description(NamedTuple):
    """What a feature is called, and what it is. Many features may share one."""

    names: tuple[str, ...]
    """The main name comes first."""
    kind: FeatureKind | None
    category: str
    """A tag value such as "village", "station" or "hotel"."""
    road_numbers: tuple[str, ...] = ()

    @property
    def main_name(self) -> str:
        return self.names[0] if self.names else ""


class GazetteerFeatures(NamedTuple):
    """A table with a row for each feature."""

    points_deg: Array
    """Rows of lat, lon."""
    description: Array
    """An index into `Gazetteer.descriptions`."""
    address: Array
    """The columns ADDR_NUMBER to ADDR_STATE, each holding a number from `Gazetteer.strings`."""

    def take(self, rows: Array) -> "GazetteerFeatures":
        return GazetteerFeatures(*(column[rows] for column in self))

    @classmethod
    def join(cls, parts: Sequence["GazetteerFeatures"]) -> "GazetteerFeatures":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Boundary(NamedTuple):
    """An administrative area."""

    names: list[str]
    level: int
    """Its `admin_level`."""
    shape: Any
    """A shapely area with latitude as x, or None if the extract cuts it."""


class Gazetteer(NamedTuple):
    """All that can be looked up in a map."""

    strings: StringPool
    """Number 0 is the empty string."""
    descriptions: list[Description]
    """Number 0 is for the features that have no name."""
    houses: GazetteerFeatures
    interpolated: GazetteerFeatures
    """The houses that `addr:interpolation` lines stand for."""
    places: GazetteerFeatures
    """Everything that has a name, except roads."""
    roads: GazetteerFeatures
    """Evenly spaced points along named and numbered roads."""
    road_lengths_m: Array
    """For each row of `roads`, the length of road that it stands for."""
    junctions: GazetteerFeatures
    """A row for each name at each node where roads of different names meet."""
    junction_numbers: Array
    """For each row of `junctions`, a number that the rows of one junction share."""
    boundaries: list[Boundary]
    countries: list[str]
    """The values of `addr:country` that occur, among empty strings."""
