"""How far one gets in a given time."""

from collections.abc import Hashable, Iterable
from functools import cache, cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.engine.network_view import NetworkView
from routing.errors import InputError, RoutingError, quoted
from routing.network.model import Network
from routing.network.spatial import SNAP
from routing.network.weights import Weights
from routing.place import Waypoint
from routing.services.isochrone.outline import outline
from routing.storage.files import FilePath
from routing.support.arrays import Array
from routing.support.sphere import DEGREE_M, signed_deg
from routing.trips.trip_table import abridged

if TYPE_CHECKING:
    import folium
    import geopandas

MAX_MINUTES, MAX_BANDS = 480, 50

_ROUNDING_DEG = 1e-9  # more than a union loses where two outlines cross


class Reach(NamedTuple):
    """The roads that can be entered within a time, and when."""

    spots: Array
    """Rows of lat, lon, like `roads`: where the clock starts, for each origin."""
    roads: Array
    walk_s: Array
    """From each spot to its road."""
    stretches: Array
    """To the end of each edge, however long that takes."""
    start_s: Array
    is_inward: bool
    """If so, time runs backward from the origins, and the stretches against their traffic."""

    def within(self, limit_s: float) -> tuple[Array, Array]:
        """The stretches, cut where the time runs out, and when each is entered."""
        rows = np.flatnonzero(self.start_s < limit_s)
        stretches, start_s = self.stretches.take(rows), self.start_s[rows]
        share = (limit_s - start_s) / np.maximum(stretches["duration_s"], limit_s - start_s)
        stretches["end"] -= (1 - share) * (stretches["end"] - stretches["start"])
        stretches["length_m"] *= share
        stretches["duration_s"] *= share
        return stretches, start_s

    def areas(self, network: Network, minutes: list[float]) -> list[Any]:
        """Each includes those before it."""
        shapes: list[Any] = []
        for limit in minutes:
            shape = outline(
                network.shapes, self.within(60 * limit)[0], self._walks_within(60 * limit)
            )
            # Each has a grid of its own, so a smaller one may poke out by a part of a cell.
            if shapes and not shape.covers(shapes[-1]):
                shape |= shapes[-1].buffer(_ROUNDING_DEG, join_style="mitre")
            shapes.append(shape)
        return shapes

    def _walks_within(self, limit_s: float) -> Array:
        """The ways to the road, each as two rows of lat, lon, cut where the time runs out."""
        steps = self.roads - self.spots
        steps[:, 1] = signed_deg(steps[:, 1])
        ends = self.spots + steps * (limit_s / np.maximum(limit_s, self.walk_s))[:, None]
        return np.hstack([self.spots, ends]).reshape(-1, 2)


class Isochrone:
    """The roads and the area within reach of some origins, for one or more time limits."""

    minutes: list[float]
    """Ascending."""
    origins: list[Waypoint]
    failures: dict[Hashable, RoutingError]
    """By the index that was given, or else by position: why some locations are no origins."""

    def __init__(
        self,
        network_view: NetworkView,
        reach: Reach,
        minutes: list[float],
        origins: list[Waypoint],
        failures: dict[Hashable, RoutingError],
        by_origin: list[tuple[Hashable, list[Any]]] | None,
    ) -> None:
        """Use `Router.isochrone`."""
        self.minutes, self.origins, self.failures = minutes, origins, failures
        self._network_view, self._reach, self._by_origin = network_view, reach, by_origin

    def __reduce__(self) -> tuple[Any, ...]:
        network_view, _, (stretches,) = self._network_view.reduced(
            np.zeros(0, SNAP), self._reach.stretches
        )
        return Isochrone, (
            network_view,
            self._reach._replace(stretches=stretches),
            self.minutes,
            self.origins,
            self.failures,
            self._by_origin,
        )

    @property
    def network(self) -> Network:
        return self._network_view.network

    @property
    def weights(self) -> Weights | None:
        """What the edges cost, with any changes. None once it has been pickled."""
        return self._network_view.weights

    @property
    def origin(self) -> Waypoint:
        """The first of `origins`."""
        return self.origins[0]

    @property
    def direction(self) -> str:
        """Whether the trips are "from" the origins or "to" them."""
        return "to" if self._reach.is_inward else "from"

    @property
    def notices(self) -> list[str]:
        """Where it departs from what was asked."""
        notices = abridged(text for origin in self.origins for text in origin.notices)
        if self.failures:
            name, error = next(iter(self.failures.items()))
            notices.append(
                f"Locations left out: {len(self.failures):,}. The first is {quoted(name)}: {error}"
            )
        return notices

    def __repr__(self) -> str:
        where = self.origin.label if len(self.origins) == 1 else f"{len(self.origins):,} places"
        return f"<Isochrone: {self.minutes} minutes {self.direction} {where}>"

    @cached_property
    def polygons(self) -> "geopandas.GeoDataFrame":
        """A row for each limit, and with `each` for each `origin`. An area includes the smaller."""
        import shapely

        names: tuple[Hashable, ...] = ()
        if self._by_origin:
            names, areas = zip(*self._by_origin, strict=True)
        else:
            areas = (self._reach.areas(self.network, self.minutes),)
        shapes = np.array([shape for own in areas for shape in own], object)
        middle_lats = shapely.bounds(shapes)[:, 1::2].mean(axis=1)
        square_degree_km2 = (DEGREE_M / 1000) ** 2 * np.cos(np.radians(middle_lats))
        frame = _polygon_frame(
            shapes,
            minutes=np.array(self.minutes * len(areas)),
            area_km2=shapely.area(shapes) * square_degree_km2,
        )
        if names:
            frame.insert(0, "origin", [name for name in names for _ in self.minutes])
        return frame

    @cached_property
    def edges(self) -> "geopandas.GeoDataFrame":
        """The roads within the largest limit, cut where it runs out, in each direction reached.

        Of several origins the nearest counts. Towards them, the minutes are those still to go.
        """
        from routing.services.export.frames import stretch_frame

        stretches, nearer, farther = self.stretches, self.minutes_at_start, self.minutes_at_end
        if self._reach.is_inward:
            nearer, farther, stretches = farther, nearer, stretches.copy()
            stretches["edge"] ^= 1
            stretches["start"], stretches["end"] = 1 - stretches["end"], 1 - stretches["start"]
        return stretch_frame(
            self.network,
            stretches,
            minutes_at_start=nearer,
            minutes_at_end=farther,
            length_m=stretches["length_m"],
        )

    @property
    def stretches(self) -> Array:
        """The rows of `edges`, as `network.shapes.STRETCH` records, leading from the origins."""
        return self._travelled[0]

    @property
    def minutes_at_start(self) -> Array:
        """For each of `stretches`, like `minutes_at_end`."""
        return np.asarray(self._travelled[1] / 60)

    @property
    def minutes_at_end(self) -> Array:
        stretches, start_s = self._travelled
        return np.asarray(np.minimum((start_s + stretches["duration_s"]) / 60, self.minutes[-1]))

    def save(self, path: FilePath, *, edges: bool = False) -> None:
        """Write the polygons, or the `edges`, to a `path` that ends in .geojson or .gpkg."""
        from routing.io.gis_files import write_features

        self._network_view.require_writable(path)
        write_features(self.edges if edges else self.polygons, path)

    def map(self, *, tiles: bool = False, title: str | None = None) -> "folium.Map":
        """The areas, and the roads by time, under a `title`. `tiles` shows OSM's map beneath."""
        from routing.maps import isochrone_map

        return isochrone_map(self, tiles=tiles, title=title)

    @cached_property
    def _travelled(self) -> tuple[Array, Array]:
        return self._reach.within(60 * self.minutes[-1])


def _polygon_frame(shapes: Array, **columns: Array) -> "geopandas.GeoDataFrame":
    """Made by pandas, since GeoDataFrame's constructor takes longer than searching a town."""
    import geopandas
    import pandas as pd

    model, crs = _blank_frame()
    frame = geopandas.GeoDataFrame.__new__(geopandas.GeoDataFrame)
    geometry = geopandas.array.GeometryArray(shapes, crs)
    pd.DataFrame.__init__(frame, columns | {"geometry": geometry}, copy=False)
    return frame.__finalize__(model)  # which says what column has the shapes


@cache
def _blank_frame() -> "tuple[geopandas.GeoDataFrame, Any]":
    import geopandas

    frame = geopandas.GeoDataFrame(geometry=[], crs=4326)
    return frame, frame.crs


def checked_minutes(minutes: Any) -> list[float]:
    minutes = minutes.tolist() if isinstance(minutes, np.ndarray) else minutes
    values = list(minutes) if isinstance(minutes, Iterable) else [minutes]
    if not 0 < len(values) <= MAX_BANDS or not all(
        isinstance(value, Real) and 0 < float(value) <= MAX_MINUTES for value in values
    ):
        raise InputError(
            f"minutes is {quoted(minutes)}. Give from 1 to {MAX_BANDS} numbers, each above 0 and "
            f"at most {MAX_MINUTES}."
        )
    return sorted(set(map(float, values)))
