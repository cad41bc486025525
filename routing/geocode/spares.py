"""The words of a postal address that could be passed over: a company, a block, a town."""

from collections.abc import Iterator, Sequence

from routing.geocode import vocabulary
from routing.geocode.grammar import Address, Area, House, Name, Piece, Postcode, Spare, addresses
from routing.geocode.index import REWORDED, SETTLED
from routing.geocode.words import Word, is_alphabetic, phrase_ends, starts_line

_STREET_WORDS = vocabulary.STREET_TYPES | vocabulary.COMPASS | vocabulary.NUMBER_ENDINGS
_LEADS_INTO_STREET = vocabulary.STREET_MODIFIERS | vocabulary.PARTICLES | _STREET_WORDS
_STREET_ENDINGS = tuple(vocabulary.STREET_ENDINGS)


def postal_addresses(words: Sequence[Word], pieces: Sequence[Piece]) -> list[Address]:
    """The readings that pass over some of the words."""
    spares = [*_phrases(words), *_lines(words, pieces), *_companies(words, pieces)]
    parsed = addresses(words, [*pieces, *spares])
    return [address for address in parsed if address.spares and _is_postal(address)]


def is_street(line: Sequence[Word]) -> bool:
    """Whether it begins or ends with a kind of street, numbers apart. "St Louis" does not."""
    line = [word for word in line if not word.is_number and not word.is_letter] or line
    return line[0].text in vocabulary.STREET_TYPES or line[-1].is_in(vocabulary.STREET_TYPES)


def _phrases(words: Sequence[Word]) -> Iterator[Spare]:
    """PO boxes, and the "Im" of a street."""
    for start, word in enumerate(words):
        for end in phrase_ends(words, start, vocabulary.PO_BOXES):
            has_number = not starts_line(words, end) and words[end].is_number
            yield Spare(start, end + has_number, is_line=False)
        if word.starts_line:
            for end in phrase_ends(words, start, vocabulary.STREET_PREFIXES):
                yield Spare(start, end, is_line=False)


def _lines(words: Sequence[Word], pieces: Sequence[Piece]) -> Iterator[Spare]:
    """Lines, less any street, postcode or state on them."""
    postcodes = [piece for piece in pieces if isinstance(piece, Postcode)]
    regions = [piece for piece in pieces if isinstance(piece, Area) and not piece.flags & SETTLED]
    starts = {position for position, word in enumerate(words) if word.starts_line}
    starts |= {piece.end for piece in postcodes if starts_line(words, piece.start)}
    after_street = {piece.end for piece in pieces if isinstance(piece, Name | House)}
    # The "St" of "Pine St" is no state.
    before_tail = {
        p.start for p in (*postcodes, *regions) if not words[p.start].is_in(_STREET_WORDS)
    }
    for start in sorted(starts | after_street):
        for end in range(start + 1, len(words) + 1):
            line, is_whole = words[start:end], starts_line(words, end)
            if any(word.text.isdigit() for word in line):
                is_parted = line[0].starts_line or not is_alphabetic(line[0].text)
                is_spare = is_whole and is_parted and not all(w.is_number for w in line)
            else:
                is_street_part = all(w.is_letter or w.is_in(_STREET_WORDS) for w in line)
                is_spare = (is_whole or end in before_tail) and not is_street_part
            spare = Spare(start, end, is_line=True, runs_on=start not in starts)
            if is_spare and not any(piece.ids and spare.holds(piece) for piece in postcodes):
                yield spare
            if is_whole:
                break


def _companies(words: Sequence[Word], pieces: Sequence[Piece]) -> Iterator[Spare]:
    """The first words of the first line, where no comma follows them."""
    houses = {piece.start for piece in pieces if isinstance(piece, House)}
    names = [piece for piece in pieces if isinstance(piece, Name)]
    mapped = {name.end for name in names if not name.start and name.least_looseness <= REWORDED}
    for end in sorted(houses | {name.start for name in names}):
        company = words[:end]
        if not company or any(word.starts_line for word in words[1 : end + 1]):
            continue
        # One unknown word is more likely a part of the street: Frankfurter Landstrasse.
        is_company = end > 1 or end in mapped or company[0].text in vocabulary.COMPANY_WORDS
        is_parted = end in houses or words[end].is_in(vocabulary.STREET_TYPES)
        last = company[-1]
        is_legal_form = last.text in vocabulary.COMPANY_WORDS or last.is_letter
        leads_on = last.is_in(_LEADS_INTO_STREET) and not is_legal_form and end not in houses
        if (is_company or is_parted) and not leads_on and not all(w.is_number for w in company):
            yield Spare(0, end, is_line=True, runs_on=True)


def _is_postal(address: Address) -> bool:
    """Whether the words that are passed over cannot belong to the street."""
    if len(address.names) > 1 + address.is_crossing:
        return False
    return all(_may_stand(spare, address) for spare in address.spares if spare.is_line)


def _may_stand(spare: Spare, address: Address) -> bool:
    name, line = address.names[0], address.words_of(spare)
    if spare.start >= address.street_end:
        # Later digits are a postcode or a flat, except in a Japanese building's name.
        return not any(word.text.isdigit() for word in line) or not is_alphabetic(line[0].text)
    is_first = spare.start < min(name.end, (address.house or name).end)
    return is_first and _may_come_first(spare, address)


def _may_come_first(spare: Spare, address: Address) -> bool:
    name, house, words = address.names[0], address.house, address.words
    line = address.words_of(spare)
    if spare.runs_on:
        is_parted = spare.start == 0 and words[spare.end].mark == " "
    else:
        is_parted = starts_line(words, spare.end)
    if not is_parted or not house:
        return is_parted
    # "Rose Court" is a block in "Rose Court, 12 High Street", since that street has its number.
    has_own_number = (
        house.end == name.start
        and not words[name.start].starts_line
        and any(word.is_in(vocabulary.NUMBER_FIRST) for word in address.words_of(name))
    )
    if has_own_number:
        return True
    looks_like_street = is_street(line) or any(w.text.endswith(_STREET_ENDINGS) for w in line)
    if house.start == spare.end:
        # In "Rua Nova, 12 - Centro", the 12 is on Rua Nova, not on a street called Centro.
        first = words[name.start]
        is_bare = first.starts_line and not first.is_in(vocabulary.STREET_TYPES)
        return not is_bare and not looks_like_street
    return not (looks_like_street and (spare.runs_on or any(word.is_number for word in line)))
