"""The result of `Router.flows`."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from routing.search.graph import BACKWARD, FORWARD
from routing.services.assumptions import LazyNotices
from routing.services.edge_table_maps import edge_table_map
from routing.services.flows.demand import TripDemand
from routing.services.geo_result_table import GeoResultFrame
from routing.services.reporting import abridged
from routing.services.result_table import MappedTable, TableDetails
from routing.snapping.snapped_points import SnappedPoints
from routing.trips.trip_table import trip_frame

if TYPE_CHECKING:
    import folium

    from routing.maps.thematic import MapContext


class Flows(MappedTable, GeoResultFrame):
    """`Router.edges` with a column `flow`. See `Router.flows`."""

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        unrouted: pd.DataFrame,
        origins: SnappedPoints,
        targets: SnappedPoints,
        assumptions: LazyNotices,
        **extras: Any,
    ) -> Self:
        """`table` has the column `flow`. `extras` are the further attributes of a subclass."""

        def notices() -> list[str]:
            of_ends = abridged(origins.waypoint_notices() + targets.waypoint_notices())
            of_columns = dict.fromkeys(origins.column_notices + targets.column_notices)
            return [*of_columns, *of_ends, *_unrouted_notices(unrouted)]

        view = origins.network_view
        details = TableDetails(
            view.source, notices, view.network, {"unrouted": unrouted, **extras}, assumptions
        )
        return cls(table).with_details(details)

    @property
    def unrouted(self) -> pd.DataFrame:
        """The demand that found no route: `origin`, `target`, `demand`, `status` and `reason`."""
        return self._details.extras.get("unrouted")

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        column, context = "flow" if column is None else column, self._map_context(title, tiles)
        return edge_table_map(self, column, "Demand on its best routes", context)

    def _map_context(self, title: str | None, tiles: bool) -> "MapContext":
        from routing.maps.thematic import MapContext

        notices = _unrouted_notices(self.unrouted) + self.assumptions
        return MapContext(self._details.subject, title, notices, tiles)


def unrouted_table(
    demand: TripDemand, origins: SnappedPoints, targets: SnappedPoints, has_closures: bool
) -> pd.DataFrame:
    """`Flows.unrouted`, for the trips that found no route."""
    no_figures = np.full((3, len(demand.amounts)), np.nan)
    is_restricted = np.zeros(len(demand.amounts), bool)
    starts = origins.snaps_without_route(FORWARD)[demand.origins]
    ends = targets.snaps_without_route(BACKWARD)[demand.targets]
    causes = trip_frame(no_figures, is_restricted, origins, starts, targets, ends, has_closures)
    columns = {
        "origin": origins.labels(demand.origins),
        "target": targets.labels(demand.targets),
        "demand": demand.amounts,
        "status": causes["status"].array,
        "reason": causes["reason"].array,
    }
    return pd.DataFrame(columns)


def _unrouted_notices(unrouted: pd.DataFrame | None) -> list[str]:
    if unrouted is None or unrouted.empty:
        return []

    from routing.maps.legends import format_figure

    return [
        f"Demand that found no route, and is not drawn: {format_figure(unrouted['demand'].sum())}, "
        f"between {len(unrouted):,} pairs."
    ]
