"""The classifier: it finds every component that some run of tokens could be.

The components overlap, since 9490 may be a house number or a postcode, and Vaduz a place or the
town of an address. grammar.py chooses among them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from routing.geocode.index import (
    FULL,
    REWORDED,
    SHORTENED,
    STATE_OR_COUNTRY,
    UNKNOWN_EXTENT,
    AddressIndex,
)
from routing.geocode.lexicon import KeyFinder
from routing.geocode.parsing import typos
from routing.geocode.parsing.components import (
    AreaName,
    Component,
    CrossingWord,
    Filler,
    HouseNumber,
    Postcode,
    SiteName,
    UnitNumber,
)
from routing.geocode.text import vocabulary
from routing.geocode.text.house_numbers import may_be_a_name, numbers_at
from routing.geocode.text.tokens import (
    Token,
    is_two_letter_code,
    lowered_text,
    normalized_text,
    original_text,
    phrase_ends,
    starts_line,
)

_MAX_PHRASE_TOKENS = 7
_MAX_CORRECTED_TOKENS = 20
_MAX_UNIT_DIGITS = 4
# The shapes of postcodes in lower case. `main` is the part that a mapped postcode may consist of.
POSTCODE = re.compile(
    r"(?:[a-z]{1,2}-)?(?P<main>\d{4,6})(?:-\d{3,4}| ?[a-z]{2})?|\d{2}-\d{3}|\d{3}[- ]\d{2,4}"
    r"|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"
)


@dataclass
class Correction:
    """A word that may have been meant in place of a token."""

    typo: Token
    components: list[Component] = field(default_factory=list)
    """The names of sites and areas that the text has once the token is corrected."""
    is_likely: bool = False
    """Whether the typo is a likely one. An unlikely correction counts only as a rival of such."""


class Classifier:
    """Labels runs of tokens, by looking them up in the index and the vocabulary."""

    def __init__(self, index: AddressIndex) -> None:
        self.site_keys = KeyFinder(index.site_keys)
        self._area_keys = KeyFinder(index.area_keys)
        self._postcode_keys = KeyFinder(index.postcode_keys)
        self._area_flags = index.area_flags

    def classify(self, tokens: Sequence[Token]) -> list[Component]:
        """Every component that some of the tokens could be, if they hold no typo."""
        components: list[Component] = []
        for start in range(len(tokens)):
            for end, rows in self.site_keys.phrases(tokens, start):
                name = self.site_name(start, end, rows)
                is_number = all(token.is_number for token in tokens[start:end])
                if name.least_looseness <= SHORTENED and not is_number:
                    components.append(name)
            components += self._areas(tokens, start)
            postcodes = list(self._postcodes(tokens, start))
            components += postcodes
            if start > 0 and tokens[start - 1].normalized in vocabulary.POSTCODE_LABELS:
                components += [replace(postcode, start=start - 1) for postcode in postcodes]
            postcode_ends = {postcode.end for postcode in postcodes if postcode.ids}
            components += _house_numbers(tokens, start, postcode_ends)
            components += _fillers(tokens, start)
        return components

    def corrections(
        self, tokens: Sequence[Token], components: Sequence[Component]
    ) -> list[Correction]:
        """The words that may have been meant, if one of the tokens holds a typo."""
        if len(tokens) > _MAX_CORRECTED_TOKENS:
            return []
        # A word of a name that the data has is never taken for a typo.
        in_known_name = {
            position
            for component in components
            if isinstance(component, AreaName)
            or (isinstance(component, SiteName) and component.least_looseness <= REWORDED)
            for position in range(component.start, component.end)
        }
        return [
            correction
            for position, token in enumerate(tokens)
            if position not in in_known_name and len(token.normalized) >= typos.MIN_WORD_LETTERS - 1
            for correction in self._corrections_at(tokens, position)
        ]

    def completions(self, tokens: Sequence[Token]) -> Iterator[Component]:
        """The names and postcodes that the last tokens could be the beginning of."""
        for start in range(len(tokens)):
            if rows := self.site_keys.completions(tokens, start):
                yield self.site_name(start, len(tokens), rows)
            if start > 0 and (rows := self._area_keys.completions(tokens, start)):
                yield self._area(start, len(tokens), rows, 0)
            if start > 0 and (rows := self._postcode_keys.completions(tokens, start)):
                yield Postcode(start, len(tokens), _target_ids(self._postcode_keys, rows))

    def site_name(self, start: int, end: int, rows: Sequence[int]) -> SiteName:
        """The component for tokens that spell the keys in these `rows` of `site_keys`."""
        sites, looseness = self.site_keys.targets(rows)
        return SiteName(start, end, sites, looseness, min(looseness.tolist()))

    def _area(self, start: int, end: int, rows: Sequence[int], flags: int) -> AreaName:
        """The component for tokens that spell these keys of areas, with some further `flags`."""
        ids: frozenset[int] = frozenset()
        full_name_ids = ids
        if rows:
            targets, looseness = self._area_keys.targets(rows)
            ids = frozenset(targets.tolist())
            full_name_ids = frozenset(targets[looseness == FULL].tolist())
        for area in ids:
            flags |= self._area_flags.item(area)
        return AreaName(start, end, ids, full_name_ids or ids, flags)

    def _areas(self, tokens: Sequence[Token], start: int) -> Iterator[AreaName]:
        """The areas whose names begin at this token, also states and countries not on the map."""
        if tokens[start].is_number and len(tokens) == start + 1:
            return
        rows_by_end = dict(self._area_keys.phrases(tokens, start))
        key = ""
        for end in range(start + 1, min(len(tokens), start + _MAX_PHRASE_TOKENS) + 1):
            key += tokens[end - 1].normalized
            is_state = key in vocabulary.STATES or (
                end - start <= 2 and key.endswith(vocabulary.STATE_ENDINGS) and key.isalpha()
            )
            flags = UNKNOWN_EXTENT if is_state or is_two_letter_code(tokens[start:end]) else 0
            if key in vocabulary.COUNTRIES:
                flags = UNKNOWN_EXTENT | STATE_OR_COUNTRY
            if flags or end in rows_by_end:
                yield self._area(start, end, rows_by_end.get(end, []), flags)

    def _postcodes(self, tokens: Sequence[Token], start: int) -> Iterator[Postcode]:
        """The postcodes that begin at this token, whether the map has them or not."""
        if not tokens[start].separator:
            return
        for end in range(start + 1, min(len(tokens), start + _MAX_PHRASE_TOKENS) + 1):
            last = tokens[end - 1]
            if len(last.normalized) > 3 and not last.is_number:
                return  # no postcode holds a whole word
            if end < len(tokens) and not tokens[end].separator:
                continue
            shape = POSTCODE.fullmatch(lowered_text(tokens[start:end]))
            key = normalized_text(tokens[start:end])
            rows = self._postcode_keys.find(key) if len(key) > 2 else []
            if not rows and not last.is_letter and len(last.expansions) > 1:
                continue  # "1200 NE" and "1200 St" are no Dutch postcodes
            if shape and shape["main"] and not rows:
                rows = self._postcode_keys.find(shape["main"])
            if shape or (rows and (end == start + 1 or not key.isdigit())):
                yield Postcode(start, end, _target_ids(self._postcode_keys, rows))

    def _corrections_at(self, tokens: Sequence[Token], suspect: int) -> list[Correction]:
        """The corrections of the token at position `suspect`, if at least one is likely."""
        by_correction: dict[str, Correction] = {}
        for finder in (self.site_keys, self._area_keys):
            for start, end in phrases_around(tokens, suspect):
                edits = typos.edits(finder, tokens[start:end], suspect - start)
                for row, meant, is_likely in edits:
                    correction = by_correction.setdefault(meant, Correction(tokens[suspect]))
                    correction.is_likely |= is_likely
                    if finder is self.site_keys:
                        correction.components.append(self._whole_name(start, end, row))
                    else:
                        correction.components.append(self._area(start, end, [row], 0))
        corrections = list(by_correction.values())
        return corrections if any(correction.is_likely for correction in corrections) else []

    def _whole_name(self, start: int, end: int, row: int) -> SiteName:
        """A corrected name, without the sites for which it is only a shortened one."""
        name = self.site_name(start, end, [row])
        is_whole = name.looseness <= REWORDED
        return replace(name, sites=name.sites[is_whole], looseness=name.looseness[is_whole])


def phrases_around(tokens: Sequence[Token], position: int) -> Iterator[tuple[int, int]]:
    """The start and end of each run of tokens that includes this one and could be a name."""
    for start in range(position, max(position - _MAX_PHRASE_TOKENS, -1), -1):
        for end in range(position + 1, min(len(tokens), start + _MAX_PHRASE_TOKENS) + 1):
            yield start, end


def _house_numbers(
    tokens: Sequence[Token], start: int, postcode_ends: set[int]
) -> Iterator[Component]:
    """The house and unit numbers that begin at this token.

    `postcode_ends` holds the ends of the mapped postcodes that begin at it too.
    """
    token = tokens[start]
    for end, number in numbers_at(tokens, start):
        # "17011 Main St" is a house even where 17011 is a postcode.
        must_exist = (start > 0 and end in postcode_ends) or may_be_a_name(tokens[start:end])
        yield HouseNumber(start, end, number, original_text(tokens[start:end]), must_exist)
        if token.separator and not must_exist and len(token.normalized) < _MAX_UNIT_DIGITS:
            yield UnitNumber(start, end)


def _fillers(tokens: Sequence[Token], start: int) -> Iterator[Component]:
    """The components that name no place: fillers, crossing words, and flats such as "Apt 4B"."""
    token, following = tokens[start], tokens[start + 1 : start + 2]
    if token.normalized in vocabulary.FILLERS and (
        not token.is_letter or _is_abbreviation(token, following)
    ):
        yield Filler(start, start + 1)
    for end in phrase_ends(tokens, start, vocabulary.NO_NUMBER):
        yield Filler(start, end)
    if token.normalized in vocabulary.AFTER_TOWN:
        has_number = not starts_line(tokens, start + 1) and following[0].is_number
        yield Filler(start, start + (2 if has_number else 1))
    if token.normalized in vocabulary.CROSSING_WORDS:
        yield CrossingWord(start, start + 1)
    if (
        token.normalized.isdigit()
        and following
        and following[0].normalized in vocabulary.UNITS_AFTER
    ):
        yield Filler(start, start + 2)
    if token.lowered.endswith("°"):  # a floor, perhaps with its door: "3º B"
        has_door = not starts_line(tokens, start + 1) and following[0].is_letter
        yield Filler(start, start + (2 if has_door else 1))
    if token.normalized in vocabulary.UNITS_BEFORE:
        yield from (Filler(start, end) for end in _unit_ends(tokens, start + 1))
    elif token.separator == "#":
        yield from (UnitNumber(start, end) for end in _unit_ends(tokens, start))


def _is_abbreviation(letter: Token, following: Sequence[Token]) -> bool:
    """Whether a letter stands for a word, as in "n. 5" or "г. Тверь", and is not that of "5d"."""
    if not letter.separator or not following or following[0].separator == ",":
        return False
    return following[0].is_number or not letter.lowered.isascii()


def _unit_ends(tokens: Sequence[Token], start: int) -> Iterator[int]:
    """Each position at which the number of a flat, such as "4B" or "2/3", could end."""
    for end, token in enumerate(tokens[start : start + 4], start + 1):
        is_attached = end == start + 1 or token.separator in ("", "-", "/")
        is_unit_letter = token.is_letter and (is_attached or not token.is_in(vocabulary.COMPASS))
        if not (is_unit_letter or (token.is_number and is_attached)):
            return
        yield end


def _target_ids(finder: KeyFinder, rows: Sequence[int]) -> frozenset[int]:
    """The targets of the keys in these rows."""
    return frozenset(finder.targets(rows)[0].tolist() if rows else ())
