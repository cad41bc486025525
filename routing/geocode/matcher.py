"""Parsed addresses to the places that fit them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from routing.geocode import houses
from routing.geocode.choice import Chooser, Match
from routing.geocode.grammar import Address, House, Name
from routing.geocode.houses import Found, HouseFinder
from routing.geocode.index import (
    BOUNDED,
    DISTRICT,
    FULL,
    NUMBERED,
    OPEN,
    POSTCODE_COLUMN,
    REWORDED,
    SETTLED,
    SHORTENED,
    STREET,
    TOWN,
    TOWN_COLUMN,
    WIDE,
    Index,
)
from routing.geocode.numbers import number_in
from routing.geocode.points import distance_m, point_at
from routing.geocode.postcodes import central_sites
from routing.geocode.town_check import not_elsewhere
from routing.place import Precision

_AT_ADDRESS_M = 60  # from a house to a shop in it that has no address of its own
_BLOCK_BY_STREET_M = 500  # from the middle of a street to a block of flats that has no address
_MIN_SITES_FOR_ARRAYS = 32


class Matcher:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._sites = index.sites
        self._houses = HouseFinder(index)
        self._chooser = Chooser(index)

    def matches(self, addresses: Sequence[Address], loosest: int = REWORDED) -> list[Match]:
        """All that fit. Names up to `loosest` need no house or second street to confirm them."""
        found: list[Match] = []
        for address in addresses:
            if address.is_crossing:
                found += self._crossings(address)
            elif len(address.names) == 1:
                found += self._single(address.names[0], address, loosest)
        found = found or [
            match
            for address in addresses
            if len(address.names) == 2 and not address.is_crossing
            for match in self._places_on_streets(address)
        ]
        found = found or [match for address in addresses for match in self._postcodes(address)]
        return not_elsewhere(self._index, found)

    def houses_starting_with(self, address: Address, digits: int) -> Iterator[Match]:
        for street in self._fitting(address.names[0], address, SHORTENED):
            for found in self._houses.starting_with(street.site, digits):
                yield _at_house(street, found)

    def _single(self, name: Name, address: Address, loosest: int) -> Iterator[Match]:
        if address.house is None:
            yield from self._fitting(name, address, loosest)
            return
        fitting = self._fitting(name, address, max(loosest, SHORTENED))
        streets = [match for match in fitting if match.kind in NUMBERED]
        is_in_front = address.house.end <= name.start
        for match in self._numbered(streets, address.house, is_in_front=is_in_front):
            if match.is_confirmed or (match.looseness <= loosest and not address.house.must_exist):
                yield match
        if not streets and address.house.end == name.start and address.is_block(name):
            blocks = (match for match in fitting if match.looseness <= loosest)
            yield from (block._replace(grade=houses.MISSING) for block in blocks)

    def _numbered(
        self, streets: list[Match], house: House, *, is_in_front: bool
    ) -> Iterator[Match]:
        """The house on each street, and the street itself in case nothing better is found."""
        by_street: dict[tuple[int, int], dict[int, Match]] = defaultdict(dict)
        for part in streets:
            town = self._index.locale_of(part.site)[TOWN_COLUMN]
            parts = by_street[part.cluster, town]
            if part.site not in parts or part.looseness < parts[part.site].looseness:
                parts[part.site] = part
        for parts in by_street.values():
            for found in self._houses.find(list(parts), house.text, is_in_front=is_in_front):
                yield _at_house(parts[found.site], found)
            yield from (part._replace(grade=houses.MISSING) for part in parts.values())

    def _postcodes(self, address: Address) -> Iterator[Match]:
        """The middle of a postcode that was typed with no street or place."""
        if address.postcode and not address.names:
            for site in central_sites(self._index, address.postcode.ids):
                if (misfit := _misfit(self._index.locale_of(site), DISTRICT, address)) is not None:
                    point = point_at(self._sites.points_e7, site)
                    cluster = self._sites.cluster.item(site)
                    yield Match(
                        site, DISTRICT, cluster, FULL, misfit, point, "place", address=address
                    )

    def _crossings(self, address: Address) -> Iterator[Match]:
        if address.house:
            return
        first, second = (self._fitting(name, address, SHORTENED) for name in address.names)
        at_junction = {junction: match for match in second for junction in self._junctions(match)}
        for match in first:
            for junction in self._junctions(match):
                other = at_junction.get(junction)
                if other and other.cluster != match.cluster:
                    yield match._replace(
                        looseness=max(match.looseness, other.looseness),
                        point=point_at(self._index.junction_points_e7, junction),
                        precision="crossing",
                        crossing_site=other.site,
                        words=match.words + other.words,
                    )

    def _junctions(self, match: Match) -> list[int]:
        start, stop = self._sites.first_junction[match.site : match.site + 2]
        junctions: list[int] = self._index.site_junctions[start:stop].tolist()
        return junctions

    def _places_on_streets(self, address: Address) -> Iterator[Match]:
        """A named place together with its address, in either order."""
        for place_name, street_name in (address.names, address.names[::-1]):
            yield from self._places_on_street(place_name, street_name, address)
        block, street = address.names
        if address.house and address.house.end == block.start:  # "3 The Maltings, High Street"
            for place in self._places_on_street(block, street, address._replace(house=None)):
                with_flat = place.address._replace(house=address.house)
                yield place._replace(grade=houses.MISSING, address=with_flat)

    def _places_on_street(self, name: Name, street_name: Name, address: Address) -> Iterator[Match]:
        on_street = self._single(street_name, address, REWORDED)
        streets = self._chooser.best([match for match in on_street if match.kind in NUMBERED])
        if not streets:
            return
        # Where the data gives a place no town, the street beside it answers for that.
        places = self._fitting(name, address, SHORTENED) or [
            place
            for place in self._fitting(name, address._replace(areas=(), postcode=None), SHORTENED)
            if not self._index.locale_of(place.site)[TOWN_COLUMN]
            and any(distance_m(place.point, s.point) < _BLOCK_BY_STREET_M for s in streets)
        ]
        for place in places:
            if place.kind not in (TOWN, DISTRICT, *NUMBERED):
                grades = (self._address_grade(place, s, address.is_block(name)) for s in streets)
                if (grade := min(grades)) < houses.MISSING:
                    yield place._replace(grade=grade)

    def _address_grade(self, place: Match, street: Match, is_block: bool) -> int:
        sites, house = self._sites, place.address.house
        if sites.street[place.site] == sites.name[street.site] and (
            not house or number_in(self._index.texts.at(sites.number[place.site])) == house.number
        ):
            return houses.EXACT
        reach_m = _AT_ADDRESS_M if street.number else 0
        if is_block and not house and not sites.street[place.site]:
            reach_m = _BLOCK_BY_STREET_M
        is_near = distance_m(place.point, street.point) < reach_m
        return houses.BETWEEN_NEIGHBOURS if is_near else houses.MISSING

    def _fitting(self, name: Name, address: Address, loosest: int) -> list[Match]:
        """The sites of a name that lie in the areas of an address."""
        sites, looseness = name.sites, name.looseness
        if len(sites) > _MIN_SITES_FOR_ARRAYS and (needed := _needed_areas(address)):
            locales = self._index.locales[self._sites.locale[sites]]
            keep = np.all([np.isin(locales, list(ids)).any(axis=1) for ids in needed], axis=0)
            sites, looseness = sites[keep], looseness[keep]
        house_words = address.house.end - address.house.start if address.house else 0
        # Digits that are no known postcode are more likely a house number.
        is_doubtful = address.postcode and not address.postcode.ids
        # So is the 7 of "7 Hills Road", though Seven Hills Road fits as well.
        typed = address.words_of(name)
        may_hold_house = not address.house and typed and (typed[0].is_number or typed[-1].is_number)
        found = []
        for site, loose in zip(sites.tolist(), looseness.tolist(), strict=True):
            kind = self._sites.kind.item(site)
            misfit = _misfit(self._index.locale_of(site), kind, address)
            if loose <= loosest and misfit is not None:
                is_weak = is_doubtful or (may_hold_house and not self._has_digits(site))
                found.append(
                    Match(
                        site,
                        kind,
                        self._sites.cluster.item(site),
                        loose,
                        misfit,
                        point_at(self._sites.points_e7, site),
                        "street" if kind == STREET else "place",
                        houses.MISSING if is_weak else houses.NOT_ASKED,
                        words=name.end - name.start + house_words,
                        address=address,
                    )
                )
        return found

    def _has_digits(self, site: int) -> bool:
        return any(map(str.isdigit, self._index.texts.at(self._sites.name.item(site))))


def _at_house(street: Match, found: Found) -> Match:
    precision: Precision = "house" if found.grade <= houses.INCLUDED else "interpolated"
    return street._replace(
        point=found.point, precision=precision, grade=found.grade, number=found.text
    )


def _needed_areas(address: Address) -> list[frozenset[int]]:
    """Sets of areas, such that `_misfit` refuses any site that misses one of the sets."""
    needed = [area.ids for area in address.areas if not area.flags & OPEN]
    if address.postcode and address.postcode.ids and not address.areas:
        needed.append(address.postcode.ids)
    return needed


def _misfit(locale: list[int], kind: int, address: Address) -> int | None:
    """0 if the areas and postcode of an address are the locale's own, None if they rule it out."""
    town, postcode = locale[TOWN_COLUMN], locale[POSTCODE_COLUMN]
    missed = [area for area in address.areas if area.ids.isdisjoint(locale)]
    settled = [area for area in address.areas if area.flags & SETTLED and area not in missed]
    has_postcode = address.postcode is not None and postcode in address.postcode.ids
    is_anchored = bool(settled) or has_postcode or kind == TOWN
    if address.spares and not town:
        is_anchored = True  # by a town that the data can neither confirm nor deny
    misfit = int(bool(settled) and not any(town in area.own_ids for area in settled))

    for area in missed:
        # An area of unknown extent cannot rule a site out, nor may it stand in for a town.
        is_region = area.flags & WIDE and not area.flags & (SETTLED | BOUNDED)
        if not area.flags & OPEN or not (is_anchored or is_region or (area.ids and not town)):
            return None
        misfit += 1
    if address.postcode and not has_postcode:
        if not (settled or kind == TOWN) and (postcode or address.postcode.ids):
            return None
        misfit += 2 if postcode else 1
    return misfit
