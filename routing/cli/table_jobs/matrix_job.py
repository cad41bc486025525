"""The trips from every row of one table to every row of another, written as they are found."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from routing.cli.table_jobs import common
from routing.cli.table_jobs.common import MEASURES, SNAP_DISTANCES, JobContext, JobSetup, JobSummary
from routing.cli.table_jobs.geocoding import GeocodedRows
from routing.cli.table_jobs.place_tables import PlaceSource, open_places
from routing.errors import InputError, one_of
from routing.io.tables.blocks import Block, ColumnGroup, side_by_side
from routing.io.tables.columns import ORIGIN, TARGET, LocationColumns, TripEnd
from routing.io.tables.reading import MAX_COLUMNS, Chunk, OpenTable
from routing.io.tables.writing import TABLE_FORMATS, XLSX, appended
from routing.io.tables.xlsx_output import require_rows_fit
from routing.services.matrix.service import MAX_TARGETS
from routing.support.arrays import Array
from routing.support.progress import notice, progress

_ORIGINS_PER_CHUNK = 50_000
_CELLS_PER_WRITE = 2_000_000


class _MatrixRows(NamedTuple):
    """Some origins, or all targets."""

    cells: pa.Table
    """The user's columns, and what was matched."""
    geocoded: GeocodedRows


def run_matrix(
    origins: PlaceSource,
    targets: PlaceSource | None,
    setup: JobSetup,
    wide: str | None,
    max_minutes: float | None = None,
) -> None:
    """Without `targets`, the origins are the targets too. `wide` names the measure for a grid."""
    wide = wide if wide is None else one_of("measure", wide, MEASURES)
    if wide and max_minutes is not None:
        raise InputError(
            "--max-minutes gives a row for each trip, and no grid.", "Leave out --wide."
        )
    suffix = setup.checked_format(TABLE_FORMATS, origins.file, (targets or origins).file)
    summary = JobSummary()
    with ExitStack() as stack:
        origin_table = stack.enter_context(open_places(origins, ORIGIN, setup.load_router))
        target_table = origin_table
        if targets:
            target_table = stack.enter_context(open_places(targets, TARGET, setup.load_router))
        all_targets = _all_targets(target_table, wide)
        if suffix == XLSX and not wide and not targets and max_minutes is None:
            require_rows_fit(len(all_targets.cells) ** 2)

        job = stack.enter_context(setup.started())
        from_columns, to_columns = (
            job.geocoder.checked_columns(table, table.layout)
            for table in (origin_table, target_table)
        )
        common.announce_columns(ORIGIN, from_columns, origin_table.schema.names)
        common.announce_columns(TARGET, to_columns, target_table.schema.names)
        common.announce_unused_columns(origin_table.schema.names, from_columns)
        if targets:
            common.announce_unused_columns(target_table.schema.names, to_columns)
        is_long = wide is None
        target_rows = _matrix_rows(job, all_targets, to_columns, TARGET, is_long)
        if targets:  # or else they are counted as origins
            summary.count_matches([target_rows.geocoded])
            if wide:
                for row, text in target_rows.geocoded.notices.items():
                    notice(f"Target {row + 1}: {text}")
        chunks = origin_table.chunks(_ORIGINS_PER_CHUNK) if targets else [all_targets]
        origin_chunks = (
            _matrix_rows(job, chunk, from_columns, ORIGIN, is_long) for chunk in chunks
        )
        with progress("Routing", origin_table.row_estimate) as advance:
            if max_minutes is None:
                blocks = _all_pairs(job, origin_chunks, target_rows, wide, summary, advance)
            else:
                blocks = _pairs_within(
                    job, origin_chunks, target_rows, max_minutes, summary, advance
                )
            common.write_blocks(setup, job, blocks, summary)
    summary.report("Pairs", setup.output)


def _all_targets(table: OpenTable[LocationColumns], wide: str | None) -> Chunk:
    too_long = InputError(
        f"A matrix may have {MAX_TARGETS:,} targets, or {MAX_COLUMNS:,} with --wide, and "
        "this one has more.",
        "Split them, or make the longer table the origins.",
    )
    return table.whole(MAX_COLUMNS if wide else MAX_TARGETS, too_long)


def _matrix_rows(
    job: JobContext, chunk: Chunk, columns: LocationColumns, end: TripEnd, is_long: bool
) -> _MatrixRows:
    """`is_long` says that the output has a row for each pair, and is not a grid."""
    if not len(chunk.cells):
        raise InputError(f"There are no {end.name}s below the header.", "Add some rows.")
    cells = chunk.cells.replace_schema_metadata()
    if is_long:
        cells = cells.rename_columns([f"{end.name}_{name}" for name in cells.column_names])
    geocoded = job.geocoder.locate(chunk, columns, end)
    added = dict(geocoded.matches)
    if added and not is_long:  # a grid has no cell for a reason
        notices = map(geocoded.notices.get, range(len(cells)))
        added[f"{end.name}_notices"] = pa.array(notices, pa.string())
    return _MatrixRows(appended(cells, added), geocoded)


def _all_pairs(
    job: JobContext,
    origin_chunks: Iterable[_MatrixRows],
    targets: _MatrixRows,
    wide: str | None,
    summary: JobSummary,
    advance: Callable[[float], None],
) -> Iterator[Block]:
    for origins in origin_chunks:
        summary.count_matches([origins.geocoded])
        blocks = job.router.matrix_blocks(
            origins.geocoded.locations, targets.geocoded.locations, **job.query_keywords
        )
        for block in blocks:
            trips = block.to_frame()
            summary.count_trips(trips)
            summary.add_result(block)
            cells = origins.cells.slice(block.rows.start, len(block.rows))
            if wide:
                values = [job.figure_column(wide, column) for column in getattr(block, wide).T]
                yield [ColumnGroup(_grid(cells, targets.cells, values))]
            else:
                pairs = np.divmod(np.arange(len(trips)), len(targets.cells))
                yield from _pair_blocks(job, cells, targets.cells, trips, pairs)
        advance(len(origins.cells))


def _pairs_within(
    job: JobContext,
    origin_chunks: Iterable[_MatrixRows],
    targets: _MatrixRows,
    max_minutes: float,
    summary: JobSummary,
    advance: Callable[[float], None],
) -> Iterator[Block]:
    for origins in origin_chunks:
        summary.count_matches([origins.geocoded])
        locations = origins.geocoded.locations, targets.geocoded.locations
        trips = job.router.matrix(*locations, max_minutes=max_minutes, **job.query_keywords)
        summary.count_trips(trips)
        summary.add_result(trips)
        pairs = trips["origin"].to_numpy(), trips["target"].to_numpy()
        yield from _pair_blocks(job, origins.cells, targets.cells, trips, pairs)
        advance(len(origins.cells))


def _pair_blocks(
    job: JobContext, origins: pa.Table, targets: pa.Table, trips: Any, rows: tuple[Array, Array]
) -> Iterator[Block]:
    """A row for each trip. `rows` holds each trip's row among the origins and among the targets.

    There is always at least one block, so that a table without trips has its header.
    """
    figures = pa.table(job.figure_columns(trips))
    groups = [ColumnGroup(origins, rows[0]), ColumnGroup(targets, rows[1])]
    groups.append(ColumnGroup(figures.select(MEASURES)))
    # Even a million trips have few distances to the road and few reasons, so each is given once.
    for name in SNAP_DISTANCES:
        encoded = figures[name].combine_chunks().dictionary_encode(null_encoding="encode")
        groups.append(ColumnGroup(pa.table({name: encoded.dictionary}), encoded.indices.to_numpy()))
    reason_codes, reasons = trips["reason"].factorize()
    example_trips = np.empty(len(reasons), int)  # by reason; the status goes with the reason
    example_trips[reason_codes] = np.arange(len(trips))
    statuses = pa.table(common.status_columns(trips.iloc[example_trips]))
    groups.append(ColumnGroup(statuses, reason_codes))

    rows_per_block = _CELLS_PER_WRITE // sum(group.cells.num_columns for group in groups)
    for start in range(0, max(1, len(trips)), rows_per_block):
        yield [group.sliced(start, rows_per_block) for group in groups]


def _grid(origins: pa.Table, targets: pa.Table, columns: list[pa.Array]) -> pa.Table:
    """A column for each target, headed by its first cell."""
    headings = ["" if cell is None else str(cell) for cell in targets[0].to_pylist()]
    return side_by_side(origins, pa.table(columns, headings))
