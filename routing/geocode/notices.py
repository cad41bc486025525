"""How a match departs from what was typed, in words."""

from collections.abc import Iterator

from routing.errors import quoted
from routing.geocode import houses
from routing.geocode.choice import Match
from routing.geocode.index import POSTCODE_COLUMN, Index
from routing.geocode.numbers import number_in, range_members
from routing.geocode.town_check import confirmed_town
from routing.geocode.words import as_written


def notices(index: Index, match: Match, label: str) -> Iterator[str]:
    """Each names the place, since a route has two ends."""
    address = match.address
    if match.typo:
        yield f"The word {quoted(match.typo)} was corrected to find {label}."

    if house := address.house:
        mapped = number_in(match.number), *range_members(match.number)
        unmapped = f"The number {house.text} is not in the map data"
        if match.grade == houses.MISSING:
            yield f"{unmapped}, so it was left out: the place is {label}."
        elif match.precision == "place" and match.grade > houses.EXACT:
            yield f"The map data puts {label} near number {house.text}, but not at it."
        elif match.grade > houses.ON_LINE:
            yield f"{unmapped}, so the position of {label} is estimated."
        elif match.number and house.number not in mapped:
            yield f"The number {house.text} was taken to mean {label}."

    if postcode := address.postcode:
        own = index.locale_of(match.site)[POSTCODE_COLUMN]
        if own and own not in postcode.ids:
            typed = as_written(address.words_of(postcode))
            yield f"The map data gives {label} the postcode {index.texts.at(own)}, not {typed}."

    town = confirmed_town(index, match) if address.spares else None
    for spare in address.spares:
        if spare is not town:
            yield passed_over(as_written(address.words_of(spare)), label)


def passed_over(text: str, label: str) -> str:
    return f"{quoted(text)} was passed over to find {label}."
