"""The answer to one trip."""

import dataclasses
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.network_view import NetworkView
from routing.errors import InputError
from routing.guidance.directions import Directions
from routing.guidance.legs import LegTarget, leg_steps
from routing.guidance.steps import Step
from routing.languages import wording_for
from routing.network.circumstances import Circumstances
from routing.network.heights import heights_along_m
from routing.network.local_time import TripTime
from routing.network.model import Network, require_coordinates
from routing.network.shapes import STRETCH, linestrings
from routing.network.spatial import SAME_POINT_M, SNAP
from routing.network.trace import SearchTrace, required_trace
from routing.network.weights import Weights
from routing.place import Waypoint
from routing.search.algorithms import Stats
from routing.search.graph import NONE
from routing.services.reporting import without_nan
from routing.services.route.files import save_routes
from routing.services.route.notices import (
    assumptions_of,
    notices_apart_from_time,
)
from routing.snapping.waypoints import (
    Contact,
    ResolvedLocation,
    contacts,
    gap,
    label,
    waypoint,
)
from routing.storage.files import FilePath
from routing.support.arrays import Array, take_rows
from routing.support.time_text import nearest_second
from routing.trips.leg import Leg, joined

if TYPE_CHECKING:
    import folium
    import geopandas
    import matplotlib.axes
    import matplotlib.figure
    import pandas
    import shapely


@dataclass(frozen=True)
class RouteLeg:
    """The part of a route between two waypoints."""

    cost: float
    distance_m: float
    duration_s: float
    points: tuple[int, int]
    """The first and last row of the route's coordinates that belong to it."""


class Route:
    """The answer to one trip. What takes time to work out is worked out when first asked for.

    A pickled route carries only its own roads, so its map then shows no others.
    """

    cost: float
    """What was minimised: seconds, metres, or an imported graph's weight. Includes penalties."""
    distance_m: float
    duration_s: float
    algorithm: str
    optimal: bool
    """Whether the algorithm guarantees that no route costs less."""

    _query: tuple[QueryContext, bool] | None = None
    """The context and the `turn_at_via` that it was found with, if a ban may have diverted it."""
    _sources: Sequence["Route"] = ()
    """The routes that it was made from, whose diversions it tells of."""
    _departure: TripTime | None = None

    def __init__(
        self,
        network_view: NetworkView,
        algorithm: str,
        optimal: bool,
        stops: Sequence[ResolvedLocation],
        snap_bytes: bytes,
        legs: list[Leg],
        notices: tuple[str, ...],
    ) -> None:
        """Use `Router.route`."""
        leg = legs[0]
        weight, self.distance_m, self.duration_s = leg.weight, leg.distance_m, leg.duration_s
        self._points = leg.points
        if len(legs) > 1:
            weight, self.distance_m, self.duration_s = map(sum, list(zip(*legs, strict=True))[:3])
            self._points = np.concatenate([self._points, *(leg.points[1:] for leg in legs[1:])])
        self.cost = weight / network_view.weight_per_cost
        self.algorithm, self.optimal = algorithm, optimal
        self._network_view, self._stops, self._snap_bytes = network_view, stops, snap_bytes
        self._legs, self._notices = legs, notices

    def __reduce__(self) -> tuple[Any, ...]:
        traces = [leg.trace for leg in self._legs if leg.trace]
        network_view, snaps, stretches = self._network_view.excerpt_for(
            self._snaps,
            *(leg.stretches for leg in self._legs),
            *(trace.stretches for trace in traces),
        )
        legs = [
            leg._replace(
                stretch_bytes=stretches[index].tobytes(),
                trace=leg.trace
                and dataclasses.replace(leg.trace, stretches=stretches[len(self._legs) + index]),
            )
            for index, leg in enumerate(self._legs)
        ]
        # Directions depend on the roads that are not taken, too.
        cached: dict[str, Any] = {"steps": self.steps} if self.network.about.has_coordinates else {}
        for name in "_condition_notices", "_time_notices", "_assumptions", "_departure":
            cached[name] = getattr(self, name)
        arguments = self.algorithm, self.optimal, self._stops, snaps.tobytes(), legs, self._notices
        return Route, (network_view, *arguments), cached

    def __repr__(self) -> str:
        figures = f"distance_m={self.distance_m:.0f}, duration_s={self.duration_s:.0f}"
        return f"Route({figures}, cost={self.cost:g}, algorithm={self.algorithm!r})"

    @property
    def network(self) -> Network:
        return self._network_view.network

    @property
    def weights(self) -> Weights | None:
        """What the edges cost, with any changes. None once it has been pickled."""
        return self._network_view.weights

    @property
    def metric(self) -> str:
        """What `cost` is counted in."""
        return self._network_view.metric

    @property
    def departure(self) -> datetime | None:
        """When it departs, in the map's local time. None without `depart_at` or `arrive_by`.

        Like `arrival`, it has a zone only if the time that was asked for had one.
        """
        return self._departure and self._departure.shown()

    @property
    def arrival(self) -> datetime | None:
        """When it arrives. None without a time, or on a graph without travel times."""
        if self._departure is None or np.isnan(self.duration_s):
            return None
        return self._departure.shown(self.duration_s)

    @property
    def stats(self) -> Stats:
        """The work that finding it took."""
        return Stats(
            settled=sum(leg.settled for leg in self._legs),
            relaxed=sum(leg.relaxed for leg in self._legs),
            peak_open=max(leg.peak_open for leg in self._legs),
            time_s=sum(leg.time_s for leg in self._legs),
        )

    @cached_property
    def waypoints(self) -> list[Waypoint]:
        """The origin, any via points and the target, where they meet the road."""
        snaps, network_view = self._snaps, self._network_view
        return [
            waypoint(network_view, stop, snaps[index]) for index, stop in enumerate(self._stops)
        ]

    @property
    def circumstances(self) -> Circumstances:
        """The vehicle, the time and the changed roads that it is for."""
        return dataclasses.replace(self._network_view.circumstances, **self._shown_moments)

    @property
    def notices(self) -> list[str]:
        """Where the route departs from what was asked."""
        of_changes = self._network_view.changes.notices
        return [*notices_apart_from_time(self), *self._time_notices, *of_changes]

    @property
    def restricted(self) -> bool:
        """Whether it passes through a road that is private, for destinations or closed at times."""
        return any(leg.penalties for leg in self._legs)

    @cached_property
    def heights_m(self) -> Array | None:
        """The height of each row of `coordinates`. None if no `elevation` covers the route."""
        if not len(self.network.shapes.heights_m):
            return None
        heights_m = heights_along_m(self.network, self.stretches, self.coordinates)
        return None if np.isnan(heights_m).any() else heights_m

    @property
    def ascent_m(self) -> float | None:
        """The sum of all its rises. None where `heights_m` is."""
        return None if self.heights_m is None else float(np.diff(self.heights_m).clip(0).sum())

    @property
    def descent_m(self) -> float | None:
        """The sum of all its falls. None where `heights_m` is."""
        return None if self.heights_m is None else float((-np.diff(self.heights_m)).clip(0).sum())

    @property
    def coordinates(self) -> Array:
        """The full geometry, as rows of lat, lon."""
        require_coordinates(self._network_view.network)
        return self._points

    @property
    def stretches(self) -> Array:
        """The directed edges travelled, as `network.shapes.STRETCH` records."""
        stretches = np.frombuffer(
            bytearray().join(leg.stretch_bytes for leg in self._legs), STRETCH
        )
        if len(self._legs) > 1:
            stretches["point"] += np.repeat(
                self._first_rows[:-1], [leg.stretch_count for leg in self._legs]
            )
        return stretches

    @property
    def leg_stretches(self) -> list[Array]:
        """The `stretches` of each leg. They are read-only, and count points from its first."""
        return [leg.stretches for leg in self._legs]

    @cached_property
    def edges(self) -> "geopandas.GeoDataFrame":
        """The edges travelled, in order, under the index of `Router.edges`.

        The first and last are cut where the trip starts and ends. `duration_s` includes `turn_s`,
        which is the time for turning into the edge.
        """
        from routing.services.export.edges import travelled_edges

        return travelled_edges(self._network_view, self.stretches)

    @cached_property
    def way_ids(self) -> list[int]:
        """The OSM ways travelled, in order."""
        ways = self.network.ways
        way = self.network.edges.way[self.stretches["edge"] >> 1]
        ids = ways.ids[take_rows(ways.first_id, way)[1]]
        return [*ids[:1].tolist(), *ids[1:][ids[1:] != ids[:-1]].tolist()]

    @cached_property
    def nodes(self) -> list[Hashable]:
        """The junctions passed, in order, as `Router.to_networkx` names them."""
        stretches = self.stretches["edge"][self.stretches["end"] == 1]
        junctions = np.append(self._snaps["junction"][0], self.network.edges.head[stretches])
        return self._network_view.nodes.of(junctions[junctions != NONE])

    @cached_property
    def legs(self) -> list[RouteLeg]:
        """The figures between each stop and the next."""
        scale, rows = self._network_view.weight_per_cost, self._first_rows
        return [
            RouteLeg(
                leg.weight / scale, leg.distance_m, leg.duration_s, (rows[index], rows[index + 1])
            )
            for index, leg in enumerate(self._legs)
        ]

    @cached_property
    def steps(self) -> list[Step]:
        """Directions. Each leg begins with a `depart` step and ends with an `arrive` step."""
        steps, rows = [], self._first_rows
        levels = (
            self.network.access.level
            if self._network_view.levels is None
            else self._network_view.levels
        )
        for index, leg in enumerate(self._legs):
            end, connectors_m = gap(self._snap_bytes, index + 1), [0.0, 0.0]
            if leg.walked_m:
                gaps_m = gap(self._snap_bytes, index).distance_m, end.distance_m
                connectors_m = [gap_m if gap_m > SAME_POINT_M else 0 for gap_m in gaps_m]
            stop = LegTarget(label(self._stops[index + 1]), index + 1, len(self._legs), end)
            steps += leg_steps(
                self.network,
                levels,
                leg.stretches,
                self.coordinates,
                rows[index : index + 2],
                connectors_m,
                stop,
            )
        return steps

    def directions(self, language: str | None = None, units: str | None = None) -> Directions:
        """The sentence for each of the `steps`, with distances and durations as text.

        Args:
            language: "en", which is the default, "de", "es", "fr", "ko" or "pt". With a region, as
                in "de-CH", numbers are written as in that region.
            units: "metric", which is the default, or "imperial" for feet and miles.

        Raises:
            InputError: The language or the units are others, or the network has no coordinates.
        """
        return Directions(self.steps, wording_for(language, units))

    @cached_property
    def trace(self) -> SearchTrace | None:
        traces = [leg.trace for leg in self._legs if leg.trace]
        return SearchTrace.joined(traces) if traces else None

    @cached_property
    def explored(self) -> "geopandas.GeoDataFrame":
        """The edges that the search settled, in order, with their g, h and f.

        f is g + h, except that it is g + `bound_weight` * h for "weighted", and h for "greedy".
        """
        from routing.services.export.frames import stretch_frame

        trace = required_trace(self.trace)
        is_settled = trace.rows["settled"] >= 0
        rows, (g_factor, h_factor) = trace.rows[is_settled], trace.key_factors
        return stretch_frame(
            self.network,
            trace.stretches[is_settled],
            order=rows["settled"],
            direction=np.array(["forward", "backward"])[rows["side"]],
            g=rows["g"],
            h=rows["h"],
            f=g_factor * rows["g"] + h_factor * rows["h"],
        )

    @property
    def geometry(self) -> "shapely.LineString":
        """A shapely line in lon, lat. It runs on past longitude 180 instead of jumping back."""
        return linestrings(self.coordinates, np.array([0, len(self._points)]))[0]

    def to_geodataframe(self) -> "geopandas.GeoDataFrame":
        """One row: the ends, the figures and the line."""
        import geopandas

        row = {"origin": self.waypoints[0].label, "target": self.waypoints[-1].label}
        return geopandas.GeoDataFrame([row | self._figures()], geometry=[self.geometry], crs=4326)

    def to_frame(
        self, *, language: str | None = None, units: str | None = None
    ) -> "pandas.DataFrame":
        """A row for each of the `steps`. On a graph without coordinates, use `edges` instead.

        `language` and `units` are those of the instructions, as for `directions`.
        """
        import pandas as pd

        return pd.DataFrame([step.to_dict(language=language, units=units) for step in self.steps])

    def to_dict(self, *, language: str | None = None, units: str | None = None) -> dict[str, Any]:
        """Everything but the trace, as values that JSON can hold. What is unknown is None.

        `language` and `units` are those of the instructions, as for `directions`. Numbers stay in
        metres and seconds.
        """
        result = self._figures() | {
            "stats": dataclasses.asdict(self.stats),
            "waypoints": [dataclasses.asdict(point) for point in self.waypoints],
            "circumstances": str(self.circumstances),
            "notices": self.notices,
            "restricted": self.restricted,
            "way_ids": self.way_ids,
        }
        if self.network.about.has_coordinates:
            result["steps"] = [step.to_dict(language=language, units=units) for step in self.steps]
            result["coordinates"] = self.coordinates.round(7).tolist()
        if self.heights_m is not None:
            result["heights_m"] = self.heights_m.round(1).tolist()
        return without_nan(result)  # type: ignore[no-any-return]

    def save(
        self, path: FilePath, *, language: str | None = None, units: str | None = None
    ) -> None:
        """Write the route to a file, whole or not at all.

        Args:
            path: Its suffix names the format: .geojson, .gpkg, or .gpx, with the waypoints.
            language: As for `directions`. With this or `units`, the file has the directions too.
            units: As for `directions`.

        Raises:
            InputError: The suffix is another, or the file cannot or must not be replaced.
            StorageError: The disk is full or failing.
        """
        save_routes([self], path, language=language, units=units)

    def map(
        self, *, tiles: bool = False, language: str | None = None, units: str | None = None
    ) -> "folium.Map":
        """The route with its directions, and the search if it was traced.

        Args:
            tiles: Show OSM's map beneath.
            language: As for `directions`.
            units: As for `directions`.
        """
        from routing.maps import route_map

        return route_map(self, tiles=tiles, language=language, units=units)

    def plot(self, axes: "matplotlib.axes.Axes | None" = None) -> "matplotlib.figure.Figure":
        """The route among its roads, and the search if it was traced, on new `axes` or yours.

        All panels of one figure that show the same trip get the same extent.
        """
        from routing.maps.figures import plot

        return plot(self, axes)

    def animate(self, path: FilePath, seconds: float = 5) -> None:
        """Write a GIF of the search, which ends on the route.

        Args:
            path: A name that ends in .gif.
            seconds: How long the search plays.

        Raises:
            InputError: The route was asked for without `trace=True`.
        """
        from routing.maps.figures import animate

        self._network_view.require_writable(path)
        animate(self, path, seconds)

    def stopping_at(self, kept: Sequence[int]) -> "Route":
        """The same route, but passing some via points without a new leg or an arrival.

        Args:
            kept: Positions among the `waypoints`, rising from the first to the last.

        Raises:
            InputError: They do not, or the route counts the ways to and from the road.
        """
        vias = [index for index in range(1, len(self._legs)) if index in kept]
        if list(kept) != [0, *vias, len(self._legs)]:
            raise InputError(f"The waypoints to keep must rise from 0 to {len(self._legs)}.")
        if any(leg.walked_m for leg in self._legs):
            raise InputError("A walk to a via point is a stop.", "Route with connectors=False.")
        legs = [joined(self.network.shapes, self._legs[a:b]) for a, b in pairwise(kept)]
        stops, snaps = [self._stops[index] for index in kept], self._snaps[list(kept)].tobytes()
        passed = (point for index, point in enumerate(self.waypoints) if index not in kept)
        of_passed = (text for point in passed for text in point.notices)
        notices = (*of_passed, *self._notices)
        route = Route(self._network_view, self.algorithm, self.optimal, stops, snaps, legs, notices)
        route._sources, route._departure = [self], self._departure
        route._assumptions = self._assumptions  # A pickled route could not work them out again.
        return route

    @cached_property
    def _condition_notices(self) -> list[str]:
        return self._diversion_notices(is_about_time=False)

    @cached_property
    def _time_notices(self) -> list[str]:
        return self._diversion_notices(is_about_time=True)

    @cached_property
    def _assumptions(self) -> list[str]:
        return assumptions_of(self)

    def _diversion_notices(self, *, is_about_time: bool) -> list[str]:
        if not (self._query or self._sources):
            return []
        # That module searches for routes, and so imports this one.
        from routing.services.route.diversions import diversion_notices

        return diversion_notices(self, is_about_time=is_about_time)

    def _figures(self) -> dict[str, Any]:
        names = ("distance_m", "duration_s", "cost", "algorithm", "optimal")
        height_names = () if self.heights_m is None else ("ascent_m", "descent_m")
        figures = {name: getattr(self, name) for name in (*names, *height_names)}
        moments = self._shown_moments
        return figures | {
            name: moment.isoformat(timespec="seconds") for name, moment in moments.items() if moment
        }

    @property
    def _shown_moments(self) -> dict[str, Any]:
        arrival = self.arrival
        return {"departure": self.departure, "arrival": arrival and nearest_second(arrival)}

    @property
    def _snaps(self) -> Array:
        return np.frombuffer(self._snap_bytes, SNAP)

    @property
    def _first_rows(self) -> list[int]:
        """The row of the coordinates at which each leg starts, and the last row."""
        return list(accumulate([leg.point_count - 1 for leg in self._legs], initial=0))


def set_departure(route: Route, time: TripTime, later_s: float = 0) -> None:
    """Let a route depart so many seconds after a time."""
    route._departure = time.later(later_s) if later_s else time


def legs_of(route: Route) -> list[Leg]:
    """The records of the searches that found a route."""
    return route._legs


def only_leg_of(route: Route) -> Leg:
    """The record of the search that found a route without via points."""
    (leg,) = route._legs
    return leg


def contacts_of(route: Route) -> list[Contact]:
    """A few fields of each of a route's `waypoints`, in much less time than those take."""
    return contacts(route._network_view, route._snap_bytes)
