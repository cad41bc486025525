"""The answers to an analyst's questions: tables that can also draw themselves.

What is derived from one is a plain table. What is pickled leaves the network behind.
"""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import geopandas
import numpy as np
import pandas as pd

from routing.errors import InputError, NoRouteError, quoted
from routing.network.model import NO_WAY_OUT, Network, require_coordinates
from routing.network.spatial import is_lost
from routing.support.arrays import Array
from routing.trips.trip_table import RESTRICTED, Ends, abridged, trip_frame

if TYPE_CHECKING:
    import folium

    from routing.maps.cells import Spots

_TRIP_MEASURES = {  # the title, the unit on the map, and that in the column's own
    "duration_s": ("Time to the nearest place", "minutes", 60),
    "distance_m": ("Distance to the nearest place", "metres", 1),
    "cost": ("Cost to the nearest place", "cost", 1),
}


class _Given(NamedTuple):
    """The origins or the places, with what a map shows of the user's table."""

    ends: Ends
    shapes: Any
    names: Any

    @classmethod
    def of(cls, ends: Ends, given: Any) -> "_Given":
        has_names = list(getattr(given, "columns", ())).count("name") == 1
        has_shapes = hasattr(given, "to_crs") and getattr(given, "active_geometry_name", True)
        return cls(
            ends, given.geometry if has_shapes else None, given["name"] if has_names else None
        )

    def spots(self) -> "Spots":
        from routing.maps.cells import Spots
        from routing.maps.studies import named

        ends, count = self.ends, len(self.ends.resolved)
        require_coordinates(ends.network_view.network)
        snaps = ends.snaps[:count]
        points_deg = np.column_stack([snaps["lat"], snaps["lon"]])
        is_node = np.isnan(snaps["lat"]) & ~is_lost(snaps)
        points_deg[is_node] = np.column_stack([snaps["road_lat"], snaps["road_lon"]])[is_node]
        names = self.names
        if names is None and isinstance(ends.resolved, list):
            names = [getattr(place, "label", None) for place in ends.resolved]
        ids = ends.labels(np.arange(count)).tolist()
        return Spots(points_deg, ids if names is None else named(ids, names), self.shapes)

    def notices(self, what: str) -> list[str]:
        if not (errors := self.ends.errors):
            return []
        first = self.ends.labels(np.array([min(errors)])).tolist()[0]
        return [
            f"{what} that are not on the network: {len(errors):,} of {len(self.ends.resolved):,}. "
            f"The first is {quoted(first)}."
        ]


class _Drawable:
    """Gives a table's `map` a second meaning."""

    def map(
        self,
        column: Any = None,
        *arguments: Any,
        tiles: bool = False,
        title: str | None = None,
        **keywords: Any,
    ) -> Any:
        """A Folium map of the result or, given a function, what `DataFrame.map` gives.

        Args:
            column: The numbers to show. By default the catchments of `nearest_of`, the first
                column of `accessibility`, and the `flow` of `flows`.
            arguments, keywords: With a function, for `DataFrame.map`.
            tiles: Show OSM's map beneath.
            title: In place of the usual one.

        Raises:
            InputError: There is no such column, or what the map needs has been lost.
        """
        if callable(column) or "func" in keywords:
            function = () if column is None else (column,)
            return super().map(*function, *arguments, **keywords)  # type: ignore[misc]
        if arguments or keywords:
            raise TypeError("map() takes a column, and the keywords tiles and title.")
        return self._draw(column, title, tiles)

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        raise NotImplementedError


class SparseMatrix(pd.DataFrame):  # type: ignore[misc]
    """The rows of `Matrix.to_frame` for the trips that take no longer than `max_minutes`."""

    @classmethod
    def of(cls, pairs: Array, origins: Ends, targets: Ends) -> "SparseMatrix":
        rows, columns = origins.rows[pairs["origin"]], targets.rows[pairs["target"]]
        pairs = pairs.take(np.argsort(rows << 32 | columns))
        frame = _pair_frame(pairs, origins, targets, has_closures=False)
        frame.insert(0, "origin", origins.labels(pairs["origin"]))
        frame.insert(1, "target", targets.labels(pairs["target"]))
        return cls(frame)

    def to_frame(self) -> pd.DataFrame:
        """As a plain DataFrame."""
        return pd.DataFrame(self)


class NearestPlaces(_Drawable, pd.DataFrame):  # type: ignore[misc]
    """A row for each origin and rank. See `Router.nearest_of`."""

    _origins: _Given | None = None
    _places: _Given | None = None
    _first: Array | None = None
    """By origin: the PAIR to its nearest place."""

    @classmethod
    def of(
        cls,
        found: Array,
        origins: Ends,
        places: Ends,
        has_closures: bool,
        given_origins: Any,
        given_places: Any,
    ) -> "NearestPlaces":
        first, pairs = found[:, 0].copy(), found.ravel()
        is_missing, row = np.isnan(pairs["cost"]), np.arange(len(found)).repeat(found.shape[1])
        # A trip to a place that has nothing of its own to report tells why the origin has none.
        pairs["origin"][is_missing] = row[is_missing]
        pairs["target"][is_missing] = np.argmin(is_lost(places.snaps) | places.is_closed)
        frame = _pair_frame(pairs, origins, places, has_closures)
        frame = frame.rename(columns=lambda name: name.replace("target", "place"))
        place = pd.Series(places.labels(pairs["target"]))
        if is_missing.any():
            place = place.convert_dtypes().mask(is_missing)
            for name in frame.columns[frame.columns.str.startswith("place")]:
                frame[name] = frame[name].mask(is_missing)
        firsts = {
            "origin": origins.labels(row),
            "rank": np.tile(np.arange(found.shape[1]) + 1, len(found)),
            "place": place,
        }
        firsts |= {name: frame.pop(name) for name in ("duration_s", "distance_m")}
        result = cls(firsts | dict(frame.items()), copy=False)
        result._origins = _Given.of(origins, given_origins)
        result._places, result._first = _Given.of(places, given_places), first
        return result

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        from routing.maps import legends, studies

        if self._origins is None or self._places is None or self._first is None:
            raise _lost_its_places()
        if column is not None and column not in list(_TRIP_MEASURES):
            raise InputError(
                f"Cannot draw {quoted(column)}. Choose from: {', '.join(_TRIP_MEASURES)}, "
                "or give none for the catchments."
            )
        first, origins, places = self._first, self._origins.spots(), self._places.spots()
        is_served = ~np.isnan(first["cost"])
        nearest = np.where(is_served, self._places.ends.rows[first["target"]], legends.NO_CLASS)
        names = np.array(
            [*(f"Nearest: {label}" for label in places.labels), "Reaches no place"], object
        )
        notices = self._origins.notices("Origins") + self._places.notices("Places")
        setting = studies.Setting(self._origins.ends.network_view.network, title, notices, tiles)
        figures = {
            "duration_s": first["duration"],
            "distance_m": first["length"],
            "cost": first["cost"],
        }
        if column is None:
            trips = legends.travel_texts(figures["duration_s"], figures["distance_m"])
            return studies.catchments(origins, places, nearest, [names[nearest], trips], setting)
        measure, unit, per_unit = _TRIP_MEASURES[column]
        values = figures[column] / per_unit
        return studies.choropleth(origins, values, measure, unit, setting, places, [names[nearest]])


class Accessibility(_Drawable, pd.DataFrame):  # type: ignore[misc]
    """A row for each origin. See `Router.accessibility`."""

    _origins: _Given | None = None
    _places: _Given | None = None
    _first_index: pd.Index | None = None
    _titles: dict[Hashable, tuple[str, str]] | None = None
    """By column of sums: what it measures, and its unit."""

    @classmethod
    def of(
        cls,
        sums: dict[Hashable, Array],
        titles: list[tuple[str, str]],
        origins: Ends,
        moved: Array,
        places: Ends,
        given: Any,
    ) -> "Accessibility":
        # As for a trip to the main network.
        own = np.arange(len(moved))
        snaps = np.where(origins.snaps["cut_off"][own] & NO_WAY_OUT, moved, own)
        status, reason = origins.verdicts(snaps)
        # One that moves may still reach places on its own fragment.
        if (is_closed := origins.is_closed[snaps] & origins.is_closed[own]).any():
            status[is_closed] = NoRouteError.status
            reason[is_closed] = "The origin lies on a road that is closed."
        has_none = is_closed | is_lost(origins.snaps)[snaps]
        columns = {label: np.where(has_none, np.nan, own) for label, own in sums.items()}
        columns |= {"origin_snap_m": origins.distance_m[snaps], "status": status, "reason": reason}
        result = cls(columns, copy=False)
        if origins.ids is not None:
            result.index = origins.ids
        result._origins, result._places = _Given.of(origins, given), _Given.of(places, None)
        result._first_index = result.index
        result._titles = dict(zip(sums, titles, strict=True))
        return result

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        from routing.maps import studies

        if self._origins is None or self._places is None or self._titles is None:
            raise _lost_its_places()
        if not self.index.equals(self._first_index):
            raise InputError(
                "The rows were dropped, sorted or renamed in place, so they no longer fit the "
                "origins. Draw the result before changing its rows."
            )
        # With one weight, the command's table calls the column 15 jobs_15.
        in_full = {f"{unit}_{own}": own for own, (_, unit) in self._titles.items()}
        column = in_full.get(column, column) if isinstance(column, str) else column
        column, values = _numbers(
            self, next(iter(self.columns), None) if column is None else column
        )
        measure, unit = self._titles.get(column, (str(column), str(column)))
        notices = self._origins.notices("Origins") + self._places.notices("Places")
        setting = studies.Setting(self._origins.ends.network_view.network, title, notices, tiles)
        tips = [self["reason"].fillna("").tolist()] if "reason" in self else []
        return studies.choropleth(self._origins.spots(), values, measure, unit, setting, tips=tips)


class Flows(_Drawable, geopandas.GeoDataFrame):  # type: ignore[misc]
    """`Router.edges` with a column `flow`. See `Router.flows`."""

    unrouted: pd.DataFrame = None
    """The demand that found no route: `origin`, `target`, `demand`, `status` and `reason`."""
    _ends: tuple[Ends, ...] = ()
    _network: Network | None = None

    # GeoPandas gives what is derived the class of its source, in these two ways.
    def __finalize__(self, *arguments: Any, **keywords: Any) -> Any:
        return _plain(super().__finalize__(*arguments, **keywords))

    def __getitem__(self, key: Any) -> Any:
        return _plain(super().__getitem__(key))

    def __getstate__(self) -> dict[str, Any]:
        return dict(super().__getstate__(), unrouted=self.unrouted, _ends=self._ends)

    @property
    def notices(self) -> list[str]:
        """Of the ends that were matched loosely, or that some trips moved off a cut-off road."""
        return abridged(text for ends in self._ends for text in ends.notices())

    @classmethod
    def of(
        cls,
        edges: geopandas.GeoDataFrame,
        loads: Array,
        lost: tuple[Array, ...],
        origins: Ends,
        targets: Ends,
        has_closures: bool,
    ) -> "Flows":
        table = edges.copy()
        table.insert(len(edges.columns) - 1, "flow", loads[edges.index])
        result = cls(table)
        starts, ends, amounts = lost
        figures, remarks = np.full((3, len(starts)), np.nan), np.zeros(len(starts), int)
        causes = trip_frame(figures, remarks, origins, starts, targets, ends, has_closures)
        names = {
            "origin": origins.labels(starts),
            "target": targets.labels(ends),
            "demand": amounts,
        }
        result.unrouted = pd.DataFrame(names).join(causes[["status", "reason"]])
        result._ends, result._network = (origins, targets), origins.network_view.network
        return result

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        from routing.maps import legends, studies

        if self._network is not None:
            require_coordinates(self._network)
        if len(self) and self.geometry.isna().all():
            raise InputError("These flows have no lines to draw. Leave out geometry=False.")
        column, amounts = _numbers(self, "flow" if column is None else column)
        notices = []
        if self.unrouted is not None and len(self.unrouted):
            notices.append(
                f"Demand that found no route, and is not drawn: "
                f"{legends.figure(self.unrouted['demand'].sum())}, "
                f"between {len(self.unrouted):,} pairs."
            )
        setting = studies.Setting(self._network, title, notices, tiles)
        return studies.flow_map(self, amounts, str(column), setting)


def _plain(derived: Any) -> Any:
    if isinstance(derived, Flows) and derived.unrouted is None:
        derived.__class__ = geopandas.GeoDataFrame
    return derived


def _numbers(table: pd.DataFrame, column: Any) -> tuple[Hashable, Array]:
    """The label and the values of a column of numbers. "15" finds 15 too."""
    numeric = list(table.select_dtypes(["number", "bool"]).columns)
    for label in numeric:
        if str(label) == str(column) or (isinstance(column, float) and label == column):
            return label, table[label].to_numpy(float, na_value=np.nan)
    raise InputError(
        f"There is no column of numbers {quoted(column)} to draw. There are: {quoted(numeric)}."
    )


def _lost_its_places() -> InputError:
    return InputError(
        "This result has been pickled, which keeps its table but not where its origins lie. Make "
        "the map before pickling it, or join the table to your origins and plot those."
    )


def _pair_frame(pairs: Array, origins: Ends, targets: Ends, has_closures: bool) -> pd.DataFrame:
    figures = np.array([pairs["cost"], pairs["length"], pairs["duration"]])
    remarks = RESTRICTED * (pairs["penalties"] > 0)
    return trip_frame(
        figures, remarks, origins, pairs["origin"], targets, pairs["target"], has_closures
    )
