"""A user's demand between origins and targets, in whatever form it comes."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.engine.engine import Engine
from routing.errors import InputError, quoted
from routing.io.tables.demand_files import demand_columns, read_demand_file
from routing.io.tables.locations import as_rows, ids_of, is_table_path, is_trips_file
from routing.io.tables.numbers import read_numbers
from routing.network.changes.selection import describe_rows
from routing.place import Node
from routing.storage.files import existing_file
from routing.support.arrays import Array


class TripDemand(NamedTuple):
    """A list of trips. Their ends are positions among the origins and among the targets."""

    origins: Array
    targets: Array
    amounts: Array

    @classmethod
    def none(cls) -> "TripDemand":
        return cls(np.zeros(0, int), np.zeros(0, int), np.zeros(0))

    @classmethod
    def joined(cls, parts: Iterable["TripDemand"]) -> "TripDemand":
        return cls._make(map(np.concatenate, zip(cls.none(), *parts, strict=True)))


class DemandMatrix(NamedTuple):
    cells: Any
    """Origins by targets: a NumPy array, which may be a view of one number, or a sparse one."""

    @classmethod
    def of(cls, demand: Array | TripDemand, shape: tuple[int, int]) -> "DemandMatrix":
        if isinstance(demand, TripDemand):
            from scipy.sparse import csr_array

            return cls(csr_array((demand.amounts, (demand.origins, demand.targets)), shape=shape))
        return cls(demand)

    def block(self, origins: Array, targets: Array) -> Array:
        """A dense copy of the demand between two unbroken runs of positions."""
        cells = self.cells[origins[0] : origins[-1] + 1, targets[0] : targets[-1] + 1]
        return np.array(cells.toarray() if hasattr(cells, "toarray") else cells, order="C")


def with_zones(engine: Engine, origins: Any, targets: Any, demand: Any) -> tuple[Any, Any, Any]:
    """The origins, targets and demand of a query, with a TNTP trips file read into them.

    Without origins, its zones are the nodes of the same numbers.
    """
    if not is_trips_file(demand):
        if origins is None:
            raise InputError("There are no origins.", "Give them, or a TNTP trips file as demand.")
        return origins, targets, demand

    from routing.importers.tntp.reader import read_trips

    trips = read_trips(existing_file(demand))
    if origins is None:
        origins = list(map(Node, trips.zones.tolist()))
    table = {"origin": trips.origins, "target": trips.targets, "demand": trips.amounts}
    if targets is not None:
        targets = _by_zone(engine, targets, trips.targets)
    return _by_zone(engine, origins, trips.origins), targets, pd.DataFrame(table)


def _by_zone(engine: Engine, locations: Any, zones: Array) -> Any:
    """The locations under the numbers of zones: their ids, else their nodes', else 1, 2, 3..."""
    rows, ids = as_rows(locations), ids_of(locations)
    has_ids = ids is not None and not isinstance(ids, pd.RangeIndex)
    if has_ids and set(map(str, np.unique(zones))) <= set(map(str, ids)):
        return locations
    nodes = [engine.node_named(row) if isinstance(row, str) else row for row in rows]
    if all(isinstance(node, Node) for node in nodes):
        return pd.Series(nodes, [node.id for node in nodes if node], object)
    if has_ids:
        return locations
    numbers = pd.RangeIndex(1, len(rows) + 1)
    return pd.Series(list(rows), numbers) if ids is None else locations.set_axis(numbers)


def read_demand(demand: Any, origin_ids: pd.Index, target_ids: pd.Index) -> Array | TripDemand:
    """Check a user's demand, and give it as a matrix or as a list of trips."""
    shape = len(origin_ids), len(target_ids)
    if is_table_path(demand):
        demand = read_demand_file(demand, target_ids)
    if isinstance(demand, pd.Series | pd.DataFrame) and _names_pairs(demand.index, origin_ids):
        demand = _as_long(demand)
    if isinstance(demand, pd.DataFrame):
        if positions := demand_columns(demand.columns):
            origins, targets, amounts = (demand.iloc[:, column] for column in positions)
            return TripDemand(
                _positions(origin_ids, origins, "origin"),
                _positions(target_ids, targets, "target"),
                _amounts(read_numbers(amounts, "demand"), demand.index),
            )
        return _grid_trips(demand, origin_ids, target_ids)
    if isinstance(demand, pd.Series):
        demand = _in_row_order(demand, origin_ids if shape[0] > 1 else target_ids)
    if hasattr(demand, "tocoo") and demand.shape == shape:  # This is a sparse matrix of SciPy.
        cells = demand.tocoo()
        return TripDemand(cells.row, cells.col, _amounts(cells.data, cells.row))

    amounts = _amounts(1 if demand is None else demand, origin_ids)
    if amounts.ndim == 0 or amounts.shape == shape:
        return np.broadcast_to(amounts, shape)
    if amounts.ndim == 1 and set(shape) <= {1, len(amounts)}:
        trips = np.arange(len(amounts))
        return TripDemand(trips % max(1, shape[0]), trips % max(1, shape[1]), amounts)
    raise InputError(
        f"demand has the shape {amounts.shape}, for {shape[0]:,} origins and {shape[1]:,} targets.",
        "Give a row for each origin and a column for each target, one number for each pair of "
        "rows, or a table of origin, target and demand.",
    )


def _names_pairs(index: pd.Index, origin_ids: pd.Index) -> bool:
    return bool(index.nlevels == 2 and origin_ids.nlevels == 1)


def _as_long(demand: pd.Series | pd.DataFrame) -> pd.DataFrame:
    """The levels of its index are the origin and the target, in that order unless they say."""
    table = demand.to_frame("demand") if isinstance(demand, pd.Series) else demand
    if not demand_columns([*table.index.names, *table.columns]):
        table = table.rename_axis(["origin", "target"])
    return table.reset_index(allow_duplicates=True)


def _grid_trips(grid: pd.DataFrame, origin_ids: pd.Index, target_ids: pd.Index) -> TripDemand:
    """The trips of a table of origins by targets. A blank, as a pivot leaves, is no demand."""
    if grid.select_dtypes("number").shape != grid.shape and not grid.index.isin(origin_ids).any():
        raise InputError(
            f"The demand has the columns {quoted(list(grid.columns))}.",
            "Name them origin, target and demand, or give origins as its index and targets as "
            "its columns.",
        )
    rows = _positions(origin_ids, grid.index, "origin")
    columns = _positions(target_ids, grid.columns, "target")
    amounts = _amounts(grid.fillna(0), grid.index)
    row, column = np.nonzero(amounts)
    return TripDemand(rows[row], columns[column], amounts[row, column])


def _in_row_order(demand: pd.Series, ids: pd.Index) -> pd.Series:
    """A Series goes by its labels if it has just these, as after sorting, or else by its order."""
    has_same_labels = len(demand) == len(ids) and ids.is_unique and ids.isin(demand.index).all()
    return demand.reindex(ids) if has_same_labels else demand


def _positions(ids: pd.Index, labels: Any, role: str) -> Array:
    if not ids.is_unique:
        raise InputError(f"Some {role}s have the same id, so the demand cannot name them.")
    positions = ids.get_indexer(labels)
    if (positions < 0).any() and (as_text := ids.astype(str)).is_unique:  # A file's header is text.
        positions = np.where(
            positions < 0, as_text.get_indexer(pd.Index(labels).astype(str)), positions
        )
    if (positions < 0).any():
        unknown = describe_rows(list(labels), positions < 0)
        raise InputError(
            f"The demand names {role}s that were not given: {unknown}.",
            f"The {role}s go by their index, or else by position, and begin "
            f"{quoted(ids[:3].tolist())}.",
        )
    return np.asarray(positions)


def _amounts(values: Any, labels: Any) -> Array:
    try:
        amounts = np.asarray(values, float)
    except (TypeError, ValueError):
        raise InputError(f"demand is {quoted(values)}.", "Give numbers.") from None
    if not (is_good := np.isfinite(amounts) & (amounts >= 0)).all():
        by_row = np.atleast_1d(is_good)
        is_bad = ~np.asarray(by_row.reshape(len(by_row), -1).all(axis=1))
        rows = describe_rows(labels if len(labels) == len(is_bad) else range(len(is_bad)), is_bad)
        raise InputError(f"demand is missing or negative in the rows {rows}.", "Give 0 for none.")
    # A result reads its demand again later, by when the user may have changed their array. A view
    # that repeats its numbers could be too large to copy.
    return amounts if 0 in amounts.strides else amounts.copy()
