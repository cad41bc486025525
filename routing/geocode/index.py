"""The address index: the arrays that look-ups read, and the meaning of their codes.

Three words recur throughout the geocoder:

- A *site* is a thing that can be found by name: a place, or the part of a street in one locale.
- A *locale* is a combination of the areas that a site lies in: town, postcode, district and more.
- A *key* is a name in normalized form, such as "northmainstreet". A name has several keys.

Users keep these arrays in their network files, so the fields must keep their names, and the codes
their values.
"""

from typing import NamedTuple

import numpy as np

from routing.storage.artifacts import stored
from routing.support.arrays import Float32s, Int32s, Int64s, Texts, UInt8s

# A key's looseness says how far it strays from the name. Take "North Main Street":
FULL = 0  # the name itself, perhaps abbreviated: "N Main St"
REWORDED = 1  # reordered, or without small words such as "de": "Main Street North"
SHORTENED = 2  # without the compass word or the kind of street: "Main"
FRAGMENT = 3  # from a later word on, which is good only for suggestions

# The kinds of site. Of several sites with the same name, the one of the lowest kind wins.
TOWN = 0
STREET = 1
ADDRESS_PLACE = 2  # a village or block whose houses are numbered without a street (`addr:place`)
STATION = 3
DISTRICT = 4
LANDMARK = 5
MINOR = 6  # any other named thing, such as a bus stop or a peak
KINDS_WITH_HOUSES = (STREET, ADDRESS_PLACE)

# The bits of `AddressIndex.area_flags`.
SETTLEMENT = 1  # a town, or a part of one
HAS_OUTLINE = 2  # the extract holds its whole boundary
UNKNOWN_EXTENT = 4  # the extract names it, but does not say how far it reaches
STATE_OR_COUNTRY = 8

# The columns of `AddressIndex.locales` that have a fixed meaning. Further areas follow them.
TOWN_COLUMN, POSTCODE_COLUMN, DISTRICT_COLUMN = range(3)

BYTE_WEIGHTS = np.arange(256, dtype=np.int64) ** 5
"""A weight for each value of a byte. Keys with the same sum of weights are nearly always anagrams.

An edit of one letter changes the sum by a known amount, which is how typos are looked up.
"""


class Lexicon(NamedTuple):
    """A sorted table from keys to their targets, which are sites, areas or postcodes."""

    keys: Texts
    """The keys, in the order of their bytes."""
    first_target: Int32s
    """Key i has the rows `first_target[i]:first_target[i + 1]` of `targets` and `looseness`."""
    targets: Int32s
    looseness: UInt8s
    """How far the key strays from the name of each target, from `FULL` to `FRAGMENT`."""
    byte_sums: Int64s
    """The sum of `BYTE_WEIGHTS` over each key, in ascending order."""
    key_of_sum: Int32s
    """For each of `byte_sums`, the key that has it."""


class Sites(NamedTuple):
    """Columns with a row for each site. Names and numbers are text ids."""

    name: Int32s
    kind: UInt8s
    locale: Int32s
    """The site's row of `AddressIndex.locales`."""
    cluster: Int32s
    """An id that is shared by the sites that make up one street or one place."""
    size: Float32s
    """About a road's length in metres, or the number of times that a place is mapped.

    The largest site of a cluster represents it.
    """
    points_e7: Int32s
    """Latitude and longitude, in units of 1e-7 degrees."""
    street: Int32s
    """The name of the road that the site is entered from."""
    number: Int32s
    """The house number of a named place."""
    first_house: Int32s
    """Site i has the rows `first_house[i]:first_house[i + 1]` of `Houses`."""
    first_junction: Int32s
    """Likewise, it marks each site's rows of `AddressIndex.site_junctions`."""


class Houses(NamedTuple):
    """Columns with a row for each house number, sorted by site and then by `value`.

    A range such as "20-24" has a row for each of its members.
    """

    value: Int32s
    """The leading digits, such as 12 for "12a"."""
    number: Int32s
    """The text id of the number as it is mapped."""
    is_interpolated: UInt8s
    """Whether the house is known only from an `addr:interpolation` line."""
    points_e7: Int32s


@stored(version=1)
class AddressIndex(NamedTuple):
    """All that the geocoder knows of an extract."""

    texts: Texts
    """Every name, number and postcode. A text id is a position in here, and text 0 is empty."""
    site_keys: Lexicon
    """Its targets are rows of `sites`."""
    area_keys: Lexicon
    """Its targets are areas. An area's id is the text id of its name."""
    postcode_keys: Lexicon
    """Its targets are the text ids of postcodes."""
    sites: Sites
    houses: Houses
    site_junctions: Int32s
    """The junctions on each site, as rows of `junction_points_e7`."""
    junction_points_e7: Int32s
    locales: Int32s
    """A row for each locale, with the ids of its areas, or 0 in a column where it has none."""
    area_flags: UInt8s
    """By text id, what is known of the area with that name: `SETTLEMENT` and the other bits."""

    def locale_of(self, site: int) -> list[int]:
        """The ids of the areas that a site lies in, by column."""
        areas: list[int] = self.locales[self.sites.locale.item(site)].tolist()
        return areas
