"""The result of `Router.match`."""

import json
from collections.abc import Container, Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from routing.errors import InputError, NoRouteError, one_of, quoted
from routing.languages import wording_for
from routing.network.circumstances import Circumstances
from routing.services.matching.backtracking import ISOLATED, OFF_NETWORK, OUTLIER
from routing.services.matching.edge_times import traversal_times_s
from routing.services.matching.fixes import MAX_ACCURACY_M, Traces
from routing.services.matching.routes import MatchedRoutes
from routing.services.reporting import notes_of
from routing.services.route.files import save_routes
from routing.services.route.result import Route
from routing.storage.files import FilePath, require_suffix
from routing.support.arrays import Array, rows_of_items

if TYPE_CHECKING:
    import folium
    import geopandas

_MATCHED, _BAD_COORDINATES, _INACCURATE = 0, -4, -5
_STATUS_AND_REASON = {
    _MATCHED: ("ok", ""),
    OUTLIER: ("outlier", "The fix does not fit the journey that those around it show."),
    OFF_NETWORK: ("off_network", "No usable road is near enough to the fix."),
    ISOLATED: ("isolated", "No permitted way along the roads joins the fix to another place."),
    _BAD_COORDINATES: ("bad_input", "The coordinates are missing or out of range."),
    _INACCURATE: ("inaccurate", f"The fix may be over {MAX_ACCURACY_M} m from its place."),
}


class Match:
    """GPS traces on the roads. Each table is worked out when it is first asked for.

    A trace gives several routes where it had to be split, and none if it fits no road. The tables
    refer to a route by its position in `routes`.
    """

    def __init__(self, traces: Traces, matched: MatchedRoutes, placements: Array) -> None:
        """Use `Router.match`."""
        self._traces, self._matched = traces, matched
        # The row of the user's table for each of `matched.fixes`.
        self._matched_rows = traces.fix_rows[placements["traversal"] >= 0]
        # A key of `_STATUS_AND_REASON` for each row of the user's table.
        self._outcomes = np.full(len(traces.table), _BAD_COORDINATES)
        self._outcomes[traces.inaccurate_rows] = _INACCURATE
        self._outcomes[traces.fix_rows] = placements["traversal"].clip(max=_MATCHED)

    def __repr__(self) -> str:
        fixes = f"{len(self._matched_rows):,} of {len(self._outcomes):,} fixes"
        return f"<Match: {fixes} on {len(self._matched.first_fix) - 1:,} routes>"

    @cached_property
    def routes(self) -> list[Route]:
        """The routes, trace after trace and in the order of travel.

        Their durations are those that the router expects, and not those of the trace.
        """
        return self.routes_through(())

    def routes_through(self, rows: Iterable[int]) -> list[Route]:
        """As `routes`, with a waypoint and so a new leg at some fixes.

        Args:
            rows: Positions in `points`. Those of fixes that are not matched are passed over.

        Raises:
            InputError: `rows` is not a collection of whole numbers.
        """
        positions = np.asarray(list(rows) if isinstance(rows, Iterable) else rows)
        if positions.ndim != 1 or (len(positions) and positions.dtype.kind not in "iu"):
            raise InputError(f"rows is {quoted(rows)}.", "Give a list of positions in points.")
        first_fix = self._matched.first_fix
        is_stop = np.isin(self._matched_rows, positions)
        is_stop[first_fix[:-1]] = is_stop[first_fix[1:] - 1] = True
        stops = np.flatnonzero(is_stop)
        return self._matched.routes_through(stops, stops.searchsorted(first_fix))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each route.

        It has the columns of `by`; `fix_count`; `distance_m`; the router's `duration_s`; and the
        trace's `start_time`, `end_time` and `elapsed_s`.
        """
        matched, stretches = self._matched, self._stretches
        first_fix, traversal_route = matched.first_fix, rows_of_items(matched.first_traversal)
        start_s = np.fmin.reduceat(matched.fixes["time_s"], first_fix[:-1])
        end_s = np.fmax.reduceat(matched.fixes["time_s"], first_fix[:-1])
        columns = {
            "fix_count": np.diff(first_fix),
            "distance_m": np.bincount(traversal_route, stretches["length_m"]),
            "duration_s": np.bincount(traversal_route, stretches["duration_s"]),
            **self._time_columns(start_s, end_s),
        }
        keys = self._keys_of_routes(np.arange(len(first_fix) - 1), [*columns, "route"])
        return pd.DataFrame(keys | columns).rename_axis("route")

    @cached_property
    def points(self) -> pd.DataFrame:
        """A row for each fix, in the order and under the index in which they were given.

        It has the columns of `by`; `time`, `lat` and `lon`; the fix's `route`; its place there as
        `road_lat`, `road_lon`, `snap_distance_m`, `along_m`, `edge`, `way_id` and `road`; the
        `rival_count` of other places that it was thought to have; and a `status` with its
        `reason`. The status is ok, outlier, off_network, isolated, inaccurate or bad_input.
        """
        matched, traces = self._matched, self._traces
        network, placements = matched.network_view.network, matched.placements
        fix_route = rows_of_items(matched.first_fix)
        edge = matched.traversals["edge"][placements["traversal"]]
        way = network.edges.way[edge >> 1]
        travelled_m = matched.running_totals(self._stretches["length_m"])
        route_start_m = travelled_m.before_traversal[matched.first_traversal[fix_route]]
        on_road_columns = {
            "route": pd.array(fix_route, "Int64"),
            "road_lat": placements["lat"],
            "road_lon": placements["lon"],
            "snap_distance_m": placements["distance_m"],
            "along_m": travelled_m.at_fix - route_start_m,
            "edge": pd.array(matched.network_view.edge_labels.by_edge[edge], "Int64"),
            "way_id": pd.array(network.ways.first_ids(way), "Int64"),
            "road": pd.array(network.ways.texts.take(network.ways.name[way]), "string"),
            "rival_count": pd.array(placements["rival_count"], "Int64"),
        }
        all_rows = range(len(self._outcomes))
        on_road = pd.DataFrame(on_road_columns, self._matched_rows).reindex(all_rows)
        outcomes = pd.DataFrame(
            _STATUS_AND_REASON.values(), index=_STATUS_AND_REASON, columns=["status", "reason"]
        ).loc[self._outcomes]
        columns = {
            "time": np.nan if traces.times is None else traces.times.array,
            "lat": traces.points[:, 0],
            "lon": traces.points[:, 1],
            **{name: values.array for name, values in on_road.items()},
            **{name: values.array for name, values in outcomes.items()},
        }
        keys = _without_clashes(traces.key_values(), columns)
        return pd.DataFrame(keys | columns, traces.table.index)

    @cached_property
    def edges(self) -> "geopandas.GeoDataFrame":
        """The edges travelled, route after route, under the index of `Router.edges`.

        Beside the columns of `by`, the `route` and those of `Route.edges`, it has the trace's
        `start_time`, `end_time`, `elapsed_s` and `observed_kph`, which are empty without times.
        """
        from routing.services.export.edges import travelled_edges

        matched, stretches = self._matched, self._stretches
        traversal_route = rows_of_items(matched.first_traversal)
        edges = travelled_edges(matched.network_view, stretches)
        edges.insert(0, "route", traversal_route)
        times = self._time_columns(*traversal_times_s(matched, stretches))
        elapsed_s = np.where(times["elapsed_s"] > 0, times["elapsed_s"], np.nan)
        times["observed_kph"] = 3.6 * stretches["length_m"] / elapsed_s
        for name, values in times.items():
            edges.insert(edges.shape[1] - 1, name, values)  # the geometry stays last
        keys = self._keys_of_routes(traversal_route, edges.columns)
        for position, (key, values) in enumerate(keys.items()):
            edges.insert(position, key, values)
        return edges

    @property
    def circumstances(self) -> Circumstances:
        """The vehicle, the time and the changed roads that it is for."""
        return self._matched.network_view.circumstances

    @property
    def notices(self) -> list[str]:
        """What was not used, how many fixes were left out and why, and how many traces split."""
        total, notices = len(self._outcomes), list(self._traces.notices)
        for outcome, (status, reason) in _STATUS_AND_REASON.items():
            count = np.count_nonzero(self._outcomes == outcome)
            if count and outcome != _MATCHED:
                notices.append(f"Not matched: {count:,} of {total:,} fixes ({status}). {reason}")
        route_trace = self._traces.row_trace[self._matched_rows[self._matched.first_fix[:-1]]]
        if split_count := np.count_nonzero(np.bincount(route_trace) > 1):
            notices.append(
                f"Traces split into several routes: {split_count:,}. They have gaps, or go where "
                "no permitted road does."
            )
        return [*notices, *self._matched.network_view.changes.notices]

    def speeds_kph(self, by: str | None = None) -> "pd.Series | pd.DataFrame":
        """A speed for every open edge, as `Router.with_changes(speed_kph=...)` takes them.

        Where few vehicles passed, an edge leans on its class of road and its surroundings. Waits
        at a route's ends, and stops of over three minutes, do not count.

        Args:
            by: "hour" learns speeds for each hour of the day, in the map's local time.

        Returns:
            A Series. By hour, a DataFrame with a row for each edge in each `hour` that anyone
            drove in: `speed_kph`, and the `observations` of that edge then. A notice, which is also
            in its `attrs`, names the hours that it lacks.

        Raises:
            InputError: No trace with times was matched, or by hour none with dates.
        """
        from routing.services.matching.hourly_speeds import learn_hourly_speeds
        from routing.services.matching.speeds import learn_speeds
        from routing.services.matching.times.columns import have_dates, lack_time_zone

        if by is None:
            return learn_speeds(self._matched)
        one_of("grouping of speeds", by, ["hour"])
        times = self._traces.times
        return learn_hourly_speeds(self._matched, have_dates(times), lack_time_zone(times))

    def to_frame(self) -> pd.DataFrame:
        """A copy of `summary`, with a row for each route. See also `points` and `edges`."""
        return self.summary.copy()

    def to_geodataframe(self) -> "geopandas.GeoDataFrame":
        """`summary`, with each route's line."""
        import geopandas

        lines = [route.geometry for route in self.routes]
        return geopandas.GeoDataFrame(self.to_frame(), geometry=lines, crs=4326)

    def to_dict(self, *, language: str | None = None, units: str | None = None) -> dict[str, Any]:
        """The `routes`, `summary`, `points` and `notices`, as values that JSON can hold.

        Each table is a list of rows. Datetimes are ISO 8601 text, and what is unknown is None.
        `language` and `units` are as for `Route.to_dict`.
        """
        return {
            "routes": [route.to_dict(language=language, units=units) for route in self.routes],
            "summary": _json_rows(self.summary),
            "points": _json_rows(self.points),
            "circumstances": str(self.circumstances),
            "notices": self.notices,
        }

    def save(self, path: FilePath) -> None:
        """Write the routes to a file, whole or not at all.

        Args:
            path: Its suffix names the format. .csv and .xlsx hold `summary`; .parquet, .geojson
                and .gpkg hold the lines too; and .gpx has a track for each route.

        Raises:
            InputError, StorageError: As for `Route.save`.
            NoRouteError: The file is GPX, and nothing was matched.
        """
        from routing.io.tables.writing import SHAPE_FORMATS, TABLE_FORMATS, save_frame

        suffix = require_suffix(path, (*TABLE_FORMATS, *SHAPE_FORMATS, ".gpx"))
        self._matched.network_view.require_writable(path)
        if suffix != ".gpx":
            credit = self._matched.network_view.credit
            save_frame(self.to_geodataframe(), path, credit, notes_of(self))
        elif self.routes:
            save_routes(self.routes, path, notes=notes_of(self))
        else:
            raise NoRouteError("Nothing was matched, so there is no track to write.")

    def map(
        self, *, tiles: bool = False, language: str | None = None, units: str | None = None
    ) -> "folium.Map":
        """The routes, with the fixes beside them.

        Args:
            tiles: Show OSM's map beneath.
            language: As for `Route.directions`.
            units: As for `Route.directions`.

        Raises:
            NoRouteError: Nothing was matched.
        """
        from routing.services.matching.drawing import match_map

        key_columns, wording = self._traces.key_columns, wording_for(language, units)
        return match_map(self.routes, self.points, key_columns, self.notices, tiles, wording)

    @cached_property
    def _stretches(self) -> Array:
        return self._matched.stretches(self._matched.traversals)

    def _keys_of_routes(self, routes: Array, our_names: Container[Any]) -> dict[Hashable, Any]:
        """The columns of `by`, with a value for each of these route numbers."""
        rows = self._matched_rows[self._matched.first_fix[routes]]
        keys = {name: values.take(rows) for name, values in self._traces.key_values().items()}
        return _without_clashes(keys, our_names)

    def _time_columns(self, start_s: Array, end_s: Array) -> dict[str, Any]:
        return {
            "start_time": self._traces.like_user_times(start_s),
            "end_time": self._traces.like_user_times(end_s),
            "elapsed_s": end_s - start_s,
        }


def _without_clashes(keys: dict[Hashable, Any], our_names: Container[Any]) -> dict[Hashable, Any]:
    """The user's columns, with "trace_" in front of any name that one of our columns has."""
    return {f"trace_{name}" if name in our_names else name: values for name, values in keys.items()}


def _json_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    text = table.to_json(orient="records", date_format="iso", default_handler=str)
    return json.loads(text)  # type: ignore[no-any-return]
