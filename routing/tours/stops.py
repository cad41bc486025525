"""Where the stops of a tour meet the road, and what it takes to travel between them.

A matrix moves an end off a cut-off road only for the trips that need that. A vehicle must leave a
stop from where it arrived, so here a stop has one place for all of them.
"""

from typing import Any, NamedTuple

import numpy as np

from routing.arrays import Array
from routing.network.model import NO_WAY_IN, NO_WAY_OUT
from routing.query.job import Job
from routing.query.located import Located, Side
from routing.query.matrix import blocks
from routing.query.rows import Cells
from routing.query.workers import Threads
from routing.results.trips import ORIGIN_MOVED, TARGET_MOVED, Ends
from routing.tours.needs import Needs


class Stops(NamedTuple):
    ends: Ends
    snaps: Array
    cost: Array
    """From each stop to each, and like `duration_s` to and from anywhere. Infinite for no route."""
    duration_s: Array


def place_stops(job: Job, rows: Any, needs: Needs) -> Stops:
    """Under the rules at departure, since it is not yet known when each trip is made."""
    job = job._replace(departure=None)
    located = Located.of(job, rows, None)
    cells, snaps = _between(job, located), located.side.snaps[: len(located)]

    # Nothing need lead to the start of a one-way tour, or away from its end.
    is_left, is_entered = np.ones((2, len(located) + 1), bool)
    is_entered[needs.start] = is_left[needs.end] = needs.start == needs.end
    is_left, is_entered = is_left[:-1], is_entered[:-1]
    if (cells.remarks & (ORIGIN_MOVED | TARGET_MOVED)).any():
        own = np.arange(len(located))
        if (cells.remarks[np.ix_(is_left, is_entered)] & (ORIGIN_MOVED | TARGET_MOVED)).any():
            must_move = snaps["cut_off"] & (NO_WAY_OUT * is_left | NO_WAY_IN * is_entered) != 0
            snaps = located.side.snaps[np.where(must_move, located.side.moved, own)]
        cells = _between(job, Located(Side(snaps, own, own), located.ends))

    cost, _, duration_s = (
        np.pad(np.where(np.isnan(cells.figures[0]), np.inf, plane), (0, 1))
        for plane in cells.figures
    )
    return Stops(located.ends, snaps, cost, duration_s)


def _between(job: Job, located: Located) -> Cells:
    figures, remarks = zip(
        *(cells for _, cells in blocks(job, located, located, Threads())), strict=True
    )
    return Cells(np.hstack(figures), np.vstack(remarks))
