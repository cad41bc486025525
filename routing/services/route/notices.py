"""Where a route departs from what was asked, and what its times take for granted."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from routing.engine.context import QueryContext
from routing.guidance.road_cache import road_cache_of
from routing.network.local_time import TripTime
from routing.network.shapes import STRETCH
from routing.network.spatial import road_points_deg
from routing.services.assumptions import (
    assumed_speed_notices,
    ferry_notices,
    graph_file_notices,
    is_by_bicycle,
    level_edge_notices,
    time_zone_notices,
    unused_hour_notices,
)
from routing.snapping.waypoints import may_have_notices
from routing.support.arrays import Array
from routing.trips.latest_departure import arrives_early, early_departure_notice
from routing.trips.trip_table import RESTRICTED_NOTICE

if TYPE_CHECKING:
    from routing.services.route.result import Route

_INEXACT_RESTRICTED_NOTICE = (
    "The route passes through a private or destination-only road, or one that is closed at times. "
    "It is not sure to be the best route, so there may be a way round."
)


def notices_apart_from_time(route: "Route") -> list[str]:
    """A route's `notices`, but for the advice to give a time, which may take a second search."""
    points = route.waypoints if may_have_notices(route._stops, route._snap_bytes) else ()
    notices = [text for point in points for text in point.notices]
    notices += route._notices
    notices += route._condition_notices
    if route.restricted:
        notices.append(RESTRICTED_NOTICE if route.optimal else _INEXACT_RESTRICTED_NOTICE)
    if route._departure and route.network.about.has_coordinates:
        notices += time_zone_notices(route._departure, road_points_deg(route._snaps))
    return notices + route._assumptions + unused_hour_notices(route._network_view)


def assumptions_of(route: "Route") -> list[str]:
    """What a route's times take for granted. The server asks for that, so it must be quick."""
    view, network = route._network_view, route._network_view.network
    if not (network.about.is_from_osm or view.feature_columns):
        return graph_file_notices(view, has_durations=not math.isnan(route.duration_s))
    notices = []
    if road_cache_of(network).has_ferries:
        notices += ferry_notices(network, _edges_of(route))
    if is_by_bicycle(network) and route.heights_m is None:
        notices += level_edge_notices(view, _edges_of(route))
    if view.feature_columns:
        notices += assumed_speed_notices(view, _edges_of(route))
    return notices


def _edges_of(route: "Route") -> Array:
    stretch_bytes = b"".join([leg.stretch_bytes for leg in route._legs])
    return np.frombuffer(stretch_bytes, STRETCH)["edge"]


def note_diversions(context: QueryContext, route: "Route", turn_at_via: bool = False) -> None:
    """Let a route's notices say if a ban in doubt diverts it. Only reading them takes time."""
    if context.scenario.engine.network.about.timed_rules:
        route._query = context, turn_at_via


def note_early_arrival(route: "Route", deadline: TripTime) -> None:
    """Let a route say why it arrives before its deadline, if it does."""
    departure = route._departure
    assert departure
    if arrives_early(deadline.timestamp - departure.timestamp, route.duration_s):
        route._notices = (*route._notices, early_departure_notice(departure))


def inherit_notices(route: "Route", trips: Sequence["Route"]) -> None:
    """Let a route say what its legs, as trips of their own, say of timed rules."""
    of_trips = dict.fromkeys(notice for trip in trips for notice in trip._notices)
    route._notices = (*route._notices, *of_trips)
    route._sources = trips
