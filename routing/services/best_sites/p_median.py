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
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled

_TOLERANCE = 1e-7  # This is a share of the total cost, or of the greatest cost of a row.
_OPTIMAL = 0  # This is a status of `milp`.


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
    program, is_integer = _Program(costs, weights, k), False
    program.add_cuts(np.bincount(best, minlength=costs.shape[1]), np.zeros(len(costs)))
    while total_of(best) > bound * (1 + _TOLERANCE) and (start := time.monotonic()) < deadline:
        result = program.solve(is_integer, deadline - start)
        advance(time.monotonic() - start)
        if result.x is not None:
            shares, row_costs = np.split(result.x, [costs.shape[1]])
            rounded = _improved_by_swaps(costs, weights, np.argsort(-shares)[:k], deadline)
            best = min(best, rounded, key=total_of)
        if result.status != _OPTIMAL:
            bound = max(bound, (is_integer and result.mip_dual_bound) or 0)
            break
        bound = max(bound, result.fun)
        if not program.add_cuts(shares, row_costs):
            # Fractions come first, since they are quick to solve for and yield most of the cuts.
            bound, is_integer = total_of(best) if is_integer else bound, True
    is_proven = total_of(best) <= bound * (1 + _TOLERANCE)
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
    place = unchanged = 0
    while unchanged < len(columns) and time.monotonic() < deadline:
        others = np.delete(columns, place)
        least = costs[:, others].min(axis=1, initial=np.inf)
        column, new_total = _best_addition(costs, weights, least, others)
        unchanged += 1
        if new_total < total * (1 - _TOLERANCE):
            columns[place], total, unchanged = column, new_total, 1
        place = (place + 1) % len(columns)
    return columns


def _best_addition(costs: Array, weights: Array, least: Array, taken: Any) -> tuple[int, float]:
    """The best column to add to some whose `least` costs are given, and the total with it."""
    raise_if_cancelled()
    totals = weights @ np.minimum(costs, least[:, None])
    totals[taken] = np.inf
    return int(totals.argmin()), float(totals.min())


class _Program:
    """The linear program, with the cuts so far. The columns' variables come before the rows'."""

    def __init__(self, costs: Array, weights: Array, k: int) -> None:
        self._costs, self._order = costs, np.argsort(costs, axis=1)
        self._is_column = np.repeat([1, 0], costs.shape[::-1])
        self._objective = np.append(np.zeros(costs.shape[1]), weights)
        self._count = optimize.LinearConstraint(sparse.csr_array(self._is_column[None]), k, k)
        self._cuts: list[optimize.LinearConstraint] = []
        self._known_cuts: set[tuple[int, float]] = set()

    def add_cuts(self, shares: Array, row_costs: Array) -> bool:
        """Add for each row the new cut that a solution violates most. Returns whether any was."""
        costs, all_rows = self._costs, np.arange(len(self._costs))
        is_served = shares[self._order].cumsum(axis=1) > 1 - 10 * _TOLERANCE
        levels = costs[all_rows, self._order[all_rows, is_served.argmax(axis=1)]]
        savings = np.maximum(levels[:, None] - costs, 0)
        violated = np.flatnonzero(levels - savings @ shares > row_costs + _TOLERANCE)
        # Within its tolerance, the solver may violate a cut that it already has.
        rows = [row for row in violated.tolist() if (row, levels[row]) not in self._known_cuts]
        if rows:
            self._known_cuts.update((row, levels[row]) for row in rows)
            parts = (
                sparse.csr_array(savings[rows]),
                sparse.eye_array(len(costs), format="csr")[rows],
            )
            self._cuts.append(optimize.LinearConstraint(sparse.hstack(parts), levels[rows]))
        return bool(rows)

    def solve(self, is_integer: bool, time_limit_s: float) -> Any:
        return _interruptibly(
            lambda: optimize.milp(
                self._objective,
                integrality=self._is_column * is_integer,
                bounds=optimize.Bounds(0, 1),
                constraints=[self._count, *self._cuts],
                options={"time_limit": time_limit_s, "mip_rel_gap": 0},
            )
        )


def _interruptibly(solve: Callable[[], Any]) -> Any:
    """HiGHS does not hear Ctrl-C, so it runs on a thread that is then left to its time limit."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(solve())
        except Exception as error:  # It is raised again in the caller's thread.
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    while not wait([future], timeout=0.1).done:
        raise_if_cancelled()
    return future.result()
