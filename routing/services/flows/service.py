"""The demand between origins and targets, summed on the edges of its routes."""

from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError
from routing.io.tables.locations import ids_of
from routing.io.tables.numbers import read_numbers
from routing.network.timetable import TimedEdges
from routing.search.graph import INFINITY
from routing.services.assumptions import LazyNotices, speed_notices
from routing.services.export.edges import open_edges
from routing.services.flows.demand import DemandMatrix, TripDemand, read_demand, with_zones
from routing.services.flows.pairs import best_trips
from routing.services.flows.reducer import HierarchyLoads, PathLoads
from routing.services.flows.result import Flows, RoutedDemand, unrouted_table
from routing.snapping.snapped_points import SnappedPoints, rows_of_both, snap_both
from routing.support.arrays import Array
from routing.support.progress import notice
from routing.trips.ban_changes import EARLY_ARRIVAL_NOTICE
from routing.trips.diversions import SOME_TRIPS_AVOID, Doubts
from routing.trips.many_to_many.across_periods import trips_that_may_change
from routing.trips.many_to_many.all_trips import AllTrips
from routing.trips.many_to_many.driver import many_to_many
from routing.trips.pairs import search_pairs


class _Loads(NamedTuple):
    by_edge: Array
    """The load of each directed edge."""
    unrouted: TripDemand
    """The demand that found no route."""
    has_early_trips: bool = False
    """Whether a ban makes some trips arrive before their deadline."""


def flows(
    context: QueryContext,
    origins: Any,
    targets: Any,
    demand: Any,
    with_lines: bool,
    executor: ThreadExecutor,
) -> Flows:
    starts, ends, amounts = snapped_demand(context, origins, targets, demand)
    edge_loads, unrouted, has_early_trips = _load(context, starts, ends, amounts, executor)
    table = edge_table(context, with_lines).copy()
    edges = context.scenario.network_view.edge_labels.find(table.index.to_numpy())
    table.insert(len(table.columns) - 1, "flow", edge_loads[edges])
    return Flows.of(
        table,
        reported_unrouted(context, unrouted, amounts, starts, ends),
        RoutedDemand(starts, ends, partial(best_trips, context, starts, ends, amounts)),
        "trips",
        LazyNotices(
            lambda: (
                _diversion_notices(context, starts, ends, amounts, edge_loads)
                + speed_notices(context.network_view)
                + ([EARLY_ARRIVAL_NOTICE] if has_early_trips else [])
            )
        ),
    )


def snapped_demand(
    context: QueryContext, origins: Any, targets: Any, demand: Any
) -> tuple[SnappedPoints, SnappedPoints, TripDemand | Array]:
    """The origins and the targets on the road, and the demand as a list of trips or a matrix."""
    origins, targets, demand = with_zones(context.scenario.engine, origins, targets, demand)
    if isinstance(demand, str) and demand in getattr(origins, "columns", ()):
        demand = read_numbers(origins[demand], demand)
    is_by_pair = getattr(getattr(demand, "index", None), "nlevels", 1) > 1
    if targets is None and np.ndim(demand) == 1 and not is_by_pair:
        raise InputError(
            "A number for each origin does not say where its trips go.",
            "Give targets, or demand between pairs.",
        )
    origin_rows, target_rows = rows = rows_of_both(origins, targets)
    origin_ids = _ids_or_positions(origins, len(origin_rows))
    target_ids = _ids_or_positions(origins if targets is None else targets, len(target_rows))
    amounts = read_demand(demand, origin_ids, target_ids)
    starts, ends = snap_both(context, origins, targets, rows)

    if demand is None:
        starts = starts.counted_once(origins, "demand")
    return starts, ends, amounts


def reported_unrouted(
    context: QueryContext,
    unrouted: TripDemand,
    demand: TripDemand | Array,
    origins: SnappedPoints,
    targets: SnappedPoints,
) -> pd.DataFrame:
    """Log how much of the demand found no route, and give its table."""
    if len(unrouted.amounts):
        total = (demand.amounts if isinstance(demand, TripDemand) else demand).sum()
        notice(
            f"A demand of {unrouted.amounts.sum():,.6g} out of {total:,.6g} found no route. "
            "`unrouted` lists it."
        )
    return unrouted_table(unrouted, origins, targets, context.scenario.weights.has_closures)


def _load(
    context: QueryContext,
    origins: SnappedPoints,
    targets: SnappedPoints,
    demand: TripDemand | Array,
    executor: ThreadExecutor,
) -> _Loads:
    shape = len(origins), len(targets)
    if isinstance(demand, TripDemand) and planner.prefers_pairs(len(demand.amounts), *shape):
        return _load_pairs(context, origins, targets, demand, executor)
    matrix = DemandMatrix.of(demand, shape)
    if context.steady_s < np.inf and not _is_within_period(context, origins, targets):
        rows, columns = matrix.cells.nonzero()
        trips = TripDemand(rows, columns, np.asarray(matrix.cells[rows, columns], float))
        return _load_pairs(context, origins, targets, trips, executor)
    return _load_matrix(context.under(context.scenario), origins, targets, matrix, executor)


def _is_within_period(
    context: QueryContext, origins: SnappedPoints, targets: SnappedPoints
) -> bool:
    """Whether no speed and no rule changes during any of the trips."""
    fixed = context.under(context.scenario)
    for batch in many_to_many(fixed, origins, targets, AllTrips(), ThreadExecutor()):
        if trips_that_may_change(context, batch.origins, batch.targets, *batch.values).any():
            return False
    return True


def _diversion_notices(
    context: QueryContext,
    origins: SnappedPoints,
    targets: SnappedPoints,
    demand: TripDemand | Array,
    edge_loads: Array,
) -> list[str]:
    """Notices for the bans in doubt at the query's time that keep demand off their roads."""
    notices = []
    for doubts in Doubts.both_kinds(context, duration_s=0):
        if_open = _load(doubts.if_open, origins, targets, demand, ThreadExecutor()).by_edge
        gained = np.flatnonzero((if_open > edge_loads) & ~np.isclose(if_open, edge_loads))
        notices += doubts.notices(TimedEdges.at_any_time(gained), opening=SOME_TRIPS_AVOID)
    return notices


def _load_pairs(
    context: QueryContext,
    origins: SnappedPoints,
    targets: SnappedPoints,
    demand: TripDemand,
    executor: ThreadExecutor,
) -> _Loads:
    """As `_load`, with a search for each trip."""
    ends = np.column_stack([origins.snaps[demand.origins], targets.snaps[demand.targets]])
    results = search_pairs(context, ends, executor, demand=demand.amounts.copy())
    is_unrouted = (results.answers["weight"] >= INFINITY) & (demand.amounts > 0)
    unrouted = TripDemand._make(column[is_unrouted] for column in demand)
    return _Loads(results.edge_loads, unrouted, bool(results.early_departures))


def _load_matrix(
    context: QueryContext,
    origins: SnappedPoints,
    targets: SnappedPoints,
    demand: DemandMatrix,
    executor: ThreadExecutor,
) -> _Loads:
    """As `_load`, by the many-to-many driver."""
    loads = HierarchyLoads(context)
    unrouted = []
    batches = many_to_many(context, origins, targets, PathLoads(demand), executor)
    for _, batches_of_pass in groupby(batches, lambda batch: id(batch.index)):
        for batch in batches_of_pass:
            ((block_loads, block_unrouted),) = batch.values
            loads.add(batch.index, block_loads)
            unrouted.append(block_unrouted)
        loads.finish_pass(batch.index, batch.targets)
    return _Loads(loads.finish(), TripDemand.joined(unrouted))


def _ids_or_positions(locations: Any, count: int) -> pd.Index:
    ids = ids_of(locations)
    return pd.RangeIndex(count) if ids is None else ids


def edge_table(context: QueryContext, with_lines: bool) -> pd.DataFrame:
    """`Router.edges`, which must not be changed.

    Making the lines takes longer than most flows do, so the scenario keeps that table.
    """
    scenario = context.scenario
    if not with_lines:
        return open_edges(scenario.network_view, scenario.weights, (), with_lines=False)
    if scenario.edge_table is None:
        scenario.edge_table = open_edges(scenario.network_view, scenario.weights, ())
    return scenario.edge_table
