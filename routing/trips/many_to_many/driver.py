"""The one driver of many-to-many queries. The package's docstring says how the parts fit."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.engine.scenario import Scenario
from routing.search.graph import BACKWARD, FORWARD
from routing.snapping.snapped_points import SnappedPoints
from routing.support.progress import progress
from routing.trips.ban_changes import BanChanges
from routing.trips.many_to_many.across_periods import (
    CellsUnder,
    follow_changes,
    keep_early_trips,
    reduce_cells,
)
from routing.trips.many_to_many.all_trips import ARRIVES_EARLY, AllTrips, Cells
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.bounded_search import BoundedSearcher
from routing.trips.many_to_many.bucket_search import HierarchySearcher, TreeSearcher, target_ranges
from routing.trips.many_to_many.early_trips import blocks_with_early_trips
from routing.trips.many_to_many.nearest_search import NearestSearcher
from routing.trips.many_to_many.reducer import Reducer
from routing.trips.many_to_many.searcher import BlockResult, ManyToManyQuery, Searcher
from routing.trips.many_to_many.sweep_search import SweepSearcher

SEARCHERS: tuple[type[Searcher], ...] = (
    BoundedSearcher,
    NearestSearcher,
    TreeSearcher,
    HierarchySearcher,
    SweepSearcher,
)

# Where speeds or rules may change on the way, so many trips are checked at a time.
_TRIPS_PER_TILE = 2_000_000
_TARGETS_TRIED_FIRST = 1, 8, 64, 512


class Batch(NamedTuple):
    """What the reducer has made of the trips between some origins and some targets."""

    origins: TripEnds
    targets: TripEnds
    values: list[Any]
    """What `Reducer.finish` gave. There is just one, unless the reducer `keeps_every_trip`."""
    index: Any
    """That of the searcher's `Pass`."""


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
    left = float(origins.row_count)
    with progress("Routing", origins.row_count) as advance:
        for batch in _answer(query, SEARCHERS):
            yield batch
            # Trips that arrive early come a second time, which must not overfill the bar.
            done = min(left, batch.origins.row_count * batch.targets.row_count / targets.row_count)
            left -= done
            advance(done)


def fill_cells(
    cells: Cells,
    context: QueryContext,
    origins: SnappedPoints | TripEnds,
    targets: SnappedPoints | TripEnds,
    executor: ThreadExecutor,
    max_timed_searches: float = np.inf,
) -> Cells:
    """Write the figures of all trips into `cells`, and return those."""
    reducer = AllTrips(cells, max_timed_searches)
    for batch in many_to_many(context, origins, targets, reducer, executor):
        cells.paste(batch.origins.points[0], batch.targets.points[0], *batch.values)
    return cells


def has_early_trip(
    context: QueryContext, origins: SnappedPoints, targets: SnappedPoints, limit_s: float
) -> bool:
    """Whether a trip that takes at most this long has to arrive before its deadline."""
    if not context.arrival or not BanChanges.beginning(context):
        return False
    ends = TripEnds.of(origins, FORWARD), TripEnds.of(targets, BACKWARD)
    query = ManyToManyQuery(context, *ends, AllTrips(), ThreadExecutor())
    for block in _queries_for_early_trips(query, limit_s):
        # One such trip is enough, and mostly the first few targets have one.
        for rows in np.split(np.arange(block.targets.row_count), _TARGETS_TRIED_FIRST):
            if not len(rows):
                break
            for batch in _early_trips(block._replace(targets=block.targets.take(rows)), limit_s):
                (cells,) = batch.values
                if (cells.flags[cells.figures[2] <= limit_s] & ARRIVES_EARLY).any():
                    return True
    return False


def _answer(query: ManyToManyQuery, candidates: Sequence[type[Searcher]]) -> Iterator[Batch]:
    searcher = planner.quickest(query.context.scenario, [kind(query) for kind in candidates])
    if searcher.finds_every_trip and query.context.steady_s < query.reducer.max_duration_s:
        return _answer_across_periods(query, [type(searcher)], follow_changes)
    return _search(searcher)


def _search(searcher: Searcher) -> Iterator[Batch]:
    """Run a searcher's passes under the weights of its context, and add what those miss."""
    query, unanswered = searcher.query, []
    executor = query.executor if searcher.runs_on_cluster else ThreadExecutor()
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
        shared = executor.share((others, index, query.reducer))
        blocks = (
            (type(searcher), direction, ends, block_input, shared)
            for ends, block_input in zip(slices, block_inputs, strict=True)
        )
        results = executor.map(_search_block, query.context, blocks)
        for (origins, targets), result in zip(origins_and_targets, results, strict=True):
            unanswered.append(result.unanswered_origins)
            yield Batch(origins, targets, result.values, index)

    # The origins that this searcher could not answer go to one that finds every trip.
    if len(points := np.concatenate(unanswered)):
        rows = query.origins.points.searchsorted(points)
        complete_searchers = [kind for kind in SEARCHERS if kind.finds_every_trip]
        yield from _answer(query._replace(origins=query.origins.take(rows)), complete_searchers)
        rows = np.delete(np.arange(query.origins.row_count), rows)
        query = query._replace(origins=query.origins.take(rows))

    # A trip that outlasts the period may yet be short, if it passes before a ban and arrives early.
    if query.context.arrival and query.origins.row_count:
        limit_s = query.reducer.max_duration_s
        if query.reducer.nearest_count and not query.context.scenario.weights.has_preferences:
            limit_s = query.context.steady_s  # Each origin has enough targets that are nearer.
        for block in _queries_for_early_trips(query, limit_s):
            yield from _early_trips(block, limit_s)


def _queries_for_early_trips(query: ManyToManyQuery, limit_s: float) -> Iterator[ManyToManyQuery]:
    """Parts of a query that have all its trips which arrive early, and take at most this long."""
    if bans := BanChanges.beginning(query.context):
        ends = query.origins, query.targets
        for origins, targets in blocks_with_early_trips(query.context, bans, *ends, limit_s):
            yield query._replace(origins=origins, targets=targets)


def _early_trips(query: ManyToManyQuery, limit_s: float) -> Iterator[Batch]:
    return _answer_across_periods(query, SEARCHERS, partial(keep_early_trips, limit_s=limit_s))


def _search_block(
    context: QueryContext,
    searcher: type[Searcher],
    direction: int,
    searched: TripEnds,
    block_input: Any,
    shared: tuple[TripEnds, Any, Reducer],
) -> BlockResult:
    others, index, reducer = shared
    block = Block.of(context, direction, searched, others)
    return searcher.search_block(context, block, index, reducer, block_input)


def _answer_across_periods(
    query: ManyToManyQuery,
    candidates: Sequence[type[Searcher]],
    correct: Callable[[ManyToManyQuery, Cells, CellsUnder], None],
) -> Iterator[Batch]:
    """Tile by tile, fill a matrix, correct the trips that a change bears on, and reduce them."""
    assert not query.reducer.needs_paths, "Such trips have no paths in any one hierarchy."
    for columns in target_ranges(query):
        for rows in ranges(query.origins.row_count, max(1, _TRIPS_PER_TILE // len(columns))):
            tile = query._replace(
                origins=query.origins.slice(rows), targets=query.targets.slice(columns)
            )
            matrix = query.reducer.matrix if isinstance(query.reducer, AllTrips) else None
            if matrix and matrix.flags.shape != (len(rows), len(columns)):
                matrix = None
            cells = _cells_under(tile, candidates, query.context.scenario, matrix)
            correct(tile, cells, partial(_cells_under, tile, SEARCHERS))
            value = cells if isinstance(query.reducer, AllTrips) else reduce_cells(tile, cells)
            yield Batch(tile.origins, tile.targets, [value], None)


def _cells_under(
    tile: ManyToManyQuery,
    candidates: Sequence[type[Searcher]],
    scenario: Scenario,
    cells: Cells | None = None,
) -> Cells:
    """The matrix of a tile, as if a scenario's weights held throughout. It may fill `cells`."""
    context = tile.context.under(scenario)
    # With points that count from 0, the blocks can write straight into the matrix.
    origins, targets = (
        ends._replace(points=np.arange(ends.row_count)) for ends in (tile.origins, tile.targets)
    )
    cells = cells or Cells.empty(context, origins.row_count, targets.row_count)
    fixed = ManyToManyQuery(context, origins, targets, AllTrips(cells), tile.executor)
    for batch in _answer(fixed, candidates):
        cells.paste(batch.origins.points[0], batch.targets.points[0], *batch.values)
    return cells
