"""The reducer that keeps the figures of every trip, as a matrix."""

import math
from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.search.graph import INFINITY
from routing.support.arrays import Array
from routing.support.jit import unsigned
from routing.trips.many_to_many.blocks import MOVED, Block
from routing.trips.many_to_many.reducer import Reducer, add_trip

# The bits of `Cells.flags`.
ORIGIN_MOVED, TARGET_MOVED, RESTRICTED, ARRIVES_EARLY = 1, 2, 4, 8

BYTES_PER_CELL = 25


class Cells(NamedTuple):
    """A row for each origin, and a column for each target."""

    figures: Array
    """Three planes: cost, length and duration, with NaN where there is no route."""
    flags: Array
    weight_per_cost: float
    first_row: int = 0
    """Like `first_column`, where the cells of the block that is being written begin."""
    first_column: int = 0

    @classmethod
    def empty(cls, context: QueryContext, row_count: int, column_count: int) -> "Cells":
        return cls(
            np.empty((3, row_count, column_count)),
            np.empty((row_count, column_count), np.uint8),
            context.scenario.weights.per_cost,
        )

    def paste(self, row: int, column: int, cells: "Cells") -> None:
        """Copy a smaller matrix into this one, from a row and a column on."""
        if cells.figures is self.figures:  # That block was written in place.
            return
        row_count, column_count = cells.flags.shape
        rows, columns = slice(row, row + row_count), slice(column, column + column_count)
        self.figures[:, rows, columns], self.flags[rows, columns] = cells.figures, cells.flags


class AllTrips(Reducer):
    """Gives `Cells` for each block. On this machine, blocks can write straight into a matrix."""

    needs_whole_rows = True

    def __init__(self, matrix: Cells | None = None, max_timed_searches: float = math.inf) -> None:
        self.matrix, self.max_timed_searches = matrix, max_timed_searches

    def __reduce__(self) -> tuple[Any, ...]:
        return AllTrips, ()

    def start(self, context: QueryContext, block: Block, max_trips: int, block_input: Any) -> Cells:
        if self.matrix:
            row, column = block.origins.points.item(0), block.targets.points.item(0)
            return self.matrix._replace(first_row=row, first_column=column)
        return Cells.empty(context, block.origins.row_count, block.targets.row_count)

    def finish(self, accumulator: Cells, block: Block) -> Cells:
        return accumulator


@add_trip.register(Cells)
def _write_cell(cells: Cells, block: Block, trip: np.record) -> None:
    origins, targets = block.ends
    origin, target = unsigned(trip.origin), unsigned(trip.target)
    row = unsigned(cells.first_row + origins.rows[origin])
    column = unsigned(cells.first_column + targets.rows[target])
    flags = ORIGIN_MOVED if origins.roles[origin] == MOVED else 0
    flags |= TARGET_MOVED if targets.roles[target] == MOVED else 0
    cost = length = duration = math.nan
    if trip.weight < INFINITY:
        cost, length, duration = trip.weight / cells.weight_per_cost, trip.length, trip.duration
        flags |= RESTRICTED if trip.penalties else 0
    cells.figures[0, row, column] = cost
    cells.figures[1, row, column] = length
    cells.figures[2, row, column] = duration
    cells.flags[row, column] = flags
