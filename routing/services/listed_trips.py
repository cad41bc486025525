"""Trips as a list of records, for the results that have a row for only some pairs."""

from typing import Any

import numpy as np

from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.support.jit import inline
from routing.trips.many_to_many.blocks import Block
from routing.trips.trip_table import trip_columns

LISTED_TRIP = np.dtype(
    [
        ("cost", "f8"),
        ("length", "f8"),
        ("duration", "f8"),
        ("penalties", "i4"),
        # Each end is an index into the snaps of its `SnappedPoints`.
        ("origin", "i4"),
        ("target", "i4"),
    ],
    align=True,
)
OPAQUE_TRIP = np.dtype((np.void, LISTED_TRIP.itemsize))
"""The same bytes, which NumPy moves ten times faster than records."""


@inline
def list_trip(block: Block, trip: np.record, weight_per_cost: float, listed: np.record) -> None:
    """Write a block's TRIP as a LISTED_TRIP."""
    origins, targets = block.ends
    listed.origin, listed.target = origins.snap_ids[trip.origin], targets.snap_ids[trip.target]
    listed.cost, listed.penalties = trip.weight / weight_per_cost, trip.penalties
    listed.length, listed.duration = trip.length, trip.duration


def costs_without_penalties(trips: Array, penalty_cost: float) -> Array:
    """The costs of some LISTED_TRIP records, less what their restricted roads add."""
    return np.asarray(trips["cost"] - trips["penalties"] * penalty_cost)


def listed_trip_columns(
    trips: Array, origins: SnappedPoints, targets: SnappedPoints, has_closures: bool
) -> dict[str, Any]:
    """The `trip_columns` of some LISTED_TRIP records."""
    figures = np.array([trips["cost"], trips["length"], trips["duration"]])
    is_restricted = trips["penalties"] > 0
    return trip_columns(
        figures, is_restricted, origins, trips["origin"], targets, trips["target"], has_closures
    )
