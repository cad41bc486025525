"""The demand between origins and targets, summed on the edges of its routes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from routing.analysis.demand import Trips, read_demand
from routing.analysis.loads import Loads, load_rows, load_targets, unload_links
from routing.analysis.within import first_change_s
from routing.arrays import Array, group_offsets, owners
from routing.errors import InputError
from routing.jit import pinned
from routing.progress import notice, progress
from routing.query import matrix, pairs
from routing.query.job import Job
from routing.query.located import Located, Side, both_rows, locate, ranges
from routing.query.points import ids_of
from routing.query.query import MAX_TRIPS
from routing.query.trip import route_or_none
from routing.query.workers import Threads
from routing.results.edges import open_edges
from routing.results.studies import Flows
from routing.search.bounds import BACKWARD
from routing.search.buckets import BEST, Buckets
from routing.search.graph import INFINITY

_CELLS_PER_TRIP = 200  # a single route takes as long as so many cells of a matrix
_MOST_CELLS_PER_BLOCK = 4_000_000

Demand = Callable[[range, range], Array]
"""Gives a block of the matrix, which may be written to."""


def flows(
    job: Job, origins: Any, targets: Any, demand: Any, has_lines: bool, workers: Threads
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
    wanted, (starts, ends) = read_demand(demand, *ids), locate(job, origins, targets, rows)
    loading = _Loading(job, starts, ends, workers)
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
    scenario, weights = job.scenario, job.scenario.weights
    edges = (
        scenario.edges if has_lines else open_edges(scenario.basis, weights, (), has_lines=False)
    )
    return Flows.of(edges, loading.edges, lost, starts.ends, ends.ends, weights.has_closures)


class _Loading:
    def __init__(self, job: Job, origins: Located, targets: Located, workers: Threads) -> None:
        self._job, self._origins, self._targets, self._workers = job, origins, targets, workers
        self._minds_time = first_change_s(job) < np.inf
        self.edges = np.zeros(len(job.scenario.weights.edge))
        self.unrouted = [Trips(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]

    def add_matrix(self, demand: Demand) -> None:
        job = self._job
        method = job.scenario.measured_hierarchy()
        loads = _no_loads(job, method.name, 0)._replace(edges=self.edges)
        with progress("Routing", len(self._origins) * len(self._targets)) as advance:
            for columns in matrix.target_passes(len(self._targets)):
                self._add_columns(method.name, demand, columns, loads, advance)
        unload_links(pinned(method.searcher), job.scenario.network.turns.arc_edge, pinned(loads))

    def add_trips(self, trips: Trips) -> None:
        job, amounts = self._job, trips.amounts.copy()
        snaps = np.column_stack(
            [self._origins.side.snaps[trips.origins], self._targets.side.snaps[trips.targets]]
        )
        if self._minds_time:
            self._add_singly(trips, pairs.in_doubt(job, self._workers, snaps), amounts)
        algorithm = job.scenario.method_for_trips(len(snaps)).name
        parts = ranges(len(snaps), MAX_TRIPS)
        blocks = (
            (algorithm, snaps[part.start : part.stop], amounts[part.start : part.stop])
            for part in parts
        )
        with progress("Routing", len(snaps)) as advance:
            for part, (edges, loads, is_routed) in zip(
                parts, self._workers.map(load_trip_block, job, blocks), strict=True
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
        job, workers, targets = self._job, self._workers, self._targets.part(columns)
        size = min(
            -(-len(self._origins) // workers.thread_count), _MOST_CELLS_PER_BLOCK // len(columns)
        )
        parts = ranges(len(self._origins), max(1, size))
        buckets = matrix.buckets_of(job, algorithm, BACKWARD, targets.side)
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
        for rows, (own, failed) in zip(parts, workers.map(load_block, job, blocks), strict=True):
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
        with job.scenario.engine.query() as query:
            plan = job.scenario.measured_method(algorithm).plan
            load_targets(
                query.scratch, plan, targets.side.snaps, first, ranks, entries[used], pinned(loads)
            )

    def _add_doubtful(self, demand: Demand, rows: range, columns: range) -> Array:
        """Route the cells that a changing rule bears on, and return their places in the block."""
        origins = self._origins.part(rows)
        targets = self._targets.part(columns)
        amounts = demand(rows, columns)
        cells = np.flatnonzero(
            matrix.in_doubt(self._job, origins, targets, self._workers) & (amounts > 0)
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
            if route := route_or_none(self._job, *ends):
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
    job: Job, algorithm: str, origins: Side, amounts: Array, shared: tuple[Side, Buckets]
) -> tuple[Loads, Trips]:
    """The loads, and the demand that found no route."""
    targets, buckets = shared
    loads, is_routed = _no_loads(job, algorithm, len(buckets.costs)), np.zeros(amounts.shape, bool)
    with job.scenario.engine.query() as query:
        load_rows(
            query.scratch, job.scenario.measured_method(algorithm).plan, pinned(origins),
            pinned(targets), pinned(buckets), np.empty(len(targets.snaps), BEST), amounts,
            pinned(loads), is_routed,
        )  # fmt: skip
    failed = np.nonzero(~is_routed & (amounts > 0))
    return loads, Trips(failed[0], failed[1], amounts[failed])


def load_trip_block(
    job: Job, algorithm: str, snaps: Array, amounts: Array
) -> tuple[Array, Array, Array]:
    """The edges that are used, their loads, and whether each trip has a route."""
    loads = np.zeros(len(job.scenario.weights.edge))
    with job.scenario.engine.query() as query:
        weights = query.load(job.scenario.method(algorithm), snaps, job.limit_m, amounts, loads)
    used = np.flatnonzero(loads)
    return used, loads[used], weights < INFINITY


def _no_loads(job: Job, algorithm: str, entry_count: int) -> Loads:
    hierarchy = job.scenario.measured_method(algorithm).searcher
    sizes = len(job.scenario.weights.edge), len(hierarchy.other), entry_count, len(hierarchy.rank)
    return Loads._make(map(np.zeros, sizes))
