"""What each edge costs without traffic, and how traffic delays it.

A capacity, a BPR parameter or a toll is the user's, or else the data's, or else a default.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.engine.scenario import Scenario
from routing.errors import InputError, quoted
from routing.io.tables.numbers import read_numbers
from routing.io.tables.road_files import values_if_path
from routing.network.changes.columns import Quantity
from routing.network.changes.edge_index import SHARE_TOLERANCE
from routing.network.changes.edge_values import (
    EdgeValues,
    listed_edges,
    read_values,
    without_repeats,
)
from routing.network.changes.selection import describe_rows
from routing.network.changes.speeds_and_costs import with_costs_replaced
from routing.network.weights import edge_costs
from routing.services.assignment.default_capacity import default_capacities
from routing.services.assignment.delays import USUAL_B, USUAL_POWER, bpr_curves
from routing.support.arguments import is_number
from routing.support.arrays import Array

CAPACITY = Quantity(
    keyword="capacity",
    columns={"capacity": 1},
    least=1e-9,
    most=math.inf,
    hint="Give numbers above 0, for the same period as the demand. To close a road, use close.",
)
_B = Quantity("b", {"b": 1}, least=0, most=1e15, hint="Give numbers from 0 up, such as 0.15.")
_POWER = Quantity("power", {"power": 1}, least=0, most=50, hint="Give numbers from 0 to 50.")
_TOLL = Quantity("toll", {"toll": 1}, least=0, most=1e15, hint="Give amounts from 0 up.")

_SOURCE_NAMES = {
    "user": "given",
    "data": "from the network's data",
    "default": "assumed by road class and lanes",
}


class CostOptions(NamedTuple):
    """The keywords of `Router.assign` of the same names."""

    capacity: Any = None
    b: Any = None
    power: Any = None
    distance_factor: Any = 0
    toll: Any = None
    toll_factor: Any = 0


class EdgeParameters(NamedTuple):
    """The arrays are by row of `Router.edges`."""

    edges: Array
    """The directed edge of each row."""
    free_cost: Array
    """The cost without traffic, with the costs of distance and tolls."""
    free_flow_time: Array
    """In the unit of cost."""
    capacity: Array
    capacity_source: Array
    """One of "user", "data" and "default"."""
    b: Array
    power: Array
    adds_costs: bool
    """Whether distance or tolls count."""
    assumptions: list[str]

    @classmethod
    def of(cls, scenario: Scenario, table: pd.DataFrame, options: CostOptions) -> "EdgeParameters":
        """`table` is the scenario's `Router.edges`."""
        reader = _Reader(scenario, table)
        free_flow_time = reader.free_flow_times()
        b = reader.values(options.b, _B, np.nan_to_num(reader.link_column("b"), nan=USUAL_B))
        power = np.nan_to_num(reader.link_column("power"), nan=USUAL_POWER)
        power = reader.values(options.power, _POWER, power)
        is_delayed = (free_flow_time > 0) & (b > 0) & (power > 0)
        capacity, source = reader.capacities(options.capacity, is_delayed)
        added = reader.distance_costs(options.distance_factor)
        added += reader.toll_costs(options.toll, options.toll_factor)
        free_cost = edge_costs(scenario.weights)[reader.edges] + added
        figures = free_cost, free_flow_time, capacity, source, b, power
        return cls(reader.edges, *figures, bool(added.any()), reader.assumptions)

    def curves(self, edge_count: int) -> Array:
        """By directed edge, its BPR_CURVE. A closed edge costs nothing, since no path has it."""
        columns = np.zeros((5, edge_count))
        columns[:, self.edges] = (
            self.free_cost,
            self.free_flow_time,
            self.capacity,
            self.b,
            self.power,
        )
        return bpr_curves(*columns)


class _Reader:
    """Gives values by row of `Router.edges`, and collects what it had to assume."""

    def __init__(self, scenario: Scenario, table: pd.DataFrame) -> None:
        self._scenario, self._table = scenario, table
        self.edges = listed_edges(scenario.weights)
        self.assumptions: list[str] = []
        link_columns = scenario.network_view.link_columns
        self._link_columns = (
            link_columns.of_edges(scenario.network, self.edges) if link_columns else {}
        )

    def link_column(self, name: str) -> Array:
        """A number that a graph gives for its links, or NaN."""
        return self._link_columns.get(name, np.full(len(self.edges), np.nan))

    def free_flow_times(self) -> Array:
        scenario, weights = self._scenario, self._scenario.weights
        if weights.unit == "m" or weights.metric == "link_length":
            raise InputError(
                "This router minimises distance, which congestion does not change.",
                "Load the network by time. To count distance too, give distance_factor.",
            )
        duration_s, cost = weights.duration_s[self.edges], edge_costs(weights)[self.edges]
        if weights.unit == "s":
            return np.asarray(duration_s)
        if weights.metric != "free_flow_time":
            self.assumptions.append("The graph's weights are taken as its free-flow times.")
        elif scenario.has_user_costs:
            # The user's costs have replaced the times, but changes of speed show in the durations.
            usual_s = scenario.network.edges.duration_s[self.edges]
            slowing = np.divide(duration_s, usual_s, out=np.ones(len(cost)), where=usual_s > 0)
            times = self.link_column("free_flow_time") * slowing
            return np.where(np.isnan(times), cost, times)
        return np.asarray(cost)

    def values(self, values: Any, quantity: Quantity, others: Array) -> Array:
        """The user's values in the place of `others`."""
        return _with_gaps_filled(*self._users_values(values, quantity), others)

    def capacities(self, values: Any, is_delayed: Array) -> tuple[Array, Array]:
        """The capacities and their sources. Only the edges that `is_delayed` must have one."""
        table = self._table
        from_user, is_covered = self._users_values(values, CAPACITY)
        name = next((name for name in table if str(name).casefold() == "capacity"), None)
        others = np.full(len(table), np.nan)
        if name is not None and not is_covered.all():
            others = read_numbers(table[name], f"The column {name}")
        has_data = ~np.isnan(others)
        if not (has_data | is_covered).all() and not self._lacks_defaults():
            defaults = default_capacities(self._scenario.network, self.edges, table)
            others = np.where(has_data, others, defaults)
        capacity = _with_gaps_filled(from_user, is_covered, others)
        source = np.where(capacity == from_user, "user", np.where(has_data, "data", "default"))

        if (is_missing := is_delayed & np.isnan(capacity)).any():
            raise InputError(
                f"{is_missing.sum():,} of the {len(capacity):,} edges have no capacity.",
                "Give capacity. There are defaults only for motor vehicles, by class of road.",
            )
        if (is_bad := is_delayed & (capacity <= 0)).any():
            raise InputError(
                f"The capacity is not above 0 on the edges {describe_rows(self._names(), is_bad)}.",
                "Give them a capacity, or close them.",
            )
        self.assumptions.append(_capacity_notice(source[~np.isnan(capacity)]))
        return capacity, source

    def distance_costs(self, factor: Any) -> Array:
        if not _checked_factor("distance_factor", factor):
            return np.zeros(len(self.edges))
        lengths = self._link_columns.get("length", self._table["length_m"].to_numpy())
        if (is_unknown := np.isnan(lengths)).all():
            raise InputError("distance_factor needs lengths, which this graph lacks.")
        if is_unknown.any():
            self.assumptions.append(
                f"Edges without a length, whose distance costs nothing: {is_unknown.sum():,}."
            )
        return np.asarray(factor * np.nan_to_num(lengths))

    def toll_costs(self, values: Any, factor: Any) -> Array:
        tolls = np.nan_to_num(self.link_column("toll"))
        if not _checked_factor("toll_factor", factor):
            if values is not None:
                raise InputError(
                    "Tolls need a toll_factor.",
                    "Give the cost of one unit of money, such as 240 for 240 seconds a euro.",
                )
            if tolls.any():
                self.assumptions.append("The network's tolls are not counted without toll_factor.")
            return np.zeros(len(tolls))
        if values is None and "toll" not in self._link_columns:
            raise InputError("This network has no prices for toll_factor.", "Give them as toll.")
        if self._names_column(values):
            tolls = self._column(values, _TOLL, tolls)
            if lines := self._scenario.network_view.feature_columns:
                tolls *= lines.length_shares(self._scenario.network, self.edges)
        elif values is not None:
            by_edge = np.zeros(len(self._scenario.weights.edge))
            by_edge[self.edges] = tolls
            users = self._read(values, _TOLL)
            tolls = with_costs_replaced(self._scenario.network, by_edge, users)[0][self.edges]
        if (is_bad := ~np.isfinite(tolls) | (tolls < 0)).any():
            raise InputError(
                "The toll is negative or infinite on the edges "
                f"{describe_rows(self._names(), is_bad)}.",
                _TOLL.hint,
            )
        return np.asarray(factor * tolls)

    def _users_values(self, values: Any, quantity: Quantity) -> tuple[Array, Array]:
        """The least value on any part of each edge, or NaN, and whether the parts are all of it."""
        if values is None or self._names_column(values):
            numbers = np.full(len(self.edges), np.nan)
            numbers = numbers if values is None else self._column(values, quantity, numbers)
            return numbers, ~np.isnan(numbers)
        users = self._read(values, quantity)
        parts, edge_count = users.edge_parts, len(self._scenario.weights.edge)
        least = np.full(edge_count, np.nan)
        np.fmin.at(least, parts.edges, users.by_row[parts.rows])
        covered_share = np.bincount(parts.edges, parts.shares, edge_count)
        return least[self.edges], covered_share[self.edges] > 1 - SHARE_TOLERANCE

    def _lacks_defaults(self) -> bool:
        """Whether the defaults, which are for motor vehicles on classes of road, mean nothing."""
        about = self._scenario.network.about
        is_classified = about.is_from_lines or (self._table["road_class"] != "").any()
        return not (about.has_motor and (is_classified or self._link_columns))

    def _names_column(self, values: Any) -> bool:
        return isinstance(values, str) and values in self._table.columns

    def _column(self, name: str, quantity: Quantity, others: Array) -> Array:
        """A column of `Router.edges`, with `others` in its blanks."""
        numbers = read_numbers(self._table[name], f"The column {name}")
        if (is_bad := (numbers < quantity.least) | (numbers > quantity.most)).any():
            raise InputError(
                f"The column {quoted(name)} is out of range for {quantity.keyword} on the edges "
                f"{describe_rows(self._names(), is_bad)}.",
                quantity.hint,
            )
        return np.where(np.isnan(numbers), others, numbers)

    def _read(self, values: Any, quantity: Quantity) -> EdgeValues:
        if is_number(values) and not quantity.least <= values <= quantity.most:
            raise InputError(f"{quantity.keyword} is {quoted(values)}.", quantity.hint)
        index, weights = self._scenario.engine.edge_index, self._scenario.weights
        values = read_values(index, weights, values_if_path(values, quantity), quantity)
        return without_repeats(values, quantity)

    def _names(self) -> list[str]:
        return [f"{u} to {v}" for u, v in zip(self._table["u"], self._table["v"], strict=True)]


def _with_gaps_filled(values: Array, is_covered: Array, others: Array) -> Array:
    """An edge that a value covers only in part takes the lesser one, as a bottleneck does."""
    return np.where(is_covered, values, np.fmin(values, others))


def _checked_factor(name: str, factor: Any) -> float:
    if not (is_number(factor) and 0 <= factor < math.inf):
        raise InputError(f"{name} is {quoted(factor)}.", "Give a number from 0 up.")
    return float(factor)


def _capacity_notice(sources: Array) -> str:
    counts = {source: np.count_nonzero(sources == source) for source in _SOURCE_NAMES}
    counts = {source: count for source, count in counts.items() if count}
    parts = [
        _SOURCE_NAMES[source]
        + (f" for {count:,} edge{'s' if count > 1 else ''}" if len(counts) > 1 else "")
        for source, count in counts.items()
    ]
    notice = f"Capacities are {' and '.join(parts) or 'not needed'}."
    if "default" in counts:
        notice += " Those are rough, and take the demand as vehicles an hour."
    return notice
