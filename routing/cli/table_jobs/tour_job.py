"""A table of stops, written again in the order of a tour and with its times."""

import dataclasses
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from routing.cli.table_jobs import common
from routing.cli.table_jobs.common import Setup
from routing.errors import InputError, quoted
from routing.io.tables.cells import as_text
from routing.io.tables.columns import ORIGIN, columns_named, find_columns, listed
from routing.io.tables.coordinate_names import words_of
from routing.io.tables.reading import Source, open_table
from routing.io.tables.writing import PARQUET, TABLE_FORMATS, appended, output_format, write_cells
from routing.place import Place
from routing.services.tours.problem import MAX_STOPS
from routing.services.tours.result import Tour
from routing.snapping.waypoints import label
from routing.support.progress import notice

_STOP = ORIGIN._replace(name="stop")
_NUMBERS = "service_minutes", "demand"
_USUAL_NAMES = {
    "service_minutes": ("serviceminutes", "servicemin"),
    "earliest": ("earliest", "windowstart"),
    "latest": ("latest", "windowend"),
    "demand": ("demand",),
    "name": ("name", "customer", "client"),
}


class Request(NamedTuple):
    source: Source
    location_columns: str | None
    by_stop: dict[str, str | None]
    """By key of `_USUAL_NAMES`: a column, a value for all stops, or None for the usual column."""
    keywords: dict[str, Any]
    """The others of `Router.tour`."""


class Planned(NamedTuple):
    tour: Tour
    cells: pa.Table
    """The user's columns."""
    matches: dict[str, pa.Array]


def plan_tour(request: Request, setup: Setup) -> Planned:
    setup.checked_format(TABLE_FORMATS, request.source)
    understand = partial(find_columns, end=_STOP, named=request.location_columns, is_alone=True)
    with open_table(request.source, understand) as table:
        refusal = f"A tour takes up to {MAX_STOPS:,} stops, and this table has more."
        chunk = table.whole(MAX_STOPS, refusal)
        by_stop: dict[str, Any] = {
            key: _values(chunk.cells, key, own) for key, own in request.by_stop.items()
        }
        with setup.started() as routing:
            columns = routing.locator.checked(table, table.layout)
            common.announce(_STOP, columns, table.schema.names)
            located = routing.locator.locate(chunk, columns, _STOP)

    places = located.locations
    places = places if isinstance(places, list) else list(map(tuple, places.tolist()))
    if names := by_stop.pop("name"):
        places = [_named(place, name) for place, name in zip(places, names, strict=True)]
    stops = pd.Series(places, range(1, len(places) + 1), object)  # errors count rows as people do
    tour = routing.router.tour(stops, **by_stop, **request.keywords, **setup.changes)
    return Planned(tour, chunk.cells.replace_schema_metadata(), located.matches)


def write_stops(planned: Planned, setup: Setup) -> None:
    frame = planned.tour.to_frame()
    is_for_people = output_format(setup.output, TABLE_FORMATS) != PARQUET
    rows, added = frame["position"].to_numpy(), {}
    for name, column in frame.drop(columns=["position", "label", "status", "reason"]).items():
        if is_for_people and column.dtype.kind == "M":
            column = column.dt.strftime("%Y-%m-%d %H:%M:%S")
        elif is_for_people and column.dtype.kind == "f":
            column = column.round(3)
        added[name] = pa.array(column, from_pandas=True)
    added |= common.verdicts(frame) | {
        name: own.take(rows) for name, own in planned.matches.items()
    }
    write_cells(setup.output, appended(planned.cells.take(rows), added), setup.delimiter)


def _values(cells: pa.Table, key: str, given: str | None) -> list[Any] | str | None:
    """The cells of the column that is meant, or else the one value that was given."""
    option, names = f"--{key.replace('_', '-')}", cells.column_names
    found = _columns(names, key, given)
    if len(found) > 1 and key != "name":
        raise InputError(
            f"Choose one of the columns {listed([names[c] for c in found])} with {option}."
        )
    if found:
        notice(f"{key.replace('_', ' ').capitalize()}: {quoted(names[found[0]])}.")
        return [_cell(key, text) for text in as_text(cells[found[0]]).to_pylist()]
    if given is not None and (key == "name" or not given.strip()[:1].isdigit()):
        raise InputError(f"{option} {quoted(given)} is none of the columns {listed(names)}.")
    return _cell(key, given)


def _columns(names: Sequence[str], key: str, given: str | None) -> list[int]:
    if given is None:
        return [c for c, name in enumerate(names) if "".join(words_of(name)) in _USUAL_NAMES[key]]
    return columns_named(names, given)


def _cell(key: str, text: str | None) -> str | None:
    """A comma before three digits may part thousands, so that is left to be refused."""
    if text and key in _NUMBERS and not re.search(r",\d{3}\b", text):
        return text.replace(",", ".")
    return text


def _named(location: Any, name: str | None) -> Any:
    """With the user's name for it, which maps, GPX files and directions then show."""
    if not (name and name.strip()) or isinstance(location, Exception):
        return location
    if isinstance(location, Place):
        return dataclasses.replace(location, label=f"{name.strip()}, {label(location)}")
    lat, lon = location
    return Place(lat, lon, name.strip(), "coordinates")
