"""The trips from every row of one table to every row of another, written as they are found."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from routing.cli.table_jobs import common
from routing.cli.table_jobs.common import MEASURES, Routing, Setup, Tally
from routing.errors import InputError, one_of
from routing.io.tables.cells import Block, Part
from routing.io.tables.columns import ORIGIN, TARGET, Columns, End
from routing.io.tables.locating import Located
from routing.io.tables.place_tables import Places, open_places
from routing.io.tables.reading import MAX_COLUMNS, Chunk, Table
from routing.io.tables.writing import TABLE_FORMATS, XLSX, appended, write_table
from routing.io.tables.xlsx_output import require_room
from routing.services.matrix.service import MAX_TARGETS
from routing.support.arrays import Array
from routing.support.progress import notice, progress

_ORIGINS_PER_CHUNK = 50_000
_CELLS_PER_WRITE = 2_000_000


class _Side(NamedTuple):
    """Some origins, or all targets."""

    cells: pa.Table
    """The user's columns, and what was matched."""
    located: Located


def run_matrix(
    origins: Places,
    targets: Places | None,
    setup: Setup,
    wide: str | None,
    max_minutes: float | None = None,
) -> None:
    """Without `targets`, the origins are the targets too. `wide` names the measure for a grid."""
    wide = wide if wide is None else one_of("measure", wide, MEASURES)
    if wide and max_minutes is not None:
        raise InputError("--max-minutes gives a row for each trip, and no grid. Leave out --wide.")
    suffix = setup.checked_format(TABLE_FORMATS, origins.source, (targets or origins).source)
    tally = Tally()
    with ExitStack() as stack:
        origin_table = stack.enter_context(open_places(origins, ORIGIN, setup.load))
        target_table = origin_table
        if targets:
            target_table = stack.enter_context(open_places(targets, TARGET, setup.load))
        all_targets = _all_targets(target_table, wide)
        if suffix == XLSX and not wide and not targets and max_minutes is None:
            require_room(len(all_targets.cells) ** 2)

        routing = stack.enter_context(setup.started())
        from_columns, to_columns = (
            routing.locator.checked(table, table.layout) for table in (origin_table, target_table)
        )
        common.announce(ORIGIN, from_columns, origin_table.schema.names)
        common.announce(TARGET, to_columns, target_table.schema.names)
        is_long = wide is None
        columns = _side(routing, all_targets, to_columns, TARGET, is_long)
        if targets:  # or else they are counted as origins
            tally.count_matches([columns.located])
            if wide:
                for row, text in columns.located.notices.items():
                    notice(f"Target {row + 1}: {text}")
        chunks = origin_table.chunks(_ORIGINS_PER_CHUNK) if targets else [all_targets]
        rows = (_side(routing, chunk, from_columns, ORIGIN, is_long) for chunk in chunks)
        with progress("Routing", origin_table.row_estimate) as advance:
            if max_minutes is None:
                answered = _answered(routing, rows, columns, wide, tally, advance)
            else:
                answered = _within(routing, rows, columns, max_minutes, tally, advance)
            write_table(setup.output, answered, setup.delimiter)
    tally.report("Pairs", setup.output)


def _all_targets(table: Table[Columns], wide: str | None) -> Chunk:
    refusal = (
        f"A matrix may have {MAX_TARGETS:,} targets, or {MAX_COLUMNS:,} with --wide, and "
        "this one has more. Split them, or make the longer table the origins."
    )
    return table.whole(MAX_COLUMNS if wide else MAX_TARGETS, refusal)


def _side(routing: Routing, chunk: Chunk, columns: Columns, end: End, is_long: bool) -> _Side:
    if not len(chunk.cells):
        raise InputError(f"There are no {end.name}s below the header. Add some rows.")
    cells = chunk.cells.replace_schema_metadata()
    if is_long:
        cells = cells.rename_columns([f"{end.name}_{name}" for name in cells.column_names])
    located = routing.locator.locate(chunk, columns, end)
    added = dict(located.matches)
    if added and not is_long:  # a grid has no cell for a reason
        notices = map(located.notices.get, range(len(cells)))
        added[f"{end.name}_notices"] = pa.array(notices, pa.string())
    return _Side(appended(cells, added), located)


def _answered(
    routing: Routing,
    origin_chunks: Iterable[_Side],
    targets: _Side,
    wide: str | None,
    tally: Tally,
    advance: Callable[[float], None],
) -> Iterator[Block]:
    for origins in origin_chunks:
        tally.count_matches([origins.located])
        blocks = routing.router.matrix_blocks(
            origins.located.locations, targets.located.locations, **routing.options
        )
        for block in blocks:
            trips = block.to_frame()
            tally.count_trips(trips)
            cells = origins.cells.slice(block.rows.start, len(block.rows))
            if wide:
                values = [routing.measure(wide, column) for column in getattr(block, wide).T]
                yield [Part(_grid(cells, targets.cells, values))]
            else:
                pairs = np.divmod(np.arange(len(trips)), len(targets.cells))
                yield from _pairs(routing, cells, targets.cells, trips, pairs)
        advance(len(origins.cells))


def _within(
    routing: Routing,
    origin_chunks: Iterable[_Side],
    targets: _Side,
    max_minutes: float,
    tally: Tally,
    advance: Callable[[float], None],
) -> Iterator[Block]:
    for origins in origin_chunks:
        tally.count_matches([origins.located])
        locations = origins.located.locations, targets.located.locations
        trips = routing.router.matrix(*locations, max_minutes=max_minutes, **routing.options)
        tally.count_trips(trips)
        pairs = trips["origin"].to_numpy(), trips["target"].to_numpy()
        yield from _pairs(routing, origins.cells, targets.cells, trips, pairs)
        advance(len(origins.cells))


def _pairs(
    routing: Routing, origins: pa.Table, targets: pa.Table, trips: Any, rows: tuple[Array, Array]
) -> Iterator[Block]:
    """`rows` are those of each trip's origin and target. No trips still give a header."""
    numbers = pa.table(routing.numbers(trips))
    # Even a million trips have few reasons, and the status goes with the reason.
    case, reasons = trips["reason"].factorize()
    examples = np.empty(len(reasons), int)
    examples[case] = np.arange(len(case))
    verdicts = pa.table(common.verdicts(trips.iloc[examples]))
    tables = origins, targets, numbers, verdicts
    size = _CELLS_PER_WRITE // sum(table.num_columns for table in tables)
    for start in range(0, max(1, len(numbers)), size):
        origin, target = (own[start : start + size] for own in rows)
        yield [
            Part(origins, origin),
            Part(targets, target),
            Part(numbers.slice(start, size)),
            Part(verdicts, case[start : start + size]),
        ]


def _grid(origins: pa.Table, targets: pa.Table, columns: list[pa.Array]) -> pa.Table:
    """A column for each target, headed by its first cell."""
    headings = ["" if cell is None else str(cell) for cell in targets[0].to_pylist()]
    return pa.table(origins.columns + columns, origins.column_names + headings)
