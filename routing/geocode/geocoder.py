"""Typed addresses to places, from an address index."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from routing.errors import AddressNotFoundError, AmbiguousAddressError, InputError, quoted
from routing.geocode.index import FRAGMENT, LAYOUT_VERSION, SETTLED, Index
from routing.geocode.labels import labels
from routing.geocode.matcher import Match, Matcher
from routing.geocode.near import near_matches
from routing.geocode.parser import Area, Name, Parser, Piece, addresses
from routing.geocode.points import distance_m
from routing.geocode.words import Word, split
from routing.place import Place
from routing.storage.container import Part

MAX_CHARACTERS = 400

_MAX_ALTERNATIVES = 20
_MAX_NEAR_MATCHES = 5
_MAX_SUGGESTED_SITES = 300
_SAME_ANSWER_M = 25
_PIN = re.compile(r"(.*\S)\s*@\s*(-?\d{1,2}\.\d+),\s*(-?\d{1,3}\.\d+)\s*", re.DOTALL)


class Geocoder:
    """Looks addresses up. It keeps no state between calls, so threads can share it."""

    def __init__(self, part: Part) -> None:
        if part.info.get("layout_version") != LAYOUT_VERSION:
            raise InputError("The address index was saved by a later release. Upgrade osm-routing.")
        self._index = part.to(Index)
        self._parser = Parser(self._index)
        self._matcher = Matcher(self._index)

    def geocode(self, text: str) -> Place:
        """The one place that the text names."""
        if not text.strip():
            raise InputError("The address is empty. Give a street and number, a place or a town.")
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"The address {quoted(text)} is longer than {MAX_CHARACTERS} characters. "
                "Give just the street, number and town."
            )
        matches = self._resolve(text) or self._resolve(text, with_typo=True)
        if not matches:
            raise self._not_found(text)
        if len(matches) == 1:
            return self._place(matches[0], text)
        places = sorted(self._places(matches, _MAX_ALTERNATIVES), key=lambda place: place.label)
        some = f", of which these are {len(places)}" if len(matches) > _MAX_ALTERNATIVES else ""
        raise AmbiguousAddressError(
            f"The address {quoted(text)} fits {len(matches)} places{some}:{_lines(places)}\n"
            "Type one of these, or add the town or postcode.",
            places,
        )

    def suggest(self, text: str, limit: int = 8) -> list[Place]:
        """Places for text that is still being typed, the likeliest first."""
        words = split(text) if len(text) <= MAX_CHARACTERS else []
        if not words or limit < 1:
            return []
        pieces = self._parser.pieces(words)
        places = self._places(chain(self._resolve(text), self._completed(words, pieces)), limit)
        return (
            places
            or self._places(self._resolve(text, with_typo=True), limit)
            or self._places(near_matches(self._parser, self._matcher, words, pieces), limit)
        )

    def _resolve(self, text: str, *, with_typo: bool = False) -> list[Match]:
        """The distinct places that fit best."""
        pin = _PIN.fullmatch(text) if "@" in text else None
        words = split(pin[1] if pin else text)
        pieces = self._parser.pieces(words)
        additions = self._parser.corrections(words, pieces) if with_typo else [[]]
        parsed = [address for more in additions for address in addresses(words, pieces + more)]
        matches = self._matcher.matches(parsed)
        if pin and matches:
            point = float(pin[2]), float(pin[3])
            return [min(matches, key=lambda m: (round(distance_m(m.point, point)), m.grade))]
        return self._matcher.best(matches)

    def _completed(self, words: Sequence[Word], pieces: list[Piece]) -> Iterator[Match]:
        parsed = addresses(words, [*pieces, *self._parser.completions(words)])
        for address in parsed:
            if address.house and address.house.end == len(words) and words[-1].is_number:
                found = self._matcher.houses_starting_with(address, address.house.number.value)
                yield from sorted(found, key=lambda match: (len(match.number), match.number))
        matches = self._matcher.matches(parsed, FRAGMENT)
        best_grade = min((match.grade for match in matches), default=0)
        matches = [match for match in matches if match.grade == best_grade]
        matches.sort(key=lambda match: (match.looseness, match.misfit, match.kind))
        yield from self._matcher.distinct(matches[:_MAX_SUGGESTED_SITES])

    def _place(self, match: Match, typed: str = "") -> Place:
        """The match under its shortest label that leads back to it."""
        for label in labels(self._index, match):
            again = [match] if label == typed else self._resolve(label)
            if (
                len(again) == 1
                and again[0].precision == match.precision
                and distance_m(again[0].point, match.point) < _SAME_ANSWER_M
            ):
                match = again[0]
                break
        street = self._index.texts.at(self._index.sites.street[match.site])
        return Place(*match.point, label, match.precision, street)

    def _places(self, matches: Iterable[Match], limit: int) -> list[Place]:
        places: dict[str, Place] = {}
        for match in islice(matches, 4 * limit):
            place = self._place(match)
            if not any(_repeats(place, other) for other in places.values()):
                places[place.label] = place
            if len(places) == limit:
                break
        return list(places.values())

    def _not_found(self, text: str) -> AddressNotFoundError:
        words = split(text)
        pieces = self._parser.pieces(words)
        near = near_matches(self._parser, self._matcher, words, pieces)
        places = self._places(near, _MAX_NEAR_MATCHES)
        cause = _cause(words, pieces) if len(self._index.sites.name) else "it has no names at all"
        advice = "Check the spelling and that the map covers the place, or give coordinates."
        if places:
            advice = f"Near matches:{_lines(places)}\nType one of these, or give coordinates."
        message = f"The address {quoted(text)} is not in the map data: {cause}. {advice}"
        return AddressNotFoundError(message, places)


def _repeats(place: Place, other: Place) -> bool:
    """Whether a place is only another point of one that is listed already."""
    is_near = distance_m((place.lat, place.lon), (other.lat, other.lon)) < 4 * _SAME_ANSWER_M
    is_namesake = place.label.partition(" @")[0] == other.label.partition(" @")[0]
    return place.label == other.label or (is_near and is_namesake)


def _cause(words: Sequence[Word], pieces: Sequence[Piece]) -> str:
    known = {
        position
        for piece in pieces
        if not isinstance(piece, Name) or piece.looseness.min() < FRAGMENT
        for position in range(piece.start, piece.end)
    }
    if unknown := [word.text for position, word in enumerate(words) if position not in known]:
        return f"nothing there is called {quoted(' '.join(unknown))}"
    if any(word.mark == "&" for word in words):
        return "no streets of those names meet"
    if any(isinstance(piece, Area) and piece.flags & SETTLED for piece in pieces):
        return "that town has no such street or place"
    return "no one place fits all of it"


def _lines(places: Sequence[Place]) -> str:
    return "".join(f"\n  {place.label}" for place in places)
