"""A table from `Router.edges` in which the user has changed durations, and not speeds.

Such a table has both, and after an edit they disagree. The one that still equals the router's
figure is the one that was not edited.
"""

from typing import Any

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.columns import DURATION_COLUMNS, as_numbers, normalized_column_name
from routing.network.changes.edge_values import SPEED, EdgeValues
from routing.network.changes.selection import describe_rows
from routing.network.changes.summary import change_notice
from routing.network.model import Network
from routing.network.weights import Weights
from routing.support.arrays import Array

_RELATIVE_TOLERANCE = 1e-3  # The lengths of one road differ this little between two networks.
_MAX_DECIMALS = 3


def with_edited_durations(
    network: Network, weights: Weights, table: Any, speeds: EdgeValues
) -> EdgeValues:
    """The speeds of a table, with those replaced whose row has an edited duration.

    Raises:
        InputError: An edited duration gives a speed that is out of range.
    """
    columns = {normalized_column_name(name): name for name in getattr(table, "columns", ())}
    name = next((columns[name] for name in DURATION_COLUMNS if name in columns), None)
    if name is None or not speeds.is_directed:
        return speeds
    parts, stated_s = speeds.edge_parts, as_numbers(table[name])

    def by_row(by_edge: Array) -> Array:
        return np.bincount(parts.rows, by_edge[parts.edges] * parts.shares, len(stated_s))

    length_m = travelled_m = by_row(network.edges.length_m)
    rounding_s, rounding_kph = _rounding(stated_s), _rounding(speeds.by_row)
    if {"turn_s", "length_m"} <= set(columns):  # A route's rows have turns, and may be cut short.
        stated_s = stated_s - as_numbers(table[columns["turn_s"]])
        travelled_m = as_numbers(table[columns["length_m"]])
    with np.errstate(divide="ignore", invalid="ignore"):
        stated_kph = 3.6 * travelled_m / stated_s
        # The table may come from this router, or from the one that it was made of.
        usual_kph = 3.6 * length_m / [by_row(weights.duration_s), by_row(network.edges.duration_s)]

        def has_duration_at(kph: Array) -> Array:
            return np.isclose(stated_s, 3.6 * travelled_m / kph, _RELATIVE_TOLERANCE, rounding_s)

        is_consistent = has_duration_at(speeds.by_row) | np.isnan(stated_s) | ~(length_m > 0)
        has_new_duration = ~is_consistent & ~has_duration_at(usual_kph[1])
        has_usual_speed = np.isclose(speeds.by_row, usual_kph, _RELATIVE_TOLERANCE, rounding_kph)
        # Where the router has this duration already, the table may have been applied before.
        is_current = has_duration_at(usual_kph[0])
    is_edited = has_new_duration & ~is_current & has_usual_speed.any(axis=0)
    is_unclear = has_new_duration & ~is_edited & (~is_current | has_usual_speed[1])
    if is_unclear.any():
        change_notice(
            f"The rows {describe_rows(speeds.labels, is_unclear)} have a {quoted(name)} that does "
            "not fit their speed. The speed is used."
        )
    is_out_of_range = is_edited & ~((stated_kph >= SPEED.least) & (stated_kph <= SPEED.most))
    if is_out_of_range.any():
        raise InputError(
            f"The column {quoted(name)} gives an impossible speed in the rows "
            f"{describe_rows(speeds.labels, is_out_of_range)}.",
            "Give the seconds that the whole edge takes.",
        )
    return speeds._replace(by_row=np.where(is_edited, stated_kph, speeds.by_row))


def _rounding(numbers: Array) -> float:
    """By how much the numbers may be off, if a spreadsheet has rounded them all."""
    numbers = numbers[np.isfinite(numbers)]
    for decimals in range(_MAX_DECIMALS):
        if (numbers.round(decimals) == numbers).all():
            return float(0.5 * 10**-decimals)
    return float(10**-_MAX_DECIMALS)
