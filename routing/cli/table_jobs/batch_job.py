"""A table with a trip in each row, written again with its answers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from routing.cli.table_jobs import common
from routing.cli.table_jobs.common import JobContext, JobSetup, JobSummary
from routing.cli.table_jobs.geocoding import GeocodedRows
from routing.errors import InputError
from routing.io.tables.blocks import Block, ColumnGroup
from routing.io.tables.columns import (
    ORIGIN,
    TARGET,
    LocationColumns,
    TripEnd,
    find_columns,
    find_trip_columns,
)
from routing.io.tables.reading import Chunk, OpenTable, TableFile, open_table
from routing.io.tables.writing import FORMATS, GEOPACKAGE, appended
from routing.support.progress import progress

_ROWS_PER_CHUNK = 50_000
_LINES_PER_CHUNK = 5000  # rows take more memory when each has its route's line
_ENDS = ORIGIN, TARGET


class EndOptions(NamedTuple):
    """What the user says about one end of the trips. With neither, the header decides."""

    columns: str | None = None
    fixed: str | None = None
    """One location for all rows."""


def run_batch(file: TableFile, origin: EndOptions, target: EndOptions, setup: JobSetup) -> None:
    """Read, route and write a chunk at a time, so that the table may be larger than memory."""
    with_lines = setup.checked_format(FORMATS, file) == GEOPACKAGE
    by_end = {ORIGIN: origin, TARGET: target}
    fixed = {end: options.fixed for end, options in by_end.items() if options.fixed is not None}
    if len(fixed) == len(by_end):
        raise InputError(
            "With both --from and --to, every row is one trip.", "Use `routing route`."
        )
    for end in fixed:
        if by_end[end].columns is not None:
            raise InputError(f"Give only one of {end.option} and {end.option}-columns.")

    def read_header(header: list[str]) -> dict[TripEnd, LocationColumns]:
        if not fixed:
            return find_trip_columns(header, (origin.columns, target.columns), has_options=True)
        end = TARGET if ORIGIN in fixed else ORIGIN
        return {end: find_columns(header, end, by_end[end].columns, is_only_end=True)}

    summary = JobSummary()
    with (
        open_table(file, read_header, lines_are_trips=not fixed) as table,
        setup.started() as job,
    ):
        layout = {
            end: job.geocoder.checked_columns(table, columns)
            for end, columns in table.layout.items()
        }
        for end, columns in layout.items():
            common.announce_columns(end, columns, table.schema.names)
        common.announce_unused_columns(table.schema.names, *layout.values())
        fixed_rows = {end: job.geocoder.locate_fixed(text, end) for end, text in fixed.items()}
        blocks = _answered_blocks(
            replace(table, layout=layout), fixed_rows, job, with_lines, summary
        )
        common.write_blocks(setup, job, blocks, summary)
    summary.report("Rows", setup.output)


def _answered_blocks(
    table: OpenTable[dict[TripEnd, LocationColumns]],
    fixed: dict[TripEnd, GeocodedRows],
    job: JobContext,
    with_lines: bool,
    summary: JobSummary,
) -> Iterator[Block]:
    def geocoded(chunk: Chunk, end: TripEnd) -> GeocodedRows:
        if end not in fixed:
            return job.geocoder.locate(chunk, table.layout[end], end)
        every_row = np.zeros(len(chunk.cells), int)
        matches = {name: column.take(every_row) for name, column in fixed[end].matches.items()}
        return fixed[end]._replace(matches=matches)

    with progress("Routing", table.row_estimate) as advance:
        for chunk in table.chunks(_LINES_PER_CHUNK if with_lines else _ROWS_PER_CHUNK):
            ends = {end: geocoded(chunk, end) for end in _ENDS}
            origins, targets = ends.values()
            trips = job.router.route_many(
                origins.locations, targets.locations, geometry=with_lines, **job.query_keywords
            )
            added = job.answer_columns(trips) | origins.matches | targets.matches
            if with_lines:
                added["geometry"] = pa.array(trips.geometry.to_wkb(), pa.binary())
            summary.count_trips(trips)
            summary.add_result(trips)
            summary.count_matches([ends[end] for end in table.layout])
            yield [ColumnGroup(appended(chunk.cells, added))]
            advance(len(chunk.cells))
