"""The p-median problem: choose k columns of a matrix, so that the rows' least costs sum to least.

Maximal coverage is the same problem, with a cost of 0 for a site in time and 1 for any other.

The textbook's program has a variable for each row and column. This one has only a variable for each
column, which says whether it is chosen, and one for each row's cost. For any level L, that cost is
at least L less the sum of `L - cost` over the chosen columns that are cheaper than L. HiGHS solves
the program with a few such *cuts*, and those that its solution violates are added, until none is.

Duran-Mateluna, Ales and Elloumi, "An Efficient Benders Decomposition for the p-Median Problem",
2023.
"""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from routing.services.best_sites.program import TOLERANCE, Program
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled


class Choice(NamedTuple):
    columns: Array
    max_saving: float
    """No other choice costs less by more than this. It is 0 if this one is proven best."""


def p_median(
    costs: Array, weights: Array, k: int, time_limit_s: float, advance: Callable[[float], None]
) -> Choice:
    """The best k columns that are found in the time. `advance` is told of the seconds that pass."""
    deadline = time.monotonic() + time_limit_s
    costs = costs - costs.min(axis=1, keepdims=True)
    matters = (weights > 0) & costs.any(axis=1)
    costs, weights = costs[matters], weights[matters]
    if not len(costs):
        return Choice(np.arange(k), 0.0)
    # The solver's tolerances are absolute, so it gets numbers of about 1.
    unit = costs.max() * weights.mean()
    costs, weights = costs / costs.max(), weights / weights.mean()

    def total_of(columns: Array) -> float:
        return float(weights @ costs[:, columns].min(axis=1))

    best = _improved_by_swaps(costs, weights, _greedy(costs, weights, k), deadline)
    bound = total_of(best) if k in (1, costs.shape[1]) else 0.0
    program, is_integer = Program(costs, weights, k), False
    program.add_cuts(np.bincount(best, minlength=costs.shape[1]), np.zeros(len(costs)))
    while total_of(best) > bound * (1 + TOLERANCE) and (start := time.monotonic()) < deadline:
        solution = program.solve(is_integer, deadline - start)
        advance(time.monotonic() - start)
        bound = max(bound, solution.bound)
        if len(solution.shares):
            rounded = np.argsort(-solution.shares)[:k]
            best = min(best, _improved_by_swaps(costs, weights, rounded, deadline), key=total_of)
        if not solution.is_optimal:
            break
        if not program.add_cuts(solution.shares, solution.row_costs):
            # Fractions come first, since they are quick to solve for and yield most of the cuts.
            bound, is_integer = total_of(best) if is_integer else bound, True
    is_proven = total_of(best) <= bound * (1 + TOLERANCE)
    return Choice(np.sort(best), 0.0 if is_proven else (total_of(best) - bound) * unit)


def _greedy(costs: Array, weights: Array, k: int) -> Array:
    columns: list[int] = []
    least = np.full(len(costs), np.inf)
    for _ in range(k):
        columns.append(_best_addition(costs, weights, least, columns)[0])
        least = np.minimum(least, costs[:, columns[-1]])
    return np.array(columns)


def _improved_by_swaps(costs: Array, weights: Array, columns: Array, deadline: float) -> Array:
    """Replace one column at a time by the best other, until that gains nothing."""
    columns, total = columns.copy(), weights @ costs[:, columns].min(axis=1)
    position = unchanged = 0
    while unchanged < len(columns) and time.monotonic() < deadline:
        others = np.delete(columns, position)
        least = costs[:, others].min(axis=1, initial=np.inf)
        column, new_total = _best_addition(costs, weights, least, others)
        unchanged += 1
        if new_total < total * (1 - TOLERANCE):
            columns[position], total, unchanged = column, new_total, 1
        position = (position + 1) % len(columns)
    return columns


def _best_addition(costs: Array, weights: Array, least: Array, taken: Any) -> tuple[int, float]:
    """The best column to add to some whose `least` costs are given, and the total with it."""
    raise_if_cancelled()
    totals = weights @ np.minimum(costs, least[:, None])
    totals[taken] = np.inf
    return int(totals.argmin()), float(totals.min())
