"""The front door: load a network, then ask it for routes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from routing.engine import algorithms, locations, trip
from routing.engine.core import MAX_SNAP_M, Engine, Job, received, snap_limit_m
from routing.engine.legs import Searcher
from routing.engine.locations import Location, Waypoint
from routing.engine.preparation import LANDMARK_COUNT, STRATEGY, Preparation
from routing.engine.store import Store
from routing.errors import InputError, one_of, quoted
from routing.network.model import Network, require_coordinates
from routing.network.spatial import bounds_deg
from routing.osm.profiles import Profile
from routing.place import Place
from routing.route import Route
from routing.storage.container import Part
from routing.storage.digests import PACKAGE_DIR
from routing.storage.files import FilePath

if TYPE_CHECKING:
    import geopandas
    import networkx
    import pandas

    from routing.bulk.matrix import Matrix
    from routing.compare.comparison import Comparison
    from routing.isochrone import Isochrone
    from routing.search.audit import HeuristicCheck


_SAMPLE = Path("data", "Helsinki.osm.pbf")


class LoadOptions(TypedDict, total=False):
    """The keywords of `Router.from_file`."""

    profile: str | Profile | None
    metric: str | None
    geocoder: str
    max_snap_m: float


class QueryOptions(TypedDict, total=False):
    """The keywords that all queries share with `Router.route`."""

    avoid: Any
    close: Any
    slow: Mapping[int, float] | None
    max_snap_m: float | None


class Router:
    """Routes on one road network, for one profile and metric. Threads may share it.

    Most queries can change the roads for that query alone:

    - `avoid`: any of "tolls", "motorways" and "ferries";
    - `close`: OSM way ids and shapely polygons in lon, lat, or a GeoDataFrame of polygons;
    - `slow`: by way id, the factor by which its duration grows.
    """

    def __init__(self, engine: Engine) -> None:
        """Use one of the `from_...` methods, or `sample`."""
        if not isinstance(engine, Engine):
            raise InputError(
                f"Load {quoted(engine)} with Router.from_file or Router.from_networkx."
            )
        self._engine = engine

    @classmethod
    def from_file(
        cls,
        path: FilePath,
        profile: str | Profile | None = None,
        metric: str | None = None,
        *,
        geocoder: str = "offline",
        max_snap_m: float = MAX_SNAP_M,
    ) -> "Router":
        """Load an OSM file, OSMnx's GraphML, or a saved network.

        `profile` is "car" (the default), "bike", "foot" or a `Profile`. `metric` is "time" (the
        default) or "distance". A saved network keeps those that it was saved with.
        """
        return cls(Engine(Store.open(path, profile, metric), geocoder, max_snap_m))

    @classmethod
    def sample(
        cls, profile: str | Profile | None = None, metric: str | None = None, **options: Any
    ) -> "Router":
        """Central Helsinki, which comes with the package."""
        installed, in_checkout = PACKAGE_DIR / _SAMPLE, PACKAGE_DIR.parent / _SAMPLE
        return cls.from_file(
            installed if installed.exists() else in_checkout, profile, metric, **options
        )

    @classmethod
    def from_region(cls, name: str, **options: Unpack[LoadOptions]) -> "Router":
        """A country or region, downloaded once from Geofabrik."""
        from routing.online.geofabrik import region_file

        return cls.from_file(region_file(name), **options)

    @classmethod
    def from_place(cls, name: str, **options: Unpack[LoadOptions]) -> "Router":
        """A town or district and a margin around it, downloaded once from Overpass."""
        from routing.online.overpass import place_file

        return cls.from_file(place_file(name), **options)

    @classmethod
    def from_networkx(
        cls,
        graph: "networkx.Graph",
        weight: str | None = None,
        *,
        geocoder: str = "offline",
        max_snap_m: float = MAX_SNAP_M,
    ) -> "Router":
        """Any NetworkX graph. `weight` defaults to travel_time, length or weight, or else 1."""
        from routing.network.from_networkx import network_from_graph

        network, node_keys = network_from_graph(graph, weight)
        return cls(Engine(Store({"network": Part.of(network)}), geocoder, max_snap_m, node_keys))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, self._engine.whole()

    def __repr__(self) -> str:
        size = f"{len(self.network.junctions.ids):,} junctions"
        return f"<Router: {self.profile} by {self.metric}, {size}, prepared: {list(self.prepared)}>"

    @property
    def network(self) -> Network:
        """The arrays behind this router. Their layout is not part of the stable interface."""
        return self._engine.network

    @property
    def profile(self) -> str:
        return self.network.meaning.profile

    @property
    def metric(self) -> str:
        return self.network.meaning.metric

    @property
    def geocodes_online(self) -> bool:
        """Whether addresses are sent to a server."""
        return self._engine.is_online

    @property
    def max_snap_m(self) -> float:
        """How far a location may be from a road, unless a query says otherwise."""
        return self._engine.max_snap_m

    @property
    def skipped(self) -> dict[str, int]:
        """How many of each kind of thing in the OSM file could not be used."""
        return dict(self.network.meaning.skipped)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """South, west, north and east of the roads."""
        require_coordinates(self.network)
        return bounds_deg(self.network.tree)

    @property
    def prepared(self) -> dict[str, Preparation]:
        """The preprocessing that queries use, under "alt" and "ch"."""
        parts = self._engine.prepared.parts
        return {name.partition("-")[0]: Preparation.of(part) for name, part in parts.items()}

    def prepare(
        self, algorithm: str = "ch", *, landmarks: int = LANDMARK_COUNT, strategy: str = STRATEGY
    ) -> Preparation:
        """Build, or fetch from the cache, a contraction hierarchy ("ch") or landmarks ("alt")."""
        algorithm = one_of("preprocessing", algorithm, ("alt", "ch"))
        if algorithm == "ch":
            self._engine.prepared.ensure_hierarchy()
        else:
            self._engine.prepared.use_landmarks(landmarks, strategy)
        return self.prepared[algorithm]

    def save(self, path: FilePath) -> None:
        """Write the network, its addresses and its preprocessing, for `from_file` to open."""
        self._engine.nodes.require_storable()
        self._engine.store.save(path, self._engine.prepared.parts)

    def geocode(self, text: str) -> Place:
        """The one place that an address, a name, a crossing or some coordinates stand for."""
        return self._engine.geocode(text)

    def suggest(self, text: str, limit: int = 8) -> list[Place]:
        """Places that fit a half-typed address. They always come from the extract."""
        geocoder = self._engine.geocoder
        return geocoder.suggest(text, limit) if geocoder else []

    def nearest(
        self, location: Location, count: int = 1, *, max_snap_m: float | None = None
    ) -> list[Waypoint]:
        """The nearest point on each of the `count` nearest edges."""
        if not (isinstance(count, Integral) and count >= 1):
            raise InputError(f"count is {quoted(count)}. Give a whole number from 1 on.")
        resolved = locations.resolve(self._engine, location)
        return locations.nearest(self._engine, resolved, count, self._snap_limit_m(max_snap_m))

    def route(
        self,
        origin: Location,
        target: Location,
        algorithm: str = "auto",
        *,
        via: Sequence[Location] = (),
        trace: bool = False,
        avoid: Any = None,
        close: Any = None,
        slow: Mapping[int, float] | None = None,
        turn_at_via: bool = False,
        max_snap_m: float | None = None,
        bound_weight: float | None = None,
        beam_width: int | None = None,
    ) -> Route:
        """The best route between two locations.

        A location is an address, a (lat, lon) pair, a shapely Point, a `Place` or a `Node`.
        Vehicles go on through `via` points the way they came, unless `turn_at_via` is set.
        `trace` records the search, for `Route.explored` and `Route.map`. `bound_weight` is the w
        of the algorithm "weighted", and `beam_width` the size of the open list of "beam".
        """
        engine = self._engine
        stops = trip.stops(engine, origin, via, target)
        changes = engine.changes.read(avoid, close, slow)
        method = algorithms.choose(engine, algorithm, changes is not None, bound_weight, beam_width)
        with engine.scratch.borrow() as scratch:
            searcher = Searcher(method, scratch, scratch.view(changes), bool(trace))
            found = trip.plan(engine, searcher, stops, self._snap_limit_m(max_snap_m), turn_at_via)
        return Route(engine, method, stops, *found)

    def route_many(
        self,
        origins: Any,
        targets: Any,
        *,
        geometry: bool = False,
        client: Any = None,
        **options: Unpack[QueryOptions],
    ) -> "pandas.DataFrame":
        """The trip from each origin to the target in the same row. Either may be one location.

        They come as lists, arrays of lat, lon, DataFrames or GeoDataFrames. A row that fails has
        NaN, a `status` and a `reason`. `geometry` gives a GeoDataFrame with the routes' lines.
        `client` is a `dask.distributed.Client` that runs the searches.
        """
        from routing.bulk import pairs

        return pairs.route_many(self._job(**options), origins, targets, geometry, client)

    def matrix(
        self,
        origins: Any,
        targets: Any = None,
        *,
        client: Any = None,
        **options: Unpack[QueryOptions],
    ) -> "Matrix":
        """The trips from every origin to every target, or to every origin. See `route_many`."""
        from routing.bulk import matrix

        return matrix.matrix(self._job(**options), origins, targets, client)

    def matrix_blocks(
        self,
        origins: Any,
        targets: Any = None,
        *,
        client: Any = None,
        **options: Unpack[QueryOptions],
    ) -> "Iterator[Matrix]":
        """As `matrix`, a few rows at a time, for one that is too large for memory."""
        from routing.bulk import matrix

        return matrix.matrix_blocks(self._job(**options), origins, targets, client)

    def isochrone(
        self,
        origin: Location,
        minutes: float | Sequence[float] = (5, 10, 15),
        **options: Unpack[QueryOptions],
    ) -> "Isochrone":
        """The area and the roads that can be reached within each of these times."""
        from routing.isochrone import Isochrone

        return Isochrone(self._job(**options), origin, minutes)

    def compare(
        self,
        origin: "Location | None" = None,
        target: "Location | None" = None,
        *,
        trips: int = 100,
        seed: int = 0,
        algorithms: str | Iterable[str] | None = None,
        landmarks: int | Iterable[int] | None = None,
        strategies: str | Iterable[str] | None = None,
        bound_weight: float | None = None,
        beam_width: int | None = None,
    ) -> "Comparison":
        """Time algorithms against Dijkstra's, on one trip or on random ones, as a DataFrame.

        By default: the exact algorithms, and ALT with 4, 8 and 16 landmarks by every strategy.
        """
        from routing.compare import entrants, study

        engine = self._engine
        chosen = entrants.line_up(
            engine, algorithms, landmarks, strategies, bound_weight, beam_width
        )
        return study.compare(engine, chosen, origin, target, trips, seed)

    def check_heuristic(
        self, bound: str | Callable[[Any, Any], float] = "astar", target: "Location | None" = None
    ) -> "HeuristicCheck":
        """Whether a bound is admissible and consistent, towards `target` or a few random ones.

        `bound` is "astar", "alt", or a function of two (lat, lon) pairs, a point and the target,
        in units of `Route.cost`. On a graph without coordinates it is given two nodes.
        """
        from routing.engine.audit import check_heuristic

        return check_heuristic(self._engine, bound, target)

    def to_networkx(self) -> "networkx.MultiDiGraph":
        """The junction graph, as OSMnx would make it. It cannot hold turn restrictions."""
        from routing.network import frames

        return frames.to_networkx(self.network, self._engine.nodes)

    def to_geodataframes(self) -> "tuple[geopandas.GeoDataFrame, geopandas.GeoDataFrame]":
        """The nodes and edges of `to_networkx`, as `osmnx.graph_to_gdfs` would give them."""
        from routing.network import frames

        return frames.to_geodataframes(self.network, self._engine.nodes)

    def _job(
        self,
        avoid: Any = None,
        close: Any = None,
        slow: Any = None,
        max_snap_m: float | None = None,
    ) -> Job:
        changes = self._engine.changes.read(avoid, close, slow)
        return Job(self._engine, changes, self._snap_limit_m(max_snap_m))

    def _snap_limit_m(self, given_m: float | None) -> float:
        return self._engine.max_snap_m if given_m is None else snap_limit_m(given_m)


def _unpickled(*arguments: Any) -> Router:
    return Router(received(*arguments))
