"""Explaining why nothing fits a text, in words that are true of the data."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from routing.errors import quoted
from routing.geocode.index import REWORDED, SETTLEMENT, AddressIndex
from routing.geocode.matching.address_matcher import AddressMatcher
from routing.geocode.matching.candidates import name_and_town
from routing.geocode.matching.town_check import is_elsewhere
from routing.geocode.parsing.components import AreaName, Component, ParsedAddress, SiteName
from routing.geocode.parsing.grammar import parse_addresses
from routing.geocode.parsing.skipped_spans import parse_with_skips
from routing.geocode.text.tokens import Token, lowered_text, original_text

_MAX_TOWNS = 3
_MAX_PARSES = 8


def why_not_found(
    index: AddressIndex, tokens: Sequence[Token], components: Sequence[Component]
) -> str:
    """The rest of the sentence "The address ... is not in the map data: "."""
    if not len(index.sites.name):
        return "it has no names at all"
    parsed = parse_addresses(tokens, components) + parse_with_skips(tokens, components)
    parsed.sort(key=_implausibility)
    for address in parsed[:_MAX_PARSES]:
        if reason := _why_street_fails(index, address, tokens):
            return reason
    if unknown := _unrecognized_runs(tokens, components):
        return f"no street, place or town there has the full name {_quote(tokens, unknown)}"
    if any(address.is_crossing for address in parsed):
        return "no streets of those names meet"
    if not any(isinstance(component, SiteName) for component in components):
        return "it names no street or place there"
    return "each word is known there, but no one place fits them all. Try street, number and town"


def _implausibility(address: ParsedAddress) -> tuple[bool, int, int]:
    """A sort key. The likeliest parse has a house number and one street, and skips the least."""
    name_count = len(address.names) - 1 if address.is_crossing else len(address.names)
    return not address.house, name_count, address.skipped_token_count


def _why_street_fails(
    index: AddressIndex, address: ParsedAddress, tokens: Sequence[Token]
) -> str | None:
    """Why an address fails although the data has its street, or None if the data lacks that."""
    matcher = AddressMatcher(index)
    without_areas = address._replace(areas=(), postcode=None, skipped_spans=())
    anywhere = matcher.find_candidates([without_areas])
    # Without a house number, skipped words at the start may well be the street that was meant.
    skips_start = bool(address.skipped_spans) and address.skipped_spans[0].start == 0
    if not anywhere or (skips_start and not address.house):
        return None
    in_typed_areas = matcher.find_candidates([address])
    candidates = in_typed_areas or anywhere
    towns = sorted({name_and_town(index, candidate)[1] for candidate in candidates} - {""})
    what_exists = f"it has {_quote(tokens, address.names)}"
    if 0 < len(towns) <= _MAX_TOWNS:
        what_exists += f" in {' and '.join(towns)}"
    if not in_typed_areas:
        typed_areas = [*address.trailing_lines, *address.areas]
        if any(is_elsewhere(index, candidate._replace(address=address)) for candidate in anywhere):
            typed_areas.sort(key=lambda area: area.start)
            texts = [original_text(address.tokens_of(area)) for area in typed_areas]
            where = quoted(", ".join(texts))
            return f"{what_exists}, but {where} lies elsewhere"
        where = _quote(tokens, [*typed_areas, *filter(None, [address.postcode])])
        return f"{what_exists}, but does not place it in {where}. Correct that or leave it out"
    skipped = _quote(tokens, address.skipped_spans)
    return (
        f"{what_exists}, but cannot confirm {skipped} for it. Leave that out, "
        "or give a mapped house number and no town or postcode but its own"
    )


def _unrecognized_runs(tokens: Sequence[Token], components: Sequence[Component]) -> list[Component]:
    """The runs of tokens, between numbers, towns and commas, that have an unrecognized word."""
    recognized: set[int] = set()
    dividers = {position for position, token in enumerate(tokens) if token.is_number}
    for component in components:
        if not isinstance(component, SiteName) or component.least_looseness <= REWORDED:
            recognized.update(range(component.start, component.end))
        if (
            isinstance(component, AreaName)
            and component.flags & SETTLEMENT
            and tokens[component.start].starts_line
        ):
            dividers.update(range(component.start, component.end))
    run_starts = [
        position
        for position, token in enumerate(tokens)
        if token.starts_line or token.separator == "&" or {position, position - 1} & dividers
    ]
    runs = pairwise([*run_starts, len(tokens)])
    return [
        Component(start, end) for start, end in runs if not recognized.issuperset(range(start, end))
    ]


def _quote(tokens: Sequence[Token], components: Iterable[Component]) -> str:
    """The text of the components in the order typed, each in quotes and joined by "and"."""
    in_order = sorted(components, key=lambda component: component.start)
    texts = dict.fromkeys(
        lowered_text(tokens[component.start : component.end]) for component in in_order
    )
    return " and ".join(map(quoted, texts))
