"""Typed words to the addresses that they could be. Every word must be accounted for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from routing.arrays import Array
from routing.geocode import typos, vocabulary
from routing.geocode.index import OPEN, REWORDED, WIDE, Index
from routing.geocode.keys import postcode_key
from routing.geocode.lexicon import KeyFinder
from routing.geocode.numbers import Number, numbers_at
from routing.geocode.words import Word, literal_key

_MAX_STEPS = 1500  # a real address takes a few dozen
_MAX_PHRASE_WORDS = 7
_MAX_UNIT_DIGITS = 4
_POSTCODE = re.compile(
    r"(?:[a-z]{1,2}-)?(?P<main>\d{4,6})(?:-\d{3,4}| ?[a-z]{2})?|\d{2}-\d{3}|\d{3}[- ]\d{2,4}"
    r"|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"
)


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """The words from `start` up to `end`. A plain piece says nothing about the place."""

    start: int
    end: int


@dataclass(frozen=True, slots=True, eq=False)
class Name(Piece):
    sites: Array
    looseness: Array


@dataclass(frozen=True, slots=True, eq=False)
class Area(Piece):
    ids: frozenset[int]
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


class Address(NamedTuple):
    names: tuple[Name, ...] = ()
    house: House | None = None
    areas: tuple[Area, ...] = ()
    postcode: Postcode | None = None
    is_crossing: bool = False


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
                if not all(word.is_number for word in words[start:end]):
                    found.append(self.name(start, end, rows))
            found += self._areas(words, start)
            postcodes = list(self._postcodes(words, start))
            found += postcodes
            found += _houses(words, start, {piece.end for piece in postcodes if piece.ids})
            found += _asides(words, start)
        return found

    def corrections(self, words: Sequence[Word], pieces: Sequence[Piece]) -> list[list[Piece]]:
        """For each word that may hold a typo, the names and areas that were perhaps meant."""
        # What is the name of something real is never taken for a slip.
        real = {
            position
            for piece in pieces
            if isinstance(piece, Area)
            or (isinstance(piece, Name) and piece.looseness.min() <= REWORDED)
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
        return Name(start, end, *self.site_keys.targets(rows))

    def _area(self, start: int, end: int, rows: Sequence[int], flags: int) -> Area:
        ids = _ids(self._area_keys, rows)
        for area in ids:
            flags |= self._area_flags.item(area)
        return Area(start, end, ids, flags)

    def _areas(self, words: Sequence[Word], start: int) -> Iterator[Area]:
        if words[start].is_number and len(words) == start + 1:
            return
        known = dict(self._area_keys.phrases(words, start))
        key = ""
        for end in range(start + 1, min(len(words), start + _MAX_PHRASE_WORDS) + 1):
            key += words[end - 1].text
            is_code = len(key) == 2 and key.isascii() and key.isalpha() and start > 0
            flags = OPEN if is_code or key in vocabulary.STATES else 0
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
            shape = _POSTCODE.fullmatch(_as_typed(words[start:end]))
            key = postcode_key(words[start:end])
            rows = self._postcode_keys.find(key) if len(key) > 2 else []
            if shape and shape["main"] and not rows:
                rows = self._postcode_keys.find(shape["main"])
            if shape or (rows and (end == start + 1 or not key.isdigit())):
                yield Postcode(start, end, _ids(self._postcode_keys, rows))

    def _corrected(self, words: Sequence[Word], suspect: int) -> Iterator[Piece]:
        for start, end in phrases_around(words, suspect):
            if rows := typos.corrections(self.site_keys, words[start:end], suspect - start):
                name = self.name(start, end, rows)
                is_whole = name.looseness <= REWORDED
                yield Name(start, end, name.sites[is_whole], name.looseness[is_whole])
            if rows := typos.corrections(self._area_keys, words[start:end], suspect - start):
                yield self._area(start, end, rows, 0)


def phrases_around(words: Sequence[Word], position: int) -> Iterator[tuple[int, int]]:
    """The runs of words that include this one, and cross no comma."""
    for start in range(position, max(position - _MAX_PHRASE_WORDS, -1), -1):
        for end in range(position + 1, min(len(words), start + _MAX_PHRASE_WORDS) + 1):
            yield start, end
            if end < len(words) and words[end].mark == ",":
                break
        if words[start].mark == ",":
            break


def addresses(words: Sequence[Word], pieces: Sequence[Piece]) -> list[Address]:
    """The ways to lay pieces end to end over all the words."""
    starting_at: list[list[Piece]] = [[] for _ in words]
    reaches_the_end = {len(words)}
    for piece in sorted(pieces, key=lambda piece: (-piece.start, piece.end)):
        if piece.end in reaches_the_end:
            reaches_the_end.add(piece.start)
            starting_at[piece.start].append(piece)

    found = []
    stack = [(Address(), Piece(0, 0))]
    for _ in range(_MAX_STEPS):
        if not stack:
            break
        address, last = stack.pop()
        if last.end < len(words):
            extended = ((_extend(address, last, p, words), p) for p in starting_at[last.end])
            stack += [(longer, piece) for longer, piece in extended if longer is not None]
        elif len(address.names) > address.is_crossing:
            found.append(address)
    return found


def _extend(address: Address, last: Piece, piece: Piece, words: Sequence[Word]) -> Address | None:
    """The address with one more piece, or None if the piece cannot come next."""
    word = words[piece.start]
    runs_on = word.mark != ","
    if isinstance(piece, Name):
        if len(address.names) == 2:
            return None
        if isinstance(last, House) and runs_on and words[last.end - 1].is_in(vocabulary.COMPASS):
            # "12 N Main St" is on North Main Street, unless Main Street has a 12N.
            is_apart = bool(words[last.end - 1].mark)
            address = address._replace(house=replace(last, must_exist=is_apart))
        is_crossing = address.is_crossing or (isinstance(last, Name) and word.mark in ("&", "/"))
        return address._replace(names=(*address.names, piece), is_crossing=is_crossing)
    if word.mark == "&" and not isinstance(piece, Extra):
        return None
    if isinstance(piece, Link):
        is_between = isinstance(last, Name | Link) and len(address.names) == 1
        return address._replace(is_crossing=True) if is_between else None
    if isinstance(piece, Area):
        # Two letters are a state only after the town: "Main St NE" is not in Nebraska.
        is_code = len(literal_key(words[piece.start : piece.end])) <= 2 and word.text.isascii()
        is_placed = isinstance(last, Area | Postcode) or (not runs_on and piece.start > 0)
        is_street_word = word.is_in(vocabulary.COMPASS | vocabulary.STREET_TYPES)
        if is_code and not is_placed and (is_street_word or not piece.ids):
            return None
        return address._replace(areas=(*address.areas, piece))
    if isinstance(piece, Postcode):
        return None if address.postcode else address._replace(postcode=piece)
    if isinstance(piece, House):
        if not address.names and piece.text.isdecimal():  # "17011 Main St" is no postcode
            piece = replace(piece, must_exist=False) if piece.start == 0 else piece
        return None if address.house else address._replace(house=piece)
    if isinstance(piece, Extra):
        follows_house = isinstance(last, House | Extra) or (address.house and word.mark == "#")
        return address if follows_house and (address.names or word.mark != ",") else None
    return address


def _houses(words: Sequence[Word], start: int, postcode_ends: set[int]) -> Iterator[Piece]:
    for end, number in numbers_at(words, start):
        text = _as_typed(words[start:end])
        yield House(start, end, number, text, must_exist=end in postcode_ends)
        if words[start].mark in (",", "#", "&") and len(words[start].text) < _MAX_UNIT_DIGITS:
            if end not in postcode_ends:
                yield Extra(start, end)


def _asides(words: Sequence[Word], start: int) -> Iterator[Piece]:
    """The pieces that name no place: fillers, links, and flats such as "Apt 4B" or "2nd floor"."""
    word, following = words[start], words[start + 1 : start + 5]
    is_number_sign = word.text == "n" and following and following[0].is_number
    if word.text in vocabulary.FILLERS or is_number_sign:
        yield Piece(start, start + 1)
    if word.text in vocabulary.CROSSING_WORDS:
        yield Link(start, start + 1)
    if word.text.isdigit() and following and following[0].text in vocabulary.UNITS_AFTER:
        yield Piece(start, start + 2)
    if word.text in vocabulary.UNITS_BEFORE or word.mark == "#":
        first = start + (word.text in vocabulary.UNITS_BEFORE)
        for end in range(first, min(len(words), first + 4)):
            part = words[end]
            is_joined = end == first or part.mark in ("", "-", "/")
            if not (part.is_letter or (part.is_number and is_joined)):
                return
            yield Piece(start, end + 1) if first > start else Extra(start, end + 1)


def _as_typed(words: Sequence[Word]) -> str:
    return words[0].text + "".join(word.mark + word.text for word in words[1:])


def _ids(finder: KeyFinder, rows: Sequence[int]) -> frozenset[int]:
    return frozenset(finder.targets(rows)[0].tolist() if rows else ())
