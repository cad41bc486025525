"""Files and tables that say how roads change, for the keywords of `Router` that take them.

Each function reads a path, and turns numbers that are written as text into numbers. It returns any
other value as it is, and imports the readers only when it needs them.
"""

from collections.abc import Mapping
from typing import Any

from routing.io.tables.locations import is_table_path
from routing.network.changes.columns import Quantity
from routing.network.changes.edge_values import COST, FACTOR, SPEED


def values_if_path(value: Any, quantity: Quantity) -> Any:
    if not is_table_path(value):
        return _without_text(value, quantity)

    from routing.io.tables.edge_value_files import read_edge_values

    return read_edge_values(value, quantity)


def factors_if_path(value: Any) -> Any:
    """Factors may also be a dict of roads, which is read along with the query."""
    is_table = is_table_path(value) or hasattr(value, "columns")
    return values_if_path(value, FACTOR) if is_table else value


def shapes_if_path(value: Any) -> Any:
    if not is_table_path(value):
        return value

    from routing.io.gis.reading import read_features

    return read_features(value)


def links_if_path(value: Any) -> Any:
    if is_table_path(value):
        from routing.io.gis.reading import read_features

        value = read_features(value, only_lines=True)
    return _without_text(_without_text(value, SPEED), COST) if hasattr(value, "columns") else value


def _without_text(values: Any, quantity: Quantity) -> Any:
    """Values in any of their forms, with numbers in the place of text."""
    is_numeric = getattr(getattr(values, "dtype", None), "kind", "O") in "biuf"
    if is_numeric or not (hasattr(values, "iloc") or isinstance(values, Mapping | list | tuple)):
        return values

    import pandas as pd

    from routing.io.tables.edge_value_files import read_quantity, with_numbers

    if isinstance(values, pd.DataFrame):
        return with_numbers(values, quantity, "The table")
    if isinstance(values, pd.Series):
        numbers = read_quantity(values, quantity, quantity.keyword)
        return pd.Series(numbers, values.index, name=values.name)
    cells = list(values.values() if isinstance(values, Mapping) else values)
    if not any(isinstance(cell, str) for cell in cells):
        return values
    numbers = read_quantity(cells, quantity, quantity.keyword)
    return dict(zip(values, numbers, strict=True)) if isinstance(values, Mapping) else numbers
