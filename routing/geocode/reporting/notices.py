"""The notices that tell how a result departs from what was typed."""

from collections.abc import Iterator

from routing.errors import quoted
from routing.geocode.index import POSTCODE_COLUMN, AddressIndex
from routing.geocode.matching import grades
from routing.geocode.matching.candidates import Candidate
from routing.geocode.matching.town_check import confirmed_town, far_region
from routing.geocode.text.house_numbers import parse_number, range_members
from routing.geocode.text.tokens import original_text
from routing.languages import Sentence, translatable


def notices(index: AddressIndex, candidate: Candidate, label: str) -> Iterator[str]:
    """A sentence for each departure. Each has the place's `label`, since a route has two ends."""
    address = candidate.address
    if candidate.typo:
        yield Sentence(
            "The word {word} was corrected to find {place}.",
            word=quoted(candidate.typo),
            place=label,
        )

    if house := address.house:
        mapped_numbers = parse_number(candidate.number), *range_members(candidate.number)
        message = None
        if candidate.grade == grades.MISSING:
            message = translatable(
                "The number {number} is not in the map data, so it was left out: the place is "
                "{place}."
            )
        elif candidate.precision == "place" and candidate.grade > grades.EXACT:
            message = translatable("The map data puts {place} near number {number}, but not at it.")
        elif candidate.grade > grades.ON_INTERPOLATION_LINE:
            message = translatable(
                "The number {number} is not in the map data, so the position of {place} is "
                "estimated."
            )
        elif candidate.number and house.number not in mapped_numbers:
            message = translatable("The number {number} was taken to mean {place}.")
        if message:
            yield Sentence(message, number=house.text, place=label)

    if postcode := address.postcode:
        mapped_postcode = index.locale_of(candidate.site)[POSTCODE_COLUMN]
        if mapped_postcode and mapped_postcode not in postcode.ids:
            yield Sentence(
                "The map data gives {place} the postcode {mapped}, not {typed}.",
                place=label,
                mapped=index.texts.at(mapped_postcode),
                typed=original_text(address.tokens_of(postcode)),
            )

    if address.areas and (region := far_region(index, candidate)):
        typed = quoted(original_text(address.tokens_of(region)))
        yield Sentence("{place} does not seem to lie in {region}.", place=label, region=typed)

    town = confirmed_town(index, candidate) if address.skipped_spans else None
    for skipped in address.skipped_spans:
        if skipped is not town:
            yield skipped_notice(original_text(address.tokens_of(skipped)), label)


def skipped_notice(text: str, label: str) -> str:
    """The notice for a part of the text that was skipped."""
    return Sentence("{words} was passed over to find {place}.", words=quoted(text), place=label)
