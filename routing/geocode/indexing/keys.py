"""The keys under which a name is filed: the name itself, and the ways people shorten it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from routing.geocode.index import FRAGMENT, FULL, REWORDED, SHORTENED
from routing.geocode.text import vocabulary
from routing.geocode.text.tokens import (
    Token,
    lexicon_key,
    normalized_text,
    phrase_expansions,
    tokenize,
)

Keys = dict[str, int]
"""The looseness of each key, which says how far it strays from the name."""

_Variant = tuple[Sequence[Token], int]
"""The tokens of one way to write a name, and its looseness."""

_MIN_FRAGMENT_LETTERS = 4
_BRACKETED = re.compile(r"\(.*?\)")
# Most names are tokenized twice in a row: as themselves, and as their only base name.
_cached_tokenize = lru_cache(maxsize=8)(tokenize)


def street_keys(name: str) -> Keys:
    return _keys(
        name, (variant for tokens in _base_names(name) for variant in _street_variants(tokens))
    )


def place_keys(name: str) -> Keys:
    return _keys(
        name, (variant for tokens in _base_names(name) for variant in _place_variants(tokens))
    )


def road_number_keys(ref: str, looseness: int) -> Keys:
    """The keys of a road number: "I 5" is filed under "I5", "Interstate 5" and "Highway 5"."""
    tokens = _cached_tokenize(ref)
    start = next((position for position, token in enumerate(tokens) if token.is_number), 0)
    letters, number = (
        normalized_text(tokens[:start]),
        lexicon_key(token.normalized for token in tokens[start:]),
    )
    prefixes = [letters, *vocabulary.ROAD_NUMBERS.get(letters, ()), *vocabulary.ROAD_NUMBERS[""]]
    return {prefix + number: looseness for prefix in prefixes}


def with_category(keys: Keys, category: str) -> Keys:
    """Add "Hotel Adler" and "Adler Hotel" to the keys of a hotel that is called Adler."""
    added = {
        longer: REWORDED
        for category_word in vocabulary.CATEGORIES.get(category, ())
        for key, looseness in keys.items()
        if looseness == FULL and category_word not in key
        for longer in (category_word + key, key + category_word)
    }
    return added | keys


def merged(key_sets: Iterable[Keys]) -> Keys:
    """All the keys of several sets, each with its least looseness."""
    keys: Keys = {}
    for key_set in key_sets:
        for key, looseness in key_set.items():
            keys[key] = min(looseness, keys.get(key, looseness))
    return keys


def town_keys(name: str) -> Keys:
    keys = _keys(
        name, (variant for tokens in _base_names(name) for variant in _town_variants(tokens))
    )
    for ending, short in vocabulary.TOWN_ENDINGS.items():
        if name.endswith(ending) and len(stem := name.removesuffix(ending).strip()) > 1:
            return {stem: REWORDED, stem + short: REWORDED} | keys
    return keys


def postcode_keys(postcode: str) -> Keys:
    """The keys of a postcode and of its main part, such as the "LE65" of "LE65 1AH"."""
    parts = [postcode, *re.findall(r"^(\w{3,})[- ]\w{2,}$|^[A-Z]+-(\d+)$", postcode)[:1]]
    return {normalized_text(tokenize("".join(part))): FULL for part in parts}


def _keys(name: str, variants: Iterable[_Variant]) -> Keys:
    """The keys of all expansions of a name, of its variants, and of its fragments."""
    tokens = _cached_tokenize(name)
    fragments = [
        (tokens[start:], FRAGMENT)
        for start, token in enumerate(tokens)
        if start > 0
        and len(token.normalized) >= _MIN_FRAGMENT_LETTERS
        and not token.is_in(vocabulary.STREET_TYPES)
    ]
    keys: Keys = {}
    seen = set()
    for variant, looseness in [(tokens, FULL), *variants, *fragments]:
        # "L Street" must not be filed under "Street".
        is_distinct = looseness == FULL or not all(
            token.is_in(vocabulary.STREET_TYPES) for token in variant
        )
        if not variant or not is_distinct:
            continue
        identity = tuple(token.expansions for token in variant)
        if identity not in seen:
            seen.add(identity)
            for key in map(lexicon_key, phrase_expansions(variant)):
                # A district called "V" must not answer to the house number 5.
                if not key.isdigit() or key == variant[0].normalized:
                    keys[key] = min(looseness, keys.get(key, looseness))
    return keys


def _base_names(name: str) -> list[list[Token]]:
    """The name without remarks in brackets, and each half of a name in two languages."""
    plain = _BRACKETED.sub(" ", name)
    bare = (plain.removeprefix(prefix) for prefix in vocabulary.PLACE_PREFIXES)
    return [
        _cached_tokenize(part)
        for part in dict.fromkeys([plain, *bare, *re.split(r"/|;| - ", plain)])
    ]


def _street_variants(tokens: list[Token]) -> Iterator[_Variant]:
    """The name with its compass word, its kind or its small words moved or left out."""
    yield tokens, REWORDED
    if not any(token.is_in(vocabulary.COMPASS) for token in tokens):  # the L of "L Street NW" stays
        yield _without(tokens, vocabulary.PARTICLES), REWORDED
    if len(tokens) < 2:
        return
    compass = [token for token in (tokens[0], tokens[-1]) if token.is_in(vocabulary.COMPASS)][:1]
    if compass and len(tokens) > 2:
        tokens = [token for token in tokens if token is not compass[0]]
        yield compass + tokens, REWORDED
        yield tokens + compass, REWORDED
        yield tokens, SHORTENED
    else:
        compass = []
    kinds = [
        token for token in tokens if token.is_in(vocabulary.STREET_TYPES) and not token.is_letter
    ]
    if kinds:
        kind = tokens[0] if tokens[0] in kinds and len(tokens[0].normalized) > 2 else kinds[-1]
        core = [token for token in tokens if token is not kind]
        # Russian puts the kind on either side, whereas Park Avenue is not Avenue Park.
        if not kind.is_in(vocabulary.NUMBER_FIRST):
            yield [kind, *core], REWORDED
            yield [*core, kind], REWORDED
        yield compass + core, SHORTENED
        yield core, SHORTENED
        yield _without(core, vocabulary.PARTICLES), SHORTENED
        # Streets named after a person go by the surname: "Via Garibaldi".
        if kind is tokens[0] and len(_without(core, vocabulary.PARTICLES)) == len(core) > 1:
            yield [kind, core[-1]], SHORTENED


def _place_variants(tokens: list[Token]) -> Iterator[_Variant]:
    """The name without its small words, and a name of two words in reverse."""
    yield tokens, REWORDED
    yield _without(tokens, vocabulary.PARTICLES), REWORDED
    if len(tokens) == 2 and not any(token.is_number or token.is_letter for token in tokens):
        yield tokens[::-1], REWORDED


def _town_variants(tokens: list[Token]) -> Iterator[_Variant]:
    """The name without a word such as "Gemeinde", and without a tail such as "am Main"."""
    yield tokens, REWORDED
    tokens = _without(tokens, vocabulary.TOWN_TYPES)
    yield tokens, REWORDED
    for end, token in enumerate(tokens[1:-1], 1):
        if token.normalized in vocabulary.TOWN_QUALIFIERS:
            yield tokens[:end], REWORDED


def _without(tokens: Sequence[Token], word_list: frozenset[str]) -> list[Token]:
    return [token for token in tokens if token.normalized not in word_list]
