"""The trips between a snap and every junction, as a single sweep.

The driver can find them too. But a sweep takes about a millisecond on a city, and handing each trip
to a reducer would double that. So the usual case, in which nothing moves and no rule depends on the
time, copies the sweep's paths straight into the matrix.
"""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.executors import ranges
from routing.engine.scenario import Scenario
from routing.engine.scratch import Scratch, SearchSetup
from routing.search.graph import FORWARD, INFINITY, NONE, set_measure
from routing.search.hierarchy.buckets import measured_upward_search
from routing.search.phast import Sweep, SweepPaths, clear_paths, start_lane, sweep_one
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, pinned, signed, unsigned
from routing.support.threads import core_count, in_parallel
from routing.trips.many_to_many.all_trips import RESTRICTED, Cells
from routing.trips.many_to_many.blocks import TRIP, TripEnds
from routing.trips.many_to_many.sweep_search import sweep_to
from routing.trips.many_to_many.trip_rules import take_direct_way_if_cheaper, write_end_seeds

# A thread takes about as long to wake as sweeping to a third as many junctions does.
_MIN_JUNCTIONS_PER_THREAD = 20_000
# So many are copied as soon as they have been swept, while their paths are still in the cache.
_JUNCTIONS_PER_BATCH = 1024


class _Part(NamedTuple):
    """The sweep to some junctions with consecutive numbers, which are neighbours on the map."""

    algorithm: str
    sweep: Sweep
    first_junction: int
    snaps: Array
    row_stops: Array
    """For each batch of junctions, how many rows must have been swept for it."""
    idle_memory: list["_Memory"]


class _Memory(NamedTuple):
    """What one sweep writes to. It is kept, since pinning it takes as long as a town's sweep."""

    paths: SweepPaths
    trips: Array
    """One TRIP record."""


_parts: WeakKeyDictionary[Scenario, dict[int, list[_Part]]] = WeakKeyDictionary()
"""By scenario and direction. They take fifty times as long to make as a sweep does."""


def fill_by_one_sweep(
    cells: Cells, context: QueryContext, snaps: Array, junctions: TripEnds, direction: int
) -> None:
    """Write the one row, or the one column, of `cells`. `snaps` has the location's one snap.

    A sweep waits mostly for memory, so each thread takes the junctions of one part of the map.
    """
    parts = _parts.setdefault(context.scenario, {})
    if direction not in parts:
        parts[direction] = _build_parts(context, junctions.snaps, direction)
    figures, flags = cells.figures.reshape(3, -1), cells.flags.reshape(-1)
    setup = planner.measured_method(context.scenario, parts[direction][0].algorithm).setup
    arguments = snaps, direction, context.connectors, figures, flags

    def sweep(part: _Part) -> None:
        try:
            memory = part.idle_memory.pop()
        except IndexError:
            memory = pinned(_Memory(SweepPaths.empty(part.sweep, 1), np.zeros(1, TRIP)))
        with context.scenario.engine.workspace() as workspace:
            _sweep_and_copy(workspace.scratch, setup, part, memory, *arguments)
        part.idle_memory.append(memory)

    in_parallel(sweep, [(part,) for part in parts[direction]])


def _build_parts(context: QueryContext, snaps: Array, direction: int) -> list[_Part]:
    part_count = min(core_count(), max(1, len(snaps) // _MIN_JUNCTIONS_PER_THREAD))
    parts = []
    for junctions in ranges(len(snaps), math.ceil(len(snaps) / part_count)):
        part_snaps = snaps[junctions.start : junctions.stop]
        algorithm, sweep = sweep_to(context, part_snaps, direction)
        batch_starts = np.arange(0, len(junctions), _JUNCTIONS_PER_BATCH)
        last_rows = np.maximum.reduceat(sweep.row_of_target, batch_starts).astype(np.int64)
        row_stops = np.maximum.accumulate(last_rows) + 1
        parts.append(pinned(_Part(algorithm, sweep, junctions.start, part_snaps, row_stops, [])))
    return parts


@kernel
def _sweep_and_copy(
    scratch: Scratch,
    setup: SearchSetup,
    part: _Part,
    memory: _Memory,
    snaps: Array,
    direction: int,
    connectors: bool,
    figures: Array,
    flags: Array,
) -> None:
    weights, snap, sweep, paths = setup.weights, snaps[0], part.sweep, memory.paths
    seed_count = write_end_seeds(scratch, weights, snap, direction, connectors, scratch.sources)
    seeds = scratch.sources[:seed_count]
    state_count = measured_upward_search(setup.path_finder, scratch.search, direction, seeds)
    clear_paths(paths)
    start_lane(sweep, paths, signed(1), signed(0), scratch.search, state_count)
    swept_count = signed(0)
    for batch, row_stop in enumerate(part.row_stops):
        sweep_one(sweep, paths, swept_count, row_stop)
        swept_count, first = row_stop, batch * _JUNCTIONS_PER_BATCH
        stop = min(first + _JUNCTIONS_PER_BATCH, len(part.snaps))
        for target in range(unsigned(first), unsigned(stop)):
            row, junction = sweep.row_of_target[target], unsigned(part.first_junction) + target
            _write(figures, flags, junction, paths.cost[row], paths.measures[row], weights.per_cost)

    # Only the junction that the snap lies on, or those of its edge, can have a direct way.
    trip = memory.trips[0]
    for edge_end in range(2):
        neighbour = snap.junction
        if neighbour == NONE:
            neighbour = scratch.network.edges.head[2 * snap.edge + edge_end]
        if not 0 <= neighbour - part.first_junction < len(part.snaps):
            continue
        row = sweep.row_of_target[neighbour - part.first_junction]
        other = part.snaps[neighbour - part.first_junction]
        trip.weight = paths.cost[row]
        set_measure(trip, paths.measures[row])
        origin, target = (snap, other) if direction == FORWARD else (other, snap)
        take_direct_way_if_cheaper(scratch, weights, origin, target, connectors, trip)
        _write(figures, flags, unsigned(neighbour), trip.weight, trip, weights.per_cost)


@inline
def _write(
    figures: Array, flags: Array, cell: int, weight: int, measure: np.record, per_cost: float
) -> None:
    has_route = weight < INFINITY
    figures[0, cell] = weight / per_cost if has_route else math.nan
    figures[1, cell] = measure.length if has_route else math.nan
    figures[2, cell] = measure.duration if has_route else math.nan
    flags[cell] = RESTRICTED if has_route and measure.penalties else 0
