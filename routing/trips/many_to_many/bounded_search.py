"""The searcher for a reducer that needs only the trips within some time.

It searches from each end of the shorter side, as far as the time allows, and so never looks at
most pairs. Nearby ends share a search: see `group_dijkstra.py`.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.search.graph import BACKWARD, FORWARD
from routing.support.arrays import Array, stable_order
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import pinned
from routing.support.sphere import hilbert_order
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.bounded_kernels import ReachedEnds, reduce_by_groups
from routing.trips.many_to_many.end_runs import EndRuns, in_order_of_roads
from routing.trips.many_to_many.group_dijkstra import GroupSearch, group_width, search_from_group
from routing.trips.many_to_many.lanes import MAX_LANES
from routing.trips.many_to_many.reducer import Reducer
from routing.trips.many_to_many.searcher import BlockResult, Pass, Searcher

_SAMPLE_COUNT = 4
_MAX_SHARE_OF_AREA = 0.25
_MIN_ROWS_PER_BLOCK, _USUAL_ROWS_PER_BLOCK, _MAX_ROWS_PER_BLOCK = 16, 128, 4096
_EFFORT_PER_BLOCK = 500_000  # This is some tens of milliseconds, and a block costs half of one.
_STRETCHES_PER_THREAD, _MIN_ROWS_PER_STRETCH = 8, 64
# A kernel returns to Python after this much work, so that Ctrl-C is heard.
_WORK_PER_SLICE = 1 << 20


class BoundedSearcher(Searcher):
    finds_every_trip = False

    def effort(self) -> float:
        return self._sampled_effort

    @cached_property
    def _sampled_effort(self) -> float:
        """How far a search gets in the time differs widely, so a few are tried."""
        context, max_duration_s = self.query.context, self.query.reducer.max_duration_s
        if max_duration_s == math.inf or context.steady_s <= max_duration_s:
            return math.inf
        # The search takes any path that costs a whole penalty for one that no route would take.
        if (
            context.scenario.weight_bounds.max_weight_per_s * max_duration_s
            >= context.scenario.weights.penalty
        ):
            return math.inf
        direction, searched, _, others, index = self._only_pass
        if searched.row_count <= 4 * _SAMPLE_COUNT:
            return 0  # Trying some would cost about as much as the whole.

        scenario, efforts = context.scenario, []
        block, weights = Block.of(context, direction, searched, others), scenario.pinned_weights
        search = GroupSearch.of(scenario, direction, max_duration_s, with_lengths=False)
        with scenario.engine.workspace() as workspace:
            for first in range(0, searched.row_count, 1 + searched.row_count // _SAMPLE_COUNT):
                search_from_group(workspace.scratch, weights, block, first, 1, index, search)
                states = workspace.scratch.search.frontiers[0].reached_states
                width = group_width(searched.snaps, first, search.group_radius_m)
                efforts.append(self._effort_of_lane(states, width))
        return sum(efforts) / len(efforts) * searched.row_count

    def _effort_of_lane(self, states: Array, width: int) -> float:
        """The effort of an end that reaches these states, in a search with `width` lanes."""
        _, searched, _, others, runs = self._only_pass
        seed_counts = runs.first_seed_at_state[states + 1] - runs.first_seed_at_state[states]
        share_of_ends = int(seed_counts.sum()) / max(1, len(runs.seeds_by_state))
        step_count = len(states) + share_of_ends * others.row_count
        # The more of the reached area a group covers, the more often a state is queued again.
        share_of_states = len(states) / self.query.context.scenario.network.turns.state_count
        searched_in_reach = 1 + max(share_of_ends, share_of_states) * searched.row_count
        share_of_area = min((width - 1) / searched_in_reach, _MAX_SHARE_OF_AREA)
        requeuing_effort = planner.REQUEUING_EFFORT * share_of_area * len(states)
        return float(step_count * (1 / width + planner.LANE_EFFORT) + requeuing_effort)

    def passes(self) -> Iterator[Pass]:
        row_count, thread_count = (
            self._only_pass.searched.row_count,
            self.query.executor.thread_count,
        )
        rows_per_block = _rows_per_block(row_count, thread_count, self._sampled_effort)
        yield self._only_pass._replace(rows_per_block=rows_per_block)

    @cached_property
    def _only_pass(self) -> Pass:
        context, origins, targets, _, executor = self.query
        direction = FORWARD if origins.row_count <= targets.row_count else BACKWARD
        searched, others = (origins, targets) if direction == FORWARD else (targets, origins)
        searched = _in_spatial_order(searched, executor.thread_count)
        others = pinned(in_order_of_roads(others))  # This spares each block pinning them.
        index = EndRuns.of(context, others, direction)
        return Pass(direction, searched, searched.row_count, others, index)

    @staticmethod
    def search_block(
        context: QueryContext, block: Block, index: EndRuns, reducer: Reducer, block_input: Any
    ) -> BlockResult:
        scenario, weights = context.scenario, context.scenario.pinned_weights
        searched_count = len(block.ends[block.direction].snaps)
        other_count = len(block.ends[1 - block.direction].snaps)
        search = GroupSearch.of(
            scenario, block.direction, reducer.max_duration_s, reducer.needs_lengths
        )
        reached = ReachedEnds.empty(other_count, reducer.needs_lengths)
        max_trips = _WORK_PER_SLICE + MAX_LANES * other_count
        values, accumulator, done = [], None, 0
        with scenario.engine.workspace() as workspace:
            arguments = workspace.scratch, weights, block, index, search, reached
            while done < searched_count:
                raise_if_cancelled()
                if accumulator is None:
                    accumulator = pinned(reducer.start(context, block, max_trips, block_input))
                done = reduce_by_groups(*arguments, accumulator, done, _WORK_PER_SLICE)
                if reducer.keeps_every_trip or done == searched_count:
                    values.append(reducer.finish(accumulator, block))
                    accumulator = None
        return BlockResult(values)


def _in_spatial_order(ends: TripEnds, thread_count: int) -> TripEnds:
    """Neighbours come together, so that they can share a search.

    An end in town is far more work than one in the country. So stretches of that order are dealt
    out to the threads in turn, which gives each about as much to do.
    """
    points_deg = np.column_stack([ends.snaps["road_lat"], ends.snaps["road_lon"]])
    order = hilbert_order(points_deg.take(ends.first_snap[:-1], axis=0))
    turns = min(_STRETCHES_PER_THREAD, 1 + len(order) // (thread_count * _MIN_ROWS_PER_STRETCH))
    stretch = np.arange(len(order)) * (turns * thread_count) // len(order)
    return ends.take(order[stable_order(stretch % thread_count)])


def _rows_per_block(row_count: int, thread_count: int, effort: float) -> int:
    """A light job has one block for each thread. A heavy one has more, which move its bar on."""
    block_count = max(row_count / _MAX_ROWS_PER_BLOCK, min(effort / _EFFORT_PER_BLOCK, row_count))
    rows = math.ceil(row_count / thread_count / math.ceil(block_count / thread_count))
    # Small blocks part ends that could share a search, but even a few ends need every thread.
    at_least = min(row_count // (2 * thread_count) + 1, _USUAL_ROWS_PER_BLOCK)
    return max(rows, at_least, _MIN_ROWS_PER_BLOCK)
