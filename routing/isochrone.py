"""How far one gets in a given time."""

import math
from collections.abc import Iterable
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.arrays import Array
from routing.engine.core import Job
from routing.engine.locations import Location
from routing.engine.reach import reach_from
from routing.errors import InputError, quoted
from routing.network.outline import outline
from routing.sphere import DEGREE_M
from routing.storage.files import FilePath

if TYPE_CHECKING:
    import folium
    import geopandas

MAX_MINUTES, MAX_BANDS = 480, 50


class Isochrone:
    """The roads and the area within reach of an origin, for one or more time limits."""

    def __init__(self, job: Job, origin: Location, minutes: Any) -> None:
        self.minutes = _checked(minutes)
        """Ascending."""
        self.network = job.engine.network
        self._store = job.engine.store
        self._reach = reach_from(job, origin, 60 * self.minutes[-1])
        self.origin = self._reach.origin

    def __repr__(self) -> str:
        return f"<Isochrone: {self.minutes} minutes from {self.origin.label}>"

    @cached_property
    def polygons(self) -> "geopandas.GeoDataFrame":
        """A row for each limit. Each area includes those of the smaller limits."""
        import geopandas
        from geopandas.array import from_shapely

        origin, shapes = (self.origin.lat, self.origin.lon), list[Any]()
        for minutes in self.minutes:
            shape = outline(self.network.shapes, self._reach.within(60 * minutes)[0], origin)
            # Each has a grid of its own, so a smaller one may poke out by a part of a cell.
            shapes.append(shape if not shapes or shape.covers(shapes[-1]) else shape | shapes[-1])
        square_degree_km2 = (DEGREE_M / 1000) ** 2 * math.cos(math.radians(self.origin.lat))
        columns = {
            "minutes": self.minutes,
            "area_km2": [s.area * square_degree_km2 for s in shapes],
        }
        return geopandas.GeoDataFrame(columns | {"geometry": from_shapely(shapes, crs=4326)})

    @cached_property
    def edges(self) -> "geopandas.GeoDataFrame":
        """The roads within the largest limit, cut where it runs out, in each direction reached."""
        from routing.network.frames import stretch_frame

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
        from routing.features import write_features

        self._store.require_writable(path)
        write_features(self.edges if edges else self.polygons, path)

    def map(self, *, tiles: bool = False) -> "folium.Map":
        from routing.maps import isochrone_map

        return isochrone_map(self, tiles=tiles)

    @cached_property
    def _travelled(self) -> tuple[Array, Array]:
        return self._reach.within(60 * self.minutes[-1])


def _checked(minutes: Any) -> list[float]:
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
