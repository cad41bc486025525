"""A table of origins or places, which a tag such as amenity=pharmacy may stand for."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from routing.cli.table_jobs import common
from routing.errors import InputError, quoted
from routing.io.tables.cells import as_text
from routing.io.tables.columns import SHAPE, Columns, End, columns_named, find_columns, listed
from routing.io.tables.features import GIS_SUFFIXES
from routing.io.tables.locating import Located, Locator
from routing.io.tables.reading import Source, Table, open_table
from routing.io.tables.writing import FORMATS, appended
from routing.router import Router

MAX_ROWS = 5_000_000
"""Of a table that is held whole."""


class Places(NamedTuple):
    """A table of origins or targets."""

    source: Source
    columns: str | None = None
    id_column: str | None = None


def names_table(text: str) -> bool:
    """Whether this is a tag or a file, even a missing one, rather than an address."""
    is_file = text.lower().endswith((*FORMATS, *GIS_SUFFIXES)) or os.path.isfile(text)  # noqa: PTH113 (never raises)
    return is_file or _is_tag(text)


def _is_tag(text: str) -> bool:
    return bool(re.match(r"\s*[\w:.-]+\s*=", text)) and not os.path.exists(text)  # noqa: PTH110 (never raises)


@contextmanager
def open_places(places: Places, end: End, load: Callable[[], Router]) -> Iterator[Table[Columns]]:
    """The router is loaded only for a tag."""
    understand = partial(find_columns, end=end, named=places.columns, is_alone=True)
    if not _is_tag(os.fspath(places.source.path)):
        with open_table(places.source, understand) as table:
            yield table
        return
    found = load().places(os.fspath(places.source.path))
    cells = tagged_cells(found)
    layout = Columns(lat_lon=tuple(map(cells.column_names.index, SHAPE)))
    yield Table.of_cells(cells, layout, found.geometry)


def tagged_cells(found: Any) -> pa.Table:
    """`Router.places` as the cells that a GIS file of them would give."""
    cells = pa.Table.from_pandas(found.drop(columns="geometry").reset_index(), preserve_index=False)
    degrees = map(pa.array, (found.geometry.y.round(9), found.geometry.x.round(9)))
    return appended(cells.replace_schema_metadata(), dict(zip(SHAPE, degrees, strict=True)))


def column_named(cells: pa.Table, name: str) -> pa.ChunkedArray | None:
    """In any letter case. None unless there is just one."""
    found = columns_named(cells.column_names, name)
    return cells[found[0]] if len(found) == 1 else None


def id_texts(column: pa.ChunkedArray) -> pd.Index:
    return pd.Index(pc.utf8_trim_whitespace(as_text(column)).fill_null("").to_pandas())


class Listing:
    """All rows of a table of places. `locate` must come before what needs their locations."""

    located: Located

    def __init__(self, table: Table[Columns], places: Places, end: End) -> None:
        self._table, self._id_column, self.end = table, places.id_column, end
        self.name = os.path.basename(places.source.path)  # noqa: PTH119 (it may be a tag)
        refusal = f"{self.name} has more than {MAX_ROWS:,} rows, which is the limit. Split it."
        self._chunk = table.whole(MAX_ROWS, refusal)
        self.cells = self._chunk.cells
        if not len(self.cells):
            raise InputError(f"{self.name} has no {end.name}s below the header. Add some rows.")

    @property
    def layout(self) -> Columns:
        return self._table.layout

    def locate(self, locator: Locator) -> None:
        columns = locator.checked(self._table, self.layout)
        common.announce(self.end, columns, self.cells.column_names)
        self.located = locator.locate(self._chunk, columns, self.end)

    def column(self, name: str) -> pa.ChunkedArray:
        if (found := column_named(self.cells, name)) is None:
            raise InputError(
                f"{self.name} needs one column {quoted(name)}. "
                f"It has {listed(self.cells.column_names)}."
            )
        return found

    @cached_property
    def ids(self) -> pd.Index:
        """The column that was chosen, or is named id, or comes first. Failing that, row numbers."""
        if self._id_column is not None:
            ids = id_texts(self.column(self._id_column))
            if not ids.is_unique:
                raise InputError(
                    f"{self.name} has the id {quoted(ids[ids.duplicated()][0])} more than once. "
                    "Choose a column that tells the rows apart."
                )
            return ids
        first = None if 0 in self.layout.lat_lon else self.cells[0]
        for column in (column_named(self.cells, "id"), first):
            if column is not None and (ids := id_texts(column)).is_unique and "" not in ids:
                return ids
        return pd.RangeIndex(1, len(self.cells) + 1)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """What a `Router` takes, under `ids`, with the names and the areas that a map shows."""
        locations, shapes = self.located.locations, self._table.shapes
        if isinstance(locations, list):  # a column of this name may hold any location
            frame = pd.DataFrame({"address": np.fromiter(locations, object, len(locations))})
        else:
            frame = pd.DataFrame(locations, columns=["lat", "lon"])
        if self._lies_on_shapes:
            import geopandas

            frame = geopandas.GeoDataFrame(geometry=shapes.array)
        if (names := column_named(self.cells, "name")) is not None:
            frame["name"] = as_text(names).to_pandas()
        return frame.set_axis(self.ids)

    @property
    def shapes(self) -> Any:
        """A GeoSeries of the table's own shapes, or else of points."""
        import geopandas

        if self._lies_on_shapes:
            return self._table.shapes
        points = self.located.locations
        if isinstance(points, list):
            points = np.array([_point_of(location) for location in points])
        is_known = (np.abs(points) <= (90, 180)).all(axis=1)
        return geopandas.GeoSeries.from_xy(points[:, 1], points[:, 0], crs=4326).where(is_known)

    def described(self, ids: Sequence[Any] | pd.Series, prefix: str = "") -> pa.Table:
        """For each id, the user's columns and what was matched. A missing id has an empty row."""
        cells = self.cells.replace_schema_metadata() if prefix else self.cells
        if prefix:
            cells = cells.rename_columns([prefix + name for name in cells.column_names])
        rows = self.ids.get_indexer(ids)
        return appended(cells, self.located.matches).take(pa.array(rows, mask=rows < 0))

    @property
    def _lies_on_shapes(self) -> bool:
        """Rather than on an address, or on coordinates that have columns of their own."""
        names = tuple(self.cells.column_names[column] for column in self.layout.lat_lon)
        shapes = self._table.shapes
        if shapes is None or names != SHAPE:
            return False
        return not (self.layout.address and (shapes.isna() | shapes.is_empty).any())


def _point_of(location: Any) -> tuple[float, float]:
    if isinstance(location, tuple):
        return location
    return getattr(location, "lat", np.nan), getattr(location, "lon", np.nan)
