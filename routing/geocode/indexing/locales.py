"""Which town, postcode and other areas each feature lies in.

An area is known by the text id of its name, and 0 stands for none. A feature's town is the first of
these that exists:

1. `addr:city`, on the address itself or on one nearby;
2. the enclosing municipality;
3. the nearest city, town, village or hamlet, weighted by its size;
4. the enclosing county, or else an `addr:city` that is further off.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from routing.geocode.index import (
    HAS_OUTLINE,
    REWORDED,
    SETTLEMENT,
    STATE_OR_COUNTRY,
    UNKNOWN_EXTENT,
)
from routing.geocode.indexing.keys import town_keys
from routing.geocode.indexing.proximity import distinct_rows, grouped_xyz_m, nearest
from routing.importers.gazetteer import ADDR_TOWN, Gazetteer, GazetteerFeatures
from routing.importers.osm.names import DISTRICT_REACH_M, TOWN_REACH_M
from routing.support.arrays import Array

_MAX_STATE_LEVEL = 4  # levels are values of OSM's `admin_level`
_COUNTY_LEVELS = (6, 5)
_MUNICIPAL_LEVELS = (7, 8)
_SAME_STREET_REACH_M = 500
_NEIGHBOUR_REACH_M = 250
_LAST_RESORT_REACH_M = 5000

MIN_TAGS_TO_TRUST = 5
"""A town or postcode that fewer addresses give may be a mistake, and must not spread."""


class Locales(NamedTuple):
    """The distinct combinations of areas, and what is known of each area."""

    of_feature: Array
    """For each feature, its row of `table`."""
    table: Array
    """It becomes `AddressIndex.locales`."""
    flags: dict[int, int]
    """By area, its flags, such as `SETTLEMENT`."""
    names: dict[int, set[str]]
    """By area, all the names that it goes by."""


def find_locales(gazetteer: Gazetteer, features: GazetteerFeatures, name_group: Array) -> Locales:
    """The locale of each feature. Streets or places with the same name share a `name_group`."""
    areas = _Areas(gazetteer)
    by_level = areas.enclosing(features.points_deg)
    no_area = np.zeros(len(name_group), np.int32)
    # Tags and settlements spread to neighbours only within a zone.
    zone = _zone(by_level, no_area)
    municipality = _first_nonzero(
        [by_level.get(level, no_area) for level in _MUNICIPAL_LEVELS[::-1]]
    )
    points_m = grouped_xyz_m(features.points_deg, zone)

    # The columns are town, postcode, suburb, district and state.
    tags = features.address[:, ADDR_TOWN:].copy()
    tags[~areas.has_letters[tags[:, 0]], 0] = 0  # a town without letters is a mistake
    street_in_zone, _ = distinct_rows(np.column_stack([name_group, zone]))
    is_common = [(np.bincount(column) >= MIN_TAGS_TO_TRUST)[column] for column in tags.T]
    is_trusted = np.column_stack(is_common) & (tags > 0)
    _borrow(
        tags, tags > 0, grouped_xyz_m(features.points_deg, street_in_zone), _SAME_STREET_REACH_M
    )
    _borrow(tags, is_trusted, points_m, _NEIGHBOUR_REACH_M)
    tagged_town, postcode, suburb, district, state = tags.T

    settlement = areas.nearest_settlement(points_m, TOWN_REACH_M)
    counties = [by_level[level] for level in _COUNTY_LEVELS if level in by_level]
    town = _first_nonzero(
        [tagged_town, areas.everyday_names(municipality, settlement), settlement, *counties]
    )
    _borrow(town[:, None], is_trusted[:, :1], points_m, _LAST_RESORT_REACH_M)
    # Nearness is the weakest evidence. It may add a village to its municipality, or another
    # spelling to a tag, but never put a house into a second town.
    is_village = (municipality > 0) & ~np.isin(settlement, tagged_town)
    settlement = np.where(is_village | areas.are_namesakes(town, settlement), settlement, 0)
    quarters = [
        areas.nearest_settlement(points_m, {place: reach_m})
        for place, reach_m in (DISTRICT_REACH_M | {"hamlet": TOWN_REACH_M["hamlet"]}).items()
    ]
    town_parts = [by_level[level] for level in sorted(by_level) if level > _MUNICIPAL_LEVELS[-1]]
    main_district = _first_nonzero([suburb, *town_parts[::-1], *quarters, settlement])

    for column in (town, municipality, suburb, settlement, *quarters, *town_parts):
        areas.flag(column, SETTLEMENT)
    areas.flag(district, UNKNOWN_EXTENT)
    areas.flag(state, UNKNOWN_EXTENT | STATE_OR_COUNTRY)
    further_areas = [suburb, district, state, settlement, *quarters, *by_level.values()]
    table = np.column_stack(
        [town, postcode, main_district, *(column for column in further_areas if column.any())]
    )
    of_feature, first_rows = distinct_rows(table)
    return Locales(of_feature, table[first_rows], areas.flags, areas.names)


class _Areas:
    """Boundaries and settlements. Those with the same name count as one area."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self.flags: dict[int, int] = defaultdict(int)
        self.names: dict[int, set[str]] = defaultdict(set)
        for boundary in gazetteer.boundaries:
            extent = UNKNOWN_EXTENT if boundary.shape is None else HAS_OUTLINE
            self._add(
                boundary.names,
                extent | (STATE_OR_COUNTRY if boundary.level <= _MAX_STATE_LEVEL else 0),
            )
        for code in filter(None, gazetteer.countries):
            self._add([code], UNKNOWN_EXTENT | STATE_OR_COUNTRY)

        entries, places = gazetteer.descriptions, gazetteer.places
        is_settlement = [entry.kind in ("town", "district") for entry in entries]
        settlements = places.take(np.array(is_settlement)[places.description])
        described = [entries[number] for number in settlements.description]
        self._settlements = np.array([self._add(e.names, SETTLEMENT) for e in described], np.int32)
        self._place_tags = np.array([entry.category for entry in described], str)
        zone = _zone(self.enclosing(settlements.points_deg), np.zeros_like(self._settlements))
        self._settlements_m = grouped_xyz_m(settlements.points_deg, zone)
        self._texts = list(gazetteer.strings)
        self.has_letters = np.array([any(map(str.isalpha, text)) for text in self._texts])

    def flag(self, column: Array, flags: int) -> None:
        """Add these flags to every area that occurs in the column."""
        for area in np.flatnonzero(np.bincount(column)).tolist():
            if area:
                self._add([self._texts[area]], flags)

    def enclosing(self, points_deg: Array) -> dict[int, Array]:
        """By admin level, the area whose boundary encloses each point."""
        by_level: dict[int, Array] = {}
        order = np.argsort(points_deg[:, 0])
        lat, lon = points_deg[order].T
        for names, level, shape in self._gazetteer.boundaries:
            if shape is not None:
                south, west, north, east = shape.bounds
                start, stop = np.searchsorted(lat, [south, north])
                rows = start + np.flatnonzero((lon[start:stop] >= west) & (lon[start:stop] <= east))
                shapely.prepare(shape)
                inside = order[rows[shapely.contains_xy(shape, lat[rows], lon[rows])]]
                column = by_level.setdefault(level, np.zeros(len(order), np.int32))
                column[inside] = self._gazetteer.strings[names[0]]
        return by_level

    def nearest_settlement(self, points_m: Array, reach_by_place_m: dict[str, int]) -> Array:
        """For each point, the settlement that is nearest for its size, within the same zone.

        `reach_by_place_m` says how far a settlement reaches, by the value of its `place` tag.
        """
        best, best_score = np.zeros(len(points_m), np.int32), np.full(len(points_m), np.inf)
        for place, reach_m in reach_by_place_m.items():
            of_this_size = np.flatnonzero(self._place_tags == place)
            rows, distances_m = nearest(self._settlements_m[of_this_size], points_m, reach_m)
            # The square root keeps a city from swallowing the villages at its edge.
            score = distances_m / np.sqrt(reach_m)
            wins = score < best_score
            best[wins], best_score[wins] = self._settlements[of_this_size[rows[wins]]], score[wins]
        return best

    def are_namesakes(self, first: Array, second: Array) -> Array:
        """For each row, whether two areas share a name, as Krems and Krems an der Donau do."""
        pair, first_rows = distinct_rows(np.column_stack([first, second]))
        answers = [bool(self._keys(first[row]) & self._keys(second[row])) for row in first_rows]
        return np.array(answers, bool)[pair]

    def everyday_names(self, municipality: Array, settlement: Array) -> Array:
        """The municipalities, with one like "Gemeinde Krems" replaced by its settlement Krems."""
        renames = self.are_namesakes(municipality, settlement)
        renames &= ~np.isin(municipality, self._settlements)
        name = np.arange(len(self._texts), dtype=np.int32)
        name[municipality[renames]] = settlement[renames]
        return np.asarray(name[municipality])

    def _keys(self, area: int) -> set[str]:
        return {
            key for key, looseness in town_keys(self._texts[area]).items() if looseness <= REWORDED
        }

    def _add(self, names: list[str] | tuple[str, ...], flags: int) -> int:
        """Record the names and flags of an area, and return its id."""
        area = self._gazetteer.strings[names[0]]
        self.flags[area] |= flags
        self.names[area].update(names)
        return area


def _zone(by_level: dict[int, Array], no_area: Array) -> Array:
    """For each point, the smallest enclosing area that is no smaller than a municipality."""
    levels = [level for level in sorted(by_level, reverse=True) if level <= _MUNICIPAL_LEVELS[-1]]
    return _first_nonzero([*(by_level[level] for level in levels), no_area])


def _first_nonzero(columns: list[Array]) -> Array:
    """In each row, the first value that is not 0."""
    result = columns[0].copy()
    for column in columns[1:]:
        np.copyto(result, column, where=result == 0)
    return result


def _borrow(tags: Array, may_lend: Array, points_m: Array, reach_m: float) -> None:
    """Fill each gap in `tags`, in place, from the nearest feature that may lend that tag.

    The first column is the town, and nothing is borrowed from a feature of another town.
    """
    town = tags[:, 0]
    for column, lends in zip(tags.T, may_lend.T, strict=True):
        lenders, borrowers = np.flatnonzero(lends), np.flatnonzero(column == 0)
        rows, _ = nearest(points_m[lenders], points_m[borrowers], reach_m)
        lenders, borrowers = lenders[rows[rows >= 0]], borrowers[rows >= 0]
        agree = (town[borrowers] == 0) | (town[borrowers] == town[lenders])
        column[borrowers[agree]] = column[lenders[agree]]
