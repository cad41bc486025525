"""From a user's table of speeds or factors by the hour to `HourlySpeeds`."""

from typing import Any

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.columns import Quantity, normalized_column_name, quantity_in
from routing.network.changes.edge_index import EdgeIndex, EdgeParts
from routing.network.changes.edge_values import (
    FACTOR,
    SPEED,
    EdgeValues,
    read_values,
    report_unused_columns,
    require_plain_unit,
    without_repeats,
)
from routing.network.changes.other_traffic import PROFILE_KEY, is_for_other_traffic
from routing.network.changes.periods import TimeColumns, TimedCells
from routing.network.changes.reweighing import factors_by_edge
from routing.network.changes.selection import describe_rows, road_keys, select
from routing.network.changes.speeds_and_costs import durations_at
from routing.network.changes.summary import change_notice
from routing.network.hourly_speeds import HourlySpeeds
from routing.network.sections import by_item
from routing.network.weights import Weights
from routing.profiles.road_flags import FERRY
from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.memory import release_memory, usable_bytes

HOURLY_FACTOR = FACTOR._replace(least=0.1, hint="Give factors from 0.1 to 1,000.")
"""Traffic may be lighter than usual, too."""

CLASS_COLUMNS = ("road_class", "highway", "class")
NAME_COLUMNS = ("name", "street", "road")

MAX_PERIODS = 7 * 24 * 12
"""That is one for every five minutes of the week."""

ONLY_SLOWS_KEY = "only slows"
"""In a table's `attrs`, this says that its speeds are those of faster traffic."""

_MEASUREMENT_COLUMNS = ("observations", PROFILE_KEY)


def split_off_hours(
    index: EdgeIndex, weights: Weights, old: HourlySpeeds | None, speed_kph: Any, slow: Any
) -> tuple[Weights, HourlySpeeds | None, Any, Any]:
    """Apply those of a user's speeds and factors that go by the hour.

    A road that gets one speed for all times loses the hours that it had.

    Returns:
        The weights, cut into sections wherever the hours are. The hours. And of the speeds and the
        factors, those that hold at all times.
    """
    hours = old
    if _is_by_hour(speed_kph, SPEED):
        weights, hours = _with_hourly_values(index, weights, hours, speed_kph, SPEED)
        speed_kph = None
    elif hours and speed_kph is not None:
        parts = read_values(index, weights, speed_kph, SPEED).edge_parts
        weights = weights._replace(sections=parts.cutting(weights.sections))
        items = parts.as_items(weights.sections, len(weights.edge)).edges
        hours = _without_hours_on(hours.cut_like(weights.sections), items)
    if _is_by_hour(slow, FACTOR):
        weights, hours = _with_hourly_values(index, weights, hours, slow, HOURLY_FACTOR)
        slow = None
    if hours and hours is not old:  # Reading a table takes several times as much as its result.
        release_memory(hours.factors.nbytes)
    return weights, hours, speed_kph, slow


def _is_by_hour(values: Any, quantity: Quantity) -> bool:
    return hasattr(values, "iloc") and bool(TimeColumns.among(_column_names(values), quantity))


def _with_hourly_values(
    index: EdgeIndex, weights: Weights, old: HourlySpeeds | None, values: Any, quantity: Quantity
) -> tuple[Weights, HourlySpeeds]:
    """The weights with a table's cuts, and the `old` hours with that table on top.

    Its speeds replace theirs, and its factors multiply them.

    Raises:
        InputError: A value or a time cannot be used, or two rows disagree about a road's value.
    """
    table = _as_flat_table(values, quantity)
    columns = TimeColumns.among(list(table.columns), quantity)
    assert columns
    groups = _checked_cells(table, columns, quantity)
    roads, road_of_row = _read_roads(index, weights, table.drop(columns=columns.names), quantity)
    can_only_slow = quantity is SPEED and _is_other_traffic(
        index, table, roads, road_of_row, groups
    )
    sections = roads.edge_parts.cutting(weights.sections)
    weights, old = weights._replace(sections=sections), old and old.cut_like(sections)
    roads = roads.on_items(sections, len(weights.edge))

    bounds_s = [0, *(at_s for group in groups for at_s in group.times.bounds_s)]
    start_s = np.union1d(bounds_s, old.start_s if old else [0])
    if len(start_s) > MAX_PERIODS:
        raise InputError(
            f"These times cut the week into {len(start_s):,} periods, and the limit is "
            f"{MAX_PERIODS:,}.",
            "Round them to five minutes or more.",
        )
    # Periods that have the same cells, on top of the same old speeds, get the same new ones.
    old_rows = old.row_at(start_s) if old else np.full(len(start_s), NONE)
    holding = np.array([group.times.hold_at(start_s) for group in groups]).T
    cases, case_of_period = np.unique(
        np.column_stack([old_rows, holding]), axis=0, return_inverse=True
    )
    item_count = len(weights.edge) + len(sections)
    _require_memory(len(cases), item_count)
    is_measured = old.is_measured.copy() if old else np.zeros(item_count, bool)
    row_of_case = np.full(len(cases), NONE)
    factors_by_row: list[Array] = []
    for case, (old_row, *holds) in enumerate(cases.tolist()):
        factors = old.factors_in(old_row) if old else np.ones(item_count, np.float32)
        if cells := [group for group, is_held in zip(groups, holds, strict=True) if is_held]:
            of_period = _values_of_roads(table, roads, road_of_row, cells, quantity)
            if quantity is SPEED:
                _set_speeds(index, weights, factors, of_period, can_only_slow)
                is_measured[of_period.edge_parts.edges] = True
            else:
                items, slowing = factors_by_edge(of_period)
                factors[items] *= slowing
        if (factors != 1).any():
            row_of_case[case] = len(factors_by_row)
            factors_by_row.append(factors)
    rows = row_of_case[case_of_period.ravel()]
    return weights, HourlySpeeds.of(start_s, rows, factors_by_row, is_measured, sections)


def _without_hours_on(speeds: HourlySpeeds, items: Array) -> HourlySpeeds | None:
    """The hours that are left once these items have one speed for all times."""
    old_items = np.arange(len(speeds.column))
    old_items[items] = old_items[speeds.sections["edge"]] = NONE
    remaining = speeds.for_items(old_items, speeds.sections)
    return remaining if (remaining.factors != 1).any(axis=0)[remaining.column].any() else None


def _column_names(table: Any) -> list[Any]:
    return [*getattr(table, "columns", ()), *filter(None, table.index.names)]


def _as_flat_table(values: Any, quantity: Quantity) -> Any:
    """A DataFrame whose index only names its rows, and has no level that says what they mean."""
    if not hasattr(values, "columns"):
        require_plain_unit(values, quantity)
        values = values.to_frame(quantity.keyword)
    levels = [name for name in values.index.names if name and name not in values.columns]
    # The copy joins a wide table's columns. pandas would otherwise warn that they are fragmented.
    table = values.copy().reset_index(levels) if levels else values
    if not len(table):
        raise InputError(f"The table for {quantity.keyword} has no rows.")
    return table.rename_axis([None] * table.index.nlevels)


def _checked_cells(table: Any, columns: TimeColumns, quantity: Quantity) -> list[TimedCells]:
    values = None if columns.wide else quantity_in(table, quantity)
    if values is None and not columns.wide:
        has_factors = not FACTOR.columns.keys().isdisjoint(map(normalized_column_name, table))
        raise InputError(
            f"The table for {quantity.keyword} needs a column {next(iter(quantity.columns))}. "
            f"It has {quoted(list(table.columns))}.",
            "Give factors on durations as slow (--slow-by-hour)." if has_factors else "",
        )
    groups, is_at_fault = list(columns.cells(table, values)), np.zeros(len(table), bool)
    for group in groups:
        is_in_range = (group.values >= quantity.least) & (group.values <= quantity.most)
        is_at_fault[group.rows[~is_in_range]] = True
    if is_at_fault.any():
        raise InputError(
            f"{quantity.keyword} is missing or out of range in the rows "
            f"{describe_rows(table.index, is_at_fault)}.",
            quantity.hint,
        )
    return groups


def _read_roads(
    index: EdgeIndex, weights: Weights, table: Any, quantity: Quantity
) -> tuple[EdgeValues, Array]:
    """The distinct roads of a table without its times, and by row, which of them it is about.

    The rows of the first result are those roads, and its values mean nothing.
    """
    name_by_plain = {normalized_column_name(name): name for name in table.columns}
    is_of_areas = hasattr(table, "to_crs") and table.geom_type.str.endswith("Polygon").all()
    keys = {} if is_of_areas else road_keys(table)
    report_unused_columns(table, quantity, "edge" in keys or "u" in keys, is_by_hour=True)
    if keys or hasattr(table, "to_crs"):
        names = [column.name for column in keys.values()] or [table.geometry.name]
        cells = list(keys.values()) or [table.geometry.to_wkb()]
        road_of_row, first_rows = _distinct_rows(cells)
        distinct = table[names].iloc[first_rows].assign(**{quantity.keyword: 1.0})
        plain_quantity = SPEED if quantity is SPEED else FACTOR
        return read_values(index, weights, distinct, plain_quantity), road_of_row

    plain = next((name for name in (*CLASS_COLUMNS, *NAME_COLUMNS) if name in name_by_plain), None)
    if plain is None:
        known = (*quantity.columns, *_MEASUREMENT_COLUMNS)
        if others := [name for plain, name in name_by_plain.items() if plain not in known]:
            raise InputError(
                f"The table for {quantity.keyword} does not say which roads it is about, and "
                f"{quoted(others)} cannot tell.",
                "Give it a column way_id, road_class or name, the columns u and v, shapes, or the "
                "index of Router.edges. For all roads, give only times and values.",
            )
        edges = np.flatnonzero(index.network.edges.flags & FERRY == 0)
        parts, labels = EdgeParts.both_ways(edges, np.zeros(len(edges), int)), table.index[:1]
        road_of_row = np.zeros(len(table), int)
    else:
        column = table[name_by_plain[plain]].fillna("").astype(str).str.strip()
        road_of_row, first_rows = _distinct_rows([column])
        texts, labels = column.iloc[first_rows].tolist(), table.index[first_rows]
        parts = _of_classes(index, texts) if plain in CLASS_COLUMNS else select(index, texts)
    values = EdgeValues(parts, np.ones(len(labels)), labels, False, False, False)
    return values, road_of_row


def _distinct_rows(columns: list[Any]) -> tuple[Array, Array]:
    """By row, a number for its cells in these columns, and the first row that has each number."""
    import pandas as pd

    numbers = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(distinct) + codes)[0]
    # Numbers are given in the order of first appearance.
    return numbers, np.maximum.accumulate(numbers).searchsorted(np.arange(numbers.max() + 1))


def _of_classes(index: EdgeIndex, classes: list[str]) -> EdgeParts:
    ways = index.network.ways
    codes, code_of_edge = np.unique(ways.road_class[index.network.edges.way], return_inverse=True)
    names = [str(ways.texts.at(code)).lower() for code in codes.tolist()]
    groups, missing = [], []
    for row, name in enumerate(classes):
        edges = np.flatnonzero(np.array([each == name.lower() for each in names])[code_of_edge])
        groups.append(EdgeParts.both_ways(edges, np.full(len(edges), row)))
        if not len(edges):
            missing.append(name)
    if len(missing) == len(classes):
        raise InputError(
            f"No road has any of the classes {quoted(missing)}.",
            f"There are {quoted(sorted(set(names)))}.",
        )
    if missing:
        change_notice(f"Road classes that this network does not have: {quoted(missing)}.")
    return EdgeParts.joined(groups)


def _is_other_traffic(
    index: EdgeIndex, table: Any, roads: EdgeValues, road_of_row: Array, groups: list[TimedCells]
) -> bool:
    if index.network.about.has_motor:
        return ONLY_SLOWS_KEY in table.attrs
    highest_kph = np.zeros(len(roads.by_row))
    for group in groups:
        np.maximum.at(highest_kph, road_of_row[group.rows], group.values)
    if not is_for_other_traffic(index.network, table, roads._replace(by_row=highest_kph)):
        return False
    change_notice(
        "These speeds are those of other traffic, so they can only slow "
        f"{index.network.about.profile}."
    )
    return True


def _require_memory(row_count: int, item_count: int) -> None:
    size_bytes = 2 * row_count * item_count * np.float32().itemsize
    if size_bytes > usable_bytes():
        raise InputError(
            f"Speeds for {row_count:,} different periods need {size_bytes / 1e9:,.1f} GB of memory "
            "on this network, which is more than is free.",
            "Give fewer periods, such as one set of hours for all working days.",
        )


def _values_of_roads(
    table: Any, roads: EdgeValues, road_of_row: Array, cells: list[TimedCells], quantity: Quantity
) -> EdgeValues:
    """The values of the roads that have one among the cells of a period."""
    rows = np.concatenate([group.rows for group in cells])
    values, road = np.concatenate([group.values for group in cells]), road_of_row[rows]
    by_road = np.full(len(roads.by_row), np.nan)
    by_road[road] = values
    if (differs := by_road[road] != values).any():
        is_at_fault = np.bincount(rows[road == road[differs.argmax()]], minlength=len(table)) > 0
        raise InputError(
            f"The rows {describe_rows(table.index, is_at_fault)} give different values of "
            f"{quantity.keyword} to the same road at the same time.",
            "Keep one for each, such as their mean.",
        )
    parts = roads.edge_parts
    parts = parts.take(~np.isnan(by_road[parts.rows]))
    return roads._replace(edge_parts=parts, by_row=by_road)


def _set_speeds(
    index: EdgeIndex, weights: Weights, factors: Array, speeds: EdgeValues, can_only_slow: bool
) -> None:
    """Write the factors that give some items these speeds."""
    speeds, network, sections = without_repeats(speeds, SPEED), index.network, weights.sections
    items = speeds.edge_parts.edges
    usual_s = by_item(sections, "duration", weights.duration_s)[items]
    new_s = durations_at(network, by_item(sections, "length", network.edges.length_m), speeds)
    new = np.divide(new_s, usual_s, out=factors[items].astype(float), where=usual_s > 0)
    factors[items] = np.maximum(new, factors[items]) if can_only_slow else new
    factors[items[speeds.by_row[speeds.edge_parts.rows] == 0]] = np.inf
