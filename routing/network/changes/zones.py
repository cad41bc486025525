"""Roads that cross the border between two polygons with different speeds or costs."""

import numpy as np
import shapely

from routing.network.changes.edge_index import EdgeParts
from routing.network.model import Network
from routing.network.shapes import lines, linestrings, stretches_of
from routing.support.arrays import Array, matching_pairs

# Neighbours that were drawn or projected separately may overlap by this share of the smaller one.
_SLIVER_SHARE = 0.01


def shared_among_zones(network: Network, parts: EdgeParts, shapes: Array) -> EdgeParts:
    """Divide each edge that several polygons touch among those, by its length within each.

    `shapes` are by row. An edge stays whole if its polygons overlap, since that is a contradiction.
    """
    is_area = shapely.get_dimensions(shapes)[parts.rows] == 2
    area_counts = np.bincount(parts.edges, is_area)[parts.edges]
    shared = np.flatnonzero(
        (area_counts > 1) & (area_counts == np.bincount(parts.edges)[parts.edges])
    )
    if not len(shared):
        return parts
    areas = shapely.make_valid(shapes)
    shared = shared[~_has_overlapping_areas(parts.take(shared), areas)]
    if not len(shared):
        return parts
    edges, near_lon = parts.edges[shared], shapely.bounds(areas[parts.rows[shared[0]]])[0]
    roads = linestrings(*lines(network.shapes, stretches_of(edges)), near_lon)
    inside_deg = shapely.length(shapely.intersection(roads, areas[parts.rows[shared]])) + 1e-15
    shares, starts = parts.shares.copy(), parts.starts.copy()
    shares[shared] = inside_deg / np.bincount(edges, inside_deg)[edges]
    # Parts with equal starts and shares would count as one, so they are laid end to end.
    in_order = shared[np.argsort(edges, kind="stable")]
    starts[in_order] = (np.cumsum(shares[in_order]) - shares[in_order]) % 1
    return parts._replace(starts=starts, shares=shares).take(shares > 1e-6)


def _has_overlapping_areas(parts: EdgeParts, areas: Array) -> Array:
    """By part, whether any two of the areas that touch its edge overlap."""
    first, second = matching_pairs(parts.edges, parts.edges)
    first, second = first[first < second], second[first < second]
    row_pairs, pair = np.unique(parts.rows[[first, second]], axis=1, return_inverse=True)
    common = shapely.area(shapely.intersection(*areas[row_pairs]))
    overlaps = common > _SLIVER_SHARE * shapely.area(areas[row_pairs]).min(axis=0)
    return np.isin(parts.edges, parts.edges[first[overlaps[pair.ravel()]]])
