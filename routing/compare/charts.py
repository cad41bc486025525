"""The report's three charts, as SVG."""

import io
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from routing.compare.summary import cheapest_by_queries, exact_rows, family_names
from routing.compare.variants import BASELINE, USER_BOUND

# The colour, marker and line style of each algorithm, and of each strategy for landmarks. The
# colours are Okabe and Ito's. The markers and dashes tell the lines apart without colour too.
_STYLES = {
    "dijkstra": ("#000000", "o", "-"),
    "bidirectional": ("#E69F00", "s", "-"),
    "astar": ("#009E73", "^", "-"),
    "alt": ("#0072B2", "D", "-"),
    "ch": ("#D55E00", "v", "-"),
    "cch": ("#CC79A7", "p", "-"),
    "bfs": ("#777777", "x", "--"),
    "dfs": ("#E69F00", "+", "--"),
    "greedy": ("#CC79A7", "*", "--"),
    "weighted": ("#56B4E9", "P", "--"),
    "beam": ("#009E73", "X", "--"),
    USER_BOUND: ("#56B4E9", "^", ":"),
    "avoid": ("#0072B2", "D", "-"),
    "farthest": ("#CC79A7", "s", "--"),
    "random": ("#56B4E9", "o", ":"),
}
_ALT_MARKERS = "D<>hH8d"
_SPEEDUP_LABEL = "Speedup over Dijkstra"
_PLAIN_NUMBER = FuncFormatter(lambda value, _: f"{value:,.10g}")


def speedup_against_rank(table: pd.DataFrame, speedup_by_rank: pd.DataFrame) -> str:
    """A line for each algorithm, which shows how its speedup grows with the trip's length."""
    axes = _axes("Trip length, as states that Dijkstra settles", _SPEEDUP_LABEL)
    for name, algorithm in _fastest_variants(table)["algorithm"].items():
        axes.plot(
            speedup_by_rank[name], label=name, **_style(name if name in _STYLES else algorithm)
        )
    axes.set_xscale("log", base=2)
    axes.set_yscale("log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    return _svg(axes)


def speedup_against_landmarks(table: pd.DataFrame) -> str:
    """A line for each strategy by which ALT chose its landmarks."""
    axes = _axes("Landmarks", _SPEEDUP_LABEL)
    variants = table[table["algorithm"] == "alt"].astype({"landmarks": int})
    for strategy, rows in variants.sort_values("landmarks").groupby("strategy"):
        axes.plot(rows["landmarks"], rows["speedup"], label=strategy, **_style(strategy))
    axes.set_xscale("log", base=2)
    axes.set_xticks(variants["landmarks"].unique())
    axes.set_ylim(0, 1.1 * variants["speedup"].max())
    return _svg(axes)


def total_time_against_queries(table: pd.DataFrame) -> str:
    """A line for each exact row that is its algorithm's fastest, or is ever the cheapest."""
    axes = _axes("Queries", "Preprocessing and queries, in seconds")
    break_even = table["break_even_queries"]
    max_queries = 100 * max(100, break_even[np.isfinite(break_even)].max())
    queries = np.geomspace(1, max_queries, 100)
    cheapest = cheapest_by_queries(table, "preprocessing_s")
    shown = exact_rows(table[table.index.isin([*cheapest, *_fastest_variants(table).index])])
    for position, row in enumerate(shown.itertuples()):
        total_s = row.preprocessing_s + queries * row.mean_ms / 1000
        style = _style(row.algorithm)
        if row.algorithm == "alt":
            style["linestyle"] = _style(row.strategy)["linestyle"]
            style["marker"] = _ALT_MARKERS[position % len(_ALT_MARKERS)]
        axes.plot(queries, total_s, label=row.Index, markevery=11, **style)
    axes.set_xscale("log")
    axes.set_yscale("log")
    return _svg(axes)


def _fastest_variants(table: pd.DataFrame) -> pd.DataFrame:
    """The fastest row of each algorithm, since a line for every ALT variant would hide the rest."""
    answered = table[table["failures"] < table["trips"]]
    return answered.loc[answered.groupby(family_names(answered), sort=False)["speedup"].idxmax()]


def _style(key: str) -> dict[str, Any]:
    """Matplotlib's keywords for the line of an algorithm or of a strategy."""
    colour, marker, dashes = _STYLES[key]
    size = 3 if key == BASELINE else 5
    return {"color": colour, "marker": marker, "linestyle": dashes, "markersize": size}


def _axes(x_label: str, y_label: str) -> Axes:
    # A bare Figure needs no display, and leaves a notebook's pyplot state alone.
    axes = Figure(figsize=(4.8, 4.2), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> str:
    """The finished chart with its legend, as an <svg> element to put in a page."""
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_PLAIN_NUMBER)
        axis.set_minor_formatter(NullFormatter())
    axes.figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    text = io.StringIO()
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with matplotlib.rc_context({"svg.fonttype": "none"}):  # labels stay text
        axes.figure.canvas.print_figure(text, format="svg", metadata=no_metadata)
    svg = text.getvalue()
    return svg[svg.index("<svg") :]
