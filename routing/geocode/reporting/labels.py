"""The labels that a candidate can be shown with."""

from collections.abc import Iterator

import numpy as np

from routing.geocode.index import (
    DISTRICT,
    DISTRICT_COLUMN,
    POSTCODE_COLUMN,
    STATION,
    STREET,
    TOWN,
    AddressIndex,
)
from routing.geocode.matching.candidates import Candidate, name_and_town
from routing.geocode.text import vocabulary
from routing.geocode.text.tokens import original_text, tokenize
from routing.support.sphere import DEGREE_M, E7, distance_m

_NEARBY_M = 800
_MAX_NEARBY_STREETS = 4


def labels(index: AddressIndex, candidate: Candidate) -> Iterator[str]:
    """Labels for a candidate, from the plainest to the most specific.

    The geocoder uses the first that leads back to the candidate. The last has its coordinates.
    """
    sites, text = index.sites, index.texts.at
    coordinates = f"@{candidate.point[0]:.5f},{candidate.point[1]:.5f}"
    postcode = candidate.address.postcode
    if postcode and not candidate.address.names:
        typed = original_text(candidate.address.tokens_of(postcode)).upper()
        code = text(min(postcode.ids)) if len(postcode.ids) == 1 else typed
        yield from (code, typed, f"{code} {coordinates}")
        return

    name, town = name_and_town(index, candidate)
    if candidate.crossing_site is not None:
        name = f"{name} & {text(sites.name[candidate.crossing_site])}"
    name = _with_number(name, candidate.number)
    if candidate.kind == TOWN:
        town = ""

    yield _comma_separated(name, town)
    if candidate.kind == DISTRICT:
        yield name
    if candidate.kind == STATION:
        yield _comma_separated(f"{name} station", town)
    locale = index.locale_of(candidate.site)
    if candidate.precision == "place" and sites.street[candidate.site]:
        street = _with_number(
            text(sites.street[candidate.site]), text(sites.number[candidate.site])
        )
        yield _comma_separated(name, street, town)
    if locale[POSTCODE_COLUMN]:
        yield _comma_separated(name, f"{text(locale[POSTCODE_COLUMN])} {town}".strip())
    if locale[DISTRICT_COLUMN]:
        yield _comma_separated(name, text(locale[DISTRICT_COLUMN]), town)
    for street in _streets_near(index, candidate):
        yield f"{_comma_separated(name, town)} (near {street})"
    yield f"{_comma_separated(name, town)} {coordinates}"


def _streets_near(index: AddressIndex, candidate: Candidate) -> list[str]:
    """The names of a few other streets near the candidate, the nearest first."""
    sites = index.sites
    is_at_same_latitude = (
        np.abs(sites.points_e7[:, 0] - candidate.point[0] * E7) < _NEARBY_M / DEGREE_M * E7
    )
    rows = np.flatnonzero(is_at_same_latitude)
    rows = rows[(sites.kind[rows] == STREET) & (sites.name[rows] != sites.name[candidate.site])]
    distances_m = distance_m(sites.points_e7[rows] / E7, np.array(candidate.point))
    rows = rows[np.argsort(distances_m)[: np.sum(distances_m < _NEARBY_M)]]
    names = list(dict.fromkeys(sites.name[rows].tolist()))
    return [index.texts.at(name) for name in names[:_MAX_NEARBY_STREETS]]


def _with_number(street: str, number: str) -> str:
    """The street with its house number, on the side that is usual for its kind of street."""
    if not number:
        return street
    if any(token.normalized in vocabulary.NUMBER_FIRST for token in tokenize(street)):
        return f"{number} {street}"
    return f"{street} {number}"


def _comma_separated(*parts: str) -> str:
    """The parts joined by commas, each only once: a bus stop's name may already end in its town."""
    label = ""
    for part in filter(None, parts):
        if f", {part}, " not in f", {label}":
            label += f"{part}, "
    return label.removesuffix(", ")
