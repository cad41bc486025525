"""A route through two or more locations."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.engine import Engine
from routing.engine.methods import SearchMethod
from routing.engine.preprocessing import Preparation
from routing.engine.scenario import Scenario
from routing.engine.workspace import QueryWorkspace
from routing.errors import InputError, NoRouteError, RoutingError
from routing.io.tables.locations import as_rows, is_single
from routing.network.spatial import SNAP
from routing.network.timetable import TimedEdges
from routing.services.route.notices import note_diversions
from routing.services.route.result import Route
from routing.services.route.via_points import LegSearch, legs_through_stops
from routing.snapping.closures import is_on_closed_road
from routing.snapping.locations import resolve, snap_requests, trip_requests
from routing.snapping.off_network import require_on_network
from routing.snapping.placement import snap_stops
from routing.snapping.waypoints import ResolvedLocation, label
from routing.trips.leg import Leg
from routing.trips.one_to_one import find_leg, options_of
from routing.trips.one_to_one_kernels import WITH_TRACE
from routing.trips.timed_rules import passage_of
from routing.trips.trip_table import no_route_error

MAX_STOPS = 500

_TURNS_BACK_NOTICE = "The road does not lead on from a via point, so the route turns back there."


def resolve_stops(engine: Engine, origin: Any, via: Any, target: Any) -> list[ResolvedLocation]:
    """Look up the stops of a route. An error says which of them it is about."""
    stops: tuple[Any, ...] = origin, target
    if via is not None and (type(via) is not tuple or via):
        if hasattr(via, "columns") or hasattr(via, "to_crs"):
            via = list(as_rows(via))
        stops = origin, *([via] if is_single(via) else islice(via, MAX_STOPS)), target
        if len(stops) > MAX_STOPS:
            raise InputError(
                f"A route may have at most {MAX_STOPS} points.", "Split it into several."
            )
    resolved = []
    try:
        for stop in stops:
            resolved.append(resolve(engine, stop))
    except RoutingError as error:
        error.about_stops(len(resolved))
        raise
    return resolved


def best_route(
    context: QueryContext,
    stops: Sequence[ResolvedLocation],
    algorithm: str = "auto",
    bound_weight: float | None = None,
    beam_width: int | None = None,
    is_traced: bool = False,
    turn_at_via: bool = False,
    heuristic: Any = None,
    both_ways: bool | None = None,
) -> Route:
    """Choose the search for a user's options, and find a route under the context's weights."""
    scenario = context.scenario
    if algorithm == "auto":
        algorithm = effective_algorithm(algorithm, is_traced, heuristic, both_ways)
    method = planner.method_named(scenario, algorithm, bound_weight, beam_width, both_ways)
    if heuristic is not None:
        from routing.services.route.custom_heuristics import with_custom_heuristic

        method = with_custom_heuristic(context, method, heuristic, stops)
    route = find_route(context, method, stops, is_traced, turn_at_via)
    if algorithm == "auto" and method.grows_with_distance:
        planner.note_automatic_search(scenario, route.stats.settled)
    note_diversions(context, route, turn_at_via)
    return route


def effective_algorithm(
    algorithm: str, is_traced: bool, heuristic: Any, both_ways: bool | None
) -> str:
    """The user's algorithm, except that "auto" means A* for a search that is traced or adjusted.

    Neither a map nor a setting may depend on which preprocessing happens to be in the cache.
    """
    if algorithm == "auto" and (is_traced or heuristic is not None or both_ways is not None):
        return "astar"
    return algorithm


def find_route(
    context: QueryContext,
    method: SearchMethod,
    stops: Sequence[ResolvedLocation],
    is_traced: bool = False,
    turn_at_via: bool = False,
    preparation: Preparation | None = None,
) -> Route:
    """The route that one search method finds under the context's weights.

    `preparation` is for the trace of a method whose preprocessing is not the scenario's own.
    """
    scenario = context.scenario
    options = options_of(context) | (WITH_TRACE if is_traced else 0)
    workspace = scenario.engine.workspace()
    try:  # This does what `with` would, which takes a twentieth of a short route's time.
        if len(stops) > 2:
            search = LegSearch(workspace, method, snap_requests(scenario.engine, stops), options)
            legs, snaps, notices = legs_through(context, search, stops, turn_at_via)
        else:
            leg, snaps = only_leg(context, workspace, method, stops, options)
            legs, notices = [leg], ()
    finally:
        workspace.release()
    if is_traced:
        legs = with_preparations(legs, scenario, method, preparation)
    return Route(scenario.network_view, method.name, method.is_exact, stops, snaps, legs, notices)


def only_leg(
    context: QueryContext,
    workspace: QueryWorkspace,
    method: SearchMethod,
    stops: Sequence[ResolvedLocation],
    options: int,
) -> tuple[Leg, bytes]:
    """The leg between two stops, and their SNAP records. Raises the reason if there is none."""
    requests = trip_requests(context.scenario.engine, stops[0], stops[1])
    leg = find_leg(workspace, method, requests, context.max_snap_m, options)
    snaps = workspace.end_bytes.tobytes()
    if leg is None:
        raise no_leg_error(context, stops, snaps)
    return leg, snaps


def no_leg_error(
    context: QueryContext, stops: Sequence[ResolvedLocation], snaps: bytes
) -> NoRouteError:
    """The error for two stops without a route. If one is off the network, that is raised."""
    require_on_network(context, stops, np.frombuffer(snaps, SNAP))
    return _no_route_error(context, stops, snaps, 0)


def route_passage(route: Route) -> TimedEdges:
    """When a route is on each of its edges."""
    return passage_of(route.stretches, route.duration_s)


def legs_through(
    context: QueryContext, search: LegSearch, stops: Sequence[ResolvedLocation], turn_at_via: bool
) -> tuple[list[Leg], bytes, tuple[str, ...]]:
    """The legs of a route with via points, the SNAP records of its stops, and any notices."""
    scenario, workspace, snaps = context.scenario, search.workspace, search.snaps
    snap_stops(workspace.scratch, scenario.pinned_weights, snaps, context.max_snap_m)
    require_on_network(context, stops, snaps)
    path = legs_through_stops(search, turn_at_via)
    if len(path.legs) < len(stops) - 1:
        raise _no_route_error(context, stops, snaps.tobytes(), len(path.legs))
    if path.forced_turns and scenario.weights.has_closures:
        # Turning back may cost less than driving on did, and a closure must make no trip cheaper.
        open_roads = planner.method_named(scenario.without_closures, "auto")
        usual_path = legs_through_stops(LegSearch(workspace, open_roads, snaps, 0), turn_at_via)
        if usual_path.forced_turns < path.forced_turns:
            raise NoRouteError(
                "No route leads on from a via point, because of the roads that are closed or "
                "avoided.",
                "Let it turn back there (turn_at_via, --turn-at-via).",
            )
    return path.legs, snaps.tobytes(), (_TURNS_BACK_NOTICE,) if path.forced_turns else ()


def with_preparations(
    legs: list[Leg],
    scenario: Scenario,
    method: SearchMethod,
    preparation: Preparation | None = None,
) -> list[Leg]:
    """Legs whose traces say what a preprocessing cost, by default the scenario's own."""
    preparation = preparation or planner.preparation_of(scenario, method.name)
    if not preparation:
        return legs
    costs = {"preparation_s": preparation.time_s, "preparation_bytes": preparation.size_bytes}
    return [leg._replace(trace=leg.trace and replace(leg.trace, **costs)) for leg in legs]  # type: ignore[arg-type]


def _no_route_error(
    context: QueryContext, stops: Sequence[ResolvedLocation], snap_bytes: bytes, leg: int
) -> NoRouteError:
    """The error for a leg without a route. Leg i starts at stop i."""
    network, weights = context.scenario.network, context.scenario.weights
    snaps = np.frombuffer(snap_bytes, SNAP)[leg : leg + 2]
    origin_is_closed, target_is_closed = is_on_closed_road(network, weights, snaps)
    opening = f"No route from {label(stops[leg])} to {label(stops[leg + 1])}"
    error = no_route_error(
        opening, network, weights.has_closures, origin_is_closed, target_is_closed
    )
    if snaps["barred"].any():
        hint = f"{error.hint} A heading or a side may be what forbids it.".strip()
        error = NoRouteError(error.cause, hint)
    if origin_is_closed or target_is_closed:
        return error.about_stops(leg if origin_is_closed else leg + 1)
    return error.about_stops(leg, leg + 1)
