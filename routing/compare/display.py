"""A comparison's main figures as text, for the terminal and the report."""

import math
import textwrap
from typing import Any

import pandas as pd

from routing.compare.entrants import OWN_BOUND
from routing.compare.summary import cheapest_by_queries
from routing.maps.algorithms import ALGORITHMS, Algorithm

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
_WHAT_IS_TIMED = (
    "A query is timed from two points to a route with its line: snapping, search and unpacking. "
    "Address lookup, directions and compiling are left out. Preprocessing (prep) pays off after "
    "that many queries, against Dijkstra. New weights take the time under new. The excess is "
    "in the route's duration or length."
)
_OWN_BOUND_IS_NOT_TIMED = "Your own bound is worked out for every junction first, off the clock."
_TERMINAL_COLUMNS = 80


def cells(table: pd.DataFrame) -> list[list[str]]:
    """For each row, a text under each of `HEADINGS`."""
    return [_cells(row) for row in table.itertuples()]


def notes(table: pd.DataFrame) -> list[str]:
    """What a reader must know to read the figures rightly."""
    failures = [
        f"The {row.Index} ran dry on {row.failures:,} of {row.trips:,} trips; its row omits those."
        for row in table[table["failures"] > 0].itertuples()
    ]
    trespasses = [
        f"{row.Index} passed through a restricted road on {row.restricted_trips:,} of "
        f"{row.trips:,} trips, where the best route does not."
        for row in table[table["restricted_trips"] > 0].itertuples()
    ]
    own = [_OWN_BOUND_IS_NOT_TIMED] if OWN_BOUND in table.index else []
    return [*failures, *trespasses, *own, _WHAT_IS_TIMED]


def ideas(table: pd.DataFrame) -> dict[str, Algorithm]:
    """Each algorithm in words, by its name in the table."""
    return {name: ALGORITHMS[name] for name in table["algorithm"]}


def answer(table: pd.DataFrame) -> list[str]:
    """Which to use, in two sentences."""
    once, each_change = _choices(table, "preprocessing_s"), _choices(table, "update_s")
    return [
        f"For the least time in all, preprocessing included, use {once}.",
        f"If the weights keep changing, count the queries between two changes: {each_change}.",
    ]


def _choices(table: pd.DataFrame, outlay: str) -> str:
    (first, _), *others = cheapest_by_queries(table, outlay)["from_queries"].items()
    if not others:
        return f"{first} for any number of queries"
    later = (f"{name} from {count:,}" for name, count in others)
    return f"{first} for fewer than {others[0][1]:,} queries, then {', '.join(later)}"


def terminal_lines(table: pd.DataFrame, description: str) -> list[str]:
    rows = [*zip(*HEADINGS, strict=True), *cells(table)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    spare = _TERMINAL_COLUMNS - sum(widths)
    gap = " " * (2 if spare >= 2 * (len(widths) - 1) else 1)
    lines = [
        gap.join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
        for name, *figures in rows
    ]
    footer = [
        line
        for note in (*answer(table), *notes(table))
        for line in textwrap.wrap(note, _TERMINAL_COLUMNS)
    ]
    return [*textwrap.wrap(description, _TERMINAL_COLUMNS), "", *lines, "", *footer]


def _cells(row: Any) -> list[str]:
    if row.failures == row.trips:
        return [row.Index, *"-" * (len(HEADINGS) - 1)]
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
        f"{_rounded(row.speedup, 1)}x",
        "exact" if row.optimal else f"{_rounded(row.max_excess_percent, 1)}%",
        pays_off if is_prepared else "-",
    ]


def _rounded(value: float, most_decimals: int = 3) -> str:
    """Three significant digits, as far as so many decimals allow."""
    decimals = sum(value < limit for limit in (1, 10, 100))
    return f"{value:,.{min(decimals, most_decimals)}f}"
