"""The answer to `Router.match`."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from routing.engine.context import QueryContext
from routing.network.model import require_coordinates
from routing.services.matching.fixes import Traces, column
from routing.services.matching.journeys import ALONE, Journeys
from routing.services.matching.matcher import match_fixes
from routing.services.matching.paths import OFF_ROAD, OUTLIER
from routing.services.matching.timing import passage_times_s
from routing.services.route.result import Route
from routing.support.arrays import Array, rows_of_items

if TYPE_CHECKING:
    import folium
    import geopandas

_MATCHED, _UNREADABLE = 0, -4
_VERDICTS = {
    _MATCHED: ("ok", ""),
    OUTLIER: ("outlier", "The fix does not fit the journey that those around it show."),
    OFF_ROAD: ("off_network", "No usable road is near enough to the fix."),
    ALONE: ("isolated", "No permitted way along the roads joins the fix to another place."),
    _UNREADABLE: ("bad_input", "The coordinates are missing or out of range."),
}


class Match:
    """GPS traces on the roads. Each table is worked out when it is first asked for.

    A trace gives several routes where it had to be split, and none if it fits no road. The tables
    refer to a route by its position in `routes`.
    """

    def __init__(self, context: QueryContext, traces: Traces) -> None:
        """Use `Router.match`."""
        require_coordinates(context.scenario.network)
        passages, spots = match_fixes(context, traces.fixes)
        network_view, weights = context.scenario.network_view, context.scenario.weights
        self._traces = traces
        self._journeys = Journeys.of(network_view, weights, passages, traces.fixes, spots)
        self._rows = traces.rows[spots["passage"] >= 0]
        self._verdicts = np.full(len(traces.table), _UNREADABLE)
        self._verdicts[traces.rows] = spots["passage"].clip(max=_MATCHED)

    def __repr__(self) -> str:
        fixes = f"{len(self._rows):,} of {len(self._verdicts):,} fixes"
        return f"<Match: {fixes} on {len(self._journeys.first_fix) - 1:,} routes>"

    @cached_property
    def routes(self) -> list[Route]:
        """Trace after trace, in the order of travel. Their durations are the router's own."""
        return self.routes_through(())

    def routes_through(self, rows: Iterable[int]) -> list[Route]:
        """As `routes`, with a waypoint and so a new leg at some fixes.

        Args:
            rows: Positions in `points`. Those of fixes that are not matched are passed over.
        """
        first = self._journeys.first_fix
        is_stop = np.isin(self._rows, list(rows))
        is_stop[first[:-1]] = is_stop[first[1:] - 1] = True
        stops = np.flatnonzero(is_stop)
        return self._journeys.routes_through(stops, stops.searchsorted(first))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each route.

        It has the columns of `by`; `fix_count`; `distance_m`; the router's `duration_s`; and the
        trace's `start_time`, `end_time` and `elapsed_s`.
        """
        journeys, stretches = self._journeys, self._stretches
        first, route = journeys.first_fix, rows_of_items(journeys.first_passage)
        time_s = journeys.fixes["time_s"]
        columns = {
            "fix_count": np.diff(first),
            "distance_m": np.bincount(route, stretches["length_m"]),
            "duration_s": np.bincount(route, stretches["duration_s"]),
            **self._timed(time_s[first[:-1]], time_s[first[1:] - 1]),
        }
        keys = self._keys(np.arange(len(first) - 1), [*columns, "route"])
        return pd.DataFrame(keys | columns).rename_axis("route")

    @cached_property
    def points(self) -> pd.DataFrame:
        """A row for each fix, in the order and under the index in which they were given.

        It has the columns of `by`; `time`, `lat` and `lon`; the fix's `route`; its place there as
        `road_lat`, `road_lon`, `snap_distance_m`, `along_m`, `edge`, `way_id` and `road`; the
        `rival_count` of other places that it was thought to have; and a `status` with its
        `reason`. The status is ok, outlier, off_network, isolated or bad_input.
        """
        journeys, traces = self._journeys, self._traces
        network, spots, route = (
            journeys.network_view.network,
            journeys.spots,
            rows_of_items(journeys.first_fix),
        )
        edge = journeys.passages["edge"][spots["passage"]]
        way = network.edges.way[edge >> 1]
        before_m, along_m = journeys.progress(self._stretches["length_m"])
        placed = {
            "route": pd.array(route, "Int64"),
            "road_lat": spots["lat"],
            "road_lon": spots["lon"],
            "snap_distance_m": spots["distance_m"],
            "along_m": along_m - before_m[journeys.first_passage[route]],
            "edge": pd.array(edge, "Int64"),
            "way_id": pd.array(network.ways.first_ids(way), "Int64"),
            "road": pd.array(network.ways.texts.take(network.ways.name[way]), "string"),
            "rival_count": pd.array(spots["rivals"], "Int64"),
        }
        table = pd.DataFrame(placed, self._rows).reindex(range(len(self._verdicts)))
        verdicts = pd.DataFrame(_VERDICTS.values(), _VERDICTS, ["status", "reason"])
        columns = {
            "time": np.nan if traces.times is None else traces.times.array,
            "lat": traces.points[:, 0],
            "lon": traces.points[:, 1],
            **{name: values.array for name, values in table.items()},
            **{name: values.array for name, values in verdicts.loc[self._verdicts].items()},
        }
        keys = _renamed(
            {key: column(traces.table, key, "by").array for key in traces.keys}, columns
        )
        return pd.DataFrame(keys | columns, traces.table.index)

    @cached_property
    def edges(self) -> "geopandas.GeoDataFrame":
        """The edges travelled, route after route, under the index of `Router.edges`.

        Beside the columns of `by`, the `route` and those of `Route.edges`, it has the trace's
        `start_time`, `end_time`, `elapsed_s` and `observed_kph`, which are empty without times.
        """
        from routing.services.export.edges import travelled_edges

        journeys, stretches = self._journeys, self._stretches
        route = rows_of_items(journeys.first_passage)
        edges = travelled_edges(journeys.network_view, stretches)
        edges.insert(0, "route", route)
        timed = self._timed(*passage_times_s(journeys, stretches))
        elapsed_s = np.where(timed["elapsed_s"] > 0, timed["elapsed_s"], np.nan)
        timed["observed_kph"] = 3.6 * stretches["length_m"] / elapsed_s
        for name, values in timed.items():
            edges.insert(edges.shape[1] - 1, name, values)
        for position, (key, values) in enumerate(self._keys(route, edges.columns).items()):
            edges.insert(position, key, values)
        return edges

    @property
    def notices(self) -> list[str]:
        """Which fixes were left out, and how many traces were split."""
        total, notices = len(self._verdicts), []
        for verdict, (status, reason) in _VERDICTS.items():
            if reason and (count := np.count_nonzero(self._verdicts == verdict)):
                notices.append(f"Not matched: {count:,} of {total:,} fixes ({status}). {reason}")
        trace = self._traces.trace[self._rows[self._journeys.first_fix[:-1]]]
        if split_count := np.count_nonzero(np.bincount(trace) > 1):
            notices.append(
                f"Traces split into several routes: {split_count:,}. They have gaps, or go where "
                "no permitted road does."
            )
        return notices

    def speeds_kph(self) -> pd.Series:
        """A speed for every open edge, as `Router.with_changes(speed_kph=...)` takes them.

        Where few vehicles passed, an edge leans on its class of road and its surroundings. Waits
        at a route's ends, and stops of over three minutes, do not count.

        Raises:
            InputError: No trace with times was matched.
        """
        from routing.services.matching.speeds import learn_speeds

        return learn_speeds(self._journeys)

    def to_geodataframe(self) -> "geopandas.GeoDataFrame":
        """`summary`, with each route's line."""
        import geopandas

        lines = [route.geometry for route in self.routes]
        return geopandas.GeoDataFrame(self.summary.copy(), geometry=lines, crs=4326)

    def map(self, *, tiles: bool = False) -> "folium.Map":
        """The routes, with the fixes beside them. `tiles` shows OSM's map beneath.

        Raises:
            NoRouteError: Nothing was matched.
        """
        from routing.services.matching.drawing import match_map

        return match_map(self.routes, self.points, self._traces.keys, self.notices, tiles)

    @cached_property
    def _stretches(self) -> Array:
        return self._journeys.stretches(self._journeys.passages)

    def _keys(self, routes: Array, taken: Any) -> dict[Hashable, Any]:
        """The columns of `by`, for these routes."""
        traces, rows = self._traces, self._rows[self._journeys.first_fix[routes]]
        keys = {key: column(traces.table, key, "by").array.take(rows) for key in traces.keys}
        return _renamed(keys, taken)

    def _timed(self, start_s: Array, end_s: Array) -> dict[str, Any]:
        start, end = map(self._traces.as_times, (start_s, end_s))
        return {"start_time": start, "end_time": end, "elapsed_s": end_s - start_s}


def _renamed(keys: dict[Hashable, Any], taken: Any) -> dict[Hashable, Any]:
    """A user's column that has the name of one of ours gets trace_ in front."""
    return {f"trace_{key}" if key in taken else key: values for key, values in keys.items()}
