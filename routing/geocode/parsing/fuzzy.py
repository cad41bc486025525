"""Fuzzy matching, which finds the near matches to offer when nothing fits the text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from routing.geocode.index import SETTLEMENT
from routing.geocode.lexicon import KeyFinder
from routing.geocode.parsing.classifier import Classifier, phrases_around
from routing.geocode.parsing.components import (
    AreaName,
    Component,
    HouseNumber,
    ParsedAddress,
    SiteName,
)
from routing.geocode.text.tokens import Token, lexicon_key, phrase_expansions

_MIN_SIMILARITY = 0.75
# This is the similarity of a name to its first words, as in "Kunstmuseum Liechtenstein".
_PREFIX_SIMILARITY = 0.9
_MIN_SHARE_OF_BEST_SCORE = 0.5
_NUMBERED_WEIGHT = 2  # the words before a house number are most likely the street
_TOWN_WEIGHT = 0.1  # the words of a town's name are hardly the street
_NEIGHBOURING_KEYS = 10
_MAX_EXPANSIONS = 4
_MAX_NAMES = 6
_MAX_SITES = 200
_MAX_TOKENS = 12


def similar_addresses(
    classifier: Classifier, tokens: Sequence[Token], components: Sequence[Component]
) -> Iterator[list[ParsedAddress]]:
    """For each name that resembles some of the tokens, a list of addresses to try in turn.

    They ask for less and less: first with the town and the house number, and last with neither.
    """
    towns = [
        component
        for component in components
        if isinstance(component, AreaName) and component.flags & SETTLEMENT
    ]
    houses = [
        component
        for component in components
        if isinstance(component, HouseNumber) and not component.must_exist
    ]
    for name in _similar_names(classifier, tokens[:_MAX_TOKENS], towns, houses):
        house = next((house for house in houses if _are_disjoint(house, name)), None)
        town = tuple(town for town in towns if _are_disjoint(town, name))[:1]
        with_fewer_sites = replace(
            name, sites=name.sites[:_MAX_SITES], looseness=name.looseness[:_MAX_SITES]
        )
        in_town = (
            [ParsedAddress((name,), house, town), ParsedAddress((name,), None, town)]
            if town
            else []
        )
        yield [
            *in_town,
            ParsedAddress((with_fewer_sites,), house),
            ParsedAddress((with_fewer_sites,)),
        ]


def _similar_names(
    classifier: Classifier,
    tokens: Sequence[Token],
    towns: Sequence[AreaName],
    houses: Sequence[HouseNumber],
) -> list[SiteName]:
    """The few names that are most like some run of the tokens, the best first."""
    in_town = {position for town in towns for position in range(town.start, town.end)}
    word_positions = [position for position, token in enumerate(tokens) if not token.is_number]
    scored = []
    for start, end in sorted(
        {span for at in word_positions for span in phrases_around(tokens, at)}
    ):
        weight = _TOWN_WEIGHT if in_town.issuperset(range(start, end)) else 1
        is_numbered = any(house.start == end for house in houses)
        if is_numbered and end < len(tokens) and not tokens[end].starts_line:
            weight *= _NUMBERED_WEIGHT
        for parts in islice(phrase_expansions(tokens[start:end]), _MAX_EXPANSIONS):
            for row, score in _similar_keys(classifier.site_keys, lexicon_key(parts)):
                name = classifier.site_name(start, end, [row])
                scored.append((weight * score * (1 - name.least_looseness / 10), name))
    scored.sort(key=lambda pair: -pair[0])
    best = scored[:_MAX_NAMES]
    return [name for score, name in best if score >= _MIN_SHARE_OF_BEST_SCORE * best[0][0]]


def _similar_keys(finder: KeyFinder, key: str) -> Iterator[tuple[int, float]]:
    """The row and the score of each key that resembles this one. A higher score is better."""
    from rapidfuzz.distance import Indel  # imported late, since a correct address never needs it

    for row in sorted({*finder.around(key, _NEIGHBOURING_KEYS), *finder.one_edit_away(key)}):
        other = finder.key(row)
        similarity = Indel.normalized_similarity(key, other)
        if len(key) > 3 and other.startswith(key):
            similarity = max(similarity, _PREFIX_SIMILARITY)
        if similarity >= _MIN_SIMILARITY:
            # A long likeness counts for more than a short one.
            yield row, similarity**4 * min(len(key), len(other))


def _are_disjoint(a: Component, b: Component) -> bool:
    return a.end <= b.start or b.end <= a.start
