"""One route from several trips that were found one after another."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from routing.services.route.notices import inherit_notices
from routing.services.route.result import Route


def joined_routes(trips: Sequence[Route]) -> Route | None:
    """One route with these trips as its legs, or None if one does not start where the last ends."""
    meeting_point = ["road_lat", "road_lon"]
    for before, after in pairwise(trips):
        if before._snaps[meeting_point][1] != after._snaps[meeting_point][0]:
            return None
    first = trips[0]
    stops = [first._stops[0], *(trip._stops[1] for trip in trips)]
    snaps = np.concatenate([first._snaps[:1], *(trip._snaps[1:] for trip in trips)]).tobytes()
    legs, is_optimal = [trip._legs[0] for trip in trips], all(trip.optimal for trip in trips)
    route = Route(first._network_view, first.algorithm, is_optimal, stops, snaps, legs, ())
    inherit_notices(route, trips)
    return route
