"""The orders in which the components of an address may come."""

from collections.abc import Sequence
from dataclasses import replace

from routing.geocode.index import SETTLEMENT, STATE_OR_COUNTRY
from routing.geocode.parsing.components import (
    AreaName,
    Component,
    CrossingWord,
    HouseNumber,
    ParsedAddress,
    Postcode,
    SiteName,
    SkippedSpan,
    UnitNumber,
)
from routing.geocode.text import vocabulary
from routing.geocode.text.tokens import Token, is_alphabetic, is_two_letter_code

_MAX_STEPS = 1500  # a real address takes a few dozen
_MAX_SKIPPED_SPANS = 3


def parse_addresses(
    tokens: Sequence[Token], components: Sequence[Component]
) -> list[ParsedAddress]:
    """Every way to cover all the tokens with components, end to end and in a permitted order."""
    # Going backwards, drop each component after which the rest of the text cannot be covered.
    starting_at: list[list[Component]] = [[] for _ in tokens]
    reaches_the_end = {len(tokens)}
    for component in sorted(components, key=lambda component: (-component.start, component.end)):
        if component.end in reaches_the_end:
            reaches_the_end.add(component.start)
            starting_at[component.start].append(component)

    parsed: list[ParsedAddress] = []
    # A depth-first search. Each entry is a partial address and the component that it ends with.
    stack = [(ParsedAddress(tokens=tokens), Component(0, 0))]
    for _ in range(_MAX_STEPS):
        if not stack:
            return parsed
        address, last = stack.pop()
        if last.end < len(tokens):
            for component in starting_at[last.end]:
                longer = _extend(address, last, component)
                if longer is not None:
                    stack.append((longer, component))
        elif len(address.names) >= (2 if address.is_crossing else 1) or _is_postcode_alone(address):
            parsed.append(address)
    return []  # an answer from only some of the parses would be a guess


def _extend(address: ParsedAddress, last: Component, component: Component) -> ParsedAddress | None:
    """The address with one more component, or None if that cannot come after `last`."""
    tokens = address.tokens
    token = tokens[component.start]
    if isinstance(component, SiteName):
        return _with_name(address, last, component)
    if token.separator == "&" and not isinstance(component, UnitNumber):
        return None
    if _splits_house_number(address, last, component):
        return None
    if isinstance(component, SkippedSpan):
        if len(address.skipped_spans) >= _MAX_SKIPPED_SPANS:
            return None
        return address._replace(skipped_spans=(*address.skipped_spans, component))
    if isinstance(component, CrossingWord):
        is_between = isinstance(last, SiteName | CrossingWord) and len(address.names) == 1
        return address._replace(is_crossing=True) if is_between else None
    if isinstance(component, AreaName):
        if _is_misplaced_code(address, last, component):
            return None
        return address._replace(areas=(*address.areas, component))
    if isinstance(component, Postcode):
        return None if address.postcode else address._replace(postcode=component)
    if isinstance(component, HouseNumber):
        return None if address.house else address._replace(house=component)
    if isinstance(component, UnitNumber):
        follows_house = isinstance(last, HouseNumber | UnitNumber) or (
            address.house and token.separator == "#"
        )
        if token.separator == " ":  # a stair and a flat, as in "1 A 5"
            follows_house = isinstance(last, HouseNumber) and tokens[last.end - 1].is_letter
        # In "2, 12 Main St" the house is not 2.
        return address if follows_house and (address.names or token.separator in "#&") else None
    return address


def _with_name(address: ParsedAddress, last: Component, name: SiteName) -> ParsedAddress | None:
    """The address with a street's or place's name added, or None if it cannot come after `last`."""
    if len(address.names) == 2:
        return None
    first = address.tokens[name.start]
    if first.separator != ",":
        # "Victoria Park Road" is not Park Road in a state that the data never mentions.
        if isinstance(last, AreaName) and not last.ids and is_alphabetic(first.lowered):
            return None
        # "12 N Main St" is on North Main Street, unless Main Street has a 12N.
        previous = address.tokens[last.end - 1]
        if isinstance(last, HouseNumber) and previous.is_in(vocabulary.COMPASS):
            address = address._replace(house=replace(last, must_exist=bool(previous.separator)))
    joins_streets = isinstance(last, SiteName) and first.separator in ("&", "/")
    is_crossing = address.is_crossing or joins_streets
    return address._replace(names=(*address.names, name), is_crossing=is_crossing)


def _is_misplaced_code(address: ParsedAddress, last: Component, area: AreaName) -> bool:
    """Whether two letters stand where no state does: "Main St NE" is not in Nebraska."""
    if not is_two_letter_code(address.tokens_of(area)):
        return False
    first = address.tokens[area.start]
    follows_comma = first.separator == "," and area.start > 0
    if follows_comma or isinstance(last, AreaName | Postcode | SkippedSpan):
        return False
    is_street_word = first.is_in(vocabulary.COMPASS | vocabulary.STREET_TYPES)
    return is_street_word or not area.flags & (SETTLEMENT | STATE_OR_COUNTRY)


def _splits_house_number(address: ParsedAddress, last: Component, component: Component) -> bool:
    """Whether two components would split one house number, such as "2-1917" or "33-12"."""
    if not isinstance(last, HouseNumber | Postcode):
        return False
    if not isinstance(component, HouseNumber | Postcode | UnitNumber):
        return False
    token = address.tokens[component.start]
    is_known_postcode = isinstance(component, Postcode) and bool(component.ids)
    if token.is_number and token.separator in ("-", "/"):
        is_set_apart = token.starts_line or is_known_postcode
        return not (address.names and is_set_apart and not isinstance(component, UnitNumber))
    # The 1917 of "2, 1917 Pike Drive" is no postcode.
    return isinstance(component, Postcode) and not address.names and not is_known_postcode


def _is_postcode_alone(address: ParsedAddress) -> bool:
    is_known = address.postcode is not None and bool(address.postcode.ids)
    return is_known and not (address.names or address.house or address.skipped_spans)
