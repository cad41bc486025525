"""Sums over the trips in time between origins and places, from either side."""

from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.search.graph import FORWARD
from routing.services.accessibility.decay import Curve, Decay
from routing.services.accessibility.reducer import CustomDecaySums, OpportunitySums
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.support.progress import progress
from routing.trips.many_to_many.driver import many_to_many
from routing.trips.many_to_many.reducer import Reducer


class Catchments(NamedTuple):
    """Amounts and sums are arrays by kind, by limit and by point, as in `reducer.py`."""

    context: QueryContext
    origins: SnappedPoints
    places: SnappedPoints
    direction: int
    """FORWARD if the trips start at the origins, and BACKWARD if they end there."""
    limits_s: Array
    decay: Decay
    executor: ThreadExecutor

    @property
    def starts_and_targets(self) -> tuple[SnappedPoints, SnappedPoints]:
        if self.direction == FORWARD:
            return self.origins, self.places
        return self.places, self.origins

    def swapped(self) -> "Catchments":
        """The same trips, as the places see them."""
        return self._replace(origins=self.places, places=self.origins, direction=1 - self.direction)

    def sums(self, amounts: Array) -> Array:
        """For each origin, the places' amounts within each limit, each times its share."""
        starts, targets = self.starts_and_targets
        reducer: Reducer
        if isinstance(self.decay, Curve):
            reducer = OpportunitySums(self.direction, amounts, self.limits_s, self.decay)
        else:
            points = starts.point_of_snap, targets.point_of_snap
            reducer = CustomDecaySums(self.direction, amounts, self.limits_s, self.decay, points)
        sums = np.zeros((len(amounts), len(self.limits_s), len(self.origins)))
        for batch in many_to_many(self.context, starts, targets, reducer, self.executor):
            for origins, block_sums in batch.values:
                sums[:, :, origins] += block_sums
        return sums

    def sums_with_competition(self, supply: Array, people: Array) -> tuple[Array, Array]:
        """The two-step floating catchment area method, 2SFCA. `people` is by origin.

        First each place's supply is divided by the people who reach it. Then each origin adds up
        those ratios. Returns the sums, and by limit and place the people who reach it.
        """
        with progress("Routing", 2 * len(self.starts_and_targets[0])):
            (demand,) = self.swapped().sums(people[None, None])
            ratios = np.zeros((len(supply), *demand.shape))
            np.divide(supply, demand, out=ratios, where=demand > 0)
            return self.sums(ratios), demand
