"""The pairs of an origin and a target that have a demand, and what their trips take."""

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError
from routing.services.flows.demand import TripDemand
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.trips.many_to_many.all_trips import Cells
from routing.trips.many_to_many.driver import fill_cells
from routing.trips.pairs import search_pairs

MAX_PAIRS = 10_000_000


def distinct_pairs(demand: TripDemand | Array, target_count: int) -> TripDemand:
    """Each pair that has a demand, once, in the order of origins and then of targets."""
    amounts = demand.amounts if isinstance(demand, TripDemand) else demand
    # One number for all pairs is a view of any size, which would take long to go through.
    is_one_number = amounts.size and not any(amounts.strides)
    pair_count = (
        amounts.size * bool(amounts.flat[0]) if is_one_number else np.count_nonzero(amounts)
    )
    if pair_count > MAX_PAIRS:
        raise InputError(
            f"{pair_count:,} pairs have a demand, and {MAX_PAIRS:,} is the most.",
            "Merge zones, or leave out the pairs with next to no demand.",
        )
    if not pair_count:
        return TripDemand.none()
    if not isinstance(demand, TripDemand):
        origins, targets = np.array(np.nonzero(amounts))
        return TripDemand(origins, targets, amounts[origins, targets])
    keys = (demand.origins.astype(np.int64) * target_count + demand.targets)[amounts > 0]
    keys, pair_of_trip = np.unique(keys, return_inverse=True)
    origins, targets = np.divmod(keys, target_count)
    return TripDemand(origins, targets, np.bincount(pair_of_trip, amounts[amounts > 0]))


def best_trips(
    context: QueryContext,
    origins: SnappedPoints,
    targets: SnappedPoints,
    demand: TripDemand | Array,
) -> tuple[TripDemand, Array]:
    """`RoutedDemand.trips`, where each trip takes its best route."""
    pairs, shape = distinct_pairs(demand, len(targets)), (len(origins), len(targets))
    if not len(pairs.amounts):
        return pairs, np.zeros((3, 0))
    if shape[0] * shape[1] > MAX_PAIRS or planner.prefers_pairs(len(pairs.amounts), *shape):
        ends = np.column_stack([origins.snaps[pairs.origins], targets.snaps[pairs.targets]])
        results = search_pairs(context, ends, ThreadExecutor())
        return pairs, results.figures(context.scenario.weights.per_cost)
    cells = fill_cells(Cells.empty(context, *shape), context, origins, targets, ThreadExecutor())
    return pairs, cells.figures[:, pairs.origins, pairs.targets]
