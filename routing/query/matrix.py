"""Trips from every origin to every target."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from routing.arrays import Array
from routing.errors import InputError
from routing.jit import pinned
from routing.progress import notice, progress
from routing.query import locations
from routing.query.job import Job
from routing.query.points import Points, as_rows, ids_of
from routing.query.rows import Cells, Side, answer_rows, write_entries
from routing.query.trip import figures_of, route_or_none
from routing.query.workers import Threads
from routing.results.matrix import Matrix
from routing.results.trips import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED, Ends
from routing.search.bounds import BACKWARD, FORWARD
from routing.search.buckets import BEST, Buckets
from routing.search.graph import SEED

MAX_CELLS = 100_000_000  # 2.5 GB
MAX_TARGETS = 200_000

_CELLS_PER_BLOCK = 100_000
_SNAPS_PER_BLOCK, _CLIMBS_PER_BLOCK, _TREES_PER_BLOCK = 4096, 256, 8
_ENTRIES_PER_CLIMB = 200  # a first guess


@dataclass(frozen=True)
class _Located:
    side: Side
    ends: Ends

    def __len__(self) -> int:
        return len(self.side.moved)

    def part(self, rows: range) -> Side:
        snaps, moved = self.side
        own, elsewhere = np.arange(len(rows)), moved[rows.start : rows.stop]
        movable = np.flatnonzero(elsewhere != rows.start + own)
        own[movable] = len(rows) + np.arange(len(movable))
        return Side(snaps.take(np.append(rows, elsewhere[movable]).astype(int)), own)


def matrix(job: Job, origins: Any, targets: Any, workers: Threads) -> Matrix:
    rows = _rows(origins, targets)
    shape = len(rows[0]), len(rows[1])
    try:
        if shape[0] * shape[1] > MAX_CELLS:
            raise MemoryError
        cells = _blank_cells(*shape)
    except MemoryError:
        raise InputError(
            f"A matrix of {shape[0]:,} x {shape[1]:,} needs {shape[0] * shape[1] * 25e-9:,.1f} GB, "
            f"and the limit is {MAX_CELLS:,} cells or this machine's memory. Stream it with "
            "Router.matrix_blocks or `routing matrix`."
        ) from None
    sides = _locate(job, origins, targets, rows)
    for part, block in _blocks(job, *sides, workers):
        cells.figures[:, part.start : part.stop], cells.remarks[part.start : part.stop] = block
    return _result(job, cells, range(shape[0]), *sides)


def matrix_blocks(job: Job, origins: Any, targets: Any, workers: Threads) -> Iterator[Matrix]:
    sides = _locate(job, origins, targets, _rows(origins, targets))
    return (_result(job, cells, part, *sides) for part, cells in _blocks(job, *sides, workers))


def _result(job: Job, cells: Cells, rows: range, origins: _Located, targets: _Located) -> Matrix:
    cost, distance_m, duration_s = cells.figures
    return Matrix(
        cost, distance_m, duration_s, rows, cells.remarks,
        (origins.ends, targets.ends), (origins.side.moved, targets.side.moved),
        job.scenario.weights.has_closures,
    )  # fmt: skip


def _rows(origins: Any, targets: Any) -> list[Any]:
    sides = [as_rows(origins)]
    sides.append(sides[0] if targets is None or targets is origins else as_rows(targets))
    if len(sides[1]) > MAX_TARGETS:
        raise InputError(
            f"A matrix may have {MAX_TARGETS:,} targets, not {len(sides[1]):,}. Split them."
        )
    return sides


def _locate(job: Job, origins: Any, targets: Any, rows: list[Any]) -> tuple[_Located, _Located]:
    first = _located(job, rows[0], ids_of(origins))
    second = first if rows[1] is rows[0] else _located(job, rows[1], ids_of(targets))
    if errors := first.ends.errors or second.ends.errors:
        notice(f"Not every location is on the network. The first: {errors[min(errors)]}")
    return first, second


def _located(job: Job, rows: Any, ids: Any) -> _Located:
    points = Points.of(job.scenario.engine, rows)
    snaps, count = points.questions, len(points)
    blocks = ((snaps[at : at + _SNAPS_PER_BLOCK],) for at in range(0, count, _SNAPS_PER_BLOCK))
    list(Threads().map(locations.place, job, blocks))
    cut_off = np.flatnonzero(snaps["cut_off"])
    elsewhere = locations.place(job, snaps[cut_off], moves=True)
    can_move = elsewhere["cut_off"] == 0
    moved, movable = np.arange(count), cut_off[can_move]
    moved[movable] = count + np.arange(len(movable))
    if len(movable):
        snaps = np.concatenate([snaps, elsewhere[can_move]])
    ends = points.ends(job, snaps, np.append(np.arange(count), movable), ids)
    return _Located(Side(snaps, moved), ends)


def _blocks(
    job: Job, origins: _Located, targets: _Located, workers: Threads
) -> Iterator[tuple[range, Cells]]:
    with progress("Routing", len(origins)) as advance:
        for rows, cells in _searched(job, origins, targets, workers):
            if job.departure:
                _mind_the_time(job, cells, rows, origins, targets, workers)
            yield rows, cells
            advance(len(rows))


def _searched(
    job: Job, origins: _Located, targets: _Located, workers: Threads
) -> Iterator[tuple[range, Cells]]:
    method = job.scenario.method_for_rows(len(origins), len(targets))
    if method.climbs or len(origins) <= len(targets):
        most_rows = max(1, _CELLS_PER_BLOCK // max(1, len(targets)))
        size = min(most_rows, _CLIMBS_PER_BLOCK if method.climbs else _TREES_PER_BLOCK)
        return _sweep(job, method.name, FORWARD, origins, size, targets.side, workers)
    # A tree costs the same whatever it finds, so grow them from the shorter side.
    return _tall_blocks(job, method.name, origins, targets, workers)


def _mind_the_time(
    job: Job, cells: Cells, rows: range, origins: _Located, targets: _Located, workers: Threads
) -> None:
    """Correct the trips that a rule which changes on the way bears on."""
    from routing.query.departure import doubtful

    def costs(own: Job) -> Array:
        blocks = _searched(own, _Located(origins.part(rows), origins.ends), targets, workers)
        return np.concatenate([block.figures[0] for _, block in blocks])

    for row, column in np.argwhere(
        doubtful(job, cells.figures[0], cells.figures[2], costs)
    ).tolist():
        route = route_or_none(job, origins.ends.location(rows[row]), targets.ends.location(column))
        cells.figures[:, row, column] = figures_of(route)
        cells.remarks[row, column] &= ORIGIN_MOVED | TARGET_MOVED
        cells.remarks[row, column] |= RESTRICTED * bool(route and route.restricted)


def _tall_blocks(
    job: Job, algorithm: str, origins: _Located, targets: _Located, workers: Threads
) -> Iterator[tuple[range, Cells]]:
    for rows in _ranges(len(origins), max(1, MAX_CELLS // 20 // max(1, len(targets)))):
        cells = _blank_cells(len(rows), len(targets))
        for columns, block in _sweep(
            job, algorithm, BACKWARD, targets, 1, origins.part(rows), workers
        ):
            cells.figures[:, :, columns.start] = block.figures[:, 0]
            cells.remarks[:, columns.start] = block.remarks[0]
        yield rows, cells


def _sweep(
    job: Job,
    algorithm: str,
    side: int,
    searched: _Located,
    block_size: int,
    others: Side,
    workers: Threads,
) -> Iterator[tuple[range, Cells]]:
    """Search from each end of one side, in blocks, against the buckets of the other."""
    starts = range(0, max(1, len(others.snaps)), _CLIMBS_PER_BLOCK)
    chunks = ((algorithm, 1 - side, others.snaps[at : at + _CLIMBS_PER_BLOCK], at) for at in starts)
    shared = workers.share((others, Buckets.of(list(Threads().map(_entries, job, chunks)))))
    parts = _ranges(len(searched), block_size)
    blocks = ((algorithm, side, searched.part(rows), shared) for rows in parts)
    return zip(parts, workers.map(answer_block, job, blocks), strict=True)


def _entries(job: Job, algorithm: str, side: int, snaps: Array, first_end: int) -> Array:
    method, count = job.scenario.measured_method(algorithm), len(snaps)
    count *= _ENTRIES_PER_CLIMB if method.climbs else 2
    with job.scenario.engine.query() as query:
        while True:
            entries = np.empty(count, SEED)
            count = write_entries(query.scratch, method.plan, side, snaps, first_end, entries)
            if count <= len(entries):
                return entries[:count]


def answer_block(
    job: Job, algorithm: str, side: int, searched: Side, shared: tuple[Side, Buckets]
) -> Cells:
    others, buckets = shared
    cells, best = (
        _blank_cells(len(searched.moved), len(others.moved)),
        np.empty(len(others.snaps), BEST),
    )
    with job.scenario.engine.query() as query:
        answer_rows(
            query.scratch, job.scenario.measured_method(algorithm).plan, side, pinned(searched),
            pinned(others), pinned(buckets), job.connectors, best, pinned(cells),
        )  # fmt: skip
    return cells


def _blank_cells(row_count: int, column_count: int) -> Cells:
    return Cells(
        np.empty((3, row_count, column_count)), np.empty((row_count, column_count), np.uint8)
    )


def _ranges(count: int, size: int) -> list[range]:
    return [range(count)[start : start + size] for start in range(0, count, size)]
