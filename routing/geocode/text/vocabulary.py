"""The word lists of vocabulary.toml and numbers.toml, in normalized form.

Each constant is named after its list, which a comment in those files explains.
"""

import tomllib
from collections.abc import Iterable
from pathlib import Path

from routing.geocode.text.spelling import normalized_keys

_FILES = [Path(__file__).with_name(name) for name in ("vocabulary.toml", "numbers.toml")]
_DATA = {
    name: value for file in _FILES for name, value in tomllib.loads(file.read_text("utf-8")).items()
}


def _word_set(name: str, separator: str | None = None) -> frozenset[str]:
    """The normalized forms of all the words or phrases in a list."""
    return frozenset(
        form for phrase in _DATA[name].split(separator) for form in normalized_keys(phrase)
    )


def _meanings(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    """From pairs of a short and a full form, all the full forms of each short one."""
    meanings: dict[str, tuple[str, ...]] = {}
    for short, full in pairs:
        for form in normalized_keys(short):
            meanings[form] = tuple(
                dict.fromkeys((*meanings.get(form, ()), normalized_keys(full)[0]))
            )
    return meanings


def _pairs(table: dict[str, str]) -> list[tuple[str, str]]:
    """Each key of a table, paired with each of the words in its value."""
    return [(key, word) for key, words in table.items() for word in words.split()]


def _canonical_forms(name: str) -> dict[str, str]:
    """For each word in a table's values, the key that it is listed under."""
    return {
        normalized_keys(word)[0]: normalized_keys(short)[0] for short, word in _pairs(_DATA[name])
    }


def _numeral_values(name: str, first: int, step: int) -> dict[str, int]:
    """The value of each numeral in lists that count from `first` by `step`."""
    return {
        form: first + step * position
        for language in _DATA[name].values()
        for position, words in enumerate(language.split())
        for word in words.split("/")
        for form in normalized_keys(word)
        if form
    }


_SHORT_FORMS = [
    (short, full) for table in _DATA["abbreviations"].values() for full, short in _pairs(table)
]

ABBREVIATIONS = _meanings(_SHORT_FORMS)
PUNCTUATED_ABBREVIATIONS = [short for short, _ in _SHORT_FORMS if not short.isalpha()]
ABBREVIATED_ENDINGS = _meanings(_pairs(_DATA["abbreviated_endings"]))
NUMBER_PARTS = _canonical_forms("number_parts")
NUMBER_PREFIXES = _canonical_forms("number_prefixes")
NUMBER_COUNTERS = _canonical_forms("number_counters")
NUMERALS = _numeral_values("numerals", 1, 1) | _numeral_values("tens", 20, 10)
ROAD_NUMBERS = {
    letters: [normalized_keys(phrase)[0] for phrase in phrases.split(",")]
    for letters, phrases in _DATA["road_numbers"].items()
}
STATE_ENDINGS = tuple(_DATA["state_endings"])
TOWN_ENDINGS: dict[str, str] = _DATA["town_endings"]

STREET_TYPES = _word_set("street_types")
STREET_ENDINGS = _word_set("street_endings")
NUMBER_FIRST = _word_set("number_first")
COMPASS = _word_set("compass")
PARTICLES = _word_set("particles")
TOWN_TYPES = _word_set("town_types")
TOWN_QUALIFIERS = _word_set("town_qualifiers")
CATEGORIES = _meanings(_pairs(_DATA["categories"]))
CROSSING_WORDS = _word_set("crossing_words")
FILLERS = _word_set("fillers")
NO_NUMBER = _word_set("no_number", ",")
PO_BOXES = _word_set("po_boxes", ",")
STREET_PREFIXES = _word_set("street_prefixes", ",")
POSTCODE_LABELS = _word_set("postcode_labels")
AFTER_TOWN = _word_set("after_town")
NUMBER_ENDINGS = _word_set("number_endings")
UNITS_BEFORE = _word_set("units_before")
UNITS_AFTER = _word_set("units_after")
COUNTRIES = _word_set("countries", ",")
STATES = _word_set("states", ",")
BLOCK_WORDS = _word_set("block_words")
COMPANY_WORDS = _word_set("company_words")
STREET_MODIFIERS = _word_set("street_modifiers")
PHONE_LABELS = _word_set("phone_labels")
NUMERAL_LINKS = _word_set("numeral_links")
PLACE_PREFIXES: list[str] = _DATA["place_prefixes"]
