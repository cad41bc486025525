"""What the writers of tables share."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from routing.support.arrays import Array


class ColumnGroup(NamedTuple):
    """Some columns of the rows that are written."""

    cells: pa.Table
    rows: Array | None = None
    """Which row of `cells` each written row repeats, unless it is simply the next."""


Block = Sequence[ColumnGroup]
"""Rows to write, as parts that stand side by side. What repeats need be formatted only once."""


def column_names(block: Block) -> list[str]:
    return [name for part in block for name in part.cells.column_names]


def block_as_table(block: Block) -> pa.Table:
    tables = [cells if rows is None else cells.take(rows) for cells, rows in block]
    columns = [column for table in tables for column in table.columns]
    return pa.table(columns, column_names(block), metadata=tables[0].schema.metadata)


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        return column.cast(pa.string())
    except pa.ArrowException:  # lists, records and raw bytes
        values = (v.hex() if isinstance(v, bytes) else v for v in column.to_pylist())
        return pa.chunked_array([[v if v is None else str(v) for v in values]], pa.string())
