"""Normalization: the spellings, without case and accents, under which words are compared."""

import re
import unicodedata

from anyascii import anyascii

# Latin, Greek and Cyrillic become ASCII. Other scripts stay as they are, because
# transliteration would give different names the same spelling.
_ALPHABETIC = re.compile("[\u0080-\u052f\u1e00-\u1fff]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "đ": "dj"})


def lowered(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def spellings(word: str) -> tuple[str, ...]:
    """The normalized forms of a lower-case word: "mühle" gives "muhle" and then "muehle"."""
    if word.isascii():
        return (word,)
    if word.isdecimal():
        return ("".join(str(int(digit)) for digit in word),)
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    plain = (_ALPHABETIC.sub(_to_ascii, form) for form in (bare, word.translate(_SPELT_OUT)))
    return tuple(dict.fromkeys(plain))


def normalized_keys(phrase: str) -> tuple[str, ...]:
    """The normalized forms of a phrase, without its spaces and punctuation."""
    return spellings(re.sub(r"\W", "", lowered(phrase)))


def _to_ascii(letters: re.Match[str]) -> str:
    return "".join(filter(str.isalpha, anyascii(letters[0]).lower()))
