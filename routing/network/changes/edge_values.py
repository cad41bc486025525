"""A user's speeds, costs or factors, in whatever form they come, matched to edges."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import EdgeIndex, EdgeParts
from routing.network.changes.selection import EDGE_INDEX, checked_edges, describe_rows, select
from routing.network.weights import Weights
from routing.search.graph import INFINITY
from routing.support.arrays import Array

SHARE_TOLERANCE = 1e-4
"""By how much the shares of an edge's segments, which are 32-bit floats, may miss a sum of 1."""

_WAY_COLUMNS = ("way_id", "way", "osm_way_id", "osm_id", "osmid")
_NODE_PAIR_COLUMNS = (
    ("u", "v"),
    ("from_osm_id", "to_osm_id"),
    ("from_node", "to_node"),
    ("from_node_id", "to_node_id"),
    ("osm_start_node_id", "osm_end_node_id"),
    ("from", "to"),
)


class Quantity(NamedTuple):
    """A kind of value that a user can give to roads."""

    keyword: str
    """The argument of `Router.with_changes` that takes it."""
    columns: tuple[str, ...]
    """What a table may call it, with the usual name first."""
    least: float
    most: float
    hint: str
    """What an error suggests for a value that is out of range."""


SPEED = Quantity(
    keyword="speed_kph",
    columns=("speed_kph", "speed_kmh", "speed_km_h", "speed", "kph"),
    least=0,
    most=1000,
    hint="Give km/h up to 1,000, or 0 to close a road.",
)
COST = Quantity(
    keyword="cost",
    columns=("cost",),
    least=0,
    most=math.inf,
    hint="Give numbers from 0 up. Infinity closes a road.",
)
FACTOR = Quantity(
    keyword="slow",
    columns=("factor", "slow"),
    least=1,
    most=1000,
    hint="Give factors from 1 to 1,000, or close the road.",
)


class EdgeValues(NamedTuple):
    """A user's rows of values, and the roads that they are for."""

    edge_parts: EdgeParts
    by_row: Array
    """The value in each row."""
    labels: Any
    """What the user calls each row, for messages."""
    is_by_node_pair: bool
    """Whether a row is about each road between two nodes, and not about some roads together."""


def read_values(index: EdgeIndex, weights: Weights, values: Any, quantity: Quantity) -> EdgeValues:
    """Match values to edges. docs/changes.md lists the forms in which they may come.

    Raises:
        InputError: A value is missing or out of range, or it is not clear which road it is for.
    """
    labels: Any
    keys = _road_keys(values)
    if isinstance(values, Mapping):
        labels, numbers = list(values), as_numbers(list(values.values()))
        parts = select(index, labels)
    elif hasattr(values, "iloc"):  # It is a DataFrame or a Series.
        is_table, labels = hasattr(values, "columns"), values.index
        numbers = as_numbers(values[_value_column(values, quantity)] if is_table else values)
        if keys:
            parts = _parts_by_keys(index, keys, labels)
        elif is_table:
            parts = _parts_of_table(index, values, quantity)
        else:
            parts = _parts_of_series(index, weights, labels, quantity)
    else:
        labels = _open_edges(weights)
        numbers = _value_for_each_edge(values, len(labels), quantity)
        parts = EdgeParts.whole(labels, np.arange(len(labels)))
    is_in_range = (numbers >= quantity.least) & (numbers <= quantity.most)
    if not is_in_range.all():
        raise InputError(
            f"{quantity.keyword} is missing or out of range in the rows "
            f"{describe_rows(labels, ~is_in_range)}.",
            quantity.hint,
        )
    return EdgeValues(parts, numbers, labels, is_by_node_pair="u" in keys)


def without_repeats(values: EdgeValues, quantity: Quantity) -> EdgeValues:
    """The same values with each part of a road only once.

    Raises:
        InputError: Two rows disagree about a part, or their parts overlap.
    """
    if np.bincount(values.edge_parts.edges).max(initial=0) <= 1:
        return values
    parts, is_repeat = values.edge_parts.sorted_with_repeats(values.by_row)
    rows, repeats, distinct = parts.rows, np.flatnonzero(is_repeat), parts.take(~is_repeat)
    clashes = repeats[values.by_row[rows[repeats]] != values.by_row[rows[repeats - 1]]]
    overlaps = np.bincount(distinct.edges, distinct.shares)[distinct.edges] > 1 + SHARE_TOLERANCE
    rows_at_fault = np.concatenate([rows[clashes], rows[clashes - 1], distinct.rows[overlaps]])
    if len(rows_at_fault):
        is_at_fault = np.bincount(rows_at_fault, minlength=len(values.by_row)) > 0
        raise InputError(
            f"The rows {describe_rows(values.labels, is_at_fault)} give different values of "
            f"{quantity.keyword} to the same road.",
            "Keep one for each, such as their mean.",
        )
    return values._replace(edge_parts=distinct)


def as_numbers(values: Any) -> Array:
    """An array of floats, with NaN for each value that is not a number."""
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError, OverflowError):
        import pandas as pd

        numbers = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce")
        return np.asarray(numbers.to_numpy(float, na_value=np.nan))


def normalized_column_name(column: Any) -> str:
    """A column's name in lower case and with underscores: "Speed (km/h)" gives "speed_km_h"."""
    return "_".join("".join(c if c.isalnum() else " " for c in str(column).lower()).split())


def key_columns(names: list[str]) -> dict[str, int]:
    """Among normalized names of columns, find those that say which road a row is about.

    Returns:
        The position of each such column, by its role: "u", "v", "way_id", "key" or "edge".
    """
    pair = next((pair for pair in _NODE_PAIR_COLUMNS if set(pair) <= set(names)), ())
    name_by_role = dict(zip("uv", pair, strict=False))
    if way_column := next((name for name in _WAY_COLUMNS if name in names), None):
        name_by_role["way_id"] = way_column
    if pair and "key" in names:
        name_by_role["key"] = "key"
    if EDGE_INDEX in names and (pair or not name_by_role):
        name_by_role[EDGE_INDEX] = EDGE_INDEX
    return {role: names.index(name) for role, name in name_by_role.items()}


def _open_edges(weights: Weights) -> Array:
    """The directed edges that `Router.edges` lists."""
    return np.flatnonzero(weights.edge < INFINITY)


def _value_for_each_edge(values: Any, edge_count: int, quantity: Quantity) -> Array:
    """Read one number for all open edges, or a sequence with one for each."""
    numbers = np.full(edge_count, float(values)) if isinstance(values, Real) else as_numbers(values)
    if numbers.shape != (edge_count,):
        raise InputError(
            f"{quantity.keyword} is {quoted(values)}.",
            f"Give a number for each of the {edge_count:,} rows of Router.edges, a Series under "
            "its index, or numbers by way id: {4711: 2.5}.",
        )
    return numbers


def _value_column(table: Any, quantity: Quantity) -> Any:
    """The name of the table's column that holds this quantity."""
    columns = {normalized_column_name(column): column for column in table.columns}
    for name in quantity.columns:
        if name in columns:
            return columns[name]
    raise InputError(
        f"The table for {quantity.keyword} needs a column {quantity.columns[0]}. "
        f"It has {quoted(list(table.columns))}."
    )


def _road_keys(values: Any) -> dict[str, Any]:
    """By role, the columns or levels of the index that name roads. See `key_columns`.

    There are none if the index is that of `Router.edges`, which names the roads by itself.
    """
    if not hasattr(values, "iloc") or values.index.name == EDGE_INDEX:
        return {}
    columns = [column for _, column in values.items()] if hasattr(values, "columns") else []
    columns += [values.index.get_level_values(level) for level in range(values.index.nlevels)]
    positions = key_columns([normalized_column_name(column.name) for column in columns])
    return {role: columns[position] for role, position in positions.items()}


def _parts_of_table(index: EdgeIndex, table: Any, quantity: Quantity) -> EdgeParts:
    """The roads of a table without key columns: those of its index, or of its shapes."""
    if table.index.name != EDGE_INDEX and not hasattr(table, "to_crs"):
        raise InputError(
            f"The table for {quantity.keyword} does not say which roads it is about.",
            "Give it a column way_id, the columns u and v, shapes, or the index of Router.edges.",
        )
    return select(index, table)


def _parts_of_series(
    index: EdgeIndex, weights: Weights, labels: Any, quantity: Quantity
) -> EdgeParts:
    """The roads of a Series whose `labels` should be those of `Router.edges`."""
    # An unnamed range is what merge and reset_index leave, and its numbers would fit other edges.
    is_renumbered = labels.name is None and hasattr(labels, "step") and len(labels) > 0
    if is_renumbered and not np.array_equal(labels, _open_edges(weights)):
        raise InputError(
            f"The rows of {quantity.keyword} are numbered {labels[0]} to {labels[-1]}, so they "
            "have lost the index of Router.edges.",
            "Keep that: use join rather than merge.",
        )
    return EdgeParts.whole(checked_edges(index.network, labels), np.arange(len(labels)))


def _parts_by_keys(index: EdgeIndex, keys: dict[str, Any], labels: Any) -> EdgeParts:
    """The roads that the columns from `_road_keys` name."""
    if "u" in keys:
        tails, heads = (
            (_whole_ids(keys[end], labels) if index.has_numbered_nodes else keys[end]).tolist()
            for end in ("u", "v")
        )
        return _among_parallel_roads(index, index.of_node_pairs(tails, heads), keys)
    if "way_id" in keys:
        return index.of_ways(_whole_ids(keys["way_id"], labels))
    edges = checked_edges(index.network, _whole_ids(keys[EDGE_INDEX], labels))
    return EdgeParts.whole(edges, np.arange(len(labels)))


def _among_parallel_roads(index: EdgeIndex, parts: EdgeParts, keys: dict[str, Any]) -> EdgeParts:
    """Where several roads join a row's two nodes, keep those that its other key picks.

    A row whose key picks none of them keeps them all.
    """
    network, parts = index.network, parts.take(np.lexsort((parts.edges, parts.rows)))
    keys_of_parts = {
        EDGE_INDEX: parts.edges,
        # NetworkX numbers the parallel edges of two nodes from 0.
        "key": np.arange(len(parts.rows)) - parts.rows.searchsorted(parts.rows),
        "way_id": network.ways.first_ids(network.edges.way[parts.edges >> 1]),
    }
    if role := next((role for role in keys_of_parts if role in keys), None):
        is_picked = as_numbers(keys[role])[parts.rows] == keys_of_parts[role]
    else:  # As in OSRM, two nodes that follow each other mean the segment between them.
        is_straight_edge = np.diff(network.shapes.first_point)[parts.edges >> 1] == 2
        is_picked = is_straight_edge | (parts.shares < 1)
    picks_none = np.bincount(parts.rows, is_picked)[parts.rows] == 0
    return parts.take(is_picked | picks_none)


def _whole_ids(column: Any, labels: Any) -> Array:
    """A column of ids as integers. They may come as floats or as text."""
    numbers = as_numbers(column)
    is_whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 2**53)
    if not is_whole.all():
        raise InputError(
            f"The rows {describe_rows(labels, ~is_whole)} lack an id, or it is no whole number."
        )
    return numbers.astype(np.int64)
