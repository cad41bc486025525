"""The parts of edges that a user closes or avoids.

No path can pass along an edge that has such a part, so searches see the whole edge as closed. But a
trip may still start or end on the rest of it, and the seeds of a search consult this table. It is
sorted by directed edge, and parts may overlap. Avoided parts are listed for both directions.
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


def directed_parts(edges: Array, starts: Array, ends: Array) -> Array:
    """The table for shares of directed edges. `with_closed_parts` adds the weights."""
    parts = np.zeros(len(edges), CLOSED_PART)
    parts["edge"], parts["start"], parts["end"] = edges, starts, ends
    return joined_parts(NO_CLOSED_PARTS, parts)


def parts_both_ways(edges: Array, starts: Array, ends: Array, is_avoided: bool) -> Array:
    """The same for fractions of undirected edges."""
    along = directed_parts(2 * edges, starts, ends)
    along["is_avoided"] = is_avoided
    return joined_parts(along, mirrored(along))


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


def parts_on_pieces(parts: Array, old_edges: Array, starts: Array, ends: Array) -> Array:
    """The table for new directed edges, which are these parts of old ones."""
    piece, part = matching_pairs(old_edges, parts["edge"])
    new = parts[part]
    new["edge"] = piece
    for bound in ("start", "end"):
        new[bound] = (new[bound] - starts[piece]) / (ends[piece] - starts[piece])
    new = new[(new["start"] <= 1) & (new["end"] >= 0)]
    new["start"], new["end"] = new["start"].clip(0, 1), new["end"].clip(0, 1)
    return joined_parts(NO_CLOSED_PARTS, new)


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
