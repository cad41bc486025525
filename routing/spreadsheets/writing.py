"""Writing a table a chunk at a time. A file appears whole or not at all."""

import codecs
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import file_error
from routing.results.gis_files import OSM_CREDIT
from routing.storage.files import FilePath, replacing, require_suffix

CSV, PARQUET, GEOPACKAGE = ".csv", ".parquet", ".gpkg"
FORMATS = CSV, PARQUET, GEOPACKAGE

_ROWS_PER_GROUP = 100_000
_FORMULA = r"^(?:[\s\p{Z}]*[-+=@＝＋－＠]|[\t\r])"
_NUMBER = r"""[-+−]?[\d.,][\d.,°'"]*(?:[eE][-+]?\d+)?%?"""
_NUMBERS_OR_DASH = rf"^ *(?:{_NUMBER}(?:[,; ]+{_NUMBER})*|-+) *$"
_CONTROL_CHARACTERS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def output_format(path: FilePath | None, formats: Sequence[str]) -> str:
    return CSV if path is None else require_suffix(path, formats)


def appended(table: pa.Table, columns: Mapping[str, pa.Array]) -> pa.Table:
    """The user's columns keep their names. One of ours that clashes gets route_ in front."""
    taken = {name.strip().casefold() for name in table.column_names}
    for name, values in columns.items():
        while name.casefold() in taken:
            name = f"route_{name}"
        taken.add(name.casefold())
        table = table.append_column(name, values)
    return table


def write_table(path: FilePath | None, chunks: Iterator[pa.Table], delimiter: str) -> None:
    """Without a path, CSV goes to standard output. For a GeoPackage, the last column is WKB."""
    if path is None:
        _print_csv(chunks, delimiter)
        return
    suffix = output_format(path, FORMATS)
    with replacing(path) as draft:
        if suffix == GEOPACKAGE:
            _write_geopackage(draft, chunks)
            return
        with draft.open("wb") as stream:
            if suffix == PARQUET:
                _write_parquet(stream, chunks)
                return
            if delimiter == ";":  # bound for Excel, which takes a file for UTF-8 only by this mark
                stream.write(codecs.BOM_UTF8)
            _write_csv(stream, chunks, delimiter)


def _print_csv(chunks: Iterable[pa.Table], delimiter: str) -> None:
    try:
        _write_csv(sys.stdout.buffer, chunks, delimiter)
    except BrokenPipeError:  # as with `| head`; Typer ends quietly
        raise
    except OSError as error:
        raise file_error(f"Cannot write to standard output: {error.strerror}.", error) from None


def _write_csv(stream: IO[bytes], chunks: Iterable[pa.Table], delimiter: str) -> None:
    from pyarrow import csv

    for index, chunk in enumerate(chunks):
        names = _inert(pa.array(chunk.column_names), stream.isatty()).to_pylist()
        columns = [_csv_column(column, delimiter, stream.isatty()) for column in chunk.columns]
        text = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=not index, delimiter=delimiter)
        csv.write_csv(pa.table(columns, names), text, options)
        stream.write(text.getvalue())
        stream.flush()


def _csv_column(column: pa.ChunkedArray, delimiter: str, for_terminal: bool) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type) and delimiter == ";":
        return pc.replace_substring(_as_text(column), ".", ",")
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column
    return _inert(_as_text(column), for_terminal)


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        return column.cast(pa.string())
    except pa.ArrowException:  # lists, records and raw bytes
        values = (v.hex() if isinstance(v, bytes) else v for v in column.to_pylist())
        return pa.chunked_array([[v if v is None else str(v) for v in values]], pa.string())


def _inert(text: pa.ChunkedArray, for_terminal: bool) -> pa.ChunkedArray:
    """An apostrophe keeps a spreadsheet from running a cell. Signed numbers need none."""
    if for_terminal:
        text = pc.replace_substring_regex(text, _CONTROL_CHARACTERS, " ")
    # Most columns are cleared by their first characters, which is quicker than matching each cell.
    first = pc.utf8_slice_codeunits(text, 0, 1)
    if not pc.any(pc.match_substring_regex(pc.unique(first), r"[\s\p{Z}=+\-@＝＋－＠]")).as_py():
        return text
    is_formula = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBERS_OR_DASH)
    )
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)


def _write_parquet(stream: IO[bytes], chunks: Iterator[pa.Table]) -> None:
    import pyarrow.parquet as pq

    first = next(chunks)
    names = _distinct(first.column_names)
    metadata = (first.schema.metadata or {}) | {b"credit": OSM_CREDIT.encode()}
    with pq.ParquetWriter(
        stream, first.rename_columns(names).schema.with_metadata(metadata)
    ) as out:
        # The writer keeps a record of each group to the end, so small ones would fill memory.
        group: list[pa.Table] = []
        for chunk in chain([first], chunks):
            if sum(map(len, group)) >= _ROWS_PER_GROUP:
                out.write_table(pa.concat_tables(group))
                group.clear()
            group.append(chunk.rename_columns(names))
        out.write_table(pa.concat_tables(group))


def _write_geopackage(path: Path, chunks: Iterable[pa.Table]) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    for index, chunk in enumerate(chunks):
        *names, row_id = _distinct([*chunk.column_names, "fid"])
        fields = [c if _fits_geopackage(c.type) else _as_text(c) for c in chunk.columns[:-1]]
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
                    "DESCRIPTION": OSM_CREDIT,
                },
            )
        except (DataLayerError, DataSourceError) as error:
            raise OSError(f"{error}. Check that the disk has room") from error


def _fits_geopackage(kind: pa.DataType) -> bool:
    checks = ("signed_integer", "float32", "float64", "boolean", "date32", "timestamp", "binary")
    return any(getattr(pa.types, f"is_{check}")(kind) for check in checks)


def _distinct(names: Sequence[str]) -> list[str]:
    """Unlike CSV, these formats need a name for each column, and no name twice."""
    taken: set[str] = set()
    given, distinct = {name.casefold() for name in names}, []
    for position, name in enumerate(names, 1):
        if not name.strip() or name.casefold() in taken:
            name = f"{name.strip() or 'column'}_{position}"
            while name.casefold() in given | taken:
                name += "_"
        taken.add(name.casefold())
        distinct.append(name)
    return distinct
