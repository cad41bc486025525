"""Checking typed towns and states that the map cannot confirm, against the world's towns.

On a map of Portland that names no town, "SW Broadway, Seattle" must still be refused.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from routing.geocode.index import SETTLEMENT, STATE_OR_COUNTRY, TOWN_COLUMN, AddressIndex
from routing.geocode.matching.candidates import Candidate
from routing.geocode.parsing.components import Component, ParsedAddress
from routing.geocode.text import vocabulary
from routing.geocode.text.tokens import Token, normalized_text, tokenize
from routing.support.arrays import Array

if TYPE_CHECKING:
    from routing.geocode.towns import TownFinder


def not_elsewhere(index: AddressIndex, candidates: list[Candidate]) -> list[Candidate]:
    """The candidates, without those for which a typed town or state lies somewhere else."""
    # The verdict is the same for all sites of one town, so it is worked out once for each parse.
    verdicts: dict[tuple[int, int, int], bool] = {}
    remaining = []
    for candidate in candidates:
        address = candidate.address
        if address.skipped_spans or address.areas:
            town = index.locale_of(candidate.site)[TOWN_COLUMN]
            case = id(address), town, 0 if town else candidate.site
            if case not in verdicts:
                verdicts[case] = is_elsewhere(index, candidate)
            if verdicts[case]:
                continue
        remaining.append(candidate)
    return remaining


def is_elsewhere(index: AddressIndex, candidate: Candidate) -> bool:
    """Whether the list of towns puts a typed town, state or country away from the candidate."""
    address, locale = candidate.address, index.locale_of(candidate.site)
    if town := locale[TOWN_COLUMN]:
        # The list overrules the map only about a town that it has. Otherwise a notice tells.
        if far_region(index, candidate) and _is_listed_here(index.texts.at(town), candidate):
            return True
        # The list is slow to open the first time, so it is asked only about an unknown state.
        unknown = [
            area for area in address.areas if not area.ids and not area.flags & STATE_OR_COUNTRY
        ]
        regions = [
            address.tokens_of(component)
            for component in (*unknown, *address.trailing_lines)
            if address.names and component.start > address.names[0].start
        ]
        return bool(regions) and _is_namesake(tokenize(index.texts.at(town)), regions, candidate)
    parts = [address.tokens_of(part) for part in _unconfirmed(address, locale)]
    if not parts:
        return False
    if confirmed_town(index, candidate):
        return far_region(index, candidate) is not None
    if any(_is_town_in_state(parts[position:]) for position in range(len(parts))):
        return True
    # No part is a town here, so each one that the list knows must be this state or country.
    finder = _finder()
    listed_parts = [part for part in parts if len(finder.towns(part)) or len(finder.regions(part))]
    return not all(
        finder.may_lie_in(finder.regions(part), candidate.point) for part in listed_parts
    )


def confirmed_town(index: AddressIndex, candidate: Candidate) -> Component | None:
    """The component that names the candidate's town, if only the list of towns knows that."""
    address, locale = candidate.address, index.locale_of(candidate.site)
    components = [] if locale[TOWN_COLUMN] else _unconfirmed(address, locale)
    parts = [address.tokens_of(component) for component in components]
    for position, component in enumerate(components):
        towns = _narrowed(_finder().towns(parts[position]), parts[position + 1 :])
        if _finder().any_reaches(towns, candidate.point):
            return component
        if _is_town_in_state(parts[position:]):
            return None
    return None


def far_region(index: AddressIndex, candidate: Candidate) -> Component | None:
    """The country or state at the end of an address, if it is nowhere near: "Vaduz, Spain"."""
    address, locale = candidate.address, index.locale_of(candidate.site)
    town_ends = [area.end for area in address.areas if area.flags & SETTLEMENT]
    if address.skipped_spans and (listed_town := confirmed_town(index, candidate)):
        town_ends.append(listed_town.end)
    names_end = max([0, *town_ends, *(name.end for name in address.names)])
    for component in _unconfirmed(address, locale):
        part = address.tokens_of(component)
        key = normalized_text(part)
        # Before a town, or without one, a state's name or code may be that of a district.
        is_name = key in vocabulary.COUNTRIES or (bool(town_ends) and key in vocabulary.STATES)
        is_code = bool(town_ends) and len(key) == 2
        if component.start < names_end or not (is_name or is_code):
            continue
        finder = _finder()
        regions = finder.regions(part)
        if not len(regions) or finder.may_lie_in(regions, candidate.point):
            continue
        # A code counts only in its own country, since MI is not only Michigan but also Milan.
        if is_name or finder.has_one_in_country_of(regions, candidate.point):
            return component
    return None


def _is_listed_here(town: str, candidate: Candidate) -> bool:
    return _finder().any_reaches(_finder().towns(tokenize(town)), candidate.point)


def _is_town_in_state(parts: Sequence[Sequence[Token]]) -> bool:
    """Whether the parts, apart from any country, are just a town and the state that it is in.

    So in "Campinas, São Paulo" the second is the state. In "Brás, São Paulo, SP" it is the town.
    """
    parts = [part for part in parts if normalized_text(part) not in vocabulary.COUNTRIES]
    if len(parts) != 2:
        return False
    finder = _finder()
    return len(finder.within(finder.towns(parts[0]), finder.regions(parts[1]))) > 0


def _is_namesake(
    town: Sequence[Token], regions: Sequence[Sequence[Token]], candidate: Candidate
) -> bool:
    """Whether the regions single out another town of this name: "Harrisburg, IL" is not in PA."""
    finder = _finder()
    towns = finder.towns(town)
    towns_in_regions = _narrowed(towns, regions)
    return (
        len(towns_in_regions) < len(towns)
        and not finder.any_reaches(towns_in_regions, candidate.point)
        and finder.any_reaches(towns, candidate.point)
    )


def _narrowed(towns: Array, regions: Sequence[Sequence[Token]]) -> Array:
    """The towns that lie in these regions.

    A region that has none of them is ignored, since MI is not only Michigan but also Milan.
    """
    finder = _finder()
    for region in regions:
        if len(inside := finder.within(towns, finder.regions(region))):
            towns = inside
    return towns


def _unconfirmed(address: ParsedAddress, locale: list[int]) -> list[Component]:
    """The typed areas that the locale lacks, and the skipped lines after the street, in order."""
    areas = [area for area in address.areas if area.ids.isdisjoint(locale)]
    return sorted([*areas, *address.trailing_lines], key=lambda component: component.start)


def _finder() -> "TownFinder":
    from routing.geocode.towns import town_finder  # imported late: most addresses never need it

    return town_finder()
