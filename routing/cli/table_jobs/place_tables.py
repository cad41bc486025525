"""A command's table of origins or places, which a tag such as amenity=pharmacy may stand for."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from routing.cli.table_jobs.common import announce_columns
from routing.cli.table_jobs.geocoding import GeocodedRows, TableGeocoder
from routing.errors import InputError, quoted
from routing.io.tables.blocks import as_text
from routing.io.tables.columns import (
    SHAPE,
    LocationColumns,
    TripEnd,
    column_named,
    find_columns,
    quoted_names,
)
from routing.io.tables.frames import id_texts, row_ids
from routing.io.tables.location_cells import lies_on_shapes
from routing.io.tables.locations import TABLE_NAME, is_table_path
from routing.io.tables.numbers import read_numbers
from routing.io.tables.reading import MAX_WHOLE_ROWS, OpenTable, TableFile, open_table
from routing.io.tables.writing import appended
from routing.router import Router
from routing.services.row_nouns import noun_of_rows
from routing.support.arrays import Array

_ROWS_THAT_TELL_THEIR_KIND = 10_000


class PlaceSource(NamedTuple):
    """What the user said about a table of origins or targets."""

    file: TableFile
    """Its path may be a tag."""
    columns: str | None = None
    id_column: str | None = None


def names_table(text: str) -> bool:
    """Whether this is a tag or a file, even a missing one, rather than an address."""
    return is_table_path(text) or os.path.isfile(text) or _is_tag(text)  # noqa: PTH113 (never raises)


def _is_tag(text: str) -> bool:
    return bool(re.match(r"\s*[\w:.-]+\s*=", text)) and not os.path.exists(text)  # noqa: PTH110 (never raises)


@contextmanager
def open_places(
    source: PlaceSource, end: TripEnd, load_router: Callable[[], Router]
) -> Iterator[OpenTable[LocationColumns]]:
    """Open a file, or list the places that have a tag. The router is loaded only for a tag."""
    if not _is_tag(os.fspath(source.file.path)):
        read_header = partial(find_columns, end=end, named=source.columns, is_only_end=True)
        with open_table(source.file, read_header) as table:
            yield table
        return
    places = load_router().places(os.fspath(source.file.path))
    cells = tagged_cells(places)
    layout = LocationColumns(lat_lon=tuple(map(cells.column_names.index, SHAPE)))
    yield OpenTable.of_cells(cells, layout, places.geometry)


def tagged_cells(places: Any) -> pa.Table:
    """The result of `Router.places`, as the cells that a GIS file of it would give."""
    attributes = places.drop(columns="geometry").reset_index()
    cells = pa.Table.from_pandas(attributes, preserve_index=False).replace_schema_metadata()
    degrees = map(pa.array, (places.geometry.y.round(9), places.geometry.x.round(9)))
    return appended(cells, dict(zip(SHAPE, degrees, strict=True)))


class PlaceTable:
    """All rows of a table of places. `locate` must come before what needs their locations."""

    geocoded: GeocodedRows

    def __init__(
        self, table: OpenTable[LocationColumns], source: PlaceSource, end: TripEnd
    ) -> None:
        self._table, self._id_column, self.end = table, source.id_column, end
        self.name = os.path.basename(source.file.path)  # noqa: PTH119 (it may be a tag)
        too_long = InputError(
            f"{self.name} has more than {MAX_WHOLE_ROWS:,} rows, which is the limit.", "Split it."
        )
        self._chunk = table.whole(MAX_WHOLE_ROWS, too_long)
        self.cells = self._chunk.cells
        if not len(self.cells):
            raise InputError(f"{self.name} has no {end.name}s below the header.", "Add some rows.")

    @property
    def layout(self) -> LocationColumns:
        return self._table.layout

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(self.cells.column_names)

    def locate(self, geocoder: TableGeocoder) -> None:
        columns = geocoder.checked_columns(self._table, self.layout)
        announce_columns(self.end, columns, self.cells.column_names)
        self.geocoded = geocoder.locate(self._chunk, columns, self.end)

    def has_column(self, name: str) -> bool:
        return column_named(self.cells.column_names, name) is not None

    def column(self, name: str) -> pa.ChunkedArray:
        """The one column of this name, in any letter case."""
        header = self.cells.column_names
        if not self.has_column(name):
            raise InputError(
                f"{self.name} needs one column {quoted(name)}.", f"It has {quoted_names(header)}."
            )
        return self.cells[column_named(header, name)]

    def numbers(self, name: str) -> Array:
        """The column of this name as numbers, with NaN for a blank."""
        title, expects_commas = f"{self.name}, column {quoted(name)}", self._table.expects_commas
        return read_numbers(self.column(name), title, self.ids, expects_commas=expects_commas)

    @cached_property
    def ids(self) -> pd.Index:
        """What names the rows: the column that the user chose, or else as `row_ids` decides."""
        if self._id_column is None:
            return row_ids(self.cells, self.layout.lat_lon)
        ids = id_texts(self.column(self._id_column))
        if not ids.is_unique:
            raise InputError(
                f"{self.name} has the id {quoted(ids[ids.duplicated()][0])} more than once.",
                "Choose a column that tells the rows apart.",
            )
        return ids

    @cached_property
    def frame(self) -> pd.DataFrame:
        """What a `Router` takes, under `ids`, with the names and the areas that a map shows."""
        locations = self.geocoded.locations
        if lies_on_shapes(self._table, self.layout):
            import geopandas

            frame = geopandas.GeoDataFrame(geometry=self._table.shapes.array)
        elif not isinstance(locations, np.ndarray):  # a column of this name may hold any location
            frame = pd.DataFrame({"address": np.fromiter(locations, object, len(locations))})
        else:
            frame = pd.DataFrame(locations, columns=["lat", "lon"])
        if self.has_column("name"):
            frame["name"] = as_text(self.column("name")).to_pandas()
        # The frame lacks the columns that tell what its rows are, so it is told the outcome.
        sample = self.cells.slice(0, _ROWS_THAT_TELL_THEIR_KIND).to_pandas()
        sample.attrs[TABLE_NAME] = "" if _is_tag(self.name) else self.name
        if noun := noun_of_rows(sample):
            frame.attrs[TABLE_NAME] = noun.many
        return frame.set_axis(self.ids)

    @property
    def shapes(self) -> Any:
        """A GeoSeries of the table's own shapes, or else of points."""
        import geopandas

        if lies_on_shapes(self._table, self.layout):
            return self._table.shapes
        points = self.geocoded.locations
        if not isinstance(points, np.ndarray):
            points = np.array([_point_of(location) for location in points])
        is_known = (np.abs(points) <= (90, 180)).all(axis=1)
        return geopandas.GeoSeries.from_xy(points[:, 1], points[:, 0], crs=4326).where(is_known)

    def rows_for(self, ids: Sequence[Any] | pd.Series, prefix: str = "") -> pa.Table:
        """For each id, the user's columns and what was matched. A missing id has an empty row."""
        cells = self.cells
        if prefix:
            names = [prefix + name for name in cells.column_names]
            cells = cells.replace_schema_metadata().rename_columns(names)
        rows = self.ids.get_indexer(ids)
        return appended(cells, self.geocoded.matches).take(pa.array(rows, mask=rows < 0))


def _point_of(location: Any) -> tuple[float, float]:
    if isinstance(location, tuple):
        return location
    return getattr(location, "lat", np.nan), getattr(location, "lon", np.nan)
