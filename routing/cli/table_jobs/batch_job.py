"""A table with a trip in each row, written again with its answers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from routing.cli.table_jobs import common
from routing.cli.table_jobs.common import Routing, Setup, Tally
from routing.errors import InputError
from routing.io.tables.cells import Block, Part
from routing.io.tables.columns import ORIGIN, TARGET, Columns, End, find_columns
from routing.io.tables.locating import Located
from routing.io.tables.reading import Chunk, Source, Table, open_table
from routing.io.tables.writing import FORMATS, GEOPACKAGE, appended, write_table
from routing.support.progress import progress

_ROWS_PER_CHUNK, _LINES_PER_CHUNK = 50_000, 5000
_ENDS = ORIGIN, TARGET


class Side(NamedTuple):
    """What the user says about one end of the trips. With neither, the header decides."""

    columns: str | None = None
    fixed: str | None = None
    """One location for all rows."""


def run_batch(source: Source, origin: Side, target: Side, setup: Setup) -> None:
    with_lines = setup.checked_format(FORMATS, source) == GEOPACKAGE
    sides = {ORIGIN: origin, TARGET: target}
    fixed = {end: side.fixed for end, side in sides.items() if side.fixed is not None}
    if len(fixed) == len(sides):
        raise InputError("With both --from and --to, every row is one trip. Use `routing route`.")
    for end in fixed:
        if sides[end].columns is not None:
            raise InputError(f"Give only one of {end.option} and {end.option}-columns.")

    def understand(header: list[str]) -> dict[End, Columns]:
        layout = {
            end: find_columns(header, end, side.columns, is_alone=bool(fixed))
            for end, side in sides.items()
            if end not in fixed
        }
        if not fixed and layout[ORIGIN] == layout[TARGET] and origin.columns is None:
            raise InputError(
                "each row has one place, and a trip needs two. Give the other with --from or "
                "--to, or its columns with --from-columns or --to-columns."
            )
        return layout

    tally = Tally()
    with (
        open_table(source, understand, lines_are_trips=not fixed) as table,
        setup.started() as routing,
    ):
        layout = {end: routing.locator.checked(table, own) for end, own in table.layout.items()}
        for end, columns in layout.items():
            common.announce(end, columns, table.schema.names)
        places = {end: routing.locator.fixed(text, end) for end, text in fixed.items()}
        answered = _answered(replace(table, layout=layout), places, routing, with_lines, tally)
        write_table(setup.output, answered, setup.delimiter)
    tally.report("Rows", setup.output)


def _answered(
    table: Table[dict[End, Columns]],
    fixed: dict[End, Located],
    routing: Routing,
    with_lines: bool,
    tally: Tally,
) -> Iterator[Block]:
    def located(chunk: Chunk, end: End) -> Located:
        if end not in fixed:
            return routing.locator.locate(chunk, table.layout[end], end)
        every_row = np.zeros(len(chunk.cells), int)
        matches = {name: column.take(every_row) for name, column in fixed[end].matches.items()}
        return fixed[end]._replace(matches=matches)

    with progress("Routing", table.row_estimate) as advance:
        for chunk in table.chunks(_LINES_PER_CHUNK if with_lines else _ROWS_PER_CHUNK):
            ends = {end: located(chunk, end) for end in _ENDS}
            origins, targets = ends.values()
            trips = routing.router.route_many(
                origins.locations, targets.locations, geometry=with_lines, **routing.options
            )
            answers = routing.answers(trips) | origins.matches | targets.matches
            if with_lines:
                answers["geometry"] = pa.array(trips.geometry.to_wkb(), pa.binary())
            tally.count_trips(trips)
            tally.count_matches([ends[end] for end in table.layout])
            yield [Part(appended(chunk.cells, answers))]
            advance(len(chunk.cells))
