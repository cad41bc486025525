"""Why nothing fits, in words that are true of the data."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from routing.errors import quoted
from routing.geocode.grammar import Address, Area, Name, Piece, addresses
from routing.geocode.index import REWORDED, SETTLED, Index
from routing.geocode.labels import name_and_town
from routing.geocode.matcher import Matcher
from routing.geocode.spares import postal_addresses
from routing.geocode.town_check import is_elsewhere
from routing.geocode.words import Word, as_typed, as_written

_MAX_TOWNS = 3
_MAX_READINGS = 8


def cause(index: Index, words: Sequence[Word], pieces: Sequence[Piece]) -> str:
    """The rest of the sentence "... is not in the map data: "."""
    if not len(index.sites.name):
        return "it has no names at all"
    parsed = addresses(words, pieces) + postal_addresses(words, pieces)
    # The likeliest reading has one street with a number, and passes over the least.
    parsed.sort(key=lambda a: (not a.house, len(a.names) - a.is_crossing, a.spare_words))
    for address in parsed[:_MAX_READINGS]:
        if reason := _mismatch(index, address, words):
            return reason
    if unknown := _unknown(words, pieces):
        return f"no street, place or town there has the full name {_quote(words, unknown)}"
    if any(address.is_crossing for address in parsed):
        return "no streets of those names meet"
    if not any(isinstance(piece, Name) for piece in pieces):
        return "it names no street or place there"
    return "each word is known there, but no one place fits them all. Try street, number and town"


def _mismatch(index: Index, address: Address, words: Sequence[Word]) -> str | None:
    """What stands between the address and its street, if the data has that."""
    matcher = Matcher(index)
    anywhere = matcher.matches([address._replace(areas=(), postcode=None, spares=())])
    if not anywhere or (address.spares and not address.house and address.spares[0].start == 0):
        return None
    here = matcher.matches([address])
    towns = sorted({name_and_town(index, match)[1] for match in here or anywhere} - {""})
    found = f"it has {_quote(words, address.names)}"
    if 0 < len(towns) <= _MAX_TOWNS:
        found += f" in {' and '.join(towns)}"
    if not here:
        typed = [*address.trailing_lines, *address.areas]
        if any(is_elsewhere(index, match._replace(address=address)) for match in anywhere):
            typed.sort(key=lambda piece: piece.start)
            where = quoted(", ".join(as_written(address.words_of(piece)) for piece in typed))
            return f"{found}, but {where} lies elsewhere"
        where = _quote(words, [*typed, *filter(None, [address.postcode])])
        return f"{found}, but does not place it in {where}. Correct that or leave it out"
    return (
        f"{found}, but cannot confirm {_quote(words, address.spares)} for it. Leave that out, "
        "or give a mapped house number and no town or postcode but its own"
    )


def _unknown(words: Sequence[Word], pieces: Sequence[Piece]) -> list[Piece]:
    """The runs of words, between numbers, towns and commas, that hold a word of no full name."""
    known: set[int] = set()
    dividers = {position for position, word in enumerate(words) if word.is_number}
    for piece in pieces:
        if not isinstance(piece, Name) or piece.least_looseness <= REWORDED:
            known.update(range(piece.start, piece.end))
        if isinstance(piece, Area) and piece.flags & SETTLED and words[piece.start].starts_line:
            dividers.update(range(piece.start, piece.end))
    run = 0
    runs = []
    for position, word in enumerate(words):
        run += word.starts_line or word.mark == "&" or bool({position, position - 1} & dividers)
        runs.append(run)
    grouped = (list(group) for _, group in groupby(range(len(words)), runs.__getitem__))
    return [Piece(group[0], group[-1] + 1) for group in grouped if not known.issuperset(group)]


def _quote(words: Sequence[Word], pieces: Iterable[Piece]) -> str:
    in_order = sorted(pieces, key=lambda piece: piece.start)
    texts = dict.fromkeys(as_typed(words[piece.start : piece.end]) for piece in in_order)
    return " and ".join(map(quoted, texts))
