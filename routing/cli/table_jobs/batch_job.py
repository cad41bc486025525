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
from routing.io.tables.writing import FORMATS, GEOPACKAGE, appended, write_table
from routing.support.progress import progress

_ROWS_PER_CHUNK, _LINES_PER_CHUNK = 50_000, 5000
_ENDS = ORIGIN, TARGET


class EndOptions(NamedTuple):
    """What the user says about one end of the trips. With neither, the header decides."""

    columns: str | None = None
    fixed: str | None = None
    """One location for all rows."""


def run_batch(source: TableFile, origin: EndOptions, target: EndOptions, setup: JobSetup) -> None:
    with_lines = setup.checked_format(FORMATS, source) == GEOPACKAGE
    sides = {ORIGIN: origin, TARGET: target}
    fixed = {end: side.fixed for end, side in sides.items() if side.fixed is not None}
    if len(fixed) == len(sides):
        raise InputError("With both --from and --to, every row is one trip. Use `routing route`.")
    for end in fixed:
        if sides[end].columns is not None:
            raise InputError(f"Give only one of {end.option} and {end.option}-columns.")

    def read_header(header: list[str]) -> dict[TripEnd, LocationColumns]:
        if not fixed:
            return find_trip_columns(header, (origin.columns, target.columns), has_options=True)
        end = TARGET if ORIGIN in fixed else ORIGIN
        return {end: find_columns(header, end, sides[end].columns, is_only_end=True)}

    summary = JobSummary()
    with (
        open_table(source, read_header, lines_are_trips=not fixed) as table,
        setup.started() as routing,
    ):
        layout = {
            end: routing.geocoder.checked_columns(table, own) for end, own in table.layout.items()
        }
        for end, columns in layout.items():
            common.announce_columns(end, columns, table.schema.names)
        places = {end: routing.geocoder.locate_fixed(text, end) for end, text in fixed.items()}
        answered = _answered(replace(table, layout=layout), places, routing, with_lines, summary)
        write_table(setup.output, answered, setup.delimiter)
    summary.report("Rows", setup.output)


def _answered(
    table: OpenTable[dict[TripEnd, LocationColumns]],
    fixed: dict[TripEnd, GeocodedRows],
    routing: JobContext,
    with_lines: bool,
    summary: JobSummary,
) -> Iterator[Block]:
    def geocoded(chunk: Chunk, end: TripEnd) -> GeocodedRows:
        if end not in fixed:
            return routing.geocoder.locate(chunk, table.layout[end], end)
        every_row = np.zeros(len(chunk.cells), int)
        matches = {name: column.take(every_row) for name, column in fixed[end].matches.items()}
        return fixed[end]._replace(matches=matches)

    with progress("Routing", table.row_estimate) as advance:
        for chunk in table.chunks(_LINES_PER_CHUNK if with_lines else _ROWS_PER_CHUNK):
            ends = {end: geocoded(chunk, end) for end in _ENDS}
            origins, targets = ends.values()
            trips = routing.router.route_many(
                origins.locations, targets.locations, geometry=with_lines, **routing.options
            )
            answers = routing.answers(trips) | origins.matches | targets.matches
            if with_lines:
                answers["geometry"] = pa.array(trips.geometry.to_wkb(), pa.binary())
            summary.count_trips(trips)
            summary.count_matches([ends[end] for end in table.layout])
            yield [ColumnGroup(appended(chunk.cells, answers))]
            advance(len(chunk.cells))
