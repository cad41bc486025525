"""A user's demand between origins and targets, in whatever form it comes."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.network.changes.edge_values import plain_name
from routing.network.changes.selection import named_rows
from routing.support.arrays import Array

_LONG_COLUMNS = (
    ("origin", "origin_id", "from", "from_id", "o"),
    ("target", "target_id", "destination", "destination_id", "to", "to_id", "d"),
    ("demand", "trips", "flow", "volume", "count"),
)


class Trips(NamedTuple):
    """By position among the origins and the targets."""

    origins: Array
    targets: Array
    amounts: Array


def read_demand(demand: Any, origin_ids: pd.Index, target_ids: pd.Index) -> Array | Trips:
    """A matrix, which may be a view of one number, or a list of trips."""
    shape = len(origin_ids), len(target_ids)
    if isinstance(demand, pd.Series | pd.DataFrame) and _names_pairs(demand.index, origin_ids):
        demand = _as_long(demand)
    if isinstance(demand, pd.DataFrame):
        if found := long_columns(demand.columns):
            origins, targets, amounts = (demand.iloc[:, column] for column in found)
            return Trips(
                _positions(origin_ids, origins, "origin"),
                _positions(target_ids, targets, "target"),
                _amounts(amounts, demand.index),
            )
        return _grid_trips(demand, origin_ids, target_ids)
    if isinstance(demand, pd.Series):
        demand = _in_row_order(demand, origin_ids if shape[0] > 1 else target_ids)
    if hasattr(demand, "tocoo") and demand.shape == shape:  # SciPy's
        cells = demand.tocoo()
        return Trips(cells.row, cells.col, _amounts(cells.data, cells.row))

    amounts = _amounts(1 if demand is None else demand, origin_ids)
    if amounts.ndim == 0 or amounts.shape == shape:
        return np.broadcast_to(amounts, shape)
    if amounts.ndim == 1 and set(shape) <= {1, len(amounts)}:
        trips = np.arange(len(amounts))
        return Trips(trips % max(1, shape[0]), trips % max(1, shape[1]), amounts)
    raise InputError(
        f"demand has the shape {amounts.shape}, for {shape[0]:,} origins and "
        f"{shape[1]:,} targets. Give a row for each origin and a column for each target, "
        "one number for each pair of rows, or a table of origin, target and demand."
    )


def long_columns(header: Iterable[Any]) -> list[int] | None:
    """The positions of the origin, the target and the demand, if a table has such columns."""
    names = list(map(plain_name, header))
    found = [[names.index(name) for name in own if name in names] for own in _LONG_COLUMNS]
    if len(names) == 3 and found[0] and found[1]:  # then the third may be called anything
        found[2] = [column for column in range(3) if column not in (found[0][0], found[1][0])]
    return [own[0] for own in found] if all(found) else None


def _names_pairs(index: pd.Index, origin_ids: pd.Index) -> bool:
    return bool(index.nlevels == 2 and origin_ids.nlevels == 1)


def _as_long(demand: pd.Series | pd.DataFrame) -> pd.DataFrame:
    """The levels of its index are the origin and the target, in that order unless they say."""
    table = demand.to_frame("demand") if isinstance(demand, pd.Series) else demand
    if not long_columns([*table.index.names, *table.columns]):
        table = table.rename_axis(["origin", "target"])
    return table.reset_index(allow_duplicates=True)


def _grid_trips(grid: pd.DataFrame, origin_ids: pd.Index, target_ids: pd.Index) -> Trips:
    """A blank, as a pivot leaves them, is no demand."""
    if grid.select_dtypes("number").shape != grid.shape and not grid.index.isin(origin_ids).any():
        raise InputError(
            f"The demand has the columns {quoted(list(grid.columns))}. Name them origin, target "
            "and demand, or give origins as its index and targets as its columns."
        )
    rows = _positions(origin_ids, grid.index, "origin")
    columns = _positions(target_ids, grid.columns, "target")
    amounts = _amounts(grid.fillna(0), grid.index)
    row, column = np.nonzero(amounts)
    return Trips(rows[row], columns[column], amounts[row, column])


def _in_row_order(demand: pd.Series, ids: pd.Index) -> pd.Series:
    """By its labels if it has just these, as after sorting. Otherwise its order counts."""
    has_same_labels = len(demand) == len(ids) and ids.is_unique and ids.isin(demand.index).all()
    return demand.reindex(ids) if has_same_labels else demand


def _positions(ids: pd.Index, labels: Any, role: str) -> Array:
    if not ids.is_unique:
        raise InputError(f"Some {role}s have the same id, so the demand cannot name them.")
    found = ids.get_indexer(labels)
    if (found < 0).any() and (as_text := ids.astype(str)).is_unique:  # a file's header is text
        found = np.where(found < 0, as_text.get_indexer(pd.Index(labels).astype(str)), found)
    if (found < 0).any():
        raise InputError(
            f"The demand names {role}s that were not given: {named_rows(list(labels), found < 0)}. "
            f"The {role}s go by their index, or else by position, and begin "
            f"{quoted(ids[:3].tolist())}."
        )
    return np.asarray(found)


def _amounts(values: Any, labels: Any) -> Array:
    try:
        amounts = np.asarray(values, float)
    except (TypeError, ValueError):
        raise InputError(f"demand is {quoted(values)}. Give numbers.") from None
    if not (is_good := np.isfinite(amounts) & (amounts >= 0)).all():
        by_row = np.atleast_1d(is_good)
        is_bad = ~np.asarray(by_row.reshape(len(by_row), -1).all(axis=1))
        rows = named_rows(labels if len(labels) == len(is_bad) else range(len(is_bad)), is_bad)
        raise InputError(f"demand is missing or negative in the rows {rows}. Give 0 for none.")
    return amounts
