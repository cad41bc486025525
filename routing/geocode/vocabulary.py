"""The word lists of vocabulary.toml and numbers.toml, in their plain spellings."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

from routing.geocode.spelling import plain_keys

_FILES = [Path(__file__).with_name(name) for name in ("vocabulary.toml", "numbers.toml")]
_DATA = {
    name: value for file in _FILES for name, value in tomllib.loads(file.read_text("utf-8")).items()
}


def _listed(name: str, separator: str | None = None) -> frozenset[str]:
    return frozenset(form for phrase in _DATA[name].split(separator) for form in plain_keys(phrase))


def _meanings(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    meanings: dict[str, tuple[str, ...]] = {}
    for short, full in pairs:
        for form in plain_keys(short):
            meanings[form] = tuple(dict.fromkeys((*meanings.get(form, ()), plain_keys(full)[0])))
    return meanings


def _pairs(table: dict[str, str]) -> list[tuple[str, str]]:
    return [(key, word) for key, words in table.items() for word in words.split()]


def _stands_for(name: str) -> dict[str, str]:
    return {plain_keys(word)[0]: plain_keys(short)[0] for short, word in _pairs(_DATA[name])}


def _counted(name: str, first: int, step: int) -> dict[str, int]:
    return {
        form: first + step * position
        for language in _DATA[name].values()
        for position, words in enumerate(language.split())
        for word in words.split("/")
        for form in plain_keys(word)
        if form
    }


_SHORT_FORMS = [
    (short, full) for table in _DATA["abbreviations"].values() for full, short in _pairs(table)
]

ABBREVIATIONS = _meanings(_SHORT_FORMS)
PUNCTUATED_ABBREVIATIONS = [short for short, _ in _SHORT_FORMS if not short.isalpha()]
ABBREVIATED_ENDINGS = _meanings(_pairs(_DATA["abbreviated_endings"]))
NUMBER_PARTS = _stands_for("number_parts")
NUMBER_PREFIXES = _stands_for("number_prefixes")
NUMBER_COUNTERS = _stands_for("number_counters")
NUMERALS = _counted("numerals", 1, 1) | _counted("tens", 20, 10)
ROAD_NUMBERS = {
    letters: [plain_keys(phrase)[0] for phrase in phrases.split(",")]
    for letters, phrases in _DATA["road_numbers"].items()
}
STATE_ENDINGS = tuple(_DATA["state_endings"])
TOWN_ENDINGS: dict[str, str] = _DATA["town_endings"]

STREET_TYPES = _listed("street_types")
STREET_ENDINGS = _listed("street_endings")
NUMBER_FIRST = _listed("number_first")
COMPASS = _listed("compass")
PARTICLES = _listed("particles")
TOWN_TYPES = _listed("town_types")
TOWN_QUALIFIERS = _listed("town_qualifiers")
CATEGORIES = _meanings(_pairs(_DATA["categories"]))
CROSSING_WORDS = _listed("crossing_words")
FILLERS = _listed("fillers")
NO_NUMBER = _listed("no_number", ",")
PO_BOXES = _listed("po_boxes", ",")
STREET_PREFIXES = _listed("street_prefixes", ",")
POSTCODE_LABELS = _listed("postcode_labels")
AFTER_TOWN = _listed("after_town")
NUMBER_ENDINGS = _listed("number_endings")
UNITS_BEFORE = _listed("units_before")
UNITS_AFTER = _listed("units_after")
COUNTRIES = _listed("countries", ",")
STATES = _listed("states", ",")
BLOCK_WORDS = _listed("block_words")
COMPANY_WORDS = _listed("company_words")
STREET_MODIFIERS = _listed("street_modifiers")
PHONE_LABELS = _listed("phone_labels")
NUMERAL_LINKS = _listed("numeral_links")
PLACE_PREFIXES: list[str] = _DATA["place_prefixes"]
