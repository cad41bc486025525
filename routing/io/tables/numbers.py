"""The one reader of the numbers in users' tables.

A comma or a point may be the decimal mark, and spaces may separate thousands. A value such as 1,200
or 1.200 has two readings, so the other values of its column decide. If they cannot, it is refused.
Only 1.200 is by default 1.2, unless its file has semicolons or decimal commas.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import InputError, quoted
from routing.io.tables.blocks import as_text
from routing.support.arguments import is_number
from routing.support.arrays import Array

BLANK_WORDS = r"(?i)^(?:[-–—]+|\?+|#?n/a|<?na>?|[nk]\. ?a\.?|na[nt]|null|none)$"
"""What people and programs write in a cell that has no value."""

_NUMBER = r"^[-+]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))$"
_SPACED_THOUSANDS = r"^[-+]?\d{1,3}(\p{Z}\d{3})+([.,]\d+)?$"
_FULL_WIDTH = r"^[\x{ff0b}-\x{ff19}.,]+$"  # digits and marks as East Asian keyboards type them
# Cells such as 007, +35840123, a 16-digit key and the time 9.30 would not survive being numbers.
_CODE = r"^\s*(?:\+|-?0\d|-?\d{16}|\d\d?\.[0-5]\d\s*$)"
_MAY_BE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


class BadNumberError(InputError):
    """A cell is no number, or has two readings."""

    position = 0
    """The cell's position in its column."""


class CommaFileText(str):
    """A cell of a file with semicolons or decimal commas, which remembers that in a DataFrame."""

    __slots__ = ()


def read_numbers(
    cells: Any, name: str, row_names: Any = None, *, expects_commas: bool = False
) -> Array:
    """The numbers in a column, with NaN for each blank.

    Args:
        cells: A list, an array, a Series or an Arrow column, of text, of numbers or of both.
        name: What errors call the column, such as "weights" or "jobs.csv, column 'staff'".
        row_names: What errors call each row. By default, a Series' index, or else the position.
        expects_commas: `OpenTable.expects_commas` of the file that the cells come from.

    Raises:
        InputError: A cell is no number, or has two readings. The message names its row.
    """
    if row_names is None:
        row_names = cells.index if hasattr(cells, "iloc") else range(len(cells))
    numbers, text = _numbers_and_text(cells)
    if text is None:
        return numbers
    if isinstance(cells, list) or getattr(cells, "dtype", None) == np.dtype(object):
        expects_commas = expects_commas or CommaFileText in set(map(type, cells))
    from_text = _parsed_strictly(
        text,
        lambda row, cell: f"{name}: {cell} in row {_quoted_name(row_names, row)}",
        expects_commas,
    )
    return np.where(np.isnan(numbers), from_text, numbers)


def read_number(text: str, name: str) -> float:
    """As `read_numbers`, for one value such as an option's."""
    return float(_parsed_strictly(pa.chunked_array([[text]]), lambda _, cell: f"{name} {cell}")[0])


def read_number_grid(
    cells: pa.Table, file_name: str, row_names: Any, *, expects_commas: bool = False
) -> Array:
    """As `read_numbers`, for columns that hold one quantity and so share one decimal mark."""

    def describe_cell(position: int, cell: str) -> str:
        column, row = divmod(position, len(cells))
        column_name = quoted(cells.column_names[column])
        return f"{file_name}, column {column_name}: {cell} in row {_quoted_name(row_names, row)}"

    if not any(map(_is_text, cells.columns)):
        return np.column_stack([read_numbers(column, file_name) for column in cells.columns])
    chunks = [chunk for column in cells.columns for chunk in as_text(column).chunks]
    numbers = _parsed_strictly(pa.chunked_array(chunks, pa.string()), describe_cell, expects_commas)
    return numbers.reshape(cells.num_columns, -1).T


def read_decimals(cells: Any) -> Array:
    """The numbers in a column that never has thousands separators, such as degrees or speeds.

    It takes what `read_numbers` takes, but refuses nothing: a cell that is no number gives NaN.
    """
    numbers, text = _numbers_and_text(cells)
    if text is None:
        return numbers
    if (from_text := _parsed_if_plain(text)) is None:
        text = pc.utf8_trim_whitespace(text)
        from_text = _parsed(pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None))
    return np.where(np.isnan(numbers), from_text, numbers)


def numbers_unless_codes(text: pa.ChunkedArray, *, expects_commas: bool) -> Array | None:
    """As `read_numbers`, but None unless the column has numbers, and neither words nor codes."""
    if pc.any(pc.match_substring_regex(text, _CODE)).as_py():
        return None
    try:
        numbers = read_numbers(text, "", expects_commas=expects_commas)
    except InputError:
        return None
    return None if np.isnan(numbers).all() and len(numbers) else numbers


def has_possible_thousands(text: pa.ChunkedArray) -> bool:
    """Whether any cell of a column of text is like 1.200 or 1,200."""
    is_like = pc.match_substring_regex(pc.utf8_trim_whitespace(text), _MAY_BE_THOUSANDS)
    return bool(pc.any(is_like).as_py())


def _numbers_and_text(cells: Any) -> tuple[Array, pa.ChunkedArray | None]:
    """The cells that are numbers already, with NaN elsewhere, and the others as text, if any."""
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        column = pa.chunked_array(cells)
        if _is_text(column):
            return np.full(len(column), np.nan), as_text(column)
        return np.array(column.cast(pa.float64(), safe=False).to_numpy()), None

    import pandas as pd

    series = pd.Series(cells, dtype=None if hasattr(cells, "dtype") else object)
    if series.dtype.kind in "biuf":
        return series.to_numpy(float, copy=True, na_value=np.nan), None
    if pd.api.types.infer_dtype(series) == "string":
        return _numbers_and_text(pa.array(series, pa.string(), from_pandas=True))
    numbers = np.full(len(series), np.nan)
    texts: list[str | None] = [None] * len(series)
    for row, (cell, is_blank) in enumerate(zip(series.tolist(), series.isna(), strict=True)):
        if is_number(cell) or isinstance(cell, bool | np.bool_):
            numbers[row] = cell
        elif not is_blank:
            texts[row] = str(cell)
    return numbers, pa.chunked_array([texts], pa.string())


def _is_text(column: pa.ChunkedArray) -> bool:
    """Whether an Arrow column must be parsed, because its type is not one of numbers."""
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean
    return not any(is_kind(column.type) for is_kind in kinds)


def _parsed_strictly(
    text: pa.ChunkedArray, describe_cell: Callable[[int, str], str], expects_commas: bool = False
) -> Array:
    """`describe_cell` makes the start of an error from a cell's position and its quoted text."""
    if not expects_commas and (numbers := _parsed_if_plain(text)) is not None:
        return numbers

    def matches(pattern: str) -> pa.ChunkedArray:
        return pc.match_substring_regex(text, pattern)

    def refuse_first(is_bad: pa.ChunkedArray, problem: str, hint: str) -> None:
        if (position := pc.index(is_bad, True).as_py()) >= 0:
            cell = quoted(text[position].as_py())
            error = BadNumberError(f"{describe_cell(position, cell)} {problem}", hint)
            error.position = position
            raise error

    text = pc.utf8_trim_whitespace(text)
    text = pc.if_else(matches(_FULL_WIDTH), pc.utf8_normalize(text, "NFKC"), text)
    text = pc.if_else(matches(f"^$|{BLANK_WORDS}"), None, text)
    without_spaces = pc.if_else(
        matches(_SPACED_THOUSANDS), pc.replace_substring_regex(text, r"\p{Z}", ""), text
    )
    refuse_first(
        pc.invert(pc.match_substring_regex(without_spaces, _NUMBER)),
        "is not a number.",
        "Write it without a unit or a thousands separator.",
    )

    # A mark that cannot separate thousands, as in 850,5, shows what the decimal mark is.
    may_be_thousands, has_comma, has_point = map(matches, (_MAY_BE_THOUSANDS, ",", r"\."))
    has_decimal_commas = pc.any(pc.and_not(has_comma, may_be_thousands)).as_py()
    has_decimal_points = pc.any(pc.and_not(has_point, may_be_thousands)).as_py()
    is_unsettled = expects_commas and not (has_decimal_commas or has_decimal_points)
    if is_unsettled or (has_decimal_commas and has_decimal_points):
        has_two_readings = may_be_thousands
    else:
        has_two_readings = pc.and_(may_be_thousands, has_point if has_decimal_commas else has_comma)
    refuse_first(
        has_two_readings,
        "may have a decimal mark or a thousands separator.",
        "Write 1200 without a mark, and 1.2 with fewer or more than three decimals.",
    )
    return _parsed(without_spaces)


def _parsed_if_plain(text: pa.ChunkedArray) -> Array | None:
    """The quick way, for a column without commas, spaces or words. None for any other."""
    try:
        return np.asarray(text.cast(pa.float64()).to_numpy())
    except pa.ArrowInvalid:
        return None


def _parsed(text: pa.ChunkedArray) -> Array:
    return np.asarray(pc.replace_substring(text, ",", ".").cast(pa.float64()).to_numpy())


def _quoted_name(row_names: Any, row: int) -> str:
    names = row_names.tolist() if hasattr(row_names, "tolist") else row_names
    return quoted(names[row])
