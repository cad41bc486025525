"""How far one gets in a given time."""

import math
from collections.abc import Iterable
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.arrays import Array
from routing.errors import InputError, quoted
from routing.network.model import Network
from routing.network.spatial import SNAP
from routing.place import Waypoint
from routing.results.basis import Basis
from routing.results.outline import outline
from routing.sphere import DEGREE_M, near_deg
from routing.storage.files import FilePath

if TYPE_CHECKING:
    import folium
    import geopandas

MAX_MINUTES, MAX_BANDS = 480, 50

_ROUNDING_DEG = 1e-9  # more than a union loses where two outlines cross


class Reach(NamedTuple):
    """The roads that can be entered within a time, and when."""

    origin: Waypoint
    start: tuple[float, float]
    """The lat and lon at which the clock starts."""
    walk_s: float
    """From there to the road."""
    stretches: Array
    """To the end of each edge, however long that takes."""
    start_s: Array

    def within(self, limit_s: float) -> tuple[Array, Array]:
        """The stretches, cut where the time runs out, and when each is entered."""
        rows = np.flatnonzero(self.start_s < limit_s)
        stretches, start_s = self.stretches.take(rows), self.start_s[rows]
        share = (limit_s - start_s) / np.maximum(stretches["duration_s"], limit_s - start_s)
        stretches["end"] -= (1 - share) * (stretches["end"] - stretches["start"])
        stretches["length_m"] *= share
        stretches["duration_s"] *= share
        return stretches, start_s

    def walk_within(self, limit_s: float) -> Array:
        """The way to the road as two rows of lat, lon, cut where the time runs out."""
        start, road = np.array(self.start), np.array([self.origin.lat, self.origin.lon])
        road[1] = near_deg(road[1], start[1])
        return np.array([start, start + (road - start) * limit_s / max(limit_s, self.walk_s)])


class Isochrone:
    """The roads and the area within reach of an origin, for one or more time limits."""

    minutes: list[float]
    """Ascending."""
    origin: Waypoint

    def __init__(self, basis: Basis, reach: Reach, minutes: list[float]) -> None:
        """Use `Router.isochrone`."""
        self.minutes, self.origin = minutes, reach.origin
        self._basis, self._reach = basis, reach

    def __reduce__(self) -> tuple[Any, ...]:
        basis, _, (stretches,) = self._basis.reduced(np.zeros(0, SNAP), self._reach.stretches)
        return Isochrone, (basis, self._reach._replace(stretches=stretches), self.minutes)

    @property
    def network(self) -> Network:
        return self._basis.network

    @property
    def notices(self) -> list[str]:
        """Where it departs from what was asked."""
        return list(self.origin.notices)

    def __repr__(self) -> str:
        return f"<Isochrone: {self.minutes} minutes from {self.origin.label}>"

    @cached_property
    def polygons(self) -> "geopandas.GeoDataFrame":
        """A row for each limit. Each area includes those of the smaller limits."""
        import geopandas
        from geopandas.array import from_shapely

        reach, shapes = self._reach, list[Any]()
        for minutes in self.minutes:
            roads, walk = reach.within(60 * minutes)[0], reach.walk_within(60 * minutes)
            shape = outline(self.network.shapes, roads, walk)
            # Each has a grid of its own, so a smaller one may poke out by a part of a cell.
            if shapes and not shape.covers(shapes[-1]):
                shape |= shapes[-1].buffer(_ROUNDING_DEG, join_style="mitre")
            shapes.append(shape)
        square_degree_km2 = (DEGREE_M / 1000) ** 2 * math.cos(math.radians(self.origin.lat))
        columns = {
            "minutes": self.minutes,
            "area_km2": [s.area * square_degree_km2 for s in shapes],
        }
        return geopandas.GeoDataFrame(columns | {"geometry": from_shapely(shapes, crs=4326)})

    @cached_property
    def edges(self) -> "geopandas.GeoDataFrame":
        """The roads within the largest limit, cut where it runs out, in each direction reached."""
        from routing.results.frames import stretch_frame

        stretches, start_s = self._travelled
        return stretch_frame(
            self.network,
            stretches,
            minutes_at_start=start_s / 60,
            minutes_at_end=self.minutes_at_end,
            length_m=stretches["length_m"],
        )

    @property
    def stretches(self) -> Array:
        """The rows of `edges`, as `network.shapes.STRETCH` records."""
        return self._travelled[0]

    @property
    def minutes_at_end(self) -> Array:
        stretches, start_s = self._travelled
        return np.asarray(np.minimum((start_s + stretches["duration_s"]) / 60, self.minutes[-1]))

    def save(self, path: FilePath, *, edges: bool = False) -> None:
        """Write the polygons, or the edges, as GeoJSON or GeoPackage."""
        from routing.results.gis_files import write_features

        self._basis.require_writable(path)
        write_features(self.edges if edges else self.polygons, path)

    def map(self, *, tiles: bool = False) -> "folium.Map":
        """The areas, and the roads by time. `tiles` shows OSM's map beneath."""
        from routing.maps import isochrone_map

        return isochrone_map(self, tiles=tiles)

    @cached_property
    def _travelled(self) -> tuple[Array, Array]:
        return self._reach.within(60 * self.minutes[-1])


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
