"""The tokenizer. Names in the data and typed queries are split into tokens in the same way."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from routing.geocode.text import numerals, vocabulary
from routing.geocode.text.spelling import spellings

# This limits the ways to spell out one name's abbreviations. Only initials give more.
_MAX_EXPANSIONS = 24

# `\w` lacks accents, and the vowel signs of South and South-East Asian scripts.
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0e4e\u0e81-\u0ecd\u102b-\u103e])"
_ORDINAL_ENDING = "(?:st|nd|rd|th|er|[eè][rm]e|-?(?:а?я|[иыо][йи]|й)|-(?:го|е|и|y|ya))"
# Chinese and Japanese have no spaces. So a word ends with the character for city or ward, and
# before a number. The counting word after a number, such as 号, is a token of its own.
_AREA_ENDING = "[省市区區县縣県都府道郡国]"
_CHINESE_DIGIT = f"[{numerals.CHINESE_DIGITS}{''.join(numerals.CHINESE_POWERS)}]"
_CHINESE_NUMERAL = f"{_CHINESE_DIGIT}{{1,5}}(?=丁目|[番号號条段路街巷弄])"
_PREFIX = f"[{''.join(sign for sign in vocabulary.NUMBER_PREFIXES if len(sign) == 1)}](?=\\d)"
_COUNTER = "|".join(sorted([*vocabulary.NUMBER_COUNTERS, "号室"], key=len, reverse=True))
# The alternatives are an ordinal, digits (perhaps as "1.200"), an abbreviation with punctuation in
# it, a Chinese numeral, a counting word, an ordinary word, and any single letter that is left.
_TOKEN = re.compile(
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
# Each separator, and the signs that count as it. Of several in one gap, the first here wins.
_SEPARATORS = {"&": "&+@×", "#": "#", ",": ",;\n|()、", "/": "/⁄\\", "-": "-‐‑–—−"}
_SPACED_DASH = re.compile(r"\s[-–—]\s")
_MAX_PHRASE_TOKENS = 4
_GENERIC_WORDS = vocabulary.STREET_TYPES | vocabulary.COMPASS


class Token(NamedTuple):
    """A word or a run of digits. "12a" is two tokens."""

    lowered: str
    """The token in lower case, with its accents."""
    normalized: str
    """The form that is compared: without accents, and with Greek and Cyrillic transliterated."""
    expansions: tuple[str, ...]
    """`normalized`, and then all else that it may stand for: "st" may be "street" or "saint"."""
    separator: str
    """What comes before it: one of & # , / - or a space, or nothing as in "12a".

    The first token of a text has a comma.
    """
    is_number: bool
    """Whether it is a cardinal number in digits. An ordinal such as "5th" is not."""
    is_letter: bool
    """Whether it is a single letter of an alphabet."""
    starts_line: bool
    """Whether it comes first, or after a comma, a line break or a dash between spaces."""
    original: str
    """The token as it stands in the text, with all that lies between it and the one before."""

    def is_in(self, word_list: frozenset[str]) -> bool:
        """Whether any of its expansions is in a list of the vocabulary."""
        return not word_list.isdisjoint(self.expansions)


def tokenize(text: str) -> list[Token]:
    """The tokens of a text. Punctuation survives only as the `separator` of the next token."""
    if not text.isascii():
        text = _ORDINAL_SIGN.sub("°", _BEFORE_FRACTION.sub(" ", text))
        text = unicodedata.normalize("NFKC", text)
        # The lower case of İ has two characters, which would shift all later positions.
        text = text.replace("İ", "I")
    original, text = text, text.lower()
    tokens: list[Token] = []
    end = 0
    for match in _TOKEN.finditer(text):
        gap, start, end = text[end : match.start()], end, match.end()
        lowered, expansions = _read(match)
        if expansions[0]:
            separator = _separator(gap) if tokens else ","
            begins_line = separator == "," or (separator == "-" and bool(_SPACED_DASH.search(gap)))
            is_letter = len(lowered) == 1 and lowered.isalpha() and is_alphabetic(lowered)
            is_number = match.lastgroup in ("digits", "chinese")
            token = Token(
                lowered,
                expansions[0],
                expansions,
                separator,
                is_number,
                is_letter,
                begins_line,
                original[start:end],
            )
            tokens.append(token)
            if expansions[0] in vocabulary.NUMERALS:
                _join_last_numerals(tokens)
    return tokens


def lexicon_key(parts: Iterable[str]) -> str:
    """The key that these normalized words are filed under.

    They are run together, so spaces and hyphens do not count. Only digits are kept apart.
    """
    key = ""
    for part in parts:
        key += "-" + part if key[-1:].isdigit() and part[:1].isdigit() else part
    return key


def normalized_text(tokens: Iterable[Token]) -> str:
    """The normalized forms of the tokens, run together as in the lists of the vocabulary."""
    return "".join(token.normalized for token in tokens)


def starts_line(tokens: Sequence[Token], position: int) -> bool:
    """Whether a line begins at this position, or the text ends there."""
    return position == len(tokens) or tokens[position].starts_line


def phrase_ends(tokens: Sequence[Token], start: int, phrases: frozenset[str]) -> Iterator[int]:
    """Each position up to which the tokens from `start` on spell one of the phrases."""
    key = ""
    for end, token in enumerate(tokens[start : start + _MAX_PHRASE_TOKENS], start + 1):
        key += token.normalized
        if key in phrases:
            yield end


def lowered_text(tokens: Sequence[Token]) -> str:
    """The tokens as text in lower case, with their separators."""
    return tokens[0].lowered + "".join(token.separator + token.lowered for token in tokens[1:])


def original_text(tokens: Sequence[Token]) -> str:
    """The tokens as text, with the letter case and the punctuation that they came with."""
    return re.sub(r"^\W+", "", " ".join("".join(token.original for token in tokens).split()))


def is_alphabetic(text: str) -> bool:
    """Whether the text is free of Chinese, Japanese and Korean characters."""
    return max(text, default="") < "\u2e80"


def is_two_letter_code(tokens: Sequence[Token]) -> bool:
    """Whether the tokens are two letters in all, as in "PA" or "D.C."."""
    letters = "".join(token.lowered for token in tokens) if len(tokens) <= 2 else ""
    return len(letters) == 2 and letters.isascii() and letters.isalpha()


def phrase_expansions(tokens: Sequence[Token]) -> Iterator[tuple[str, ...]]:
    """The combinations of these tokens' expansions, the literal one first."""
    choices = islice(product(*(token.expansions for token in tokens)), _MAX_EXPANSIONS)
    return (parts for parts in choices if not misreads_letter(tokens, parts))


def misreads_letter(tokens: Sequence[Token], parts: Sequence[str]) -> bool:
    """Whether the expansion `parts` spells out a letter that is the street's very name.

    E Street is not East Street, nor is I Street NW the same as 1st Street NW.
    """
    if not all(token.is_letter or token.is_in(_GENERIC_WORDS) for token in tokens):
        return False
    is_bare = len(tokens) <= 2 and all(
        token.is_letter or token.is_in(vocabulary.STREET_TYPES) for token in tokens
    )
    return any(
        token.is_letter and part != token.normalized and (is_bare or part.isdigit())
        for token, part in zip(tokens, parts, strict=True)
    )


def _read(match: re.Match[str]) -> tuple[str, tuple[str, ...]]:
    """The `lowered` form and the `expansions` of a match of `_TOKEN`."""
    if match["chinese"]:
        return match[0], (str(numerals.chinese_value(match[0])), match[0])
    lowered = match["ordinal"] or match[0]
    if match.lastgroup in ("digits", "punctuated"):
        lowered = re.sub(r"\W", "", lowered)
    expansions = _expansions(lowered, match.string.startswith(".", match.end()))
    if match[0].endswith("°"):
        return match[0], (*expansions, f"{expansions[0]}o", f"{expansions[0]}a")
    return lowered, expansions


def _join_last_numerals(tokens: list[Token]) -> None:
    """If the last tokens are one numeral, such as "vinte e cinco", make them one token."""
    is_linked = len(tokens) > 2 and tokens[-2].normalized in vocabulary.NUMERAL_LINKS
    parts = tokens[-3:] if is_linked else tokens[-2:]
    value = numerals.value_of_pair(parts[0].normalized, parts[-1].normalized)
    if value and not tokens[-1].starts_line:
        key, original = normalized_text(parts), "".join(part.original for part in parts)
        tokens[-len(parts) :] = [
            parts[0]._replace(
                lowered=lowered_text(parts),
                normalized=key,
                expansions=(key, str(value)),
                original=original,
            )
        ]


@lru_cache(maxsize=256)
def _separator(gap: str) -> str:
    """The `Token.separator` that the text between two tokens amounts to."""
    for separator, signs in _SEPARATORS.items():
        if any(sign in gap for sign in signs):
            return separator
    return " " if gap else ""


@lru_cache(maxsize=1 << 14)
def _expansions(word: str, before_full_stop: bool) -> tuple[str, ...]:
    """All that a lower-case word may stand for, its normalized form first."""
    forms = spellings(word)
    expansions = [*forms, *vocabulary.ABBREVIATIONS.get(forms[0], ())]
    if value := numerals.value_of(forms[0]):
        expansions.append(str(value))
    for short, endings in vocabulary.ABBREVIATED_ENDINGS.items():
        if not word.endswith(short) or len(word) <= len(short) + 1:
            continue
        # An ending of one letter, as in "Luzig.", counts only before a full stop.
        if before_full_stop or len(short) > 1:
            expansions += [
                form.removesuffix(short) + ending for form in forms for ending in endings
            ]
    return tuple(dict.fromkeys(expansions))
