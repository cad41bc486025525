"""Writing a table a block at a time. A file appears whole or not at all."""

import codecs
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import InputError, file_error
from routing.io.gis.writing import write_features
from routing.io.tables.blocks import Block, ColumnGroup, as_text, block_as_table
from routing.io.tables.csv_output import write_csv
from routing.io.tables.xlsx_output import with_numbers_restored, write_workbook
from routing.storage.files import FilePath, replacing, require_suffix

CSV, XLSX, PARQUET, GEOPACKAGE = ".csv", ".xlsx", ".parquet", ".gpkg"
TABLE_FORMATS = CSV, XLSX, PARQUET
FORMATS = *TABLE_FORMATS, GEOPACKAGE
SHAPE_FORMATS = GEOPACKAGE, ".geojson"

_ROWS_PER_BLOCK = 100_000  # these are written at once, and are a row group in Parquet


def output_format(path: FilePath | None, formats: Sequence[str]) -> str:
    """The suffix of `path`, which must be one of `formats`. Standard output takes CSV."""
    return CSV if path is None else require_suffix(path, formats)


def appended(table: pa.Table, columns: Mapping[str, pa.Array]) -> pa.Table:
    """The table with more columns. A new one whose name is taken gets route_ in front."""
    taken = {name.strip().casefold() for name in table.column_names}
    for name, values in columns.items():
        while name.casefold() in taken:
            name = f"route_{name}"
        taken.add(name.casefold())
        table = table.append_column(name, values)
    return table


def save_frame(frame: Any, path: FilePath, credit: str | None, notes: Sequence[str] = ()) -> None:
    """Write a DataFrame or GeoDataFrame, whole or not at all, in the format that `path` names.

    Text stays text. The index is written too, unless it has no name and just counts the rows from
    0. Shapes go into .gpkg, .geojson and .parquet, and are left out of .csv and .xlsx. Every
    format but .csv carries the `credit` for the roads' data, and the result's `notes`.

    Raises:
        InputError: The suffix is none of those, or it needs shapes and the table has none.
    """
    suffix = require_suffix(path, (*TABLE_FORMATS, *SHAPE_FORMATS))
    shapes_name = frame.active_geometry_name if hasattr(frame, "to_crs") else None
    if shapes_name is None and suffix in SHAPE_FORMATS:
        raise InputError(
            f"Cannot write {path}: this table has no shapes.",
            f"End the name in {' or '.join(TABLE_FORMATS)}.",
        )
    named_columns = _index_columns(frame)
    named_columns += [(name, values) for name, values in frame.items() if name != shapes_name]
    cells = pa.table(
        [arrow_column(values) for _, values in named_columns],
        [str(name) for name, _ in named_columns],
    )
    if suffix in SHAPE_FORMATS:
        write_shapes(path, cells, frame.geometry, credit, notes)
    elif suffix == PARQUET and shapes_name is not None:
        write_cells(path, _as_geoparquet(cells, frame.geometry), ",", credit, notes)
    else:
        write_cells(path, cells, ",", credit, notes)


def arrow_column(values: Any) -> pa.Array:
    """A pandas column for Arrow. Durations, and values of mixed or unknown types, become text."""
    if values.dtype.kind != "m":
        with suppress(pa.ArrowException, OverflowError, TypeError):
            return pa.array(values, from_pandas=True)
    cells = zip(values.tolist(), values.isna(), strict=True)
    return pa.array([None if is_blank else str(cell) for cell, is_blank in cells], pa.string())


def write_table(
    path: FilePath | None,
    blocks: Iterator[Block],
    delimiter: str,
    credit: str | None,
    notes: Sequence[str] = (),
) -> None:
    """Without a path, CSV goes to standard output. For a GeoPackage, the last column is WKB."""
    if path is None:
        _print_csv(blocks, delimiter)
        return
    suffix = output_format(path, FORMATS)
    writers = {XLSX: write_workbook, PARQUET: _write_parquet, GEOPACKAGE: _write_geopackage}
    if suffix == XLSX:
        blocks = map(with_numbers_restored, blocks)
    with replacing(path) as draft:
        if suffix in writers:
            writers[suffix](draft, map(block_as_table, blocks), credit, notes)
            return
        with draft.open("wb") as stream:
            if delimiter == ";":  # bound for Excel, which takes a file for UTF-8 only by this mark
                stream.write(codecs.BOM_UTF8)
            write_csv(stream, blocks, delimiter)


def write_cells(
    path: FilePath | None,
    cells: pa.Table,
    delimiter: str,
    credit: str | None,
    notes: Sequence[str] = (),
) -> None:
    """As `write_table`, for one that is held whole."""
    starts = range(0, max(1, len(cells)), _ROWS_PER_BLOCK)  # an empty one still has its header
    blocks = ([ColumnGroup(cells.slice(start, _ROWS_PER_BLOCK))] for start in starts)
    write_table(path, blocks, delimiter, credit, notes)


def write_shapes(
    path: FilePath, table: pa.Table, shapes: Any, credit: str | None, notes: Sequence[str] = ()
) -> None:
    """A GIS file with a feature for each row. `shapes` is a GeoSeries."""
    import geopandas
    import pandas as pd

    cells = plain_fields(table)
    for position, column in enumerate(table.columns):
        if pa.types.is_timestamp(column.type):  # GIS files have a type for these, unlike JSON
            cells = cells.set_column(position, cells.column_names[position], column)
    fields = cells.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    write_features(
        geopandas.GeoDataFrame(fields, geometry=shapes.array, crs=shapes.crs or 4326),
        path,
        credit,
        notes,
    )


def plain_fields(table: pa.Table, taken: Iterable[str] = ()) -> pa.Table:
    """With names and types that suit JSON and any GIS file, beside columns with `taken` names."""
    reserved = ["fid", "geom", "geometry", "credit", *taken]
    names = _distinct([*reserved, *table.column_names])[len(reserved) :]
    return pa.table(list(map(_plain, table.columns)), names)


def records(table: pa.Table) -> list[dict[str, Any]]:
    """The rows, for JSON."""
    plain = pa.table(list(map(_plain, table.columns)), _distinct(table.column_names))
    return list(plain.to_pylist())


def _index_columns(frame: Any) -> list[tuple[Any, Any]]:
    """The name and the values of each level of the index that says more than the columns do."""
    import pandas as pd

    index = frame.index
    if index.names == [None] and index.equals(pd.RangeIndex(len(index))):
        return []
    named_columns = []
    for level, name in enumerate(index.names):
        values = index.get_level_values(level)
        if name is None:
            name = "index" if index.nlevels == 1 else f"level_{level}"
        if not (list(frame.columns).count(name) == 1 and values.equals(pd.Index(frame[name]))):
            named_columns.append((name, values))
    return named_columns


def _as_geoparquet(cells: pa.Table, shapes: Any) -> pa.Table:
    """The cells with a column of shapes, and with the metadata by which GeoParquet is known."""
    column: dict[str, Any] = {
        "encoding": "WKB",
        "geometry_types": [],
        "crs": shapes.crs.to_json_dict() if shapes.crs else None,
    }
    metadata = {"version": "1.0.0", "primary_column": "geometry", "columns": {"geometry": column}}
    cells = cells.rename_columns(_distinct(["geometry", *cells.column_names])[1:])
    cells = cells.append_column("geometry", pa.array(shapes.to_wkb(), pa.binary()))
    return cells.replace_schema_metadata({"geo": json.dumps(metadata)})


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """As finite floats, signed integers, booleans or else text, which every format holds."""
    if pa.types.is_floating(column.type):
        numbers = column.cast(pa.float64())
        return pc.if_else(pc.is_finite(numbers), numbers, None)
    if pa.types.is_signed_integer(column.type):
        return column.cast(pa.int64())
    return column if pa.types.is_boolean(column.type) else as_text(column)


def _print_csv(blocks: Iterable[Block], delimiter: str) -> None:
    try:
        write_csv(sys.stdout.buffer, blocks, delimiter)
    except BrokenPipeError:  # as with `| head`; Typer ends quietly
        raise
    except OSError as error:
        raise file_error(f"Cannot write to standard output: {error.strerror}.", error) from None


def _write_parquet(
    path: Path, chunks: Iterator[pa.Table], credit: str | None, notes: Sequence[str]
) -> None:
    import pyarrow.parquet as pq

    first = next(chunks)
    names = _distinct(first.column_names)
    texts = {b"credit": credit, b"notes": "\n".join(notes)}
    metadata = (first.schema.metadata or {}) | {
        key: text.encode(errors="replace") for key, text in texts.items() if text
    }
    schema = first.rename_columns(names).schema.with_metadata(metadata)
    with path.open("wb") as stream, pq.ParquetWriter(stream, schema) as writer:
        # The writer keeps a record of each group to the end, so small ones would fill memory.
        group: list[pa.Table] = []
        for chunk in chain([first], chunks):
            if sum(map(len, group)) >= _ROWS_PER_BLOCK:
                writer.write_table(pa.concat_tables(group))
                group.clear()
            group.append(chunk.rename_columns(names))
        writer.write_table(pa.concat_tables(group))


def _write_geopackage(
    path: Path, chunks: Iterable[pa.Table], credit: str | None, notes: Sequence[str]
) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    for index, chunk in enumerate(chunks):
        *names, row_id = _distinct([*chunk.column_names, "fid"])
        fields = [
            column if _fits_geopackage(column.type) else as_text(column)
            for column in chunk.columns[:-1]
        ]
        try:
            pyogrio.write_arrow(
                pa.table([*fields, chunk.columns[-1]], names),
                path,
                layer="routes",
                driver="GPKG",
                geometry_name=names[-1],
                geometry_type="LineString",
                crs="EPSG:4326",
                append=bool(index),
                layer_options={
                    "FID": row_id,
                    "GEOMETRY_NAME": names[-1],
                    "DESCRIPTION": "\n".join(filter(None, [credit, *notes])),
                },
            )
        except (DataLayerError, DataSourceError) as error:
            raise OSError(f"{error}. Check that the disk has room") from error


def _fits_geopackage(kind: pa.DataType) -> bool:
    checks = ("signed_integer", "float32", "float64", "boolean", "date32", "timestamp", "binary")
    return any(getattr(pa.types, f"is_{check}")(kind) for check in checks)


def _distinct(names: Sequence[str]) -> list[str]:
    """Names for the formats that, unlike CSV, need one for each column and none twice.

    An empty or repeated name gets its position added.
    """
    taken: set[str] = set()
    all_names, distinct = {name.casefold() for name in names}, []
    for position, name in enumerate(names, 1):
        if not name.strip() or name.casefold() in taken:
            name = f"{name.strip() or 'column'}_{position}"
            while name.casefold() in all_names | taken:
                name += "_"
        taken.add(name.casefold())
        distinct.append(name)
    return distinct
