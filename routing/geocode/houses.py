"""Finding a house number on a street, or estimating where it would be."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from routing.geocode import numbers
from routing.geocode.index import Index
from routing.geocode.numbers import Number
from routing.geocode.points import Point, between, distance_m, point_at
from routing.geocode.words import is_alphabetic

# How well a number was found, the best first.
EXACT, IN_RANGE, NOT_ASKED, ON_LINE, SAME_DIGITS, BETWEEN_NEIGHBOURS, MISSING = range(7)

_MAX_NEIGHBOUR_GAP_M = 400  # over longer stretches, a straight line leaves the street


class Found(NamedTuple):
    grade: int
    point: Point
    text: str


class HouseFinder:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._first = index.sites.first_house.data
        self._values = index.houses.value.data

    def find(self, site: int, number: Number) -> Iterator[Found]:
        """The houses of a site that have the digits of this number."""
        index = self._index
        for row in self._rows(site, number.value, number.value + 1):
            text = index.texts.at(index.houses.number[row])
            own = numbers.number_in(text)
            if own == number:
                grade = ON_LINE if index.houses.is_interpolated[row] else EXACT
            elif number in numbers.range_members(text) and self._has_ranges(site):
                grade = IN_RANGE
            elif (own and own.value == number.value) or self._has_ranges(site):
                grade = SAME_DIGITS
            else:
                continue
            yield Found(grade, point_at(index.houses.points_e7, row), text)

    def starting_with(self, site: int, digits: int) -> Iterator[Found]:
        """The houses whose number goes on from these digits."""
        houses = self._index.houses
        for scale in (1, 10, 100, 1000):
            for row in self._rows(site, digits * scale, (digits + 1) * scale):
                if not houses.is_interpolated[row]:
                    text = self._index.texts.at(houses.number[row])
                    yield Found(EXACT, point_at(houses.points_e7, row), text)

    def between_neighbours(self, sites: Sequence[int], value: int) -> tuple[int, Point] | None:
        """A site and a point between the next lower and higher numbers on the same side."""
        same_side = [
            (self._values[row], row, site)
            for site in sites
            for row in range(self._first[site], self._first[site + 1])
            if (self._values[row] - value) % 2 == 0
        ]
        lower = max((house for house in same_side if house[0] < value), default=None)
        higher = min((house for house in same_side if house[0] > value), default=None)
        if lower is None or higher is None:
            return None
        start, end = (point_at(self._index.houses.points_e7, house[1]) for house in (lower, higher))
        if distance_m(start, end) > _MAX_NEIGHBOUR_GAP_M:
            return None
        share = (value - lower[0]) / (higher[0] - lower[0])
        return (lower if share <= 0.5 else higher)[2], between(start, end, share)

    def _rows(self, site: int, low: int, high: int) -> range:
        first, stop = self._first[site], self._first[site + 1]
        return range(*(bisect_left(self._values, value, first, stop) for value in (low, high)))

    def _has_ranges(self, site: int) -> bool:
        """Whether "2-4" is a range here. In Korea, China and Japan it is a single house."""
        return is_alphabetic(self._index.texts.at(self._index.sites.name[site]))
