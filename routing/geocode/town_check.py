"""Typed towns and states that the map cannot confirm, checked against the list of towns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from routing.geocode import vocabulary
from routing.geocode.choice import Match
from routing.geocode.grammar import Address, Piece
from routing.geocode.index import TOWN_COLUMN, WIDE, Index
from routing.geocode.words import Word, key_of, split
from routing.support.arrays import Array

if TYPE_CHECKING:
    from routing.geocode.towns import TownFinder


def not_elsewhere(index: Index, matches: list[Match]) -> list[Match]:
    """Without the matches for which a typed town or state lies somewhere else."""
    verdicts: dict[tuple[int, int, int], bool] = {}
    kept = []
    for match in matches:
        address = match.address
        if address.spares or address.areas:
            town = index.locale_of(match.site)[TOWN_COLUMN]
            case = id(address), town, 0 if town else match.site  # a town is judged as a whole
            if case not in verdicts:
                verdicts[case] = is_elsewhere(index, match)
            if verdicts[case]:
                continue
        kept.append(match)
    return kept


def is_elsewhere(index: Index, match: Match) -> bool:
    address, locale = match.address, index.locale_of(match.site)
    if town := locale[TOWN_COLUMN]:
        # The list is slow to open the first time, so it is asked only about an unknown state.
        unknown = [area for area in address.areas if not area.ids and not area.flags & WIDE]
        regions = [
            address.words_of(piece)
            for piece in (*unknown, *address.trailing_lines)
            if address.names and piece.start > address.names[0].start
        ]
        return bool(regions) and _is_namesake(split(index.texts.at(town)), regions, match)
    parts = [address.words_of(part) for part in _unconfirmed(address, locale)]
    if not parts or confirmed_town(index, match):
        return False
    if any(_is_town_in_state(parts[position:]) for position in range(len(parts))):
        return True
    # No part is a town here, so each one that the list knows must be this state or country.
    finder = _finder()
    known = [part for part in parts if len(finder.towns(part)) or len(finder.regions(part))]
    return not all(finder.may_lie_in(finder.regions(part), match.point) for part in known)


def confirmed_town(index: Index, match: Match) -> Piece | None:
    """The typed words that name the match's town, where the map gives it none."""
    address, locale = match.address, index.locale_of(match.site)
    pieces = [] if locale[TOWN_COLUMN] else _unconfirmed(address, locale)
    parts = [address.words_of(piece) for piece in pieces]
    for position, piece in enumerate(pieces):
        towns = _narrowed(_finder().towns(parts[position]), parts[position + 1 :])
        if _finder().any_reaches(towns, match.point):
            return piece
        if _is_town_in_state(parts[position:]):
            return None
    return None


def _is_town_in_state(parts: Sequence[Sequence[Word]]) -> bool:
    """In "Campinas, São Paulo" the second is the state. In "Brás, São Paulo, SP" it is the town."""
    parts = [part for part in parts if key_of(part) not in vocabulary.COUNTRIES]
    if len(parts) != 2:
        return False
    finder = _finder()
    return len(finder.within(finder.towns(parts[0]), finder.regions(parts[1]))) > 0


def _is_namesake(town: Sequence[Word], regions: Sequence[Sequence[Word]], match: Match) -> bool:
    """Whether the regions single out another town of this name: "Harrisburg, IL" is not in PA."""
    finder = _finder()
    towns = finder.towns(town)
    meant = _narrowed(towns, regions)
    return (
        len(meant) < len(towns)
        and not finder.any_reaches(meant, match.point)
        and finder.any_reaches(towns, match.point)
    )


def _narrowed(towns: Array, regions: Sequence[Sequence[Word]]) -> Array:
    """The towns in these regions. A region with none is ignored: MI is also Milan's province."""
    finder = _finder()
    for region in regions:
        if len(inside := finder.within(towns, finder.regions(region))):
            towns = inside
    return towns


def _unconfirmed(address: Address, locale: list[int]) -> list[Piece]:
    areas = [area for area in address.areas if area.ids.isdisjoint(locale)]
    return sorted([*areas, *address.trailing_lines], key=lambda piece: piece.start)


def _finder() -> "TownFinder":
    from routing.geocode.towns import town_finder  # here, since most addresses never need it

    return town_finder()
