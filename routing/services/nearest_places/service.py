"""The few nearest places to each origin, and all that are within a time."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError, quoted
from routing.search.graph import NONE, SEED
from routing.search.heuristics import BACKWARD
from routing.services.isochrone.result import checked_minutes
from routing.services.matrix.service import MAX_CELLS
from routing.services.result_tables import NearestPlaces, SparseMatrix
from routing.snapping.snapped_points import Located, Side, both_rows, locate, ranges
from routing.support.arrays import Array
from routing.support.jit import pinned
from routing.support.progress import progress
from routing.trips.labels import Nearest, read_labels, spread_labels, start_labels
from routing.trips.meeting import PAIR, Anchored, Met
from routing.trips.tallies import Listing
from routing.trips.within import all_pairs, anchored, collect_within, first_change_s

_MAX_LABELS, _MOST_LABELS_PER_STATE = 50_000_000, 32  # 1.8 GB
_STEPS_PER_SLICE, _ORIGINS_PER_BLOCK = 1 << 20, 8192
_STATES_PER_CLIMB, _STATES_PER_CELL = 200, 0.3
_NO_PAIR = np.array((np.nan, np.nan, np.nan, 0, NONE, NONE), PAIR)


def nearest_of(
    context: QueryContext, origins: Any, places: Any, k: int, workers: ThreadExecutor
) -> NearestPlaces:
    if isinstance(k, bool) or not (isinstance(k, Integral) and k >= 1):
        raise InputError(f"k is {quoted(k)}. Give a whole number from 1 on.")
    rows = both_rows(origins, places)
    if not (count := min(int(k), len(rows[1]))):
        raise InputError("There are no places. Give at least one.")
    if len(rows[0]) * count > MAX_CELLS:
        raise InputError(
            f"{len(rows[0]):,} origins times {count:,} places are over the limit of "
            f"{MAX_CELLS:,} rows."
        )
    starts, ends = locate(context, origins, places, rows)
    found, is_sure = _blank(len(starts), count), np.zeros(len(starts), bool)
    if _repays_labels(context, len(starts), len(ends), count):
        _by_labels(context, starts, ends, found, is_sure)
        if (change_s := first_change_s(context)) < np.inf:
            # No trip costs less than it takes, unless the costs are lengths or a user's.
            is_sure &= (np.maximum(found["cost"], found["duration"]) < change_s).all(axis=1) & (
                context.scenario.weights.unit == "s"
            )
    if len(unsure := np.flatnonzero(~is_sure)):
        found[unsure] = _NO_PAIR
        for pairs in all_pairs(context, starts.part(unsure), ends, workers):
            own = starts.ends.rows[pairs["origin"][:, 0]]
            pairs = np.hstack([_cheapest(pairs, count), found[own]])
            found[own] = _cheapest(pairs, count)
    return NearestPlaces.of(
        found, starts.ends, ends.ends, context.scenario.weights.has_closures, origins, places
    )


def sparse_matrix(
    context: QueryContext, origins: Any, targets: Any, max_minutes: Any, workers: ThreadExecutor
) -> SparseMatrix:
    (limit, *others) = checked_minutes(max_minutes)
    if others:
        raise InputError(f"max_minutes is {quoted(max_minutes)}. Give one number.")
    (starts, ends), found, count = locate(context, origins, targets), [np.zeros(0, np.uint8)], 0
    collector = _Pairs(60 * limit, context.scenario.weights.per_cost)
    for pairs in collect_within(context, starts, ends, 60 * limit, collector, workers):
        found.append(pairs)
        count += len(pairs) // PAIR.itemsize
        if count > MAX_CELLS:
            raise InputError(
                f"Over {MAX_CELLS:,} trips take at most {limit:g} minutes. "
                "Give fewer origins at a time."
            )
    return SparseMatrix.of(np.concatenate(found).view(PAIR), starts.ends, ends.ends)


class _Pairs(NamedTuple):
    """Collects the PAIRs in time, as bytes, which NumPy joins ten times faster."""

    limit_s: float
    weight_per_cost: float
    lists_trips: bool = True

    def new_tally(self, side: int, origins: Array, targets: Array, most_trips: int) -> Listing:
        pairs, size = np.empty(most_trips, PAIR), np.zeros(1, np.int64)
        return Listing(side, origins, targets, self.limit_s, self.weight_per_cost, pairs, size)

    def take(self, tally: Listing, origins: Array) -> Array:
        size, tally.size[0] = tally.size[0], 0
        return tally.pairs[:size].view(np.uint8).copy()


def _blank(origin_count: int, count: int) -> Array:
    return (
        np.tile(_NO_PAIR.reshape(1).view(np.uint8), origin_count * count)
        .view(PAIR)
        .reshape(origin_count, count)
    )


def _cheapest(pairs: Array, count: int) -> Array:
    return np.take_along_axis(pairs, np.argsort(pairs["cost"], kind="stable")[:, :count], 1)


def _repays_labels(context: QueryContext, origin_count: int, place_count: int, count: int) -> bool:
    """Rather than a matrix. Both are counted in the states that a plain search would settle."""
    states = context.scenario.network.turns.state_count
    if count > _MOST_LABELS_PER_STATE or count * states > _MAX_LABELS:
        return False
    by_labels, by_trees = 2 * count * states, min(origin_count, place_count) * states
    by_climbs = (
        _STATES_PER_CLIMB * (origin_count + place_count)
        + _STATES_PER_CELL * origin_count * place_count
    )
    return by_labels < by_trees and not context.scenario.repays_hierarchy(by_labels - by_climbs)


def _by_labels(
    context: QueryContext, origins: Located, places: Located, found: Array, is_sure: Array
) -> None:
    scenario, targets = context.scenario, anchored(context, BACKWARD, places.side)
    states = scenario.network.turns.state_count
    labels = np.empty((states, found.shape[1]), SEED)
    nearest = pinned(Nearest(labels, np.zeros((states, 2), np.int32)))
    with scenario.engine.workspace() as query, progress("Routing", labels.size) as advance:
        start_labels(query.scratch, targets, nearest)
        while not spread_labels(
            query.scratch, scenario.method("bidirectional").plan, nearest, _STEPS_PER_SLICE
        ):
            advance(_STEPS_PER_SLICE)
    parts = (slice(rows.start, rows.stop) for rows in ranges(len(origins), _ORIGINS_PER_BLOCK))
    blocks = (
        (
            origins.part(range(rows.start, rows.stop)).side,
            targets,
            nearest,
            found[rows],
            is_sure[rows],
        )
        for rows in parts
    )
    list(ThreadExecutor().map(_read_block, context, blocks))


def _read_block(
    context: QueryContext,
    origins: Side,
    targets: Anchored,
    nearest: Nearest,
    found: Array,
    is_sure: Array,
) -> None:
    with context.scenario.engine.workspace() as query:
        read_labels(
            query.scratch, context.scenario.pinned_weights, pinned(origins), targets, nearest,
            pinned(Met.of(targets)), found, is_sure,
        )  # fmt: skip
