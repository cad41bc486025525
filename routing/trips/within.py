"""All trips between two sides that take no longer than some time, in blocks."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
import pandas as pd

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.search.graph import SEED
from routing.search.heuristics import BACKWARD, FORWARD
from routing.services.matrix import service as matrix
from routing.snapping.snapped_points import Located, Side, ranges
from routing.support.arrays import Array
from routing.support.jit import pinned
from routing.support.progress import progress
from routing.support.sphere import hilbert_order
from routing.trips.batches import MAX_LANES, Lanes, Ways
from routing.trips.bounded import Search, search_within
from routing.trips.groups import Candidates, group_width, tally_groups
from routing.trips.meeting import PAIR, Anchored, write_seeds
from routing.trips.rows import Cells
from routing.trips.tallies import tally_pairs
from routing.trips.trip_table import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED

_SAMPLES = 4
_LEAST_BLOCK, _USUAL_BLOCK, _MOST_BLOCK, _BLOCKS_PER_THREAD = 16, 128, 1024, 8
_WORK_PER_SLICE = 1 << 20
_SEEDS_PER_SNAP = 4  # a first guess
# Efforts, counted in the states that a plain search would settle: of a row and a cell of a matrix
# in a hierarchy, and of one more lane of a state.
_STATES_PER_ROW, _STATES_PER_CELL, _STATES_PER_LANE = 400, 0.6, 0.12


class Collector(Protocol):
    """Reduces trips as they are found. It travels to the workers, and so do its results."""

    @property
    def lists_trips(self) -> bool:
        """If so, it needs their lengths, and its tally must be emptied after each slice."""

    def new_tally(self, side: int, origins: Array, targets: Array, most_trips: int) -> Any:
        """For `add_trips`, between the ends with these `Side.numbers`."""

    def take(self, tally: Any, origins: Array) -> Any:
        """The result of a tally."""


def collect_within(
    context: QueryContext,
    origins: Located,
    targets: Located,
    limit_s: float,
    collector: Collector,
    workers: ThreadExecutor,
) -> Iterator[Any]:
    """What the collector makes of each block. No trip passes through a restricted road."""
    context.scenario.require_durations()
    side = FORWARD if len(origins) <= len(targets) else BACKWARD
    searched, others = (origins, targets) if side == FORWARD else (targets, origins)
    if not len(searched):
        return
    # Neighbours share a search, and on the other side the processor's cache.
    searched, others = _in_spatial_order(searched), _in_spatial_order(others)
    shared = anchored(context, 1 - side, others.side, most_penalties=0), collector
    if first_change_s(context) <= limit_s or _repays_hierarchy(
        context, side, searched, shared[0], limit_s
    ):
        for pairs in all_pairs(context, origins, targets, workers):
            in_time = pairs[(pairs["duration"] <= limit_s) & (pairs["penalties"] == 0)]
            yield collect_pairs(in_time, context.scenario.weights.per_cost, collector)
        return

    parts = ranges(len(searched), _block_size(len(searched), workers.thread_count))
    handle = workers.share(shared)
    blocks = ((side, searched.part(part).side, limit_s, handle) for part in parts)
    with progress("Routing", len(searched)) as advance:
        for part, collected in zip(parts, workers.map(collect_block, context, blocks), strict=True):
            yield from collected
            advance(len(part))


def collect_block(
    context: QueryContext,
    side: int,
    searched: Side,
    limit_s: float,
    shared: tuple[Anchored, Collector],
) -> list[Any]:
    (others, collector), scenario = shared, context.scenario
    lanes, plan = pinned(Lanes.of(side, searched)), scenario.method("bidirectional").plan
    search = pinned(Search.of(scenario.network, limit_s, collector.lists_trips))
    candidates = pinned(Candidates.of(others, collector.lists_trips))
    numbers = searched.numbers[lanes.indexes], others.side.numbers
    origins, targets, done, results = numbers[side], numbers[1 - side], 0, []
    most_trips = _WORK_PER_SLICE + MAX_LANES * len(others.end_of_snap)
    tally = pinned(collector.new_tally(side, origins, targets, most_trips))
    with scenario.engine.workspace() as query:
        while done < len(lanes.snaps):
            done = tally_groups(
                query.scratch, plan, lanes, others, search, candidates, tally, done, _WORK_PER_SLICE
            )
            if collector.lists_trips or done == len(lanes.snaps):
                results.append(collector.take(tally, origins))
    return results


def collect_pairs(pairs: Array, weight_per_cost: float, collector: Collector) -> Any:
    pairs["origin"], origins = pd.factorize(pairs["origin"].astype(np.int64))
    pairs["target"], targets = pd.factorize(pairs["target"].astype(np.int64))
    tally = pinned(collector.new_tally(FORWARD, origins, targets, len(pairs)))
    costs = np.rint(pairs["cost"] * weight_per_cost).astype(np.int64)
    tally_pairs(tally, pairs, costs, pinned(Ways.with_room(1, has_lengths=True)))
    return collector.take(tally, origins)


def anchored(
    context: QueryContext, side: int, ends: Side, most_penalties: int = 1 << 30
) -> Anchored:
    """Pinned."""
    scenario, count = context.scenario, _SEEDS_PER_SNAP * len(ends.snaps)
    settings = scenario.pinned_weights, side, ends.snaps, context.connectors, most_penalties
    with scenario.engine.workspace() as query:
        while True:
            seeds = np.empty(count, SEED)
            count = write_seeds(query.scratch, *settings, seeds)
            if count <= len(seeds):
                return pinned(
                    Anchored.of(scenario.network, ends, seeds[:count], context.connectors)
                )


def all_pairs(
    context: QueryContext, origins: Located, targets: Located, workers: ThreadExecutor
) -> Iterator[Array]:
    """The blocks of their matrix, as PAIRs. One that has no route costs NaN."""
    for columns in matrix.target_passes(len(targets)):
        some = targets.part(columns)
        for rows, cells in matrix.blocks(context, origins, some, workers):
            yield _as_pairs(cells, origins.part(rows).side, some.side)


def first_change_s(context: QueryContext) -> float:
    """How long after the departure the weights stop being true."""
    if context.departure is None:
        return np.inf
    return context.scenario.engine.timetable.first_change_s(context.departure)


def _block_size(end_count: int, thread_count: int) -> int:
    """Each block has a fixed cost, but even a few ends may be much work, and need every thread."""
    share = end_count // thread_count
    least = min(max(share // 2 + 1, _LEAST_BLOCK), _USUAL_BLOCK)
    return min(max(share // _BLOCKS_PER_THREAD, least), _MOST_BLOCK)


def _in_spatial_order(ends: Located) -> Located:
    snaps = ends.side.snaps[: len(ends)]
    return ends.part(hilbert_order(np.column_stack([snaps["road_lat"], snaps["road_lon"]])))


def _as_pairs(cells: Cells, origins: Side, targets: Side) -> Array:
    pairs = np.empty(cells.remarks.shape, PAIR)
    pairs["cost"], pairs["length"], pairs["duration"] = cells.figures
    pairs["penalties"] = cells.remarks & RESTRICTED > 0
    own, moved = origins.numbers[: len(origins.moved), None], origins.numbers[origins.moved, None]
    pairs["origin"] = np.where(cells.remarks & ORIGIN_MOVED, moved, own)
    own, moved = targets.numbers[: len(targets.moved)], targets.numbers[targets.moved]
    pairs["target"] = np.where(cells.remarks & TARGET_MOVED, moved, own)
    return pairs


def _repays_hierarchy(
    context: QueryContext, side: int, searched: Located, others: Anchored, limit_s: float
) -> bool:
    """Whether searches get so far that whole rows of a matrix are quicker. A few are tried."""
    if len(searched) <= 4 * _SAMPLES:
        return False
    scenario, efforts = context.scenario, []
    lanes = pinned(Lanes.of(side, searched.side))
    search = pinned(Search.of(scenario.network, limit_s, has_lengths=False))
    plan = scenario.method("bidirectional").plan
    with scenario.engine.workspace() as query:
        for first in range(len(searched))[:: 1 + len(searched) // _SAMPLES]:
            search_within(query.scratch, plan, lanes, first, 1, others, search)
            state_count = len(query.scratch.space.frontiers[0].reached_states)
            width = group_width(lanes.snaps, first, search.spread_m)
            efforts.append(state_count * (1 / width + _STATES_PER_LANE))
    by_search = float(np.mean(efforts)) * len(searched)
    other_count = len(others.side.moved)
    by_rows = (
        _STATES_PER_ROW * (len(searched) + other_count)
        + _STATES_PER_CELL * len(searched) * other_count
    )
    return scenario.repays_hierarchy(by_search - by_rows)
