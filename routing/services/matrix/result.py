"""The answers to all trips between some origins and some targets."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from routing.errors import RoutingError
from routing.place import Waypoint
from routing.support.arrays import Array
from routing.trips.trip_table import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED, Ends, trip_frame

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Matrix:
    """A row for each origin and a column for each target, with NaN where there is no route."""

    cost: Array
    distance_m: Array
    duration_s: Array
    rows: range
    """Which origins these are: all of them, unless this is one of `Router.matrix_blocks`."""
    _remarks: Array
    _ends: tuple[Ends, Ends]
    _moved: tuple[Array, Array]
    """By origin and by target: its snap in the trips that moved it."""
    _has_closures: bool

    def __repr__(self) -> str:
        return f"<Matrix: {self.cost.shape[0]:,} origins x {self.cost.shape[1]:,} targets>"

    @property
    def origin_snap_m(self) -> Array:
        """By cell: how far the origin is from where that trip meets the road."""
        return np.asarray(self._ends[0].distance_m[self._snaps()[0]])

    @property
    def target_snap_m(self) -> Array:
        """By cell: how far the target is from where that trip leaves the road."""
        return np.asarray(self._ends[1].distance_m[self._snaps()[1]])

    @property
    def restricted(self) -> Array:
        """By cell: whether that trip must pass through a private or destination-only road."""
        return np.asarray((self._remarks & RESTRICTED > 0) & ~np.isnan(self.cost))

    def origin(self, index: int) -> Waypoint | RoutingError:
        """What an origin was matched to and where it meets the road, or why it does not.

        Args:
            index: Its position among all origins.

        Returns:
            If any of its trips moved it off a cut-off road, the place that those use.
        """
        index = range(len(self._moved[0]))[index]
        can_move = self._moved[0][index] != index and index in self.rows
        moved = can_move and (self._remarks[index - self.rows.start] & ORIGIN_MOVED).any()
        return self._ends[0].waypoint(self._moved[0][index] if moved else index)

    def target(self, index: int) -> Waypoint | RoutingError:
        """As `origin`, for the target at this `index`."""
        index = range(len(self._moved[1]))[index]
        moved = self._moved[1][index] != index and (self._remarks[:, index] & TARGET_MOVED).any()
        return self._ends[1].waypoint(self._moved[1][index] if moved else index)

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each pair, by origin and then by target.

        Returns:
            `origin` and `target`, which are labels of the index of a Series or DataFrame that was
            given and otherwise positions, and then the columns of `Router.route_many`.
        """
        figures = np.array([self.cost, self.distance_m, self.duration_s]).reshape(3, -1)
        origins, targets = self._ends
        starts, ends = (snaps.ravel() for snaps in self._snaps())
        frame = trip_frame(
            figures, self._remarks.ravel(), origins, starts, targets, ends, self._has_closures
        )
        for name, own, snaps in (("target", targets, ends), ("origin", origins, starts)):
            frame.insert(0, name, own.labels(snaps))
        return frame

    def _snaps(self) -> tuple[Array, Array]:
        rows, columns = np.array(self.rows, int)[:, None], np.arange(len(self._moved[1]))
        return (
            np.where(self._remarks & ORIGIN_MOVED, self._moved[0][rows], rows),
            np.where(self._remarks & TARGET_MOVED, self._moved[1], columns),
        )
