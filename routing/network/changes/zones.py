"""Roads that run through several of a user's shapes, which may have different values."""

import numpy as np
import shapely

from routing.network.changes.edge_index import EdgeParts
from routing.network.model import Network
from routing.support.arrays import Array, joined_ranges

# Neighbours that were drawn or projected separately may overlap by this share of the smaller one.
_SLIVER_SHARE = 0.01
# Two lines that follow a road end to end may both claim this much of it, as at a bend.
_SLIVER_M = 5


def _cut_at_overlaps(parts: EdgeParts) -> EdgeParts:
    """The same roads, cut so that any two parts are either the same or do not overlap."""
    if (parts.shares == 1).all():
        return parts
    bounds = np.column_stack(
        [np.tile(parts.edges, 2), np.append(parts.starts, parts.starts + parts.shares)]
    )
    cuts, cut_of_bound = np.unique(bounds.round(9), axis=0, return_inverse=True)
    first, last = cut_of_bound.reshape(2, -1)
    piece, fractions = joined_ranges(first, last - first), cuts[:, 1]
    return parts.take(np.arange(len(first)).repeat(last - first))._replace(
        starts=fractions[piece], shares=fractions[piece + 1] - fractions[piece]
    )


def shared_among_zones(network: Network, parts: EdgeParts, shapes: Array) -> EdgeParts:
    """Cut the parts at their overlaps, and give what two neighbouring shapes claim to the first.

    `shapes` are by row, with None for other roads. Where two rows really overlap, both keep the
    part, since different values are then a contradiction.
    """
    parts, is_repeat = _cut_at_overlaps(parts).sorted_with_repeats(-np.arange(len(shapes)))
    repeats = np.flatnonzero(is_repeat)
    if not len(repeats):
        return parts
    row_pairs, pair = np.unique(parts.rows[[repeats - 1, repeats]], axis=1, return_inverse=True)
    pair, shape_pairs = pair.ravel(), shapely.make_valid(shapes)[row_pairs]
    dimensions = shapely.get_dimensions(shape_pairs)
    common_area = shapely.area(shapely.intersection(*shape_pairs))
    is_sliver_area = common_area <= _SLIVER_SHARE * shapely.area(shape_pairs).min(axis=0)
    length_m = parts.shares[repeats] * network.edges.length_m[parts.edges[repeats]]
    is_sliver_line = np.bincount(pair, length_m) / 2 <= _SLIVER_M  # It has both directions.
    are_neighbours = np.where(
        (dimensions == 2).all(axis=0), is_sliver_area, (dimensions > 0).all(axis=0) & is_sliver_line
    )
    is_repeat[repeats[~are_neighbours[pair]]] = False
    return parts.take(~is_repeat)
