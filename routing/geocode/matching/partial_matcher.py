"""Matching postal addresses with lines that the map lacks: a company, a PO box or a town.

parsing/skipped_spans.py proposes the words to skip. A candidate is accepted here only if the rest
of the address leaves no doubt, and no skipped word contradicts it.
"""

from collections.abc import Iterator, Sequence

from routing.geocode.index import (
    DISTRICT,
    HAS_OUTLINE,
    KINDS_WITH_HOUSES,
    POSTCODE_COLUMN,
    REWORDED,
    SETTLEMENT,
    STATE_OR_COUNTRY,
    TOWN,
    TOWN_COLUMN,
    AddressIndex,
)
from routing.geocode.matching.address_matcher import AddressMatcher
from routing.geocode.matching.candidates import Candidate
from routing.geocode.matching.ranking import Ranker
from routing.geocode.matching.town_check import confirmed_town
from routing.geocode.parsing.components import AreaName, Component, ParsedAddress, SiteName
from routing.geocode.parsing.skipped_spans import is_street, parse_with_skips
from routing.geocode.points import distance_m, point_at
from routing.geocode.text import vocabulary
from routing.geocode.text.tokens import Token, is_alphabetic, is_two_letter_code, normalized_text

_NEXT_DISTRICT_M = 1500  # people stretch a well-known district's name beyond its boundary


class PartialMatcher:
    """Finds candidates for a text of which some words have to be skipped."""

    def __init__(self, index: AddressIndex) -> None:
        self._index = index
        self._matcher = AddressMatcher(index)
        self._ranker = Ranker(index)

    def find_candidates(
        self, tokens: Sequence[Token], components: Sequence[Component]
    ) -> list[Candidate]:
        """The candidates that are certain, and of those the ones that skip the fewest tokens."""
        certain = [
            candidate
            for address in parse_with_skips(tokens, components)
            for candidate in self._ranker.best(self._matcher.find_candidates([address]))
            if self._is_certain(candidate, address, tokens, components)
        ]
        fewest_skipped = min(
            (candidate.address.skipped_token_count for candidate in certain), default=0
        )
        return [
            candidate
            for candidate in certain
            if candidate.address.skipped_token_count == fewest_skipped
        ]

    def _is_certain(
        self,
        candidate: Candidate,
        address: ParsedAddress,
        tokens: Sequence[Token],
        components: Sequence[Component],
    ) -> bool:
        """Whether a candidate is beyond doubt, although its parse skips some words."""
        locale = self._index.locale_of(candidate.site)
        town, postcode = locale[TOWN_COLUMN], locale[POSTCODE_COLUMN]
        is_confirmed = address.postcode is not None and postcode in address.postcode.ids
        if address.postcode and postcode and not is_confirmed:
            return False

        trailing = address.trailing_lines
        # Without a comma, the words could be the rest of the street's name. Not so after 88号.
        without_comma = [
            line
            for line in trailing
            if line.has_no_comma and is_alphabetic(tokens[line.start].normalized)
        ]
        if without_comma and without_comma != [confirmed_town(self._index, candidate)]:
            return False
        for area in (component for component in components if isinstance(component, AreaName)):
            # A company may be named after any town, but a later line means the town itself.
            is_skipped = any(
                (skipped.contains(area) and skipped in trailing) or skipped.span == area.span
                for skipped in address.skipped_spans
            )
            if (
                is_skipped
                and area.flags & (SETTLEMENT | HAS_OUTLINE)
                and area.ids.isdisjoint(locale)
            ):
                centres = self._centres(area, components)
                if any(self._is_next_district(centre, candidate) for centre in centres):
                    is_confirmed = True
                elif town or centres or area.flags & HAS_OUTLINE:
                    return False

        is_exact = candidate.precision == "house" and candidate.looseness <= REWORDED
        # The name of a block of flats is no town, so skipping one needs no confirmation.
        is_confirmed |= not trailing and all(map(address.is_block_of_flats, address.skipped_spans))
        if is_exact and (
            is_confirmed or _names_town(address, locale, tokens, has_other_town=bool(trailing))
        ):
            return True
        # With no town in the data, nothing contradicts the typed one. But it must not be a street.
        skips_a_street = any(
            is_street(tokens[line.start : line.end])
            or (candidate.kind not in KINDS_WITH_HOUSES and any(_site_names_at(line, components)))
            for line in trailing
        )
        is_rest_certain = is_exact or len(trailing) == len(address.skipped_spans)
        return not town and bool(trailing) and is_rest_certain and not skips_a_street

    def _centres(self, area: AreaName, components: Sequence[Component]) -> list[int]:
        """The sites that mark the centre of a town or district with this name."""
        sites = (site for name in _site_names_at(area, components) for site in name.sites.tolist())
        return [site for site in sites if self._index.sites.kind[site] in (TOWN, DISTRICT)]

    def _is_next_district(self, centre: int, candidate: Candidate) -> bool:
        """Whether `centre` is that of a district near the candidate, and in the same town."""
        index = self._index
        return (
            index.sites.kind.item(centre) == DISTRICT
            and index.locale_of(centre)[TOWN_COLUMN] == index.locale_of(candidate.site)[TOWN_COLUMN]
            and distance_m(point_at(index.sites.points_e7, centre), candidate.point)
            < _NEXT_DISTRICT_M
        )


def _site_names_at(component: Component, components: Sequence[Component]) -> Iterator[SiteName]:
    """The site names that consist of the same tokens as this component."""
    return (
        name for name in components if isinstance(name, SiteName) and name.span == component.span
    )


def _names_town(
    address: ParsedAddress, locale: list[int], tokens: Sequence[Token], *, has_other_town: bool
) -> bool:
    """Whether the town of the locale was typed.

    After another town, a name that is also a state's is that state, as in "Albany, New York".
    """
    has_state = any(is_two_letter_code(tokens[area.start : area.end]) for area in address.areas)
    for area in address.areas:
        may_be_state = (
            area.flags & STATE_OR_COUNTRY
            or normalized_text(tokens[area.start : area.end]) in vocabulary.STATES
        )
        is_sites_town = area.flags & SETTLEMENT and not area.ids.isdisjoint(locale)
        if is_sites_town and (has_state or not may_be_state or not has_other_town):
            return True
    return False
