"""The charts of a comparison. Each function draws one, on the axes that it is given."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

from routing.compare.summary import cheapest_by_queries, exact_rows, family_names
from routing.compare.variants import USER_BOUND

_BLACK, _GREY, _ORANGE, _SKY = "#000000", "#777777", "#E69F00", "#56B4E9"
_GREEN, _BLUE, _RED, _PINK = "#009E73", "#0072B2", "#D55E00", "#CC79A7"
_DASH_DOT_DOT, _LONG_DASH = (0, (5, 1.5, 1, 1.5, 1, 1.5)), (0, (8, 2))

# The colour, marker and dashes of each algorithm. The colours are Okabe and Ito's. No two have the
# same marker and dashes, so that a print in black and white tells them apart too.
_STYLES: dict[str, tuple[str, str, Any]] = {
    "dijkstra": (_BLACK, "o", "-"),
    "bidirectional": (_ORANGE, "s", "--"),
    "astar": (_GREEN, "^", ":"),
    "astar-2way": (_GREEN, "v", "-."),
    "alt": (_BLUE, "D", "-"),
    "alt-1way": (_SKY, ">", _DASH_DOT_DOT),
    "astar-ch": (_GREY, "P", _LONG_DASH),
    "ch": (_RED, "X", "-"),
    "cch": (_PINK, "p", "--"),
    "hub": (_BLACK, "*", "-."),
    "bfs": (_GREY, "x", ":"),
    "dfs": (_ORANGE, "+", "-."),
    "greedy": (_PINK, "1", _LONG_DASH),
    "weighted": (_SKY, "2", "--"),
    "beam": (_GREEN, "3", _DASH_DOT_DOT),
    USER_BOUND: (_RED, "<", ":"),
}
# ALT's variants keep its colour. They differ by these, for each strategy.
_STRATEGY_DASHES = {"avoid": "-", "farthest": "--", "random": ":"}
_STRATEGY_FILLS = {"avoid": "full", "farthest": "none", "random": "left"}
_FURTHER_MARKERS = "dhH8"
_SPEEDUP_LABEL = "Speedup over Dijkstra"
_PLAIN_NUMBER = FuncFormatter(lambda value, _: f"{value:,.10g}")
_LEAST_PREPROCESSING_S = 1e-6  # A logarithmic axis has no place for less.


def query_time_against_preprocessing(axes: Axes, table: pd.DataFrame) -> None:
    """A point for each row, and a staircase through the exact rows that no other beats in both."""
    rows = answered_rows(table)
    is_prepared = rows["preprocessing_s"] > 0
    prepared_s = rows["preprocessing_s"].clip(_LEAST_PREPROCESSING_S)
    least_s, most_s = prepared_s[is_prepared].agg(["min", "max"]).fillna(1)
    # Rows without preprocessing stand apart, to the left of the first power of ten.
    powers_s = 10 ** np.arange(np.floor(np.log10(least_s)), np.ceil(np.log10(most_s)) + 1)
    gap = (10 * powers_s[-1] / powers_s[0]) ** 0.1
    none_s = powers_s[0] / gap**2
    rows = rows.assign(x=prepared_s.where(is_prepared, none_s))

    exact = exact_rows(rows).sort_values(["x", "median_ms"])
    best = exact[exact["median_ms"] <= exact["median_ms"].cummin()]
    for (family, strategy), series in _series(rows):
        style = _style(family, strategy)
        if len(series) == 1:
            style["linestyle"] = "none"
        label = f"{family}, {strategy}" if strategy else family
        is_exact = series["optimal"].all()
        label += "" if is_exact else " (not exact)"
        axes.plot(series["x"], series["median_ms"], label=label, **style)
    if len(best):
        axes.step(
            best["x"],
            best["median_ms"],
            where="post",
            label="best trade-off",
            color="#cccccc",
            linewidth=3,
            zorder=1,
        )
    axes.set(xscale="log", yscale="log", xlim=(none_s / gap, powers_s[-1] * gap**0.5))
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    _finish(axes, "Preprocessing, in seconds", "Median query, in milliseconds")
    ticks_s = powers_s.tolist() if is_prepared.any() else []
    axes.set_xticks([none_s, *ticks_s], ["none", *map(_PLAIN_NUMBER, ticks_s)])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.axvline(none_s * gap, color=_GREY, linewidth=0.6)


def speedup_against_rank(axes: Axes, table: pd.DataFrame, speedup_by_rank: pd.DataFrame) -> None:
    """A line for each algorithm, which shows how its speedup grows with the trip's length."""
    fastest = _fastest_variants(table)
    for name, family in family_names(fastest).items():
        axes.plot(speedup_by_rank[name], label=name, **_style(family))
    axes.set_xscale("log", base=2)
    axes.set_yscale("log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    _finish(axes, "Trip length, as states that Dijkstra settles", _SPEEDUP_LABEL)


def speedup_against_landmarks(axes: Axes, table: pd.DataFrame) -> None:
    """A line for each strategy by which ALT chose its landmarks, from both ends or from one."""
    variants = table[table["algorithm"] == "alt"].astype({"landmarks": int})
    for (family, strategy), rows in _series(variants):
        label = f"{family}, {strategy}"
        axes.plot(rows["landmarks"], rows["speedup"], label=label, **_style(family, strategy))
    axes.set_xscale("log", base=2)
    axes.set_xticks(variants["landmarks"].unique())
    axes.set_ylim(0, 1.1 * variants["speedup"].max())
    _finish(axes, "Landmarks", _SPEEDUP_LABEL)


def total_time_against_queries(axes: Axes, table: pd.DataFrame) -> None:
    """A line for each exact row that is its algorithm's fastest, or is ever the cheapest."""
    cheapest = cheapest_by_queries(table, "preprocessing_s")
    fastest = _fastest_variants(table).index
    break_even = table["break_even_queries"]
    last_change = max(100, break_even[np.isfinite(break_even)].max(), *cheapest.values())
    queries = np.geomspace(1, 30 * last_change, 100)
    shown = exact_rows(table[table.index.isin([*cheapest, *fastest])])
    for position, (row, family) in enumerate(
        zip(shown.itertuples(), family_names(shown), strict=True)
    ):
        style = _style(family)
        if row.Index not in fastest:
            marker = _FURTHER_MARKERS[position % len(_FURTHER_MARKERS)]
            style |= {"marker": marker, "linestyle": ":", "fillstyle": "none"}
        total_s = row.preprocessing_s + queries * row.mean_ms / 1000
        # Markers are staggered, so that those of lines that run together do not hide each other.
        axes.plot(queries, total_s, label=row.Index, markevery=(5 * position % 18, 18), **style)
    axes.set(xscale="log", yscale="log")
    _finish(axes, "Queries, each of the mean time", "Preprocessing and queries, in seconds")
    axes.xaxis.set_major_locator(LogLocator(numticks=5))


def answered_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that found a route on some trip, and so have figures to draw."""
    return table[table["failures"] < table["trips"]]


def _series(table: pd.DataFrame) -> Any:
    """The rows in groups, by their family and their strategy or "", in order of their landmarks."""
    groups = table.groupby([family_names(table), table["strategy"].fillna("")], sort=False)
    return [(key, rows.sort_values("landmarks")) for key, rows in groups]


def _fastest_variants(table: pd.DataFrame) -> pd.DataFrame:
    """The fastest row of each algorithm, since a line for every ALT variant would hide the rest."""
    answered = answered_rows(table)
    return answered.loc[answered.groupby(family_names(answered), sort=False)["speedup"].idxmax()]


def _style(family: str, strategy: str = "") -> dict[str, Any]:
    """Matplotlib's keywords for the line of an algorithm, and for ALT of one of its strategies."""
    colour, marker, dashes = _STYLES[family]
    size = 8 if marker in "*123" else 5.5  # These markers look smaller than the others.
    style = {"color": colour, "marker": marker, "linestyle": dashes, "markersize": size}
    if strategy:
        style["fillstyle"] = _STRATEGY_FILLS[strategy]
    if strategy and family == "alt":
        style["linestyle"] = _STRATEGY_DASHES[strategy]
    return style | {"linewidth": 1.1}


def _finish(axes: Axes, x_label: str, y_label: str) -> None:
    """Add the labels, the grid and the legend, which goes below so that it hides no line."""
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.grid(color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_PLAIN_NUMBER)
        axis.set_minor_formatter(NullFormatter())
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.44, 0),
        borderaxespad=4.2,
        ncols=3,
        frameon=False,
        fontsize="small",
        handlelength=3,
        columnspacing=1,
    )
