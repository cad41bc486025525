"""The one driver of many-to-many queries. The package's docstring says how the parts fit."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.search.graph import BACKWARD, FORWARD, INFINITY
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.support.progress import progress
from routing.trips.leg import Leg
from routing.trips.many_to_many.all_trips import (
    ORIGIN_MOVED,
    RESTRICTED,
    TARGET_MOVED,
    AllTrips,
    Cells,
)
from routing.trips.many_to_many.blocks import NO_CORRECTIONS, TRIP, Block, TripEnds
from routing.trips.many_to_many.bounded_search import BoundedSearcher
from routing.trips.many_to_many.bucket_search import HierarchySearcher, TreeSearcher, target_ranges
from routing.trips.many_to_many.nearest_search import NearestSearcher
from routing.trips.many_to_many.reducer import Reducer
from routing.trips.many_to_many.searcher import BlockResult, ManyToManyQuery, Searcher
from routing.trips.many_to_many.sweep_search import SweepSearcher
from routing.trips.timed_rules import corrected_legs, rules_hold_for_s

SEARCHERS: tuple[type[Searcher], ...] = (
    BoundedSearcher,
    NearestSearcher,
    TreeSearcher,
    HierarchySearcher,
    SweepSearcher,
)

# Where rules change on the way, so many trips are checked at a time.
_TRIPS_PER_TILE = 2_000_000

CorrectedLegs = dict[tuple[int, int], Leg | None]
"""By origin point and target point, the trips that were rerouted for a timed rule."""


class Batch(NamedTuple):
    """What the reducer has made of the trips between some origins and some targets."""

    origins: TripEnds
    targets: TripEnds
    values: list[Any]
    """What `Reducer.finish` gave. There is just one, unless the reducer `keeps_every_trip`."""
    index: Any
    """That of the searcher's `Pass`."""
    corrected_legs: CorrectedLegs
    """The reducer was handed their figures, but not their paths. Each is in just one batch."""


def many_to_many(
    context: QueryContext,
    origins: SnappedPoints | TripEnds,
    targets: SnappedPoints | TripEnds,
    reducer: Reducer,
    executor: ThreadExecutor,
) -> Iterator[Batch]:
    """Find the trips from every origin to every target, and reduce them block by block."""
    if isinstance(origins, SnappedPoints):
        origins = TripEnds.of(origins, FORWARD)
    if isinstance(targets, SnappedPoints):
        targets = TripEnds.of(targets, BACKWARD)
    if not origins.row_count or not targets.row_count:
        return
    query = ManyToManyQuery(context, origins, targets, reducer, executor)
    with progress("Routing", origins.row_count) as advance:
        for batch in _answer(query, SEARCHERS):
            yield batch
            advance(batch.origins.row_count * batch.targets.row_count / targets.row_count)


def fill_cells(
    cells: Cells,
    context: QueryContext,
    origins: SnappedPoints | TripEnds,
    targets: SnappedPoints | TripEnds,
    executor: ThreadExecutor,
) -> Cells:
    """Write the figures of all trips into `cells`, and return those."""
    for batch in many_to_many(context, origins, targets, AllTrips(cells), executor):
        cells.paste(batch.origins.points[0], batch.targets.points[0], *batch.values)
    return cells


def _answer(query: ManyToManyQuery, candidates: Sequence[type[Searcher]]) -> Iterator[Batch]:
    searcher = planner.quickest(query.context.scenario, [kind(query) for kind in candidates])
    if searcher.finds_every_trip and rules_hold_for_s(query.context) < math.inf:
        return _answer_under_changing_rules(query, type(searcher))
    return _search(searcher)


def _search(searcher: Searcher, legs: CorrectedLegs | None = None) -> Iterator[Batch]:
    """Run a searcher's passes under the rules at departure, but for the trips in `legs`."""
    query, unanswered, legs = searcher.query, [], legs or {}
    executor = query.executor if searcher.runs_on_cluster else ThreadExecutor()
    corrections = _as_corrections(legs)
    for direction, searched, rows_per_block, others, index in searcher.passes():
        # Each block has a slice of the ends that are searched from, and all the others.
        slices = [searched.slice(rows) for rows in ranges(searched.row_count, rows_per_block)]
        origins_and_targets = [
            (ends, others) if direction == FORWARD else (others, ends) for ends in slices
        ]
        block_inputs = (
            query.reducer.block_input(origins, targets, index)
            for origins, targets in origins_and_targets
        )
        shared = executor.share((others, index, query.reducer, corrections))
        blocks = (
            (type(searcher), direction, ends, block_input, shared)
            for ends, block_input in zip(slices, block_inputs, strict=True)
        )
        results = executor.map(_search_block, query.context, blocks)
        for (origins, targets), result in zip(origins_and_targets, results, strict=True):
            unanswered.append(result.unanswered_origins)
            yield Batch(origins, targets, result.values, index, legs)
            legs = {}  # Only the first batch reports the rerouted legs.

    # The origins that this searcher could not answer go to one that finds every trip.
    if len(points := np.concatenate(unanswered)):
        origins = query.origins.take(query.origins.points.searchsorted(points))
        complete_searchers = [kind for kind in SEARCHERS if kind.finds_every_trip]
        yield from _answer(query._replace(origins=origins), complete_searchers)


def _search_block(
    context: QueryContext,
    searcher: type[Searcher],
    direction: int,
    searched: TripEnds,
    block_input: Any,
    shared: tuple[TripEnds, Any, Reducer, Array],
) -> BlockResult:
    others, index, reducer, corrections = shared
    block = Block.of(context, direction, searched, others, corrections)
    return searcher.search_block(context, block, index, reducer, block_input)


def _answer_under_changing_rules(
    query: ManyToManyQuery, searcher: type[Searcher]
) -> Iterator[Batch]:
    """Tile by tile, reroute the trips that a change bears on, and then reduce all of them."""
    for columns in target_ranges(query):
        for rows in ranges(query.origins.row_count, max(1, _TRIPS_PER_TILE // len(columns))):
            tile = query._replace(
                origins=query.origins.slice(rows), targets=query.targets.slice(columns)
            )
            cells = _cells_at_departure(tile, [searcher])
            legs = _corrected_legs(tile, cells)
            if isinstance(query.reducer, AllTrips):
                # The check has just made what this reducer would make again.
                _correct_cells(tile, cells, legs)
                yield Batch(tile.origins, tile.targets, [cells], None, legs)
            else:
                yield from _search(searcher(tile), legs)


def _cells_at_departure(tile: ManyToManyQuery, candidates: Sequence[type[Searcher]]) -> Cells:
    """The matrix of a tile, as if the weights of its context held throughout."""
    origins, targets = tile.origins, tile.targets
    static = tile._replace(context=tile.context._replace(departure=None), reducer=AllTrips())
    cells = Cells.empty(tile.context, origins.row_count, targets.row_count)
    for batch in _answer(static, candidates):
        row = origins.points.searchsorted(batch.origins.points[0])
        column = targets.points.searchsorted(batch.targets.points[0])
        cells.paste(int(row), int(column), *batch.values)
    return cells


def _corrected_legs(tile: ManyToManyQuery, cells: Cells) -> CorrectedLegs:
    origins, targets = tile.origins, tile.targets

    def costs_under(other_rules: QueryContext) -> Array:
        other_cells = _cells_at_departure(tile._replace(context=other_rules), SEARCHERS)
        return np.asarray(other_cells.figures[0].ravel())

    def ends_of_trip(trip: int) -> Array:
        row, column = divmod(trip, targets.row_count)
        snaps = origins.snaps[origins.first_snap[row]], targets.snaps[targets.first_snap[column]]
        return np.array(snaps)

    costs, _, durations_s = cells.figures.reshape(3, -1)
    legs = corrected_legs(tile.context, costs, durations_s, costs_under, ends_of_trip)
    rows, columns = np.divmod(np.array(list(legs), int), targets.row_count)
    points = zip(origins.points[rows].tolist(), targets.points[columns].tolist(), strict=True)
    return dict(zip(points, legs.values(), strict=True))


def _correct_cells(tile: ManyToManyQuery, cells: Cells, legs: CorrectedLegs) -> None:
    trips = _as_corrections(legs)
    rows = tile.origins.points.searchsorted(trips["origin"])
    columns = tile.targets.points.searchsorted(trips["target"])
    figures = trips["weight"] / cells.weight_per_cost, trips["length"], trips["duration"]
    cells.figures[:, rows, columns] = np.where(trips["weight"] < INFINITY, figures, np.nan)
    moved_flags = cells.flags[rows, columns] & (ORIGIN_MOVED | TARGET_MOVED)
    cells.flags[rows, columns] = moved_flags | np.where(trips["penalties"], RESTRICTED, 0)


def _as_corrections(legs: CorrectedLegs) -> Array:
    """As TRIP records, whose ends are points."""
    if not legs:
        return NO_CORRECTIONS
    trips = np.zeros(len(legs), TRIP)
    trips[["origin", "target"]] = list(legs)
    trips[["weight", "length", "duration", "penalties"]] = [
        (leg.weight, leg.distance_m, leg.duration_s, leg.penalties) if leg else (INFINITY, 0, 0, 0)
        for leg in legs.values()
    ]
    return trips
