"""Where the stops of a tour meet the road, and what it takes to travel between them.

A matrix moves an end off a cut-off road only for the trips that need that. A vehicle must leave a
stop from where it arrived, so here a stop has one place for all of them.
"""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.network.model import NO_WAY_IN, NO_WAY_OUT
from routing.services.matrix.service import blocks
from routing.services.tours.problem import TourProblem
from routing.snapping.snapped_points import Located, Side
from routing.support.arrays import Array
from routing.trips.rows import Cells
from routing.trips.trip_table import ORIGIN_MOVED, TARGET_MOVED, Ends


class Stops(NamedTuple):
    ends: Ends
    snaps: Array
    cost: Array
    """From each stop to each, and like `duration_s` to and from anywhere. Infinite for no route."""
    duration_s: Array


def place_stops(context: QueryContext, rows: Any, problem: TourProblem) -> Stops:
    """Under the rules at departure, since it is not yet known when each trip is made."""
    context = context._replace(departure=None)
    located = Located.of(context, rows, None)
    cells, snaps = _between(context, located), located.side.snaps[: len(located)]

    # Nothing need lead to the start of a one-way tour, or away from its end.
    is_left, is_entered = np.ones((2, len(located) + 1), bool)
    is_entered[problem.start] = is_left[problem.end] = problem.start == problem.end
    is_left, is_entered = is_left[:-1], is_entered[:-1]
    if (cells.remarks & (ORIGIN_MOVED | TARGET_MOVED)).any():
        own = np.arange(len(located))
        if (cells.remarks[np.ix_(is_left, is_entered)] & (ORIGIN_MOVED | TARGET_MOVED)).any():
            must_move = snaps["cut_off"] & (NO_WAY_OUT * is_left | NO_WAY_IN * is_entered) != 0
            snaps = located.side.snaps[np.where(must_move, located.side.moved, own)]
        cells = _between(context, Located(Side(snaps, own, own), located.ends))

    cost, _, duration_s = (
        np.pad(np.where(np.isnan(cells.figures[0]), np.inf, plane), (0, 1))
        for plane in cells.figures
    )
    return Stops(located.ends, snaps, cost, duration_s)


def _between(context: QueryContext, located: Located) -> Cells:
    figures, remarks = zip(
        *(cells for _, cells in blocks(context, located, located, ThreadExecutor())), strict=True
    )
    return Cells(np.hstack(figures), np.vstack(remarks))
