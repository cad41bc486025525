"""A comparison's main figures as text, for the terminal and the report."""

import math
import textwrap
from typing import Any

import pandas as pd

from routing.compare.summary import cheapest_by_queries, exact_rows
from routing.compare.variants import USER_BOUND

HEADINGS = (
    ("", "algorithm"),
    ("prep", "s"),
    ("prep", "MB"),
    ("new", "s"),
    ("median", "ms"),
    ("p95", "ms"),
    ("states", "settled"),
    ("", "speedup"),
    ("worst", "excess"),
    ("pays off", "after"),
)
"""The upper and the lower line of each column's heading."""

_WHAT_IS_TIMED = (
    "A query is timed from two points to a route with its line: snapping, search and unpacking. "
    "Address lookup, directions and compiling are left out. Preprocessing (prep) pays off after "
    "that many queries of the mean time, against Dijkstra. New weights take the time under new. "
    "The excess is in the route's duration or length."
)
_USER_BOUND_IS_NOT_TIMED = "Your own bound is worked out for every junction first, off the clock."
_HUBS_ARE_READ = "Hub labels settle nothing, so their row counts the hubs that they read."
_TERMINAL_COLUMNS = 80


def terminal_lines(table: pd.DataFrame, description: str) -> list[str]:
    """The description, the table, the recommendations and the footnotes, as lines to print."""
    rows = [*zip(*HEADINGS, strict=True), *formatted_rows(table)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    has_room_for_wide_gaps = sum(widths) + 2 * (len(widths) - 1) <= _TERMINAL_COLUMNS
    gap = "  " if has_room_for_wide_gaps else " "
    lines = [
        gap.join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
        for name, *figures in rows
    ]
    footer = [
        line
        for paragraph in (*recommendations(table), *alt_gains(table), *footnotes(table))
        for line in textwrap.wrap(paragraph, _TERMINAL_COLUMNS)
    ]
    return [*textwrap.wrap(description, _TERMINAL_COLUMNS), "", *lines, "", *footer]


def formatted_rows(table: pd.DataFrame) -> list[list[str]]:
    """For each row of the table, a text to go under each of `HEADINGS`."""
    return [_formatted_row(row) for row in table.itertuples()]


def recommendations(table: pd.DataFrame) -> list[str]:
    """Which algorithm to use, in two sentences. There are none if no row is exact."""
    if exact_rows(table).empty:
        return []
    once = _cheapest_phrase(table, "preprocessing_s")
    per_change = _cheapest_phrase(table, "update_s")
    return [
        f"For the least time in all, preprocessing included, use {once}.",
        f"If the weights keep changing, count the queries between two changes: {per_change}.",
    ]


def alt_gains(table: pd.DataFrame) -> list[str]:
    """A sentence that parts ALT's speedup into that of its landmarks and of its second direction.

    There is none unless the table has A*, and ALT in both forms with the same landmarks.
    """
    speedups = table["speedup"]
    names = [name for name in table.index if f"{name}-1way" in table.index]
    if not names or "astar" not in table.index:
        return []
    name = speedups[names].idxmax()
    one_way = speedups[f"{name}-1way"]
    return [
        f"Of the speed of {name} against astar, the landmarks give a factor of "
        f"{one_way / speedups['astar']:.1f}, and searching from both ends one of "
        f"{speedups[name] / one_way:.1f}."
    ]


def row_notices(table: pd.DataFrame) -> list[str]:
    """A sentence for each row whose figures could mislead."""
    notices = [
        f"The {row.Index} ran dry on {row.failures:,} of {row.trips:,} trips; its row omits those."
        for row in table[table["failures"] > 0].itertuples()
    ]
    notices += [
        f"{row.Index} passed through a restricted road on {row.restricted_trips:,} of "
        f"{row.trips:,} trips, where the best route does not."
        for row in table[table["restricted_trips"] > 0].itertuples()
    ]
    if USER_BOUND in table.index:
        notices.append(_USER_BOUND_IS_NOT_TIMED)
    return notices


def hub_footnotes(table: pd.DataFrame) -> list[str]:
    """What the column of settled states means for hub labels, if the table has them."""
    return [_HUBS_ARE_READ] if "hub" in table.index else []


def footnotes(table: pd.DataFrame) -> list[str]:
    """The notices of the rows, and then what the columns mean."""
    return [*row_notices(table), _WHAT_IS_TIMED, *hub_footnotes(table)]


def _cheapest_phrase(table: pd.DataFrame, setup_column: str) -> str:
    """A phrase such as "astar for fewer than 200 queries, then ch from 200"."""
    (first_name, _), *later = cheapest_by_queries(table, setup_column).items()
    if not later:
        return f"{first_name} for any number of queries"
    _, first_change = later[0]
    changes = ", ".join(f"{name} from {count:,}" for name, count in later)
    return f"{first_name} for fewer than {first_change:,} queries, then {changes}"


def _formatted_row(row: Any) -> list[str]:
    if row.failures == row.trips:
        return [row.Index] + ["-"] * (len(HEADINGS) - 1)
    is_prepared = row.preprocessing_bytes > 0
    pays_off = "never" if math.isinf(row.break_even_queries) else f"{row.break_even_queries:,.0f}"
    return [
        row.Index,
        _rounded(row.preprocessing_s) if is_prepared else "-",
        _rounded(row.preprocessing_bytes / 1e6) if is_prepared else "-",
        _rounded(row.update_s) if is_prepared else "-",
        _rounded(row.median_ms),
        _rounded(row.p95_ms),
        f"{row.settled:,.0f}",
        f"{_rounded(row.speedup, max_decimals=1)}x",
        "exact" if row.optimal else f"{_rounded(row.max_excess_percent, max_decimals=1)}%",
        pays_off if is_prepared else "-",
    ]


def _rounded(value: float, max_decimals: int = 3) -> str:
    """The value to about three significant digits, as far as `max_decimals` allows."""
    decimals = 3 if value < 1 else 2 if value < 10 else 1 if value < 100 else 0
    return f"{value:,.{min(decimals, max_decimals)}f}"
