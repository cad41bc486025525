"""Finding a house number on a street, or estimating where it would be.

"12-14" is a range in Leeds, flat 12 of house 14 in Toronto, flat 14 of house 12 in Amsterdam, and a
house of its own in Seoul, Honolulu and Queens. The street's mapped numbers tell which.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from routing.geocode.index import STREET, Index
from routing.geocode.numbers import MAX_RANGE, Number, number_in, range_members
from routing.geocode.points import Point, between, distance_m, point_at
from routing.geocode.words import is_alphabetic

# How well a number was found, the best first. A range includes its members, and a house its flats.
EXACT, INCLUDED, NOT_ASKED, ON_LINE, SAME_DIGITS, BETWEEN_NEIGHBOURS, MISSING = range(7)

_MAX_NEIGHBOUR_GAP_M = 400  # over longer stretches, a straight line leaves the street
_MAX_SUB_NUMBER_GAP = 20  # 85-080 is next to 85-070, but 85-485 may be anywhere
_SAME_RANGE_M = 100
_SAMPLED_HOUSES = 16
_PADDED = re.compile(r"[-–/] ?0")


class Found(NamedTuple):
    grade: int
    site: int
    point: Point
    text: str
    """As mapped, or for an estimate as typed."""


class HouseFinder:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._first = index.sites.first_house.data
        self._values = index.houses.value.data

    def find(self, sites: Sequence[int], text: str, *, is_in_front: bool) -> list[Found]:
        """Where a number may be on a street, which consists of these sites.

        `is_in_front` says whether the number was typed before the street's name.
        """
        number = number_in(text)
        if number is None:
            return []
        same_digits = self._with_value(sites, number.value)
        if mapped := self._mapped(sites, number, same_digits) or self._hyphenated(sites, number):
            return mapped
        if len(number.steps) == 1:
            return self._beside(same_digits, number, text) or self._between(sites, number, text)

        may_have_flats = is_alphabetic(self._name(sites))
        as_flat = self._flat_first(sites, number, text) if is_in_front and may_have_flats else []
        if any(found.grade <= ON_LINE for found in as_flat):
            return as_flat
        has_siblings = not is_in_front and any(_is_sub_number(house.text) for house in same_digits)
        if has_siblings or self._has_sub_numbers(sites):
            return _among_siblings(same_digits, number, text) or self._between(sites, number, text)
        return as_flat if is_in_front else self._house_of_flat(sites, number.steps[0])

    def starting_with(self, site: int, digits: int) -> Iterator[Found]:
        """The houses whose number goes on from these digits."""
        for scale in (1, 10, 100, 1000):
            for row in self._rows(site, digits * scale, (digits + 1) * scale):
                if (house := self._house(site, row)).grade == EXACT:
                    yield house

    def _mapped(self, sites: Sequence[int], number: Number, houses: list[Found]) -> list[Found]:
        """Those of the houses that have this number, or a range that includes it."""
        same = [house for house in houses if number_in(house.text) == number]
        ranges = [house for house in houses if number in range_members(house.text)]
        if ranges and not self._has_sub_numbers(sites):
            same += [house._replace(grade=INCLUDED) for house in ranges]
        return same

    def _hyphenated(self, sites: Sequence[int], number: Number) -> list[Found]:
        """The 37-02 of Queens, for a typed 3702."""
        houses = [
            house._replace(grade=INCLUDED)
            for scale in (100, 1000)
            if number.value >= scale
            for house in self._with_value(sites, number.value // scale)
            if house.text.replace("-", "") == number.key
        ]
        is_usual = houses and is_alphabetic(self._name(sites)) and self._has_sub_numbers(sites)
        return houses if is_usual else []

    def _flat_first(self, sites: Sequence[int], number: Number, text: str) -> list[Found]:
        """The house of "2-1917" or "3/12". If it could be either part, both are returned."""
        first, last = number.steps[0], number.steps[-1]
        found = [] if _PADDED.search(text) else self._house_of_flat(sites, last)
        if "/" in text or not (first + last).isdigit():
            return found
        is_mapped = any(house.grade <= ON_LINE for house in found)
        rivals = []
        if len(first) > 1:  # Queens' numbers are also mapped without their hyphen
            rivals = self._house_of_flat(sites, re.sub(r"\D", "", text))
        is_range = 0 < int(last) - int(first) <= MAX_RANGE
        if is_range or (is_mapped and int(first) > int(last)):
            rivals += self._house_of_flat(sites, first)
        rivals = [house for house in rivals if house.grade == INCLUDED]
        if is_range and is_mapped:
            rivals = [h for h in rivals if distance_m(h.point, found[0].point) > _SAME_RANGE_M]
        return found + rivals

    def _house_of_flat(self, sites: Sequence[int], text: str) -> list[Found]:
        found = self.find(sites, text, is_in_front=False)
        return [house._replace(grade=max(house.grade, INCLUDED)) for house in found]

    def _beside(self, same_digits: list[Found], number: Number, text: str) -> list[Found]:
        """At 12, or else at 12a, for a 12c that is not mapped."""
        houses = [house for house in same_digits if house.text.isdigit()]
        houses = houses or [
            house
            for house in same_digits
            if (own := number_in(house.text)) and own.value == number.value
        ]
        if len(houses) > 1 and all(_is_sub_number(house.text) for house in houses):
            houses = houses[:1]  # they may fill a whole district, and are no rivals
        return [house._replace(grade=SAME_DIGITS, text=text) for house in houses]

    def _between(self, sites: Sequence[int], number: Number, text: str) -> list[Found]:
        """Between the next lower and higher numbers on the same side."""
        if self._index.sites.kind.item(sites[0]) != STREET:
            return []  # in a village without street names, the numbers follow no order
        same_side = [
            (self._values[row], row, site)
            for site in sites
            for row in range(self._first[site], self._first[site + 1])
            if (self._values[row] - number.value) % 2 == 0
        ]
        lower = max((house for house in same_side if house[0] < number.value), default=None)
        higher = min((house for house in same_side if house[0] > number.value), default=None)
        if lower is None or higher is None:
            return []
        ends = {value: self._house(site, row) for value, row, site in (lower, higher)}
        # The 37-41 that is filed under 39 is no house 39 if it is no range.
        is_member = any(
            range_members(house.text) and not house.text.startswith(f"{value}-")
            for value, house in ends.items()
        )
        if is_member and self._has_sub_numbers(sites):
            return []
        return _interpolated(ends, number.value, text)

    def _has_sub_numbers(self, sites: Sequence[int]) -> bool:
        """Whether a number such as 37-41 is a single house on this street."""
        if not is_alphabetic(self._name(sites)):
            return True
        rows = [row for site in sites for row in range(self._first[site], self._first[site + 1])]
        sample = self._index.houses.number[rows]
        texts = [
            self._index.texts.at(text) for text in list(set(sample.tolist()))[:_SAMPLED_HOUSES]
        ]
        hyphenated = [text for text in texts if re.match(r"\d+-\d", text)]
        # No two ranges begin with the same house.
        repeats = len({text.partition("-")[0] for text in hyphenated}) < len(hyphenated)
        are_ranges = not repeats and all(map(range_members, hyphenated))
        return 2 * len(hyphenated) > len(texts) and not are_ranges

    def _with_value(self, sites: Sequence[int], value: int) -> list[Found]:
        return [
            self._house(site, row) for site in sites for row in self._rows(site, value, value + 1)
        ]

    def _house(self, site: int, row: int) -> Found:
        houses = self._index.houses
        grade = ON_LINE if houses.is_interpolated.item(row) else EXACT
        text = self._index.texts.at(houses.number.item(row))
        return Found(grade, site, point_at(houses.points_e7, row), text)

    def _rows(self, site: int, low: int, high: int) -> range:
        first, stop = self._first[site], self._first[site + 1]
        return range(*(bisect_left(self._values, value, first, stop) for value in (low, high)))

    def _name(self, sites: Sequence[int]) -> str:
        return self._index.texts.at(self._index.sites.name.item(sites[0]))


def _is_sub_number(text: str) -> bool:
    number = number_in(text)
    return number is not None and len(number.steps) > 1 and not range_members(text)


def _among_siblings(same_digits: list[Found], number: Number, text: str) -> list[Found]:
    """An estimate for 33-12: between 33-10 and 33-14, or else at 33-11, or else at 33."""
    *stem, last = number.steps
    parents, siblings = [], {}
    for house in same_digits:
        own = number_in(house.text)
        steps = own.steps if own else []
        if steps == stem:
            parents.append(house)
        elif steps[:-1] == stem and steps[-1].isdigit():
            siblings[int(steps[-1])] = house
    if own := number_in(last):
        same_side = [value for value in siblings if (value - own.value) % 2 == 0]
        lower = max((value for value in same_side if value < own.value), default=None)
        higher = min((value for value in same_side if value > own.value), default=None)
        if lower is not None and higher is not None:
            ends = {value: siblings[value] for value in (lower, higher)}
            if found := _interpolated(ends, own.value, text):
                return found
        gaps = {abs(value - own.value): house for value, house in siblings.items()}
        if gaps and min(gaps) <= _MAX_SUB_NUMBER_GAP:
            parents = [gaps[min(gaps)]]
    return [house._replace(grade=SAME_DIGITS, text=text) for house in parents]


def _interpolated(ends: dict[int, Found], value: int, text: str) -> list[Found]:
    """`ends` holds a lower house and then a higher one, by their numbers."""
    (low, lower), (high, higher) = ends.items()
    if distance_m(lower.point, higher.point) > _MAX_NEIGHBOUR_GAP_M:
        return []
    share = (value - low) / (high - low)
    site = (lower if share <= 0.5 else higher).site
    return [Found(BETWEEN_NEIGHBOURS, site, between(lower.point, higher.point, share), text)]
