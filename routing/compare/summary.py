"""From the timings of single queries to the figures of a comparison."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from routing.compare.variants import BASELINE, USER_BOUND, Variant
from routing.engine.preprocessing import Preparation


def summarise(
    variants: Sequence[Variant], timings: pd.DataFrame, preparations: Mapping[str, Preparation]
) -> pd.DataFrame:
    """A row for each variant, from the results of `timing.time_variants`."""
    baseline = timings.loc[BASELINE]
    rows = [
        _row(variant, timings.loc[variant.name], baseline, preparations[variant.name])
        for variant in variants
    ]
    return pd.DataFrame(rows).astype({"landmarks": "Int64"}).set_index("name")


def speedup_by_rank(timings: pd.DataFrame, rank_by_trip: Mapping[int, int]) -> pd.DataFrame:
    """The median speedups, with a row for each Dijkstra rank and a column for each variant."""
    query_ms = timings["query_ms"].unstack("name").loc[list(rank_by_trip)]
    speedups = query_ms.rdiv(query_ms[BASELINE], axis="index")
    return speedups.groupby(rank_by_trip).median().rename_axis("rank")


def exact_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that may be called the cheapest.

    A user's heuristic is not among them even if it is exact, because part of its work is not timed.
    """
    return table[table["optimal"] & (table.index != USER_BOUND)]


def cheapest_by_queries(table: pd.DataFrame, setup_column: str) -> dict[str, int]:
    """The exact rows that take the least time in all, each with the query count from which it does.

    `setup_column` holds the seconds that are spent before the first query. The result is in order
    of the count, and is empty if no row is exact.
    """
    exact = exact_rows(table)
    setup_ms, query_ms = exact[setup_column] * 1000, exact["mean_ms"]
    query_count, first_count_by_name = 1, {}
    while len(exact):
        name = (setup_ms + query_count * query_ms).idxmin()
        first_count_by_name[name] = query_count
        is_quicker = query_ms < query_ms[name]
        if not is_quicker.any():
            break
        # The counts at which each row with quicker queries draws level with this one.
        level_at = (setup_ms[is_quicker] - setup_ms[name]) / (query_ms[name] - query_ms[is_quicker])
        query_count = max(query_count, math.floor(level_at.min())) + 1
    return first_count_by_name


def family_names(table: pd.DataFrame) -> pd.Series:
    """Each row's name, except that all variants of ALT are called "alt" or "alt-1way"."""
    return table.index.to_series().replace(r"^alt-\d+-[a-z]+", "alt", regex=True)


def _row(
    variant: Variant, tried: pd.DataFrame, baseline: pd.DataFrame, preparation: Preparation
) -> dict[str, Any]:
    """One row of the table, from the timings of a variant and of the baseline, both by trip."""
    # Giving up is quick, and must not count as speed, so only answered trips are compared.
    answered = tried.dropna()
    baseline = baseline.loc[answered.index]
    has_least_cost = answered["cost"] == baseline["cost"]
    excess_percent = 100 * (answered["measure"] / baseline["measure"] - 1)
    excess_percent = excess_percent.clip(0).mask(has_least_cost, 0.0)
    query_ms = answered["query_ms"]
    saved_ms = baseline["query_ms"].mean() - query_ms.mean()
    return {
        "name": variant.name,
        "algorithm": variant.algorithm,
        "landmarks": variant.landmarks,
        "strategy": variant.strategy,
        "preprocessing_s": preparation.time_s,
        "preprocessing_bytes": preparation.size_bytes,
        "update_s": preparation.update_s,
        "median_ms": query_ms.median(),
        "p95_ms": query_ms.quantile(0.95),
        "mean_ms": query_ms.mean(),
        "median_search_ms": answered["search_ms"].median(),
        "settled": answered["settled"].median(),
        "speedup": baseline["query_ms"].median() / query_ms.median(),
        "optimal": bool(len(answered) and answered["is_exact"].all() and has_least_cost.all()),
        "optimal_trips": int(has_least_cost.sum()),
        "mean_excess_percent": excess_percent.mean(),
        "max_excess_percent": excess_percent.max(),
        "restricted_trips": int((answered["is_restricted"] > baseline["is_restricted"]).sum()),
        "trips": len(tried),
        "failures": len(tried) - len(answered),
        "break_even_queries": _break_even_queries(preparation.time_s * 1000, saved_ms),
    }


def _break_even_queries(spent_ms: float, saved_per_query_ms: float) -> float:
    """How many queries it takes to repay the preprocessing, or infinity if they never do."""
    if not spent_ms:
        return 0.0
    return math.ceil(spent_ms / saved_per_query_ms) if saved_per_query_ms > 0 else math.inf
