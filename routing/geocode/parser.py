"""Typed words to the pieces of an address that they could be."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from routing.geocode import typos, vocabulary
from routing.geocode.grammar import Area, Extra, House, Link, Name, Piece, Postcode, is_code
from routing.geocode.index import FULL, OPEN, REWORDED, SHORTENED, WIDE, Index
from routing.geocode.lexicon import KeyFinder
from routing.geocode.numbers import may_be_a_name, numbers_at
from routing.geocode.words import (
    Word,
    as_typed,
    as_written,
    key_of,
    phrase_ends,
    starts_line,
)

_MAX_PHRASE_WORDS = 7
_MAX_CORRECTED_WORDS = 20
_MAX_UNIT_DIGITS = 4
POSTCODE = re.compile(
    r"(?:[a-z]{1,2}-)?(?P<main>\d{4,6})(?:-\d{3,4}| ?[a-z]{2})?|\d{2}-\d{3}|\d{3}[- ]\d{2,4}"
    r"|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"
)


@dataclass
class Correction:
    """One word that may have been meant, and the names and areas that it would give."""

    typo: Word
    pieces: list[Piece] = field(default_factory=list)
    is_slip: bool = False
    """Whether the difference is a likely one. Any other only counts as the rival of such a one."""


class Parser:
    def __init__(self, index: Index) -> None:
        self.site_keys = KeyFinder(index.site_keys)
        self._area_keys = KeyFinder(index.area_keys)
        self._postcode_keys = KeyFinder(index.postcode_keys)
        self._area_flags = index.area_flags

    def pieces(self, words: Sequence[Word]) -> list[Piece]:
        """Everything that some of the words could be, as typed."""
        found: list[Piece] = []
        for start in range(len(words)):
            for end, rows in self.site_keys.phrases(words, start):
                name = self.name(start, end, rows)
                is_number = all(word.is_number for word in words[start:end])
                if name.least_looseness <= SHORTENED and not is_number:
                    found.append(name)
            found += self._areas(words, start)
            postcodes = list(self._postcodes(words, start))
            found += postcodes
            if start and words[start - 1].text in vocabulary.POSTCODE_LABELS:
                found += [replace(piece, start=start - 1) for piece in postcodes]
            found += _houses(words, start, {piece.end for piece in postcodes if piece.ids})
            found += _asides(words, start)
        return found

    def corrections(self, words: Sequence[Word], pieces: Sequence[Piece]) -> list[Correction]:
        """What may have been meant, if one of the words holds a typo."""
        if len(words) > _MAX_CORRECTED_WORDS:
            return []
        # What is the name of something real is never taken for a slip.
        real = {
            position
            for piece in pieces
            if isinstance(piece, Area)
            or (isinstance(piece, Name) and piece.least_looseness <= REWORDED)
            for position in range(piece.start, piece.end)
        }
        return [
            correction
            for position, word in enumerate(words)
            if position not in real and len(word.text) >= typos.MIN_WORD_LETTERS - 1
            for correction in self._corrected(words, position)
        ]

    def completions(self, words: Sequence[Word]) -> Iterator[Piece]:
        """The names and areas that the last words could be the beginning of."""
        for start in range(len(words)):
            if rows := self.site_keys.completions(words, start):
                yield self.name(start, len(words), rows)
            if start and (rows := self._area_keys.completions(words, start)):
                yield self._area(start, len(words), rows, 0)
            if start and (rows := self._postcode_keys.completions(words, start)):
                yield Postcode(start, len(words), _ids(self._postcode_keys, rows))

    def name(self, start: int, end: int, rows: Sequence[int]) -> Name:
        sites, looseness = self.site_keys.targets(rows)
        return Name(start, end, sites, looseness, min(looseness.tolist()))

    def _area(self, start: int, end: int, rows: Sequence[int], flags: int) -> Area:
        ids: frozenset[int] = frozenset()
        own_ids = ids
        if rows:
            targets, looseness = self._area_keys.targets(rows)
            ids = frozenset(targets.tolist())
            own_ids = frozenset(targets[looseness == FULL].tolist())
        for area in ids:
            flags |= self._area_flags.item(area)
        return Area(start, end, ids, own_ids or ids, flags)

    def _areas(self, words: Sequence[Word], start: int) -> Iterator[Area]:
        if words[start].is_number and len(words) == start + 1:
            return
        known = dict(self._area_keys.phrases(words, start))
        key = ""
        for end in range(start + 1, min(len(words), start + _MAX_PHRASE_WORDS) + 1):
            key += words[end - 1].text
            is_state = key in vocabulary.STATES or (
                end - start <= 2 and key.endswith(vocabulary.STATE_ENDINGS) and key.isalpha()
            )
            flags = OPEN if is_state or is_code(words[start:end]) else 0
            if key in vocabulary.COUNTRIES:
                flags = OPEN | WIDE
            if flags or end in known:
                yield self._area(start, end, known.get(end, []), flags)

    def _postcodes(self, words: Sequence[Word], start: int) -> Iterator[Postcode]:
        if not words[start].mark:
            return
        for end in range(start + 1, min(len(words), start + _MAX_PHRASE_WORDS) + 1):
            if len(words[end - 1].text) > 3 and not words[end - 1].is_number:
                return
            if end < len(words) and not words[end].mark:
                continue
            shape = POSTCODE.fullmatch(as_typed(words[start:end]))
            key = key_of(words[start:end])
            rows = self._postcode_keys.find(key) if len(key) > 2 else []
            if not rows and not words[end - 1].is_letter and len(words[end - 1].readings) > 1:
                continue  # "1200 NE" and "1200 St" are no Dutch postcodes
            if shape and shape["main"] and not rows:
                rows = self._postcode_keys.find(shape["main"])
            if shape or (rows and (end == start + 1 or not key.isdigit())):
                yield Postcode(start, end, _ids(self._postcode_keys, rows))

    def _corrected(self, words: Sequence[Word], suspect: int) -> list[Correction]:
        by_word: dict[str, Correction] = {}
        for finder in (self.site_keys, self._area_keys):
            for start, end in phrases_around(words, suspect):
                for row, meant, is_slip in typos.edits(finder, words[start:end], suspect - start):
                    correction = by_word.setdefault(meant, Correction(words[suspect]))
                    correction.is_slip |= is_slip
                    if finder is self.site_keys:
                        correction.pieces.append(self._whole_name(start, end, row))
                    else:
                        correction.pieces.append(self._area(start, end, [row], 0))
        corrections = list(by_word.values())
        return corrections if any(correction.is_slip for correction in corrections) else []

    def _whole_name(self, start: int, end: int, row: int) -> Name:
        name = self.name(start, end, [row])
        is_whole = name.looseness <= REWORDED
        return replace(name, sites=name.sites[is_whole], looseness=name.looseness[is_whole])


def phrases_around(words: Sequence[Word], position: int) -> Iterator[tuple[int, int]]:
    """The runs of words that include this one and could be a name."""
    for start in range(position, max(position - _MAX_PHRASE_WORDS, -1), -1):
        for end in range(position + 1, min(len(words), start + _MAX_PHRASE_WORDS) + 1):
            yield start, end


def _houses(words: Sequence[Word], start: int, postcode_ends: set[int]) -> Iterator[Piece]:
    word = words[start]
    for end, number in numbers_at(words, start):
        # "17011 Main St" is a house even where 17011 is a postcode.
        must_exist = (start > 0 and end in postcode_ends) or may_be_a_name(words[start:end])
        yield House(start, end, number, as_written(words[start:end]), must_exist)
        if word.mark and not must_exist and len(word.text) < _MAX_UNIT_DIGITS:
            yield Extra(start, end)


def _asides(words: Sequence[Word], start: int) -> Iterator[Piece]:
    """The pieces that name no place: fillers, links, and flats such as "Apt 4B" or "2nd floor"."""
    word, following = words[start], words[start + 1 : start + 2]
    if word.text in vocabulary.FILLERS and (not word.is_letter or _introduces(word, following)):
        yield Piece(start, start + 1)
    for end in phrase_ends(words, start, vocabulary.NO_NUMBER):
        yield Piece(start, end)
    if word.text in vocabulary.AFTER_TOWN:
        has_number = not starts_line(words, start + 1) and following[0].is_number
        yield Piece(start, start + 1 + has_number)
    if word.text in vocabulary.CROSSING_WORDS:
        yield Link(start, start + 1)
    if word.text.isdigit() and following and following[0].text in vocabulary.UNITS_AFTER:
        yield Piece(start, start + 2)
    if word.typed.endswith("°"):  # a floor, perhaps with its door: "3º B"
        has_door = not starts_line(words, start + 1) and following[0].is_letter
        yield Piece(start, start + 1 + has_door)
    if word.text in vocabulary.UNITS_BEFORE:
        yield from (Piece(start, end) for end in _unit_ends(words, start + 1))
    elif word.mark == "#":
        yield from (Extra(start, end) for end in _unit_ends(words, start))


def _introduces(letter: Word, following: Sequence[Word]) -> bool:
    """Whether a letter stands for a word, as in "n. 5" or "г. Тверь", and is not that of "5d"."""
    if not letter.mark or not following or following[0].mark == ",":
        return False
    return following[0].is_number or not letter.typed.isascii()


def _unit_ends(words: Sequence[Word], start: int) -> Iterator[int]:
    for end, word in enumerate(words[start : start + 4], start + 1):
        is_attached = end == start + 1 or word.mark in ("", "-", "/")
        is_own_letter = word.is_letter and (is_attached or not word.is_in(vocabulary.COMPASS))
        if not (is_own_letter or (word.is_number and is_attached)):
            return
        yield end


def _ids(finder: KeyFinder, rows: Sequence[int]) -> frozenset[int]:
    return frozenset(finder.targets(rows)[0].tolist() if rows else ())
