"""Where a route departs from what was asked, and what its times take for granted."""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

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
from routing.trips.trip_table import RESTRICTED_NOTICE

if TYPE_CHECKING:
    from routing.services.route.result import Route

FindDiversions = Callable[["Route", Array, bool], list[str]]
"""Takes a route, its SNAP records and `Doubts.is_about_time`, and gives such notices."""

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
    stretch_bytes = b"".join([leg.stretch_bytes for leg in route._legs])
    edges = np.frombuffer(stretch_bytes, STRETCH)["edge"]
    notices = ferry_notices(network, edges)
    if is_by_bicycle(network) and route.heights_m is None:
        notices += level_edge_notices(view, edges)
    if view.feature_columns:
        notices += assumed_speed_notices(view, edges)
    return notices


def defer_diversion_notices(route: "Route", find: FindDiversions) -> None:
    """Have `find` called when a route's notices are first read."""
    route._find_diversions = find


def inherit_notices(route: "Route", trips: Sequence["Route"]) -> None:
    """Let a route say what its legs, as trips of their own, say of timed rules."""
    of_trips = dict.fromkeys(notice for trip in trips for notice in trip._notices)
    route._notices = (*route._notices, *of_trips)
    inherit_diversions(route, trips)


def inherit_diversions(route: "Route", sources: Sequence["Route"]) -> None:
    """Let a route tell of the bans that divert the routes which it is made from."""

    def find(_route: "Route", _snaps: Array, is_about_time: bool) -> list[str]:
        lists = (
            each._time_notices if is_about_time else each._condition_notices for each in sources
        )
        return list(dict.fromkeys(chain.from_iterable(lists)))

    route._find_diversions = find
