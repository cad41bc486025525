"""How the time of a trip has changed its route: by a ban, by a road that is open, or by speeds."""

from collections.abc import Sequence
from contextlib import suppress

from routing.engine.context import QueryContext
from routing.errors import NoRouteError
from routing.profiles.access import CLOSED
from routing.services.route.result import Route
from routing.services.route.retiming import timed_along_its_way
from routing.services.route.service import best_route, route_passage
from routing.snapping.waypoints import ResolvedLocation
from routing.trips.diversions import Doubts, obstacle_name

_OTHER_SPEEDS = "the speeds differ at that time"
_OTHER_WAY = "another way is best at the speeds of that time"
_SAME_DURATION_S = 1


def timed_ban_causes(
    context: QueryContext, stops: Sequence[ResolvedLocation], route: Route, turn_at_via: bool
) -> tuple[Route, list[str]]:
    """The route that the trip would take if no timed ban held, and the bans that are on it.

    Args:
        context: That of `route`. It has a time.
        stops: Those of `route`.
        route: The best route at that time.
        turn_at_via: As it was for `route`.
    """
    assert context.time
    doubts = Doubts.of_times(context.under(context.scenario))
    if doubts is None:
        return route, []
    try:
        unbanned = best_route(doubts.if_open, stops, turn_at_via=turn_at_via)
    except NoRouteError:  # A speed of 0 cuts the way at first, and no longer when it is reached.
        return route, []
    timetable = context.scenario.engine.timetable
    periods = timetable.periods_after(context.time.local_departure(unbanned.duration_s))
    levels = timetable.strictest_levels_passed(periods, route_passage(unbanned))
    causes = [
        f"{subject} is {'closed' if levels[element] == CLOSED else 'restricted'} at that time"
        for element, subject in _timed_elements_only_on(doubts, unbanned, route).items()
        if levels[element] > timetable.levels_at_best_time[element]
    ]
    if causes and context.departure and len(stops) == 2:
        with suppress(NoRouteError):  # Speeds that change on the way are no fault of the ban.
            unbanned = timed_along_its_way(context, unbanned, doubts.if_open.scenario)
    return unbanned, list(dict.fromkeys(causes))


def time_causes(context: QueryContext, route: Route, untimed_route: Route) -> list[str]:
    """Why the best route at the context's time differs from that of a trip without a time."""
    is_same_way = route.way_ids == untimed_route.way_ids
    doubts = Doubts.of_times(context.under(context.scenario.without_time))
    opened = _timed_elements_only_on(doubts, route, untimed_route) if doubts else {}
    if route.restricted:  # It may pass those although they are closed.
        opened = {}
    causes = [f"{subject} is open at that time" for subject in dict.fromkeys(opened.values())]
    is_as_quick = abs(route.duration_s - untimed_route.duration_s) < _SAME_DURATION_S
    has_hourly_speeds = context.scenario.timeline.speeds is not None
    if is_same_way and not is_as_quick:
        causes.append(_OTHER_SPEEDS)
    elif has_hourly_speeds and not is_same_way:
        causes.append(_OTHER_SPEEDS if causes else _OTHER_WAY)
    return causes


def _timed_elements_only_on(doubts: Doubts, route: Route, other: Route) -> dict[int, str]:
    """The elements that are banned at times and that only the first route passes, in words."""
    scenario = doubts.if_open.scenario
    timetable = scenario.engine.timetable
    passed_by_other = timetable.elements_on(route_passage(other))
    return {
        element: obstacle_name(scenario, element, edge)
        for element, edge in timetable.elements_on(route_passage(route)).items()
        if doubts.is_in_doubt[element] and element not in passed_by_other
    }
