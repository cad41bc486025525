"""What to offer when nothing fits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from routing.geocode.index import SETTLED
from routing.geocode.matcher import Match, Matcher
from routing.geocode.parser import Address, Area, House, Name, Parser, Piece, phrases_around
from routing.geocode.words import Word, joined, phrase_readings

_MIN_SIMILARITY = 75
_NEIGHBOURING_KEYS = 12
_MIN_SHARE_OF_BEST_SCORE = 0.6
_MAX_NAMES = 6
_MAX_SITES = 200
_MAX_WORDS = 12


def near_matches(
    parser: Parser, matcher: Matcher, words: Sequence[Word], pieces: Sequence[Piece]
) -> Iterator[Match]:
    """Places whose names resemble some of the words: the likest first, and in the named town."""
    towns = [piece for piece in pieces if isinstance(piece, Area) and piece.flags & SETTLED]
    houses = [piece for piece in pieces if isinstance(piece, House) and not piece.must_exist]
    for name in _similar_names(parser, words[:_MAX_WORDS], towns):
        house = next((house for house in houses if _are_apart(house, name)), None)
        own_towns = tuple(town for town in towns if _are_apart(town, name))[:1]
        anywhere = replace(
            name, sites=name.sites[:_MAX_SITES], looseness=name.looseness[:_MAX_SITES]
        )
        attempts = [
            Address((name if areas else anywhere,), number, areas)
            for areas in (own_towns, ())
            for number in (house, None)
        ]
        found = (matcher.matches([attempt], name.least_looseness) for attempt in attempts)
        yield from matcher.likeliest(next(filter(None, found), []))


def _similar_names(parser: Parser, words: Sequence[Word], towns: Sequence[Area]) -> list[Name]:
    from rapidfuzz import fuzz  # here, so that a correct address need not wait

    finder = parser.site_keys
    in_town = {position for town in towns for position in range(town.start, town.end)}
    phrases = {
        phrase
        for position, word in enumerate(words)
        if not word.is_number
        for phrase in phrases_around(words, position)
    }
    scored = []
    for start, end in sorted(phrases):
        for key in dict.fromkeys(map(joined, list(phrase_readings(words[start:end]))[:2])):
            for row in {*finder.around(key, _NEIGHBOURING_KEYS), *finder.one_edit_away(key)}:
                other = finder.key(row)
                similarity = fuzz.ratio(key, other)
                if len(key) > 3 and other.startswith(key):
                    similarity = max(similarity, _MIN_SIMILARITY)
                if similarity >= _MIN_SIMILARITY:
                    # A long likeness counts for more than a short one, and the town for little.
                    score = (similarity / 100) ** 4 * min(len(key), len(other))
                    is_town = in_town.issuperset(range(start, end))
                    scored.append((score / 10 if is_town else score, start, end, row))
    scored.sort(reverse=True)
    return [
        parser.name(start, end, [row])
        for score, start, end, row in scored[:_MAX_NAMES]
        if score >= _MIN_SHARE_OF_BEST_SCORE * scored[0][0]
    ]


def _are_apart(a: Piece, b: Piece) -> bool:
    return a.end <= b.start or b.end <= a.start
