"""The demand between origins and targets, summed on the edges of its routes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.engine.workspace import MAX_TRIPS
from routing.errors import InputError
from routing.io.tables.locations import ids_of
from routing.search.graph import INFINITY
from routing.search.heuristics import BACKWARD
from routing.search.hierarchy.buckets import BEST, Buckets
from routing.services.export.edges import open_edges
from routing.services.flows.demand import Trips, read_demand
from routing.services.flows.loads import Loads, load_rows, load_targets, unload_links
from routing.services.matrix import service as matrix
from routing.services.result_tables import Flows
from routing.services.route.service import route_or_none
from routing.services.route_many import service as pairs
from routing.snapping.snapped_points import Located, Side, both_rows, locate, ranges
from routing.support.arrays import Array, group_offsets, owners
from routing.support.jit import pinned
from routing.support.progress import notice, progress
from routing.trips.within import first_change_s

_CELLS_PER_TRIP = 200  # a single route takes as long as so many cells of a matrix
_MOST_CELLS_PER_BLOCK = 4_000_000

Demand = Callable[[range, range], Array]
"""Gives a block of the matrix, which may be written to."""


def flows(
    context: QueryContext,
    origins: Any,
    targets: Any,
    demand: Any,
    has_lines: bool,
    workers: ThreadExecutor,
) -> Flows:
    if (
        targets is None
        and np.ndim(demand) == 1
        and getattr(getattr(demand, "index", 0), "nlevels", 1) == 1
    ):
        raise InputError(
            "A number for each origin does not say where its trips go. Give targets, or demand "
            "between pairs."
        )
    rows = both_rows(origins, targets)
    given = ids_of(origins), ids_of(origins if targets is None else targets)
    ids = (
        pd.RangeIndex(len(own)) if known is None else known
        for own, known in zip(rows, given, strict=True)
    )
    wanted, (starts, ends) = read_demand(demand, *ids), locate(context, origins, targets, rows)
    loading = _Loading(context, starts, ends, workers)
    if not isinstance(wanted, Trips):
        total = wanted.sum()
        loading.add_matrix(
            lambda rows, columns: np.array(
                wanted[rows.start : rows.stop, columns.start : columns.stop], order="C"
            )
        )
    elif len(wanted.amounts) * _CELLS_PER_TRIP > len(starts) * len(ends):
        total = wanted.amounts.sum()
        cells = csr_array((wanted.amounts, wanted[:2]), shape=(len(starts), len(ends)))
        loading.add_matrix(
            lambda rows, columns: cells[
                rows.start : rows.stop, columns.start : columns.stop
            ].toarray()
        )
    else:
        total = wanted.amounts.sum()
        loading.add_trips(wanted)

    lost = Trips._make(map(np.concatenate, zip(*loading.unrouted, strict=True)))
    if len(lost.amounts):
        notice(
            f"A demand of {lost.amounts.sum():,.6g} out of {total:,.6g} found no route. "
            "`unrouted` lists it."
        )
    scenario, weights = context.scenario, context.scenario.weights
    edges = (
        scenario.edges
        if has_lines
        else open_edges(scenario.network_view, weights, (), has_lines=False)
    )
    return Flows.of(edges, loading.edges, lost, starts.ends, ends.ends, weights.has_closures)


class _Loading:
    def __init__(
        self, context: QueryContext, origins: Located, targets: Located, workers: ThreadExecutor
    ) -> None:
        self._context, self._origins, self._targets, self._workers = (
            context,
            origins,
            targets,
            workers,
        )
        self._minds_time = first_change_s(context) < np.inf
        self.edges = np.zeros(len(context.scenario.weights.edge))
        self.unrouted = [Trips(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]

    def add_matrix(self, demand: Demand) -> None:
        context = self._context
        method = context.scenario.measured_hierarchy()
        loads = _no_loads(context, method.name, 0)._replace(edges=self.edges)
        with progress("Routing", len(self._origins) * len(self._targets)) as advance:
            for columns in matrix.target_passes(len(self._targets)):
                self._add_columns(method.name, demand, columns, loads, advance)
        unload_links(
            pinned(method.searcher), context.scenario.network.turns.arc_edge, pinned(loads)
        )

    def add_trips(self, trips: Trips) -> None:
        context, amounts = self._context, trips.amounts.copy()
        snaps = np.column_stack(
            [self._origins.side.snaps[trips.origins], self._targets.side.snaps[trips.targets]]
        )
        if self._minds_time:
            self._add_singly(trips, pairs.in_doubt(context, self._workers, snaps), amounts)
        algorithm = context.scenario.method_for_trips(len(snaps)).name
        parts = ranges(len(snaps), MAX_TRIPS)
        blocks = (
            (algorithm, snaps[part.start : part.stop], amounts[part.start : part.stop])
            for part in parts
        )
        with progress("Routing", len(snaps)) as advance:
            for part, (edges, loads, is_routed) in zip(
                parts, self._workers.map(load_trip_block, context, blocks), strict=True
            ):
                self.edges[edges] += loads
                failed = part.start + np.flatnonzero(
                    ~is_routed & (amounts[part.start : part.stop] > 0)
                )
                self.unrouted.append(Trips._make(column[failed] for column in trips))
                advance(len(part))

    def _add_columns(
        self,
        algorithm: str,
        demand: Demand,
        columns: range,
        loads: Loads,
        advance: Callable[[float], None],
    ) -> None:
        context, workers, targets = self._context, self._workers, self._targets.part(columns)
        size = min(
            -(-len(self._origins) // workers.thread_count), _MOST_CELLS_PER_BLOCK // len(columns)
        )
        parts = ranges(len(self._origins), max(1, size))
        buckets = matrix.buckets_of(context, algorithm, BACKWARD, targets.side)
        # These searches would end the life of what is shared below, so they come first.
        in_doubt = {
            rows: self._add_doubtful(demand, rows, columns) for rows in parts if self._minds_time
        }

        def amounts_of(rows: range) -> Array:
            amounts = demand(rows, columns)
            amounts.ravel()[in_doubt.get(rows, [])] = 0
            return amounts

        shared, entries = workers.share((targets.side, buckets)), np.zeros(len(buckets.costs))
        blocks = (
            (algorithm, self._origins.part(rows).side, amounts_of(rows), shared) for rows in parts
        )
        for rows, (own, failed) in zip(
            parts, workers.map(load_block, context, blocks), strict=True
        ):
            for total, more in zip((loads.edges, loads.links, entries), own, strict=False):
                total += more
            self.unrouted.append(
                failed._replace(
                    origins=failed.origins + rows.start, targets=failed.targets + columns.start
                )
            )
            advance(len(rows) * len(columns))

        used = np.flatnonzero(entries)
        used = used[np.argsort(buckets.ends[used], kind="stable")]
        first = group_offsets(buckets.ends[used], len(targets.side.snaps))
        ranks = buckets.states[owners(buckets.first_entry)[used]]
        with context.scenario.engine.workspace() as query:
            plan = context.scenario.measured_method(algorithm).plan
            load_targets(
                query.scratch, plan, targets.side.snaps, first, ranks, entries[used], pinned(loads)
            )

    def _add_doubtful(self, demand: Demand, rows: range, columns: range) -> Array:
        """Route the cells that a changing rule bears on, and return their places in the block."""
        origins = self._origins.part(rows)
        targets = self._targets.part(columns)
        amounts = demand(rows, columns)
        cells = np.flatnonzero(
            matrix.in_doubt(self._context, origins, targets, self._workers) & (amounts > 0)
        )
        row, column = np.divmod(cells, len(columns))
        trips = Trips(rows.start + row, columns.start + column, amounts.ravel()[cells])
        self._add_singly(trips, np.ones(len(cells), bool), trips.amounts.copy())
        return cells

    def _add_singly(self, trips: Trips, is_chosen: Array, amounts: Array) -> None:
        """What is added is taken off `amounts`."""
        for trip in np.flatnonzero(is_chosen & (amounts > 0)).tolist():
            ends = (
                self._origins.location(trips.origins[trip]),
                self._targets.location(trips.targets[trip]),
            )
            if route := route_or_none(self._context, *ends):
                stretches = route.stretches
                np.add.at(
                    self.edges,
                    stretches["edge"][stretches["start"] < stretches["end"]],
                    amounts[trip],
                )
            else:
                self.unrouted.append(Trips._make(column[[trip]] for column in trips))
            amounts[trip] = 0


def load_block(
    context: QueryContext,
    algorithm: str,
    origins: Side,
    amounts: Array,
    shared: tuple[Side, Buckets],
) -> tuple[Loads, Trips]:
    """The loads, and the demand that found no route."""
    targets, buckets = shared
    loads, is_routed = (
        _no_loads(context, algorithm, len(buckets.costs)),
        np.zeros(amounts.shape, bool),
    )
    with context.scenario.engine.workspace() as query:
        load_rows(
            query.scratch, context.scenario.measured_method(algorithm).plan, pinned(origins),
            pinned(targets), pinned(buckets), np.empty(len(targets.snaps), BEST), amounts,
            pinned(loads), is_routed,
        )  # fmt: skip
    failed = np.nonzero(~is_routed & (amounts > 0))
    return loads, Trips(failed[0], failed[1], amounts[failed])


def load_trip_block(
    context: QueryContext, algorithm: str, snaps: Array, amounts: Array
) -> tuple[Array, Array, Array]:
    """The edges that are used, their loads, and whether each trip has a route."""
    loads = np.zeros(len(context.scenario.weights.edge))
    with context.scenario.engine.workspace() as query:
        weights = query.load(
            context.scenario.method(algorithm), snaps, context.max_snap_m, amounts, loads
        )
    used = np.flatnonzero(loads)
    return used, loads[used], weights < INFINITY


def _no_loads(context: QueryContext, algorithm: str, entry_count: int) -> Loads:
    hierarchy = context.scenario.measured_method(algorithm).searcher
    sizes = (
        len(context.scenario.weights.edge),
        len(hierarchy.other),
        entry_count,
        len(hierarchy.rank),
    )
    return Loads._make(map(np.zeros, sizes))
