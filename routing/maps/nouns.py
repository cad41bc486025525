"""What a map calls its origins, its places and their population: "clinics", if the user does."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from routing.support.arrays import Array


class Noun(NamedTuple):
    one: str
    many: str

    @classmethod
    def regular(cls, one: str) -> "Noun":
        """For an English noun whose plural follows the rules."""
        if one.endswith("y") and one[-2] not in "aeiou":
            return cls(one, f"{one[:-1]}ies")
        return cls(one, f"{one}es" if one.endswith(("s", "ch", "x")) else f"{one}s")


PLACE, PERSON = Noun.regular("place"), Noun("person", "people")

# Only listed words are taken for nouns, since a name may as well be "final2" or "OBJECTID".
_REGULAR_NOUNS = """
    address apartment bakery bank block branch building cafe cell centre center charger church
    cinema clinic college customer dentist depot district doctor dwelling employee employer family
    farm grocery gym hexagon home hospital hotel house household inhabitant job kindergarten library
    locker market municipality museum neighborhood neighbourhood nursery office parcel park patient
    pharmacy playground pool postcode practice pub pupil resident restaurant school senior
    settlement shelter shop station stop store student supermarket theatre town tract university
    village ward warehouse worker workplace zone
"""
_NOUNS = [*map(Noun.regular, _REGULAR_NOUNS.split()), PERSON, Noun("child", "children")]
_NOUN_BY_WORD = {word: noun for noun in _NOUNS for word in noun}


def noun_among(words: Iterable[str]) -> Noun | None:
    """The known noun among some lower-case words, unless there are two, as in "homes by school"."""
    nouns = {_NOUN_BY_WORD[word] for word in words if word in _NOUN_BY_WORD}
    return nouns.pop() if len(nouns) == 1 else None


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


class Population(NamedTuple):
    """How many live at each origin."""

    counts: Array
    noun: Noun = PERSON

    def take(self, rows: Any) -> "Population":
        return Population(self.counts[rows], self.noun)


def weighted_quantiles(values: Array, weights: Array, shares: Any) -> Array:
    """For each share, the least value that so much of the weight has or falls below."""
    return np.asarray(np.quantile(values, shares, weights=weights, method="inverted_cdf"))
