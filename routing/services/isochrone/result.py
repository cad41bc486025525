"""How far one gets in a given time, or within a given distance."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.engine.network_view import NetworkView
from routing.engine.scenario import Scenario
from routing.errors import RoutingError, quoted
from routing.network.circumstances import Circumstances
from routing.network.model import Network
from routing.network.spatial import SNAP
from routing.network.weights import Weights
from routing.place import Waypoint
from routing.services.assumptions import LazyNotices
from routing.services.isochrone.limits import IsochroneLimits
from routing.services.isochrone.reach import Reach
from routing.services.reporting import abridged, end_to_dict, notes_of
from routing.storage.files import FilePath
from routing.support.arguments import checked_flag
from routing.support.arrays import Array
from routing.support.sphere import DEGREE_M

if TYPE_CHECKING:
    import folium
    import geopandas


class Isochrone:
    """The roads and the area within reach of some origins, for one or more times or distances."""

    minutes: list[float]
    """The time limits, in rising order. It is empty for an isochrone by distance."""
    distance_m: list[float]
    """The limits of distance, in rising order. It is empty for an isochrone by time."""
    origins: list[Waypoint]
    """Where the locations meet the road."""
    failures: dict[Hashable, RoutingError]
    """By the index that was given, or else by position: why some locations are no origins.

    If several with the same index fail, each after the first is under `(index, position)`.
    """

    def __init__(
        self,
        network_view: NetworkView,
        reach: Reach,
        limits: IsochroneLimits,
        origins: list[Waypoint],
        failures: dict[Hashable, RoutingError],
        by_origin: list[tuple[Hashable, list[Any]]] | None,
        column_notices: Sequence[str],
        assumptions: LazyNotices,
        scenario: Scenario | None = None,
    ) -> None:
        """Use `Router.isochrone`."""
        self.minutes, self.distance_m = (
            ([], limits.values) if limits.are_distances else (limits.values, [])
        )
        self.origins, self.failures, self._limits = origins, failures, limits
        self._assumptions, self._scenario = assumptions, scenario
        self._network_view, self._reach, self._by_origin = network_view, reach, by_origin
        self._column_notices = column_notices

    def __reduce__(self) -> tuple[Any, ...]:
        network_view, _, (stretches,) = self._network_view.excerpt_for(
            np.zeros(0, SNAP), self._reach.stretches
        )
        return (
            Isochrone,
            (
                network_view,
                self._reach._replace(stretches=stretches),
                self._limits,
                self.origins,
                self.failures,
                self._by_origin,
                self._column_notices,
                self._assumptions,
            ),
            {"_areas": self._areas},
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
    def circumstances(self) -> Circumstances:
        """The vehicle, the time and the changed roads that it is for."""
        return self._network_view.circumstances

    @property
    def notices(self) -> list[str]:
        """Where it departs from what was asked."""
        notices = list(self._column_notices)
        notices += abridged(text for origin in self.origins for text in origin.notices)
        if self.failures:
            name, error = next(iter(self.failures.items()))
            notices.append(
                f"Locations left out: {len(self.failures):,}. The first is {quoted(name)}: {error}"
            )
        return [*notices, *self._network_view.changes.notices, *self._assumptions()]

    def __repr__(self) -> str:
        where = self.origin.label if len(self.origins) == 1 else f"{len(self.origins):,} places"
        unit = "metres" if self.distance_m else "minutes"
        return f"<Isochrone: {self._limits.values} {unit} {self.direction} {where}>"

    @cached_property
    def polygons(self) -> "geopandas.GeoDataFrame":
        """A row for each limit, and with `each` for each `origin`. An area includes the smaller.

        The limit is in the column `minutes` or `distance_m`.
        """
        import shapely

        names, areas = [name for name, _ in self._by_origin or ()], self._areas
        shapes = np.array([area for of_origin in areas for area in of_origin], object)
        middle_lats = shapely.bounds(shapes)[:, 1::2].mean(axis=1)
        square_degree_km2 = (DEGREE_M / 1000) ** 2 * np.cos(np.radians(middle_lats))
        frame = _polygon_frame(
            shapes,
            **{self._limits.name: np.array(self._limits.values * len(areas))},
            area_km2=shapely.area(shapes) * square_degree_km2,
        )
        if names:
            frame.insert(0, "origin", [name for name in names for _ in self._limits.values])
        return frame

    @cached_property
    def edges(self) -> "geopandas.GeoDataFrame":
        """The roads within the largest limit, cut where it runs out, in each direction reached.

        It has `minutes_at_start` and `minutes_at_end`, or by distance `distance_at_start_m` and
        `distance_at_end_m`. Of several origins the nearest counts. Towards them, these are what is
        still to go.
        """
        from routing.services.export.frames import stretch_frame

        stretches, (nearer, farther) = self.stretches, self.costs_of_stretches
        if self._reach.is_inward:
            nearer, farther, stretches = farther, nearer, stretches.copy()
            stretches["edge"] ^= 1
            stretches["start"], stretches["end"] = 1 - stretches["end"], 1 - stretches["start"]
        columns = {"distance_at_start_m": nearer, "distance_at_end_m": farther}
        if self.minutes:
            columns = {"minutes_at_start": nearer / 60, "minutes_at_end": farther / 60}
        return stretch_frame(self.network, stretches, **columns, length_m=stretches["length_m"])

    @property
    def stretches(self) -> Array:
        """The rows of `edges`, as `network.shapes.STRETCH` records, leading from the origins."""
        return self._travelled[0]

    @property
    def costs_of_stretches(self) -> tuple[Array, Array]:
        """The seconds, or by distance the metres, at the start and end of each of `stretches`."""
        stretches, start_costs = self._travelled
        end_costs = start_costs + stretches[self._reach.measure]
        return start_costs, np.minimum(end_costs, self._limits.costs[-1])

    @property
    def minutes_at_start(self) -> Array:
        """When each of `stretches` is entered. By distance that is not known, and so NaN."""
        return np.asarray(self.costs_of_stretches[0] / (60 if self.minutes else np.nan))

    @property
    def minutes_at_end(self) -> Array:
        """When each of `stretches` is left, likewise."""
        return np.asarray(self.costs_of_stretches[1] / (60 if self.minutes else np.nan))

    def to_frame(self) -> "geopandas.GeoDataFrame":
        """A copy of `polygons`."""
        return self.polygons.copy()

    def to_dict(self) -> dict[str, Any]:
        """The `polygons` as GeoJSON, with what was asked and the notices, as values for JSON."""
        from routing.io.gis.writing import areas_as_geojson

        return {
            self._limits.name: self._limits.values,
            "direction": self.direction,
            "origins": [end_to_dict(origin) for origin in self.origins],
            "failures": {str(name): error.to_dict() for name, error in self.failures.items()},
            "polygons": areas_as_geojson(self.polygons),
            "circumstances": str(self.circumstances),
            "notices": self.notices,
        }

    def save(self, path: FilePath, *, edges: bool = False) -> None:
        """Write the polygons or the roads to a file, whole or not at all.

        Args:
            path: Its suffix names the format: .geojson or .gpkg.
            edges: Write `edges` instead of `polygons`.

        Raises:
            InputError: The suffix is another, or the file cannot or must not be replaced.
            StorageError: The disk is full or failing.
        """
        from routing.io.gis.writing import write_features

        self._network_view.require_writable(path)
        shapes = self.edges if checked_flag("edges", edges) else self.polygons
        write_features(shapes, path, self._network_view.credit, notes_of(self))

    def map(self, *, tiles: bool = False, title: str | None = None) -> "folium.Map":
        """The areas, and the roads by reach, under a `title`. `tiles` shows OSM's map beneath."""
        from routing.maps import isochrone_map

        return isochrone_map(self, tiles=tiles, title=title)

    @cached_property
    def _areas(self) -> list[list[Any]]:
        """For each origin, or for all together, a shapely area for each limit.

        They are pickled too, since they depend on roads that a pickle leaves behind.
        """
        if self._by_origin:
            return [areas for _, areas in self._by_origin]
        assert self._scenario
        return [self._reach.areas(self._scenario, self._limits.costs)]

    @cached_property
    def _travelled(self) -> tuple[Array, Array]:
        return self._reach.within(self._limits.costs[-1])


def failures_by_name(
    failures: dict[int, RoutingError], names: Sequence[Hashable]
) -> dict[Hashable, RoutingError]:
    """`Isochrone.failures`, from the failures by position and the name of each location."""
    by_name: dict[Hashable, RoutingError] = {}
    for position, error in sorted(failures.items()):
        name = names[position]
        by_name[(name, position) if name in by_name else name] = error
    return by_name


def _polygon_frame(shapes: Array, **columns: Array) -> "geopandas.GeoDataFrame":
    """A table of these columns and shapes, in longitude and latitude."""
    import geopandas

    # Naming a column that holds the shapes takes a third of the time of passing them apart.
    geometry = geopandas.array.from_shapely(shapes, crs=4326)
    return geopandas.GeoDataFrame(columns | {"geometry": geometry}, geometry="geometry")
