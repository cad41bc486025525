"""Finding and reading the catalogues. Each is a gettext file that is named after its language."""

from functools import cache
from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path

CATALOGUE_DIR = Path(__file__).with_name("catalogues")
SOURCE_LANGUAGE = "en"
"""The language of the sentences in the code."""
GRAMMAR_MESSAGE = "[grammar]"
"""The entry of a catalogue whose translation is the rules that `grammar.py` reads."""


@cache
def language_codes() -> tuple[str, ...]:
    """The languages that there are, such as "de". English comes first."""
    return SOURCE_LANGUAGE, *sorted(path.stem for path in CATALOGUE_DIR.glob("*.po"))


def language_names() -> dict[str, str]:
    """What each language calls itself, such as Deutsch, by its code."""
    from babel import Locale

    return {code: Locale.parse(code).display_name or code for code in language_codes()}


@cache
def read_translations(code: str) -> GNUTranslations:
    """A language's catalogue. It is compiled in memory, so no compiled copy can be out of date."""
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = BytesIO()
    with (CATALOGUE_DIR / f"{code}.po").open("rb") as file:
        write_mo(compiled, read_po(file))
    compiled.seek(0)
    return GNUTranslations(compiled)
