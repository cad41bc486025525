"""The keys under which a name is filed: the name itself, and the ways people shorten it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from routing.geocode import vocabulary
from routing.geocode.index import FRAGMENT, FULL, REWORDED, SHORTENED
from routing.geocode.words import Word, joined, key_of, phrase_readings, split

Keys = dict[str, int]
"""Each key, and how far it strays from the name."""

_Variant = tuple[Sequence[Word], int]
_MIN_FRAGMENT_LETTERS = 4
_BRACKETED = re.compile(r"\(.*?\)")
_split = lru_cache(maxsize=8)(split)  # most names are their own only base


def street_keys(name: str) -> Keys:
    return _keys(name, (variant for words in _bases(name) for variant in _street_variants(words)))


def place_keys(name: str) -> Keys:
    return _keys(name, (variant for words in _bases(name) for variant in _place_variants(words)))


def road_number_keys(ref: str, looseness: int) -> Keys:
    """File "I 5" under "I5", "Interstate 5" and "Highway 5"."""
    words = _split(ref)
    start = next((position for position, word in enumerate(words) if word.is_number), 0)
    letters, number = key_of(words[:start]), joined(word.text for word in words[start:])
    prefixes = [letters, *vocabulary.ROAD_NUMBERS.get(letters, ()), *vocabulary.ROAD_NUMBERS[""]]
    return {prefix + number: looseness for prefix in prefixes}


def with_category(keys: Keys, category: str) -> Keys:
    """Add "Hotel Adler" and "Adler Hotel" to the keys of a hotel that is called Adler."""
    added = {
        longer: REWORDED
        for word in vocabulary.CATEGORIES.get(category, ())
        for key, looseness in keys.items()
        if looseness == FULL and word not in key
        for longer in (word + key, key + word)
    }
    return added | keys


def merged(key_sets: Iterable[Keys]) -> Keys:
    keys: Keys = {}
    for own in key_sets:
        for key, looseness in own.items():
            keys[key] = min(looseness, keys.get(key, looseness))
    return keys


def town_keys(name: str) -> Keys:
    keys = _keys(name, (variant for words in _bases(name) for variant in _town_variants(words)))
    for ending, short in vocabulary.TOWN_ENDINGS.items():
        if name.endswith(ending) and len(stem := name.removesuffix(ending).strip()) > 1:
            return {stem: REWORDED, stem + short: REWORDED} | keys
    return keys


def postcode_keys(postcode: str) -> Keys:
    """A postcode however it is spaced, and its first part."""
    parts = [postcode, *re.findall(r"^(\w{3,})[- ]\w{2,}$|^[A-Z]+-(\d+)$", postcode)[:1]]
    return {key_of(split("".join(part))): FULL for part in parts}


def _keys(name: str, variants: Iterable[_Variant]) -> Keys:
    words = _split(name)
    fragments = [
        (words[start:], FRAGMENT)
        for start, word in enumerate(words)
        if start
        and len(word.text) >= _MIN_FRAGMENT_LETTERS
        and not word.is_in(vocabulary.STREET_TYPES)
    ]
    keys: Keys = {}
    seen = set()
    for variant, looseness in [(words, FULL), *variants, *fragments]:
        # "L Street" must not be filed under "Street".
        is_distinct = looseness == FULL or not all(
            word.is_in(vocabulary.STREET_TYPES) for word in variant
        )
        if (
            variant
            and is_distinct
            and (identity := tuple(word.readings for word in variant)) not in seen
        ):
            seen.add(identity)
            for key in map(joined, phrase_readings(variant)):
                # A district called "V" must not answer to the house number 5.
                if not key.isdigit() or key == variant[0].text:
                    keys[key] = min(looseness, keys.get(key, looseness))
    return keys


def _bases(name: str) -> list[list[Word]]:
    """The name without remarks in brackets, and each half of a name in two languages."""
    plain = _BRACKETED.sub(" ", name)
    bare = (plain.removeprefix(prefix) for prefix in vocabulary.PLACE_PREFIXES)
    return [_split(part) for part in dict.fromkeys([plain, *bare, *re.split(r"/|;| - ", plain)])]


def _street_variants(words: list[Word]) -> Iterator[_Variant]:
    yield words, REWORDED
    if not any(word.is_in(vocabulary.COMPASS) for word in words):  # the L of "L Street NW" stays
        yield _without(words, vocabulary.PARTICLES), REWORDED
    if len(words) < 2:
        return
    compass = [word for word in (words[0], words[-1]) if word.is_in(vocabulary.COMPASS)][:1]
    if compass and len(words) > 2:
        words = [word for word in words if word is not compass[0]]
        yield compass + words, REWORDED
        yield words + compass, REWORDED
        yield words, SHORTENED
    else:
        compass = []
    kinds = [word for word in words if word.is_in(vocabulary.STREET_TYPES) and not word.is_letter]
    if kinds:
        kind = words[0] if words[0] in kinds and len(words[0].text) > 2 else kinds[-1]
        core = [word for word in words if word is not kind]
        # Russian puts the kind on either side, whereas Park Avenue is not Avenue Park.
        if not kind.is_in(vocabulary.NUMBER_FIRST):
            yield [kind, *core], REWORDED
            yield [*core, kind], REWORDED
        yield compass + core, SHORTENED
        yield core, SHORTENED
        yield _without(core, vocabulary.PARTICLES), SHORTENED
        # Streets named after a person go by the surname: "Via Garibaldi".
        if kind is words[0] and len(_without(core, vocabulary.PARTICLES)) == len(core) > 1:
            yield [kind, core[-1]], SHORTENED


def _place_variants(words: list[Word]) -> Iterator[_Variant]:
    yield words, REWORDED
    yield _without(words, vocabulary.PARTICLES), REWORDED
    if len(words) == 2 and not any(word.is_number or word.is_letter for word in words):
        yield words[::-1], REWORDED


def _town_variants(words: list[Word]) -> Iterator[_Variant]:
    yield words, REWORDED
    words = _without(words, vocabulary.TOWN_TYPES)
    yield words, REWORDED
    for end, word in enumerate(words[1:-1], 1):
        if word.text in vocabulary.TOWN_QUALIFIERS:
            yield words[:end], REWORDED


def _without(words: Sequence[Word], listed: frozenset[str]) -> list[Word]:
    return [word for word in words if word.text not in listed]
