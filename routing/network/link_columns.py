"""Numbers that a file gives for each of its links, such as capacities, which no search reads."""

from typing import NamedTuple

import numpy as np

from routing.network.model import Network, both_directions
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Float64s


@stored(version=1)
class LinkColumns(NamedTuple):
    """A table of numbers by way and direction, so that it still fits when edges are cut."""

    names: list[str]
    values: Float64s
    """A column for each name. Row `2 * way` is along that way, and the next row against it."""

    def of_edges(self, network: Network, directed: Array) -> dict[str, Array]:
        """By name, the value on each of these directed edges. A user's new links have NaN."""
        values = self._of_rows(2 * network.edges.way[directed >> 1] + (directed & 1))
        return dict(zip(self.names, values.T, strict=True))

    def subset(self, ways: Array) -> "LinkColumns":
        """The columns for an excerpt of the network, which has only these ways."""
        return self._replace(values=self._of_rows(both_directions(ways)))

    def _of_rows(self, rows: Array) -> Array:
        values = np.full((len(rows), len(self.names)), np.nan)
        is_known = rows < len(self.values)
        values[is_known] = self.values[rows[is_known]]
        return values
