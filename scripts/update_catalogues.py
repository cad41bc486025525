"""Bring the catalogues in line with the sentences in the code, or start one for a new language.

python scripts/update_catalogues.py       adds new sentences to all, and drops those that are gone
python scripts/update_catalogues.py it    also starts routing/languages/catalogues/it.po
"""

import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from routing.languages.catalogue import CATALOGUE_DIR, GRAMMAR_MESSAGE, language_codes

PACKAGE_DIR = CATALOGUE_DIR.parents[1]

# These are the functions whose arguments are sentences. Templates call them by their bare names.
_KEYWORDS = {"text": None, "plural": (1, 2), "translatable": None, "Sentence": None, "_": None}
_EXTRACTORS = {".py": "python", ".html": "jinja2.ext:babel_extract"}
_GRAMMAR_COMMENT = (
    "This is no sentence. It holds the rules for forms such as {road:accusative}, which "
    "docs/contributing.md explains. If the language needs none, write [none]."
)


def source_messages() -> Catalog:
    """All the sentences in the package's code and templates, without translations."""
    template = Catalog()
    template.add(GRAMMAR_MESSAGE, auto_comments=[_GRAMMAR_COMMENT])
    for path in sorted(filter(_may_have_messages, PACKAGE_DIR.rglob("*"))):
        extractor = _EXTRACTORS[path.suffix]
        for _, message, comments, _ in extract_from_file(
            extractor, path, _KEYWORDS, ["Translators:"], strip_comment_tags=True
        ):
            template.add(message, auto_comments=comments)
    return template


def _may_have_messages(path: Path) -> bool:
    """Other code has functions called `text` too, so only code that has a `Wording` counts."""
    if path.suffix == ".py":
        source = path.read_text(encoding="utf-8")
        return "routing.languages" in source or "wording." in source
    return path.suffix == ".html"


def update(code: str, template: Catalog) -> None:
    """Write a language's catalogue, with an empty translation for each sentence that it lacks."""
    path = CATALOGUE_DIR / f"{code}.po"
    if path.exists():
        with path.open("rb") as file:
            catalogue = read_po(file)
    else:
        catalogue = Catalog(code, project="osm-routing", header_comment="", fuzzy=False)
    catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        write_po(file, catalogue, width=None, ignore_obsolete=True)
    missing = sum(not all(translations_of(entry)) for entry in catalogue if entry.id)
    print(f"{path.name}: {missing} of {len(catalogue)} entries are still to be translated.")


def translations_of(entry) -> tuple[str, ...]:
    """The translation of a catalogue's entry, or one for each plural form."""
    return tuple(entry.string) if entry.pluralizable else (entry.string,)


if __name__ == "__main__":
    messages = source_messages()
    for language_code in [*language_codes()[1:], *sys.argv[1:]]:
        update(language_code, messages)
