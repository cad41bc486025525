"""Many trips between junctions, by hub labels.

With labels, a search takes less time than `pairs.py` spends on moving a trip's snaps and figures
about. Junctions need no snapping and never move, so here a trip is just two numbers. The trips
from one junction are answered together, and share the table of its label.
"""

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.engine.methods import SearchMethod
from routing.engine.scratch import Scratch, SearchSetup
from routing.search.graph import (
    BACKWARD,
    FORWARD,
    INFINITY,
    NONE,
    set_measure,
)
from routing.search.hub_labels.query import best_meeting, clear_table, fill_table, write_path
from routing.search.hub_labels.structure import prefetch_label
from routing.search.paths import add_path_measures
from routing.snapping.locations import requests_at_junctions
from routing.snapping.seeds import write_seeds
from routing.support.arrays import Array, stable_order
from routing.support.jit import kernel, prefetch, signed
from routing.support.progress import progress
from routing.trips.pairs import PairResults

_FIGURES = np.dtype([("duration", "f8"), ("length", "f8"), ("weight", "i8"), ("penalties", "i8")])
"""The fields of an ANSWER that a table shows.

They are in another order than there, since numba would otherwise confuse the two kinds of record.
"""

_TRIPS_PER_BLOCK = 16_384
_TRIPS_AHEAD = 2


def search_junction_pairs(
    context: QueryContext, labels: SearchMethod, origins: Array, targets: Array
) -> PairResults:
    """The trip from each junction in `origins` to the one in the same row of `targets`."""
    order = stable_order(origins)
    origins, targets, answers = origins[order], targets[order], np.empty(len(order), _FIGURES)
    slices = (slice(rows.start, rows.stop) for rows in ranges(len(order), _TRIPS_PER_BLOCK))
    blocks = ((labels, origins[rows], targets[rows], order[rows], answers) for rows in slices)
    with progress("Routing", len(order)) as advance:
        for trip_count in ThreadExecutor().map(_search_block, context, blocks):
            advance(trip_count)
    return PairResults(answers, np.zeros(0, object), np.zeros(0))


def _search_block(
    context: QueryContext,
    labels: SearchMethod,
    origins: Array,
    targets: Array,
    trips: Array,
    answers: Array,
) -> int:
    snaps = requests_at_junctions(context.scenario.network, np.zeros(1, int))
    with context.scenario.engine.workspace() as workspace:
        _answer_trips(workspace.scratch, labels.setup, snaps, origins, targets, trips, answers)
    return len(trips)


@kernel
def _answer_trips(
    scratch: Scratch,
    setup: SearchSetup,
    snaps: Array,
    origins: Array,
    targets: Array,
    trips: Array,
    answers: Array,
) -> None:
    """Write the rows `trips` of `answers`. `snaps` has one on a junction, to be moved about."""
    network, weights, labels = scratch.network, setup.weights, setup.path_finder
    workspace, snap = scratch.search, snaps[0]
    origin, sources = NONE, scratch.sources[:0]
    for index in range(len(trips)):
        ahead = min(index + _TRIPS_AHEAD, len(trips) - 1)
        soon = targets[ahead]
        prefetch(answers, signed(trips[ahead]))
        for state in range(network.turns.first_state[soon], network.turns.first_state[soon + 1]):
            prefetch_label(labels, signed(state), signed(BACKWARD))
        if origins[index] != origin:
            clear_table(labels, workspace, sources)
            origin = snap.junction = origins[index]
            count = write_seeds(network, weights, snap, signed(FORWARD), scratch.sources)
            sources = scratch.sources[:count]
            fill_table(labels, workspace, sources)
        answer = answers[trips[index]]
        answer.weight = answer.length = answer.duration = answer.penalties = 0
        if targets[index] == origin:
            continue
        snap.junction = targets[index]
        count = write_seeds(network, weights, snap, signed(BACKWARD), scratch.targets)
        arrivals = scratch.targets[:count]
        meeting = best_meeting(labels, workspace, arrivals, signed(INFINITY))
        answer.weight = meeting.cost
        if meeting.target != NONE:  # The seeds of a target on a junction add nothing.
            link_count = write_path(labels, sources, arrivals, meeting, workspace.path)
            set_measure(answer, sources[meeting.source])
            add_path_measures(labels, workspace.path[:link_count], answer)
    clear_table(labels, workspace, sources)
