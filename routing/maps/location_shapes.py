"""The shapes that stand for locations on a thematic map: users' areas, grid cells or dots."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from routing.maps.nouns import PLACE, Noun, Population
from routing.support import sphere
from routing.support.arrays import Array

_AREA_TYPES = shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON
_NEIGHBOUR_COUNT = 8  # as many as a cell has in a grid of squares
# Points form a grid if this share of them is at the usual distance from their nearest neighbour.
_MIN_REGULAR_SHARE = 0.8
_SPACING_TOLERANCE = 0.05  # as a share of the usual distance
_MAX_CELL_ASPECT = 4  # length over width, which a grid of equal degrees reaches at latitude 75


class MapLocations(NamedTuple):
    """The origins, or the places, that a map shows."""

    points_deg: Array
    """Rows of lat, lon, with NaN for a location that could not be found."""
    labels: Sequence[Any]
    """What the tooltip calls each location."""
    user_geometry: Any = None
    """The GeoSeries that the user gave, in any CRS, or None."""
    noun: Noun = PLACE
    """What the page calls them."""
    population: Population | None = None
    """If given, a map's headline counts each location by its people."""

    @property
    def is_known(self) -> Array:
        """For each location, whether it has coordinates."""
        return np.asarray((np.abs(self.points_deg) <= (90, 180)).all(axis=1))

    def shapes(self, rows: Array) -> Array:
        """A Shapely area or point in lon, lat for each of these rows, which must be known."""
        points = self.points_deg[rows]
        shapes = shapely.points(points[:, ::-1])
        if self.user_geometry is not None:
            geometries = self.user_geometry.iloc[rows]
            is_area = np.isin(shapely.get_type_id(np.asarray(geometries.array)), _AREA_TYPES)
            if is_area.any():
                if geometries.crs:
                    geometries = geometries.to_crs(4326)
                shapes[is_area] = geometries.array[is_area]
                return np.asarray(shapes)
        corners = _cell_corners_deg(points)
        return np.asarray(
            shapes if corners is None else shapely.polygons((points[:, None] + corners)[..., ::-1])
        )


def nearest_neighbours(points_deg: Array, count: int) -> tuple[Array, Array]:
    """For each point, the distances in metres to the nearest others, and their rows."""
    xyz_m = sphere.to_xyz_m(points_deg)
    distances_m, rows = KDTree(xyz_m).query(xyz_m, list(range(2, 2 + min(count, len(xyz_m) - 1))))
    return distances_m, rows


def _cell_corners_deg(points_deg: Array) -> Array | None:
    """If the points are the centres of a regular grid, a cell's corners as offsets in lat, lon."""
    if len(points_deg) <= _NEIGHBOUR_COUNT:
        return None
    distances_m, rows = nearest_neighbours(points_deg, _NEIGHBOUR_COUNT)
    spacing_m = np.median(distances_m[:, 0])
    is_regular = np.abs(distances_m[:, 0] - spacing_m) < _SPACING_TOLERANCE * spacing_m
    if is_regular.mean() < _MIN_REGULAR_SHARE:
        return None
    # The point with the closest neighbours lies inside the grid, so its Voronoi cell is whole.
    inner = np.argmin(np.where(is_regular, distances_m.sum(axis=1), np.inf))
    degree_m = sphere.DEGREE_M * np.array([1, np.cos(np.radians(points_deg[inner, 0]))])
    around_m = sphere.signed_deg(points_deg[[inner, *rows[inner]]] - points_deg[inner]) * degree_m
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(around_m)))
    cell = cells[shapely.contains_xy(cells, 0, 0)][0]
    corners_m = shapely.get_coordinates(cell)
    is_surrounded = shapely.multipoints(around_m).convex_hull.contains(cell)
    is_compact = cell.area <= _MAX_CELL_ASPECT * spacing_m**2
    return corners_m / degree_m if is_surrounded and is_compact else None
