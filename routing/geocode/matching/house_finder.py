"""Finding a house number on a street, or interpolating where it would be.

"12-14" is a range in Leeds, flat 12 of house 14 in Toronto, and flat 14 of house 12 in Amsterdam.
In Seoul, Honolulu and Queens it is a house of its own, which is called a sub-number here. The
street's mapped numbers tell which is meant.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from routing.geocode.index import STREET, AddressIndex
from routing.geocode.matching.grades import (
    BETWEEN_NEIGHBOURS,
    EXACT,
    INCLUDED,
    ON_INTERPOLATION_LINE,
    SAME_DIGITS,
)
from routing.geocode.points import Point, between, distance_m, point_at
from routing.geocode.text.house_numbers import MAX_RANGE, ParsedNumber, parse_number, range_members
from routing.geocode.text.tokens import is_alphabetic

_MAX_NEIGHBOUR_GAP_M = 400  # over longer stretches, a straight line leaves the street
_MAX_SUB_NUMBER_GAP = 20  # 85-080 is next to 85-070, but 85-485 may be anywhere
_SAME_RANGE_M = 100  # two houses this close may be the ends of one typed range
_SAMPLED_HOUSES = 16  # enough to tell how a street is numbered
_PADDED = re.compile(r"[-–/] ?0")  # the 02 of "37-02" is no house of its own


class HousePosition(NamedTuple):
    """A position for a house number."""

    grade: int
    """How well the number was found. See grades.py."""
    site: int
    point: Point
    text: str
    """The number as it is mapped or, for an estimate, as it was typed."""


class HouseFinder:
    """Looks house numbers up. A street is given as `sites`, since it may have several."""

    def __init__(self, index: AddressIndex) -> None:
        self._index = index
        self._first_house = index.sites.first_house.data
        self._values = index.houses.value.data

    def find(self, sites: Sequence[int], text: str, *, is_before_name: bool) -> list[HousePosition]:
        """The positions that a number may have on a street. There are none if it cannot be placed.

        `is_before_name` says whether the number was typed before the street's name.
        """
        number = parse_number(text)
        if number is None:
            return []
        same_digits = self._with_value(sites, number.value)
        mapped = self._mapped(sites, number, same_digits) or self._hyphenated(sites, number)
        if mapped:
            return mapped
        if len(number.parts) == 1:
            return self._at_same_digits(same_digits, number, text) or self._between_neighbours(
                sites, number, text
            )

        # The number has a hyphen or a slash, and is not mapped as it was typed.
        may_have_flats = is_alphabetic(self._street_name(sites))
        as_flat = self._flat_first(sites, number, text) if is_before_name and may_have_flats else []
        if any(house.grade <= ON_INTERPOLATION_LINE for house in as_flat):
            return as_flat
        has_siblings = not is_before_name and any(
            _is_sub_number(house.text) for house in same_digits
        )
        if has_siblings or self._has_sub_numbers(sites):
            return _among_siblings(same_digits, number, text) or self._between_neighbours(
                sites, number, text
            )
        return as_flat if is_before_name else self._house_of_flat(sites, number.parts[0])

    def starting_with(self, site: int, digits: int) -> Iterator[HousePosition]:
        """The mapped houses whose number begins with these digits, for a half-typed number."""
        for scale in (1, 10, 100, 1000):
            for row in self._rows(site, digits * scale, (digits + 1) * scale):
                if (house := self._house(site, row)).grade == EXACT:
                    yield house

    def _mapped(
        self, sites: Sequence[int], number: ParsedNumber, houses: list[HousePosition]
    ) -> list[HousePosition]:
        """Those of the houses that have this number, or a range that includes it."""
        same = [house for house in houses if parse_number(house.text) == number]
        ranges = [house for house in houses if number in range_members(house.text)]
        if ranges and not self._has_sub_numbers(sites):
            same += [house._replace(grade=INCLUDED) for house in ranges]
        return same

    def _hyphenated(self, sites: Sequence[int], number: ParsedNumber) -> list[HousePosition]:
        """The houses that have this number with a hyphen in it: Queens' 37-02 for a typed 3702."""
        houses = [
            house._replace(grade=INCLUDED)
            for scale in (100, 1000)
            if number.value >= scale
            for house in self._with_value(sites, number.value // scale)
            if house.text.replace("-", "") == number.key
        ]
        is_usual = (
            houses and is_alphabetic(self._street_name(sites)) and self._has_sub_numbers(sites)
        )
        return houses if is_usual else []

    def _flat_first(
        self, sites: Sequence[int], number: ParsedNumber, text: str
    ) -> list[HousePosition]:
        """The house of "2-1917" or "3/12". If it could be either part, both are returned."""
        first, last = number.parts[0], number.parts[-1]
        houses = [] if _PADDED.search(text) else self._house_of_flat(sites, last)
        if "/" in text or not (first + last).isdigit():
            return houses
        is_mapped = any(house.grade <= ON_INTERPOLATION_LINE for house in houses)
        rivals = []
        if len(first) > 1:  # Queens' numbers are also mapped without their hyphen
            rivals = self._house_of_flat(sites, re.sub(r"\D", "", text))
        is_range = 0 < int(last) - int(first) <= MAX_RANGE
        if is_range or (is_mapped and int(first) > int(last)):
            rivals += self._house_of_flat(sites, first)
        rivals = [house for house in rivals if house.grade == INCLUDED]
        if is_range and is_mapped:
            rivals = [
                house
                for house in rivals
                if distance_m(house.point, houses[0].point) > _SAME_RANGE_M
            ]
        return houses + rivals

    def _house_of_flat(self, sites: Sequence[int], text: str) -> list[HousePosition]:
        """The positions of the house whose number is one part of what was typed."""
        houses = self.find(sites, text, is_before_name=False)
        return [house._replace(grade=max(house.grade, INCLUDED)) for house in houses]

    def _at_same_digits(
        self, same_digits: list[HousePosition], number: ParsedNumber, text: str
    ) -> list[HousePosition]:
        """An estimate for a 12c that is not mapped: at 12, or else at 12a."""
        houses = [house for house in same_digits if house.text.isdigit()]
        houses = houses or [
            house
            for house in same_digits
            if (mapped_number := parse_number(house.text)) and mapped_number.value == number.value
        ]
        if len(houses) > 1 and all(_is_sub_number(house.text) for house in houses):
            houses = houses[:1]  # sub-numbers may fill a whole district, and are not rival answers
        return [house._replace(grade=SAME_DIGITS, text=text) for house in houses]

    def _between_neighbours(
        self, sites: Sequence[int], number: ParsedNumber, text: str
    ) -> list[HousePosition]:
        """An estimate between the next lower and higher numbers on the same side of the street."""
        if self._index.sites.kind.item(sites[0]) != STREET:
            return []  # in a village without street names, the numbers follow no order
        same_side = [
            (self._values[row], row, site)
            for site in sites
            for row in self._all_rows(site)
            if (self._values[row] - number.value) % 2 == 0
        ]
        # These tuples sort by their first item, which is the house's value.
        lower = max((house for house in same_side if house[0] < number.value), default=None)
        higher = min((house for house in same_side if house[0] > number.value), default=None)
        if lower is None or higher is None:
            return []
        ends = {value: self._house(site, row) for value, row, site in (lower, higher)}
        # The index files 37-41 under 37, 39 and 41, as if it were a range. On a street with
        # sub-numbers it is not, so the rows for 39 and 41 are no houses to interpolate from.
        is_member = any(
            range_members(house.text) and not house.text.startswith(f"{value}-")
            for value, house in ends.items()
        )
        if is_member and self._has_sub_numbers(sites):
            return []
        return _interpolated(ends, number.value, text)

    def _has_sub_numbers(self, sites: Sequence[int]) -> bool:
        """Whether a number such as 37-41 is a single house on this street."""
        if not is_alphabetic(self._street_name(sites)):
            return True
        rows = [row for site in sites for row in self._all_rows(site)]
        sample = self._index.houses.number[rows]
        texts = [
            self._index.texts.at(text) for text in list(set(sample.tolist()))[:_SAMPLED_HOUSES]
        ]
        hyphenated = [text for text in texts if re.match(r"\d+-\d", text)]
        # No two ranges begin with the same house.
        repeats = len({text.partition("-")[0] for text in hyphenated}) < len(hyphenated)
        are_ranges = not repeats and all(map(range_members, hyphenated))
        return 2 * len(hyphenated) > len(texts) and not are_ranges

    def _with_value(self, sites: Sequence[int], value: int) -> list[HousePosition]:
        """The houses of a street that are filed under these leading digits."""
        return [
            self._house(site, row) for site in sites for row in self._rows(site, value, value + 1)
        ]

    def _house(self, site: int, row: int) -> HousePosition:
        houses = self._index.houses
        grade = ON_INTERPOLATION_LINE if houses.is_interpolated.item(row) else EXACT
        text = self._index.texts.at(houses.number.item(row))
        return HousePosition(grade, site, point_at(houses.points_e7, row), text)

    def _all_rows(self, site: int) -> range:
        return range(self._first_house[site], self._first_house[site + 1])

    def _rows(self, site: int, low: int, high: int) -> range:
        """A site's rows of `Houses` with values from `low` up to, but not including, `high`."""
        first, stop = self._first_house[site], self._first_house[site + 1]
        return range(*(bisect_left(self._values, value, first, stop) for value in (low, high)))

    def _street_name(self, sites: Sequence[int]) -> str:
        return self._index.texts.at(self._index.sites.name.item(sites[0]))


def _is_sub_number(text: str) -> bool:
    number = parse_number(text)
    return number is not None and len(number.parts) > 1 and not range_members(text)


def _among_siblings(
    same_digits: list[HousePosition], number: ParsedNumber, text: str
) -> list[HousePosition]:
    """An estimate for 33-12: between 33-10 and 33-14, or else at 33-11, or else at 33."""
    *stem, last = number.parts
    parents, siblings = [], {}
    for house in same_digits:
        mapped_number = parse_number(house.text)
        parts = mapped_number.parts if mapped_number else []
        if parts == stem:
            parents.append(house)
        elif parts[:-1] == stem and parts[-1].isdigit():
            siblings[int(parts[-1])] = house
    if sub_number := parse_number(last):
        same_side = [value for value in siblings if (value - sub_number.value) % 2 == 0]
        lower = max((value for value in same_side if value < sub_number.value), default=None)
        higher = min((value for value in same_side if value > sub_number.value), default=None)
        if lower is not None and higher is not None:
            ends = {value: siblings[value] for value in (lower, higher)}
            if estimates := _interpolated(ends, sub_number.value, text):
                return estimates
        gaps = {abs(value - sub_number.value): house for value, house in siblings.items()}
        if gaps and min(gaps) <= _MAX_SUB_NUMBER_GAP:
            parents = [gaps[min(gaps)]]
    return [house._replace(grade=SAME_DIGITS, text=text) for house in parents]


def _interpolated(ends: dict[int, HousePosition], value: int, text: str) -> list[HousePosition]:
    """The position on a straight line between two houses, unless they are too far apart.

    `ends` holds the lower house and then the higher one, each under its number's value.
    """
    (low, lower), (high, higher) = ends.items()
    if distance_m(lower.point, higher.point) > _MAX_NEIGHBOUR_GAP_M:
        return []
    share = (value - low) / (high - low)
    site = (lower if share <= 0.5 else higher).site
    return [
        HousePosition(BETWEEN_NEIGHBOURS, site, between(lower.point, higher.point, share), text)
    ]
