"""From the times of single queries to the figures of a comparison."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from routing.compare.entrants import BASELINE, OWN_BOUND, Entrant
from routing.engine.preprocessing import Preparation


def summarise(
    entrants: Sequence[Entrant], samples: pd.DataFrame, preparations: Mapping[str, Preparation]
) -> pd.DataFrame:
    """A row for each entrant. `samples` is indexed by name and trip."""
    baseline = samples.loc[BASELINE]
    rows = [
        _row(entrant, samples.loc[entrant.name], baseline, preparations[entrant.name])
        for entrant in entrants
    ]
    return pd.DataFrame(rows).astype({"landmarks": "Int64"}).set_index("name")


def speedup_by_rank(samples: pd.DataFrame, ranks: Mapping[int, int]) -> pd.DataFrame:
    """A row for each Dijkstra rank and a column for each entrant. `ranks` is by trip."""
    query_ms = samples["query_ms"].unstack("name").loc[list(ranks)]
    speedups = query_ms.rdiv(query_ms[BASELINE], axis="index")
    return speedups.groupby(ranks).median().rename_axis("rank")


def contenders(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that may be called cheapest: exact, and timed in full, as a user's bound is not."""
    return table[table["optimal"] & (table.index != OWN_BOUND)]


def cheapest_by_queries(table: pd.DataFrame, outlay: str) -> pd.DataFrame:
    """Which exact row takes least time in all, from how many queries on.

    `outlay` is the column of what must be spent first.
    """
    exact = contenders(table)
    outlay_ms, query_ms = exact[outlay] * 1000, exact["mean_ms"]
    count, firsts = 1.0, {}
    while True:
        name = (outlay_ms + count * query_ms).idxmin()
        firsts[name] = int(count)
        quicker = query_ms < query_ms[name]
        if not quicker.any():
            return pd.DataFrame({"from_queries": firsts}).rename_axis("name")
        crossings = (outlay_ms[quicker] - outlay_ms[name]) / (query_ms[name] - query_ms[quicker])
        count = max(count, math.floor(crossings.min())) + 1


def families(table: pd.DataFrame) -> pd.Series:
    """By row: "alt" for each variant of that, and otherwise its name."""
    return table.index.to_series().mask(table["algorithm"] == "alt", "alt")


def _row(
    entrant: Entrant, tried: pd.DataFrame, baseline: pd.DataFrame, preparation: Preparation
) -> dict[str, Any]:
    # Giving up is quick, and must not count as speed: only answered trips are compared.
    own = tried.dropna()
    baseline = baseline.loc[own.index]
    is_least = own["cost"] == baseline["cost"]
    excess_percent = (100 * (own["figure"] / baseline["figure"] - 1)).clip(0).mask(is_least, 0.0)
    saved_ms = baseline["query_ms"].mean() - own["query_ms"].mean()
    return {
        "name": entrant.name,
        "algorithm": entrant.algorithm,
        "landmarks": entrant.landmarks,
        "strategy": entrant.strategy,
        "preprocessing_s": preparation.time_s,
        "preprocessing_bytes": preparation.size_bytes,
        "update_s": preparation.update_s,
        "median_ms": own["query_ms"].median(),
        "p95_ms": own["query_ms"].quantile(0.95),
        "mean_ms": own["query_ms"].mean(),
        "median_search_ms": own["search_ms"].median(),
        "settled": own["settled"].median(),
        "speedup": baseline["query_ms"].median() / own["query_ms"].median(),
        "optimal": bool(len(own) and own["is_exact"].all() and is_least.all()),
        "optimal_trips": int(is_least.sum()),
        "mean_excess_percent": excess_percent.mean(),
        "max_excess_percent": excess_percent.max(),
        "restricted_trips": int((own["restricted"] > baseline["restricted"]).sum()),
        "trips": len(tried),
        "failures": len(tried) - len(own),
        "break_even_queries": _break_even_queries(preparation.time_s * 1000, saved_ms),
    }


def _break_even_queries(spent_ms: float, saved_ms: float) -> float:
    if not spent_ms:
        return 0.0
    return math.ceil(spent_ms / saved_ms) if saved_ms > 0 else math.inf
