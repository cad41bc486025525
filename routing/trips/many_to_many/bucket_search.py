"""The two searchers that find every trip, by the buckets of `search/hierarchy/buckets.py`.

Each end of one side leaves an entry at every state by which a search can reach it. A search from
an end of the other side then reads the entries at the states that it settles. In a hierarchy, both
are short upward searches. Without one, the entries are just seeds, and the search is a whole tree.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.engine.methods import SearchMethod
from routing.engine.workspace import as_bytes, collect_seeds
from routing.network.spatial import road_points_deg
from routing.search.graph import BACKWARD, FORWARD, SEED
from routing.search.hierarchy.buckets import Buckets
from routing.support.arrays import Array
from routing.support.jit import pinned
from routing.support.sphere import hilbert_order
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.bucket_kernels import (
    BlockMemory,
    BucketIndex,
    reduce_by_buckets,
    write_bucket_entries,
)
from routing.trips.many_to_many.reducer import Reducer
from routing.trips.many_to_many.searcher import BlockResult, ManyToManyQuery, Pass, Searcher
from routing.trips.many_to_many.special_trips import (
    EndsByKey,
)

# So many targets at a time keep the buckets small.
_TARGETS_PER_PASS = 20_000
# A hierarchy's buckets for more targets at once would take gigabytes.
_MAX_TARGETS = 200_000
_TRIPS_PER_BLOCK = 250_000
_MIN_SNAPS_TO_SORT = 64
_UPWARD_SEARCHES_PER_BLOCK = 256
_TREES_PER_BLOCK = 8
_TRIPS_PER_BACKWARD_PASS = 5_000_000
# A reducer of paths has arrays as large as the network for each block, so its blocks are few.
_TRIPS_PER_BLOCK_WITH_PATHS = 4_000_000
# These are first guesses at the number of entries that one snap leaves.
_ENTRIES_PER_UPWARD_SEARCH, _ENTRIES_PER_SEEDING = 300, 8


class _BucketSearcher(Searcher):
    def _bucket_effort(self, end_effort: float) -> float:
        origin_count, target_count = self.query.origins.row_count, self.query.targets.row_count
        return (
            end_effort * (origin_count + target_count)
            + planner.BUCKET_TRIP_EFFORT * origin_count * target_count
        )

    def _forward_passes(self, method: SearchMethod, max_rows_per_block: int) -> Iterator[Pass]:
        context, origins, all_targets, reducer, executor = self.query
        for columns in target_ranges(self.query):
            targets = all_targets.slice(columns)
            row_count = min(max_rows_per_block, _TRIPS_PER_BLOCK // len(columns))
            if reducer.needs_paths:
                rows_per_thread = math.ceil(origins.row_count / executor.thread_count)
                row_count = min(rows_per_thread, _TRIPS_PER_BLOCK_WITH_PATHS // len(columns))
            index = _fill_buckets(context, method, BACKWARD, targets)
            yield Pass(FORWARD, origins, max(1, row_count), targets, index)

    @staticmethod
    def search_block(
        context: QueryContext, block: Block, index: BucketIndex, reducer: Reducer, block_input: Any
    ) -> BlockResult:
        setup = planner.measured_method(context.scenario, index.algorithm).setup
        trip_count = block.origins.row_count * block.targets.row_count
        accumulator = reducer.start(context, block, trip_count, block_input)
        memory = pinned(BlockMemory.empty(len(block.ends[1 - block.direction].snaps)))
        with context.scenario.engine.workspace() as workspace:
            reduce_by_buckets(
                workspace.scratch,
                setup,
                block,
                index,
                _spatial_order(block.ends[block.direction].snaps),
                memory,
                not reducer.needs_paths,
                pinned(accumulator),
            )
        return BlockResult([reducer.finish(accumulator, block)])


class HierarchySearcher(_BucketSearcher):
    """An upward search from each origin and from each target, or its hub label in place of that."""

    needs_hierarchy = True

    def effort(self) -> float:
        if self.query.reducer.needs_whole_rows and self.query.targets.row_count > _MAX_TARGETS:
            return math.inf
        return self._bucket_effort(planner.BUCKET_END_EFFORT)

    def passes(self) -> Iterator[Pass]:
        context, origins, targets, reducer, _ = self.query
        end_count = origins.row_count + targets.row_count
        method = planner.method_for_buckets(context.scenario, end_count, reducer.needs_paths)
        return self._forward_passes(method, _UPWARD_SEARCHES_PER_BLOCK)


class TreeSearcher(_BucketSearcher):
    """A shortest-path tree from each end of the shorter side. It needs no preprocessing."""

    def effort(self) -> float:
        context, origins, targets, reducer, _ = self.query
        if reducer.needs_paths:
            return math.inf
        tree_count = min(origins.row_count, targets.row_count)
        state_count = context.scenario.network.turns.state_count
        trees_effort = planner.TREE_EFFORT * state_count * tree_count
        return trees_effort + self._bucket_effort(planner.SEEDING_EFFORT)

    def passes(self) -> Iterator[Pass]:
        context, all_origins, targets, _, _ = self.query
        method = planner.tree_method(context.scenario)
        if all_origins.row_count <= targets.row_count:
            yield from self._forward_passes(method, _TREES_PER_BLOCK)
            return
        for origins in backward_origin_slices(self.query):
            yield Pass(
                BACKWARD, targets, 1, origins, _fill_buckets(context, method, FORWARD, origins)
            )


def target_ranges(query: ManyToManyQuery) -> list[range]:
    """The rows of the targets that are served together, one range after the other."""
    count = query.targets.row_count
    return ranges(count, count if query.reducer.needs_whole_rows else _TARGETS_PER_PASS)


def backward_origin_slices(query: ManyToManyQuery) -> Iterator[TripEnds]:
    """The origins that searches from the targets serve together, one slice after the other."""
    origins_per_pass = max(1, _TRIPS_PER_BACKWARD_PASS // query.targets.row_count)
    return map(query.origins.slice, ranges(query.origins.row_count, origins_per_pass))


def _fill_buckets(
    context: QueryContext, method: SearchMethod, direction: int, ends: TripEnds
) -> BucketIndex:
    order = _spatial_order(ends.snaps)
    blocks = (
        (method, direction, ends.snaps, order[start : start + _UPWARD_SEARCHES_PER_BLOCK])
        for start in range(0, len(order), _UPWARD_SEARCHES_PER_BLOCK)
    )
    entries = ThreadExecutor().map(bucket_entries, context, blocks)
    all_entries = np.concatenate(list(map(as_bytes, entries))).view(SEED)
    state_count = context.scenario.network.turns.state_count
    buckets = Buckets.of(all_entries, state_count)
    return pinned(BucketIndex(method.name, buckets, EndsByKey.of(context, ends, direction)))


def bucket_entries(
    context: QueryContext, method: SearchMethod, direction: int, snaps: Array, order: Array
) -> Array:
    """The entries that the snaps in `order` leave, as SEED records that are tagged with those."""
    per_snap = _ENTRIES_PER_SEEDING if method.grows_with_distance else _ENTRIES_PER_UPWARD_SEARCH
    with context.scenario.engine.workspace() as workspace:
        arguments = workspace.scratch, method.setup, direction, context.connectors, snaps, order
        return collect_seeds(
            lambda entries: write_bucket_entries(*arguments, entries), per_snap * len(order)
        )


def _spatial_order(snaps: Array) -> Array:
    """An order in which neighbours follow each other, which `read_buckets` is quicker for."""
    if len(snaps) < _MIN_SNAPS_TO_SORT:
        return np.arange(len(snaps))
    return hilbert_order(road_points_deg(snaps))
