"""The world's towns and states by name, for checking those that a map does not name.

profiles/countries.py reads the list of towns and holds their positions. The names are indexed here,
once, and kept in the cache.
"""

import csv
import functools
import json
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from routing.geocode.index import FULL, Lexicon
from routing.geocode.lexicon import KeyFinder, build_lexicon
from routing.geocode.points import Point
from routing.geocode.text.spelling import normalized_keys
from routing.geocode.text.tokens import Token
from routing.profiles.countries import (
    cached_town_data,
    countries,
    geonames_file,
    read_towns_json,
    straight_distances_m,
    town_positions,
)
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Float32s, Int32s
from routing.support.sphere import to_xyz_m

# A town is taken for a disc whose area grows with its people: 100,000 of them reach 8 km.
_LEAST_REACH_M = 2000
_REACH_PER_ROOT_OF_PEOPLE_M = 20
_POSTAL_MARGIN_M = 15_000  # farms and suburbs go by the name of a town beyond its edge
# A point may lie in the state or country of any of its few nearest towns.
_REGION_TOWNS = 5
_REGION_REACH_M = 200_000

# The code that the cached names depend on.
_SOURCE_FILES = (
    "geocode/towns.py",
    "geocode/towns.toml",
    "geocode/index.py",
    "geocode/lexicon.py",
    "geocode/text/spelling.py",
)


@stored(version=1)
class _TownNames(NamedTuple):
    town_keys: Lexicon
    """Its targets are towns, by their position in the list."""
    region: Int32s
    """For each town, the id of its region, which is a state or province with its country."""
    region_keys: Lexicon
    """Its targets are regions, found by the names and codes of their states and countries."""
    reach_m: Float32s
    """For each town, the radius of the disc that it is taken to be."""
    northwards: Int32s
    """The towns, sorted from south to north."""
    northwards_z_m: Float32s
    """For each of `northwards`, its height above the plane of the equator."""


class TownFinder:
    """Finds towns and regions by name, as arrays of ids, and relates them to a point."""

    def __init__(self) -> None:
        self._xyz_m = town_positions().xyz_m
        self._names = cached_town_data("names", _build_names, _SOURCE_FILES).to(_TownNames)
        self._town_keys = KeyFinder(self._names.town_keys)
        self._region_keys = KeyFinder(self._names.region_keys)
        self._longest_reach_m = float(self._names.reach_m.max())

    def towns(self, name: Sequence[Token]) -> Array:
        return self._town_keys.targets_of(name)

    def regions(self, name: Sequence[Token]) -> Array:
        return self._region_keys.targets_of(name)

    def within(self, towns: Array, regions: Array) -> Array:
        """Those of the towns that lie in any of the regions."""
        is_inside = (self._names.region[towns, None] == regions).any(axis=1)
        return np.asarray(towns[is_inside])

    def any_reaches(self, towns: Array, point: Point) -> bool:
        """Whether an address at this point could go by the name of one of the towns."""
        beyond_m = self._beyond_edge_m(towns, point)
        if (beyond_m <= 0).any():
            return True
        within_margin = towns[beyond_m <= _POSTAL_MARGIN_M]
        if not len(within_margin):
            return False
        # A suburb may go by its city's name, but not the city by its suburb's.
        reach_m, nearby = self._names.reach_m, self._around(point, self._longest_reach_m)
        covering = nearby[self._beyond_edge_m(nearby, point) <= 0]
        return bool(reach_m[covering].max(initial=0) <= reach_m[within_margin].max())

    def may_lie_in(self, regions: Array, point: Point) -> bool:
        """Whether any of the few towns nearest to the point is in one of the regions."""
        towns = self._around(point, _REGION_REACH_M)
        nearest = towns[np.argsort(self._beyond_edge_m(towns, point))[:_REGION_TOWNS]]
        return len(self.within(nearest, regions)) > 0

    def has_one_in_country_of(self, regions: Array, point: Point) -> bool:
        """Whether any of the regions is in the same country as the town nearest to the point."""
        towns = np.flatnonzero(np.isin(self._names.region, regions))
        (country,) = countries([point[0]], [point[1]])
        letters = town_positions().country_letters[towns]
        return bool((letters == list(country.encode())).all(axis=1).any())

    def _beyond_edge_m(self, towns: Array, point: Point) -> Array:
        """How far the point lies outside each town's disc. It is negative for a point inside."""
        distances_m = straight_distances_m(self._xyz_m[towns], to_xyz_m(np.array(point)))
        return np.asarray(distances_m - self._names.reach_m[towns])

    def _around(self, point: Point, radius_m: float) -> Array:
        """The towns whose centres are within this radius of the point."""
        point_m = to_xyz_m(np.array(point))
        band_m = np.array([point_m[2] - radius_m, point_m[2] + radius_m], np.float32)
        start, stop = self._names.northwards_z_m.searchsorted(band_m)
        towns = self._names.northwards[start:stop]
        return np.asarray(towns[straight_distances_m(self._xyz_m[towns], point_m) <= radius_m])


@functools.cache
def town_finder() -> TownFinder:
    """The one finder of this process."""
    return TownFinder()


def _build_names() -> _TownNames:
    towns = json.loads(read_towns_json())
    further_names = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    country_lines = geonames_file("countries.csv").read_text(encoding="utf-8").splitlines()
    country_names = {
        code: [code, name, *further_names["countries"].get(code, "").split(",")]
        for code, name in csv.reader(country_lines)
    }

    def other_names(table: str, country: str, name: str) -> list[str]:
        names: str = further_names[table].get(country, {}).get(name, "")
        return names.split(",")

    # Each new pair of country and state gets the next id.
    regions: dict[tuple[str, str], int] = defaultdict(lambda: len(regions))
    region = [regions[town["country_code"], town.get("state", "")] for town in towns]
    town_names = [
        [town["city"], *other_names("towns", town["country_code"], town["city"])] for town in towns
    ]
    region_names = [
        [state, *other_names("states", country, state), *country_names.get(country, [])]
        for country, state in regions
    ]
    population = np.array([town["population"] for town in towns])
    z_m = town_positions().xyz_m[:, 2]
    return _TownNames(
        town_keys=_lexicon(town_names),
        region=np.array(region),
        region_keys=_lexicon(region_names),
        reach_m=_LEAST_REACH_M + _REACH_PER_ROOT_OF_PEOPLE_M * np.sqrt(population),
        northwards=np.argsort(z_m),
        northwards_z_m=np.sort(z_m),
    )


def _lexicon(names: list[list[str]]) -> Lexicon:
    """A lexicon in which each position of the list is found by the names at that position."""
    key_sets = [
        {key: FULL for name in row_names if name for key in normalized_keys(name)}
        for row_names in names
    ]
    rows = np.arange(len(names))
    return build_lexicon(key_sets, rows, rows)
