"""The wordings that a match can be shown in."""

from collections.abc import Iterator

from routing.geocode import vocabulary
from routing.geocode.index import DISTRICT_COLUMN, POSTCODE_COLUMN, TOWN, TOWN_COLUMN, Index
from routing.geocode.matcher import Match
from routing.geocode.words import split


def labels(index: Index, match: Match) -> Iterator[str]:
    """Labels from the shortest on. The last pins the place down by its coordinates."""
    sites, text = index.sites, index.texts.at
    locale = index.locales[sites.locale[match.site]].tolist()
    name = text(sites.name[match.site])
    town = "" if match.kind == TOWN else text(locale[TOWN_COLUMN])
    if match.crossing_site is not None:
        name = f"{name} & {text(sites.name[match.crossing_site])}"
    name = _with_number(name, match.number)

    yield _listed(name, town)
    if match.precision == "place" and sites.street[match.site]:
        street = _with_number(text(sites.street[match.site]), text(sites.number[match.site]))
        yield _listed(name, street, town)
    if locale[DISTRICT_COLUMN]:
        yield _listed(name, text(locale[DISTRICT_COLUMN]), town)
    if locale[POSTCODE_COLUMN]:
        yield _listed(name, f"{text(locale[POSTCODE_COLUMN])} {town}".strip())
    yield f"{_listed(name, town)} @{match.point[0]:.6f},{match.point[1]:.6f}"


def _with_number(street: str, number: str) -> str:
    if not number:
        return street
    if any(word.text in vocabulary.NUMBER_FIRST for word in split(street)):
        return f"{number} {street}"
    return f"{street} {number}"


def _listed(*parts: str) -> str:
    return ", ".join(dict.fromkeys(filter(None, parts)))
