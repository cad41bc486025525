"""The front door: load a network, then ask it for routes.

A method here only turns its keywords into a `QueryContext`, and calls its folder under `services/`.
Services are imported on first use, so that no job waits for the code and the libraries of another.
"""

import functools
import re
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack, overload

from routing.engine.context import DEFAULT_MAX_SNAP_M, QueryContext
from routing.engine.engine import Engine
from routing.engine.executors import executor_for
from routing.engine.preprocessing import PREPROCESSING, Preparation, chosen_preprocessing
from routing.engine.stored_scenarios import restored_scenario, saved_parts, scenario_artifacts
from routing.errors import InputError, quoted
from routing.io import sources
from routing.io.formats import FormatOptions
from routing.io.lines.options import LineOptions
from routing.io.tables.locations import (
    Role,
    as_table,
    as_trips,
    is_single,
    is_table_of_trips,
    is_trips_file,
)
from routing.network.model import Network, require_coordinates
from routing.network.spatial import bounds_deg
from routing.network.weights import METRICS
from routing.place import Place, Waypoint
from routing.profiles.profile import Profile
from routing.search.graph import BACKWARD, FORWARD
from routing.services.accessibility.arguments import refusing_minutes_as_weights
from routing.snapping.locations import Location
from routing.storage.artifacts import Artifact
from routing.storage.cache import ArtifactCache
from routing.storage.files import FilePath
from routing.support.arguments import checked_count, checked_flag, checked_text
from routing.support.arrays import Array
from routing.support.digests import PACKAGE_DIR

if TYPE_CHECKING:
    import distributed
    import geopandas
    import networkx
    import pandas
    import shapely

    from routing.compare.result import Comparison
    from routing.search.admissibility import HeuristicCheck
    from routing.services.accessibility.result import Accessibility
    from routing.services.alternatives.result import Alternatives
    from routing.services.assignment.result import Assignment
    from routing.services.best_sites.result import BestSites
    from routing.services.betweenness.result import Betweenness
    from routing.services.departures.result import Departures
    from routing.services.export.line_report import LineReport
    from routing.services.flows.result import Flows
    from routing.services.isochrone.result import Isochrone
    from routing.services.junction_costs.result import JunctionCosts
    from routing.services.matching.result import Match
    from routing.services.matrix.result import Matrix
    from routing.services.matrix.sparse import SparseMatrix
    from routing.services.nearest_places.result import NearestPlaces
    from routing.services.nearest_road.result import NearestRoads
    from routing.services.route.result import Route
    from routing.services.route_many.result import Trips
    from routing.services.route_many.result_with_lines import TripLines
    from routing.services.tours.problem import Amounts, Texts, Times
    from routing.services.tours.result import Tour
    from routing.services.tours.vehicles import Vehicle
    from routing.snapping.locations import Locations

Road: TypeAlias = "int | str | shapely.Geometry"
"""An OSM way id, a street's name or number, or a polygon or line in lon, lat."""
Roads: TypeAlias = (
    "Road | Iterable[Road] | pandas.DataFrame | pandas.Series | pandas.Index | FilePath"
)
RoadValues: TypeAlias = (
    "float | Sequence[float] | Array | Mapping[Road, float] | pandas.Series | pandas.DataFrame "
    "| FilePath"
)
Demand: TypeAlias = "float | Sequence[Any] | Array | pandas.Series | pandas.DataFrame | FilePath"
Moment: TypeAlias = str | datetime

_SAMPLE = Path("data", "Helsinki.osm.pbf")
_TAG = re.compile(r"\s*[a-zA-Z][\w:.-]*\s*=[^=]+")


class Settings(TypedDict, total=False):
    """The keywords of `Router.from_file` that every source takes."""

    elevation: sources.Rasters
    updates: sources.Files
    geocoder: str
    max_snap_m: float
    connectors: bool | None


class Router:
    """Routes on one road network, for one profile and metric. Threads may share it.

    Most queries take these keywords, which hold for that query alone:

    - `depart_at`: a date and time, such as "2027-03-01 08:00", in the map's own zone unless it
      names another. Without a time, a route has the usual speeds and is legal at any time;
    - `arrive_by`: in place of that, for the latest departure that arrives in time;
    - `avoid`, `close` and `slow`: as for `with_changes`;
    - `max_snap_m` and `connectors`: as for `from_file`;
    - `client`: a Dask client whose cluster runs the searches.

    Wherever `origins`, `targets` or `places` are many, they are a list of locations, an array of
    lat, lon, a DataFrame, a GeoDataFrame in any CRS, the path of a file that the commands read, or
    a tag such as "amenity=pharmacy", which stands for its `places`. A row that fails stops no
    other.

    Every method raises `InputError` for an argument that cannot be used.
    """

    def __init__(self, context: QueryContext) -> None:
        """Use one of the `from_...` methods, or `sample`."""
        if not isinstance(context, QueryContext):
            raise InputError(
                f"Load {quoted(context)} with Router.from_file, from_lines or from_networkx."
            )
        self._context, self._scenario, self._engine = (
            context,
            context.scenario,
            context.scenario.engine,
        )

    @classmethod
    def from_file(
        cls,
        path: FilePath,
        profile: str | Profile | None = None,
        metric: str | None = None,
        *,
        elevation: sources.Rasters = None,
        updates: sources.Files = None,
        geocoder: str = "offline",
        max_snap_m: float = DEFAULT_MAX_SNAP_M,
        connectors: bool | None = None,
        **options: Unpack[FormatOptions],
    ) -> "Router":
        """Load an OSM file, GIS lines, OSMnx's GraphML, DIMACS, TNTP, or a saved network.

        Args:
            path: The file. What is built from it is cached.
            profile: "car" (the default), "truck", "bike", "foot" or a `Profile`.
            metric: "time" (the default) or "distance". A saved network keeps its own profile and
                metric, and refuses others.
            elevation: GeoTIFF or SRTM files in any CRS, or a folder of them. Routes then have
                heights, and slopes set the speed of walking and cycling.
            updates: OsmChange files (.osc, .osc.gz or .osc.bz2) that bring an OSM file up to date.
                The file itself stays as it is.
            geocoder: "offline", or "nominatim", which sends addresses to a server.
            max_snap_m: How far a location may be from a road.
            connectors: Whether the straight way between a location and the road counts, and is
                part of the line. By default it does on foot, and not for vehicles.
            options: What only some kinds of file take. Any other kind refuses them. DIMACS and
                TNTP files take `time_unit`, `length_unit` and `node_file`, and TNTP also
                `node_crs`. Their costs are by default their own: see docs/graph-files.md. Files
                of lines take those of `from_lines`, and also `layer` and `encoding`.

        Raises:
            StorageError: The disk is full, or the network would not fit in memory.
        """
        source = sources.NetworkSource.at(path, elevation, options, updates)
        network_artifacts, weight_artifacts = source.load(profile, metric)
        return cls._of(
            Engine(network_artifacts, source, geocoder), weight_artifacts, max_snap_m, connectors
        )

    @classmethod
    def sample(
        cls,
        profile: str | Profile | None = None,
        metric: str | None = None,
        **settings: Unpack[Settings],
    ) -> "Router":
        """Central Helsinki, which comes with the package.

        Args:
            profile, metric, settings: As for `from_file`.
        """
        installed, in_checkout = PACKAGE_DIR / _SAMPLE, PACKAGE_DIR.parent / _SAMPLE
        return cls.from_file(
            installed if installed.exists() else in_checkout, profile, metric, **settings
        )

    @classmethod
    def from_region(
        cls,
        name: str,
        profile: str | Profile | None = None,
        metric: str | None = None,
        **settings: Unpack[Settings],
    ) -> "Router":
        """A country or region, downloaded once from Geofabrik.

        Args:
            name: Such as "liechtenstein", "LI" or "Bavaria". See docs/downloads.md.
            profile, metric, settings: As for `from_file`.

        Raises:
            ServiceError: The download failed.
        """
        from routing.io.downloads.geofabrik import region_file

        return cls.from_file(region_file(name), profile, metric, **settings)

    @classmethod
    def from_place(
        cls,
        name: str,
        profile: str | Profile | None = None,
        metric: str | None = None,
        **settings: Unpack[Settings],
    ) -> "Router":
        """A town or district and a margin around it, downloaded once from Overpass.

        Args:
            name: As Nominatim knows it, such as "Vaduz, Liechtenstein".
            profile, metric, settings: As for `from_file`.

        Raises:
            ServiceError: The download failed.
        """
        from routing.io.downloads.overpass import place_file

        return cls.from_file(place_file(name), profile, metric, **settings)

    @classmethod
    def from_lines(
        cls,
        lines: "geopandas.GeoDataFrame | geopandas.GeoSeries",
        profile: str | Profile | None = None,
        metric: str | None = None,
        *,
        geocoder: str = "offline",
        max_snap_m: float = DEFAULT_MAX_SNAP_M,
        connectors: bool | None = None,
        **options: Unpack[LineOptions],
    ) -> "Router":
        """The centre lines of roads, in any CRS. See docs/road-data.md.

        Lines join at shared ends and vertices, and where an end lies on another line. Notices say
        which columns were used, what was assumed, and how the network hangs together.

        Args:
            lines: Up to 10 million features. `edges` carries their index and their columns.
            profile, geocoder, max_snap_m, connectors: As for `from_file`.
            metric: "time" or "distance". By default the column of costs, or else time.
            options: The columns `speed_kph` or `speed_mph` (or one number), `oneway` (or True, if
                every line runs as it is drawn), `name`, `road_class`, `cost` and `level`. By
                default each is the column that has a usual name for it, and "" asks for none.
                `join_crossings=True` joins lines that merely cross. `tolerance_m`, by default 0.5,
                is how far an end may be from a line that it joins. `crs` replaces the lines' own.

        Raises:
            InputError: A column is missing, or a feature has a cell or a point that cannot be used.
            StorageError: The network would not fit in memory.
        """
        network_artifacts, weight_artifacts = sources.load_lines(lines, profile, metric, options)
        return cls._of(
            Engine(network_artifacts, None, geocoder), weight_artifacts, max_snap_m, connectors
        )

    @classmethod
    def from_networkx(
        cls,
        graph: "networkx.Graph",
        weight: str | None = None,
        *,
        geocoder: str = "offline",
        max_snap_m: float = DEFAULT_MAX_SNAP_M,
        connectors: bool | None = None,
    ) -> "Router":
        """Any NetworkX graph.

        Args:
            graph: Directed or not, with parallel edges and any node keys.
            weight: The edge attribute to minimise. By default travel_time, length or weight,
                whichever edges have, or else the number of edges. Where an edge lacks a
                travel_time, its length and speed_kph give one.
            geocoder, max_snap_m, connectors: As for `from_file`.
        """
        from routing.importers.networkx_graph import network_from_graph

        imported = network_from_graph(graph, weight)
        engine = Engine(
            ArtifactCache(imported.network_artifacts), None, geocoder, imported.node_keys
        )
        return cls._of(
            engine,
            ArtifactCache({"weights": Artifact.of(imported.weights)}),
            max_snap_m,
            connectors,
        )

    def with_profile(self, profile: str | Profile) -> "Router":
        """The same data and settings, for another `profile`, without unsaved changes.

        Raises:
            InputError: The data was a graph, was saved for another profile, or is a file that has
                changed since this router read it.
        """
        if not (source := self._engine.source):
            raise InputError("Only a router that was loaded from a file can change its profile.")
        is_chosen_metric = self.metric in METRICS and not source.is_saved
        network_artifacts, weight_artifacts = source.load(
            profile, self.metric if is_chosen_metric else None
        )
        engine = Engine(network_artifacts, source, self._engine.geocoder_name)
        has_default_connectors = self._context.connectors == self.network.about.is_on_foot
        return self._of(
            engine,
            weight_artifacts,
            self.max_snap_m,
            None if has_default_connectors else self.connectors,
        )

    def with_changes(
        self,
        *,
        speed_kph: "RoadValues | None" = None,
        speed_limit_kph: "RoadValues | None" = None,
        cost: "RoadValues | None" = None,
        slow: "RoadValues | None" = None,
        close: "Roads | None" = None,
        avoid: "Roads | None" = None,
        add: "geopandas.GeoDataFrame | shapely.Geometry | FilePath | None" = None,
    ) -> "Router":
        """A router on changed roads. This one stays as it is, and changes can be stacked.

        Roads are given as way ids, street names, shapely polygons or lines, a GeoDataFrame of
        shapes, or rows of `edges`. Values are given as a Series under the index of `edges`, which
        may cover only some; a mapping from roads; or a table with `way_id`, `u` and `v`, or shapes.
        A path stands for the shapes, speeds or costs in that file, as on the command line.
        The changes are made in the order of the arguments. See docs/changes.md.

        A table for `speed_kph` or `slow` may say when its rows hold, in the columns `hour`, or
        `from` and `until`, and `weekday`, or in a column for each hour. See docs/times.md.

        Args:
            speed_kph: New speeds, higher or lower. 0 closes a road.
            speed_limit_kph: Signposted limits, as of a 30 km/h zone. They are driven like those
                of the map, and leave slower roads as they are.
            cost: What routes minimise instead, in the metric's unit. Durations stay true.
            slow: Factors by which durations grow.
            close: Roads that cannot be used. A trip that starts or ends on one has no route.
            avoid: Roads, or "tolls", "motorways" or "ferries", that trips also move their ends off.
            add: Lines to join to the network at their ends. Columns may give `speed_kph`, `cost`
                and OSM tags such as `oneway`, `highway` and `name`.
        """
        from routing.services.changed_roads import with_changed_roads

        scenario = with_changed_roads(
            self._context, speed_kph, speed_limit_kph, cost, slow, close, avoid, add
        )
        changed = Router(self._context._replace(scenario=scenario))
        weakref.finalize(changed, scenario.forget_variants).atexit = False
        return changed

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (
            self._engine,
            scenario_artifacts(self._scenario),
            self.max_snap_m,
            self.connectors,
        )

    def __repr__(self) -> str:
        size = f"{len(self.network.junctions.ids):,} junctions"
        return f"<Router: {self.profile} by {self.metric}, {size}, prepared: {list(self.prepared)}>"

    @property
    def network(self) -> Network:
        """The arrays behind this router. Their layout is not part of the stable interface."""
        return self._engine.network

    @property
    def profile(self) -> str:
        """The name of the way of travelling."""
        return self.network.about.profile

    @property
    def metric(self) -> str:
        """What routes minimise."""
        return self._scenario.weights.metric

    @property
    def geocodes_online(self) -> bool:
        """Whether addresses are sent to a server."""
        return self._engine.is_online

    @property
    def max_snap_m(self) -> float:
        """How far a location may be from a road, unless a query says otherwise."""
        return self._context.max_snap_m

    @property
    def connectors(self) -> bool:
        """Whether the way between a location and the road counts, unless a query says otherwise."""
        return self._context.connectors

    @property
    def source_digest(self) -> str | None:
        """Stands for the content of the file that was loaded, as it was then."""
        return self._engine.source.digest if self._engine.source else None

    @property
    def skipped(self) -> dict[str, int]:
        """How many of each kind of thing in the source could not be used."""
        return dict(self.network.about.skipped)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """South, west, north and east of the roads."""
        require_coordinates(self.network)
        return bounds_deg(self.network.tree)

    @property
    def prepared(self) -> dict[str, Preparation]:
        """The preprocessing that queries use, by its algorithm."""
        return {
            algorithm: Preparation.of(prepared.artifact)
            for algorithm in PREPROCESSING
            if (prepared := self._scenario.prepared(algorithm))
        }

    def prepare(
        self, algorithm: str = "ch", *, landmarks: int | None = None, strategy: str | None = None
    ) -> Preparation:
        """Preprocess the network, or fetch that from the cache, so that queries are faster.

        Args:
            algorithm: "ch" for a contraction hierarchy; "cch" for one that is a little slower to
                search and much quicker to fit to new weights; "hub" for hub labels, which are
                the quickest to search and take the most memory; or "alt" for landmarks.
            landmarks: For "alt", how many. By default 16, or fewer if those would take over 8 GB.
            strategy: For "alt", how they are chosen: "avoid" (the default), "farthest" or "random".

        Returns:
            What it cost when it was built.

        Raises:
            StorageError: Hub labels would not fit in memory.
        """
        preprocessing = chosen_preprocessing(self.network, algorithm, landmarks, strategy)
        return Preparation.of(self._scenario.prepare(preprocessing).artifact)

    def save(self, path: FilePath) -> None:
        """Write the network, its addresses, scenery and preprocessing, for `from_file` to open.

        Args:
            path: Any name. Of existing files, only a saved network is replaced.

        Raises:
            StorageError: The disk is full. An earlier file is left as it was.
        """
        self._engine.nodes.require_storable()
        sources.save(path, self._engine.source, lambda: saved_parts(self._scenario))

    def geocode(self, text: str) -> Place:
        """The one place that an address, a name, a crossing or some coordinates stand for.

        Args:
            text: As people type it. See docs/addresses.md.

        Raises:
            AddressNotFoundError, AmbiguousAddressError: No place fits, or several do.
        """
        return self._engine.geocode(text)

    def suggest(self, text: str, limit: int = 8) -> list[Place]:
        """Up to `limit` places that fit a half-typed `text`. They always come from the extract."""
        text, limit = checked_text("text", text), checked_count("limit", limit, least=0)
        geocoder = self._engine.geocoder
        return geocoder.suggest(text, limit) if geocoder else []

    def nearest(
        self, location: "Locations", count: int = 1, *, max_snap_m: float | None = None
    ) -> "list[Waypoint] | NearestRoads":
        """Where a trip from a location would start, and then the next best points.

        Args:
            location: One, or many.
            count: How many points for each.

        Returns:
            For one location, up to `count` waypoints, each on another edge. For many, a DataFrame
            with a row for each of those, under the locations' index: `lat`, `lon`,
            `snap_distance_m`, `road`, `edge`, `way_id`, `node`, `status` and `reason`.

        Raises:
            OffNetworkError: No road is near enough to the one location.
        """
        from routing.services.nearest_road.service import nearest_roads, nearest_waypoints

        count, locations = checked_count("count", count), self._locations(location)
        context = self._context.with_options(max_snap_m=max_snap_m)
        if hasattr(locations, "iloc") or not is_single(locations):
            return nearest_roads(context, locations, count)
        return nearest_waypoints(context, locations, count)

    def route(
        self,
        origin: Location,
        target: Location,
        algorithm: str = "auto",
        *,
        via: Sequence[Location] = (),
        trace: bool = False,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        turn_at_via: bool = False,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
        bound: Callable[[Any, Any], float] | None = None,
        bound_weight: float | None = None,
        beam_width: int | None = None,
        both_ways: bool | None = None,
    ) -> "Route":
        """The best route between two locations.

        Args:
            origin, target: An address, a (lat, lon) pair, a shapely Point, a `Place`, a `Node` or a
                `Waypoint`. An `Approach` adds a heading or a side of the road to any of them.
            algorithm: One of docs/algorithms.md. "auto" takes the quickest that is exact, or with
                `trace`, `bound` or `both_ways` always A*.
            via: Locations to pass, in order.
            trace: Record the search, for `Route.explored` and `Route.map`.
            turn_at_via: Let a vehicle turn back at a via point, rather than go on as it came.
            bound: Your own heuristic, as for `check_heuristic`, for A* and its family. The route is
                `optimal` only if that is admissible for this target.
            bound_weight: The w of the algorithm "weighted".
            beam_width: The size of the open list of "beam".
            both_ways: Whether "dijkstra", "astar" or "alt" searches from the target too. By
                default only "alt" does.

        Raises:
            AddressNotFoundError, AmbiguousAddressError: As for `geocode`.
            OffNetworkError: A location is too far from every road.
            NoRouteError: No permitted route exists.
            SearchAbandonedError: A beam ran dry.
        """
        resolve_stops, best_route, route_at_time, timed_options = _route_functions()
        if type(trace) is not bool or type(turn_at_via) is not bool:
            trace, turn_at_via = (
                checked_flag("trace", trace),
                checked_flag("turn_at_via", turn_at_via),
            )
        if both_ways is not None:
            both_ways = checked_flag("both_ways", both_ways)
        if via is not None and type(via) is not tuple:
            via = self._locations(via)
        stops = resolve_stops(self._engine, origin, via, target)
        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        if depart_at is not None or arrive_by is not None:
            options = algorithm, bound_weight, beam_width, trace, turn_at_via, bound, both_ways
            return route_at_time(context, stops, timed_options(*options))
        return best_route(
            context,
            stops,
            algorithm,
            bound_weight,
            beam_width,
            trace,
            turn_at_via,
            bound,
            both_ways,
        )

    def alternatives(
        self,
        origin: Location,
        target: Location,
        count: int = 3,
        *,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Alternatives":
        """The best route, and others that a person might take. It raises what `route` does.

        Args:
            origin, target: As for `route`.
            count: How many at most, the best included. Up to 8.

        Returns:
            A list of routes, the cheapest first. Each other costs at most 25% more, shares at most
            80% of the length of any before it, and has no loop or needless detour. There may be
            no other.
        """
        from routing.services.alternatives.service import alternatives
        from routing.services.route.service import resolve_stops

        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        return alternatives(context, resolve_stops(self._engine, origin, (), target), count)

    def departures(
        self,
        origin: Location,
        target: Location,
        day: str | date,
        *,
        every_minutes: float = 30,
        via: Sequence[Location] = (),
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Departures":
        """A trip's duration through a day, for choosing when to leave. It raises what `route` does.

        Args:
            origin, target, via: As for `route`.
            day: A date, such as "2027-03-01".
            every_minutes: From one departure to the next, from 1 to 720.

        Returns:
            A DataFrame with a row for each `departure`: `arrival`, `duration_s`, `distance_m` and
            `cost`, which are empty if there is no route then, and a `status` with its `reason`.
            Its `chart` draws the durations.
        """
        from routing.services.departures.service import departures
        from routing.services.route.service import resolve_stops

        stops = resolve_stops(self._engine, origin, self._locations(via), target)
        context = self._context.with_options(avoid, close, slow, max_snap_m, connectors)
        return departures(context, stops, day, every_minutes)

    def route_many(
        self,
        origins: "Locations",
        targets: "Locations | None" = None,
        *,
        geometry: bool = False,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Trips | TripLines":
        """The trip from each origin to the target in the same row.

        Args:
            origins, targets: As many of each, or one location that serves every row. Without
                targets, `origins` is a table or a file with both ends of a trip in each row.
            geometry: Give a GeoDataFrame with the routes' lines.

        Returns:
            A DataFrame with `cost`, `distance_m` and `duration_s`, which are NaN if a row failed;
            `origin_snap_m` and `target_snap_m`, from each end to the road; whether an end was
            `moved` or a `restricted` road passed; and a `status` with its `reason`.

        Raises:
            ServiceError: The cluster failed.
        """
        from routing.services.route_many.service import route_many

        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        ends = as_trips(origins) if targets is None else self._both_locations(origins, targets)
        return route_many(context, *ends, checked_flag("geometry", geometry), executor_for(client))

    @overload
    def matrix(
        self,
        origins: "Locations",
        targets: "Locations | None" = None,
        *,
        max_minutes: float,
        **keywords: Any,
    ) -> "SparseMatrix": ...

    @overload
    def matrix(
        self, origins: "Locations", targets: "Locations | None" = None, **keywords: Any
    ) -> "Matrix": ...

    def matrix(  # type: ignore[misc]
        self,
        origins: "Locations",
        targets: "Locations | None" = None,
        *,
        max_minutes: float | None = None,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Matrix | SparseMatrix":
        """The trips from every origin to every target, or to every origin.

        Args:
            max_minutes: Give only the trips that take no longer, as the rows of
                `Matrix.to_frame`. No others are kept.

        Returns:
            Arrays of figures, with NaN where there is no route. With `max_minutes`, a DataFrame.
        """
        from routing.services.matrix.service import matrix

        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        origins, targets = self._both_locations(origins, targets)
        if max_minutes is None:
            return matrix(context, origins, targets, executor_for(client))

        from routing.services.matrix.sparse import sparse_matrix

        return sparse_matrix(context, origins, targets, max_minutes, executor_for(client))

    def matrix_blocks(
        self,
        origins: "Locations",
        targets: "Locations | None" = None,
        *,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Iterator[Matrix]":
        """As `matrix`, a few rows at a time, for one that is too large for memory."""
        from routing.services.matrix.service import matrix_blocks

        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        return matrix_blocks(context, *self._both_locations(origins, targets), executor_for(client))

    def costs_from(
        self,
        origin: Location,
        *,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "JunctionCosts":
        """The best trip from one location to every junction.

        Args:
            origin: As for `route`.

        Returns:
            A DataFrame with a row for each junction, under its node's id: `cost`, `distance_m` and
            `duration_s`, which are NaN where there is no route. Its `map` shades the junctions.

        Raises:
            AddressNotFoundError, AmbiguousAddressError, OffNetworkError: As for `route`.
            NoRouteError: The location lies on a road that is closed.
        """
        from routing.services.junction_costs.service import junction_costs

        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        return junction_costs(context, origin, FORWARD)

    def costs_to(
        self,
        target: Location,
        *,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "JunctionCosts":
        """As `costs_from`, for the trips from every junction to one `target`."""
        from routing.services.junction_costs.service import junction_costs

        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        return junction_costs(context, target, BACKWARD)

    def places(self, *tags: str, columns: Iterable[str] = ()) -> "geopandas.GeoDataFrame":
        """What has any of these tags in the OSM file.

        Args:
            tags: Such as "amenity=pharmacy", "amenity=school|college" or "shop=*".
            columns: Further OSM keys to give.

        Returns:
            A point for each node, and the middle of each way or area, with `name` and the keys
            asked for, under an index such as "node/4711".

        Raises:
            InputError: Nothing has them, or the router was not loaded from an OSM file.
        """
        from routing.services.tagged_places import tagged_places

        keys = [columns] if isinstance(columns, str) else list(columns)
        return tagged_places(self._engine.source, list(tags), keys)

    def nearest_of(
        self,
        origins: "Locations",
        places: "Locations",
        k: int = 1,
        *,
        population: "str | Sequence[float] | Array | pandas.Series | None" = None,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "NearestPlaces":
        """For each origin, the k places that are quickest to reach.

        With the distance metric, or with your own `cost`, they are the k that cost least.

        Args:
            k: How many, if there are so many places.
            population: A column of the origins, or a number for each. It becomes a column of the
                result, and weights the headline of its map.

        Returns:
            A DataFrame with a row for each origin and `rank`, from 1: `origin` and `place`, by the
            index that was given or else by position, and the columns of `route_many`. Where no
            place is left to reach, the row is empty and has a `reason`. Its `map` draws catchments.
        """
        from routing.services.nearest_places.service import nearest_of

        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        origins, places = self._both_locations(origins, places)
        return nearest_of(context, origins, places, k, population, executor_for(client))

    @refusing_minutes_as_weights
    def accessibility(
        self,
        origins: "Locations",
        places: "Locations",
        weights: "str | Sequence[str] | Sequence[float] | Array | pandas.Series | None" = None,
        minutes: float | Sequence[float] = 15,
        *,
        population: "str | Sequence[float] | Array | pandas.Series | None" = None,
        competition: bool = False,
        direction: str = "from",
        decay: "str | Mapping[float, float] | Callable[[Any], Any]" = "step",
        half_life_minutes: float | None = None,
        sigma_minutes: float | None = None,
        exponent: float | None = None,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Accessibility":
        """For each origin, the sum of the places' weights within each of these times.

        Trips take the quickest way, unless the metric is distance or you have set a `cost`.

        Args:
            weights: One or more columns of the places, or a number for each. By default 1. A list
                that could be time limits must be given by name, or together with `minutes`.
            minutes: One or more time limits.
            population: A column of the origins, or a number for each. It weights the `summary`
                and the headline of the map, and is who competes. By default 1.
            competition: Share each place's weight among the population that reaches it, by the
                two-step floating catchment area method (2SFCA). The sums are then per person.
            direction: Whether the trips run "from" the origins, or "to" them from the places.
            decay: How a place counts within a limit: "step", in full; "linear" or "gaussian",
                falling to nothing at the limit; "exponential", falling to 1/e there; or "power".
                Or a function of the minutes, or the shares of time bands, as in {5: 1, 15: 0.4}.
            half_life_minutes: For an exponential or Gaussian decay, when a place counts half.
            sigma_minutes: For a Gaussian decay, its standard deviation.
            exponent: For a power decay, the b of minutes ** -b. By default 1. No place counts
                for more than it would at one minute.

        Returns:
            A DataFrame indexed like the origins, with a column for each limit, such as 15, or with
            several weights "jobs_15". Then any `population`, `origin_snap_m`, `status` and
            `reason`. An origin that is off the network has NaN. Its `summary` has means, quantiles
            and Gini coefficients, and its `map` draws a choropleth.

        Raises:
            InputError: The origins times the columns of sums are over 100 million.
        """
        from routing.services.accessibility.service import accessibility

        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        origins, places = self._both_locations(origins, places)
        return accessibility(
            context,
            origins,
            places,
            weights,
            minutes,
            executor_for(client),
            population=population,
            competition=competition,
            from_or_to=direction,
            decay=decay,
            half_life_minutes=half_life_minutes,
            sigma_minutes=sigma_minutes,
            exponent=exponent,
        )

    def best_sites(
        self,
        origins: "Locations",
        candidates: "Locations",
        k: int,
        *,
        population: "str | Sequence[float] | Array | pandas.Series | None" = None,
        minutes: float | None = None,
        existing: "Locations | None" = None,
        time_limit_s: float = 60,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "BestSites":
        """The `k` of the `candidates` at which new places would serve the origins best.

        Trips take the quickest way, unless the metric is distance or you have set a `cost`.

        Args:
            population: A column of the origins, or a number for each. By default 1.
            minutes: Put the most people within this time of a place. Without it, make their mean
                time to the nearest place least.
            existing: The places that there are already.
            time_limit_s: After the solver has had so long, take the best sites so far.

        Returns:
            The chosen rows of the candidates, with the population that each has `served`. It also
            has the `totals` before and after, and says whether the choice is `proven` best.

        Raises:
            InputError: The origins times the candidates are over 20 million.
            NoRouteError: The origins reach fewer than k of the candidates.
        """
        from routing.services.best_sites.service import best_sites

        return best_sites(
            self._context.with_options(avoid, close, slow, max_snap_m, connectors, depart_at),
            *self._both_locations(origins, candidates),
            k,
            population,
            minutes,
            None if existing is None else self._locations(existing, "target"),
            time_limit_s,
            executor_for(client),
        )

    def flows(
        self,
        origins: "Locations | None" = None,
        targets: "Locations | None" = None,
        demand: "Demand | None" = None,
        *,
        geometry: bool = True,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Flows":
        """The demand of every pair, on its best route, summed by directed edge.

        Args:
            origins: With a TNTP trips file as the demand, they are by default its zones. That file
                may also be given here, alone.
            targets: By default the origins.
            demand: A matrix of origins by targets; a table with the columns `origin`, `target` and
                `demand`, which names them by their index; or a number for each origin and the
                target in its row, which may be named as a column of the origins. A table may be
                given by its path. By default every pair has 1.
            geometry: As for `edges`. Without it there is no map.

        Returns:
            `edges` with a column `flow`. Its `unrouted` is the demand that found no route, and its
            `map` draws roads as wide as their flow.
        """
        from routing.services.flows.service import flows

        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        trips = self._trips(origins, targets, demand)
        return flows(context, *trips, checked_flag("geometry", geometry), executor_for(client))

    def assign(
        self,
        origins: "Locations | None" = None,
        targets: "Locations | None" = None,
        demand: "Demand | None" = None,
        *,
        gap: float = 1e-4,
        max_iterations: int = 200,
        capacity: "RoadValues | None" = None,
        b: "RoadValues | None" = None,
        power: "RoadValues | None" = None,
        distance_factor: float = 0,
        toll: "RoadValues | None" = None,
        toll_factor: float = 0,
        start: "Assignment | None" = None,
        geometry: bool = True,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Assignment":
        """The demand on congested roads, at user equilibrium: no trip has a cheaper route.

        An edge takes its free-flow time multiplied by `1 + b * (flow / capacity) ** power`. Values
        by road are given as for `with_changes`, or as the name of a column of `edges`. See
        docs/assignment.md.

        Args:
            origins, targets, demand, geometry: As for `flows`.
            gap: The relative gap to reach, which is the share of the total cost that would be saved
                if every trip took its cheapest route.
            max_iterations: Stop after so many, with a notice, even if the gap is not reached.
            capacity: Of each direction, for the period of the demand. By default the data's, or
                else vehicles an hour by road class and lanes.
            b, power: By default the data's, or else 0.15 and 4.
            distance_factor: The cost of a metre, or of a TNTP file's unit of length.
            toll: The prices of roads. By default the data's.
            toll_factor: The cost of one unit of toll. Like all costs, it is in the metric's unit.
            start: An earlier result for the same origins and targets, whose routes to begin with.

        Returns:
            `edges` with the congested `duration_s`, `speed_kph` and `cost`, and with `flow`,
            `capacity`, `capacity_source`, `saturation` and `free_flow_s`. It also has the `gap`
            reached, the `totals`, and a `router` on the congested speeds.

        Raises:
            InputError: The router minimises distance, an edge that needs a capacity has none, or
                the demand has over 10 million pairs or routes of over 400 million edges in all.
        """
        from routing.services.assignment.parameters import CostOptions
        from routing.services.assignment.service import assign

        return assign(
            self._context.with_options(
                avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
            ),
            *self._trips(origins, targets, demand),
            CostOptions(capacity, b, power, distance_factor, toll, toll_factor),
            gap,
            max_iterations,
            start,
            checked_flag("geometry", geometry),
            Router,
        )

    def betweenness(
        self,
        *,
        sample: int | None = None,
        seed: int = 0,
        geometry: bool = True,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
    ) -> "Betweenness":
        """How many of the best routes from each junction to each other use each directed edge.

        Routes that tie share their pair's one trip equally, and nothing is normalised. That is how
        igraph counts. The routes obey turn restrictions and access rules.

        Args:
            sample: Estimate it from the routes of so many random origins. By default it is exact.
            seed: The same one gives the same sample.
            geometry: As for `edges`. Without it there is no map.

        Returns:
            `edges` with a column `betweenness`. Its `map` draws roads as wide as that.

        Raises:
            InputError: The origins times the junctions are over 10**12, or an imported graph is far
                more densely connected than roads are.
        """
        from routing.services.betweenness.service import betweenness

        context = self._context.with_options(avoid, close, slow, depart_at=depart_at)
        return betweenness(context, sample, seed, checked_flag("geometry", geometry))

    def tour(
        self,
        stops: "Locations",
        *,
        depot: "Location | None" = None,
        start: str = "first",
        end: str = "start",
        service_minutes: "Amounts | None" = None,
        earliest: "Times | None" = None,
        latest: "Times | None" = None,
        demand: "Amounts | Mapping[str, Amounts] | None" = None,
        priority: "Amounts | None" = None,
        skills: "Texts | None" = None,
        pickup_of: "Texts | None" = None,
        delivery_of: "Texts | None" = None,
        vehicles: "int | Vehicle | Sequence[Vehicle] | pandas.DataFrame | FilePath | None" = None,
        capacity: float | Sequence[float] | Mapping[str, float] | None = None,
        max_minutes: float | None = None,
        cost_per_hour: float | None = None,
        cost_per_km: float | None = None,
        cost_per_vehicle: float | None = None,
        balance: bool = False,
        order: "Sequence[Any] | pandas.DataFrame | FilePath | None" = None,
        seed: int = 0,
        depart_at: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Tour":
        """The best order in which to visit some stops. By default, a round trip from the first.

        With times or `Vehicle`s it minimises the working time, and each vehicle leaves as late as
        it usefully can, from `depart_at` on. Otherwise it minimises the routes' cost.

        `service_minutes`, `earliest`, `latest` and `demand` each take a value for every stop, the
        name of a column of the stops, or one value for all but the fixed ends. By default each is
        the column that has a usual name for it, such as "Time window start", and "" asks for none.
        The tour's notices say which columns it found, and which it left unused. See docs/tours.md.

        Args:
            stops: From 2 to 1,000, in any form that `matrix` takes.
            depot: Where the vehicles start and return, if that is not the first stop.
            start: At the "first" stop, or at "any".
            end: Back at the "start", at the "last" stop, or at "any".
            service_minutes: The time spent at a stop.
            earliest, latest: When that may begin: a timedelta after the departure or, with
                `depart_at`, a time such as "09:30" or a date and time. On a night shift, a time
                after midnight is one of that night. A stop with several windows has lists.
            demand: What a stop takes of a vehicle's capacity. By default 1. Several demands are a
                list of columns, or a mapping from their names.
            priority: Stops with higher numbers are the last to be left out. By default 0.
            skills: What a stop needs of its vehicle, such as "cooling, lift". A column of yes and
                no stands for the skill of its name.
            pickup_of, delivery_of: The name of the shipment that a stop hands over, or receives.
            vehicles: `Vehicle`s, a table of them or its file, or just how many may be used. By
                default 1, or one for each capacity.
            capacity: Without `Vehicle`s: what a vehicle holds, or a list of what each does.
            max_minutes: How long after `depart_at` every vehicle must be done.
            cost_per_hour, cost_per_km, cost_per_vehicle: Prices of the working time, the distance
                and each vehicle that is used. If any is given, their sum is minimised.
            balance: Share the working time evenly among the vehicles.
            order: Time and check this order instead of planning one: a list of positions for each
                vehicle, or a tour's `to_frame` or its file, with rows moved or vehicles changed.
            seed: The same one gives the same tour.

        Returns:
            `order`, as positions among the stops; the `route`; each vehicle's `rounds`; the
            `unserved` stops, each with its reason; and the `violations` of a given order.

        Raises:
            AddressNotFoundError, AmbiguousAddressError, OffNetworkError, NoRouteError: As for
                `route`, but only for a fixed start or end.
            InputError: A value cannot be read. Each error has the `stops` that it is about.
        """
        from routing.services.tours.options import TourOptions
        from routing.services.tours.service import tour

        context = self._context.with_options(avoid, close, slow, max_snap_m, connectors)
        options = TourOptions(
            start, end, service_minutes, earliest, latest, demand,
            vehicles, capacity, max_minutes, seed, depart_at,
            priority, skills, pickup_of, delivery_of,
            cost_per_hour, cost_per_km, cost_per_vehicle, balance, order, depot,
        )  # fmt: skip
        return tour(context, self._locations(stops), options)

    def isochrone(
        self,
        origin: "Locations",
        minutes: float | Sequence[float] | None = None,
        *,
        distance_m: float | Sequence[float] | None = None,
        direction: str = "from",
        each: bool = False,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        arrive_by: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Isochrone":
        """The area and the roads within each of these times or distances.

        Args:
            origin: One location, or many. Of many, those that fail are left out, with a notice.
            minutes: One or more time limits, by the quickest ways. The default is 5, 10 and 15.
            distance_m: One or more limits of distance instead, by the shortest permitted ways.
            direction: "from" the locations, or "to" them.
            each: Give each location areas of its own, rather than one for all.

        Raises:
            AddressNotFoundError, AmbiguousAddressError, OffNetworkError: As for `route`.
            NoRouteError: The origin lies on a road that is closed.
        """
        from routing.services.isochrone.limits import IsochroneLimits
        from routing.services.isochrone.service import isochrone

        context = self._context.with_options(
            avoid, close, slow, max_snap_m, connectors, depart_at, arrive_by
        )
        origin, each = self._locations(origin), checked_flag("each", each)
        limits = IsochroneLimits.read(minutes, distance_m)
        return isochrone(context, origin, limits, direction, each, executor_for(client))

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
        bound: Callable[[Any, Any], float] | None = None,
        bound_weight: float | None = None,
        beam_width: int | None = None,
        depart_at: Moment | None = None,
    ) -> "Comparison":
        """Time algorithms against Dijkstra's, on one trip or on random ones.

        Args:
            origin, target: The one trip.
            trips, seed: How many random trips, and which.
            algorithms: By default, the exact ones.
            landmarks, strategies: The variants of ALT. By default 4, 8 and 16, by every strategy.
            bound: Your own heuristic, which A* runs in the row "astar-own".
            bound_weight, beam_width: As for `route`.
            depart_at: The time whose speeds and rules all the algorithms search under.

        Returns:
            A DataFrame with a row for each, which can also save itself as a report.
        """
        from routing.compare.service import compare
        from routing.compare.variants import choose_variants

        variants = choose_variants(
            self.network,
            algorithms=algorithms,
            landmarks=landmarks,
            strategies=strategies,
            bound=bound,
            bound_weight=bound_weight,
            beam_width=beam_width,
        )
        context = self._context.with_options(depart_at=depart_at)
        return compare(context, variants, origin, target, trips, seed)

    def match(
        self,
        trace: "FilePath | pandas.DataFrame | shapely.LineString | Iterable[Sequence[Any]]",
        accuracy_m: float | Sequence[float] | str = 10,
        *,
        by: str | Sequence[str] | None = None,
        time: str | None = None,
        max_gap_s: float | None = None,
    ) -> "Match":
        """The roads that GPS traces followed. See docs/matching.md.

        Args:
            trace: A GPX, FIT, TCX, KML, NMEA, CSV, Parquet or GIS file; a table with lat and lon;
                a GeoDataFrame of points or lines; or rows of lat, lon and perhaps time.
            accuracy_m: The standard error of a fix: one number, one for each fix, or the name of
                a column. Roads are sought within about five times that. A fix whose own is over
                200 is left out.
            by: The columns that tell several traces apart.
            time: The column of times, if its name is not a usual one.
            max_gap_s: A trace is split where the vehicle moved unseen for longer. By default,
                five of its usual intervals, but from one to five minutes.

        Returns:
            The routes, each fix's place on them or why it has none, and the edges with their times.
        """
        from routing.services.matching.service import match

        return match(self._context, trace, accuracy_m, by, time, max_gap_s)

    def check_heuristic(
        self, bound: str | Callable[[Any, Any], float] = "astar", target: "Location | None" = None
    ) -> "HeuristicCheck":
        """Whether a bound is admissible and consistent, towards `target` or a few random ones.

        Args:
            bound: "astar", "alt", or a function of two (lat, lon) pairs, a point and the target,
                in units of `Route.cost`. On a graph without coordinates it is given two nodes.
        """
        from routing.services.route.custom_heuristics import check_heuristic

        return check_heuristic(self._context, bound, target)

    def edges(self, tags: Iterable[str] = (), *, geometry: bool = True) -> "geopandas.GeoDataFrame":
        """A row for each open directed edge, to compute costs from and to join results to.

        Args:
            tags: OSM keys of the ways. Each becomes a column, which is empty where a way lacks it.
            geometry: False leaves the lines empty, which on a country saves most of the memory.

        Returns:
            `way_id`, the nodes `u` and `v`, `length_m`, `duration_s`, `speed_kph`, `cost`,
            `road_class`, `name`, the tags and the line. The index holds labels of 15 digits. Each
            names the same road in every profile, scenario and later extract. A network of GIS
            lines adds their index and their columns.
        """
        from routing.services.export.edges import open_edges

        return open_edges(
            self._scenario.network_view,
            self._scenario.weights,
            tags,
            with_lines=checked_flag("geometry", geometry),
        )

    def line_report(self) -> "LineReport":
        """How a network of GIS lines hangs together, with its near misses as points.

        Raises:
            InputError: The network was not made from lines.
        """
        from routing.services.export.line_report import line_report

        return line_report(self._scenario.network_view)

    def to_networkx(self, tags: Iterable[str] = ()) -> "networkx.MultiDiGraph":
        """The junction graph, as OSMnx would make it. It cannot hold turn restrictions.

        Args:
            tags: OSM keys that edges get beside those that OSMnx keeps. On GIS lines or a TNTP
                file, these are columns of `edges`.
        """
        from routing.services.export import frames

        return frames.to_networkx(self._scenario.network_view, self._scenario.weights, tags)

    def to_geodataframes(
        self, tags: Iterable[str] = ()
    ) -> "tuple[geopandas.GeoDataFrame, geopandas.GeoDataFrame]":
        """The nodes and edges of `to_networkx(tags)`, as `osmnx.graph_to_gdfs` would give them."""
        from routing.services.export import frames

        return frames.to_geodataframes(self._scenario.network_view, self._scenario.weights, tags)

    def _locations(self, value: Any, role: Role | None = None) -> Any:
        """The places of a tag, or the table in a file. Anything else is returned as it is."""
        if isinstance(value, str) and _TAG.fullmatch(value):
            return self.places(value)
        return as_table(value, role)

    def _both_locations(self, origins: Any, targets: Any) -> tuple[Any, Any]:
        if targets is None:
            return self._locations(origins), None
        if targets is origins and is_table_of_trips(origins):
            return as_trips(origins)
        return self._locations(origins, "origin"), self._locations(targets, "target")

    def _trips(self, origins: Any, targets: Any, demand: Any) -> tuple[Any, Any, Any]:
        """The arguments of `flows`, of which a TNTP trips file may be the only one."""
        if is_trips_file(origins) and demand is None:
            origins, demand = None, origins
        return *self._both_locations(origins, targets), demand

    @classmethod
    def _of(
        cls,
        engine: Engine,
        weight_artifacts: ArtifactCache,
        max_snap_m: float,
        connectors: bool | None,
    ) -> "Router":
        defaults = QueryContext(
            restored_scenario(engine, weight_artifacts),
            DEFAULT_MAX_SNAP_M,
            engine.network.about.is_on_foot,
        )
        return cls(defaults.with_options(max_snap_m=max_snap_m, connectors=connectors))


@functools.cache
def _route_functions() -> (
    "tuple[Callable[..., Any], Callable[..., Route], Callable[..., Route], Callable[..., Any]]"
):
    """What `Router.route` calls. Import statements there would add microseconds to every route."""
    from routing.services.route.service import best_route, resolve_stops
    from routing.services.route.timed import RouteOptions, route_at_time

    return resolve_stops, best_route, route_at_time, RouteOptions


def _unpickled(
    engine: Engine, parts: dict[str, Artifact], max_snap_m: float, connectors: bool
) -> Router:
    return Router._of(engine, ArtifactCache(parts), max_snap_m, connectors)
