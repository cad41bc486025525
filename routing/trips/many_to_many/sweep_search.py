"""The searcher that sweeps down a hierarchy, by `search/phast.py`.

An end of the longer side costs it next to nothing, and one of the shorter side a whole sweep. So it
serves wide matrices, and above all the trips between one location and every junction.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.scenario import Scenario
from routing.search.graph import BACKWARD, FORWARD
from routing.search.phast import LANES, Sweep, SweepPaths, SweepPlan, build_sweep, plan_sweeps
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import pinned
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.bucket_search import backward_origin_slices, bucket_entries
from routing.trips.many_to_many.reducer import Reducer
from routing.trips.many_to_many.searcher import BlockResult, Pass, Searcher
from routing.trips.many_to_many.special_trips import (
    KEYS_PER_SNAP,
    EndsByKey,
)
from routing.trips.many_to_many.sweep_kernels import SweepIndex, reduce_by_sweep

_TRIPS_PER_BLOCK = 400_000
_MAX_CELLS = 1 << 23
"""Lanes are given up if their paths would have more cells. Each takes 28 bytes, on every thread."""
_MIN_SNAPS_FOR_LANES = LANES // 2
# A sweep visits the top of the hierarchy, and about so many more states for each target.
_STATES_PER_TARGET = 8


@dataclass
class _Reusable:
    """What the sweeps of one scenario need to work out only once."""

    plans: dict[str, SweepPlan] = field(default_factory=dict)
    """By the algorithm of each hierarchy."""
    to_all_junctions: dict[int, SweepIndex] = field(default_factory=dict)
    """By the direction of the searches."""


_reusable: WeakKeyDictionary[Scenario, _Reusable] = WeakKeyDictionary()


class SweepSearcher(Searcher):
    needs_hierarchy = True

    def effort(self) -> float:
        context, origins, targets, reducer, _ = self.query
        if reducer.needs_paths:
            return math.inf
        searched, others = sorted((origins, targets), key=lambda ends: ends.row_count)
        state_count = context.scenario.network.turns.state_count
        top_count = 4 * math.sqrt(state_count)
        row_count = min(state_count, top_count + _STATES_PER_TARGET * others.row_count)
        row_count += others.row_count
        effort = searched.row_count * (
            planner.SWEEP_SOURCE_EFFORT
            + planner.SWEEP_ROW_EFFORT * row_count
            + planner.SWEEP_TRIP_EFFORT * others.row_count
        )
        if others.are_all_junctions:  # Their sweep is kept, for all the calls to come.
            return effort
        reusable = _reusable.get(context.scenario)
        pruning_effort = 0 if reusable and reusable.plans else planner.PRUNING_EFFORT
        return effort + planner.SWEEP_INDEX_EFFORT * row_count + pruning_effort * state_count

    def passes(self) -> Iterator[Pass]:
        _, origins, targets, _, _ = self.query
        if origins.row_count <= targets.row_count:
            yield self._pass(FORWARD, origins, targets)
        else:
            for some_origins in backward_origin_slices(self.query):
                yield self._pass(BACKWARD, targets, some_origins)

    def _pass(self, direction: int, searched: TripEnds, others: TripEnds) -> Pass:
        context = self.query.context
        reusable = _reusable.setdefault(context.scenario, _Reusable())
        kept_indexes = reusable.to_all_junctions if others.are_all_junctions else {}
        if direction not in kept_indexes:
            by_key = EndsByKey.of(context, others, 1 - direction)
            index = SweepIndex(*sweep_to(context, others.snaps, direction), by_key)
            kept_indexes[direction] = pinned(index)
        rows_per_thread = math.ceil(searched.row_count / self.query.executor.thread_count)
        rows_per_block = max(LANES, _TRIPS_PER_BLOCK // others.row_count // LANES * LANES)
        if LANES * others.row_count > _MAX_CELLS:
            rows_per_block = 1
        rows_per_block = min(rows_per_block, rows_per_thread)
        return Pass(direction, searched, rows_per_block, others, kept_indexes[direction])

    @staticmethod
    def search_block(
        context: QueryContext, block: Block, index: SweepIndex, reducer: Reducer, block_input: Any
    ) -> BlockResult:
        setup = planner.measured_method(context.scenario, index.algorithm).setup
        searched, others = block.ends[block.direction], block.ends[1 - block.direction]
        fits_lanes = LANES * len(index.sweep.first_link) <= _MAX_CELLS
        width = LANES if fits_lanes and len(searched.snaps) >= _MIN_SNAPS_FOR_LANES else 1
        paths = pinned(SweepPaths.empty(index.sweep, width))
        keys = np.empty((width, KEYS_PER_SNAP), np.int32)
        is_special = np.zeros(len(others.snaps), bool)
        trip_count = searched.row_count * others.row_count
        accumulator = pinned(reducer.start(context, block, trip_count, block_input))
        with context.scenario.engine.workspace() as workspace:
            arguments = workspace.scratch, setup, block, index, paths
            for first in range(0, len(searched.snaps), width):
                raise_if_cancelled()
                reduce_by_sweep(*arguments, first, width, keys, is_special, accumulator)
        return BlockResult([reducer.finish(accumulator, block)])


def sweep_to(context: QueryContext, snaps: Array, direction: int) -> tuple[str, Sweep]:
    """The sweep that takes searches in a direction to these snaps, and its hierarchy's name."""
    scenario = context.scenario
    method = planner.measured_method(scenario, planner.hierarchy_method(scenario).name)
    plans = _reusable.setdefault(scenario, _Reusable()).plans
    if method.name not in plans:
        plans[method.name] = plan_sweeps(method.path_finder)
    # Without a hierarchy, the entries that ends leave in buckets are just their seeds.
    trees, order = planner.tree_method(scenario), np.arange(len(snaps))
    seeds = bucket_entries(context, trees, 1 - direction, snaps, order)
    return method.name, build_sweep(
        method.path_finder, plans[method.name], direction, seeds, len(snaps)
    )
