"""The words of a postal address that could be passed over: a company, a block, a town, a phone."""

import re
from collections.abc import Iterator, Sequence

from routing.geocode import vocabulary
from routing.geocode.grammar import Address, Area, House, Name, Piece, Postcode, Spare, addresses
from routing.geocode.index import REWORDED, SETTLED
from routing.geocode.parser import POSTCODE
from routing.geocode.words import Word, is_alphabetic, phrase_ends, split, starts_line

_STREET_WORDS = vocabulary.STREET_TYPES | vocabulary.COMPASS | vocabulary.NUMBER_ENDINGS
_LEADS_INTO_STREET = vocabulary.STREET_MODIFIERS | vocabulary.PARTICLES | _STREET_WORDS
_STREET_ENDINGS = tuple(vocabulary.STREET_ENDINGS)

_MIN_PHONE_DIGITS = 7
_DIALLED_AT_END = re.compile(r"[+(\d][-+()\d ./–]*$")
# Without a label, a comma or these signs, digits are more likely a house number and a postcode.
_PHONE_START = re.compile(r"\(?\+|(?<!\S)(?:\(\d{2,5}\)|0\d|(?:1[-.])?\d{3}([-.])\d{3}\1)")
_LAST_WORD = re.compile(r"([^\W\d]+)\W*$")


def postal_addresses(words: Sequence[Word], pieces: Sequence[Piece]) -> list[Address]:
    """The readings that pass over some of the words."""
    spares = [*_phrases(words), *_lines(words, pieces), *_companies(words, pieces)]
    parsed = addresses(words, [*pieces, *spares])
    return [address for address in parsed if address.spares and _is_postal(address)]


def without_phones(text: str) -> tuple[str, str]:
    """The text before any telephone numbers at its end, and those with their labels."""
    rest = text.rstrip()
    while start := _phone_start(rest):
        rest = rest[:start].rstrip(" \t\r\n,;|/-–")
    return rest, text[len(rest) :].strip(" \t\r\n,;|/-–")


def is_street(line: Sequence[Word]) -> bool:
    """Whether it begins or ends with a kind of street, numbers apart. "St Louis" does not."""
    line = [word for word in line if not word.is_number and not word.is_letter] or line
    return line[0].text in vocabulary.STREET_TYPES or line[-1].is_in(vocabulary.STREET_TYPES)


def follows_flat(spare: Spare, address: Address) -> bool:
    """Whether it lies between a flat and the street, and so names the block."""
    return address.words[0].text in vocabulary.UNITS_BEFORE and spare.end <= address.names[0].start


def _phone_start(text: str) -> int | None:
    dialled = _DIALLED_AT_END.search(text)
    if not dialled:
        return None
    before = text[: dialled.start()]
    label = _LAST_WORD.search(before)
    if label and any(word.text in vocabulary.PHONE_LABELS for word in split(label[1])):
        return label.start() if _count_digits(dialled[0]) >= _MIN_PHONE_DIGITS - 1 else None
    starts = [found.start() for found in _PHONE_START.finditer(text, dialled.start())]
    if before.rstrip(" ").endswith((",", ";", "\n")) and _count_digits(before):
        starts.append(dialled.start())
    is_phone = bool(starts) and _count_digits(text[starts[0] :]) >= _MIN_PHONE_DIGITS
    return starts[0] if is_phone and not POSTCODE.fullmatch(text, starts[0]) else None


def _count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))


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
    """The first words of the first line, where something else than a comma shows that they end."""
    houses = {piece.start for piece in pieces if isinstance(piece, House)}
    names = [piece for piece in pieces if isinstance(piece, Name)]
    mapped = {name.end for name in names if not name.start and name.least_looseness <= REWORDED}
    for end in sorted(houses | {name.start for name in names}):
        company = words[:end]
        if not company or any(word.starts_line for word in words[1 : end + 1]):
            continue
        has_company_word = any(word.text in vocabulary.COMPANY_WORDS for word in company)
        is_company = has_company_word or end in mapped
        is_parted = end in houses or words[end].is_in(vocabulary.STREET_TYPES)
        last = company[-1]
        leads_on = last.is_in(_LEADS_INTO_STREET) and last.text not in vocabulary.COMPANY_WORDS
        is_name = not all(word.is_number or word.is_letter for word in company)
        if (is_company or is_parted) and is_name and not (leads_on and not last.is_letter):
            yield Spare(0, end, is_line=True, runs_on=True)


def _is_postal(address: Address) -> bool:
    """Whether the words that are passed over cannot belong to the street."""
    if len(address.names) > 1 + address.is_crossing:
        return False
    name, house = address.names[0], address.house
    for spare in address.spares:
        line = address.words_of(spare)
        if not spare.is_line:
            continue
        if spare.start >= address.street_end:
            # Later digits are a postcode or a flat, except in a Japanese building's name.
            if any(word.text.isdigit() for word in line) and is_alphabetic(line[0].text):
                return False
        elif spare.start >= min(name.end, (house or name).end) or not _may_come_first(
            spare, address
        ):
            return False
    return True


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
    if has_own_number or follows_flat(spare, address):
        return True
    looks_like_street = is_street(line) or any(w.text.endswith(_STREET_ENDINGS) for w in line)
    if house.start == spare.end:
        # In "Rua Nova, 12 - Centro", the 12 is on Rua Nova, not on a street called Centro.
        first = words[name.start]
        is_bare = first.starts_line and not first.is_in(vocabulary.STREET_TYPES)
        return not is_bare and not looks_like_street
    return not (looks_like_street and (spare.runs_on or any(word.is_number for word in line)))
