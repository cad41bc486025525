"""The result of `Router.nearest_of`."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, one_of, quoted
from routing.network.spatial import is_unsnapped
from routing.search.graph import FORWARD
from routing.services.assumptions import LazyNotices
from routing.services.listed_trips import listed_trip_columns
from routing.services.mapped_points import MappedPoints
from routing.services.origin_figures import ROUNDING_S_OR_M, Measure, OriginFigures
from routing.services.result_table import MappedTable, OriginalRows, ResultFrame, TableDetails
from routing.support.arrays import Array

if TYPE_CHECKING:
    import folium


class _Measure(NamedTuple):
    field: str
    """Of a LISTED_TRIP."""
    quantity: str
    unit: str
    per_unit: float


_MEASURES = {
    "duration_s": _Measure("duration", "Time", "minutes", 60),
    "distance_m": _Measure("length", "Distance", "metres", 1),
    "cost": _Measure("cost", "Cost", "cost", 1),
}


class _Subject(NamedTuple):
    origins: MappedPoints
    places: MappedPoints
    trips: Array
    """A row of LISTED_TRIP records for each origin, by rank."""
    rows: OriginalRows


class NearestPlaces(MappedTable, ResultFrame):
    """A DataFrame with a row for each origin and rank. See `Router.nearest_of`."""

    @classmethod
    def of(
        cls,
        trips: Array,
        origins: MappedPoints,
        places: MappedPoints,
        has_closures: bool,
        assumptions: LazyNotices,
    ) -> "NearestPlaces":
        (origin_count, k), listed = trips.shape, trips.ravel()
        origin_of_row, is_missing = np.arange(origin_count).repeat(k), np.isnan(listed["cost"])
        # A missing trip is reported as one to a place that is not itself at fault.
        listed["origin"][is_missing] = origins.points.snaps_without_route(FORWARD)[
            origin_of_row[is_missing]
        ]
        listed["target"][is_missing] = np.argmin(
            is_unsnapped(places.points.snaps) | places.points.is_closed
        )
        of_trips = listed_trip_columns(listed, origins.points, places.points, has_closures)
        columns = {
            "origin": origins.points.labels(origin_of_row),
            "rank": np.tile(np.arange(k) + 1, origin_count),
            "place": places.points.labels(listed["target"]),
            "duration_s": of_trips.pop("duration_s"),
            "distance_m": of_trips.pop("distance_m"),
        }
        columns |= {name.replace("target", "place"): cells for name, cells in of_trips.items()}
        if is_missing.any():
            columns["place"] = pd.Series(columns["place"]).convert_dtypes()
            for name in [name for name in columns if name.startswith("place")]:
                columns[name] = pd.Series(columns[name]).mask(is_missing).array
        if origins.population:
            columns["population"] = origins.population.counts[origin_of_row]
        table = cls(columns, copy=False)
        figures = {name: columns[name] for name in ("rank", "duration_s", "origin_snap_m")}
        rows = OriginalRows(table.index, figures)
        return table.with_details(
            TableDetails(
                origins.points.network_view.source,
                lambda: [*origins.points.column_notices, *places.points.failure_notices("Places")],
                _Subject(origins, places, trips, rows),
                assumptions=assumptions,
            )
        )

    def _with_shapes(self) -> pd.DataFrame:
        origins, _, trips, rows = self._subject()
        return origins.joined_to(self.to_frame(), rows.positions(self) // trips.shape[1])

    def _best_trips(self) -> tuple[Array, Array]:
        """The positions of the origins that are left in the table, and the best row of each."""
        *_, trips, rows = self._subject()
        positions = np.sort(rows.positions(self))
        origin_rows, best = np.unique(positions // trips.shape[1], return_index=True)
        return origin_rows, trips.ravel()[positions[best]]

    def _figures(self, column: Any) -> OriginFigures:
        """For `before_and_after`."""
        origins, places, *_ = self._subject()
        origin_rows, trips = self._best_trips()
        has_route, view = ~np.isnan(trips["cost"]), origins.points.network_view
        if column is None:  # An imported graph may have no times.
            column = "cost" if np.isnan(trips["duration"][has_route]).any() else "duration_s"
        field, quantity, unit, per_unit = _MEASURES[one_of("column", column, tuple(_MEASURES))]
        title = f"{quantity} to the nearest {places.noun.one}"
        is_abstract = column == "cost" and not (view.weights and view.weights.unit)
        precision = 0 if is_abstract else ROUNDING_S_OR_M
        settings = (f"by {view.metric}",) if column == "cost" else ()
        nearest = pd.Series(places.points.labels(trips["target"])).convert_dtypes().mask(~has_route)
        other_columns = {
            "place": nearest.array,
            "restricted": has_route & (trips["penalties"] > 0),
        } | {
            name: trips[_MEASURES[name].field].astype(float)
            for name in ("duration_s", "distance_m")
            if name != column
        }
        return OriginFigures(
            origins,
            origin_rows,
            trips[field].astype(float),
            other_columns,
            Measure(column, title, unit, per_unit, precision=precision, settings=settings),
            [(places, np.arange(len(places.points)))],
        )

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        from routing.maps import legends, thematic

        origins, places, *_ = self._subject()
        if column is not None and column not in list(_MEASURES):
            raise InputError(
                f"Cannot draw {quoted(column)}.",
                f"Choose from: {', '.join(_MEASURES)}, or give none for the catchments.",
            )
        origin_rows, best_trips = self._best_trips()
        drawn_origins, drawn_places = origins.for_map(origin_rows), places.for_map()
        place_rows = places.points.point_of_snap[best_trips["target"]]
        nearest = np.where(np.isnan(best_trips["cost"]), legends.NO_CLASS, place_rows)
        noun = drawn_places.noun.one
        texts = [*(f"Nearest: {label}" for label in drawn_places.labels), f"Reaches no {noun}"]
        tips: list[Any] = [np.array(texts, object)[nearest]]
        notices = origins.points.failure_notices("Origins") + places.points.failure_notices(
            "Places"
        )
        notices += self.assumptions
        context = thematic.MapContext.of(origins.points.network_view, title, notices, tiles)
        if column is None:
            tips.append(legends.travel_texts(best_trips["duration"], best_trips["length"]))
            return thematic.catchments(drawn_origins, drawn_places, nearest, tips, context)
        measure = _MEASURES[column]
        values = best_trips[measure.field] / measure.per_unit
        heading = f"{measure.quantity} to the nearest {noun}"
        return thematic.choropleth(
            drawn_origins, values, heading, measure.unit, context, drawn_places, tips
        )
