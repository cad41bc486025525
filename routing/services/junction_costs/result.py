"""The result of `Router.costs_from` and `Router.costs_to`."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from routing.engine.context import QueryContext
from routing.errors import InputError
from routing.maps.nouns import Noun
from routing.network.model import require_coordinates
from routing.search.graph import FORWARD
from routing.services.assumptions import LazyNotices
from routing.services.mapped_points import MappedPoints
from routing.services.result_table import MappedTable, ResultFrame, TableDetails, numeric_column
from routing.snapping.snapped_points import SnappedPoints
from routing.snapping.waypoints import ResolvedLocation, label
from routing.support.arrays import Array
from routing.support.sphere import E7
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED, Cells

if TYPE_CHECKING:
    import folium
    import geopandas

_COLUMNS = pd.Index(["cost", "distance_m", "duration_s"])


class _Measure(NamedTuple):
    title: str
    unit: str
    per_unit: float


_MEASURES = {
    "duration_s": _Measure("Time", "minutes", 60),
    "distance_m": _Measure("Distance", "metres", 1),
    "cost": _Measure("Cost", "cost", 1),
}


@dataclass
class CommonEnd:
    """The one location that all the trips start at (FORWARD), or end at."""

    context: QueryContext
    resolved: ResolvedLocation
    direction: int

    @cached_property
    def point(self) -> SnappedPoints:
        """Most calls never need it in this form, which takes a fifth as long to make as a sweep."""
        return SnappedPoints.of(self.context, None, [self.resolved])


class JunctionCosts(MappedTable, ResultFrame):
    """A DataFrame with a row for each junction. See `Router.costs_from`."""

    @classmethod
    def of(
        cls, cells: Cells, nodes: pd.Index, location: CommonEnd, assumptions: LazyNotices
    ) -> "JunctionCosts":
        # Views of the indexes keep a user who renames them from renaming those of later results.
        table = cls(cells.figures.reshape(3, -1).T, nodes.view(), _COLUMNS.view(), copy=False)
        notices = partial(_notices, cells, location)
        source = location.context.network_view.source
        return table.with_details(TableDetails(source, notices, location, assumptions=assumptions))

    def to_geodataframe(self) -> "geopandas.GeoDataFrame":
        """The same rows, each with its junction as a point.

        Raises:
            InputError: The graph has no coordinates, or the table has lost its index.
        """
        import geopandas

        lats, lons = self._points_deg().T
        return geopandas.GeoDataFrame(
            self.to_frame(), geometry=geopandas.points_from_xy(lons, lats, crs=4326)
        )

    def _with_shapes(self) -> pd.DataFrame:
        return self.to_geodataframe()

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        from routing.maps import thematic
        from routing.maps.location_shapes import MapLocations

        end = self._subject()
        if column is None:
            has_times = "duration_s" in self and self["duration_s"].notna().any()
            column = "duration_s" if has_times else "cost"
        name, values = numeric_column(self, column)
        measure = _MEASURES.get(str(name), _Measure(str(name), str(name), 1))
        way = "from" if end.direction == FORWARD else "to"
        labels = [f"Node {node}" for node in self.index]
        return thematic.choropleth(
            MapLocations(self._points_deg(), labels, noun=Noun.regular("junction")),
            values / measure.per_unit,
            f"{measure.title} {way} {label(end.resolved)}",
            measure.unit,
            thematic.MapContext.of(end.point.network_view, title, self.notices, tiles),
            MappedPoints.of(end.point, None).for_map(),
        )

    def _points_deg(self) -> Array:
        """Where the junction of each row lies, as rows of lat, lon."""
        view = self._subject().point.network_view
        require_coordinates(view.network)
        if self.index.name != "node":
            raise InputError(
                "The rows of this table can no longer be matched to their junctions.",
                "Keep its index when you sort or filter it.",
            )
        return np.asarray(view.network.junctions.points_e7[view.nodes.find(list(self.index))] / E7)


def _notices(cells: Cells, end: CommonEnd) -> list[str]:
    location = end.point
    has_moved = (cells.flags & (ORIGIN_MOVED | TARGET_MOVED)).any()
    notices = location.waypoint_notices(location.moved_snap if has_moved else np.array([0]))
    has_route = ~np.isnan(cells.figures[0])
    is_restricted = has_route & (cells.flags & RESTRICTED > 0)
    if not has_route.all():
        count = np.count_nonzero(~has_route)
        notices.append(f"Junctions without a route: {count:,} of {has_route.size:,}.")
    if is_restricted.any():
        notices.append(
            "Trips that must pass through a restricted road, and whose cost includes a penalty "
            f"for that: {np.count_nonzero(is_restricted):,} of {has_route.size:,}."
        )
    return notices
