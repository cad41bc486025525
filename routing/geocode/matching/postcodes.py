"""Where a postcode lies, judging by the addresses that have it."""

from collections.abc import Collection, Iterator

import numpy as np

from routing.geocode.index import POSTCODE_COLUMN, AddressIndex
from routing.support.sphere import E7, to_xyz_m

_REACH_M = 30_000  # further off, the same digits are another country's postcode, or a mistake
_MIN_SHARE = 0.2  # a group with a smaller share of the addresses is taken for a mistake


def central_sites(index: AddressIndex, postcodes: Collection[int]) -> Iterator[int]:
    """The site in the middle of each area where a good share of the postcodes' addresses lie."""
    has_postcode = np.isin(index.locales[:, POSTCODE_COLUMN], list(postcodes))
    sites = np.flatnonzero(has_postcode[index.sites.locale])
    xyz_m = to_xyz_m(index.sites.points_e7[sites] / E7)
    weights = 1 + index.sites.first_house[sites + 1] - index.sites.first_house[sites]
    least_weight = _MIN_SHARE * weights.sum()
    # Each round takes the sites around the one with the most houses as a group.
    while len(sites):
        is_near = np.linalg.norm(xyz_m - xyz_m[weights.argmax()], axis=1) < _REACH_M
        if weights[is_near].sum() >= least_weight:
            middle_m = np.average(xyz_m[is_near], axis=0, weights=weights[is_near])
            yield sites.item(np.linalg.norm(xyz_m - middle_m, axis=1).argmin())
        sites, xyz_m, weights = sites[~is_near], xyz_m[~is_near], weights[~is_near]
