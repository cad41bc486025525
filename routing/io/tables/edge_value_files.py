"""A file of speeds or costs, by way id or by pair of nodes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import InputError
from routing.io.tables.numbers import read_decimals, read_numbers
from routing.io.tables.reading import TableFile, open_table
from routing.network.changes.edge_values import (
    COST,
    SPEED,
    Quantity,
    key_columns,
    normalized_column_name,
)
from routing.storage.files import FilePath

_ROWS_PER_CHUNK = 100_000


class _Layout(NamedTuple):
    columns: dict[str, int]
    """The positions of the ids and then of the value, by the names that they are given."""
    is_osrm: bool
    """Whether the file is in OSRM's format, so that its first row is data and not a header."""


def read_speeds(path: FilePath) -> pd.DataFrame:
    """A table for `with_changes(speed_kph=...)`, with its rows numbered from 1.

    The file may be one of OSRM's segment speeds, which has no header: from_osm_id, to_osm_id, km/h,
    and perhaps more.
    """
    frame = _read_cells(path, SPEED)
    frame[SPEED.keyword] = read_decimals(frame[SPEED.keyword])
    return frame


def read_costs(path: FilePath) -> pd.DataFrame:
    """A table for `with_changes(cost=...)`, with its rows numbered from 1."""
    frame = _read_cells(path, COST)
    frame[COST.keyword] = read_numbers(frame[COST.keyword], str(path))
    return frame


def _read_cells(path: FilePath, quantity: Quantity) -> pd.DataFrame:
    with open_table(TableFile(path), lambda header: _layout(header, quantity)) as table:
        is_osrm = table.layout.is_osrm
        names, columns = list(table.layout.columns), list(table.layout.columns.values())
        parts = []
        if is_osrm:
            parts.append(pa.table([[table.schema.names[column]] for column in columns], names))
        for cells, faults in table.chunks(_ROWS_PER_CHUNK):
            if faults and not is_osrm:
                fault = faults[min(faults)]
                raise InputError(f"{path}: {fault.cause}", fault.hint)
            if faults and cells.num_columns == len(columns):  # some rows go on after the speed
                is_longer = np.isin(np.arange(len(cells)), list(faults))
                speeds = pc.if_else(
                    is_longer, pc.replace_substring_regex(cells[2], ",.*", ""), cells[2]
                )
                cells = cells.set_column(2, names[2], speeds)
            parts.append(cells.select(columns).rename_columns(names))
    frame = pa.concat_tables(parts).to_pandas()
    if frame.empty:
        raise InputError(f"{path} has no rows below its header.")
    return frame.set_axis(range(1, len(frame) + 1))


def _layout(header: list[str], quantity: Quantity) -> _Layout:
    names = list(map(normalized_column_name, header))
    keys = key_columns(names)
    values = [names.index(name) for name in quantity.columns if name in names]
    if keys and values:
        return _Layout(keys | {quantity.keyword: values[0]}, is_osrm=False)
    starts_with_ids = all(cell.strip().lstrip("-").isdecimal() for cell in header[:2])
    if quantity is SPEED and len(header) >= 3 and starts_with_ids:
        return _Layout({"u": 0, "v": 1, quantity.keyword: 2}, is_osrm=True)
    raise InputError(
        f"It needs the column {quantity.columns[0]}, beside way_id or beside u and v, which "
        "are the OSM nodes that a road leads from and to."
    )
