"""Where the stops of a tour meet the road, and what it takes to travel between them.

A matrix moves an end off a cut-off road only for the trips that need that. A vehicle must leave a
stop from where it arrived, so here a stop has one place for all of them.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.network.model import NO_WAY_IN, NO_WAY_OUT
from routing.services.tours.problem import TourProblem
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, TARGET_MOVED, Cells
from routing.trips.many_to_many.driver import fill_cells


class Stops(NamedTuple):
    points: SnappedPoints
    snaps: Array
    """The one SNAP record of each stop."""
    cost: Array
    """From each stop to each, and like `duration_s` to and from anywhere. Infinite for no route."""
    duration_s: Array


def place_stops(context: QueryContext, rows: Any, problem: TourProblem) -> Stops:
    """Under the rules at departure, since it is not yet known when each trip is made."""
    context = context._replace(departure=None)
    points = SnappedPoints.of(context, None, rows)
    cells, snaps = _between(context, points), points.snaps[: len(points)]

    # Nothing need lead to the start of a one-way tour, or away from its end.
    is_left, is_entered = np.ones((2, len(points) + 1), bool)
    is_entered[problem.start] = is_left[problem.end] = problem.start == problem.end
    is_left, is_entered = is_left[:-1], is_entered[:-1]
    has_moved_end = cells.flags & (ORIGIN_MOVED | TARGET_MOVED) > 0
    if has_moved_end.any():
        first_snaps = np.arange(len(points))
        if has_moved_end[np.ix_(is_left, is_entered)].any():
            must_move = snaps["cut_off"] & (NO_WAY_OUT * is_left | NO_WAY_IN * is_entered) != 0
            snaps = points.snaps[np.where(must_move, points.moved_snap, first_snaps)]
        cells = _between(context, replace(points, snaps=snaps, moved_snap=first_snaps))

    cost, _, duration_s = (
        np.pad(np.where(np.isnan(cells.figures[0]), np.inf, plane), (0, 1))
        for plane in cells.figures
    )
    return Stops(points, snaps, cost, duration_s)


def _between(context: QueryContext, points: SnappedPoints) -> Cells:
    cells = Cells.empty(context, len(points), len(points))
    return fill_cells(cells, context, points, points, ThreadExecutor())
