"""The forms that a name or a number takes in a sentence, by rules that a catalogue holds.

A translation asks for a form after a colon, as in "Biegen Sie auf {road:accusative} ab". The rules
are sections in the format of INI files, and the first that matches and has that form is used:

    [feminine]
    match = (straße|gasse)$
    accusative = die {name}

A section without `match` is for any name.
"""

import re
import unicodedata
from configparser import ConfigParser
from string import Formatter

_TRAILING_BRACKETS = re.compile(r"(?<=\S) ?\([^()]*\)$")


class Grammar(Formatter):
    """Fills in the placeholders of a translation, each in the form that it asks for."""

    def __init__(self, rules: str) -> None:
        parser = ConfigParser(interpolation=None)
        parser.read_string(rules)
        self._rules: list[tuple[re.Pattern[str], dict[str, str]]] = []
        for section in parser.sections():
            forms = dict(parser[section])
            pattern = re.compile(_decomposed(forms.pop("match", "")), re.IGNORECASE)
            self._rules.append((pattern, forms))

    def format_field(self, value: object, format_spec: str) -> str:
        """The value in the form called `format_spec`, or as it is if no rule applies."""
        name = str(value)
        # In "Mill Lane (B 12)", it is "Mill Lane" that the words around it agree with.
        main_part = _decomposed(_TRAILING_BRACKETS.sub("", name))
        for pattern, forms in self._rules:
            if format_spec in forms and pattern.search(main_part):
                return forms[format_spec].format(name=name)
        return name

    @property
    def forms(self) -> set[str]:
        """The names of the forms that the rules define."""
        return {form for _, forms in self._rules for form in forms}


def _decomposed(text: str) -> str:
    """Text with its accents apart, and Korean syllables as their sounds, for rules to look at."""
    return unicodedata.normalize("NFD", text)
