"""A user's table, whatever its format, as a header and a stream of chunks."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, Generic, NamedTuple, TypeVar

import pyarrow as pa

from routing.errors import InputError, quoted
from routing.io.gis.reading import read_layer
from routing.io.gis.suffixes import GIS_SUFFIXES
from routing.io.tables.blocks import UNTYPED
from routing.io.tables.shape_columns import degree_columns, parquet_shapes
from routing.io.tables.sheets import HEADER_WITHIN_ROWS, Sheet, csv_sheet, workbook_sheets
from routing.storage.files import FilePath, as_path, existing_file
from routing.support.progress import notice

MAX_COLUMNS = 2000
MAX_WHOLE_ROWS = 5_000_000
"""The limit for a table that is held in memory whole."""

_CELLS_PER_CHUNK = 500_000
# Files of these formats begin with these bytes.
_PARQUET, _ZIP, _OLD_OFFICE = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_GIS_START = re.compile(rb'SQLite format|(\xef\xbb\xbf)?\s*(\{\s*"|<\?xml|<gpx|<kml)')
_DECIMAL_COMMA = re.compile(r"-?\d+,(\d\d?|\d{4,})")
_START_BYTES = 100  # enough to tell the formats apart
# Parquet stores these alike, and Arrow cannot pick rows out of views.
_PLAIN_TYPES = {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}

Layout = TypeVar("Layout")


class TableFile(NamedTuple):
    """A file, and what the user said about how to read it."""

    path: FilePath
    sheet: str | None = None
    """The sheet of a workbook, or the layer of a GIS file."""
    encoding: str | None = None
    has_header: bool | None = None
    """It is None unless the user has said."""


class Chunk(NamedTuple):
    """Some consecutive rows of a table."""

    cells: pa.Table
    faults: dict[int, InputError]
    """By row: why its cells cannot be trusted to be in their columns."""


@dataclass(frozen=True)
class OpenTable(Generic[Layout]):
    """A table whose header has been read, and whose rows can be, as often as needed."""

    schema: pa.Schema
    layout: Layout
    """What `open_table`'s `read_header` made of the header."""
    row_estimate: int | None
    """About how many rows there are, for a progress bar."""
    read: Callable[[int], Iterator[Chunk]]
    """Starts a pass over the rows, in chunks of up to this many."""
    may_lack_header: bool = False
    """Whether the names could be a row of data: nothing but their place says that they are not."""
    shapes: Any = None
    """The GeoSeries of a GIS file."""
    expects_commas: bool = False
    """Whether it has semicolons or decimal commas, so that 1.200 in it may well mean 1200."""
    header_row: int = 0
    """How many rows of a CSV file or a sheet lie above the header."""

    @classmethod
    def of_cells(cls, cells: pa.Table, layout: Layout, shapes: Any) -> "OpenTable[Layout]":
        """A table that is already in memory."""

        def read(size: int) -> Iterator[Chunk]:
            return (Chunk(cells.slice(first, size), {}) for first in range(0, len(cells), size))

        return cls(cells.schema, layout, len(cells), read, shapes=shapes)

    def chunks(self, max_rows: int) -> Iterator[Chunk]:
        """All the rows, one pass at a time. A table without rows has one empty chunk."""
        chunks = self.read(min(max_rows, _CELLS_PER_CHUNK // len(self.schema)))
        yield next(chunks, Chunk(self.schema.empty_table(), {}))
        yield from chunks

    def whole(self, max_rows: int, too_long: InputError) -> Chunk:
        """All the rows at once. If there are more than `max_rows`, `too_long` is raised."""
        faults: dict[int, InputError] = {}
        parts, count = [], 0
        for chunk in self.chunks(max_rows + 1):
            parts.append(chunk.cells)
            faults |= {count + row: fault for row, fault in chunk.faults.items()}
            count += len(chunk.cells)
            if count > max_rows:
                raise too_long
        return Chunk(pa.concat_tables(parts).combine_chunks(), faults)


class _Header(NamedTuple, Generic[Layout]):
    sheet: Sheet
    row: int
    layout: Layout


class _RejectedRow(NamedTuple):
    """A row that was tried as the header, and why it cannot be that."""

    filled_count: int
    error: InputError


@contextmanager
def open_table(
    source: TableFile, read_header: Callable[[list[str]], Layout], *, lines_are_trips: bool = False
) -> Iterator[OpenTable[Layout]]:
    """Open a CSV file, a workbook, a Parquet file or a GIS file, going by its content.

    The header is the first row for which `read_header` raises no `InputError`.

    The shapes of a GIS file become columns: a point on each or, if `lines_are_trips` and they are
    lines, their two ends.
    """
    path = as_path(source.path)
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot read {source.path}: it is not a regular file.", "Name a table.")
    # Readers get the open file, so that none of them takes its name for a pattern or a URL.
    with existing_file(source.path).open("rb") as stream:
        start = stream.read(_START_BYTES)
        stream.seek(0)
        if start.startswith(_PARQUET):
            yield _parquet_table(path, stream, read_header, lines_are_trips)
        elif path.suffix.lower() in GIS_SUFFIXES or _GIS_START.match(start):
            yield _gis_table(path, source, read_header, lines_are_trips)
        else:
            yield open_spreadsheet(source, stream, read_header)


def open_spreadsheet(
    source: TableFile,
    stream: IO[bytes],
    read_header: Callable[[list[str]], Layout],
    max_unpacked_bytes: int | None = None,
) -> OpenTable[Layout]:
    """As `open_table`, for CSV text or a workbook in a stream. The path only names it.

    `max_unpacked_bytes` replaces the usual limit on the size of a workbook.
    """
    path, start = as_path(source.path), stream.read(_START_BYTES)
    stream.seek(0)
    if start.startswith(_OLD_OFFICE):
        raise InputError(f"{path.name} is an xls file, or has a password.", "Save it as xlsx.")
    if start.startswith(_ZIP):
        sheets = workbook_sheets(path, stream, max_unpacked_bytes)
        sheets = _sheets_named(path, sheets, source.sheet)
    else:
        sheets = [csv_sheet(path, stream, source.encoding)]
    return _text_table(path, sheets, source.has_header, read_header)


def is_gis_or_parquet(content: bytes) -> bool:
    """Whether a file that begins with these bytes is a table, but no spreadsheet."""
    return content.startswith(_PARQUET) or bool(_GIS_START.match(content[:_START_BYTES]))


def _gis_table(
    path: Path, source: TableFile, read_header: Callable[[list[str]], Layout], lines_are_trips: bool
) -> OpenTable[Layout]:
    attributes, shapes = read_layer(path, source.sheet, source.encoding)
    shape_degrees = degree_columns(path, shapes, lines_are_trips=lines_are_trips)
    cells = pa.table(
        [*attributes.columns, *shape_degrees.values()], [*attributes.column_names, *shape_degrees]
    )
    return OpenTable.of_cells(cells, _layout(path, cells.schema, read_header), shapes)


def _parquet_table(
    path: Path, stream: IO[bytes], read_header: Callable[[list[str]], Layout], lines_are_trips: bool
) -> OpenTable[Layout]:
    import pyarrow.parquet as pq

    @contextmanager
    def damage_explained() -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{path.name} is damaged: {error}", "Export it again.") from None

    def read(size: int) -> Iterator[Chunk]:
        first = 0
        with damage_explained():
            for batch in file.iter_batches(size, use_threads=False):
                degrees = [column.slice(first, len(batch)) for column in shape_degrees.values()]
                yield Chunk(pa.table(batch.columns + degrees, schema.names).cast(schema), {})
                first += len(batch)

    with damage_explained():
        file = pq.ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False)
        stored = file.schema_arrow
        shapes = parquet_shapes(path, stream, stored.metadata)
    shape_degrees = degree_columns(path, shapes, lines_are_trips=lines_are_trips)
    fields = [field.with_type(_PLAIN_TYPES.get(field.type, field.type)) for field in stored]
    schema = pa.schema(fields + [(name, pa.float64()) for name in shape_degrees], stored.metadata)
    layout = _layout(path, schema, read_header)
    return OpenTable(schema, layout, file.metadata.num_rows, read, shapes=shapes)


def _layout(path: Path, schema: pa.Schema, read_header: Callable[[list[str]], Layout]) -> Layout:
    _require_width(path, len(schema))
    try:
        return read_header(schema.names)
    except InputError as error:
        raise _in_file(path.name, error) from None


def _sheets_named(path: Path, sheets: list[Sheet], name: str | None) -> list[Sheet]:
    chosen = [
        sheet
        for sheet in sheets
        if name is None or sheet.name.casefold() == name.strip().casefold()
    ]
    if not chosen:
        raise InputError(f"{path.name} has no sheet {quoted(name)}.", f"It has: {_names(sheets)}.")
    return chosen


def _only_header(
    path: Path, sheets: list[Sheet], read_header: Callable[[list[str]], Layout]
) -> _Header[Layout]:
    """The header of the one sheet that has a header."""
    rejected: list[_RejectedRow] = []
    candidates = (_find_header(path, sheet, read_header, rejected) for sheet in sheets)
    headers = [header for header in candidates if header is not None]
    if len(headers) > 1:
        names = _names([header.sheet for header in headers])
        raise InputError(
            f"{path.name} has locations in the sheets {names}.", "Choose with --sheet."
        )
    if headers:
        return headers[0]
    if rejected:  # the first of the fullest rows was most likely meant as the header
        raise max(rejected, key=lambda row: row.filled_count).error
    raise InputError(f"{path.name} has no header.", "Put the columns' names in its first row.")


def _find_header(
    path: Path,
    sheet: Sheet,
    read_header: Callable[[list[str]], Layout],
    rejected: list[_RejectedRow],
) -> _Header[Layout] | None:
    """Try the first rows of a sheet. Each that is tried and fails is added to `rejected`."""
    header, filled_count = None, 0
    for row in range(HEADER_WITHIN_ROWS):
        try:
            cells = next(sheet.rows_from(row), [])
        except InputError as error:  # it may be only a title with quotes in it
            rejected.append(_RejectedRow(1, error))
            continue
        _require_width(path, len(_trimmed(cells)))
        filled_above, filled_count = filled_count, sum(bool(cell.strip()) for cell in cells)
        # A row under one that is as full is data, even if a cell of it reads "Start".
        is_data = filled_above >= max(filled_count, 2) or (header is not None and filled_count == 1)
        if is_data or not filled_count:
            continue
        try:
            header = _Header(sheet, row, read_header(cells))
        except InputError as error:
            rejected.append(_RejectedRow(filled_count, _in_file(_title(path, sheet), error)))
        else:
            if filled_count > 1:  # a lone "Destinations" may be the title of a table further down
                break
    return header


def _text_table(
    path: Path,
    sheets: list[Sheet],
    has_header: bool | None,
    read_header: Callable[[list[str]], Layout],
) -> OpenTable[Layout]:
    if has_header is False:
        sheet, header_row = _first_row(path, sheets)
        names = [f"column_{number}" for number in range(1, _width(sheet, header_row) + 1)]
        layout = _layout(path, _text_schema(names), read_header)
    else:
        sheet, header_row, layout = _only_header(path, sheets, read_header)
        if header_row:
            notice(f"Taking row {header_row + 1} of {_title(path, sheet)} as the header.")
        names = _fitted(next(sheet.rows_from(header_row)), _width(sheet, header_row))
    _require_width(path, len(names))
    schema, is_reported = _text_schema(names), False

    def read(size: int) -> Iterator[Chunk]:
        nonlocal is_reported
        rows, blank_count = (
            islice(sheet.rows_from(header_row), 0 if has_header is False else 1, None),
            0,
        )
        while block := list(map(tuple, islice(rows, size))):
            filled = [row for row in block if "".join(row).strip()]
            blank_count += len(block) - len(filled)
            if filled:
                yield _chunk(filled, schema)
        if blank_count and not is_reported:
            is_reported = True
            notice(f"Blank rows left out of {_title(path, sheet)}: {blank_count:,}.")

    return OpenTable(
        schema,
        layout,
        sheet.row_estimate,
        read,
        may_lack_header=has_header is None,
        expects_commas=_expects_commas(sheet, header_row),
        header_row=header_row,
    )


def _expects_commas(sheet: Sheet, header_row: int) -> bool:
    """A workbook never does: its numbers are written with points here, whatever it shows."""
    if sheet.delimiter_at is None:
        return False
    if sheet.delimiter_at(header_row) == ";":
        return True
    rows = islice(sheet.rows_from(header_row), HEADER_WITHIN_ROWS)
    return any(_DECIMAL_COMMA.fullmatch(cell.strip()) for row in rows for cell in row)


def _text_schema(names: list[str]) -> pa.Schema:
    return pa.schema([pa.field(name, pa.string(), metadata=UNTYPED) for name in names])


def _first_row(path: Path, sheets: list[Sheet]) -> tuple[Sheet, int]:
    """Where a table without a header starts."""
    starts = []
    for sheet in sheets:
        rows = enumerate(sheet.rows_from(0))
        filled = (row for row, cells in rows if _trimmed(cells) and cells[0][:4] != "sep=")
        starts += [(sheet, row) for row in islice(filled, 1)]
    if len(starts) > 1:
        names = _names([sheet for sheet, _ in starts])
        raise InputError(f"{path.name} has the sheets {names}.", "Choose with --sheet.")
    if not starts:
        raise InputError(f"{path.name} has no rows.", "Export it again.")
    return starts[0]


def _width(sheet: Sheet, header_row: int) -> int:
    """How many columns the table has that starts in this row."""
    if not sheet.name:  # a CSV file
        return len(next(sheet.rows_from(header_row)))
    # No stray delimiter can shift a workbook's cells, so those beyond the header are columns too.
    rows = islice(sheet.rows_from(header_row), HEADER_WITHIN_ROWS)
    declared = sheet.width if sheet.width <= MAX_COLUMNS else 0
    return max(declared, *(len(_trimmed(row)) for row in rows))


def _chunk(rows: list[tuple[str, ...]], schema: pa.Schema) -> Chunk:
    """Short rows are padded. A long one is a fault, unless the table has only one column."""
    width, faults = len(schema), {}
    for index in [index for index, row in enumerate(rows) if len(row) != width]:
        cells = _trimmed(list(rows[index]))
        if len(cells) > width > 1:
            faults[index] = InputError(
                f"The row has {len(cells)} cells and the header {width}, so its last cell holds "
                "the rest.",
                "Put quotes around any cell that contains the delimiter.",
            )
        if len(cells) > width:
            cells[width - 1 :] = [",".join(cells[width - 1 :])]
        rows[index] = tuple(_fitted(cells, width))
    columns = [pa.array([row[column] for row in rows], pa.string()) for column in range(width)]
    return Chunk(pa.Table.from_arrays(columns, schema=schema), faults)


def _trimmed(cells: list[str]) -> list[str]:
    """Without the blank cells at its end."""
    return cells[: max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)]


def _fitted(cells: list[str], width: int) -> list[str]:
    """Cut or padded to this many cells."""
    return cells[:width] + [""] * (width - len(cells))


def _require_width(path: Path, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(
            f"{path.name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}.", "Remove some."
        )


def _in_file(title: str, error: InputError) -> InputError:
    return InputError(f"{title}: {error.cause}", error.hint)


def _title(path: Path, sheet: Sheet) -> str:
    return f"{path.name}, sheet {quoted(sheet.name)}" if sheet.name else path.name


def _names(sheets: list[Sheet]) -> str:
    return ", ".join(quoted(sheet.name) for sheet in sheets)
