"""The parts of edges that a user's shapes close or avoid.

No path can pass along an edge that has such a part, so searches see the whole edge as closed. But a
trip may still start or end on the rest of it, and the seeds of a search consult this table. It is
sorted by directed edge, and parts may overlap. Each part is listed for both directions, unless it
is closed only at some hours.
"""

import numpy as np

from routing.support.arrays import Array, matching_pairs
from routing.support.jit import helper, signed

CLOSED_PART = np.dtype(
    [
        ("edge", "<i8"),  # the directed edge
        ("start", "<f8"),
        ("end", "<f8"),
        # What the whole directed edge would weigh without its closed parts. It may be INFINITY.
        ("open_weight", "<i8"),
        ("is_avoided", "?"),  # whether the end of a trip moves off it
    ]
)
"""A directed edge, closed from the share `start` of its length to the share `end`."""

NO_CLOSED_PARTS: Array = np.zeros(0, CLOSED_PART)


def parts_both_ways(edges: Array, starts: Array, ends: Array, is_avoided: Array | bool) -> Array:
    """The table for fractions of undirected edges. `with_closed_parts` adds the weights."""
    along, against = np.zeros((2, len(edges)), CLOSED_PART)
    along["edge"], along["start"], along["end"] = 2 * edges, starts, ends
    against["edge"], against["start"], against["end"] = 2 * edges + 1, 1 - ends, 1 - starts
    along["is_avoided"] = against["is_avoided"] = is_avoided
    return joined_parts(along, against)


def joined_parts(first: Array, second: Array) -> Array:
    """One table with the parts of two."""
    if not len(second):
        return first
    parts = np.append(first, second)
    return parts[np.argsort(parts["edge"], kind="stable")]


def mirrored(parts: Array) -> Array:
    """A table of closed parts or of sections, as a backward search meets them."""
    opposite = parts[::-1].copy()
    opposite["edge"] ^= 1
    opposite["start"], opposite["end"] = 1 - opposite["end"], 1 - opposite["start"]
    return opposite[np.argsort(opposite["edge"], kind="stable")]


def next_closed_share(parts: Array, edges: Array, shares: Array) -> Array:
    """Where travel from a share of each directed edge first meets a part, or else infinity."""
    closed_shares = np.full(len(edges), np.inf)
    candidates = np.flatnonzero(np.isin(edges, parts["edge"]))
    candidate, part = matching_pairs(edges[candidates], parts["edge"])
    row = candidates[candidate]
    is_ahead = shares[row] <= parts["end"][part]
    np.minimum.at(closed_shares, row[is_ahead], parts["start"][part[is_ahead]])
    return np.asarray(np.maximum(closed_shares, shares))


def parts_on_pieces(parts: Array, stretches: Array, piece_edges: Array) -> Array:
    """The same parts once some edges are cut into pieces.

    Args:
        parts: The table for the old edges.
        stretches: By piece, a STRETCH record of where it lies along its old edge's points.
        piece_edges: By piece, its number as an undirected edge.
    """
    part, piece = matching_pairs(parts["edge"], stretches["edge"])
    offsets, shares = stretches["start"][piece], (stretches["end"] - stretches["start"])[piece]
    starts, ends = ((parts[bound][part] - offsets) / shares for bound in ("start", "end"))
    overlaps = (starts <= 1) & (ends >= 0)
    on_pieces = parts_both_ways(
        piece_edges[piece[overlaps]],
        starts[overlaps].clip(0, 1),
        ends[overlaps].clip(0, 1),
        parts["is_avoided"][part[overlaps]],
    )
    return joined_parts(parts[~np.isin(parts["edge"] >> 1, stretches["edge"] >> 1)], on_pieces)


@helper
def first_part(parts: Array, edge: int) -> int:
    """Where the parts of a directed edge begin. They end where those of the next edge begin."""
    # This is np.searchsorted, which would take much longer to compile.
    low, high = signed(0), len(parts)
    while low < high:
        middle = (low + high) >> 1
        if parts[middle].edge < edge:
            low = middle + 1
        else:
            high = middle
    return low
