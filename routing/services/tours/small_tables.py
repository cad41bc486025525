"""The tables that come with a tour's stops: that of the vehicles, and an edited order."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from routing.errors import InputError
from routing.io.tables.frames import as_written
from routing.io.tables.reading import TableFile, open_table


def as_frame(table: Any, read_header: Callable[[list[str]], Any], max_rows: int) -> pd.DataFrame:
    """A DataFrame as it is, or the cells of a file with its rows counted from 1.

    `read_header` raises an `InputError` for a row that is not the header.
    """
    if isinstance(table, pd.DataFrame):
        return table
    name = Path(table).name
    with open_table(TableFile(table), read_header) as opened:
        chunk = opened.whole(max_rows, InputError(f"{name} has more than {max_rows:,} rows."))
    for row, fault in chunk.faults.items():
        raise InputError(f"Row {row + 1} of {name} cannot be read. {fault.cause}", fault.hint)
    columns = [as_written(column, opened.expects_commas) for column in chunk.cells.columns]
    frame = pd.DataFrame(dict(enumerate(columns)))
    frame.columns, frame.index = chunk.cells.column_names, range(1, len(frame) + 1)
    return frame
