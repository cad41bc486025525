"""The searcher for a reducer that needs only the k nearest targets of each origin.

One backward search from all targets at once gives every state a label for each of its k nearest
targets. An origin then only reads the labels at its seeds.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.search.graph import BACKWARD, FORWARD, INFINITY
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import pinned
from routing.support.progress import progress
from routing.trips.many_to_many.blocks import Block
from routing.trips.many_to_many.end_index import EndIndex
from routing.trips.many_to_many.nearest_kernels import (
    NearestLabels,
    ReachedTargets,
    reduce_by_labels,
    spread_labels,
    start_labels,
)
from routing.trips.many_to_many.reducer import Reducer
from routing.trips.many_to_many.searcher import BlockResult, Pass, Searcher

_MAX_LABELS = 50_000_000  # These take 1.8 GB.
_MAX_LABELS_PER_STATE = 32
# A kernel returns to Python after settling so many labels, so that Ctrl-C is heard.
_LABELS_PER_SLICE = 1 << 20
_ORIGINS_PER_BLOCK = 8192


class NearestSearcher(Searcher):
    finds_every_trip = False
    runs_on_cluster = False  # Sending the labels would take longer than reading them.

    def effort(self) -> float:
        context, k = self.query.context, self.query.reducer.nearest_count
        label_count = (k or 0) * context.scenario.network.turns.state_count
        if k is None or k > _MAX_LABELS_PER_STATE or label_count > _MAX_LABELS:
            return math.inf
        # Only a cost in seconds tells that a further target would not be reached before a change.
        if context.steady_s < math.inf and context.scenario.weights.unit != "s":
            return math.inf
        return planner.NEAREST_LABEL_EFFORT * label_count

    def passes(self) -> Iterator[Pass]:
        context, origins, targets, reducer, _ = self.query
        assert reducer.nearest_count
        scenario, weights = context.scenario, context.scenario.pinned_weights
        index = EndIndex.of(context, BACKWARD, targets.snaps, BACKWARD)
        nearest = NearestLabels.empty(
            scenario.reduced_graph(BACKWARD), index, reducer.nearest_count
        )
        with (
            scenario.engine.workspace() as workspace,
            progress("Finding the nearest places", nearest.labels.size) as advance,
        ):
            start_labels(workspace.scratch, nearest)
            while not spread_labels(workspace.scratch, weights, nearest, _LABELS_PER_SLICE):
                raise_if_cancelled()
                advance(_LABELS_PER_SLICE)
        yield Pass(FORWARD, origins, _ORIGINS_PER_BLOCK, targets, nearest)

    @staticmethod
    def search_block(
        context: QueryContext,
        block: Block,
        index: NearestLabels,
        reducer: Reducer,
        block_input: Any,
    ) -> BlockResult:
        scenario, origins = context.scenario, block.origins
        max_duration_s = context.steady_s
        max_weight = int(min(max_duration_s * scenario.weights.per_cost - 1, INFINITY))
        max_trips = origins.row_count * block.targets.row_count
        accumulator = reducer.start(context, block, max_trips, block_input)
        is_answered = np.zeros(origins.row_count, bool)
        with scenario.engine.workspace() as workspace:
            reduce_by_labels(
                workspace.scratch,
                scenario.pinned_weights,
                block,
                index,
                ReachedTargets.empty(len(block.targets.snaps)),
                max_weight,
                max_duration_s,
                pinned(accumulator),
                is_answered,
            )
        return BlockResult([reducer.finish(accumulator, block)], origins.points[~is_answered])
