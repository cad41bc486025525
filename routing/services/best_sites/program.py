"""The linear program of `p_median.py`, in HiGHS."""

from threading import Event
from typing import Any, NamedTuple

import highspy
import numpy as np
from scipy import sparse

from routing.support.arrays import Array
from routing.support.cancellation import wait_unless_cancelled
from routing.support.threads import borrowed_threads

TOLERANCE = 1e-7
"""A share of the total cost, or of the greatest cost of a row."""


class ProgramSolution(NamedTuple):
    is_optimal: bool
    bound: float
    """No choice of columns costs less."""
    shares: Array
    """By column, how much of it is chosen. This and the next are empty if none was found."""
    row_costs: Array


class Program:
    """It has the cuts so far. The columns' variables come before the rows'."""

    def __init__(self, costs: Array, weights: Array, k: int) -> None:
        self._costs, self._order = costs, np.argsort(costs, axis=1)
        self._known_cuts: set[tuple[int, float]] = set()
        self._highs = highs = highspy.Highs()  # type: ignore[no-untyped-call]
        highs.silent()
        highs.setOptionValue("mip_rel_gap", 0.0)
        # These heuristics solve smaller programs, during which HiGHS cannot be interrupted.
        for heuristic in ("rins", "rens", "root_reduced_cost"):
            highs.setOptionValue(f"mip_heuristic_run_{heuristic}", False)
        objective = np.append(np.zeros(costs.shape[1]), weights)
        count = len(objective)
        highs.addVars(count, np.zeros(count), np.ones(count))
        highs.changeColsCost(count, np.arange(count, dtype=np.int32), objective)
        self._columns = np.arange(costs.shape[1], dtype=np.int32)
        highs.addRow(k, k, len(self._columns), self._columns, np.ones(len(self._columns)))

        self._must_stop = must_stop = Event()

        def interrupt_if_asked(event: Any) -> None:
            if must_stop.is_set():
                event.interrupt()

        for callback in (highs.cbSimplexInterrupt, highs.cbIpmInterrupt, highs.cbMipInterrupt):
            callback.subscribe(interrupt_if_asked)

    def add_cuts(self, shares: Array, row_costs: Array) -> bool:
        """Add for each row the new cut that a solution violates most. Returns whether any was."""
        costs, all_rows = self._costs, np.arange(len(self._costs))
        is_served = shares[self._order].cumsum(axis=1) > 1 - 10 * TOLERANCE
        levels = costs[all_rows, self._order[all_rows, is_served.argmax(axis=1)]]
        savings = np.maximum(levels[:, None] - costs, 0)
        violated = np.flatnonzero(levels - savings @ shares > row_costs + TOLERANCE)
        # Within its tolerance, the solver may violate a cut that it already has.
        rows = [row for row in violated.tolist() if (row, levels[row]) not in self._known_cuts]
        if rows:
            self._known_cuts.update((row, levels[row]) for row in rows)
            parts = (
                sparse.csr_array(savings[rows]),
                sparse.eye_array(len(costs), format="csr")[rows],
            )
            cuts, no_limits = sparse.hstack(parts, format="csr"), np.full(len(rows), np.inf)
            self._highs.addRows(
                len(rows), levels[rows], no_limits, cuts.nnz, cuts.indptr, cuts.indices, cuts.data
            )
        return bool(rows)

    def solve(self, is_integer: bool, time_limit_s: float) -> ProgramSolution:
        """With fractions, the solver goes on from its last solution."""
        highs, count = self._highs, len(self._columns)
        if is_integer:
            kinds = np.full(count, highspy.HighsVarType.kInteger, np.uint8)
            highs.changeColsIntegrality(count, self._columns, kinds)
            # Otherwise it would first spend a whole time limit on completing the last solution.
            highs.clearSolver()
        # With fractions, HiGHS counts the time of all earlier runs towards its limit.
        highs.setOptionValue("time_limit", time_limit_s + (0 if is_integer else highs.getRunTime()))
        self._run_interruptibly()
        info, is_optimal = (
            highs.getInfo(),
            highs.getModelStatus() == highspy.HighsModelStatus.kOptimal,
        )
        bound = info.mip_dual_bound if is_integer else info.objective_function_value * is_optimal
        has_solution = info.primal_solution_status == highspy.kSolutionStatusFeasible
        values = np.array(highs.getSolution().col_value if has_solution or is_optimal else [])
        return ProgramSolution(is_optimal, bound, values[:count], values[count:])

    def _run_interruptibly(self) -> None:
        """HiGHS runs on another thread, so that this one hears Ctrl-C and can tell it to stop."""
        with borrowed_threads(1) as submit:
            try:
                run = submit(self._run)
                wait_unless_cancelled(run)
            except BaseException:
                self._must_stop.set()
                raise
            run.result()

    def _run(self) -> None:
        self._highs.run()
        # HiGHS's own threads must end before this one does, or Windows may deadlock.
        highspy.Highs.resetGlobalScheduler(False)
