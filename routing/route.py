"""The answer to one trip."""

import dataclasses
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.arrays import Array, take_rows
from routing.engine.algorithms import Method
from routing.engine.core import Engine
from routing.engine.legs import Leg, all_stretches, legs_line
from routing.engine.locations import Resolved, Waypoint
from routing.engine.trace import Trace
from routing.errors import InputError
from routing.network.model import Network
from routing.network.shapes import linestring
from routing.network.steps import Step, leg_steps
from routing.search.family import Stats
from routing.search.graph import NONE
from routing.storage.files import FilePath

if TYPE_CHECKING:
    import folium
    import geopandas


@dataclass(frozen=True)
class RouteLeg:
    """The part of a route between two waypoints."""

    cost: float
    distance_m: float
    duration_s: float
    points: tuple[int, int]
    """The first and last row of the route's coordinates that belong to it."""


class Route:
    cost: float
    """What was minimised: seconds, metres, or an imported graph's weight. Includes penalties."""
    distance_m: float
    duration_s: float
    algorithm: str
    optimal: bool
    """Whether the algorithm guarantees that no route costs less."""

    def __init__(
        self,
        engine: Engine,
        method: Method,
        stops: Sequence[Resolved],
        snaps: Array,
        legs: list[Leg],
        notices: list[str],
    ) -> None:
        weight, self.distance_m, self.duration_s = 0, 0.0, 0.0
        for leg in legs:
            weight += leg.weight
            self.distance_m += leg.distance_m
            self.duration_s += leg.duration_s
        self.cost = weight / engine.network.meaning.weight_per_cost
        self.algorithm, self.optimal = method.name, method.is_exact
        self._engine, self._stops, self._snaps = engine, stops, snaps
        self._legs, self._notices = legs, notices

    def __repr__(self) -> str:
        figures = f"distance_m={self.distance_m:.0f}, duration_s={self.duration_s:.0f}"
        return f"Route({figures}, cost={self.cost:g}, algorithm={self.algorithm!r})"

    @property
    def network(self) -> Network:
        return self._engine.network

    @cached_property
    def stats(self) -> Stats:
        searches = [leg.search for leg in self._legs]
        return Stats(
            settled=sum(search.settled for search in searches),
            relaxed=sum(search.relaxed for search in searches),
            peak_open=max(search.peak_open for search in searches),
            time_s=sum(leg.search_time_s for leg in self._legs),
        )

    @cached_property
    def waypoints(self) -> list[Waypoint]:
        """The origin, any via points and the target, where they meet the road."""
        pairs = zip(self._stops, self._snaps, strict=True)
        return [Waypoint.of(self.network, stop, snap) for stop, snap in pairs]

    @property
    def notices(self) -> list[str]:
        """Where the route departs from what was asked."""
        return [point.notice for point in self.waypoints if point.moved] + self._notices

    @property
    def coordinates(self) -> Array:
        """The full geometry, as rows of lat, lon."""
        return self._line[0]

    @property
    def stretches(self) -> Array:
        """The directed edges travelled, as `network.shapes.STRETCH` records."""
        return all_stretches(self._legs)

    @cached_property
    def way_ids(self) -> list[int]:
        """The OSM ways travelled, in order."""
        ways = self.network.ways
        ids = ways.ids[
            take_rows(ways.first_id, self.network.edges.way[self.stretches["edge"] >> 1])[1]
        ]
        return [*ids[:1].tolist(), *ids[1:][ids[1:] != ids[:-1]].tolist()]

    @cached_property
    def nodes(self) -> list[Hashable]:
        """The junctions passed, in order, as `Router.to_networkx` names them."""
        whole = self.stretches["edge"][self.stretches["end"] == 1]
        junctions = np.append(self._snaps["junction"][0], self.network.edges.head[whole])
        return self._engine.nodes.of(junctions[junctions != NONE])

    @cached_property
    def legs(self) -> list[RouteLeg]:
        scale = self.network.meaning.weight_per_cost
        return [
            RouteLeg(
                leg.weight / scale, leg.distance_m, leg.duration_s, (int(first[0]), int(first[-1]))
            )
            for leg, first in zip(self._legs, self._first_points(), strict=True)
        ]

    @cached_property
    def steps(self) -> list[Step]:
        """Directions. Each leg begins with a `depart` step and ends with an `arrive` step."""
        return [
            step
            for leg, first in zip(self._legs, self._first_points(), strict=True)
            for step in leg_steps(self.network, leg.stretches, self.coordinates, first)
        ]

    @cached_property
    def trace(self) -> Trace | None:
        traces = [leg.trace for leg in self._legs if leg.trace]
        return Trace.joined(traces) if traces else None

    @cached_property
    def explored(self) -> "geopandas.GeoDataFrame":
        """The edges that the search settled, in order, with their g, h and f."""
        from routing.network.frames import stretch_frame

        if self.trace is None:
            raise InputError("This route has no record of its search. Ask for it with trace=True.")
        is_settled = self.trace.rows["settled"] >= 0
        rows = self.trace.rows[is_settled]
        return stretch_frame(
            self.network,
            self.trace.stretches[is_settled],
            order=rows["settled"],
            direction=np.array(["forward", "backward"])[rows["side"]],
            g=rows["g"],
            h=rows["h"],
            f=rows["g"] + rows["h"],
        )

    @property
    def geometry(self) -> Any:
        """A shapely line in lon, lat. It runs on past longitude 180 instead of jumping back."""
        return linestring(self.coordinates)

    def to_geodataframe(self) -> "geopandas.GeoDataFrame":
        """One row: the ends, the figures and the line."""
        import geopandas

        row = {"origin": self.waypoints[0].label, "target": self.waypoints[-1].label}
        return geopandas.GeoDataFrame([row | self._figures()], geometry=[self.geometry], crs=4326)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the trace, as values that JSON can hold. What is unknown is None."""
        result = self._figures() | {
            "stats": dataclasses.asdict(self.stats),
            "waypoints": [dataclasses.asdict(point) for point in self.waypoints],
            "notices": self.notices,
            "way_ids": self.way_ids,
        }
        if self.network.meaning.has_coordinates:
            result["steps"] = [s._asdict() | {"instruction": s.instruction} for s in self.steps]
            result["coordinates"] = self.coordinates.round(7).tolist()
        return _without_nan(result)  # type: ignore[no-any-return]

    def save(self, path: FilePath) -> None:
        """Write GeoJSON, GPX or GeoPackage, as the suffix says."""
        from routing.features import write_features

        self._engine.store.require_writable(path)
        write_features(self.to_geodataframe(), path)

    def map(self, *, tiles: bool = False) -> "folium.Map":
        """The route, and the search if it was traced. `tiles` shows OSM's map beneath."""
        from routing.maps import route_map

        return route_map(self, tiles=tiles)

    def _figures(self) -> dict[str, Any]:
        names = ("distance_m", "duration_s", "cost", "algorithm", "optimal")
        return {name: getattr(self, name) for name in names}

    @cached_property
    def _line(self) -> tuple[Array, Array]:
        return legs_line(self.network, self._legs, self._snaps)

    def _first_points(self) -> list[Array]:
        """For each leg, the row at which each of its stretches starts, and its last row."""
        ends = np.cumsum([len(leg.stretches) for leg in self._legs]).tolist()
        return [
            self._line[1][start : end + 1] for start, end in zip([0, *ends], ends, strict=False)
        ]


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
