"""The components that an address consists of, and the parsed address that they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from routing.geocode.text import vocabulary
from routing.geocode.text.house_numbers import ParsedNumber
from routing.geocode.text.tokens import Token
from routing.support.arrays import Array


@dataclass(frozen=True, slots=True, eq=False)
class Component:
    """The tokens from `start` up to, but not including, `end`. Subclasses say what they mean."""

    start: int
    end: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    def contains(self, other: "Component") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True, slots=True, eq=False)
class SiteName(Component):
    """The name of a street or a place."""

    sites: Array
    """The sites that go by this name."""
    looseness: Array
    """For each of the sites, how far the tokens stray from its full name."""
    least_looseness: int


@dataclass(frozen=True, slots=True, eq=False)
class AreaName(Component):
    """The name of a town, district, state or country."""

    ids: frozenset[int]
    """The areas of the index that go by this name. Empty if only the vocabulary knows it."""
    full_name_ids: frozenset[int]
    """The areas that have it as their full name, or all of `ids` if none has."""
    flags: int
    """The union of these areas' flags, such as `SETTLEMENT`."""


@dataclass(frozen=True, slots=True, eq=False)
class Postcode(Component):
    """A postcode of the index, or tokens that have the shape of one."""

    ids: frozenset[int]
    """The text ids of the mapped postcodes that it fits. Empty if no address has it."""


@dataclass(frozen=True, slots=True, eq=False)
class HouseNumber(Component):
    number: ParsedNumber
    text: str
    """The number as it was typed."""
    must_exist: bool
    """Whether the tokens could well be something else, so that only a mapped house will do."""


@dataclass(frozen=True, slots=True, eq=False)
class UnitNumber(Component):
    """A bare number after the house number: a flat, or the rest of a list. It is ignored."""


@dataclass(frozen=True, slots=True, eq=False)
class CrossingWord(Component):
    """A word such as "and" between the two streets of a crossing."""


@dataclass(frozen=True, slots=True, eq=False)
class Filler(Component):
    """Words that say nothing about the place, such as "No.", "Apt 4B" or "2nd floor"."""


@dataclass(frozen=True, slots=True, eq=False)
class SkippedSpan(Component):
    """Words that are passed over if the rest of the address is certain. See skipped_spans.py."""

    is_line: bool
    """Whether it is free text, and not a phrase of the vocabulary such as "PO Box"."""
    has_no_comma: bool = False
    """Whether it runs into the street and number, with no comma to show where it ends."""


class ParsedAddress(NamedTuple):
    """One way of reading a text, in which each token belongs to exactly one component."""

    names: tuple[SiteName, ...] = ()
    """One name, or those of a crossing, or of a place and its street. A postcode needs none."""
    house: HouseNumber | None = None
    areas: tuple[AreaName, ...] = ()
    postcode: Postcode | None = None
    is_crossing: bool = False
    skipped_spans: tuple[SkippedSpan, ...] = ()
    tokens: Sequence[Token] = ()
    """The tokens of the whole text."""

    def tokens_of(self, component: Component) -> Sequence[Token]:
        return self.tokens[component.start : component.end]

    def is_block_of_flats(self, component: Component) -> bool:
        """Whether a component ends like "Rose Court", or stands beside a word such as "Flat"."""
        up_to_next = self.tokens[: component.end + 1]
        has_flat = any(token.normalized in vocabulary.UNITS_BEFORE for token in up_to_next)
        last_tokens = self.tokens_of(component)[-1:]
        return has_flat or any(token.is_in(vocabulary.BLOCK_WORDS) for token in last_tokens)

    @property
    def street_end(self) -> int:
        """The position of the first token after both the name and the house number."""
        return max(self.names[-1].end, self.house.end if self.house else 0)

    @property
    def skipped_token_count(self) -> int:
        return sum(skipped.end - skipped.start for skipped in self.skipped_spans)

    @property
    def trailing_lines(self) -> list[SkippedSpan]:
        """The skipped lines after the street, where a town would stand."""
        return [
            skipped
            for skipped in self.skipped_spans
            if skipped.is_line and skipped.start >= self.street_end
        ]
