"""The reducers that add up, for each end on one side, the amounts at the ends that it reaches.

A *side* is FORWARD for the starts of the trips, and BACKWARD for their targets. The *amounts* are
such things as the places' jobs or the origins' people. Their array is by kind, by limit and by
point, and has just one limit if they are the same for all.
"""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.search.graph import FORWARD, INFINITY
from routing.services.accessibility.decay import STEP, Curve, CustomDecay, share_at
from routing.services.listed_trips import LISTED_TRIP
from routing.services.matrix.sparse import TripList, TripsInTime
from routing.support.arrays import Array
from routing.support.jit import inline, unsigned
from routing.trips.many_to_many.blocks import MOVED, Block
from routing.trips.many_to_many.lanes import LaneTrips, last_steps, trip_duration_s
from routing.trips.many_to_many.reducer import Reducer, add_lane_trips, add_trip


class Sums(NamedTuple):
    """The accumulator of one block."""

    side: int
    amounts: Array
    """By kind, by limit, and by snap of the block's other side."""
    limits_s: Array
    curve: Curve
    totals: Array
    """By kind, by limit, and by snap of the block's `side`."""


class OpportunitySums(Reducer):
    """For a decay that kernels know. No trip is kept."""

    needs_lengths = False

    def __init__(self, side: int, amounts: Array, limits_s: Array, curve: Curve) -> None:
        """`limits_s` rise."""
        self.max_duration_s = float(limits_s[-1])
        self._side, self._amounts = side, np.ascontiguousarray(amounts)
        self._limits_s, self._curve = limits_s, curve

    def start(self, context: QueryContext, block: Block, max_trips: int, block_input: Any) -> Sums:
        ends, others = block.ends[self._side], block.ends[1 - self._side]
        amounts = self._amounts.take(others.points[others.rows], axis=2)
        totals = np.zeros((len(amounts), len(self._limits_s), len(ends.snaps)))
        return Sums(self._side, amounts, self._limits_s, self._curve, totals)

    def finish(self, accumulator: Sums, block: Block) -> tuple[Array, Array]:
        """The points that reach anything, and their sums by kind, by limit and by point."""
        ends, totals = block.ends[self._side], accumulator.totals
        snaps = np.flatnonzero(totals.any(axis=(0, 1)))
        # A point with two snaps reaches some places from each. Both go to the first.
        moved = snaps[ends.roles[snaps] == MOVED]
        if len(moved):
            totals[:, :, moved - 1] += totals[:, :, moved]
            totals[:, :, moved] = 0
            snaps = np.flatnonzero(totals.any(axis=(0, 1)))
        return ends.points[ends.rows[snaps]], totals.take(snaps, axis=2)


class CustomDecaySums(TripsInTime):
    """A kernel cannot call a user's function, so the trips are listed a slice at a time."""

    needs_lengths = False

    def __init__(
        self,
        side: int,
        amounts: Array,
        limits_s: Array,
        decay: CustomDecay,
        point_of_snap: tuple[Array, Array],
    ) -> None:
        """`point_of_snap` is that of the `SnappedPoints` on either side."""
        super().__init__(float(limits_s[-1]))
        self._side, self._amounts, self._limits_s = side, amounts, limits_s
        self._decay, self._point_of_snap = decay, point_of_snap

    def finish(self, accumulator: TripList, block: Block) -> Any:
        """As `OpportunitySums.finish`."""
        trips = super().finish(accumulator, block).view(LISTED_TRIP)
        starts, targets = self._point_of_snap
        ends = starts[trips["origin"]], targets[trips["target"]]
        points, others = ends[self._side], ends[1 - self._side]
        reached = np.flatnonzero(np.bincount(points))
        totals = np.zeros((len(self._amounts), len(self._limits_s), len(reached)))
        shares = self._decay.shares(trips["duration"])
        for limit, limit_s in enumerate(self._limits_s):
            shares_in_time = np.where(trips["duration"] <= limit_s, shares, 0)
            for kind, amounts in enumerate(self._amounts[:, limit % self._amounts.shape[1]]):
                totals[kind, limit] = np.bincount(points, shares_in_time * amounts[others])[reached]
        return reached, totals


@add_trip.register(Sums)
def _add_place(sums: Sums, block: Block, trip: np.record) -> None:
    if trip.weight >= INFINITY:
        return
    end, other = trip.origin, trip.target
    if sums.side != FORWARD:
        end, other = other, end
    curve = sums.curve
    for limit in range(len(sums.limits_s)):
        if trip.duration <= sums.limits_s[limit]:
            share = share_at(trip.duration, curve.shape, curve.rates[limit], curve.floor)
            for kind in range(len(sums.amounts)):
                amount = sums.amounts[kind, _row_of_limit(sums, limit), other]
                sums.totals[kind, limit, end] += share * amount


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
    shape, floor = sums.curve.shape, sums.curve.floor
    for limit in range(len(sums.limits_s)):
        limit_s, rate = sums.limits_s[limit], sums.curve.rates[limit]
        for kind in range(len(sums.amounts)):
            amounts = sums.amounts[kind, _row_of_limit(sums, limit)]
            totals = sums.totals[kind, limit]
            for end in range(other_count):
                other, steps = unsigned(first_other + end), last_steps(trips, end)
                if shape != STEP:
                    for lane in lanes:
                        duration_s = trip_duration_s(paths, steps, lane)
                        if duration_s <= limit_s:
                            share = share_at(duration_s, shape, rate, floor)
                            if block.direction == sums.side:
                                totals[start + lane] += share * amounts[other]
                            else:
                                totals[other] += share * amounts[start + lane]
                elif block.direction == sums.side:  # Each lane has a total.
                    amount = amounts[other]
                    for lane in lanes:
                        is_in_time = trip_duration_s(paths, steps, lane) <= limit_s
                        totals[start + lane] += amount if is_in_time else 0.0
                else:
                    total = 0.0
                    for lane in lanes:
                        is_in_time = trip_duration_s(paths, steps, lane) <= limit_s
                        amount = amounts[start + lane]
                        total += amount if is_in_time else 0.0
                    totals[other] += total


@inline
def _row_of_limit(sums: Sums, limit: int) -> int:
    return int(min(limit, sums.amounts.shape[1] - 1))
