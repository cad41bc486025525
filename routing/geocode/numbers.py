"""House numbers: "12 a", "15 1/2", "12 корпус 2", "甲2号", "1丁目9番1号", lists and ranges."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

from routing.geocode import vocabulary
from routing.geocode.spelling import spellings
from routing.geocode.words import Word, as_typed, is_alphabetic, split

_MAX_DIGITS = 7
_MAX_WORDS = 10
_MAX_DENOMINATOR = 10
MAX_RANGE = 40  # "12-340" is a block and a house, not a range
_NUMBER_RANGE = re.compile(r"(\d{1,6}) ?[-–] ?([1-9]\d{0,5})")
_LETTER_RANGE = re.compile(r"(\d{1,6}) ?([a-z]) ?[-–] ?\1? ?([a-z])")


class Number(NamedTuple):
    value: int
    """The leading digits."""
    key: str
    """The same for every way of writing this number."""

    @property
    def steps(self) -> list[str]:
        """The keys of the parts that hyphens or slashes divide: 33 and 12, of "33-12"."""
        return self.key.split("-")


def numbers_at(words: Sequence[Word], start: int) -> Iterator[tuple[int, Number]]:
    """Each house number that can be read from this word on, and where it ends."""
    prefix = vocabulary.NUMBER_PREFIXES.get(words[start].text, "")
    first = start + 1 if prefix else start
    if first == len(words) or not words[first].is_number or len(words[first].text) > _MAX_DIGITS:
        return
    words = words[first : first + _MAX_WORDS]
    value = int(words[0].text)
    key, length = f"{prefix}{value}", 1
    yield first + length, Number(value, key)
    while length < len(words) and (
        more := _fraction(words, length) or _building(words, length) or _next_word(words, length)
    ):
        key, length = key + more.key, length + more.words
        yield first + length, Number(value, key)


def may_be_a_name(words: Sequence[Word]) -> bool:
    """Whether a number has a character that house numbers lack, as the street "7길" does."""
    listed = vocabulary.NUMBER_COUNTERS | vocabulary.NUMBER_PREFIXES
    return any(not is_alphabetic(word.text) and word.text not in listed for word in words)


def listed_numbers(tag: str) -> list[str]:
    """The numbers in a tag such as "68a;68b", "No. 7" or "7, 2nd floor"."""
    if tag.isdecimal() or number_in(tag):
        return [tag]
    parts = [part.strip() for part in re.split(r"[;,&+]", tag)]
    if whole := [part for part in parts if number_in(part)]:
        return whole
    words = list(dropwhile(lambda word: word.text in vocabulary.FILLERS, split(tag)))
    ends = [end for end, _ in numbers_at(words, 0)] if words else []
    return [as_typed(words[: ends[-1]])] if ends else []


@lru_cache(maxsize=1 << 12)
def number_in(text: str) -> Number | None:
    """The number that is all of this text."""
    words = split(text)
    return dict(numbers_at(words, 0)).get(len(words)) if words else None


def range_members(text: str) -> list[Number]:
    """The houses that a range such as "18-22" or "38 b-d" stands for."""
    if match := _NUMBER_RANGE.fullmatch(text):
        low, high = int(match[1]), int(match[2])
        if 0 < high - low <= MAX_RANGE:
            step = 1 if (high - low) % 2 else 2
            return [Number(value, str(value)) for value in range(low, high + 1, step)]
    if match := _LETTER_RANGE.fullmatch(text.lower()):
        letters = map(chr, range(ord(match[2]), ord(match[3]) + 1))
        return [Number(int(match[1]), match[1] + letter) for letter in letters]
    return []


class _More(NamedTuple):
    """What some words add to a house number."""

    key: str
    words: int


def _fraction(words: Sequence[Word], at: int) -> _More | None:
    top, bottom = words[at], words[at + 1 : at + 2]
    if at > 1 or top.mark not in (" ", "-") or not bottom or bottom[0].mark != "/":
        return None
    digits = [_digits(word) for word in (top, *bottom) if word.is_number]
    is_proper = len(digits) == 2 and 0 < int(digits[0]) < int(digits[1]) <= _MAX_DENOMINATOR
    return _More(f" {'/'.join(digits)}", 2) if is_proper else None


def _building(words: Sequence[Word], at: int) -> _More | None:
    """Read ", корп. №2" or "лит. Б", and the same run together: "литБ", or the "Ас1" of "15Ас1"."""
    word, parts = words[at], vocabulary.NUMBER_PARTS
    rest = list(dropwhile(lambda other: other.text == "no", words[at + 1 :]))
    if word.text in parts:
        if not rest or rest[0].mark == "," or not (rest[0].is_number or rest[0].is_letter):
            return None
        name = _digits(rest[0]) if rest[0].is_number else rest[0].text
        return _More(parts[word.text] + name, len(words) - at - len(rest) + 1)
    if word.text in vocabulary.UNITS_BEFORE and word.mark:
        return None
    first, tail, head, last = (
        spellings(letters)[0]
        for letters in (word.typed[:1], word.typed[1:], word.typed[:-1], word.typed[-1:])
    )
    if tail in parts and not word.mark and rest and rest[0].is_number:
        return _More(first + parts[tail] + _digits(rest[0]), len(words) - at - len(rest) + 1)
    is_part = (
        head in parts and not word.typed.isascii() and word.text not in vocabulary.UNITS_BEFORE
    )
    return _More(parts[head] + last, 1) if is_part else None


def _next_word(words: Sequence[Word], at: int) -> _More | None:
    word, previous = words[at], words[at - 1]
    if word.mark in (",", "&", "#"):
        return None
    if word.is_number:
        if word.mark in ("-", "/") or previous.text in vocabulary.NUMBER_COUNTERS:
            return _More(f"-{_digits(word)}", 1)
        return None if word.mark else _More(_digits(word), 1)
    if word.text in vocabulary.NUMBER_COUNTERS:
        return _More(vocabulary.NUMBER_COUNTERS[word.text], 1)
    is_letter = len(word.typed) == 1 and not word.text.isdigit()
    is_suffix = is_letter or word.text in vocabulary.NUMBER_ENDINGS
    is_attached = previous.is_number or word.mark != " " or at < 3
    return _More(word.text, 1) if is_suffix and is_attached else None


def _digits(word: Word) -> str:
    """Without leading zeros, since "85-080" is also written "85-80"."""
    return word.text.lstrip("0") or "0"
