"""The two searchers that find every trip, by the buckets of `search/hierarchy/buckets.py`.

Each end of one side leaves an entry at every state by which a search can reach it. A search from
an end of the other side then reads the entries at the states that it settles. In a hierarchy, both
are short upward searches. Without one, the entries are just seeds, and the search is a whole tree.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.engine.methods import SearchMethod
from routing.engine.workspace import collect_seeds
from routing.search.graph import BACKWARD, FORWARD
from routing.search.hierarchy.buckets import BEST_WAY, Buckets
from routing.support.arrays import Array
from routing.support.jit import pinned
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.bucket_kernels import reduce_by_buckets, write_bucket_entries
from routing.trips.many_to_many.reducer import Reducer
from routing.trips.many_to_many.searcher import BlockResult, ManyToManyQuery, Pass, Searcher

# So many targets at a time keep the buckets small.
_TARGETS_PER_PASS = 20_000
_TRIPS_PER_BLOCK = 100_000
_UPWARD_SEARCHES_PER_BLOCK = 256
_TREES_PER_BLOCK = 8
_TRIPS_PER_BACKWARD_PASS = 5_000_000
# A reducer of paths has arrays as large as the network for each block, so its blocks are few.
_TRIPS_PER_BLOCK_WITH_PATHS = 4_000_000
# These are first guesses at the number of entries that one snap leaves.
_ENTRIES_PER_UPWARD_SEARCH, _ENTRIES_PER_SEEDING = 200, 2


class BucketIndex(NamedTuple):
    algorithm: str
    buckets: Buckets
    """Each entry's end is an index into the snaps of the pass's `others`."""


class _BucketSearcher(Searcher):
    def _bucket_effort(self) -> float:
        origin_count, target_count = self.query.origins.row_count, self.query.targets.row_count
        return (
            planner.BUCKET_END_EFFORT * (origin_count + target_count)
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
        best_paths = np.empty(len(block.ends[1 - block.direction].snaps), BEST_WAY)
        with context.scenario.engine.workspace() as workspace:
            reduce_by_buckets(
                workspace.scratch,
                setup,
                block,
                index.buckets,
                best_paths,
                not reducer.needs_paths,
                pinned(accumulator),
            )
        return BlockResult([reducer.finish(accumulator, block)])


class HierarchySearcher(_BucketSearcher):
    """An upward search from each origin and from each target."""

    needs_hierarchy = True

    def effort(self) -> float:
        return self._bucket_effort()

    def passes(self) -> Iterator[Pass]:
        scenario = self.query.context.scenario
        method = planner.measured_method(scenario, planner.hierarchy_method(scenario).name)
        return self._forward_passes(method, _UPWARD_SEARCHES_PER_BLOCK)


class TreeSearcher(_BucketSearcher):
    """A shortest-path tree from each end of the shorter side. It needs no preprocessing."""

    def effort(self) -> float:
        context, origins, targets, reducer, _ = self.query
        if reducer.needs_paths:
            return math.inf
        tree_count = min(origins.row_count, targets.row_count)
        state_count = context.scenario.network.turns.state_count
        return planner.TREE_EFFORT * state_count * tree_count + self._bucket_effort()

    def passes(self) -> Iterator[Pass]:
        context, all_origins, targets, _, _ = self.query
        method = planner.tree_method(context.scenario)
        if all_origins.row_count <= targets.row_count:
            yield from self._forward_passes(method, _TREES_PER_BLOCK)
            return
        origins_per_pass = max(1, _TRIPS_PER_BACKWARD_PASS // targets.row_count)
        for rows in ranges(all_origins.row_count, origins_per_pass):
            origins = all_origins.slice(rows)
            yield Pass(
                BACKWARD, targets, 1, origins, _fill_buckets(context, method, FORWARD, origins)
            )


def target_ranges(query: ManyToManyQuery) -> list[range]:
    """The rows of the targets that are served together, one range after the other."""
    count = query.targets.row_count
    return ranges(count, count if query.reducer.needs_whole_rows else _TARGETS_PER_PASS)


def _fill_buckets(
    context: QueryContext, method: SearchMethod, direction: int, ends: TripEnds
) -> BucketIndex:
    blocks = (
        (method, direction, ends.snaps[snaps.start : snaps.stop], snaps.start)
        for snaps in ranges(len(ends.snaps), _UPWARD_SEARCHES_PER_BLOCK)
    )
    entries = list(ThreadExecutor().map(_bucket_entries, context, blocks))
    return BucketIndex(method.name, pinned(Buckets.of(entries)))


def _bucket_entries(
    context: QueryContext, method: SearchMethod, direction: int, snaps: Array, first_snap: int
) -> Array:
    per_snap = _ENTRIES_PER_SEEDING if method.grows_with_distance else _ENTRIES_PER_UPWARD_SEARCH
    with context.scenario.engine.workspace() as workspace:
        arguments = (
            workspace.scratch,
            method.setup,
            direction,
            context.connectors,
            snaps,
            first_snap,
        )
        return collect_seeds(
            lambda entries: write_bucket_entries(*arguments, entries), per_snap * len(snaps)
        )
