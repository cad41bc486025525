"""The answers to all trips between some origins and some targets."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.errors import InputError, RoutingError, quoted
from routing.network.circumstances import Circumstances
from routing.place import Waypoint
from routing.services.assumptions import LazyNotices
from routing.services.reporting import abridged, end_to_dict, notes_of
from routing.snapping.snapped_points import SnappedPoints
from routing.storage.files import FilePath
from routing.support.arrays import Array
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED
from routing.trips.trip_table import trip_columns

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
    _flags: Array
    """As in `Cells`."""
    _origins: SnappedPoints
    _targets: SnappedPoints
    _has_closures: bool
    _assumptions: LazyNotices

    def __repr__(self) -> str:
        return f"<Matrix: {self.cost.shape[0]:,} origins x {self.cost.shape[1]:,} targets>"

    @property
    def origin_snap_m(self) -> Array:
        """By cell: how far the origin is from where that trip meets the road."""
        return np.asarray(self._origins.distance_m[self._origin_snaps()])

    @property
    def target_snap_m(self) -> Array:
        """By cell: how far the target is from where that trip leaves the road."""
        return np.asarray(self._targets.distance_m[self._target_snaps()])

    @property
    def restricted(self) -> Array:
        """By cell: whether that trip must pass through a private or destination-only road."""
        return np.asarray((self._flags & RESTRICTED > 0) & ~np.isnan(self.cost))

    @property
    def circumstances(self) -> Circumstances:
        """The vehicle, the time and the changed roads that it is for."""
        return self._origins.network_view.circumstances

    @property
    def notices(self) -> list[str]:
        """Where it departs from what was asked. `to_frame` has the reason for each trip."""
        origins, targets = self._origins, self._targets
        rows = np.array(self.rows, int)
        moved_origins = origins.moved_snap[rows[(self._flags & ORIGIN_MOVED).any(axis=1)]]
        moved_targets = targets.moved_snap[(self._flags & TARGET_MOVED).any(axis=0)]
        notices = abridged(
            origins.waypoint_notices(np.append(rows, moved_origins))
            + targets.waypoint_notices(np.append(np.arange(len(targets)), moved_targets))
        )
        notices += origins.failure_notices("Origins")
        if targets is not origins:
            notices += targets.failure_notices("Targets")
        for what, count in (
            ("without a route", np.count_nonzero(np.isnan(self.cost))),
            ("that must pass through a restricted road", np.count_nonzero(self.restricted)),
        ):
            if count:
                notices.append(f"Trips {what}: {count:,} of {self.cost.size:,}.")
        return [*notices, *origins.network_view.changes.notices, *self.assumptions]

    @property
    def assumptions(self) -> list[str]:
        """Those of the `notices` that say what all figures take for granted, like level ground.

        In one of `Router.matrix_blocks`, they may be about the trips of another block.
        """
        return self._assumptions()

    def origin(self, index: int) -> Waypoint | RoutingError:
        """What an origin was matched to and where it meets the road, or why it does not.

        Args:
            index: Its position among all origins.

        Returns:
            If any of its trips moved it off a cut-off road, the place that those use.
        """
        point = _checked_position(index, len(self._origins))
        moved_snap = self._origins.moved_snap.item(point)
        may_move = moved_snap != point and point in self.rows
        has_moved = may_move and (self._flags[point - self.rows.start] & ORIGIN_MOVED).any()
        return self._origins.waypoint(moved_snap if has_moved else point)

    def target(self, index: int) -> Waypoint | RoutingError:
        """As `origin`, for the target at this `index`."""
        point = _checked_position(index, len(self._targets))
        moved_snap = self._targets.moved_snap.item(point)
        has_moved = moved_snap != point and (self._flags[:, point] & TARGET_MOVED).any()
        return self._targets.waypoint(moved_snap if has_moved else point)

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each pair, by origin and then by target.

        Returns:
            `origin` and `target`, which are labels of the index of a Series or DataFrame that was
            given and otherwise positions, and then the columns of `Router.route_many`.
        """
        import pandas

        origin_snaps, target_snaps = self._origin_snaps().ravel(), self._target_snaps().ravel()
        figures = trip_columns(
            np.array([self.cost, self.distance_m, self.duration_s]).reshape(3, -1),
            self._flags.ravel() & RESTRICTED > 0,
            self._origins,
            origin_snaps,
            self._targets,
            target_snaps,
            self._has_closures,
        )
        labels = {
            "origin": self._origins.labels(origin_snaps),
            "target": self._targets.labels(target_snaps),
        }
        return pandas.DataFrame(labels | figures, copy=False)

    def to_dict(self) -> dict[str, Any]:
        """The three tables, the ends and the notices, as values that JSON can hold.

        Returns:
            A trip without a route is None. Each of `origins` and `targets` has a `status`, and the
            fields of its `Waypoint` or of its error.
        """
        tables = {"cost": self.cost, "distance_m": self.distance_m, "duration_s": self.duration_s}
        return {
            **{
                name: np.where(np.isnan(table), np.array(None), table).tolist()
                for name, table in tables.items()
            },
            "origins": [end_to_dict(self.origin(row)) for row in self.rows],
            "targets": [end_to_dict(self.target(column)) for column in range(len(self._targets))],
            "circumstances": str(self.circumstances),
            "notices": self.notices,
        }

    def save(self, path: FilePath) -> None:
        """Write `to_frame` to a file, whole or not at all.

        Args:
            path: Its suffix names the format: .csv, .xlsx or .parquet.

        Raises:
            InputError: The suffix is another, or the file cannot or must not be replaced.
            StorageError: The disk is full or failing.
        """
        from routing.io.tables.writing import save_frame

        self._origins.network_view.require_writable(path)
        save_frame(self.to_frame(), path, self._origins.network_view.credit, notes_of(self))

    def _origin_snaps(self) -> Array:
        """By cell, the snap of the origin that its trip uses."""
        rows = np.array(self.rows, int)[:, None]
        return np.where(self._flags & ORIGIN_MOVED, self._origins.moved_snap[rows], rows)

    def _target_snaps(self) -> Array:
        columns = np.arange(len(self._targets))
        return np.where(self._flags & TARGET_MOVED, self._targets.moved_snap, columns)


def _checked_position(index: int, count: int) -> int:
    """As in a list, a negative index counts from the end, and too large a one is an IndexError."""
    try:
        return range(count)[index]
    except TypeError:
        raise InputError(f"index is {quoted(index)}.", "Give a position, from 0 on.") from None
