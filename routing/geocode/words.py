"""Text as words. Names in the data and typed queries are split in the same way."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from routing.geocode import numerals, vocabulary
from routing.geocode.spelling import spellings

_MAX_READINGS = 24  # of one name; only names full of initials have more

# `\w` lacks accents, and the vowel signs of South and South-East Asian scripts.
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0e4e\u0e81-\u0ecd\u102b-\u103e])"
_ORDINAL_ENDING = "(?:st|nd|rd|th|er|[eè][rm]e|-?(?:а?я|[иыо][йи]|й)|-(?:го|е|и|y|ya))"
# Chinese and Japanese have no spaces. So a word ends with the character for city or ward, and
# before a number. What counts the number is a word of its own.
_AREA_ENDING = "[省市区區县縣県都府道郡国]"
_CHINESE_DIGIT = f"[{numerals.CHINESE_DIGITS}{''.join(numerals.CHINESE_POWERS)}]"
_CHINESE_NUMERAL = f"{_CHINESE_DIGIT}{{1,5}}(?=丁目|[番号號条段路街巷弄])"
_PREFIX = f"[{''.join(sign for sign in vocabulary.NUMBER_PREFIXES if len(sign) == 1)}](?=\\d)"
_COUNTER = "|".join(sorted([*vocabulary.NUMBER_COUNTERS, "号室"], key=len, reverse=True))
_WORD = re.compile(
    rf"(?P<ordinal>\d+)(?:°|{_ORDINAL_ENDING}(?!{_LETTER}))"
    r"|(?P<digits>(?<!\d\.)\d{1,3}\.\d{3}(?!\.?\d)|\d+)"
    rf"|(?P<punctuated>{'|'.join(map(re.escape, vocabulary.PUNCTUATED_ABBREVIATIONS))})\b"
    rf"|(?P<chinese>{_CHINESE_NUMERAL})|(?:(?<=\d)|(?<={_CHINESE_DIGIT}))(?:{_COUNTER})"
    rf"|(?:[a-z]|(?!{_AREA_ENDING}|{_CHINESE_NUMERAL}|{_PREFIX}){_LETTER})+{_AREA_ENDING}?"
    rf"|{_LETTER}"
)
# Normalising would make "151/2" of "15½", and the house "1o" of the ordinal "1º".
_BEFORE_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_ORDINAL_SIGN = re.compile(r"(?<=\d)\.?(?:º|ª(?= ?[^\W\d]))")
# Where several marks lie between two words, the first of these counts.
_MARKS = {"&": "&+@×", "#": "#", ",": ",;\n|()、", "/": "/⁄\\", "-": "-‐‑–—−"}
_SPACED_DASH = re.compile(r"\s[-–—]\s")
_MAX_LISTED_WORDS = 4
_GENERIC = vocabulary.STREET_TYPES | vocabulary.COMPASS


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
    written: str
    """As it stands in the text, with what lies between it and the word before."""

    def is_in(self, listed: frozenset[str]) -> bool:
        return not listed.isdisjoint(self.readings)


def split(text: str) -> list[Word]:
    if not text.isascii():
        text = _ORDINAL_SIGN.sub("°", _BEFORE_FRACTION.sub(" ", text))
        text = unicodedata.normalize("NFKC", text).replace("İ", "I")  # its lower case is longer
    written, text = text, text.lower()
    words: list[Word] = []
    end = 0
    for match in _WORD.finditer(text):
        gap, start, end = text[end : match.start()], end, match.end()
        typed, readings = _read(match)
        if readings[0]:
            mark = _mark(gap) if words else ","
            is_first = mark == "," or (mark == "-" and bool(_SPACED_DASH.search(gap)))
            is_letter = len(typed) == 1 and typed.isalpha() and is_alphabetic(typed)
            is_number = match.lastgroup in ("digits", "chinese")
            words.append(
                Word(
                    typed, readings[0], readings, mark, is_number, is_letter, is_first,
                    written[start:end],
                )
            )  # fmt: skip
            if readings[0] in vocabulary.NUMERALS:
                _join_last_numerals(words)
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


def as_written(words: Sequence[Word]) -> str:
    """With the letter case and the punctuation of the text."""
    return re.sub(r"^\W+", "", " ".join("".join(word.written for word in words).split()))


def is_alphabetic(text: str) -> bool:
    """False for Chinese, Japanese and Korean."""
    return max(text, default="") < "\u2e80"


def phrase_readings(words: Sequence[Word]) -> Iterator[tuple[str, ...]]:
    """The ways to read these words as one name, the literal one first."""
    choices = islice(product(*(word.readings for word in words)), _MAX_READINGS)
    return (parts for parts in choices if not misreads_letter(words, parts))


def misreads_letter(words: Sequence[Word], parts: Sequence[str]) -> bool:
    """Whether a letter that is the name itself was expanded: E Street is not East Street.

    Nor is I Street NW the same as 1st Street NW.
    """
    if not all(word.is_letter or word.is_in(_GENERIC) for word in words):
        return False
    is_bare = len(words) <= 2 and all(
        w.is_letter or w.is_in(vocabulary.STREET_TYPES) for w in words
    )
    return any(
        word.is_letter and part != word.text and (is_bare or part.isdigit())
        for word, part in zip(words, parts, strict=True)
    )


def _read(match: re.Match[str]) -> tuple[str, tuple[str, ...]]:
    """The word that was matched, and its readings."""
    if match["chinese"]:
        return match[0], (str(numerals.chinese_value(match[0])), match[0])
    typed = match["ordinal"] or match[0]
    if match.lastgroup in ("digits", "punctuated"):
        typed = re.sub(r"\W", "", typed)
    readings = _readings(typed, match.string.startswith(".", match.end()))
    if match[0].endswith("°"):
        return match[0], (*readings, f"{readings[0]}o", f"{readings[0]}a")
    return typed, readings


def _join_last_numerals(words: list[Word]) -> None:
    """Make one word of a "twenty-first" or a "vinte e cinco" at the end."""
    is_linked = len(words) > 2 and words[-2].text in vocabulary.NUMERAL_LINKS
    parts = words[-3:] if is_linked else words[-2:]
    value = numerals.value_of_pair(parts[0].text, parts[-1].text)
    if value and not words[-1].starts_line:
        key, written = key_of(parts), "".join(part.written for part in parts)
        words[-len(parts) :] = [
            parts[0]._replace(
                typed=as_typed(parts), text=key, readings=(key, str(value)), written=written
            )
        ]


@lru_cache(maxsize=256)
def _mark(between: str) -> str:
    found = (mark for mark, signs in _MARKS.items() if any(sign in between for sign in signs))
    return next(found, " " if between else "")


@lru_cache(maxsize=1 << 14)
def _readings(word: str, before_full_stop: bool) -> tuple[str, ...]:
    forms = spellings(word)
    readings = [*forms, *vocabulary.ABBREVIATIONS.get(forms[0], ())]
    if value := numerals.value_of(forms[0]):
        readings.append(str(value))
    for short, endings in vocabulary.ABBREVIATED_ENDINGS.items():
        if word.endswith(short) and len(word) > len(short) + 1 and (before_full_stop or short[1:]):
            readings += [form.removesuffix(short) + ending for form in forms for ending in endings]
    return tuple(dict.fromkeys(readings))
