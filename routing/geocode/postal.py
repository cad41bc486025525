"""Postal addresses with lines that the map lacks: a company, a district, a PO box or a town."""

from collections.abc import Iterator, Sequence

from routing.geocode import vocabulary
from routing.geocode.choice import Chooser, Match
from routing.geocode.grammar import Address, Area, Name, Piece, is_code
from routing.geocode.index import (
    BOUNDED,
    DISTRICT,
    NUMBERED,
    POSTCODE_COLUMN,
    REWORDED,
    SETTLED,
    TOWN,
    TOWN_COLUMN,
    WIDE,
    Index,
)
from routing.geocode.matcher import Matcher
from routing.geocode.points import distance_m, point_at
from routing.geocode.spares import is_street, postal_addresses
from routing.geocode.town_check import confirmed_town
from routing.geocode.words import Word, is_alphabetic, key_of

_NEXT_DISTRICT_M = 1500  # people stretch a well-known district's name beyond its boundary


class PostalMatcher:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._matcher = Matcher(index)
        self._chooser = Chooser(index)

    def matches(self, words: Sequence[Word], pieces: Sequence[Piece]) -> list[Match]:
        """Those that are certain enough without the words that were passed over."""
        certain = [
            match
            for address in postal_addresses(words, pieces)
            for match in self._chooser.best(self._matcher.matches([address]))
            if self._is_certain(match, address, words, pieces)
        ]
        least = min((match.address.spare_words for match in certain), default=0)
        return [match for match in certain if match.address.spare_words == least]

    def _is_certain(
        self, match: Match, address: Address, words: Sequence[Word], pieces: Sequence[Piece]
    ) -> bool:
        locale = self._index.locale_of(match.site)
        town, postcode = locale[TOWN_COLUMN], locale[POSTCODE_COLUMN]
        is_confirmed = address.postcode is not None and postcode in address.postcode.ids
        if address.postcode and postcode and not is_confirmed:
            return False

        trailing = address.trailing_lines
        # Without a comma, the words could be the rest of the street's name. Not so after 88号.
        unparted = [s for s in trailing if s.runs_on and is_alphabetic(words[s.start].text)]
        if unparted and unparted != [confirmed_town(self._index, match)]:
            return False
        for area in (piece for piece in pieces if isinstance(piece, Area)):
            # A company may be named after any town, but a later line means the town itself.
            is_passed_over = any(
                (spare.holds(area) and spare in trailing) or spare.span == area.span
                for spare in address.spares
            )
            if is_passed_over and area.flags & (SETTLED | BOUNDED) and area.ids.isdisjoint(locale):
                centres = self._centres(area, pieces)
                if any(self._is_next_district(centre, match) for centre in centres):
                    is_confirmed = True
                elif town or centres or area.flags & BOUNDED:
                    return False

        is_exact = match.precision == "house" and match.looseness <= REWORDED
        # A block's name is no town, so it leaves nothing to confirm.
        is_confirmed |= not trailing and all(map(address.is_block, address.spares))
        if is_exact and (is_confirmed or _names_town(address, locale, words, bool(trailing))):
            return True
        # With no town in the data, nothing contradicts the typed one. But it must not be a street.
        is_a_street = any(
            is_street(words[s.start : s.end])
            or (match.kind not in NUMBERED and any(_names(s, pieces)))
            for s in trailing
        )
        is_rest_certain = is_exact or len(trailing) == len(address.spares)
        return not town and bool(trailing) and is_rest_certain and not is_a_street

    def _centres(self, area: Area, pieces: Sequence[Piece]) -> list[int]:
        """The sites that mark where an area is."""
        sites = (site for name in _names(area, pieces) for site in name.sites.tolist())
        return [site for site in sites if self._index.sites.kind[site] in (TOWN, DISTRICT)]

    def _is_next_district(self, centre: int, match: Match) -> bool:
        index = self._index
        return (
            index.sites.kind.item(centre) == DISTRICT
            and index.locale_of(centre)[TOWN_COLUMN] == index.locale_of(match.site)[TOWN_COLUMN]
            and distance_m(point_at(index.sites.points_e7, centre), match.point) < _NEXT_DISTRICT_M
        )


def _names(piece: Piece, pieces: Sequence[Piece]) -> Iterator[Name]:
    return (name for name in pieces if isinstance(name, Name) and name.span == piece.span)


def _names_town(
    address: Address, locale: list[int], words: Sequence[Word], has_other_town: bool
) -> bool:
    """Whether the locale's town was typed. In "Albany, New York" the second is the state."""
    has_state = any(is_code(words[area.start : area.end]) for area in address.areas)
    for area in address.areas:
        may_be_state = (
            area.flags & WIDE or key_of(words[area.start : area.end]) in vocabulary.STATES
        )
        is_own_town = area.flags & SETTLED and not area.ids.isdisjoint(locale)
        if is_own_town and (has_state or not may_be_state or not has_other_town):
            return True
    return False
