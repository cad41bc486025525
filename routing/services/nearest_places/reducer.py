"""The reducer that keeps the k cheapest trips from each origin."""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.search.graph import INFINITY, NONE
from routing.services.listed_trips import LISTED_TRIP, OPAQUE_TRIP, list_trip
from routing.support.arrays import Array
from routing.trips.many_to_many.blocks import Block
from routing.trips.many_to_many.reducer import Reducer, add_trip

_NO_TRIP = np.array([(np.nan, np.nan, np.nan, 0, NONE, NONE)], LISTED_TRIP)


class TripHeaps(NamedTuple):
    weight_per_cost: float
    trips: Array
    """For each origin, a binary heap of k LISTED_TRIP records, with the most costly on top.

    It starts full of trips that cost NaN, which counts as more than any cost.
    """


class CheapestTrips(Reducer):
    def __init__(self, k: int) -> None:
        self.nearest_count = k

    def start(
        self, context: QueryContext, block: Block, max_trips: int, block_input: Any
    ) -> TripHeaps:
        assert self.nearest_count
        trips = no_trips(block.origins.row_count, self.nearest_count)
        return TripHeaps(context.scenario.weights.per_cost, trips)

    def finish(self, accumulator: TripHeaps, block: Block) -> Array:
        return _by_cost(accumulator.trips)


def no_trips(origin_count: int, k: int) -> Array:
    """A row of k LISTED_TRIP records for each origin, which all stand for no trip."""
    return _NO_TRIP.view(OPAQUE_TRIP).repeat(origin_count * k).view(LISTED_TRIP).reshape(-1, k)


def merge_cheapest(trips: Array, rows: Array, more_trips: Array) -> None:
    """Keep in some rows the cheapest of their trips and of some more. Both are sorted by cost."""
    opaque_trips, opaque_more = trips.view(OPAQUE_TRIP), more_trips.view(OPAQUE_TRIP)
    if not np.isnan(trips["cost"][rows, 0]).all():
        both = np.hstack([opaque_trips[rows], opaque_more]).view(LISTED_TRIP)
        opaque_more = _by_cost(both).view(OPAQUE_TRIP)[:, : trips.shape[1]]
    opaque_trips[rows] = opaque_more


def _by_cost(trips: Array) -> Array:
    """Each row in the order of cost, and then of the places."""
    order = np.lexsort((trips["target"], trips["cost"]))
    return np.take_along_axis(trips.view(OPAQUE_TRIP), order, axis=1).view(LISTED_TRIP)


@add_trip.register(TripHeaps)
def _keep_if_cheap(heaps: TripHeaps, block: Block, trip: np.record) -> None:
    heap, cost = heaps.trips[block.ends[0].rows[trip.origin]], trip.weight / heaps.weight_per_cost
    if trip.weight >= INFINITY or heap[0].cost <= cost:
        return
    # The trip takes the place of the top, and sinks below every child that costs more.
    slot, child = 0, 1
    while child < len(heap):
        has_sibling = child + 1 < len(heap)
        if has_sibling and (
            np.isnan(heap[child + 1].cost) or heap[child + 1].cost > heap[child].cost
        ):
            child += 1
        if heap[child].cost <= cost:
            break
        heap[slot] = heap[child]
        slot, child = child, 2 * child + 1
    list_trip(block, trip, heaps.weight_per_cost, heap[slot])
