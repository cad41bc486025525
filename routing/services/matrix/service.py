"""The whole matrix, at once or a few rows at a time. Its reducer is the driver's `AllTrips`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError
from routing.services.assumptions import LazyNotices, speed_notices
from routing.services.matrix.result import Matrix
from routing.services.timed_rule_check import TimedRuleCheck, all_trips, longest
from routing.snapping.snapped_points import SnappedPoints, rows_of_both, snap_both
from routing.support.arrays import Array
from routing.trips.many_to_many.all_trips import BYTES_PER_CELL, AllTrips, Cells
from routing.trips.many_to_many.driver import fill_cells, many_to_many

MAX_CELLS = 100_000_000
MAX_TARGETS = 10_000_000


def matrix(context: QueryContext, origins: Any, targets: Any, executor: ThreadExecutor) -> Matrix:
    rows = _checked_rows(origins, targets)
    cells = _empty_cells(context, len(rows[0]), len(rows[1]))
    origin_points, target_points = snap_both(context, origins, targets, rows)
    fill_cells(cells, context, origin_points, target_points, executor)
    return _result(matrix_check(context, origin_points, target_points), cells, 0)


def matrix_blocks(
    context: QueryContext, origins: Any, targets: Any, executor: ThreadExecutor
) -> Iterator[Matrix]:
    """Bad input is refused at once, and the searches run as the blocks are asked for."""
    points = snap_both(context, origins, targets, _checked_rows(origins, targets))
    return _whole_rows(context, *points, executor)


def _whole_rows(
    context: QueryContext, origins: SnappedPoints, targets: SnappedPoints, executor: ThreadExecutor
) -> Iterator[Matrix]:
    check = matrix_check(context, origins, targets)
    if len(origins) and not len(targets):
        yield _result(check, Cells.empty(context, len(origins), 0), 0)
    for batch in many_to_many(context, origins, targets, AllTrips(), executor):
        first_row, columns = batch.origins.points.item(0), batch.targets.points
        if len(columns) == len(targets):
            (cells,) = batch.values
        else:
            # Searches from the targets give the same rows one column after the other.
            if columns[0] == 0:
                cells = Cells.empty(context, batch.origins.row_count, len(targets))
            cells.paste(0, columns[0], *batch.values)
        if columns[-1] == len(targets) - 1:
            yield _result(check, cells, first_row)


def matrix_check(
    context: QueryContext, origins: SnappedPoints, targets: SnappedPoints
) -> TimedRuleCheck:
    """Tells whether timed rules bear on the costs or the durations of these trips."""

    def figures_of(rules: QueryContext, some_origins: SnappedPoints) -> Array:
        cost, _, duration_s = all_trips(rules, some_origins, targets).figures
        return np.hstack([cost, duration_s])

    return TimedRuleCheck(context, origins, targets, figures_of)


def _result(check: TimedRuleCheck, cells: Cells, first_row: int) -> Matrix:
    cost, distance_m, duration_s = cells.figures
    rows, scenario = range(first_row, first_row + len(cost)), check.context.scenario
    assumptions = LazyNotices(
        lambda: check.notices(longest(duration_s)) + speed_notices(check.context.network_view)
    )
    ends, has_closures = (check.origins, check.targets), scenario.weights.has_closures
    return Matrix(cost, distance_m, duration_s, rows, cells.flags, *ends, has_closures, assumptions)


def _checked_rows(origins: Any, targets: Any) -> tuple[Any, Any]:
    origin_rows, target_rows = rows_of_both(origins, targets)
    if len(target_rows) > MAX_TARGETS:
        raise InputError(
            f"A matrix may have {MAX_TARGETS:,} targets, not {len(target_rows):,}.", "Split them."
        )
    return origin_rows, target_rows


def _empty_cells(context: QueryContext, row_count: int, column_count: int) -> Cells:
    size_gb = row_count * column_count * BYTES_PER_CELL / 1e9
    too_large = InputError(
        f"A matrix of {row_count:,} x {column_count:,} needs {size_gb:,.1f} GB, and the limit is "
        f"{MAX_CELLS:,} cells or this machine's memory.",
        "Stream it with Router.matrix_blocks or `routing matrix`.",
    )
    if row_count * column_count > MAX_CELLS:
        raise too_large
    try:
        return Cells.empty(context, row_count, column_count)
    except MemoryError:
        raise too_large from None
