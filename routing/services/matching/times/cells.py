"""What the readers of times, digits and dates share."""

import pandas as pd

from routing.errors import quoted
from routing.support.arrays import Array

HOUR_S = 3600
EARLIEST_UNIX_TIME_S = 6e8
"""This is in 1989. An earlier time is a bare count, or from a clock that has not been set."""


def as_texts(cells: pd.Series) -> pd.Series:
    """The cells as text without spaces around it. A missing one is empty."""
    return cells.astype("string").fillna("").str.strip()


def describe_cell(cells: pd.Series, position: int) -> str:
    """The start of a sentence about one cell."""
    (row,), (cell,) = cells.index[[position]].tolist(), cells.iloc[[position]].tolist()
    return f"In row {quoted(row)}, the column {quoted(cells.name)} holds {quoted(cell)}"


def steps_in_traces(values: Array, row_trace: Array) -> Array:
    """Each value less the last one before it in its trace, or NaN if either is missing."""
    filled = pd.Series(values).groupby(row_trace).ffill()
    return values - filled.groupby(row_trace).shift().to_numpy()  # type: ignore[no-any-return]
