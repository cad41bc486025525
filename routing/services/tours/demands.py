"""What the stops take of the vehicles' capacities, and which of them are pairs."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from routing.errors import InputError, quoted
from routing.io.tables.columns import columns_named, quoted_names
from routing.io.tables.coordinate_names import words_of
from routing.languages import Sentence
from routing.services.tours.amounts import checked_amount
from routing.services.tours.stop_values import StopTable, StopValues, plain_name
from routing.support.arrays import Array

Capacity: TypeAlias = dict[str, float]
"""A vehicle's capacities by name. A single one that has no name is called ""."""

_MAX_DEMANDS = 10


class Demands(NamedTuple):
    """The stops' demands, and the vehicles' capacities in the same order."""

    names: tuple[str, ...]
    amounts: Array
    """A row for each point, and a column for each name."""
    capacities: list[tuple[float, ...]]
    notices: list[str]


def demand_names(header: Sequence[str], demand: Any) -> list[str]:
    """The names of the demands, if the argument is a mapping or lists columns of the stops."""
    if isinstance(demand, Mapping):
        return [name for name in demand if isinstance(name, str)]
    is_texts = isinstance(demand, list | tuple) and all(isinstance(name, str) for name in demand)
    if is_texts and any(columns_named(header, name) for name in demand):
        return list(demand)
    return []


def read_demands(
    table: StopTable, demand: Any, capacities: list[Capacity], point_count: int
) -> Demands:
    """The keyword `demand`, matched by name with the vehicles' capacities."""
    capacity_names = list(dict.fromkeys(name for each in capacities for name in each))
    if "" in capacity_names and len(capacity_names) > 1:
        raise InputError(
            "Some capacities have names and others do not.", "Name all, as in {'kg': 600}."
        )
    values, notices = _demand_values(table, demand, capacity_names)
    if len(values) > _MAX_DEMANDS:
        raise InputError(f"A tour takes up to {_MAX_DEMANDS} demands, not {len(values)}.")
    amounts = np.zeros((point_count, len(values)))
    for column, cells in enumerate(values.values()):
        by_stop = cells.as_numbers().converted(checked_amount)
        amounts[list(by_stop), column] = list(by_stop.values())

    names = list(values)
    demand_of = {name: _demand_of_capacity(name, names, capacity_names) for name in capacity_names}
    limits = []
    for capacity in capacities:
        by_demand = {demand_of[name]: amount for name, amount in capacity.items()}
        limits.append(tuple(by_demand.get(name, math.inf) for name in names))
    if unused := [name for name in capacity_names if demand_of[name] is None]:
        notices.append(
            Sentence("Capacities that no demand is named for: {names}.", names=quoted_names(unused))
        )
    return Demands(tuple(names), amounts, limits, notices)


def _demand_values(
    table: StopTable, demand: Any, capacity_names: list[str]
) -> tuple[dict[str, StopValues], list[str]]:
    """The cells of each demand by its name, and any notice of how they were found."""
    named_capacities = [name for name in capacity_names if name]
    if names := demand_names(table.header, demand):
        if isinstance(demand, Mapping):
            return {name: table.values("demand", demand[name]) for name in names}, []
        return {name: table.texts("demand", name) for name in names}, []
    if demand is None and named_capacities:
        columns = {name: _only_match(name, table.header) for name in named_capacities}
        if all(columns.values()):
            taken = quoted_names([*map(str, columns.values())])
            notice = Sentence("Columns that are used as demands: {columns}.", columns=taken)
            return {name: table.values("demand", each) for name, each in columns.items()}, [notice]

    values = table.values("demand", demand)
    if len(named_capacities) > 1 and values.column:
        return {values.column: values}, []
    for name in named_capacities if demand is None and values.is_absent else ():
        if len(matches := _matches(name, table.header)) > 1:
            raise InputError(
                f"More than one column could be the demand for the capacity {quoted(name)}: "
                f"{quoted_names(matches)}.",
                "Choose each demand as {capacity: column} (--demand capacity=column).",
            )
    if len(named_capacities) > 1 or (named_capacities and demand is None and values.is_absent):
        raise InputError(
            f"The stops lack a column for one of the capacities {quoted_names(named_capacities)}.",
            "Name the columns alike, or give demand as {capacity: column} "
            "(--demand capacity=column).",
        )
    if capacity_names and values.is_absent:  # The capacity then counts stops.
        values = table.values("demand", 1)
    return {named_capacities[0] if named_capacities else "": values}, []


def _demand_of_capacity(name: str, names: list[str], capacity_names: list[str]) -> str | None:
    if len(names) == len(capacity_names) == 1:
        return names[0]
    match = _only_match(name, names)
    matched_count = len({_only_match(each, names) for each in capacity_names} - {None})
    if match is None and matched_count < len(names):
        raise InputError(
            f"The capacity {quoted(name) if name else 'without a name'} is for none of the "
            f"demands {quoted_names(names)}.",
            f"Give each capacity the name of its demand, as in {{{quoted(names[0])}: 100}}.",
        )
    return match


def _only_match(name: str, others: Sequence[str]) -> str | None:
    matches = _matches(name, others)
    return matches[0] if len(matches) == 1 else None


def _matches(name: str, others: Sequence[str]) -> list[str]:
    """The other names that are the same or else have these words, as "Weight (kg)" has "kg"."""

    def words(text: str) -> set[str]:
        return set(words_of(re.sub(r"[][()]", " ", text)))

    matches = [others[index] for index in columns_named(others, name)]
    return matches or [other for other in others if words(name) and words(name) <= words(other)]


def read_pairs(
    table: StopTable, pickup_of: Any, delivery_of: Any, amounts: Array, ends: set[int]
) -> dict[int, int]:
    """The delivery of each pickup. The `amounts` of a pair are copied to both of its stops."""
    sides = [
        table.texts(keyword, _column_for(table, keyword) if argument is None else argument)
        for keyword, argument in {"pickup_of": pickup_of, "delivery_of": delivery_of}.items()
    ]
    pickups, deliveries = stops_by_name = [_stop_of_each_name(side, ends) for side in sides]
    for side, stops, others in zip(sides, stops_by_name, stops_by_name[::-1], strict=True):
        for name, stop in stops.items():
            if name not in others or stop in others.values():
                raise side.error(
                    stop, "each shipment one row with pickup_of, and another with delivery_of"
                )
    for name, pickup in pickups.items():
        pair = [pickup, deliveries[name]]
        if ((amounts[pickup] != amounts[pair[1]]) & amounts[pair].all(axis=0)).any():
            raise sides[1].error(pair[1], "it the demand of its pickup, or none")
        amounts[pair] = amounts[pair].max(axis=0)
    return {pickup: deliveries[name] for name, pickup in pickups.items()}


def _column_for(table: StopTable, keyword: str) -> str | None:
    return next((name for name in table.header if "_".join(words_of(name)) == keyword), None)


def _stop_of_each_name(side: StopValues, ends: set[int]) -> dict[str, int]:
    stops: dict[str, int] = {}
    for stop, name in side.converted(plain_name).items():
        if name in stops:
            raise side.error(stop, "each shipment a name of its own")
        if stop in ends:
            raise side.error(stop, "a shipment's stop a row of its own, apart from the depot")
        stops[name] = stop
    return stops
