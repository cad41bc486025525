"""A route that departs at some time, or arrives by one."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from routing.engine.context import QueryContext
from routing.engine.time_window import TimeWindow
from routing.errors import NoRouteError, RoutingError
from routing.search.graph import FORWARD
from routing.services.route.joining import joined_routes
from routing.services.route.notices import note_diversions, note_early_arrival
from routing.services.route.result import Route, legs_of, set_departure
from routing.services.route.service import (
    best_route,
    effective_algorithm,
    legs_through,
    no_leg_error,
    with_preparations,
)
from routing.services.route.via_points import LegSearch
from routing.snapping.locations import snap_requests, trip_requests
from routing.snapping.waypoints import ResolvedLocation
from routing.trips.latest_departure import latest_in_time, rounded_up
from routing.trips.one_to_one import options_of
from routing.trips.one_to_one_kernels import WITH_TRACE
from routing.trips.timed_legs import (
    find_timed_leg,
    from_window_on,
    leg_across_periods,
    note_timed_search,
    outlasts_period,
    window_for,
)


class RouteOptions(NamedTuple):
    """The arguments of `best_route` that follow its stops."""

    algorithm: str = "auto"
    bound_weight: float | None = None
    beam_width: int | None = None
    is_traced: bool = False
    turn_at_via: bool = False
    heuristic: Any = None
    both_ways: bool | None = None


def route_at_time(
    context: QueryContext, stops: Sequence[ResolvedLocation], options: RouteOptions
) -> Route:
    """The best route for a context that has a time."""
    assert context.time
    if context.time.direction == FORWARD:
        return _departing(context, stops, options)
    return _arriving(context, stops, options)


def _departing(
    context: QueryContext, stops: Sequence[ResolvedLocation], options: RouteOptions
) -> Route:
    assert context.time
    route = None
    if options.turn_at_via and len(stops) > 2 and context.steady_s < math.inf:
        route = _with_timed_stops(context, stops, options)
    if route is None and _prefers_windows(context, options):
        window = TimeWindow.of(context, 0)
        if window.is_earliest_best:  # Then it is right for trips that end within the period, too.
            route = _across_periods(context, stops, options, window)
    if route is None:
        route, expected_s = _within_period(context, stops, options)
        route = route or _across_periods(context, stops, options, window_for(context, expected_s))
    set_departure(route, context.time)
    return route


def _prefers_windows(context: QueryContext, options: RouteOptions) -> bool:
    """Whether to do without a hierarchy for each period, since those would not fit in memory."""
    if context.scenario.timeline.has_room_for_hierarchies:
        return False
    algorithm, _, _, is_traced, _, heuristic, both_ways = options
    is_automatic = effective_algorithm(algorithm, is_traced, heuristic, both_ways) == "auto"
    return is_automatic and not context.scenario.prepared_hierarchy()


def _within_period(
    context: QueryContext, stops: Sequence[ResolvedLocation], options: RouteOptions
) -> tuple[Route | None, float]:
    """The route under the context's weights, unless it outlasts them, and its duration or NaN."""
    try:
        if context.departure and _prefers_windows(context, options):
            route = _route_in_window(context, TimeWindow.of_period(context), stops, options)
            note_diversions(context, route, options.turn_at_via)
        else:
            route = best_route(context, stops, *options)
    except NoRouteError as error:
        if outlasts_period(context, math.nan, math.nan, 0):
            return None, math.nan
        raise _with_hint_about_time(context, error) from None
    return None if route_outlasts_period(context, route) else route, route.duration_s


def following_time(
    context: QueryContext, stops: Sequence[ResolvedLocation], options: RouteOptions, route: Route
) -> Route:
    """A route under the weights of a departure, which is searched again if it outlasts them."""
    assert context.departure
    if route_outlasts_period(context, route):
        route = _across_periods(context, stops, options, window_for(context, route.duration_s))
    set_departure(route, context.departure)
    return route


def route_outlasts_period(context: QueryContext, route: Route) -> bool:
    """Whether time may change a route that was found under the context's weights."""
    weight = penalties = 0
    for leg in legs_of(route):
        weight, penalties = weight + leg.weight, penalties + leg.penalties
    return bool(outlasts_period(context, weight, route.duration_s, penalties))


def _across_periods(
    context: QueryContext,
    stops: Sequence[ResolvedLocation],
    options: RouteOptions,
    first_window: TimeWindow,
) -> Route:
    """The route for a departure, in this window, or in a wider one if it needs that."""

    def search(window: TimeWindow) -> tuple[Route | NoRouteError, float]:
        try:
            route = _route_in_window(context, window, stops, options)
        except NoRouteError as error:
            return error, math.nan
        return route, route.duration_s

    outcome = from_window_on(context, first_window, search)
    if isinstance(outcome, NoRouteError):
        raise _with_hint_about_time(context, outcome)
    note_diversions(context, outcome, options.turn_at_via)
    return outcome


def _with_hint_about_time(context: QueryContext, error: NoRouteError) -> RoutingError:
    if not context.scenario.timeline.closes_roads:
        return error
    hint = f"{error.hint} Or a timed ban is in the way: try another time.".strip()
    return NoRouteError(error.cause, hint).about_stops(*error.stops)


def _route_in_window(
    context: QueryContext,
    window: TimeWindow,
    stops: Sequence[ResolvedLocation],
    options: RouteOptions,
) -> Route:
    algorithm, bound_weight, beam_width, is_traced, turn_at_via, heuristic, both_ways = options
    scenario, engine, notices = context.scenario, context.scenario.engine, []
    algorithm = effective_algorithm(algorithm, is_traced, heuristic, both_ways)
    method = window.method(algorithm, bound_weight, beam_width)
    if heuristic is not None:
        from routing.services.route.custom_heuristics import with_custom_heuristic

        best_case = context._replace(scenario=window.best_case)
        fixed = window.best_case_method(algorithm, bound_weight, beam_width)
        method = window.following_time(with_custom_heuristic(best_case, fixed, heuristic, stops))
    if both_ways or algorithm not in ("auto", method.name):
        notices.append(
            "A speed or a rule changes on the way, which only a search from the origin can follow. "
            f"So the algorithm is '{method.name}'."
        )

    flags = options_of(context) | (WITH_TRACE if is_traced else 0)
    with engine.workspace() as workspace:
        if len(stops) > 2:
            search = LegSearch(
                workspace, method, snap_requests(engine, stops), flags, -context.steady_s
            )
            legs, snaps, turn_notices = legs_through(context, search, stops, turn_at_via)
            notices += turn_notices
        else:
            requests = trip_requests(engine, stops[0], stops[1])
            leg = find_timed_leg(context, workspace, method, requests, flags)
            snaps = workspace.end_bytes.tobytes()
            if leg is None:
                raise no_leg_error(context, stops, snaps)
            legs = [leg]
        if algorithm == "auto":
            note_timed_search(window, method, workspace)
    if is_traced:
        legs = with_preparations(legs, window.best_case, method)
    view = scenario.network_view
    return Route(view, method.name, method.is_exact, stops, snaps, legs, tuple(notices))


def _with_timed_stops(
    context: QueryContext, stops: Sequence[ResolvedLocation], options: RouteOptions
) -> Route | None:
    """A route whose every leg is a trip of its own, which departs when the last one arrives.

    None if a stop has moved for one of its two trips alone. Then all must be placed together.
    """
    trips: list[Route] = []
    for index in range(len(stops) - 1):
        leaving = context.departing_after(sum(trip.duration_s for trip in trips))
        try:
            trips.append(_departing(leaving, stops[index : index + 2], options))
        except RoutingError as error:
            error.about_stops(*(index + stop for stop in error.stops))
            raise
    return joined_routes(trips)


def _arriving(
    context: QueryContext, stops: Sequence[ResolvedLocation], options: RouteOptions
) -> Route:
    """The latest route that arrives in time. `depart_at` gives the same one for its departure."""
    assert context.time
    expected_s = 0.0
    if not _prefers_windows(context, options):
        route, expected_s = _within_period(context, stops, options)
        if route is not None:
            if math.isnan(expected_s):
                context.scenario.require_durations()
            if (lead_s := rounded_up(expected_s)) <= context.steady_s:
                set_departure(route, context.time, -lead_s)
                return route
    if len(stops) == 2:
        engine = context.scenario.engine
        requests = trip_requests(engine, stops[0], stops[1])
        leg = leg_across_periods(context, requests, expected_s)
        expected_s = leg.duration_s if leg else 0
    route = latest_in_time(
        lambda lead_s: _departing(context.departing_after(-lead_s), stops, options),
        0 if math.isnan(expected_s) else expected_s,
    )
    note_early_arrival(route, context.time)
    return route
