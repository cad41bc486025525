"""Searching many rows of a matrix again while speeds change, by the sweeps of `timed_tree.py`.

These take under half the time of plain trees, but cannot follow a ban. `timed_rows.py` explains the
words *row* and *near*, and takes the trips that are left.
"""

import math
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.engine.scenario import Scenario
from routing.engine.scratch import ANSWER
from routing.engine.time_window import TimeWindow
from routing.engine.workspace import collect_seeds
from routing.network.spatial import road_points_deg
from routing.network.weights import search_graphs
from routing.search.graph import FORWARD, INFINITY, NONE, SEED, seeds
from routing.search.hierarchy.timed_tree import FixedPeriod, TreeMemory
from routing.search.phast import LANES, build_sweep, plan_sweeps
from routing.support.arrays import Array, rows_of_items
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import pinned
from routing.support.sphere import hilbert_order
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, TARGET_MOVED, Cells
from routing.trips.many_to_many.blocks import MOVED, TripEnds
from routing.trips.many_to_many.bucket_search import bucket_entries
from routing.trips.many_to_many.searcher import ManyToManyQuery
from routing.trips.many_to_many.timed_rows import MAX_SEPARATE_TRIPS, write_answers
from routing.trips.many_to_many.timed_sweep_kernels import LaneTrees, grow_trees, start_trees

# From this many trees on, it pays to prepare the sweeps of their periods. In more periods than
# that, a tree is quicker without.
_TREES_TO_REPAY_SWEEPS, _MAX_PERIODS = 16, 4
# A window has room for trips that take this many times as long as they would under fixed weights.
_LIKELY_SLOWING = 1.15
_MAX_SWEEPS_PER_BLOCK = 10
_LIKELY_MOST_SEEDS = 4096 * LANES


def correct_by_sweeps(query: ManyToManyQuery, cells: Cells, may_change: Array) -> None:
    """Write the figures of those trips that sweeps are the quickest for, and clear `may_change`."""
    context, reducer = query.context, query.reducer
    # Plain trees can stop early, so they are the quicker unless all trips are needed.
    needs_all = reducer.max_duration_s == math.inf and reducer.nearest_count is None
    if not (needs_all and context.scenario.engine.has_cch_topology):
        return
    matrix = _SweptMatrix(query, cells, may_change)
    # A trip that outlasts its window is left for the next round, whose window is wider.
    while list(ThreadExecutor().map(matrix.correct_block, context, matrix.blocks())):
        pass


class _PeriodSweeps:
    """What the sweeps in one period and direction share from one matrix to the next."""

    def __init__(self, scenario: Scenario, direction: int) -> None:
        method = planner.measured_method(scenario, planner.elimination_tree_method(scenario).name)
        self._hierarchy, self._plan = method.path_finder, plan_sweeps(method.path_finder)
        self._graph = search_graphs(scenario.network, scenario.weights)[direction]
        self._direction, self._penalty = direction, scenario.weights.penalty
        self.size_bytes = self._plan.bottom_up.nbytes + self._plan.is_useful.nbytes

    @cached_property
    def to_all_states(self) -> FixedPeriod:
        period, weights = self._to(np.arange(self._graph.size)), self._graph.arc_weights()
        longest = np.zeros(self._graph.size, np.int64)
        plain_weights = np.where(weights < INFINITY, weights % self._penalty, 0)
        np.maximum.at(longest, rows_of_items(self._graph.first_out), plain_weights)
        states = np.argsort(period.sweep.row_of_target)
        self.size_bytes += sum(array.nbytes for array in (*period.sweep, states, longest))
        return pinned(period._replace(states=states, longest_arcs=longest[states]))

    def to(self, states: Array) -> FixedPeriod:
        """As the last period, in which only these states are needed."""
        return pinned(self._to(states))

    def _to(self, states: Array) -> FixedPeriod:
        targets, no_rows = seeds(states), np.zeros(0, np.int64)
        targets["tag"] = np.arange(len(states))
        sweep = build_sweep(self._hierarchy, self._plan, self._direction, targets, len(states))
        ranks = np.flatnonzero(sweep.row_of_rank != NONE)
        ranks[sweep.row_of_rank[ranks]] = ranks.copy()
        hierarchy, graph, direction = self._hierarchy, self._graph, self._direction
        return FixedPeriod(
            hierarchy, graph, direction, self._penalty, sweep, ranks, no_rows, no_rows
        )


class _SweptMatrix:
    """A matrix that is being corrected. Its arrays are by near and far end."""

    def __init__(self, query: ManyToManyQuery, cells: Cells, may_change: Array) -> None:
        assert query.context.time
        self._context, self._direction = query.context, query.context.time.direction
        self._cells, self._may_change = cells, may_change
        sides = (query.origins, ORIGIN_MOVED), (query.targets, TARGET_MOVED)
        self._near, self._near_bit = sides[self._direction]
        self._far, self._far_bit = sides[1 - self._direction]
        self._last_periods: dict[Scenario, FixedPeriod] = {}

    def blocks(self) -> Iterator[tuple[TimeWindow, list[FixedPeriod], Array, Array]]:
        """The arguments of `correct_block`, for the trips that are still to be searched."""
        context, weights = self._context, self._context.scenario.weights
        is_wanted = self._by_snaps(self._may_change)
        flags = self._by_snaps(self._cells.flags)
        is_wanted &= (flags & self._near_bit > 0) == _is_moved(self._near)[:, None]
        is_wanted &= (flags & self._far_bit > 0) == _is_moved(self._far)
        is_worth_tree = is_wanted.sum(axis=1) > MAX_SEPARATE_TRIPS
        if np.count_nonzero(is_worth_tree) < _TREES_TO_REPAY_SWEEPS:
            return
        longest_s = np.where(is_wanted, self._by_snaps(self._cells.figures[2]), 0).max(axis=1)
        snaps = np.flatnonzero(is_worth_tree & (longest_s * weights.per_cost < weights.penalty / 2))
        if len(snaps) < _TREES_TO_REPAY_SWEEPS:
            return
        # Neighbours leave a period on much the same roads, so their lanes share most of the work.
        snaps = snaps[hilbert_order(road_points_deg(self._near.snaps.take(snaps)))]
        while len(snaps):
            window = TimeWindow.of(context, _LIKELY_SLOWING * longest_s[snaps].min())
            if not window.is_earliest_best or window.period_count > _MAX_PERIODS:
                return
            *earlier, last = window.scenarios()
            periods = [self._sweeps_in(scenario).to_all_states for scenario in earlier]
            periods.append(self._last_period(last))
            fits = window.covers(context, _LIKELY_SLOWING * longest_s[snaps])
            fits[longest_s[snaps].argmin()] = True  # Rounding must not keep it out of its window.
            fitting, snaps = snaps[fits], snaps[~fits]
            sweep_count = math.ceil(len(fitting) / LANES / ThreadExecutor().thread_count)
            for rows in ranges(len(fitting), LANES * min(sweep_count, _MAX_SWEEPS_PER_BLOCK)):
                yield window, periods, fitting[rows], is_wanted[fitting[rows]]

    def correct_block(
        self,
        context: QueryContext,
        window: TimeWindow,
        periods: list[FixedPeriod],
        near_snaps: Array,
        is_wanted: Array,
    ) -> None:
        """Search the wanted trips of the near snaps with these numbers."""
        answers = np.zeros(is_wanted.shape, ANSWER)
        snaps = self._near.snaps.take(near_snaps), self._far.snaps
        _write_answers_by_sweeps(context, window, periods, *snaps, is_wanted, answers)
        near_step, far_step = self._may_change.shape[1], 1
        if self._direction != FORWARD:
            near_step, far_step = far_step, near_step
        trips = self._near.rows[near_snaps, None] * near_step + self._far.rows * far_step
        trips = trips[is_wanted]
        write_answers(self._cells, trips, answers.ravel().take(np.flatnonzero(is_wanted)))
        self._may_change.put(trips, ~window.covers(context, self._cells.figures[2].take(trips)))

    def _by_snaps(self, matrix: Array) -> Array:
        """An array by origin and target, as one by near and far snap."""
        by_ends = matrix if self._direction == FORWARD else matrix.T
        return np.asarray(by_ends.take(self._near.rows, axis=0).take(self._far.rows, axis=1))

    def _sweeps_in(self, scenario: Scenario) -> _PeriodSweeps:
        make = partial(_PeriodSweeps, scenario, self._direction)
        key = scenario, "sweeps", self._direction
        return scenario.timeline.remembered(key, make, lambda sweeps: sweeps.size_bytes)

    def _last_period(self, scenario: Scenario) -> FixedPeriod:
        if scenario not in self._last_periods:
            context, snaps = self._context.under(scenario), self._far.snaps
            trees, order = planner.tree_method(scenario), np.arange(len(snaps))
            far_seeds = bucket_entries(context, trees, 1 - self._direction, snaps, order)
            states = np.unique(far_seeds["state"])
            self._last_periods[scenario] = self._sweeps_in(scenario).to(states)
        return self._last_periods[scenario]


def _is_moved(ends: TripEnds) -> Array:
    return np.asarray(ends.roles == MOVED)


def _write_answers_by_sweeps(
    context: QueryContext,
    window: TimeWindow,
    periods: list[FixedPeriod],
    near_snaps: Array,
    far_snaps: Array,
    is_wanted: Array,
    answers: Array,
) -> None:
    """The last two arguments are by near and far snap."""
    memory = pinned(TreeMemory.empty(context.scenario.network.turns.state_count))
    first_seeds = np.empty(LANES * (context.scenario.network.max_seeds + 1), SEED)
    with context.scenario.engine.workspace() as workspace:
        for first in range(0, len(near_snaps), LANES):
            raise_if_cancelled()
            lanes = slice(first, first + LANES)
            trees = LaneTrees(
                near_snaps[lanes],
                far_snaps,
                is_wanted[lanes],
                answers[lanes],
                context.connectors,
                -context.steady_s,
                np.zeros(LANES, np.int64),
            )
            arguments = workspace.scratch, window.tree, pinned(trees)
            tree_seeds = first_seeds[: start_trees(*arguments, first_seeds)]
            for step in zip(periods, window.graph.end_s.tolist(), strict=True):
                grow = partial(grow_trees, *arguments, *step, memory, tree_seeds)
                tree_seeds = collect_seeds(grow, _LIKELY_MOST_SEEDS)
