"""Typed addresses to places, from an address index."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice

from routing.errors import AddressNotFoundError, AmbiguousAddressError, InputError, quoted
from routing.geocode import houses
from routing.geocode.causes import cause
from routing.geocode.choice import Chooser, Match
from routing.geocode.grammar import Address, Piece, addresses
from routing.geocode.index import FRAGMENT, Index
from routing.geocode.labels import labels, name_and_town
from routing.geocode.matcher import Matcher
from routing.geocode.near import near_addresses
from routing.geocode.notices import notices, passed_over
from routing.geocode.parser import Parser
from routing.geocode.phones import without_phones
from routing.geocode.points import distance_m
from routing.geocode.postal import PostalMatcher
from routing.geocode.spelling import lowered
from routing.geocode.words import Word, as_written, split
from routing.place import Place
from routing.storage.artifacts import Artifact

MAX_CHARACTERS = 400

_MAX_ALTERNATIVES = 20
_MAX_NEAR_MATCHES = 5
_SAME_ANSWER_M = 25
_NEAR_M = 2000
_NEAR = re.compile(r"(.*\w)\W+near\s+(\S.*)", re.DOTALL | re.IGNORECASE)
_PIN = re.compile(r"(.*\S)\s*@\s*(-?\d{1,2}\.\d+),\s*(-?\d{1,3}\.\d+)\s*", re.DOTALL)


_Resolve = Callable[[str], list[Match]]


class Geocoder:
    """Looks addresses up. Threads can share it."""

    def __init__(self, part: Artifact) -> None:
        self._index = part.to(Index)
        self._parser = Parser(self._index)
        self._matcher = Matcher(self._index)
        self._postal = PostalMatcher(self._index)
        self._chooser = Chooser(self._index)

    def geocode(self, text: str) -> Place:
        """The one place that the text names, with a notice for each liberty that was taken.

        Raises:
            InputError: The text is empty or too long.
            AddressNotFoundError, AmbiguousAddressError: No place fits, or several do.
        """
        if not text.strip():
            raise InputError("The address is empty. Give a street and number, a place or a town.")
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"The address {quoted(text)} is longer than {MAX_CHARACTERS} characters. "
                "Give just the street, number and town."
            )
        address, phones = (text, "") if _PIN.fullmatch(text) else without_phones(text)
        matches = self._resolve(address) or self._resolve(address, is_lenient=True)
        if not matches:
            raise self._not_found(text, address)
        if len(matches) == 1:
            place = self._place(matches[0], self._resolve, typed=text)
            said = list(notices(self._index, matches[0], place.label))
            if phones:
                said.append(passed_over(phones, place.label))
            return replace(place, notices=tuple(said)) if said else place
        resolve = cache(self._resolve)  # namesakes try the same labels
        places = [self._place(match, resolve) for match in matches[:_MAX_ALTERNATIVES]]
        places.sort(key=lambda place: place.label)
        some = f", of which these are {len(places)}" if len(matches) > _MAX_ALTERNATIVES else ""
        has_town = any(name_and_town(self._index, match)[1] for match in matches)
        advice = (
            ", or add the town or postcode" if has_town else ": the map data gives them no town"
        )
        raise AmbiguousAddressError(
            f"The address {quoted(text)} fits {len(matches)} places{some}:{_lines(places)}\n"
            f"Type one of these{advice}.",
            candidates=places,
        )

    def suggest(self, text: str, limit: int = 8) -> list[Place]:
        """Places for text that is still being typed, the likeliest first."""
        words = split(text) if len(text) <= MAX_CHARACTERS else []
        if not words or limit < 1:
            return []
        pieces = self._parser.pieces(words)
        # A house number that is not mapped may be only half typed.
        as_typed = [match for match in self._resolve(text) if match.grade <= houses.NOT_ASKED]
        places = self._offers(chain(as_typed, self._completed(words, pieces)), limit)
        return (
            places
            or self._offers(self._resolve(text, is_lenient=True), limit)
            or self._offers(self._near(words, pieces), limit)
        )

    def _resolve(self, text: str, *, is_lenient: bool = False) -> list[Match]:
        """The distinct places that fit best. Leniency allows a typo, or else spare lines."""
        pin = _PIN.fullmatch(text) if "@" in text else None
        near = _NEAR.fullmatch(text) if "near" in text.lower() else None
        if near and (chosen := self._beside(near[1], near[2], is_lenient)):
            return chosen
        words = split(pin[1] if pin else text)
        pieces = self._parser.pieces(words)
        corrected = self._corrected(words, pieces) if is_lenient else []
        if is_lenient:
            matches = corrected or self._postal.matches(words, pieces)
        else:
            matches = self._matcher.matches(addresses(words, pieces))
        if pin and matches:
            point = float(pin[2]), float(pin[3])
            return [min(matches, key=lambda m: (distance_m(m.point, point), m.grade))]
        best = corrected or self._chooser.best(matches)
        return self._spelt_as_typed(best, text) if 1 < len(best) <= _MAX_ALTERNATIVES else best

    def _corrected(self, words: Sequence[Word], pieces: list[Piece]) -> list[Match]:
        """The distinct places that fit best once a typo is corrected."""
        likely: list[list[Match]] = []
        unlikely: list[list[Match]] = []
        for correction in self._parser.corrections(words, pieces):
            typo = as_written([correction.typo])
            matches = self._matcher.matches(addresses(words, pieces + correction.pieces))
            matches = [match._replace(typo=typo) for match in matches]
            (likely if correction.is_slip else unlikely).append(matches)
        if not any(likely):
            unlikely = [[m for m in matches if m.is_confirmed] for matches in unlikely]
        return self._chooser.among_corrections(likely + unlikely)

    def _beside(self, text: str, landmark: str, is_lenient: bool) -> list[Match]:
        """Of the places that the text names, those that are clearly the nearest to a landmark."""
        words = split(landmark)
        landmarks = self._matcher.matches(addresses(words, self._parser.pieces(words)))
        places = self._resolve(text, is_lenient=is_lenient) if landmarks else []
        gaps_m = [min(distance_m(p.point, other.point) for other in landmarks) for p in places]
        limit_m = min(_NEAR_M, 2 * min(gaps_m, default=0))
        return [place for place, gap_m in zip(places, gaps_m, strict=True) if gap_m <= limit_m]

    def _spelt_as_typed(self, matches: list[Match], text: str) -> list[Match]:
        """Tell Säteentie from Sateentie, and Münster from Munster, though they share a key."""
        typed = lowered(text).casefold()  # ß and ss are not told apart
        spelt = [
            [lowered(part).casefold() for part in name_and_town(self._index, m)] for m in matches
        ]
        is_one_town = len({town for _, town in spelt}) == 1
        literal = [
            match
            for match, (name, town) in zip(matches, spelt, strict=True)
            if name in typed and (is_one_town or (town and town in typed))
        ]
        return literal if len(literal) == 1 else matches

    def _completed(self, words: Sequence[Word], pieces: list[Piece]) -> Iterator[Match]:
        parsed = addresses(words, [*pieces, *self._parser.completions(words)])
        for address in parsed:
            if address.house and address.house.end == len(words) and words[-1].is_number:
                found = self._matcher.houses_starting_with(address, address.house.number.value)
                yield from sorted(found, key=lambda match: (len(match.number), match.number))
        yield from self._chooser.likeliest(self._matcher.matches(parsed, FRAGMENT))

    def _near(self, words: Sequence[Word], pieces: list[Piece]) -> Iterator[Match]:
        offered: set[int] = set()
        for attempts in near_addresses(self._parser, words, pieces):
            found = (self._matcher.matches([a], _loosest(a)) for a in attempts)
            matches = self._chooser.likeliest(next(filter(None, found), []))
            yield from (match for match in matches if match.cluster not in offered)
            offered.update(match.cluster for match in matches)

    def _place(
        self, match: Match, resolve: _Resolve, *, typed: str = "", is_offer: bool = False
    ) -> Place:
        label, found = self._labelled(match, resolve, typed, is_offer)
        if found.site != match.site:  # the same place mapped again, perhaps under another name
            label, found = self._labelled(found, resolve, typed, is_offer)
        street = self._index.texts.at(self._index.sites.street[found.site])
        return Place(*found.point, label, found.precision, street)

    def _labelled(
        self, match: Match, resolve: _Resolve, typed: str, is_offer: bool
    ) -> tuple[str, Match]:
        """The plainest label that leads back to the match, and exactly what it leads to."""
        for label in labels(self._index, match):
            again = [match] if label == typed else resolve(label)
            if len(again) == 1 and again[0].precision == match.precision:
                # An offer need not keep to one door of a house, or one part of a street.
                is_part = is_offer and again[0].cluster == match.cluster
                if is_part or distance_m(again[0].point, match.point) < _SAME_ANSWER_M:
                    return label, again[0]
        return label, match

    def _offers(self, matches: Iterable[Match], limit: int) -> list[Place]:
        """The first few distinct places. Namesakes that no area tells apart come last."""
        places: dict[Place, None] = {}
        resolve = cache(self._resolve)
        for match in islice(matches, 2 * limit):
            places[self._place(match, resolve, is_offer=True)] = None
            if sum(not _has_hint(place) for place in places) == limit:
                break
        return sorted(places, key=_has_hint)[:limit]

    def _not_found(self, text: str, address: str) -> AddressNotFoundError:
        pin = _PIN.fullmatch(address)
        words = split(pin[1] if pin else address)
        pieces = self._parser.pieces(words)
        near = self._near(words, pieces)
        places = self._offers(near, _MAX_NEAR_MATCHES)
        reason = cause(self._index, words, pieces)
        advice = "Check the spelling and that the map covers the place, or give coordinates."
        if places:
            advice = f"Near matches:{_lines(places)}\nType one of these, or give coordinates."
        message = f"The address {quoted(text)} is not in the map data: {reason}. {advice}"
        return AddressNotFoundError(message, candidates=places)


def _has_hint(place: Place) -> bool:
    return " (near " in place.label or bool(_PIN.fullmatch(place.label))


def _loosest(address: Address) -> int:
    """With a town and a number to go by, a part of a street's name is worth offering."""
    return FRAGMENT if address.areas and address.house else address.names[0].least_looseness


def _lines(places: Sequence[Place]) -> str:
    return "".join(f"\n  {place.label}" for place in places)
