"""Ranking: which candidates fit best, and which of those are one and the same place."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from routing.geocode.index import FULL, KINDS_WITH_HOUSES, REWORDED, TOWN, TOWN_COLUMN, AddressIndex
from routing.geocode.matching.candidates import Candidate
from routing.geocode.points import distance_m
from routing.geocode.text.house_numbers import parse_number

# Candidates may be one place if they are closer than these distances.
_SAME_ADDRESS_M = 250  # the doors of one shopping centre, or the corners of one junction
_SAME_POINT_M = 40  # whatever the tags say about the town or the spelling
_SAME_STREET_M = 2000

_MAX_COMPARED = 32  # bounds the steps that compare all pairs
_MAX_LISTED_SITES = 300


class Ranker:
    """Scores candidates, and merges those that are the same place mapped several times."""

    def __init__(self, index: AddressIndex) -> None:
        self._index = index
        self._sites = index.sites

    def best(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """One candidate for each distinct place that ties for the best score."""
        if len(candidates) < 2:
            return list(candidates)
        best_name_score = min(map(_name_score, candidates))
        candidates = [
            candidate for candidate in candidates if _name_score(candidate) == best_name_score
        ]
        # The town outranks the house number, but one street may run through several postcodes.
        least_penalty = min(candidate.area_penalty for candidate in candidates)
        clusters = {
            candidate.cluster for candidate in candidates if candidate.area_penalty == least_penalty
        }
        candidates = [candidate for candidate in candidates if candidate.cluster in clusters]
        best_score = min(map(_score, candidates))
        return self._distinct(
            candidate for candidate in candidates if _score(candidate) == best_score
        )

    def among_corrections(
        self, candidates_by_correction: Iterable[Sequence[Candidate]]
    ) -> list[Candidate]:
        """The best distinct places, given the candidates for each correction of a typo.

        Only a town or a mapped house number can tell which correction was meant.
        """
        rivals = [
            candidate
            for candidates in candidates_by_correction
            for candidate in self.best(candidates)
        ]
        best_score = min(map(_correction_score, rivals), default=None)
        return self._distinct(
            candidate for candidate in rivals if _correction_score(candidate) == best_score
        )

    def likeliest(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Distinct places in order of likelihood, for a list to choose from."""
        grade = min((candidate.grade for candidate in candidates), default=0)
        candidates = [candidate for candidate in candidates if candidate.grade == grade]
        candidates.sort(
            key=lambda candidate: (candidate.looseness, candidate.area_penalty, candidate.kind)
        )
        return self._distinct(candidates[:_MAX_LISTED_SITES])

    def _distinct(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """One candidate for each place, however often it is mapped."""
        # For each cluster, groups of candidates that are one place each.
        by_cluster: dict[int, list[list[Candidate]]] = defaultdict(list)
        for candidate in candidates:
            groups = by_cluster[candidate.cluster]
            for group in groups:
                if any(self._is_same_place(candidate, member) for member in group[:_MAX_COMPARED]):
                    group.append(candidate)
                    break
            else:
                groups.append([candidate])
        representatives = [
            self._representative(group) for groups in by_cluster.values() for group in groups
        ]
        if not 1 < len(representatives) <= _MAX_COMPARED:
            return representatives
        # Another spelling, or a long gap, can split one place between two clusters.
        survivors: list[Candidate] = []
        for candidate in sorted(representatives, key=self._importance, reverse=True):
            if not any(
                _is_same_point(candidate, other) or self._is_interrupted_street(candidate, other)
                for other in survivors
            ):
                survivors.append(candidate)
        return [candidate for candidate in representatives if candidate in survivors]

    def _is_same_place(self, a: Candidate, b: Candidate) -> bool:
        """Whether two candidates of one cluster are one place."""
        if a.kind not in KINDS_WITH_HOUSES or _is_same_point(a, b):
            return True
        if not _is_alike(a, b):
            return False
        is_whole_street = a.precision in ("street", "place")
        if not is_whole_street and distance_m(a.point, b.point) > _SAME_ADDRESS_M:
            return False
        locale_a, locale_b = self._index.locale_of(a.site), self._index.locale_of(b.site)
        town_a, town_b = locale_a[TOWN_COLUMN], locale_b[TOWN_COLUMN]
        if a.precision == "crossing" or not town_a or not town_b:
            return True
        return town_a in locale_b or town_b in locale_a

    def _is_interrupted_street(self, a: Candidate, b: Candidate) -> bool:
        """Whether candidates of two clusters are one street that breaks off for a while."""
        return (
            a.precision == b.precision == "street"
            and distance_m(a.point, b.point) < _SAME_STREET_M
            and self._sites.name[a.site] == self._sites.name[b.site]
            and self._index.locale_of(a.site)[TOWN_COLUMN]
            == self._index.locale_of(b.site)[TOWN_COLUMN]
        )

    def _importance(self, candidate: Candidate) -> tuple[float, int]:
        """A sort key by which the larger site wins, and of equal ones the first."""
        return self._sites.size.item(candidate.site), -candidate.site

    def _representative(self, group: list[Candidate]) -> Candidate:
        """The candidate that represents a place: its largest site, or its most central door."""
        if len(group) == 1:
            return group[0]
        if group[0].precision in ("street", "place"):
            return max(group, key=self._importance)
        group = sorted(group, key=lambda candidate: candidate.point)[:_MAX_COMPARED]
        return min(group, key=lambda a: sum(distance_m(a.point, b.point) for b in group))


def _score(candidate: Candidate) -> tuple[int, ...]:
    """What decides between candidates, the weightiest first. A lower score is better."""
    return (
        candidate.grade,
        candidate.area_penalty,
        candidate.kind != TOWN,
        candidate.looseness,
        -candidate.token_count,
        candidate.kind,
    )


def _correction_score(candidate: Candidate) -> tuple[int, bool]:
    """How well the town and house number support a correction. A lower score is better."""
    return candidate.area_penalty, not candidate.has_mapped_number


def _name_score(candidate: Candidate) -> int:
    """How well the name fits, which counts before all else. A lower score is better."""
    if candidate.kind == TOWN and not candidate.area_penalty:
        return FULL - 1  # even a town's short name beats a shop that has it as its full name
    # Houses often word their street differently from the road, and from each other.
    if candidate.precision == "house" and candidate.looseness == REWORDED:
        return FULL
    return candidate.looseness


def _is_alike(a: Candidate, b: Candidate) -> bool:
    """Whether two candidates have the same precision and the same house number."""
    return a.precision == b.precision and parse_number(a.number) == parse_number(b.number)


def _is_same_point(a: Candidate, b: Candidate) -> bool:
    is_near = distance_m(a.point, b.point) < _SAME_POINT_M
    return is_near and a.precision != "street" and _is_alike(a, b)
