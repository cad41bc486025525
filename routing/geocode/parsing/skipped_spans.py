"""Parses that skip some words of a postal address: a company, a block of flats, a town.

This module says which words may be skipped, judging by the text alone. matching/partial_matcher.py
then decides whether the rest is certain enough.
"""

from collections.abc import Iterator, Sequence

from routing.geocode.index import REWORDED, SETTLEMENT
from routing.geocode.parsing.components import (
    AreaName,
    Component,
    HouseNumber,
    ParsedAddress,
    Postcode,
    SiteName,
    SkippedSpan,
)
from routing.geocode.parsing.grammar import parse_addresses
from routing.geocode.text import vocabulary
from routing.geocode.text.tokens import Token, is_alphabetic, phrase_ends, starts_line

_STREET_WORDS = vocabulary.STREET_TYPES | vocabulary.COMPASS | vocabulary.NUMBER_ENDINGS
_LEADS_INTO_STREET = vocabulary.STREET_MODIFIERS | vocabulary.PARTICLES | _STREET_WORDS
_STREET_ENDINGS = tuple(vocabulary.STREET_ENDINGS)


def parse_with_skips(
    tokens: Sequence[Token], components: Sequence[Component]
) -> list[ParsedAddress]:
    """The parses that skip at least one span of tokens."""
    skipped_spans = [
        *_listed_phrases(tokens),
        *_lines(tokens, components),
        *_companies(tokens, components),
    ]
    parsed = parse_addresses(tokens, [*components, *skipped_spans])
    return [address for address in parsed if address.skipped_spans and _is_plausible(address)]


def is_street(line: Sequence[Token]) -> bool:
    """Whether a line begins or ends with a kind of street, numbers apart. "St Louis" does not."""
    line = [token for token in line if not token.is_number and not token.is_letter] or line
    return line[0].normalized in vocabulary.STREET_TYPES or line[-1].is_in(vocabulary.STREET_TYPES)


def _listed_phrases(tokens: Sequence[Token]) -> Iterator[SkippedSpan]:
    """The PO boxes, and words such as the "Im" before a street that is mapped without it."""
    box_ends: set[int] = set()
    for start, token in enumerate(tokens):
        # The "Box" of "PO Box" is no phrase of its own.
        for end in sorted(set(phrase_ends(tokens, start, vocabulary.PO_BOXES)) - box_ends):
            box_ends.add(end)
            has_number = not starts_line(tokens, end) and tokens[end].is_number
            yield SkippedSpan(start, end + 1 if has_number else end, is_line=False)
        if token.starts_line:
            for end in phrase_ends(tokens, start, vocabulary.STREET_PREFIXES):
                yield SkippedSpan(start, end, is_line=False)


def _lines(tokens: Sequence[Token], components: Sequence[Component]) -> Iterator[SkippedSpan]:
    """Each line, and each part of one that is left beside a street, a postcode or a state."""
    postcodes = [component for component in components if isinstance(component, Postcode)]
    areas = [component for component in components if isinstance(component, AreaName)]
    regions = [area for area in areas if not area.flags & SETTLEMENT]
    line_starts = {position for position, token in enumerate(tokens) if token.starts_line}
    line_starts |= {postcode.end for postcode in postcodes if starts_line(tokens, postcode.start)}
    street_ends = {
        component.end for component in components if isinstance(component, SiteName | HouseNumber)
    }
    # A skipped line may stop before a postcode or a state. The "St" of "Pine St" is no state.
    region_starts = {
        component.start
        for component in (*postcodes, *regions)
        if not tokens[component.start].is_in(_STREET_WORDS)
    }
    for start in sorted(line_starts | street_ends):
        for end in range(start + 1, len(tokens) + 1):
            line, ends_line = tokens[start:end], starts_line(tokens, end)
            if any(token.normalized.isdigit() for token in line):
                is_set_apart = line[0].starts_line or not is_alphabetic(line[0].normalized)
                may_skip = ends_line and is_set_apart and not all(token.is_number for token in line)
            else:
                is_street_part = all(
                    token.is_letter or token.is_in(_STREET_WORDS) for token in line
                )
                may_skip = (ends_line or end in region_starts) and not is_street_part
            skipped = SkippedSpan(start, end, is_line=True, has_no_comma=start not in line_starts)
            if may_skip and not any(code.ids and skipped.contains(code) for code in postcodes):
                yield skipped
            if ends_line:
                break


def _companies(tokens: Sequence[Token], components: Sequence[Component]) -> Iterator[SkippedSpan]:
    """The first words of the first line, where they could be a company with no comma after it."""
    house_starts = {
        component.start for component in components if isinstance(component, HouseNumber)
    }
    names = [component for component in components if isinstance(component, SiteName)]
    mapped_name_ends = {
        name.end for name in names if name.start == 0 and name.least_looseness <= REWORDED
    }
    for end in sorted(house_starts | {name.start for name in names}):
        company = tokens[:end]
        if not company or any(token.starts_line for token in tokens[1 : end + 1]):
            continue
        # One unknown word is more likely a part of the street: Frankfurter Landstrasse.
        is_company = (
            end > 1 or end in mapped_name_ends or company[0].normalized in vocabulary.COMPANY_WORDS
        )
        has_clear_end = end in house_starts or tokens[end].is_in(vocabulary.STREET_TYPES)
        last = company[-1]
        is_legal_form = last.normalized in vocabulary.COMPANY_WORDS or last.is_letter
        leads_into_street = (
            last.is_in(_LEADS_INTO_STREET) and not is_legal_form and end not in house_starts
        )
        if (
            (is_company or has_clear_end)
            and not leads_into_street
            and not all(token.is_number for token in company)
        ):
            yield SkippedSpan(0, end, is_line=True, has_no_comma=True)


def _is_plausible(address: ParsedAddress) -> bool:
    """Whether a parse has just one street or crossing, to which no skipped line can belong."""
    if len(address.names) > (2 if address.is_crossing else 1):
        return False
    return all(
        _may_skip_line(skipped, address) for skipped in address.skipped_spans if skipped.is_line
    )


def _may_skip_line(skipped: SkippedSpan, address: ParsedAddress) -> bool:
    """Whether a skipped line stands before or after the street, and suits that position."""
    name, line = address.names[0], address.tokens_of(skipped)
    if skipped.start >= address.street_end:
        # Later digits are a postcode or a flat, except in a Japanese building's name.
        has_digits = any(token.normalized.isdigit() for token in line)
        return not has_digits or not is_alphabetic(line[0].normalized)
    is_first = skipped.start < min(name.end, (address.house or name).end)
    return is_first and _may_skip_leading_line(skipped, address)


def _may_skip_leading_line(skipped: SkippedSpan, address: ParsedAddress) -> bool:
    """Whether a skipped line before the street is clearly not the street, or a part of it."""
    name, house, tokens = address.names[0], address.house, address.tokens
    line = address.tokens_of(skipped)
    if skipped.has_no_comma:
        has_clear_end = skipped.start == 0 and tokens[skipped.end].separator == " "
    else:
        has_clear_end = starts_line(tokens, skipped.end)
    if not has_clear_end or not house:
        return has_clear_end
    # "Rose Court" is a block in "Rose Court, 12 High Street", since that street has its number.
    street_has_number = (
        house.end == name.start
        and not tokens[name.start].starts_line
        and any(token.is_in(vocabulary.NUMBER_FIRST) for token in address.tokens_of(name))
    )
    if street_has_number:
        return True
    has_street_ending = any(token.normalized.endswith(_STREET_ENDINGS) for token in line)
    looks_like_street = is_street(line) or has_street_ending
    if house.start == skipped.end:
        # In "Rua Nova, 12 - Centro", the 12 is on Rua Nova, not on a street called Centro.
        first = tokens[name.start]
        is_bare_name = first.starts_line and not first.is_in(vocabulary.STREET_TYPES)
        return not is_bare_name and not looks_like_street
    has_number = any(token.is_number for token in line)
    return not (looks_like_street and (skipped.has_no_comma or has_number))
