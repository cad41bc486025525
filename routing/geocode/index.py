"""The layout of the saved address index. See docs/addresses.md.

Users keep these arrays in their network files, so the numbers below must keep their meanings.
"""

from typing import NamedTuple

import numpy as np

from routing.storage.artifacts import stored
from routing.support.arrays import Float32s, Int32s, Int64s, Texts, UInt8s

# How far a key strays from the name that it leads to.
FULL, REWORDED, SHORTENED, FRAGMENT = range(4)

# Kinds of site. Of several with the same name, the first kind wins.
TOWN, STREET, ADDRESS_PLACE, STATION, DISTRICT, LANDMARK, MINOR = range(7)
NUMBERED = (STREET, ADDRESS_PLACE)  # the kinds that have houses

# Flags of an area.
SETTLED = 1  # a town or a part of one
BOUNDED = 2  # its outline is known
OPEN = 4  # the extract names it, but does not say how far it reaches
WIDE = 8  # a state or a country

# The columns of `Index.locales` that have a fixed meaning.
TOWN_COLUMN, POSTCODE_COLUMN, DISTRICT_COLUMN = range(3)

BYTE_WEIGHTS = np.arange(256, dtype=np.int64) ** 5
"""Summed over a key, these give a value that few but its anagrams share."""


class Lexicon(NamedTuple):
    """Key i leads to the rows `first_target[i]:first_target[i + 1]` of the next two arrays."""

    keys: Texts
    """In the order of their bytes."""
    first_target: Int32s
    targets: Int32s
    looseness: UInt8s
    byte_sums: Int64s
    """The sum of `BYTE_WEIGHTS` over each key, ascending."""
    key_of_sum: Int32s


class Sites(NamedTuple):
    """A site is a named place, or the part of a street that lies in one locale."""

    name: Int32s
    kind: UInt8s
    locale: Int32s
    cluster: Int32s
    """Shared by the sites that are one street or one place."""
    size: Float32s
    """Of the sites in a cluster, the largest stands for it."""
    points_e7: Int32s
    street: Int32s
    """The name of the road that it is entered from."""
    number: Int32s
    """The house number of a named place."""
    first_house: Int32s
    first_junction: Int32s


class Houses(NamedTuple):
    """Sorted by site, then by value. A range has a row for each of its members."""

    value: Int32s
    number: Int32s
    is_interpolated: UInt8s
    points_e7: Int32s


@stored(version=1)
class Index(NamedTuple):
    texts: Texts
    """Every name and number is an index into these. Text 0 is empty."""
    site_keys: Lexicon
    area_keys: Lexicon
    postcode_keys: Lexicon
    sites: Sites
    houses: Houses
    site_junctions: Int32s
    junction_points_e7: Int32s
    locales: Int32s
    """Each row holds the areas that some sites lie in. An area is known by its name's text."""
    area_flags: UInt8s
    """For each text."""

    def locale_of(self, site: int) -> list[int]:
        areas: list[int] = self.locales[self.sites.locale.item(site)].tolist()
        return areas
