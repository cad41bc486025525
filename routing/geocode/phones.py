"""Telephone numbers at the end of an address."""

import re

from routing.geocode import vocabulary
from routing.geocode.parser import POSTCODE
from routing.geocode.words import split

_MIN_LABELLED_DIGITS = 6
_MIN_PHONE_DIGITS = 7
_MIN_BARE_PHONE_DIGITS = 9  # with no label, sign or comma before them
_DIALLED_AT_END = re.compile(r"(?P<number>[+(\d][-+()\d ./–]*)(?:(?:x|ext\.?) ?\d+)?$")
_PHONE_START = re.compile(r"\(?\+|(?<!\S)(?:\(\d{2,5}\)|0\d|(?:1[-. ])?\d{3}([-. ])\d{3}\1\d{4})")
_ENDS_IN_POSTCODE = re.compile(r"(?<!\d)(?:\d{5,6}(?:-\d+)?|\d{4}-\d{3})$")
_LAST_WORD = re.compile(r"([^\W\d]+)\W*$")
_SEPARATORS = " \t\r\n,;|/-–"


def without_phones(text: str) -> tuple[str, str]:
    """The text before any telephone numbers at its end, and those with their labels."""
    rest = text.rstrip()
    while start := _phone_start(rest):
        rest = rest[:start].rstrip(f"{_SEPARATORS}(")
    return rest, text[len(rest) :].strip(_SEPARATORS)


def _phone_start(text: str) -> int | None:
    dialled = _DIALLED_AT_END.search(text)
    if not dialled or _count_digits(dialled["number"]) < _MIN_LABELLED_DIGITS:
        return None
    before, number = text[: dialled.start()], dialled["number"]
    label = _LAST_WORD.search(before)
    if label and any(word.text in vocabulary.PHONE_LABELS for word in split(label[1])):
        return label.start()
    if marked := _PHONE_START.search(text, dialled.start()):
        start = marked.start()
    else:
        # Bare digits may well be a house number and a postcode.
        is_line = before.rstrip(" ").endswith((",", ";", "\n"))
        is_long = before.endswith(" ") and _count_digits(number) >= _MIN_BARE_PHONE_DIGITS
        follows_house = _count_digits(before) > 0 and not _ENDS_IN_POSTCODE.search(number)
        if not (follows_house and (is_line or is_long)):
            return None
        start = dialled.start()
    is_phone = _count_digits(text[start:]) >= _MIN_PHONE_DIGITS
    return start if is_phone and not POSTCODE.fullmatch(text, start) else None


def _count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))
