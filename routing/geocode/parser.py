"""Typed words to the addresses that they could be. Every word must be accounted for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from routing.arrays import Array
from routing.geocode import typos, vocabulary
from routing.geocode.index import FULL, OPEN, REWORDED, SETTLED, SHORTENED, WIDE, Index
from routing.geocode.lexicon import KeyFinder
from routing.geocode.numbers import Number, numbers_at
from routing.geocode.words import Word, as_typed, is_alphabetic, key_of, phrase_ends, starts_line

_MAX_STEPS = 1500  # a real address takes a few dozen
_MAX_PHRASE_WORDS = 7
_MAX_CORRECTED_WORDS = 20
_MAX_UNIT_DIGITS = 4
_MAX_SPARES = 3
_POSTCODE = re.compile(
    r"(?:[a-z]{1,2}-)?(?P<main>\d{4,6})(?:-\d{3,4}| ?[a-z]{2})?|\d{2}-\d{3}|\d{3}[- ]\d{2,4}"
    r"|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"
)


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """The words from `start` up to `end`. A plain piece says nothing about the place."""

    start: int
    end: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    def holds(self, other: "Piece") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True, slots=True, eq=False)
class Name(Piece):
    sites: Array
    looseness: Array
    least_looseness: int


@dataclass(frozen=True, slots=True, eq=False)
class Area(Piece):
    ids: frozenset[int]
    own_ids: frozenset[int]
    """Those whose full name this is, or else all of them."""
    flags: int


@dataclass(frozen=True, slots=True, eq=False)
class Postcode(Piece):
    ids: frozenset[int]
    """Empty if no address in the data has it."""


@dataclass(frozen=True, slots=True, eq=False)
class House(Piece):
    number: Number
    text: str
    must_exist: bool
    """Set where the words could well be something else, so that no estimate will do."""


@dataclass(frozen=True, slots=True, eq=False)
class Extra(Piece):
    """A bare number after the house number: a flat, or the rest of a list."""


@dataclass(frozen=True, slots=True, eq=False)
class Link(Piece):
    """The "and" between two streets."""


@dataclass(frozen=True, slots=True, eq=False)
class Spare(Piece):
    """Words that are passed over if the rest is certain. See postal.py."""

    is_line: bool
    """Free text, as opposed to a phrase from the vocabulary."""


class Address(NamedTuple):
    names: tuple[Name, ...] = ()
    house: House | None = None
    areas: tuple[Area, ...] = ()
    postcode: Postcode | None = None
    is_crossing: bool = False
    spares: tuple[Spare, ...] = ()

    @property
    def street_end(self) -> int:
        return max(self.names[-1].end, self.house.end if self.house else 0)

    @property
    def trailing_lines(self) -> list[Spare]:
        """The spare lines after the street, where a town would stand."""
        return [spare for spare in self.spares if spare.is_line and spare.start >= self.street_end]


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

    def corrections(self, words: Sequence[Word], pieces: Sequence[Piece]) -> list[list[Piece]]:
        """For each word that may hold a typo, the names and areas that were perhaps meant."""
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
            list(self._corrected(words, position))
            for position, word in enumerate(words)
            if position not in real and len(word.text) >= typos.MIN_WORD_LETTERS - 1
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
            ids, own_ids = (
                frozenset(targets.tolist()),
                frozenset(targets[looseness == FULL].tolist()),
            )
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
            flags = OPEN if is_code(words[start:end]) or key in vocabulary.STATES else 0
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
            shape = _POSTCODE.fullmatch(as_typed(words[start:end]))
            key = key_of(words[start:end])
            rows = self._postcode_keys.find(key) if len(key) > 2 else []
            if not rows and not words[end - 1].is_letter and len(words[end - 1].readings) > 1:
                continue  # "1200 NE" and "1200 St" are no Dutch postcodes
            if shape and shape["main"] and not rows:
                rows = self._postcode_keys.find(shape["main"])
            if shape or (rows and (end == start + 1 or not key.isdigit())):
                yield Postcode(start, end, _ids(self._postcode_keys, rows))

    def _corrected(self, words: Sequence[Word], suspect: int) -> Iterator[Piece]:
        for start, end in phrases_around(words, suspect):
            if rows := typos.corrections(self.site_keys, words[start:end], suspect - start):
                name = self.name(start, end, rows)
                is_whole = name.looseness <= REWORDED
                yield replace(name, sites=name.sites[is_whole], looseness=name.looseness[is_whole])
            if rows := typos.corrections(self._area_keys, words[start:end], suspect - start):
                yield self._area(start, end, rows, 0)


def phrases_around(words: Sequence[Word], position: int) -> Iterator[tuple[int, int]]:
    """The runs of words that include this one and could be a name."""
    for start in range(position, max(position - _MAX_PHRASE_WORDS, -1), -1):
        for end in range(position + 1, min(len(words), start + _MAX_PHRASE_WORDS) + 1):
            yield start, end


def addresses(words: Sequence[Word], pieces: Sequence[Piece]) -> list[Address]:
    """The ways to lay pieces end to end over all the words."""
    starting_at: list[list[Piece]] = [[] for _ in words]
    reaches_the_end = {len(words)}
    for piece in sorted(pieces, key=lambda piece: (-piece.start, piece.end)):
        if piece.end in reaches_the_end:
            reaches_the_end.add(piece.start)
            starting_at[piece.start].append(piece)

    found: list[Address] = []
    stack = [(Address(), Piece(0, 0))]
    for _ in range(_MAX_STEPS):
        if not stack:
            return found
        address, last = stack.pop()
        if last.end < len(words):
            extended = ((_extend(address, last, p, words), p) for p in starting_at[last.end])
            stack += [(longer, piece) for longer, piece in extended if longer is not None]
        elif len(address.names) > address.is_crossing:
            found.append(address)
    return []  # an answer from only some of the readings would be a guess


def _extend(address: Address, last: Piece, piece: Piece, words: Sequence[Word]) -> Address | None:
    """The address with one more piece, or None if the piece cannot come next."""
    word = words[piece.start]
    runs_on = word.mark != ","
    if isinstance(piece, Name):
        # "Victoria Park Road" is not Park Road in a state that the data never mentions.
        is_cut = isinstance(last, Area) and not last.ids and runs_on and is_alphabetic(word.typed)
        if is_cut or len(address.names) == 2:
            return None
        if isinstance(last, House) and runs_on and words[last.end - 1].is_in(vocabulary.COMPASS):
            # "12 N Main St" is on North Main Street, unless Main Street has a 12N.
            is_apart = bool(words[last.end - 1].mark)
            address = address._replace(house=replace(last, must_exist=is_apart))
        is_crossing = address.is_crossing or (isinstance(last, Name) and word.mark in ("&", "/"))
        return address._replace(names=(*address.names, piece), is_crossing=is_crossing)
    if word.mark == "&" and not isinstance(piece, Extra):
        return None
    if isinstance(piece, Spare):
        has_room = len(address.spares) < _MAX_SPARES
        return address._replace(spares=(*address.spares, piece)) if has_room else None
    if isinstance(piece, Link):
        is_between = isinstance(last, Name | Link) and len(address.names) == 1
        return address._replace(is_crossing=True) if is_between else None
    if isinstance(piece, Area):
        # Two letters are a state only after the town: "Main St NE" is not in Nebraska.
        is_short = is_code(words[piece.start : piece.end])
        is_placed = isinstance(last, Area | Postcode | Spare) or (not runs_on and piece.start > 0)
        is_street_word = word.is_in(vocabulary.COMPASS | vocabulary.STREET_TYPES)
        if is_short and not is_placed and (is_street_word or not piece.flags & (SETTLED | WIDE)):
            return None
        return address._replace(areas=(*address.areas, piece))
    if isinstance(piece, Postcode):
        return None if address.postcode else address._replace(postcode=piece)
    if isinstance(piece, House):
        return None if address.house else address._replace(house=piece)
    if isinstance(piece, Extra):
        follows_house = isinstance(last, House | Extra) or (address.house and word.mark == "#")
        if word.mark == " ":  # stair and flat, as in "1 A 5"
            follows_house = isinstance(last, House) and words[last.end - 1].is_letter
        # In "2, 12 Main St" the house is not 2.
        return address if follows_house and (address.names or word.mark in "#&") else None
    return address


def _houses(words: Sequence[Word], start: int, postcode_ends: set[int]) -> Iterator[Piece]:
    word = words[start]
    for end, number in numbers_at(words, start):
        text = as_typed(words[start:end])
        # "17011 Main St" is a house even where 17011 is a postcode. "7길" is part of a street name.
        must_exist = (start > 0 and end in postcode_ends) or not is_alphabetic(text)
        yield House(start, end, number, text, must_exist)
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


def is_code(words: Sequence[Word]) -> bool:
    """Whether the words are two letters, as in "PA" or "D.C."."""
    letters = "".join(word.typed for word in words) if len(words) <= 2 else ""
    return len(letters) == 2 and letters.isascii() and letters.isalpha()


def _ids(finder: KeyFinder, rows: Sequence[int]) -> frozenset[int]:
    return frozenset(finder.targets(rows)[0].tolist() if rows else ())
