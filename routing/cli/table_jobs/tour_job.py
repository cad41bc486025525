"""A table of stops, written again in the order of a tour and with its times."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from routing.cli.table_jobs import common
from routing.cli.table_jobs.common import JobSetup
from routing.errors import InputError, quoted
from routing.io.tables.columns import (
    ORIGIN,
    columns_named,
    find_columns,
    quoted_names,
)
from routing.io.tables.frames import frame_with_locations
from routing.io.tables.reading import TableFile, open_table
from routing.io.tables.stop_columns import CHOSEN_NAME_COLUMN
from routing.io.tables.writing import PARQUET, TABLE_FORMATS, appended, output_format, write_cells
from routing.network.credit import credit_for
from routing.services.reporting import notes_of
from routing.services.tours.problem import MAX_STOPS
from routing.services.tours.result import Tour
from routing.support.time_text import clock_time_s

_STOP = ORIGIN._replace(name="stop")


class TourRequest(NamedTuple):
    """What the user asked of `routing tour`."""

    source: TableFile
    location_columns: str | None
    by_stop: dict[str, str | None]
    """By keyword, and for "name": a column, one value for all, or None for the usual column."""
    demands: list[str]
    """Each is a column, one value for all, or NAME=COLUMN."""
    keywords: dict[str, Any]
    """The other keywords of `Router.tour`."""


class PlannedTour(NamedTuple):
    """A tour, and what is needed to write its stops beside the user's columns."""

    tour: Tour
    cells: pa.Table
    """The user's columns."""
    matches: dict[str, pa.Array]
    """The columns that show what each address was matched to."""
    credit: str | None


def plan_tour(request: TourRequest, setup: JobSetup) -> PlannedTour:
    setup.checked_format(TABLE_FORMATS, request.source)
    read_header = partial(find_columns, end=_STOP, named=request.location_columns, is_only_end=True)
    with open_table(request.source, read_header) as table:
        too_long = InputError(f"A tour takes up to {MAX_STOPS:,} stops, and this table has more.")
        chunk = table.whole(MAX_STOPS, too_long)
        for keyword, text in request.by_stop.items():
            _require_column_or_value(table.schema.names, keyword, text)
        demand = _demand(table.schema.names, request.demands)
        with setup.started() as job:
            columns = job.geocoder.checked_columns(table, table.layout)
            common.announce_columns(_STOP, columns, table.schema.names)
            geocoded = job.geocoder.locate(chunk, columns, _STOP)

    places = geocoded.locations
    places = list(map(tuple, places.tolist()) if isinstance(places, np.ndarray) else places)
    by_stop: dict[str, Any] = request.by_stop | {"demand": demand}
    cells = chunk.cells
    if name := (by_stop.pop("name") or "").strip():
        names = cells[columns_named(cells.column_names, name)[0]]
        cells = cells.append_column(CHOSEN_NAME_COLUMN, names)
    stops = frame_with_locations(table, cells, places)
    tour = job.router.tour(stops, **by_stop, **request.keywords, **setup.changes)
    return PlannedTour(
        tour,
        chunk.cells.replace_schema_metadata(),
        geocoded.matches,
        credit_for(job.router.network),
    )


def write_stops(planned: PlannedTour, setup: JobSetup) -> None:
    frame = planned.tour.to_frame()
    is_for_people = output_format(setup.output, TABLE_FORMATS) != PARQUET
    rows, added = pa.array(frame["position"], pa.int64(), from_pandas=True), {}
    # A depot or a break has none of the user's cells, so only its label says where it is.
    hidden = ["status", "reason"] if rows.null_count else ["label", "status", "reason"]
    for name, column in frame.drop(columns=hidden).items():
        if is_for_people and column.dtype.kind == "M":
            column = column.map(lambda moment: moment.isoformat(" "), na_action="ignore").astype(
                "str"
            )
        elif is_for_people and column.dtype.kind == "f":
            column = column.round(3)
        added[name] = pa.array(column, from_pandas=True)
    added |= common.status_columns(frame) | {
        name: column.take(rows) for name, column in planned.matches.items()
    }
    cells = appended(planned.cells.take(rows), added)
    write_cells(setup.output, cells, setup.delimiter, planned.credit, notes_of(planned.tour))


def read_capacity(texts: list[str]) -> Any:
    """The keyword `capacity`, from each --capacity AMOUNT or --capacity NAME=AMOUNT."""
    parts = [text.rpartition("=") for text in texts]
    names = [name.strip() for name, _, _ in parts]
    try:
        amounts = [float(amount) for _, _, amount in parts]
    except ValueError:
        raise InputError(
            f"--capacity is {quoted_names(texts)}.", "Give a number, such as 90 or kg=600."
        ) from None
    if not any(names):
        return amounts[0] if len(amounts) == 1 else amounts or None
    if len(set(names) - {""}) < len(names):
        raise InputError(
            f"--capacity is {quoted_names(texts)}.",
            "Give each a name of its own. For vehicles that differ, use --vehicles FILE.",
        )
    return dict(zip(names, amounts, strict=True))


def _demand(header: list[str], texts: list[str]) -> Any:
    """The keyword `demand`, from each --demand."""
    by_name = {}
    for text in texts:
        name, _, column = ("", "", text) if columns_named(header, text) else text.rpartition("=")
        _require_column_or_value(header, "demand", column)
        by_name[name or column] = column
    is_single = len(texts) == 1 and texts[0] in by_name
    return texts[0] if is_single else by_name or None


def _require_column_or_value(header: list[str], keyword: str, text: str | None) -> None:
    """Refuse a mistyped column before the network is loaded. An empty text asks for no column."""
    if text is None or not text.strip() or columns_named(header, text):
        return
    if keyword == "name" or not (text.strip()[0].isdigit() or clock_time_s(text)):
        option = f"--{keyword.replace('_', '-')}"
        raise InputError(f"{option} {quoted(text)} is none of the columns {quoted_names(header)}.")
