"""Files that say how roads change, for the keywords of `Router` that take their paths.

Each function returns any other value as it is, and imports the readers only for a path.
"""

from typing import Any

from routing.io.tables.locations import is_table_path


def speeds_if_path(value: Any) -> Any:
    if not is_table_path(value):
        return value

    from routing.io.tables.edge_value_files import read_speeds

    return read_speeds(value)


def costs_if_path(value: Any) -> Any:
    if not is_table_path(value):
        return value

    from routing.io.tables.edge_value_files import read_costs

    return read_costs(value)


def shapes_if_path(value: Any) -> Any:
    if not is_table_path(value):
        return value

    from routing.io.gis_files import read_features

    return read_features(value)
