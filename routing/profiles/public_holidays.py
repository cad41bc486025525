"""The public holidays and the weekend of a place, from the package holidays."""

import functools
import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from anyascii import anyascii

from routing.profiles.countries import administrative_areas, lookup_cells
from routing.support.arrays import Array

if TYPE_CHECKING:
    import holidays

_KIND_OF_AREA = re.compile(
    r"^(?:City state|State of|Region of) | (?:Department|District|Province|Region|State)$"
)
# The codes of the states and counties that GeoNames calls by a name which holidays does not know.
_SUBDIVISIONS = {
    "AR": {"Buenos Aires F.D.": "C"},
    "AT": {
        "Carinthia": "2", "Lower Austria": "3", "Upper Austria": "4", "Styria": "6", "Tyrol": "7",
        "Vienna": "9",
    },
    "BA": {"Federation of B&H": "BIH", "Srpska": "SRP", "Brčko": "BRC"},
    "BR": {"Federal District": "DF"},
    "CH": {
        "Basel-City": "BS", "Geneva": "GE", "Grisons": "GR", "Lucerne": "LU", "Saint Gallen": "SG",
    },
    "DE": {
        "Bavaria": "BY", "Hesse": "HE", "Lower Saxony": "NI", "North Rhine-Westphalia": "NW",
        "Saxony": "SN", "Saxony-Anhalt": "ST", "Thuringia": "TH",
    },
    "ES": {
        "Andalusia": "AN", "Balearic Islands": "IB", "Basque Country": "PV", "Canary Islands": "CN",
        "Castille and León": "CL", "Castille-La Mancha": "CM", "Catalonia": "CT", "Navarre": "NC",
        "Valencia": "VC",
    },
    "FR": {"Bas-Rhin": "6AE", "Haut-Rhin": "6AE", "Moselle": "57"},
    "IN": {"Andaman and Nicobar": "AN", "Laccadives": "LD"},
    "IT": {"Bolzano": "BZ"},
    "MY": {"Penang": "07", "Kuala Lumpur": "14", "Labuan": "15", "Putrajaya": "16"},
    "NZ": {"Manawatu-Wanganui": "MWT"},
    "PT": {"Lisbon": "11", "Azores": "20", "Madeira": "30"},
}  # fmt: skip


class HolidayRegion(NamedTuple):
    """An area with one calendar of holidays."""

    country: str
    """Its ISO 3166-1 code, such as "DE"."""
    subdivision: str | None
    """The code of its state, such as "BY", or None if only the country's holidays are known."""
    lat: float
    lon: float
    """A point in it, which decides the seasons and the hours of daylight."""

    @property
    def calendar(self) -> "holidays.HolidayBase":
        """Its holidays, which `date in calendar` tests, and its `weekend`."""
        return _calendar(self.country, self.subdivision)


def regions_at(
    points_e7: Array, known_areas: Sequence[Sequence[str] | None] = ()
) -> list[HolidayRegion]:
    """The region of each of one or more points. Its lat and lon are the median of its points.

    `known_areas` has, by point, its country, state and county, or None for the nearest town's.
    """
    cells_deg, cell_of_point = lookup_cells(points_e7)
    area_by_cell = administrative_areas(*cells_deg.T)
    areas = [
        area or area_by_cell[cell]
        for cell, area in zip_longest(cell_of_point.tolist(), known_areas)
    ]
    codes = [(area[0], _subdivision(*area)) for area in areas]
    regions = {}
    for code in set(codes):
        cells_inside = np.unique(cell_of_point[[other == code for other in codes]])
        regions[code] = HolidayRegion(*code, *np.median(cells_deg[cells_inside], axis=0).tolist())
    return [regions[code] for code in codes]


@functools.cache
def _subdivision(country: str, state: str, county: str) -> str | None:
    """The code by which holidays knows a state or a county, if it does."""
    codes = _SUBDIVISIONS.get(country, {})
    aliases = _calendar(country, None).subdivisions_aliases
    code_by_name = {anyascii(name).lower(): code for name, code in aliases.items()}
    plain_name = anyascii(_KIND_OF_AREA.sub("", state)).lower()
    return codes.get(county) or codes.get(state) or code_by_name.get(plain_name)


@functools.cache
def _calendar(country: str, subdivision: str | None) -> "holidays.HolidayBase":
    import holidays

    return holidays.country_holidays(country, subdiv=subdivision)
