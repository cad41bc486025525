"""Which town, postcode and other areas each spot lies in."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from routing.geocode.index import BOUNDED, OPEN, REWORDED, SETTLED, WIDE
from routing.geocode.keys import town_keys
from routing.geocode.proximity import distinct_rows, grouped_xyz_m, nearest
from routing.importers.osm import addresses
from routing.importers.osm.addresses import Gazetteer, Spots
from routing.importers.osm.names import DISTRICT_REACH_M, TOWN_REACH_M
from routing.support.arrays import Array

_MAX_WIDE_LEVEL = 4
_MUNICIPAL_LEVELS = (7, 8)
_SAME_STREET_REACH_M = 500
_NEIGHBOUR_REACH_M = 250
_LAST_RESORT_REACH_M = 5000

MIN_TAGS_TO_TRUST = 5
"""A town or postcode that fewer addresses give may be a mistake, and must not spread."""


class Locales(NamedTuple):
    of_spot: Array
    table: Array
    flags: dict[int, int]
    """By the string number of each area's name."""
    names: dict[int, set[str]]


def find_locales(gazetteer: Gazetteer, spots: Spots, street: Array) -> Locales:
    """`street` is a number that the spots of equally named streets share."""
    areas = _Areas(gazetteer)
    by_level = areas.enclosing(spots.points_deg)
    none = np.zeros(len(street), np.int32)
    zone = _zone(by_level, none)
    municipality = _first([by_level.get(level, none) for level in _MUNICIPAL_LEVELS[::-1]])
    points_m = grouped_xyz_m(spots.points_deg, zone)

    tags = spots.address[:, addresses.TOWN :].copy()
    tags[~areas.has_letters[tags[:, 0]], 0] = 0
    street_in_zone, _ = distinct_rows(np.column_stack([street, zone]))
    is_common = [(np.bincount(column) >= MIN_TAGS_TO_TRUST)[column] for column in tags.T]
    is_trusted = np.column_stack(is_common) & (tags > 0)
    _borrow(tags, tags > 0, grouped_xyz_m(spots.points_deg, street_in_zone), _SAME_STREET_REACH_M)
    _borrow(tags, is_trusted, points_m, _NEIGHBOUR_REACH_M)
    tagged_town, postcode, suburb, district, state = tags.T

    settlement = areas.nearest_settlement(points_m, TOWN_REACH_M)
    counties = [by_level[level] for level in (6, 5) if level in by_level]
    town = _first(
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
    main_district = _first([suburb, *town_parts[::-1], *quarters, settlement])

    for column in (town, municipality, suburb, settlement, *quarters, *town_parts):
        areas.flag(column, SETTLED)
    areas.flag(district, OPEN)
    areas.flag(state, OPEN | WIDE)
    others = [suburb, district, state, settlement, *quarters, *by_level.values()]
    table = np.column_stack([town, postcode, main_district, *(c for c in others if c.any())])
    of_spot, examples = distinct_rows(table)
    return Locales(of_spot, table[examples], areas.flags, areas.names)


class _Areas:
    """Boundaries and settlements. Those with the same name count as one area."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self.flags: dict[int, int] = defaultdict(int)
        self.names: dict[int, set[str]] = defaultdict(set)
        for boundary in gazetteer.boundaries:
            extent = OPEN if boundary.shape is None else BOUNDED
            self._add(boundary.names, extent | (WIDE if boundary.level <= _MAX_WIDE_LEVEL else 0))
        for code in filter(None, gazetteer.countries):
            self._add([code], OPEN | WIDE)

        entries, places = gazetteer.descriptions, gazetteer.places
        is_settlement = [entry.sort in ("town", "district") for entry in entries]
        settlements = places.take(np.array(is_settlement)[places.description])
        described = [entries[number] for number in settlements.description]
        self._settlements = np.array([self._add(e.names, SETTLED) for e in described], np.int32)
        self._place_tags = np.array([entry.category for entry in described], str)
        zone = _zone(self.enclosing(settlements.points_deg), np.zeros_like(self._settlements))
        self._settlements_m = grouped_xyz_m(settlements.points_deg, zone)
        self._texts = list(gazetteer.strings)
        self.has_letters = np.array([any(map(str.isalpha, text)) for text in self._texts])

    def flag(self, column: Array, flags: int) -> None:
        for area in np.flatnonzero(np.bincount(column)).tolist():
            if area:
                self._add([self._texts[area]], flags)

    def enclosing(self, points_deg: Array) -> dict[int, Array]:
        """For each admin level, the boundary around each point."""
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
        """The settlement that is nearest for its size, without crossing a boundary."""
        best, best_score = np.zeros(len(points_m), np.int32), np.full(len(points_m), np.inf)
        for place, reach_m in reach_by_place_m.items():
            chosen = np.flatnonzero(self._place_tags == place)
            rows, distances_m = nearest(self._settlements_m[chosen], points_m, reach_m)
            # The square root keeps a city from swallowing the villages at its edge.
            score = distances_m / np.sqrt(reach_m)
            wins = score < best_score
            best[wins], best_score[wins] = self._settlements[chosen[rows[wins]]], score[wins]
        return best

    def are_namesakes(self, first: Array, second: Array) -> Array:
        """Whether two areas go by a common name, as Krems and Krems an der Donau do."""
        pair, examples = distinct_rows(np.column_stack([first, second]))
        answers = [bool(self._keys(first[row]) & self._keys(second[row])) for row in examples]
        return np.array(answers, bool)[pair]

    def everyday_names(self, municipality: Array, settlement: Array) -> Array:
        """Call "Gemeinde Krems" after the settlement Krems that lies in it."""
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
        area = self._gazetteer.strings[names[0]]
        self.flags[area] |= flags
        self.names[area].update(names)
        return area


def _zone(by_level: dict[int, Array], none: Array) -> Array:
    """The smallest boundary that is no smaller than a municipality."""
    levels = [level for level in sorted(by_level, reverse=True) if level <= _MUNICIPAL_LEVELS[-1]]
    return _first([*(by_level[level] for level in levels), none])


def _first(columns: list[Array]) -> Array:
    """In each row, the first value that is not 0."""
    result = columns[0].copy()
    for column in columns[1:]:
        np.copyto(result, column, where=result == 0)
    return result


def _borrow(tags: Array, may_lend: Array, points_m: Array, reach_m: float) -> None:
    """Fill each gap in the tags from the nearest spot that has the tag and names no other town."""
    town = tags[:, 0]
    for column, lends in zip(tags.T, may_lend.T, strict=True):
        lenders, borrowers = np.flatnonzero(lends), np.flatnonzero(column == 0)
        rows, _ = nearest(points_m[lenders], points_m[borrowers], reach_m)
        lenders, borrowers = lenders[rows[rows >= 0]], borrowers[rows >= 0]
        agree = (town[borrowers] == 0) | (town[borrowers] == town[lenders])
        column[borrowers[agree]] = column[lenders[agree]]
