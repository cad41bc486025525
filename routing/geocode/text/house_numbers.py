"""Parsing house numbers, and lists and ranges of them.

Some of their forms are "12 a", "15 1/2", "12 корпус 2", "甲2号" and "1丁目9番1号".
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

from routing.geocode.text import vocabulary
from routing.geocode.text.spelling import spellings
from routing.geocode.text.tokens import Token, is_alphabetic, lowered_text, tokenize

_MAX_DIGITS = 7
_MAX_TOKENS = 10
_MAX_DENOMINATOR = 10
MAX_RANGE = 40  # "12-340" is a block and a house, not a range
_NUMBER_RANGE = re.compile(r"(\d{1,6}) ?[-–] ?([1-9]\d{0,5})")
_LETTER_RANGE = re.compile(r"(\d{1,6}) ?([a-z]) ?[-–] ?\1? ?([a-z])")


class ParsedNumber(NamedTuple):
    """A house number in a form that can be compared: "12 A" equals "12a"."""

    value: int
    """The leading digits."""
    key: str
    """The whole number, in a form that is the same for every way of writing it."""

    @property
    def parts(self) -> list[str]:
        """The keys of the parts that hyphens or slashes divide: 33 and 12, of "33-12"."""
        return self.key.split("-")


def numbers_at(tokens: Sequence[Token], start: int) -> Iterator[tuple[int, ParsedNumber]]:
    """Each house number that begins at this token, after the position at which it ends.

    They come from the shortest to the longest: "12 a" gives 12, and then 12a.
    """
    prefix = vocabulary.NUMBER_PREFIXES.get(tokens[start].normalized, "")
    first = start + 1 if prefix else start
    if (
        first == len(tokens)
        or not tokens[first].is_number
        or len(tokens[first].normalized) > _MAX_DIGITS
    ):
        return
    tokens = tokens[first : first + _MAX_TOKENS]
    value = int(tokens[0].normalized)
    key, length = f"{prefix}{value}", 1
    yield first + length, ParsedNumber(value, key)
    while length < len(tokens):
        suffix = (
            _fraction(tokens, length) or _building(tokens, length) or _simple_suffix(tokens, length)
        )
        if suffix is None:
            return
        key, length = key + suffix.key, length + suffix.token_count
        yield first + length, ParsedNumber(value, key)


def may_be_a_name(tokens: Sequence[Token]) -> bool:
    """Whether a number has a character that house numbers lack, as the street "7길" does."""
    listed = vocabulary.NUMBER_COUNTERS | vocabulary.NUMBER_PREFIXES
    return any(
        not is_alphabetic(token.normalized) and token.normalized not in listed for token in tokens
    )


def listed_numbers(tag: str) -> list[str]:
    """The numbers in a tag such as "68a;68b", "No. 7" or "7, 2nd floor"."""
    if tag.isdecimal() or parse_number(tag):
        return [tag]
    parts = [part.strip() for part in re.split(r"[;,&+]", tag)]
    if whole := [part for part in parts if parse_number(part)]:
        return whole
    tokens = list(dropwhile(lambda token: token.normalized in vocabulary.FILLERS, tokenize(tag)))
    ends = [end for end, _ in numbers_at(tokens, 0)] if tokens else []
    return [lowered_text(tokens[: ends[-1]])] if ends else []


@lru_cache(maxsize=1 << 12)
def parse_number(text: str) -> ParsedNumber | None:
    """The house number that the whole text spells, or None if it is anything else."""
    tokens = tokenize(text)
    return dict(numbers_at(tokens, 0)).get(len(tokens)) if tokens else None


def range_members(text: str) -> list[ParsedNumber]:
    """The houses that a range such as "18-22" or "38 b-d" stands for."""
    if match := _NUMBER_RANGE.fullmatch(text):
        low, high = int(match[1]), int(match[2])
        if 0 < high - low <= MAX_RANGE:
            step = 1 if (high - low) % 2 else 2
            return [ParsedNumber(value, str(value)) for value in range(low, high + 1, step)]
    if match := _LETTER_RANGE.fullmatch(text.lower()):
        letters = map(chr, range(ord(match[2]), ord(match[3]) + 1))
        return [ParsedNumber(int(match[1]), match[1] + letter) for letter in letters]
    return []


class _Suffix(NamedTuple):
    """What some tokens after the leading digits add to a house number."""

    key: str
    """What is appended to `ParsedNumber.key`."""
    token_count: int


def _fraction(tokens: Sequence[Token], at: int) -> _Suffix | None:
    """Read the "1/2" of "15 1/2", if it stands at position `at`."""
    numerator, denominator = tokens[at], tokens[at + 1 : at + 2]
    if (
        at > 1
        or numerator.separator not in (" ", "-")
        or not denominator
        or denominator[0].separator != "/"
    ):
        return None
    digits = [_digits(token) for token in (numerator, *denominator) if token.is_number]
    is_proper = len(digits) == 2 and 0 < int(digits[0]) < int(digits[1]) <= _MAX_DENOMINATOR
    return _Suffix(f" {'/'.join(digits)}", 2) if is_proper else None


def _building(tokens: Sequence[Token], at: int) -> _Suffix | None:
    """Read a Russian building number, such as ", корп. №2" or "лит. Б".

    It may also be run together, as in "литБ" or the "Ас1" of "15Ас1".
    """
    token, building_words = tokens[at], vocabulary.NUMBER_PARTS
    rest = list(dropwhile(lambda other: other.normalized == "no", tokens[at + 1 :]))
    if token.normalized in building_words:
        if not rest or rest[0].separator == "," or not (rest[0].is_number or rest[0].is_letter):
            return None
        name = _digits(rest[0]) if rest[0].is_number else rest[0].normalized
        return _Suffix(building_words[token.normalized] + name, len(tokens) - at - len(rest) + 1)
    if token.normalized in vocabulary.UNITS_BEFORE and token.separator:
        return None
    first_letter, after_first, before_last, last_letter = (
        spellings(letters)[0]
        for letters in (
            token.lowered[:1],
            token.lowered[1:],
            token.lowered[:-1],
            token.lowered[-1:],
        )
    )
    if after_first in building_words and not token.separator and rest and rest[0].is_number:
        return _Suffix(
            first_letter + building_words[after_first] + _digits(rest[0]),
            len(tokens) - at - len(rest) + 1,
        )
    is_run_together = (
        before_last in building_words
        and not token.lowered.isascii()
        and token.normalized not in vocabulary.UNITS_BEFORE
    )
    return _Suffix(building_words[before_last] + last_letter, 1) if is_run_together else None


def _simple_suffix(tokens: Sequence[Token], at: int) -> _Suffix | None:
    """Read one more token: a letter, a word such as "bis" or 号, or the "-3" of "12-3"."""
    token, previous = tokens[at], tokens[at - 1]
    if token.separator in (",", "&", "#"):
        return None
    if token.is_number:
        if token.separator in ("-", "/") or previous.normalized in vocabulary.NUMBER_COUNTERS:
            return _Suffix(f"-{_digits(token)}", 1)
        return None if token.separator else _Suffix(_digits(token), 1)
    if token.normalized in vocabulary.NUMBER_COUNTERS:
        return _Suffix(vocabulary.NUMBER_COUNTERS[token.normalized], 1)
    is_letter = len(token.lowered) == 1 and not token.normalized.isdigit()
    is_suffix = is_letter or token.normalized in vocabulary.NUMBER_ENDINGS
    is_attached = previous.is_number or token.separator != " " or at < 3
    return _Suffix(token.normalized, 1) if is_suffix and is_attached else None


def _digits(token: Token) -> str:
    """The digits without leading zeros, since "85-080" is also written "85-80"."""
    return token.normalized.lstrip("0") or "0"
