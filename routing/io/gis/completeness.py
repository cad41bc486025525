"""Refusing damaged files, of which GDAL would read a part without a word."""

import json
import struct
from pathlib import Path
from typing import TYPE_CHECKING, Any

from routing.errors import InputError, quoted

if TYPE_CHECKING:
    from routing.support.arrays import Array


def require_all_features(path: Path, read_count: int) -> None:
    """GDAL passes over a malformed feature of GeoJSON without a word."""
    listed_count = len(_listed_features(path))
    if listed_count > read_count:
        raise InputError(
            f"{path.name} lists {listed_count:,} features, of which only {read_count:,} can be "
            "read.",
            'Each must have "type": "Feature".',
        )


def require_whole_shapefile(path: Path) -> None:
    """GDAL passes over what a Shapefile has lost. The headers of its parts state their sizes."""
    for part in filter(Path.is_file, (path, path.with_suffix(".dbf"), path.with_suffix(".DBF"))):
        with part.open("rb") as stream:
            header = stream.read(28).ljust(28, b"\0")
        record_count, header_bytes, record_bytes = struct.unpack_from("<IHH", header, 4)
        table_bytes = header_bytes + record_count * record_bytes
        shape_bytes = 2 * int.from_bytes(header[24:], "big")
        if part.stat().st_size < (shape_bytes if part == path else table_bytes):
            raise InputError(f"{part.name} is cut short.", "Copy it again.")


def require_readable_lines(path: Path, is_missing: "Array") -> None:
    """GDAL gives a feature of GeoJSON no shape if one of its coordinates is malformed."""
    features = _listed_features(path) if is_missing.any() else []
    for row in is_missing[: len(features)].nonzero()[0].tolist():
        geometry = features[row].get("geometry")
        coordinates = geometry.get("coordinates") if isinstance(geometry, dict) else geometry
        # A line of one point, or of none, is merely too short.
        if coordinates and not (isinstance(coordinates, list) and len(coordinates) == 1):
            raise InputError(
                f"{path.name}: the geometry of feature {row} (counted from 0) cannot be read: "
                f"{quoted(geometry)}.",
                "Correct or remove that feature.",
            )


def _listed_features(path: Path) -> list[Any]:
    """The features in a file of GeoJSON, or none if it is zipped or holds a single feature."""
    try:
        return list(json.loads(path.read_bytes())["features"])
    except (ValueError, KeyError, FileNotFoundError):
        return []
