"""Trips from every origin to every target."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError
from routing.search.graph import SEED
from routing.search.heuristics import BACKWARD, FORWARD
from routing.search.hierarchy.buckets import BEST, Buckets
from routing.services.matrix.result import Matrix
from routing.services.route.service import figures_of, route_or_none
from routing.snapping.snapped_points import Located, Side, both_rows, locate, ranges
from routing.support.arrays import Array
from routing.support.jit import pinned
from routing.support.progress import progress
from routing.trips.rows import Cells, answer_rows, write_entries
from routing.trips.trip_table import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED

MAX_CELLS = 100_000_000  # 2.5 GB
MAX_TARGETS = 200_000

_CELLS_PER_BLOCK, _TARGETS_PER_PASS = 100_000, 20_000
_CLIMBS_PER_BLOCK, _TREES_PER_BLOCK = 256, 8
_ENTRIES_PER_CLIMB = 200  # a first guess


def matrix(context: QueryContext, origins: Any, targets: Any, workers: ThreadExecutor) -> Matrix:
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
    sides = locate(context, origins, targets, rows)
    for part, block in blocks(context, *sides, workers):
        cells.figures[:, part.start : part.stop], cells.remarks[part.start : part.stop] = block
    return _result(context, cells, range(shape[0]), *sides)


def matrix_blocks(
    context: QueryContext, origins: Any, targets: Any, workers: ThreadExecutor
) -> Iterator[Matrix]:
    sides = locate(context, origins, targets, _rows(origins, targets))
    return (
        _result(context, cells, part, *sides) for part, cells in blocks(context, *sides, workers)
    )


def _result(
    context: QueryContext, cells: Cells, rows: range, origins: Located, targets: Located
) -> Matrix:
    cost, distance_m, duration_s = cells.figures
    return Matrix(
        cost, distance_m, duration_s, rows, cells.remarks,
        (origins.ends, targets.ends), (origins.side.moved, targets.side.moved),
        context.scenario.weights.has_closures,
    )  # fmt: skip


def _rows(origins: Any, targets: Any) -> tuple[Any, Any]:
    rows = both_rows(origins, targets)
    if len(rows[1]) > MAX_TARGETS:
        raise InputError(
            f"A matrix may have {MAX_TARGETS:,} targets, not {len(rows[1]):,}. Split them."
        )
    return rows


def target_passes(count: int) -> list[range]:
    """For a caller that needs no whole rows: so many targets at a time keep the buckets small."""
    return ranges(count, _TARGETS_PER_PASS)


def blocks(
    context: QueryContext, origins: Located, targets: Located, workers: ThreadExecutor
) -> Iterator[tuple[range, Cells]]:
    with progress("Routing", len(origins)) as advance:
        for rows, cells in _searched(context, origins, targets, workers):
            if context.departure:
                _mind_the_time(context, cells, rows, origins, targets, workers)
            yield rows, cells
            advance(len(rows))


def _searched(
    context: QueryContext, origins: Located, targets: Located, workers: ThreadExecutor
) -> Iterator[tuple[range, Cells]]:
    method = context.scenario.method_for_rows(len(origins), len(targets))
    if method.uses_hierarchy or len(origins) <= len(targets):
        most_rows = max(1, _CELLS_PER_BLOCK // max(1, len(targets)))
        size = min(most_rows, _CLIMBS_PER_BLOCK if method.uses_hierarchy else _TREES_PER_BLOCK)
        return _sweep(context, method.name, FORWARD, origins, size, targets.side, workers)
    # A tree costs the same whatever it finds, so grow them from the shorter side.
    return _tall_blocks(context, method.name, origins, targets, workers)


def _mind_the_time(
    context: QueryContext,
    cells: Cells,
    rows: range,
    origins: Located,
    targets: Located,
    workers: ThreadExecutor,
) -> None:
    """Correct the trips that a rule which changes on the way bears on."""
    origins = origins.part(rows)
    for row, column in np.argwhere(
        in_doubt(context, origins, targets, workers, cells.figures)
    ).tolist():
        route = route_or_none(context, origins.location(row), targets.location(column))
        cells.figures[:, row, column] = figures_of(route)
        cells.remarks[row, column] &= ORIGIN_MOVED | TARGET_MOVED
        cells.remarks[row, column] |= RESTRICTED * bool(route and route.restricted)


def in_doubt(
    context: QueryContext,
    origins: Located,
    targets: Located,
    workers: ThreadExecutor,
    known: Array | None = None,
) -> Array:
    """The `needs_time_check` cells. `known` are their figures under the rules at departure."""
    from routing.trips.timed_rules import needs_time_check

    def figures(own: QueryContext) -> Array:
        return np.hstack([cells.figures for _, cells in _searched(own, origins, targets, workers)])

    cost, _, duration_s = figures(context) if known is None else known
    return needs_time_check(context, cost, duration_s, lambda own: figures(own)[0])


def _tall_blocks(
    context: QueryContext,
    algorithm: str,
    origins: Located,
    targets: Located,
    workers: ThreadExecutor,
) -> Iterator[tuple[range, Cells]]:
    for rows in ranges(len(origins), max(1, MAX_CELLS // 20 // max(1, len(targets)))):
        cells = _blank_cells(len(rows), len(targets))
        for columns, block in _sweep(
            context, algorithm, BACKWARD, targets, 1, origins.part(rows).side, workers
        ):
            cells.figures[:, :, columns.start] = block.figures[:, 0]
            cells.remarks[:, columns.start] = block.remarks[0]
        yield rows, cells


def _sweep(
    context: QueryContext,
    algorithm: str,
    side: int,
    searched: Located,
    block_size: int,
    others: Side,
    workers: ThreadExecutor,
) -> Iterator[tuple[range, Cells]]:
    """Search from each end of one side, in blocks, against the buckets of the other."""
    shared = workers.share((others, buckets_of(context, algorithm, 1 - side, others)))
    parts = ranges(len(searched), block_size)
    tasks = ((algorithm, side, searched.part(rows).side, shared) for rows in parts)
    return zip(parts, workers.map(answer_block, context, tasks), strict=True)


def buckets_of(context: QueryContext, algorithm: str, side: int, ends: Side) -> Buckets:
    starts = range(0, max(1, len(ends.snaps)), _CLIMBS_PER_BLOCK)
    chunks = ((algorithm, side, ends.snaps[at : at + _CLIMBS_PER_BLOCK], at) for at in starts)
    return Buckets.of(list(ThreadExecutor().map(entries, context, chunks)))


def entries(
    context: QueryContext, algorithm: str, side: int, snaps: Array, first_end: int
) -> Array:
    method, count = context.scenario.measured_method(algorithm), len(snaps)
    count *= _ENTRIES_PER_CLIMB if method.uses_hierarchy else 2
    with context.scenario.engine.workspace() as query:
        while True:
            found = np.empty(count, SEED)
            count = write_entries(query.scratch, method.plan, side, snaps, first_end, found)
            if count <= len(found):
                return found[:count]


def answer_block(
    context: QueryContext, algorithm: str, side: int, searched: Side, shared: tuple[Side, Buckets]
) -> Cells:
    others, buckets = shared
    cells = _blank_cells(len(searched.moved), len(others.moved))
    best = np.empty(len(others.snaps), BEST)
    with context.scenario.engine.workspace() as query:
        answer_rows(
            query.scratch, context.scenario.measured_method(algorithm).plan, side, pinned(searched),
            pinned(others), pinned(buckets), context.connectors, best, pinned(cells),
        )  # fmt: skip
    return cells


def _blank_cells(row_count: int, column_count: int) -> Cells:
    return Cells(
        np.empty((3, row_count, column_count)), np.empty((row_count, column_count), np.uint8)
    )
