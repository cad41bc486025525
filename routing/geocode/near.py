"""What to try when nothing fits the text as typed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from routing.geocode.grammar import Address, Area, House, Name, Piece
from routing.geocode.index import SETTLED
from routing.geocode.lexicon import KeyFinder
from routing.geocode.parser import Parser, phrases_around
from routing.geocode.words import Word, joined, phrase_readings

_MIN_SIMILARITY = 0.75
_PREFIX_SIMILARITY = 0.9  # of "Kunstmuseum" to "Kunstmuseum Liechtenstein"
_MIN_SHARE_OF_BEST_SCORE = 0.5
_NUMBERED_WEIGHT = 2  # the words before a house number are most likely the street
_NEIGHBOURING_KEYS = 10
_MAX_READINGS = 4
_MAX_NAMES = 6
_MAX_SITES = 200
_MAX_WORDS = 12


def near_addresses(
    parser: Parser, words: Sequence[Word], pieces: Sequence[Piece]
) -> Iterator[list[Address]]:
    """For each name that resembles some of the words, addresses that ask for less and less."""
    towns = [piece for piece in pieces if isinstance(piece, Area) and piece.flags & SETTLED]
    houses = [piece for piece in pieces if isinstance(piece, House) and not piece.must_exist]
    for name in _similar_names(parser, words[:_MAX_WORDS], towns, houses):
        house = next((house for house in houses if _are_apart(house, name)), None)
        town = tuple(town for town in towns if _are_apart(town, name))[:1]
        few = replace(name, sites=name.sites[:_MAX_SITES], looseness=name.looseness[:_MAX_SITES])
        in_town = [Address((name,), house, town), Address((name,), None, town)] if town else []
        yield [*in_town, Address((few,), house), Address((few,))]


def _similar_names(
    parser: Parser, words: Sequence[Word], towns: Sequence[Area], houses: Sequence[House]
) -> list[Name]:
    in_town = {position for town in towns for position in range(town.start, town.end)}
    lettered = [position for position, word in enumerate(words) if not word.is_number]
    scored = []
    for start, end in sorted({span for at in lettered for span in phrases_around(words, at)}):
        weight = 0.1 if in_town.issuperset(range(start, end)) else 1
        is_numbered = any(house.start == end for house in houses)
        if is_numbered and end < len(words) and not words[end].starts_line:
            weight *= _NUMBERED_WEIGHT
        for parts in islice(phrase_readings(words[start:end]), _MAX_READINGS):
            for row, score in _similar_keys(parser.site_keys, joined(parts)):
                name = parser.name(start, end, [row])
                scored.append((weight * score * (1 - name.least_looseness / 10), name))
    scored.sort(key=lambda pair: -pair[0])
    best = scored[:_MAX_NAMES]
    return [name for score, name in best if score >= _MIN_SHARE_OF_BEST_SCORE * best[0][0]]


def _similar_keys(finder: KeyFinder, key: str) -> Iterator[tuple[int, float]]:
    from rapidfuzz.distance import Indel  # here, so that a correct address need not wait

    for row in sorted({*finder.around(key, _NEIGHBOURING_KEYS), *finder.one_edit_away(key)}):
        other = finder.key(row)
        similarity = Indel.normalized_similarity(key, other)
        if len(key) > 3 and other.startswith(key):
            similarity = max(similarity, _PREFIX_SIMILARITY)
        if similarity >= _MIN_SIMILARITY:
            # A long likeness counts for more than a short one.
            yield row, similarity**4 * min(len(key), len(other))


def _are_apart(a: Piece, b: Piece) -> bool:
    return a.end <= b.start or b.end <= a.start
