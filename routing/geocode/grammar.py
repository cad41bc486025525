"""The pieces of an address, and the orders that they may come in. Every word must be in one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from routing.geocode import vocabulary
from routing.geocode.index import SETTLED, WIDE
from routing.geocode.numbers import Number
from routing.geocode.words import Word, is_alphabetic
from routing.support.arrays import Array

_MAX_STEPS = 1500  # a real address takes a few dozen
_MAX_SPARES = 3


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
    runs_on: bool = False
    """Set if no comma parts it from the street and number."""


class Address(NamedTuple):
    names: tuple[Name, ...] = ()
    house: House | None = None
    areas: tuple[Area, ...] = ()
    postcode: Postcode | None = None
    is_crossing: bool = False
    spares: tuple[Spare, ...] = ()
    words: Sequence[Word] = ()
    """All that was typed."""

    def words_of(self, piece: Piece) -> Sequence[Word]:
        return self.words[piece.start : piece.end]

    def is_block(self, piece: Piece) -> bool:
        """Whether these words name a block of flats: "Rose Court", or anything beside a flat."""
        has_flat = any(word.text in vocabulary.UNITS_BEFORE for word in self.words[: piece.end + 1])
        return has_flat or any(w.is_in(vocabulary.BLOCK_WORDS) for w in self.words_of(piece)[-1:])

    @property
    def street_end(self) -> int:
        return max(self.names[-1].end, self.house.end if self.house else 0)

    @property
    def spare_words(self) -> int:
        return sum(spare.end - spare.start for spare in self.spares)

    @property
    def trailing_lines(self) -> list[Spare]:
        """The spare lines after the street, where a town would stand."""
        return [spare for spare in self.spares if spare.is_line and spare.start >= self.street_end]


def addresses(words: Sequence[Word], pieces: Sequence[Piece]) -> list[Address]:
    """The ways to lay pieces end to end over all the words."""
    starting_at: list[list[Piece]] = [[] for _ in words]
    reaches_the_end = {len(words)}
    for piece in sorted(pieces, key=lambda piece: (-piece.start, piece.end)):
        if piece.end in reaches_the_end:
            reaches_the_end.add(piece.start)
            starting_at[piece.start].append(piece)

    found: list[Address] = []
    stack = [(Address(words=words), Piece(0, 0))]
    for _ in range(_MAX_STEPS):
        if not stack:
            return found
        address, last = stack.pop()
        if last.end < len(words):
            extended = ((_extend(address, last, p), p) for p in starting_at[last.end])
            stack += [(longer, piece) for longer, piece in extended if longer is not None]
        elif len(address.names) > address.is_crossing or _is_postcode_alone(address):
            found.append(address)
    return []  # an answer from only some of the readings would be a guess


def _extend(address: Address, last: Piece, piece: Piece) -> Address | None:
    """The address with one more piece, or None if the piece cannot come next."""
    words = address.words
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
    if _cuts_number(address, last, piece):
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


def _cuts_number(address: Address, last: Piece, piece: Piece) -> bool:
    """Whether two pieces share what is one house number, such as "2-1917" or "33-12"."""
    if not isinstance(last, House | Postcode) or not isinstance(piece, House | Postcode | Extra):
        return False
    word = address.words[piece.start]
    is_known_postcode = isinstance(piece, Postcode) and bool(piece.ids)
    if word.is_number and word.mark in ("-", "/"):
        is_parted = word.starts_line or is_known_postcode
        return not (address.names and is_parted and not isinstance(piece, Extra))
    # The 1917 of "2, 1917 Pike Drive" is no postcode.
    return isinstance(piece, Postcode) and not address.names and not is_known_postcode


def _is_postcode_alone(address: Address) -> bool:
    is_known = address.postcode is not None and bool(address.postcode.ids)
    return is_known and not (address.names or address.house or address.spares)


def is_code(words: Sequence[Word]) -> bool:
    """Whether the words are two letters, as in "PA" or "D.C."."""
    letters = "".join(word.typed for word in words) if len(words) <= 2 else ""
    return len(letters) == 2 and letters.isascii() and letters.isalpha()
