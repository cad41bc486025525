"""A file of speeds or costs, by way id or by pair of nodes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import InputError
from routing.io.tables.reading import Source, open_table
from routing.network.changes.edge_values import COST, SPEED, Quantity, key_columns, plain_name
from routing.storage.files import FilePath

_ROWS_PER_CHUNK = 100_000


def read_speeds(path: FilePath) -> pd.DataFrame:
    """OSRM's segment speeds have no header: from_osm_id, to_osm_id, km/h, and perhaps more."""
    return _read(path, SPEED)


def read_costs(path: FilePath) -> pd.DataFrame:
    return _read(path, COST)


def _read(path: FilePath, quantity: Quantity) -> pd.DataFrame:
    """Its rows are numbered from 1, for messages."""

    def understand(header: list[str]) -> tuple[dict[str, int], bool]:
        """The columns of the ids and of the value, and whether the header is itself a row."""
        names = list(map(plain_name, header))
        keys, values = key_columns(names), [names.index(n) for n in quantity.columns if n in names]
        if keys and values:
            return keys | {quantity.keyword: values[0]}, False
        is_osrm = len(header) >= 3 and all(
            cell.strip().lstrip("-").isdecimal() for cell in header[:2]
        )
        if is_osrm and quantity is SPEED:
            return {"u": 0, "v": 1, quantity.keyword: 2}, True
        raise InputError(
            f"It needs the column {quantity.columns[0]}, beside way_id or beside u and v, which "
            "are the OSM nodes that a road leads from and to."
        )

    with open_table(Source(path), understand) as table:
        roles, is_row = table.layout
        names, columns = list(roles), list(roles.values())
        parts = [pa.table([[table.schema.names[at]] for at in columns], names)] if is_row else []
        for cells, faults in table.chunks(_ROWS_PER_CHUNK):
            if faults and not is_row:
                raise InputError(f"{path}: {next(iter(faults.values()))}")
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
    if pd.api.types.is_string_dtype(value := frame[names[-1]]):
        frame[names[-1]] = value.str.replace(",", ".")  # no speed has a thousands separator
        is_unclear = value.str.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*")
        if quantity is COST and is_unclear.any():
            raise InputError(
                f"{path}: the cost {value[is_unclear].iloc[0]} may have a decimal comma or a "
                "thousands separator. Write costs with a decimal point and nothing else."
            )
    return frame.set_axis(range(1, len(frame) + 1))
