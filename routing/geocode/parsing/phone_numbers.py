"""Telephone numbers at the end of an address, which are removed before it is tokenized."""

import re

from routing.geocode.parsing.classifier import POSTCODE
from routing.geocode.text import vocabulary
from routing.geocode.text.tokens import tokenize

_MIN_LABELLED_DIGITS = 6
_MIN_PHONE_DIGITS = 7
_MIN_BARE_PHONE_DIGITS = 9  # with no label, sign or comma before them
_DIGITS_AT_END = re.compile(r"(?P<number>[+(\d][-+()\d ./–]*)(?:(?:x|ext\.?) ?\d+)?$")
# How only a telephone number begins: "+", an area code in brackets, a 0, or as in North America.
_PHONE_START = re.compile(r"\(?\+|(?<!\S)(?:\(\d{2,5}\)|0\d|(?:1[-. ])?\d{3}([-. ])\d{3}\1\d{4})")
_ENDS_IN_POSTCODE = re.compile(r"(?<!\d)(?:\d{5,6}(?:-\d+)?|\d{4}-\d{3})$")
_LAST_WORD = re.compile(r"([^\W\d]+)\W*$")
_SEPARATORS = " \t\r\n,;|/-–"


def split_off_phone_numbers(text: str) -> tuple[str, str]:
    """Split a text into the address and any telephone numbers after it, with their "Tel."."""
    rest = text.rstrip()
    while start := _phone_start(rest):
        rest = rest[:start].rstrip(f"{_SEPARATORS}(")
    return rest, text[len(rest) :].strip(_SEPARATORS)


def _phone_start(text: str) -> int | None:
    """Where the telephone number that ends the text begins, or None if there is none."""
    digits_at_end = _DIGITS_AT_END.search(text)
    if not digits_at_end or _count_digits(digits_at_end["number"]) < _MIN_LABELLED_DIGITS:
        return None
    before, number = text[: digits_at_end.start()], digits_at_end["number"]
    label = _LAST_WORD.search(before)
    if label and any(token.normalized in vocabulary.PHONE_LABELS for token in tokenize(label[1])):
        return label.start()
    if typical_start := _PHONE_START.search(text, digits_at_end.start()):
        start = typical_start.start()
    else:
        # Bare digits may well be a house number and a postcode.
        is_line = before.rstrip(" ").endswith((",", ";", "\n"))
        is_long = before.endswith(" ") and _count_digits(number) >= _MIN_BARE_PHONE_DIGITS
        follows_house = _count_digits(before) > 0 and not _ENDS_IN_POSTCODE.search(number)
        if not (follows_house and (is_line or is_long)):
            return None
        start = digits_at_end.start()
    is_phone = _count_digits(text[start:]) >= _MIN_PHONE_DIGITS
    return start if is_phone and not POSTCODE.fullmatch(text, start) else None


def _count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))
