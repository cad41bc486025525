"""Which side of the road traffic keeps to, judged by the country."""

import numpy as np

from routing.profiles.countries import countries, lookup_cells
from routing.support.arrays import Array
from routing.support.sphere import E7

# The ISO 3166 codes of the countries where traffic keeps to the left.
_LEFT_HAND_COUNTRIES = (
    "AG AI AU BB BD BM BN BS BT BW CC CK CX CY DM FJ FK GB GD GG GY HK ID IE IM IN JE JM JP KE KI "
    "KN KY LC LK LS MO MS MT MU MV MW MY MZ NA NF NP NR NU NZ PG PK PN SB SC SG SH SR SZ TC TH TK "
    "TL TO TT TV TZ UG VC VG VI WS ZA ZM ZW"
)
# Boxes around all those countries, as south, west, north and east. For a point outside them, the
# list of towns need not be loaded.
_BOXES_DEG = np.array(
    [
        (49, -11, 61, 2),  # the British Isles
        (35.7, 14, 36.2, 14.7),  # Malta
        (34.4, 32, 35.8, 34.7),  # Cyprus
        (-38, -15, 5.5, 64),  # southern and eastern Africa
        (-56, 60, 37.5, 180),  # from Pakistan to New Zealand
        (24, 122, 46, 154),  # Japan
        (-26, -180, 5, -124),  # Polynesia
        (1, -82, 33, -53),  # the Caribbean and Guyana
        (-53, -62, -51, -57),  # the Falklands
    ]
)


def keeps_left(points_e7: Array) -> Array:
    """For each point, whether traffic keeps to the left in the country of the nearest town."""
    is_in_box = np.zeros(len(points_e7), bool)
    lat, lon = points_e7.T
    for south, west, north, east in _BOXES_DEG * E7:
        is_in_box |= (lat >= south) & (lat <= north) & (lon >= west) & (lon <= east)
    is_left = np.zeros(len(points_e7), bool)
    if is_in_box.any():
        cells_deg, cell_of_point = lookup_cells(points_e7[is_in_box])
        is_cell_left = np.isin(countries(*cells_deg.T), _LEFT_HAND_COUNTRIES.split())
        is_left[is_in_box] = is_cell_left[cell_of_point]
    return is_left
