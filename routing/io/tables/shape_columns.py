"""The shapes of a GIS file as columns of degrees, so that it can be read like any other table."""

import json
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from routing.errors import InputError, quoted
from routing.io.gis.points import points_on_shapes
from routing.io.tables.columns import LINE_END, LINE_START, SHAPE
from routing.support.arrays import Array
from routing.support.progress import notice


def parquet_shapes(path: Path, stream: IO[bytes], metadata: dict[bytes, bytes] | None) -> Any:
    """The GeoSeries of a GeoParquet file, or None for plain Parquet."""
    if not metadata or b"geo" not in metadata:
        return None
    import geopandas
    from pyproj.exceptions import CRSError
    from shapely.errors import ShapelyError

    try:
        column = json.loads(metadata[b"geo"])["primary_column"]
        return geopandas.read_parquet(stream, columns=[column]).geometry
    except (KeyError, ValueError, CRSError, ShapelyError) as error:
        raise InputError(
            f"Cannot read the shapes of {path.name}: {error}.", "Export it again."
        ) from None


def degree_columns(path: Path, shapes: Any, *, lines_are_trips: bool) -> dict[str, pa.Array]:
    """A point on each shape, or else the two ends of each line, in degrees of WGS 84.

    `shapes` is a GeoSeries. Without one, or if all its shapes are empty, there are no columns.
    """
    if shapes is None:
        return {}
    if (shapes.isna() | shapes.is_empty).all():
        notice(f"No feature of {path.name} has a shape with numbers for its coordinates.")
        return {}
    shapes_by_names = {SHAPE: shapes}
    if lines_are_trips and shapes.geom_type.dropna().str.endswith("LineString").all():
        shapes_by_names = {LINE_START: _line_ends(shapes, 0), LINE_END: _line_ends(shapes, -1)}
    return {
        name: pa.array(degrees, from_pandas=True)
        for names, named_shapes in shapes_by_names.items()
        for name, degrees in zip(names, _degrees(path, named_shapes).T, strict=True)
    }


def _line_ends(lines: Any, index: int) -> Any:
    """The first point of each line if `index` is 0, or the last if it is -1."""
    import geopandas
    import shapely

    parts = shapely.get_geometry(np.asarray(lines.array), index)
    return geopandas.GeoSeries(shapely.get_point(parts, index), crs=lines.crs)


def _degrees(path: Path, shapes: Any) -> Array:
    from pyproj.exceptions import ProjError

    try:
        points = points_on_shapes(shapes)
    except ProjError:  # as for the local grid of a site plan
        points = np.full((len(shapes), 2), np.inf)
    if not (np.abs(points) <= (90, 180)).all(axis=1).any():
        declared = f"the CRS {quoted(shapes.crs.name)}" if shapes.crs else "no CRS"
        raise InputError(
            f"{path.name} has {declared}, which puts its coordinates nowhere on Earth.",
            "Export it with the CRS that they are in. A Shapefile keeps that in its .prj file.",
        )
    return points.round(9)  # this is a tenth of a millimetre, and hides the noise of reprojecting
