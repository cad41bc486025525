"""The trips between the n-th origin and the n-th target, as a table."""

from collections.abc import Iterator
from functools import partial
from itertools import starmap
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError
from routing.io.tables.locations import as_rows, ids_of, unused_column_notices
from routing.network.model import require_coordinates
from routing.network.spatial import SNAP
from routing.network.timetable import TimedEdges
from routing.place import Node
from routing.search.graph import NONE
from routing.services.assumptions import LazyNotices, speed_notices
from routing.services.result_table import TableDetails
from routing.services.route_many.result import Trips
from routing.snapping.locations import junctions_of_nodes, resolve_many
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.support.threads import in_parallel
from routing.trips.ban_changes import EARLY_ARRIVAL_NOTICE
from routing.trips.diversions import SOME_TRIPS_AVOID, Doubts
from routing.trips.junction_pairs import search_junction_pairs
from routing.trips.latest_departure import early_departure_notice
from routing.trips.pairs import OPAQUE_SNAP, PairResults, search_pairs
from routing.trips.timed_rules import leg_between, passage_of
from routing.trips.trip_table import trip_columns

if TYPE_CHECKING:
    from routing.services.route_many.result_with_lines import TripLines

# So many trips are looked at for a diversion before all the others are.
_FIRST_TRIPS = 256
_MIN_NODES_FOR_THREADS = 20_000  # Looking up fewer takes less time than waking a thread.


class _AnsweredTrips(NamedTuple):
    results: PairResults
    origins: SnappedPoints
    origin_snaps: Array
    """By trip, the snap of the `origins` that it uses."""
    targets: SnappedPoints
    target_snaps: Array

    def ends(self, trips: Array) -> Array:
        """A row of two SNAP records for each of these trips."""
        starts = self.origins.snaps[self.origin_snaps[trips]]
        return np.column_stack([starts, self.targets.snaps[self.target_snaps[trips]]])


def route_many(
    context: QueryContext, origins: Any, targets: Any, with_lines: bool, executor: ThreadExecutor
) -> "Trips | TripLines":
    scenario, origin_rows, target_rows = (
        context.scenario,
        as_rows(origins, "origin"),
        as_rows(targets, "target"),
    )
    trip_count = len(target_rows) if len(origin_rows) == 1 else len(origin_rows)
    if len(target_rows) not in (1, trip_count):
        raise InputError(
            f"There are {len(origin_rows):,} origins and {len(target_rows):,} targets.",
            "Give as many of each, or a single one. For every origin to every target, use matrix.",
        )
    if with_lines:
        require_coordinates(scenario.network)

    answered = None
    if not with_lines and context.steady_s == np.inf and type(executor) is ThreadExecutor:
        answered = _between_junctions(context, origin_rows, target_rows)
    answered = answered or _between_locations(
        context, origin_rows, target_rows, trip_count, with_lines, executor
    )
    del origin_rows, target_rows  # The table can reuse their memory, which is quicker than new.
    results = answered.results
    columns = trip_columns(
        results.figures(scenario.weights.per_cost),
        results.answers["penalties"] > 0,
        answered.origins,
        answered.origin_snaps,
        answered.targets,
        answered.target_snaps,
        scenario.weights.has_closures,
    )
    frame = pd.DataFrame(columns, copy=False)
    for notices in _diversion_notices(context, answered, executor), _early_arrival_notices(results):
        if notices:
            reasons = frame.loc[list(notices), "reason"] + " " + list(notices.values())
            frame.loc[list(notices), "reason"] = reasons.str.strip()
    for ids in (ids_of(targets), ids_of(origins)):
        if ids is not None and len(ids) == trip_count:
            frame.index = ids
    without_lines = answered._replace(results=results._replace(lines=results.lines[:0]))
    details = TableDetails(
        context.network_view.source,
        unused_column_notices(origins, targets).copy,
        assumptions=LazyNotices(partial(_assumptions, context, without_lines)),
    )
    if not with_lines:
        return Trips(frame).with_details(details)

    from routing.services.route_many.result_with_lines import TripLines

    return TripLines(frame, geometry=results.lines, crs=4326).with_details(details)


def _between_locations(
    context: QueryContext,
    origin_rows: Any,
    target_rows: Any,
    trip_count: int,
    with_lines: bool,
    executor: ThreadExecutor,
) -> _AnsweredTrips:
    # The kernel snaps both ends of each trip as it goes. A single location serves every row.
    resolved = [resolve_many(context.scenario.engine, rows) for rows in (origin_rows, target_rows)]
    ends = np.empty((trip_count, 2), SNAP)
    for column, locations in enumerate(resolved):
        ends.view(OPAQUE_SNAP)[:, column] = locations.requests.view(OPAQUE_SNAP)
    results = search_pairs(context, ends, executor, with_lines=with_lines)

    trips = np.arange(trip_count)
    origins, targets = (
        SnappedPoints.from_snaps(
            context, locations, ends[:, column], trips % len(locations.requests)
        )
        for column, locations in enumerate(resolved)
    )
    return _AnsweredTrips(results, origins, trips, targets, trips)


def _between_junctions(
    context: QueryContext, origin_rows: Any, target_rows: Any
) -> _AnsweredTrips | None:
    """None unless there are hub labels, and all ends are nodes of the network."""
    scenario = context.scenario
    if not all(len(rows) and type(rows[0]) is Node for rows in (origin_rows, target_rows)):
        return None
    # If there are no labels yet, these trips are counted again later. They gain twice as much.
    labels = planner.labels_for_pairs(scenario, len(origin_rows))
    if labels is None:
        return None
    sides = [(scenario.engine, rows) for rows in (origin_rows, target_rows)]
    if len(origin_rows) < _MIN_NODES_FOR_THREADS:
        origins, targets = starmap(junctions_of_nodes, sides)
    else:
        origins, targets = in_parallel(junctions_of_nodes, sides)
    if origins is None or targets is None or min(origins.min(), targets.min()) == NONE:
        return None
    if len(origins) != len(targets):  # A single node serves every row.
        origins, targets = (ends.copy() for ends in np.broadcast_arrays(origins, targets))
    results = search_junction_pairs(context, labels, origins, targets)
    junctions = np.arange(len(scenario.network.junctions.ids))
    if len(origins) < len(junctions):  # With more trips, few junctions would be left out.
        is_used = np.zeros(len(junctions), bool)
        is_used[origins] = is_used[targets] = True
        junctions, snap_of_junction = junctions[is_used], np.cumsum(is_used) - 1
        origins, targets = snap_of_junction[origins], snap_of_junction[targets]
    points = SnappedPoints.at_junctions(context, junctions)
    return _AnsweredTrips(results, points, origins, points, targets)


def _assumptions(context: QueryContext, answered: _AnsweredTrips) -> list[str]:
    """A ban at some times may divert a city's every other trip, so one of them stands for all."""
    notices = speed_notices(context.network_view)
    if answered.results.early_departures:
        notices.append(EARLY_ARRIVAL_NOTICE)
    if doubts := Doubts.of_times(context):
        trips = _trips_near(doubts, answered)
        for batch in np.split(trips, [_FIRST_TRIPS]):
            for _, passage in _diverted(doubts, answered, batch, ThreadExecutor()):
                if of_trip := doubts.notices(passage, opening=SOME_TRIPS_AVOID):
                    return of_trip + notices
    return notices


def _early_arrival_notices(results: PairResults) -> dict[int, str]:
    """By the number of each trip that cannot simply leave its duration before the deadline."""
    return {trip: early_departure_notice(time) for trip, time in results.early_departures}


def _diversion_notices(
    context: QueryContext, answered: _AnsweredTrips, executor: ThreadExecutor
) -> dict[int, str]:
    """By the number of each trip that an undecidable rule diverts, what to say of that."""
    if not context.scenario.network.about.timed_rules:
        return {}
    durations_s = answered.results.figures(context.scenario.weights.per_cost)[2]
    doubts = Doubts.of_conditions(context, np.nanmax(durations_s, initial=0))
    if doubts is None:
        return {}
    diverted = _diverted(doubts, answered, _trips_near(doubts, answered), executor)
    return {trip: " ".join(doubts.notices(passage)) for trip, passage in diverted}


def _trips_near(doubts: Doubts, answered: _AnsweredTrips) -> Array:
    """The numbers of the trips that a lower bound does not clear of these doubts."""
    costs = answered.results.figures(doubts.if_open.scenario.weights.per_cost)[0]
    # A trip through a restricted road has its reason already.
    trips = np.flatnonzero(np.isfinite(costs) & (answered.results.answers["penalties"] == 0))
    return np.asarray(trips[doubts.least_costs(answered.ends(trips)).sum(axis=1) < costs[trips]])


def _diverted(
    doubts: Doubts, answered: _AnsweredTrips, trips: Array, executor: ThreadExecutor
) -> Iterator[tuple[int, TimedEdges]]:
    """Those of some trips that have a better way if the doubts are opened, each with that way."""
    if not len(trips):
        return
    if_open = search_pairs(doubts.if_open, answered.ends(trips), executor)
    for trip in trips[
        if_open.answers["weight"] < answered.results.answers["weight"][trips]
    ].tolist():
        if leg := leg_between(doubts.if_open, answered.ends(np.array([trip])).tobytes()):
            yield trip, passage_of(leg.stretches, leg.duration_s)
