"""Every catalogue is whole, and fits the sentences in the code."""

from string import Formatter

import pytest
from babel.messages.pofile import read_po

from routing.languages.catalogue import CATALOGUE_DIR, GRAMMAR_MESSAGE, language_codes
from routing.languages.grammar import Grammar
from scripts.update_catalogues import source_messages, translations_of

TRANSLATED = language_codes()[1:]


def catalogue_of(code):
    with (CATALOGUE_DIR / f"{code}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


def placeholders(text):
    """The name and the form of each placeholder."""
    return {(name, form) for _, name, form, _ in Formatter().parse(text) if name is not None}


def test_the_promised_languages_are_there():
    assert {"en", "de", "fr", "es", "pt", "ko"} <= set(language_codes())


@pytest.mark.slow
def test_the_catalogues_have_just_the_sentences_of_the_code():
    expected = {entry.id for entry in source_messages()}
    for code in TRANSLATED:
        in_catalogue = {entry.id for entry in catalogue_of(code)}
        assert in_catalogue == expected, "Run scripts/update_catalogues.py, and translate."


@pytest.mark.parametrize("code", TRANSLATED)
def test_each_sentence_is_translated_with_its_placeholders(code):
    catalogue = catalogue_of(code)
    assert str(catalogue.locale) == code
    forms = Grammar(catalogue[GRAMMAR_MESSAGE].string).forms | {""}
    for entry in catalogue:
        if entry.id in ("", GRAMMAR_MESSAGE):
            continue
        english = entry.id[1] if entry.pluralizable else entry.id
        expected = {name for name, _ in placeholders(english)}
        translations = translations_of(entry)
        assert all(translations), english
        assert not entry.fuzzy, english
        assert len(translations) == (catalogue.num_plurals if entry.pluralizable else 1), english
        for index, translation in enumerate(translations):
            names = {name for name, _ in placeholders(translation)}
            # A form before the last may be for just one count, and then need not show it.
            optional = {"count"} if index < len(translations) - 1 else set()
            assert expected - optional <= names <= expected, translation
            assert {form for _, form in placeholders(translation)} <= forms, translation
