"""Many trips between junctions, by hub labels.

With labels, a search takes less time than `pairs.py` spends on moving a trip's snaps and figures
about. Junctions need no snapping and never move, so here a trip is just two numbers. The trips
from one junction are answered together, and share the table of its label.
"""

import math

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.engine.methods import SearchMethod
from routing.engine.scratch import Scratch, SearchSetup
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE, set_measure
from routing.search.hub_labels.query import best_meeting, clear_table, fill_table, measure_path
from routing.search.hub_labels.structure import prefetch_label
from routing.snapping.locations import requests_at_junctions
from routing.snapping.seeds import write_seeds
from routing.support.arrays import Array, stable_order
from routing.support.jit import kernel, local_record, prefetch, signed
from routing.support.progress import progress
from routing.trips.pairs import PairResults

_FIGURES = np.dtype([("duration", "f8"), ("length", "f8"), ("weight", "i8"), ("penalties", "i8")])
"""The fields of an ANSWER that a table shows.

They are in another order than there, since numba would otherwise confuse the two kinds of record.
"""

_TRIPS_PER_BLOCK = 16_384
_TRIPS_AHEAD = 2
_MAX_PARTS, _MIN_TRIPS_PER_TABLE = 4, 6


def search_junction_pairs(
    context: QueryContext, labels: SearchMethod, origins: Array, targets: Array
) -> PairResults:
    """The trip from each junction in `origins` to the one in the same row of `targets`."""
    order = _search_order(origins, targets, len(context.scenario.network.junctions.ids))
    answers = np.empty(len(order), _FIGURES)
    blocks = (
        (labels, origins, targets, order[rows.start : rows.stop], answers)
        for rows in ranges(len(order), _TRIPS_PER_BLOCK)
    )
    with progress("Routing", len(order)) as advance:
        for trip_count in ThreadExecutor().map(_search_block, context, blocks):
            advance(trip_count)
    return PairResults(answers, np.zeros(0, object), np.zeros(0))


def _search_order(origins: Array, targets: Array, junction_count: int) -> Array:
    """The trips by their targets' part of the map, and then by origin.

    The labels of one part stay in the processor's cache. There are only so many parts that several
    trips still share an origin's table.
    """
    part_count = min(_MAX_PARTS, len(origins) // (_MIN_TRIPS_PER_TABLE * junction_count))
    if part_count < 2:
        return stable_order(origins)
    parts = targets.astype(np.int32) // math.ceil(junction_count / part_count)
    return stable_order(parts * junction_count + origins.astype(np.int32))


def _search_block(
    context: QueryContext,
    labels: SearchMethod,
    origins: Array,
    targets: Array,
    trips: Array,
    answers: Array,
) -> int:
    origins, targets = origins.take(trips), targets.take(trips)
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
    workspace, snap, measure = scratch.search, snaps[0], local_record(answers)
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
        if meeting.target != NONE:
            measure_path(labels, sources, arrivals, meeting, measure)
            set_measure(answer, measure)
    clear_table(labels, workspace, sources)
