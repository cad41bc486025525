"""A user's speeds, costs or factors, in whatever form they come, matched to edges."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.columns import (
    DIRECTION_COLUMNS,
    DURATION_COLUMNS,
    Quantity,
    as_numbers,
    named_columns,
    normalized_column_name,
    quantity_in,
    unused_columns,
)
from routing.network.changes.edge_index import SHARE_TOLERANCE, EdgeIndex, EdgeParts
from routing.network.changes.selection import (
    EDGE_INDEX,
    as_road_list,
    describe_rows,
    road_keys,
    select,
    select_by_keys,
    select_labels,
)
from routing.network.changes.summary import change_notice
from routing.network.weights import Weights, without_closed_parts
from routing.search.graph import INFINITY
from routing.support.arrays import Array

_KPH_WORDS = ("kph", "kmh", "km_h", "kmph")
_MILE_KM = 1.609344

SPEED_LIMIT_HINT = "Give speed limits as speed_limit_kph (--speed-limits)."

SPEED = Quantity(
    keyword="speed_kph",
    columns={
        **dict.fromkeys([*(f"speed_{word}" for word in _KPH_WORDS), "speed", *_KPH_WORDS], 1),
        **dict.fromkeys(["speed_kph_mean", "speed_kmh_mean"], 1),  # As Uber Movement has them.
        **dict.fromkeys(["speed_mph", "mph", "speed_mph_mean"], _MILE_KM),
        **dict.fromkeys(["speed_mps", "speed_m_s"], 3.6),
    },
    least=0,
    most=1000,
    hint="Give km/h up to 1,000, or 0 to close a road.",
)
SPEED_LIMIT = Quantity(
    keyword="speed_limit_kph",
    columns={
        f"{name}{unit}": factor
        for name in ("speed_limit", "limit", "maxspeed", "max_speed")
        for unit, factor in (*((f"_{word}", 1) for word in _KPH_WORDS), ("", 1), ("_mph", _MILE_KM))
    },
    least=1,
    most=1000,
    hint="Give km/h from 1 to 1,000.",
)
COST = Quantity(
    keyword="cost",
    columns={"cost": 1},
    least=0,
    most=math.inf,
    hint="Give numbers from 0 up. Infinity closes a road.",
)
FACTOR = Quantity(
    keyword="slow",
    columns={"factor": 1, "slow": 1},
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
    is_directed: bool
    """Whether each row is about one direction of a road, as those of `Router.edges` are."""
    has_shapes: bool
    """Whether any row is a polygon or a line."""
    has_areas: bool = False
    """Whether any row is a polygon."""

    def on_items(self, sections: Array, edge_count: int) -> "EdgeValues":
        """The same values, for the items of `EdgeParts.as_items`."""
        return self._replace(edge_parts=self.edge_parts.as_items(sections, edge_count))


def read_values(index: EdgeIndex, weights: Weights, values: Any, quantity: Quantity) -> EdgeValues:
    """Match values to edges. docs/changes.md lists the forms in which they may come.

    Raises:
        InputError: A value is missing or out of range, or it is not clear which road it is for.
    """
    labels: Any
    is_by_node_pair = is_directed = False
    roads: list[Any] = []
    if isinstance(values, Mapping):
        labels, numbers = list(values), as_numbers(list(values.values()))
        roads = labels
        parts = select(index, roads)
    elif hasattr(values, "iloc"):  # It is a DataFrame or a Series.
        labels, keys = values.index, _keys(values)
        if EDGE_INDEX in keys and index.network.about.is_from_lines:
            values = _without_columns_of_lines(values, quantity)
        numbers = _numbers_of_table(values, quantity)
        is_directed = EDGE_INDEX in keys or "u" in keys
        report_unused_columns(values, quantity, is_directed)
        if keys:
            parts = select_by_keys(index, keys, labels)
        elif hasattr(values, "columns"):
            roads = _shapes_of_table(values, quantity)
            parts = select(index, roads)
        else:
            parts = _parts_of_series(index, labels, quantity)
        # A label, or two nodes of an OSM way, may stand for a stretch of several edges.
        is_stretch = EDGE_INDEX in keys or ("way_id" in keys and index.network.about.is_from_osm)
        is_by_node_pair = "u" in keys and not is_stretch
    else:
        edges = listed_edges(weights)
        labels, numbers = range(len(edges)), _value_for_each_edge(values, len(edges), quantity)
        parts = EdgeParts.whole(edges, np.arange(len(edges)))
    is_in_range = (numbers >= quantity.least) & (numbers <= quantity.most)
    if not is_in_range.all():
        raise InputError(
            f"{quantity.keyword} is missing or out of range in the rows "
            f"{describe_rows(labels, ~is_in_range)}.",
            quantity.hint,
        )
    has_shapes = any(hasattr(road, "geom_type") for road in roads)
    if has_shapes and quantity is not FACTOR:  # Of two factors, the greater one holds.
        parts = _among_zones(index, parts, roads)
    has_areas = any(getattr(road, "geom_type", "").endswith("Polygon") for road in roads)
    return EdgeValues(parts, numbers, labels, is_by_node_pair, is_directed, has_shapes, has_areas)


def listed_edges(weights: Weights) -> Array:
    """The directed edges that `Router.edges` has rows for: those that are open, if only in part."""
    return np.flatnonzero(without_closed_parts(weights).edge < INFINITY)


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


def require_plain_unit(series: Any, quantity: Quantity) -> None:
    """A Series keeps its name through arithmetic, so a name with another unit cannot be trusted."""
    if quantity.columns.get(normalized_column_name(series.name), 1) != 1:
        raise InputError(
            f"The Series for {quantity.keyword} is called {quoted(series.name)}, so its unit is "
            "unclear.",
            "To have it converted, give series.to_frame(). If it is in km/h, rename it.",
        )


def _numbers_of_table(table: Any, quantity: Quantity) -> Array:
    """By row of a DataFrame or a Series, its value."""
    if not hasattr(table, "columns"):
        require_plain_unit(table, quantity)
        return as_numbers(table)
    if (numbers := quantity_in(table, quantity)) is None:
        names = map(normalized_column_name, table.columns)
        has_limits = quantity is SPEED and not SPEED_LIMIT.columns.keys().isdisjoint(names)
        raise InputError(
            f"The table for {quantity.keyword} needs a column {next(iter(quantity.columns))}. "
            f"It has {quoted(list(table.columns))}.",
            SPEED_LIMIT_HINT if has_limits else "",
        )
    return numbers


def _keys(table: Any) -> dict[str, Any]:
    """The `road_keys` of a table. The ids in a table of areas are those of the areas."""
    has_shapes = getattr(table, "active_geometry_name", None) and table.index.name != EDGE_INDEX
    if has_shapes and table.geom_type.isin(["Polygon", "MultiPolygon"]).all():
        return {}
    return road_keys(table)


def _without_columns_of_lines(table: Any, quantity: Quantity) -> Any:
    """In a table of `Router.edges`, `speed_kph` counts before any speeds of the user's lines."""
    columns = list(getattr(table, "columns", ()))
    if quantity.keyword not in columns:
        return table
    rivals = [
        name
        for name in columns
        if name != quantity.keyword and normalized_column_name(name) in quantity.columns
    ]
    if rivals:
        change_notice(
            f"The column {quantity.keyword} is used, and not {quoted(rivals)}. To use another, "
            "give it alone."
        )
    return table.drop(columns=rivals)


def report_unused_columns(
    table: Any, quantity: Quantity, is_directed: bool, *, is_by_hour: bool = False
) -> None:
    """Name the columns that seem to bear on the values, and refuse those that surely do."""
    unused = unused_columns(named_columns(table), quantity)
    for name in unused:
        if normalized_column_name(name) in DIRECTION_COLUMNS and not is_directed:
            raise InputError(
                f"The table for {quantity.keyword} has a column {quoted(name)}, but a way or a "
                "shape stands for both directions.",
                "Name each direction by the nodes u and v, or by the index of Router.edges.",
            )
    if unused := [name for name in unused if name not in DURATION_COLUMNS or not is_directed]:
        when = "" if is_by_hour else ", whose values hold at all times"
        change_notice(f"Columns that are not used for {quantity.keyword}{when}: {quoted(unused)}.")


def _shapes_of_table(table: Any, quantity: Quantity) -> list[Any]:
    """The roads of a table without key columns."""
    if not hasattr(table, "to_crs"):
        raise InputError(
            f"The table for {quantity.keyword} does not say which roads it is about.",
            "Give it a column way_id, the columns u and v, shapes, or the index of Router.edges.",
        )
    return as_road_list(table)


def _among_zones(index: EdgeIndex, parts: EdgeParts, roads: list[Any]) -> EdgeParts:
    from routing.network.changes.zones import shared_among_zones

    shapes = [road if hasattr(road, "geom_type") else None for road in roads]
    return shared_among_zones(index.network, parts, np.array(shapes, object))


def _parts_of_series(index: EdgeIndex, labels: Any, quantity: Quantity) -> EdgeParts:
    """The roads of a Series whose index has no name, and should have labels of `Router.edges`."""
    if hasattr(labels, "step") and len(labels) > 0:  # This is what merge and reset_index leave.
        raise InputError(
            f"The rows of {quantity.keyword} are numbered {labels[0]} to {labels[-1]}, so they "
            "have lost the index of Router.edges.",
            "Keep that: use join rather than merge.",
        )
    return select_labels(index, labels)
