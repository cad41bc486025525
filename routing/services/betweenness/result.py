"""The result of `Router.betweenness`."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from routing.engine.network_view import NetworkView
from routing.services.assumptions import LazyNotices, speed_notices
from routing.services.edge_table_maps import edge_table_map
from routing.services.geo_result_table import GeoResultFrame
from routing.services.result_table import MappedTable, TableDetails
from routing.support.arrays import Array

if TYPE_CHECKING:
    import folium


class Betweenness(MappedTable, GeoResultFrame):
    """`Router.edges` with a column `betweenness`. See `Router.betweenness`."""

    @classmethod
    def of(
        cls, edges: pd.DataFrame, values: Array, view: NetworkView, notices: list[str]
    ) -> "Betweenness":
        """`values` are by row of `edges`, to which they are added."""
        edges.insert(len(edges.columns) - 1, "betweenness", values)
        has_assumptions = view.metric == "time" or view.figure_notices
        assumptions = speed_notices(view) if has_assumptions else []
        details = TableDetails(
            view.source, notices.copy, view, assumptions=LazyNotices(assumptions.copy)
        )
        return cls(edges).with_details(details)

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        from routing.maps.thematic import MapContext

        context = MapContext.of(self._details.subject, title, self.notices, tiles)
        column = "betweenness" if column is None else column
        return edge_table_map(self, column, "Best routes between all junctions", context)
