"""Rows as a workbook, in which text stays text."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import InputError
from routing.io.tables.blocks import UNTYPED, Block, as_text
from routing.io.tables.numbers import numbers_unless_codes
from routing.io.tables.sheets import NOTES_SHEET

MAX_ROWS = 1_048_575
"""The most that a sheet holds below its header."""

_MAX_CHARACTERS = 32_767
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits, so a longer id must be text
_FIRST_YEAR = 1901  # spreadsheets disagree about earlier dates, or have none
_NARROWEST, _WIDEST = 10, 40  # the widths of columns, in characters
_PLAIN_NUMBER_OR_BLANK = r"^\s*(-?\d+([.,]\d+)?)?\s*$"
_NOTES_WIDTH = 120  # in characters


def require_rows_fit(row_count: int) -> None:
    if row_count > MAX_ROWS:
        raise InputError(
            f"A sheet holds {MAX_ROWS:,} rows, and this table has more.",
            "Write .csv or .parquet or, for a matrix, a grid with --wide.",
        )


def with_numbers_restored(block: Block) -> Block:
    """The same rows, with numbers in each `UNTYPED` column that holds nothing else.

    A spreadsheet would leave them out of a sum if they stayed text.
    """
    return [group._replace(cells=_with_number_columns(group.cells)) for group in block]


def _with_number_columns(cells: pa.Table) -> pa.Table:
    for position, (field, text) in enumerate(zip(cells.schema, cells.columns, strict=True)):
        if field.metadata != UNTYPED:
            continue
        # Words such as "n/a" would be lost, and 1.200 stays as typed unless its column settles it.
        is_plain = pc.all(pc.match_substring_regex(text, _PLAIN_NUMBER_OR_BLANK)).as_py()
        if is_plain and (numbers := numbers_unless_codes(text, expects_commas=True)) is not None:
            cells = cells.set_column(position, field.name, pa.array(numbers, from_pandas=True))
    return cells


def write_workbook(
    path: Path, tables: Iterable[pa.Table], credit: str | None, notes: Sequence[str]
) -> None:
    """Write the rows to one sheet, and any notes to a second.

    Rows wait in a file in the folder of `path`, so that they need no memory.
    """
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    book = Workbook(path, options | {"default_date_format": "yyyy-mm-dd hh:mm:ss"})
    if credit:
        book.set_properties({"comments": credit})
    sheet, row_count = book.add_worksheet("routes"), 0
    try:
        for index, table in enumerate(tables):
            if not index:
                _write_header(sheet, table, book.add_format({"bold": True}))
            require_rows_fit(row_count + len(table))
            for values in zip(*map(_values, table.columns), strict=True):
                row_count += 1
                for column, value in enumerate(values):
                    _write_cell(sheet, row_count, column, value)
        if notes:
            _write_notes(book, notes)
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None
    finally:
        for written in book.worksheets():
            with suppress(OSError):  # Windows cannot remove the folder while that file is open
                written.row_data_fh.close()


def _write_notes(book: Any, notes: Sequence[str]) -> None:
    sheet = book.add_worksheet(NOTES_SHEET)
    sheet.set_column(0, 0, _NOTES_WIDTH, book.add_format({"text_wrap": True}))
    for row, note in enumerate(notes):
        _write_cell(sheet, row, 0, note)


def _write_header(sheet: Any, table: pa.Table, style: Any) -> None:
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, style)
    for column, name in enumerate(table.column_names):
        texts = [name, *map(str, _values(table.column(column)[:100]))]
        sheet.set_column(column, column, min(max(_NARROWEST, *map(len, texts)) + 2, _WIDEST))
        _write_cell(sheet, 0, column, name)


def _values(column: pa.ChunkedArray) -> list[Any]:
    # A workbook knows no time zones, so a time that has one stays text.
    if pa.types.is_timestamp(column.type) and column.type.tz is None:
        column = column.cast(pa.timestamp("us"), safe=False)
        return column.to_pylist()  # type: ignore[no-any-return]
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean
    is_native = any(is_kind(column.type) for is_kind in kinds)
    return (column if is_native else as_text(column)).to_pylist()  # type: ignore[no-any-return]


def _write_cell(sheet: Any, row: int, column: int, value: str | float | datetime | None) -> None:
    if value is None or value == "":
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, str):
        _write_text(sheet, row, column, value)
    elif isinstance(value, datetime):
        if value.year < _FIRST_YEAR:
            sheet.write_string(row, column, str(value))
        else:
            sheet.write_datetime(row, column, value)
    elif abs(value) < _EXACT_BELOW:
        sheet.write_number(row, column, value)
    elif not math.isnan(value):
        sheet.write_string(row, column, str(value))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > _MAX_CHARACTERS:
        raise InputError(
            f"Row {row + 1}, column {column + 1} has {len(text):,} characters, and a cell of a "
            f"sheet holds {_MAX_CHARACTERS:,}.",
            "Write .csv or .parquet.",
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
