"""The notices of a route that a ban in doubt has diverted. Finding them takes a second search."""

from itertools import chain

from routing.errors import NoRouteError
from routing.services.route.result import Route
from routing.services.route.service import best_route, route_passage
from routing.trips.diversions import Doubts


def diversion_notices(route: Route, *, is_about_time: bool) -> list[str]:
    """Of the bans that depend on the time, or else of those that the map cannot decide."""
    if route._query is None:
        lists = (
            source._time_notices if is_about_time else source._condition_notices
            for source in route._sources
        )
        return list(dict.fromkeys(chain.from_iterable(lists)))
    context, turn_at_via = route._query
    doubts = (
        Doubts.of_times(context)
        if is_about_time
        else Doubts.of_conditions(context, route.duration_s)
    )
    if doubts is None or not doubts.may_divert(route._snaps, route.cost):
        return []
    # A notice is worth no preprocessing that the routes themselves have not needed.
    algorithm = "auto" if context.scenario.prepared_hierarchy() else "astar"
    try:
        better = best_route(doubts.if_open, route._stops, algorithm, turn_at_via=turn_at_via)
    except NoRouteError:  # The route passes some other ban just before or after its hours.
        return []
    if better.cost >= route.cost:
        return []
    return doubts.notices(route_passage(better), route_passage(route))
