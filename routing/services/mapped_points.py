"""The origins or the places of a result, as a map or a GIS file shows them."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.maps.nouns import Noun, Population
from routing.network.model import require_coordinates
from routing.network.spatial import is_unsnapped, road_points_deg
from routing.services.row_nouns import noun_of_rows
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array

if TYPE_CHECKING:
    import pandas

    from routing.maps.location_shapes import MapLocations


class MappedPoints(NamedTuple):
    points: SnappedPoints
    table: Any
    """What the user gave for the points, which need not be a table."""
    role: str
    """What they are called if the table does not say, such as "origin"."""
    population: Population | None

    @classmethod
    def of(
        cls,
        points: SnappedPoints,
        table: Any,
        role: str = "place",
        population: Population | None = None,
    ) -> "MappedPoints":
        # The copy shares the cells, but not the columns that the user adds or drops later.
        table = table.copy(deep=False) if hasattr(table, "iloc") else None
        return cls(points, table, role, population)

    @property
    def shapes(self) -> Any:
        """The geometry column of the user's table, or None."""
        table = self.table
        has_shapes = hasattr(table, "to_crs") and getattr(table, "active_geometry_name", True)
        return table.geometry if has_shapes else None

    @property
    def names(self) -> Any:
        """Its column `name`, or None."""
        has_names = list(getattr(self.table, "columns", ())).count("name") == 1
        return self.table["name"] if has_names else None

    @property
    def noun(self) -> Noun:
        """What the user's table calls its rows."""
        return noun_of_rows(self.table) or Noun.regular(self.role)

    def for_map(self, rows: Array | None = None) -> "MapLocations":
        """The points at these positions, or all of them."""
        from routing.maps.location_shapes import MapLocations
        from routing.maps.thematic import labels_with_names

        rows = np.arange(len(self.points)) if rows is None else rows
        labels, locations = self.points.labels(rows).tolist(), self.points.locations
        if self.names is not None:
            labels = labels_with_names(labels, self.names.iloc[rows])
        elif isinstance(locations, list):
            labels = labels_with_names(
                labels, [getattr(locations[row], "label", None) for row in rows]
            )
        shapes = None if self.shapes is None else self.shapes.iloc[rows]
        population = self.population and self.population.take(rows)
        return MapLocations(self._points_deg(rows), labels, shapes, self.noun, population)

    def joined_to(self, table: "pandas.DataFrame", rows: Array) -> "pandas.DataFrame":
        """A GeoDataFrame of a table, with the user's shape or else the point for each row."""
        import geopandas

        if self.shapes is not None:
            shapes = self.shapes.iloc[rows]
            return geopandas.GeoDataFrame(table, geometry=shapes.array, crs=shapes.crs or 4326)
        lats, lons = self._points_deg(rows).T
        points = geopandas.points_from_xy(lons, lats, crs=4326)
        points[np.isnan(lats)] = None
        return geopandas.GeoDataFrame(table, geometry=points)

    def _points_deg(self, rows: Array) -> Array:
        """Rows of lat, lon, with NaN for a location that could not be resolved."""
        require_coordinates(self.points.network_view.network)
        snaps = self.points.snaps[rows]
        points_deg = np.column_stack([snaps["lat"], snaps["lon"]])
        is_node = np.isnan(snaps["lat"]) & ~is_unsnapped(snaps)
        points_deg[is_node] = road_points_deg(snaps)[is_node]
        return points_deg
