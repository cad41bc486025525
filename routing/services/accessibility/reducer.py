"""The reducer that adds up the places that each origin reaches in time."""

import math
from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.search.graph import FORWARD, INFINITY
from routing.support.arrays import Array
from routing.support.jit import inline, unsigned
from routing.trips.many_to_many.blocks import MOVED, Block
from routing.trips.many_to_many.lanes import LaneTrips, last_steps, trip_duration_s
from routing.trips.many_to_many.reducer import Reducer, add_lane_trips, add_trip

DECAYS = ("step", "linear", "exponential")


class Sums(NamedTuple):
    """The accumulator of one block."""

    place_weights: Array
    """A row for each kind of weight, and a column for each snap of the block's places."""
    limits_s: Array
    is_exponential: bool
    rates_per_s: Array
    """By limit. A place at the time t counts exp(-r t) or 1 - r t. For a step, r is 0."""
    totals: Array
    """By kind of weight, by limit, and by snap of the block's origins."""


class OpportunitySums(Reducer):
    needs_lengths = False

    def __init__(
        self, place_weights: Array, limits_s: Array, decay: str, rates_per_s: Array
    ) -> None:
        """`place_weights` has a row for each kind of weight. `limits_s` rise."""
        self.max_duration_s = float(limits_s[-1])
        self._place_weights = np.ascontiguousarray(place_weights)
        self._decay = limits_s, decay == "exponential", rates_per_s

    def start(self, context: QueryContext, block: Block, max_trips: int, block_input: Any) -> Sums:
        places = block.targets
        place_weights = self._place_weights.take(places.points[places.rows], axis=1)
        totals = np.zeros((len(place_weights), len(self._decay[0]), len(block.origins.snaps)))
        return Sums(place_weights, *self._decay, totals)

    def finish(self, accumulator: Sums, block: Block) -> tuple[Array, Array]:
        """The origins that reach anything, and their sums by weight, by limit and by origin."""
        origins, totals = block.origins, accumulator.totals
        snaps = np.flatnonzero(totals.any(axis=(0, 1)))
        # An origin with two snaps reaches some places from each. Both go to the first.
        moved = snaps[origins.roles[snaps] == MOVED]
        if len(moved):
            totals[:, :, moved - 1] += totals[:, :, moved]
            totals[:, :, moved] = 0
            snaps = np.flatnonzero(totals.any(axis=(0, 1)))
        return origins.points[origins.rows[snaps]], totals.take(snaps, axis=2)


@add_trip.register(Sums)
def _add_place(sums: Sums, block: Block, trip: np.record) -> None:
    if trip.weight >= INFINITY:
        return
    for limit in range(len(sums.limits_s)):
        limit_s, rate_per_s = sums.limits_s[limit], sums.rates_per_s[limit]
        share = _share(trip.duration, limit_s, rate_per_s, sums.is_exponential != 0)
        for kind in range(len(sums.place_weights)):
            sums.totals[kind, limit, trip.origin] += share * sums.place_weights[kind, trip.target]


@add_lane_trips.register(Sums)
def _add_places(
    sums: Sums,
    block: Block,
    first: int,
    width: int,
    first_other: int,
    other_count: int,
    trips: LaneTrips,
    max_duration_s: float,
    penalty: int,
) -> None:
    """As `_add_place`, for the bounded searcher. Its loops are simple enough to be vectorized."""
    start, lanes, paths = unsigned(first), range(unsigned(width)), trips.paths
    is_exponential = sums.is_exponential != 0
    for limit in range(len(sums.limits_s)):
        limit_s, rate_per_s = sums.limits_s[limit], sums.rates_per_s[limit]
        for kind in range(len(sums.place_weights)):
            place_weights, totals = sums.place_weights[kind], sums.totals[kind, limit]
            for end in range(other_count):
                other, steps = unsigned(first_other + end), last_steps(trips, end)
                if block.direction != FORWARD:  # The lanes are places.
                    total = 0.0
                    for lane in lanes:
                        duration_s = trip_duration_s(paths, steps, lane)
                        share = _share(duration_s, limit_s, rate_per_s, is_exponential)
                        total += share * place_weights[start + lane]
                    totals[other] += total
                elif rate_per_s:
                    weight = place_weights[other]
                    for lane in lanes:
                        duration_s = trip_duration_s(paths, steps, lane)
                        share = _share(duration_s, limit_s, rate_per_s, is_exponential)
                        totals[start + lane] += share * weight
                else:
                    weight = place_weights[other]
                    for lane in lanes:
                        is_in_time = trip_duration_s(paths, steps, lane) <= limit_s
                        totals[start + lane] += weight if is_in_time else 0.0


@inline
def _share(duration_s: float, limit_s: float, rate_per_s: float, is_exponential: bool) -> float:
    """How much of a place counts, at this time from the origin."""
    if is_exponential:
        return math.exp(-rate_per_s * duration_s) if duration_s <= limit_s else 0.0
    return 1 - rate_per_s * duration_s if duration_s <= limit_s else 0.0
