"""Text as words. Names in the data and typed queries are split in the same way."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from routing.geocode import vocabulary
from routing.geocode.spelling import lowered, spellings

_MAX_READINGS = 24  # of one name; only names full of initials have more

# `\w` lacks accents, and the vowel signs of South and South-East Asian scripts.
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0e4e\u0e81-\u0ecd\u102b-\u103e])"
_ORDINAL_ENDING = "(?:st|nd|rd|th|er|[eè][rm]e|-?(?:а?я|[иыо][йи]|й)|-(?:го|е|и|y|ya))"
_WORD = re.compile(
    rf"(?P<ordinal>\d+){_ORDINAL_ENDING}(?!{_LETTER})|\d+"
    rf"|(?P<punctuated>{'|'.join(map(re.escape, vocabulary.PUNCTUATED_ABBREVIATIONS))})\b"
    # Chinese and Japanese have no spaces, so a word ends with the character for city or ward.
    rf"|(?:(?![省市区區县縣県都府]){_LETTER})+[省市区區县縣県都府]?|{_LETTER}"
)
# Where several marks lie between two words, the first of these counts.
_MARKS = {"&": "&+@×", "#": "#", ",": ",;\n|()、", "/": "/⁄\\", "-": "-‐‑–—−"}
_SPACED_DASH = re.compile(r"\s[-–—]\s")
_MAX_LISTED_WORDS = 4


class Word(NamedTuple):
    typed: str
    """In lower case."""
    text: str
    """In its plain spelling."""
    readings: tuple[str, ...]
    """The text, and all else that it may stand for."""
    mark: str
    """What comes before it: one of & # , / - or a space, or nothing as in "12a"."""
    is_number: bool
    """Digits, but not an ordinal such as "5th"."""
    is_letter: bool
    """One letter of an alphabet."""
    starts_line: bool
    """Whether it comes first, or after a comma, a line break or a dash between spaces."""

    def is_in(self, listed: frozenset[str]) -> bool:
        return not listed.isdisjoint(self.readings)


def split(text: str) -> list[Word]:
    text = lowered(text)
    words: list[Word] = []
    end = 0
    for match in _WORD.finditer(text):
        typed = match["ordinal"] or match[0]
        if match["punctuated"]:
            typed = re.sub(r"\W", "", typed)
        mark = _mark(text[end : match.start()]) if words else ","
        is_first = mark == "," or (
            mark == "-" and bool(_SPACED_DASH.search(text, end, match.start()))
        )
        end = match.end()
        readings = _readings(typed, text.startswith(".", end))
        if readings[0]:
            is_letter = len(typed) == 1 and typed.isalpha() and is_alphabetic(typed)
            is_number = match[0].isdecimal()
            words.append(Word(typed, readings[0], readings, mark, is_number, is_letter, is_first))
    return words


def joined(parts: Iterable[str]) -> str:
    """The key of some words. Spaces and hyphens do not count, except between digits."""
    key = ""
    for part in parts:
        key += "-" + part if key[-1:].isdigit() and part[:1].isdigit() else part
    return key


def key_of(words: Iterable[Word]) -> str:
    return "".join(word.text for word in words)


def starts_line(words: Sequence[Word], position: int) -> bool:
    return position == len(words) or words[position].starts_line


def phrase_ends(words: Sequence[Word], start: int, listed: frozenset[str]) -> Iterator[int]:
    """Each end at which the words from `start` on spell a listed phrase."""
    key = ""
    for end, word in enumerate(words[start : start + _MAX_LISTED_WORDS], start + 1):
        key += word.text
        if key in listed:
            yield end


def as_typed(words: Sequence[Word]) -> str:
    return words[0].typed + "".join(word.mark + word.typed for word in words[1:])


def is_alphabetic(text: str) -> bool:
    """False for Chinese, Japanese and Korean."""
    return max(text, default="") < "\u2e80"


def phrase_readings(words: Sequence[Word]) -> Iterator[tuple[str, ...]]:
    """The ways to read these words as one name, the literal one first."""
    choices = islice(product(*(word.readings for word in words)), _MAX_READINGS)
    return (parts for parts in choices if not misreads_letter(words, parts))


def misreads_letter(words: Sequence[Word], parts: Sequence[str]) -> bool:
    """Whether a letter that is the name itself was expanded: E Street is not East Street."""
    if len(words) > 2:
        return False
    return all(word.is_letter or word.is_in(vocabulary.STREET_TYPES) for word in words) and any(
        word.is_letter and part != word.text for word, part in zip(words, parts, strict=True)
    )


@lru_cache(maxsize=256)
def _mark(between: str) -> str:
    found = (mark for mark, signs in _MARKS.items() if any(sign in between for sign in signs))
    return next(found, " " if between else "")


@lru_cache(maxsize=1 << 14)
def _readings(word: str, before_full_stop: bool) -> tuple[str, ...]:
    forms = spellings(word)
    readings = [*forms, *vocabulary.ABBREVIATIONS.get(forms[0], ())]
    for short, endings in vocabulary.ABBREVIATED_ENDINGS.items():
        if word.endswith(short) and len(word) > len(short) + 1 and (before_full_stop or short[1:]):
            readings += [form.removesuffix(short) + ending for form in forms for ending in endings]
    return tuple(dict.fromkeys(readings))
