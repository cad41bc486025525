"""The units of work of a many-to-many query, in the form in which kernels take them."""

from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.network.model import NO_WAY_IN, NO_WAY_OUT, Network
from routing.search.graph import FORWARD, MEASURE, NONE, SEED
from routing.snapping.locations import requests_at_junctions
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array, offsets
from routing.support.jit import pinned

TRIP = np.dtype(
    [
        ("weight", "i8"),  # This is INFINITY if there is no route.
        *MEASURE.descr,
        # Each end is an index into the `snaps` of the block's origins or targets.
        ("origin", "i4"),
        ("target", "i4"),
        # The path, for a reducer that needs it. It leads up a hierarchy to a state and down from a
        # bucket entry there, or straight along one edge. What does not apply is NONE.
        ("meeting_state", "i4"),
        ("bucket_entry", "i4"),
        ("direct_edge", "i4"),
    ],
    align=True,
)
"""One trip, as a reducer is handed it. Its figures include any connectors."""

# The role of a snap among those of its point.
ONLY = 0  # It serves every trip.
STAYING = 1  # It serves the trips that can use its fragment. The next snap is MOVED.
MOVED = 2  # It lies on the main network, and serves the other trips.


class TripEnds(NamedTuple):
    """Some `SnappedPoints`, as origins or as targets. A *row* is one of these points."""

    points: Array
    """By row, the point's position among the `SnappedPoints`."""
    first_snap: Array
    """Row r has the snaps `first_snap[r]:first_snap[r + 1]`, which are one or two."""
    snaps: Array
    """SNAP records."""
    roles: Array
    """By snap, ONLY, STAYING or MOVED."""
    rows: Array
    """By snap, its row."""
    snap_ids: Array
    """By snap, its index among the snaps of the `SnappedPoints`."""
    are_all_junctions: bool = False
    """Whether these are the ends that `at_all_junctions` gives, whose index is worth keeping."""

    @classmethod
    def at_all_junctions(cls, network: Network) -> "TripEnds":
        """An end on each junction."""
        rows = np.arange(len(network.junctions.ids))
        snaps = requests_at_junctions(network, rows)
        roles = np.full(len(rows), ONLY, np.int8)
        return cls(rows, np.arange(len(rows) + 1), snaps, roles, rows, rows, True)

    @classmethod
    def of(cls, points: SnappedPoints, direction: int) -> "TripEnds":
        """All the points, as origins (FORWARD) or as targets."""
        all_points = np.arange(len(points))
        missing_way = NO_WAY_OUT if direction == FORWARD else NO_WAY_IN
        may_move = points.snaps["cut_off"][: len(points)] & missing_way != 0
        may_move &= points.moved_snap != all_points
        first_snap, rows = offsets(1 + may_move), all_points.repeat(1 + may_move)
        staying = first_snap[:-1][may_move]
        roles, snap_ids = np.full(len(rows), ONLY, np.int8), rows.copy()
        roles[staying], roles[staying + 1] = STAYING, MOVED
        snap_ids[staying + 1] = points.moved_snap[may_move]
        return cls(all_points, first_snap, points.snaps.take(snap_ids), roles, rows, snap_ids)

    @property
    def row_count(self) -> int:
        return len(self.points)

    def slice(self, rows: range) -> "TripEnds":
        if len(rows) == self.row_count:
            return self
        start, stop = self.first_snap.item(rows.start), self.first_snap.item(rows.stop)
        return TripEnds(
            self.points[rows.start : rows.stop],
            self.first_snap[rows.start : rows.stop + 1] - start,
            self.snaps[start:stop],
            self.roles[start:stop],
            self.rows[start:stop] - rows.start,
            self.snap_ids[start:stop],
        )

    def take(self, rows: Array) -> "TripEnds":
        # This is `take_rows`, with only one of the two repeats that take most of the time.
        sizes = np.diff(self.first_snap)[rows]
        first_snap, new_rows = offsets(sizes), np.arange(len(rows)).repeat(sizes)
        snaps = (self.first_snap[rows] - first_snap[:-1])[new_rows] + np.arange(len(new_rows))
        return TripEnds(
            self.points[rows],
            first_snap,
            self.snaps.take(snaps),
            self.roles[snaps],
            new_rows,
            self.snap_ids[snaps],
        )


class Block(NamedTuple):
    """All trips between some origins and some targets: one thread's piece of work."""

    direction: int
    """FORWARD if the searches start at the origins, and BACKWARD if at the targets."""
    ends: tuple[TripEnds, TripEnds]
    """The origins and the targets. So `ends[direction]` are those that are searched from."""
    connectors: bool
    seeds: Array
    """Memory for the seeds of the end that is being searched from."""
    trip: Array
    """Memory for the one TRIP that is being handed to the reducer."""
    last_explored: Array
    """One number, which tells whose fragment `trip_rules.is_used` has last explored."""

    @classmethod
    def of(
        cls, context: QueryContext, direction: int, searched: TripEnds, others: TripEnds
    ) -> "Block":
        """A pinned block."""
        origins, targets = (searched, others) if direction == FORWARD else (others, searched)
        return pinned(
            cls(
                direction,
                (origins, targets),
                context.connectors,
                np.empty(context.scenario.network.max_seeds + 1, SEED),
                np.zeros(1, TRIP),
                np.full(1, NONE),
            )
        )

    @property
    def origins(self) -> TripEnds:
        return self.ends[0]

    @property
    def targets(self) -> TripEnds:
        return self.ends[1]
