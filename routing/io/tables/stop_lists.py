"""A short list of places that a user has uploaded or pasted, as a text for each.

Only CSV text and workbooks are read, from memory. GDAL never gets an upload, since some of its
formats name other files or URLs to read.
"""

import io
from pathlib import Path
from typing import Any, NamedTuple

from routing.errors import InputError
from routing.io.tables.columns import ORIGIN, is_known_name, quoted_names
from routing.io.tables.frames import place_columns
from routing.io.tables.location_cells import LocationReader, RowLocation, with_town_rule
from routing.io.tables.reading import OpenTable, TableFile, is_gis_or_parquet, open_spreadsheet

_MAX_UNPACKED_BYTES = 20_000_000
_STOP = ORIGIN._replace(name="place", option=None)


class StopList(NamedTuple):
    stops: list[str]
    """An address, lat,lon or a node, as a route takes them."""
    notices: list[str]


def read_stop_list(content: bytes, name: str, max_stops: int) -> StopList:
    """The places in a table. Without a header, each whole row is taken as one address.

    Args:
        content: CSV text or a workbook.
        name: What messages call it.
        max_stops: How many rows it may have.

    Raises:
        InputError: It is no such table, has too many rows or no place, or its header is unclear.
    """

    def opened(read_header: Any, has_header: bool | None) -> OpenTable[Any]:
        source = TableFile(Path(name), has_header=has_header)
        return open_spreadsheet(source, io.BytesIO(content), read_header, _MAX_UNPACKED_BYTES)

    if is_gis_or_parquet(content):
        raise InputError(f"{name} is no spreadsheet.", "Save its places as CSV or xlsx.")
    too_long = InputError(
        f"{name} has more than {max_stops} stops, which is the limit here.",
        "The command `routing tour` takes longer lists.",
    )
    try:
        table = opened(place_columns, None)
    except InputError:
        cells = opened(lambda _: None, False).whole(max_stops, too_long).cells
        rows = [[cell.strip() for cell in row.values()] for row in cells.to_pylist()]
        if any(map(is_known_name, rows[0])):
            raise  # It has a header, which does not tell where the places are.
        return StopList([", ".join(filter(None, row)) for row in rows], [])

    stops, notices = [], []
    if table.header_row:
        notices.append(f"Row {table.header_row + 1} is the header, so those above are not used.")
    chunk = table.whole(max_stops, too_long)
    columns = with_town_rule(table.layout, [chunk.cells])
    points, other_rows = LocationReader().read(chunk, columns, _STOP)
    for row, (lat, lon) in enumerate(points.tolist()):
        location: RowLocation = other_rows.get(row, (lat, lon))
        if isinstance(location, tuple) and not (abs(location[0]) <= 90 and abs(location[1]) <= 180):
            location = InputError("Its latitude or longitude is out of range.")
        if isinstance(location, InputError):
            notices.append(f"Row {row + 1} under the header is left out. {location.cause}")
        elif isinstance(location, str):
            stops.append(location)
        else:
            stops.append(f"{location[0]:.6f},{location[1]:.6f}")
    if not stops:
        raise InputError(f"{name} has no places under its header.", " ".join(notices[-1:]))
    header = enumerate(table.schema.names)
    if unused := [title for column, title in header if title and column not in table.layout.used]:
        notices.append(f"Only the places are read, and not the columns {quoted_names(unused)}.")
    return StopList(stops, notices)
