"""What becomes of the trips of a many-to-many query. A service writes two things:

- a subclass of `Reducer`, which says what trips it needs, and starts and finishes each block;
- an *accumulator*: a named tuple of arrays, with a function registered for it under `add_trip`.

`all_trips.py` is the plainest example.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.scratch import Scratch, SearchSetup
from routing.search.graph import FORWARD, NONE
from routing.support.arrays import Array
from routing.support.jit import singledispatch, unsigned
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.lanes import (
    LaneTrips,
    last_steps,
    takes_second_step,
    trip_duration_s,
)


class Reducer(ABC):
    """The Python side of a reducer. On a cluster it is pickled, and so are its results.

    What it declares lets the planner choose a searcher that skips some trips. It may be handed
    those trips all the same, and must then ignore them.
    """

    max_duration_s: float = math.inf
    """If this is finite, it needs no trip that takes longer."""
    nearest_count: int | None = None
    """If set, it needs only so many trips from each origin: the cheapest, penalties apart."""
    max_timed_searches: float = math.inf
    """If following the time takes more searches than this, the query is refused."""
    needs_lengths = True
    """If not, a trip's `length` may be NaN."""
    needs_paths = False
    """Whether it reads the trips' paths in a hierarchy. It then gets no lengths or durations."""
    needs_whole_rows = False
    """Whether all trips from an origin must be found before those from later origins."""
    keeps_every_trip = False
    """Whether its memory grows with the trips, so that it must be emptied after each slice."""

    def block_input(self, origins: TripEnds, targets: TripEnds, index: Any) -> Any:
        """Anything that `start` needs for one block alone. This runs in the caller's process.

        `index` is what the searcher has built of the ends that it does not search from.
        """
        return None

    @abstractmethod
    def start(self, context: QueryContext, block: Block, max_trips: int, block_input: Any) -> Any:
        """An empty accumulator, which will be handed at most `max_trips` trips of a block."""

    @abstractmethod
    def finish(self, accumulator: Any, block: Block) -> Any:
        """What the service is to get of an accumulator that has been filled."""


@singledispatch
def add_trip(accumulator: Any, block: Block, trip: np.record) -> None:
    """Take one TRIP. Every accumulator registers its own function.

    - `trip.origin` and `trip.target` index snaps, of which a point may have two. The point's row in
      the block is `block.ends[0].rows[trip.origin]`, and `block.ends[1].rows[trip.target]`.
    - Each pair of points comes once at most. One without a route may come too, with the weight
      INFINITY and meaningless figures.
    - `trip.weight` divided by `Weights.per_cost` is the cost that users see. It includes
      `trip.penalties`, which are above 0 if the trip must pass through a restricted road.
    - An origin's trips may be spread over several blocks, so the service must combine those.
    """
    raise NotImplementedError


@singledispatch
def add_lane_trips(
    accumulator: Any,
    block: Block,
    first: int,
    width: int,
    first_other: int,
    other_count: int,
    trips: LaneTrips,
    max_duration_s: float,
    penalty: int,
) -> None:
    """Take the trips between `width` searched snaps, from `first` on, and some of the other side.

    The bounded searcher calls this in place of `add_trip`. By default it calls `add_trip` for each
    trip in time. An accumulator may register its own, to take them with vector instructions.
    """
    trip, paths = block.trip[0], trips.paths
    for other in range(first_other, first_other + other_count):
        steps = last_steps(trips, other - first_other)
        for lane in range(width):
            duration_s = trip_duration_s(paths, steps, unsigned(lane))
            if duration_s <= max_duration_s:
                step = steps[1] if takes_second_step(paths, steps, unsigned(lane)) else steps[0]
                cell = step.cell + unsigned(lane)
                if block.direction == FORWARD:
                    trip.origin, trip.target = first + lane, other
                else:
                    trip.origin, trip.target = other, first + lane
                trip.weight, trip.duration = paths.cost[cell] + step.cost, duration_s
                trip.penalties = trip.weight // penalty
                trip.length = paths.length[cell] + step.length if len(paths.length) else np.nan
                trip.bucket_entry = trip.direct_edge = NONE
                add_trip(accumulator, block, trip)


@singledispatch
def finish_search(
    accumulator: Any, scratch: Scratch, setup: SearchSetup, seeds: Array, state_count: int
) -> None:
    """Follows the trips of one search by buckets, for an accumulator that needs their paths.

    The search's labels are still in the first frontier, and its states in the trace.
    """
