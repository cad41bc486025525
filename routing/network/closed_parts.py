"""The parts of edges that a user's shapes close or avoid.

No path can pass along an edge that has such a part, so searches see the whole edge as closed. But a
trip may still start or end on the rest of it, and the seeds of a search consult this table.
"""

from typing import NamedTuple

import numpy as np

from routing.search.graph import INFINITY
from routing.support.arrays import Array, Bools, Float64s, Int64s, matching_pairs
from routing.support.jit import helper, signed


class ClosedParts(NamedTuple):
    """Every field is by part. Each is listed for both directions, and parts may overlap."""

    edge: Int64s
    """The directed edge, in ascending order."""
    start: Float64s
    """Like `end`, a share of that directed edge's length."""
    end: Float64s
    is_avoided: Bools
    """Whether the end of a trip moves off it."""
    open_weight: Int64s
    """What the whole directed edge would weigh without its closed parts. It may be INFINITY."""

    @classmethod
    def both_ways(
        cls, edges: Array, starts: Array, ends: Array, is_avoided: Array
    ) -> "ClosedParts":
        """From undirected edges and fractions along them. `with_closed_parts` sets the weights."""
        no_weights = np.full(len(edges), INFINITY)
        along = cls(2 * edges.astype(np.int64), starts, ends, is_avoided, no_weights)
        return along.joined(along._replace(edge=along.edge + 1, start=1 - ends, end=1 - starts))

    def joined(self, other: "ClosedParts") -> "ClosedParts":
        parts = ClosedParts._make(map(np.concatenate, zip(self, other, strict=True)))
        return parts.take(np.argsort(parts.edge, kind="stable"))

    def take(self, indexes: Array) -> "ClosedParts":
        """Only the parts that these indexes, or this mask, pick."""
        return ClosedParts._make(column[indexes] for column in self)

    def next_closed_share(self, edges: Array, shares: Array) -> Array:
        """Where travel from a share of each directed edge first meets a part, or else infinity."""
        closed_shares = np.full(len(edges), np.inf)
        candidates = np.flatnonzero(np.isin(edges, self.edge))
        candidate, part = matching_pairs(edges[candidates], self.edge)
        row = candidates[candidate]
        is_ahead = shares[row] <= self.end[part]
        np.minimum.at(closed_shares, row[is_ahead], self.start[part[is_ahead]])
        return np.asarray(np.maximum(closed_shares, shares))

    def on_pieces(self, stretches: Array, piece_edges: Array) -> "ClosedParts":
        """The same parts once some edges are cut into pieces.

        Args:
            stretches: By piece, a STRETCH record of where it lies along its old edge's points.
            piece_edges: By piece, its number as an undirected edge.
        """
        part, piece = matching_pairs(self.edge, stretches["edge"].astype(np.int64))
        offsets, shares = stretches["start"][piece], (stretches["end"] - stretches["start"])[piece]
        starts, ends = (self.start[part] - offsets) / shares, (self.end[part] - offsets) / shares
        overlaps = (starts <= 1) & (ends >= 0)
        on_pieces = ClosedParts.both_ways(
            piece_edges[piece[overlaps]],
            starts[overlaps].clip(0, 1),
            ends[overlaps].clip(0, 1),
            self.is_avoided[part[overlaps]],
        )
        return self.take(~np.isin(self.edge >> 1, stretches["edge"] >> 1)).joined(on_pieces)


NO_CLOSED_PARTS = ClosedParts(
    np.zeros(0, np.int64), np.zeros(0), np.zeros(0), np.zeros(0, bool), np.zeros(0, np.int64)
)


@helper
def first_part(parts: ClosedParts, edge: int) -> int:
    """Where the parts of a directed edge begin. They end where those of the next edge begin."""
    # This is np.searchsorted, which would take much longer to compile.
    low, high = signed(0), len(parts.edge)
    while low < high:
        middle = (low + high) >> 1
        if parts.edge[middle] < edge:
            low = middle + 1
        else:
            high = middle
    return low
