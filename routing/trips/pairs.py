"""The trip from each origin to the target in the same row, for many rows."""

from typing import NamedTuple

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.engine.scratch import ANSWER
from routing.engine.workspace import MAX_TRIPS_PER_BATCH, as_bytes
from routing.network.local_time import TripTime
from routing.network.shapes import linestrings
from routing.network.spatial import SNAP, is_unsnapped
from routing.search.graph import INFINITY
from routing.snapping.placement import snap_stops
from routing.support.arrays import Array, offsets
from routing.support.progress import progress
from routing.support.sphere import hilbert_order
from routing.trips.latest_departure import TimedLeg, leg_at_time
from routing.trips.leg import Leg
from routing.trips.one_to_one import options_of
from routing.trips.one_to_one_kernels import WITH_LINE, answer_trips, load_trips
from routing.trips.timed_legs import outlasts_period

# NumPy moves opaque items ten times faster than records of the same size.
OPAQUE_SNAP = np.dtype((np.void, SNAP.itemsize))
_OPAQUE_ANSWER = np.dtype((np.void, ANSWER.itemsize))

_SLOW_TRIPS_PER_BLOCK = 32
_LINES_PER_BLOCK = 256


class PairResults(NamedTuple):
    answers: Array
    """An ANSWER record for each trip."""
    lines: Array
    """A shapely line for each trip, or None where it has no route. Empty unless asked for."""
    edge_loads: Array
    """By directed edge, the demand that travels on it. Empty unless there is demand."""
    early_departures: tuple[tuple[int, TripTime], ...] = ()
    """The number and the departure of each trip that a ban makes arrive before its deadline."""

    def figures(self, weight_per_cost: float) -> Array:
        """Three rows: costs, lengths and durations, with NaN where there is no route."""
        answers, figures = self.answers, np.empty((3, len(self.answers)))
        np.divide(answers["weight"], weight_per_cost, out=figures[0])
        figures[1], figures[2] = answers["length"], answers["duration"]
        figures[:, np.flatnonzero(answers["weight"] >= INFINITY)] = np.nan
        return figures


def search_pairs(
    context: QueryContext,
    ends: Array,
    executor: ThreadExecutor,
    *,
    with_lines: bool = False,
    demand: Array | None = None,
) -> PairResults:
    """Answer rows of two SNAP records, which are left as their trips snapped them.

    With a `demand` for each trip, that is added up on the edges of the routes.
    """
    results = _search_under_fixed_weights(context, ends, executor, with_lines, demand)
    if context.steady_s == np.inf:
        return results
    legs = _legs_across_periods(context, ends, results)
    if legs and demand is not None:
        other_demand = demand.copy()
        other_demand[list(legs)] = 0
        results = _search_under_fixed_weights(context, ends, executor, with_lines, other_demand)
    for trip, timed in legs.items():
        _replace_trip(results, trip, timed and timed.leg, 0 if demand is None else demand[trip])
        if timed and timed.lead_s:  # Its departure decides where its ends are.
            weights = timed.context.scenario.pinned_weights
            with context.scenario.engine.workspace() as workspace:
                snap_stops(workspace.scratch, weights, ends[trip], context.max_snap_m)
    departures = (
        (trip, timed.context.departure)
        for trip, timed in legs.items()
        if timed and timed.is_early and timed.context.departure
    )
    return results._replace(early_departures=tuple(departures))


def _legs_across_periods(
    context: QueryContext, ends: Array, results: PairResults
) -> dict[int, TimedLeg | None]:
    """By the number of each trip that outlasts the context's weights, its leg or None."""
    answers, durations_s = results.answers, results.figures(context.scenario.weights.per_cost)[2]
    weights = np.where(np.isnan(durations_s), np.nan, answers["weight"])
    is_late = outlasts_period(context, weights, durations_s, answers["penalties"])
    trips = np.flatnonzero(is_late & ~is_unsnapped(ends).any(axis=1))
    trips_by_block = [trips[rows] for rows in ranges(len(trips), _SLOW_TRIPS_PER_BLOCK)]
    blocks = ((ends[block_trips], durations_s[block_trips]) for block_trips in trips_by_block)
    legs: list[TimedLeg | None] = []
    with progress("Following the time", len(trips)) as advance:
        for block_legs in ThreadExecutor().map(_timed_legs, context, blocks):
            legs += block_legs
            advance(len(block_legs))
    return dict(zip(trips.tolist(), legs, strict=True))


def _timed_legs(context: QueryContext, ends: Array, expected_s: Array) -> list[TimedLeg | None]:
    trips = zip(ends, expected_s.tolist(), strict=True)
    return [leg_at_time(context, row.tobytes(), duration_s) for row, duration_s in trips]


def _replace_trip(results: PairResults, trip: int, leg: Leg | None, demand: float) -> None:
    if leg is None:
        results.answers["weight"][trip] = INFINITY
    else:
        results.answers[trip] = leg[: len(ANSWER.names or ())]
    if len(results.lines):
        results.lines[trip] = leg and linestrings(leg.points, np.array([0, leg.point_count]))[0]
    if leg and demand:
        np.add.at(results.edge_loads, leg.travelled_edges, demand)


def _search_under_fixed_weights(
    context: QueryContext,
    ends: Array,
    executor: ThreadExecutor,
    with_lines: bool,
    demand: Array | None,
) -> PairResults:
    """As `search_pairs`, as if the context's weights held throughout."""
    scenario, trip_count = context.scenario, len(ends)
    method = planner.method_for_pairs(scenario, trip_count)
    scenario.engine.expect_points(int(np.count_nonzero(~np.isnan(ends["lat"]))))
    block_size = _LINES_PER_BLOCK if with_lines else MAX_TRIPS_PER_BATCH
    if method.grows_with_distance and demand is None:
        block_size = _SLOW_TRIPS_PER_BLOCK
    order = _spatial_order(context, ends[:, 0])
    trips_by_block = [order[at : at + block_size] for at in range(0, trip_count, block_size)]

    opaque_ends, answers = ends.view(OPAQUE_SNAP), np.empty(trip_count, _OPAQUE_ANSWER)
    lines = np.full(trip_count if with_lines else 0, None)
    edge_loads = np.zeros(0 if demand is None else len(scenario.weights.edge))
    blocks = (
        (
            method.name,
            opaque_ends[trips].view(SNAP),
            with_lines,
            None if demand is None else demand[trips],
        )
        for trips in trips_by_block
    )
    with progress("Routing", trip_count) as advance:
        block_results = executor.map(_search_block, context, blocks)
        for trips, result in zip(trips_by_block, block_results, strict=True):
            opaque_ends[trips], answers[trips] = result.ends, result.answers
            if with_lines:
                lines[trips] = result.lines
            if demand is not None:
                edge_loads[result.loaded_edges] += result.loads
            advance(len(trips))
    return PairResults(answers.view(ANSWER), lines, edge_loads)


def _spatial_order(context: QueryContext, origins: Array) -> Array:
    """An order in which neighbours follow each other, so that they share the processor's cache."""
    if not np.isnan(origins["lat"]).all():
        return hilbert_order(np.nan_to_num(np.column_stack([origins["lat"], origins["lon"]])))
    # Junctions are numbered in such an order already, and NumPy sorts 16 bits in linear time.
    shift = max(0, len(context.scenario.network.junctions.ids).bit_length() - 16)
    return np.argsort((origins["junction"] >> shift).astype(np.uint16), kind="stable")


class _BlockResult(NamedTuple):
    ends: Array
    answers: Array
    lines: Array
    loaded_edges: Array
    loads: Array


def _search_block(
    context: QueryContext, algorithm: str, ends: Array, with_lines: bool, demand: Array | None
) -> _BlockResult:
    scenario, trip_count, max_snap_m = context.scenario, len(ends), context.max_snap_m
    setup = planner.method_named(scenario, algorithm).setup
    options = options_of(context) | (WITH_LINE if with_lines else 0)
    lines = np.full(trip_count if with_lines else 0, None)
    loads = np.zeros(0 if demand is None else len(scenario.weights.edge))
    with scenario.engine.workspace() as workspace:
        as_bytes(workspace.scratch.ends[:trip_count])[:] = as_bytes(ends)
        # A kernel stops at the first trip whose path or line does not fit into the scratch memory.
        start = 0
        while start < trip_count:
            scratch = workspace.scratch
            if demand is None:
                end = answer_trips(scratch, setup, start, trip_count, max_snap_m, options)
            else:
                end = load_trips(scratch, setup, start, trip_count, max_snap_m, demand, loads)
            if end == start:
                workspace.grow()
            elif with_lines:
                sizes = scratch.answers["point_count"][start:end]
                points = scratch.points[: sizes.sum()].copy()
                lines[start:end][sizes > 0] = linestrings(points, offsets(sizes[sizes > 0]))
            start = end
        snapped_ends = workspace.scratch.ends[:trip_count].view(OPAQUE_SNAP).copy()
        answers = workspace.scratch.answers[:trip_count].view(_OPAQUE_ANSWER).copy()
    loaded_edges = np.flatnonzero(loads)
    return _BlockResult(snapped_ends, answers, lines, loaded_edges, loads[loaded_edges])
