"""Where traffic keeps to the left."""

import numpy as np

from routing.support.arrays import Array
from routing.support.sphere import E7

_LEFT = (
    "AG AI AU BB BD BM BN BS BT BW CC CK CX CY DM FJ FK GB GD GG GY HK ID IE IM IN JE JM JP KE KI "
    "KN KY LC LK LS MO MS MT MU MV MW MY MZ NA NF NP NR NU NZ PG PK PN SB SC SG SH SR SZ TC TH TK "
    "TL TO TT TV TZ UG VC VG VI WS ZA ZM ZW"
)
# South, west, north and east of all that. Elsewhere the gazetteer need not be loaded.
_REGIONS_DEG = np.array(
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
_CELL_E7 = E7 // 50


def keeps_left(points_e7: Array) -> Array:
    """By the country of the nearest town."""
    is_left = np.zeros(len(points_e7), bool)
    lat, lon = points_e7.T
    for south, west, north, east in _REGIONS_DEG * E7:
        is_left |= (lat >= south) & (lat <= north) & (lon >= west) & (lon <= east)
    if is_left.any():
        from routing.geocode.towns import countries

        cells, cell = np.unique(points_e7[is_left] // _CELL_E7, axis=0, return_inverse=True)
        lat_deg, lon_deg = (cells.T + 0.5) * _CELL_E7 / E7
        is_left[is_left] = np.isin(countries(lat_deg, lon_deg), _LEFT.split())[cell.ravel()]
    return is_left
