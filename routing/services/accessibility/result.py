"""The result of `Router.accessibility`."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import NoRouteError
from routing.network.spatial import is_unsnapped
from routing.search.graph import FORWARD
from routing.services.assumptions import LazyNotices
from routing.services.mapped_points import MappedPoints
from routing.services.reporting import abridged
from routing.services.result_table import (
    MappedTable,
    OriginalRows,
    ResultFrame,
    TableDetails,
    numeric_column,
)
from routing.snapping.closures import is_on_closed_road
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array

if TYPE_CHECKING:
    import folium


class SumColumn(NamedTuple):
    """The column for one kind of weight and one time limit."""

    label: Hashable
    title: str
    """What a map of it is called."""
    unit: str
    """The name of the weight."""


class _Subject(NamedTuple):
    origins: MappedPoints
    places: SnappedPoints
    columns: list[SumColumn]
    rows: OriginalRows


class Accessibility(MappedTable, ResultFrame):
    """A DataFrame with a row for each origin. See `Router.accessibility`."""

    @classmethod
    def of(
        cls,
        columns: list[SumColumn],
        sums: Array,
        origins: MappedPoints,
        places: SnappedPoints,
        assumptions: LazyNotices,
    ) -> "Accessibility":
        """`sums` has a row for each of the columns."""
        points, first_snaps = origins.points, np.arange(len(origins.points))
        # An origin is reported as for a trip to the main network.
        snaps = points.snaps_for_main_network(FORWARD)
        status, reason = points.status_columns(snaps)
        # One that moves on to a closed road may still reach places on its own fragment.
        view = points.network_view
        assert view.weights
        is_shut_in = is_on_closed_road(view.network, view.weights, points.snaps, FORWARD)
        is_closed = is_shut_in[snaps] & (is_shut_in[first_snaps] | ~sums.any(axis=0))
        if is_closed.any():
            status[is_closed] = NoRouteError.status
            reason[is_closed] = "The origin lies on a road that is closed."
        sums[:, is_closed | is_unsnapped(points.snaps)[snaps]] = np.nan
        figures = {column.label: row for column, row in zip(columns, sums, strict=True)}
        figures["origin_snap_m"] = points.distance_m[snaps]
        table = cls(figures | {"status": status, "reason": reason}, copy=False)
        if points.ids is not None:
            table.index = points.ids
        return table.with_details(
            TableDetails(
                points.network_view.source,
                lambda: (
                    list(origins.points.column_notices)
                    + places.failure_notices("Places")
                    + abridged(places.waypoint_notices())
                ),
                _Subject(origins, places, columns, OriginalRows(table, list(figures))),
                assumptions=assumptions,
            )
        )

    def _with_shapes(self) -> pd.DataFrame:
        subject = self._subject()
        return subject.origins.joined_to(self.to_frame(), subject.rows.positions(self))

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        from routing.maps import thematic

        origins, places, sum_columns, rows = self._subject()
        if column is None:
            column = next(iter(self.columns), None)
        elif isinstance(column, str):
            # With one weight, the command's table calls the column 15 "jobs_15".
            full_names = {f"{each.unit}_{each.label}": each.label for each in sum_columns}
            column = full_names.get(column, column)
        label, values = numeric_column(self, column)
        users_column = SumColumn(label, str(label), str(label))
        _, measure, unit = next((each for each in sum_columns if each.label == label), users_column)
        notices = origins.points.failure_notices("Origins") + places.failure_notices("Places")
        notices += self.assumptions
        setting = thematic.MapContext(places.network_view.network, title, notices, tiles)
        tips = [self["reason"].fillna("").tolist()] if "reason" in self else []
        drawn_origins = origins.for_map(rows.positions(self))
        return thematic.choropleth(drawn_origins, values, measure, unit, setting, tips=tips)
