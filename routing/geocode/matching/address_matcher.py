"""Finding the candidates that fit a parsed address."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from routing.geocode.index import (
    DISTRICT,
    FULL,
    HAS_OUTLINE,
    KINDS_WITH_HOUSES,
    POSTCODE_COLUMN,
    REWORDED,
    SETTLEMENT,
    SHORTENED,
    STATE_OR_COUNTRY,
    STREET,
    TOWN,
    TOWN_COLUMN,
    UNKNOWN_EXTENT,
    AddressIndex,
)
from routing.geocode.matching import grades
from routing.geocode.matching.candidates import Candidate
from routing.geocode.matching.house_finder import HouseFinder, HousePosition
from routing.geocode.matching.postcodes import central_sites
from routing.geocode.matching.ranking import Ranker
from routing.geocode.matching.town_check import not_elsewhere
from routing.geocode.parsing.components import HouseNumber, ParsedAddress, SiteName
from routing.geocode.points import distance_m, point_at
from routing.geocode.text.house_numbers import parse_number
from routing.place import Precision

_AT_ADDRESS_M = 60  # from a house to a shop in it that has no address of its own
_BLOCK_BY_STREET_M = 500  # from the middle of a street to a block of flats that has no address
_MIN_SITES_FOR_ARRAYS = 32  # with fewer sites, a plain loop is faster than NumPy


class AddressMatcher:
    """Turns parsed addresses into candidates, by checking each named site against the rest."""

    def __init__(self, index: AddressIndex) -> None:
        self._index = index
        self._sites = index.sites
        self._house_finder = HouseFinder(index)
        self._ranker = Ranker(index)

    def find_candidates(
        self, parses: Sequence[ParsedAddress], loosest: int = REWORDED
    ) -> list[Candidate]:
        """The candidates of all these parses of one text, not yet ranked.

        A name that is looser than `loosest` counts only if a mapped house number or the second
        street of a crossing confirms it.
        """
        candidates: list[Candidate] = []
        for address in parses:
            if address.is_crossing:
                candidates += self._crossings(address)
            elif len(address.names) == 1:
                candidates += self._for_one_name(address.names[0], address, loosest)
        if not candidates:
            for address in parses:
                if len(address.names) == 2 and not address.is_crossing:
                    candidates += self._places_on_streets(address)
        if not candidates:
            for address in parses:
                candidates += self._postcodes(address)
        return not_elsewhere(self._index, candidates)

    def houses_starting_with(self, address: ParsedAddress, digits: int) -> Iterator[Candidate]:
        """The houses on an address's street whose numbers begin with these digits."""
        for street in self._sites_in_areas(address.names[0], address, SHORTENED):
            for house in self._house_finder.starting_with(street.site, digits):
                yield _at_house(street, house)

    def _for_one_name(
        self, name: SiteName, address: ParsedAddress, loosest: int
    ) -> Iterator[Candidate]:
        """The candidates for one name, with the address's house number if it has one."""
        if address.house is None:
            yield from self._sites_in_areas(name, address, loosest)
            return
        fitting = self._sites_in_areas(name, address, max(loosest, SHORTENED))
        streets = [candidate for candidate in fitting if candidate.kind in KINDS_WITH_HOUSES]
        is_before_name = address.house.end <= name.start
        may_estimate = not address.house.must_exist
        for candidate in self._with_house_number(streets, address.house, is_before_name):
            if candidate.has_mapped_number or (may_estimate and candidate.looseness <= loosest):
                yield candidate
        # In "3 Rose Court", the number is a flat in a block that is mapped only by its name.
        if not streets and address.house.end == name.start and address.is_block_of_flats(name):
            blocks = (candidate for candidate in fitting if candidate.looseness <= loosest)
            yield from (block._replace(grade=grades.MISSING) for block in blocks)

    def _with_house_number(
        self, streets: list[Candidate], house: HouseNumber, is_before_name: bool
    ) -> Iterator[Candidate]:
        """The house on each street, and the street itself in case nothing better is found."""
        # By cluster and town, the parts of each street, each under its site.
        by_street: dict[tuple[int, int], dict[int, Candidate]] = defaultdict(dict)
        for part in streets:
            town = self._index.locale_of(part.site)[TOWN_COLUMN]
            parts = by_street[part.cluster, town]
            if part.site not in parts or part.looseness < parts[part.site].looseness:
                parts[part.site] = part
        for parts in by_street.values():
            sites = list(parts)
            positions = self._house_finder.find(sites, house.text, is_before_name=is_before_name)
            for position in positions:
                yield _at_house(parts[position.site], position)
            yield from (part._replace(grade=grades.MISSING) for part in parts.values())

    def _postcodes(self, address: ParsedAddress) -> Iterator[Candidate]:
        """A candidate in the middle of a postcode that was typed with no street or place."""
        if address.postcode and not address.names:
            for site in central_sites(self._index, address.postcode.ids):
                area_penalty = _area_penalty(self._index.locale_of(site), DISTRICT, address)
                if area_penalty is not None:
                    point = point_at(self._sites.points_e7, site)
                    cluster = self._sites.cluster.item(site)
                    yield Candidate(
                        site, DISTRICT, cluster, FULL, area_penalty, point, "place", address=address
                    )

    def _crossings(self, address: ParsedAddress) -> Iterator[Candidate]:
        """A candidate at each junction that the address's two streets share."""
        if address.house:
            return
        first, second = (self._sites_in_areas(name, address, SHORTENED) for name in address.names)
        at_junction = {
            junction: candidate for candidate in second for junction in self._junctions(candidate)
        }
        for candidate in first:
            for junction in self._junctions(candidate):
                other = at_junction.get(junction)
                if other and other.cluster != candidate.cluster:
                    yield candidate._replace(
                        looseness=max(candidate.looseness, other.looseness),
                        point=point_at(self._index.junction_points_e7, junction),
                        precision="crossing",
                        crossing_site=other.site,
                        token_count=candidate.token_count + other.token_count,
                    )

    def _junctions(self, candidate: Candidate) -> list[int]:
        start, stop = self._sites.first_junction[candidate.site : candidate.site + 2]
        junctions: list[int] = self._index.site_junctions[start:stop].tolist()
        return junctions

    def _places_on_streets(self, address: ParsedAddress) -> Iterator[Candidate]:
        """The candidates for a named place that was typed with its street, in either order."""
        for place_name, street_name in (address.names, address.names[::-1]):
            yield from self._places_on_street(place_name, street_name, address)
        block, street = address.names
        if address.house and address.house.end == block.start:  # "3 The Maltings, High Street"
            for place in self._places_on_street(block, street, address._replace(house=None)):
                with_flat = place.address._replace(house=address.house)
                yield place._replace(grade=grades.MISSING, address=with_flat)

    def _places_on_street(
        self, name: SiteName, street_name: SiteName, address: ParsedAddress
    ) -> Iterator[Candidate]:
        """The places called `name` that lie on the street, and at its house if one was typed."""
        on_street = self._for_one_name(street_name, address, REWORDED)
        streets = self._ranker.best(
            [candidate for candidate in on_street if candidate.kind in KINDS_WITH_HOUSES]
        )
        if not streets:
            return
        places = self._sites_in_areas(name, address, SHORTENED)
        if not places:
            # Where the data gives a place no town, it is enough that the street beside it has one.
            without_areas = address._replace(areas=(), postcode=None)
            places = [
                place
                for place in self._sites_in_areas(name, without_areas, SHORTENED)
                if not self._index.locale_of(place.site)[TOWN_COLUMN]
                and any(
                    distance_m(place.point, street.point) < _BLOCK_BY_STREET_M for street in streets
                )
            ]
        for place in places:
            if place.kind not in (TOWN, DISTRICT, *KINDS_WITH_HOUSES):
                is_block = address.is_block_of_flats(name)
                grade = min(self._address_grade(place, street, is_block) for street in streets)
                if grade < grades.MISSING:
                    yield place._replace(grade=grade)

    def _address_grade(self, place: Candidate, street: Candidate, is_block: bool) -> int:
        """How surely a place is at an address: by its own tags, by being near, or not at all."""
        sites, house = self._sites, place.address.house
        if sites.street[place.site] == sites.name[street.site] and (
            not house
            or parse_number(self._index.texts.at(sites.number[place.site])) == house.number
        ):
            return grades.EXACT
        reach_m = _AT_ADDRESS_M if street.number else 0
        if is_block and not house and not sites.street[place.site]:
            reach_m = _BLOCK_BY_STREET_M
        is_near = distance_m(place.point, street.point) < reach_m
        return grades.BETWEEN_NEIGHBOURS if is_near else grades.MISSING

    def _sites_in_areas(
        self, name: SiteName, address: ParsedAddress, loosest: int
    ) -> list[Candidate]:
        """A candidate for each site of a name that the address's areas do not rule out."""
        sites, looseness = name.sites, name.looseness
        if len(sites) > _MIN_SITES_FOR_ARRAYS and (needed := _needed_areas(address)):
            # This only saves time, since the loop below would refuse the same sites.
            locales = self._index.locales[self._sites.locale[sites]]
            keep = np.all([np.isin(locales, list(ids)).any(axis=1) for ids in needed], axis=0)
            sites, looseness = sites[keep], looseness[keep]
        house_token_count = address.house.end - address.house.start if address.house else 0
        # Digits that are no known postcode are more likely a house number.
        has_unknown_postcode = address.postcode and not address.postcode.ids
        # So is the 7 of "7 Hills Road", though Seven Hills Road fits as well.
        name_tokens = address.tokens_of(name)
        may_hold_house = (
            not address.house
            and name_tokens
            and (name_tokens[0].is_number or name_tokens[-1].is_number)
        )
        candidates = []
        for site, site_looseness in zip(sites.tolist(), looseness.tolist(), strict=True):
            kind = self._sites.kind.item(site)
            area_penalty = _area_penalty(self._index.locale_of(site), kind, address)
            if site_looseness <= loosest and area_penalty is not None:
                hides_house_number = has_unknown_postcode or (
                    may_hold_house and not self._has_digits(site)
                )
                candidates.append(
                    Candidate(
                        site,
                        kind,
                        self._sites.cluster.item(site),
                        site_looseness,
                        area_penalty,
                        point_at(self._sites.points_e7, site),
                        "street" if kind == STREET else "place",
                        grades.MISSING if hides_house_number else grades.NOT_ASKED,
                        token_count=name.end - name.start + house_token_count,
                        address=address,
                    )
                )
        return candidates

    def _has_digits(self, site: int) -> bool:
        return any(map(str.isdigit, self._index.texts.at(self._sites.name.item(site))))


def _at_house(street: Candidate, house: HousePosition) -> Candidate:
    """A street's candidate, moved to a house on it."""
    precision: Precision = "house" if house.grade <= grades.INCLUDED else "interpolated"
    return street._replace(
        point=house.point, precision=precision, grade=house.grade, number=house.text
    )


def _needed_areas(address: ParsedAddress) -> list[frozenset[int]]:
    """Sets of areas, of each of which a site must lie in one to pass `_area_penalty`."""
    needed = [area.ids for area in address.areas if not area.flags & UNKNOWN_EXTENT]
    if address.postcode and address.postcode.ids and not address.areas:
        needed.append(address.postcode.ids)
    return needed


def _area_penalty(locale: list[int], kind: int, address: ParsedAddress) -> int | None:
    """How badly the typed areas and postcode fit a site of this `locale` and `kind`.

    It is 0 if they are the site's own, and None if they rule the site out.
    """
    town, postcode = locale[TOWN_COLUMN], locale[POSTCODE_COLUMN]
    unmatched_areas = [area for area in address.areas if area.ids.isdisjoint(locale)]
    matched_settlements = [
        area for area in address.areas if area.flags & SETTLEMENT and area not in unmatched_areas
    ]
    has_postcode = address.postcode is not None and postcode in address.postcode.ids
    # The site is anchored if something that was typed confirms where it is.
    is_anchored = bool(matched_settlements) or has_postcode or kind == TOWN
    if address.skipped_spans and not town:
        is_anchored = True  # by a town that the data can neither confirm nor deny
    penalty = 0
    if matched_settlements and not any(town in area.full_name_ids for area in matched_settlements):
        penalty += 1  # a district or a short name fits less well than the town's full name

    for area in unmatched_areas:
        # An area of unknown extent cannot rule a site out, nor may it stand in for a town.
        is_region = area.flags & STATE_OR_COUNTRY and not area.flags & (SETTLEMENT | HAS_OUTLINE)
        may_lie_in_it = is_anchored or is_region or (area.ids and not town)
        if not (area.flags & UNKNOWN_EXTENT and may_lie_in_it):
            return None
        penalty += 1
    if address.postcode and not has_postcode:
        if not (matched_settlements or kind == TOWN) and (postcode or address.postcode.ids):
            return None
        penalty += 2 if postcode else 1
    return penalty
