"""The wordings that a match can be shown in."""

from collections.abc import Iterator

from routing.geocode import vocabulary
from routing.geocode.choice import Match
from routing.geocode.index import (
    DISTRICT,
    DISTRICT_COLUMN,
    POSTCODE_COLUMN,
    STATION,
    TOWN,
    TOWN_COLUMN,
    Index,
)
from routing.geocode.words import split


def name_and_town(index: Index, match: Match) -> tuple[str, str]:
    town = index.locale_of(match.site)[TOWN_COLUMN]
    return index.texts.at(index.sites.name[match.site]), index.texts.at(town)


def labels(index: Index, match: Match) -> Iterator[str]:
    """Labels from the plainest on. The last pins the place down by its coordinates."""
    sites, text = index.sites, index.texts.at
    name, town = name_and_town(index, match)
    if match.crossing_site is not None:
        name = f"{name} & {text(sites.name[match.crossing_site])}"
    name = _with_number(name, match.number)
    if match.kind == TOWN:
        town = ""

    yield _listed(name, town)
    if match.kind == DISTRICT:
        yield name
    if match.kind == STATION:
        yield _listed(f"{name} station", town)
    locale = index.locale_of(match.site)
    if match.precision == "place" and sites.street[match.site]:
        street = _with_number(text(sites.street[match.site]), text(sites.number[match.site]))
        yield _listed(name, street, town)
    if locale[POSTCODE_COLUMN]:
        yield _listed(name, f"{text(locale[POSTCODE_COLUMN])} {town}".strip())
    if locale[DISTRICT_COLUMN]:
        yield _listed(name, text(locale[DISTRICT_COLUMN]), town)
    yield f"{_listed(name, town)} @{match.point[0]:.5f},{match.point[1]:.5f}"


def _with_number(street: str, number: str) -> str:
    if not number:
        return street
    if any(word.text in vocabulary.NUMBER_FIRST for word in split(street)):
        return f"{number} {street}"
    return f"{street} {number}"


def _listed(*parts: str) -> str:
    """Each part once. A bus stop's name may already end in its town."""
    listed = ""
    for part in filter(None, parts):
        if f", {part}, " not in f", {listed}":
            listed += f"{part}, "
    return listed.removesuffix(", ")
