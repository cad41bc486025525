"""Sentences, numbers and units in a reader's language.

wording.py     `Wording`, through which all text for drivers goes; start here
catalogue.py   finding and reading the gettext files in `catalogues/`, one for each language
grammar.py     the articles, endings and particles that a catalogue puts around names

The sentences in the code are the English ones, so English needs no catalogue. Babel is slow to
import, and is imported only for other languages and for dates.
"""

from routing.languages.catalogue import language_codes, language_names
from routing.languages.wording import ENGLISH, Wording, translatable, wording_for

__all__ = ["ENGLISH", "Wording", "language_codes", "language_names", "translatable", "wording_for"]
