"""From the cells of a table's location columns to points and addresses.

Addresses are not looked up here, since that needs the map data.
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import InputError, quoted
from routing.geocode.coordinates import parse_coordinates
from routing.importers.crs import ToDegrees
from routing.io.tables.columns import SHAPE, LocationColumns, TripEnd, is_latitude, quoted_names
from routing.io.tables.numbers import BLANK_WORDS, read_decimals
from routing.io.tables.reading import Chunk, OpenTable
from routing.network.node_keys import NODE_NAME, NodeColumn
from routing.support.arrays import Array
from routing.support.progress import notice

_BLANK_WORDS = re.compile(BLANK_WORDS)
_DECIMAL = r"[-+]?\d+(\.\d*)?([eE][-+]?\d{1,2})?"
_PLAIN_INTEGER = r"^(0|-?[1-9][0-9]{0,17})$"
_PLAIN_PAIR = r"^(?P<lat>-?\d+\.\d+), ?(?P<lon>-?\d+\.\d+)$"
# pandas saves whole numbers as 34.0 once their column has a blank.
_FLOAT_TAIL = re.compile(r"(?<![\d.,])(\d+)[.,]00?(?![\d.]|,\d)")

RowLocation = str | tuple[float, float] | InputError
"""What a row gives: text to look up, a point, or the reason why it gives neither."""


class RowLocations(NamedTuple):
    """The locations in some rows of a table."""

    points: Array
    """By row: lat, lon. It holds NaN where the row has no plain coordinates."""
    other_rows: dict[int, RowLocation]
    """By row, for the rows that `points` does not answer."""


def with_town_rule(columns: LocationColumns, chunks: Iterable[pa.Table]) -> LocationColumns:
    """The columns with `may_be_towns` set: true if no row has a street or coordinates."""
    exact_columns = columns.street + columns.certain_lat_lon
    has_exact_row = bool(exact_columns) and any(
        pc.any(pc.not_equal(_filled_text(cells, column), "")).as_py()
        for cells in chunks
        for column in exact_columns
    )
    return columns._replace(may_be_towns=not has_exact_row)


def is_ready_to_look_up(address: str) -> bool:
    """Whether a whole address needs no cleaning: it is not blank, and has no number like 34.0."""
    text = address.strip()
    return bool(text) and not _BLANK_WORDS.match(text) and not _FLOAT_TAIL.search(text)


def plain_nodes(cells: pa.Table, columns: LocationColumns) -> NodeColumn | None:
    """The nodes in a column of nodes, if every cell is a plain whole number."""
    if not (columns.is_node and len(cells)):
        return None
    texts = _text(cells, columns.used[0])
    if texts.null_count or not pc.all(pc.match_substring_regex(texts, _PLAIN_INTEGER)).as_py():
        return None
    return NodeColumn(texts.cast(pa.int64()).to_numpy())


def lies_on_shapes(table: OpenTable[Any], columns: LocationColumns) -> bool:
    """Whether each place is the row's shape, and not an address or columns of coordinates."""
    names = tuple(table.schema.names[column] for column in columns.lat_lon)
    if table.shapes is None or names != SHAPE:
        return False
    return not (columns.address and (table.shapes.isna() | table.shapes.is_empty).any())


class LocationReader:
    """Reads the chunks of one job's tables, and gives each warning about them only once."""

    def __init__(self, to_degrees: ToDegrees | None = None) -> None:
        self._to_degrees = to_degrees
        self._warnings: set[str] = set()

    def read(self, chunk: Chunk, columns: LocationColumns, end: TripEnd) -> RowLocations:
        """Plain coordinates are read a column at a time, and only the other rows one by one."""
        points = self._in_degrees(_plain_points(chunk.cells, columns), chunk.cells, columns, end)
        if columns.street:  # an address stands in for numbers that are not degrees
            points[(np.abs(points) > (90, 180)).any(axis=1)] = np.nan
        rows = np.flatnonzero(np.isnan(points).any(axis=1))
        used = columns.used
        other_cells = chunk.cells.select(used).take(rows)
        texts = [_filled_text(other_cells, column).to_pylist() for column in range(len(used))]
        row_texts = list(zip(*texts, strict=True))
        # A depot's address may come in every row, so each distinct row is read once.
        by_texts = {
            cells: _row_location(dict(zip(used, cells, strict=True)), columns, end)
            for cells in dict.fromkeys(row_texts)
        }
        locations = list(map(by_texts.__getitem__, row_texts))
        if columns.with_house_numbers is not None:
            streets = zip(texts[used.index(columns.with_house_numbers)], locations, strict=True)
            self._warn_if_unnumbered(
                [street for street, location in streets if isinstance(location, str)],
                chunk.cells.column_names[columns.with_house_numbers],
                end,
            )
        return RowLocations(points, dict(zip(rows.tolist(), locations, strict=True)) | chunk.faults)

    def _in_degrees(
        self, points: Array, cells: pa.Table, columns: LocationColumns, end: TripEnd
    ) -> Array:
        """A column that is called a latitude holds degrees, whatever the CRS of the others."""
        names = [cells.column_names[column] for column in columns.lat_lon]
        if not names or is_latitude(names[0]):
            return points
        if self._to_degrees is None:
            if (np.abs(points) > 180).all(axis=1).any() and columns.certain_lat_lon:
                hint = "Name their CRS with --crs." if end.option else "Give a GeoDataFrame."
                self._warn_once(f"{quoted_names(names)} are not degrees. {hint}")
            return points
        # Columns whose names do not tell them apart were given as x, y.
        y, x = points.T if columns.certain_lat_lon else points.T[::-1]
        lon, lat = self._to_degrees(x, y)
        return np.column_stack([lat, lon])

    def _warn_if_unnumbered(self, streets: list[str], column_name: str, end: TripEnd) -> None:
        # A few streets have a number in their name, so most cells must hold one.
        has_number = {street: bool(re.search(r"\d", street)) for street in set(streets)}
        if 2 * sum(map(has_number.__getitem__, streets)) < len(streets):
            remedy = (
                f"name all its parts with {end.option}-columns"
                if end.option
                else "name them street, number and town"
            )
            self._warn_once(
                f"found no column of house numbers, and few or none in {quoted(column_name)}, "
                "so these are trips to a street or a town, not to a door. If other columns hold "
                f"the rest of the address, {remedy}."
            )

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warnings:
            self._warnings.add(warning)
            notice(f"Warning: {warning}")


def _plain_points(cells: pa.Table, columns: LocationColumns) -> Array:
    """The coordinates that are plain decimals. Other rows have NaN."""
    if columns.lat_lon:
        return np.column_stack([read_decimals(cells[column]) for column in columns.lat_lon])
    pairs = pc.extract_regex(_text(cells, columns.used[0]), _PLAIN_PAIR)
    return np.column_stack([read_decimals(pc.struct_field(pairs, axis)) for axis in ("lat", "lon")])


def _filled_text(cells: pa.Table, column: int) -> pa.ChunkedArray:
    """A column as text, which is empty for every kind of blank."""
    return pc.replace_substring_regex(_text(cells, column).fill_null(""), BLANK_WORDS, "")


def _text(cells: pa.Table, column: int) -> pa.ChunkedArray:
    try:
        return pc.utf8_trim_whitespace(cells[column].cast(pa.string()))
    except pa.ArrowException:
        raise InputError(
            f"The column {quoted(cells.column_names[column])} holds {cells[column].type}, which is "
            "neither addresses nor degrees.",
            "Choose others with --from-columns or --to-columns.",
        ) from None


def _row_location(cells: dict[int, str], columns: LocationColumns, end: TripEnd) -> RowLocation:
    """The location in a row without plain coordinates. `cells` is its text, by column."""
    degrees = [cells[column] for column in columns.lat_lon]
    street = [cells[column] for column in columns.street]
    try:
        if degrees and all(degrees) and (point := parse_coordinates("; ".join(degrees))):
            return point
    except InputError as error:
        if not (any(street) and columns.certain_lat_lon):
            return error.with_traceback(None)
    parts = [[_without_float_tail(cells[column]) for column in part] for part in columns.address]
    address = ", ".join(filter(None, (" ".join(filter(None, part)) for part in parts)))
    if columns.is_node and address:
        return address if NODE_NAME.fullmatch(address) else f"node {address}"
    if len(street) == 1 and address != street[0] and _is_point(street[0]):
        return street[0]  # the town beside it would make it an address
    if address and (any(street) or columns.may_be_towns):
        return address
    if any(degrees) and (columns.certain_lat_lon or re.fullmatch(_DECIMAL, address)):
        return InputError(
            f"The {end.name} {quoted(degrees[0])}, {quoted(degrees[1])} is not a latitude and a "
            "longitude.",
            "Give both in degrees, such as 60.17 and 24.95.",
        )
    if address:
        lacking = "street" if street else "coordinates"
        return InputError(
            f"The {end.name} has no {lacking}, as other rows do, but only {quoted(address)}.",
            f"Fill in its {lacking}.",
        )
    return InputError(f"The {end.name} is empty.", "Give an address or coordinates.")


def _without_float_tail(text: str) -> str:
    """Without the decimals that a house number or a postcode got by being saved as a number."""
    if _FLOAT_TAIL.search(text) and not _is_point(text):
        return _FLOAT_TAIL.sub(r"\1", text)
    return text


def _is_point(text: str) -> bool:
    if re.fullmatch(r"\d+,\d+", text):  # this is one number with a decimal comma
        return False
    try:
        return parse_coordinates(text) is not None
    except InputError:  # they are coordinates all the same, and the look-up will say what is wrong
        return True
