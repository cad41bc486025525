"""Numbers that a file gives for each of its links, such as capacities, which no search reads."""

from typing import NamedTuple

import numpy as np

from routing.network.model import Network, both_directions
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Float64s

# These are totals for a whole link, so the pieces of one that is cut share them.
_TOTALS = ("free_flow_time", "length", "toll")

LINK_COLUMNS = "link-columns"
"""The name of their artifact."""


@stored(version=1)
class LinkColumns(NamedTuple):
    """A table of numbers by way and direction, so that it still fits when edges are cut."""

    names: list[str]
    values: Float64s
    """A column for each name. Row `2 * way` is along that way, and the next row against it."""
    length_m: Float64s
    """By row, the length of the whole link."""

    def of_edges(self, network: Network, directed: Array) -> dict[str, Array]:
        """By name, the value on each of these directed edges. A user's new links have NaN."""
        rows = 2 * network.edges.way[directed >> 1] + (directed & 1)
        piece_m, link_m = network.edges.length_m[directed], _of_rows(self.length_m, rows)
        shares = np.divide(piece_m, link_m, out=np.ones(len(rows)), where=piece_m < link_m)
        return {
            name: column * shares if name in _TOTALS else column
            for name, column in zip(self.names, _of_rows(self.values, rows).T, strict=True)
        }

    def subset(self, ways: Array) -> "LinkColumns":
        """The columns for an excerpt of the network, which has only these ways."""
        rows = both_directions(ways)
        return LinkColumns(self.names, _of_rows(self.values, rows), _of_rows(self.length_m, rows))


def _of_rows(table: Array, rows: Array) -> Array:
    values = np.full((len(rows), *table.shape[1:]), np.nan)
    is_known = rows < len(table)
    values[is_known] = table[rows[is_known]]
    return values
