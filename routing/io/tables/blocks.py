"""The blocks of rows in which tables are handed to their writers."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from routing.support.arrays import Array

UNTYPED = {b"routing": b"untyped"}
"""The metadata of a column from a CSV file or a sheet, which is read as text whatever it holds."""


class ColumnGroup(NamedTuple):
    """Some columns of the rows that are written."""

    cells: pa.Table
    rows: Array | None = None
    """By written row: the row of `cells` that it repeats. None means each of them, in order."""

    def sliced(self, start: int, count: int) -> "ColumnGroup":
        """Up to `count` of the written rows, from `start` on."""
        if self.rows is None:
            return ColumnGroup(self.cells.slice(start, count))
        return ColumnGroup(self.cells, self.rows[start : start + count])


Block = Sequence[ColumnGroup]
"""Rows to write, as groups that stand side by side. What repeats need be formatted only once."""


def column_names(block: Block) -> list[str]:
    return [name for group in block for name in group.cells.column_names]


def block_as_table(block: Block) -> pa.Table:
    """The groups as one table, with their repeats written out."""
    tables = [cells if rows is None else cells.take(rows) for cells, rows in block]
    columns = [column for table in tables for column in table.columns]
    return pa.table(columns, column_names(block), metadata=tables[0].schema.metadata)


def side_by_side(left: pa.Table, right: pa.Table) -> pa.Table:
    """The columns of both tables, which stay `UNTYPED` if they are."""
    schema = pa.schema([*left.schema, *right.schema])
    return pa.Table.from_arrays(left.columns + right.columns, schema=schema)


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column of any type as text. Missing values stay missing."""
    try:
        return column.cast(pa.string())
    except pa.ArrowException:  # lists, records and raw bytes
        values = (cell.hex() if isinstance(cell, bytes) else cell for cell in column.to_pylist())
        return pa.chunked_array(
            [[None if cell is None else str(cell) for cell in values]], pa.string()
        )
