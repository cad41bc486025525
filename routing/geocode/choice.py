"""The choice among matches: which fit best, and which of those are one and the same place."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from routing.geocode import houses
from routing.geocode.grammar import Address
from routing.geocode.index import FULL, NUMBERED, REWORDED, TOWN, TOWN_COLUMN, Index
from routing.geocode.numbers import number_in
from routing.geocode.points import Point, distance_m
from routing.place import Precision

_SAME_ADDRESS_M = 250  # the doors of one shopping centre, or the corners of one junction
_SAME_SPOT_M = 40  # whatever the tags say about the town or the spelling
_SAME_STREET_M = 2000
_MAX_COMPARED = 32  # bounds the steps that compare all pairs
_MAX_LISTED_SITES = 300


class Match(NamedTuple):
    site: int
    kind: int
    cluster: int
    looseness: int
    misfit: int
    """How far the typed town and postcode are from being the site's own."""
    point: Point
    precision: Precision
    grade: int = houses.NOT_ASKED
    number: str = ""
    crossing_site: int | None = None
    words: int = 0
    """How many of the typed words went into the name and the number."""
    address: Address = Address()
    """The reading of the text that led to it."""
    typo: str = ""
    """The word that was corrected, if one was."""

    @property
    def is_confirmed(self) -> bool:
        """Whether the typed house number is mapped here."""
        return self.grade <= houses.ON_LINE and self.grade != houses.NOT_ASKED


class Chooser:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._sites = index.sites

    def best(self, matches: Sequence[Match]) -> list[Match]:
        """One match for each distinct place that no other beats."""
        if len(matches) < 2:
            return list(matches)
        closest = min(map(_closeness, matches))
        matches = [match for match in matches if _closeness(match) == closest]
        # The town outranks the house number, but one street may run through several postcodes.
        least_misfit = min(match.misfit for match in matches)
        clusters = {match.cluster for match in matches if match.misfit == least_misfit}
        matches = [match for match in matches if match.cluster in clusters]
        top = min(map(_rank, matches))
        return self._distinct(match for match in matches if _rank(match) == top)

    def among_corrections(self, matches_by_correction: Iterable[Sequence[Match]]) -> list[Match]:
        """Only a town or a mapped house number can tell which correction of a typo was meant."""
        rivals = [match for matches in matches_by_correction for match in self.best(matches)]
        top = min(map(_evidence, rivals), default=None)
        return self._distinct(match for match in rivals if _evidence(match) == top)

    def likeliest(self, matches: Sequence[Match]) -> list[Match]:
        """Distinct places in order of likelihood, for a list to choose from."""
        grade = min((match.grade for match in matches), default=0)
        matches = [match for match in matches if match.grade == grade]
        matches.sort(key=lambda match: (match.looseness, match.misfit, match.kind))
        return self._distinct(matches[:_MAX_LISTED_SITES])

    def _distinct(self, matches: Iterable[Match]) -> list[Match]:
        """One match for each place, however often it is mapped."""
        by_cluster: dict[int, list[list[Match]]] = defaultdict(list)
        for match in matches:
            groups = by_cluster[match.cluster]
            for group in groups:
                if any(self._is_same(match, member) for member in group[:_MAX_COMPARED]):
                    group.append(match)
                    break
            else:
                groups.append([match])
        chosen = [self._typical(group) for groups in by_cluster.values() for group in groups]
        if not 1 < len(chosen) <= _MAX_COMPARED:
            return chosen
        # Another spelling, or a long gap, can split one place between two clusters.
        kept: list[Match] = []
        for match in sorted(chosen, key=self._importance, reverse=True):
            if not any(_is_same_spot(match, m) or self._is_resumed(match, m) for m in kept):
                kept.append(match)
        return [match for match in chosen if match in kept]

    def _is_same(self, a: Match, b: Match) -> bool:
        """Whether two matches in one cluster are one place."""
        if a.kind not in NUMBERED or _is_same_spot(a, b):
            return True
        if not _is_alike(a, b):
            return False
        is_whole_street = a.precision in ("street", "place")
        if not is_whole_street and distance_m(a.point, b.point) > _SAME_ADDRESS_M:
            return False
        first, second = self._index.locale_of(a.site), self._index.locale_of(b.site)
        towns = first[TOWN_COLUMN], second[TOWN_COLUMN]
        return (
            a.precision == "crossing" or not all(towns) or towns[0] in second or towns[1] in first
        )

    def _is_resumed(self, a: Match, b: Match) -> bool:
        """Whether two clusters are one street that breaks off for a while."""
        return (
            a.precision == b.precision == "street"
            and distance_m(a.point, b.point) < _SAME_STREET_M
            and self._sites.name[a.site] == self._sites.name[b.site]
            and self._index.locale_of(a.site)[TOWN_COLUMN]
            == self._index.locale_of(b.site)[TOWN_COLUMN]
        )

    def _importance(self, match: Match) -> tuple[float, int]:
        return self._sites.size.item(match.site), -match.site

    def _typical(self, group: list[Match]) -> Match:
        if len(group) == 1:
            return group[0]
        if group[0].precision in ("street", "place"):
            return max(group, key=self._importance)
        group = sorted(group, key=lambda match: match.point)[:_MAX_COMPARED]
        return min(group, key=lambda a: sum(distance_m(a.point, b.point) for b in group))


def _rank(match: Match) -> tuple[int, ...]:
    return match.grade, match.misfit, match.kind != TOWN, match.looseness, -match.words, match.kind


def _evidence(match: Match) -> tuple[int, bool]:
    return match.misfit, not match.is_confirmed


def _closeness(match: Match) -> int:
    if match.kind == TOWN and not match.misfit:
        return -1  # even its short name beats a shop that is called just that
    # Houses often word their street differently from the road, and from each other.
    return FULL if match.precision == "house" and match.looseness == REWORDED else match.looseness


def _is_alike(a: Match, b: Match) -> bool:
    return a.precision == b.precision and number_in(a.number) == number_in(b.number)


def _is_same_spot(a: Match, b: Match) -> bool:
    is_near = distance_m(a.point, b.point) < _SAME_SPOT_M
    return is_near and a.precision != "street" and _is_alike(a, b)
