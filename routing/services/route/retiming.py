"""A route that keeps its way, but is timed with the speeds that it meets."""

from routing.engine.context import QueryContext
from routing.engine.scenario import Scenario
from routing.errors import NoRouteError
from routing.services.route.result import Route, only_leg_of
from routing.trips.timed_legs import retimed_leg

_SAME_DURATION_S = 1e-3
_RETIMED_NOTICE = (
    "A speed on the way changes after the departure. The times follow that, but the way was "
    "chosen by the speeds of the departure."
)


def timed_along_its_way(context: QueryContext, route: Route, found_in: Scenario) -> Route:
    """A route without via points, timed with the speeds that hold when it gets to each road.

    `found_in` has the speeds under which it was found.

    Raises:
        NoRouteError: A speed of 0 closes its way.
    """
    old = only_leg_of(route)
    leg = retimed_leg(context, old, found_in.weights)
    if leg is None:
        raise NoRouteError("A road on the way closes before the route has passed it.")
    is_changed = abs(leg.duration_s - old.duration_s) > _SAME_DURATION_S
    leg, notices = (
        (leg, (*route._notices, _RETIMED_NOTICE)) if is_changed else (old, route._notices)
    )
    view = route._network_view
    timed = Route(
        view, route.algorithm, route.optimal, route._stops, route._snap_bytes, [leg], notices
    )
    timed._departure = context.departure
    return timed
