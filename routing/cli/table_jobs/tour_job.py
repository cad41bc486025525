"""A table of stops, written again in the order of a tour and with its times."""

import dataclasses
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from routing.cli.table_jobs import common
from routing.cli.table_jobs.common import JobSetup
from routing.errors import InputError, quoted
from routing.io.tables.blocks import as_text
from routing.io.tables.columns import (
    ORIGIN,
    columns_named,
    find_columns,
    find_stop_columns,
    quoted_names,
)
from routing.io.tables.numbers import read_number, read_numbers
from routing.io.tables.reading import TableFile, open_table
from routing.io.tables.writing import PARQUET, TABLE_FORMATS, appended, output_format, write_cells
from routing.place import Place
from routing.services.tours.problem import MAX_STOPS
from routing.services.tours.result import Tour
from routing.snapping.waypoints import label
from routing.support.progress import notice

_STOP = ORIGIN._replace(name="stop")
_NUMBER_KEYS = "service_minutes", "demand"


class TourRequest(NamedTuple):
    """What the user asked of `routing tour`."""

    source: TableFile
    location_columns: str | None
    by_stop: dict[str, str | None]
    """By key of `STOP_COLUMN_NAMES`: a column, one value for all, or None for the usual column."""
    keywords: dict[str, Any]
    """The other keywords of `Router.tour`."""


class PlannedTour(NamedTuple):
    """A tour, and what is needed to write its stops beside the user's columns."""

    tour: Tour
    cells: pa.Table
    """The user's columns."""
    matches: dict[str, pa.Array]
    """The columns that show what each address was matched to."""


def plan_tour(request: TourRequest, setup: JobSetup) -> PlannedTour:
    setup.checked_format(TABLE_FORMATS, request.source)
    read_header = partial(find_columns, end=_STOP, named=request.location_columns, is_only_end=True)
    with open_table(request.source, read_header) as table:
        too_long = InputError(f"A tour takes up to {MAX_STOPS:,} stops, and this table has more.")
        chunk = table.whole(MAX_STOPS, too_long)
        by_stop: dict[str, Any] = {
            key: _values_by_stop(chunk.cells, key, text) for key, text in request.by_stop.items()
        }
        with setup.started() as job:
            columns = job.geocoder.checked_columns(table, table.layout)
            common.announce_columns(_STOP, columns, table.schema.names)
            geocoded = job.geocoder.locate(chunk, columns, _STOP)

    places = geocoded.locations
    places = places if isinstance(places, list) else list(map(tuple, places.tolist()))
    if names := by_stop.pop("name"):
        places = [_with_name(place, name) for place, name in zip(places, names, strict=True)]
    stops = pd.Series(places, range(1, len(places) + 1), object)  # errors count rows as people do
    tour = job.router.tour(stops, **by_stop, **request.keywords, **setup.changes)
    return PlannedTour(tour, chunk.cells.replace_schema_metadata(), geocoded.matches)


def write_stops(planned: PlannedTour, setup: JobSetup) -> None:
    frame = planned.tour.to_frame()
    is_for_people = output_format(setup.output, TABLE_FORMATS) != PARQUET
    rows, added = frame["position"].to_numpy(), {}
    for name, column in frame.drop(columns=["position", "label", "status", "reason"]).items():
        if is_for_people and column.dtype.kind == "M":
            column = column.dt.strftime("%Y-%m-%d %H:%M:%S")
        elif is_for_people and column.dtype.kind == "f":
            column = column.round(3)
        added[name] = pa.array(column, from_pandas=True)
    added |= common.status_columns(frame) | {
        name: column.take(rows) for name, column in planned.matches.items()
    }
    write_cells(setup.output, appended(planned.cells.take(rows), added), setup.delimiter)


def _values_by_stop(cells: pa.Table, key: str, option_text: str | None) -> Any:
    """The cells of the column that is meant, or else the one value that the option gives."""
    option, header = f"--{key.replace('_', '-')}", cells.column_names
    if option_text is None:
        columns = find_stop_columns(header, key)
    else:
        columns = columns_named(header, option_text)
    names = [header[column] for column in columns]
    if len(columns) > 1 and key != "name":
        raise InputError(f"Choose one of the columns {quoted_names(names)} with {option}.")
    if columns:
        notice(f"{key.replace('_', ' ').capitalize()}: {quoted(names[0])}.")
        if key in _NUMBER_KEYS:
            row_numbers = range(1, len(cells) + 1)
            return read_numbers(cells[columns[0]], f"Column {quoted(names[0])}", row_numbers)
        return as_text(cells[columns[0]]).to_pylist()
    if option_text is None:
        return None
    if key == "name" or not option_text.strip()[:1].isdigit():
        raise InputError(
            f"{option} {quoted(option_text)} is none of the columns {quoted_names(header)}."
        )
    return read_number(option_text, option) if key in _NUMBER_KEYS else option_text


def _with_name(location: Any, name: str | None) -> Any:
    """With the user's name for it, which maps, GPX files and directions then show."""
    if not (name and name.strip()) or isinstance(location, Exception):
        return location
    if isinstance(location, Place):
        return dataclasses.replace(location, label=f"{name.strip()}, {label(location)}")
    lat, lon = location
    return Place(lat, lon, name.strip(), "coordinates")
