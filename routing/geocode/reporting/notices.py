"""The notices that tell how a result departs from what was typed."""

from collections.abc import Iterator

from routing.errors import quoted
from routing.geocode.index import POSTCODE_COLUMN, AddressIndex
from routing.geocode.matching import grades
from routing.geocode.matching.candidates import Candidate
from routing.geocode.matching.town_check import confirmed_town, far_region
from routing.geocode.text.house_numbers import parse_number, range_members
from routing.geocode.text.tokens import original_text


def notices(index: AddressIndex, candidate: Candidate, label: str) -> Iterator[str]:
    """A sentence for each departure. Each has the place's `label`, since a route has two ends."""
    address = candidate.address
    if candidate.typo:
        yield f"The word {quoted(candidate.typo)} was corrected to find {label}."

    if house := address.house:
        mapped_numbers = parse_number(candidate.number), *range_members(candidate.number)
        unmapped = f"The number {house.text} is not in the map data"
        if candidate.grade == grades.MISSING:
            yield f"{unmapped}, so it was left out: the place is {label}."
        elif candidate.precision == "place" and candidate.grade > grades.EXACT:
            yield f"The map data puts {label} near number {house.text}, but not at it."
        elif candidate.grade > grades.ON_INTERPOLATION_LINE:
            yield f"{unmapped}, so the position of {label} is estimated."
        elif candidate.number and house.number not in mapped_numbers:
            yield f"The number {house.text} was taken to mean {label}."

    if postcode := address.postcode:
        mapped_postcode = index.locale_of(candidate.site)[POSTCODE_COLUMN]
        if mapped_postcode and mapped_postcode not in postcode.ids:
            typed = original_text(address.tokens_of(postcode))
            mapped = index.texts.at(mapped_postcode)
            yield f"The map data gives {label} the postcode {mapped}, not {typed}."

    if address.areas and (region := far_region(index, candidate)):
        yield f"{label} does not seem to lie in {quoted(original_text(address.tokens_of(region)))}."

    town = confirmed_town(index, candidate) if address.skipped_spans else None
    for skipped in address.skipped_spans:
        if skipped is not town:
            yield skipped_notice(original_text(address.tokens_of(skipped)), label)


def skipped_notice(text: str, label: str) -> str:
    """The notice for a part of the text that was skipped."""
    return f"{quoted(text)} was passed over to find {label}."
