"""What a network of GIS lines keeps of its source: the user's table, and how the lines joined."""

from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np

from routing.network.model import Network
from routing.search.graph import NONE
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Bools, Int32s, UInt8s

LINE_FEATURES = "line-features"
"""The name of the artifact."""

NEAR_MISS = np.dtype(
    [
        ("lat_e7", "<i4"),
        ("lon_e7", "<i4"),
        ("row", "<i4"),  # the feature that ends there
        ("other_row", "<i4"),  # the feature that it misses
        ("gap_m", "<f4"),
        ("joins_parts", "?"),  # whether the two are in separate parts of the network
    ]
)
"""A dead end that lies close to another line."""


class Connectivity(NamedTuple):
    """How the roads hang together. `LineReport` explains the fields."""

    part_count: int
    largest_part_share: float
    one_way_trap_share: float
    tolerance_m: float
    near_miss_limit_m: float
    near_misses: Annotated[Array, NEAR_MISS]


@stored(version=1)
class LineFeatures(NamedTuple):
    """The features from which a network was built."""

    table: UInt8s
    """Their index and their columns, as an Arrow IPC stream. The index comes first."""
    names: list[str]
    """What the table's columns are called. The index may share a name with another."""
    index_count: int
    """How many of the table's columns are the index."""
    way_rows: Int32s
    """By way, the rows of the table for its two directions. Ways that were added have none."""
    has_assumed_speed: Bools
    """By row, whether a motor vehicle's speed on it is the profile's, for want of the table's."""
    columns: dict[str, list[str]]
    """The names of the columns that were used, by what they gave."""
    connectivity: Connectivity
    notices: list[str]
    """What the user is told on loading."""


def packed_table(table: Any) -> Array:
    """A pyarrow Table as `LineFeatures.table`."""
    import pyarrow as pa

    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return np.frombuffer(sink.getvalue(), np.uint8)


class FeatureColumns:
    """Looks up the user's index and columns for ways."""

    def __init__(self, features: LineFeatures) -> None:
        self.features = features

    def __reduce__(self) -> tuple[Any, ...]:
        return FeatureColumns, (self.features,)

    def of_ways(self, ways: Array, directions: Array) -> Any:
        """A DataFrame with a row for each of these ways, in the direction 0 or 1."""
        return self.of_rows(self._rows_of(ways)[np.arange(len(ways)), directions])

    def length_shares(self, network: Network, directed: Array) -> Array:
        """The share that each of these directed edges has in those of its feature and direction."""
        ways, length_m = network.edges.way[directed >> 1], network.edges.length_m[directed]
        rows = self._rows_of(ways)[np.arange(len(ways)), directed & 1]
        group = np.where(rows == NONE, -1 - np.arange(len(rows)), 2 * rows + (directed & 1))
        group = np.unique(group, return_inverse=True)[1]
        total_m = np.bincount(group, length_m)[group]
        return np.asarray(np.divide(length_m, total_m, out=np.ones(len(rows)), where=total_m > 0))

    def have_assumed_speeds(self, ways: Array, directions: Array) -> Array:
        """Whether the table gave no speed for each of these ways, in the direction 0 or 1."""
        rows = self._rows_of(ways)[np.arange(len(ways)), directions]
        is_assumed = rows != NONE
        is_assumed[is_assumed] = self.features.has_assumed_speed[rows[is_assumed]]
        return np.asarray(is_assumed)

    def of_rows(self, rows: Array) -> Any:
        """A DataFrame of these rows of the table. One that is NONE is empty."""
        import pyarrow as pa

        cells = self._table.take(pa.array(rows, mask=rows == NONE))
        return cells.to_pandas().set_axis(self.features.names, axis=1)

    def subset(self, ways: Array) -> "FeatureColumns":
        """The columns for an excerpt of the network, which has only these ways."""
        way_rows = self._rows_of(ways)
        rows = np.unique(way_rows[way_rows != NONE])
        connectivity = self.features.connectivity
        return FeatureColumns(
            self.features._replace(
                table=packed_table(self._table.take(rows)),
                way_rows=np.where(way_rows == NONE, NONE, rows.searchsorted(way_rows)),
                has_assumed_speed=self.features.has_assumed_speed[rows],
                connectivity=connectivity._replace(near_misses=connectivity.near_misses[:0]),
            )
        )

    @cached_property
    def _table(self) -> Any:
        import pyarrow as pa

        return pa.ipc.open_stream(pa.py_buffer(self.features.table)).read_all()

    def _rows_of(self, ways: Array) -> Array:
        way_rows = self.features.way_rows
        return np.where(ways[:, None] < len(way_rows), way_rows.take(ways, 0, mode="clip"), NONE)
