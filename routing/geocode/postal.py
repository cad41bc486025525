"""Postal addresses with lines that the map lacks: a company, a district, a PO box or a town."""

from collections.abc import Iterator, Sequence

from routing.geocode import vocabulary
from routing.geocode.choice import Chooser, Match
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
from routing.geocode.parser import Address, Area, Name, Piece, Postcode, Spare, addresses, is_code
from routing.geocode.points import distance_m, point_at
from routing.geocode.words import Word, key_of, phrase_ends, starts_line

_NEXT_DISTRICT_M = 1500  # people stretch a well-known district's name beyond its boundary
_STREET_WORDS = vocabulary.STREET_TYPES | vocabulary.COMPASS | vocabulary.NUMBER_ENDINGS


def postal_addresses(words: Sequence[Word], pieces: Sequence[Piece]) -> list[Address]:
    """The readings that pass over some of the words."""
    parsed = addresses(words, [*pieces, *_spares(words, pieces)])
    return [address for address in parsed if address.spares and _is_postal(address, words)]


class PostalMatcher:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._matcher = Matcher(index)
        self._chooser = Chooser(index)

    def matches(self, words: Sequence[Word], pieces: Sequence[Piece]) -> list[Match]:
        """Those that are certain enough without the words that were passed over."""
        return [
            match
            for address in postal_addresses(words, pieces)
            for match in self._chooser.best(self._matcher.matches([address]))
            if self._is_certain(match, address, words, pieces)
        ]

    def _is_certain(
        self, match: Match, address: Address, words: Sequence[Word], pieces: Sequence[Piece]
    ) -> bool:
        locale = self._index.locale_of(match.site)
        town, postcode = locale[TOWN_COLUMN], locale[POSTCODE_COLUMN]
        is_confirmed = address.postcode is not None and postcode in address.postcode.ids
        if address.postcode and postcode and not is_confirmed:
            return False

        trailing = address.trailing_lines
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
        if is_exact and (is_confirmed or _names_town(address, locale, words, bool(trailing))):
            return True
        # With no town in the data, nothing contradicts the typed one. But it must not be a street.
        is_a_street = any(
            _is_street(words[s.start : s.end])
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


def _spares(words: Sequence[Word], pieces: Sequence[Piece]) -> Iterator[Spare]:
    """Lines without digits, less any postcode or state on them; PO boxes; the "Im" of a street."""
    postcodes = [piece for piece in pieces if isinstance(piece, Postcode)]
    regions = [piece for piece in pieces if isinstance(piece, Area) and not piece.flags & SETTLED]
    after_postcode = {piece.end for piece in postcodes if starts_line(words, piece.start)}
    # The "St" of "Pine St" is no state.
    before_tail = {
        p.start for p in (*postcodes, *regions) if not words[p.start].is_in(_STREET_WORDS)
    }
    for start, word in enumerate(words):
        for end in phrase_ends(words, start, vocabulary.PO_BOXES):
            has_number = not starts_line(words, end) and words[end].is_number
            yield Spare(start, end + has_number, is_line=False)
        if word.starts_line:
            for end in phrase_ends(words, start, vocabulary.STREET_PREFIXES):
                yield Spare(start, end, is_line=False)
        elif start not in after_postcode:
            continue
        for end in range(start + 1, len(words) + 1):
            if words[end - 1].text.isdigit():
                break
            is_street_part = all(w.is_letter or w.is_in(_STREET_WORDS) for w in words[start:end])
            if (starts_line(words, end) or end in before_tail) and not is_street_part:
                yield Spare(start, end, is_line=True)
            if starts_line(words, end):
                break


def _is_postal(address: Address, words: Sequence[Word]) -> bool:
    """Whether the words that are passed over cannot belong to the street."""
    if len(address.names) > 1 + address.is_crossing:
        return False
    name, house = address.names[0], address.house
    for spare in address.spares:
        if not spare.is_line or spare.start >= address.street_end:
            continue
        if not starts_line(words, spare.end) or spare.start >= min(name.end, (house or name).end):
            return False
        # In "Rua Nova, 12 - Centro", the 12 is on Rua Nova, not on a street called Centro.
        if house and house.start == spare.end:
            first = words[name.start]
            is_bare = first.starts_line and not first.is_in(vocabulary.STREET_TYPES)
            if is_bare or _is_street(words[spare.start : spare.end]):
                return False
    return True


def _is_street(line: Sequence[Word]) -> bool:
    """Whether it begins or ends with a kind of street. "St Louis" does not."""
    return line[0].text in vocabulary.STREET_TYPES or line[-1].is_in(vocabulary.STREET_TYPES)
