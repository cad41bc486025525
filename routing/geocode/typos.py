"""Which differences of one letter are slips of the hand, rather than different names.

Bergstrasse and Burgstrasse are both real. So a changed letter needs a longer name than swapped
letters do, and the "strasse" does not count towards the length.
"""

from collections.abc import Sequence
from itertools import pairwise

from routing.geocode import vocabulary
from routing.geocode.lexicon import KeyFinder
from routing.geocode.spelling import spellings
from routing.geocode.words import Word, joined, phrase_readings

MIN_WORD_LETTERS = 5

# The least number of letters in the distinctive part of a name, for each kind of slip.
_MIN_STEM_SWAPPED = 3
_MIN_STEM_DOUBLED = 4
_MIN_STEM_DROPPED = 5
_MIN_STEM_NEXT_KEY = 6
_MIN_STEM_ANY = 8
_MIN_LONE_WORD = 7  # short words on their own lie close together: Water and Walter, Pena and Penha

_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "tzu")
_NEXT_KEYS = {frozenset(pair) for row in _KEYBOARD_ROWS for pair in pairwise(row)}
_ENDINGS = tuple(vocabulary.STREET_ENDINGS)
_TYPES = vocabulary.STREET_TYPES | vocabulary.STREET_ENDINGS


def edits(finder: KeyFinder, words: Sequence[Word], suspect: int) -> list[tuple[int, str, bool]]:
    """The keys that the words spell after one edit to the suspect word.

    Each comes with what the word has become, and whether the edit undoes a likely slip.
    """
    from rapidfuzz.distance import OSA  # here, so that a correct address need not wait

    found = set()
    for parts in phrase_readings(words):
        before, typed, after = joined(parts[:suspect]), parts[suspect], joined(parts[suspect + 1 :])
        if before and not finder.begins_a_key(before):
            continue
        for row in finder.one_edit_away(joined(parts)):
            key = finder.key(row)
            meant = key[len(before) : len(key) - len(after)]
            is_edit = (typed + meant).isalpha() and OSA.distance(typed, meant) == 1
            if is_edit and key.startswith(before) and key.endswith(after):
                found.add((row, meant, is_slip(typed, meant)))
        for meant in _unswapped(words[suspect]):
            found.update((row, meant, True) for row in finder.find(before + meant + after))
    return sorted(found)


def is_slip(typed: str, meant: str) -> bool:
    """Whether one word may be taken for the other. Both are in their plain spelling."""
    from rapidfuzz.distance import OSA, Prefix  # here, so that a correct address need not wait

    if typed in _TYPES or typed in vocabulary.COMPASS or not (typed + meant).isalpha():
        return False
    if OSA.distance(typed, meant) != 1:
        return False
    at = Prefix.similarity(typed, meant)
    is_long, is_swap = len(meant) >= MIN_WORD_LETTERS, sorted(typed) == sorted(meant)
    if meant in _TYPES and at:
        return is_long or is_swap
    ending = max((ending for ending in _ENDINGS if meant.endswith(ending)), key=len, default="")
    stem_letters = len(meant) - len(ending)
    if ending and at + is_swap >= max(stem_letters, 1) and not typed.endswith(_ENDINGS):
        return is_long
    floor = 0 if ending else _MIN_LONE_WORD
    return is_long and stem_letters >= _least_stem(typed, meant, at, floor)


def _unswapped(word: Word) -> list[str]:
    """Undo each swap with a letter such as ß or ш, which is several edits in plain spelling."""
    typed = word.typed
    if typed.isascii():
        return []
    is_wide = [len(spellings(letter)[0]) != 1 for letter in typed]
    return [
        spellings(typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :])[0]
        for at in range(1, len(typed) - 1)
        if len(typed) >= MIN_WORD_LETTERS and (is_wide[at] or is_wide[at + 1])
    ]


def _least_stem(typed: str, meant: str, at: int, floor: int) -> float:
    """How long a name must be before this edit, at this position, can be taken for a slip."""
    if sorted(typed) == sorted(meant):
        return _MIN_STEM_SWAPPED if at else _MIN_STEM_ANY
    longer = max(typed, meant, key=len)
    if len(typed) != len(meant) and at and longer[at] == longer[at - 1]:
        return _MIN_STEM_DOUBLED
    if at == 0:  # Oststrasse and Poststrasse, Harrison and Garrison
        return float("inf")
    if at == len(longer) - 1:  # Martin and Martina, Roberto and Roberta
        return _MIN_STEM_ANY if len(typed) < len(meant) else float("inf")
    if len(typed) < len(meant):
        return max(_MIN_STEM_DROPPED, floor)
    beside = meant[at] if len(typed) == len(meant) else meant[at - 1 : at + 1]
    is_next_key = any(frozenset((typed[at], letter)) in _NEXT_KEYS for letter in beside)
    return max(_MIN_STEM_NEXT_KEY, floor) if is_next_key else _MIN_STEM_ANY
