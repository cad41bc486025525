"""The part of `Router` that answers an analyst's questions."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from routing.engine.context import QueryContext
from routing.errors import InputError
from routing.keywords import Moment, Roads, RoadValues, executor_for
from routing.support.arrays import Array

if TYPE_CHECKING:
    import distributed
    import geopandas
    import pandas

    from routing.services.isochrone.result import Isochrone
    from routing.services.result_tables import Accessibility, Flows, NearestPlaces
    from routing.services.tours.problem import Amounts, Times
    from routing.services.tours.result import Tour
    from routing.snapping.points import Locations

_TAG = re.compile(r"\s*[a-zA-Z][\w:.-]*\s*=[^=]+")


class Router:
    """It shares the name of the whole, which Python gives in its message for a wrong keyword.

    Wherever these take places, a tag such as "amenity=pharmacy" stands for `places` of it.
    """

    _context: QueryContext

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
        from routing.importers.osm.places import read_places

        source = self._context.scenario.engine.source
        if not (source and source.is_osm):
            raise InputError(
                "Places come from an OSM file, and a saved network or a graph has none."
            )
        source.require_unchanged()
        return read_places(
            source.path, list(tags), [columns] if isinstance(columns, str) else list(columns)
        )

    def nearest_of(
        self,
        origins: "Locations",
        places: "Locations",
        k: int = 1,
        *,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "NearestPlaces":
        """For each origin, the k places that it costs least to travel to.

        Args:
            k: How many, if there are so many places.

        Returns:
            A DataFrame with a row for each origin and `rank`, from 1: `origin` and `place`, by the
            index that was given or else by position, and the columns of `route_many`. Where no
            place is left to reach, the row is empty and has a `reason`. Its `map` draws catchments.
        """
        from routing.services.nearest_places.service import nearest_of

        context = self._context.with_options(avoid, close, slow, max_snap_m, connectors, depart_at)
        return nearest_of(
            context, self._tagged(origins), self._tagged(places), k, executor_for(client)
        )

    def accessibility(
        self,
        origins: "Locations",
        places: "Locations",
        weights: "str | Sequence[str] | Sequence[float] | Array | pandas.Series | None" = None,
        minutes: float | Sequence[float] = 15,
        *,
        decay: str = "step",
        half_life_minutes: float | None = None,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Accessibility":
        """For each origin, the sum of the places' weights within each of these times.

        Args:
            weights: One or more columns of the places, or a number for each. By default 1.
            minutes: One or more time limits.
            decay: How a place counts within a limit: "step", in full; "linear", falling to nothing
                at the limit; or "exponential", falling to 1/e at the limit.
            half_life_minutes: For an exponential decay, when a place counts half instead.

        Returns:
            A DataFrame indexed like the origins, with a column for each limit, such as 15, or with
            several weights "jobs_15". Then `origin_snap_m`, `status` and `reason`. An origin that
            is off the network has NaN. Its `map` draws a choropleth.
        """
        from routing.services.accessibility.service import accessibility

        context = self._context.with_options(avoid, close, slow, max_snap_m, connectors, depart_at)
        sides = self._tagged(origins), self._tagged(places)
        return accessibility(
            context, *sides, weights, minutes, decay, half_life_minutes, executor_for(client)
        )

    def flows(
        self,
        origins: "Locations",
        targets: "Locations | None" = None,
        demand: "float | Sequence[Any] | Array | pandas.Series | pandas.DataFrame | None" = None,
        *,
        geometry: bool = True,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Flows":
        """The demand of every pair, on its best route, summed by directed edge.

        Args:
            targets: By default the origins.
            demand: A matrix of origins by targets; a table with the columns `origin`, `target` and
                `demand`, which names them by their index; or a number for each origin and the
                target in its row. By default every pair has 1, which gives betweenness.
            geometry: As for `edges`. Without it there is no map.

        Returns:
            `edges` with a column `flow`. Its `unrouted` is the demand that found no route, and its
            `map` draws roads as wide as their flow.
        """
        from routing.services.flows.service import flows

        context = self._context.with_options(avoid, close, slow, max_snap_m, connectors, depart_at)
        sides = self._tagged(origins), self._tagged(targets)
        return flows(context, *sides, demand, geometry, executor_for(client))

    def tour(
        self,
        stops: "Locations",
        *,
        start: str = "first",
        end: str = "start",
        service_minutes: "Amounts | None" = None,
        earliest: "Times | None" = None,
        latest: "Times | None" = None,
        demand: "Amounts | None" = None,
        vehicles: int | None = None,
        capacity: float | Sequence[float] | None = None,
        max_minutes: float | None = None,
        seed: int = 0,
        depart_at: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Tour":
        """The cheapest order in which to visit some stops. By default, a round trip from the first.

        `service_minutes`, `earliest`, `latest` and `demand` each take a value for every stop, the
        name of a column of the stops, or one value for all but the fixed ends. See docs/tours.md.

        Args:
            stops: From 2 to 1,000, in any form that `matrix` takes.
            start: At the "first" stop, or at "any".
            end: Back at the "start", at the "last" stop, or at "any".
            service_minutes: The time spent at a stop.
            earliest, latest: When that may begin: a timedelta after the departure or, with
                `depart_at`, a time such as "09:30" or a date and time.
            demand: What a stop takes of a vehicle's capacity. By default 1.
            vehicles: How many may be used. By default 1, or one for each capacity.
            capacity: What a vehicle holds, or a list of what each does.
            max_minutes: How long after the departure every vehicle must be done.
            seed: The same one gives the same tour.

        Returns:
            `order`, as positions among the stops; the `route`; each vehicle's `rounds`; and the
            `unserved` stops, each with its reason.

        Raises:
            AddressNotFoundError, AmbiguousAddressError, OffNetworkError, NoRouteError: As for
                `route`, but only for a fixed start or end.
        """
        from routing.services.tours.problem import TourOptions
        from routing.services.tours.service import tour

        context = self._context.with_options(avoid, close, slow, max_snap_m, connectors)
        wishes = TourOptions(
            start, end, service_minutes, earliest, latest, demand,
            vehicles, capacity, max_minutes, seed, depart_at,
        )  # fmt: skip
        return tour(context, self._tagged(stops), wishes)

    def isochrone(
        self,
        origin: "Locations",
        minutes: float | Sequence[float] = (5, 10, 15),
        *,
        direction: str = "from",
        each: bool = False,
        client: "distributed.Client | None" = None,
        depart_at: Moment | None = None,
        avoid: "Roads | None" = None,
        close: "Roads | None" = None,
        slow: "RoadValues | None" = None,
        max_snap_m: float | None = None,
        connectors: bool | None = None,
    ) -> "Isochrone":
        """The area and the roads within each of these times, by the quickest ways.

        Args:
            origin: One location, or many. Of many, those that fail are left out, with a notice.
            minutes: One or more time limits.
            direction: "from" the locations, or "to" them.
            each: Give each location areas of its own, rather than one for all.

        Raises:
            AddressNotFoundError, AmbiguousAddressError, OffNetworkError: As for `route`.
            NoRouteError: The origin lies on a road that is closed.
        """
        from routing.services.isochrone.service import isochrone

        context = self._context.with_options(avoid, close, slow, max_snap_m, connectors, depart_at)
        return isochrone(
            context, self._tagged(origin), minutes, direction, bool(each), executor_for(client)
        )

    def _tagged(self, places: Any) -> Any:
        return self.places(places) if isinstance(places, str) and _TAG.fullmatch(places) else places
