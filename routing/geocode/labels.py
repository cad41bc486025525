"""The wordings that a match can be shown in."""

from collections.abc import Iterator

import numpy as np

from routing.geocode import vocabulary
from routing.geocode.choice import Match
from routing.geocode.index import (
    DISTRICT,
    DISTRICT_COLUMN,
    POSTCODE_COLUMN,
    STATION,
    STREET,
    TOWN,
    TOWN_COLUMN,
    Index,
)
from routing.geocode.words import as_written, split
from routing.support.sphere import DEGREE_M, E7, distance_m

_NEARBY_M = 800
_MAX_NEARBY_STREETS = 4


def name_and_town(index: Index, match: Match) -> tuple[str, str]:
    town = index.locale_of(match.site)[TOWN_COLUMN]
    return index.texts.at(index.sites.name[match.site]), index.texts.at(town)


def labels(index: Index, match: Match) -> Iterator[str]:
    """Labels from the plainest on. The last pins the place down by its coordinates."""
    sites, text = index.sites, index.texts.at
    pin = f"@{match.point[0]:.5f},{match.point[1]:.5f}"
    if (postcode := match.address.postcode) and not match.address.names:
        typed = as_written(match.address.words_of(postcode)).upper()
        code = text(min(postcode.ids)) if len(postcode.ids) == 1 else typed
        yield from (code, typed, f"{code} {pin}")
        return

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
    for street in _streets_near(index, match):
        yield f"{_listed(name, town)} (near {street})"
    yield f"{_listed(name, town)} {pin}"


def _streets_near(index: Index, match: Match) -> list[str]:
    """The names of some other streets, the nearest first."""
    sites = index.sites
    is_level = np.abs(sites.points_e7[:, 0] - match.point[0] * E7) < _NEARBY_M / DEGREE_M * E7
    rows = np.flatnonzero(is_level)
    rows = rows[(sites.kind[rows] == STREET) & (sites.name[rows] != sites.name[match.site])]
    distances_m = distance_m(sites.points_e7[rows] / E7, np.array(match.point))
    rows = rows[np.argsort(distances_m)[: np.sum(distances_m < _NEARBY_M)]]
    names = list(dict.fromkeys(sites.name[rows].tolist()))
    return [index.texts.at(name) for name in names[:_MAX_NEARBY_STREETS]]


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
