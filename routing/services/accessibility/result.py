"""The result of `Router.accessibility`."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import NoRouteError
from routing.network.spatial import is_unsnapped
from routing.services.accessibility.summary import summary_of
from routing.services.assumptions import LazyNotices
from routing.services.mapped_points import MappedPoints
from routing.services.origin_figures import Measure, OriginFigures
from routing.services.reporting import abridged
from routing.services.result_table import (
    MappedTable,
    OriginalRows,
    ResultFrame,
    TableDetails,
    numeric_column,
)
from routing.snapping.closures import is_on_closed_road
from routing.support.arrays import Array

if TYPE_CHECKING:
    import folium

_MAX_MARKED_PLACES = 100  # More marks would hide the colours of the origins.
_LEAST_SHOWN_RATIO = 0.1

WITH_COMPETITION = "with competition"
"""One of the `settings` of a column."""


class SumColumn(NamedTuple):
    """The column for one kind of weight and one time limit."""

    label: Hashable
    title: str
    """What a map of it is called."""
    unit: str
    """What a legend calls its figures, such as "doctors per person"."""
    full_label: str = ""
    """The label with the name of the weight, which the command's table has even for one weight."""
    settings: tuple[str, ...] = ()
    """As in `Measure`."""


class _Subject(NamedTuple):
    origins: MappedPoints
    places: MappedPoints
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
        places: MappedPoints,
        direction: int,
        assumptions: LazyNotices,
    ) -> "Accessibility":
        """`sums` has a row for each of the columns. `direction` is as in `Catchments`."""
        points, first_snaps = origins.points, np.arange(len(origins.points))
        # An origin is reported as for a trip to the main network, or for one from there.
        snaps = points.snaps_for_main_network(direction)
        status, reason = points.status_columns(snaps)
        # One that moves on to a closed road may still reach places on its own fragment.
        view = points.network_view
        assert view.weights
        is_shut_in = is_on_closed_road(view.network, view.weights, points.snaps, direction)
        is_closed = is_shut_in[snaps] & (is_shut_in[first_snaps] | ~sums.any(axis=0))
        if is_closed.any():
            status[is_closed] = NoRouteError.status
            reason[is_closed] = "The origin lies on a road that is closed."
        sums[:, is_closed | is_unsnapped(points.snaps)[snaps]] = np.nan
        figures = {column.label: row for column, row in zip(columns, sums, strict=True)}
        if origins.population:
            figures["population"] = origins.population.counts.copy()
        figures["origin_snap_m"] = points.distance_m[snaps]
        table = cls(figures | {"status": status, "reason": reason}, copy=False)
        if points.ids is not None:
            table.index = points.ids
        return table.with_details(
            TableDetails(
                points.network_view.source,
                lambda: (
                    list(origins.points.column_notices)
                    + places.points.failure_notices("Places")
                    + abridged(places.points.waypoint_notices())
                ),
                _Subject(origins, places, columns, OriginalRows(table.index, figures)),
                {"sum_labels": [column.label for column in columns]},
                assumptions,
            )
        )

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each column of sums, in which each origin counts by its `population`, or as 1.

        It has the `population` that has a figure; the `mean`, `p10`, `median` and `p90` of the
        figures; the `share_with_none`, from 0 to 1; and the `gini` coefficient. A filtered table
        gives those of the rows that are left.
        """
        people = self["population"].to_numpy(float) if "population" in self else np.ones(len(self))
        labels = [label for label in self._details.extra("sum_labels") if label in self]
        rows = [summary_of(self[label].to_numpy(float), people) for label in labels]
        return pd.DataFrame(rows, pd.Index(labels, object))

    def _with_shapes(self) -> pd.DataFrame:
        subject = self._subject()
        return subject.origins.joined_to(self.to_frame(), subject.rows.positions(self))

    def _chosen(self, column: Any) -> tuple[SumColumn, Array]:
        """The column that a user names for a map or a comparison, and its values."""
        sum_columns = self._subject().columns
        if column is None:
            column = next(iter(self.columns), None)
        elif isinstance(column, str):
            column = {each.full_label: each.label for each in sum_columns}.get(column, column)
        label, values = numeric_column(self, column)
        users_column = SumColumn(label, str(label), str(label))
        return next((each for each in sum_columns if each.label == label), users_column), values

    def _shown_unit(self, column: SumColumn, values: Array) -> tuple[str, float]:
        """The unit of maps and sentences, and how many of the column's own units that is.

        Nobody can read 0.0008 doctors per person, so small ratios are for 1,000 or 100,000 people.
        """
        positive = values[values > 0]
        if WITH_COMPETITION not in column.settings or not len(positive):
            return column.unit, 1
        if (median := np.median(positive)) >= _LEAST_SHOWN_RATIO:
            return column.unit, 1
        origins = self._subject().origins
        noun = (origins.population or origins).noun
        count = 1000 if 1000 * median >= _LEAST_SHOWN_RATIO else 100_000
        return f"{column.unit.removesuffix(noun.one)}{count:,} {noun.many}", 1 / count

    def _figures(self, column: Any) -> OriginFigures:
        """For `before_and_after`."""
        origins, places, sum_columns, rows = self._subject()
        chosen, values = self._chosen(column)
        name = chosen.full_label or str(chosen.label)
        measure = Measure(
            name, chosen.title, *self._shown_unit(chosen, values), is_more_better=True
        )
        other_columns = {
            each.full_label: self[each.label].to_numpy(float)
            for each in sum_columns
            if each != chosen and each.label in self
        }
        return OriginFigures(
            origins,
            rows.positions(self),
            values,
            other_columns,
            measure._replace(settings=chosen.settings),
            [(places, np.arange(len(places.points)))],
            depends_on_others=not chosen.full_label or WITH_COMPETITION in chosen.settings,
        )

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        from routing.maps import thematic

        origins, places, _, rows = self._subject()
        drawn, values = self._chosen(column)
        notices = origins.points.failure_notices("Origins")
        notices += places.points.failure_notices("Places") + self.assumptions
        setting = thematic.MapContext.of(places.points.network_view, title, notices, tiles)
        tips = [self["reason"].fillna("").tolist()] if "reason" in self else []
        drawn_origins = origins.for_map(rows.positions(self))
        if drawn.label == "population":  # People are not weighted by themselves.
            drawn_origins = drawn_origins._replace(population=None)
        has_few_places = len(places.points) <= min(_MAX_MARKED_PLACES, len(self) // 2)
        marks = places.for_map() if has_few_places else None
        unit, per_unit = self._shown_unit(drawn, values)
        return thematic.choropleth(
            drawn_origins, values / per_unit, drawn.title, unit, setting, marks, tips
        )
