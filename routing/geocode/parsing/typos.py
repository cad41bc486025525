"""Which differences of one letter are likely typos, rather than different names.

Bergstrasse and Burgstrasse are both real. So a changed letter needs a longer name than swapped
letters do. Only the stem counts towards that length, which is the name without its "strasse".
"""

from collections.abc import Sequence
from itertools import pairwise

from routing.geocode.lexicon import KeyFinder
from routing.geocode.text import vocabulary
from routing.geocode.text.spelling import spellings
from routing.geocode.text.tokens import Token, lexicon_key, phrase_expansions

MIN_WORD_LETTERS = 5

# The least number of letters in the stem of a name, for each kind of typo.
_MIN_STEM_SWAPPED = 3
_MIN_STEM_DOUBLED = 4
_MIN_STEM_DROPPED = 5
_MIN_STEM_NEXT_KEY = 6
_MIN_STEM_ANY = 8
_MIN_LONE_WORD = 7  # short words on their own lie close together: Water and Walter, Pena and Penha

# The last row is for German keyboards, where Z stands between T and U.
_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "tzu")
_NEXT_KEYS = {frozenset(pair) for row in _KEYBOARD_ROWS for pair in pairwise(row)}
_ENDINGS = tuple(vocabulary.STREET_ENDINGS)
_STREET_KINDS = vocabulary.STREET_TYPES | vocabulary.STREET_ENDINGS


def edits(finder: KeyFinder, tokens: Sequence[Token], suspect: int) -> list[tuple[int, str, bool]]:
    """The keys that the tokens spell after one edit to the token at position `suspect`.

    Returns:
        For each, its row, the corrected word, and whether the edit undoes a likely typo.
    """
    from rapidfuzz.distance import OSA  # imported late: a correct address never needs it

    corrections = set()
    for parts in phrase_expansions(tokens):
        before, typed, after = (
            lexicon_key(parts[:suspect]),
            parts[suspect],
            lexicon_key(parts[suspect + 1 :]),
        )
        if before and not finder.begins_a_key(before):
            continue
        for row in finder.one_edit_away(lexicon_key(parts)):
            key = finder.key(row)
            meant = key[len(before) : len(key) - len(after)]
            is_edit = (typed + meant).isalpha() and OSA.distance(typed, meant) == 1
            if is_edit and key.startswith(before) and key.endswith(after):
                corrections.add((row, meant, is_likely_typo(typed, meant)))
        for meant in _unswapped(tokens[suspect]):
            corrections.update((row, meant, True) for row in finder.find(before + meant + after))
    return sorted(corrections)


def is_likely_typo(typed: str, meant: str) -> bool:
    """Whether the first of two normalized words is a likely typo of the second."""
    from rapidfuzz.distance import OSA, Prefix  # imported late: a correct address never needs it

    if typed in _STREET_KINDS or typed in vocabulary.COMPASS or not (typed + meant).isalpha():
        return False
    if OSA.distance(typed, meant) != 1:
        return False
    first_changed = Prefix.similarity(typed, meant)
    is_long, is_swap = len(meant) >= MIN_WORD_LETTERS, sorted(typed) == sorted(meant)
    if meant in _STREET_KINDS and first_changed > 0:
        return is_long or is_swap
    ending = max((ending for ending in _ENDINGS if meant.endswith(ending)), key=len, default="")
    stem_letters = len(meant) - len(ending)
    last_changed = first_changed + 1 if is_swap else first_changed
    # A typo within the ending is corrected whatever the stem, unless it spells another ending.
    if ending and last_changed >= max(stem_letters, 1) and not typed.endswith(_ENDINGS):
        return is_long
    min_letters = 0 if ending else _MIN_LONE_WORD
    return is_long and stem_letters >= _min_stem_letters(typed, meant, first_changed, min_letters)


def _unswapped(token: Token) -> list[str]:
    """The words that result from swapping a letter such as ß or ш with its neighbour.

    Such a letter is normalized to several, so that the swap would count as more than one edit.
    """
    typed = token.lowered
    if typed.isascii():
        return []
    is_several_letters = [len(spellings(letter)[0]) != 1 for letter in typed]
    return [
        spellings(typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :])[0]
        for at in range(1, len(typed) - 1)
        if len(typed) >= MIN_WORD_LETTERS and (is_several_letters[at] or is_several_letters[at + 1])
    ]


def _min_stem_letters(typed: str, meant: str, first_changed: int, min_letters: int) -> float:
    """How many letters a stem must have before this edit can be taken for a typo."""
    if sorted(typed) == sorted(meant):
        return _MIN_STEM_SWAPPED if first_changed else _MIN_STEM_ANY
    longer = max(typed, meant, key=len)
    if (
        len(typed) != len(meant)
        and first_changed
        and longer[first_changed] == longer[first_changed - 1]
    ):
        return _MIN_STEM_DOUBLED
    if first_changed == 0:  # Oststrasse and Poststrasse, Harrison and Garrison
        return float("inf")
    if first_changed == len(longer) - 1:  # Martin and Martina, Roberto and Roberta
        return _MIN_STEM_ANY if len(typed) < len(meant) else float("inf")
    if len(typed) < len(meant):
        return max(_MIN_STEM_DROPPED, min_letters)
    intended_keys = (
        meant[first_changed]
        if len(typed) == len(meant)
        else meant[first_changed - 1 : first_changed + 1]
    )
    is_next_key = any(
        frozenset((typed[first_changed], letter)) in _NEXT_KEYS for letter in intended_keys
    )
    return max(_MIN_STEM_NEXT_KEY, min_letters) if is_next_key else _MIN_STEM_ANY
