"""The best route between two locations, and others that a person might take."""

import math
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter, itemgetter

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.methods import SearchMethod
from routing.engine.scenario import Scenario
from routing.engine.workspace import QueryWorkspace
from routing.errors import NoRouteError
from routing.search.graph import NONE
from routing.services.alternatives.candidates import (
    MAX_ROUTES,
    MAX_SHARED,
    MAX_STRETCH,
    BestRoute,
    Selection,
)
from routing.services.alternatives.result import Alternatives
from routing.services.alternatives.via_nodes import choose_alternatives
from routing.services.route.notices import note_diversions
from routing.services.route.result import Route
from routing.services.route.retiming import timed_along_its_way
from routing.services.route.service import only_leg, route_passage
from routing.services.route.timed import RouteOptions, route_at_time
from routing.snapping.waypoints import ResolvedLocation
from routing.support.arguments import checked_count
from routing.support.arrays import Array
from routing.support.jit import pinned
from routing.trips.latest_departure import latest_in_time
from routing.trips.leg import Leg
from routing.trips.one_to_one import leg_along_path, options_of
from routing.trips.timed_rules import is_as_legal

_INITIAL_ARCS = 1 << 15


def alternatives(
    context: QueryContext, stops: Sequence[ResolvedLocation], count: int
) -> Alternatives:
    count = checked_count("count", count, most=MAX_ROUTES)
    if context.time:
        return _at_time(context, stops, count)
    routes = _under_fixed_rules(context, stops, count)
    note_diversions(context, routes[0])
    return routes


def _at_time(context: QueryContext, stops: Sequence[ResolvedLocation], count: int) -> Alternatives:
    """The others are chosen under the weights of the query's time, and then follow the clock."""
    best = route_at_time(context, stops, RouteOptions("auto"))
    # Later ones may take the places of those that a timed rule forbids.
    may_change = MAX_STRETCH * 2 * best.duration_s > context.steady_s
    try:
        candidates = _under_fixed_rules(context, stops, MAX_ROUTES if may_change else count)
    except NoRouteError:
        return Alternatives([best])
    is_same_best = np.array_equal(candidates[0].stretches["edge"], best.stretches["edge"])
    others = []
    for candidate in candidates[is_same_best:]:
        with suppress(NoRouteError):
            route = _in_time(context, candidate, best)
            # The others were chosen beside the first candidate, which may only tie with the best.
            if (is_same_best and not may_change) or _is_alternative_to(best, route):
                others.append(route)
    return Alternatives([best, *sorted(others, key=attrgetter("cost"))[: count - 1]])


def _in_time(context: QueryContext, candidate: Route, best: Route) -> Route:
    """A route's way at the context's time. Raises `NoRouteError` if it is not permitted then."""

    def departing_after(later_s: float) -> Route:
        departing = context.departing_after(later_s)
        route = timed_along_its_way(departing, candidate, context.scenario)
        if not is_as_legal(departing, route_passage(route), route_passage(best)):
            raise NoRouteError
        route.optimal = False
        return route

    if context.departure:
        return departing_after(0)
    return latest_in_time(lambda lead_s: departing_after(-lead_s), candidate.duration_s)


def _is_alternative_to(best: Route, route: Route) -> bool:
    stretches = route.stretches
    shared_m = stretches["length_m"][np.isin(stretches["edge"], best.stretches["edge"])].sum()
    is_distinct = shared_m <= MAX_SHARED * best.distance_m
    return bool(is_distinct and best.cost <= route.cost <= MAX_STRETCH * best.cost)


def _under_fixed_rules(
    context: QueryContext, stops: Sequence[ResolvedLocation], count: int
) -> Alternatives:
    scenario, engine = context.scenario, context.scenario.engine
    method = planner.elimination_tree_method(scenario)
    options = options_of(context)
    with engine.workspace() as workspace, engine.workspace() as second_workspace:
        best_leg, snaps = only_leg(context, workspace, method, stops, options)
        legs = [best_leg]
        best_route = _as_best_route(scenario, method, best_leg, count)
        choices, arcs = _choose(workspace, second_workspace, method, best_route, best_leg)
        # The sort is stable, so of equal ones, that which was found first stays first.
        cheapest = sorted(choices.tolist(), key=itemgetter(0))[: count - 1]
        for weight, source, target, first_arc, arc_count in cheapest:
            path = weight, source, target, arcs[first_arc : first_arc + arc_count]
            legs.append(leg_along_path(workspace, method, scenario.pinned_weights, *path, options))
    return Alternatives(
        Route(scenario.network_view, method.name, leg is best_leg, stops, snaps, [leg], ())
        for leg in legs
    )


def _as_best_route(scenario: Scenario, method: SearchMethod, leg: Leg, count: int) -> BestRoute:
    """Alternatives are judged on the road alone, so connectors and penalties are taken off."""
    weights, weight = scenario.weights, leg.weight
    length_m = leg.distance_m - leg.walked_m
    duration_s = leg.duration_s - leg.walked_m * 3.6 / scenario.network.about.walking_kph
    if leg.walked_m:
        weight -= round(leg.walked_m * weights.per_walked_m)
    if leg.penalties:
        weight -= leg.penalties * weights.penalty
    return pinned(
        BestRoute(
            wanted=count - 1,
            junction_of_rank=scenario.junction_of_rank(method.path_finder),
            weight=weight,
            penalties=leg.penalties,
            length_m=length_m,
            measure={"s": duration_s, "m": length_m}.get(weights.unit, math.inf),
            is_by_time=weights.unit == "s",
        )
    )


def _choose(
    workspace: QueryWorkspace,
    second_workspace: QueryWorkspace,
    method: SearchMethod,
    best_route: BestRoute,
    best_leg: Leg,
) -> tuple[Array, Array]:
    """The CHOICE records of the alternatives, and the arcs that they refer to."""
    network = workspace.scratch.network
    selection = workspace.alternatives_memory or Selection.of(network, _INITIAL_ARCS)
    arguments = workspace.scratch, second_workspace.scratch, method.setup, best_route
    while (count := choose_alternatives(*arguments, best_leg.stretches, selection)) == NONE:
        selection = Selection.of(network, 4 * len(selection.arcs))
    workspace.alternatives_memory = selection
    return selection.choices[:count], selection.arcs
