"""House numbers: "12", "12 a", "4bis", "12 корпус 2", lists and ranges."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

from routing.geocode import vocabulary
from routing.geocode.words import Word, as_typed, joined, split

_MAX_DIGITS = 7
_MAX_WORDS = 6
_MAX_RANGE = 40  # "12-340" is a block and a house, not a range
_NUMBER_RANGE = re.compile(r"(\d{1,6}) ?[-–] ?(\d{1,6})")
_LETTER_RANGE = re.compile(r"(\d{1,6}) ?([a-z]) ?[-–] ?\1? ?([a-z])")


class Number(NamedTuple):
    value: int
    """The leading digits."""
    key: str
    """The same for every way of writing this number."""


def numbers_at(words: Sequence[Word], start: int) -> Iterator[tuple[int, Number]]:
    """Each house number that can be read from this word on, and where it ends."""
    if not words[start].is_number or len(words[start].text) > _MAX_DIGITS:
        return
    value = int(words[start].text)
    parts = [str(value)]
    yield start + 1, Number(value, parts[0])
    for end in range(start + 1, min(len(words), start + _MAX_WORDS)):
        word, previous = words[end], words[end - 1]
        is_part = len(word.text) > 1 and word.text in vocabulary.NUMBER_PARTS  # "10, корпус 2"
        is_ordinal = word.text.isdigit() and not word.is_number
        if is_ordinal or (word.mark in (",", "&", "#") and not is_part):
            return
        if word.is_number:
            if word.mark == " " and previous.text not in vocabulary.NUMBER_PARTS:
                return
        elif not (_is_suffix(word) and (previous.is_number or word.mark != " " or end < start + 3)):
            return
        parts.append(vocabulary.NUMBER_PARTS.get(word.text, word.readings)[0])
        yield end + 1, Number(value, joined(parts))


def listed_numbers(tag: str) -> list[str]:
    """The numbers in a tag such as "68a;68b", "No. 7" or "7, 2nd floor"."""
    if tag.isdecimal():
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
        if 0 < high - low <= _MAX_RANGE:
            step = 1 if (high - low) % 2 else 2
            return [Number(value, str(value)) for value in range(low, high + 1, step)]
    if match := _LETTER_RANGE.fullmatch(text.lower()):
        letters = map(chr, range(ord(match[2]), ord(match[3]) + 1))
        return [Number(int(match[1]), match[1] + letter) for letter in letters]
    return []


def _is_suffix(word: Word) -> bool:
    return (
        len(word.typed) == 1
        or word.text in vocabulary.NUMBER_ENDINGS
        or word.text in vocabulary.NUMBER_PARTS
    )
