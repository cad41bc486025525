"""The shapes that stand for a study's locations: the user's own areas, a grid's cells, or dots."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from routing.support import sphere
from routing.support.arrays import Array

_AREA_TYPES = shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON
_AROUND_A_CELL = 8  # neighbours, in a grid of squares
_LEAST_REGULAR_SHARE, _SPACING_TOLERANCE = 0.8, 0.05
_LONGEST_CELL = 4  # in widths, which a grid of equal degrees reaches at latitude 75


class Spots(NamedTuple):
    """Some origins, or some places."""

    points_deg: Array
    """Rows of lat, lon, with NaN for one that could not be made out."""
    labels: Sequence[Any]
    own_shapes: Any = None
    """The GeoSeries that the user gave, in any CRS."""

    @property
    def is_known(self) -> Array:
        return np.asarray((np.abs(self.points_deg) <= (90, 180)).all(axis=1))

    def shapes(self, rows: Array) -> Array:
        """For some that are known, an area or a point in lon, lat."""
        points = self.points_deg[rows]
        shapes = shapely.points(points[:, ::-1])
        if self.own_shapes is not None:
            own = self.own_shapes.iloc[rows]
            is_area = np.isin(shapely.get_type_id(np.asarray(own.array)), _AREA_TYPES)
            if is_area.any():
                shapes[is_area] = (own.to_crs(4326) if own.crs else own).array[is_area]
                return np.asarray(shapes)
        corners = _cell_corners_deg(points)
        return np.asarray(
            shapes if corners is None else shapely.polygons((points[:, None] + corners)[..., ::-1])
        )


def neighbours(points_deg: Array, count: int) -> tuple[Array, Array]:
    """For each point, the distances in metres to the nearest others, and their rows."""
    xyz_m = sphere.to_xyz_m(points_deg)
    gaps_m, rows = KDTree(xyz_m).query(xyz_m, list(range(2, 2 + min(count, len(xyz_m) - 1))))
    return gaps_m, rows


def _cell_corners_deg(points_deg: Array) -> Array | None:
    """If the points are the centres of a regular grid, its cell, as offsets in lat, lon."""
    if len(points_deg) <= _AROUND_A_CELL:
        return None
    gaps_m, rows = neighbours(points_deg, _AROUND_A_CELL)
    spacing_m = np.median(gaps_m[:, 0])
    is_regular = np.abs(gaps_m[:, 0] - spacing_m) < _SPACING_TOLERANCE * spacing_m
    if is_regular.mean() < _LEAST_REGULAR_SHARE:
        return None
    # The one that is hemmed in most closely lies inside the grid, and so has a whole cell.
    inner = np.argmin(np.where(is_regular, gaps_m.sum(axis=1), np.inf))
    degree_m = sphere.DEGREE_M * np.array([1, np.cos(np.radians(points_deg[inner, 0]))])
    around_m = sphere.signed_deg(points_deg[[inner, *rows[inner]]] - points_deg[inner]) * degree_m
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(around_m)))
    cell = cells[shapely.contains_xy(cells, 0, 0)][0]
    corners_m = shapely.get_coordinates(cell)
    is_hemmed_in = shapely.multipoints(around_m).convex_hull.contains(cell)
    is_compact = cell.area <= _LONGEST_CELL * spacing_m**2
    return corners_m / degree_m if is_hemmed_in and is_compact else None
