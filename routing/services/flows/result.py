"""The result of `Router.flows`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from routing.engine.network_view import NetworkView
from routing.search.graph import BACKWARD, FORWARD
from routing.services.assumptions import LazyNotices
from routing.services.edge_table_maps import edge_table_map
from routing.services.flows.demand import TripDemand
from routing.services.geo_result_table import GeoResultFrame
from routing.services.reporting import abridged
from routing.services.result_table import MappedTable, TableDetails
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.trips.trip_table import trip_columns

if TYPE_CHECKING:
    import folium

    from routing.maps.thematic import MapContext


class RoutedDemand(NamedTuple):
    """What a result keeps for its map, and for telling who gains by a change."""

    origins: SnappedPoints
    targets: SnappedPoints
    trips: Callable[[], tuple[TripDemand, Array]]
    """Gives the pairs that have a demand, and three rows: their costs, lengths and durations.

    Those are NaN where there is no route. They are worked out only when asked for.
    """
    free_costs: Array | None = None
    """By directed edge, an assignment's cost without traffic, with its tolls."""

    @property
    def view(self) -> NetworkView:
        return self.origins.network_view


class Flows(MappedTable, GeoResultFrame):
    """`Router.edges` with a column `flow`. See `Router.flows`."""

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        unrouted: pd.DataFrame,
        demand: RoutedDemand,
        unit: str,
        assumptions: LazyNotices,
        **extras: Any,
    ) -> Self:
        """`table` has the column `flow`, in `unit`. `extras` are a subclass's attributes."""
        origins, targets = demand.origins, demand.targets

        def notices() -> list[str]:
            of_ends = abridged(origins.waypoint_notices() + targets.waypoint_notices())
            of_columns = dict.fromkeys(origins.column_notices + targets.column_notices)
            return [*of_columns, *of_ends, *_unrouted_notices(unrouted)]

        extras |= {"unrouted": unrouted, "unit": unit}
        details = TableDetails(origins.network_view.source, notices, demand, extras, assumptions)
        return cls(table).with_details(details)

    @property
    def unrouted(self) -> pd.DataFrame:
        """The demand that found no route: `origin`, `target`, `demand`, `status` and `reason`."""
        return self._details.extras.get("unrouted")

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        column, context = "flow" if column is None else column, self._map_context(title, tiles)
        return edge_table_map(self, column, "Demand on its best routes", context, self._unit)

    @property
    def _unit(self) -> str:
        return str(self._details.extras.get("unit", ""))

    def _map_context(self, title: str | None, tiles: bool) -> "MapContext":
        from routing.maps.thematic import MapContext

        demand, notices = self._details.subject, _unrouted_notices(self.unrouted) + self.assumptions
        return MapContext.of(demand and demand.view, title, notices, tiles)


def unrouted_table(
    demand: TripDemand, origins: SnappedPoints, targets: SnappedPoints, has_closures: bool
) -> pd.DataFrame:
    """`Flows.unrouted`, for the trips that found no route."""
    no_figures = np.full((3, len(demand.amounts)), np.nan)
    is_restricted = np.zeros(len(demand.amounts), bool)
    starts = origins.snaps_without_route(FORWARD)[demand.origins]
    ends = targets.snaps_without_route(BACKWARD)[demand.targets]
    causes = trip_columns(no_figures, is_restricted, origins, starts, targets, ends, has_closures)
    columns = {
        "origin": origins.labels(demand.origins),
        "target": targets.labels(demand.targets),
        "demand": demand.amounts,
        "status": causes["status"],
        "reason": causes["reason"],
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
