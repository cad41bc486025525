"""Shapes as locations."""

from typing import Any

import numpy as np

from routing.support.arrays import Array


def points_on_shapes(shapes: Any) -> Array:
    """Rows of lat, lon for a GeoSeries or GeoDataFrame, with NaN for a shape that is missing.

    A line or an area is entered at a point that lies on it.
    """
    import shapely

    in_degrees = (shapes.to_crs(4326) if shapes.crs else shapes).geometry
    points = shapely.point_on_surface(np.asarray(in_degrees.array))
    points[shapely.is_empty(points)] = None
    return np.column_stack([shapely.get_y(points), shapely.get_x(points)])
