"""All trips between two sides that take no longer than some time, in blocks."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from routing.analysis.bounded import Group
from routing.analysis.lanes import MAX_LANES, Ways
from routing.analysis.meeting import PAIR, Anchored
from routing.analysis.tables import Table, fill_table
from routing.arrays import Array
from routing.jit import pinned
from routing.progress import progress
from routing.query import matrix
from routing.query.job import Job
from routing.query.located import Located, Side, ranges
from routing.query.rows import Cells
from routing.query.workers import Threads
from routing.results.trips import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED
from routing.search.bounds import BACKWARD, FORWARD
from routing.sphere import hilbert_order

_SAMPLES, _LEAST_BLOCK, _MOST_BLOCK, _BLOCKS_PER_THREAD = 4, 64, 2048, 6
_TARGETS_PER_PASS = 20_000
# Efforts, counted in the states that a plain search would settle: of a row and a cell of a matrix
# in a hierarchy, and of one more lane of a state.
_STATES_PER_ROW, _STATES_PER_CELL, _STATES_PER_LANE = 400, 0.6, 0.12


class TripTable(NamedTuple):
    """Some trips, in rows of lanes. One that is not in time may be inexact, or take for ever."""

    side: int
    """Of the lanes: FORWARD if they are origins."""
    lanes: Array
    """The `Side.numbers` of their ends, like `rows`."""
    rows: Array
    ways: Ways


class Collector(Protocol):
    """Reduces trips as they are found. It travels to the workers, and so does what it gives."""

    @property
    def needs_lengths(self) -> bool: ...

    def __call__(self, tables: Iterator[TripTable]) -> Any:
        """Each table is overwritten by the next."""


def collect_within(
    job: Job,
    origins: Located,
    targets: Located,
    limit_s: float,
    collector: Collector,
    workers: Threads,
) -> Iterator[Any]:
    """What the collector makes of each block. No trip passes through a restricted road."""
    job.scenario.require_durations()
    side = FORWARD if len(origins) <= len(targets) else BACKWARD
    searched, others = (origins, targets) if side == FORWARD else (targets, origins)
    if not len(searched):
        return
    shared = anchored(job, 1 - side, others.side), collector
    snaps = searched.side.snaps[: len(searched)]
    order = hilbert_order(np.column_stack([snaps["road_lat"], snaps["road_lon"]]))
    if first_change_s(job) <= limit_s or _repays_hierarchy(
        job, side, searched, order, shared[0], limit_s
    ):
        for pairs in all_pairs(job, origins, targets, workers):
            in_time = pairs[(pairs["duration"] <= limit_s) & (pairs["penalties"] == 0)]
            yield collector(iter([_as_table(in_time, job.scenario.weights.per_cost)]))
        return

    size = np.clip(
        len(order) // (_BLOCKS_PER_THREAD * workers.thread_count), _LEAST_BLOCK, _MOST_BLOCK
    )
    parts, handle = np.split(order, range(size, len(order), size)), workers.share(shared)
    blocks = ((side, searched.part(part).side, limit_s, handle) for part in parts)
    with progress("Routing", len(order)) as advance:
        for part, collected in zip(parts, workers.map(collect_block, job, blocks), strict=True):
            yield collected
            advance(len(part))


def collect_block(
    job: Job, side: int, searched: Side, limit_s: float, shared: tuple[Anchored, Collector]
) -> Any:
    others, collector = shared
    tables = _tables(job, side, searched, others, limit_s, collector.needs_lengths)
    return collector(trips for trips, _ in tables)


def anchored(job: Job, side: int, ends: Side) -> Anchored:
    seeds = matrix.entries(job, "bidirectional", side, ends.snaps, 0)
    return Anchored.of(job.scenario.network, ends, seeds, job.connectors)


def all_pairs(job: Job, origins: Located, targets: Located, workers: Threads) -> Iterator[Array]:
    """The blocks of their matrix, as PAIRs. One that has no route costs NaN."""
    for columns in ranges(len(targets), _TARGETS_PER_PASS):
        some = targets.part(columns)
        for rows, cells in matrix.blocks(job, origins, some, workers):
            yield _as_pairs(cells, origins.part(rows).side, some.side)


def first_change_s(job: Job) -> float:
    """How long after the departure the weights stop being true."""
    if job.departure is None:
        return np.inf
    return job.scenario.engine.timetable.first_change_s(job.departure)


def _as_pairs(cells: Cells, origins: Side, targets: Side) -> Array:
    pairs = np.empty(cells.remarks.shape, PAIR)
    pairs["cost"], pairs["length"], pairs["duration"] = cells.figures
    pairs["penalties"] = cells.remarks & RESTRICTED > 0
    own, moved = origins.numbers[: len(origins.moved), None], origins.numbers[origins.moved, None]
    pairs["origin"] = np.where(cells.remarks & ORIGIN_MOVED, moved, own)
    own, moved = targets.numbers[: len(targets.moved)], targets.numbers[targets.moved]
    pairs["target"] = np.where(cells.remarks & TARGET_MOVED, moved, own)
    return pairs


def _as_table(pairs: Array, weight_per_cost: float) -> TripTable:
    """An end that moves for some trips gets a second row or lane."""
    (lanes, origins), (rows, targets) = map(pd.factorize, (pairs["origin"], pairs["target"]))
    size, cells = len(origins) * len(targets), rows * len(origins) + lanes
    ways = Ways(np.zeros(size, np.int64), np.full(size, np.inf), np.zeros(size))
    ways.cost[cells] = np.rint(pairs["cost"] * weight_per_cost)
    ways.duration[cells], ways.length[cells] = pairs["duration"], pairs["length"]
    return TripTable(FORWARD, origins.astype(np.int64), targets.astype(np.int64), ways)


def _tables(
    job: Job, side: int, searched: Side, others: Anchored, limit_s: float, has_lengths: bool
) -> Generator[tuple[TripTable, int], None, None]:
    """The trips of each group of ends, and how many states its search reached."""
    plan, done = job.scenario.method("bidirectional").plan, 0
    group = Group.of(job.scenario.network.turns.state_count, has_lengths)
    table = Table.of(others, has_lengths)
    fixed = pinned(searched), pinned(others), pinned(group), pinned(table)
    with job.scenario.engine.query() as query:
        while done < len(searched.moved):
            done, width, row_count, state_count = fill_table(
                query.scratch, plan, side, *fixed, done, limit_s, job.connectors
            )
            lanes = searched.numbers[group.snaps[:width]]
            rows = others.side.numbers.take(table.snaps[:row_count])
            ways = Ways(*(figure[: width * row_count] for figure in table.trips))
            yield TripTable(side, lanes, rows, ways), state_count


def _repays_hierarchy(
    job: Job, side: int, searched: Located, order: Array, others: Anchored, limit_s: float
) -> bool:
    """Whether searches get so far that whole rows of a matrix are quicker. A few are tried."""
    if len(searched) <= 4 * _SAMPLES:
        return False
    efforts = []
    for start in np.linspace(0, len(order), _SAMPLES, endpoint=False).astype(int):
        some = searched.part(order[start : start + MAX_LANES]).side
        with closing(_tables(job, side, some, others, limit_s, False)) as tables:
            trips, state_count = next(tables)
        efforts.append(state_count * (1 / len(trips.lanes) + _STATES_PER_LANE))
    by_search = float(np.mean(efforts)) * len(searched)
    other_count = len(others.side.moved)
    by_rows = (
        _STATES_PER_ROW * (len(searched) + other_count)
        + _STATES_PER_CELL * len(searched) * other_count
    )
    return job.scenario.repays_hierarchy(by_search - by_rows)
