"""Columns of numbers from the fields of OPL, the text format that `reader.py` has osmium write."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from routing.importers.osm.tags import to_numpy
from routing.support.arrays import Array
from routing.support.sphere import E7

MISSING_E7 = np.iinfo(np.int32).max
"""Both coordinates of a node that a way names but the file lacks."""


def parse_table(text: bytes, columns: dict[str, Any]) -> Any:
    """An Arrow table from lines of fields that are separated by spaces."""
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=list(columns), block_size=len(text) + 1, use_threads=False),
        csv.ParseOptions(delimiter=" ", quote_char=False),
        csv.ConvertOptions(column_types=columns, check_utf8=False),
    )


def joined_bytes(column: Any) -> bytes:
    """The strings of a freshly built column, end to end."""
    _, first, data = column.combine_chunks().buffers()
    return bytes(data[: int(np.frombuffer(first, np.int32)[len(column)])])


def parse_coordinates(fields: bytes, name: str) -> Any:
    """Coordinates from OPL fields such as `x9.5x9.6`. An empty field gives a null."""
    # Each line starts with a dummy 0, as the CSV parser would skip an empty one.
    text = fields.replace(b"y" if name == "lat" else b"x", b"\n0 ")
    return parse_table(text, {"row": pa.int8(), name: pa.float64()})[name]


def parse_integers(column: Any) -> Array:
    """The numbers in OPL fields such as `w7`."""
    return to_numpy(pc.cast(pc.utf8_slice_codeunits(column, 1), pa.int64()))


def as_points_e7(lat: Any, lon: Any) -> Array:
    """Rows of lat, lon from Arrow columns of degrees, which are null where a node is missing."""
    is_known = to_numpy(pc.cast(pc.is_valid(lat), pa.uint8())) > 0
    degrees = np.full((len(is_known), 2), np.inf)
    degrees[is_known, 0], degrees[is_known, 1] = (
        to_numpy(lat.drop_null()),
        to_numpy(lon.drop_null()),
    )
    degrees[(np.abs(degrees[:, 0]) > 90) | (np.abs(degrees[:, 1]) > 180)] = MISSING_E7 / E7
    return np.asarray(np.rint(degrees * E7), np.int32)
