"""The reducer that keeps the k cheapest trips from each origin.

Penalties do not count in this order. They steer a route off restricted roads, but a place that lies
behind one is no further for that.
"""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.network.weights import Weights
from routing.search.graph import INFINITY, NONE
from routing.services.listed_trips import (
    LISTED_TRIP,
    OPAQUE_TRIP,
    costs_without_penalties,
    list_trip,
)
from routing.support.arrays import Array
from routing.trips.many_to_many.blocks import Block
from routing.trips.many_to_many.reducer import Reducer, add_trip

_NO_TRIP = np.array([(np.nan, np.nan, np.nan, 0, NONE, NONE)], LISTED_TRIP)


class TripHeaps(NamedTuple):
    weight_per_cost: float
    penalty: int
    trips: Array
    """For each origin, a binary heap of k LISTED_TRIP records, with the greatest key on top."""
    keys: Array
    """Their weights without penalties. INFINITY stands for no trip yet."""


class CheapestTrips(Reducer):
    def __init__(self, k: int, weights: Weights) -> None:
        self.nearest_count: int = k
        self._weight_per_cost, self._penalty = weights.per_cost, weights.penalty

    def start(
        self, context: QueryContext, block: Block, max_trips: int, block_input: Any
    ) -> TripHeaps:
        trips = no_trips(block.origins.row_count, self.nearest_count)
        return TripHeaps(
            self._weight_per_cost, self._penalty, trips, np.full(trips.shape, INFINITY)
        )

    def finish(self, accumulator: TripHeaps, block: Block) -> Array:
        """A row of k trips for each origin, the nearest first."""
        return self._sorted(accumulator.trips)

    def merge(self, trips: Array, rows: Array, block_trips: Array) -> None:
        """Keep in some rows of `trips` the best of what they hold and of a block's trips."""
        opaque_trips, best = trips.view(OPAQUE_TRIP), block_trips.view(OPAQUE_TRIP)
        if not np.isnan(trips["cost"][rows, 0]).all():
            both = np.hstack([opaque_trips[rows], best]).view(LISTED_TRIP)
            best = self._sorted(both).view(OPAQUE_TRIP)[:, : self.nearest_count]
        opaque_trips[rows] = best

    def _sorted(self, trips: Array) -> Array:
        costs = costs_without_penalties(trips, self._penalty / self._weight_per_cost)
        order = np.lexsort((trips["target"], costs))
        order += np.arange(0, trips.size, trips.shape[1])[:, None]
        return np.asarray(trips.view(OPAQUE_TRIP).take(order).view(LISTED_TRIP))


def no_trips(origin_count: int, k: int) -> Array:
    """A row of k LISTED_TRIP records for each origin, which all stand for no trip."""
    return _NO_TRIP.view(OPAQUE_TRIP).repeat(origin_count * k).view(LISTED_TRIP).reshape(-1, k)


@add_trip.register(TripHeaps)
def _keep_if_cheap(heaps: TripHeaps, block: Block, trip: np.record) -> None:
    if trip.weight >= INFINITY:
        return
    row, key = block.ends[0].rows[trip.origin], trip.weight - trip.penalties * heaps.penalty
    trips, keys = heaps.trips[row], heaps.keys[row]
    if key >= keys[0]:
        return
    # The trip takes the place of the top, and sinks below every child with a greater key.
    slot, child = 0, 1
    while child < len(keys):
        if child + 1 < len(keys) and keys[child + 1] > keys[child]:
            child += 1
        if keys[child] <= key:
            break
        trips[slot], keys[slot] = trips[child], keys[child]
        slot, child = child, 2 * child + 1
    keys[slot] = key
    list_trip(block, trip, heaps.weight_per_cost, trips[slot])
