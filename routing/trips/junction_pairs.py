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
from routing.support.arrays import Array
from routing.support.jit import kernel, local_record, prefetch, signed, unsigned
from routing.support.progress import progress
from routing.trips.pairs import PairResults

_FIGURES = np.dtype([("duration", "f8"), ("length", "f8"), ("weight", "i8"), ("penalties", "i8")])
"""The fields of an ANSWER that a table shows.

They are in another order than there, since numba would otherwise confuse the two kinds of record.
"""

_TRIP = np.dtype([("row", "u4"), ("origin", "i4"), ("target", "i4")])
"""A trip's row of the table, and its two junctions."""

_TRIPS_PER_BLOCK = 16_384
_TRIPS_AHEAD = 2
_SHORT_LABEL_SIZE = 32  # So many hubs are prefetched for every label.
_MAX_PARTS, _MIN_TRIPS_PER_TABLE = 4, 6


def search_junction_pairs(
    context: QueryContext, labels: SearchMethod, origins: Array, targets: Array
) -> PairResults:
    """The trip from each junction in `origins` to the one in the same row of `targets`."""
    trips = _in_search_order(origins, targets, len(context.scenario.network.junctions.ids))
    answers = np.empty(len(trips), _FIGURES)
    block_rows = ranges(len(trips), _TRIPS_PER_BLOCK)
    blocks = ((labels, trips[rows.start : rows.stop], answers) for rows in block_rows)
    with progress("Routing", len(trips)) as advance:
        for trip_count in ThreadExecutor().map(_search_block, context, blocks):
            advance(trip_count)
    return PairResults(answers, np.zeros(0, object), np.zeros(0))


def _in_search_order(origins: Array, targets: Array, junction_count: int) -> Array:
    """The _TRIP records, by their targets' part of the map, and then by origin.

    The labels of one part stay in the processor's cache. There are only so many parts that several
    trips still share an origin's table.
    """
    part_count = len(origins) // (_MIN_TRIPS_PER_TABLE * junction_count)
    part_count = max(1, min(part_count, _MAX_PARTS))
    part_size = math.ceil(junction_count / part_count)
    trips, starts = np.empty(len(origins), _TRIP), np.zeros((part_count, junction_count), np.int32)
    _sort_trips(origins, targets, part_size, starts, trips)
    return trips


@kernel
def _sort_trips(
    origins: Array, targets: Array, part_size: int, starts: Array, trips: Array
) -> None:
    """A counting sort. `starts` is memory by part and by origin, and must be all zeros."""
    for row in range(len(trips)):
        starts[unsigned(targets[row]) // unsigned(part_size), unsigned(origins[row])] += 1
    count = 0
    for part in range(len(starts)):
        for origin in range(starts.shape[1]):
            starts[part, origin], count = count, count + starts[part, origin]
    for row in range(len(trips)):
        group = unsigned(targets[row]) // unsigned(part_size), unsigned(origins[row])
        trip = trips[unsigned(starts[group])]
        trip.row, trip.origin, trip.target = row, origins[row], targets[row]
        starts[group] += 1


def _search_block(context: QueryContext, labels: SearchMethod, trips: Array, answers: Array) -> int:
    snaps = requests_at_junctions(context.scenario.network, np.zeros(1, int))
    with context.scenario.engine.workspace() as workspace:
        _answer_trips(workspace.scratch, labels.setup, snaps, trips, answers)
    return len(trips)


@kernel
def _answer_trips(
    scratch: Scratch, setup: SearchSetup, snaps: Array, trips: Array, answers: Array
) -> None:
    """Write the trips' rows of `answers`. `snaps` has one on a junction, to be moved about."""
    network, weights, labels = scratch.network, setup.weights, setup.path_finder
    workspace, snap, measure = scratch.search, snaps[0], local_record(answers)
    origin, sources, first_state = NONE, scratch.sources[:0], network.turns.first_state
    for index in range(len(trips)):
        trip, soon = trips[index], trips[min(index + _TRIPS_AHEAD, len(trips) - 1)]
        prefetch(answers, signed(soon.row))
        for state in range(first_state[soon.target], first_state[soon.target + 1]):
            prefetch_label(labels, signed(state), signed(BACKWARD), _SHORT_LABEL_SIZE)
        if trip.origin != origin:
            clear_table(labels, workspace, sources)
            origin = snap.junction = trip.origin
            count = write_seeds(network, weights, snap, signed(FORWARD), scratch.sources)
            sources = scratch.sources[:count]
            fill_table(labels, workspace, sources)
        answer = answers[trip.row]
        answer.weight = answer.length = answer.duration = answer.penalties = 0
        if trip.target == origin:
            continue
        snap.junction = trip.target
        count = write_seeds(network, weights, snap, signed(BACKWARD), scratch.targets)
        arrivals = scratch.targets[:count]
        meeting = best_meeting(labels, workspace, arrivals, signed(INFINITY))
        answer.weight = meeting.cost
        if meeting.target != NONE:
            measure_path(labels, sources, arrivals, meeting, measure)
            set_measure(answer, measure)
    clear_table(labels, workspace, sources)
