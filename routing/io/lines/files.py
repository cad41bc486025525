"""Reading a file of road lines. Every load imports this, so libraries are imported on use."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from routing.errors import InputError, quoted
from routing.io.gis.reading import read_line_layer, require_feature_count
from routing.support.arguments import checked_text

MAX_FEATURES = 10_000_000

_PARQUET_ENDINGS = ".parquet", ".geoparquet"
LINE_FILE_ENDINGS = (
    ".shp",
    ".zip",
    ".gpkg",
    ".geojson",
    ".geojsonl",
    ".json",
    ".fgb",
    *_PARQUET_ENDINGS,
)

_SHAPEFILE_PARTS = ".shx", ".dbf", ".prj", ".cpg"


def companion_files(path: Path, options: Mapping[str, Any]) -> tuple[Path, ...]:
    """The other parts of a Shapefile, or the journal of a GeoPackage that is open in a GIS."""
    if path.suffix.lower() == ".shp":
        suffixes = (case(part) for part in _SHAPEFILE_PARTS for case in (str.lower, str.upper))
        return tuple(filter(Path.is_file, map(path.with_suffix, suffixes)))
    journal = path.with_name(f"{path.name}-wal")
    return (journal,) if journal.is_file() and journal.stat().st_size else ()


def read_lines(path: Path, options: Mapping[str, Any]) -> tuple[Any, list[str]]:
    """A file's roads as a GeoDataFrame in their own CRS, and notices about the file."""
    import geopandas

    layer, encoding = (
        checked_text(name, options[name]) if name in options else None
        for name in ("layer", "encoding")
    )
    if path.suffix.lower() in _PARQUET_ENDINGS:
        if layer or encoding:
            raise InputError(f"{path.name} has no layers, and is always UTF-8.", "Leave those out.")
        return _read_parquet(path), []
    cells, shapes, unused_layers = read_line_layer(path, layer, encoding, MAX_FEATURES)
    table = cells.to_pandas().rename(columns={"geometry": "geometry_"})
    notices = []
    if path.suffix.lower() == ".shp" and table.columns.empty:
        notices.append(f"{path.name} has no columns. They are in its .dbf file, if it has one.")
    if unused_layers:
        names = ", ".join(map(quoted, unused_layers))
        notices.append(f"Layers of {path.name} that have no lines, and are not used: {names}.")
    return geopandas.GeoDataFrame(table, geometry=shapes.array), notices


def _read_parquet(path: Path) -> Any:
    import geopandas
    import pyarrow as pa
    import pyarrow.parquet as pq
    from pyproj.exceptions import CRSError
    from shapely.errors import ShapelyError

    try:
        # Readers get the open file, so that none of them takes its name for a pattern or a URL.
        with path.open("rb") as stream:
            metadata = pq.read_metadata(stream)
            require_feature_count(path.name, metadata.num_rows, MAX_FEATURES)
            if b"geo" not in (metadata.metadata or {}):
                raise InputError(f"{path.name} has no shapes.", "Export it as GeoParquet.")
            return geopandas.read_parquet(stream)
    except InputError:
        raise
    except (pa.ArrowException, OSError, KeyError, ValueError, CRSError, ShapelyError) as error:
        raise InputError(
            f"Cannot read {path.name} as GeoParquet: {str(error).rstrip('.')}.", "Export it again."
        ) from None
