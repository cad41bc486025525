"""The geocoder, which takes a text through every stage of a look-up. See __init__.py for a tour."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice

from routing.errors import AddressNotFoundError, AmbiguousAddressError, InputError, quoted
from routing.geocode.index import FRAGMENT, AddressIndex
from routing.geocode.matching import grades
from routing.geocode.matching.address_matcher import AddressMatcher
from routing.geocode.matching.candidates import Candidate, name_and_town
from routing.geocode.matching.partial_matcher import PartialMatcher
from routing.geocode.matching.ranking import Ranker
from routing.geocode.parsing.classifier import Classifier
from routing.geocode.parsing.components import Component, ParsedAddress
from routing.geocode.parsing.fuzzy import similar_addresses
from routing.geocode.parsing.grammar import parse_addresses
from routing.geocode.parsing.phone_numbers import split_off_phone_numbers
from routing.geocode.points import distance_m
from routing.geocode.reporting.labels import labels
from routing.geocode.reporting.not_found import why_not_found
from routing.geocode.reporting.notices import notices, skipped_notice
from routing.geocode.text.spelling import lowered
from routing.geocode.text.tokens import Token, original_text, tokenize
from routing.place import Place
from routing.storage.artifacts import Artifact
from routing.support.arguments import checked_count, checked_text

MAX_CHARACTERS = 400

_MAX_AMBIGUOUS_PLACES = 20  # listed in the error
_MAX_NEAR_MATCHES = 5
_SAME_ANSWER_M = 25  # a label leads back to a candidate if it gives a point this close to it
_MAX_FROM_LANDMARK_M = 2000

# Two ways to choose among places of one name: "Coop near Landstrasse" and "Coop @47.14,9.52".
_WITH_LANDMARK = re.compile(
    r"(?P<text>.*\w)\W+near\s+(?P<landmark>\S.*)", re.DOTALL | re.IGNORECASE
)
_WITH_FOCUS_POINT = re.compile(
    r"(?P<text>.*\S)\s*@\s*(?P<lat>-?\d{1,2}\.\d+),\s*(?P<lon>-?\d{1,3}\.\d+)\s*", re.DOTALL
)

_Search = Callable[[str], list[Candidate]]
"""`Geocoder._search`, or a version of it that remembers its results."""


class Geocoder:
    """Looks addresses up in an index that `indexing.build_index` made. Threads can share it."""

    def __init__(self, artifact: Artifact) -> None:
        self._index = artifact.to(AddressIndex)
        self._classifier = Classifier(self._index)
        self._matcher = AddressMatcher(self._index)
        self._partial_matcher = PartialMatcher(self._index)
        self._ranker = Ranker(self._index)

    def geocode(self, text: str) -> Place:
        """The one place that a text names.

        Args:
            text: An address, a name or a crossing, as people type it.

        Returns:
            The place, with a notice for each way in which it departs from the text.

        Raises:
            InputError: `text` is not a string, or is empty or too long.
            AddressNotFoundError, AmbiguousAddressError: No place fits, or several do.
        """
        if not checked_text("text", text).strip():
            raise InputError(
                "The address is empty.", "Give a street and number, a place or a town."
            )
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"The address {quoted(text)} is longer than {MAX_CHARACTERS} characters.",
                "Give just the street, number and town.",
            )
        if _WITH_FOCUS_POINT.fullmatch(text):  # its digits are no telephone number
            address, phone_numbers = text, ""
        else:
            address, phone_numbers = split_off_phone_numbers(text)

        candidates = self._search(address) or self._search(address, is_lenient=True)
        if not candidates:
            raise self._not_found_error(text, address)
        if len(candidates) > 1:
            raise self._ambiguous_error(text, candidates)

        place = self._to_place(candidates[0], self._search, typed=text)
        departures = list(notices(self._index, candidates[0], place.label))
        if phone_numbers:
            departures.append(skipped_notice(phone_numbers, place.label))
        return replace(place, notices=tuple(departures)) if departures else place

    def suggest(self, text: str, limit: int = 8) -> list[Place]:
        """Places for a text that is still being typed, the likeliest first.

        Args:
            text: What has been typed so far. If it is empty or too long, nothing is suggested.
            limit: The most places to return.

        Raises:
            InputError: `text` is not a string, or `limit` is not a whole number from 0 on.
        """
        checked_text("text", text)
        limit = checked_count("limit", limit, least=0)
        tokens = tokenize(text) if len(text) <= MAX_CHARACTERS else []
        if not tokens or limit == 0:
            return []
        components = self._classifier.classify(tokens)
        # A house number that is not mapped may be only half typed, so it gets no estimate yet.
        exact = [
            candidate for candidate in self._search(text) if candidate.grade <= grades.NOT_ASKED
        ]
        return (
            self._suggestions(chain(exact, self._completions(tokens, components)), limit)
            or self._suggestions(self._search(text, is_lenient=True), limit)
            or self._suggestions(self._near_matches(tokens, components), limit)
        )

    def _search(self, text: str, *, is_lenient: bool = False) -> list[Candidate]:
        """One candidate for each distinct place that fits the text best.

        A strict search must account for every word as it was typed. A lenient one corrects a typo
        or, if that finds nothing, skips lines such as a company's name.
        """
        focus = _WITH_FOCUS_POINT.fullmatch(text) if "@" in text else None
        near = _WITH_LANDMARK.fullmatch(text) if "near" in text.lower() else None
        if near and (nearest := self._search_near(near["text"], near["landmark"], is_lenient)):
            return nearest

        tokens = tokenize(focus["text"] if focus else text)
        components = self._classifier.classify(tokens)
        corrected = self._search_with_typo(tokens, components) if is_lenient else []
        if is_lenient:
            candidates = corrected or self._partial_matcher.find_candidates(tokens, components)
        else:
            candidates = self._matcher.find_candidates(parse_addresses(tokens, components))

        if focus and candidates:
            point = float(focus["lat"]), float(focus["lon"])
            return [
                min(
                    candidates,
                    key=lambda candidate: (distance_m(candidate.point, point), candidate.grade),
                )
            ]
        best = corrected or self._ranker.best(candidates)  # the corrected ones are already ranked
        return (
            self._prefer_typed_accents(best, text)
            if 1 < len(best) <= _MAX_AMBIGUOUS_PLACES
            else best
        )

    def _search_with_typo(
        self, tokens: Sequence[Token], components: list[Component]
    ) -> list[Candidate]:
        """The distinct places that fit best once one typo is corrected."""
        # Each of these has a list of candidates for each correction.
        likely: list[list[Candidate]] = []
        unlikely: list[list[Candidate]] = []
        for correction in self._classifier.corrections(tokens, components):
            typo = original_text([correction.typo])
            parses = parse_addresses(tokens, components + correction.components)
            candidates = [
                candidate._replace(typo=typo) for candidate in self._matcher.find_candidates(parses)
            ]
            (likely if correction.is_likely else unlikely).append(candidates)
        if not any(likely):
            # Without a likely rival, an unlikely correction needs a mapped house number.
            unlikely = [
                [candidate for candidate in candidates if candidate.has_mapped_number]
                for candidates in unlikely
            ]
        return self._ranker.among_corrections(likely + unlikely)

    def _search_near(self, text: str, landmark_text: str, is_lenient: bool) -> list[Candidate]:
        """Of the places that the text names, those that are clearly the nearest to a landmark."""
        tokens = tokenize(landmark_text)
        parses = parse_addresses(tokens, self._classifier.classify(tokens))
        landmarks = self._matcher.find_candidates(parses)
        candidates = self._search(text, is_lenient=is_lenient) if landmarks else []
        gaps_m = [
            min(distance_m(candidate.point, landmark.point) for landmark in landmarks)
            for candidate in candidates
        ]
        limit_m = min(_MAX_FROM_LANDMARK_M, 2 * min(gaps_m, default=0))
        return [
            candidate
            for candidate, gap_m in zip(candidates, gaps_m, strict=True)
            if gap_m <= limit_m
        ]

    def _prefer_typed_accents(self, candidates: list[Candidate], text: str) -> list[Candidate]:
        """The one candidate that is spelt as in the text, or all of them if there is no such one.

        This tells Säteentie from Sateentie, and Münster from Munster, which share a key.
        """
        typed = lowered(text).casefold()  # ß and ss are not told apart
        names_and_towns = [
            [lowered(part).casefold() for part in name_and_town(self._index, candidate)]
            for candidate in candidates
        ]
        is_one_town = len({town for _, town in names_and_towns}) == 1
        literal = [
            candidate
            for candidate, (name, town) in zip(candidates, names_and_towns, strict=True)
            if name in typed and (is_one_town or (town and town in typed))
        ]
        return literal if len(literal) == 1 else candidates

    def _completions(
        self, tokens: Sequence[Token], components: list[Component]
    ) -> Iterator[Candidate]:
        """The candidates for which the text stops in the middle of a house number or a name."""
        parses = parse_addresses(tokens, [*components, *self._classifier.completions(tokens)])
        for address in parses:
            if address.house and address.house.end == len(tokens) and tokens[-1].is_number:
                houses = self._matcher.houses_starting_with(address, address.house.number.value)
                yield from sorted(houses, key=lambda house: (len(house.number), house.number))
        yield from self._ranker.likeliest(self._matcher.find_candidates(parses, FRAGMENT))

    def _near_matches(
        self, tokens: Sequence[Token], components: list[Component]
    ) -> Iterator[Candidate]:
        """The candidates whose names only resemble the text, the most similar first."""
        seen_clusters: set[int] = set()
        for attempts in similar_addresses(self._classifier, tokens, components):
            for address in attempts:
                candidates = self._matcher.find_candidates([address], _loosest_to_offer(address))
                if candidates:
                    ranked = self._ranker.likeliest(candidates)
                    yield from (
                        candidate for candidate in ranked if candidate.cluster not in seen_clusters
                    )
                    seen_clusters.update(candidate.cluster for candidate in ranked)
                    break

    def _to_place(
        self, candidate: Candidate, search: _Search, *, typed: str = "", is_suggestion: bool = False
    ) -> Place:
        """The place for a candidate. Its label, typed back in, gives the very same place."""
        label, labelled = self._choose_label(candidate, search, typed, is_suggestion)
        if labelled.site != candidate.site:  # the same place mapped again, perhaps by another name
            label, labelled = self._choose_label(labelled, search, typed, is_suggestion)
        street = self._index.texts.at(self._index.sites.street[labelled.site])
        return Place(*labelled.point, label, labelled.precision, street)

    def _choose_label(
        self, candidate: Candidate, search: _Search, typed: str, is_suggestion: bool
    ) -> tuple[str, Candidate]:
        """The plainest label that leads back to the candidate, and exactly what it leads to.

        `typed` is the text that led to the candidate, which need not be searched for again.
        """
        for label in labels(self._index, candidate):
            results = [candidate] if label == typed else search(label)
            if len(results) == 1 and results[0].precision == candidate.precision:
                # A suggestion need not keep to one door of a house, or one part of a street.
                is_other_part = is_suggestion and results[0].cluster == candidate.cluster
                if is_other_part or distance_m(results[0].point, candidate.point) < _SAME_ANSWER_M:
                    return label, results[0]
        return label, candidate

    def _suggestions(self, candidates: Iterable[Candidate], limit: int) -> list[Place]:
        """The first few distinct places. Namesakes that no area tells apart come last."""
        places: dict[Place, None] = {}  # an ordered set
        search = cache(self._search)
        for candidate in islice(candidates, 2 * limit):
            places[self._to_place(candidate, search, is_suggestion=True)] = None
            if sum(not _needs_landmark_or_point(place) for place in places) == limit:
                break
        return sorted(places, key=_needs_landmark_or_point)[:limit]

    def _ambiguous_error(self, text: str, candidates: list[Candidate]) -> AmbiguousAddressError:
        search = cache(self._search)  # namesakes try the same labels
        places = [
            self._to_place(candidate, search) for candidate in candidates[:_MAX_AMBIGUOUS_PLACES]
        ]
        places.sort(key=lambda place: place.label)
        cause = f"The address {quoted(text)} fits {len(candidates)} places"
        if len(candidates) > len(places):
            cause += f", of which {len(places)} are listed"
        if any(name_and_town(self._index, candidate)[1] for candidate in candidates):
            advice = "Type one of these, or add the town or postcode"
        else:
            advice = "Type one of these, since the map data gives them no town"
        hint = f"{advice}:{_label_lines(places)}"
        return AmbiguousAddressError(f"{cause}.", hint, candidates=places)

    def _not_found_error(self, text: str, address: str) -> AddressNotFoundError:
        """The error for `text`, of which `address` is the part before any telephone numbers."""
        focus = _WITH_FOCUS_POINT.fullmatch(address)
        tokens = tokenize(focus["text"] if focus else address)
        components = self._classifier.classify(tokens)
        places = self._suggestions(self._near_matches(tokens, components), _MAX_NEAR_MATCHES)
        reason = why_not_found(self._index, tokens, components)
        if places:
            hint = f"Near matches:{_label_lines(places)}\nType one of these, or give coordinates."
        else:
            hint = "Check the spelling and that the map covers the place, or give coordinates."
        cause = f"The address {quoted(text)} is not in the map data: {reason}."
        return AddressNotFoundError(cause, hint, candidates=places)


def _needs_landmark_or_point(place: Place) -> bool:
    """Whether only a nearby street or coordinates in its label tell a place from its namesakes."""
    return " (near " in place.label or bool(_WITH_FOCUS_POINT.fullmatch(place.label))


def _loosest_to_offer(address: ParsedAddress) -> int:
    """With a town and a number to go by, even a fragment of a street's name is worth offering."""
    return FRAGMENT if address.areas and address.house else address.names[0].least_looseness


def _label_lines(places: Sequence[Place]) -> str:
    """The labels as an indented list, with a line break before each."""
    return "".join(f"\n  {place.label}" for place in places)
