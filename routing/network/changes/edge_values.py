"""A user's speeds, costs or factors, in whatever form they come, matched to edges."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import EdgeIndex, Pieces
from routing.network.changes.selection import EDGE_INDEX, checked_edges, named_rows, select
from routing.network.weights import Weights
from routing.search.graph import INFINITY
from routing.support.arrays import Array

_WAY_COLUMNS = ("way_id", "way", "osm_way_id", "osm_id", "osmid")
_PAIR_COLUMNS = (
    ("u", "v"),
    ("from_osm_id", "to_osm_id"),
    ("from_node", "to_node"),
    ("from_node_id", "to_node_id"),
    ("osm_start_node_id", "osm_end_node_id"),
    ("from", "to"),
)


class Quantity(NamedTuple):
    keyword: str
    columns: tuple[str, ...]
    """What a table may call it."""
    least: float
    most: float
    advice: str


SPEED = Quantity(
    "speed_kph", ("speed_kph", "speed_kmh", "speed_km_h", "speed", "kph"), 0, 1000,
    "Give km/h up to 1,000, or 0 to close a road.",
)  # fmt: skip
COST = Quantity("cost", ("cost",), 0, math.inf, "Give numbers from 0 up. Infinity closes a road.")
FACTOR = Quantity(
    "slow", ("factor", "slow"), 1, 1000, "Give factors from 1 to 1,000, or close the road."
)


class Values(NamedTuple):
    pieces: Pieces
    by_row: Array
    labels: Any
    """What the user calls each row."""
    is_by_pair: bool
    """Whether a row is about each road between two nodes, and not about some roads together."""


def read_values(index: EdgeIndex, weights: Weights, given: Any, quantity: Quantity) -> Values:
    labels: Any
    keys = _keys(given)
    if isinstance(given, Mapping):
        labels, numbers = list(given), _numbers(list(given.values()))
        pieces = select(index, labels)
    elif hasattr(given, "columns"):
        labels, numbers = given.index, _numbers(given[_column(given, quantity)])
        pieces = (
            _rows_of_keys(index, keys, labels) if keys else _rows_of_table(index, given, quantity)
        )
    elif hasattr(given, "iloc"):
        labels, numbers = given.index, _numbers(given)
        pieces = (
            _rows_of_keys(index, keys, labels)
            if keys
            else _rows_of_index(index, weights, labels, quantity)
        )
    else:
        labels = np.flatnonzero(weights.edge < INFINITY)
        numbers = np.full(len(labels), float(given)) if isinstance(given, Real) else _numbers(given)
        if numbers.shape != labels.shape:
            raise InputError(
                f"{quantity.keyword} is {quoted(given)}. Give a number for each of the "
                f"{len(labels):,} rows of Router.edges, a Series under its index, or numbers by "
                "way id: {4711: 2.5}."
            )
        pieces = Pieces.whole(labels, np.arange(len(labels)))
    is_bad = ~((numbers >= quantity.least) & (numbers <= quantity.most))
    if is_bad.any():
        raise InputError(
            f"{quantity.keyword} is missing or out of range in the rows "
            f"{named_rows(labels, is_bad)}. {quantity.advice}"
        )
    return Values(pieces, numbers, labels, "u" in keys)


def without_repeats(values: Values, quantity: Quantity) -> Values:
    """Each part of a road once. Rows that disagree about one are refused."""
    if np.bincount(values.pieces.edges).max(initial=0) <= 1:
        return values
    pieces, is_repeat = values.pieces.by_place(values.by_row)
    rows, repeats, kept = pieces.rows, np.flatnonzero(is_repeat), pieces.take(~is_repeat)
    clashes = repeats[values.by_row[rows[repeats]] != values.by_row[rows[repeats - 1]]]
    overlaps = np.bincount(kept.edges, kept.shares)[kept.edges] > 1 + 1e-4
    at_fault = np.concatenate([rows[clashes], rows[clashes - 1], kept.rows[overlaps]])
    if len(at_fault):
        is_at_fault = np.bincount(at_fault, minlength=len(values.by_row)) > 0
        raise InputError(
            f"The rows {named_rows(values.labels, is_at_fault)} give different values of "
            f"{quantity.keyword} to the same road. Keep one for each, such as their mean."
        )
    return values._replace(pieces=kept)


def plain_name(column: Any) -> str:
    """`Speed (km/h)` as speed_km_h."""
    return "_".join("".join(c if c.isalnum() else " " for c in str(column).lower()).split())


def key_columns(names: list[str]) -> dict[str, int]:
    """Among these plain names, the positions of those that say which road a row is about."""
    pair = next((pair for pair in _PAIR_COLUMNS if set(pair) <= set(names)), ())
    found = dict(zip("uv", pair, strict=False))
    if way := next((name for name in _WAY_COLUMNS if name in names), None):
        found["way_id"] = way
    if pair and "key" in names:
        found["key"] = "key"
    if EDGE_INDEX in names and (pair or not found):
        found[EDGE_INDEX] = EDGE_INDEX
    return {role: names.index(name) for role, name in found.items()}


def _column(table: Any, quantity: Quantity) -> Any:
    columns = {plain_name(column): column for column in table.columns}
    for name in quantity.columns:
        if name in columns:
            return columns[name]
    raise InputError(
        f"The table for {quantity.keyword} needs a column {quantity.columns[0]}. "
        f"It has {quoted(list(table.columns))}."
    )


def _rows_of_table(index: EdgeIndex, table: Any, quantity: Quantity) -> Pieces:
    if table.index.name != EDGE_INDEX and not hasattr(table, "to_crs"):
        raise InputError(
            f"The table for {quantity.keyword} does not say which roads it is about. Give it a "
            "column way_id, the columns u and v, shapes, or the index of Router.edges."
        )
    return select(index, table)


def _rows_of_index(index: EdgeIndex, weights: Weights, labels: Any, quantity: Quantity) -> Pieces:
    # Rows counted from 0 are what merge and reset_index leave, and would fit other edges.
    is_renumbered = labels.name is None and hasattr(labels, "step") and len(labels) > 0
    if is_renumbered and not np.array_equal(labels, np.flatnonzero(weights.edge < INFINITY)):
        raise InputError(
            f"The rows of {quantity.keyword} are numbered {labels[0]} to {labels[-1]}, so they "
            "have lost the index of Router.edges. Keep that: use join rather than merge."
        )
    return Pieces.whole(checked_edges(index.network, labels), np.arange(len(labels)))


def _keys(given: Any) -> dict[str, Any]:
    """The columns, or levels of the index, that name roads, unless it is that of `Router.edges`."""
    if not hasattr(given, "iloc") or given.index.name == EDGE_INDEX:
        return {}
    levels = [given.index.get_level_values(at) for at in range(given.index.nlevels)]
    columns = [column for _, column in given.items()] if hasattr(given, "columns") else []
    columns += levels
    roles = key_columns([plain_name(column.name) for column in columns])
    return {role: columns[at] for role, at in roles.items()}


def _rows_of_keys(index: EdgeIndex, keys: dict[str, Any], labels: Any) -> Pieces:
    def ids(role: str) -> Array:
        numbers = _numbers(keys[role])
        if (is_bad := ~((numbers == np.rint(numbers)) & (np.abs(numbers) < 2**53))).any():
            raise InputError(
                f"The rows {named_rows(labels, is_bad)} lack an id, or it is no whole number."
            )
        return numbers.astype(np.int64)

    network = index.network
    if "u" not in keys and "way_id" in keys:
        return index.of_ways(ids("way_id"))
    if "u" not in keys:
        return Pieces.whole(checked_edges(network, ids(EDGE_INDEX)), np.arange(len(labels)))
    pieces = index.of_node_pairs(
        *((ids(end) if index.has_numbered_nodes else keys[end]).tolist() for end in "uv")
    )
    # Any other key tells apart the roads that join the same two nodes.
    pieces = pieces.take(np.lexsort((pieces.edges, pieces.rows)))
    facts = {
        EDGE_INDEX: pieces.edges,
        "key": np.arange(len(pieces.rows)) - pieces.rows.searchsorted(pieces.rows),
        "way_id": network.ways.first_ids(network.edges.way[pieces.edges >> 1]),
    }
    if role := next((role for role in facts if role in keys), None):
        fits = _numbers(keys[role])[pieces.rows] == facts[role]
    else:  # as in OSRM, two nodes that follow each other mean the segment between them
        fits = (np.diff(network.shapes.first_point)[pieces.edges >> 1] == 2) | (pieces.shares < 1)
    return pieces.take(fits | (np.bincount(pieces.rows, fits)[pieces.rows] == 0))


def _numbers(values: Any) -> Array:
    """With NaN for what is not one."""
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError, OverflowError):
        import pandas as pd

        numbers = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce")
        return np.asarray(numbers.to_numpy(float, na_value=np.nan))
