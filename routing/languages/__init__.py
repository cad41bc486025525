"""Sentences, numbers and units in a reader's language.

wording.py     `Wording`, through which all text for drivers goes; start here
sentence.py    `Sentence`, a notice or a reason in English that can be translated later
catalogue.py   finding and reading the gettext files in `catalogues/`, one for each language
grammar.py     the articles, endings and particles that a catalogue puts around names

The sentences in the code are the English ones, so English needs no catalogue. Babel is slow to
import, and is imported only for other languages and for dates.
"""

from routing.languages.catalogue import language_codes, language_names
from routing.languages.sentence import Phrase, Sentence, ShortDistance, translated
from routing.languages.wording import ENGLISH, Wording, translatable, wording_for

__all__ = [
    "ENGLISH",
    "Phrase",
    "Sentence",
    "ShortDistance",
    "Wording",
    "language_codes",
    "language_names",
    "translatable",
    "translated",
    "wording_for",
]
